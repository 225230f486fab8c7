"""Arrays as raw bytes."""

import math

import numpy as np

from playground.arrays import Array


def packed(*arrays: Array) -> bytes:
    return b"".join(array.astype("<f8").tobytes() for array in arrays)


def unpacked(data: bytes, *shape: int) -> Array:
    if len(data) != 8 * math.prod(shape):
        raise ValueError("an array has the wrong length")
    return np.frombuffer(data, "<f8").astype(float).reshape(shape)


def whole(data: bytes, size: int) -> bytes:
    """Check that the bytes are a whole number of values of this size."""
    if len(data) % size:
        raise ValueError("an array has the wrong length")
    return data


def finite(array: Array) -> Array:
    if not np.isfinite(array).all():
        raise ValueError("a number is not finite")
    return array
