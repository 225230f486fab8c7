"""The Relatives view: four pages under a row of tabs."""

from ...panels.pages import PagedView
from ...runtime.frame import Frame


class RelativesView(PagedView):
    def why_no_play(self, frame: Frame) -> str:
        """On the page of the basis functions, Play needs the RVM, whose pruning it plays."""
        is_refused = frame.options.page.name == "kernels" and frame.refusal_of("kernels_rvm")
        return frame.why_missing("kernels_rvm") if is_refused else ""
