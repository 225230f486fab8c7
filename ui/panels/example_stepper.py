"""Choosing an example by its number."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from playground.data.dataset import Point
from playground.topics.backprop.chosen_example import example_of

from ..base.text import tr
from ..base.theme import Theme
from ..runtime.frame import Frame
from ..runtime.state import State
from ..widgets.controls import icon_button, row
from ..widgets.number_field import NumberField


class ExampleStepper(QWidget):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.number = NumberField(tr("Example"), 1, 1, look="size")
        self.number.setFixedWidth(theme.px(48))
        self.number.setToolTip(tr("The number of the example"))
        self.number.entered.connect(lambda number: state.look(example=number - 1))
        arrow = partial(icon_button, theme, size=22)
        self.previous = arrow("chevron-left", tr("Previous example"), lambda: self._step(-1))
        self.next = arrow("chevron-right", tr("Next example"), lambda: self._step(1))
        self.setLayout(row(self.previous, self.number, self.next, spacing=0))

    def _step(self, step: int) -> None:
        example = self._state.options.example
        current = self.number.value() - 1 if isinstance(example, Point) else example
        self._state.look(example=(current + step) % self.number.maximum())

    def present(self, frame: Frame) -> None:
        self.setVisible(has_examples := frame.project.dataset.has_examples)
        if self._state.is_current and has_examples:
            with QSignalBlocker(self.number):
                self.number.setMaximum(len(frame.project.dataset.row_ids))
            if (shown := example_of(frame.project, frame.options.example)[2]) is not None:
                self.number.show_value(shown + 1)
