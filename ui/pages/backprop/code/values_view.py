"""The values of the lit lines: for each line its result, and then what it is computed from.

A small array is written out, a long batch is cut to the columns that fit, and a large array is shaded.
"""

from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QFont, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip

from playground.arrays import Indices
from playground.files.listing.lines import Line, Value
from playground.topics.grids import evenly

from ....base.text import plain_tooltip, short, tr
from ....base.theme import Theme
from ....figures.notation import number_text
from ....panels.timeline import PHASES
from ....runtime.frame import Frame
from ....widgets.colors import UNIT_STRENGTH, signed_pixels, to_image
from . import excerpts
from .excerpts import GAP
from .scrolled import Scrolled
from .syntax import code_font, note_font

# The font sizes to try, and whether a batch may be cut short. The last is taken if it must scroll anyway.
_STYLES = ((16, False), (14, False), (13, False), (13, True), (12, True), (13, True))
_MOST_ROWS, _MOST_COLUMNS, _FEWEST_COLUMNS = 10, 12, 3
# The largest size of a shaded array, and of one of its cells.
_PICTURE_WIDTH, _PICTURE_HEIGHT, _PICTURE_CELL = 172, 110, 14
_PADDING, _SPACING, _ARROW, _DOTS = 7, 14, 26, 16


@dataclass
class Grid:
    value: Value
    # The place of each cell's number in the array. The texts are empty if it is shaded instead.
    places: Indices
    texts: list[list[str]]
    cell: QSizeF
    # Whether columns are left out before and after those that are shown.
    is_cut: tuple[bool, bool] = (False, False)
    # `room` holds the name and the cells, and `box` the cells alone.
    room: QRectF = field(default_factory=QRectF)
    box: QRectF = field(default_factory=QRectF)

    def cell_box(self, row: int, column: int) -> QRectF:
        return QRectF(
            self.box.topLeft() + QPointF(column * self.cell.width(), row * self.cell.height()), self.cell
        )

    def place_at(self, point: QPointF) -> int:
        offset = point - self.box.topLeft()
        row = min(int(offset.y() / self.cell.height()), len(self.places) - 1)
        return int(self.places[row, min(int(offset.x() / self.cell.width()), self.places.shape[1] - 1)])


class Group(NamedTuple):
    """The grids of one line."""

    number: int
    line: Line
    grids: list[Grid]
    box: QRectF


class ValuesView(Scrolled):
    line_chosen = Signal(int)
    column_chosen = Signal(int)
    # The slot of the weight under the pointer, or None.
    slot_pointed = Signal(object)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme, tr("The values of the lit lines"))
        self._lines: dict[int, Line] = {}
        self.groups: list[Group] = []
        self._current, self._column, self._digits, self._size = 0, 0, 3, _STYLES[0][0]
        self._written: dict[tuple[Value, int], str] = {}
        self._shown: object = None

    def present(self, frame: Frame, current: int) -> None:
        assert frame.walk is not None
        self._lines = {
            number: frame.reading.lines[number] for number in frame.reading.lines_at(frame.walk.stop)
        }
        self._current, self._column, self._digits = current, frame.walk.trace.column, frame.options.digits
        self._written = {}
        self._lay_out()
        if (shown := (frame.walk.stop, current)) != self._shown:
            self._shown = shown
            self._reveal_current()

    # Layout

    def fit(self) -> None:
        if self._lines:
            self._lay_out()
            self._reveal_current()

    def _lay_out(self) -> None:
        for size, may_cut in _STYLES:
            self._size = size
            self.groups = self._flowed(may_cut)
            bounds = reduce(QRectF.united, (group.box for group in self.groups))
            height = bounds.bottom() + 1
            if height <= self.room.height() and bounds.right() <= self.room.width():
                break
        self.setFixedSize(self.room.width(), int(height))
        self.update()

    def _reveal_current(self) -> None:
        box = next(group.box for group in self.groups if group.number == self._current)
        self.reveal(box.top(), box.bottom() + 1)

    def _flowed(self, may_cut: bool) -> list[Group]:
        """The groups stand side by side while there is room, as words do in a line of text."""
        groups, left, top, bottom, gap = [], 0.0, 0.0, 0.0, self._theme.px(4)
        for number, line in self._lines.items():
            grids, size = self._with_most_columns(line) if may_cut else self._arranged(line, _MOST_COLUMNS)
            if left and left + size.width() > self.room.width():
                left, top = 0.0, bottom + gap
            for grid in grids:
                grid.room.translate(left, top)
                grid.box.translate(left, top)
            groups.append(Group(number, line, grids, QRectF(QPointF(left, top), size)))
            left, bottom = left + size.width() + gap, max(bottom, top + size.height())
        return groups

    def _with_most_columns(self, line: Line) -> tuple[list[Grid], QSizeF]:
        """As many of the batch's columns as make the group no taller than the fewest do."""
        best = self._arranged(line, _FEWEST_COLUMNS)
        for columns in range(_FEWEST_COLUMNS + 1, _MOST_COLUMNS + 1):
            if not any(any(grid.is_cut) for grid in best[0]):
                break
            wider = self._arranged(line, columns)
            if wider[1].height() > best[1].height() or wider[1].width() > self.room.width():
                break
            best = wider
        return best

    def _arranged(self, line: Line, columns: int) -> tuple[list[Grid], QSizeF]:
        px = self._theme.px
        names, shapes = (QFontMetricsF(font) for font in self._title_fonts())
        grids = [self._grid(value, columns) for value in (*line.results, *line.operands)]
        padding, title = px(_PADDING), px(self._size + 6)
        left, top, bounds = float(padding), float(padding - px(3)), QRectF()
        for place, grid in enumerate(grids):
            before, after = (px(_DOTS) * is_cut for is_cut in grid.is_cut)
            size = QSizeF(grid.cell.width() * grid.places.shape[1], grid.cell.height() * len(grid.places))
            heading = names.horizontalAdvance(grid.value.name)
            heading += shapes.horizontalAdvance(f" {excerpts.shape_text(grid.value)}")
            width = max(before + size.width() + after, heading)
            if place:
                left += px(_ARROW if place == len(line.results) else _SPACING)
                if left + width + padding > self.room.width():
                    left, top = float(padding + px(_ARROW)), bounds.bottom() + px(4)
            grid.room = QRectF(left, top, width, title + size.height())
            grid.box = QRectF(QPointF(left + before, top + title), size)
            left, bounds = left + width, bounds | grid.room
        return grids, QSizeF(bounds.right() + padding, bounds.bottom() + padding)

    def _text(self, value: Value, place: int) -> str:
        if (value, place) not in self._written:
            self._written[value, place] = number_text(value.numbers.flat[place], self._digits)
        return self._written[value, place]

    def _grid(self, value: Value, most_columns: int) -> Grid:
        px, (rows, columns) = self._theme.px, excerpts.table_shape(value)
        shown = min(columns, most_columns) if value.is_by_example else columns
        if excerpts.has_maps(value) or rows > _MOST_ROWS or shown > _MOST_COLUMNS:
            return self._shaded(value)
        first = min(self._column // shown * shown, columns - shown) if value.is_by_example else 0
        places = excerpts.places_in(value, np.arange(rows), np.arange(first, first + shown))
        texts = [[self._text(value, place) for place in row] for row in places.tolist()]
        longest = max((text for row in texts for text in row), key=len)
        width = QFontMetricsF(self._theme.font(self._size)).horizontalAdvance(longest) + px(self._size - 4)
        cell = QSizeF(max(int(width), px(self._size + 10)), px(1.5 * self._size))
        if not value.is_by_example and shown * cell.width() > self.room.width() - px(2 * _PADDING + _ARROW):
            return self._shaded(value)
        return Grid(value, places, texts, cell, (first > 0, first + shown < columns))

    def _shaded(self, value: Value) -> Grid:
        """With more numbers than pixels, it shows those at even steps."""
        width, height, side = map(self._theme.px, (_PICTURE_WIDTH, _PICTURE_HEIGHT, _PICTURE_CELL))
        if excerpts.has_maps(value):
            return Grid(value, excerpts.tiled(value, self._column, width, height, side), [], QSizeF(1, 1))
        places = excerpts.places_in(value, *map(evenly, excerpts.table_shape(value), (height, width)))
        cell = QSizeF(min(side, width // places.shape[1]), min(side, height // len(places)))
        return Grid(value, places, [], cell)

    # Painting

    def _title_fonts(self) -> tuple[QFont, QFont]:
        return code_font(self._theme, self._size, bold=True), note_font(self._theme, self._size)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, px = self._theme, self._theme.px
        with QPainter(self) as painter:
            for group in self.groups:
                if group.number == self._current and len(self.groups) > 1:
                    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                    painter.setPen(QPen(theme.color(PHASES[group.line.stops[0].phase][1], 0.6), theme.scale))
                    painter.drawRoundedRect(group.box.adjusted(0.5, 0.5, -0.5, -0.5), px(7), px(7))
                    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
                for place, grid in enumerate(group.grids):
                    if grid.room.intersects(QRectF(event.rect()).adjusted(0, 0, px(_ARROW), 0)):
                        self._draw_grid(painter, grid, has_arrow=0 < place == len(group.line.results))

    def _draw_grid(self, painter: QPainter, grid: Grid, has_arrow: bool) -> None:
        theme, px, value, box = self._theme, self._theme.px, grid.value, grid.box
        (self._draw_numbers if grid.texts else self._draw_shades)(painter, grid)
        corner, (name_font, shape_font) = QPointF(grid.room.left(), box.top() - px(5)), self._title_fonts()
        painter.setFont(name_font)
        painter.setPen(theme.color(value.flow or "ink"))
        painter.drawText(corner, value.name)
        corner += QPointF(QFontMetricsF(name_font).horizontalAdvance(value.name), 0)
        painter.setFont(shape_font)
        painter.setPen(theme.color("muted"))
        painter.drawText(corner, f" {excerpts.shape_text(value)}")
        painter.setFont(theme.font(self._size))
        for sign, is_drawn, left, width in (
            ("←", has_arrow, grid.room.left() - px(_ARROW), px(_ARROW)),
            ("⋯", grid.is_cut[0], box.left() - px(_DOTS), px(_DOTS)),
            ("⋯", grid.is_cut[1], box.right(), px(_DOTS)),
        ):
            if is_drawn:
                painter.drawText(
                    QRectF(left, box.top(), width, box.height()), Qt.AlignmentFlag.AlignCenter, sign
                )
        count = excerpts.table_shape(value)[1]
        if value.is_by_example and count > 1 and not excerpts.has_maps(value):
            followed = int(np.abs(grid.places[0] - self._column).argmin())
            painter.setPen(QPen(theme.color(value.flow or "muted"), theme.scale))
            outline = grid.cell_box(0, followed) | grid.cell_box(len(grid.places) - 1, followed)
            painter.drawRect(outline.adjusted(0, 0, -1, -1))

    def _draw_numbers(self, painter: QPainter, grid: Grid) -> None:
        theme, numbers = self._theme, excerpts.numbers_at(grid.value, grid.places)
        reach = np.abs(numbers).max() or 1.0
        painter.setFont(theme.font(self._size))
        painter.setPen(theme.color("ink"))
        for (row, column), number in np.ndenumerate(numbers):
            cell = grid.cell_box(row, column).adjusted(0, 0, -1, -1)
            painter.fillRect(cell, theme.color("ground"))
            if grid.value.numbers.ndim:
                tone = grid.value.flow or ("positive" if number > 0 else "negative")
                painter.fillRect(cell, theme.color(tone, 0.28 * abs(number) / reach))
            painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, grid.texts[row][column])

    def _draw_shades(self, painter: QPainter, grid: Grid) -> None:
        theme, numbers = self._theme, excerpts.numbers_at(grid.value, grid.places)
        pixels = signed_pixels(theme, numbers / (np.abs(numbers).max() or 1.0), UNIT_STRENGTH)
        border = theme.color("border")
        pixels[grid.places == GAP, :3] = border.red(), border.green(), border.blue()
        painter.drawImage(grid.box, to_image(pixels[::-1]))
        painter.setPen(border)
        painter.drawRect(grid.box.adjusted(-1, -1, 0, 0))

    # The pointer

    def _cell_at(self, point: QPointF) -> tuple[Value, int] | None:
        grid = next((grid for group in self.groups for grid in group.grids if grid.box.contains(point)), None)
        return (grid.value, place) if grid and (place := grid.place_at(point)) != GAP else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text, slot = "", None
        if cell := self._cell_at(event.position()):
            value, place = cell
            number = short(value.numbers.flat[place], max(self._digits + 2, 8))
            text = plain_tooltip(f"{excerpts.entry_name(value, place)} = {number}\n{tr(value.note)}")
            slot = None if value.slots is None else int(value.slots.flat[place])
        QToolTip.showText(event.globalPosition().toPoint(), text, self)
        self.slot_pointed.emit(slot)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for group in self.groups:
            if event.button() == Qt.MouseButton.LeftButton and group.box.contains(event.position()):
                self.line_chosen.emit(group.number)
                if (cell := self._cell_at(event.position())) and cell[0].is_by_example:
                    self.column_chosen.emit(cell[1] % excerpts.table_shape(cell[0])[1])

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.slot_pointed.emit(None)
