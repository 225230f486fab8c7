"""What the pages of the two Boltzmann machines share: their walks, their fields and their training."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QProgressBar, QPushButton, QWidget

from playground.messages import mark

from ...base.text import explain, tr
from ...base.theme import Theme
from ...figures.notation import Notation
from ...panels.pages import Page
from ...panels.side_panel import number_choice
from ...panels.stepper import Stepper
from ...panels.timeline import Timeline
from ...runtime.frame import Frame
from ...runtime.procedure import Stages
from ...runtime.state import State
from ...widgets.choices import NumberChoice
from ...widgets.controls import button, panel, row
from ...widgets.number_field import NumberField
from .machine_options import MOST_SEED, place_among, why_not_rate
from .options import RelativesOptions

_TRAINING = {"training": (mark("Training so far"), "backward")}


def chips(labels: Mapping[Any, str], choose: Callable[[Any], object]) -> dict[Any, QPushButton]:
    made = {key: button(tr(text), partial(choose, key), "chip") for key, text in labels.items()}
    for chip in made.values():
        chip.setCheckable(True)
    return made


def notation_of(theme: Theme, frame: Frame) -> Notation:
    colors = {tone: theme.hex(tone) for tone in ("forward", "backward", "muted")}
    return Notation(frame.project, frame.options.letters, frame.options.digits, colors)


class OptionStepper(Stepper):
    """A walk whose place is an option of the page. None stands for the last stop, however many there are."""

    def __init__(
        self, theme: Theme, state: State, path: tuple[str, str], phases: Mapping[Any, tuple[str, str]]
    ) -> None:
        super().__init__(theme, Timeline(theme, phases))
        self._state, (self._page, self._option) = state, path
        self._stops = 1
        self.lay_out_as_card()

    def _place_in(self, options: Any) -> int:
        page = getattr(options[RelativesOptions], self._page)
        return place_among(getattr(page, self._option), self._stops)

    def show_walk(self, frame: Frame, counts: Mapping[Any, int]) -> None:
        """`counts` gives the number of stops in each phase."""
        self._stops = sum(counts.values())
        place = self._place_in(frame.options)
        phases = [phase for phase, count in counts.items() for _ in range(count)]
        self.timeline.show_place(counts, place, phases[place])
        self._show_counter(place, self._stops)

    @property
    def _count(self) -> int:
        return self._stops

    def _go_to(self, index: int) -> None:
        place = None if index >= self._stops - 1 else max(index, 0)
        self._state.look_within("relatives", self._page, **{self._option: place})

    def _move(self, steps: int) -> None:
        # Count from the stop last asked for, not from the one on screen, so that no quick key press is lost.
        self._go_to(self._place_in(self._state.options) + steps)


class TrainingStepper(OptionStepper):
    """Goes through the kept moments of training. At the last one, Play trains on."""

    def __init__(self, theme: Theme, state: State, page: str, stages: Callable[[], Stages]) -> None:
        super().__init__(theme, state, (page, "moment"), _TRAINING)
        self._stages, self._is_training = stages, False
        self.progress = QProgressBar(maximum=100, textVisible=False)
        self.progress.setAccessibleName(tr("Progress"))
        self.cancel = button(tr("Cancel"), state.procedure.stop, "slim")
        self.cancel.setToolTip(tr("Stop here. What has been learned so far stays."))
        # The page puts this below the button that starts the training.
        self.status = panel(row(self.progress, self.cancel))
        self.status.hide()
        state.procedure.busy_changed.connect(self._follow_procedure)
        state.procedure.progressed.connect(self._show_progress)

    def show_moments(self, frame: Frame, count: int) -> None:
        self.show_walk(frame, {"training": count})

    def train(self) -> None:
        if not self._state.procedure.busy:
            self.set_playing(False)
            self._go_to(self._count)
            self._is_training = True
            self.progress.setValue(0)
            self._state.procedure.start(self._stages())

    def _show_progress(self, share: float) -> None:
        self.progress.setValue(round(100 * share))

    def _follow_procedure(self) -> None:
        self._is_training = self._is_training and self._state.procedure.busy
        self.status.setVisible(self._is_training)
        self.playing_changed.emit()

    @property
    def is_playing(self) -> bool:
        return self._is_training or super().is_playing

    def set_playing(self, playing: bool) -> None:
        """This is about the replay. Each new moment is the last stop, which must not end the training."""
        if not self._is_training:
            super().set_playing(playing)

    def toggle_playing(self) -> None:
        if self._is_training:
            self.stop_training()
        elif self.stops_left:
            super().toggle_playing()
        else:
            self.train()

    def stop_training(self) -> None:
        if self._is_training:
            self._state.procedure.stop()


class MachinePage(Page):
    training: TrainingStepper

    def hideEvent(self, event: QHideEvent) -> None:
        """On another page, nothing would show that it trains, or could stop it."""
        if not event.spontaneous():
            self.training.stop_training()


def show_only(shown: object, widgets: Mapping[Any, QWidget]) -> None:
    """The others are hidden first, so that the page never needs room for two."""
    for key, widget in sorted(widgets.items(), key=lambda pair: pair[0] == shown):
        widget.setVisible(key == shown)


def rate_field(state: State, page: str, usual: tuple[float, ...]) -> NumberChoice:
    def choose(rate: float) -> None:
        if refusal := why_not_rate(rate):
            state.noticed.emit(explain(refusal))
            state.look()  # The next frame shows the old rate again.
        else:
            state.look_undoably(("relatives", page), None, rate=float(rate))

    field = number_choice(state, tr("Machine’s learning rate"), usual, choose)
    field.setToolTip(tr("Each update is this number times the difference between the two correlations."))
    return field


def seed_field(state: State, page: str) -> NumberField:
    field = NumberField(tr("Machine’s seed"), 0, MOST_SEED)
    field.setToolTip(tr("Every random draw on this page follows from this number."))
    field.entered.connect(lambda seed: state.look_undoably(("relatives", page), None, seed=seed))
    return field


def show_steppers(topic: str, steppers: Mapping[str, Stepper]) -> Stepper:
    """Show the topic's own stepper, and return it."""
    show_only(topic, steppers)
    return steppers[topic]
