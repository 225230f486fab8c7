"""Planes through weight space, over which the error surface is drawn (PRML 5.2.1)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground.arrays import Array
from playground.messages import Refusal
from playground.network.links import SCALE, SHIFT
from playground.network.network import Network
from playground.topics.surface.choices import Window


@dataclass(frozen=True, eq=False)
class Plane:
    """The weights `origin + x·directions[0] + y·directions[1]`."""

    origin: Array
    directions: Array

    def weights(self, coordinates: Array) -> Array:
        return self.origin + coordinates @ self.directions

    @cached_property
    def _projection(self) -> Array:
        return np.linalg.pinv(self.directions)  # type: ignore[return-value]

    def coordinates(self, weights: Array) -> Array:
        """The coordinates of the point of the plane that is nearest to these weights."""
        return (weights - self.origin) @ self._projection

    def variance_held(self, path: Array) -> float | None:
        """The share of a path's variance that lies along the plane; None if it never moved."""
        offsets = path - path.mean(axis=0)
        total = float((offsets**2).sum())
        if not np.ptp(path, axis=0).any():
            return None
        return min(float(((offsets @ self._projection @ self.directions) ** 2).sum()) / total, 1.0)

    def same_as(self, other: "Plane") -> bool:
        return np.array_equal(self.origin, other.origin) and np.array_equal(self.directions, other.directions)


def through_two_weights(weights: Array, numbers: tuple[int, int]) -> Plane:
    """The coordinates are the two weights themselves; the others stay as they are."""
    origin, directions = weights.copy(), np.zeros((2, len(weights)))
    origin[list(numbers)], directions[[0, 1], list(numbers)] = 0.0, 1.0
    return Plane(origin, directions)


def along_path(weights: Array, path: Array) -> Plane:
    """The path's first two principal directions, through the present weights."""
    if len(path) < 3 or not np.ptp(path, axis=0).any():
        raise Refusal("This plane follows the training path. Train for a few epochs first.")
    directions = np.linalg.svd(path - path.mean(axis=0), full_matrices=False).Vh[:2]
    # The signs are arbitrary; with the start always to the lower left, the picture does not flip.
    signs = np.where(directions @ (weights - path[0]) < 0, -1.0, 1.0)
    return Plane(weights, directions * signs[:, None])


def random_per_unit(network: Network, weights: Array, seed: int) -> Plane:
    """Each unit's part of a direction is as long as that unit's own weights (Li et al., 2018).

    As there, the scales and shifts of a normalization stay as they are.
    """
    layout = network.layout
    is_moved = ~np.isin(layout.weight_sources, (SCALE, SHIFT))
    sizes = {block.layer: block.units for block in layout.blocks}
    firsts = dict(zip(sizes, np.cumsum([0, *sizes.values()]), strict=False))
    units = [firsts[block.layer] + np.arange(block.shape[0]) % block.units for block in layout.blocks]
    unit_of_slot = np.concatenate(
        [np.repeat(rows, block.shape[1]) for rows, block in zip(units, layout.blocks, strict=True)]
    )
    unit = unit_of_slot[layout.first_slots]

    def lengths(vector: Array) -> Array:
        return np.asarray(np.sqrt(np.bincount(unit, vector**2))[unit], float)

    def nonzero(sizes: Array) -> Array:
        return np.where(sizes > 0, sizes, 1.0)

    is_moved |= not is_moved.any()
    own = nonzero(lengths(weights * is_moved))
    draws = np.random.default_rng(seed).normal(size=(2, len(weights))) * is_moved
    return Plane(weights, np.array([draw / nonzero(lengths(draw)) * own for draw in draws]))


def window_around(points: Array, least_reach: float) -> Window:
    """A window that holds the `(n, 2)` points with a margin. It is square, so right angles look right."""
    x, y = ((points.max(axis=0) + points.min(axis=0)) / 2).tolist()
    reach = max(0.72 * float(np.ptp(points, axis=0).max()), least_reach)
    return x - reach, x + reach, y - reach, y + reach
