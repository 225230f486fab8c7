"""The Bayes view: three pages under a row of tabs."""

from ...frame import Frame
from ...state import State
from ...text import tr
from ...theme import Theme
from ...widgets.pages import PagedView
from .comparison import page as comparison
from .evidence import page as evidence
from .posterior import page as posterior

# By page: each figure that the command line can plot, with the analyses that it draws.
FIGURES = {"posterior": posterior.FIGURES, "evidence": evidence.FIGURES, "comparison": comparison.FIGURES}


class BayesView(PagedView):
    def __init__(self, theme: Theme, state: State) -> None:
        pages = {
            "posterior": (tr("Posterior"), posterior.PosteriorPage),
            "evidence": (tr("Evidence"), evidence.EvidencePage),
            "comparison": (tr("Model comparison"), comparison.ComparisonPage),
        }
        super().__init__(theme, state, "bayes", pages)

    def summary(self, frame: Frame) -> str:
        return tr("Errors are summed over the examples here")
