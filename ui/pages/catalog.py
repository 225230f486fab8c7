"""The views, and the slow analyses of each."""

from functools import cache
from importlib import import_module
from typing import NamedTuple

from playground.messages import mark

from ..runtime.analyst import Analysis
from ..runtime.frame import ViewName


class ViewEntry(NamedTuple):
    label: str
    icon: str
    # The modules of the view's package that have `ANALYSES`. Named only, so that the app starts sooner.
    modules: tuple[str, ...] = ("analyses",)


def _of_pages(*pages: str) -> tuple[str, ...]:
    return tuple(f"{page}.analyses" for page in pages)


VIEWS: dict[ViewName, ViewEntry] = {
    "train": ViewEntry(mark("Train"), "chart-scatter-plot", ()),
    "step": ViewEntry(mark("Step"), "debug-step-over", ()),
    "surface": ViewEntry(mark("Surface"), "terrain"),
    "hessian": ViewEntry(mark("Hessian"), "grid"),
    "regularize": ViewEntry(
        mark("Regularize"),
        "tune-variant",
        (*_of_pages("sweeps", "stopping", "priors", "sharing", "invariance"), "scores"),
    ),
    "density": ViewEntry(mark("Density"), "chart-bell-curve"),
    "bayes": ViewEntry(mark("Bayes"), "chart-areaspline", _of_pages("posterior", "evidence", "comparison")),
    "autodiff": ViewEntry(mark("Autodiff"), "function-variant"),
    "activations": ViewEntry(mark("Activation"), "chart-bell-curve-cumulative"),
}


@cache
def analyses_of(view: ViewName) -> tuple[Analysis, ...]:
    modules = (import_module(f".{view}.{name}", __package__) for name in VIEWS[view].modules)
    return tuple(each for module in modules for each in module.ANALYSES)
