"""Tangent distance (PRML 5.5.4): how near two images come when each may move in its tangent plane."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.data.transformations import TANGENT_KINDS, InputSpace


@dataclass(frozen=True, eq=False)
class Distances:
    # Each is `(2, inputs)`: the two images, and the closest points of their tangent planes.
    images: Array
    closest: Array

    @property
    def euclidean(self) -> float:
        return float(np.linalg.norm(self.images[0] - self.images[1]))

    @property
    def tangent(self) -> float:
        return float(np.linalg.norm(self.closest[0] - self.closest[1]))


def distances(space: InputSpace, first: Array, second: Array) -> Distances:
    """Minimizes ‖(x + Tα) − (x′ + T′β)‖ over α and β. Where the planes share a direction, the least move."""
    images = np.array([first, second])
    own, other = space.tangents(images, TANGENT_KINDS).transpose(1, 2, 0)
    alpha, beta = np.split(np.linalg.lstsq(np.hstack([own, -other]), second - first)[0], 2)
    return Distances(images, np.array([first + own @ alpha, second + other @ beta]))
