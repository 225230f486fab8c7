"""The page of the restricted Boltzmann machine: its training, one step of that, and its samples."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

from PySide6.QtCore import Qt

from playground.messages import mark
from playground.project import Project
from playground.topics.relatives.restricted_pictures import TRIPS
from playground.topics.relatives.restricted_training import Subject, training

from ....base.theme import Theme
from ....panels.cards import Card
from ....panels.room import Room
from ....runtime.frame import Frame
from ....runtime.options import Options
from ....runtime.procedure import Stages
from ....runtime.state import State
from ....widgets.controls import column, row, splitter
from ..machine_parts import (
    MachinePage,
    OptionStepper,
    TrainingStepper,
    notation_of,
    show_only,
    show_steppers,
)
from ..working import Working
from .analyses import SAMPLES, STOPS, SUBJECT, own, walk_in, work_in
from .panel import RestrictedPanel
from .plots import ErrorPlot, FiltersPlot, LikelihoodPlot, RepairPlot, SamplesPlot, StepPlot
from .wording import Wording

_STEP_PHASES = {
    "data": (mark("Example"), "forward"),
    "up": (mark("Upward"), "forward"),
    "down": (mark("Downward"), "backward"),
    "again": (mark("Upward again"), "backward"),
    "update": (mark("Update"), "ink"),
}
_TRIP_PHASES = {"trips": (mark("Round trips from noise"), "forward")}
_TOPIC_OF: dict[Any, str] = {
    **dict.fromkeys((FiltersPlot, LikelihoodPlot, ErrorPlot), "training"),
    StepPlot: "step",
    **dict.fromkeys((RepairPlot, SamplesPlot), "use"),
}


class RestrictedPage(MachinePage):
    analyses = (SUBJECT, SAMPLES)
    figure_choices = ("relatives.restricted.topic",)
    named_figures: ClassVar = {
        each: (SAMPLES.name if each is SamplesPlot else SUBJECT.name,) for each in _TOPIC_OF
    }

    @classmethod
    def options_for(cls, figure: Any, options: Options, project: Project) -> Options:
        if figure is StepPlot and own(options).topic != "step":  # Its first stop would show almost nothing.
            options = options.changed("relatives", "restricted", stop=None)
        return options.changed("relatives", "restricted", topic=_TOPIC_OF[figure])

    @classmethod
    def walk_of(cls, figure: Any, frame: Frame) -> Iterator[tuple[Any, Options]]:
        option, count = {StepPlot: ("stop", len(STOPS)), SamplesPlot: ("trip", len(TRIPS))}.get(
            figure, ("moment", 0)
        )
        if _TOPIC_OF[figure] == "training" and (subject := frame.found(SUBJECT.name, Subject)):
            count = len(work_in(frame, subject).moments)
        for place in (*range(count - 1), None) if count > 1 else ():
            yield figure, frame.options.changed("relatives", "restricted", **{option: place})

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._theme, self._state, across = theme, state, Qt.Orientation.Horizontal
        self.training = TrainingStepper(theme, state, "restricted", self._stages)
        self.walk = OptionStepper(theme, state, ("restricted", "stop"), _STEP_PHASES)
        self.trips = OptionStepper(theme, state, ("restricted", "trip"), _TRIP_PHASES)
        self.panel, self.working = RestrictedPanel(theme, state, self.training), Working(theme)
        self._cards = cards = {figure: Card(figure(theme)) for figure in _TOPIC_OF}
        step = cards[StepPlot].figure
        assert isinstance(step, StepPlot)
        step.unit_clicked.connect(lambda layer, unit: self.panel.look(**{layer: unit}))
        curves = splitter(
            theme,
            "restricted-curves",
            Qt.Orientation.Vertical,
            {cards[LikelihoodPlot]: 50, cards[ErrorPlot]: 50},
        )
        self._rows = Room(theme, "restricted-rows", cards[StepPlot], self.working, 30)
        self.working.height_needed.connect(lambda height: self._rows.give(height, self.width(), None))
        self._bodies = {
            "training": splitter(theme, "restricted-training", across, {cards[FiltersPlot]: 55, curves: 45}),
            "step": self._rows,
            "use": splitter(
                theme,
                "restricted-use",
                Qt.Orientation.Vertical,
                {cards[RepairPlot]: 58, cards[SamplesPlot]: 42},
            ),
        }
        right = column(self.training, self.walk, self.trips, spacing=theme.px(8))
        for body in self._bodies.values():
            right.addWidget(body, 1)
        self.setLayout(row(self.panel, right, spacing=theme.px(10)))
        self.cards = []
        # Until a frame chooses the topic, the window must not grow to make room for them all.
        for part in (self.training, self.walk, self.trips, *self._bodies.values()):
            part.hide()

    def _stages(self) -> Stages:
        options = own(self._state.options)
        return partial(training, options.data, options.rate, options.seed)

    def why_no_play(self, frame: Frame) -> str:
        return frame.why_missing(SUBJECT.name) if frame.refusal_of(SUBJECT.name) else ""

    def present(self, frame: Frame) -> None:
        topic, subject = own(frame.options).topic, frame.found(SUBJECT.name, Subject)
        self.bar = show_steppers(topic, {"training": self.training, "step": self.walk, "use": self.trips})
        show_only(topic, self._bodies)
        self.cards = [card for figure, card in self._cards.items() if _TOPIC_OF[figure] == topic]
        super().present(frame)
        self.panel.present(frame)
        self.training.show_moments(frame, len(work_in(frame, subject).moments) if subject else 1)
        self.walk.show_walk(frame, dict.fromkeys(STOPS, 1))
        self.trips.show_walk(frame, {"trips": len(TRIPS)})
        self.working.setVisible(frame.refusal_of(SUBJECT.name) is None)
        if topic == "step" and subject:
            self.working.explain(
                Wording(walk_in(frame, subject), notation_of(self._theme, frame)).explanation()
            )
