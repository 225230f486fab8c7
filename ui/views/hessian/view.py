"""The Hessian view: four pages under a row of tabs."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from playground.analysis.flow import flow_examples
from playground.messages import mark
from playground.network.heads import LOSS_LABELS

from ...frame import Frame
from ...state import State
from ...studies import HessianPage
from ...text import short, tr
from ...theme import Theme
from ...widgets.controls import Line, button, column, row
from ...widgets.figure import Card
from ...widgets.status import AnalysisStatus
from .flow_page import FlowPage
from .jacobian_page import JacobianPage
from .matrix_page import MatrixPage
from .page import Page, set_hessian
from .spectrum_page import SpectrumPage

_TABS: dict[HessianPage, str] = {
    "spectrum": mark("Spectrum"),
    "matrix": mark("Matrix and methods"),
    "jacobian": mark("Jacobian"),
    "flow": mark("Gradient flow"),
}


def _what_was_used(frame: Frame) -> str:
    project, page = frame.project, frame.options.hessian.page
    if page == "jacobian":
        return ""
    terms = [tr("mean {error}", error=tr(LOSS_LABELS[project.objective.head.loss]))]
    if page != "flow":
        terms += [
            f"{term.name.upper()} {short(float(term.strengths.max()))}"
            for term in project.objective.penalties
        ]
    rows = flow_examples(project) if page == "flow" else project.dataset.batches["training"]
    return tr("Of the {terms}, on {count:,} training examples", terms=" + ".join(terms), count=rows.size)


class HessianView(QWidget):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.spectrum, self.matrix = SpectrumPage(theme, state), MatrixPage(theme, state)
        self.jacobian, self.flow = JacobianPage(theme, state), FlowPage(theme, state)
        self.pages: dict[HessianPage, Page] = dict(
            zip(_TABS, (self.spectrum, self.matrix, self.jacobian, self.flow), strict=True)
        )
        self._page: Page = self.spectrum
        self._stack = QStackedWidget()
        self.tabs = {
            name: button(tr(text), partial(set_hessian, state, page=name), "chip")
            for name, text in _TABS.items()
        }
        for name, tab in self.tabs.items():
            tab.setCheckable(True)
            self._stack.addWidget(self.pages[name])
        self.used, self.status = Line(), AnalysisStatus(theme, state)
        top = row(row(*self.tabs.values(), spacing=theme.px(4)), self.used, self.status, spacing=theme.px(12))
        top.setStretch(1, 1)
        top.setStretch(2, 1)
        self.setLayout(column(top, self._stack, spacing=theme.px(7)))

    @property
    def cards(self) -> list[Card]:
        return self._page.cards

    def present(self, frame: Frame) -> None:
        self._page = self.pages[frame.options.hessian.page]
        self._stack.setCurrentWidget(self._page)
        for name, tab in self.tabs.items():
            tab.setChecked(self.pages[name] is self._page)
        self.used.show_text(_what_was_used(frame))
        self.status.present(frame)
        self._page.present(frame)
