"""The Autodiff view: its pages under a row of tabs."""

from ...frame import Frame
from ...state import State
from ...text import tr
from ...theme import Theme
from ...widgets.figure import Figure
from ...widgets.pages import PagedView
from .page import GraphPage

# By page: each figure that the command line can plot, with the analyses that it draws.
FIGURES: dict[str, dict[type[Figure], tuple[str, ...]]] = {}


class AutodiffView(PagedView):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state, "autodiff", {"graph": (tr("Graph"), GraphPage)})

    def summary(self, frame: Frame) -> str:
        return ""
