"""The page, put together."""

from functools import partial

from PySide6.QtCore import Qt

from playground.analysis.fits import Fit

from ....frame import Frame
from ....state import State
from ....text import explain, tr
from ....theme import Theme
from ....widgets.choices import Choice
from ....widgets.controls import button, column, row, splitter
from ....widgets.figure import Card, Figure
from ....widgets.pages import Page
from ...regularize.fit_cards import FitCard, Shown
from ..posterior.remedy import Remedy
from .analyses import NAME, Findings, obstacle_in
from .fits import fit_kinds
from .panel import EvidencePanel
from .plots import MEANINGS, SYMBOLS, DirectionsPlot, RelevancePlot, RoundsPlot, quantity_of
from .table import RoundsTable, group_of
from .wording import group_name


def _shown(frame: Frame) -> Shown:
    if (findings := frame.found(NAME, Findings)) is None:
        result = frame.results.get(NAME)
        if result and result.refusal:
            return Shown(tr("Fit"), message=explain(result.refusal))
        return Shown(
            tr("Fit"), message=tr("Cancelled.") if result and result.is_cancelled else tr("Computing…")
        )
    if findings.before and frame.options.bayes.evidence.before:
        return Shown(tr("Before"), findings.before)
    return Shown(tr("Fit"), findings.now)


def _before(frame: Frame) -> Fit | None:
    findings = frame.found(NAME, Findings)
    return None if findings is None or frame.options.bayes.evidence.before else findings.before


_FIT = fit_kinds("evidence-fit", _shown, _before)
# Each figure that the command line can plot, with the names of the analyses that it draws.
FIGURES: dict[type[Figure], tuple[str, ...]] = dict.fromkeys(
    (_FIT[0], DirectionsPlot, RelevancePlot, RoundsPlot, RoundsTable), (NAME,)
)


class EvidencePage(Page):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state, px = state, theme.px
        look = partial(state.look_within, "bayes", "evidence")
        self.panel, self.remedy = EvidencePanel(theme, state), Remedy(theme, state)
        self.fit, self.directions = FitCard(theme, _FIT), Card(DirectionsPlot(theme))
        self.relevance, self.rounds = Card(RelevancePlot(theme)), Card(RoundsPlot(theme))
        self.table = Card(RoundsTable(theme))
        self.cards = [self.fit, self.directions, self.rounds, self.table]

        self.before = button(tr("Before"), lambda: look(before=self.before.isChecked()), "chip")
        self.before.setCheckable(True)
        self.before.setToolTip(tr("Show the network from before the first round"))
        self.fit.header.insertWidget(2, self.before)
        self.quantities = {
            name: button(symbol, partial(look, quantity=name), "chip") for name, symbol in SYMBOLS.items()
        }
        for name, chip in self.quantities.items():
            chip.setCheckable(True)
            chip.setAccessibleName(tr(MEANINGS[name]))
            chip.setToolTip(tr(MEANINGS[name]))
        self.rounds.header.insertLayout(2, row(*self.quantities.values(), spacing=px(3)))
        self.group = Choice(tr("Group of weights"), look="slim").fitted()
        self.group.chosen.connect(lambda group: look(group=group))
        self.table.header.insertWidget(2, self.group)

        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        top = splitter(theme, "evidence-top", across, {self.fit: 42, self.directions: 34, self.relevance: 30})
        bottom = splitter(theme, "evidence-bottom", across, {self.rounds: 44, self.table: 56})
        cards = splitter(theme, "evidence-cards", down, {top: 53, bottom: 47})
        right = column(self.remedy, cards, spacing=px(8))
        right.setStretch(1, 1)
        self.setLayout(row(self.panel, right, spacing=px(10)))

    def present(self, frame: Frame) -> None:
        options, findings = frame.options.bayes.evidence, frame.found(NAME, Findings)
        self.panel.present(frame)
        self.remedy.show_refusal(obstacle_in(frame))
        self.relevance.setVisible(options.grouping == "inputs" or bool(findings and findings.input_widths))
        cards = (self.fit, self.directions, self.relevance, self.rounds, self.table)
        self.cards = [card for card in cards if not card.isHidden()]
        self.before.setVisible(bool(findings and findings.before))
        self.quantities["beta"].setVisible(frame.project.dataset.task == "regression")
        groups = findings.groups if findings else ()
        self.group.setVisible(len(groups) > 1)
        if self._state.is_current:
            self.before.setChecked(options.before)
            for name, chip in self.quantities.items():
                chip.setChecked(name == quantity_of(frame))
            if findings is not None:
                self.group.offer({n: group_name(findings.project, group) for n, group in enumerate(groups)})
                self.group.show_value(group_of(frame, findings))
        super().present(frame)
