"""Drives the window as a user does.

A control is given by its visible or accessible name, and a card or figure by its title.
Events go to the top-level window, not to a widget, so Qt decides what is hit and what has the focus.
"""

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QScrollArea,
    QStyle,
    QStyleOptionSlider,
)
from shiboken6 import isValid

from playground.course.books import BOOKS
from playground.data.groups import group_of
from playground.ui.base.text import tr
from playground.ui.panels.cards import Card

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
_CONTROLS = (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit)
_PLAIN = Qt.KeyboardModifier.NoModifier
_PATIENCE_MILLISECONDS = 30_000
# Drawing every partial result costs more than the analysis. `wait` keeps the app's own pace.
_PARTIAL_RESULTS_MILLISECONDS = 400


def weights_by_link(project):
    return {link: project.weight(link) for link in project.network.layout.links}


def names_of(control):
    """What a screen reader calls it, and the words on a button."""
    return [control.accessibleName(), *([control.text()] if isinstance(control, QAbstractButton) else [])]


def lay_out():
    """A change of size reaches one enclosing widget in each turn of the event loop."""
    for _ in ("the card", "the page", "the view", "the workspace", "the window"):
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def _reach(widget, at=None):
    """Scroll to a point of a widget and move the pointer there. Gives the window and the place in it."""
    assert widget.isVisible()
    assert widget.isEnabled()
    if at is None:
        at = QPoint(8, widget.height() // 2) if isinstance(widget, QCheckBox) else widget.rect().center()
    at, top, ancestor = QPointF(at).toPoint(), widget.window(), widget
    while ancestor is not top:
        ancestor = ancestor.parentWidget()
        if isinstance(ancestor, QScrollArea):
            inside = widget.mapTo(ancestor.widget(), at)
            ancestor.ensureVisible(inside.x(), inside.y(), 4, 4)
    place = widget.mapTo(top, at)
    hit = top.childAt(place) or top
    assert hit is widget or widget.isAncestorOf(hit), f"{widget} is covered by {hit}"
    # Qt ignores a move to where the pointer was last.
    for point in (place + QPoint(1, 0), place):
        QTest.mouseMove(top.windowHandle(), point)
    return top, place


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.state = qtbot, window, window.state

    @property
    def project(self):
        return self.state.project

    @property
    def workspace(self):
        return self.window.workspace

    @property
    def bar(self):
        return self.workspace.top_bar

    @property
    def train(self):
        return self.view("train")

    def view(self, name):
        return self.workspace.view_named(name)

    def _shown(self, kind):
        stage = self.workspace.stage
        shown = [each for each in (self.dialog or self.window).findChildren(kind) if each.isVisible()]
        return [each for each in shown if not (stage and stage.backstage.isAncestorOf(each))]

    def control(self, name):
        """The one visible control with this text, or with this name for a screen reader."""
        found = [each for kind in _CONTROLS for each in self._shown(kind) if name in names_of(each)]
        assert len(found) == 1, f"{len(found)} visible controls are named {name!r}"
        return found[0]

    def card(self, title):
        """The one visible card with this title."""
        found = [each for each in self._shown(Card) if each.figure.accessibleName() == title]
        assert len(found) == 1, f"{len(found)} visible cards have the title {title!r}"
        return found[0]

    def figure(self, title):
        return self.card(title).figure

    def _widget(self, widget):
        return self.control(widget) if isinstance(widget, str) else widget

    def go_to(self, view, page=None):
        """By the words in the side bar and on the tab."""
        (button,) = [each for each in self.workspace.view_buttons.values() if each.text() == view]
        self.click(button)
        if page:
            self.click(page)
        return self.workspace.view

    def look(self, part, **changes):
        """Set all the options of one view."""
        self.state.options = self.state.options.with_parts(part)
        self.state.look(**changes)

    @property
    def notice(self):
        notice = self.workspace.notice
        return notice.text.text() if notice.isVisible() else ""

    @property
    def dialog(self):
        return next((each for each in self.window.findChildren(QDialog) if each.isVisible()), None)

    def labels(self):
        """The whole text of every label that is shown."""
        shown = [label for label in self.window.findChildren(QLabel) if label.isVisible()]
        return [text for label in shown if (text := getattr(label, "full_text", label.text()))]

    def wait(self, condition):
        self.qtbot.wait(1)
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=_PATIENCE_MILLISECONDS)

    def settle(self):
        """Until the window shows all that was asked for. Training that is playing goes on."""

        redraw = self.state._redraw
        usual = redraw.interval()

        def is_settled():
            if self.state.playing:
                pause = usual
            else:
                pause = _PARTIAL_RESULTS_MILLISECONDS if self.state.analyst.busy else 0
            if pause != redraw.interval():
                redraw.setInterval(pause)
            is_free = self.state.playing and not (self.workspace.guide and self.workspace.guide.busy)
            return self.state.is_current if is_free else self.window.is_settled

        try:
            while True:
                self.wait(is_settled)
                QApplication.processEvents()  # A timer that was due may start more work.
                if is_settled():
                    lay_out()
                    return self
        finally:
            redraw.setInterval(usual)

    def hover(self, widget, at=None):
        _reach(self._widget(widget), at)

    def click(self, widget, at=None, button=LEFT, settle=True):
        top, place = _reach(self._widget(widget), at)
        QTest.mouseClick(top.windowHandle(), button, _PLAIN, place)
        if settle:
            self.settle()

    def double_click(self, widget, at=None):
        top, place = _reach(self._widget(widget), at)
        QTest.mouseDClick(top.windowHandle(), LEFT, _PLAIN, place)
        self.settle()

    def drag(self, widget, start, *stops):
        """The window catches up at every stop, as it does under a slow hand."""
        top, place = _reach(widget, start)
        QTest.mousePress(top.windowHandle(), LEFT, _PLAIN, place)
        for stop in stops:
            place = widget.mapTo(top, QPointF(stop).toPoint())
            QTest.mouseMove(top.windowHandle(), place)
            self.settle()
        QTest.mouseRelease(top.windowHandle(), LEFT, _PLAIN, place)
        self.settle()

    def slide(self, slider, *positions):
        """Drag the handle of a QSlider through these of its positions."""
        slider, option = self._widget(slider), QStyleOptionSlider()
        slider.initStyleOption(option)

        def handle(position):
            option.sliderPosition = position
            parts = QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle
            return slider.style().subControlRect(*parts, slider).center()

        self.drag(slider, *[handle(position) for position in (slider.value(), *positions)])

    def _keyboard_window(self):
        """With no window manager, nobody else hands the focus back when a dialog closes."""
        top = self.dialog or self.window
        if QApplication.activeWindow() is not top:
            top.activateWindow()
            self.wait(lambda: QApplication.activeWindow() is top)
        return top.windowHandle()

    def press(self, *keys):
        """Keys by name, such as "Space" or "Ctrl+Z"."""
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self._keyboard_window(), combination.key(), combination.keyboardModifiers())
            self.settle()

    def type(self, text, then="Return"):
        self._keyboard_window()
        for character in text:
            QTest.keyClicks(QApplication.focusWidget(), character)
        self.press(then)

    def enter(self, field, text, then="Return"):
        """Click into a field and replace what it holds."""
        self._keyboard_window()
        field = self._widget(field)
        self.click(field, QPoint(12, field.height() // 2))
        self.press("Ctrl+A")
        self.type(text, then)

    def choose(self, combo, text):
        """Open a drop-down list and click an entry."""
        combo = self._widget(combo)
        assert combo.findText(text) >= 0, text
        self.click(combo, QPoint(combo.width() - 8, combo.height() // 2), settle=False)
        view, index = combo.view(), combo.model().index(combo.findText(text), 0)
        self.wait(view.isVisible)
        view.scrollTo(index)
        place = QPoint(12, view.visualRect(index).center().y())
        self.hover(view.viewport(), place + QPoint(12, 0))
        self.click(view.viewport(), place, settle=False)
        self.wait(lambda: not (isValid(view) and view.isVisible()))  # A new book builds every view anew.
        self.settle()

    def menu_entries(self):
        menu = QApplication.activePopupWidget()
        assert isinstance(menu, QMenu)
        return {action.text(): action for action in menu.actions() if action.text()}

    def pick(self, *path):
        """Click an entry of the open menu, through its submenus."""
        for text in path:
            menu, action = QApplication.activePopupWidget(), self.menu_entries()[text]
            self.click(menu, menu.actionGeometry(action).center())
            self.wait(lambda menu=menu: QApplication.activePopupWidget() is not menu)

    def answer(self, words):
        """Click a button of the question that is open."""
        (button,) = [each for each in self.dialog.buttons() if each.text() == words]
        self.click(button)

    def drop(self, path):
        """Gives the drop event. The file manager proposes to move the file."""
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        actions, place = (
            Qt.DropAction.MoveAction | Qt.DropAction.CopyAction,
            self.window.rect().center(),
        )
        for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            event = kind(place, actions, data, LEFT, Qt.KeyboardModifier.ShiftModifier)
            QApplication.sendEvent(self.window.windowHandle(), event)
        self.settle()
        return event

    def export(self, *path):
        self.click(self.bar.export, settle=False)
        self.pick(*path)
        self.settle()

    def choose_book(self, book):
        bar = self.window.menuBar()
        self.click(bar, bar.actionGeometry(bar.actions()[4]).center(), settle=False)
        self.pick(tr("&Book"), tr(BOOKS[book]))
        self.settle()

    def choose_data(self, name):
        """Bring up the group of a built-in data set, such as "iris", and click its picture."""
        picker = self.train.data.picker
        if not picker.tiles[name].isVisible():
            self.choose(picker.group, tr(group_of(name)))
        self.click(picker.tiles[name])

    def unfold(self, section):
        self.click(section.header)

    def place_of(self, thing):
        """A point of the Train view's graph that is on this unit or link, and on no other."""
        graph = self.train.graph
        if isinstance(thing, tuple):
            return graph.places.boxes[thing].center()
        path = graph.places.path(graph.places.number_of[thing])
        points = (QPointF(path.pointAtPercent(share / 20).toPoint()) for share in range(5, 18))
        return next(point for point in points if graph.thing_at(point) == thing)

    def use_menu(self, thing, *path):
        self.click(self.train.graph, self.place_of(thing), RIGHT)
        self.pick(*path)

    def step_epochs(self, count):
        """Press One epoch that often, without waiting in between."""
        for _ in range(count):
            self.click(self.bar.one_epoch, settle=False)
        self.settle()

    def play_until(self, condition):
        self.click(self.bar.play)
        self.wait(condition)
        self.click(self.bar.play)
        assert not self.state.playing

    def play_to_the_end(self):
        """For a run that stops by itself."""
        self.click(self.bar.play)
        self.wait(lambda: not self.state.playing)
        self.settle()

    def open_lesson(self, lesson, guided=False):
        self.click(self.bar.lessons)
        browser = self.dialog
        # A lesson that cites both books is listed under each.
        item = browser.list.findItems(tr(lesson.title), Qt.MatchFlag.MatchExactly)[0]
        browser.list.scrollToItem(item)
        self.click(browser.list.viewport(), browser.list.visualItemRect(item).center())
        self.click(browser.open_button if guided else browser.explore_button)
