"""A regression's predictive spread, as a map over two inputs."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from playground.files.spreadsheet import Columns
from playground.topics.bayes.pictures import SpreadMap, has_spread_map

from ....base.text import short, tr
from ....base.theme import Theme
from ....figures import points
from ....figures.heights import height_pixels
from ....figures.plot import Plot
from ....runtime.frame import Frame
from ....widgets.legend import Key
from .analyses import SPREAD


class SpreadPlot(Plot):
    name = "spread"
    draws_only_results = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._image = self.add(pg.ImageItem(axisOrder="row-major"), -10)
        self._dots = self.add(pg.ScatterPlotItem(pen=None, brush=theme.color("ink", 0.7), antialias=True))
        self._map: SpreadMap | None = None

    def present(self, frame: Frame) -> None:
        self.frame, self.title, self.subtitle = frame, tr("Predictive spread"), ""
        self.caption = tr("σ is the noise near the data, and grows where the weights leave doubt.")
        dataset, theme = frame.project.dataset, self.theme
        if dataset.task != "regression" or not has_spread_map(dataset):
            self.message = tr("A map of the spread is for a regression on two or more inputs.")
            return
        self._map = found = self.take(frame, SPREAD, SpreadMap)
        if found is None:
            return
        (x, y), spread = found.axes, found.bands.spread[:, frame.output]
        noise, most = float(found.bands.noise[0, frame.output]), float(spread.max())
        # Logarithmic, or the far corners would take up the whole scale.
        shares = np.log(spread / noise) / (np.log(most / noise) or 1.0)
        self.set_map(self._image, height_pixels(theme, shares.reshape(len(y), len(x))), x, y)
        self.set_ranges((x[0], x[-1]), (y[0], y[-1]))
        self.name_axes(*(dataset.input_names[index] for index in found.inputs))
        self.subtitle = tr("σ of {target}", target=dataset.output_names[frame.output])
        rows = dataset.rows["training"][points.shown_rows(dataset)["training"]]
        self._dots.setData(pos=dataset.examples.inputs[rows][:, list(found.inputs)], size=theme.px(4))
        low, high = tr("noise {value}", value=short(noise)), short(most) + " " + tr("(log)")
        keys = [
            Key(high, "ramp", theme.hex("peak"), low_text=low, low_color=theme.hex("valley")),
            Key(tr("training"), "point", theme.hex("ink")),
        ]
        if len(dataset.input_names) > 2:
            keys.append(Key(tr("a slice: other inputs at their means"), "text"))
        self.legend.show_keys(keys)

    def read_out(self, point: QPointF) -> str:
        assert self._map is not None
        assert self.frame is not None
        (x, y), bands = self._map.axes, self._map.bands
        column, row = int(np.abs(x - point.x()).argmin()), int(np.abs(y - point.y()).argmin())
        at = (row * len(x) + column, self.frame.output)
        return f"({short(x[column])}, {short(y[row])}) → {short(bands.mean[at])}, σ {short(bands.spread[at])}"

    def numbers(self) -> Columns:
        assert self._map is not None
        assert self.frame is not None
        names, bands = self.frame.project.dataset.input_names, self._map.bands
        meshes = zip(self._map.inputs, np.meshgrid(*self._map.axes), strict=True)
        parts = {"mean": bands.mean, "spread": bands.spread, "from_weights": bands.from_weights}
        return [
            *((names[index], mesh.ravel()) for index, mesh in meshes),
            *((name, values[:, self.frame.output]) for name, values in parts.items()),
        ]
