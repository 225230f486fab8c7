"""The eigenvalues, one of them along its eigenvector, and the extreme ones through training."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QMouseEvent

from playground.arrays import Array, Indices
from playground.files.spreadsheet import Columns
from playground.topics.hessian.spectrum import Spectrum
from playground.topics.hessian.studies import Curvature
from playground.topics.trends import Trend

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures.lines import LinesPlot, Series
from ...figures.signed_log import SignedLog
from ...runtime.frame import Frame
from ...widgets.key_pointer import Places
from ...widgets.legend import Key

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
        self._ring = self.add(
            pg.ScatterPlotItem(size=theme.px(18), brush=None, pen=self.pen(theme.color("ink"))), 5
        )
        self._scale = SignedLog(1.0)
        self._curvature: Curvature | None = None
        self.add_key_pointer()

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
        self._scale = SignedLog.fitting(spectrum.eigenvalues, spectrum.flat_below)
        places = np.arange(1.0, len(spectrum.eigenvalues) + 1)
        series = [
            Series(name, places[which], spectrum.eigenvalues[which], self.theme.color(color), "point", symbol)
            for name, color, symbol, which in _kinds(spectrum)
        ]
        zero = Series(
            "", np.array([-1.0, 2 * len(places)]), np.zeros(2), self.theme.color("faint"), is_guide=True
        )
        self.show_series([*series, zero], (tr("number, from the largest"), tr("eigenvalue")))
        self._scale.label(self.y_axis, self.box.viewRange()[1])
        self.x_axis.setTicks(
            None
            if is_dense
            else [[(p, f"{r:.0f}") for p, r in zip(places, ranks(curvature), strict=True)][::3]]
        )
        self._ring.setData(
            x=[curvature.chosen + 1], y=self.vertical(spectrum.eigenvalues[[curvature.chosen]])
        )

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
        self._scale = SignedLog.fitting(spectrum.eigenvalues, spectrum.flat_below)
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
        self.caption = tr("Gradient descent is stable while the largest stays under 2/η.")
        if (trend := self.take(frame, "extremes", Trend)) is None:
            return
        self.x_axis.whole_numbers = True
        smallest, largest = np.array(trend.values).T
        limit = np.full(2, 2 / frame.project.experiment.training.rate)
        # The limit stretches the axis only once it is near.
        is_far = bool(limit[0] > 3 * largest.max())
        series = [
            Series(tr("largest"), trend.epochs, largest, self.theme.color("positive"), symbol="t1"),
            Series(tr("smallest"), trend.epochs, smallest, self.theme.color("negative"), symbol="t"),
            Series(
                f"2/η = {short(limit[0])}" + (" " + tr("(far above)") if is_far else ""),
                trend.epochs[[0, -1]],
                limit,
                self.theme.color("muted"),
                "dashed",
                is_guide=is_far,
            ),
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
        series = [
            Series(tr("error"), profile.steps, profile.values, self.theme.color("ink")),
            Series(tr("parabola"), profile.steps, profile.parabola, self.theme.color("forward"), "dashed"),
            Series(
                "", profile.steps[middle], profile.values[middle], self.theme.color("ink"), "point", "o", True
            ),
        ]
        self.show_series(series, (tr("step along the eigenvector"), tr("error")))
