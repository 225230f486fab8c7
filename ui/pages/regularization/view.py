"""The Regularize view: five pages under a row of tabs."""

from ...base.text import tr
from ...base.theme import Theme
from ...figures import names
from ...panels.pages import PagedView
from ...runtime.frame import Frame
from ...runtime.state import State
from .invariance.page import InvariancePage
from .priors.page import PriorsPage
from .sharing.page import SharingPage
from .stopping.page import StoppingPage
from .sweeps.page import SweepsPage


class RegularizeView(PagedView):
    def __init__(self, theme: Theme, state: State) -> None:
        pages = {
            "sweeps": (tr("Sweeps"), SweepsPage),
            "stopping": (tr("Early stopping"), StoppingPage),
            "priors": (tr("Priors"), PriorsPage),
            "sharing": (tr("Soft sharing"), SharingPage),
            "invariance": (tr("Invariance"), InvariancePage),
        }
        super().__init__(theme, state, "regularize", pages)

    def summary(self, frame: Frame) -> str:
        terms = names.penalty_names(frame.project)
        return tr("Penalties: {terms}", terms=", ".join(terms)) if terms else tr("No penalty is switched on")
