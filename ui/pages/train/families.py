"""What the Train view adds for a recurrent or graph network. Any other network is shown as usual."""

from functools import partial

from msgspec import structs
from PySide6.QtWidgets import QWidget

from playground.network.activations import ACTIVATION_LABELS
from playground.network.families import (
    CELL_ACTIVATIONS,
    CELL_UNITS,
    ROUNDS,
    STEPS,
    MessagePassing,
    Recurrent,
    family_of,
)
from playground.project import Project
from playground.topics.problems import suited_family, with_family

from ...base.text import tr
from ...base.theme import Theme
from ...figures.network.functions import FunctionGraph
from ...panels.activation_choice import ActivationChoice
from ...panels.cards import Card
from ...panels.example_stepper import ExampleStepper
from ...panels.own_figures import OwnFolded
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import Choice
from ...widgets.controls import button, row


def _with_changed_family(field: str, value: object, project: Project) -> Project:
    family = family_of(project.network.architecture)
    if family is None or getattr(family, field, value) == value:
        return project
    return with_family(project, structs.replace(family, **{field: value}))


def _with_suited_family(project: Project) -> Project:
    family = suited_family(project)
    return with_family(project, family) if family else project


class FamilyControls(QWidget):
    """They change all steps or rounds together. Where the data ask for a family, a button builds it."""

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        units = {n: tr("{count} units", count=n) for n in CELL_UNITS}
        rounds = {n: tr("{count} rounds", count=n) for n in ROUNDS}
        functions = {name: tr(ACTIVATION_LABELS[name]) for name in CELL_ACTIVATIONS}
        self.choices = {
            "steps": Choice(tr("Time steps"), {n: tr("{count} steps", count=n) for n in STEPS}, "slim"),
            "units": Choice(tr("Units in the cell"), units, "slim"),
            "rounds": Choice(tr("Rounds of messages"), rounds, "slim"),
            "activation": ActivationChoice(tr("Shared activation"), functions, state, 1),
        }
        for field, choice in self.choices.items():
            choice.fitted().setToolTip(choice.accessibleName())
            choice.chosen.connect(
                lambda value, f=field: state.change(partial(_with_changed_family, f, value))
            )
        self.build = button("", lambda: state.change(_with_suited_family), "slim")
        self.setLayout(row(*self.choices.values(), self.build, None, spacing=theme.px(6)))

    def present(self, frame: Frame) -> None:
        family, suited = family_of(frame.project.network.architecture), suited_family(frame.project)
        self.setVisible(bool(family or suited))
        self.build.setVisible(family is None)
        self.build.setText(
            tr("Use message passing") if isinstance(suited, MessagePassing) else tr("Use a recurrent network")
        )
        for field, choice in self.choices.items():
            # Only the built-in sequences come in any length.
            applies = hasattr(family, field) and (field != "steps" or isinstance(suited, Recurrent))
            choice.setVisible(applies)
            if applies and self._state.is_current:
                choice.show_value(getattr(family, field))


class FoldedCard(Card):
    def __init__(self, theme: Theme, state: State, unrolled: FunctionGraph) -> None:
        self.folded = OwnFolded(theme)
        self.folded.setMinimumHeight(theme.px(110))
        super().__init__(self.folded)
        self.folded.follow(unrolled)
        self.stepper = ExampleStepper(theme, state)
        self.header.insertWidget(2, self.stepper)
        self.hide()

    def present(self, frame: Frame) -> None:
        super().present(frame)
        self.setVisible(not self.folded.message)
        self.stepper.present(frame)
