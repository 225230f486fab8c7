"""The preview's question which column to predict, with the likeliest answers as buttons."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton

from ...base.text import tr
from ...base.theme import Theme
from ...widgets.controls import button, clear, label, row


class TargetQuestion(QFrame):
    answered = Signal(int)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.buttons: list[QPushButton] = []
        self._answers = row(spacing=theme.px(6))
        self.setProperty("look", "lesson")
        self.setLayout(
            row(
                label(tr("Which column should the network predict?"), "title"),
                self._answers,
                label(tr("or choose another under Predict"), "muted"),
                None,
                spacing=theme.px(10),
                margins=(theme.px(12), theme.px(8)) * 2,
            )
        )

    def ask(self, likely: Mapping[int, str]) -> None:
        clear(self._answers)
        self.buttons = []
        for number, name in likely.items():
            text = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, self._theme.px(130))
            self.buttons.append(button(text.replace("&", "&&"), partial(self.answered.emit, number), "chip"))
            self._answers.addWidget(self.buttons[-1])
        self.show()
        for each in self.buttons:
            each.show()
        if self.buttons:
            self.buttons[0].setFocus()
