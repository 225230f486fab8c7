"""Array types shared by the whole engine."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


@lru_cache(maxsize=64)
def scalar(number: float) -> Array:
    """NumPy takes longer to convert a Python number than to multiply a small layer by it."""
    return np.array(number, float)
