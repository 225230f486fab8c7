"""What the pages ask of the engine."""

from playground.topics.hessian.studies import costs, curvature, extremes, methods

from ...runtime.analysis import Analysis
from .options import HessianOptions

SPECTRUM = (
    Analysis("curvature", curvature, lambda frame: (frame.options[HessianOptions].eigenvalue,)),
    Analysis(
        "extremes",
        extremes,
        lambda frame: () if frame.options[HessianOptions].trend or frame.asks_all else None,
    ),
)
MATRIX = (Analysis("methods", methods), Analysis("costs", costs, follows_weights=False))
