"""The page's controls: the strength of each layer, the prior's four sliders, and the rescaling."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from msgspec import structs
from PySide6.QtWidgets import QGridLayout, QWidget

from playground.messages import Refusal, mark
from playground.project import Project
from playground.topics.fit.noise import has_several_noises
from playground.topics.regularization.choices import rescales_targets, weighted_layers
from playground.topics.regularization.prior_draws import (
    BOOK_PRIORS,
    present_noises,
    with_layer_strength,
    with_prior,
)
from playground.topics.regularization.rescaling import consistent_layers, rescaled_layers, shift_obstacle
from playground.topics.retraining import with_penalties
from playground.training.penalties.regularization import Regularization

from ....base.text import explain, short, tr
from ....base.theme import Theme
from ....figures.names import layer_name, target_weight_list
from ....panels.side_panel import SidePanel, number_choice
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice, NumberChoice
from ....widgets.controls import Section, Slider, button, check_box, clear, column, label, labeled, panel, row
from ..options import RegularizeOptions

_STRENGTHS = (1e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 1.0)
# Ten steps to a power of ten, from 0.01 to 1000.
_DEVIATIONS = [float(f"{10 ** (step / 10):.2g}") for step in range(-20, 31)]
_FACTORS = (0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0)
_NOISES = (0.0, 0.03, 0.1, 0.3, 1.0)
_SHIFTS = (-5.0, -2.0, -1.0, 0.0, 1.0, 2.0, 5.0)


class LayerStrengths(QWidget):
    """A λ for the weights and another for the biases of each layer. They change the user's objective."""

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(theme.px(4))
        for place in (1, 2):
            self._grid.setColumnStretch(place, 1)
        # By layer, and "weights" or "biases".
        self.fields: dict[tuple[int, str], NumberChoice] = {}
        self._layers: list[int] = []

    def _build(self, project: Project) -> None:
        clear(self._grid)
        self.fields = {}
        for place, heading in enumerate((tr("λ, weights"), tr("λ, biases")), 1):
            self._grid.addWidget(label(heading, "small"), 0, place)
        for line, layer in enumerate(self._layers, 1):
            name = layer_name(project, layer)
            self._grid.addWidget(label(str(layer), "muted"), line, 0)
            parts = {
                "weights": tr("λ of the weights into {layer}", layer=name),
                "biases": tr("λ of the biases of {layer}", layer=name),
            }
            for place, (part, text) in enumerate(parts.items(), 1):
                chosen = partial(self._set, layer, part)
                field = number_choice(self._state, text, (0.0, *_STRENGTHS), chosen, look="slim")
                field.setToolTip(text)
                self.fields[layer, part] = field
                self._grid.addWidget(field, line, place)

    def _set(self, layer: int, part: str, strength: float) -> None:
        self._state.change(lambda project: with_layer_strength(project, layer, **{part: strength}))

    def present(self, project: Project) -> None:
        architecture = project.network.architecture
        if (layers := weighted_layers(architecture)) != self._layers:
            self._layers = layers
            self._build(project)
        for (layer, part), field in self.fields.items():
            field.show_value(getattr(project.experiment.regularization.prior_of(layer), part))
            field.setEnabled(part == "weights" or architecture.layer(layer).bias)


def set_priors(state: State, **changes: Any) -> None:
    state.look_within("regularize", "priors", **changes)


def _has_noise(project: Project) -> bool:
    return project.dataset.task == "regression" and project.objective.head.loss == "squared"


def _conversion(project: Project, noise: float) -> str:
    """Words on how the prior's σ becomes the penalty's λ. If `noise` is 0, it is estimated from the fit."""
    count, factor = project.dataset.batches["training"].size, project.objective.head.error_factor
    if not _has_noise(project):
        return tr("λ = 1/(Nσ²), with N = {count:,}.", count=count)
    if has_several_noises(project) and not noise:
        return tr(
            "λ = {factor}/(Nβσ²), with N = {count:,}. Each target has its own βₖ, and its error gets the "
            "weight βₖ/β. β is the largest of them.",
            factor=factor,
            count=count,
        )
    shown = short(noise or present_noises(project)[0])
    return tr(
        "λ = {factor}/(Nβσ²), with\nN = {count:,} and 1/√β = {noise}.",
        factor=factor,
        count=count,
        noise=shown,
    )


class DrawsControls(QWidget):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        # Slider values that are held back until the functions for the previous values have been drawn.
        self._waiting: dict[str, float] = {}
        presets = {
            prior: tr("Fig. 5.11: {values}", values=", ".join(map(short, structs.astuple(prior))))
            for prior in BOOK_PRIORS
        }
        self.preset = Choice(tr("Settings from the book"), presets, "slim")
        self.preset.setPlaceholderText(tr("From the book…"))
        self.preset.chosen.connect(lambda prior: set_priors(state, prior=prior))
        self.sliders = {
            field: Slider(text, _DEVIATIONS, short)
            for field, text in (
                ("first_weights", tr("σ, first-layer weights")),
                ("first_biases", tr("σ, first-layer biases")),
                ("second_weights", tr("σ, second-layer weights")),
                ("second_biases", tr("σ, second-layer biases")),
            )
        }
        for field, slider in self.sliders.items():
            slider.moved.connect(partial(self._slide, field))
        self._meaning, self._conversion = label(look="small", wrap=True), label(look="small", wrap=True)
        self.noise = number_choice(
            state, tr("Noise 1/√β"), _NOISES, self._set_noise, {0.0: tr("from the fit")}, look="slim"
        )
        self.noise.setToolTip(tr("The targets’ noise, after any standardizing."))
        self._noise_row = panel(row(label(tr("Noise 1/√β"), "muted"), self.noise))
        self.noise.setMinimumWidth(theme.px(112))
        self.use = button(tr("Use as the penalty"), self._use)
        self.use.setToolTip(tr("Sets the strength of each layer, and switches plain weight decay off."))
        as_penalty = (self.use, self._noise_row, self._conversion)
        items = (self.preset, *self.sliders.values(), self._meaning, *as_penalty)
        self.setLayout(column(*items, spacing=theme.px(5)))

    def _slide(self, field: str, deviation: float, _: Hashable) -> None:
        self._waiting[field] = deviation
        self._send_waiting()

    def _send_waiting(self) -> None:
        """Wait until the analyst is idle. A new value cancels its work, so a drag would never show any."""
        if self._waiting and self._state.is_current and not self._state.analyst.busy:
            self._state.look_within("regularize", "priors", "prior", **self._waiting)
            self._waiting = {}

    def _set_noise(self, noise: float) -> None:
        if 0 <= noise <= 1e6:
            set_priors(self._state, noise=noise)
        else:
            self._state.noticed.emit(tr("The noise must be between 0 and 1,000,000."))
            set_priors(self._state)

    def _use(self) -> None:
        options = self._state.options[RegularizeOptions].priors
        self._state.change(lambda project: with_prior(project, options.prior, options.noise or None))

    def present(self, frame: Frame) -> None:
        options, project = frame.options[RegularizeOptions].priors, frame.project
        layers = len(weighted_layers(project.network.architecture))
        prior = structs.replace(options.prior, **self._waiting)
        self._send_waiting()
        self.preset.show_value(prior)
        for field, slider in self.sliders.items():
            slider.show_value(getattr(prior, field))
            slider.setEnabled(layers > 1 or field.startswith("first"))
        words = [tr("σ is a standard deviation; the precision α is 1/σ².")]
        if layers != 2:
            words.append(
                tr("Later layers take the second’s.") if layers > 2 else tr("There is no second layer.")
            )
        self._meaning.setText(" ".join(words))
        self._noise_row.setVisible(_has_noise(project))
        self.noise.show_value(options.noise)
        self._conversion.setText(_conversion(project, options.noise))


class RescalingControls(QWidget):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.fields = {
            letter: number_choice(state, tr(text, letter=letter), values, partial(self._rescale, letter))
            for letter, text, values in (
                ("a", mark("Factor {letter}"), _FACTORS),
                ("b", mark("Shift {letter}"), _SHIFTS),
                ("c", mark("Factor {letter}"), _FACTORS),
                ("d", mark("Shift {letter}"), _SHIFTS),
            )
        }
        for letter, field in self.fields.items():
            field.setObjectName(f"rescaling-{letter}")
        self.strength = number_choice(state, tr("Strength λ"), _STRENGTHS, self._set_strength)
        self.strength.setToolTip(tr("Of plain decay, and of each layer that has no λ of its own below."))
        self.from_scratch = check_box(
            tr("Refit from the start"), lambda on: set_priors(state, from_scratch=on)
        )
        self.from_scratch.setToolTip(
            tr(
                "Off, the second fit starts from the first, disturbed by about 10 %.\n"
                "On, it starts from the initial weights, and may end in another local minimum."
            )
        )
        self.unshift = button(tr("Rescale without shifts"), self._drop_shifts)
        self._targets_note = label(
            tr("Only a linear output can follow rescaled targets."), "small", wrap=True
        )
        self._strengths_note = label(look="small", wrap=True)
        a, b, c, d = (labeled(field.accessibleName(), field) for field in self.fields.values())
        self._target_fields = panel(row(c, d))
        self.setLayout(
            column(
                label(tr("Inputs x → ax + b")),
                row(a, b),
                label(tr("Targets {book.target} → c{book.target} + d")),
                self._target_fields,
                self._targets_note,
                self.unshift,
                labeled(tr("Strength λ"), self.strength),
                self._strengths_note,
                self.from_scratch,
                spacing=theme.px(6),
            )
        )

    def _rescale(self, letter: str, value: float) -> None:
        rescaling = structs.replace(
            self._state.options[RegularizeOptions].priors.rescaling, **{letter: value}
        )
        self._set_if_valid(rescaling.check, rescaling=rescaling)

    def _set_strength(self, strength: float) -> None:
        self._set_if_valid(Regularization(l2=strength).check, strength=strength)

    def _set_if_valid(self, check: Callable[[], None], **changes: Any) -> None:
        try:
            check()
        except Refusal as refusal:
            self._state.noticed.emit(explain(refusal))
            changes = {}  # The next frame brings the old value back.
        set_priors(self._state, **changes)

    def _drop_shifts(self) -> None:
        self._state.look_within("regularize", "priors", "rescaling", b=0.0, d=0.0)

    def present(self, frame: Frame) -> None:
        options, project = frame.options[RegularizeOptions].priors, frame.project
        rescaling = options.rescaling.suited_to(project)
        for letter, field in self.fields.items():
            field.show_value(getattr(rescaling, letter))
        self._target_fields.setVisible(rescales_targets(project))
        self._targets_note.setVisible(not rescales_targets(project))
        self.unshift.setVisible(shift_obstacle(project.network.architecture, rescaling) is not None)
        self.strength.show_value(options.strength)
        self.from_scratch.setChecked(options.from_scratch)
        before = consistent_layers(project, options.strength)
        words = tr("Layer {layer}: λ {old} → {new}")
        lines = [
            words.format(layer=old.layer, old=short(old.weights), new=short(new.weights))
            for old, new in zip(before, rescaled_layers(before, rescaling), strict=True)
        ]
        heading = (
            tr("The consistent prior, with the error divided by c²:")
            if rescaling.c != 1
            else tr("The consistent prior:")
        )
        self._strengths_note.setText("\n".join([heading, *lines]))


class PriorsPanel(SidePanel):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state)
        self.topics = {
            topic: button(text, partial(set_priors, state, topic=topic), "chip")
            for topic, text in (("draws", tr("Draws")), ("rescaling", tr("Rescaling")))
        }
        for chip in self.topics.values():
            chip.setCheckable(True)
        self.draws, self.rescaling = DrawsControls(theme, state), RescalingControls(theme, state)
        self.strengths = LayerStrengths(theme, state)
        self.clear = button(tr("Set all to 0"), lambda: self._penalize(layers=()), "slim")
        self.target_weights = label(look="small", wrap=True)
        self.equalize = button(
            tr("Weight the targets equally"), lambda: self._penalize(target_weights=()), "slim"
        )
        self._weighting = panel(column(self.target_weights, self.equalize, spacing=theme.px(4)))
        items = (row(*self.topics.values(), spacing=theme.px(4)), self.draws, self.rescaling, self._weighting)
        strengths = Section(theme, tr("Strength per layer"), self.strengths, self.clear, folded=False)
        self.lay_out(items, strengths, spacing=8, gap=8)

    def _penalize(self, **changes: Any) -> None:
        self._state.change(lambda project: with_penalties(project, **changes))

    def present(self, frame: Frame) -> None:
        topic = frame.options[RegularizeOptions].priors.topic
        self.draws.setVisible(topic == "draws")
        self.rescaling.setVisible(topic == "rescaling")
        if not self._state.is_current:
            return
        for name, chip in self.topics.items():
            chip.setChecked(name == topic)
        (self.draws if topic == "draws" else self.rescaling).present(frame)
        self.strengths.present(frame.project)
        weights = target_weight_list(frame.project)
        self._weighting.setVisible(bool(weights))
        self.target_weights.setText(tr("The targets’ weights in the error: {weights}.", weights=weights))
        self.clear.setVisible(bool(frame.project.experiment.regularization.layers))
