"""Activation functions, on their own and in the network."""

from functools import partial

from playground.messages import mark

from ...runtime.views import PageEntry, View, late
from .options import ActivationsOptions

_late = partial(late, __name__)
VIEW = View(
    "activations",
    mark("Activation"),
    "chart-bell-curve-cumulative",
    group=1,
    pages=(
        PageEntry("functions", mark("Functions"), _late("functions_page", "FunctionsPage")),
        PageEntry("layer", mark("In the layer"), _late("layer_page", "LayerPage")),
        PageEntry(
            "approximations",
            mark("Approximations"),
            _late("approximations_page", "ApproximationsPage"),
            needs_examples=False,
        ),
        PageEntry("maxout", mark("Maxout"), _late("maxout_page", "MaxoutPage")),
        PageEntry("batches", mark("Batches"), _late("batches_page", "BatchesPage")),
        PageEntry("race", mark("Race"), _late("race_page", "RacePage")),
    ),
    options=ActivationsOptions,
    load=_late("view", "ActivationsView"),
)
