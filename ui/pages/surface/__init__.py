"""The error over a plane of weights, and optimizers racing down it."""

from functools import partial

from playground.messages import mark

from ...runtime.views import PageEntry, View, late
from .options import SurfaceOptions

_late = partial(late, __name__)
VIEW = View(
    "surface",
    mark("Surface"),
    "terrain",
    group=2,
    pages=(PageEntry("surface", mark("Surface"), _late("view", "SurfaceView")),),
    options=SurfaceOptions,
)
