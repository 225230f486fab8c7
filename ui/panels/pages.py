"""A view made of pages under a row of tabs."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from ..base.theme import Theme
from ..figures.figure import Card
from ..runtime.frame import Frame
from ..runtime.state import State
from ..widgets.controls import Line, button, column, row
from .status import AnalysisStatus


class Page(QWidget):
    cards: list[Card]

    def present(self, frame: Frame) -> None:
        for card in self.cards:
            card.present(frame)


PageMaker = Callable[[Theme, State], Page]


class PagedView(QWidget):
    """`options` names the field of `Options` whose `page` is shown. A page is built when needed."""

    page_built = Signal(QWidget)

    def __init__(self, theme: Theme, state: State, options: str, pages: Mapping[str, tuple[str, PageMaker]]):
        super().__init__()
        self._options = options
        self._makers = {name: partial(make, theme, state) for name, (_, make) in pages.items()}
        self._pages: dict[str, Page] = {}
        self._stack = QStackedWidget()
        self.tabs = {
            name: button(text, partial(state.look_within, options, page=name), "chip")
            for name, (text, _) in pages.items()
        }
        for tab in self.tabs.values():
            tab.setCheckable(True)
        self.used, self.status = Line(), AnalysisStatus(theme, state)
        top = self.top = row(
            row(*self.tabs.values(), spacing=theme.px(4)), self.used, self.status, spacing=theme.px(12)
        )
        top.setStretch(1, 1)
        top.setStretch(2, 1)
        self.setLayout(column(top, self._stack, spacing=theme.px(7)))

    def page(self, name: str) -> Page:
        if name not in self._pages:
            self._pages[name] = self._makers[name]()
            self._stack.addWidget(self._pages[name])
            self.page_built.emit(self._pages[name])
        return self._pages[name]

    @property
    def cards(self) -> list[Card]:
        page = self._stack.currentWidget()
        return page.cards if isinstance(page, Page) else []

    def summary(self, frame: Frame) -> str:
        """A line beside the tabs."""
        raise NotImplementedError

    def present(self, frame: Frame) -> None:
        shown = getattr(frame.options, self._options).page
        page = self.page(shown)
        self._stack.setCurrentWidget(page)
        for name, tab in self.tabs.items():
            tab.setChecked(name == shown)
        self.used.show_text(self.summary(frame))
        self.status.present(frame)
        page.present(frame)
