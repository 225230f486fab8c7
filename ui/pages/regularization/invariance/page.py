"""The Invariance page: ways to make a network ignore transformations of its input (PRML 5.5.3 to 5.5.6)."""

from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ....base.theme import Theme
from ....panels.example_bar import ExampleBar
from ....panels.pages import Page
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.controls import row, splitter
from ..options import InvarianceTopic
from . import commands
from .analyses import ANALYSES, options_of
from .comparison import ComparisonCard, ComparisonPlot
from .examples import EXAMPLES
from .image_figures import (
    CopyImages,
    DistanceCurves,
    DistanceImages,
    Gallery,
    ShiftedMaps,
    SlopeImages,
    TangentImages,
)
from .offers import OfferCard, Offering
from .panel import InvariancePanel
from .point_figures import CopiesPlot, NoiseFit, RadiusPlot, TangentsPlot, TikhonovFit

# Each topic's figure for data that are points, and its figure for images.
_TOPIC_FIGURES: dict[InvarianceTopic, tuple[type[Offering], type[Offering]]] = {
    "copies": (CopiesPlot, CopyImages),
    "tangent": (TangentsPlot, TangentImages),
    "tikhonov": (TikhonovFit, SlopeImages),
    "radius": (RadiusPlot, RadiusPlot),
    "convolution": (ShiftedMaps, ShiftedMaps),
    "distance": (DistanceImages, DistanceImages),
}


class InvariancePage(Page):
    analyses = (*ANALYSES, EXAMPLES.analysis)
    figure_choices = ("regularize.invariance.topic",)
    named_figures: ClassVar = {
        ComparisonPlot: ("invariance_comparison", "invariance_own"),
        CopiesPlot: ("invariance_copies",),
        CopyImages: ("invariance_copies",),
        TangentsPlot: ("invariance_tangents", "invariance_slope"),
        TangentImages: ("invariance_tangents", "invariance_slope"),
        TikhonovFit: ("invariance_comparison",),
        NoiseFit: ("invariance_comparison",),
        SlopeImages: ("invariance_comparison",),
        RadiusPlot: ("invariance_orbits",),
        ShiftedMaps: ("invariance_responses",),
        DistanceImages: ("invariance_pair",),
        DistanceCurves: ("invariance_pair",),
    }

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state, self._theme = state, theme
        self.panel = InvariancePanel(theme, state)
        self._figures: dict[type[Offering], Offering] = {CopyImages: CopyImages(theme)}
        self.picture = OfferCard(state, self._figures[CopyImages])
        self.noise_fit = OfferCard(state, NoiseFit(theme))
        self.comparison = ComparisonCard(theme, state)
        gallery = Gallery(theme)
        gallery.picked.connect(self._pick)
        self.gallery, self.curves = OfferCard(state, gallery), OfferCard(state, DistanceCurves(theme))
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._distances = splitter(theme, "invariance-side", down, {self.gallery: 45, self.curves: 55})
        shares: dict[QWidget, int] = {
            self.picture: 50,
            self.noise_fit: 50,
            self.comparison: 54,
            self._distances: 50,
        }
        cards = splitter(theme, "invariance-cards", across, shares)
        self.example = ExampleBar(theme, state, EXAMPLES)
        self.setLayout(row(self.panel, self.example.above(cards), spacing=theme.px(10)))
        self.cards = [self.picture, self.comparison]

    def _pick(self, example: int, is_second: bool) -> None:
        if self.gallery.figure.example:
            return
        if is_second:
            commands.look(self._state, second=example, to_copy=False)
        else:
            self._state.look(example=example)

    def present(self, frame: Frame) -> None:
        of_topic = self.example.follow(frame)
        topic, dataset = options_of(frame).topic, of_topic.project.dataset
        kind = _TOPIC_FIGURES[topic][bool(dataset.image)]
        if kind not in self._figures:  # A plot takes a while to build.
            self._figures[kind] = self.picture.add(kind(self._theme))
        self.picture.switch_to(self._figures[kind])
        has_distances = topic == "distance" and bool(dataset.image)
        shown = {
            self.noise_fit: kind is TikhonovFit and bool(dataset.numeric_inputs),
            self.comparison: topic != "distance",
            self._distances: has_distances,
        }
        for widget, is_shown in shown.items():
            widget.setVisible(is_shown)
        self.cards = [self.picture, *(card for card in (self.noise_fit, self.comparison) if shown[card])]
        self.cards += [self.gallery, self.curves] if has_distances else []
        self.panel.present(frame)
        for card in self.cards:
            card.present(frame if card is self.comparison else of_topic)
