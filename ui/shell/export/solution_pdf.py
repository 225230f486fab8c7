"""A worked solution on A4 pages, below the network's graph. Safe to run off the GUI thread."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from PySide6.QtCore import QByteArray, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgRenderer

from playground.progress import Progress

from ...figures.explanation import Explanation
from ...figures.matrix_layout import MatrixGrid, MatrixLayout, Token
from ...panels.formula_card import math_lines
from ...widgets.formula import typeset
from ...widgets.math_lines import MathLine, Typesetting
from .sheet import open_buffer, pdf_writer
from .solution import MatrixSection, Section, Solution, Table
from .words import PAPER

_MARGIN = 60
_MATH_SIZE = 14
# A heading stays with its formula and first row.
_ROOM_FOR_A_START = 130
_BETWEEN_FORMULAS, _MOST_ON_A_LINE = r",\qquad ", 4
# Grids are laid out as for a screen, and printed smaller.
_GRID_SCALE = 0.72
# A piece of a large matrix has this many rows, and about this many characters in each.
_ROWS_IN_A_PIECE, _CHARACTERS_ACROSS = 20, 120
_TABLE_ROW, _COLUMN_WIDTH = 24, 120


class Pages:
    def __init__(self, writer: QPdfWriter, painter: QPainter, footer: str = "") -> None:
        """The `footer` stands before the number of each page."""
        self._writer, self._painter, self._footer = writer, painter, footer
        self._width, self._bottom = writer.width() - 2 * _MARGIN, writer.height() - _MARGIN
        self._y, self._page = float(_MARGIN), 1
        self._number_page()

    def _number_page(self) -> None:
        self._painter.setFont(PAPER.font(10))
        self._painter.setPen(PAPER.color("muted"))
        footer = QRectF(_MARGIN, self._bottom, self._width, _MARGIN)
        self._painter.drawText(footer, Qt.AlignmentFlag.AlignCenter, f"{self._footer}{self._page}")

    def make_room(self, height: float) -> None:
        if self._y + height > self._bottom and self._y > _MARGIN:
            self._writer.newPage()
            self._y, self._page = _MARGIN, self._page + 1
            self._number_page()

    def take(self, height: float, gap: float) -> QRectF:
        self.make_room(height)
        self._y += height + gap
        return QRectF(_MARGIN, self._y - height - gap, self._width, height)

    def write(self, text: str, size: float, ink: str = "ink") -> None:
        font, wrap = PAPER.font(size, bold=ink == "ink"), int(Qt.TextFlag.TextWordWrap)
        self._painter.setFont(font)
        place = self.take(self._painter.boundingRect(QRectF(0, 0, self._width, 0), wrap, text).height(), 3)
        self._painter.setFont(font)
        self._painter.setPen(PAPER.color(ink))
        self._painter.drawText(place, wrap, text)

    def picture(self, svg: bytes) -> None:
        renderer = QSvgRenderer(QByteArray(svg))
        size: QSizeF = renderer.viewBoxF().size()
        size *= min(1.0, self._width / size.width(), 0.8 * self._bottom / size.height())
        renderer.render(self._painter, QRectF(self.take(size.height(), 6).topLeft(), size))

    def _set(self, setting: Typesetting) -> None:
        for strip in setting.strips():
            place = self.take(strip.height(), 0)
            self._painter.save()
            self._painter.translate(place.left(), place.top() - strip.top())
            setting.draw(self._painter, strip)
            self._painter.restore()

    def _laid_out(self, equations: list[list[Token]], digits: int) -> MatrixLayout | None:
        """None if they do not fit a page with all their numbers written out."""
        room = QSizeF(self._width / _GRID_SCALE, (self._bottom - _MARGIN - _ROOM_FOR_A_START) / _GRID_SCALE)
        layout = MatrixLayout(PAPER, equations, digits, room, keeps_digits=True)
        return layout if all(map(layout.is_written, layout.grids)) else None

    def _blocks(self, section: MatrixSection) -> Iterator[MatrixLayout | Typesetting]:
        """An equation that is too large is written in symbols, and its matrices follow piece by piece."""
        if whole := self._laid_out([line.tokens for line in section.lines], section.digits):
            yield whole
            return
        for line in section.lines:
            if layout := self._laid_out([line.tokens], section.digits):
                yield layout
                continue
            yield Typesetting(PAPER, [MathLine(line.symbols)], self._width, _MATH_SIZE + 2)
            for grid in (token for token in line.tokens if isinstance(token, MatrixGrid)):
                yield from self._pieces(grid, section.digits)

    def _pieces(self, grid: MatrixGrid, digits: int) -> Iterator[MatrixLayout]:
        (rows, columns), across = grid.values.shape, _CHARACTERS_ACROSS // (digits + 8)
        for top, left in product(range(0, rows, _ROWS_IN_A_PIECE), range(0, columns, across)):
            values = grid.values[top : top + _ROWS_IN_A_PIECE, left : left + across]
            name = grid.name
            if values.shape != grid.values.shape:
                name += f" [{top + 1}…{top + len(values)}, {left + 1}…{left + values.shape[1]}]"
            layout = self._laid_out([[replace(grid, name=name, values=values)]], digits)
            assert layout is not None
            yield layout

    def _grids(self, layout: MatrixLayout) -> None:
        place = self.take(_GRID_SCALE * layout.height, 4)
        self._painter.save()
        self._painter.translate(place.topLeft())
        self._painter.scale(_GRID_SCALE, _GRID_SCALE)
        layout.draw(self._painter)
        self._painter.restore()

    def _table(self, table: Table) -> None:
        """The numbers stand to the right of their columns, and each page has the headings."""
        painter, page, width = self._painter, 0, min(self._width / len(table.headings), _COLUMN_WIDTH)
        for row in table.rows:
            self.make_room(_TABLE_ROW * (1 + (page != self._page)))
            if page != self._page:
                place, page = self.take(_TABLE_ROW, 0), self._page
                painter.setFont(PAPER.font(11, bold=True))
                painter.setPen(PAPER.color("ink"))
                for number, heading in enumerate(table.headings):
                    side = Qt.AlignmentFlag.AlignRight if number else Qt.AlignmentFlag.AlignLeft
                    cell = QRectF(place.left() + number * width, place.top(), width, _TABLE_ROW)
                    painter.drawText(cell, side | Qt.AlignmentFlag.AlignVCenter, heading)
            place = self.take(_TABLE_ROW, 0)
            painter.setPen(PAPER.color("border"))
            painter.drawLine(place.topLeft(), place.topLeft() + QPointF(len(row) * width, 0))
            for number, math in enumerate(row):
                setting = Typesetting(PAPER, [MathLine(math.html)], self._width, _MATH_SIZE)
                painter.save()
                painter.translate(
                    place.left() + bool(number) * ((number + 1) * width - setting.width), place.top() + 1
                )
                setting.draw(painter, QRectF(0, 0, width, _TABLE_ROW))
                painter.restore()

    def section(self, section: Section) -> None:
        self._y += 12
        blocks = list(self._blocks(section)) if isinstance(section, MatrixSection) else []
        start = (
            _GRID_SCALE * blocks[0].height + 50 + 45 * bool(getattr(section, "symbols", "")) if blocks else 0
        )
        if isinstance(section, Table) and len(section.rows) <= _ROWS_IN_A_PIECE:
            start = _TABLE_ROW * (len(section.rows) + 3)
        self.make_room(max(_ROOM_FOR_A_START, start))
        self.write(section.title, 12.5)
        if section.sentence:
            self.write(section.sentence, 10.5, "muted")
        if isinstance(section, Table):
            self._table(section)
            return
        for line in _lines_of(section.symbols):
            self._y += 3
            self.picture(typeset(line, PAPER.hex("ink"), _MATH_SIZE + 1))
        if isinstance(section, Explanation):
            self._set(
                Typesetting(PAPER, math_lines(PAPER, section, 0, with_checks=True), self._width, _MATH_SIZE)
            )
        for block in blocks:
            self._grids(block) if isinstance(block, MatrixLayout) else self._set(block)


def _lines_of(symbols: str) -> list[str]:
    """Many formulas on one line would have to shrink until they could not be read."""
    formulas = symbols.split(_BETWEEN_FORMULAS) if symbols else []
    count = _MOST_ON_A_LINE if len(formulas) <= _MOST_ON_A_LINE else _MOST_ON_A_LINE - 1
    return [_BETWEEN_FORMULAS.join(formulas[n : n + count]) for n in range(0, len(formulas), count)]


def pdf(solution: Solution, graph_svg: bytes, progress: Progress) -> bytes:
    buffer = open_buffer()
    writer = pdf_writer(buffer, QPageSize(QPageSize.PageSizeId.A4), solution.title)
    with QPainter(writer) as painter:
        pages = Pages(writer, painter)
        pages.write(solution.title, 20)
        pages.write(solution.setting, 11, "muted")
        pages.picture(graph_svg)
        for number, section in enumerate(solution.sections):
            progress(number / len(solution.sections))
            pages.section(section)
    return bytes(buffer.data().data())
