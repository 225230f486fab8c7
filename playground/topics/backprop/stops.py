"""The ordered stops of a walk through one example (PRML 5.3.1). Each shows a part of the calculation."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from playground.arrays import Indices
from playground.network.links import MIXTURE, Link, Unit
from playground.network.network import Network

# How far one step goes. On feature maps a node is a position. "map" takes a layer without maps whole.
Stride = Literal["weight", "node", "map", "layer"]


class Phase(IntEnum):
    INPUT = 0
    FORWARD = 1
    ERROR = 2
    BACKWARD = 3
    GRADIENT = 4
    UPDATE = 5
    AFTER = 6


class Stop(Struct, frozen=True, array_like=True):
    """A whole layer, one of its maps, one unit, or one weight.

    Soft sharing's mixture is the layer `MIXTURE`, whose units are the components.
    """

    phase: Phase = Phase.INPUT
    layer: int = 0
    unit: int | None = None
    link: Link | None = None
    # Softmax needs every net input of the output layer, so it comes after them, as a stop of its own.
    # A mixture density has two more such stops, each first in its phase: densities and responsibilities.
    softmax: bool = False
    map: int | None = None
    # A kernel's weight belongs to a map and to no unit; this is its place in that map's kernels.
    entry: int | None = None

    @property
    def order(self) -> tuple[int, ...]:
        """The sort key. Weights go as a sum is written: by piece, the nearest layer first, the bias last."""
        direction = 1 if self.phase == Phase.FORWARD else -1
        order = [self.phase, direction * self.layer, direction * self.softmax]
        if self.map is not None or self.unit is not None:
            order.append(self.map or 0)
        if self.unit is not None:
            order.append(self.unit)
        if link := self.link:
            order += [link.piece, -link.source, link.source_unit if self.entry is None else self.entry]
        return tuple(order)

    def covers(self, other: "Stop") -> bool:
        return other.order[: len(self.order)] == self.order

    def has_reached(self, other: "Stop") -> bool:
        return self.covers(other) or other.order <= self.order


def owners(network: Network, layer: int) -> range:
    """What has weights of its own in a layer: its units, its maps, or the mixture's components."""
    return range(next((block.units for block in network.layout.blocks if block.layer == layer), 0))


def weight_slots(network: Network, layer: int, owner: int) -> Indices:
    """The slots of one of the `owners`, in the order of their stops."""
    blocks = sorted((each for each in network.layout.blocks if each.layer == layer), key=lambda b: -b.source)
    slots: Indices = np.concatenate(
        [
            block.slots.start + (piece * block.units + owner) * block.shape[1] + np.arange(block.shape[1])
            for piece in range(blocks[0].shape[0] // blocks[0].units)
            for block in blocks
        ]
    )
    return slots[network.layout.present[slots]]


def link_in(network: Network, slot: int) -> Link:
    return next(block for block in network.layout.blocks if slot < block.slots.stop).link(int(slot))


def weighted_layers(network: Network) -> list[int]:
    """The layers that have weights, from the first to the last, and then soft sharing's mixture."""
    return list(dict.fromkeys(block.layer for block in network.layout.blocks))


def unit_stop(network: Network, phase: Phase, unit: Unit) -> Stop:
    """A unit's stop. Units on a map share their weights, so from the gradient on it is the map's stop."""
    layer, number = unit
    if not network.architecture.windows(layer):
        return Stop(phase, layer, number)
    map_number = number // network.architecture.positions(layer)
    return Stop(phase, layer, number if phase < Phase.GRADIENT else None, map=map_number)


def link_stop(network: Network, phase: Phase, link: Link) -> Stop:
    if not network.architecture.windows(link.layer):
        return Stop(phase, link.layer, link.unit, link)
    block = network.layout.block(link.layer, link.source)
    slot = block.slot(link)
    entry = (slot - block.slots.start) % block.shape[1]
    return Stop(phase, link.layer, None, block.link(slot), map=link.unit // block.positions, entry=entry)


class _Run(NamedTuple):
    phase: Phase
    length: int
    stop: Callable[[int], Stop]


def _single(stop: Stop) -> _Run:
    return _Run(stop.phase, 1, lambda _: stop)


def _through_units(network: Network, phase: Phase, layer: int, stride: Stride) -> _Run:
    shape = network.architecture.shapes[layer]
    if stride in ("weight", "node"):
        return _Run(phase, network.architecture.sizes[layer], lambda n: unit_stop(network, phase, (layer, n)))
    if stride == "map" and shape:
        return _Run(phase, shape.maps, lambda n: Stop(phase, layer, map=n))
    return _single(Stop(phase, layer))


def _through_slots(network: Network, phase: Phase, slots: Indices) -> _Run:
    return _Run(phase, len(slots), lambda n: link_stop(network, phase, link_in(network, slots[n])))


def _through_weights(network: Network, phase: Phase, layer: int, stride: Stride) -> Iterator[_Run]:
    has_maps = network.architecture.windows(layer) is not None
    # A kernel's gradient is a sum over the positions, which is shown for one weight at a time.
    is_by_weight = stride == "weight" or (stride == "node" and has_maps and phase == Phase.GRADIENT)
    for owner in owners(network, layer):
        if not len(slots := weight_slots(network, layer, owner)):
            continue
        if stride == "layer" or (stride == "map" and not has_maps):
            yield _single(Stop(phase, layer))
            return
        if is_by_weight:
            yield _through_slots(network, phase, slots)
        else:
            yield _single(Stop(phase, layer, map=owner) if has_maps else Stop(phase, layer, owner))


class Stops(Sequence[Stop]):
    """All stops of a walk. Each is made only when asked for: a large network has hundreds of thousands."""

    def __init__(self, network: Network, runs: list[_Run]) -> None:
        self.network, self._runs = network, runs
        self._starts = [0, *accumulate(run.length for run in runs)]
        self.counts: Counter[Phase] = Counter()
        for run in runs:
            self.counts[run.phase] += run.length

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> Stop:  # type: ignore[override]
        index = range(len(self))[index]
        number = bisect_right(self._starts, index) - 1
        return self._runs[number].stop(index - self._starts[number])


@lru_cache(maxsize=2)
def all_stops(network: Network, has_softmax: bool, stride: Stride, has_components: bool = False) -> Stops:
    depth = network.architecture.depth
    runs = [_single(Stop(Phase.INPUT))]
    runs += [_through_units(network, Phase.FORWARD, layer, stride) for layer in range(1, depth + 1)]
    if has_softmax:
        runs.append(_single(Stop(Phase.FORWARD, depth, softmax=True)))
    error = [Stop(Phase.ERROR, depth)]
    if has_components:
        error = [Stop(Phase.ERROR, depth, softmax=True), *error, Stop(Phase.BACKWARD, depth, softmax=True)]
    runs += map(_single, error)
    runs += [_through_units(network, Phase.BACKWARD, layer, stride) for layer in range(depth, 0, -1)]
    for phase in (Phase.GRADIENT, Phase.UPDATE):
        for layer in (*range(depth, 0, -1), MIXTURE):
            runs += _through_weights(network, phase, layer, stride)
    return Stops(network, [*runs, _single(Stop(Phase.AFTER, depth))])


def locate(stops: Stops, wanted: Stop) -> int:
    """The stop that comes closest to one from another stride or another network."""
    if wanted.unit is not None and stops.network.architecture.windows(wanted.layer):
        wanted = unit_stop(stops.network, wanted.phase, (wanted.layer, wanted.unit))
    index = max(bisect_right(stops, wanted.order, key=lambda stop: stop.order) - 1, 0)
    if index + 1 == len(stops) or stops[index].covers(wanted):
        return index
    following = stops[index + 1]
    # A layer that this network lacks sorts before its whole phase.
    opens_phase = stops[index].phase < wanted.phase == following.phase
    return index + 1 if opens_phase or wanted.covers(following) else index
