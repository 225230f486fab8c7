"""Array types shared by the whole engine."""

from functools import lru_cache

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


@lru_cache(maxsize=64)
def scalar(number: float, precision: DTypeLike = float) -> Array:
    """The number as a cached array. Converting a Python number costs more than a small layer's product."""
    return np.array(number, precision)
