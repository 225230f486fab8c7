"""BFGS and L-BFGS: the inverse Hessian, learned from steps s and the changes y of the gradient."""

import math

import numpy as np

from playground.arrays import Array
from playground.training.optimizers.landscape import Carried, Landscape, Point, unit
from playground.training.optimizers.line_search import downhill, search

REMEMBERED_STEPS = 10
_FLATNESS = 0.9


def _pair(old: Point, new: Point) -> tuple[Array, Array] | None:
    """The pair (s, y), or None unless sᵀy > 0, which the estimate needs to stay positive definite."""
    s, y = new.weights - old.weights, new.gradient - old.gradient
    return (s, y) if unit(s) @ unit(y) > 1e-10 and 0 < _scale(s, y) < math.inf else None


def _scale(s: Array, y: Array) -> float:
    """sᵀy / yᵀy: the inverse curvature to assume in directions that have not been seen."""
    along = unit(y)
    return float((s @ along) / (y @ along))


def bfgs(landscape: Landscape, point: Point, carried: Carried) -> tuple[Point, Carried] | None:
    """One step of BFGS. It remembers the rows of G, its estimate of the inverse Hessian."""
    inverse = np.array(carried.arrays) if carried.arrays else None
    step = downhill(point) if inverse is None else -(inverse @ point.gradient)
    if (new := search(landscape, point, step, _FLATNESS)) is None:
        return None
    if (pair := _pair(point, new)) is None:
        return new, carried
    s, y = pair
    if inverse is None:
        inverse = np.diag(np.full(s.size, _scale(s, y)))
    # (I − syᵀ/sᵀy) G (I − ysᵀ/sᵀy) + ssᵀ/sᵀy, multiplied out as G + svᵀ + vsᵀ.
    moved, bend = inverse @ y, s @ y
    v = ((1 + y @ moved / bend) / 2 * s - moved) / bend
    inverse += np.stack([s, v], axis=1) @ np.stack([v, s])
    landscape.charge(4 * inverse.size)
    return new, Carried((), tuple(inverse))


def limited_bfgs(landscape: Landscape, point: Point, carried: Carried) -> tuple[Point, Carried] | None:
    """One step of L-BFGS. In place of G it remembers the last pairs s, y, s, y, …, the oldest first."""
    step = -_inverse_times(carried.arrays, point.gradient) if carried.arrays else downhill(point)
    landscape.charge(3 * len(carried.arrays) * step.size)
    if (new := search(landscape, point, step, _FLATNESS)) is None:
        return None
    arrays = carried.arrays + (_pair(point, new) or ())
    return new, Carried((), arrays[-2 * REMEMBERED_STEPS :])


def _inverse_times(arrays: tuple[Array, ...], vector: Array) -> Array:
    """G times a vector, computed from the remembered pairs by the two-loop recursion, without forming G."""
    pairs = [(s, y, s @ y) for s, y in zip(arrays[::2], arrays[1::2], strict=True)]
    shares = []
    for s, y, bend in reversed(pairs):
        shares.append(s @ vector / bend)
        vector = vector - shares[-1] * y
    vector = vector * _scale(arrays[-2], arrays[-1])
    for s, y, bend in pairs:
        vector = vector + (shares.pop() - y @ vector / bend) * s
    return vector
