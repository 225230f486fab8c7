"""The first rows of a table, under two rows of menus for each column's role and kind."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QTableView

from playground.data.table import Column, Table
from playground.messages import mark

from ..text import plain_tooltip, tr
from ..theme import Theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
PREVIEW_ROWS = 100
# The fields of a column that the first rows set, with their values' names.
SETTINGS: tuple[tuple[str, dict[str, str]], ...] = (
    ("role", {"input": mark("input"), "target": mark("target"), "ignored": mark("ignored")}),
    ("kind", {"number": mark("number"), "category": mark("category")}),
)


def _cells(column: Column) -> list[str | None]:
    pairs = zip(column.numbers[:PREVIEW_ROWS], column.word_codes[:PREVIEW_ROWS], strict=True)
    return [
        column.words[code] if code >= 0 else None if np.isnan(number) else f"{number:.10g}"
        for number, code in pairs
    ]


class _Cells(QAbstractTableModel):
    def __init__(self, theme: Theme, parent: QObject) -> None:
        super().__init__(parent)
        self._theme = theme
        self.table = Table("", (), b"")
        self._reasons: dict[int, str] = {}
        self._lines: list[int] = []
        self._cells: dict[int, list[str | None]] = {}

    def show_table(self, table: Table, reasons: dict[int, str]) -> None:
        same_shape = (len(table.columns), table.packed_lines) == (
            len(self.table.columns),
            self.table.packed_lines,
        )
        if not same_shape:
            self.beginResetModel()
        self.table, self._reasons, self._cells = table, reasons, {}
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
        return (
            (tr("Role"), tr("Kind"))[section]
            if section < len(SETTINGS)
            else str(self._lines[section - len(SETTINGS)])
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        theme, number, row = self._theme, index.column(), index.row()
        column = self.table.columns[number]
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.BackgroundRole:
            return theme.color(
                "selected" if column.role == "target" else "ground" if row < len(SETTINGS) else "card"
            )
        if row < len(SETTINGS):
            field, words = SETTINGS[row]
            text = tr(words[getattr(column, field)])
            if field == "role" and column.role == "ignored" and number in self._reasons:
                text += f" ({tr(self._reasons[number])})"
            looks = {
                Role.DisplayRole: text + " ▾",
                Role.FontRole: theme.font(bold=field == "role" and column.role != "ignored"),
            }
            return looks.get(Role(role))
        if number not in self._cells:
            self._cells[number] = _cells(column)
        cell = self._cells[number][row - len(SETTINGS)]
        if role == Role.ForegroundRole:
            is_stray = column.kind == "number" and cell in column.words
            return theme.color(
                "faint" if column.role == "ignored" else "validation" if cell is None or is_stray else "ink"
            )
        return (tr("missing") if cell is None else cell) if role == Role.DisplayRole else None


class Grid(QTableView):
    # The column's number, the field and its new value.
    changed = Signal(int, str, str)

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

    def show_table(self, table: Table, reasons: dict[int, str]) -> None:
        self._cells.show_table(table, reasons)
        metrics, px = self.fontMetrics(), self._theme.px
        for number, column in enumerate(table.columns):
            has_reason = number in reasons and (column.role == "ignored" or not table.image)
            reason = tr(reasons[number]) + tr("ignored") + " () ▾" if has_reason else ""
            widest = max(map(metrics.horizontalAdvance, (column.name, reason, *column.words[:5])))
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
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for value, word in words.items():
            menu.addAction(tr(word), partial(self.changed.emit, number, field, value))
        menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
