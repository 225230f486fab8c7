"""The map between the flat weight vector and the matrices that the operations multiply by.

Every entry of every matrix is a *slot*. A slot holds a free weight, or a constant: zero for a link that is
absent, its value for a frozen one. Tied links are slots that hold the same weight. The links of a
convolution share the slots of its kernels.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground.arrays import Array, Indices, Mask
from playground.network.architecture import Architecture
from playground.network.links import ACTIVATION_PARAMETER, BIAS, MIXTURE, SCALE, SHIFT, Link
from playground.network.maps import OUTSIDE, Windows
from playground.network.weight_mixture import LOGIT, WeightMixture


@dataclass(frozen=True)
class Block:
    """One matrix, `[to, from]`. Row `piece * units + unit` belongs to that piece of a maxout unit.

    In a convolution `units` counts the maps, and a row holds one map's kernels.
    """

    layer: int
    source: int
    units: int
    shape: tuple[int, int]
    slots: slice
    # For a convolution: how many units share a row, and the windows that give each link its column.
    positions: int = 1
    windows: Windows | None = None

    def slot(self, link: Link) -> int:
        unit, position = divmod(link.unit, self.positions)
        column = self.windows.entry(position, link.source_unit) if self.windows else link.source_unit
        assert column is not None
        return int(self.slots.start) + (link.piece * self.units + unit) * self.shape[1] + column

    def link(self, slot: int) -> Link:
        """The first of the links that share a slot."""
        row, column = divmod(slot - self.slots.start, self.shape[1])
        piece, unit = divmod(row, self.units)
        position = 0
        if self.windows:
            position = int((self.windows.patches[column] != OUTSIDE).argmax())
            column = int(self.windows.patches[column, position])
        return Link(self.layer, unit * self.positions + position, self.source, column, piece)


class WeightLayout:
    def __init__(self, architecture: Architecture) -> None:
        self.blocks = list(_blocks(architecture))
        self.block_number = {(block.layer, block.source): n for n, block in enumerate(self.blocks)}
        slot_count = self.blocks[-1].slots.stop
        self.present = self._present(architecture, slot_count)

        free = self.present.copy()
        self.constants = np.zeros(slot_count)
        for link, value in architecture.frozen:
            slots = [self.slot(member) for member in architecture.tied_with(link)]
            free[slots], self.constants[slots] = False, value
        owner = np.arange(slot_count)
        for group in architecture.tied:
            slots = [self.slot(link) for link in group]
            owner[slots] = min(slots)

        self.free: Mask = free
        # The first slot of each weight, and the weight of each slot (a dummy 0 where it is not `free`).
        self.first_slots: Indices
        self.first_slots, numbers = np.unique(owner[free], return_inverse=True)
        self.weight_of_slot: Indices = np.zeros(slot_count, np.intp)
        self.weight_of_slot[free] = numbers
        self.size = len(self.first_slots)
        # If every slot has a weight of its own, the matrices are simply views of the weight vector.
        self.is_direct = self.size == slot_count
        order = np.argsort(numbers, kind="stable")
        self._slots_by_weight = np.flatnonzero(free)[order]
        self._group_starts = np.searchsorted(numbers[order], np.arange(self.size))

    def _present(self, architecture: Architecture, slot_count: int) -> Mask:
        present = np.ones(slot_count, bool)
        for block in self.blocks:
            if 0 <= block.source < block.layer - 1:
                present[block.slots] = False
        for links, is_present in ((architecture.skips, True), (architecture.removed, False)):
            for link in links:
                block = self.block(link.layer, link.source)
                pieces = present[block.slots].reshape(-1, block.units, block.shape[1])
                pieces[:, link.unit, link.source_unit] = is_present
        return present

    def block(self, layer: int, source: int) -> Block:
        return self.blocks[self.block_number[layer, source]]

    def slot(self, link: Link) -> int:
        return self.block(link.layer, link.source).slot(link)

    def weight_number(self, link: Link) -> int | None:
        """Where the link's weight is in the flat vector; None if it is frozen."""
        slot = self.slot(link)
        return int(self.weight_of_slot[slot]) if self.free[slot] else None

    @cached_property
    def links(self) -> list[Link]:
        """A link for every slot that is present, in their order."""
        return [
            block.link(int(slot) + block.slots.start)
            for block in self.blocks
            for slot in np.flatnonzero(self.present[block.slots])
        ]

    @cached_property
    def fingerprint(self) -> int:
        """A checksum. It is equal for layouts in which each weight stands for the same links."""
        blocks = [(block.layer, block.source, block.units, *block.shape) for block in self.blocks]
        numbers = np.append(blocks, np.where(self.free, self.weight_of_slot, -1))
        return zlib.crc32(numbers.astype("<i8").tobytes())

    @cached_property
    def weight_sources(self) -> Indices:
        """For each weight, the layer it comes from, or a special source such as `BIAS`."""
        sizes = [block.shape[0] * block.shape[1] for block in self.blocks]
        sources: Indices = np.repeat([block.source for block in self.blocks], sizes)[self.first_slots]
        return sources

    @cached_property
    def weight_layers(self) -> Indices:
        """For each weight, the layer that it leads into."""
        sizes = [block.shape[0] * block.shape[1] for block in self.blocks]
        return np.repeat([block.layer for block in self.blocks], sizes)[self.first_slots]

    @cached_property
    def weight_inputs(self) -> Indices:
        """For each weight, the input that it comes from; `OUTSIDE` if there is none or it is in a kernel."""
        inputs = np.full(len(self.present), OUTSIDE)
        for block in self.blocks:
            if block.source == 0 and not block.windows:
                inputs[block.slots] = np.tile(np.arange(block.shape[1]), block.shape[0])
        return inputs[self.first_slots]

    def first_link(self, weight: int) -> Link:
        slot = int(self.first_slots[weight])
        return next(block for block in self.blocks if slot < block.slots.stop).link(slot)

    def spread(self, weights: Array) -> Array:
        """The value of every slot, given `(..., W)` weights."""
        if self.is_direct:
            return weights
        if not self.size:
            zeros: Array = weights.sum(axis=-1, keepdims=True)  # keeps the leading axes
            return zeros + self.constants
        return weights[..., self.weight_of_slot] * self.free + self.constants

    def matrices(self, weights: Array) -> list[Array]:
        slots = self.spread(weights)
        leading = slots.shape[:-1]
        return [slots[..., block.slots].reshape(leading + block.shape) for block in self.blocks]

    def mixture(self, weights: Array) -> WeightMixture:
        block = self.block(MIXTURE, MIXTURE)
        slots = self.spread(weights)[..., block.slots]
        return WeightMixture.of(slots.reshape(weights.shape[:-1] + block.shape))

    def gather(self, slot_gradients: Array) -> Array:
        """The transpose of `spread`: a shared weight's gradient is the sum over its links."""
        if self.is_direct:
            return slot_gradients
        grouped = slot_gradients[..., self._slots_by_weight]
        if grouped.shape[-1] == self.size:
            return grouped
        return np.add.reduceat(grouped, self._group_starts, axis=-1)


def _blocks(architecture: Architecture) -> Iterator[Block]:
    start = 0
    for number in range(1, architecture.depth + 1):
        layer, positions = architecture.layer(number), architecture.positions(number)
        sources, units = architecture.sources(number) if layer.has_weights else [], architecture.width(number)
        columns = {source: architecture.fan_in(number, source) for source in sources}
        if layer.bias:
            columns[BIAS] = 1
        if layer.norm:
            columns[SCALE] = columns[SHIFT] = 1
        if layer.learns_parameter:
            columns[ACTIVATION_PARAMETER] = 1
        for source, width in columns.items():
            shape = (layer.pieces * units, width)
            stop = start + shape[0] * shape[1]
            windows = architecture.windows(number) if source >= 0 else None
            yield Block(number, source, units, shape, slice(start, stop), positions, windows)
            start = stop
    if count := architecture.components:
        yield Block(MIXTURE, MIXTURE, count, (count, LOGIT + 1), slice(start, start + count * (LOGIT + 1)))
