"""Where a network's layers, units and maps go in the room that a figure has."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF

from playground.network.families import Recurrent, family_of
from playground.network.links import Unit
from playground.network.network import Network

from ...base.theme import Theme
from .additions import lanes
from .geometry import Column, Geometry, Spacing, arrange_column
from .kernels import Strip, arrange_strip, fitted
from .unrolled import INPUT_LEAD, arrange_in_time

_MOST_UNITS_ON_PAPER = 24
# Room under the last unit for what is written there.
_FOOT = 8
# The height of a line that gives a layer's shape or its count of weights, in a network on images.
FACT_HEIGHT = 14
# What a layer needs beyond `column_width` if several maps feed it, each through a kernel.
_ROOM_FOR_KERNELS = 50
# The height of the layers' titles.
TITLES = 26
# The least height for the units: usually, and in a drawing that gives way.
_LEAST_AREA, _LOW_AREA = 102, 94
_UNIT_SPACING, _MAP_SPACING = Spacing(26, 130), Spacing(34, 110)


@dataclass(frozen=True)
class Arrangement:
    """How much room a drawing gives to each part of a network."""

    network: Network
    theme: Theme
    # The least distance between layers, and from the edges to the middles of the first and last layer.
    column_width: float
    side_margins: tuple[float, float]
    # The least distance after a layer of maps, if that differs.
    map_column_width: float | None = None
    # The remaining lengths are scaled with the theme.
    spacing: Spacing = _UNIT_SPACING
    map_spacing: Spacing = _MAP_SPACING
    # The longer side of the input image, and at most that of a feature map.
    image_side: int = 80
    map_side: int = 72
    header_height: int = TITLES
    # Whether the drawing gives way to a formula. It can then be lower, and go without the layers' facts.
    gives_way: bool = False
    # Straight links part at once, which makes it easier to tell whose a label is.
    has_straight_links: bool = False

    @cached_property
    def is_in_time(self) -> bool:
        """A recurrent network has its inputs in a row, each under its own step."""
        return isinstance(family_of(self.network.architecture), Recurrent)

    @property
    def _foot(self) -> int:
        return _FOOT + (2 * FACT_HEIGHT if self.network.architecture.shapes[0] else 0)

    @cached_property
    def _lanes(self) -> tuple[int, int]:
        return lanes(self.network.architecture)

    @property
    def _beside_units(self) -> int:
        """The height of the header, and of the additions' arcs and tags."""
        return self.header_height + sum(self._lanes)

    def has_lanes(self, height: int) -> bool:
        """A drawing that gives way goes without its arcs and tags before it scrolls."""
        return not self.gives_way or height >= self.theme.px(self._beside_units + _FOOT + _LOW_AREA)

    def _below_tags(self, height: int) -> int:
        return self._foot if self.has_facts(height) else _FOOT

    def tag_line(self, height: int) -> float | None:
        """The middle of the tags under the layers, in a drawing of this height. None if it has no lanes."""
        if not self.has_lanes(height):
            return None
        return height - self.theme.px(self._below_tags(height) + _FOOT / 2)

    def has_facts(self, height: int) -> bool:
        is_low = self.gives_way and height < self.theme.px(self._beside_units + self._foot + _LEAST_AREA)
        return self.network.architecture.shapes[0] is not None and not is_low

    def _least_steps(self) -> list[float]:
        architecture, width = self.network.architecture, self.column_width
        if self.is_in_time:
            return [INPUT_LEAD * width, *[width] * (architecture.depth - 1)]
        steps = []
        for layer, shape in enumerate(architecture.shapes[:-1], 1):
            has_kernels = shape is not None and shape.maps > 1 and architecture.layer(layer).has_weights
            step = (self.map_column_width or width) if shape else width
            steps.append(step + has_kernels * self.theme.px(_ROOM_FOR_KERNELS))
        return steps

    def _contents(self) -> list[tuple[int, Spacing]]:
        """For each layer, how many units or maps it has, and the height that each takes."""
        architecture = self.network.architecture
        return [
            (shape.maps, self.map_spacing) if shape else (size, self.spacing)
            for size, shape in zip(architecture.sizes, architecture.shapes, strict=True)
        ]

    def _map_size(self, layer: int, pitch: float) -> QSizeF:
        architecture, px = self.network.architecture, self.theme.px
        shape = architecture.shapes[layer]
        assert shape is not None
        side = min(0.93 * pitch - px(3), px(self.map_side if layer else self.image_side))
        is_subsampled = layer > 0 and not architecture.layer(layer).has_weights
        return fitted(shape[1:], 0.8 * side if is_subsampled else side)

    def geometry(
        self, room: QSize, unit_size: Callable[[int, float], QSizeF], focus: Sequence[int]
    ) -> Geometry:
        """`focus` gives for each layer the unit that must be visible if there is no room for all."""
        network, px, scale = self.network, self.theme.px, self.theme.scale
        architecture, steps = network.architecture, self._least_steps()
        above, below = self._lanes if self.has_lanes(room.height()) else (0, 0)
        head, foot = self.header_height + above, self._below_tags(room.height()) + below
        area = QRectF(QPointF(), room).adjusted(0, px(head), 0, -px(foot))
        left, right = self.side_margins
        stretch = min((area.width() - left - right) / sum(steps), px(420) / max(steps))
        left += (area.width() - left - right - stretch * sum(steps)) / 2
        columns: list[Column] = []
        boxes: dict[Unit, QRectF] = {}
        maps: dict[tuple[int, int], QRectF] = {}
        strips: dict[tuple[int, int], Strip] = {}
        places, last_edge = accumulate((stretch * step for step in steps), initial=left), 0.0
        if self.is_in_time:
            return arrange_in_time(network, list(places), area, self.spacing.most * scale, unit_size)
        in_focus = [unit // architecture.positions(layer) for layer, unit in enumerate(focus)]
        for layer, (x, (count, spacing)) in enumerate(zip(places, self._contents(), strict=True)):
            scaled = Spacing(spacing.least * scale, spacing.most * scale)
            columns.append(column := arrange_column(x, count, area, scaled, in_focus[layer]))
            has_maps = architecture.shapes[layer] is not None
            # A feature map leaves half of the way to its neighbors for the kernels.
            pitch = min(column.pitch, stretch * min(steps) / 2) if has_maps and layer else column.pitch
            size = (self._map_size if has_maps else unit_size)(layer, pitch)
            for number, y in column.heights.items():
                (maps if has_maps else boxes)[layer, number] = box = QRectF(QPointF(), size)
                box.moveCenter(QPointF(x, y))
                if has_maps:
                    box.moveTopLeft(QPointF(box.topLeft().toPoint()))  # So that its cells are equal.
                if layer and architecture.shapes[layer - 1] and architecture.layer(layer).has_weights:
                    space = QSizeF(0.68 * (box.left() - last_edge), min(column.pitch - px(6), px(64)))
                    if has_maps and layer == 1:  # A lone kernel must not be mistaken for the map.
                        space.setHeight(min(space.height(), 0.75 * box.height()))
                    source = in_focus[layer - 1]
                    strips[layer, number] = arrange_strip(network, layer, number, box, space, scale, source)
            last_edge = x + size.width() / 2
        return Geometry(network, columns, boxes, maps, strips, self.has_straight_links)

    def least_size(self) -> QSize:
        width = sum(self.side_margins) + sum(self._least_steps())
        low, usual = self.header_height + _FOOT + _LOW_AREA, self._beside_units + self._foot + _LEAST_AREA
        return QSize(round(width), self.theme.px(low if self.gives_way else usual))

    def paper_size(self) -> QSize:
        width = sum(self.side_margins) + 1.7 * sum(self._least_steps())
        height = max(
            max(96 * min(count, 5), spacing.least * (min(count, _MOST_UNITS_ON_PAPER) + 1), 240)
            for count, spacing in self._contents()
        )
        return QSize(round(max(width, 560)), round(self._beside_units + height + self._foot - _FOOT))

    def open_height(self) -> int:
        """Tall enough to show every unit."""
        tallest = max(count * spacing.least for count, spacing in self._contents())
        return math.ceil(self.theme.scale * (self._beside_units + self._foot + 2 + tallest))
