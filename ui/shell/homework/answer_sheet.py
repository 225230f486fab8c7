"""The window in which a student answers homework. It marks nothing, and leads nowhere else."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QHideEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QPen,
    QShortcut,
)
from PySide6.QtWidgets import QDialog, QGridLayout, QLayout, QLineEdit, QStyle, QStyleOptionFrame, QWidget
from superqt import QFlowLayout

from playground.course.homework.items import Item
from playground.course.homework.marks import LONGEST_ANSWER, number_in
from playground.files.homework.sheet_file import AnswerSheet
from playground.files.project_file import SUFFIX

from ...base.book import following_here
from ...base.text import listed, tr
from ...base.theme import Theme
from ...widgets.controls import Line, button, column, label, panel, row, scrolling
from ..files.places import Places
from ..questions import Questions, Role
from ..worked.grids import MathLabel
from .form import Block, Form, Part, form_of
from .givens import Drawing, given_numbers
from .saving import Saving

_SIZE = QSize(1240, 690)
_GIVENS_WIDTH, _BOX_WIDTH, _LEAST_NAME_WIDTH = 430, 92, 92


class AnswerBox(QLineEdit):
    """Enter and the arrows up and down lead to the next box and the one before."""

    entered = Signal(object)

    def __init__(self, theme: Theme, item: Item, text: str) -> None:
        super().__init__(text, maxLength=LONGEST_ANSWER, alignment=Qt.AlignmentFlag.AlignCenter)
        self.item = item
        self.setAccessibleName(item.id)
        self.setProperty("look", "cell")
        self.setFixedWidth(theme.px(_BOX_WIDTH))
        # A Chinese input method would intercept the digits.
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, False)
        self.textEdited.connect(lambda: self._flag(False))
        self._flag(self.is_unreadable)

    @property
    def is_unreadable(self) -> bool:
        return bool(self.text().strip()) and number_in(self.text()) is None

    def _flag(self, is_unreadable: bool) -> None:
        if bool(self.property("wrong")) != is_unreadable:
            self.setProperty("wrong", is_unreadable)
            self.style().polish(self)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.entered.emit(self)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._flag(self.is_unreadable)

    def paintEvent(self, event: QPaintEvent) -> None:
        """An answer that is too long ends in …, since a piece of it would look like another answer."""
        room, metrics = self.contentsRect().adjusted(4, 0, -4, 0), self.fontMetrics()
        shown = metrics.elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
        if self.hasFocus() or shown == self.text():
            super().paintEvent(event)
            return
        option = QStyleOptionFrame()
        self.initStyleOption(option)
        with QPainter(self) as painter:
            self.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelLineEdit, option, painter, self)
            painter.drawText(room, self.alignment(), shown)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down, Qt.Key.Key_Up):
            self.focusNextPrevChild(event.key() != Qt.Key.Key_Up)
        else:
            super().keyPressEvent(event)


class _Brackets(QWidget):
    def __init__(self, theme: Theme, grid: QGridLayout) -> None:
        super().__init__()
        self._theme = theme
        grid.setContentsMargins(*[theme.px(each) for each in (9, 2, 9, 5)])
        self.setLayout(grid)

    def paintEvent(self, event: QPaintEvent) -> None:
        bottom, reach = self.height() - 1, self._theme.px(5)
        with QPainter(self) as painter:
            painter.setPen(QPen(self._theme.color("ink"), 1))
            for x, inward in ((0, reach), (self.width() - 1, -reach)):
                corners = ((x + inward, 0), (x, 0), (x, bottom), (x + inward, bottom))
                painter.drawPolyline([QPointF(*corner) for corner in corners])


class AnswerSheetWindow(QDialog):
    def __init__(
        self, theme: Theme, path: Path, sheet: AnswerSheet, settings: QSettings, parent: QWidget | None
    ) -> None:
        super().__init__(parent)
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._theme, self._typed, px = theme, sheet.answers, theme.px
        self._places, self._questions = Places(self, settings), Questions(self)
        self.saving, self.boxes = Saving(path.absolute(), sheet, self), list[AnswerBox]()
        with following_here(sheet.plan.letters):
            form = form_of(sheet.plan, sheet.sheet)
        self.setWindowTitle(tr("Answer sheet"))
        self.drawing = Drawing(theme, form.notation)
        parts = (self._part(part) for part in form.parts)
        self._area = scrolling(
            panel(column(*parts, None, spacing=px(16), margins=(0, 0, px(6), 0))), sideways=True
        )
        cards = row(self._givens(form), self._area, spacing=px(18))
        title, student = Line("heading"), Line("figure")
        title.show_text(form.title)
        student.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        student.show_text(form.student)
        self.problem, self.status, self.handing_in = (
            label(look="problem", wrap=True),
            label(),
            label(look="muted", wrap=True),
        )
        self.handing_in.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        foot = row(
            column(self.status, self.handing_in, spacing=2),
            button(tr("Save as…"), self._save_as),
            button(tr("Close"), self.reject),
        )
        foot.setStretch(0, 1)
        layout = column(
            row(title, student),
            label(form.setting, wrap=True),
            cards,
            self.problem,
            foot,
            spacing=px(8),
            margins=(px(16),) * 4,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        for before, after in zip(self.boxes, self.boxes[1:], strict=False):
            self.setTabOrder(before, after)
        QShortcut(QKeySequence.StandardKey.Save, self).activated.connect(self.saving.save_now)
        QShortcut(QKeySequence("Ctrl+Shift+S"), self).activated.connect(self._save_as)
        self.saving.changed.connect(self._show_state)
        self._show_state()
        self.resize((_SIZE * theme.scale).boundedTo(parent.size() if parent else _SIZE * theme.scale))
        next((box for box in self.boxes if not box.text()), self.boxes[0]).setFocus()

    def _givens(self, form: Form) -> QWidget:
        px, items = self._theme.px, list[QWidget]([self.drawing])
        for section in form.givens:
            items += [label(section.title, "title"), label(section.sentence, "muted", wrap=True)]
            items += given_numbers(self._theme, section, px(_GIVENS_WIDTH))
        area = scrolling(panel(column(*items, None, spacing=px(3), margins=(px(8), px(4), 0, 0))))
        area.setAccessibleName(tr("What is given"))
        area.setProperty("look", "focusable")
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # So that the arrows can scroll it.
        card = panel(column(area, margins=(px(3), px(3), px(2), px(3))), "card")
        card.setFixedWidth(px(_GIVENS_WIDTH + 28))
        return card

    def _block(self, block: Block) -> QWidget:
        theme, grid = self._theme, QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(theme.px(4))
        grid.setVerticalSpacing(0)
        for number, items in enumerate(block.rows):
            for place, item in enumerate(items):
                self.boxes.append(box := AnswerBox(theme, item, self._typed.get(item.id, "")))
                box.textEdited.connect(lambda text, question=item.id: self.saving.type(question, text))
                box.entered.connect(self._follow)
                grid.addWidget(label(item.id, "small"), 2 * number, place)
                grid.addWidget(box, 2 * number + 1, place)
        name = MathLabel(theme, block.name, 17)
        if block.is_matrix:
            return panel(row(name, _Brackets(theme, grid)))
        # The name stands level with its box, and takes enough room for the boxes to line up.
        beside = panel(row(None, name, spacing=0))
        beside.setMinimumSize(theme.px(_LEAST_NAME_WIDTH), theme.px(30))
        layout = row(beside, grid)
        layout.setAlignment(beside, Qt.AlignmentFlag.AlignBottom)
        return panel(layout)

    def _part(self, part: Part) -> QLayout:
        px = self._theme.px
        heading = row(label(part.title, "title"), label(part.sentence, "muted", wrap=True), spacing=px(10))
        heading.setStretch(1, 1)
        layout = column(heading, spacing=px(6))
        if part.rule:
            layout.addLayout(row(MathLabel(self._theme, part.rule, 17), None))
        for group in part.groups:
            flow = QFlowLayout()
            flow.setContentsMargins(0, 0, 0, 0)
            flow.setHorizontalSpacing(px(18))
            flow.setVerticalSpacing(px(6))
            for block in group:
                flow.addWidget(self._block(block))
            layout.addWidget(panel(flow))
        return layout

    def _follow(self, box: AnswerBox) -> None:
        self.drawing.light(box.item.question)
        self._area.ensureWidgetVisible(box, 0, self._theme.px(70))
        self._show_state()

    def _show_state(self) -> None:
        saving, given = self.saving, sum(bool(box.text().strip()) for box in self.boxes)
        words = [tr("Filled in: {given} of {total}.", given=given, total=len(self.boxes))]
        if not saving.problem:
            words.append(tr("Saving…") if saving.unsaved else tr("Your answers are saved as you type."))
        self.status.setText(" ".join(words))
        self.handing_in.setText(
            tr("To hand in, close this window and send your lecturer this file: {path}", path=saving.path)
        )
        problems = []
        if saving.problem:
            problems.append(
                tr(
                    "Your answers are not being saved. {cause} Choose Save as… to keep them.",
                    cause=saving.problem,
                )
            )
        if unreadable := [box.item.id for box in self.boxes if box.property("wrong")]:
            problems.append(
                tr("Not a number: {questions}. Write it like 0.25 or −1/4.", questions=listed(unreadable))
            )
        self.problem.setText("\n".join(problems))
        self.problem.setVisible(bool(problems))

    def _save_as(self) -> None:
        if path := self._places.ask_where(self, self.saving.path.stem, SUFFIX, tr("Answer sheet")):
            self.saving.move_to(path)
            if not self.saving.problem:
                self._places.remember(path)

    def _save_as_and_close(self) -> None:
        self._save_as()
        if not self.saving.unsaved:
            self.accept()

    def reject(self) -> None:
        if self.saving.save_now():
            super().reject()
            return
        later = partial(QTimer.singleShot, 0, self)  # The question must be gone before another dialog runs.
        self._questions.ask(
            tr("Your answers are not saved. {cause}", cause=self.saving.problem),
            {
                tr("Save as…"): (Role.AcceptRole, partial(later, self._save_as_and_close)),
                tr("Don’t save"): (Role.DestructiveRole, partial(later, self.accept)),
                tr("Cancel"): (Role.RejectRole, lambda: None),
            },
        )

    def hideEvent(self, event: QHideEvent) -> None:
        self.saving.save_now()  # The main window hides its dialogs when it closes, and does not ask them.
        super().hideEvent(event)
