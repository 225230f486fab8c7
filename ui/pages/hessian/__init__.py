"""The curvature of the error, and the ways to compute it."""

from functools import partial

from playground.messages import mark

from ...runtime.views import PageEntry, View, late
from .options import HessianOptions

_late = partial(late, __name__)
VIEW = View(
    "hessian",
    mark("Hessian"),
    "grid",
    group=2,
    pages=(
        PageEntry("spectrum", mark("Spectrum"), _late("spectrum_page", "SpectrumPage")),
        PageEntry("matrix", mark("Matrix and methods"), _late("matrix_page", "MatrixPage")),
    ),
    options=HessianOptions,
    load=_late("view", "HessianView"),
)
