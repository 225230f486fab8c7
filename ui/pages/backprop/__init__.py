"""Follow one example forward and back, number by number."""

from functools import partial

from playground.messages import mark

from ...runtime.views import PageEntry, View, late

_late = partial(late, __name__)
VIEW = View(
    "backprop",
    mark("Backprop"),
    "debug-step-over",
    group=0,
    pages=(PageEntry("backprop", mark("Backprop"), _late("view", "BackpropView")),),
    needs="walk",
    former_name="step",
)
