"""A view made of pages under a row of tabs."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from ..base.text import tr
from ..base.theme import Theme
from ..runtime.frame import Frame
from ..runtime.state import State
from ..runtime.views import PageDeclaration, View
from ..widgets.controls import Line, button, column, row
from .cards import Card
from .maximizing import CardArea
from .status import AnalysisStatus
from .stepper import Stepper


class Page(QWidget, PageDeclaration):
    cards: list[Card]
    # The controls of its walk, if it has one. Play then plays the walk, and not training.
    bar: Stepper | None = None

    def why_no_play(self, frame: Frame) -> str:
        """Why there is nothing to play; empty if there is something."""
        return ""

    def present(self, frame: Frame) -> None:
        for card in self.cards:
            card.present(frame)


class PagedView(QWidget):
    """A page is built when it is first shown."""

    page_built = Signal(QWidget)

    def __init__(self, theme: Theme, state: State, view: View) -> None:
        super().__init__()
        self._theme, self._state, self._view = theme, state, view
        self._pages: dict[str, Page] = {}
        self._stack = QStackedWidget()
        self.tabs = {
            page.name: button(tr(page.label), partial(state.look_within, view.name, page=page.name), "chip")
            for page in view.pages
        }
        for tab in self.tabs.values():
            tab.setCheckable(True)
        self.used, self.status = Line(), AnalysisStatus(theme, state)
        tabs = row(*self.tabs.values(), spacing=theme.px(4))
        self.top = row(tabs, self.used, self.status, spacing=theme.px(12))
        self.top.setStretch(1, 1)
        # The status takes room from the summary only while it has something to say.
        self.status.said.connect(self._share_room)
        # A view may put more beside its pages.
        self.body = row(self._stack, spacing=theme.px(10))
        self.setLayout(column(self.top, CardArea(self.body), spacing=theme.px(7)))

    def _share_room(self, status: str) -> None:
        self.top.setStretchFactor(self.status, 2 if status or self.used.isHidden() else 0)

    def page(self, name: str) -> Page:
        if name not in self._pages:
            self._pages[name] = self._view.page_named(name).load()(self._theme, self._state)
            self._stack.addWidget(self._pages[name])
            self.page_built.emit(self._pages[name])
        return self._pages[name]

    @property
    def cards(self) -> list[Card]:
        page = self._stack.currentWidget()
        return page.cards if isinstance(page, Page) else []

    @property
    def bar(self) -> Stepper | None:
        page = self._stack.currentWidget()
        return page.bar if isinstance(page, Page) else None

    def why_no_play(self, frame: Frame) -> str:
        """Why there is nothing to play; empty if there is something."""
        page = self._stack.currentWidget()
        return page.why_no_play(frame) if isinstance(page, Page) else ""

    def summary(self, frame: Frame) -> str:
        """A line beside the tabs."""
        return ""

    def present(self, frame: Frame) -> None:
        shown = frame.options.page.name
        page = self.page(shown)
        self._stack.setCurrentWidget(page)
        for name, tab in self.tabs.items():
            tab.setChecked(name == shown)
        self.used.show_text(self.summary(frame))
        self.status.present(frame)
        page.present(frame)


def build_view(theme: Theme, state: State, view: View) -> Any:
    return view.load()(theme, state, view) if view.load else view.pages[0].load()(theme, state)
