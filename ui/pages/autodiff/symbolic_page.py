"""The derivative as a formula, and how that grows when the expression is nested in itself (NNDL 4.5.2)."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from playground.topics.autodiff.choices import MAX_NESTING
from playground.topics.autodiff.study import Symbolic
from playground.topics.autodiff.writing import shown_name

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures.lines import LinesPlot, Series
from ...panels.cards import Card
from ...panels.pages import Page
from ...panels.parts import name_part
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import Slider, column, label, panel, scrolling, splitter
from .analyses import SYMBOLIC, name_in, names_of
from .options import AutodiffOptions

_VALUE_DIGITS = 10


def _shown_level(frame: Frame, found: Symbolic) -> int:
    return min(frame.options[AutodiffOptions].levels, len(found.levels)) - 1


class GrowthPlot(LinesPlot):
    name = "symbolic-growth"
    draws_only_results = True
    levels_chosen = Signal(int)

    def present(self, frame: Frame) -> None:
        self.title = tr("Growth with nesting")
        self.caption = tr("A formula repeats every part that it uses twice. A graph shares it.")
        if (found := self.take(frame, name_in(frame, "symbolic"), Symbolic)) is None:
            return
        color, levels = self.theme.color, found.levels
        depths = np.arange(1.0, len(levels) + 1)
        raw = np.array([each.raw.written_size for each in levels], float)
        simplified = np.array([each.simplified.written_size for each in levels], float)
        reverse = np.array([each.reverse_operations for each in levels], float)
        series = [
            Series(tr("by the rules"), depths, raw, color("negative"), "dashed", "t"),
            Series(tr("simplified"), depths, simplified, color("positive"), "line", "s"),
            Series(tr("reverse mode"), depths, reverse, color("backward"), "line", "o"),
        ]
        sizes = np.array([raw, simplified, reverse])
        # A logarithmic axis has no place for a formula without operations.
        is_log = bool(sizes.min() > 0)
        ends = np.array([sizes.min() / 2 if is_log else -1.0, 2 * sizes.max() + 1])
        chosen = np.full(2, _shown_level(frame, found) + 1.0)
        series.append(Series("", chosen, ends, color("muted"), "dotted", is_guide=True))
        self.x_axis.whole_numbers = self.y_axis.whole_numbers = True
        self.show_series(series, (tr("levels of nesting"), tr("operations")), "y" if is_log else "")

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        self.levels_chosen.emit(min(max(round(point.x()), 1), MAX_NESTING))


class SymbolicPage(Page):
    analyses = SYMBOLIC
    named_figures: ClassVar = {GrowthPlot: names_of("symbolic")}

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        px = theme.px
        self.plot = GrowthPlot(theme)
        self.plot.levels_chosen.connect(lambda levels: state.look_within("autodiff", levels=levels))
        self.cards = [Card(self.plot)]
        self.levels = Slider(tr("Levels of nesting"), range(1, MAX_NESTING + 1), lambda count: f"{count:.0f}")
        self.levels.moved.connect(lambda levels, _: state.look_within("autodiff", levels=levels))
        self.nesting, self.agreement = label(look="muted", wrap=True), label(look="prose", wrap=True)
        self.headings = [label(look="muted", wrap=True) for _ in range(3)]
        self.formulas = [label(wrap=True) for _ in range(3)]
        parts = column(spacing=px(2))
        for heading, formula in zip(self.headings, self.formulas, strict=True):
            formula.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            formula.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            formula.setStyleSheet(f"font-size: {px(15)}px")
            parts.addWidget(heading)
            parts.addWidget(formula)
            parts.addSpacing(px(12))
        parts.addStretch(1)
        self._text = panel(
            column(
                label(tr("Symbolic derivative"), "title"),
                self.levels,
                self.nesting,
                panel(look="rule"),
                scrolling(panel(parts)),
                self.agreement,
                spacing=px(7),
                margins=(px(14), px(10), px(14), px(10)),
            ),
            "card",
        )
        name_part(self._text, "formulas", tr("Formulas"))
        halves: dict[QWidget, int] = {self._text: 52, self.cards[0]: 48}
        self.setLayout(column(splitter(theme, "autodiff-symbolic", Qt.Orientation.Horizontal, halves)))

    def present(self, frame: Frame) -> None:
        super().present(frame)
        name = name_in(frame, "symbolic")
        is_refused = frame.refusal_of(name) is not None
        self.levels.setEnabled(not is_refused)
        if (found := frame.found(name, Symbolic)) is None:
            self.levels.show_value(frame.options[AutodiffOptions].levels)
            for each in (*self.headings, *self.formulas, self.nesting, self.agreement):
                each.setText("")
            if is_refused:
                self.formulas[0].setText(
                    tr("The derivative appears here once the expression can be worked out.")
                )
            return
        shown, variable = _shown_level(frame, found), shown_name(found.study.variable)
        level = found.levels[shown]
        self.levels.show_value(shown + 1)
        self.nesting.setText(
            tr("Each further level puts the whole expression in place of {variable}.", variable=variable)
        )
        raw, simplified = level.raw.written_size, level.simplified.written_size
        headings = (
            tr("The expression · operations: {count:,}", count=level.expression.written_size),
            tr(
                "Its derivative by {variable}, by the rules · operations: {count:,}",
                variable=variable,
                count=raw,
            ),
            tr("Simplified by dropping 0s and 1s · operations: {count:,}", count=simplified),
        )
        texts = (*headings, *found.texts[shown])
        for widget, text in zip((*self.headings, *self.formulas), texts, strict=True):
            widget.setText(text)
        if level.value is None or level.reverse_value is None:
            self.agreement.setText(tr("The formula has no value at this point."))
        else:
            self.agreement.setText(
                tr(
                    "Here the formula gives {value}, and reverse mode {reverse}.",
                    value=short(level.value, _VALUE_DIGITS),
                    reverse=short(level.reverse_value, _VALUE_DIGITS),
                )
            )
