"""The current unit's activation function, with the point where it works and its slope there.

At the stops that work with all outputs of a mixture, the plot shows the mixture's density instead.
"""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from playground.course.books import Letters
from playground.course.practice.questions import can_ask, function_of
from playground.course.practice.quiz import Quiz
from playground.course.practice.record import OPERANDS_HINT
from playground.files.spreadsheet import Columns
from playground.topics.backprop.component_trace import Section
from playground.topics.backprop.stops import Phase
from playground.topics.backprop.walk import Walk

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures import names
from ...figures.names import target_names
from ...figures.notation import Notation, number_text
from ...figures.plot import Plot, Scatter
from ...runtime.frame import Frame
from ...widgets.legend import Key
from .practice.wording import HIDDEN


def _section_at(walk: Walk) -> Section | None:
    """A mixture's density. It is shown once all outputs are known, while the walk is in the output layer."""
    stop = walk.stop
    if walk.components is None or stop.layer != walk.trace.network.architecture.depth:
        return None
    return walk.components.section if stop.softmax or stop.phase > Phase.FORWARD else None


def _add_dot(plot: Plot, depth: int) -> Any:
    color = plot.theme.color
    dot = Scatter(size=plot.theme.px(9), brush=color("ink"), pen=pg.mkPen(color("card")))
    return plot.add(dot, depth)


class DensitySection:
    """Draws a mixture's density at the example on the given plot, with the target marked."""

    def __init__(self, plot: Plot) -> None:
        self._plot, theme = plot, plot.theme
        self.shown: Section | None = None
        self._components = plot.add_curve(theme.color("muted"), 1.2, "dashed", depth=2)
        self._total = plot.add_curve(theme.color("forward"), 2.2)
        self._target = plot.add_curve(theme.color("ink"), 1.2, depth=3)
        self._dot = _add_dot(plot, 4)

    def show(self, walk: Walk, letters: Letters) -> None:
        """Show the density, or hide it if this stop has none."""
        plot, theme, dataset = self._plot, self._plot.theme, walk.trace.project.dataset
        section = self.shown = _section_at(walk)
        for item in (self._components, self._total, self._target, self._dot):
            item.setVisible(section is not None)
        if section is None:
            return
        name = target_names(walk.trace.project, letters)[section.target]
        aim = walk.trace.raw_targets[section.target]
        plot.title, plot.subtitle = tr("Density"), tr("at this example")
        if walk.stop.phase == Phase.AFTER:
            plot.subtitle = tr("after the update")
        plot.caption = tr("The higher the dot, the lower the error.")
        # In these two cases the height of the dot differs from the p in the formulas, so the subtitle warns.
        if len(dataset.output_names) > 1:
            plot.subtitle = tr("of {name} alone", name=name)
        elif dataset.target_scaling.scale[0] != 1:
            plot.subtitle = tr("in the table’s units")
        plot.name_axes(name, tr("density"))
        values, top = section.values, 1.1 * float(section.total.max()) or 1.0
        pieces = [np.array([np.r_[values, np.nan], np.r_[curve, np.nan]]) for curve in section.by_component]
        plot.set_line(self._components, np.hstack(pieces))
        plot.set_line(self._total, np.array([values, section.total]))
        plot.set_line(self._target, np.array([[aim, aim], [0, top]]))
        self._dot.setData(x=[aim], y=[section.at_target])
        plot.set_ranges((values[0], values[-1]), (-0.06 * top, top))
        keys = [
            Key(tr("sum"), "line", theme.hex("forward")),
            Key("πN", "dashed", theme.hex("muted")),
            Key(tr("target"), "point", theme.hex("ink")),
        ]
        plot.legend.show_keys(keys)

    def numbers(self) -> Columns:
        assert self.shown is not None
        parts = ((f"component {k + 1}", curve) for k, curve in enumerate(self.shown.by_component))
        return [("target", self.shown.values), ("density", self.shown.total), *parts]

    def read_out(self, point: QPointF) -> str:
        assert self.shown is not None
        nearest = np.abs(self.shown.values - point.x()).argmin()
        return f"p({short(self.shown.values[nearest])}) = {short(self.shown.total[nearest])}"


def _slope_cancels(walk: Walk) -> bool:
    """Whether the plotted unit is an output whose slope is no factor of its delta."""
    is_output = walk.operating_point.unit[0] == walk.trace.network.architecture.depth
    return is_output and walk.trace.project.objective.head.loss == "cross_entropy"


def _role_of_slope(walk: Walk) -> str:
    """The reading Why derives each output's delta."""
    head = walk.trace.project.objective.head
    if walk.trace.is_dropped(walk.operating_point.unit):
        return tr("Dropped: this value goes no further.")
    if _slope_cancels(walk):
        return tr("The slope cancels in the delta. See Why.")
    if walk.operating_point.unit[0] < walk.trace.network.architecture.depth or head.function == "logistic":
        return tr("The slope scales the error going back.")
    if head.function == "linear":
        return tr("A slope of 1 changes nothing. See Why.")
    if head.function == "softmax":
        return tr("All outputs’ slopes enter the delta. See Why.")
    return tr("The delta’s formula has this slope built in.")


def _hides_point(quiz: Quiz | None) -> bool:
    """In practice mode, the point would give away a net input or an activity that is still to be asked."""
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
        self._dot = _add_dot(self, 3)
        self.density = DensitySection(self)
        self._hides_point = False

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        self._walk = frame.walk
        self._hides_point = _hides_point(frame.quiz)
        self.density.show(frame.walk, frame.options.letters)
        for item in (self._curve, self._tangent, self._dot):
            item.setVisible(self.density.shown is None)
        if self.density.shown:
            return
        point, digits = frame.walk.operating_point, frame.options.digits
        notation = Notation(frame.project, frame.options.letters, digits, {})
        self.title = names.unit_function(frame.project, point.unit)
        self.subtitle = names.unit_name(frame.project, point.unit, notation.book)
        self.caption = _role_of_slope(frame.walk)
        if frame.is_plain:
            self.subtitle, self.caption = "", tr("The dashed line shows the slope at the dot.")
        letter, result = notation.letters["net"], notation.short_name(point.unit)
        across = tr("net input {letter}", letter=letter)
        if frame.walk.trace.standardization(point.unit[0]):
            letter += "\u0303"
            across = tr("normalized net input {letter}", letter=letter)
        if notation.function_value(*point.unit) != notation.activity(*point.unit):
            result = f"{result[0]}\u0303{result[1:]}"
        self.name_axes(across, result)
        self.set_line(self._curve, point.curve)
        self.set_line(self._tangent, None if self._hides_point else point.tangent)
        self._dot.setVisible(not self._hides_point)
        self._dot.setData(x=[point.net_input], y=[point.activity])
        low, high = point.curve[1].min(), point.curve[1].max()
        margin = 0.15 * (high - low) or 1.0
        self.set_ranges((point.curve[0, 0], point.curve[0, -1]), (low - margin, high + margin))
        net_input, slope = (number_text(value, min(digits, 6)) for value in (point.net_input, point.slope))
        quiz = frame.quiz
        if quiz and quiz.asked and quiz.asked.kind == "delta" and quiz.attempt.hints < OPERANDS_HINT:
            slope = HIDDEN
        if self._hides_point:
            self.caption = tr("The point is hidden until it has been worked out.")
            keys = [Key(self.title, "line", self.theme.hex("forward"))]
        else:
            # A low card has no caption, so the legend says it too.
            words = tr("slope {value} cancels") if _slope_cancels(frame.walk) else tr("slope {value}")
            keys = [
                Key(f"{letter} = {net_input}", "point", self.theme.hex("ink")),
                Key(words.format(value=slope), "dashed", self.theme.hex("backward")),
            ]
        self.legend.show_keys(keys)

    def numbers(self) -> Columns:
        if self.density.shown:
            return self.density.numbers()
        point = self._walk.operating_point
        layer = self._walk.trace.network.architecture.layer(point.unit[0])
        across = "normalized net input" if layer.norm else "net input"
        up = "activation" if layer.dropout or layer.residual else "activity"
        return list(zip((across, up), point.curve, strict=True))

    def read_out(self, point: QPointF) -> str:
        if self.density.shown:
            return self.density.read_out(point)
        if self._hides_point:
            return ""
        net_inputs, activities = self._walk.operating_point.curve
        nearest = np.abs(net_inputs - point.x()).argmin()
        return f"{short(net_inputs[nearest])} → {short(activities[nearest])}"
