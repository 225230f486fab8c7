"""The conditional density under the data (PRML figure 5.21c and d)."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.project import Project
from playground.topics.density.density_map import rows_along

from ...base.text import tr
from ...base.theme import Theme
from ...figures import points
from ...figures.density import density_marks, density_words, within_reach
from ...figures.fit_plot import Dots, Examples, FitPlot, Line
from ...runtime.frame import Frame
from ...widgets.legend import Key
from .along_input import SectionLine, take_picture
from .analyses import rival_of, section_place
from .options import DensityOptions

_POINT_SIZE = 5


class DensityPlot(FitPlot):
    name = "density"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.section = SectionLine(self)
        self._drawn: tuple[object, ...] = ()

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("Conditional density"), ""
        if (picture := take_picture(self, frame, needs_mixture=False)) is None:
            return
        found, dataset, options = picture.map, frame.project.dataset, frame.options[DensityOptions]
        self.picture, self._dataset, self._options = picture, dataset, options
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
        self.section.show_at(section_place(frame))
        rival = rival_of(frame)
        drawn = (
            picture,
            dataset,
            rival,
            options.mean,
            options.mode,
            options.approximate_mode,
            options.samples,
        )
        if drawn != self._drawn:
            self._drawn = drawn
            self._show_density(rival.fit.project if rival else None)

    def _show_density(self, least_squares: Project | None) -> None:
        found, options, theme = self.picture.map, self._options, self.theme
        # The mode of one Gaussian is its mean.
        is_mixture = self.picture.fit.noise is None
        marks, keys = density_marks(theme, found, options.mean, options.mode and is_mixture)
        if options.approximate_mode and is_mixture:
            line = Line(
                within_reach(found, found.approximate_mode_line), theme.color("ink"), 2.0, "dashed", 4
            )
            marks["approximate_mode"] = line
            keys.append(line.key(tr("approximate mode")))
        self._rival_values: Array | None = None
        if least_squares:
            rows = rows_along(found.held, found.along, found.x)
            self._rival_values = least_squares.network_prediction(rows)[:, found.target]
            line = Line(np.array([found.x, self._rival_values]), theme.color("negative"), 2.6, "dashed", 3)
            marks["least_squares"] = line
            keys.append(line.key(tr("least squares")))
        if options.samples:
            green = theme.color("forward")
            look = {"symbol": "+", "size": theme.px(7), "pen": pg.mkPen(green, width=0.5), "brush": green}
            marks["samples"] = Dots(self.picture.samples.T, look)
            keys.append(Key(tr("samples"), "point", green.name(), "+"))
        self.show_fit(Examples.over(self._dataset, [found.along], found.target, size=_POINT_SIZE), marks)
        self.legend.show_keys(keys + points.part_keys(theme, self._dataset, on_map=False))

    def read_out(self, point: QPointF) -> str:
        return density_words(self.picture.map, point)

    def numbers(self) -> Columns:
        """The map cell by cell, then the lines, the samples and the examples, in one table."""
        found, dataset, options = self.picture.map, self._dataset, self._options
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
