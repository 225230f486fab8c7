"""The stepper of a recall, above the arithmetic of its stop or of the chosen weight."""

from bisect import bisect_left, bisect_right

from playground.messages import mark

from ....base.theme import Theme
from ....figures.notation import Notation
from ....panels.formula_card import FormulaCard, math_lines
from ....panels.stepper import Stepper
from ....panels.timeline import Timeline
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.controls import column, panel, row
from ....widgets.math_rows import Rows
from .analyses import PATH, link_in, own, recall_in, stop_in
from .wording import Wording

# phase: (name, color)
_PHASES = {
    "start": (mark("The start"), "ink"),
    "visits": (mark("One unit at a time"), "forward"),
    "end": (mark("At rest"), "ink"),
}


class RecallWalk(Stepper):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, Timeline(theme, _PHASES))
        self._state, px = state, theme.px
        self._stops = [0]
        self.working = FormulaCard(theme)
        margins = (px(14), px(5), px(14), px(5))
        transport = row(*self.buttons.values(), self.timeline, self.counter, spacing=px(5), margins=margins)
        self.transport = panel(transport)
        self._steps = panel(column(self.transport, panel(look="rule"), spacing=0))
        parts = column(self._steps, self.working, spacing=0)
        parts.setStretch(1, 1)
        self.setLayout(column(panel(parts, "card")))
        self.setMinimumHeight(px(150))

    def present(self, frame: Frame) -> None:
        options, recall, stop, theme = own(frame.options), recall_in(frame), stop_in(frame), self._theme
        # The present stop is listed even if it would be skipped, as after a change of `only_flips`.
        self._stops = sorted({*recall.stops(options.only_flips), stop})
        counts = {"start": 1, "visits": self._count - 2, "end": 1}
        index, phase = self._stops.index(stop), {0: "start", recall.end: "end"}.get(stop, "visits")
        self.timeline.show_place({name: count for name, count in counts.items() if count}, index, phase)
        self._show_counter(index, self._count)
        self._steps.setVisible(options.topic == "recall")
        for action in self.actions():
            action.setEnabled(options.topic == "recall")
        colors = {tone: theme.hex(tone) for tone in ("forward", "muted")}
        wording = Wording(Notation(frame.project, frame.options.letters, 2, colors))
        if options.topic == "store":
            explanation = wording.weight(recall.network, *link_in(frame))
        else:
            explanation = wording.stop(recall, stop)
        if explanation != self.working.explanation:
            self.working.take(explanation, Rows(theme, math_lines(theme, explanation, 0, with_checks=False)))
            self.working.fit()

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
