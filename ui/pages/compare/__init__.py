"""Kept runs side by side, and what would happen if a setting were different."""

from functools import partial

from playground.messages import mark

from ...runtime.views import PageEntry, View, late
from .options import CompareOptions

_late = partial(late, __name__)
VIEW = View(
    "compare",
    mark("Compare"),
    "chart-multiple",
    group=0,
    pages=(
        PageEntry("curves", mark("Curves"), _late("view", "CurvesPage")),
        PageEntry("values", mark("By value"), _late("view", "ValuesPage")),
        PageEntry("predictions", mark("Predictions"), _late("view", "PredictionsPage")),
        PageEntry("surfaces", mark("Surfaces"), _late("view", "SurfacesPage")),
    ),
    options=CompareOptions,
    load=_late("view", "CompareView"),
)
