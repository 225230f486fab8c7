"""The weights that come from a layer of maps, as small images in a strip beside what they feed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from playground.arrays import Indices
from playground.network.links import Link
from playground.network.network import Network

_LEAST_SIDE = 9
_LARGEST_CELL = 12
_GAP = 2
# Between a strip and what it feeds.
_LEAD = 7


class Kernel(NamedTuple):
    """The weights from one map into one map of a convolution, or into one dense unit."""

    layer: int
    target: int
    source_map: int = 0
    piece: int = 0


class Strip(NamedTuple):
    box: QRectF
    kernels: dict[Kernel, QRectF]
    # Kernels that there is no room for, and where to say so.
    left_out: int
    left_out_box: QRectF


def cell_of(box: QRectF, sides: Sequence[int], row: int, column: int) -> QRectF:
    """The place of one cell in an image of `sides` rows and columns."""
    width, height = box.width() / sides[1], box.height() / sides[0]
    return QRectF(box.left() + column * width, box.top() + row * height, width, height)


def cell_at(box: QRectF, sides: Sequence[int], point: QPointF) -> tuple[int, int]:
    """The nearest row and column."""
    row = int((point.y() - box.top()) / box.height() * sides[0])
    column = int((point.x() - box.left()) / box.width() * sides[1])
    return min(max(row, 0), sides[0] - 1), min(max(column, 0), sides[1] - 1)


def fitted(sides: Sequence[int], longest: float) -> QSizeF:
    """The size of an image with square cells, of whole pixels unless that wastes much of the room."""
    cell = longest / max(sides)
    cell = math.floor(cell) if math.floor(cell) >= 0.88 * cell else cell
    return QSizeF(sides[1] * cell, sides[0] * cell)


def kernel_sides(network: Network, layer: int) -> tuple[int, int]:
    """A dense unit's kernel is as large as the map that it reads."""
    windows, source = network.architecture.windows(layer), network.architecture.shapes[layer - 1]
    assert source is not None
    return (windows.kernel, windows.kernel) if windows else source[1:]


def kernel_slots(network: Network, kernel: Kernel) -> Indices:
    """The slot of each of the kernel's weights, indexed `[row, column]`."""
    block, sides = network.layout.block(kernel.layer, kernel.layer - 1), kernel_sides(network, kernel.layer)
    row, entries = kernel.piece * block.units + kernel.target, math.prod(sides)
    start = int(block.slots.start) + row * block.shape[1] + kernel.source_map * entries
    return np.arange(start, start + entries).reshape(sides)


def kernel_entry(network: Network, link: Link) -> tuple[Kernel, int, int] | None:
    """The kernel, row and column that hold a link's weight; None if it is in no kernel."""
    if not (link.joins_units and link.source == link.layer - 1 and network.architecture.shapes[link.source]):
        return None
    block, sides = network.layout.block(link.layer, link.source), kernel_sides(network, link.layer)
    source_map, entry = divmod((block.slot(link) - block.slots.start) % block.shape[1], math.prod(sides))
    row, column = divmod(entry, sides[1])
    return Kernel(link.layer, link.unit // block.positions, source_map, link.piece), row, column


def arrange_strip(
    network: Network, layer: int, target: int, beside: QRectF, room: QSizeF, scale: float, focus: int = 0
) -> Strip:
    """Use as many rows as make the kernels largest. If not all fit, show a run that includes map `focus`."""
    source, sides = network.architecture.shapes[layer - 1], kernel_sides(network, layer)
    assert source is not None
    pieces, gap = network.architecture.layer(layer).pieces, round(_GAP * scale)
    kernels = [Kernel(layer, target, on, piece) for on in range(source.maps) for piece in range(pieces)]
    width, height = room.width() - _LEAD * scale + gap, room.height() + gap

    def pitch(places: int, rows: int) -> float:
        return min(width / math.ceil(places / rows), height / rows)

    least = max(_LEAST_SIDE * scale, min(1.5 * max(sides), height - gap)) + gap
    places = min(len(kernels), max(int(width / least) * int(height / least), 2))
    rows = max(range(1, places + 1), key=lambda rows: pitch(places, rows))
    size = fitted(sides, min(max(pitch(places, rows) - gap, 3), max(_LARGEST_CELL * max(sides), 20) * scale))
    shown = places if places == len(kernels) else places - 1
    first = min(focus * pieces // shown * shown, len(kernels) - shown)
    across = math.ceil(places / rows)
    box = QRectF(0, 0, across * (size.width() + gap) - gap, rows * (size.height() + gap) - gap)
    left, top = beside.left() - _LEAD * scale - box.width(), beside.center().y() - box.height() / 2
    box.moveTo(round(left), round(top))
    tiles = [
        QRectF(box.topLeft() + QPointF(column * (size.width() + gap), row * (size.height() + gap)), size)
        for row, column in (divmod(place, across) for place in range(places))
    ]
    placed = dict(zip(kernels[first : first + shown], tiles, strict=False))
    return Strip(box, placed, len(kernels) - shown, tiles[-1])
