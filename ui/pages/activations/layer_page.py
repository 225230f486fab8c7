"""Where the layer's net inputs fall on its activation, as it trains."""

from typing import ClassVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainterPath

from playground.files.spreadsheet import Columns
from playground.topics.activations.net_inputs import PERCENTILES, NetInputs, candidate_of
from playground.topics.grids import joined

from ...base.text import fixed, percent, short, tr
from ...base.theme import Theme
from ...figures import names
from ...figures.figure import Figure
from ...figures.lines import LinesPlot, Series
from ...figures.plot import Plot, Scatter
from ...panels.cards import Card
from ...panels.pages import Page
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import row, splitter
from ...widgets.legend import Key
from . import wording
from .analyses import IN_THE_LAYER, NET_INPUTS, layer_of

# The colors for net inputs where the activation is steep, and where it is flat.
_TOKENS = ("positive", "negative")


def _take(figure: Figure, frame: Frame) -> NetInputs | None:
    figure.subtitle = ""
    if layer_of(frame) is None:
        figure.message = tr(wording.NO_LAYER)
        return None
    return figure.take(frame, NET_INPUTS, NetInputs)


def _across(frame: Frame, found: NetInputs) -> str:
    return wording.axis_names(frame)[0] if found.shares_before is None else tr("normalized net input")


def _kinds(found: NetInputs) -> tuple[str, str]:
    if len(found.curves):
        return tr("steep"), tr("flat: under 5 % of the steepest slope")
    return tr("the winning piece"), tr("a losing piece")


class OnCurvePlot(LinesPlot):
    name = "net-inputs"
    draws_only_results = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.x_axis.setGrid(255)

    def present(self, frame: Frame) -> None:
        self.title, self.caption = tr("On the curve"), tr("Each dot is one unit on one training example.")
        if (found := _take(self, frame)) is None:
            return
        name = wording.full_name(candidate_of(frame.project.network.architecture, found.layer))
        self.subtitle = tr("mean activity {value}", value=fixed(round(found.mean_activity, 3), 3))
        series, color = [], self.theme.color
        if len(found.curves):
            x, y = joined(np.array([found.grid, curve]) for curve in found.curves)
            series.append(Series(name, x, y, color("muted")))
        else:
            self.caption = tr("Each dot is one piece on one example. The winners lie on the diagonal.")
        net_inputs, activities, is_flat = found.dots
        for flat, (words, symbol) in enumerate(zip(_kinds(found), "os", strict=True)):
            some = is_flat == flat
            series.append(
                Series(words, net_inputs[some], activities[some], color(_TOKENS[flat]), "point", symbol)
            )
        keys = [Key(each.name, each.kind, each.color.name(), each.symbol or "o") for each in series]
        self._across = found.edges[0], found.edges[-1]
        self.show_series(series, (_across(frame, found), wording.axis_names(frame)[1]), keys=keys)
        for _, dots in self._items:
            dots.setSize(self.theme.px(6))  # Otherwise a series with few dots would get larger ones.

    def set_ranges(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        """The horizontal range is that of the histogram below, so that the two plots line up."""
        super().set_ranges(self._across, y)


class HistogramPlot(Plot):
    name = "net-input-histogram"
    draws_only_results = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        for axis in (self.x_axis, self.y_axis):
            axis.setGrid(255)
        self._areas = [self.add_area(theme.color(token)) for token in _TOKENS]
        self._before = self.add_curve(theme.color("ink"), 1.5)

    def present(self, frame: Frame) -> None:
        self.title = tr("Net inputs")
        self.caption = tr("Hardly any gradient passes back through the orange ones.")
        if (found := _take(self, frame)) is None:
            return
        self._found = found
        words = tr("{share} on the flat") if len(found.curves) else tr("{share} lose")
        self.subtitle = words.format(share=percent(found.flat_share))
        steep, total = 100 * found.shares.cumsum(axis=0)
        self.set_bars(self._areas[0], found.edges, 0 * steep, steep)
        self.set_bars(self._areas[1], found.edges, steep, total)
        outline = None
        if found.shares_before is not None:
            outline = np.array([found.edges.repeat(2), np.r_[0, 100 * found.shares_before.repeat(2), 0]])
        self.set_line(self._before, outline)
        highest = max(total.max(), 0 if outline is None else outline[1].max())
        self.set_ranges((found.edges[0], found.edges[-1]), (0, 5 * np.ceil(highest / 4.8)))
        self.name_axes(_across(frame, found), tr("share in %"))
        kinds = zip(_kinds(found), _TOKENS, strict=True)
        keys = [Key(words, "band", self.theme.hex(token)) for words, token in kinds]
        if outline is not None:
            self.caption = tr("The bars are the normalized net inputs, which the activation receives.")
            keys.append(Key(tr("before normalization"), "line", self.theme.hex("ink")))
        self.legend.show_keys(keys)

    def read_out(self, point: QPointF) -> str:
        edges, shares = self._found.edges, self._found.shares
        at = int(np.searchsorted(edges[1:-1], point.x()))
        low, high = (short(edge, 4) for edge in edges[at : at + 2].round(9))
        return tr("{low} to {high}: {share}", low=low, high=high, share=percent(shares[:, at].sum()))

    def numbers(self) -> Columns:
        edges, (steep, flat) = self._found.edges, self._found.shares
        columns: Columns = [
            ("from", edges[:-1]),
            ("to", edges[1:]),
            ("share steep", steep),
            ("share flat", flat),
        ]
        before = self._found.shares_before
        return columns if before is None else [*columns, ("share before normalization", before)]


class UnitsPlot(Plot):
    name = "net-inputs-by-unit"
    draws_only_results = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.x_axis.setGrid(255)
        self.y_axis.whole_numbers = True
        self._whiskers = self.add_curve(theme.color("muted"), 1.2, depth=-1)
        self._boxes = [self.add_area(theme.color(token)) for token in _TOKENS]
        dots = Scatter(
            brush=theme.color("card"), pen=pg.mkPen(theme.color("ink"), width=theme.scale), antialias=True
        )
        self._medians = self.add(dots, 2)

    def present(self, frame: Frame) -> None:
        self.title, self.caption = tr("Unit by unit"), tr("A bias shifts a bar; larger weights stretch it.")
        if (found := _take(self, frame)) is None:
            return
        self._found = found
        if found.shares_before is not None:
            self.caption = tr(
                "After normalization, the learned shift moves a bar and the scale stretches it."
            )
        self._is_of_maps = frame.project.network.architecture.shapes[found.layer] is not None
        layer = names.layer_name(frame.project, found.layer)
        self.subtitle = tr("{layer}, on {count:,} training examples", layer=layer, count=found.examples)
        least, low, median, high, most = found.spreads.T
        units, gaps = np.arange(1.0, len(least) + 1), np.full(len(least), np.nan)
        self.set_line(self._whiskers, np.array([np.c_[least, most, gaps].ravel(), units.repeat(3)]))
        # Most pieces of a maxout unit lose whatever its weights, so that is no warning.
        is_flat = (found.flat_by_unit > 0.5) & bool(len(found.curves))
        paths, thickness = (QPainterPath(), QPainterPath()), min(0.06 * len(units), 0.5)
        for unit, left, right, flat in zip(units, low, high, is_flat.tolist(), strict=True):
            paths[flat].addRect(left, unit - thickness / 2, right - left, thickness)
        for box, path in zip(self._boxes, paths, strict=True):
            box.setPath(path)
        self._medians.setData(x=median, y=units, size=self.theme.px(7 if len(units) <= 40 else 2))
        self.set_ranges((found.edges[0], found.edges[-1]), (0.4, len(units) + 0.6))
        self.name_axes(_across(frame, found), tr("map") if self._is_of_maps else tr("unit"))
        keys = [
            Key(tr("middle half"), "band", self.theme.hex("positive")),
            Key(tr("the same, mostly on the flat"), "band", self.theme.hex("negative")),
            Key(tr("median"), "hollow", self.theme.hex("ink")),
            Key(tr("all"), "line", self.theme.hex("muted")),
        ]
        self.legend.show_keys(keys if len(found.curves) else keys[:1] + keys[2:])

    def read_out(self, point: QPointF) -> str:
        unit = min(max(round(point.y()), 1), len(self._found.spreads))
        low, median, high = (short(value) for value in self._found.spreads[unit - 1, ::2])
        words = (
            tr("Map {n}: {low} to {high}, median {median}; {share} flat")
            if self._is_of_maps
            else tr("Unit {n}: {low} to {high}, median {median}; {share} flat")
        )
        share = percent(self._found.flat_by_unit[unit - 1], 0)
        return words.format(n=unit, low=low, high=high, median=median, share=share)

    def numbers(self) -> Columns:
        spreads = self._found.spreads
        return [
            ("map" if self._is_of_maps else "unit", list(range(1, len(spreads) + 1))),
            *((f"percentile {rank}", values) for rank, values in zip(PERCENTILES, spreads.T, strict=True)),
            ("share flat", self._found.flat_by_unit),
        ]


class LayerPage(Page):
    analyses = (IN_THE_LAYER,)
    named_figures: ClassVar = dict.fromkeys((OnCurvePlot, HistogramPlot, UnitsPlot), (NET_INPUTS,))

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.cards = self.curve, histogram, units = [Card(kind(theme)) for kind in self.named_figures]
        down, across = Qt.Orientation.Vertical, Qt.Orientation.Horizontal
        stacked = splitter(theme, "activations-inputs", down, {self.curve: 55, histogram: 45})
        self.setLayout(row(splitter(theme, "activations-layer", across, {stacked: 58, units: 42})))
