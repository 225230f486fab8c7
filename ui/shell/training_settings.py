"""The settings of training, and the speed of whatever Play plays."""

from functools import partial

from msgspec import structs
from PySide6.QtWidgets import QFrame

from playground.messages import mark
from playground.project import Project
from playground.training.optimizers.table import OPTIMIZERS
from playground.training.penalties.regularization import L2, Regularization

from ..base.text import short, tr
from ..base.theme import Theme
from ..runtime.frame import Frame
from ..runtime.state import State
from ..widgets.choices import PENALTY_STRENGTHS, Choice, NumberChoice, translated
from ..widgets.controls import labeled, panel, row
from .playback import Playback
from .step_settings import StepSettings

_SPEEDS = (1, 3, 10, 30, 100, 300, 1000)
# Seconds for each stop of a walk.
_PACES = {
    6.0: mark("slowest"),
    3.0: mark("slow"),
    1.5: mark("steady"),
    0.7: mark("fast"),
    0.2: mark("fastest"),
}


def _with_optimizer(name: str, project: Project) -> Project:
    training = project.experiment.training.with_optimizer(name)
    return project.with_settings(structs.replace(project.experiment, training=training))


class TrainingSettings(QFrame):
    def __init__(self, theme: Theme, state: State, playback: Playback) -> None:
        super().__init__()
        self._state, self._playback, px = state, playback, theme.px
        self.optimizer = Choice("", {name: tr(entry.label) for name, entry in OPTIMIZERS.items()}).fitted()
        self.optimizer.chosen.connect(lambda name: state.change(partial(_with_optimizer, name)))
        self.rate = NumberChoice("", (0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.5, 1, 3, 10))
        self.rate.chosen.connect(lambda rate: state.edit_settings("training", rate=float(rate)))
        self.momentum = NumberChoice("", (0.5, 0.8, 0.9, 0.95, 0.99))
        self.momentum.chosen.connect(lambda value: state.edit_settings("training", momentum=float(value)))
        self.batch = NumberChoice("", (1, 5, 10, 32, 64, 256, 0), {0: tr("all")}, whole=True)
        self.batch.chosen.connect(lambda batch: state.edit_settings("training", batch=batch))
        self.decay = NumberChoice("", PENALTY_STRENGTHS)
        self.decay.chosen.connect(self._set_decay)
        self._speeds = {speed: tr("{count} / s", count=speed) for speed in _SPEEDS} | {0: tr("flat out")}
        self.speed = Choice("", self._speeds)
        self.speed.chosen.connect(self._set_speed)
        playback.changed.connect(self._show_speed)
        widths = {self.rate: 84, self.momentum: 66, self.batch: 66, self.decay: 90, self.speed: 90}
        for choice, width in widths.items():
            choice.setMinimumWidth(px(width))
        for typed in (self.rate, self.momentum, self.batch, self.decay):
            typed.refused.connect(state.noticed)
        self._momentum_field = labeled(tr("Momentum"), self.momentum)
        self.steps = StepSettings(theme, state, self)
        self._of_network = panel(
            row(
                labeled(tr("Optimizer"), self.optimizer),
                self._momentum_field,
                labeled(tr("Learning rate"), self.rate),
                self.steps.field,
                labeled(tr("Batch"), self.batch),
                labeled(tr("Weight decay"), self.decay),
                spacing=px(4),
            )
        )
        self.setLayout(row(self._of_network, labeled(tr("Speed"), self.speed), spacing=px(4)))

    def present(self, frame: Frame) -> None:
        experiment = frame.project.experiment
        self._of_network.setEnabled(frame.options.page.is_of_network)
        if self._state.is_current:
            self.optimizer.show_value(experiment.training.optimizer)
            self.rate.show_value(experiment.training.rate)
            self.momentum.show_value(experiment.training.momentum)
            self._momentum_field.setVisible(experiment.training.uses_momentum)
            full_batch = OPTIMIZERS[experiment.training.optimizer].full_batch
            self.batch.show_value(0 if full_batch else experiment.training.batch)
            # The Backprop view needs a rate even with a full-batch optimizer: it shows a plain step.
            self._offer_rate_and_batch(not full_batch or frame.options.view == "backprop", not full_batch)
            self.steps.present(frame.project)
            self._name_optimizer(frame.project)
            self._show_decay(experiment.regularization, frame.project.optimizer.decouples_decay)
            self._show_speed()

    def _name_optimizer(self, project: Project) -> None:
        has_decay = any(isinstance(penalty, L2) for penalty in project.objective.penalties)
        is_adam = project.optimizer.decouples_decay and not has_decay
        # Beside the field for the momentum, Nesterov's full name has no room.
        brief = "Nesterov" if project.experiment.training.optimizer == "nesterov" else ""
        if (words := "AdamW = Adam" if is_adam else brief) != self.optimizer.closed_text:
            self.optimizer.closed_text = words
            self.optimizer.setToolTip(
                tr("Without weight decay, AdamW is the same as Adam.") if is_adam else ""
            )
            self.optimizer.update()

    def _show_speed(self) -> None:
        """The speed is that of whatever Play plays."""
        options, playback = self._state.options, self._playback
        if playback.is_for_walk:
            choices, value = translated(_PACES), options.pace
            tip = tr("Each step is shown for {seconds} s.", seconds=short(options.pace))
        else:
            choices, value, tip = self._speeds, options.speed, tr("Epochs a second.")
        self.speed.offer(choices)
        self.speed.show_value(value)
        self.speed.setToolTip(playback.why_disabled or tip)
        self.speed.setEnabled(not playback.why_disabled)

    def _set_speed(self, value: float) -> None:
        self._state.look(**{"pace" if self._playback.is_for_walk else "speed": value})

    def _set_decay(self, decay: float) -> None:
        if decay:
            self._state.edit_settings("regularization", l2=float(decay))
        else:
            self._state.edit_settings("regularization", l2=0.0, layers=(), inputs=())

    def _show_decay(self, settings: Regularization, is_apart: bool) -> None:
        words, tip = "", tr("λ of the L2 penalty ½λ‖w‖², added to the mean error.")
        if is_apart:
            tip = tr("At each update, AdamW shrinks a weight by the rate times λ of itself.")
        by_input = any(prior.weights for prior in settings.inputs)
        if by_input or any(prior.weights or prior.biases for prior in settings.layers):
            words = tr("by input") if by_input else tr("by layer")
            words = f"{short(settings.l2, 2)} +" if settings.l2 else words
            tip += " " + tr("Layers or inputs also have a λ of their own. Choose 0 to switch all decay off.")
        self.decay.show_value(settings.l2, words)
        self.decay.setToolTip(tip)

    def _offer_rate_and_batch(self, uses_rate: bool, uses_batch: bool) -> None:
        self.rate.setEnabled(uses_rate)
        self.batch.setEnabled(uses_batch)
        why_no_rate = tr("This optimizer finds the length of each step itself, so it needs no rate.")
        self.rate.setToolTip("" if uses_rate else why_no_rate)
        self.batch.setToolTip(
            tr("Examples per update. 1 is online learning.")
            if uses_batch
            else tr("This optimizer compares errors between steps, so it always uses all training examples.")
        )
