"""The Density page, put together."""

from dataclasses import replace
from typing import ClassVar

from PySide6.QtCore import Qt

from playground.topics.density.least_squares import has_mixture
from playground.topics.density.pictures import key_step, rounded_within

from ...base.theme import Theme
from ...panels.cards import Card
from ...panels.pages import Page
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import row, splitter
from .analyses import ANALYSES, NO_MIXTURE, PICTURE, RIVAL, input_span, obstacle, section_place
from .component_plots import MeansPlot, MixingPlot, WidthsPlot
from .density_panel import DensityPanel
from .map_plot import DensityPlot
from .offers import OfferCard
from .panel import look
from .section_plot import SectionPlot


class DensityPage(Page):
    analyses = ANALYSES
    named_figures: ClassVar = {
        DensityPlot: (PICTURE, RIVAL),
        SectionPlot: (PICTURE, RIVAL),
        MixingPlot: (PICTURE,),
        MeansPlot: (PICTURE,),
        WidthsPlot: (PICTURE,),
    }

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.panel, self.offer = DensityPanel(theme, state), OfferCard(theme, state)
        plots = [kind(theme) for kind in (DensityPlot, MixingPlot, MeansPlot, WidthsPlot)]
        for plot in plots:
            plot.section.steering.moved.connect(lambda x, _: self._cut_at(x))
            plot.section.steering.nudged.connect(lambda right, _: self._nudge(right))
        self.map, self.mixing, self.means, self.widths = map(Card, plots)
        self.section = Card(SectionPlot(theme))
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._upper = splitter(theme, "density-upper", across, {self.section: 50, self.mixing: 50})
        self._lower = splitter(theme, "density-lower", across, {self.means: 50, self.widths: 50})
        side = splitter(theme, "density-side", down, {self._upper: 50, self._lower: 50, self.offer: 50})
        cards = splitter(theme, "density-cards", across, {self.map: 47, side: 53})
        self.cards = []
        self.setLayout(row(self.panel, cards, spacing=theme.px(10)))

    def _cut_at(self, x: float) -> None:
        look(self._state, at=rounded_within(x, *input_span(self._state.frame)))

    def _nudge(self, steps: int) -> None:
        latest = replace(self._state.frame, options=self._state.options)
        self._cut_at(section_place(latest) + steps * key_step(*input_span(latest)))

    def present(self, frame: Frame) -> None:
        reason, is_mixture = obstacle(frame.project), has_mixture(frame.project)
        self.offer.offer(reason or ("" if is_mixture else NO_MIXTURE), "inverse" if reason else "mixture")
        for widget in (self.panel, self.map, self._upper):
            widget.setVisible(not reason)
        for part in (self.mixing, self._lower):
            part.setVisible(is_mixture and not reason)
        components = [self.mixing, self.means, self.widths] if is_mixture else []
        self.cards = [] if reason else [self.map, self.section, *components]
        if not reason:
            self.panel.present(frame)
        super().present(frame)
