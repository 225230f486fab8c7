"""The prediction of a recurrent or graph network, as it forms from step to step or round to round."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QMouseEvent

from playground.files.spreadsheet import Columns
from playground.network.families import Recurrent, family_of
from playground.project import Project
from playground.topics.backprop.folded import Courses, courses

from ...base.text import fixed, tr
from ...base.theme import Theme
from ...figures import names
from ...figures.plot import Plot
from ...figures.prediction import score_text
from ...runtime.frame import Frame
from ...widgets.legend import Key


def has_read_outs(project: Project) -> bool:
    is_family = family_of(project.network.architecture) is not None
    return is_family and project.dataset.task in ("binary", "multilabel")


class ReadOutPlot(Plot):
    name = "read-outs"
    example_chosen = Signal(int)
    courses: Courses

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.x_axis.whole_numbers = True
        self._half = self.add_curve(theme.color("muted"), 1, "dotted")
        # Hairlines: Qt strokes wide lines too slowly to follow training.
        # Nodes that the network cannot tell apart share a line, so the dashes and the smaller mark go on top.
        self._lines = [
            self.add_curve(theme.color(token, 0.6), 1 / theme.scale, kind, depth)
            for token, kind, depth in (("negative", "dashed", 2), ("positive", "line", 1))
        ]
        self._ends = [
            self.add(
                pg.ScatterPlotItem(size=theme.px(size), pen=None, brush=theme.class_color(n), symbol=mark),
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
        """A line, and a step along it."""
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
