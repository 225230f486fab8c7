"""The Bayes view: its pages under a row of tabs."""

from ...base.text import tr
from ...panels.pages import PagedView
from ...runtime.frame import Frame


class BayesView(PagedView):
    def summary(self, frame: Frame) -> str:
        return tr("Errors are summed over the examples here")
