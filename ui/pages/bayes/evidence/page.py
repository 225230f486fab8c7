"""The Evidence page: α and β are re-estimated from the training data, round by round (PRML 5.7.2)."""

from functools import partial
from typing import ClassVar

from PySide6.QtCore import Qt

from playground.topics.bayes.findings import Findings, has_target_noises

from ....base.text import tr
from ....base.theme import Theme
from ....figures.names import output_names
from ....panels.cards import Card
from ....panels.example_bar import ExampleBar
from ....panels.fit_cards import FitCard
from ....panels.pages import Page
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice
from ....widgets.controls import column, row, splitter
from ..options import BayesOptions
from ..posterior.remedy import Remedy
from .analyses import ANALYSES, BY_INPUT, EXAMPLES, NAME, obstacle_in
from .fits import EvidenceFit
from .panel import EvidencePanel
from .plots import SYMBOLS, DirectionsPlot, RelevancePlot, RoundsPlot, group_name, quantity_of
from .table import RoundsTable, group_of


class EvidencePage(Page):
    analyses = ANALYSES
    figure_choices = ("bayes.evidence.grouping",)
    named_figures: ClassVar = {
        **dict.fromkeys((EvidenceFit, DirectionsPlot, RoundsPlot, RoundsTable), (NAME,)),
        RelevancePlot: (BY_INPUT,),
    }

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state, px = state, theme.px
        look = partial(state.look_within, "bayes", "evidence")
        self.panel, self.remedy = EvidencePanel(theme, state), Remedy(theme, state)
        self.fit, self.directions = FitCard(EvidenceFit(theme)), Card(DirectionsPlot(theme))
        self.relevance, self.rounds = Card(RelevancePlot(theme)), Card(RoundsPlot(theme))
        self.table = Card(RoundsTable(theme))
        self.cards = [self.fit, self.directions, self.rounds, self.table]

        self.quantity = Choice(tr("Quantity to plot"), look="slim").fitted()
        self.quantity.chosen.connect(lambda quantity: look(quantity=quantity))
        self.rounds.header.insertWidget(2, self.quantity)
        self.group = Choice(tr("Group of weights"), look="slim").fitted()
        self.group.chosen.connect(lambda group: look(group=group))
        self.table.header.insertWidget(2, self.group)
        self.target = Choice(tr("Target shown"), look="slim").fitted()
        self.target.chosen.connect(lambda output: state.look(output=output))
        self.table.header.insertWidget(3, self.target)

        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        left = splitter(theme, "evidence-fit", down, {self.fit: 55, self.relevance: 45})
        plots = splitter(theme, "evidence-plots", across, {self.rounds: 50, self.directions: 50})
        numbers = splitter(theme, "evidence-numbers", down, {plots: 55, self.table: 45})
        cards = splitter(theme, "evidence-cards", across, {left: 33, numbers: 67})
        self.example = ExampleBar(theme, state, EXAMPLES)
        right = column(self.remedy, self.example.above(cards), spacing=px(8))
        right.setStretch(1, 1)
        self.setLayout(row(self.panel, right, spacing=px(10)))

    def present(self, frame: Frame) -> None:
        self.panel.present(frame)
        self.remedy.show_refusal(obstacle_in(frame))
        self.fit.present(frame)
        self._show_rounds(self.example.follow(frame))

    def _show_rounds(self, frame: Frame) -> None:
        options, findings = frame.options[BayesOptions].evidence, frame.found(NAME, Findings)
        self.relevance.setVisible(options.grouping == "inputs" or bool(findings and findings.input_widths))
        cards = (self.fit, self.directions, self.relevance, self.rounds, self.table)
        self.cards = [card for card in cards if not card.isHidden()]
        has_noise = frame.project.dataset.task == "regression"
        self.quantity.offer({name: text for name, text in SYMBOLS.items() if has_noise or name != "beta"})
        groups = findings.groups if findings else ()
        self.group.setVisible(len(groups) > 1)
        self.target.setVisible(findings is not None and has_target_noises(findings))
        if self._state.is_current:
            self.target.offer(dict(enumerate(output_names(frame.project))))
            self.target.show_value(frame.output)
            self.quantity.show_value(quantity_of(frame))
            if findings is not None:
                self.group.offer({n: group_name(findings.project, group) for n, group in enumerate(groups)})
                self.group.show_value(group_of(frame, findings))
        for card in self.cards:
            if card is not self.fit:
                card.present(frame)
