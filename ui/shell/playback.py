"""The one Play. It plays what is on screen: a page's walk if it has one, and otherwise training."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ..panels.pages import PagedView
from ..panels.stepper import Stepper
from ..runtime.frame import Frame
from ..runtime.state import State


class Playback(QObject):
    changed = Signal()

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self._state = state
        self._walk: Stepper | None = None
        self._obstacle = ""
        self._work: object = None
        state.playing_changed.connect(self._follow_training)

    @property
    def is_playing(self) -> bool:
        return self._state.playing or (self._walk is not None and self._walk.is_playing)

    @property
    def is_for_walk(self) -> bool:
        """Training that is running comes first, in whatever view: it must be possible to pause it."""
        return self._walk is not None and not self._state.playing

    @property
    def why_disabled(self) -> str:
        return "" if self._state.playing else self._obstacle

    def toggle(self) -> None:
        state = self._state
        if state.playing:
            state.set_playing(False)
        elif state.options.page is not state.frame.options.page:  # Another page is about to be shown.
            state.when_current(self.toggle, self)
        elif self._obstacle:
            state.informed.emit(self._obstacle)
        elif self._walk is not None:
            self._walk.toggle_playing()
        else:
            state.set_playing(True)

    def follow(self, view: QWidget, frame: Frame) -> None:
        walk, obstacle = (view.bar, view.why_no_play(frame)) if isinstance(view, PagedView) else (None, "")
        if obstacle or frame.document.work is not self._work:
            self._stop_walk()
        self._work = frame.document.work
        if walk is not None:
            walk.set_pace(frame.options.pace)
        self._take(walk, obstacle)

    def let_go(self) -> None:
        """Forget the walk, whose page is about to go."""
        self._stop_walk()
        self._take(None, "")

    def _take(self, walk: Stepper | None, obstacle: str) -> None:
        if (walk, obstacle) != (self._walk, self._obstacle):
            if self._walk is not None:
                self._walk.playing_changed.disconnect(self.changed)
            if walk is not None:
                walk.playing_changed.connect(self.changed)
            self._walk, self._obstacle = walk, obstacle
            self.changed.emit()

    def _stop_walk(self) -> None:
        if self._walk is not None:
            self._walk.set_playing(False)

    def _follow_training(self, is_training: bool) -> None:
        if is_training:
            self._stop_walk()
        self.changed.emit()
