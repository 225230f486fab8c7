"""The base of every plot that shows examples together with lines, bands or a background map."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from playground.arrays import Array, Indices
from playground.data.dataset import PARTS, Dataset, Part

from ..base.theme import Theme
from ..widgets.colors import Pixels
from ..widgets.legend import Key
from . import points
from .plot import Plot, Scatter


@dataclass(frozen=True, eq=False)
class Line:
    # The shape is `(2, n)`, with NaN between the pieces of the line.
    points: Array
    color: QColor
    width: float = 1.8
    kind: Literal["line", "dashed", "dotted"] = "line"
    # The examples are at depth 0. A line with a larger depth is drawn over them.
    depth: int = 2

    def key(self, text: str) -> Key:
        return Key(text, self.kind, self.color.name())


@dataclass(frozen=True, eq=False)
class Band:
    x: Array
    low: Array
    high: Array
    color: QColor

    def key(self, text: str) -> Key:
        return Key(text, "band", self.color.name(QColor.NameFormat.HexArgb))


@dataclass(frozen=True, eq=False)
class Ground:
    """A picture under everything else, with a pixel for each point of a grid."""

    pixels: Pixels
    x: Array
    y: Array


@dataclass(frozen=True, eq=False)
class Dots:
    # `(n, 2)`.
    places: Array
    # As `ScatterPlotItem` names them: the brush, pen, size and symbol.
    look: Mapping[str, Any]
    depth: int = 1


@dataclass(frozen=True, eq=False)
class Label:
    text: str
    place: Array
    size: float = 11
    # A filled label is centered on its place, and can be read on a line. Any other stands above its place.
    is_filled: bool = False
    color: QColor | None = None


Mark = Line | Band | Ground | Dots | Label


def nearest_cell(axes: Sequence[Array], point: QPointF) -> tuple[int, ...]:
    """The grid point that is closest, as an index into each of one or two axes."""
    pairs = zip(axes, (point.x(), point.y()), strict=False)
    return tuple(int(np.abs(axis - value).argmin()) for axis, value in pairs)


@dataclass(frozen=True, eq=False)
class Examples:
    """The rows of each part that are shown, and where they go."""

    dataset: Dataset
    output: int
    rows: Mapping[Part, Indices]
    places: Mapping[Part, Array]
    # On a map, a regression's points are colored by their target over this range.
    color_range: tuple[float, float] | None = None
    # Without a size, one is chosen for their number and the room, and multiplied by `shrink`.
    size: float | None = None
    shrink: float = 1.0
    opacities: Mapping[Part, float] = field(default_factory=dict)

    @classmethod
    def over(
        cls, dataset: Dataset, inputs: Sequence[int], output: int, parts: Sequence[Part] = (), **look: Any
    ) -> "Examples":
        """On a map of two inputs, or with the target above one input. Without `parts`, all are shown."""
        shown, examples = points.shown_rows(dataset), dataset.examples
        rows = {part: dataset.rows[part][shown[part]] for part in parts or shown}
        places = {}
        for part, each in rows.items():
            plotted = points.inputs_of(dataset, each, inputs)
            places[part] = points.places_of(dataset, plotted, examples.targets[each], output)
        return cls(dataset, output, rows, places, **look)


class FitPlot(Plot):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        # What is shown now, by name, and the item that draws each mark that has ever been shown.
        self.marks: Mapping[str, Mark] = {}
        self.items: dict[str, Any] = {}
        self.examples: Examples | None = None
        self._scatters = {part: self.add(Scatter(), 0) for part in PARTS}
        self._drawn_examples: dict[Part, tuple[object, ...]] = {}
        for scatter in self._scatters.values():  # They mostly stand still while the network trains.
            scatter.setCacheMode(scatter.CacheMode.DeviceCoordinateCache)
        self.box.sigResized.connect(self._draw_examples)

    def show_fit(self, examples: Examples | None, marks: Mapping[str, Mark]) -> None:
        """A name must always be given to the same kind of mark."""
        earlier, self.marks, self.examples = self.marks, marks, examples
        for name in earlier.keys() - marks.keys():
            self.items[name].setVisible(False)
        for name, mark in marks.items():
            if mark is not earlier.get(name):
                self._draw_mark(name, mark)
        self._draw_examples()

    def _new_item(self, mark: Mark) -> Any:
        match mark:
            case Line():
                return self.add_curve(mark.color)
            case Band():
                return self.add(self.add_area(mark.color), -5)
            case Ground():
                return self.add(pg.ImageItem(axisOrder="row-major"), -10)
            case Dots():
                return self.add(Scatter(antialias=True), mark.depth)
        text = self.add_text(anchor=(0.5, 0.5 if mark.is_filled else 1.0), size=mark.size)
        if mark.is_filled:
            text.fill = pg.mkBrush(self.theme.color("card", 0.8))
            text.textItem.document().setDocumentMargin(1)
        return text

    def _draw_mark(self, name: str, mark: Mark) -> None:
        if name not in self.items:
            self.items[name] = self._new_item(mark)
        item = self.items[name]
        item.setVisible(True)
        match mark:
            case Line():
                item.setPen(self.pen(mark.color, mark.width, mark.kind))
                item.setZValue(mark.depth)
                self.set_line(item, mark.points)
            case Band():
                item.setPath(pg.arrayToQPath(np.r_[mark.x, mark.x[::-1]], np.r_[mark.low, mark.high[::-1]]))
            case Ground():
                self.set_map(item, mark.pixels, mark.x, mark.y)
            case Dots():
                item.setData(pos=mark.places, **mark.look)
            case Label():
                item.setText(mark.text, mark.color)
                item.setPos(*mark.place)

    def _draw_examples(self) -> None:
        shown = self.examples
        for part, scatter in self._scatters.items():
            scatter.setVisible(shown is not None and part in shown.rows)
            if shown is None or part not in shown.rows:
                continue
            dataset, rows, places = shown.dataset, shown.rows[part], shown.places[part]
            height = self.box.height() / self.theme.scale
            size = shown.size or shown.shrink * points.point_size(dataset, height)
            scatter.setOpacity(shown.opacities.get(part, 1.0))
            drawn = (dataset, shown.output, shown.color_range, size, rows.tobytes(), places.tobytes())
            if drawn != self._drawn_examples.get(part):
                self._drawn_examples[part] = drawn
                look = points.spots(self.theme, dataset, part, rows, shown.output, shown.color_range, size)
                scatter.setData(pos=places, **look)

    def example_at(self, point: QPointF, within: float = 7) -> tuple[int, Array] | None:
        """The row and the place of the nearest example, if it is within that many pixels."""
        if self.examples is None:
            return None
        rows = np.concatenate(list(self.examples.rows.values()))
        places = np.concatenate(list(self.examples.places.values()))
        nearest = self.nearest(places, point, within)
        return None if nearest is None else (int(rows[nearest]), places[nearest])
