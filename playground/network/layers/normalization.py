"""Layer and batch normalization. The net inputs are standardized, and then scaled and shifted as learned.

The two differ only in the numbers over which the mean and the variance are taken.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from playground.arrays import Array
from playground.messages import mark
from playground.network.mode import Mode
from playground.network.operations import Tape, UnaryOperation

Norm = Literal["layer", "batch"]
NORM_LABELS: dict[Norm, str] = {"layer": mark("layer normalization"), "batch": mark("batch normalization")}
# It is added to the variance, which may be 0.
EPSILON = 1e-5
# The share of each batch in the running statistics.
RUNNING_SHARE = 0.1


def _by_map(rows: Array, positions: int) -> Array:
    """`(..., units, examples)` to `(..., maps, positions × examples)`. A dense unit is a map of its own."""
    return rows.reshape((*rows.shape[:-2], rows.shape[-2] // positions, positions * rows.shape[-1]))


def _by_unit(maps: Array, positions: int) -> Array:
    """Repeat a column with one number for each map, so that it has one for each unit."""
    return maps if positions == 1 else maps[..., np.repeat(np.arange(maps.shape[-2]), positions), :]


class Routes(NamedTuple):
    """A net input moves the result directly, through the mean, and through the variance. δ is their sum."""

    direct: Array
    through_mean: Array
    through_variance: Array


@dataclass(frozen=True, slots=True)
class Standardize(UnaryOperation):
    """â = (a − μ)/s, with s = √(σ² + ε)."""

    epsilon: float

    def mean(self, rows: Array) -> Array:
        """The mean of each group that is standardized together, to broadcast against `rows`."""
        raise NotImplementedError

    def measures(self, mode: Mode) -> bool:
        """Whether μ and σ² come from the net inputs themselves. If not, they are constants."""
        return True

    def moments(self, tape: Tape) -> tuple[Array, Array]:
        """μ and σ²."""
        a = tape.nodes[self.source]
        mean = self.mean(a)
        return mean, self.mean((a - mean) * (a - mean))

    def forward(self, tape: Tape) -> Array:
        mean, variance = self.moments(tape)
        return (tape.nodes[self.source] - mean) / np.sqrt(variance + self.epsilon)

    def routes(self, tape: Tape, result: Array, adjoint: Array) -> Routes:
        """With g = ∂E/∂â, they are g/s, −mean(g)/s and −â mean(g â)/s."""
        spread = np.sqrt(self.moments(tape)[1] + self.epsilon)
        if not self.measures(tape.mode):
            return Routes(adjoint / spread, np.zeros((1, 1)), np.zeros((1, 1)))
        return Routes(
            adjoint / spread, -self.mean(adjoint) / spread, -result * self.mean(adjoint * result) / spread
        )

    def backward(self, tape: Tape, result: Array, adjoint: Array) -> None:
        direct, through_mean, through_variance = self.routes(tape, result, adjoint)
        tape.send_back(self.source, direct + through_mean + through_variance)


@dataclass(frozen=True, slots=True)
class AcrossUnits(Standardize):
    """Layer normalization: a group is all the net inputs of one example."""

    def mean(self, rows: Array) -> Array:
        return rows.sum(axis=-2, keepdims=True) / rows.shape[-2]  # type: ignore[no-any-return]


@dataclass(frozen=True, slots=True)
class AcrossExamples(Standardize):
    """Batch normalization: a group is one unit, or one map, on all the examples of the batch.

    That couples the examples. A prediction must not depend on other examples, so it uses running statistics.
    They also stand in if a group is a single number, which would always be standardized to 0.
    """

    # Its columns in the running statistics.
    columns: slice
    positions: int

    def mean(self, rows: Array) -> Array:
        groups = _by_map(rows, self.positions)
        return _by_unit(groups.sum(axis=-1, keepdims=True) / groups.shape[-1], self.positions)

    def measures(self, mode: Mode) -> bool:
        return mode.batch * self.positions > 1

    def moments(self, tape: Tape) -> tuple[Array, Array]:
        if self.measures(tape.mode):
            return Standardize.moments(self, tape)
        mean, variance = _by_unit(tape.mode.statistics[:, self.columns, None], self.positions)
        return mean, variance

    def running_after(self, tape: Tape, share: float = RUNNING_SHARE) -> Array:
        """Its running statistics, moved toward the batch's. As in PyTorch, that variance divides by n − 1."""
        running = tape.mode.statistics[:, self.columns]
        if not self.measures(tape.mode):
            return running
        mean, variance = (each[:: self.positions, 0] for each in self.moments(tape))
        count = tape.mode.batch * self.positions
        return (1 - share) * running + share * np.array([mean, variance * (count / (count - 1))])


@dataclass(frozen=True, slots=True)
class ScaleAndShift(UnaryOperation):
    """u = γ â + β. The units of a feature map share their γ and β."""

    scale: int
    shift: int
    positions: int

    def scales(self, tape: Tape) -> Array:
        return _by_unit(tape.matrices[self.scale], self.positions)

    def forward(self, tape: Tape) -> Array:
        shifts = _by_unit(tape.matrices[self.shift], self.positions)
        return self.scales(tape) * tape.nodes[self.source] + shifts

    def backward(self, tape: Tape, result: Array, adjoint: Array) -> None:
        for matrix, terms in ((self.scale, adjoint * tape.nodes[self.source]), (self.shift, adjoint)):
            tape.gradients[matrix] = _by_map(terms, self.positions).sum(axis=-1, keepdims=True)
        tape.send_back(self.source, self.scales(tape) * adjoint)
