"""A student's sheet and its solution as PDF, and the writing of a whole homework."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPageSize, QPainter, QPen

from playground.course.homework.plan import Plan
from playground.course.homework.sheets import Homework, set_homework
from playground.course.practice.record import DIGITS
from playground.files.homework.folder import require_room, write_homework
from playground.messages import Refusal
from playground.progress import Progress, checkpoint, portion

from ...base import fonts
from ...base.book import following_here
from ...base.language import CHINESE, speaking_here
from ...base.text import tr
from ...figures.matrix_layout import cell_text
from ...figures.notation import Math
from ...widgets.formula import math_font_family
from ...widgets.math_lines import MathLine, Typesetting
from ..export import matrix_solution, solution
from ..export.sheet import open_buffer, pdf_writer
from ..export.solution_pdf import Pages
from ..export.words import PAPER
from ..worked.sketch import draw_sketch
from .form import Block, Form, Part, form_of

_BOX = QSizeF(100, 38)
_MATH_SIZE, _GAP, _BRACKET, _BETWEEN_BOXES = 16, 18, 8, 4
_SKETCH_ROW, _FOOTER_NAME_WIDTH, _ROOM_FOR_A_HEADING = 48, 420, 60
# The names of single numbers take this much room at least, so that their boxes line up.
_LEAST_NAME_WIDTH = 84
_TOP_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop


def _typeset(math_: Math) -> Typesetting:
    return Typesetting(PAPER, [MathLine(math_.html)], math.inf, _MATH_SIZE)


@lru_cache(maxsize=512)
def _width_of(name: Math) -> float:
    """Every sheet of a class has the same names."""
    return _typeset(name).width


def _size_of(block: Block) -> QSizeF:
    name = max(_width_of(block.name), 0 if block.is_matrix else _LEAST_NAME_WIDTH)
    boxes = len(block.rows[0]) * (_BOX.width() + _BETWEEN_BOXES) - _BETWEEN_BOXES
    height = len(block.rows) * (_BOX.height() + _BETWEEN_BOXES) - _BETWEEN_BOXES
    return QSizeF(name + 6 + boxes + 2 * _BRACKET * block.is_matrix, height)


class _SheetPages(Pages):
    def heading(self, title: str, form: Form, number: int) -> None:
        self.write(title, 20)
        words, font = (
            tr("Sheet {number}: {student}", number=number, student=form.student),
            PAPER.font(15, True),
        )
        # A name may be one long word.
        is_unbroken = max(map(QFontMetricsF(font).horizontalAdvance, words.split())) > self._width
        wrap = int(Qt.TextFlag.TextWrapAnywhere if is_unbroken else Qt.TextFlag.TextWordWrap)
        self._painter.setFont(font)
        height = self._painter.boundingRect(QRectF(0, 0, self._width, 0), wrap, words).height()
        self._painter.drawText(self.take(height, 6), wrap, words)
        self.write(form.setting, 11, "muted")
        area = self.take(_SKETCH_ROW * max(*form.notation.architecture.sizes, 2) + 8, 0)
        self._painter.save()
        draw_sketch(self._painter, PAPER, area, form.notation, ())
        self._painter.restore()

    def _put(self, math_: Math, left: float, middle: float) -> None:
        setting = _typeset(math_)
        self._painter.save()
        self._painter.translate(left, middle - setting.height / 2)
        setting.draw(self._painter, QRectF(0, 0, setting.width, setting.height))
        self._painter.restore()

    def _block(self, block: Block, area: QRectF, is_filled: bool) -> None:
        painter, step = self._painter, _BOX + QSizeF(_BETWEEN_BOXES, _BETWEEN_BOXES)
        right = area.right() - _BRACKET * block.is_matrix
        left = right - len(block.rows[0]) * step.width() + _BETWEEN_BOXES
        name_end = left - _BRACKET * block.is_matrix - 6
        self._put(block.name, name_end - _width_of(block.name), area.center().y())
        for row, items in enumerate(block.rows):
            for column, item in enumerate(items):
                box = QRectF(QPointF(left + column * step.width(), area.top() + row * step.height()), _BOX)
                painter.setPen(QPen(PAPER.color("faint"), 1))
                painter.drawRect(box)
                painter.setPen(PAPER.color("muted"))
                painter.setFont(PAPER.font(10))
                painter.drawText(box.adjusted(3, 1, 0, 0), _TOP_LEFT, item.id)
                if is_filled:
                    painter.setPen(PAPER.color("ink"))
                    painter.setFont(PAPER.font(14))
                    text = cell_text(item.question.answer, DIGITS)
                    painter.drawText(box.adjusted(0, 12, 0, 0), Qt.AlignmentFlag.AlignCenter, text)
        painter.setPen(QPen(PAPER.color("ink"), 1.2))
        for x, inward in ((left - _BRACKET, 4), (right + _BRACKET, -4)) if block.is_matrix else ():
            top, bottom = area.top() - 2, area.bottom() + 2
            corners = ((x + inward, top), (x, top), (x, bottom), (x + inward, bottom))
            painter.drawPolyline([QPointF(*corner) for corner in corners])

    def _lines(self, part: Part) -> Iterator[list[Block]]:
        for group in part.groups:
            line = list[Block]()
            for block in group:
                if (
                    line
                    and sum(_size_of(each).width() + _GAP for each in (*line, block)) - _GAP > self._width
                ):
                    yield line
                    line = []
                line.append(block)
            yield line

    def part(self, part: Part, is_filled: bool) -> None:
        lines = list(self._lines(part))
        heights = [max(_size_of(block).height() for block in line) for line in lines]
        self.take(0, 10)
        self.make_room(_ROOM_FOR_A_HEADING + heights[0] + 36 * bool(part.rule))
        self.write(part.title, 12.5)
        self.write(part.sentence, 10.5, "muted")
        if part.rule:
            area = self.take(32, 0)
            self._put(part.rule, area.left(), area.center().y())
        self.take(0, 4)
        for line, height in zip(lines, heights, strict=True):
            area = self.take(height, 14 if line[0].is_matrix else 7)
            for block in line:
                size = _size_of(block)
                corner = QPointF(area.left(), area.center().y() - size.height() / 2)
                self._block(block, QRectF(corner, size), is_filled)
                area.setLeft(area.left() + size.width() + _GAP)


def _pdf(form: Form, number: int, working: Sequence[solution.Section] | None) -> bytes:
    """With the `working` it is the solution, and its boxes are filled."""
    title = form.title if working is None else tr("{title}: solution", title=form.title)
    name = QFontMetricsF(PAPER.font(10)).elidedText(
        form.student, Qt.TextElideMode.ElideMiddle, _FOOTER_NAME_WIDTH
    )
    buffer = open_buffer()
    writer = pdf_writer(buffer, QPageSize(QPageSize.PageSizeId.A4), f"{title} – {form.student}")
    with QPainter(writer) as painter:
        pages = _SheetPages(writer, painter, f"{name}  ·  ")
        pages.heading(title, form, number)
        for section in form.givens:
            pages.section(section)
        for part in form.parts:
            pages.part(part, is_filled=working is not None)
        for section in working or ():
            checkpoint()
            pages.section(section)
    return bytes(buffer.data().data())


def _printed(homework: Homework, place: int) -> tuple[bytes, bytes]:
    form = form_of(homework.plan, homework.sheets[place])
    colors = {tone: PAPER.hex(tone) for tone in ("forward", "backward", "muted")}
    work_out = solution.work_out if homework.plan.form == "neuron" else matrix_solution.work_out
    working = work_out(form.walk, form.options, colors, lambda _: checkpoint()).sections
    # By neuron, the working starts with the weights, which the givens have shown.
    return _pdf(form, place + 1, None), _pdf(form, place + 1, working[homework.plan.form == "neuron" :])


def load_fonts(plan: Plan) -> None:
    """Call this on the GUI thread, before `make_homework`."""
    math_font_family()
    fonts.main_family()
    if fonts.chinese_family() is None and plan.language == CHINESE:
        raise Refusal(
            "Sheets in Chinese need a font with Chinese characters, and this computer has none. Install "
            "Noto Sans CJK SC."
        )


def make_homework(folder: Path, plan: Plan, names: Sequence[str], secret: str, progress: Progress) -> None:
    """It is safe to run off the GUI thread, and leaves the window's language and letters as they are."""
    require_room(folder)
    homework = set_homework(plan, names, secret, portion(progress, 0.0, 0.3))
    with speaking_here(plan.language), following_here(plan.letters):
        write_homework(folder, homework, lambda place: _printed(homework, place), portion(progress, 0.3, 1.0))
