"""The controls that move along the walk from stop to stop."""

from playground.course.practice.questions import can_ask
from playground.messages import mark
from playground.topics.backprop.stops import Stop, locate

from ...base.text import tr
from ...base.theme import Theme
from ...panels.stepper import Stepper
from ...panels.timeline import Timeline
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import Choice, translated
from ...widgets.controls import row

_STRIDES = {"weight": mark("by weight"), "node": mark("by node"), "layer": mark("by layer")}
_STRIDES_ON_MAPS = {
    "weight": mark("by weight"),
    "node": mark("by position"),
    "map": mark("by map"),
    "layer": mark("by layer"),
}


class WalkBar(Stepper):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, Timeline(theme))
        self._state = state
        self.stride = Choice(tr("Step size"), translated(_STRIDES)).fitted()
        self.stride.chosen.connect(lambda stride: state.look(stride=stride))
        buttons = self.buttons("back", "next")
        self.setLayout(row(*buttons, self.stride, self.timeline, self.counter, spacing=theme.px(5)))

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        walk, options = frame.walk, frame.options
        has_maps = walk.trace.network.architecture.windows(1)
        self.stride.offer(translated(_STRIDES_ON_MAPS if has_maps else _STRIDES))
        # Questions come one at a time, at the student's pace.
        is_asking = frame.quiz is not None and can_ask(walk.trace)
        self.stride.setHidden(is_asking or options.page.stride is not None)
        self.timeline.show_stop(walk.stops, walk.index)
        self._show_counter(walk.index, len(walk.stops))
        if self._state.is_current:
            self.stride.show_value(options.stride if options.stride in self.stride.choices else "layer")

    @property
    def _count(self) -> int:
        walk = self._state.frame.walk
        return len(walk.stops) if walk else 1

    def _go_to(self, index: int) -> None:
        walk = self._state.frame.walk
        self._state.look(stop=walk.stops[min(max(index, 0), self._count - 1)] if walk else Stop())

    def _move(self, steps: int) -> None:
        # Count from the stop last asked for, not from the one on screen, so that no quick key press is lost.
        if walk := self._state.frame.walk:
            self._go_to(locate(walk.stops, self._state.options.stop) + steps)
