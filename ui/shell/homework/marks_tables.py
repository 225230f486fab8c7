"""The tables of the marks: the students, one student's questions, and the slips of the class."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from playground.course.homework.grading import Grades, Result, quoted
from playground.course.practice.record import DIGITS

from ...base.text import fixed, plain_tooltip, tr
from ...base.theme import Theme
from .form import shown_name
from .wording import class_slips, outcome_words, slips_words

_SHARE = Qt.ItemDataRole.UserRole


class _Table(QTableWidget):
    def __init__(self, theme: Theme, name: str, headings: dict[str, int]) -> None:
        """Each heading has its column's width. The last column takes the rest."""
        super().__init__(0, len(headings))
        self._theme = theme
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels(list(headings))
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(theme.px(24))
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for place, width in enumerate(headings.values()):
            self.setColumnWidth(place, theme.px(width))

    def _put(self, row: int, texts: Sequence[str], tint: str = "") -> None:
        for place, text in enumerate(texts):
            self.setItem(row, place, item := QTableWidgetItem(text))
            item.setToolTip(text and plain_tooltip(text.replace("; ", "\n")))
            if tint:
                item.setBackground(self._theme.color(tint))


class StudentsTable(_Table):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme, tr("Students"), {tr("Student"): 170, tr("Score"): 70, tr("Slips"): 100})

    def show_grades(self, grades: Grades) -> None:
        self.setRowCount(len(grades.results))
        for row, result in enumerate(grades.results):
            score = "–" if result.score is None else f"{result.score} / {grades.out_of}"
            texts = shown_name(result.student), score, slips_words(result)
            self._put(row, texts, "warning_tint" * (result.score is None))


class QuestionsTable(_Table):
    def __init__(self, theme: Theme) -> None:
        headings = {
            tr("Box"): 84,
            tr("Their answer"): 104,
            tr("Right answer"): 104,
            tr("From their numbers"): 144,
        }
        super().__init__(theme, tr("The student’s answers"), {**headings, tr("Verdict"): 100})

    def show_result(self, result: Result) -> None:
        self.setRowCount(len(result.marks))
        for row, mark in enumerate(result.marks):
            is_apart = mark.outcome != "right" and math.isfinite(mark.own_answer)
            answer, own = fixed(mark.answer, DIGITS), fixed(mark.own_answer, DIGITS) if is_apart else ""
            verdict = f"{'✓' if mark.is_earned else '✗'} {outcome_words(mark.outcome)}"
            tint = "right_tint" if mark.outcome == "carried" else "" if mark.is_earned else "warning_tint"
            self._put(row, (mark.question, quoted(mark.typed), answer, own * (own != answer), verdict), tint)


class _Bars(QStyledItemDelegate):
    def __init__(self, theme: Theme, parent: QTableWidget) -> None:
        super().__init__(parent)
        self._theme = theme

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        px = self._theme.px
        bar = QRectF(option.rect).adjusted(px(36), px(6), -px(8), -px(6))
        bar.setWidth(max(bar.width() * index.data(_SHARE), 1))
        painter.fillRect(bar, self._theme.color("positive"))


class SlipsTable(_Table):
    """A whole bar stands for all the students who were marked."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(
            theme, tr("Slips of the class"), {tr("Slip"): 190, tr("Marks lost"): 90, tr("Students"): 100}
        )
        self.setItemDelegateForColumn(2, _Bars(theme, self))

    def show_grades(self, grades: Grades) -> None:
        tallies = class_slips(grades)
        self.setRowCount(len(tallies))
        for row, tally in enumerate(tallies):
            self._put(row, (tally.slip, str(tally.answers), str(tally.students)))
            self.model().setData(self.model().index(row, 2), tally.students / len(grades.marked), _SHARE)
