"""The figures that show states as pictures: the stored patterns, the one to draw in, and the recall's."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent

from playground.arrays import Array
from playground.files.spreadsheet import Columns

from ....base.text import fixed, short, tr
from ....base.theme import Theme
from ....figures.figure import Figure
from ....figures.heat_map import HeatMap
from ....runtime.frame import Frame
from ....widgets.colors import signed_pixels
from ....widgets.key_pointer import Places
from ....widgets.legend import Key
from ....widgets.pictures import draw_frame, draw_picture
from .analyses import own, recall_in, stop_in
from .wording import outcome_name, signed

# The shade of −1. It is pale, so that the two states differ in more than their hue.
_PALE = -0.3
# Ink must be legible on the blue.
_STRENGTH = 0.7
MOST_WRITTEN_UNITS = 9


def _shades(states: Array) -> Array:
    return np.where(states > 0, 1.0, _PALE)


def _state_keys(theme: Theme) -> list[Key]:
    colors = signed_pixels(theme, _shades(np.array([1.0, -1.0])), _STRENGTH)[:, :3]
    return [
        Key(signed(value), "point", f"#{color.tobytes().hex()}", "s")
        for value, color in zip((1, -1), colors, strict=True)
    ]


class Gallery(Figure):
    name = "hopfield-patterns"
    chosen = Signal(int)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.setMouseTracking(True)
        self.setMinimumSize(theme.px(120), theme.px(60))

    def present(self, frame: Frame) -> None:
        self._recall = recall = recall_in(frame)
        network, self._is_recall = recall.network, own(frame.options).topic == "recall"
        self._overlaps = network.overlaps(recall.state_at(stop_in(frame)))
        self._unstable = network.unstable_units(network.patterns).tolist()
        self.title, self.outer_keys = tr("Stored patterns"), _state_keys(self.theme)
        if self._is_recall:
            self.subtitle = ""
            self.caption = tr("m is the overlap with the state.")
            self._remarks = [f"m = {fixed(each, 2)}" for each in self._overlaps]
        else:
            self.subtitle = tr("{count} stable", count=self._unstable.count(0))
            self.caption = tr("In a stable pattern no unit would flip.")
            self._remarks = [tr("unstable") if each else tr("stable") for each in self._unstable]
        self.update()

    def boxes(self) -> list[QRectF]:
        """The pictures stand in as many columns as makes them largest, each above a line of text."""
        count, (rows, columns) = len(self._remarks), self._recall.shape
        gap, line = self.theme.px(8), self.theme.px(19)

        def cell_with(across: int) -> float:
            height = self.height() / math.ceil(count / across) - line - gap / 2
            return max(min((self.width() / across - gap) / columns, height / rows), 0.5)

        across = max(range(1, count + 1), key=cell_with)
        width, height = cell_with(across) * columns, cell_with(across) * rows
        left = (self.width() - across * (width + gap) + gap) / 2
        top = (self.height() - math.ceil(count / across) * (height + line + gap / 2) + gap) / 2
        places = (divmod(number, across) for number in range(count))
        return [
            QRectF(left + x * (width + gap), top + y * (height + line + gap / 2), width, height)
            for y, x in places
        ]

    def draw(self, painter: QPainter) -> None:
        theme, recall = self.theme, self._recall
        pixels = signed_pixels(theme, _shades(recall.network.patterns), _STRENGTH)
        for number, box in enumerate(self.boxes()):
            draw_picture(painter, theme, box, pixels[number].reshape(*recall.shape, 4))
            if recall.network.size <= MOST_WRITTEN_UNITS:
                self._write_states(painter, box, recall.network.patterns[number])
            painter.setFont(theme.font(min(max(box.width() / theme.scale / 11, 11.5), 15)))
            if number in (recall.sources if self._is_recall else [recall.chosen]):
                draw_frame(painter, theme, box, width=2.4)
            below = QRectF(box.left() - theme.px(4), box.bottom(), box.width() + theme.px(8), theme.px(20))
            is_marked = not self._is_recall and self._unstable[number]
            texts = f"{number + 1}: {self._remarks[number]}", f"{number + 1}{' ✗' if is_marked else ''}"
            fits = painter.fontMetrics().horizontalAdvance(texts[0]) <= below.width()
            painter.setPen(theme.color("validation" if is_marked else "ink"))
            painter.drawText(below, Qt.AlignmentFlag.AlignCenter, texts[0] if fits else texts[1])

    def _write_states(self, painter: QPainter, box: QRectF, states: Array) -> None:
        """Into the cells of a picture that is one row."""
        width = box.width() / len(states)
        painter.setFont(self.theme.font(min(max(0.36 * width / self.theme.scale, 7), 28)))
        for unit, state in enumerate(states.tolist()):
            cell = QRectF(box.left() + unit * width, box.top(), width, box.height())
            draw_frame(painter, self.theme, cell, "card", 1.0)
            painter.setPen(self.theme.color("ink"))
            painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, signed(state))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.has_content:
            with QPainter(self) as painter:
                self.draw(painter)

    def _pattern_at(self, place: QPointF) -> int | None:
        boxes = self.boxes() if self.has_content else []
        return next((number for number, box in enumerate(boxes) if box.contains(place)), None)

    def words_at(self, place: QPointF) -> str:
        if (number := self._pattern_at(place)) is None:
            return ""
        if self._is_recall:
            overlap = fixed(self._overlaps[number], 2)
            return tr("Pattern {number}: overlap {overlap}", number=number + 1, overlap=overlap)
        return tr(
            "Pattern {number}: {count} of its units would flip",
            number=number + 1,
            count=self._unstable[number],
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.move_pointer(event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        number = self._pattern_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and number is not None:
            self.chosen.emit(number)

    def numbers(self) -> Columns:
        units = enumerate(self._recall.network.patterns.T.astype(int).tolist(), 1)
        return [
            ("pattern", [*range(1, len(self._remarks) + 1)]),
            ("overlap", self._overlaps.tolist()),
            ("unstable units", self._unstable),
            *((f"unit {number}", values) for number, values in units),
        ]


def grid_lines(rows: int, columns: int) -> Array:
    """The lines between the cells of a heat map, as `(2, n)` with NaN between them."""
    upright = [((x - 0.5, -0.5), (x - 0.5, rows - 0.5), (np.nan, np.nan)) for x in range(1, columns)]
    level = [((-0.5, y - 0.5), (columns - 0.5, y - 0.5), (np.nan, np.nan)) for y in range(1, rows)]
    return np.array([*upright, *level]).reshape(-1, 2).T


def around(row: int, column: int) -> Array:
    """The outline of one cell of a heat map."""
    left, right, top, bottom = column - 0.5, column + 0.5, row - 0.5, row + 0.5
    return np.array([[left, right, right, left, left], [top, top, bottom, bottom, top]])


class _Canvas(HeatMap):
    """A click flips a unit, and a drag gives that value to each unit that it passes."""

    proportions = "framed"
    # The units, their new value, and a token for the stroke.
    painted = Signal(object, float, object)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._grid = self.add_curve(theme.color("card"), 1.0)
        self.state = np.ones(1)
        self._stroke: object = None
        self._value, self._last = 1.0, (0, 0)
        self.add_key_pointer()

    def show_state(self, state: Array, shape: tuple[int, int]) -> None:
        self.state, (rows, columns) = state, shape
        texts = [*map(signed, state)] if len(state) <= MOST_WRITTEN_UNITS else []
        self.show_cells(_shades(state).reshape(shape), _STRENGTH, texts)
        self.set_line(self._grid, grid_lines(rows, columns))
        # A unit's number is the sum of the numbers of its row and its column.
        starts = [str(row * columns) if rows > 1 else "" for row in range(rows)]
        self.name_cells([str(column + 1) for column in range(columns)], starts)
        self.name_axes(
            *((tr("unit in its row"), tr("units in the rows above")) if rows > 1 else (tr("unit"), ""))
        )

    def key_places(self) -> Places:
        rows, columns = self._shape
        places = [[self.pixel_of(x, y) for y in range(rows)] for x in range(columns)]
        return [[place for place in column if self.zoom_area.contains(place)] for column in places]

    def unit_at(self, point: QPointF) -> int:
        row, column = self.cell_at(point)
        return row * self._shape[1] + column

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            unit, self._stroke, self._last = self.unit_at(point), object(), self.cell_at(point)
            self._value = -float(self.state[unit])
            self.painted.emit([unit], self._value, self._stroke)

    def dragged(self, point: QPointF) -> None:
        if self._stroke is not None and (cell := self.cell_at(point)) != self._last:
            # A quick stroke skips cells, so the line between two events is filled in.
            path = np.linspace(self._last, cell, 2 * max(self._shape)).round().astype(int)
            self._last = cell
            self.painted.emit(np.unique(path @ (self._shape[1], 1)).tolist(), self._value, self._stroke)


class PatternCanvas(_Canvas):
    name = "hopfield-pattern"

    def present(self, frame: Frame) -> None:
        recall = recall_in(frame)
        self.title = tr("Pattern {number}", number=recall.chosen + 1)
        self.caption, self.hint = tr("Each cell is one unit."), tr("Click or drag to draw.")
        self.show_state(recall.network.patterns[recall.chosen], recall.shape)
        self.legend.show_keys(_state_keys(self.theme))

    def read_out(self, point: QPointF) -> str:
        unit = self.unit_at(point)
        return tr("Unit {number} is {state}", number=unit + 1, state=signed(self.state[unit]))

    def numbers(self) -> Columns:
        return [("unit", [*range(1, len(self.state) + 1)]), ("state", self.state.astype(int).tolist())]


class StateCanvas(_Canvas):
    name = "hopfield-state"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._visited = self.add_curve(theme.color("ink"), 3.0, depth=3)

    def present(self, frame: Frame) -> None:
        recall, stop = recall_in(frame), stop_in(frame)
        state, visit = recall.state_at(stop), recall.visits[stop - 1] if 0 < stop < recall.end else None
        self._net_inputs, self._start = recall.network.net_inputs(state), recall.start
        self.title = tr("State")
        self.subtitle = outcome_name(recall.outcome) if stop == recall.end else ""
        self.caption, self.hint = tr("Each cell is one unit."), tr("Click or drag to spoil it by hand.")
        self.show_state(state, recall.shape)
        self.set_line(self._visited, visit and around(*divmod(visit.unit, recall.shape[1])))
        visited = Key(tr("updated unit"), "hollow", self.theme.hex("ink"), "s")
        self.legend.show_keys([*_state_keys(self.theme), visited])

    def read_out(self, point: QPointF) -> str:
        unit = self.unit_at(point)
        return tr(
            "Unit {number} is {state}, with net input {net}",
            number=unit + 1,
            state=signed(self.state[unit]),
            net=short(self._net_inputs[unit], 4),
        )

    def numbers(self) -> Columns:
        return [
            ("unit", [*range(1, len(self.state) + 1)]),
            ("start", self._start.astype(int).tolist()),
            ("state", self.state.astype(int).tolist()),
            ("net input", self._net_inputs.tolist()),
        ]
