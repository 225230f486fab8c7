"""The page, put together."""

from typing import ClassVar

from PySide6.QtCore import Qt

from playground.topics.regularization.sweep_trials import Trial

from ....base.text import tr
from ....base.theme import Theme
from ....figures import sweep_wording
from ....panels.cards import Card
from ....panels.fit_cards import FitCard, PickedFit, Shown
from ....panels.pages import Page
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.controls import row, splitter
from .analyses import ANALYSES, NAME, measure_of, sweep_in
from .panel import SweepPanel
from .plot import SweepPlot


class SweepFit(PickedFit):
    name = "sweep-fit"

    def pick(self, frame: Frame) -> Shown:
        if not (sweep := sweep_in(frame)) or not sweep.trials:
            return Shown(tr("Best network"), message=tr("The network that you point at appears here."))
        loaded = sweep.trial_of(frame.project)
        trial = loaded or sweep.best(measure_of(frame, sweep.plan))
        title = tr("Loaded: {network}") if loaded else tr("Best: {network}")
        return Shown(title.format(network=sweep_wording.trial_name(sweep.plan, trial)), trial.fit)


class _TypicalFit(PickedFit):
    place: ClassVar[int]

    def pick(self, frame: Frame) -> Shown:
        if not (sweep := sweep_in(frame)) or len(sweep.by_value) < 2:
            title = (tr("Lowest value"), tr("In between"), tr("Highest value"))[self.place]
            return Shown(title, message=tr("A typical fit appears here."))
        trial = sweep.typical(measure_of(frame, sweep.plan))[self.place]
        return Shown(
            sweep_wording.value_name(sweep.plan, trial.value),
            trial.fit,
            caption=tr("The start with the median validation error."),
        )


class LowFit(_TypicalFit):
    name, place = "sweep-low", 0


class MiddleFit(_TypicalFit):
    name, place = "sweep-middle", 1


class HighFit(_TypicalFit):
    name, place = "sweep-high", 2


class SweepsPage(Page):
    analyses = ANALYSES
    named_figures: ClassVar = dict.fromkeys((SweepPlot, SweepFit, LowFit, MiddleFit, HighFit), (NAME,))

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.panel, self.plot = SweepPanel(theme, state), SweepPlot(theme)
        self.plot.pointed.connect(self._preview)
        self.plot.chosen.connect(self._load)
        self.sweep, self.fit = Card(self.plot), FitCard(SweepFit(theme))
        self.typical = [FitCard(kind(theme)) for kind in (LowFit, MiddleFit, HighFit)]
        self.cards = [self.sweep, self.fit, *self.typical]
        across = Qt.Orientation.Horizontal
        top = splitter(theme, "sweep-top", across, {self.sweep: 58, self.fit: 42})
        bottom = splitter(theme, "sweep-fits", across, dict.fromkeys(self.typical, 33))
        cards = splitter(theme, "sweep-cards", Qt.Orientation.Vertical, {top: 57, bottom: 43})
        self.setLayout(row(self.panel, cards, spacing=theme.px(10)))

    def present(self, frame: Frame) -> None:
        self.panel.present(frame)
        super().present(frame)

    def _preview(self, trial: Trial | None) -> None:
        sweep = self.plot.sweep
        self.fit.preview(
            Shown(sweep_wording.trial_name(sweep.plan, trial), trial.fit) if trial and sweep else None
        )

    def _load(self, trial: Trial) -> None:
        self._state.set_playing(False)
        self._state.change(lambda _: trial.fit.project)
