"""The controls that move through the parts of a stop: a chip for each part, and the walk's own arrows."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from msgspec import structs
from PySide6.QtWidgets import QPushButton, QWidget

from playground.topics.backprop.choices import Part
from playground.topics.backprop.matrix_additions import parts_at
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
        if (
            stop := self._state.options.stop
        ).link:  # A stop at one weight would hold on to that weight's part.
            self._state.look(stop=structs.replace(stop, link=None, entry=None))
        self._state.look_within("backprop", part=self._parts[place])

    def present(self, frame: Frame) -> None:
        self._parts, shown = [*filter(None, frame.reading.parts)], shown_step(frame).part
        self.setVisible(bool(self._parts))
        for chip, part in zip(self.chips, self._parts, strict=False):
            chip.setText(tr(PART_NAMES[part]))
            chip.setChecked(part == shown)
        for place, chip in enumerate(self.chips):
            chip.setVisible(place < len(self._parts))


class PartsBar(WalkBar):
    """Each part of a stop is a step of its own."""

    _places: Sequence[tuple[Stop, Part]] = ()

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        super().present(frame)
        walk = frame.walk
        self._places = [(stop, part) for stop in walk.stops for part in parts_at(walk.trace, stop)]
        index = self._places.index((walk.stop, shown_step(frame).part))
        self.timeline.show_place(Counter(stop.phase for stop, _ in self._places), index, walk.stop.phase)
        self._show_counter(index, self._count)

    @property
    def _count(self) -> int:
        return len(self._places)

    def _go_to(self, index: int) -> None:
        stop, part = self._places[min(max(index, 0), self._count - 1)] if self._places else (Stop(), "")
        self._state.look(stop=stop)
        self._state.look_within("backprop", part=part)

    def _move(self, steps: int) -> None:
        # Count from the place last asked for, not from the one on screen, so that no quick key press is lost.
        walk, options = self._state.frame.walk, self._state.options
        if walk is None:
            return
        stop = walk.stops[locate(walk.stops, options.stop)]
        if parts := [part for own, part in self._places if own == stop]:
            part = chosen_part(parts, options[BackpropOptions].part, options.stop)
            self._go_to(self._places.index((stop, part)) + steps)
