"""The page, put together."""

from typing import ClassVar

from PySide6.QtCore import Qt

from playground.topics.regularization.weight_clusters import clusters

from ....base.theme import Theme
from ....panels.cards import Card, GraphCard
from ....panels.effect import SCORES, EffectCards
from ....panels.pages import Page
from ....runtime.analysis import Analysis
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.controls import row, splitter
from .graph import ComponentGraph
from .histogram import MixturePlot
from .panel import SharingPanel


class SharingPage(Page):
    analyses = (Analysis("clusters", clusters), SCORES)
    named_figures: ClassVar = {MixturePlot: ("clusters",), ComponentGraph: ("clusters",)}

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.panel, self.graph = SharingPanel(theme, state), ComponentGraph(theme)
        self.histogram, self.network = Card(MixturePlot(theme)), GraphCard(self.graph)
        self.effect = EffectCards(theme, state, "sharing-effect")
        weights = splitter(
            theme, "sharing-weights", Qt.Orientation.Vertical, {self.histogram: 44, self.network: 56}
        )
        cards = splitter(
            theme, "sharing-cards", Qt.Orientation.Horizontal, {weights: 62, self.effect.widget: 38}
        )
        self.cards = []
        self.setLayout(row(self.panel, cards, spacing=theme.px(10)))

    def present(self, frame: Frame) -> None:
        self.cards = [self.histogram, self.network, *self.effect.cards]
        self.panel.present(frame)
        super().present(frame)
