"""The Hessian's eigenvalues, what they say about the present weights, and one eigenvector on the network."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from playground.arrays import Array, Indices
from playground.files.spreadsheet import Columns
from playground.messages import mark
from playground.network.links import MIXTURE
from playground.project import Project
from playground.topics.hessian import studies
from playground.topics.hessian.spectrum import Spectrum
from playground.topics.hessian.studies import Curvature
from playground.topics.trends import Trend

from ...base.book import letter
from ...base.text import percent, short, tr
from ...base.theme import Theme
from ...figures.lines import LinesPlot, Series
from ...figures.network.functions import FunctionGraph
from ...figures.network.geometry import Geometry
from ...figures.plot import Scatter
from ...figures.signed_log import SignedLog
from ...panels.cards import Card, GraphCard, SwitchingCard
from ...panels.own_figures import network_in
from ...panels.pages import Page
from ...runtime.analysis import Analysis
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import Line, check_box, column, panel, row, splitter
from ...widgets.key_pointer import Places
from ...widgets.legend import Key
from .options import HessianOptions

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
_BINS = 41


def ranks(curvature: Curvature) -> Array:
    """Each eigenvalue's place among all, from 1. Lanczos finds only the two ends."""
    count, total = len(curvature.spectrum.eigenvalues), curvature.project.weights.size
    places = np.arange(1.0, count + 1)
    return np.where(places > count / 2, places + total - count, places)


def _kinds(spectrum: Spectrum) -> list[tuple[str, str, str, Indices]]:
    """(name, color, symbol, which eigenvalues)"""
    values, flat = spectrum.eigenvalues, spectrum.flat_below
    return [
        (tr("positive"), "positive", "t1", np.flatnonzero(values > flat)),
        (tr("flat"), "muted", "o", np.flatnonzero(np.abs(values) <= flat)),
        (tr("negative"), "negative", "t", np.flatnonzero(values < -flat)),
    ]


class SpectrumPlot(LinesPlot):
    name = "eigenvalues"
    draws_only_results = True
    chosen = Signal(int)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.x_axis.whole_numbers = True
        self._ring = self.add(Scatter(size=theme.px(18), brush=None, pen=self.pen(theme.color("ink"))), 5)
        self._scale = SignedLog(1.0)
        self._curvature: Curvature | None = None
        self.add_key_pointer()
        self.ranges_changed.connect(lambda: self._scale.label(self.y_axis, self.shown_ranges[1]))

    def key_places(self) -> Places:
        heights = self.vertical(self._curvature.spectrum.eigenvalues) if self._curvature else ()
        return [[self.box.mapViewToScene(QPointF(*point))] for point in enumerate(heights, 1)]

    def vertical(self, values: Array) -> Array:
        return self._scale.place(values)

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("Eigenvalues"), ""
        self.caption = tr("Each is the curvature along one direction of weight space.")
        self.hint = tr("Click one to see its direction.")
        curvature = self._curvature = self.take(frame, "curvature", Curvature)
        if curvature is None:
            return
        spectrum, is_dense = curvature.spectrum, curvature.spectrum.matrix is not None
        self.subtitle = tr("signed log scale") if is_dense else tr("only the extreme ones, by Lanczos")
        self._scale = self.steady(SignedLog.fitting(spectrum.eigenvalues, spectrum.flat_below))
        places = np.arange(1.0, len(spectrum.eigenvalues) + 1)
        series = [
            Series(name, places[which], spectrum.eigenvalues[which], self.theme.color(color), "point", symbol)
            for name, color, symbol, which in _kinds(spectrum)
        ]
        ends = np.array([-1.0, 2 * len(places)])
        zero = Series("", ends, np.zeros(2), self.theme.color("faint"), is_guide=True)
        self.show_series([*series, zero], (tr("number, from the largest"), tr("eigenvalue")))
        self._scale.label(self.y_axis, self.box.viewRange()[1])
        if is_dense:
            self.x_axis.setTicks(None)
        else:
            ticks = [(place, f"{rank:.0f}") for place, rank in zip(places, ranks(curvature), strict=True)]
            self.x_axis.setTicks([ticks[::3]])
        height = self.vertical(spectrum.eigenvalues[[curvature.chosen]])
        self._ring.setData(x=[curvature.chosen + 1], y=height)

    def _number_at(self, point: QPointF) -> int:
        assert self._curvature is not None
        found = self.point_at(point, within=14)
        place = found[0].x[found[1]] if found else point.x()
        return min(max(round(place) - 1, 0), len(self._curvature.spectrum.eigenvalues) - 1)

    def read_out(self, point: QPointF) -> str:
        if self._curvature is None:
            return ""
        number = self._number_at(point)
        value = short(self._curvature.spectrum.eigenvalues[number], 6)
        return tr("Eigenvalue {number}: {value}", number=round(ranks(self._curvature)[number]), value=value)

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        if self._curvature is not None:
            self.chosen.emit(self._number_at(point))

    def numbers(self) -> Columns:
        assert self._curvature is not None
        return [("number", ranks(self._curvature)), ("eigenvalue", self._curvature.spectrum.eigenvalues)]


class HistogramPlot(LinesPlot):
    name = "histogram"
    draws_only_results = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.y_axis.whole_numbers = True
        self._bars = [self.add_area(theme.color(color, 0.75)) for color in ("positive", "muted", "negative")]
        self._edges: Array = np.zeros(2)
        self._counts: Array = np.zeros(1)
        self._scale = SignedLog(1.0)
        self.ranges_changed.connect(lambda: self._scale.label(self.x_axis, self.shown_ranges[0]))

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("Histogram"), ""
        self.caption = tr("How many directions have each curvature.")
        if (curvature := self.take(frame, "curvature", Curvature)) is None:
            return
        spectrum = curvature.spectrum
        if spectrum.matrix is None:
            self.message = tr(
                "With this many weights only the extreme eigenvalues are known, so there is no histogram."
            )
            return
        self._scale = self.steady(SignedLog.fitting(spectrum.eigenvalues, spectrum.flat_below))
        places = self._scale.place(spectrum.eigenvalues)
        width = max(places.max(initial=0) - places.min(initial=0), 2.0) / _BINS
        # The middle bin is centered on 0.
        first, last = (round(end / width) for end in (places.min(initial=0), places.max(initial=0)))
        self._edges = width * (np.arange(first - 1, last + 3) - 0.5)
        self._counts = np.zeros(len(self._edges) - 1)
        keys = []
        for bars, (name, color, _, which) in zip(self._bars, _kinds(spectrum), strict=True):
            below = self._counts
            self._counts = below + np.histogram(places[which], self._edges)[0]
            self.set_bars(bars, self._edges, below, self._counts)
            keys += [Key(name, "band", self.theme.hex(color))] if len(which) else []
        self.name_axes(tr("eigenvalue"), tr("count"))
        self.set_ranges((self._edges[0], self._edges[-1]), (0.0, 1.1 * self._counts.max()))
        self._scale.label(self.x_axis, self.box.viewRange()[0])
        self.legend.show_keys(keys)

    def read_out(self, point: QPointF) -> str:
        number = int(np.clip(np.searchsorted(self._edges, point.x()) - 1, 0, len(self._counts) - 1))
        low, high = map(short, self._scale.value(self._edges[number : number + 2]))
        return f"{low} … {high}: {self._counts[number]:.0f}"

    def numbers(self) -> Columns:
        edges = self._scale.value(self._edges)
        return [("from", edges[:-1]), ("to", edges[1:]), ("count", self._counts)]


class ExtremesPlot(LinesPlot):
    name = "extremes"
    draws_only_results = True

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("Extremes"), ""
        self.caption = tr("Gradient descent is stable while the largest stays under 2/{book.rate}.")
        if (trend := self.take(frame, "extremes", Trend)) is None:
            return
        self.x_axis.whole_numbers = True
        smallest, largest = np.array(trend.values).T
        limit = np.full(2, 2 / frame.project.experiment.training.rate)
        # The limit stretches the axis only once it is near.
        is_far = bool(limit[0] > 3 * largest.max())
        limit_name = f"2/{letter('rate')} = {short(limit[0])}" + (" " + tr("(far above)") if is_far else "")
        muted = self.theme.color("muted")
        series = [
            Series(tr("largest"), trend.epochs, largest, self.theme.color("positive"), symbol="t1"),
            Series(tr("smallest"), trend.epochs, smallest, self.theme.color("negative"), symbol="t"),
            Series(limit_name, trend.epochs[[0, -1]], limit, muted, "dashed", is_guide=is_far),
        ]
        self.show_series(series, (tr("epoch"), tr("eigenvalue")))


class ProfilePlot(LinesPlot):
    name = "profile"
    draws_only_results = True

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("Along it"), ""
        self.caption = tr("Near the present weights the error follows the parabola.")
        if (curvature := self.take(frame, "curvature", Curvature)) is None:
            return
        profile, middle = curvature.profile, [len(curvature.profile.steps) // 2]
        self.subtitle = f"λ = {short(curvature.spectrum.eigenvalues[curvature.chosen], 4)}"
        ink = self.theme.color("ink")
        series = [
            Series(tr("error"), profile.steps, profile.values, ink),
            Series(tr("parabola"), profile.steps, profile.parabola, self.theme.color("forward"), "dashed"),
            Series("", profile.steps[middle], profile.values[middle], ink, "point", "o", is_guide=True),
        ]
        self.show_series(series, (tr("step along the eigenvector"), tr("error")))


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


def _extremes_arguments(frame: Frame) -> tuple[()] | None:
    return () if frame.options[HessianOptions].trend or frame.asks_all else None


class SpectrumPage(Page):
    analyses = (
        Analysis("curvature", studies.curvature, lambda frame: (frame.options[HessianOptions].eigenvalue,)),
        Analysis("extremes", studies.extremes, _extremes_arguments),
    )
    figure_choices = ("hessian.trend",)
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
        eigenvalues, network, profile = Card(self.plot), GraphCard(self.graph), Card(ProfilePlot(theme))
        self.cards = [eigenvalues, self.spread, network, profile]
        self.facts = {
            name: (Line("figure"), Line("small")) for name in ("verdict", "counts", "condition", "rate")
        }
        tiles = row(spacing=px(18), margins=(px(14), px(6), px(14), px(7)))
        for value, words in self.facts.values():
            tiles.addLayout(column(value, words, spacing=0), 1)
        left = splitter(theme, "spectrum-left", Qt.Orientation.Vertical, {eigenvalues: 56, self.spread: 44})
        right = splitter(theme, "spectrum-right", Qt.Orientation.Vertical, {network: 56, profile: 44})
        cards = splitter(theme, "spectrum-cards", Qt.Orientation.Horizontal, {left: 50, right: 50})
        layout = column(panel(tiles, "card"), cards, spacing=px(8))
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
    spectrum = curvature.spectrum
    # An optimizer can stop far from any minimum, as when separable classes let the weights grow forever.
    is_level = spectrum.verdict == "not stationary" and frame.project.run.stopped == "converged"
    verdict = tr("Level, with no minimum near") if is_level else tr(_VERDICTS[spectrum.verdict])
    value, length = short(spectrum.value), short(float(np.linalg.norm(spectrum.gradient)))
    if spectrum.matrix is not None:
        kinds, unknown = tr("positive · flat · negative directions"), tr("singular")
    else:
        kinds, unknown = tr("positive · flat · negative, of the extreme ones"), tr("not known")
    condition = unknown if spectrum.condition is None else short(spectrum.condition)
    return [
        (verdict, tr("at {value}; the gradient’s length is {length}", value=value, length=length)),
        (" · ".join(map(str, spectrum.counts)), kinds),
        (condition, tr("condition number, max |λ| / min |λ|")),
        _stability(spectrum.stable_rate, frame.project),
    ]


def _stability(stable_rate: float | None, project: Project) -> tuple[str, str]:
    training = project.experiment.training
    if stable_rate is None:
        return "–", tr("2/λmax: no direction curves upward")
    # Momentum raises the limit, Adam rescales the steps, a schedule or clipping shortens them, and the
    # others have no rate. With dropout or batch normalization, training descends another function.
    if not training.is_plain_descent or project.network.differs_in_training:
        words = tr("the largest stable rate of gradient descent")
    elif training.rate < stable_rate:
        words = tr("the learning rate {rate} is below it", rate=short(training.rate, 4))
    else:
        words = tr("the learning rate {rate} is above it: unstable", rate=short(training.rate, 4))
    return f"2/λmax = {short(stable_rate)}", words
