"""The spectrum with its verdict, and one eigenvector painted on the network."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import Qt

from playground.arrays import Array
from playground.messages import mark
from playground.network.links import MIXTURE
from playground.topics.hessian.studies import Curvature

from ...base.text import percent, short, tr
from ...base.theme import Theme
from ...figures.network.functions import FunctionGraph
from ...figures.network.geometry import Geometry
from ...panels.cards import Card, GraphCard, SwitchingCard
from ...panels.own_figures import network_in
from ...panels.pages import Page
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import Line, check_box, column, panel, row, splitter
from ...widgets.legend import Key
from .analyses import SPECTRUM
from .options import HessianOptions
from .spectrum_plots import ExtremesPlot, HistogramPlot, ProfilePlot, SpectrumPlot, ranks

_VERDICTS = {
    "minimum": mark("A minimum"),
    "flat minimum": mark("A flat minimum"),
    "saddle": mark("A saddle"),
    "maximum": mark("A maximum"),
    "flat": mark("A plateau"),
    "not stationary": mark("Not stationary"),
}
# The largest entry of an eigenvector is drawn as wide as a weight of this size.
_WIDEST_AS_WEIGHT = 9.0


class EigenvectorGraph(FunctionGraph):
    name = "eigenvector"
    draws_only_results = True
    label_prefix = "Δ"

    def present(self, frame: Frame) -> None:
        layout, curvature = frame.project.network.layout, self.take(frame, "curvature", Curvature)
        vector = curvature.spectrum.eigenvectors[curvature.chosen] if curvature else np.zeros(layout.size)
        self._entries = layout.spread(vector) - layout.constants
        self.show_network(network_in(frame))
        self.title = tr("Eigenvector")
        self.subtitle = (
            tr("number {number}", number=round(ranks(curvature)[curvature.chosen])) if curvature else ""
        )
        self.caption = tr("Links and biases show how far each weight moves in this direction.")
        if frame.project.dataset.image:
            self.caption = tr("Kernels, links and biases show how far each weight moves in this direction.")
        if (in_mixture := layout.weight_sources == MIXTURE).any():
            share = percent(float(np.sum(vector[in_mixture] ** 2)), 0)
            words = tr("{share} of its squared length is in the mixture", share=share)
            self.outer_keys.append(Key(words, "text"))

    def slots(self) -> Array:
        return self._entries

    def link_weights(self, geometry: Geometry) -> Array:
        scale = _WIDEST_AS_WEIGHT / (float(np.abs(self._entries).max()) or 1.0)
        return scale * super().link_weights(geometry)


class SpectrumPage(Page):
    analyses = SPECTRUM
    named_figures: ClassVar = {
        **dict.fromkeys((SpectrumPlot, HistogramPlot, EigenvectorGraph, ProfilePlot), ("curvature",)),
        ExtremesPlot: ("extremes",),
    }

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state, px = state, theme.px
        self.plot = SpectrumPlot(theme)
        self.plot.chosen.connect(lambda number: state.look_within("hessian", eigenvalue=number))
        self.histogram, self.extremes = HistogramPlot(theme), ExtremesPlot(theme)
        self.spread = SwitchingCard(self.histogram, self.extremes)
        self.follow = check_box(
            tr("Extremes through training"), lambda on: state.look_within("hessian", trend=on)
        )
        self.spread.header.insertWidget(2, self.follow)
        self.graph = EigenvectorGraph(theme)
        self.cards = [Card(self.plot), self.spread, GraphCard(self.graph), Card(ProfilePlot(theme))]
        self.facts = {
            name: (Line("figure"), Line("small")) for name in ("verdict", "counts", "condition", "rate")
        }
        tiles = row(spacing=px(18), margins=(px(14), px(6), px(14), px(7)))
        for value, words in self.facts.values():
            tiles.addLayout(column(value, words, spacing=0), 1)
        left = splitter(theme, "spectrum-left", Qt.Orientation.Vertical, {self.cards[0]: 56, self.spread: 44})
        right = splitter(
            theme, "spectrum-right", Qt.Orientation.Vertical, {self.cards[2]: 56, self.cards[3]: 44}
        )
        layout = column(
            panel(tiles, "card"),
            splitter(theme, "spectrum-cards", Qt.Orientation.Horizontal, {left: 50, right: 50}),
            spacing=px(8),
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def present(self, frame: Frame) -> None:
        self.spread.switch_to(self.extremes if frame.options[HessianOptions].trend else self.histogram)
        super().present(frame)
        if self._state.is_current:
            self.follow.setChecked(frame.options[HessianOptions].trend)
        for (value, words), texts in zip(self.facts.values(), _facts(frame), strict=True):
            value.show_text(texts[0])
            words.show_text(texts[1])


def _facts(frame: Frame) -> list[tuple[str, str]]:
    if (curvature := frame.found("curvature", Curvature)) is None:
        return [("–", "")] * 4
    spectrum, rate = curvature.spectrum, frame.project.experiment.training.rate
    is_dense = spectrum.matrix is not None
    # As when separated classes let the weights grow without end: an optimizer stops, but at no minimum.
    is_level = spectrum.verdict == "not stationary" and frame.project.run.stopped == "converged"
    verdict = (
        tr("Level, with no minimum near") if is_level else tr(_VERDICTS[spectrum.verdict]),
        tr(
            "at {value}; the gradient’s length is {length}",
            value=short(spectrum.value),
            length=short(float(np.linalg.norm(spectrum.gradient))),
        ),
    )
    kinds = (
        tr("positive · flat · negative directions")
        if is_dense
        else tr("positive · flat · negative, of the extreme ones")
    )
    unknown = tr("singular") if is_dense else tr("not known")
    condition = (
        unknown if spectrum.condition is None else short(spectrum.condition),
        tr("condition number, max |λ| / min |λ|"),
    )
    if spectrum.stable_rate is None:
        stable = ("–", tr("2/λmax: no direction curves upward"))
    else:
        words = (
            tr("the learning rate {rate} is below it")
            if rate < spectrum.stable_rate
            else tr("the learning rate {rate} is above it: unstable")
        )
        # Momentum raises the limit, Adam rescales the steps, and the others have no rate.
        if frame.project.experiment.training.optimizer != "sgd":
            words = tr("the largest stable rate of gradient descent")
        stable = (f"2/λmax = {short(spectrum.stable_rate)}", words.format(rate=short(rate, 4)))
    return [verdict, (" · ".join(map(str, spectrum.counts)), kinds), condition, stable]
