"""The stepper of a recall."""

from bisect import bisect_left, bisect_right

from playground.messages import mark

from ....base.theme import Theme
from ....panels.stepper import Stepper
from ....panels.timeline import Timeline
from ....runtime.frame import Frame
from ....runtime.state import State
from .analyses import PATH, own, recall_in, stop_in

# phase: (name, color)
_PHASES = {
    "start": (mark("The start"), "ink"),
    "visits": (mark("One unit at a time"), "forward"),
    "end": (mark("At rest"), "ink"),
}


class RecallWalk(Stepper):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, Timeline(theme, _PHASES))
        self._state, self._stops = state, [0]
        self.lay_out_as_card()

    def present(self, frame: Frame) -> None:
        options, recall, stop = own(frame.options), recall_in(frame), stop_in(frame)
        # The present stop is listed even if it would be skipped, as after a change of `only_flips`.
        self._stops = sorted({*recall.stops(options.only_flips), stop})
        counts = {"start": 1, "visits": self._count - 2, "end": 1}
        index, phase = self._stops.index(stop), {0: "start", recall.end: "end"}.get(stop, "visits")
        self.timeline.show_place({name: count for name, count in counts.items() if count}, index, phase)
        self._show_counter(index, self._count)
        self.setVisible(options.topic == "recall")

    @property
    def _count(self) -> int:
        return len(self._stops)

    def _go_to(self, index: int) -> None:
        self._state.look_within(*PATH, stop=self._stops[min(max(index, 0), self._count - 1)])

    def _move(self, steps: int) -> None:
        # Count from the stop last asked for, not from the one on screen, so that no quick key press is lost.
        stop = min(own(self._state.options).stop, self._stops[-1])
        place = bisect_right(self._stops, stop) - 1 if steps > 0 else bisect_left(self._stops, stop)
        self._go_to(place + steps)
