"""The stops of a walk through one example: which part of the calculation each one shows, in order."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from playground.network.architecture import MIXTURE, Link, Unit
from playground.network.network import Network

Stride = Literal["weight", "node", "layer"]


class Phase(IntEnum):
    INPUT = 0
    FORWARD = 1
    ERROR = 2
    BACKWARD = 3
    GRADIENT = 4
    UPDATE = 5
    AFTER = 6


class Stop(Struct, frozen=True, array_like=True):
    """A whole layer, one unit of it, or one of that unit's weights."""

    phase: Phase = Phase.INPUT
    layer: int = 0
    unit: int | None = None
    link: Link | None = None
    # Softmax needs every net input of the output layer, so it comes after them, as a stop of its own.
    softmax: bool = False

    @property
    def order(self) -> tuple[int, ...]:
        layer = self.layer if self.phase == Phase.FORWARD else -self.layer
        unit = () if self.unit is None else (self.unit,)
        link = () if self.link is None else link_order(self.link)
        return (self.phase, layer, self.softmax, *unit, *link)

    def covers(self, other: "Stop") -> bool:
        return other.order[: len(self.order)] == self.order

    def has_reached(self, other: "Stop") -> bool:
        return self.covers(other) or other.order <= self.order


def link_order(link: Link) -> tuple[int, ...]:
    """As a sum is written: piece by piece, the nearest layer first, the bias last."""
    return (link.piece, -link.source, link.source_unit)


@lru_cache(maxsize=2)
def incoming_links(network: Network) -> dict[Unit, list[Link]]:
    sizes = network.architecture.sizes
    links: dict[Unit, list[Link]] = {(n, unit): [] for n in range(1, len(sizes)) for unit in range(sizes[n])}
    for link in sorted(network.layout.links, key=link_order):
        if link.layer != MIXTURE:
            links[link.layer, link.unit].append(link)
    return links


@lru_cache(maxsize=2)
def all_stops(network: Network, has_softmax: bool, stride: Stride) -> tuple[Stop, ...]:
    depth, incoming = network.architecture.depth, incoming_links(network)

    def through(phase: Phase, layers: range) -> Iterator[Stop]:
        for layer in layers:
            units = range(network.architecture.sizes[layer])
            if phase >= Phase.GRADIENT and stride == "weight":
                yield from (
                    Stop(phase, layer, unit, link) for unit in units for link in incoming[layer, unit]
                )
            elif weighted := [unit for unit in units if phase < Phase.GRADIENT or incoming[layer, unit]]:
                yield from (
                    [Stop(phase, layer)] if stride == "layer" else (Stop(phase, layer, u) for u in weighted)
                )

    backward = range(depth, 0, -1)
    return (
        Stop(Phase.INPUT),
        *through(Phase.FORWARD, range(1, depth + 1)),
        *([Stop(Phase.FORWARD, depth, softmax=True)] if has_softmax else []),
        Stop(Phase.ERROR, depth),
        *through(Phase.BACKWARD, backward),
        *through(Phase.GRADIENT, backward),
        *through(Phase.UPDATE, backward),
        Stop(Phase.AFTER, depth),
    )


def locate(stops: Sequence[Stop], wanted: Stop) -> int:
    """The stop that comes closest to one from another stride or another network."""
    index = max(bisect_right(stops, wanted.order, key=lambda stop: stop.order) - 1, 0)
    if index + 1 == len(stops) or stops[index].covers(wanted):
        return index
    following = stops[index + 1]
    # A layer that this network lacks sorts before its whole phase.
    opens_phase = stops[index].phase < wanted.phase == following.phase
    return index + 1 if opens_phase or wanted.covers(following) else index
