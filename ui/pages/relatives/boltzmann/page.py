"""The page of the small Boltzmann machine. It either samples or learns."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

from PySide6.QtCore import Qt

from playground.messages import mark
from playground.project import Project
from playground.topics.relatives.correlation_learning import learning
from playground.topics.relatives.gibbs import Sampling

from ....base.theme import Theme
from ....panels.cards import Card
from ....panels.room import Room
from ....runtime.frame import Frame
from ....runtime.options import Options
from ....runtime.state import State
from ....widgets.controls import column, row, splitter
from ..machine_parts import MachinePage, OptionStepper, TrainingStepper, notation_of, show_steppers
from ..working import Working
from .analyses import SAMPLING, link_in, own, rule_of, stop_in, update_in
from .drawing import MachineDrawing
from .panel import MachinePanel
from .plots import ClampedMap, DivergencePlot, EnergyPlot, FitPlot, FreeMap, StatesPlot
from .wording import explain_turn, explain_update

_PHASES = {"units": (mark("One unit at a time"), "forward"), "leaps": (mark("Many sweeps"), "ink")}
_TOPIC_OF = {StatesPlot: "sampling", EnergyPlot: "sampling"} | dict.fromkeys(
    (FitPlot, ClampedMap, FreeMap, DivergencePlot), "learning"
)


class BoltzmannPage(MachinePage):
    analyses = (SAMPLING,)
    figure_choices = ("relatives.boltzmann.topic",)
    named_figures: ClassVar = {MachineDrawing: (SAMPLING.name,)} | {
        figure: (SAMPLING.name,) if topic == "sampling" else () for figure, topic in _TOPIC_OF.items()
    }

    @classmethod
    def options_for(cls, figure: Any, options: Options, project: Project) -> Options:
        return options.changed("relatives", "boltzmann", topic=_TOPIC_OF.get(figure, own(options).topic))

    @classmethod
    def walk_of(cls, figure: Any, frame: Frame) -> Iterator[tuple[Any, Options]]:
        if own(frame.options).topic == "learning":
            option, count = "moment", len(frame.project.memories.boltzmann.moments)
        else:
            sampling = frame.found(SAMPLING.name, Sampling)
            option, count = "stop", len(sampling.stops) if sampling else 0
        for place in (*range(count - 1), None) if count > 1 else ():
            yield figure, frame.options.changed("relatives", "boltzmann", **{option: place})

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._theme, across = theme, Qt.Orientation.Horizontal
        self.walk = OptionStepper(theme, state, ("boltzmann", "stop"), _PHASES)
        self.training = TrainingStepper(
            theme, state, "boltzmann", lambda: partial(learning, rule_of(state.options))
        )
        self.panel, self.working = MachinePanel(theme, state, self.training), Working(theme)
        self.drawing = MachineDrawing(theme)
        self.drawing.link_clicked.connect(lambda link: self.panel.look(link=link))
        self.drawing.edit_asked.connect(self._edit)
        self._drawing = Card(self.drawing)
        self._cards = {figure: Card(figure(theme)) for figure in _TOPIC_OF}
        cards = self._cards
        upper = splitter(
            theme, "boltzmann-upper", across, {self._drawing: 40, cards[StatesPlot]: 60, cards[FitPlot]: 60}
        )
        self._middle = splitter(
            theme,
            "boltzmann-middle",
            across,
            {cards[each]: 33 for each in (ClampedMap, FreeMap, DivergencePlot)},
        )
        figures = splitter(theme, "boltzmann-figures", Qt.Orientation.Vertical, {upper: 48, self._middle: 52})
        lower = splitter(theme, "boltzmann-lower", across, {self.working: 66, cards[EnergyPlot]: 34})
        self._rows = Room(theme, "boltzmann-rows", figures, lower, 12)
        self.working.height_needed.connect(self._give_room)
        right = column(self.walk, self.training, self._rows, spacing=theme.px(8))
        right.setStretch(2, 1)
        self.setLayout(row(self.panel, right, spacing=theme.px(10)))
        self.cards, self._topic = [], ""
        # Until a frame chooses the topic, the window must not grow to make room for both.
        for part in (self.walk, self.training, self._middle, *cards.values()):
            part.hide()

    def _edit(self) -> None:
        self.panel.value.setFocus()

    def _give_room(self, height: int) -> None:
        least = self._theme.px(230) if self._topic == "sampling" else 0  # For the plot beside the arithmetic.
        self._rows.give(max(height, least), (self._topic, self.width()), None)

    def present(self, frame: Frame) -> None:
        self._topic = topic = own(frame.options).topic
        self.bar = show_steppers(topic, {"sampling": self.walk, "learning": self.training})
        for figure, card in self._cards.items():
            card.setVisible(_TOPIC_OF[figure] == topic)
        self._middle.setVisible(topic == "learning")
        self.cards = [
            self._drawing,
            *(card for each, card in self._cards.items() if _TOPIC_OF[each] == topic),
        ]
        super().present(frame)
        self.panel.present(frame)
        notation = notation_of(self._theme, frame)
        if topic == "learning":
            self.training.show_moments(frame, len(frame.project.memories.boltzmann.moments))
            self.working.explain(
                explain_update(update_in(frame), link_in(frame), own(frame.options).rate, notation)
            )
        elif sampling := frame.found(SAMPLING.name, Sampling):
            slow = sampling.slow_stops
            self.walk.show_walk(frame, {"units": slow, "leaps": len(sampling.stops) - slow})
            self.working.explain(
                explain_turn(sampling.machine, sampling.turn(stop_in(frame, sampling)), notation)
            )
