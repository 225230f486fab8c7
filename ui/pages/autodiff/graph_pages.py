"""The pages that draw graphs: the walk through one, and the static beside the dynamic one."""

from typing import ClassVar

from PySide6.QtCore import Qt

from ...base.text import tr
from ...base.theme import Theme
from ...panels.pages import Page
from ...runtime.frame import Frame
from ...runtime.options import DIGITS
from ...runtime.state import State
from ...widgets.choices import Choice
from ...widgets.controls import button, column, label, panel, row, splitter
from .analyses import STUDY, names_of, study_in
from .graphs import DynamicGraph, ExpressionCard, StaticGraph, WalkGraph
from .panel import load_preset
from .walk_card import WalkCard


class WalkPage(Page):
    analyses = STUDY
    named_figures: ClassVar = {WalkGraph: names_of("study")}

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.graph, self.walk = WalkGraph(theme), WalkCard(theme, state)
        self.graph.node_clicked.connect(lambda number: self.walk.go_to_stop(self.graph.stop_of(number)))
        self.card = ExpressionCard(self.graph)
        self.cards = [self.card]
        self.digits = Choice(
            tr("Digits"), {count: tr("{count} decimals", count=count) for count in DIGITS}, "slim"
        ).fitted()
        self.digits.chosen.connect(lambda digits: state.look(digits=digits))
        self.card.header.insertWidget(2, self.digits)
        rows = {self.card: 66, self.walk: 34}
        self.setLayout(column(splitter(theme, "autodiff-rows", Qt.Orientation.Vertical, rows)))

    def present(self, frame: Frame) -> None:
        super().present(frame)
        self.walk.present(frame)
        self.digits.show_value(self._state.options.digits)


class BranchesPage(Page):
    analyses = STUDY
    named_figures: ClassVar = {StaticGraph: names_of("study"), DynamicGraph: names_of("study")}

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        px = theme.px
        self.static, self.dynamic = StaticGraph(theme), DynamicGraph(theme)
        self.cards = [ExpressionCard(self.static), ExpressionCard(self.dynamic)]
        self.load = button(tr("Load a conditional"), lambda: load_preset(state, "branch"), "slim")
        words = label(tr("Without an “if”, both graphs are the same."), "prose")
        self._hint = panel(row(words, None, self.load, margins=(px(14), px(5), px(8), px(5))), "lesson")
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
