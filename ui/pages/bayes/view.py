"""The Bayes view: three pages under a row of tabs."""

from playground.project import Project
from playground.topics.fit.fits import has_picture

from ...base.text import tr
from ...base.theme import Theme
from ...figures.figure import Figure
from ...panels.pages import PagedView
from ...runtime.frame import Frame
from ...runtime.state import State
from .comparison import page as comparison
from .evidence import page as evidence
from .posterior import page as posterior

# By page: each figure that the command line can plot, with the analyses that it draws.
FIGURES = {"posterior": posterior.FIGURES, "evidence": evidence.FIGURES, "comparison": comparison.FIGURES}


def suited_to(project: Project, kind: type[Figure]) -> type[Figure]:
    """The figure that the pages show in place of this one, for images and for many inputs."""
    for picture, confusion, against_actual in (evidence.FIT, comparison.FIT):
        if kind is picture and not has_picture(project):
            return against_actual if project.dataset.task == "regression" else confusion
    return posterior.FOR_IMAGES.get(kind, kind) if project.dataset.image else kind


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
