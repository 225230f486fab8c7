"""The Hopfield network (NNDL 4.2.2): N units of ±1, linked both ways, that settle into a stored pattern."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from playground.arrays import Array


class Visit(NamedTuple):
    """One update of one unit."""

    unit: int
    net_input: float
    flips: bool


class Hopfield:
    def __init__(self, patterns: Array) -> None:
        """Store the rows of `patterns` by Hebb's rule: w_ij = Σ ξ_i ξ_j / N, and w_ii = 0."""
        self.patterns = patterns
        self.size: int = patterns.shape[1]
        # N times the weights. These are whole numbers, so a net input of 0 is exactly 0.
        self._votes = patterns.T @ patterns
        np.fill_diagonal(self._votes, 0)

    @property
    def weights(self) -> Array:
        return self._votes / self.size

    def net_inputs(self, state: Array) -> Array:
        """a_i = Σ w_ij s_j, for one state or for a row of each."""
        return state @ self._votes / self.size

    def energy(self, state: Array) -> float:
        """E = −½ Σ w_ij s_i s_j."""
        return float(-0.5 * (state @ self._votes @ state) / self.size)

    def overlaps(self, state: Array) -> Array:
        """m = Σ ξ_i s_i / N for each pattern: 1 for the pattern itself, and −1 for its inverse."""
        return self.patterns @ state / self.size

    def unstable_units(self, state: Array) -> Array:
        """How many units disagree with their net input, for one state or for a row of each."""
        counts: Array = (state * self.net_inputs(state) < 0).sum(axis=-1)
        return counts

    def visits(self, start: Array, random: np.random.Generator | None = None) -> Iterator[Visit]:
        """Give one unit after another the sign of its net input. At exactly 0 the unit stays as it is.

        A sweep visits every unit once, in order or at `random`. The last sweep is the first that flips none.
        It must come, since each flip lowers the energy and there are only so many states.
        """
        state, sums = start.tolist(), start @ self._votes
        has_flipped = True
        while has_flipped:
            has_flipped = False
            for unit in range(self.size) if random is None else random.permutation(self.size).tolist():
                net_input = sums.item(unit) / self.size
                if flips := net_input * state[unit] < 0:
                    state[unit], has_flipped = -state[unit], True
                    sums += 2 * state[unit] * self._votes[unit]
                yield Visit(unit, net_input, flips)

    def settled(self, start: Array, random: np.random.Generator | None = None) -> Array:
        return flipped(start, [visit.unit for visit in self.visits(start, random) if visit.flips])


def flipped(state: Array, units: Sequence[int]) -> Array:
    """A unit that is named twice is flipped back."""
    result = state.copy()
    np.negative.at(result, np.array(units, int))
    return result
