"""The Autodiff view: the expression, and beside it one page for each way to differentiate it."""

from PySide6.QtWidgets import QBoxLayout

from ...base.text import tr
from ...base.theme import Theme
from ...figures.figure import Figure
from ...panels.pages import PagedView, PageMaker
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import row
from .analyses import names_of
from .graph_pages import BranchesPage, WalkPage
from .graphs import DynamicGraph, StaticGraph, WalkGraph
from .numerical_page import DifferenceErrorPlot, NumericalPage, SecantPlot
from .panel import ExpressionPanel
from .symbolic_page import GrowthPlot, SymbolicPage

# By page: each figure that the command line can plot, with the analyses that it draws.
FIGURES: dict[str, dict[type[Figure], tuple[str, ...]]] = {
    "graph": {WalkGraph: names_of("study")},
    "symbolic": {GrowthPlot: names_of("symbolic")},
    "numerical": {DifferenceErrorPlot: names_of("numerical"), SecantPlot: names_of("numerical")},
    "branches": {StaticGraph: names_of("study"), DynamicGraph: names_of("study")},
}


class AutodiffView(PagedView):
    def __init__(self, theme: Theme, state: State) -> None:
        pages: dict[str, tuple[str, PageMaker]] = {
            "graph": (tr("Automatic"), WalkPage),
            "symbolic": (tr("Symbolic"), SymbolicPage),
            "numerical": (tr("Numerical"), NumericalPage),
            "branches": (tr("Static and dynamic"), BranchesPage),
        }
        super().__init__(theme, state, "autodiff", pages)
        self.panel = ExpressionPanel(theme, state)
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.removeWidget(self._stack)
        layout.addLayout(row(self.panel, self._stack, spacing=theme.px(10)), 1)

    def summary(self, frame: Frame) -> str:
        if frame.options.autodiff.network:
            return tr("The variables are the network’s weights, and follow training.")
        return tr("Type any expression, and press Enter.")

    def present(self, frame: Frame) -> None:
        self.panel.present(frame)
        super().present(frame)
