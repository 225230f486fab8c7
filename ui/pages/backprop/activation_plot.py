"""The current unit's activation function, with the point where it works and its slope there.

Where the walk works with all outputs of a mixture, their density takes its place.
"""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from playground.course.practice.questions import can_ask, function_of
from playground.course.practice.quiz import OPERANDS_HINT, Quiz
from playground.files.spreadsheet import Columns
from playground.topics.backprop.stops import Phase

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures import names
from ...figures.notation import Notation, number_text
from ...figures.plot import Plot
from ...runtime.frame import Frame
from ...widgets.legend import Key
from .density_section import DensitySection
from .practice_wording import HIDDEN


def hides_point(quiz: Quiz | None) -> bool:
    """In practice the point would give away a net input or an activity that is still to be asked."""
    if quiz is None or not can_ask(quiz.walk.trace):
        return False
    stop, trace = quiz.walk.stop, quiz.walk.trace
    if stop.phase != Phase.FORWARD:
        return stop.phase == Phase.INPUT
    return bool(quiz.asked) or (function_of(trace, stop.layer) == "softmax" and not stop.softmax)


class ActivationPlot(Plot):
    name = "activation"
    seconds_between_drawings = 0.08

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        for axis in (self.x_axis, self.y_axis):
            axis.setGrid(255)
        self._curve = self.add_curve(theme.color("forward"), 2)
        self._tangent = self.add_curve(theme.color("backward"), 2, "dashed", depth=2)
        dot = pg.ScatterPlotItem(
            size=theme.px(9), brush=theme.color("ink"), pen=pg.mkPen(theme.color("card"))
        )
        self._dot = self.add(dot, 3)
        self.density = DensitySection(self)
        self._hides_point = False

    def present(self, frame: Frame) -> None:
        self.frame = frame
        assert frame.walk is not None
        self._hides_point = hides_point(frame.quiz)
        self.density.show(frame.walk, frame.options.letters)
        for item in (self._curve, self._tangent, self._dot):
            item.setVisible(self.density.shown is None)
        if self.density.shown:
            return
        point, digits = frame.walk.operating_point, frame.options.digits
        notation = Notation(frame.project, frame.options.letters, digits, {})
        self.title = names.unit_function(frame.project, point.unit)
        self.subtitle = names.unit_name(frame.project, point.unit, notation.book)
        self.caption = tr("The slope scales the error going back.")
        self.name_axes(
            tr("net input {letter}", letter=notation.letters["net"]), notation.short_name(point.unit)
        )
        self.set_line(self._curve, point.curve)
        self.set_line(self._tangent, None if self._hides_point else point.tangent)
        self._dot.setVisible(not self._hides_point)
        self._dot.setData(x=[point.net_input], y=[point.activity])
        low, high = point.curve[1].min(), point.curve[1].max()
        margin = 0.15 * (high - low) or 1.0
        self.set_ranges((point.curve[0, 0], point.curve[0, -1]), (low - margin, high + margin))
        net_input, slope = (number_text(value, min(digits, 6)) for value in (point.net_input, point.slope))
        if (
            (quiz := frame.quiz)
            and quiz.asked
            and quiz.asked.kind == "delta"
            and quiz.attempt.hints < OPERANDS_HINT
        ):
            slope = HIDDEN
        if self._hides_point:
            self.caption = tr("The point is hidden until it has been worked out.")
            self.legend.show_keys([Key(self.title, "line", self.theme.hex("forward"))])
            return
        self.legend.show_keys(
            [
                Key(f"{notation.letters['net']} = {net_input}", "point", self.theme.hex("ink")),
                Key(tr("slope {value}", value=slope), "dashed", self.theme.hex("backward")),
            ]
        )

    def numbers(self) -> Columns:
        if self.density.shown:
            return self.density.numbers()
        assert self.frame.walk is not None
        return list(zip(("net input", "activity"), self.frame.walk.operating_point.curve, strict=True))

    def read_out(self, point: QPointF) -> str:
        if self.density.shown:
            return self.density.read_out(point)
        assert self.frame.walk is not None
        if self._hides_point:
            return ""
        net_inputs, activities = self.frame.walk.operating_point.curve
        nearest = np.abs(net_inputs - point.x()).argmin()
        return f"{short(net_inputs[nearest])} → {short(activities[nearest])}"
