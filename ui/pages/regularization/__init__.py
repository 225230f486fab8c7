"""The ways to keep a network from overfitting."""

from functools import partial

from playground.messages import mark

from ...runtime.views import PageEntry, View, late
from .options import RegularizeOptions

_late = partial(late, __name__)
VIEW = View(
    "regularize",
    mark("Regularize"),
    "tune-variant",
    group=3,
    pages=(
        PageEntry("sweeps", mark("Sweeps"), _late("sweeps.page", "SweepsPage")),
        PageEntry("stopping", mark("Early stopping"), _late("stopping.page", "StoppingPage")),
        PageEntry("priors", mark("Priors"), _late("priors.page", "PriorsPage")),
        PageEntry("sharing", mark("Soft sharing"), _late("sharing.page", "SharingPage")),
        PageEntry("invariance", mark("Invariance"), _late("invariance.page", "InvariancePage")),
    ),
    options=RegularizeOptions,
    load=_late("view", "RegularizeView"),
)
