"""The products of backprop, by the fastest route for each kind of array. A first reading can skip this file.

In a small network, the time goes into NumPy's calls and not into the arithmetic, so each call counts. In a
large one it goes into the products, which take half as long if the weights are given in float32.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from playground.arrays import Array, scalar

# glibc gives freed memory back to the system until it has once seen a larger block freed. Fetching it again
# in every pass takes twice as long as the arithmetic, so one large block is made here and never touched.
np.empty(3_000_000)

Times = Callable[[Array, Array], Array]
TimesPlus = Callable[[Array, Array, Array | None], Array]


@dataclass(frozen=True, slots=True)
class Arithmetic:
    # A @ B
    times: Times
    # A @ B + C, where C may be None
    times_plus: TimesPlus
    # The entries of several matrices, one after the other
    joined: Callable[[Sequence[Array]], Array]
    # A sum over so many examples, as their mean. The sum may be overwritten.
    averaged: Callable[[Array, int], Array]


def arithmetic_for(one: Array, other: Array) -> Arithmetic:
    """Plain matrices, and equal stacks of them, have quicker routes than dual numbers or other shapes."""
    if not type(one) is type(other) is np.ndarray:
        return GENERAL
    if one.ndim == other.ndim == 2:
        return PLAIN if one.itemsize == 8 else FLOAT32
    return STACKED if one.ndim == other.ndim == 3 and len(one) == len(other) else GENERAL


@lru_cache(maxsize=16)
def ones(examples: int) -> Array:
    """A column of ones. Multiplying by it sums over the examples faster than `sum` does."""
    return np.ones((examples, 1))


def _plain_times_plus(matrix: Array, columns: Array, term: Array | None) -> Array:
    product: Array = matrix.dot(columns)
    if term is not None:
        product += term.squeeze() if term.size == 1 else term  # Adding a number takes half the time.
    return product


def _plain_joined(matrices: Sequence[Any]) -> Array:
    """For small matrices this takes a fifth of the time of `concatenate`."""
    return np.frombuffer(bytearray().join(matrices))


def _plain_averaged(summed: Array, examples: int) -> Array:
    summed /= scalar(examples)
    return summed


def _float32_times(one: Array, other: Array) -> Array:
    """One factor in float64 would make NumPy compute the whole product in float64."""
    return one.astype(np.float32, copy=False).dot(other.astype(np.float32, copy=False))  # type: ignore[no-any-return]


def _float32_joined(matrices: Sequence[Array]) -> Array:
    return np.concatenate([matrix.astype(np.float32, copy=False).ravel() for matrix in matrices])


def _adding_in_place(times: Times) -> TimesPlus:
    """For arrays whose product is known to have the shape of the sum."""

    def times_plus(matrix: Array, columns: Array, term: Array | None) -> Array:
        product = times(matrix, columns)
        if term is not None:
            product += term
        return product

    return times_plus


def _times_plus(matrix: Array, columns: Array, term: Array | None) -> Array:
    if term is None:
        return matrix @ columns
    if not (type(matrix) is type(columns) is type(term) is np.ndarray):
        return matrix @ columns + term
    if matrix.ndim > columns.ndim == 2 and term.shape == (*matrix.shape[:-1], 1):
        # All matrices multiply the same columns, so stack them into one product. The bias multiplies a 1.
        stacked = np.concatenate([matrix, term], axis=-1).reshape(-1, len(columns) + 1)
        product: Array = stacked @ np.concatenate([columns, np.ones_like(columns[:1])])
        return product.reshape(*matrix.shape[:-1], columns.shape[1])
    product = matrix @ columns
    if product.shape[:-1] != term.shape[:-1] or term.shape[-1] > product.shape[-1]:
        return product + term
    product += term
    return product


def _joined(matrices: Sequence[Array]) -> Array:
    flat = (*matrices[0].shape[:-2], -1)
    return np.concatenate([matrix.reshape(flat) for matrix in matrices], axis=-1)


# Any shapes, and dual numbers.
GENERAL = Arithmetic(operator.matmul, _times_plus, _joined, operator.truediv)
# Many networks at once, each with its own examples.
STACKED = Arithmetic(operator.matmul, _adding_in_place(operator.matmul), _joined, _plain_averaged)
# One network, in float64 and in float32.
PLAIN = Arithmetic(np.ndarray.dot, _plain_times_plus, _plain_joined, _plain_averaged)
FLOAT32 = Arithmetic(_float32_times, _adding_in_place(_float32_times), _float32_joined, operator.itruediv)
