"""The Hessian view: four pages under a row of tabs."""

from playground.topics.gradients.flow import flow_examples

from ...base.text import tr
from ...base.theme import Theme
from ...figures import names
from ...panels.pages import PagedView
from ...runtime.frame import Frame
from ...runtime.state import State
from .analyses import examples_used
from .flow_page import FlowPage
from .jacobian_page import JacobianPage
from .matrix_page import MatrixPage
from .spectrum_page import SpectrumPage


class HessianView(PagedView):
    def __init__(self, theme: Theme, state: State) -> None:
        pages = {
            "spectrum": (tr("Spectrum"), SpectrumPage),
            "matrix": (tr("Matrix and methods"), MatrixPage),
            "jacobian": (tr("Jacobian"), JacobianPage),
            "flow": (tr("Gradient flow"), FlowPage),
        }
        super().__init__(theme, state, "hessian", pages)

    def summary(self, frame: Frame) -> str:
        project, page = frame.project, frame.options.hessian.page
        if page == "jacobian":
            return tr("Of the mixture’s conditional mean") if project.objective.head.is_density else ""
        terms = [tr("mean {error}", error=names.error_name(project))]
        if page != "flow":
            terms += names.penalty_names(project)
        rows = flow_examples(project) if page == "flow" else examples_used(project)
        if page != "flow" and rows.size < (total := project.dataset.batches["training"].size):
            # The count comes first: the line is cut short at its end.
            words = tr("On only {count:,} of {total:,} training examples, for speed: the {terms}")
            return words.format(count=rows.size, total=total, terms=" + ".join(terms))
        if rows.size == 1:
            return tr("Of the {terms}, on the one training example", terms=" + ".join(terms))
        return tr("Of the {terms}, on {count:,} training examples", terms=" + ".join(terms), count=rows.size)
