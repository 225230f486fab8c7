"""A whole distribution of the target for each input."""

from functools import partial

from playground.messages import mark

from ...runtime.views import PageEntry, View, late
from .options import DensityOptions

_late = partial(late, __name__)
VIEW = View(
    "density",
    mark("Density"),
    "chart-bell-curve",
    group=3,
    pages=(
        PageEntry("density", mark("Density"), _late("page", "DensityPage")),
        PageEntry("arm", mark("Robot arm"), _late("arm_page", "ArmPage")),
    ),
    options=DensityOptions,
    load=_late("view", "DensityView"),
)
