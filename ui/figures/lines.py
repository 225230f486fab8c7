"""A plot of a few named series. Subclasses only say what they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from playground.arrays import Array
from playground.files.spreadsheet import Columns

from ..base.text import short
from ..base.theme import Theme
from ..widgets.legend import Key
from .plot import Plot, Scatter
from .ranges import LARGEST, Span

LineKind = Literal["line", "dashed", "dotted", "point"]

# On a logarithmic axis, values this far below the largest are drawn at the bottom.
_DECADES = 24


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Array
    y: Array
    color: QColor
    kind: LineKind = "line"
    # The symbol of each point. On a line, only the last point gets it.
    symbol: str = ""
    # A guide is no data: it does not stretch the axes, and is not exported as numbers.
    is_guide: bool = False
    # The width of its line, if that is not the usual one.
    width: float | None = None

    def looks_like(self, other: "Series") -> bool:
        return all(np.array_equal(value, vars(other)[name]) for name, value in vars(self).items())


def span_of(values: Array, margin: float, noise: float = 1e-9) -> tuple[float, float]:
    """Values that differ by no more than the share `noise` are drawn as one."""
    finite = values[np.isfinite(values)].clip(-LARGEST, LARGEST)
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    padding = margin * (high - low) if high - low > noise * abs(high) else max(0.5 * abs(high), 0.5)
    return low - padding, high + padding


class LinesPlot(Plot):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.y_axis.setGrid(255)
        self.series: Sequence[Series] = ()
        self._items: list[tuple[Any, Any]] = []
        self._places: list[Array] = []
        self._axis_names = ("", "")
        self._settings: tuple[object, ...] = ()

    def vertical(self, values: Array) -> Array:
        """Where values go on the vertical axis."""
        if not self.y_axis.is_logarithmic:
            return values
        largest = max((each.y[np.isfinite(each.y)].max(initial=0.0) for each in self.series), default=0.0)
        return np.log10(np.maximum(values, (largest or 1.0) * 10.0**-_DECADES))

    def show_series(
        self,
        series: Sequence[Series],
        names: tuple[str, str],
        log: str = "",
        keys: Sequence[Key] | None = None,
    ) -> None:
        """`log` holds "x", "y" or both."""
        settings, earlier = (names, log, keys, len(series), self.is_passing), self._settings
        if self.is_passing and settings == earlier and all(map(Series.looks_like, series, self.series)):
            return
        self.series, self._axis_names, self._settings = series, names, settings
        self.x_axis.is_logarithmic, self.y_axis.is_logarithmic = "x" in log, "y" in log
        self.name_axes(*names)
        self._places = [
            np.array([np.log10(each.x) if "x" in log else each.x, self.vertical(each.y)]) for each in series
        ]
        while len(self._items) < len(series):
            dots = Scatter(
                pen=pg.mkPen(self.theme.color("card"), width=0.6 * self.theme.scale), antialias=True
            )
            self._items.append((self.add_curve(self.theme.color("ink")), self.add(dots, 2)))
        for curve, dots in self._items:
            curve.setVisible(False)
            dots.setVisible(False)
        for (curve, dots), each, places in zip(self._items, series, self._places, strict=False):
            if each.kind != "point":
                curve.setPen(self.pen(each.color, each.width or (1.2 if each.is_guide else 1.9), each.kind))
                self.set_line(curve, np.where(np.isfinite(places), places, np.nan))
            marked = places[:, np.isfinite(places).all(axis=0)][:, 0 if each.kind == "point" else -1 :]
            if each.symbol and marked.size:
                size = self.theme.px(8 if marked.shape[1] < 60 else 5)
                brush = pg.mkBrush(each.color)
                dots.setData(x=marked[0], y=marked[1], symbol=each.symbol, size=size, brush=brush)
                dots.setVisible(True)
        spanning = self._data_places()
        # The x values are exact, but the y values are computed and carry rounding errors.
        self.data_ranges = span_of(spanning[0], 0, 1e-14), span_of(spanning[1], 0)
        self.set_ranges(span_of(spanning[0], 0.03, 1e-14), self.height_range(spanning[1]))
        pairs = zip(series, self._places, strict=True)
        self.mark_exits(
            [
                (at, QColor(each.color.name()))
                for each, at in pairs
                if each.kind != "point" and not each.is_guide
            ]
        )
        own_keys = [
            Key(each.name, each.kind, each.color.name(), each.symbol or "o")
            for each in series
            if each.name and each.x.size
        ]
        self.legend.show_keys(own_keys if keys is None else keys)

    def height_range(self, heights: Array) -> Span:
        """The vertical range to show, given the heights of all the points."""
        return span_of(heights, 0.08)

    def _data_places(self) -> Array:
        """The points of all series but the guides, `(2, n)`."""
        pairs = zip(self.series, self._places, strict=True)
        return np.hstack([np.empty((2, 0)), *(places for each, places in pairs if not each.is_guide)])

    def point_at(self, place: QPointF, within: float = 30) -> tuple[Series, int] | None:
        owners = [(each, index) for each in self.series if not each.is_guide for index in range(len(each.x))]
        nearest = self.nearest(np.nan_to_num(self._data_places().T, nan=1e30, posinf=1e30), place, within)
        return None if nearest is None else owners[nearest]

    def read_out(self, point: QPointF) -> str:
        if (found := self.point_at(point)) is None:
            return ""
        series, index = found
        return f"{series.name}: {short(series.x[index], 4)} → {short(series.y[index], 4)}".removeprefix(": ")

    def numbers(self) -> Columns:
        shown = [each for each in self.series if not each.is_guide]
        return [
            ("series", [each.name for each in shown for _ in each.x]),
            (self._axis_names[0], [value for each in shown for value in each.x]),
            (self._axis_names[1], [value for each in shown for value in each.y]),
        ]
