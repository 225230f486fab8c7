"""How much gradient reaches each layer, and how the outputs depend on the inputs."""

from functools import partial

from playground.messages import mark

from ...runtime.views import PageEntry, View, late
from .options import GradientsOptions

_late = partial(late, __name__)
VIEW = View(
    "gradients",
    mark("Gradients"),
    "waves-arrow-left",
    group=1,
    pages=(
        PageEntry("flow", mark("Gradient flow"), _late("flow_page", "FlowPage"), former_view="hessian"),
        PageEntry(
            "jacobian", mark("Jacobian"), _late("jacobian_page", "JacobianPage"), former_view="hessian"
        ),
    ),
    options=GradientsOptions,
    load=_late("view", "GradientsView"),
)
