"""What the Train view adds for a recurrent or graph network: its controls, folded form and read-outs."""

from functools import partial

import numpy as np
from msgspec import structs
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from playground.files.spreadsheet import Columns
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
from playground.topics.backprop.folded import Courses, courses
from playground.topics.problems import suited_family, with_family

from ...base.text import fixed, tr
from ...base.theme import Theme
from ...figures import names
from ...figures.network.functions import FunctionGraph
from ...figures.plot import Plot, Scatter
from ...figures.prediction import score_text
from ...panels.activation_choice import ActivationChoice
from ...panels.cards import Card
from ...panels.example_stepper import ExampleStepper
from ...panels.own_figures import OwnFolded
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import Choice
from ...widgets.controls import button, row
from ...widgets.legend import Key


def _with_changed_family(field: str, value: object, project: Project) -> Project:
    family = family_of(project.network.architecture)
    if family is None or getattr(family, field, value) == value:
        return project
    return with_family(project, structs.replace(family, **{field: value}))


def _with_suited_family(project: Project) -> Project:
    family = suited_family(project)
    return with_family(project, family) if family else project


class FamilyControls(QWidget):
    """These controls change all steps or rounds together. If the data suit a family, a button builds it."""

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
    """The network in its folded form, in which each shared weight is drawn once."""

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


def has_read_outs(project: Project) -> bool:
    is_family = family_of(project.network.architecture) is not None
    return is_family and project.dataset.has_examples and project.dataset.task in ("binary", "multilabel")


class ReadOutPlot(Plot):
    """The prediction, as it forms from step to step or from round to round."""

    name = "read-outs"
    follows_weights = True
    example_chosen = Signal(int)
    courses: Courses

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.x_axis.whole_numbers = True
        self._half = self.add_curve(theme.color("muted"), 1, "dotted")
        # The lines are one pixel wide, since Qt draws wider ones too slowly to follow training.
        # Nodes that the network cannot tell apart share a line, so the dashes and the smaller mark go on top.
        self._lines = [
            self.add_curve(theme.color(token, 0.6), 1 / theme.scale, kind, depth)
            for token, kind, depth in (("negative", "dashed", 2), ("positive", "line", 1))
        ]
        self._ends = [
            self.add(
                Scatter(size=theme.px(size), pen=None, brush=theme.class_color(n), symbol=mark),
                4 - n,
            )
            for n, (mark, size) in enumerate((("o", 6), ("s", 10)))
        ]

    def present(self, frame: Frame) -> None:
        project = frame.project
        self.frame, self.title, self.subtitle = frame, tr("Prediction"), score_text(frame.assessment)
        family = family_of(project.network.architecture)
        if family is None or not has_read_outs(project):
            self.message = tr("This plot needs a recurrent or graph network that answers yes or no.")
            return
        self.message, self.courses = "", courses(project, family)
        self._is_in_time = isinstance(family, Recurrent)
        self.caption = (
            tr("One line per sequence: the output, if read at that step.")
            if self._is_in_time
            else tr("One line per node: its output, if read in that round.")
        )
        across = tr("time step") if self._is_in_time else tr("round of messages")
        self.name_axes(across, tr("probability of 1"))
        values = self.courses.read_outs
        last = values.shape[1] - 1
        self.set_ranges((-0.02 * last, 1.04 * last), (-0.04, 1.04))
        self.set_line(self._half, np.array([[0, last], [0.5, 0.5]]))
        for target, (line, ends) in enumerate(zip(self._lines, self._ends, strict=True)):
            own = values[(self.courses.targets > 0.5) == target]
            heights = np.column_stack([own, np.full(len(own), np.nan)]).ravel()
            self.set_line(line, np.array([np.tile(np.arange(last + 2), len(own)), heights]))
            ends.setData(np.full(len(own), last), own[:, -1])
        zero, one = (self.theme.class_color(number).name() for number in range(2))
        self.legend.show_keys([Key(tr("target 0"), "dashed", zero), Key(tr("target 1"), "line", one)])

    def _nearest(self, point: QPointF) -> tuple[int, int] | None:
        """The number of the line that is nearest to the point, and the step along that line."""
        values = self.courses.read_outs
        places = np.column_stack([np.tile(np.arange(values.shape[1]), len(values)), values.ravel()])
        nearest = self.nearest(places, point, within=30)
        return None if nearest is None else divmod(nearest, values.shape[1])

    def read_out(self, point: QPointF) -> str:
        if (found := self._nearest(point)) is None:
            return ""
        line, step = found
        words = (
            tr("{example}, step {step}: {value}")
            if self._is_in_time
            else tr("{example}, node {node}, round {step}: {value}")
        )
        return words.format(
            example=names.example_name(self.frame.project.dataset, int(self.courses.rows[line])),
            node=self.courses.outputs[line] + 1,
            step=step,
            value=fixed(self.courses.read_outs[line, step], 3),
        )

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        if (found := self._nearest(point)) is not None:
            self.example_chosen.emit(int(self.courses.rows[found[0]]))

    def numbers(self) -> Columns:
        found = self.courses
        return [
            ("example", (found.rows + 1).tolist()),
            ("output", (found.outputs + 1).tolist()),
            ("target", found.targets),
            *((f"after {step}", values) for step, values in enumerate(found.read_outs.T)),
        ]
