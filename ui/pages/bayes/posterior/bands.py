"""A regression's error bars, and functions drawn from the posterior."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from playground.arrays import Array
from playground.data.dataset import PARTS
from playground.files.spreadsheet import Columns
from playground.topics.bayes.pictures import EXAMPLES, Slice
from playground.topics.bayes.studies import Functions

from ....base.text import short, tr
from ....base.theme import Theme
from ....figures import points
from ....figures.plot import Plot
from ....runtime.frame import Frame
from ....widgets.legend import Key
from .analyses import FUNCTIONS, PICTURE

# Above and below the targets, as a share of their range.
_HEADROOM = 0.6


def band_key(text: str, color: QColor) -> Key:
    return Key(text, "band", color.name(QColor.NameFormat.HexArgb))


class _SlicePlot(Plot):
    """The examples and the most probable network, under which subclasses draw the uncertainty."""

    draws_only_results = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._mean = self.add_curve(theme.color("positive"), 2.2, depth=3)
        self._scatters = {part: self.add(pg.ScatterPlotItem(), 2) for part in PARTS}
        self._points_key: tuple[object, ...] = ()
        self._span = (0.0, 1.0)
        self.cut: Slice | None = None
        self.output = 0

    def applies(self, frame: Frame) -> bool:
        self.frame, self.subtitle, self.output = frame, "", frame.output
        is_regression = frame.project.dataset.task == "regression"
        self.message = (
            "" if is_regression else tr("This is for regression; classes have moderated probabilities.")
        )
        return is_regression

    def show_slice(self, cut: Slice, keys: list[Key]) -> None:
        self.cut, dataset = cut, cut.project.dataset
        targets = dataset.examples.targets[:, self.output]
        margin = (_HEADROOM if cut.rows is None else 0.25) * np.ptp(targets) or 1.0
        self._span = (float(targets.min() - margin), float(targets.max() + margin))
        gap = 0.0 if cut.rows is None else 0.5
        self.set_ranges((cut.x[0] - gap, cut.x[-1] + gap), self._span)
        self.name_axes(self._across(), dataset.output_names[self.output])
        self.set_line(self._mean, np.array([cut.x, self.in_reach(cut.bands.mean[:, self.output])]))
        is_projected = cut.along != EXAMPLES and len(dataset.input_names) > 1
        if is_projected:
            keys = [*keys, Key(tr("other inputs at their means; the points lie off this slice"), "text")]
        self._show_points(cut, is_projected)
        parts = zip(dataset.rows.values(), points.part_keys(self.theme, dataset, False), strict=True)
        shown = [key for rows, key in parts if cut.rows is None or cut.rows[0] in rows]
        self.legend.show_keys([Key(tr("network"), "line", self.theme.hex("positive")), *keys, *shown])

    def in_reach(self, values: Array) -> Array:
        """Far outside the picture, lines are slow to draw."""
        low, high = self._span
        return values.clip(low - 20 * (high - low), high + 20 * (high - low))

    def _across(self) -> str:
        assert self.cut is not None
        if self.cut.along == EXAMPLES:
            return tr("examples, in the order of their predictions")
        return self.cut.project.dataset.input_names[self.cut.along]

    def _show_points(self, cut: Slice, is_projected: bool) -> None:
        dataset = cut.project.dataset
        key = (dataset, cut.along, self.output, cut.rows is not None and cut)
        if key == self._points_key:
            return
        self._points_key = key
        for scatter in self._scatters.values():
            scatter.clear()
        for part, places in points.shown_rows(dataset).items():
            if cut.rows is None:
                rows = dataset.rows[part][places]
                x = dataset.examples.inputs[rows, cut.along]
            elif cut.rows[0] in dataset.rows[part]:
                rows, x = cut.rows, cut.x
            else:
                continue
            looks = points.spots(
                self.theme, dataset, part, rows, self.output, None, points.point_size(dataset, 200)
            )
            self._scatters[part].setData(x=x, y=dataset.examples.targets[rows, self.output], **looks)
            self._scatters[part].setOpacity(0.35 if is_projected else 1.0)

    def place_at(self, point: QPointF) -> int:
        assert self.cut is not None
        return int(np.abs(self.cut.x - point.x()).argmin())

    def numbers(self) -> Columns:
        assert self.cut is not None
        return [(self._across(), self.cut.x), ("mean", self.cut.bands.mean[:, self.output])]


class BandsPlot(_SlicePlot):
    name = "bands"
    # The analysis that gives its `Slice`.
    analysis = PICTURE

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._colors = (theme.color("positive", 0.22), theme.color("peak", 0.42))
        self._noise, self._weights = map(self.add_area, self._colors)
        self._edges = self.add_curve(theme.color("peak"), 1.2)

    def present(self, frame: Frame) -> None:
        self.title = tr("Error bars")
        self.caption = tr("About 95 % of new points should fall within the outer band.")
        if not self.applies(frame) or (cut := self.take(frame, self.analysis, Slice)) is None:
            return
        noise_key, weights_key = map(
            band_key, (tr("±2σ of noise"), tr("plus the weights’ share")), self._colors
        )
        self.show_slice(cut, [noise_key, weights_key])
        mean, noise, spread = (
            each[:, self.output] for each in (cut.bands.mean, cut.bands.noise, cut.bands.spread)
        )
        self.subtitle = tr("σ² = 1/β + gᵀA⁻¹g · noise σ {noise}", noise=short(noise[0]))
        lowest, low, high, highest = (
            self.in_reach(mean + 2 * each) for each in (-spread, -noise, noise, spread)
        )
        around = np.r_[cut.x, cut.x[::-1]]
        self._noise.setPath(pg.arrayToQPath(around, np.r_[low, high[::-1]]))
        outer = pg.arrayToQPath(around, np.r_[lowest, low[::-1]])
        outer.addPath(pg.arrayToQPath(around, np.r_[high, highest[::-1]]))
        self._weights.setPath(outer)
        self.set_line(self._edges, np.array([np.r_[cut.x, np.nan, cut.x], np.r_[lowest, np.nan, highest]]))

    def read_out(self, point: QPointF) -> str:
        assert self.cut is not None
        at, bands = (self.place_at(point), self.output), self.cut.bands
        return tr(
            "{x} → {mean}, σ {spread}: noise {noise}, weights {weights}",
            x=short(self.cut.x[at[0]]),
            mean=short(bands.mean[at]),
            spread=short(bands.spread[at]),
            noise=short(bands.noise[at]),
            weights=short(bands.from_weights[at]),
        )

    def numbers(self) -> Columns:
        assert self.cut is not None
        bands = self.cut.bands
        parts = {"spread": bands.spread, "noise": bands.noise, "from_weights": bands.from_weights}
        return [*super().numbers(), *((name, values[:, self.output]) for name, values in parts.items())]


class FunctionsPlot(_SlicePlot):
    name = "posterior-draws"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._curves = self.add_curve(theme.color("peak", 0.85), 1.1)
        self._values: Array = np.empty((0, 0))

    def present(self, frame: Frame) -> None:
        self.title = tr("Drawn from the posterior")
        if not self.applies(frame) or (found := self.take(frame, FUNCTIONS, Functions)) is None:
            return
        if found.linearized:
            self.caption = tr("Each curve is y + gᵀΔw for one draw Δw, as the error bars assume.")
            words = tr("{count} draws, linearized", count=len(found.values))
        else:
            self.caption = tr("Real networks: they miss the data where the Gaussian is a poor fit.")
            words = tr("{count} drawn networks", count=len(found.values))
        self.show_slice(found.cut, [Key(words, "line", self.theme.hex("peak"))])
        self._values = found.values[..., self.output]
        x = np.tile(np.r_[found.cut.x, np.nan], len(self._values))
        y = np.pad(self.in_reach(self._values), ((0, 0), (0, 1)), constant_values=np.nan)
        self.set_line(self._curves, np.array([x, y.ravel()]))

    def read_out(self, point: QPointF) -> str:
        assert self.cut is not None
        place = self.place_at(point)
        number = int(np.abs(self._values[:, place] - point.y()).argmin())
        x, y = short(self.cut.x[place]), short(self._values[number, place])
        return tr("draw {number}: {x} → {y}", number=number + 1, x=x, y=y)

    def numbers(self) -> Columns:
        return [*super().numbers(), *((f"draw {n}", values) for n, values in enumerate(self._values, 1))]
