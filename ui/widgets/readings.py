"""A few named numbers in two columns, for a side panel."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from ..base.theme import Theme
from .controls import label


class ReadingGrid(QWidget):
    def __init__(self, theme: Theme, *groups: Mapping[str, tuple[str, str]]) -> None:
        """Each group gives, by name, the words and the tooltip of its lines. A gap parts the groups."""
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(theme.px(3))
        self.values = {name: label(look="prose") for group in groups for name in group}
        place = 0
        for group in groups:
            if place:
                grid.setRowMinimumHeight(place, theme.px(6))
                place += 1
            for name, (words, tip) in group.items():
                self.values[name].setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                for across, cell in enumerate((label(words, "muted"), self.values[name])):
                    cell.setToolTip(tip)
                    grid.addWidget(cell, place, across)
                place += 1

    def show_values(self, texts: Mapping[str, str]) -> None:
        """A line without a text gets a dash."""
        for name, value in self.values.items():
            value.setText(texts.get(name, "–"))
