"""The page, put together."""

from collections.abc import Mapping
from typing import Any, ClassVar

from PySide6.QtCore import Qt

from playground.project import Project
from playground.topics.regularization.sweep_trials import Trial

from ....base.text import tr
from ....base.theme import Theme
from ....figures import sweep_wording
from ....figures.figure import Card
from ....figures.fit_cards import FitCard, Shown, fit_stand_ins
from ....panels.pages import Page
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.controls import column, row, splitter
from ..evidence.fits import fit_kinds
from ..posterior.remedy import Remedy
from .analyses import ANALYSES, NAME, ask, comparison_in
from .panel import ComparisonPanel
from .plots import ErrorBySize, EvidenceBySize


def _loaded_or_best(frame: Frame) -> Shown:
    if not (comparison := comparison_in(frame)) or not comparison.trials:
        return Shown(tr("Highest evidence"), message=tr("The network that you point at appears here."))
    loaded = comparison.trial_of(frame.project)
    trial = loaded or comparison.best()
    title = tr("Loaded: {network}") if loaded else tr("Highest: {network}")
    return Shown(title.format(network=sweep_wording.trial_name(comparison.plan, trial)), trial.fit)


FIT = fit_kinds("size-fit", _loaded_or_best)


class ComparisonPage(Page):
    analyses = ANALYSES
    named_figures: ClassVar = dict.fromkeys((EvidenceBySize, ErrorBySize, FIT[0]), (NAME,))

    @classmethod
    def stand_ins(cls, project: Project) -> Mapping[Any, Any]:
        return fit_stand_ins(project, FIT)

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
        self.fit = FitCard(theme, FIT)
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
        frame, comparison = self.plots[0].frame, self.plots[0].sweep
        self.fit.preview = (
            Shown(sweep_wording.trial_name(comparison.plan, trial), trial.fit)
            if trial and comparison
            else None
        )
        if frame is not None:
            self.fit.present(frame)

    def _load(self, trial: Trial) -> None:
        self._state.set_playing(False)
        self._state.change(lambda _: trial.fit.project)
