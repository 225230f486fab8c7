"""The Three posteriors page: two Gaussians, and the sampler as their yardstick (PRML 5.7, 10.1, 11.5)."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, ClassVar

from PySide6.QtCore import Qt

from playground.posterior.draws import FEWEST_EFFECTIVE, LARGEST_R_HAT, STAGES
from playground.posterior.gaussian import Posterior
from playground.project import Project
from playground.topics.bayes.side_by_side import Wanted

from ....base.text import tr
from ....base.theme import Theme
from ....figures.fit_plot import FitPlot
from ....panels.cards import Card, SwitchingCard
from ....panels.example_bar import ExampleBar
from ....panels.pages import Page
from ....runtime.frame import Frame
from ....runtime.options import Options
from ....runtime.state import State
from ....widgets.controls import column, panel, row, splitter
from ....widgets.legend import Legend
from ..options import BayesOptions
from ..posterior.analyses import POSTERIOR
from ..posterior.remedy import Remedy
from .analyses import (
    ANALYSES,
    EXAMPLES,
    KEPT,
    RUN,
    forget_preparing,
    go_on_from_mode,
    keep_finished,
    obstacle_in,
    offers_preparing,
    start,
    three_in,
    wanted_in,
)
from .panel import ThreePanel
from .plots import BoundPlot, ChainsPlot, SamplesPlot
from .predictions import BANDS, IMAGES, MAPS

_ROW = "three-predictions"


def _kinds(project: Project) -> tuple[Any, ...]:
    return BANDS if project.dataset.task == "regression" else IMAGES if project.dataset.image else MAPS


class _PredictionCard(SwitchingCard):
    """In their row, the three share one legend. A borrowed or maximized card has its own."""

    def _offer_legend(self) -> None:
        super()._offer_legend()
        holder = self.parentWidget()
        for figure in self.findChildren(FitPlot):
            figure.legend.setVisible(holder is None or holder.objectName() != _ROW)


class ThreePage(Page):
    analyses = ANALYSES
    named_figures: ClassVar = dict.fromkeys((*MAPS, SamplesPlot, BoundPlot, ChainsPlot), (KEPT, RUN))

    @classmethod
    def stand_ins(cls, project: Project) -> Mapping[Any, Any]:
        return {} if _kinds(project) is MAPS else dict(zip(MAPS, _kinds(project), strict=True))

    @classmethod
    def walk_of(cls, figure: Any, frame: Frame) -> Iterator[tuple[Any, Options]]:
        """The movie is that of the variational fit, stage by stage."""
        three = three_in(frame)
        if figure in (SamplesPlot, BoundPlot) and (frame.asks_all or (three and three.posterior.variational)):
            for stage in range(STAGES + 1):
                yield figure, frame.options.changed("bayes", "three", stage=stage)

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state, px = state, theme.px
        self.panel = ThreePanel(theme, state)
        self.obstacle, self.remedy, self.mixing = (Remedy(theme, state) for _ in range(3))
        self.remedy.trained.connect(partial(go_on_from_mode, state))
        self._figures: dict[Any, Any] = {kind: kind(theme) for kind in (*MAPS, *BANDS, *IMAGES)}
        self.predictions = [
            _PredictionCard(*(self._figures[kind] for kind in kinds))
            for kinds in zip(MAPS, BANDS, IMAGES, strict=True)
        ]
        tools = self.panel.image_tools
        for image in map(self._figures.__getitem__, IMAGES):
            image.drawn.connect(tools.show_pixels)
            image.nudged.connect(tools.nudge)
            image.cleared.connect(tools.clear)
            image.class_chosen.connect(tools.show_class)
        others = [Card(kind(theme)) for kind in (SamplesPlot, BoundPlot, ChainsPlot)]
        self.cards = [*self.predictions, *others]
        across = Qt.Orientation.Horizontal
        three = splitter(theme, _ROW, across, dict.fromkeys(self.predictions, 33))
        self.legend = Legend(theme)
        above = panel(column(three, row(self.legend, margins=(px(14), 0, 0, 0)), spacing=px(5)))
        below = splitter(theme, "three-methods", across, dict.fromkeys(others, 33))
        cards = splitter(theme, "three-cards", Qt.Orientation.Vertical, {above: 52, below: 48})
        self.example = ExampleBar(theme, state, EXAMPLES)
        main = column(self.obstacle, self.remedy, self.mixing, self.example.above(cards), spacing=px(8))
        main.setStretch(3, 1)
        self.setLayout(row(self.panel, main, spacing=px(10)))

    def _sample_longer(self, draws: int) -> None:
        draws = max(draws, self._state.options[BayesOptions].three.draws)
        self._state.look_within("bayes", "three", draws=draws)
        start(self._state, Wanted(draws=draws))

    def _show_mixing(self, frame: Frame) -> None:
        chains = frame.project.posterior.chains if frame.project.posterior else None
        if chains is None or chains.diagnostics.has_mixed or wanted_in(frame):
            self.mixing.offer("")
            return
        found = chains.diagnostics
        words = tr("The sampler has not mixed, so do not take it for the true posterior.")
        if not found.r_hat <= LARGEST_R_HAT:
            words += " " + tr("R-hat is above its limit of {largest}.", largest=LARGEST_R_HAT)
        if not found.ess >= FEWEST_EFFECTIVE:
            words += " " + tr("There are fewer than {fewest} effective draws.", fewest=FEWEST_EFFECTIVE)
        if found.longer is None:
            self.mixing.offer(words + " " + tr("A smaller network or more weight decay mixes sooner."))
        else:
            self.mixing.offer(words, tr("Sample longer"), partial(self._sample_longer, found.longer))

    def present(self, frame: Frame) -> None:
        keep_finished(self._state, frame)
        forget_preparing(self._state, frame)
        refusal, is_offered = obstacle_in(frame), offers_preparing(frame)
        self.obstacle.show_refusal(None if is_offered else refusal)
        self.remedy.show_mode(frame, None if refusal or is_offered else frame.found(POSTERIOR, Posterior))
        self._show_mixing(frame)
        shown = self.example.follow(frame)
        self.panel.present(frame, shows_example=EXAMPLES.gap_in(frame) is not None)
        for card, kind in zip(self.predictions, _kinds(shown.project), strict=True):
            card.switch_to(self._figures[kind])
        super().present(shown)
        first = self.predictions[0].figure
        self.legend.show_keys(first.legend.keys if isinstance(first, FitPlot) and first.has_content else [])
