"""A plot of medians with their ranges, each labelled at its end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QTransform

from playground.arrays import Array

from ...base.theme import Theme
from ...figures.lines import span_of
from ...figures.plot import Plot, Scatter
from .wording import Look

_LONGEST_LABEL, _SAMPLE, _LINE = 170, 30, 16
_BAND_OPACITY = 0.16
# On a logarithmic axis, smaller values are drawn here.
_SMALLEST = 1e-16


@dataclass(frozen=True, eq=False)
class Trace:
    name: str
    look: Look
    x: Array
    median: Array
    low: Array
    high: Array
    # The words at its end. It is drawn thin and pale where it only accompanies another trace.
    label: str = ""
    is_faint: bool = False
    # Where seeds have diverged, `(2, n)`. An infinite height stands for the edge on that side.
    crosses: Array | None = None
    # Words after the label, which are never cut short.
    remark: str = ""


def draw_sample(painter: QPainter, look: Look, place: QRectF, scale: float) -> None:
    """A piece of the run's line, with the mark that it ends in."""
    y, size = place.center().y(), 8 * scale
    painter.setPen(look.pen(2 * scale))
    painter.drawLine(QPointF(place.left(), y), QPointF(place.right() - size / 2, y))
    painter.fillPath(
        QTransform(size, 0, 0, size, place.right() - size / 2, y).map(Symbols[look.symbol]), look.color
    )


def spread_out(wanted: Sequence[float], gap: float, first: float, last: float) -> list[float]:
    """Places in the same rising order, at least `gap` apart and between the two ends."""
    places = list[float]()
    for place in wanted:
        places.append(max(place, places[-1] + gap if places else first))
    for number in reversed(range(len(places))):
        places[number] = min(places[number], last - gap * (len(places) - 1 - number))
    return places


class _Labels(pg.GraphicsWidget):  # type: ignore[misc]
    """A column beside the axes, in which each name stands at the height at which its curve ends."""

    def __init__(self, theme: Theme, box: Any) -> None:
        super().__init__()
        self._theme, self._box, self._font = theme, box, theme.font(12, bold=True)
        self.ends: list[tuple[str, Look, float]] = []
        self.show_ends([])

    def shortened(self, text: str) -> str:
        return QFontMetricsF(self._font).elidedText(
            text, Qt.TextElideMode.ElideMiddle, self._theme.px(_LONGEST_LABEL)
        )

    def show_ends(self, ends: list[tuple[str, Look, float]]) -> None:
        metrics, px = QFontMetricsF(self._font), self._theme.px
        self.ends = ends
        width = max(
            (metrics.horizontalAdvance(text) + px(_SAMPLE + 6) for text, _, _ in self.ends), default=0
        )
        self.setMinimumWidth(width)
        self.setMaximumWidth(width)
        self.update()

    def places(self) -> list[tuple[str, Look, float]]:
        """If there is no room for all, some are left out at even steps."""
        gap, height = self._theme.px(_LINE), self._box.height()
        bottom, top = self._box.viewRange()[1]
        ends = sorted(self.ends, key=lambda end: -end[2])
        count = min(len(ends), max(int(height // gap), 1))
        ends = [ends[place] for place in np.linspace(0, len(ends) - 1, count).round().astype(int)]
        wanted = [height * (top - float(np.clip(y, bottom, top))) / (top - bottom) for _, _, y in ends]
        heights = spread_out(wanted, gap, gap / 2, height - gap / 2)
        return [(text, look, y) for (text, look, _), y in zip(ends, heights, strict=True)]

    def paint(self, painter: QPainter, *_: Any) -> None:
        px = self._theme.px
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._font)
        for text, look, y in self.places():
            draw_sample(painter, look, QRectF(px(4), y - 1, px(_SAMPLE - 4), 2), self._theme.scale)
            painter.setPen(look.color)
            painter.drawText(QPointF(px(_SAMPLE + 5), y + QFontMetricsF(self._font).capHeight() / 2), text)


class BandsPlot(Plot):
    # Whether each point is a result of its own, with a mark and a bar, and not a moment of a curve.
    marks_points = False

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.y_axis.setGrid(255)
        self.traces: Sequence[Trace] = ()
        self._items: list[tuple[Any, Any, Any, Any]] = []
        self._crosses = self.add(Scatter(antialias=True), 5)
        self.labels = _Labels(theme, self.box)
        self.axes.layout.addItem(self.labels, 0, 2)
        self.box.sigRangeChanged.connect(self._move_labels)

    def _move_labels(self) -> None:
        self.labels.update()

    def heights(self, values: Array) -> Array:
        return np.log10(np.maximum(values, _SMALLEST)) if self.y_axis.is_logarithmic else values

    def show_traces(self, traces: Sequence[Trace], x: tuple[float, float], telling: Array) -> None:
        """The vertical axis shows the `telling` values."""
        self.traces, theme, ends, crosses = traces, self.theme, [], []
        bottom, top = span = span_of(self.heights(telling), 0.07)
        self.set_ranges(x, span)

        def near(values: Array) -> Array:
            """Qt takes very long over a dashed line that goes far out of sight."""
            return np.clip(self.heights(values), bottom - 30 * (top - bottom), top + 30 * (top - bottom))

        while len(self._items) < len(traces):
            dots = self.add(
                Scatter(pen=pg.mkPen(theme.color("card"), width=0.6 * theme.scale), antialias=True),
                3,
            )
            ink = theme.color("ink")
            self._items.append((self.add_area(ink), self.add_curve(ink, depth=2), self.add_curve(ink), dots))
        for number, items in enumerate(self._items):
            for item in items:
                item.setVisible(number < len(traces))
        opacity = _BAND_OPACITY * min(1.0, 3 / max(sum(not each.is_faint for each in traces), 1)) ** 0.7
        for (area, curve, bars, dots), trace in zip(self._items, traces, strict=False):
            median, low, high = near(trace.median), near(trace.low), near(trace.high)
            color = QColor(trace.look.color)
            color.setAlphaF(0.55 if trace.is_faint else 1.0)
            pen = trace.look._replace(color=color).pen((1.3 if trace.is_faint else 2.1) * theme.scale)
            pen.setCosmetic(True)
            curve.setPen(pen)
            self.set_line(curve, np.array([trace.x, median]))
            self._show_range(area, bars, trace, np.array([trace.x, low, high]), opacity)
            known = np.array([trace.x, median])[:, np.isfinite(median)]
            marked = known if self.marks_points else known[:, : 0 if trace.is_faint else None][:, -1:]
            dots.setData(x=marked[0], y=marked[1], symbol=trace.look.symbol, size=theme.px(9), brush=color)
            if trace.label:
                ends.append(
                    (
                        self.labels.shortened(trace.label) + trace.remark,
                        trace.look,
                        known[1, -1] if known.size else np.inf,
                    )
                )
            if trace.crosses is not None:
                inset = 0.03 * (top - bottom)
                heights = np.clip(self.heights(trace.crosses[1]), bottom + inset, top - inset)
                crosses += [
                    (*point, trace.look.color) for point in zip(trace.crosses[0], heights, strict=True)
                ]
        self._crosses.setData(
            x=[each[0] for each in crosses],
            y=[each[1] for each in crosses],
            brush=[pg.mkBrush(each[2]) for each in crosses],
            pen=pg.mkPen(theme.color("card"), width=0.6 * theme.scale),
            symbol="x",
            size=theme.px(14),
        )
        self.labels.show_ends(ends)

    def _show_range(self, area: Any, bars: Any, trace: Trace, limits: Array, opacity: float) -> None:
        x, low, high = limits[:, np.isfinite(limits).all(axis=0)]
        has_range, color = bool((high > low).any()), QColor(trace.look.color)
        color.setAlphaF(0.5 if self.marks_points else opacity)
        area.setVisible(has_range and not (self.marks_points or trace.is_faint))
        bars.setVisible(has_range and self.marks_points)
        if area.isVisible():
            area.setBrush(color)
            outline: QPainterPath = pg.arrayToQPath(np.r_[x, x[::-1]], np.r_[low, high[::-1]], connect="all")
            area.setPath(outline)
        if bars.isVisible():
            bars.setPen(self.pen(color, 1.6))
            self.set_line(bars, np.array([x.repeat(3), np.column_stack([low, high, low * np.nan]).ravel()]))

    def trace_at(self, point: QPointF) -> tuple[Trace, int] | None:
        """The trace that passes nearest to the point, and the place on it."""
        found = []
        across, up = self.box.viewPixelSize()
        for trace in self.traces:
            place = int(np.abs(trace.x - point.x()).argmin())
            offset = (
                (trace.x[place] - point.x()) / across,
                (self.heights(trace.median)[place] - point.y()) / up,
            )
            if np.isfinite(offset).all():
                found.append((float(np.hypot(*offset)), trace, place))
        return min(found, key=lambda each: each[0])[1:] if found else None

    def draw(self, painter: QPainter) -> None:
        painter.save()
        super().draw(painter)
        painter.restore()
        painter.translate(self.labels.scenePos())
        self.labels.paint(painter)
