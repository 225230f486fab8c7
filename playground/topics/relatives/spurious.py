"""Naming a state of a Hopfield network: a stored pattern, or a spurious state that nobody stored."""

from itertools import combinations, product
from typing import Literal, NamedTuple

import numpy as np

from playground.arrays import Array


class Likeness(NamedTuple):
    kind: Literal["stored", "inverse", "mixture", "other"]
    # The patterns that the state is made of, and the sign of each. For "other" it is the nearest one.
    patterns: tuple[int, ...]
    signs: tuple[int, ...]
    # The number of units in which the state differs from that.
    distance: int = 0


def mixture_of(three: Array) -> Array:
    """Each unit follows the majority of three patterns."""
    majority: Array = np.sign(three.sum(axis=-2))
    return majority


def likeness_of(state: Array, patterns: Array) -> Likeness:
    agreements, size = patterns @ state, len(state)
    nearest = int(agreements.argmax() if agreements.max() >= -agreements.min() else agreements.argmin())
    sign, distance = 1 if agreements[nearest] >= 0 else -1, int(size - abs(agreements[nearest])) // 2
    if distance == 0:
        return Likeness("stored" if sign > 0 else "inverse", (nearest,), (sign,))
    triples = np.array([*combinations(range(len(patterns)), 3)], int).reshape(-1, 3)
    # With the state's own signs multiplied in, the majority must be +1 in every unit.
    votes = (patterns * state)[triples]
    for signs in product((1, -1), repeat=3):
        fits = (np.array(signs, float) @ votes > 0).all(axis=1)
        if fits.any():
            return Likeness("mixture", tuple(triples[fits.argmax()].tolist()), signs)
    return Likeness("other", (nearest,), (sign,), distance)
