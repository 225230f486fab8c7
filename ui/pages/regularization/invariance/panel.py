"""The page's controls: one approach and its settings, and who takes part in the comparison."""

from functools import partial

from PySide6.QtWidgets import QFrame

from playground.messages import mark
from playground.topics.invariance.methods import APPROACH_LABELS, Approach, obstacle

from ....base.text import explain, plain_tooltip, tr
from ....base.theme import Theme
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice, translated
from ....widgets.controls import Section, button, check_box, column, label, panel, row, scrolling
from ..options import MOST_INVARIANCE_EPOCHS, InvarianceTopic
from . import commands
from .analyses import comparison_of, options_of
from .settings import (
    ConvolutionSettings,
    CopiesSettings,
    DistanceSettings,
    NoiseSettings,
    RadiusSettings,
    TangentSettings,
    field_row,
    number_choice,
)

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
    "tikhonov": mark("With squared error, small input noise acts as the penalty ½σ²‖J‖²."),
    "radius": mark("The radius takes the place of two inputs. No rotation changes it."),
    "convolution": mark("Shared kernels and subsampling replace the dense layers."),
    "distance": mark("A distance that discounts small shifts, scalings and rotations."),
}


class InvariancePanel(QFrame):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._state, px = state, theme.px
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
        self.epochs = number_choice(
            theme,
            state,
            tr("epochs"),
            (10, 30, 100, 300, 1000),
            self._set_epochs,
            (1, MOST_INVARIANCE_EPOCHS),
            whole=True,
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
        self._comparison = Section(
            theme,
            tr("Compared"),
            column(*self._rows.values(), field_row(self.epochs), spacing=px(2)),
            folded=False,
        )
        top = column(
            label(tr("Approach"), "title"),
            self.topic,
            self._note,
            *self.settings.values(),
            spacing=px(6),
            margins=(0, 0, 0, px(8)),
        )
        content = column(top, self._comparison, None, spacing=0, margins=(px(13), px(9), px(11), 0))
        self.setLayout(column(scrolling(panel(content)), margins=(1, px(3), 1, px(3))))
        self.setFixedWidth(px(216))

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
