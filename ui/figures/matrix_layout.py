"""Lays out and draws equations between matrices. It uses no widget, so it can also write into a PDF."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPainterPath, QPen

from playground.arrays import Array, Mask

from ..base.text import MINUS, short
from ..base.theme import Theme
from ..widgets.colors import signed_pixels, to_image
from ..widgets.math_lines import MathLine, Typesetting

Cell = tuple[int, int]
# A matrix with more cells than this is always a heat map.
MOST_WRITTEN_CELLS = 400
# Each font size with whether an equation may be broken, from the best to the worst.
_TYPE = (
    (17, False),
    (15, False),
    (13.5, False),
    (12, False),
    (13.5, True),
    (12, True),
    (11, False),
    (11, True),
)
_HEAT_ROOM = ((1, 0.3), (1, 0.2), (2, 0.3), (1, 0.14), (2, 0.2), (2, 0.14), (3, 0.14))
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LABEL_HEIGHT, _SHAPE_HEIGHT, _BRACKET = 31, 19, 6
_HEAT_CELL, _LEAST_HEAT_WIDTH = 20, 44
# The lens over a heat map shows this many rows and columns.
_LENS = 5
# The tags of an answer that was marked.
RIGHT, WRONG = "✓", "✗"
_TAG_INKS = {RIGHT: "forward", WRONG: "validation"}


def power_text(power: int) -> str:
    return "10" + str(power).translate(_SUPERSCRIPTS)


def cell_text(value: float, digits: int, power: int = 0) -> str:
    """A number that is exact in fewer digits, as in a textbook exercise, is not padded with zeros."""
    scaled = value / 10.0**power
    written = f"{round(scaled, digits) + 0.0:.{digits}f}".replace("-", MINUS)
    is_exact = abs(round(scaled, digits) - scaled) <= 1e-15 * abs(scaled)
    return written.rstrip("0").rstrip(".") if is_exact else written


@lru_cache(maxsize=1024)
def _text_width(theme: Theme, size: float, text: str) -> float:
    return QFontMetricsF(theme.font(size)).horizontalAdvance(text)


@dataclass(frozen=True, eq=False)
class MatrixGrid:
    """One matrix under its name, which is rich text as `MathLine` takes it."""

    name: str
    values: Array
    # The color of its shading. Without one, the color gives the sign.
    tone: str = ""
    # What is written in place of NaN.
    blank: str = "–"
    # A small letter in a cell's corner.
    tags: Mapping[Cell, str] = field(default_factory=dict)
    # Cells whose numbers must not be seen, because a student is to work them out.
    hidden: Mask | None = None
    # Whether it is a single box, which stands for a matrix whose shape is still to be found.
    is_veil: bool = False

    @staticmethod
    def veil(name: str) -> "MatrixGrid":
        return MatrixGrid(name, np.full((1, 1), np.nan), blank="", is_veil=True)

    @cached_property
    def shown(self) -> Array:
        return self.values if self.hidden is None else np.where(self.hidden, np.nan, self.values)

    @cached_property
    def _reach(self) -> float:
        return float(np.abs(np.nan_to_num(self.shown)).max())

    @cached_property
    def shades(self) -> Array:
        """The values, scaled to lie between −1 and 1."""
        values = np.nan_to_num(self.shown)
        return values / (np.abs(values).max() or 1.0)

    def text(self, cell: Cell, digits: int) -> str:
        if self.hidden is not None and self.hidden[cell]:
            return "?"
        value = float(self.values[cell])
        if math.isnan(value):
            return self.blank
        if value and not 1e-4 <= self._reach < 1e5:
            return short(value, min(digits, 3))
        # A matrix of small numbers gets the decimals that its largest one needs.
        zeros = -math.floor(math.log10(self._reach)) - 1 if 0 < self._reach < 0.02 else 0
        return cell_text(value, max(digits, zeros + min(digits, 3)))


class Sign(NamedTuple):
    """What stands between the grids. A lone "(" or ")" grows to their height, and "²" stands at its top."""

    html: str
    # Whether a line that is too long may be broken before it.
    may_break: bool = False


Token = MatrixGrid | Sign
# The rule between two equations on one line.
_BETWEEN = Sign("|")


class _Style(NamedTuple):
    font_size: float
    digits: int
    # A grid with more cells than this is a heat map.
    most_cells: int
    # Whether one equation may take more than one line.
    breaks: bool
    # A heat map gets at most the height of one of this many lines, and this share of the width.
    lines: int
    heat_width: float


class MatrixLayout:
    """The best layout that fits the room: numbers rather than heat maps, and large type rather than small."""

    def __init__(
        self,
        theme: Theme,
        equations: Sequence[Sequence[Token]],
        digits: int,
        room: QSizeF,
        keeps_digits: bool = False,
    ) -> None:
        """With `keeps_digits` no decimal is dropped to save room, since someone will calculate with them."""
        self._theme, self._equations, self._room = theme, equations, room
        self.grids = [token for tokens in equations for token in tokens if isinstance(token, MatrixGrid)]
        self._typeset: dict[tuple[str, float], tuple[Typesetting, float]] = {}
        self._longest: dict[tuple[MatrixGrid, int], str] = {}
        self.boxes: dict[MatrixGrid, QRectF] = {}
        self._signs: list[tuple[Sign, QRectF]] = []
        self.height = 0.0
        self._choose_style([digits] if keeps_digits else [digits, min(digits, 4), min(digits, 3), 2])

    def _choose_style(self, digits: list[int]) -> None:
        sizes = {grid.values.size for grid in self.grids if grid.values.size <= MOST_WRITTEN_CELLS}
        for cells in sorted({0, *sizes}, reverse=True):
            has_heat = any(grid.values.size > cells for grid in self.grids)
            heats = _HEAT_ROOM if has_heat else _HEAT_ROOM[-1:]
            # Beside a heat map, one more grid of numbers is not worth a broken equation.
            types = [(size, breaks) for size, breaks in _TYPE if not (breaks and has_heat and cells)]
            for decimals in dict.fromkeys(digits):
                styles = [
                    _Style(size, decimals, cells, breaks, *heat) for size, breaks in types for heat in heats
                ]
                # If the most compact of these does not fit, the others need not be tried.
                if self._arrange(styles[-1]) and any(map(self._arrange, styles)):
                    return
        self._arrange(_Style(_TYPE[-1][0], digits[-1], 0, True, 5, 0.05))

    def is_written(self, grid: MatrixGrid) -> bool:
        return grid.is_veil or grid.values.size <= self.style.most_cells

    def _math(self, html: str) -> tuple[Typesetting, float]:
        """A formula, and its width."""
        if (key := (html, 19 if self.style.font_size > 12 else 17)) not in self._typeset:
            setting = Typesetting(self._theme, [MathLine(html)], math.inf, key[1])
            self._typeset[key] = setting, next(setting.strips()).width()
        return self._typeset[key]

    def _shape_text(self, grid: MatrixGrid) -> str:
        return "? × ?" if grid.is_veil else "{:,} × {:,}".format(*grid.values.shape)

    def _cell_size(self, grid: MatrixGrid) -> QSizeF:
        size, digits = self.style.font_size, self.style.digits
        if (grid, digits) not in self._longest:
            texts = [grid.text((r, c), digits) for r, c in np.ndindex(grid.values.shape)]
            if grid.hidden is not None:  # The room for an answer must not depend on it.
                texts.append(f"{MINUS}0.{'0' * digits}")
            self._longest[grid, digits] = max(texts, key=lambda text: (len(text), MINUS in text))
        width = _text_width(self._theme, size, self._longest[grid, digits])
        px = self._theme.px
        return QSizeF(
            max(
                width + px(1.8 * size - 12) + px(9) * (bool(grid.tags) or grid.hidden is not None),
                px(2.2 * size),
            ),
            px(2.5 * size - 9.5),
        )

    def _grid_size(self, grid: MatrixGrid) -> QSizeF:
        (rows, columns), px = grid.values.shape, self._theme.px
        if grid.is_veil:
            return QSizeF(px(6.5 * self.style.font_size), px(3.4 * self.style.font_size))
        if self.is_written(grid):
            cell = self._cell_size(grid)
            return QSizeF(columns * cell.width(), rows * cell.height())
        height = max(self._room.height() / self.style.lines - px(_LABEL_HEIGHT + _SHAPE_HEIGHT), px(16))
        width = max(self.style.heat_width * self._room.width(), px(_LEAST_HEAT_WIDTH))
        side = px(_HEAT_CELL)
        return QSizeF(min(columns * side, width), min(rows * side, height))

    def _width(self, token: Token, sizes: Mapping[MatrixGrid, QSizeF]) -> float:
        px = self._theme.px
        if isinstance(token, Sign):
            return (
                px(14)
                if token.html in "()"
                else self._math(token.html)[1] + px(2 * self.style.font_size - 16)
            )
        shape = _text_width(self._theme, 11, self._shape_text(token))
        return max(sizes[token].width() + 2 * px(_BRACKET + 1), self._math(token.name)[1], shape)

    def _lines(self, widths: Mapping[int, float]) -> list[list[Token]]:
        """Equations share a line while they fit. A long one is broken at a sign."""
        lines, used, gap = list[list[Token]](), math.inf, widths[id(_BETWEEN)]
        for tokens in self._equations:
            starts = [
                n for n, token in enumerate(tokens) if not n or (isinstance(token, Sign) and token.may_break)
            ]
            if sum(widths[id(token)] for token in tokens) <= self._room.width() or not self.style.breaks:
                starts = [0]
            for start, end in zip(starts, [*starts[1:], len(tokens)], strict=True):
                part = tokens[start:end]
                width = sum(widths[id(token)] for token in part)
                is_broken = len(starts) > 1 and not start
                if is_broken or used + width + gap * (not start) > self._room.width():
                    lines.append([])
                    used = 0.0
                elif not start:
                    lines[-1].append(_BETWEEN)
                    used += gap
                lines[-1] += part
                used += width
        return lines

    def _arrange(self, style: _Style) -> bool:
        """Lay everything out in this style, and say whether it fits."""
        px, room, self.style = self._theme.px, self._room, style
        sizes = {grid: self._grid_size(grid) for grid in self.grids}
        widths = {id(token): self._width(token, sizes) for tokens in self._equations for token in tokens}
        widths[id(_BETWEEN)] = px(40)
        lines, top, widest = self._lines(widths), 0.0, 0.0
        self.boxes, self._signs = {}, []
        for line in lines:
            height = max(
                (sizes[token].height() for token in line if isinstance(token, MatrixGrid)), default=0.0
            )
            width = sum(widths[id(token)] for token in line)
            left, middle = (room.width() - width) / 2, top + px(_LABEL_HEIGHT) + height / 2
            for token in line:
                if isinstance(token, MatrixGrid):
                    box = self.boxes[token] = QRectF(QPointF(), sizes[token])
                    box.moveCenter(QPointF(left + widths[id(token)] / 2, middle))
                    box.moveTopLeft(QPointF(box.topLeft().toPoint()))
                else:
                    self._signs.append((token, QRectF(left, middle - height / 2, widths[id(token)], height)))
                left += widths[id(token)]
            top, widest = top + height + px(_LABEL_HEIGHT + _SHAPE_HEIGHT), max(widest, width)
        self.height = top
        return top <= room.height() + 1 and widest <= room.width()

    def cell_box(self, grid: MatrixGrid, cell: Cell) -> QRectF:
        box, (rows, columns) = self.boxes[grid], grid.values.shape
        size = QSizeF(box.width() / columns, box.height() / rows)
        return QRectF(box.topLeft() + QPointF(cell[1] * size.width(), cell[0] * size.height()), size)

    def cell_at(self, point: QPointF) -> tuple[MatrixGrid, Cell] | None:
        for grid, box in self.boxes.items():
            if box.contains(point):
                (rows, columns), offset = grid.values.shape, point - box.topLeft()
                row, column = int(offset.y() / box.height() * rows), int(offset.x() / box.width() * columns)
                return grid, (min(row, rows - 1), min(column, columns - 1))
        return None

    def draw(self, painter: QPainter, lit: Mapping[MatrixGrid, Mask] | None = None) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for sign, box in self._signs:
            self._draw_sign(painter, sign, box)
        for grid, box in self.boxes.items():
            own = (lit or {}).get(grid, np.zeros(grid.values.shape, bool))
            if self.is_written(grid):
                for row, column in np.ndindex(grid.values.shape):
                    place = self.cell_box(grid, (row, column))
                    self._draw_cell(painter, grid, (row, column), place, bool(own[row, column]))
            else:
                self._draw_heat_map(painter, grid, own)
            self._draw_frame(painter, grid, box)

    def _draw_math(self, painter: QPainter, html: str, center: QPointF) -> None:
        setting, width = self._math(html)
        painter.save()
        painter.translate(center - QPointF(width / 2, setting.height / 2))
        setting.draw(painter, QRectF(0, -setting.height, width, 3 * setting.height))
        painter.restore()

    def _draw_sign(self, painter: QPainter, sign: Sign, box: QRectF) -> None:
        if sign is _BETWEEN:
            painter.setPen(QPen(self._theme.color("border"), 1.5 * self._theme.scale))
            half = QPointF(0, box.height() / 2 + self._theme.px(_SHAPE_HEIGHT))
            painter.drawLine(box.center() - half, box.center() + half)
            return
        reach = max(min(box.height() / 2 + 4, self._theme.px(60)), self._theme.px(14))
        if sign.html not in "()":
            lift = QPointF(self._theme.px(6), reach - self._theme.px(6)) if sign.html == "²" else QPointF()
            self._draw_math(painter, sign.html, box.center() - lift)
            return
        bend, x = self._theme.px(7) * (1 if sign.html == "(" else -1), box.center().x()
        path = QPainterPath(QPointF(x + bend / 2, box.center().y() - reach))
        path.quadTo(x - 1.5 * bend, box.center().y(), x + bend / 2, box.center().y() + reach)
        painter.strokePath(path, QPen(self._theme.color("ink"), 1.4 * self._theme.scale))

    def _draw_cell(
        self, painter: QPainter, grid: MatrixGrid, cell: Cell, box: QRectF, is_lit: bool, font_size: float = 0
    ) -> None:
        theme, shade, is_blank = self._theme, float(grid.shades[cell]), math.isnan(grid.shown[cell])
        tone = grid.tone or ("positive" if shade >= 0 else "negative")
        painter.setBrush(
            theme.color("grid", 0.6) if is_blank else theme.color(tone, 0.03 + 0.27 * abs(shade))
        )
        painter.setPen(QPen(theme.color("ink"), theme.px(1.6)) if is_lit else Qt.PenStyle.NoPen)
        painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), theme.px(3), theme.px(3))
        text = grid.text(cell, self.style.digits if not font_size else max(self.style.digits, 3))
        painter.setPen(theme.color("muted" if is_blank and text != "?" else "ink"))
        painter.setFont(theme.font(font_size or self.style.font_size))
        tag = grid.tags.get(cell, "")
        painter.drawText(box.adjusted(0, 0, -theme.px(6) * bool(tag), 0), Qt.AlignmentFlag.AlignCenter, text)
        if tag:
            painter.setPen(theme.color(_TAG_INKS.get(tag, "ink")))
            painter.setFont(theme.font(9.5, bold=True))
            corner = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight
            painter.drawText(box.adjusted(0, 1, -theme.px(3), 0), corner, tag)

    def _draw_heat_map(self, painter: QPainter, grid: MatrixGrid, lit: Mask) -> None:
        theme, box = self._theme, self.boxes[grid]
        image = to_image(signed_pixels(theme, grid.shades[::-1], 0.9))
        # Each cell is enlarged here, since some viewers of SVG and PDF would blur a small picture.
        size = (box.size() * 2).toSize()
        is_finer = image.width() > size.width() or image.height() > size.height()
        modes = Qt.TransformationMode
        painter.drawImage(
            box, image.scaled(size, mode=modes.SmoothTransformation if is_finer else modes.FastTransformation)
        )
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(theme.color("ink"), theme.px(1.5)))
        rows, columns = (np.flatnonzero(lit.any(axis=axis)).tolist() for axis in (1, 0))
        if rows and lit[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].all():
            corners = self.cell_box(grid, (rows[0], columns[0])), self.cell_box(grid, (rows[-1], columns[-1]))
            painter.drawRect((corners[0] | corners[1]).adjusted(-1, -1, 1, 1))
        else:
            for row, column in np.argwhere(lit)[:MOST_WRITTEN_CELLS].tolist():
                painter.drawRect(self.cell_box(grid, (row, column)))

    def _draw_frame(self, painter: QPainter, grid: MatrixGrid, box: QRectF) -> None:
        theme, px = self._theme, self._theme.px
        for edge, inward in ((box.left() - px(4), px(_BRACKET)), (box.right() + px(4), -px(_BRACKET))):
            path = QPainterPath(QPointF(edge + inward, box.top() - 2))
            for corner in (
                (edge, box.top() - 2),
                (edge, box.bottom() + 2),
                (edge + inward, box.bottom() + 2),
            ):
                path.lineTo(*corner)
            painter.strokePath(path, QPen(theme.color("ink"), 1.4 * theme.scale))
        self._draw_math(painter, grid.name, QPointF(box.center().x(), box.top() - px(_LABEL_HEIGHT) / 2))
        painter.setFont(theme.font(11))
        painter.setPen(theme.color("muted"))
        under = QRectF(box.left(), box.bottom() + px(3), box.width(), px(_SHAPE_HEIGHT - 3))
        painter.drawText(
            under, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, self._shape_text(grid)
        )

    def draw_lens(self, painter: QPainter, grid: MatrixGrid, cell: Cell, within: QRectF) -> None:
        """Open a heat map around one cell: its neighbors with their numbers, and their rows and columns."""
        theme, px, center = self._theme, self._theme.px, Qt.AlignmentFlag.AlignCenter
        rows, columns = (
            range(first := min(max(at - _LENS // 2, 0), max(count - _LENS, 0)), min(first + _LENS, count))
            for at, count in zip(cell, grid.values.shape, strict=True)
        )
        texts = [grid.text((row, column), max(self.style.digits, 3)) for row in rows for column in columns]
        size = QSizeF(max(map(QFontMetricsF(theme.font(12)).horizontalAdvance, texts)) + px(14), px(21))
        head = QPointF(px(38), px(20))
        lens = QRectF(
            0, 0, head.x() + len(columns) * size.width() + px(6), head.y() + len(rows) * size.height() + px(6)
        )
        # It stands beside the pointer, so that it hides neither the cell nor the way to the next one.
        spot = self.cell_box(grid, cell).center()
        left = (
            spot.x() + px(22)
            if spot.x() + px(22) + lens.width() <= within.right()
            else spot.x() - px(22) - lens.width()
        )
        lens.moveTo(left, max(min(spot.y() + px(10), within.bottom() - lens.height()), within.top()))
        painter.setPen(QPen(theme.color("muted"), theme.scale))
        painter.setBrush(theme.color("card"))
        painter.drawRoundedRect(lens, px(7), px(7))
        for down, row in enumerate(rows):
            for across, column in enumerate(columns):
                box = QRectF(
                    lens.topLeft() + head + QPointF(across * size.width(), down * size.height()), size
                )
                self._draw_cell(painter, grid, (row, column), box, (row, column) == cell, 12)
                painter.setFont(theme.font(10.5))
                painter.setPen(theme.color("muted"))
                if not down:
                    painter.drawText(box.translated(0, 2 - head.y()), center, str(column + 1))
                if not across:
                    painter.drawText(
                        QRectF(lens.left(), box.top(), head.x(), box.height()), center, str(row + 1)
                    )
