"""A figure of small pictures, each of which shows one value for every unit of a layer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter

from playground.arrays import Array
from playground.files.spreadsheet import Columns

from ....base.text import short, tr
from ....base.theme import Theme
from ....widgets.colors import UNIT_STRENGTH
from ....widgets.legend import Key
from ....widgets.pictures import draw_frame, draw_picture, ink_pixels, shade_pixels
from ..painted import Painted

_GAP, _LABEL = 8, 17
# Up to this many of a table's columns stand in one row.
_LONGEST_STRIP = 12


def grid_for(count: int) -> tuple[int, int]:
    columns = math.ceil(math.sqrt(count))
    return math.ceil(count / columns), columns


def shape_of(count: int, image: tuple[int, int] | None) -> tuple[int, int]:
    return image or ((1, count) if count <= _LONGEST_STRIP else grid_for(count))


@dataclass(frozen=True, eq=False)
class Tile:
    name: str
    # None leaves its place empty, as for a part of a walk that is still to come.
    values: Array | None
    shape: tuple[int, int]
    # The name of each value.
    units: Sequence[str]
    # The size of a signed value that gets the full color. Without it, the values run from 0 to 1.
    scale: float | None = None
    # The unit that is framed, and the layer whose unit a click chooses.
    marked: int | None = None
    layer: str = ""


class Tiles(Painted):
    # The layer and the unit.
    unit_clicked = Signal(str, int)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.tiles: Sequence[Tile] = ()
        self._columns: Sequence[int] = (1,)
        self._has_labels, self._label_width = True, 0.0

    def show_tiles(self, tiles: Sequence[Tile], columns: int | None = None, has_labels: bool = True) -> None:
        """Without `columns`, there are as many as make the pictures largest."""
        self.tiles, self._has_labels = tiles, has_labels
        self._columns = (columns,) if columns else range(1, len(tiles) + 1)
        keys = {each.scale: self._key(each.scale) for each in tiles if each.values is not None}
        self.outer_keys = list(keys.values())
        self.update()

    def _key(self, scale: float | None) -> Key:
        if scale is None:
            return Key("1", "ramp", self.theme.hex("ink"), low_text="0", low_color=self.theme.hex("card"))
        return Key(short(scale, 2), "scale", low_text=short(-scale, 2), strength=UNIT_STRENGTH)

    def boxes(self) -> list[QRectF]:
        gap, label = self.theme.px(_GAP), self.theme.px(_LABEL) * self._has_labels
        high, wide = self.tiles[0].shape

        def room(columns: int) -> tuple[float, float]:
            rows = math.ceil(len(self.tiles) / columns)
            return max(self.width() / columns - gap, 1), max(self.height() / rows - gap - label, 1)

        columns = max(self._columns, key=lambda each: min(room(each)[0] / wide, room(each)[1] / high))
        (width, height), boxes = room(columns), []
        height = min(height, max(width * each.shape[0] / each.shape[1] for each in self.tiles))
        top = (self.height() - math.ceil(len(self.tiles) / columns) * (height + gap + label) + gap) / 2
        for number, tile in enumerate(self.tiles):
            row, column = divmod(number, columns)
            cell = min(width / tile.shape[1], height / tile.shape[0])
            boxes.append(QRectF(0, 0, cell * tile.shape[1], cell * tile.shape[0]))
            y = top + row * (height + gap + label) + label + height / 2
            boxes[-1].moveCenter(QPointF((column + 0.5) * (width + gap), y))
        self._label_width = width + gap
        return boxes

    def draw(self, painter: QPainter) -> None:
        theme = self.theme
        for tile, box in zip(self.tiles, self.boxes(), strict=True):
            if self._has_labels:
                self._draw_label(painter, tile, box)
            if tile.values is None:
                draw_frame(painter, theme, box, "border", 1)
                continue
            values = np.pad(tile.values, (0, math.prod(tile.shape) - len(tile.values)))
            pixels = shade_pixels(theme, values / tile.scale) if tile.scale else ink_pixels(theme, values)
            pixels[len(tile.values) :] = np.array(theme.color("selected").getRgb())
            draw_picture(painter, theme, box, pixels.reshape(*tile.shape, -1))
            if tile.marked is not None:
                draw_frame(painter, theme, self.cell_of(tile, box, tile.marked), "glow", 2.4)

    def _draw_label(self, painter: QPainter, tile: Tile, box: QRectF) -> None:
        font, height, width = self.theme.font(12), self.theme.px(_LABEL), self._label_width
        painter.setFont(font)
        painter.setPen(self.theme.color("faint" if tile.values is None else "muted"))
        words = QFontMetricsF(font).elidedText(tile.name, Qt.TextElideMode.ElideRight, width)
        place = QRectF(box.center().x() - width / 2, box.top() - height - 1, width, height)
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, words)

    @staticmethod
    def cell_of(tile: Tile, box: QRectF, unit: int) -> QRectF:
        (row, column), side = divmod(unit, tile.shape[1]), box.width() / tile.shape[1]
        return QRectF(box.left() + column * side, box.top() + row * side, side, side)

    def _unit_at(self, place: QPointF) -> tuple[Tile, int, float] | None:
        for tile, box in zip(self.tiles, self.boxes() if self.tiles else (), strict=True):
            if box.contains(place) and tile.values is not None:
                inside = (place - box.topLeft()) * (tile.shape[1] / box.width())
                unit = int(inside.y()) * tile.shape[1] + min(int(inside.x()), tile.shape[1] - 1)
                return (tile, unit, tile.values[unit]) if unit < len(tile.values) else None
        return None

    def words_at(self, place: QPointF) -> str:
        if (found := self._unit_at(place)) is None:
            return ""
        tile, unit, value = found
        return tr("{picture}, {unit}: {value}", picture=tile.name, unit=tile.units[unit], value=short(value))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.has_content and (found := self._unit_at(event.position())) and found[0].layer:
            self.unit_clicked.emit(found[0].layer, found[1])

    def numbers(self) -> Columns:
        shown = [(each, each.values) for each in self.tiles if each.values is not None]
        return [
            ("picture", [tile.name for tile, _ in shown for _ in tile.units]),
            ("unit", [unit for tile, _ in shown for unit in tile.units]),
            ("value", [value for _, values in shown for value in values.tolist()]),
        ]
