"""One package for each view. Its `__init__` declares the view and its pages, and needs no Qt."""

from ..runtime.views import VIEWS, register
from . import (
    activations,
    autodiff,
    backprop,
    bayes,
    compare,
    density,
    gradients,
    hessian,
    regularization,
    relatives,
    surface,
    train,
)

__all__ = ["VIEWS"]

register(train.VIEW, backprop.VIEW, compare.VIEW)
register(activations.VIEW, gradients.VIEW, autodiff.VIEW)
register(surface.VIEW, hessian.VIEW)
register(regularization.VIEW, density.VIEW, bayes.VIEW, relatives.VIEW)
