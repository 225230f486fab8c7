"""The conditional density under the data (PRML figure 5.21c and d)."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from playground.arrays import Array
from playground.data.dataset import PARTS, Dataset
from playground.files.spreadsheet import Columns
from playground.topics.density.density_map import rows_along
from playground.topics.density.pictures import Picture

from ...base.text import tr
from ...base.theme import Theme
from ...figures import points
from ...figures.density_layer import DensityLayer, within_reach
from ...runtime.frame import Frame
from ...widgets.legend import Key
from .along_input import AlongInput, take_picture
from .analyses import rival_of
from .options import DensityOptions

_POINT_SIZE = 5


class DensityPlot(AlongInput):
    name = "density"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.y_axis.setGrid(False)
        self.canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.layer = DensityLayer(self)
        self.rival = self.add_curve(theme.color("negative"), 2.6, "dashed", depth=3)
        self.approximate_mode = self.add_curve(theme.color("ink"), 2.0, "dashed", depth=4)
        green = theme.color("forward")
        draws = pg.ScatterPlotItem(symbol="+", size=theme.px(7), pen=pg.mkPen(green, width=0.5), brush=green)
        self.samples = self.add(draws, 1)
        self._scatters = {part: self.add(pg.ScatterPlotItem(), 0) for part in PARTS}
        self._points_key: tuple[object, ...] = ()
        self._drawn: tuple[object, ...] = ()
        self._rival_values: Array | None = None

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("Conditional density"), ""
        self.picture = picture = take_picture(self, frame, needs_mixture=False)
        if picture is None:
            return
        found, dataset, options = picture.map, frame.project.dataset, frame.options[DensityOptions]
        names = dataset.input_names[found.along], dataset.output_names[found.target]
        self.subtitle = f"p({names[1]} | {names[0]})"
        if len(dataset.input_names) > 1:
            self.caption = tr("The other inputs are held at their means; the points are not.")
        elif picture.fit.noise is not None:
            self.caption = tr("Least squares: one Gaussian, of the same width everywhere.")
        else:
            self.caption = tr("Deeper blue is likelier. Drag the upright line to cut across.")
        self.name_axes(*names)
        self.set_ranges((found.x[0], found.x[-1]), (found.t[0], found.t[-1]))
        self.show_place(frame)
        self._show_points(dataset, found.along, found.target)
        drawn = (
            picture,
            rival_of(frame),
            options.mean,
            options.mode,
            options.approximate_mode,
            options.samples,
        )
        if drawn != self._drawn:
            self._drawn = drawn
            keys = self._show_density(frame, picture)
            self.legend.show_keys(keys + points.part_keys(self.theme, dataset, on_map=False))

    def _show_density(self, frame: Frame, picture: Picture) -> list[Key]:
        found, options, rival = picture.map, frame.options[DensityOptions], rival_of(frame)
        # The mode of one Gaussian is its mean.
        is_mixture = picture.fit.noise is None
        keys = self.layer.show(found, options.mean, options.mode and is_mixture)
        self.set_line(self.approximate_mode, None)
        if options.approximate_mode and is_mixture:
            self.set_line(self.approximate_mode, within_reach(found, found.approximate_mode_line))
            keys.append(Key(tr("approximate mode"), "dashed", self.theme.hex("ink")))
        self.rival.setVisible(False)
        self._rival_values = None
        if rival:
            rows = rows_along(found.held, found.along, found.x)
            self._rival_values = rival.fit.project.network_prediction(rows)[:, found.target]
            self.set_line(self.rival, np.array([found.x, self._rival_values]))
            keys.append(Key(tr("least squares"), "dashed", self.theme.hex("negative")))
        self.samples.setVisible(options.samples)
        if options.samples:
            self.samples.setData(*picture.samples)
            keys.append(Key(tr("samples"), "point", self.theme.hex("forward"), "+"))
        return keys

    def _show_points(self, dataset: Dataset, along: int, target: int) -> None:
        if (dataset, along, target) == self._points_key:
            return
        self._points_key, shown = (dataset, along, target), points.shown_rows(dataset)
        for part, scatter in self._scatters.items():
            scatter.clear()
            if part in shown:
                rows = dataset.rows[part][shown[part]]
                scatter.setData(
                    x=dataset.examples.inputs[rows, along],
                    y=dataset.examples.targets[rows, target],
                    **points.spots(self.theme, dataset, part, rows, target, None, _POINT_SIZE),
                )

    def read_out(self, point: QPointF) -> str:
        return self.layer.read_out(point)

    def numbers(self) -> Columns:
        """The map cell by cell, then the lines, the samples and the examples, in one table."""
        assert self.frame is not None
        assert self.picture is not None
        found, dataset, options = (
            self.picture.map,
            self.frame.project.dataset,
            self.frame.options[DensityOptions],
        )
        series = {"map": [mesh.ravel() for mesh in np.meshgrid(found.x, found.t)]}
        lines = {
            "mean": found.mean,
            "mean + spread": found.mean + found.spread,
            "mean - spread": found.mean - found.spread,
            "mode": found.mode,
            "approximate mode": found.approximate_mode if options.approximate_mode else None,
            "least squares": self._rival_values,
        }
        series |= {name: [found.x, values] for name, values in lines.items() if values is not None}
        if options.samples:
            series["sample"] = list(self.picture.samples)
        for part, rows in dataset.rows.items():
            series[part] = [
                dataset.examples.inputs[rows, found.along],
                dataset.examples.targets[rows, found.target],
            ]
        return [
            ("series", [name for name, (x, _) in series.items() for _ in x]),
            (dataset.input_names[found.along], np.concatenate([x for x, _ in series.values()])),
            (dataset.output_names[found.target], np.concatenate([t for _, t in series.values()])),
            ("density", found.heights.ravel()),
        ]
