"""A worked solution on A4 pages, below the network's graph. Safe to run off the GUI thread."""

from PySide6.QtCore import QByteArray, QRectF, QSizeF, Qt
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgRenderer

from playground.progress import Progress

from ...figures.explanation import Explanation
from ...panels.formula_card import math_lines
from ...widgets.formula import typeset
from ...widgets.math_lines import Typesetting
from .sheet import PAPER, open_buffer, pdf_writer
from .solution import Solution

_MARGIN = 60
_MATH_SIZE = 14
# A heading stays with its formula and first row.
_ROOM_FOR_A_START = 130


class _Pages:
    def __init__(self, writer: QPdfWriter, painter: QPainter) -> None:
        self._writer, self._painter = writer, painter
        self._width, self._bottom = writer.width() - 2 * _MARGIN, writer.height() - _MARGIN
        self._y, self._page = float(_MARGIN), 1
        self._number_page()

    def _number_page(self) -> None:
        self._painter.setFont(PAPER.font(10))
        self._painter.setPen(PAPER.color("muted"))
        footer = QRectF(_MARGIN, self._bottom, self._width, _MARGIN)
        self._painter.drawText(footer, Qt.AlignmentFlag.AlignCenter, str(self._page))

    def _make_room(self, height: float) -> None:
        if self._y + height > self._bottom and self._y > _MARGIN:
            self._writer.newPage()
            self._y, self._page = _MARGIN, self._page + 1
            self._number_page()

    def _take(self, height: float, gap: float) -> QRectF:
        self._make_room(height)
        self._y += height + gap
        return QRectF(_MARGIN, self._y - height - gap, self._width, height)

    def write(self, text: str, size: float, ink: str = "ink") -> None:
        font, wrap = PAPER.font(size, bold=ink == "ink"), int(Qt.TextFlag.TextWordWrap)
        self._painter.setFont(font)
        place = self._take(self._painter.boundingRect(QRectF(0, 0, self._width, 0), wrap, text).height(), 3)
        self._painter.setFont(font)
        self._painter.setPen(PAPER.color(ink))
        self._painter.drawText(place, wrap, text)

    def picture(self, svg: bytes) -> None:
        renderer = QSvgRenderer(QByteArray(svg))
        size: QSizeF = renderer.viewBoxF().size()
        size *= min(1.0, self._width / size.width(), 0.8 * self._bottom / size.height())
        renderer.render(self._painter, QRectF(self._take(size.height(), 6).topLeft(), size))

    def section(self, section: Explanation) -> None:
        self._y += 12
        self._make_room(_ROOM_FOR_A_START)
        self.write(section.title, 12.5)
        if section.sentence:
            self.write(section.sentence, 10.5, "muted")
        if section.symbols:
            self._y += 3
            self.picture(typeset(section.symbols, PAPER.hex("ink"), _MATH_SIZE + 1))
        setting = Typesetting(PAPER, math_lines(PAPER, section, 0, with_checks=True), self._width, _MATH_SIZE)
        for strip in setting.strips():
            place = self._take(strip.height(), 0)
            self._painter.save()
            self._painter.translate(place.left(), place.top() - strip.top())
            setting.draw(self._painter, strip)
            self._painter.restore()


def pdf(solution: Solution, graph_svg: bytes, progress: Progress) -> bytes:
    buffer = open_buffer()
    writer = pdf_writer(buffer, QPageSize(QPageSize.PageSizeId.A4), solution.title)
    with QPainter(writer) as painter:
        pages = _Pages(writer, painter)
        pages.write(solution.title, 20)
        pages.write(solution.setting, 11, "muted")
        pages.picture(graph_svg)
        for number, section in enumerate(solution.sections):
            progress(number / len(solution.sections))
            pages.section(section)
    return bytes(buffer.data().data())
