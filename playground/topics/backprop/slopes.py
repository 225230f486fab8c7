"""The network at one example as a graph of slopes, along which a small change travels to the error.

Its nodes are those of the tape: each layer's net inputs and each hidden layer's activities. An edge holds the
slope of its end by its start. From an activity to a net input that is a weight, and from a net input to an
activity it is the slope of the activation function. What a layer adds to that is in `inner_slopes`.
"""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from playground.arrays import Array, Indices, Mask
from playground.network.architecture import Architecture
from playground.network.links import ACTIVATION_PARAMETER, MIXTURE, SCALE, SHIFT, Link, Unit
from playground.topics.backprop.edges import Edges, Kind
from playground.topics.backprop.inner_slopes import InnerSlopes
from playground.topics.backprop.output_delta import own_slopes
from playground.topics.backprop.trace import Trace


class Quantity(NamedTuple):
    """One number on the way from a weight to the error."""

    kind: Kind
    layer: int
    unit: int = 0
    piece: int = 0

    @property
    def owner(self) -> Unit:
        return self.layer, self.unit

    @property
    def is_shared(self) -> bool:
        """A normalization's μ and σ² belong to no one unit."""
        return self.kind in ("mean", "variance")


class Onward(NamedTuple):
    """By node and row: how many paths go on from there, and how many factors they have in all."""

    paths: dict[int, Array]
    factors: dict[int, Array]


def has_own_slope(architecture: Architecture, layer: int) -> bool:
    """A subsampling unit has no activation function, so its net input is its activity."""
    return architecture.layer(layer).has_weights or architecture.layer(layer).activation != "identity"


def holders(architecture: Architecture, link: Link) -> tuple[Link, ...]:
    """One link for each slot that holds a weight. All positions of a convolution share one slot."""
    members = (link,) if architecture.windows(link.layer) else architecture.tied_with(link)
    return tuple(member for member in members if member.layer != MIXTURE)


class Slopes:
    """The edges, in the order of the forward pass, and what can be said of the paths without listing them.

    Several methods take a layer `known`. A path ends in a delta as soon as it reaches that layer or a later
    one. With `known` beyond the output layer, no delta is known and the paths run all the way to the error.
    """

    def __init__(self, trace: Trace) -> None:
        self.trace, self.network, self.architecture = trace, trace.network, trace.network.architecture
        self.depth = self.architecture.depth
        hidden = (layer for layer in range(1, self.depth) if has_own_slope(self.architecture, layer))
        self._inner = {layer: InnerSlopes(trace, layer) for layer in hidden}
        self.edges = [edges for layer in range(1, self.depth + 1) for edges in self._edges_of(layer)]
        self.layer_of = {node: layer for layer, node in self.network.net_input_node.items()}
        self.layer_of |= {node: layer for layer, inner in self._inner.items() for node in inner.kinds}
        self._onward: dict[int, Onward] = {}
        self._strongest: dict[int, dict[int, Array]] = {}

    def activity_node(self, layer: int) -> int:
        has_slope = has_own_slope(self.architecture, layer)
        return (self.network.activity_node if has_slope else self.network.net_input_node)[layer]

    def first_node(self, layer: int, source: int) -> int:
        """The node that the weights from a source change first."""
        if source in (SCALE, SHIFT):
            return self.network.nonlinearity[layer].source
        return (
            self._inner[layer].function
            if source == ACTIVATION_PARAMETER
            else self.network.net_input_node[layer]
        )

    def _edges_of(self, layer: int) -> Iterator[Edges]:
        """The edges into a layer's net inputs, and on to its activities. No weight changes an input."""
        node = self.network.net_input_node[layer]
        for source in filter(None, self.architecture.sources(layer)):
            yield Edges(self.activity_node(source), node, *self._links(layer, source), "link")
        if layer in self._inner:
            yield from self._inner[layer].edges()
        if earlier := self.architecture.residual_source(layer):
            ones = np.ones(self.architecture.sizes[layer])
            yield Edges.row_by_row(self.activity_node(earlier), self.activity_node(layer), ones, "residual")

    def along_residuals(self, first: int) -> "Slopes | None":
        """The graph without the layers that residual links pass by after layer `first`; None if none do."""
        layer, starts = self.depth - 1, dict[int, int]()
        while layer > first:
            source = self.architecture.residual_source(layer)
            if source is not None and source >= first:
                starts[layer], layer = source, source
            else:
                layer -= 1
        if not starts:
            return None
        passed = {each for end, start in starts.items() for each in range(start + 1, end + 1)}
        # Of the edges into a layer that is passed by, only the residual link stays. No skip link passes one.
        other = copy(self)
        other._onward, other._strongest = {}, {}
        other.edges = [
            edges
            for edges in self.edges
            for start, end in [(self.layer_of[edges.start], self.layer_of[edges.end])]
            if (end in starts if edges.step == "residual" else passed.isdisjoint(range(start + 1, end + 1)))
        ]
        return other

    def _links(self, layer: int, source: int) -> tuple[Indices, Array]:
        trace, kind, windows = self.trace, self.architecture.layer(layer), self.architecture.windows(layer)
        units = np.arange(self.architecture.sizes[source])
        if kind.has_weights:
            weights = trace.matrix(layer, source)
            origins = windows.patches if windows else units[:, None]
            return origins[None], weights.reshape(-1, weights.shape[-1], 1)
        if windows:
            shares = trace.shares(layer)
            return windows.patches.reshape(shares.shape), shares
        # Any other kind of layer names its terms unit by unit. Row numbers stand in for the deltas.
        rows, place = np.arange(self.architecture.sizes[layer]), self.architecture.place(layer)
        matrix = np.full((len(rows), len(units), 1), np.nan)
        for unit in units.tolist():
            slopes, ends = kind.outgoing(
                place, np.zeros(0), trace.activities(source), unit, rows[None].astype(float)
            )
            matrix[ends.astype(int).ravel(), unit, 0] = slopes.ravel()
        return units[None, :, None], matrix

    @cached_property
    def output_slopes(self) -> tuple[Array, Array] | None:
        """∂y/∂a and ∂E/∂y of each output. None if a path must end in their product, the output's delta.

        That is so if each output depends on several net inputs, or if an output has rounded to 0 or 1.
        """
        if self.trace.project.objective.head.couples_outputs:
            return None
        slopes = own_slopes(self.trace)
        return slopes if np.isfinite(slopes).all() else None

    def quantity(self, node: int, row: int) -> Quantity:
        layer = self.layer_of[node]
        piece, unit = divmod(row, self.architecture.sizes[layer])
        if layer in self._inner and node in self._inner[layer].kinds:
            return Quantity(self._inner[layer].kinds[node], layer, *self._inner[layer].owner(node, row))
        is_activity = layer < self.depth and node == self.activity_node(layer)
        return Quantity("activity" if is_activity else "net input", layer, unit, piece)

    @cached_property
    def adjoints(self) -> dict[int, Array]:
        """By node: ∂E/∂(each row), as backprop found it."""
        of_moments = {node: own for inner in self._inner.values() for node, own in inner.of_moments.items()}
        on_tape, column = self.layer_of.keys() - of_moments, self.trace.column
        return {node: self.trace.tape.adjoints[node][:, column] for node in on_tape} | of_moments

    def is_end(self, node: int, known: int) -> bool:
        layer = self.layer_of[node]
        # A path that arrives along a residual link meets no delta there, but the activity's own slope.
        is_joined = bool(self.architecture.layer(layer).residual) and node == self.activity_node(layer)
        return layer >= min(known, self.depth) and (is_joined or node == self.network.net_input_node[layer])

    def _zeros(self) -> dict[int, Array]:
        return {node: np.zeros(len(own)) for node, own in self.adjoints.items()}

    def onward(self, known: int) -> Onward:
        """Counts the paths without listing them. The counts are floats, since they can exceed 10²⁴."""
        if known not in self._onward:
            paths, factors = self._zeros(), self._zeros()
            last = self.network.net_input_node[self.depth]
            paths[last] += 1
            factors[last] += 2 if known > self.depth and self.output_slopes else 1
            for edges in reversed(self.edges):
                edges.add_back(paths[edges.end], paths[edges.start])
                edges.add_back(factors[edges.end] + paths[edges.end], factors[edges.start])
                if self.is_end(
                    edges.start, known
                ):  # One delta stands for all that follows, if anything does.
                    paths[edges.start] = np.sign(paths[edges.start])
                    factors[edges.start] = paths[edges.start].copy()
            self._onward[known] = Onward(paths, factors)
        return self._onward[known]

    def strongest(self, known: int) -> dict[int, Array]:
        """By node and row: the size of the largest product along any one path that goes on from there."""
        if (known := min(known, self.depth)) not in self._strongest:
            largest = self._zeros()
            largest |= {node: np.abs(self.adjoints[node]) for node in largest if self.is_end(node, known)}
            for edges in reversed(self.edges):
                if not self.is_end(edges.start, known):
                    edges.largest_back(largest[edges.end], largest[edges.start])
            self._strongest[known] = largest
        return self._strongest[known]

    def reached(self, starts: list[tuple[int, Indices]]) -> dict[int, Mask]:
        """By layer, the units that a change in these nodes and rows can reach."""
        rows = {node: zeros > 0 for node, zeros in self._zeros().items()}
        for node, changed in starts:
            rows[node][changed] = True
        for edges in self.edges:
            rows[edges.end] |= edges.reached_from(rows[edges.start])
        hidden = {layer: rows[self.activity_node(layer)] for layer in range(1, self.depth)}
        return hidden | {self.depth: rows[self.network.net_input_node[self.depth]]}
