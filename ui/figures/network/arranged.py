"""Where a network's layers, units and maps go in the room that a figure has."""

import math
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF

from playground.network.families import Family, Recurrent, family_of
from playground.network.links import Unit
from playground.project import Project

from ...base.theme import Theme
from ..figure import Figure
from .geometry import Column, Geometry, Spacing, arrange_column
from .kernels import Strip, arrange_strip, fitted
from .unrolled import INPUT_LEAD, arrange_in_time

_MOST_UNITS_ON_PAPER = 24
# Room under the last unit for what is written there.
_FOOT = 8
# And for each layer's shape and count of weights, in a network on images.
FACT_HEIGHT = 14
# What a layer needs beyond `column_width` if several maps feed it, each through a kernel.
_ROOM_FOR_KERNELS = 50


class ArrangedGraph(Figure):
    """Subclasses say how large a unit is, and how much room the layers need."""

    spacing = Spacing(26, 130)
    map_spacing = Spacing(34, 110)
    # The longer side of the input image, and at most that of a feature map.
    image_side, map_side = 80, 72
    header_height = 26

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._layout: tuple[tuple[object, ...], Geometry] | None = None
        self._being_drawn: Geometry | None = None

    @property
    def project(self) -> Project:
        assert self.frame is not None
        return self.frame.project

    @property
    def family(self) -> Family | None:
        return family_of(self.project.network.architecture)

    @property
    def is_in_time(self) -> bool:
        """A recurrent network has its inputs in a row, each under its own step."""
        return isinstance(self.family, Recurrent)

    def unit_size(self, layer: int, pitch: float) -> QSizeF:
        raise NotImplementedError

    def map_size(self, layer: int, pitch: float) -> QSizeF:
        architecture, px = self.project.network.architecture, self.theme.px
        shape = architecture.shapes[layer]
        assert shape is not None
        side = min(0.93 * pitch - px(3), px(self.map_side if layer else self.image_side))
        is_subsampled = layer > 0 and not architecture.layer(layer).has_weights
        return fitted(shape[1:], 0.8 * side if is_subsampled else side)

    def column_width(self) -> float:
        """The least distance between layers."""
        raise NotImplementedError

    def side_margins(self) -> tuple[float, float]:
        """From the edges to the middles of the first and last layer."""
        raise NotImplementedError

    def focus(self, layer: int) -> int:
        """The unit that must be visible if its layer is summarized."""
        return 0

    @property
    def places(self) -> Geometry:
        if self._being_drawn is not None:
            return self._being_drawn
        network = self.project.network
        layers = range(network.architecture.depth + 1)
        key = (network, self.size(), self.side_margins(), self.column_width(), *map(self.focus, layers))
        if self._layout is None or self._layout[0] != key:
            self._layout = (key, self._arrange())
        return self._layout[1]

    def _foot(self) -> int:
        return _FOOT + (2 * FACT_HEIGHT if self.project.dataset.image else 0)

    def _least_steps(self) -> list[float]:
        architecture, width = self.project.network.architecture, self.column_width()
        if self.is_in_time:
            return [INPUT_LEAD * width, *[width] * (architecture.depth - 1)]
        return [
            width + self.theme.px(_ROOM_FOR_KERNELS)
            if shape and shape.maps > 1 and architecture.layer(layer).has_weights
            else width
            for layer, shape in enumerate(architecture.shapes[:-1], 1)
        ]

    def _contents(self) -> list[tuple[int, Spacing]]:
        """For each layer, how many units or maps it has, and the height that each takes."""
        architecture = self.project.network.architecture
        return [
            (shape.maps, self.map_spacing) if shape else (size, self.spacing)
            for size, shape in zip(architecture.sizes, architecture.shapes, strict=True)
        ]

    def _arrange(self) -> Geometry:
        network, px, scale = self.project.network, self.theme.px, self.theme.scale
        architecture, steps = network.architecture, self._least_steps()
        area = QRectF(self.rect()).adjusted(0, px(self.header_height), 0, -px(self._foot()))
        left, right = self.side_margins()
        stretch = min((area.width() - left - right) / sum(steps), px(420) / max(steps))
        left += (area.width() - left - right - stretch * sum(steps)) / 2
        columns: list[Column] = []
        boxes: dict[Unit, QRectF] = {}
        maps: dict[tuple[int, int], QRectF] = {}
        strips: dict[tuple[int, int], Strip] = {}
        places, last_edge = accumulate((stretch * step for step in steps), initial=left), 0.0
        if self.is_in_time:
            return arrange_in_time(network, list(places), area, self.spacing.most * scale, self.unit_size)
        for layer, (x, (count, spacing)) in enumerate(zip(places, self._contents(), strict=True)):
            focus = self.focus(layer) // architecture.positions(layer)
            column = arrange_column(
                x, count, area, Spacing(spacing.least * scale, spacing.most * scale), focus
            )
            columns.append(column)
            has_maps = architecture.shapes[layer] is not None
            # A feature map leaves half of the way to its neighbors for the kernels.
            room = min(column.pitch, stretch * min(steps) / 2) if has_maps and layer else column.pitch
            size = (self.map_size if has_maps else self.unit_size)(layer, room)
            for number, y in column.heights.items():
                (maps if has_maps else boxes)[layer, number] = box = QRectF(QPointF(), size)
                box.moveCenter(QPointF(x, y))
                if has_maps:
                    box.moveTopLeft(QPointF(box.topLeft().toPoint()))  # So that its cells are equal.
                if layer and architecture.shapes[layer - 1] and architecture.layer(layer).has_weights:
                    space = QSizeF(0.68 * (box.left() - last_edge), min(column.pitch - px(6), px(64)))
                    if has_maps and layer == 1:  # A lone kernel must not pass for the map.
                        space.setHeight(min(space.height(), 0.75 * box.height()))
                    source = self.focus(layer - 1) // architecture.positions(layer - 1)
                    strips[layer, number] = arrange_strip(network, layer, number, box, space, scale, source)
            last_edge = x + size.width() / 2
        return Geometry(network, columns, boxes, maps, strips)

    def paper_size(self) -> QSize:
        width = sum(self.side_margins()) + 1.7 * sum(self._least_steps())
        height = max(
            max(96 * min(count, 5), spacing.least * (min(count, _MOST_UNITS_ON_PAPER) + 1), 240)
            for count, spacing in self._contents()
        )
        return QSize(round(max(width, 560)), round(self.header_height + height + self._foot() - _FOOT))

    def _open_height(self) -> int:
        """Tall enough to show every unit."""
        tallest = max(count * spacing.least for count, spacing in self._contents())
        return math.ceil(self.theme.scale * (self.header_height + self._foot() + 2 + tallest))
