"""What rounding for display does to a number."""

import math

import numpy as np

from playground.arrays import Array


def rounding(values: Array | float, digits: int) -> Array:
    """How far rounding for display can move each value. A tiny value is shown with two digits or more."""
    size = np.abs(values)
    is_round = np.abs(np.round(size, digits) - size) <= 1e-12 * size
    return np.where(is_round, 0.0, np.where(size < 0.95 * 10.0**-digits, 0.05 * size, 0.5 * 10.0**-digits))


def leading_zeros(value: float) -> int:
    """The number of zeros between the decimal point and the first significant digit."""
    return max(-math.floor(math.log10(abs(value))) - 1, 0) if value else 0
