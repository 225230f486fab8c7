"""A matrix to type into, between brackets and with the names of its rows and columns."""

import math
from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QGridLayout, QLayout, QLineEdit, QMenu, QWidget

from playground.course.worked_example import Cell, Grid, WorkedExample
from playground.messages import Refusal

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures.notation import Math
from ...widgets.controls import column, label, row
from ...widgets.math_lines import MathLine, Typesetting
from .symbols import Symbols


class MathLabel(QWidget):
    """One short formula, which takes just the room that it needs."""

    def __init__(self, theme: Theme, math_: Math, size: float = 16) -> None:
        super().__init__()
        self._theme, self._size = theme, size
        self.show_math(math_)

    def show_math(self, math_: Math) -> None:
        self._set = Typesetting(self._theme, [MathLine(math_.html)], math.inf, self._size)
        self.setFixedSize(math.ceil(next(self._set.strips()).width()) + 2, math.ceil(self._set.height))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._set.draw(painter, QRectF(self.rect()))


class CellField(QLineEdit):
    """Typing replaces what it holds. Without the focus, a long expression gives way to its value."""

    focused = Signal(object)
    paste_asked = Signal(object)
    # The cell above or below.
    move_asked = Signal(object)

    def __init__(self, theme: Theme, example: WorkedExample, cell: Cell) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignCenter)
        self._example, self.cell = example, cell
        self._is_clicked_into = False
        self.setProperty("look", "cell")
        self.setFixedWidth(theme.px(80))
        self.textEdited.connect(self._keep)

    def _keep(self, text: str) -> None:
        self._example.entries[self.cell] = text

    def show_entry(self) -> None:
        text, is_wrong = self._example.entries.get(self.cell, ""), False
        try:
            value = self._example.value(self.cell)
        except Refusal:
            is_wrong = bool(text.strip())
        else:
            forms = (text, *(f"≈{short(value, digits)}" for digits in (4, 3, 2)))
            fitting = (
                form for form in forms if self.fontMetrics().horizontalAdvance(form) < self.width() - 8
            )
            text = text if self.hasFocus() else next(fitting, text)
        self.setText(text)
        self.setCursorPosition(0)
        if is_wrong != bool(self.property("wrong")):
            self.setProperty("wrong", is_wrong)
            self.style().polish(self)
        if self.hasFocus():
            self.selectAll()

    def _is_only_a_pause(self, event: QFocusEvent) -> bool:
        """The user may look at the book in another window in the middle of an expression."""
        return event.reason() in (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if not self._is_only_a_pause(event) or self.text() != self._example.entries.get(self.cell, ""):
            self.show_entry()
        self._is_clicked_into = event.reason() == Qt.FocusReason.MouseFocusReason
        if not self._is_only_a_pause(event):
            self.focused.emit(self.cell)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if not self._is_only_a_pause(event):
            self.show_entry()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The first click leaves the entry selected, and the second places the cursor."""
        if not self._is_clicked_into:
            super().mousePressEvent(event)
        self._is_clicked_into = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste_asked.emit(self.cell)
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self.move_asked.emit(self.cell._replace(row=self.cell.row + step))
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Qt's own menu would paste a whole matrix into this one cell."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(tr("Paste a number or a matrix"), lambda: self.paste_asked.emit(self.cell))
        menu.popup(event.globalPos())


class MatrixGrid(QWidget):
    def __init__(
        self,
        theme: Theme,
        example: WorkedExample,
        symbols: Symbols,
        grid: Grid,
        make_field: Callable[[Cell], CellField],
    ) -> None:
        super().__init__()
        self._theme, px, (rows, columns) = theme, theme.px, example.shape(grid)
        # Columns 1 and the last are left empty for the brackets.
        table = QGridLayout()
        table.setSpacing(px(3))
        table.setRowMinimumHeight(0, px(28))
        for place in (1, columns + 2):
            table.setColumnMinimumWidth(place, px(7))
        self._fields = [make_field(cell) for cell in example.cells_of(grid)]
        for field in self._fields:
            table.addWidget(field, field.cell.row + 1, field.cell.column + 2)

        def named(word: str, name: Math) -> QLayout:
            return row(None, label(word, "muted"), MathLabel(theme, name), None, spacing=px(3))

        for number in range(rows if grid.kind != "biases" else 0):
            word = tr("to") if grid.kind == "weights" else ""
            table.addLayout(named(word, symbols.row(grid, number)), number + 1, 0)
        for number in range(columns):
            if grid.kind == "biases":
                heading: QLayout = row(None, label(tr("bias"), "muted"), None, spacing=0)
            elif grid.kind == "weights":
                heading = named(tr("from"), symbols.notation.activity(grid.layer - 1, number))
            else:
                heading = row(
                    None, label(tr("example {number}", number=number + 1), "muted"), None, spacing=0
                )
            table.addLayout(heading, 0, number + 2)
        name, shape = MathLabel(theme, symbols.matrix(grid), 18), label(f"{rows} × {columns}", "muted")
        table.addLayout(row(None, name, shape, None), rows + 1, 2, 1, columns)
        self.setLayout(column(row(table, None, spacing=0), None, spacing=0))

    def paintEvent(self, event: QPaintEvent) -> None:
        reach = self._theme.px(5)
        box = QRectF(self._fields[0].geometry() | self._fields[-1].geometry()).adjusted(-reach, -2, reach, 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self._theme.color("ink"), 1.5))
            for x, tip in ((box.left(), reach), (box.right(), -reach)):
                corners = ((x + tip, box.top()), (x, box.top()), (x, box.bottom()), (x + tip, box.bottom()))
                painter.drawPolyline([QPointF(*corner) for corner in corners])
