"""One step as grids of numbers. Pointing at a cell lights what it is made of, and writes out its sum."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent

from playground.arrays import Mask
from playground.course.practice.matrix_questions import Blank
from playground.course.practice.quiz import Quiz
from playground.files.spreadsheet import Columns
from playground.network.links import Link
from playground.topics.backprop.matrix_algebra import Cell, Equation, Matrix
from playground.topics.backprop.matrix_steps import MatrixStep, chosen_part

from ....base.text import tr
from ....base.theme import Theme
from ....figures.explanation import Writer
from ....figures.figure import Figure
from ....figures.matrix_layout import RIGHT, WRONG, MatrixGrid, MatrixLayout
from ....figures.notation import Notation
from ....runtime.frame import Frame
from ....widgets.key_pointer import KeepsArrows, arrow_steps
from ....widgets.math_lines import MathLine, Typesetting
from ..options import BackpropOptions
from .cell_wording import CellWording
from .part_wording import part_sentence, part_title
from .question_wording import prompt_of, question_rows
from .step_grids import StepGrids
from .step_wording import notes_on

_SUM_HEIGHT, _QUESTION_HEIGHT, _GAP = 50, 58, 4
# The sum is written with as many terms, and in as large a type, as fit on one line.
_SUM_STYLES = ((12, 19), (12, 17), (8, 17), (5, 17), (5, 15), (3, 15), (2, 13))
_LONG_NOTES = 100
_PAPER_ROOM = QSizeF(1100, 520)
_NARROWER_PAPERS = (620, 770, 930)


class Pointed(NamedTuple):
    grid: MatrixGrid
    cell: Cell


def shown_step(frame: Frame) -> MatrixStep:
    """The part of the stop that is on show."""
    step: MatrixStep = frame.reading
    return step.only(chosen_part([*step.parts], frame.options[BackpropOptions].part, frame.options.stop))


class MatricesFigure(Figure):
    name = "matrices"
    # The links that the sum on show is about, or None if it is about none.
    lit = Signal(object)
    # A cell was clicked: the stop at which the reading by neuron works it out, and its example's column.
    chosen = Signal(object, int)
    resized = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        KeepsArrows(self)
        # The cell under the pointer, and the cell of a result whose sum is on show.
        self.pointed: Pointed | None = None
        self.selected: tuple[Equation, Cell] | None = None
        self._layout: tuple[QSizeF, MatrixLayout] | None = None
        self._sum: tuple[object, MathLine, Typesetting] | None = None
        self._quiz: Quiz | None = None
        # In practice, the place that is being asked for.
        self._asked: Blank | None = None

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        walk, options, theme = frame.walk, frame.options, self.theme
        self.step = shown_step(frame)
        colors = {tone: theme.hex(tone) for tone in ("forward", "backward", "muted")}
        notation = Notation(frame.project, options.letters, options.digits, colors)
        self._digits, self._words = options.digits, CellWording(walk, self.step, notation)
        self._notation, self._quiz, self._asked = (
            notation,
            frame.quiz,
            frame.quiz.blank if frame.quiz else None,
        )
        self.shown = StepGrids(self.step, notation, frame.quiz)
        self.matrices = self.shown.matrices
        self._layout = self._sum = self.pointed = None
        writer = Writer(walk, notation, False)
        self.title, self.subtitle = (
            part_title(writer, self.step),
            prompt_of(self._asked) if self._asked else part_sentence(writer, self.step),
        )
        tags = (tag for grid in self.matrices for tag in grid.tags.values() if tag not in (RIGHT, WRONG))
        self.caption = notes_on(self.step, self.matrices.values(), tags)
        invitation = tr("Point at any cell: its row, its column and its links light up.")
        self.hint = (
            self.caption
            if self._asked or len(self.caption) > _LONG_NOTES
            else f"{self.caption} {invitation}".strip()
        )
        result, cell = self.step.cell_of(options.stop)
        if self._asked and self._asked.stop:
            result, cell = self._asked.matrix, self._asked.cell
        self._resting = next(each for each in self.step.equations if each.result is result), cell
        self._select(*self._resting)

    # Layout

    @property
    def _foot(self) -> int:
        """The height of the strip with the sum, or with the question."""
        return self.theme.px(_QUESTION_HEIGHT if self._quiz else _SUM_HEIGHT)

    def _fitted(self, room: QSizeF) -> MatrixLayout:
        grids = QSizeF(room.width(), room.height() - self._foot - self.theme.px(_GAP))
        return MatrixLayout(self.theme, self.shown.lines, self._digits, grids, keeps_digits=bool(self._quiz))

    def wanted_height(self, room: QSizeF) -> int:
        """The height that the best layout within this room takes."""
        self._layout = None
        return round(self._fitted(room).height) + self._foot + self.theme.px(_GAP) + 1

    @property
    def grids(self) -> MatrixLayout:
        if self._layout is None or self._layout[0] != QSizeF(self.size()):
            self._layout = QSizeF(self.size()), self._fitted(QSizeF(self.size()))
        return self._layout[1]

    @property
    def _origin(self) -> QPointF:
        """The grids stand in the middle of the room above the sum."""
        spare = self.height() - self._foot - self.theme.px(_GAP) - self.grids.height
        return QPointF(0, max(round(spare / 2), 0))

    def place_of(self, matrix: Matrix, cell: Cell) -> QPointF:
        return self.grids.cell_box(self.shown.grid_of(matrix), cell).center() + self._origin

    @property
    def asked_box(self) -> QRect:
        """Where the answer belongs. It is empty if nothing is asked."""
        if self._asked is None:
            return QRect()
        box = self.grids.cell_box(self.shown.grid_of(self._asked.matrix), self._asked.cell)
        # A cell of a heat map is too small to type in.
        place = QRectF(0, 0, max(box.width(), self.theme.px(56)), max(box.height(), self.theme.px(22)))
        place.moveCenter(box.center() + self._origin)
        return place.toRect()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self.is_blank:
            self.resized.emit()

    def paper_size(self) -> QSize:
        return QSize(round(_PAPER_ROOM.width()), self.wanted_height(_PAPER_ROOM))

    def least_paper_size(self) -> QSize:
        """The narrowest paper on which the matrices are written just as on the usual one."""
        usual = self._fitted(_PAPER_ROOM)
        for width in _NARROWER_PAPERS:
            narrow = self._fitted(QSizeF(width, _PAPER_ROOM.height()))
            if (narrow.style, narrow.height) == (usual.style, usual.height):
                return QSize(width, self.paper_size().height())
        return self.paper_size()

    # Pointing

    def lit_cells(self) -> dict[Matrix, Mask]:
        assert self.selected is not None
        (result, expression), cell = self.selected
        masks = dict[Matrix, Mask]()
        if self._quiz and self._asked and not (self._asked.stop and self._quiz.attempt.hints):
            return masks  # Which cells go into an entry is the first hint.
        for matrix, cells in ((result, cell), *(expression.reads(cell) if expression else ())):
            masks.setdefault(matrix, np.zeros(matrix.values.shape, bool))[cells] = True
        return masks

    def _select(self, equation: Equation, cell: Cell) -> None:
        self.selected = equation, cell
        links: list[Link] = [
            self.step.link_at(matrix, (row, column))
            for matrix, mask in self.lit_cells().items()
            if matrix.source is not None
            for row, column in np.argwhere(mask).tolist()
        ]
        self.lit.emit(frozenset(links) or None)
        self.update()

    def _point_at(self, pointed: Pointed | None) -> None:
        """A cell of an operand stands for a cell of the result into which it goes."""
        self.pointed = pointed
        if pointed is None or self._asked:
            self._select(*self._resting)
            return
        matrix, equations = self.matrices[pointed.grid], self.step.equations
        if own := next((each for each in equations if each.result is matrix), None):
            self._select(own, pointed.cell)
            return
        assert self.selected is not None
        for equation in equations:
            near = self.selected[1] if equation is self.selected[0] else (0, 0)
            if cell := equation.expression and equation.expression.reached(matrix, pointed.cell, near):
                self._select(equation, cell)
                return
        self.update()

    def words_at(self, place: QPointF) -> str:
        found = self.grids.cell_at(place - self._origin)
        self._point_at(Pointed(*found) if found else None)
        return self._read_out()

    def _read_out(self) -> str:
        if self.pointed is None:
            return ""
        grid, cell = self.pointed
        if grid.is_veil or (grid.hidden is not None and grid.hidden[cell]):
            return tr("This is still to be worked out.")
        return self._words.read_out(self.matrices[grid], cell)

    def _choose(self) -> None:
        if self._asked:
            return
        assert self.selected is not None
        (result, _), cell = self.selected
        has_examples = result.source is None and result.role != "mean_error" and result.over != "examples"
        self.chosen.emit(
            self.step.stop_at(result, cell), result.place(cell)[1] if has_examples else self.step.trace.column
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.is_blank:
            self.move_pointer(event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if self.pointed:
            self._choose()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        if not self.is_blank:
            self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if steps := arrow_steps(event):
            self._point_at(self._moved(*steps))
            self.hovered.emit(self._read_out())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose()
        else:
            event.ignore()

    def _moved(self, right: int, up: int) -> Pointed:
        """Beyond the edge of one grid lies the next."""
        assert self.selected is not None
        grids, result = list(self.matrices), self.selected[0].result
        grid, (row, column) = self.pointed or (
            self.shown.grid_of(result),
            (0, 0) if self._asked else self.selected[1],
        )
        column += right
        if not 0 <= column < grid.values.shape[1] and 0 <= (
            place := grids.index(grid) + (1 if right > 0 else -1)
        ) < len(grids):
            grid = grids[place]
            column = 0 if right > 0 else grid.values.shape[1]
        rows, columns = grid.values.shape
        return Pointed(grid, (min(max(row - up, 0), rows - 1), min(max(column, 0), columns - 1)))

    # Drawing

    def _sum_at(self, width: float) -> tuple[MathLine, Typesetting]:
        assert self.selected is not None
        key = self.selected[0].result, self.selected[1], width
        if self._sum is None or self._sum[0] != key:
            for terms, size in _SUM_STYLES[bool(self._asked) :]:
                if self._quiz and self._asked:
                    rows = question_rows(self._quiz, self.step, self._notation, terms)
                else:
                    rows = [self._words.working(*self.selected, terms)]
                lines = [MathLine(row.math.html, row.remark) for row in rows]
                setting = Typesetting(self.theme, lines, width, size)
                if len(list(setting.strips())) == len(lines):
                    break
            self._sum = key, lines[-1], setting
        return self._sum[1:]

    @property
    def sum_shown(self) -> MathLine:
        return self._sum_at(self._sum_box.width() - self.theme.px(28))[0]

    @property
    def _sum_box(self) -> QRectF:
        height = self._foot
        return QRectF(0, self.height() - height, self.width(), height)

    def _draw_sum(self, painter: QPainter) -> None:
        assert self.selected is not None
        theme, px, box = self.theme, self.theme.px, self._sum_box
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.color("ground"))
        painter.drawRoundedRect(box, px(8), px(8))
        subject = "" if self._asked else self._words.subject(self.selected[0].result, self.selected[1])
        painter.setFont(font := theme.font(11))
        painter.setPen(theme.color("muted"))
        shown = QFontMetricsF(font).elidedText(subject, Qt.TextElideMode.ElideRight, box.width() - px(28))
        painter.drawText(box.topLeft() + QPointF(px(14), px(14)), shown)
        _, setting = self._sum_at(box.width() - px(28))
        painter.save()
        painter.translate(px(14), box.center().y() + px(7) * bool(subject) - setting.height / 2)
        setting.draw(painter, QRectF(0, -box.height(), box.width(), 4 * box.height()))
        painter.restore()

    def draw(self, painter: QPainter) -> None:
        masks = self.lit_cells()
        painter.save()
        painter.translate(self._origin)
        self.grids.draw(
            painter, {grid: masks[matrix] for grid, matrix in self.matrices.items() if matrix in masks}
        )
        painter.restore()
        self._draw_sum(painter)
        if self.pointed and not self.grids.is_written(self.pointed.grid):
            painter.translate(self._origin)
            room = QRectF(0, 0, self.width(), self._sum_box.top()).translated(-self._origin)
            self.grids.draw_lens(painter, *self.pointed, room)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.is_blank:
            with QPainter(self) as painter:
                self.draw(painter)

    def numbers(self) -> Columns:
        return self.shown.numbers()
