"""The slopes inside a hidden layer, from its net inputs to its activities, for one example.

A normalization's μ and σ² are nodes of their own. Through them, each net input reaches every unit of its
group, with a few edges for each unit rather than one for each pair.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from playground.arrays import Array
from playground.network.layers.normalization import AcrossExamples, ScaleAndShift
from playground.topics.backprop.edges import Edges, Kind
from playground.topics.backprop.trace import Trace


def couples_examples(trace: Trace) -> bool:
    """Whether a change in one example's net inputs reaches the errors of other examples."""
    return bool(trace.network.batch_norms) and trace.batch.size > 1


class InnerSlopes:
    def __init__(self, trace: Trace, layer: int) -> None:
        assert not couples_examples(trace)
        network, self._trace, self._layer = trace.network, trace, layer
        self._settings, self._norm = network.architecture.layer(layer), trace.standardization(layer)
        self._first, self._last = network.net_input_node[layer], network.activity_node[layer]
        self._argument = network.nonlinearity[layer].source
        # A residual link's sum has the slope 1, so the step before it leads straight to the activity.
        self.function = network.function_node[layer] if self._settings.dropout else self._last
        # μ and σ² are not on the tape, so they get numbers that no node has.
        self._mean, self._variance = -2 * layer, -2 * layer - 1
        self._measures = self._norm is not None and self._norm.measures(trace.tape.mode)
        self.kinds: dict[int, Kind] = {self.function: "function", self._last: "activity"}
        if self._norm:
            self.kinds |= {self._first + 1: "standardized", self._argument: "argument"}
        if self._measures:
            self.kinds |= {self._mean: "mean", self._variance: "variance"}
        # The net inputs that are standardized together.
        rows = len(trace.tape.nodes[self._first])
        self._count = self._norm.positions if isinstance(self._norm, AcrossExamples) else rows

    def owner(self, node: int, row: int) -> tuple[int, int]:
        """A row's unit and piece. For μ and σ², those of the first net input of the group."""
        first = row * self._count if node < 0 else row
        piece, unit = divmod(first, self._trace.network.architecture.sizes[self._layer])
        return unit, piece

    def _own(self, columns: Array) -> Array:
        return columns[:, self._trace.column]

    @cached_property
    def _moments(self) -> tuple[Array, Array, Array]:
        """For each net input: a − μ, and the slopes of â by a and by σ²."""
        assert self._norm is not None
        mean, variance = map(self._own, self._trace.batch_moments(self._layer))
        centered = self._own(self._trace.tape.nodes[self._first]) - mean
        spread = np.sqrt(variance + self._norm.epsilon)
        return centered, 1 / spread, -centered / (2 * spread**3)

    @cached_property
    def of_moments(self) -> dict[int, Array]:
        """∂E/∂μ and ∂E/∂σ² of each group."""
        if not self._measures:
            return {}
        (_, direct, by_variance), back = self._moments, self._own(self._trace.tape.adjoints[self._first + 1])
        slopes = {self._mean: -direct, self._variance: by_variance}
        return {node: (each * back).reshape(-1, self._count).sum(axis=1) for node, each in slopes.items()}

    def _through_norm(self) -> Iterator[Edges]:
        (centered, direct, by_variance), first, count = self._moments, self._first, self._count
        if self._measures:
            rows = np.arange(len(direct))
            members, groups = rows.reshape(-1, count, 1), (rows // count)[:, None, None]
            yield Edges(first, self._mean, members, np.full(members.shape, 1 / count), "to mean")
            yield Edges(self._mean, first + 1, groups, -direct[:, None, None], "from mean")
            # σ² does not change with μ, since the distances from the mean add up to 0.
            yield Edges(first, self._variance, members, 2 * centered[members] / count, "to variance")
            yield Edges(self._variance, first + 1, groups, by_variance[:, None, None], "from variance")
        yield Edges.row_by_row(first, first + 1, direct, "standardize")
        scaling = self._trace.network.operations[self._argument - 1]
        assert isinstance(scaling, ScaleAndShift)
        yield Edges.row_by_row(first + 1, self._argument, scaling.scales(self._trace.tape)[:, 0], "scale")

    def edges(self) -> Iterator[Edges]:
        """In the order of the forward pass."""
        if self._norm:
            yield from self._through_norm()
        slopes = self._trace.slopes(self._layer)
        rows = np.arange(slopes.size).reshape(slopes.shape)
        yield Edges(self._argument, self.function, rows.T[..., None], slopes.T[..., None], "activation")
        if (mask := self._trace.batch_mask(self._layer)) is not None:
            factors = self._own(mask) / (1 - self._settings.dropout)
            yield Edges.row_by_row(self.function, self._last, factors, "dropout")
