"""Choosing the points at which a picture is computed, and tracing contour lines over a grid of them."""

import math
from collections.abc import Iterable, Iterator, Sequence

import contourpy
import numpy as np

from playground.arrays import Array, Indices


def evenly(count: int, most: int) -> Indices:
    """At most `most` evenly spaced indices below `count`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def fixed_sample(rows: Indices, most: int) -> Indices:
    """At most `most` of the rows, the same at every call. Taking every n-th row could miss whole classes."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).permutation(rows)[:most])


def grid_rows(held: Array, inputs: Sequence[int], axes: Sequence[Array]) -> Array:
    """One row for each grid point: `inputs` run along `axes`, and the other inputs stay at `held`."""
    rows = np.tile(held, (math.prod(map(len, axes)), 1))
    rows[:, list(inputs)] = np.reshape(np.meshgrid(*axes), (len(axes), len(rows))).T
    return rows


def _contours(axes: Sequence[Array], values: Array, levels: Iterable[float]) -> Iterator[Array]:
    generator = contourpy.contour_generator(axes[0], axes[1], values, line_type="ChunkCombinedNan")
    for level in levels:
        points = generator.lines(level)[0][0]
        yield np.empty((2, 0)) if points is None else np.asarray(points, float).T


def level_line(axes: Sequence[Array], values: Array, level: float) -> Array:
    """The contour of `values[y, x]` at one level, `(2, points)`, with NaN between its pieces."""
    return next(_contours(axes, values, [level]))


def joined(lines: Iterable[Array]) -> Array:
    """Several `(2, points)` lines as one. The NaN after each keeps a plot from connecting them."""
    gap = np.full((2, 1), np.nan)
    return np.hstack([np.empty((2, 0)), *(part for line in lines for part in (line, gap))])


def level_lines(axes: Sequence[Array], values: Array, levels: Iterable[float]) -> Array:
    """The contours at those of the levels that the values reach, joined."""
    return joined(line for line in _contours(axes, values, levels) if line.size)
