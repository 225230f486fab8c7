"""The Bayes view: its pages under a row of tabs."""

from ...base.text import tr
from ...panels.pages import PagedView
from ...runtime.frame import Frame


class BayesView(PagedView):
    def summary(self, frame: Frame) -> str:
        if frame.options.page.name == "three":
            return tr("The log losses are means, and all other errors are sums")
        return tr("Errors are summed over the examples here")
