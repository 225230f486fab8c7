"""The page's controls: one approach with its settings, and which approaches are compared."""

from collections.abc import Callable, Iterable
from functools import partial

from msgspec import structs
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QFrame, QWidget

from playground.data.transformations import KIND_LABELS, MAX_AMOUNT, MAX_COPIES, TANGENT_KINDS, Kind
from playground.messages import mark
from playground.network.layers.convolution import MAX_MAPS
from playground.topics.backprop.chosen_example import example_of
from playground.topics.invariance.methods import APPROACH_LABELS, Approach, approaches_in, obstacle
from playground.training.penalties.regularization import MAX_STRENGTH

from ....base.text import explain, plain_tooltip, short, tr
from ....base.theme import Theme
from ....panels.side_panel import SidePanel, number_choice
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice, NumberChoice, translated
from ....widgets.controls import (
    Item,
    Line,
    Section,
    Slider,
    button,
    check_box,
    column,
    label,
    panel,
    row,
)
from ....widgets.number_field import NumberField
from ..options import MOST_INVARIANCE_EPOCHS, InvarianceTopic
from . import commands
from .analyses import comparison_of, options_of, recipe_of, tangent_kinds, usual_reach
from .wording import amount_name

_FIELD_WIDTH = 68
_LEAST = 1e-6
# The values that the drop-down lists offer.
_COUNTS = (1, 2, 5, 10, 20)
_EPOCHS = (10, 30, 100, 300, 1000)
_STRENGTHS = (0.1, 0.3, 1, 3, 10, 30, 100)
_NOISES = (0.03, 0.05, 0.1, 0.2, 0.3, 0.5)
_AMOUNTS: dict[Kind, tuple[float, ...]] = {
    "shift": (0, 0.1, 0.3, 0.5, 1, 2),
    "scale": (0, 0.1, 0.2, 0.3, 0.5),
    "rotation": (0, 10, 20, 45, 90, 180),
    "warp": (0, 0.3, 0.6, 1, 2),
    "noise": (0, 0.05, 0.1, 0.2, 0.3, 0.5),
}
TOPIC_LABELS: dict[InvarianceTopic, str] = {
    "copies": mark("Transformed copies"),
    "tangent": mark("Tangent propagation"),
    "tikhonov": mark("Tikhonov and noise"),
    "radius": mark("Invariant features"),
    "convolution": mark("Convolution"),
    "distance": mark("Tangent distance"),
}
_NOTES: dict[InvarianceTopic, str] = {
    "copies": mark("Each example is joined by copies, moved by up to these amounts."),
    "tangent": mark("A penalty ½λ‖Jτ‖² on the outputs’ slope along each tangent τ."),
    "tikhonov": mark(
        "With the error ½‖{book.output} − {book.target}‖², small input noise acts as the penalty ½σ²‖J‖²."
    ),
    "radius": mark("The radius takes the place of two inputs. No rotation changes it."),
    "convolution": mark("Shared kernels and subsampling replace the dense layers."),
    "distance": mark("A distance that discounts small shifts, scalings and rotations."),
}


def _bounded_choice(
    theme: Theme,
    state: State,
    name: str,
    values: Iterable[float],
    take: Callable[[float], object],
    limits: tuple[float, float],
    whole: bool = False,
) -> NumberChoice:
    """A number field that passes a value within the limits to `take`, and shows a notice for any other."""

    def check(value: float) -> None:
        if limits[0] <= value <= limits[1]:
            take(value if whole else float(value))
        else:
            low, high = map(short, limits)
            state.noticed.emit(tr("Give a number from {low} to {high}.", low=low, high=high))
            state.look()  # The next frame puts the old value back.

    choice = number_choice(state, name, values, check, look="slim", whole=whole)
    choice.setFixedWidth(theme.px(_FIELD_WIDTH))
    return choice


def _field_row(field: QWidget, name: Line | None = None) -> QFrame:
    name = name or Line()
    name.show_text(field.accessibleName())
    layout = row(name, field)
    layout.setStretch(0, 1)
    return panel(layout)


class Settings(QWidget):
    """One approach's controls. They set the comparison, and the user's network once it is switched on."""

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._theme, self._state = theme, state
        self.switches: dict[Approach, QCheckBox] = {}
        self.example: NumberField | None = None

    def _example_row(self, name: str) -> QFrame:
        """A field that chooses the window's example. It is shown only for images."""
        self.example = self._number_field(name, lambda row: self._state.look(example=row))
        self._example_panel = _field_row(self.example)
        return self._example_panel

    def _switch(self, approach: Approach, text: str) -> QCheckBox:
        self.switches[approach] = check_box(text, partial(commands.switch, self._state, approach))
        return self.switches[approach]

    def _number_field(self, name: str, take: Callable[[int], object]) -> NumberField:
        """The user counts from 1, and `take` is given an index that counts from 0."""
        field = NumberField(name, 1, MAX_MAPS)
        field.setFixedWidth(self._theme.px(_FIELD_WIDTH))
        field.entered.connect(lambda number: take(number - 1))
        return field

    def _lay_out(self, *items: Item) -> None:
        self.setLayout(column(*items, spacing=self._theme.px(4)))

    def present(self, frame: Frame) -> None:
        project, active = frame.project, approaches_in(frame.project)
        self.setEnabled(not any(obstacle(approach, project.dataset) for approach in self.switches))
        for approach, box in self.switches.items():
            box.setChecked(approach in active)
        if self.example is not None:
            self._example_panel.setVisible(bool(project.dataset.image))
            number = example_of(project, frame.options.example)[2]
            _show_number(self.example, number, len(project.dataset.row_ids))


def _show_number(field: NumberField, index: int | None, count: int) -> None:
    """An example that the user has drawn has no number."""
    with QSignalBlocker(field):
        field.setRange(0 if index is None else 1, count)
        field.setSpecialValueText(tr("drawn") if index is None else "")
    field.show_value(0 if index is None else min(index + 1, count))


class CopiesSettings(Settings):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state)
        self.count = _bounded_choice(
            theme, state, tr("copies of each"), _COUNTS, self._set_count, (1, MAX_COPIES), whole=True
        )
        self.amounts = {
            kind: _bounded_choice(theme, state, "", values, partial(self._set_amount, kind), (0, MAX_AMOUNT))
            for kind, values in _AMOUNTS.items()
        }
        self._names = {kind: Line() for kind in self.amounts}
        self._rows = {kind: _field_row(field, self._names[kind]) for kind, field in self.amounts.items()}
        switch = self._switch("copies", tr("Train my network on them"))
        self._lay_out(switch, _field_row(self.count), *self._rows.values())

    def _set_count(self, count: float) -> None:
        copies = structs.replace(recipe_of(self._state.frame).copies, count=int(count))
        commands.adjust(self._state, ("copies",), copies=copies)

    def _set_amount(self, kind: Kind, amount: float) -> None:
        copies = recipe_of(self._state.frame).copies
        amounts = structs.replace(copies.amounts, **{kind: amount})
        commands.adjust(self._state, ("copies",), copies=structs.replace(copies, amounts=amounts))

    def present(self, frame: Frame) -> None:
        super().present(frame)
        copies, dataset = recipe_of(frame).copies, frame.project.dataset
        self.count.show_value(copies.count)
        for kind, field in self.amounts.items():
            self._rows[kind].setVisible(kind in dataset.space.kinds)
            self._names[kind].show_text(amount_name(kind, dataset))
            field.setAccessibleName(amount_name(kind, dataset))
            field.show_value(getattr(copies.amounts, kind))


class TangentSettings(Settings):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state)
        self.strength = _bounded_choice(
            theme, state, tr("strength λ"), _STRENGTHS, self._set_strength, (_LEAST, MAX_STRENGTH)
        )
        self.kinds = {kind: check_box(tr(KIND_LABELS[kind]), self._choose_kinds) for kind in TANGENT_KINDS}
        self.step = Slider(tr("step ε shown"), range(1, 46), lambda degrees: f"{short(degrees)}°")
        self.step.moved.connect(lambda degrees, _: commands.look(state, degrees=float(degrees)))
        switch = self._switch("tangent", tr("Penalize my network"))
        kinds = row(*self.kinds.values(), None, spacing=theme.px(5), margins=(0, 2, 0, 2))
        self._lay_out(switch, _field_row(self.strength), kinds, self.step, self._example_row(tr("example")))

    def _set_strength(self, strength: float) -> None:
        commands.adjust(self._state, ("tangent",), tangent=strength)

    def _choose_kinds(self, _: bool) -> None:
        if kinds := tuple(kind for kind, box in self.kinds.items() if box.isChecked()):
            commands.adjust(self._state, ("tangent",), tangent_kinds=kinds)
        else:
            self._state.noticed.emit(tr("Tangent propagation needs at least one transformation."))
            self.present(self._state.frame)

    def present(self, frame: Frame) -> None:
        super().present(frame)
        self.strength.show_value(recipe_of(frame).tangent)
        self.step.show_value(options_of(frame).degrees)
        chosen = tangent_kinds(frame)
        for kind, box in self.kinds.items():
            box.setChecked(kind in chosen)
            box.setVisible(kind in frame.project.dataset.space.kinds)


class NoiseSettings(Settings):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state)
        self.noise = _bounded_choice(
            theme, state, tr("noise σ"), _NOISES, self._set_noise, (_LEAST, MAX_AMOUNT)
        )
        self._lay_out(
            self._switch("tikhonov", tr("Penalize my network")),
            self._switch("noise", tr("Train it on noisy copies")),
            _field_row(self.noise),
        )

    def _set_noise(self, noise: float) -> None:
        commands.adjust(self._state, ("tikhonov", "noise"), noise=noise)

    def present(self, frame: Frame) -> None:
        super().present(frame)
        self.noise.show_value(recipe_of(frame).noise)


class RadiusSettings(Settings):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state)
        self._lay_out(self._switch("radius", tr("Give my network the radius")))


class ConvolutionSettings(Settings):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state)
        self.map = self._number_field(
            tr("feature map"), lambda index: commands.look(state, feature_map=index)
        )
        self._map_row = _field_row(self.map)
        self._lay_out(
            self._switch("convolution", tr("Convolve in my network")),
            self._example_row(tr("example")),
            self._map_row,
        )

    def present(self, frame: Frame) -> None:
        super().present(frame)
        shape = frame.project.network.architecture.shapes[1]
        self._map_row.setVisible(shape is not None)
        _show_number(self.map, options_of(frame).feature_map, shape.maps if shape else 1)


class DistanceSettings(Settings):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state)
        self.second = self._number_field(
            tr("B: example"), lambda row: commands.look(state, second=row, to_copy=False)
        )
        self.to_copy = check_box(tr("B is a moved copy of A"), lambda on: commands.look(state, to_copy=on))
        self.kind = Choice(tr("Transformation of the copy"), translated(KIND_LABELS))
        self.kind.chosen.connect(lambda kind: commands.look(state, move=kind))
        shares = (step / 20 for step in range(21))
        self.amount = Slider(tr("amount"), shares, lambda share: short(share * usual_reach(state.frame)))
        self.amount.moved.connect(lambda share, _: commands.look(state, share=share, to_copy=True))
        self._lay_out(
            self._example_row(tr("A: example")), _field_row(self.second), self.to_copy, self.kind, self.amount
        )

    def present(self, frame: Frame) -> None:
        super().present(frame)
        options, dataset = options_of(frame), frame.project.dataset
        self._example_panel.show()
        self.setEnabled(bool(dataset.image))
        _show_number(self.second, options.second, len(dataset.row_ids))
        self.to_copy.setChecked(options.to_copy)
        self.kind.show_value(options.move)
        self.amount.show_value(options.share)


class InvariancePanel(SidePanel):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state)
        self.topic = Choice(tr("Approach"), translated(TOPIC_LABELS))
        self.topic.chosen.connect(lambda topic: commands.look(state, topic=topic))
        self._note = label(look="small", wrap=True)
        self.settings = {
            "copies": CopiesSettings(theme, state),
            "tangent": TangentSettings(theme, state),
            "tikhonov": NoiseSettings(theme, state),
            "radius": RadiusSettings(theme, state),
            "convolution": ConvolutionSettings(theme, state),
            "distance": DistanceSettings(theme, state),
        }
        self.epochs = _bounded_choice(
            theme, state, tr("epochs"), _EPOCHS, self._set_epochs, (1, MOST_INVARIANCE_EPOCHS), whole=True
        )
        self.epochs.setToolTip(tr("With copies, as many as make the same number of updates."))
        self.rivals = {
            name: check_box(tr(text), self._choose_rivals) for name, text in APPROACH_LABELS.items()
        }
        self.adopt = {
            name: button(tr("Adopt"), partial(commands.adopt, state, name), "slim") for name in self.rivals
        }
        self._rows = {name: panel(row(self.rivals[name], None, self.adopt[name])) for name in self.rivals}
        for name, text in APPROACH_LABELS.items():
            self.adopt[name].setAccessibleName(tr("Adopt the network of “{approach}”", approach=tr(text)))
        compared = column(*self._rows.values(), _field_row(self.epochs), spacing=theme.px(2))
        self._comparison = Section(theme, tr("Compared"), compared, folded=False)
        items = (label(tr("Approach"), "title"), self.topic, self._note, *self.settings.values())
        self.lay_out(items, self._comparison, spacing=6, gap=8)

    def _set_epochs(self, epochs: float) -> None:
        commands.look(self._state, epochs=int(epochs))

    def _choose_rivals(self, _: bool) -> None:
        commands.look(self._state, rivals=tuple(name for name, box in self.rivals.items() if box.isChecked()))

    def present(self, frame: Frame) -> None:
        if not self._state.is_current:
            return
        options, dataset = options_of(frame), frame.project.dataset
        self.topic.show_value(options.topic)
        self._note.setText(tr(_NOTES[options.topic]))
        for topic, settings in self.settings.items():
            settings.setVisible(topic == options.topic)
        self.settings[options.topic].present(frame)
        self._comparison.setVisible(options.topic != "distance" and bool(dataset.numeric_inputs))
        self.epochs.show_value(options.epochs)
        comparison = comparison_of(frame)
        approach: Approach
        for approach, box in self.rivals.items():
            entry = comparison.entries.get(approach) if comparison else None
            box.setChecked(approach in options.rivals)
            self._rows[approach].setVisible(not obstacle(approach, dataset))
            self.adopt[approach].setEnabled(bool(entry and entry.is_finished))
            words = tr("Make this trained network yours. Undo brings yours back.")
            self._rows[approach].setToolTip(
                plain_tooltip(explain(entry.refusal)) if entry and entry.refusal else ""
            )
            self.adopt[approach].setToolTip(words if entry and entry.is_finished else "")
