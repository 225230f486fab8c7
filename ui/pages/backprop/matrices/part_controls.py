"""The controls that move through the parts of a stop: a chip for each part, and the walk's own arrows."""

from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget
from msgspec import structs

from playground.topics.backprop.matrix_additions import Part, parts_at
from playground.topics.backprop.matrix_steps import chosen_part
from playground.topics.backprop.stops import Stop, locate

from ....base.text import tr
from ....base.theme import Theme
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.controls import button, row
from ..options import BackpropOptions
from ..walk_bar import WalkBar
from .figure import shown_step
from .part_wording import PART_NAMES


def _show_part(state: State, part: Part) -> None:
    """A stop at one weight would hold on to that weight's part."""
    if state.options.stop.link:
        state.look(stop=structs.replace(state.options.stop, link=None, entry=None))
    state.look_within("backprop", part=part)


class PartChips(QWidget):
    """The parts of the stop, in the order of the calculation. It is hidden at a stop that has only one."""

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state, self._parts = state, list[Part]()
        self.chips = [self._chip(place) for place in range(len(PART_NAMES))]
        self.setLayout(row(*self.chips, None, spacing=theme.px(4)))
        self.hide()

    def _chip(self, place: int) -> QPushButton:
        chip = button("", partial(self._choose, place), "chip")
        chip.setCheckable(True)
        chip.setToolTip(tr("Show this part of the step. The arrow keys go through all parts."))
        chip.hide()
        return chip

    def _choose(self, place: int) -> None:
        _show_part(self._state, self._parts[place])

    def present(self, frame: Frame) -> None:
        self._parts, shown = [*filter(None, frame.reading.parts)], shown_step(frame).part
        self.setVisible(bool(self._parts))
        self.setEnabled(not (frame.quiz and frame.quiz.blank))  # A later part could give the answer away.
        for chip, part in zip(self.chips, self._parts, strict=False):
            chip.setText(tr(PART_NAMES[part]))
            chip.setChecked(part == shown)
        for place, chip in enumerate(self.chips):
            chip.setVisible(place < len(self._parts))


class PartsBar(WalkBar):
    """A step goes to the next part of the stop before it goes to the next stop."""

    def _go_to(self, index: int) -> None:
        super()._go_to(index)
        self._state.look_within("backprop", part="")

    def _parts_at(self, stop: Stop) -> list[Part]:
        assert self._state.frame.walk is not None
        return parts_at(self._state.frame.walk.trace, stop)

    def _move(self, steps: int) -> None:
        state, walk, quiz = self._state, self._state.frame.walk, self._state.frame.quiz
        if walk is None or (quiz and quiz.blank):
            super()._move(steps)
            return
        index = locate(walk.stops, state.options.stop)
        parts = self._parts_at(walk.stops[index])
        place = parts.index(chosen_part(parts, state.options[BackpropOptions].part, state.options.stop)) + steps
        if 0 <= place < len(parts):
            _show_part(state, parts[place])
            return
        super()._move(steps)
        if steps < 0:
            _show_part(state, self._parts_at(state.options.stop)[-1])
