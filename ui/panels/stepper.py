"""The buttons, keys and timeline that move along a walk. A subclass says where a move leads."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QHideEvent, QKeySequence
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from ..base.text import tr
from ..base.theme import Theme
from ..widgets.controls import action_button, column, label, panel, row
from .timeline import Timeline


class Stepper(QWidget):
    """It has no Play button of its own: the window's Play plays it."""

    playing_changed = Signal()
    # The row inside its card, which is all that a lesson borrows. The Backprop view's steppers have no card.
    transport: QWidget | None = None

    def __init__(self, theme: Theme, timeline: Timeline) -> None:
        super().__init__()
        self.setObjectName("steps")
        self._theme, self.timeline = theme, timeline
        timeline.moved.connect(self._go_to)
        self._autoplay = QTimer(self)
        self._autoplay.timeout.connect(lambda: self._move(1))
        self._actions = {
            name: self._action(icon, text, key, slot)
            for name, icon, text, key, slot in (
                ("first", "page-first", tr("First step"), "Home", lambda: self._go_to(0)),
                ("back", "chevron-left", tr("Previous step"), "Left", lambda: self._move(-1)),
                ("next", "chevron-right", tr("Next step"), "Right", lambda: self._move(1)),
                ("last", "page-last", tr("Last step"), "End", lambda: self._go_to(self._count - 1)),
            )
        }
        self.counter = label(look="muted")
        self.counter.setMinimumWidth(theme.px(54))
        self.counter.setAlignment(Qt.AlignmentFlag.AlignCenter)

    def buttons(self, *names: str) -> list[QToolButton]:
        return [action_button(self._theme, self._actions[name], "", 30) for name in names]

    def lay_out_as_card(self, reading: QWidget | None = None) -> None:
        """A page puts this card above its figures. `reading` takes the place of the counter."""
        px = self._theme.px
        parts = (*self.buttons(*self._actions), self.timeline, reading or self.counter)
        self.transport = panel(row(*parts, spacing=px(5), margins=(px(10), px(2), px(10), px(2))))
        self.setLayout(column(panel(column(self.transport), "card")))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    @property
    def _count(self) -> int:
        raise NotImplementedError

    def _go_to(self, index: int) -> None:
        raise NotImplementedError

    def _move(self, steps: int) -> None:
        raise NotImplementedError

    @property
    def stops_left(self) -> int:
        return max(self._count - 1 - self.timeline.index, 0)

    def step_to(self, index: int) -> bool:
        """Pause, and go to this stop. False if the walk has no such stop."""
        self.set_playing(False)
        if exists := 0 <= index < self._count:
            self._go_to(index)
        return exists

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
            self.set_playing(False)

    @property
    def is_playing(self) -> bool:
        return self._autoplay.isActive()

    def set_pace(self, seconds: float) -> None:
        """How long each stop is shown while the walk plays."""
        if (interval := round(1000 * seconds)) != self._autoplay.interval():
            self._autoplay.setInterval(interval)

    def set_playing(self, playing: bool) -> None:
        if playing != self.is_playing:
            self._autoplay.start() if playing else self._autoplay.stop()
            self.playing_changed.emit()

    def toggle_playing(self) -> None:
        """Play takes a step at once. From the last stop, it starts over."""
        starts = not self.is_playing
        if starts:
            self._go_to(0) if self.timeline.index == self._count - 1 else self._move(1)
        self.set_playing(starts)

    def hideEvent(self, event: QHideEvent) -> None:
        self.set_playing(False)
