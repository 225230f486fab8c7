"""The page, put together."""

from typing import ClassVar

from PySide6.QtCore import Qt

from playground.topics.regularization.sweep_trials import Trial

from ....base.text import tr
from ....base.theme import Theme
from ....figures import sweep_wording
from ....panels.cards import Card
from ....panels.fit_cards import FitCard, Shown
from ....panels.pages import Page
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.controls import column, row, splitter
from ..evidence.fits import BayesFit
from ..posterior.remedy import Remedy
from .analyses import ANALYSES, NAME, ask, comparison_in
from .panel import ComparisonPanel
from .plots import ErrorBySize, EvidenceBySize


class SizeFit(BayesFit):
    name = "size-fit"

    def pick(self, frame: Frame) -> Shown:
        if not (comparison := comparison_in(frame)) or not comparison.trials:
            return Shown(tr("Highest evidence"), message=tr("The network that you point at appears here."))
        loaded = comparison.trial_of(frame.project)
        trial = loaded or comparison.best()
        title = tr("Loaded: {network}") if loaded else tr("Highest: {network}")
        return Shown(title.format(network=sweep_wording.trial_name(comparison.plan, trial)), trial.fit)


class ComparisonPage(Page):
    analyses = ANALYSES
    named_figures: ClassVar = dict.fromkeys((EvidenceBySize, ErrorBySize, SizeFit), (NAME,))

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.panel, self.remedy = ComparisonPanel(theme, state), Remedy(theme, state)
        self.plots = (EvidenceBySize(theme), ErrorBySize(theme))
        for plot, other in zip(self.plots, reversed(self.plots), strict=True):
            plot.pointed.connect(other.follow)
            plot.pointed.connect(self._preview)
            plot.chosen.connect(self._load)
        self.evidence, self.errors = map(Card, self.plots)
        self.fit = FitCard(SizeFit(theme))
        self.cards = [self.evidence, self.errors, self.fit]
        left = splitter(theme, "size-plots", Qt.Orientation.Vertical, {self.evidence: 54, self.errors: 46})
        cards = splitter(theme, "size-cards", Qt.Orientation.Horizontal, {left: 56, self.fit: 44})
        right = column(self.remedy, cards, spacing=theme.px(8))
        right.setStretch(1, 1)
        self.setLayout(row(self.panel, right, spacing=theme.px(10)))

    def present(self, frame: Frame) -> None:
        self.panel.present(frame)
        self.remedy.show_refusal(ask(frame).refusal)
        super().present(frame)

    def _preview(self, trial: Trial | None) -> None:
        sweep = self.plots[0].sweep
        self.fit.preview(
            Shown(sweep_wording.trial_name(sweep.plan, trial), trial.fit) if trial and sweep else None
        )

    def _load(self, trial: Trial) -> None:
        self._state.set_playing(False)
        self._state.change(lambda _: trial.fit.project)
