"""The controls of the restricted Boltzmann machine."""

from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from playground.messages import mark
from playground.relatives.memories import Memories
from playground.relatives.restricted import MOST_HIDDEN
from playground.topics.relatives.restricted_training import (
    STAGES,
    Subject,
    begun,
    epochs_in_a_stage,
    with_work,
)

from ....base.text import explain, percent, tr
from ....base.theme import Theme
from ....panels.side_panel import SidePanel
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice, translated
from ....widgets.controls import Slider, button, column, label, labeled, panel, row
from ....widgets.number_field import NumberField
from ..machine_parts import TrainingStepper, chips, rate_field, seed_field, show_only
from .analyses import SUBJECT, own, walk_in, work_in
from .wording import how_bits_are_made

_TOPICS = {"training": mark("Filters"), "step": mark("One step"), "use": mark("Using it")}
_TOPIC_TIPS = {
    "training": mark("Train the machine, and watch its filters form."),
    "step": mark("Follow one step of contrastive divergence, with its numbers."),
    "use": mark("Let the machine rebuild spoiled examples, and make up new ones."),
}
_ORIGINS = {"digits": mark("Handwritten digits"), "own": mark("Your project’s data")}


class RestrictedPanel(SidePanel):
    def __init__(self, theme: Theme, state: State, training: TrainingStepper) -> None:
        super().__init__(theme, state, 256)
        self._subject: Subject | None = None
        self.topics = chips(_TOPICS, lambda topic: self.look(topic=topic))
        for topic, chip in self.topics.items():
            chip.setToolTip(tr(_TOPIC_TIPS[topic]))
        self.data = Choice(tr("Machine’s data"), translated(_ORIGINS))
        self.data.setToolTip(
            tr("Each choice has its own machine. Your project’s data and network stay as they are.")
        )
        self.data.chosen.connect(self._choose_data)
        self.note, self.objection = label(look="small", wrap=True), label(look="small", wrap=True)
        self.digits = button(tr("Use the digits"), lambda: self._choose_data("digits"), "primary")
        self.digits.setToolTip(self.data.toolTip())
        self.train = button(tr("Train the machine"), training.train, "primary")
        self.rate, self.seed = (
            rate_field(state, "restricted", (0.01, 0.03, 0.1, 0.3, 1)),
            seed_field(state, "restricted"),
        )
        self._sections = {
            "training": self._training_controls(),
            "step": self._step_controls(),
            "use": self._use_controls(),
        }
        settings = row(
            labeled(tr("Machine’s learning rate"), self.rate), labeled(tr("Machine’s seed"), self.seed)
        )
        self._controls = panel(
            column(self.train, training.status, *self._sections.values(), settings, spacing=theme.px(7))
        )
        topics = row(*self.topics.values(), None, spacing=theme.px(2))
        data = labeled(tr("Machine’s data"), self.data)
        self.lay_out([topics, data, self.note, self.digits, self._controls, self.objection])
        self.digits.hide()

    def _training_controls(self) -> QWidget:
        self.hidden = NumberField(tr("Hidden units"), 1, MOST_HIDDEN)
        self.hidden.setToolTip(tr("The data say nothing about these units. A change draws new weights."))
        self.hidden.entered.connect(self._restart)
        again = button(tr("Start over"), lambda: self._restart(self.hidden.value()))
        again.setToolTip(tr("Go back to random weights, which follow from the seed."))
        return panel(column(labeled(tr("Hidden units"), self.hidden), again, spacing=self._theme.px(7)))

    def _step_controls(self) -> QWidget:
        names = {
            "row": tr("Training row"),
            "hidden_unit": tr("Hidden unit j"),
            "visible_unit": tr("Visible unit i"),
        }
        self._places = {option: NumberField(name, 1, 1) for option, name in names.items()}
        for option, field in self._places.items():
            field.setToolTip(tr("Choose whose numbers the arithmetic shows."))
            field.entered.connect(lambda number, option=option: self.look(**{option: number - 1}))
        example, *units = (labeled(names[option], field) for option, field in self._places.items())
        return panel(column(example, row(*units), spacing=self._theme.px(7)))

    def _use_controls(self) -> QWidget:
        self.spoiled = Slider(
            tr("Flipped units"), [step / 20 for step in range(11)], lambda share: percent(share, 0)
        )
        self.spoiled.slider.setToolTip(
            tr("This share of each example’s units is flipped before the machine sees it.")
        )
        self.spoiled.moved.connect(lambda share, _: self.look(spoiled=share))
        return panel(column(self.spoiled))

    def look(self, **changes: Any) -> None:
        self._state.look_within("relatives", "restricted", **changes)

    def _choose_data(self, origin: str) -> None:
        self._state.procedure.stop()
        self.look(data=origin, moment=None, row=0, hidden_unit=None, visible_unit=None)

    def _restart(self, hidden: int) -> None:
        if (subject := self._subject) is None:
            return
        seed = own(self._state.options).seed

        def restarted(memories: Memories) -> Memories:
            return with_work(memories, subject.bits, begun(subject.bits, hidden, seed))

        self._state.change_memories(restarted)
        self.look(moment=None)

    def present(self, frame: Frame) -> None:
        options, refusal = own(frame.options), frame.refusal_of(SUBJECT.name)
        self._subject = subject = frame.found(SUBJECT.name, Subject)
        show_only(options.topic, self._sections)
        for topic, chip in self.topics.items():
            chip.setChecked(topic == options.topic)
        self.digits.setVisible(refusal is not None)
        self._controls.setVisible(refusal is None)
        self.note.setText(how_bits_are_made(subject.bits) if subject else explain(refusal) if refusal else "")
        self.objection.setText(self._remark(frame, subject) if subject else "")
        if not self._state.is_current:
            return
        is_own = options.data == "own" or (
            options.data == "auto" and subject is not None and subject.bits.is_own
        )
        self.data.show_value("own" if is_own else "digits")
        self.rate.show_value(options.rate)
        self.seed.show_value(options.seed)
        self.spoiled.show_value(options.spoiled)
        if subject is not None:
            self._show_sizes(frame, subject)

    @staticmethod
    def _remark(frame: Frame, subject: Subject) -> str:
        if subject.objection:
            return tr("The digits stand in for your project’s data. {why}", why=explain(subject.objection))
        if subject.held_in(frame.project.memories) not in (None, work_in(frame, subject)):
            return tr("Your earlier machine was trained on other rows. It stays until you change this one.")
        return ""

    def _show_sizes(self, frame: Frame, subject: Subject) -> None:
        machine, epochs = work_in(frame, subject).machine, STAGES * epochs_in_a_stage(subject.bits)
        self.hidden.show_value(machine.hidden)
        self.train.setToolTip(
            tr("Train for {epochs:,} more epochs by contrastive divergence.", epochs=epochs)
        )
        if own(frame.options).topic == "step":
            walk, counts = (
                walk_in(frame, subject),
                (len(subject.bits.training), machine.hidden, machine.visible),
            )
            for field, count, place in zip(
                self._places.values(), counts, (walk.row, walk.hidden, walk.visible), strict=True
            ):
                with QSignalBlocker(field):
                    field.setMaximum(count)
                field.show_value(place + 1)
