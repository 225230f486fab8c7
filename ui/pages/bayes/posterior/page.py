"""The Posterior page: the Laplace approximation, seen in the predictions and in weight space (PRML 5.7)."""

from collections.abc import Mapping
from typing import Any, ClassVar

from PySide6.QtCore import Qt

from playground.network.links import Link
from playground.posterior.gaussian import Posterior
from playground.project import Project
from playground.topics.bayes.obstacles import uncertain_weights
from playground.topics.bayes.pictures import has_spread_map

from ....base.text import tr
from ....base.theme import Theme
from ....figures.figure import Figure
from ....panels.cards import Card, GraphCard, SwitchingCard
from ....panels.example_bar import ExampleBar
from ....panels.image_tools import ImageTools
from ....panels.pages import Page
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.controls import Line, column, icon_button, row, splitter
from ..options import BayesOptions
from .analyses import ANALYSES, ELLIPSE, EXAMPLES, FUNCTIONS, LOSSES, PICTURE, POSTERIOR, SPREAD, axis_links
from .error_bars import BandsPlot, FunctionsPlot, SpreadPlot
from .panel import PosteriorPanel
from .probabilities import ModeratedImage, ModeratedPlot, PlainImage, PlainPlot
from .remedy import Remedy, set_posterior
from .weights import EllipsePlot, UncertaintyGraph


class PosteriorPage(Page):
    analyses = ANALYSES
    figure_choices = ("bayes.posterior.shown", "bayes.posterior.spread_map")
    named_figures: ClassVar = {
        BandsPlot: (PICTURE,),
        FunctionsPlot: (FUNCTIONS,),
        SpreadPlot: (SPREAD,),
        PlainPlot: (PICTURE, LOSSES),
        ModeratedPlot: (PICTURE, LOSSES),
        EllipsePlot: (ELLIPSE,),
        UncertaintyGraph: (POSTERIOR,),
    }

    @classmethod
    def stand_ins(cls, project: Project) -> Mapping[Any, Any]:
        return {PlainPlot: PlainImage, ModeratedPlot: ModeratedImage} if project.dataset.image else {}

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.image_tools = ImageTools(theme, state)
        self.panel = PosteriorPanel(theme, state)
        self.obstacle, self.remedy = Remedy(theme, state), Remedy(theme, state)
        self.bands, self.spread, self.functions = BandsPlot(theme), SpreadPlot(theme), FunctionsPlot(theme)
        self.plain, self.moderated = PlainPlot(theme), ModeratedPlot(theme)
        self.images = (PlainImage(theme), ModeratedImage(theme))
        self.left = SwitchingCard(self.bands, self.spread, self.plain, self.images[0])
        self.right = SwitchingCard(self.functions, self.moderated, self.images[1])
        self._add_tools(theme)
        self.graph = UncertaintyGraph(theme)
        self.graph.picker.picked.connect(self._pick)
        self.ellipse, self.network = Card(EllipsePlot(theme)), GraphCard(self.graph)
        across = Qt.Orientation.Horizontal
        self._predictions = splitter(theme, "posterior-predictions", across, {self.left: 50, self.right: 50})
        self._weights = splitter(theme, "posterior-weights", across, {self.ellipse: 50, self.network: 50})
        self._figures = splitter(
            theme, "posterior-cards", Qt.Orientation.Vertical, {self._predictions: 52, self._weights: 48}
        )
        self.example = ExampleBar(theme, state, EXAMPLES)
        main = column(self.remedy, self.obstacle, self.example.above(self._figures), spacing=theme.px(8))
        main.setStretch(2, 1)
        self.cards = []
        self.setLayout(row(self.panel, main, spacing=theme.px(10)))

    def _add_tools(self, theme: Theme) -> None:
        self.again = icon_button(theme, "dice-5-outline", tr("Draw other functions"), self._reseed, size=24)
        self.right.header.insertWidget(2, self.again)
        tools = self.image_tools
        self.left.tools.addWidget(tools)
        self.left.tools.addStretch()
        self._drawing_hint = Line("small")
        self._drawing_hint.show_text(tr("Draw on either image · right button erases · ◆ marks the target"))
        self._drawing_hint.setFixedHeight(tools.sizeHint().height())
        self.right.tools.addWidget(self._drawing_hint)
        for image in self.images:
            image.drawn.connect(tools.show_pixels)
            image.nudged.connect(tools.nudge)
            image.cleared.connect(tools.clear)
            image.class_chosen.connect(tools.show_class)

    def _reseed(self) -> None:
        set_posterior(self._state, seed=self._state.options[BayesOptions].posterior.seed + 1)

    def _pick(self, link: Link) -> None:
        """Make this weight an axis of the ellipse, in place of the one that was picked earlier."""
        if self.graph.example:
            return
        project, options = self._state.project, self._state.options[BayesOptions].posterior
        number_of = project.network.layout.weight_number
        if number_of(link) not in uncertain_weights(project).tolist():
            self._state.noticed.emit(tr("The posterior holds that weight fixed, so it cannot be an axis."))
            return
        others = [each for each in axis_links(project, options) if number_of(each) != number_of(link)]
        kind = "conditional" if options.ellipse == "axes" else options.ellipse
        set_posterior(self._state, ellipse=kind, links=(*others[-1:], link))

    def _prediction_figures(self, frame: Frame) -> tuple[Figure, Figure]:
        dataset = frame.project.dataset
        if dataset.task != "regression":
            return self.images if dataset.image else (self.plain, self.moderated)
        is_map = frame.options[BayesOptions].posterior.spread_map and has_spread_map(dataset)
        return self.spread if is_map else self.bands, self.functions

    def present(self, frame: Frame) -> None:
        refusal = frame.refusal_of(POSTERIOR)
        self.obstacle.show_refusal(refusal)
        self.remedy.show_mode(frame, frame.found(POSTERIOR, Posterior))
        self.panel.present(frame, is_refused=refusal is not None)
        self._show_figures(self.example.follow(frame))

    def _show_figures(self, frame: Frame) -> None:
        shown = frame.options[BayesOptions].posterior.shown
        self._figures.setVisible(frame.refusal_of(POSTERIOR) is None)
        self._predictions.setVisible(shown != "weights")
        self._weights.setVisible(shown != "predictions")
        left, right = self._prediction_figures(frame)
        self.left.switch_to(left)
        self.right.switch_to(right)
        self.again.setVisible(right is self.functions and not frame.is_example)
        for widget in (self.image_tools, self._drawing_hint):
            widget.setVisible(left in self.images)
        self.image_tools.stepper.present(frame)
        cards: list[Card] = [self.left, self.right, self.ellipse, self.network]
        self.cards = [card for card in cards if card.isVisibleTo(self)]
        super().present(frame)
