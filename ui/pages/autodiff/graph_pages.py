"""The pages that draw graphs: the walk through one, and the static beside the dynamic one."""

from collections.abc import Iterator
from typing import Any, ClassVar

from PySide6.QtCore import Qt

from playground.messages import mark
from playground.topics.autodiff.study import Study
from playground.topics.autodiff.walk import Stop, Walk

from ...base.text import tr
from ...base.theme import Theme
from ...figures.notation import Notation
from ...panels.formula_card import FormulaCard, math_lines
from ...panels.pages import Page
from ...panels.room import Room
from ...panels.stepper import Stepper
from ...panels.timeline import Timeline
from ...runtime.frame import Frame
from ...runtime.options import DIGITS, Options
from ...runtime.state import State
from ...widgets.choices import Choice
from ...widgets.controls import button, column, label, panel, row, splitter
from ...widgets.math_rows import Rows
from .analyses import STUDY, names_of, study_in
from .graphs import DynamicGraph, ExpressionCard, StaticGraph, WalkGraph
from .options import AutodiffOptions
from .view import load_preset
from .wording import Wording

_LEAST_GRAPH_HEIGHT, _LEAST_WORKING_HEIGHT = 180, 155
# stage: (name, color)
_STAGES = {
    "evaluate": (mark("Evaluate"), "forward"),
    "forward": (mark("Forward mode"), "ink"),
    "reverse": (mark("Reverse mode"), "backward"),
    "gradient": (mark("Gradient"), "backward"),
}


class ExpressionWorking(FormulaCard):
    method = mark("reverse mode")

    def show_stop(self, frame: Frame, study: Study, stop: Stop) -> None:
        colors = {tone: self._theme.hex(tone) for tone in ("forward", "backward", "muted")}
        notation = Notation(frame.project, frame.options.letters, frame.options.digits, colors)
        explanation = Wording(study, notation).explain(stop)
        if explanation == self.explanation:
            return
        is_list = stop.stage == "gradient"  # It has a row, and a check, for each variable.
        self.take(
            explanation, Rows(self._theme, math_lines(self._theme, explanation, 0, with_checks=is_list))
        )
        check = None if is_list else explanation.rows[-1].check
        self.check.setVisible(check is not None)
        if check is not None:
            self.show_check(check)
        self.fit()


class ExpressionWalk(Stepper):
    """The stepper of the walk through an expression."""

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, Timeline(theme, _STAGES))
        self._state = state
        self._walk: Walk | None = None
        self.lay_out_as_card()

    def present(self, frame: Frame) -> None:
        study, options = study_in(frame), frame.options[AutodiffOptions]
        self._walk = None if study is None or study.refusal else study.worked.walk
        # While a study is being computed, the card stays shown or hidden, so that the layout does not jump.
        if study is not None:
            self.setVisible(self._walk is not None)
        if study is not None and (walk := self._walk) is not None:
            index = walk.index_of(options.stage, options.place)
            self.timeline.show_place(walk.counts, index, options.stage)
            self._show_counter(index, len(walk.stops))

    def go_to_stop(self, stop: Stop) -> None:
        self._state.look_within("autodiff", stage=stop.stage, place=stop.place)

    @property
    def _count(self) -> int:
        return len(self._walk.stops) if self._walk else 1

    def _go_to(self, index: int) -> None:
        if self._walk:
            self.go_to_stop(self._walk.stops[min(max(index, 0), self._count - 1)])

    def _move(self, steps: int) -> None:
        # Count from the stop last asked for, not from the one on screen, so that no quick key press is lost.
        if self._walk:
            options = self._state.options[AutodiffOptions]
            self._go_to(self._walk.index_of(options.stage, options.place) + steps)


class WalkPage(Page):
    analyses = STUDY
    named_figures: ClassVar = {WalkGraph: names_of("study")}

    @classmethod
    def walk_of(cls, figure: Any, frame: Frame) -> Iterator[tuple[Any, Options]]:
        study = study_in(frame)
        for stop in study.worked.walk.stops if study and not study.refusal else ():
            yield figure, frame.options.changed("autodiff", stage=stop.stage, place=stop.place)

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.graph, self.walk = WalkGraph(theme), ExpressionWalk(theme, state)
        self.graph.node_clicked.connect(lambda number: self.walk.go_to_stop(self.graph.stop_of(number)))
        self.bar = self.walk
        self.card = ExpressionCard(self.graph)
        self.cards = [self.card]
        decimals = {count: tr("{count} decimals", count=count) for count in DIGITS}
        self.digits = Choice(tr("Digits"), decimals, "slim").fitted()
        self.digits.chosen.connect(lambda digits: state.look(digits=digits))
        self.card.header.insertWidget(2, self.digits)
        self.working = ExpressionWorking(theme)
        self.working.setMinimumHeight(theme.px(_LEAST_WORKING_HEIGHT))
        self._rows = Room(theme, "autodiff-rows", self.card, self.working, 28)
        self.card.setMinimumHeight(theme.px(_LEAST_GRAPH_HEIGHT))
        self.working.height_needed.connect(self._give_room)
        layout = column(self.walk, self._rows, spacing=theme.px(8))
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _give_room(self, height: int) -> None:
        options = self._state.frame.options
        own = options[AutodiffOptions]
        self._rows.give(height, (own.text, own.network, options.digits, self.width()), own.stage)

    def present(self, frame: Frame) -> None:
        super().present(frame)
        self.walk.present(frame)
        self.working.setHidden(self.walk.isHidden())
        if (study := study_in(frame)) and not study.refusal:
            self.working.show_stop(frame, study, study.worked.walk.stops[self.walk.timeline.index])
        self.digits.show_value(self._state.options.digits)


class BranchesPage(Page):
    analyses = STUDY
    named_figures: ClassVar = {StaticGraph: names_of("study"), DynamicGraph: names_of("study")}

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        px = theme.px
        self.static, self.dynamic = StaticGraph(theme), DynamicGraph(theme)
        self.cards = [ExpressionCard(self.static), ExpressionCard(self.dynamic)]
        self.load = button(tr("Load a conditional"), lambda: load_preset(state, "branch"), "primary")
        words = label(tr("Without an “if”, both graphs are the same."), "prose")
        self._hint = panel(row(words, None, self.load, margins=(px(12), px(4), px(5), px(4))), "news")
        self._hint.hide()
        graphs = splitter(
            theme, "autodiff-graphs", Qt.Orientation.Vertical, {self.cards[0]: 56, self.cards[1]: 44}
        )
        layout = column(self._hint, graphs, spacing=px(8))
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def present(self, frame: Frame) -> None:
        super().present(frame)
        if study := study_in(frame):
            self._hint.setVisible(study.refusal is None and not study.worked.static.graph.has_branches)
