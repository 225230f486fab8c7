"""The Regularize view: five pages under a row of tabs."""

from ...base.text import listed, tr
from ...figures import names
from ...panels.pages import PagedView
from ...runtime.frame import Frame


class RegularizeView(PagedView):
    def summary(self, frame: Frame) -> str:
        terms = names.penalty_names(frame.project)
        return tr("Penalties: {terms}", terms=listed(terms)) if terms else tr("No penalty is switched on")
