"""The logistic function and the normal distribution function, for arrays and dual numbers alike."""

import math
from typing import Any

import numpy as np

from playground.arrays import Array, scalar
from playground.network.dual import primal, with_slope

# From here on σ rounds to 1, and stopping here keeps the exponential from overflowing.
_SATURATED = scalar(40)
_ONE = scalar(1)


@with_slope(lambda a, y: y * (1 - y))
def logistic(a: Array) -> Any:
    """σ(a) = eᵃ / (1 + eᵃ). SciPy has it too, but importing SciPy would slow the start by a third."""
    # The cached numbers would turn float32 into float64.
    is_float64 = type(a) is np.ndarray and a.itemsize == 8
    odds = np.exp(np.minimum(a, _SATURATED if is_float64 else 40.0))
    return odds / (odds + (_ONE if is_float64 else 1.0))


def normal_density(a: Array) -> Any:
    return np.exp(-0.5 * a * a) / math.sqrt(2 * math.pi)


@with_slope(lambda a, y: normal_density(a))
def normal_cdf(a: Array) -> Any:
    """Φ(a), the cumulative distribution function of the standard normal distribution."""
    from scipy.special import ndtr  # Not needed to open the window.

    return ndtr(a)


def log_softmax(a: Array) -> Array:
    shifted = a - primal(a).max(axis=-2, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-2, keepdims=True))  # type: ignore[no-any-return]


def log_sum_exp(a: Array) -> Array:
    """ln Σ exp(a) over the rows, which stay as an axis of length 1. The shift prevents overflow."""
    largest = primal(a).max(axis=-2, keepdims=True)
    return largest + np.log(np.exp(a - largest).sum(axis=-2, keepdims=True))  # type: ignore[no-any-return]
