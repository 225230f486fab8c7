"""Differences in place of the derivative, and their errors for every step size (NNDL 4.5.1)."""

import math
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from playground.arrays import Array
from playground.topics.autodiff.choices import LEAST_POWER
from playground.topics.autodiff.study import Numerical
from playground.topics.autodiff.writing import shown_name

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures.lines import LineKind, LinesPlot, Series
from ...panels.cards import Card
from ...panels.pages import Page
from ...panels.parts import name_part
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import Slider, column, label, panel, row, scrolling, splitter
from ...widgets.math_lines import MathLine, MathLines
from .analyses import NUMERICAL, name_in, names_of
from .options import AutodiffOptions

# This many digits tell any two floats apart, so the student can see which digits cancel in the difference.
_ALL_DIGITS = 17
_POWERS = [half / 2 for half in range(2 * LEAST_POWER, 1)]


def _drawable(errors: Array) -> Array:
    """An error of exactly 0 has no place on a logarithmic axis."""
    return np.where((errors > 0) & np.isfinite(errors), errors, np.nan)


class DifferenceErrorPlot(LinesPlot):
    name = "difference-error"
    draws_only_results = True
    power_chosen = Signal(float)

    def present(self, frame: Frame) -> None:
        self.title = tr("Error against step size")
        self.caption = tr("Rounding rules on the left, truncation on the right. A gap is exact or undefined.")
        if (found := self.take(frame, name_in(frame, "numerical"), Numerical)) is None:
            return
        errors, color = found.errors, self.theme.color
        steps, measured = errors.steps, _drawable(np.array([errors.forward, errors.central]))
        if np.isnan(measured).all():
            self.message = tr("At every step size, the differences are exact or undefined.")
            return
        gap = np.array([np.nan])
        truncation = np.concatenate([errors.forward_truncation, gap, errors.central_truncation])
        ends = np.array([np.nanmin(measured) / 100, min(np.nanmax(measured), 1e300) * 100])
        chosen = np.full(2, found.section.quotients.step)
        self.show_series(
            [
                self._guide(tr("truncation"), np.concatenate([steps, gap, steps]), truncation, "dashed"),
                self._guide(tr("rounding"), steps, errors.rounding, "dotted"),
                Series(tr("forward difference"), steps, measured[0], color("negative"), "line", "t"),
                Series(tr("central difference"), steps, measured[1], color("positive"), "line", "o"),
                Series("", chosen, ends, color("faint"), is_guide=True),
            ],
            (tr("step size ε"), tr("absolute error")),
            "xy",
        )

    def _guide(self, name: str, steps: Array, errors: Array, kind: LineKind) -> Series:
        return Series(name, steps, _drawable(errors), self.theme.color("muted"), kind, is_guide=True)

    def vertical(self, values: Array) -> Array:
        """The base class cuts off very small values, but these errors span more decades than it allows."""
        return np.log10(values)

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        self.dragged(point)

    def dragged(self, point: QPointF) -> None:
        self.power_chosen.emit(min(_POWERS, key=lambda power: abs(power - point.x())))


class SecantPlot(LinesPlot):
    name = "secants"
    draws_only_results = True

    def present(self, frame: Frame) -> None:
        self.title = tr("Secants and tangent")
        self.caption = tr("A difference is the slope of a line through two points.")
        if (found := self.take(frame, name_in(frame, "numerical"), Numerical)) is None:
            return
        section, color, study = found.section, self.theme.color, found.study
        lines: tuple[tuple[str, Array, str, LineKind], ...] = (
            (tr("tangent"), section.tangent, "backward", "dashed"),
            (tr("forward difference"), section.forward, "negative", "line"),
            (tr("central difference"), section.central, "positive", "line"),
        )
        output = shown_name(study.worked.static.graph.nodes[-1].name)
        self.show_series(
            [
                Series(output, section.curve[0], section.curve[1], color("forward")),
                *(Series(name, x, y, color(tone), kind, is_guide=True) for name, (x, y), tone, kind in lines),
                Series("", section.samples[0], section.samples[1], color("ink"), "point", "o"),
            ],
            (shown_name(study.variable), output),
        )


def _difference_line(
    name: str, after: float, before: float, divisor: str, value: float, error: float
) -> MathLine:
    if not math.isfinite(value):
        return MathLine("", tr("{name}: undefined, since the step leaves the domain", name=name))
    texts = [short(each, _ALL_DIGITS) for each in (after, before)]
    second = f"({texts[1]})" if before < 0 else texts[1]
    aside = tr("{name}, error {error}", name=name, error=short(error, 2))
    return MathLine(f"({texts[0]} − {second}) / {divisor} = {short(value, 12)}", aside=aside)


class NumericalPage(Page):
    analyses = NUMERICAL
    named_figures: ClassVar = dict.fromkeys((DifferenceErrorPlot, SecantPlot), names_of("numerical"))

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state, px = state, theme.px
        self.errors, self.secants = DifferenceErrorPlot(theme), SecantPlot(theme)
        self.cards = [Card(self.errors), Card(self.secants)]
        self.step = Slider(tr("Step size ε"), _POWERS, lambda power: short(10.0**power, 7))
        self.step.setFixedWidth(px(300))
        self.step.moved.connect(lambda power, _: self._choose(power))
        self.errors.power_chosen.connect(self._choose)
        self.exact, self.lines = label(), MathLines(theme)
        self.lines.setAccessibleName(tr("The formula with its numbers"))
        area = scrolling(self.lines)
        area.setMinimumHeight(px(56))
        margins = (px(14), px(8), px(14), px(6))
        lower = panel(column(row(self.step, None, self.exact), area, spacing=px(4), margins=margins), "card")
        name_part(lower, "differences", tr("The formula with its numbers"))
        halves: dict[QWidget, int] = dict(zip(self.cards, (58, 42), strict=True))
        plots = splitter(theme, "autodiff-numerical", Qt.Orientation.Horizontal, halves)
        layout = column(plots, lower, spacing=px(10))
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def _choose(self, power: float) -> None:
        self._state.look_within("autodiff", power=power)

    def present(self, frame: Frame) -> None:
        super().present(frame)
        self.step.show_value(self._state.options[AutodiffOptions].power)
        if (found := frame.found(name_in(frame, "numerical"), Numerical)) is None:
            self.exact.setText("")
            self.lines.show_lines([])
            return
        exact, at = found.section.exact, found.section.quotients
        forward, central = at.errors(exact)
        self.exact.setText(tr("By reverse mode: {value}", value=short(exact, 12)))
        lines = [
            _difference_line(tr("forward"), at.after, at.here, "𝜀", at.forward, forward),
            _difference_line(tr("central"), at.after, at.before, "(2𝜀)", at.central, central),
        ]
        self.lines.show_lines(lines)
