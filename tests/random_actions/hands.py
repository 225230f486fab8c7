"""Mouse and keyboard. A gesture yields its events one by one, since any may open a dialog that blocks.

Events go to the top-level window, so Qt decides what is hit, and drops what a modal dialog shuts out.
"""

import time

from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeySequence, QWindow
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollArea
from shiboken6 import isValid

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier


def is_there(widget):
    return isValid(widget) and widget.isVisible()


def front(window):
    """What takes the user's input."""
    return QApplication.activePopupWidget() or QApplication.activeModalWidget() or window


def reach(widget, at):
    """Scroll to a point of a widget. Gives its window and the place in that."""
    ancestor = widget
    # After `widget.window()`, PySide would keep the widget's wrapper for as long as that window lives.
    while not ancestor.isWindow():
        ancestor = ancestor.parentWidget()
        if isinstance(ancestor, QScrollArea) and ancestor.widget().isAncestorOf(widget):
            inside = widget.mapTo(ancestor.widget(), at)
            ancestor.ensureVisible(inside.x(), inside.y(), 4, 4)
    return ancestor, widget.mapTo(ancestor, at)


def _mouse(top, send, *arguments):
    if is_there(top):
        yield lambda: send(top.windowHandle(), *arguments)


def _release(top, button, modifier, place):
    # The button must come up even if the press has closed its window.
    if is_there(top):
        yield from _mouse(top, QTest.mouseRelease, button, modifier, place)
    else:
        elsewhere = QWindow()
        elsewhere.resize(20, 20)
        yield lambda: QTest.mouseRelease(elsewhere, button, modifier, QPoint(9, 9))


def hover(widget, at):
    if is_there(widget):
        top, place = reach(widget, at)
        yield from _mouse(top, QTest.mouseMove, place)


def drag(widget, start, *stops, button=LEFT, modifier=PLAIN, meanwhile=()):
    if not is_there(widget):
        return
    top, place = reach(widget, start)
    places = [widget.mapTo(top, stop) for stop in stops]
    yield from _mouse(top, QTest.mousePress, button, modifier, place)
    for number, place in enumerate(places):
        yield from _mouse(top, QTest.mouseMove, place)
        if number == 0:
            yield from meanwhile
    yield from _release(top, button, modifier, place)


def click(widget, at=None, button=LEFT, modifier=PLAIN):
    if is_there(widget):
        yield from drag(
            widget, widget.rect().center() if at is None else at, button=button, modifier=modifier
        )


def double_click(widget, at):
    top, place = reach(widget, at)
    yield from _mouse(top, QTest.mouseDClick, LEFT, PLAIN, place)


def wheel(widget, at, notches):
    top, place = reach(widget, at)
    yield from _mouse(top, QTest.wheelEvent, place.toPointF(), QPoint(0, 120 * notches))


def drop(top, path):
    """As from a file manager."""
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])

    def send(handle):
        for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            QApplication.sendEvent(handle, kind(QPoint(4, 4), Qt.DropAction.CopyAction, data, LEFT, PLAIN))

    yield from _mouse(top, send)


def wait(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        yield 10
    return condition()


def _key(window, key, modifiers, text=""):
    top = QApplication.activeModalWidget() or window
    # With no window manager, nobody else hands the focus back when a dialog closes.
    if QApplication.activeWindow() is not top and not QApplication.activePopupWidget():
        top.activateWindow()
        yield QApplication.processEvents
    for is_press in (True, False):
        if is_there(top := front(window)):
            yield lambda: QTest.simulateEvent(top.windowHandle(), is_press, key, modifiers, text, False)  # noqa: B023


def press(window, *names):
    """Keys by name, such as "Space" or "Ctrl+Z"."""
    for name in names:
        combination = QKeySequence(name)[0]
        text = " " if name == "Space" else ""
        yield from _key(window, combination.key().value, combination.keyboardModifiers(), text)


def write(window, text):
    """In one event, as an input method commits it."""
    yield from _key(window, 0, PLAIN, text)
