"""The buttons, keys and timeline that move along a walk. A subclass says where a move leads."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QHideEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from ..base.text import tr
from ..base.theme import Theme
from ..widgets.controls import action_button, label
from .timeline import Timeline

AUTOPLAY_MILLISECONDS = 1400


class Stepper(QWidget):
    def __init__(self, theme: Theme, timeline: Timeline) -> None:
        super().__init__()
        self._theme, self.timeline = theme, timeline
        timeline.moved.connect(self._go_to)
        self.autoplay = QTimer(self, interval=AUTOPLAY_MILLISECONDS)
        self.autoplay.timeout.connect(lambda: self._move(1))
        self.buttons = {
            name: action_button(theme, self._action(icon, text, key, slot), "", 30)
            for name, icon, text, key, slot in (
                ("first", "page-first", tr("First step"), "Home", lambda: self._go_to(0)),
                ("back", "chevron-left", tr("Previous step"), "Left", lambda: self._move(-1)),
                ("play", "play", tr("Play the steps"), "P", self._toggle_autoplay),
                ("next", "chevron-right", tr("Next step"), "Right", lambda: self._move(1)),
                ("last", "page-last", tr("Last step"), "End", lambda: self._go_to(self._count - 1)),
            )
        }
        self.counter = label(look="muted")
        self.counter.setMinimumWidth(theme.px(54))
        self.counter.setAlignment(Qt.AlignmentFlag.AlignCenter)

    @property
    def _count(self) -> int:
        raise NotImplementedError

    def _go_to(self, index: int) -> None:
        raise NotImplementedError

    def _move(self, steps: int) -> None:
        raise NotImplementedError

    def _action(self, icon: str, text: str, key: str, slot: Callable[[], None]) -> QAction:
        action = QAction(self._theme.icon(icon), text, self)
        action.setShortcut(QKeySequence(key))
        action.setToolTip(f"{text} ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
        action.triggered.connect(lambda: slot())
        self.addAction(action)
        return action

    def _show_counter(self, index: int, count: int) -> None:
        self.counter.setText(f"{index + 1:,} / {count:,}")
        if index == count - 1:
            self._set_autoplay(False)

    def _set_autoplay(self, on: bool) -> None:
        if on != self.autoplay.isActive():
            self.autoplay.start() if on else self.autoplay.stop()
            self.buttons["play"].defaultAction().setIcon(self._theme.icon("pause" if on else "play"))

    def _toggle_autoplay(self) -> None:
        starts = not self.autoplay.isActive()
        if starts:
            self._go_to((self.timeline.index + 1) % self._count)
        self._set_autoplay(starts)

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_autoplay(False)
