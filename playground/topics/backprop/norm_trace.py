"""The numbers inside a normalization, for one net input of the followed example."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.network.layers.normalization import AcrossExamples
from playground.network.links import SCALE, SHIFT, Link, Unit
from playground.topics.backprop.trace import Sum, Trace


@dataclass(frozen=True)
class NormTrace:
    """The arrays hold the group of net inputs that are standardized together with this one."""

    # False if the running statistics stand in for the group's own mean and variance.
    measures: bool
    net_inputs: Array
    mean: float
    variance: float
    epsilon: float
    scale: float
    shift: float
    # The factors ∂E/∂â and â of each member.
    adjoints: Sum
    # The three terms of this net input's δ: direct, through the mean, and through the variance.
    routes: tuple[float, ...]

    @property
    def count(self) -> int:
        return len(self.net_inputs)

    @property
    def spread(self) -> float:
        """s = √(σ² + ε)."""
        return float(np.sqrt(self.variance + self.epsilon))

    @property
    def squares(self) -> Array:
        return (self.net_inputs - self.mean) ** 2

    @property
    def mean_adjoint(self) -> float:
        return float(self.adjoints.left.mean())

    @property
    def mean_product(self) -> float:
        return self.adjoints.total / self.count


def trace_norm(trace: Trace, unit: Unit, piece: int = 0) -> NormTrace:
    layer, row, operation = unit[0], trace.row(unit, piece), trace.standardization(unit[0])
    assert operation is not None
    group: tuple[slice, slice | int] = slice(None), trace.column
    if isinstance(operation, AcrossExamples):
        first = row - row % operation.positions
        group = slice(first, first + operation.positions), slice(None)
    mean, variance = (float(each[row, trace.column]) for each in trace.batch_moments(layer))
    adjoints = trace.batch_inner_adjoints(layer, "standardized")[group].ravel()
    standardized = trace.batch_inner(layer, "standardized")[group].ravel()
    return NormTrace(
        operation.measures(trace.network.mode),
        trace.batch_net_inputs(layer)[group].ravel(),
        mean,
        variance,
        operation.epsilon,
        trace.weight(Link(*unit, SCALE, 0, piece)),
        trace.weight(Link(*unit, SHIFT, 0, piece)),
        Sum(adjoints, standardized, float(adjoints @ standardized)),
        tuple(float(route[row, trace.column]) for route in trace.batch_routes(layer)),
    )


def uses_running_statistics(trace: Trace, layer: int | None = None) -> bool:
    """Whether batch normalization has a single number to go on, in this layer or in any."""
    norms, mode = trace.network.batch_norms, trace.network.mode
    return any(not norm.measures(mode) for number, norm in norms.items() if layer in (None, number))


def is_coupled(trace: Trace, layer: int) -> bool:
    """Whether a net input of this layer moves the errors of the batch's other examples too."""
    return trace.batch.size > 1 and any(number >= layer for number in trace.network.batch_norms)


class RunningUpdate(NamedTuple):
    """The running statistics of one unit, or of the map that starts with it. A pair is μ and σ²."""

    unit: Unit
    piece: int
    # How many net inputs the batch's own statistics are taken over.
    members: int
    old: Array
    of_batch: Array
    new: Array


def running_updates(trace: Trace) -> list[RunningUpdate]:
    found, mode = [], trace.network.mode
    for layer, norm in trace.network.batch_norms.items():
        if not norm.measures(mode):
            continue
        moments = np.array([each[:: norm.positions, 0] for each in trace.batch_moments(layer)])
        columns = (
            each.T
            for each in (mode.statistics[:, norm.columns], moments, trace.new_statistics[:, norm.columns])
        )
        for number, (old, of_batch, new) in enumerate(zip(*columns, strict=True)):
            piece, unit = divmod(number * norm.positions, trace.network.architecture.sizes[layer])
            found.append(RunningUpdate((layer, unit), piece, mode.batch * norm.positions, old, of_batch, new))
    return found
