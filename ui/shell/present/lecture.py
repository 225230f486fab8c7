"""One presentation, from F5 to Esc. The user's own workspace waits out of sight, just as it was."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtWidgets import QWidget

from ...panels.maximizing import Maximizer
from ...panels.parts import parts_in
from ...widgets.controls import close_popups
from .clicker import Clicker
from .hall import Hall
from .handover import Handover
from .keys import Keys
from .page_slide import PagePlan

if TYPE_CHECKING:
    from ..window import MainWindow

# A window manager may take several steps to fill the screen.
_RESIZE_MILLISECONDS = 120
# If the window still has its old size after this time, it has been refused the whole screen.
_REFUSED_MILLISECONDS = 3000


def _maximized_in(page: QWidget) -> str | None:
    """The name of the part that fills the page, if one does."""
    filling = [each.parent() for each in page.findChildren(Maximizer) if each.is_maximized]
    return next((part.name for part in parts_in(page) if part.widget in filling), None)


def _maximize(page: QWidget, name: str | None) -> None:
    for part in parts_in(page):
        if part.name == name and (maximizer := part.widget.findChild(Maximizer)):
            if not maximizer.is_maximized:
                maximizer.toggle()
            return


class Lecture(QObject):
    hall: Hall

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._state, self._own = window, window.state, window.workspace
        self.geometry, self._window_state = window.saveGeometry(), window.windowState()
        self._screen, self._box, self._focused = window.screen(), window.geometry(), window.focusWidget()
        # The dialogs that wait for the end.
        self.put_off: list[Callable[[], object]] = []
        # The user's workspace no longer has the window's theme, language or project.
        self._is_outdated = False
        page = None if self._own.stage else self._own.view
        self._maximized = _maximized_in(page) if page else None
        self._plan = PagePlan.of(page, self._state.frame, self._maximized) if page else None
        self.clicker = Clicker(self._state, lambda: self.hall, self)
        self._keys = Keys(window, self)
        self._resizing = QTimer(self, singleShot=True)
        self._resizing.timeout.connect(self._follow_size)

    @property
    def busy(self) -> bool:
        return self.clicker.busy or self._resizing.isActive() or self.hall.busy

    @property
    def has_changed_screen(self) -> bool:
        return self._window.screen() is not self._screen

    def begin(self) -> None:
        window, own = self._window, self._own
        handover = Handover.of(own)
        close_popups()
        self._state.published.disconnect(own.present)
        own.playback.let_go()
        if own.guide:
            own.guide.strike()
        # A menu bar that belongs to the system cannot be hidden, and would keep its shortcuts.
        own.commands.menu_bar.setEnabled(False)
        own.commands.menu_bar.hide()
        own.hide()
        if layout := window.layout():
            layout.activate()
        self._put_up(window.screen().size(), handover)
        if not window.settings.value("has presented", False, bool):  # Later, only F1 shows them to the class.
            window.settings.setValue("has presented", True)
            self.hall.show_keys()
        window.installEventFilter(self)
        window.windowHandle().installEventFilter(self._keys)
        window.setWindowState(self._window_state | Qt.WindowState.WindowFullScreen)
        self._watch_size(_REFUSED_MILLISECONDS)

    def _put_up(self, size: QSize, handover: Handover) -> None:
        self.hall = self._window.workspace = Hall(self._window, size, self.clicker, self._plan)
        self.hall.show()
        self.hall.present(self._state.frame)
        handover.give_to(self.hall, self._state.frame)
        self.hall.setFocus()

    def _take_down(self) -> Handover:
        handover, self._plan = Handover.of(self.hall), self.hall.plan
        self.hall.shut_down()
        self.hall.hide()
        self.hall.deleteLater()
        return handover

    def _renew(self) -> None:
        old = self.hall
        is_blank, has_hint, picked = old.is_blank, old.hint.isVisible(), old.picked
        self._put_up(self._window.size(), self._take_down())
        self.hall.pick(picked)
        if has_hint:
            self.hall.show_keys()
        self.hall.set_blank(is_blank)

    def follow_window(self) -> None:
        """The window has another theme, language or project."""
        self._is_outdated = True
        self._renew()

    def _watch_size(self, patience: int = _RESIZE_MILLISECONDS) -> None:
        self._resizing.stop() if self._window.size() == self.hall.size() else self._resizing.start(patience)

    def _follow_size(self) -> None:
        if self._window.size() != self.hall.size():
            self._renew()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._watch_size()
        return False

    def end(self, rebuild: Callable[[], object]) -> None:
        """`rebuild` replaces the window's workspace with a new one."""
        window, state, own = self._window, self._state, self._own
        window.removeEventFilter(self)
        window.windowHandle().removeEventFilter(self._keys)
        self._resizing.stop()
        self.clicker.forget()
        handover = self._take_down()
        state.noticed.emit("")
        window.workspace = own
        window.setWindowState(self._window_state)
        if self._window_state == Qt.WindowState.WindowNoState:
            # At once, so that the workspace is not laid out for the whole screen first.
            window.setGeometry(self._box)
        state.published.connect(own.present)
        if self._is_outdated:
            rebuild()
        else:
            own.commands.menu_bar.setEnabled(True)
            own.commands.menu_bar.show()
            own.show()
            own.present(state.frame)
            self._give_focus_back()
        handover.give_to(window.workspace, state.frame)
        if window.workspace.stage is None:
            _maximize(window.workspace.view, self._maximized)
        for action in self.put_off:
            state.soon(action)
        self.deleteLater()

    def _give_focus_back(self) -> None:
        is_there = self._focused in self._own.findChildren(QWidget) and self._focused.isVisible()
        (self._focused if is_there else self._own).setFocus()
