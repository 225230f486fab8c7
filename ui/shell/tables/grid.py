"""The first rows of a table, under two rows of menus for each column's role and kind."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QTableView

from playground.data.tables import dates
from playground.data.tables.roles import ASKED, EMPTY
from playground.data.tables.table import Column, Table
from playground.messages import mark

from ...base.text import plain_tooltip, tr
from ...base.theme import Theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
PREVIEW_ROWS = 100
# The grid's first two rows are menus. Each sets one field of a column, and has a label for each value.
SETTINGS: tuple[tuple[str, dict[str, str]], ...] = (
    ("role", {"input": mark("input"), "target": mark("target"), "ignored": mark("ignored")}),
    ("kind", {"number": mark("number"), "category": mark("category"), "time": mark("date or time")}),
)


def _cells(column: Column, day_first: bool | None) -> list[tuple[str | None, bool]]:
    """The text of each previewed cell (None if missing), and whether it suits the column's kind."""

    def shown(number: float, code: int) -> tuple[str | None, bool]:
        if code < 0:
            return (None, False) if np.isnan(number) else (f"{number:.10g}", column.kind != "time")
        word = column.words[code]
        if column.kind != "time" or (day_first is None and dates.depends_on_order(word)):
            return word, column.kind != "number"
        days = dates.days_of(word, bool(day_first))
        return (word, False) if days is None else (dates.time_text(days), True)

    return list(map(shown, column.stored_numbers[:PREVIEW_ROWS].tolist(), column.word_codes[:PREVIEW_ROWS]))


def _role_text(column: Column) -> str:
    text = tr(SETTINGS[0][1][column.role])
    if column.role != "ignored":
        return text
    # A saved project may hold only the names of its ignored columns.
    reason = mark("no cells kept") if column.is_empty and column.reason != EMPTY else column.reason
    return text if reason in ("", ASKED) else f"{text} ({tr(reason)})"


class _Cells(QAbstractTableModel):
    def __init__(self, theme: Theme, parent: QObject) -> None:
        super().__init__(parent)
        self._theme = theme
        self.table = Table("", (), b"")
        self._lines: list[int] = []
        self._cells: dict[int, list[tuple[str | None, bool]]] = {}

    def show_table(self, table: Table) -> None:
        old = self.table
        same_shape = len(table.columns) == len(old.columns) and table.packed_lines == old.packed_lines
        if not same_shape:
            self.beginResetModel()
        self.table, self._cells = table, {}
        self._lines = table.lines[:PREVIEW_ROWS].tolist()
        if not same_shape:
            self.endResetModel()
        elif table.columns:
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(SETTINGS) + len(self._lines) if self.table.columns else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.table.columns)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> str | None:
        if orientation == Qt.Orientation.Horizontal:
            name = self.table.columns[section].name
            return {int(Role.DisplayRole): name, int(Role.ToolTipRole): plain_tooltip(name)}.get(role)
        if role != Role.DisplayRole:
            return None
        if section < len(SETTINGS):
            return (tr("Role"), tr("Kind"))[section]
        return str(self._lines[section - len(SETTINGS)])

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        theme, number, row = self._theme, index.column(), index.row()
        column = self.table.columns[number]
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.BackgroundRole:
            usual = "ground" if row < len(SETTINGS) else "card"
            return theme.color("selected" if column.role == "target" else usual)
        if row < len(SETTINGS):
            field, words = SETTINGS[row]
            text = _role_text(column) if field == "role" else tr(words[column.kind])
            looks = {
                Role.DisplayRole: text + " ▾",
                Role.FontRole: theme.font(bold=field == "role" and column.role != "ignored"),
            }
            return looks.get(Role(role))
        if number not in self._cells:
            self._cells[number] = _cells(column, self.table.day_first)
        cell, suits = self._cells[number][row - len(SETTINGS)]
        if role == Role.ForegroundRole:
            return theme.color("faint" if column.role == "ignored" else "ink" if suits else "validation")
        return (tr("missing") if cell is None else cell) if role == Role.DisplayRole else None


class Grid(QTableView):
    # The column's number, and its new role or kind.
    role_chosen = Signal(int, str)
    kind_chosen = Signal(int, str)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._cells = _Cells(theme, self)
        self.setModel(self._cells)
        self.setAccessibleName(tr("Preview"))
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(theme.px(26))
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.clicked.connect(self._offer_menu)

    def show_table(self, table: Table) -> None:
        self._cells.show_table(table)
        metrics, px = self.fontMetrics(), self._theme.px
        for number, column in enumerate(table.columns):
            examples = [cell or "" for cell, _ in _cells(column, table.day_first)[:5]] if column.words else []
            widest = max(map(metrics.horizontalAdvance, (column.name, _role_text(column) + " ▾", *examples)))
            self.setColumnWidth(number, min(max(widest + px(24), px(96)), px(230)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._offer_menu(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _offer_menu(self, index: QModelIndex) -> None:
        if not 0 <= index.row() < len(SETTINGS):
            return
        (field, words), number = SETTINGS[index.row()], index.column()
        chosen, menu = self.role_chosen if field == "role" else self.kind_chosen, QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for value, word in words.items():
            menu.addAction(tr(word), partial(chosen.emit, number, value))
        menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
