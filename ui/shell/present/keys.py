"""The keys of a lecture. They are taken before any widget or shortcut sees them, whatever has the focus."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from ...base.language import LANGUAGES, spoken
from ...widgets.controls import close_popups
from ...widgets.key_pointer import KeyPointer

if TYPE_CHECKING:
    from ..window import MainWindow
    from .lecture import Lecture

Key, Modifier = Qt.Key, Qt.KeyboardModifier
Action = Callable[[], object]
_PAGES = {Key.Key_PageDown: 1, Key.Key_PageUp: -1}
_ARROWS = {Key.Key_Down: 1, Key.Key_Up: -1}
_ENDS = {Key.Key_End: 1, Key.Key_Home: -1}
_MAY_OPEN_POPUP = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease, QEvent.Type.KeyPress)
_HELD = Modifier.ShiftModifier | Modifier.ControlModifier | Modifier.AltModifier | Modifier.MetaModifier


def _takes_words(widget: QWidget | None) -> bool:
    return isinstance(widget, QLineEdit | QPlainTextEdit) and not widget.isReadOnly()


def _takes_numbers(widget: QWidget | None) -> bool:
    is_field = isinstance(widget, QAbstractSpinBox) or (isinstance(widget, QComboBox) and widget.isEditable())
    return is_field or _takes_words(widget)


class Keys(QObject):
    """A filter for the window's `QWindow`."""

    def __init__(self, window: "MainWindow", lecture: "Lecture") -> None:
        super().__init__(lecture)
        self._window, self._lecture = window, lecture

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind in _MAY_OPEN_POPUP:
            QTimer.singleShot(0, self, self._watch_popup)
        if kind not in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress):
            return False
        assert isinstance(event, QKeyEvent)
        if QApplication.activeModalWidget() or (action := self._action_for(event)) is None:
            return False
        event.accept()
        # A thumb that rests on the clicker must not run through the lecture.
        if kind == QEvent.Type.KeyPress and not event.isAutoRepeat():
            close_popups()
            action()
        return True

    def _watch_popup(self) -> None:
        """An open list or menu gets the keys before the window does."""
        if (popup := QApplication.activePopupWidget()) and (handle := popup.windowHandle()):
            handle.installEventFilter(self)

    def _action_for(self, event: QKeyEvent) -> Action | None:
        key, held = Key(event.key()), event.modifiers() & _HELD
        hall, clicker, focused = self._lecture.hall, self._lecture.clicker, self._window.focusWidget()
        if hall.is_blank:
            is_modifier = key in (Key.Key_Shift, Key.Key_Control, Key.Key_Alt, Key.Key_Meta)
            return None if is_modifier else partial(hall.set_blank, False)
        if key in _PAGES:
            return partial(clicker.skip if held else clicker.press, _PAGES[key])
        if QApplication.activePopupWidget():
            return None
        if key in _ENDS and held == Modifier.ControlModifier:
            return partial(clicker.go_to_end, _ENDS[key])
        if key in _ARROWS and not (held or isinstance(focused, KeyPointer | QPlainTextEdit)):
            return partial(clicker.press, _ARROWS[key])
        if key == Key.Key_Escape:
            return self._window.stop_presenting
        if key in (Key.Key_F1, Key.Key_F5):  # A clicker's start button sends F5 at any time.
            return hall.show_keys if key == Key.Key_F1 else tuple
        if held & ~Modifier.ShiftModifier or _takes_words(focused):
            return None
        return self._for_character(key, focused)

    def _for_character(self, key: Qt.Key, focused: QWidget | None) -> Action | None:
        hall = self._lecture.hall
        if key == Key.Key_Space:  # It still presses a button or ticks a row that has the focus.
            return None if isinstance(focused, QAbstractButton | QAbstractItemView) else hall.playback.toggle
        if key == Key.Key_B or (key == Key.Key_Period and not _takes_numbers(focused)):
            return partial(hall.set_blank, True)
        if key == Key.Key_L:
            codes = [*LANGUAGES]
            return partial(self._window.set_language, codes[codes.index(spoken()) - 1])
        if Key.Key_1 <= key <= Key.Key_9 and not _takes_numbers(focused):
            return partial(hall.toggle_figure, key - Key.Key_1)
        return None
