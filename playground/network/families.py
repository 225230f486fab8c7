"""Recurrent and graph networks (NNDL 4.2), unrolled into feed-forward ones by tying and removing links."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from playground.messages import Refusal
from playground.network.activations import ACTIVATIONS
from playground.network.architecture import MAX_HIDDEN_LAYERS, Architecture
from playground.network.layers import Dense
from playground.network.links import BIAS, Link

STEPS = range(2, MAX_HIDDEN_LAYERS + 1)
CELL_UNITS = range(1, 5)
ROUNDS = range(1, 7)
NODES = range(2, 13)
# The activations without a learned parameter.
CELL_ACTIVATIONS = tuple(name for name in ACTIVATIONS if not Dense(1, name).learns_parameter)

Edges = tuple[tuple[int, int], ...]


class Shared(NamedTuple):
    """One weight of the folded form: a letter, and its place in that vector or matrix."""

    letter: str
    place: tuple[int, ...] = ()


class Recurrent(Struct, frozen=True, forbid_unknown_fields=True, tag_field="family", tag="recurrent"):
    """hₜ = f(U hₜ₋₁ + W xₜ + b) from h₀ = 0, and the output's net input is V h + c after the last step.

    Step t is hidden layer t, and reads input t alone.
    """

    steps: int = 4
    units: int = 2
    activation: str = "tanh"

    @property
    def sizes(self) -> tuple[int, ...]:
        return (self.steps, *[self.units] * self.steps, 1)

    def links(self) -> Iterator[tuple[Shared, Link]]:
        units = range(self.units)
        for step, unit in product(range(1, self.steps + 1), units):
            yield Shared("W", (unit,)), Link(step, unit, 0, step - 1)
            yield Shared("b", (unit,)), Link(step, unit, BIAS)
            for earlier in units if step > 1 else ():
                yield Shared("U", (unit, earlier)), Link(step, unit, step - 1, earlier)
        for unit in units:
            yield Shared("V", (unit,)), Link(self.steps + 1, 0, self.steps, unit)
        yield Shared("c"), Link(self.steps + 1, 0, BIAS)

    def check(self) -> None:
        if self.steps not in STEPS or self.units not in CELL_UNITS:
            raise Refusal(
                "A recurrent network has 2 to {steps} steps and 1 to {units} units.",
                steps=STEPS[-1],
                units=CELL_UNITS[-1],
            )


class MessagePassing(Struct, frozen=True, forbid_unknown_fields=True, tag_field="family", tag="graph"):
    """Each round, a node's state h becomes f(S h + M Σ its neighbors' h + b). It starts as the node's input.

    Round r is hidden layer r, with a unit for each node. A node's output has the net input V h + c.
    """

    # Undirected, between nodes counted from 0.
    edges: Edges
    rounds: int = 2
    activation: str = "tanh"

    @property
    def nodes(self) -> int:
        return 1 + max(map(max, self.edges), default=0)

    @property
    def sizes(self) -> tuple[int, ...]:
        return (self.nodes,) * (self.rounds + 2)

    def links(self) -> Iterator[tuple[Shared, Link]]:
        for layer in range(1, self.rounds + 1):
            for node in range(self.nodes):
                yield Shared("S"), Link(layer, node, layer - 1, node)
                yield Shared("b"), Link(layer, node, BIAS)
            for one, other in self.edges:
                yield Shared("M"), Link(layer, one, layer - 1, other)
                yield Shared("M"), Link(layer, other, layer - 1, one)
        for node in range(self.nodes):
            yield Shared("V"), Link(self.rounds + 1, node, self.rounds, node)
            yield Shared("c"), Link(self.rounds + 1, node, BIAS)

    def check(self) -> None:
        if self.nodes not in NODES or self.rounds not in ROUNDS:
            raise Refusal(
                "Message passing takes 2 to {nodes} nodes and 1 to {rounds} rounds.",
                nodes=NODES[-1],
                rounds=ROUNDS[-1],
            )
        pairs = {frozenset(edge) for edge in self.edges if edge[0] != edge[1] and min(edge) >= 0}
        if len(pairs) < len(self.edges):
            raise Refusal("An edge joins two different nodes, counted from 0, and is listed once.")


Family = Recurrent | MessagePassing


@lru_cache(maxsize=16)
def copies(family: Family) -> dict[Shared, tuple[Link, ...]]:
    """For each shared weight, the links that hold a copy of it, earliest first."""
    groups = defaultdict(list)
    for shared, link in family.links():
        groups[shared].append(link)
    return {shared: tuple(sorted(links)) for shared, links in groups.items()}


@lru_cache(maxsize=16)
def originals(family: Family) -> dict[Link, Shared]:
    return {link: shared for shared, link in family.links()}


def unrolled(family: Family) -> Architecture:
    family.check()
    if family.activation not in CELL_ACTIVATIONS:
        raise Refusal("Choose the shared activation from: {names}.", names=", ".join(CELL_ACTIVATIONS))
    sizes, links = family.sizes, originals(family).keys()
    adjacent = {
        Link(layer, unit, layer - 1, source)
        for layer in range(1, len(sizes))
        for unit, source in product(range(sizes[layer]), range(sizes[layer - 1]))
    }
    return Architecture(
        sizes[0],
        tuple(Dense(size, family.activation) for size in sizes[1:-1]),
        sizes[-1],
        skips=frozenset(link for link in links - adjacent if link.joins_units),
        removed=frozenset(adjacent - links),
        tied=tuple(group for group in copies(family).values() if len(group) > 1),
    )


def _candidates(architecture: Architecture) -> Iterator[Family]:
    first, depth, nodes = architecture.hidden[0], len(architecture.hidden), architecture.inputs
    yield Recurrent(depth, architecture.width(1), first.activation)
    if nodes in NODES:
        edges = ((a, b) for a in range(nodes) for b in range(a + 1, nodes))
        present = tuple((a, b) for a, b in edges if architecture.has(Link(1, a, 0, b)))
        yield MessagePassing(present, depth, first.activation)


def _pattern(architecture: Architecture) -> tuple[object, ...]:
    """What identifies a family. Frozen weights and soft weight sharing's mixture are ignored."""
    plain = replace(architecture, tied=(), frozen=(), components=0)
    return plain, {frozenset(group) for group in architecture.tied}


@lru_cache(maxsize=16)
def family_of(architecture: Architecture) -> Family | None:
    """The family that unrolls into this architecture, if there is one."""
    if not (architecture.tied and architecture.hidden):
        return None
    for family in _candidates(architecture):
        try:
            if _pattern(unrolled(family)) == _pattern(architecture):
                return family
        except Refusal:
            continue
    return None
