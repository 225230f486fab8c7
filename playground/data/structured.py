"""Problems whose inputs are a sequence, or the nodes of a graph."""

import numpy as np
from numpy.random import Generator as Random

from playground.arrays import Array

# A path of six nodes, and a seventh that makes a triangle with its middle edge.
EDGES = ((0, 1), (1, 2), (2, 3), (2, 4), (3, 4), (4, 5), (5, 6))
NODE_COUNT = 7
REACH = 2
# This leaves about half of the nodes within reach of a mark.
_MARKED_SHARE = 0.14
_LARGEST_DISTRACTION = 0.8


def draw_bit(random: Random, count: int, steps: int) -> tuple[Array, Array]:
    """The class comes first, as −1 or 1. The inputs after it say nothing about it."""
    bits = np.arange(count, dtype=float) % 2
    distractions = random.uniform(-_LARGEST_DISTRACTION, _LARGEST_DISTRACTION, (count, steps - 1))
    return np.column_stack([2 * bits - 1, distractions]), bits


def draw_marks(random: Random, count: int) -> tuple[Array, Array]:
    """An input is 1 on a marked node. A node's label says whether a mark is at most `REACH` edges away."""
    marks = (random.random((count, NODE_COUNT)) < _MARKED_SHARE).astype(float)
    one_hop = np.eye(NODE_COUNT)
    for one, other in EDGES:
        one_hop[one, other] = one_hop[other, one] = 1
    return marks, 1.0 * (marks @ np.linalg.matrix_power(one_hop, REACH) > 0)
