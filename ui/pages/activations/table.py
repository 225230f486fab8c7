"""A row for each activation: its line, its name, what is known of it, and the button that puts it to use."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QWidget

from playground.topics.activations.curves import Candidate

from ...base.theme import Theme
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import Line, column, label, panel, scrolling
from ...widgets.legend import Key, Legend
from .steering import UseButton
from .wording import full_name, look_of

_SAMPLE_WIDTH = 24


class _Row:
    def __init__(self, theme: Theme, state: State, columns: int) -> None:
        self.sample, self.use = Legend(theme), UseButton(state, "slim")
        self.sample.setFixedWidth(theme.px(_SAMPLE_WIDTH))
        self.cells: list[QLabel] = [label(look="prose") for _ in range(1 + columns)]
        self.widgets: list[QWidget] = [self.sample, *self.cells, self.use]


class ActivationTable(QFrame):
    def __init__(self, theme: Theme, state: State, title: str, headings: Sequence[str]) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.setAccessibleName(title)
        self._theme, self._state, self._columns, px = theme, state, len(headings), theme.px
        self._grid, self._rows, self.note = QGridLayout(), list[_Row](), Line("small")
        self._grid.setHorizontalSpacing(px(8))
        self._grid.setVerticalSpacing(px(3))
        self._grid.addWidget(label(title, "title"), 0, 0, 1, 2)
        self._grid.setColumnMinimumWidth(0, px(_SAMPLE_WIDTH))
        self._grid.setColumnStretch(1, 1)
        for place, heading in enumerate(headings, 2):
            self._grid.addWidget(label(heading, "small"), 0, place)
            self._grid.setColumnStretch(place, 1)
        content = panel(column(self._grid, None, spacing=0, margins=(0, 0, px(4), 0)))
        margins = (px(14), px(8), px(6), px(8))
        self.setLayout(column(scrolling(content, sideways=True), self.note, spacing=px(2), margins=margins))
        self.lines: dict[str, Sequence[str]] = {}
        self.buttons: dict[str, UseButton] = {}

    def show_rows(self, frame: Frame, rows: Mapping[Candidate, Sequence[str]]) -> None:
        while len(self._rows) < len(rows):
            self._rows.append(_Row(self._theme, self._state, self._columns))
            for place, widget in enumerate(self._rows[-1].widgets):
                self._grid.addWidget(widget, len(self._rows), place, Qt.AlignmentFlag.AlignVCenter)
        for number, row in enumerate(self._rows):
            for widget in row.widgets:
                widget.setVisible(number < len(rows))
        self.lines, self.buttons = {}, {}
        for row, (candidate, texts) in zip(self._rows, rows.items(), strict=False):
            color, kind = look_of(self._theme, candidate.name)
            row.sample.show_keys([Key("", kind, color.name())])
            for cell, text in zip(row.cells, (full_name(candidate), *texts), strict=True):
                cell.setText(text)
            row.use.offer(frame, candidate)
            self.lines[candidate.name], self.buttons[candidate.name] = texts, row.use
