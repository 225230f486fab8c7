"""The plots of the Density page: the map of p(t | x), a section through it, and the components."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from playground.arrays import Array
from playground.data.examples import subscript
from playground.files.spreadsheet import Columns
from playground.messages import mark
from playground.project import Project
from playground.topics.density.density_map import DensityMap, rows_along
from playground.topics.density.least_squares import has_mixture
from playground.topics.density.pictures import Picture, Rival, section_of

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures import points
from ...figures.density import density_marks, density_words, within_reach
from ...figures.figure import Figure
from ...figures.fit_plot import Dots, Examples, FitPlot, Line
from ...figures.lines import LinesPlot, Series
from ...figures.names import output_names
from ...figures.plot import Plot, Scatter
from ...runtime.frame import Frame
from ...widgets.colors import component_color
from ...widgets.legend import Key
from .analyses import NO_MIXTURE, PICTURE, obstacle, rival_of, section_place
from .options import DensityOptions
from .steering import Steering

_POINT_SIZE = 5
# Where π is below this, the data hardly constrain a component's μ and σ, so they must not stretch the axis.
_LEAST_WEIGHT = 0.01


def take_picture(figure: Figure, frame: Frame, needs_mixture: bool = True) -> Picture | None:
    """The computed density. If there is none, the figure is given a message that says why."""
    lacks_mixture = needs_mixture and not has_mixture(frame.project)
    if reason := obstacle(frame.project) or (NO_MIXTURE if lacks_mixture else ""):
        figure.message = tr(reason)
        return None
    return figure.take(frame, PICTURE, Picture)


class SectionLine:
    """The upright line in a plot over the input, which the user drags to pick the section."""

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        plot.canvas.viewport().setCursor(Qt.CursorShape.SizeHorCursor)
        self._line = plot.add_curve(plot.theme.color("muted"), 1.2, depth=4)
        self._handle = plot.add(Scatter(symbol="d", size=plot.theme.px(15), antialias=True), 5)
        self._placed: tuple[float, ...] = ()
        self.steering = Steering(plot, self._show_focus)
        plot.ranges_changed.connect(lambda: self.show_at(self._placed[0]) if self._placed else None)

    def _show_focus(self, has_focus: bool) -> None:
        color = self._plot.theme.color("positive" if has_focus else "muted")
        self._line.setPen(self._plot.pen(color, 2.2 if has_focus else 1.2))
        self._handle.setPen(pg.mkPen(color, width=self._plot.theme.scale))
        self._handle.setBrush(color)

    def show_at(self, at: float) -> None:
        low, high = self._plot.box.viewRange()[1]
        if (at, low, high) != self._placed:
            self._placed = (at, low, high)
            self._plot.set_line(self._line, np.array([[at, at], [low, high]]))
            self._handle.setData(x=[at, at], y=[low, high])


class DensityPlot(FitPlot):
    """The conditional density under the data (PRML figure 5.21c and d)."""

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
        names = dataset.input_names[found.along], output_names(frame.project)[found.target]
        self.subtitle = f"p({names[1]} | {names[0]})"
        if len(dataset.input_names) > 1:
            self.caption = tr("The other inputs are held at their means; the points are not.")
        elif picture.fit.noise is not None:
            self.caption = tr("Least squares: one Gaussian, of the same width everywhere.")
        else:
            self.caption = tr("Stronger blue is likelier. Drag the upright line to cut across.")
        self.name_axes(*names)
        self.set_ranges((found.x[0], found.x[-1]), (found.t[0], found.t[-1]))
        self.section.show_at(section_place(frame))
        rival = rival_of(frame)
        switches = (options.mean, options.mode, options.approximate_mode, options.samples)
        drawn = (picture, dataset, rival, switches)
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
            inputs, targets = dataset.examples.inputs, dataset.examples.targets
            series[part] = [inputs[rows, found.along], targets[rows, found.target]]
        return [
            ("series", [name for name, (x, _) in series.items() for _ in x]),
            (dataset.input_names[found.along], np.concatenate([x for x, _ in series.values()])),
            (dataset.output_names[found.target], np.concatenate([t for _, t in series.values()])),
            ("density", found.heights.ravel()),
        ]


class SectionPlot(LinesPlot):
    """The density at one input, with the components that add up to it (PRML 5.148)."""

    name = "density-section"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._drawn: tuple[object, ...] = ()
        self._areas: list[Any] = []

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("Section"), ""
        self.caption = tr("The shaded components add up.")
        if (picture := take_picture(self, frame, needs_mixture=False)) is None:
            return
        at, dataset, rival = section_place(frame), frame.project.dataset, rival_of(frame)
        self.subtitle = f"{dataset.input_names[picture.map.along]} = {short(at, 6)}"
        if picture.fit.noise is not None:
            self.caption = tr("Least squares can only move this Gaussian, never reshape it.")
        options = frame.options[DensityOptions]
        drawn = (picture, rival, at, options.mean, options.mode, options.approximate_mode)
        if drawn != self._drawn:
            self._drawn = drawn
            self._show(frame, picture, rival, at)

    def _show(self, frame: Frame, picture: Picture, rival: Rival | None, at: float) -> None:
        theme, options, found = self.theme, frame.options[DensityOptions], picture.map
        section, is_mixture = section_of(picture.fit, found, at), picture.fit.noise is None
        name = tr("sum") if is_mixture else tr("density")
        series = [Series(name, section.t, section.total, theme.color("positive"))]
        keys = [Key(name, "line", theme.hex("positive"))]
        for number, heights in enumerate(section.components if is_mixture else ()):
            name = tr("component {number}", number=number + 1)
            series.append(Series(name, section.t, heights, component_color(theme, number, 0.6)))
        series.reverse()  # The sum is drawn over its parts.
        self._fill(section.t, section.components if is_mixture else np.empty((0, 0)))
        later_keys = [Key(tr("components"), "band", component_color(theme, 0).name())] if is_mixture else []
        if rival:
            other = section_of(rival.fit, found, at)
            series.append(
                Series(tr("least squares"), other.t, other.total, theme.color("negative"), "dashed")
            )
            later_keys.append(Key(tr("least squares"), "dashed", theme.hex("negative")))
        density, marks = section.density, []
        if options.mean:
            marks.append((tr("mean"), density.mean, "ink", "o"))
        if options.mode and is_mixture:
            marks.append((tr("mode"), density.mode, "backward", "d"))
        if options.approximate_mode and is_mixture:
            marks.append((tr("approximate mode"), density.approximate_mode, "ink", "+"))
        for name, values, token, symbol in marks:
            if found.t[0] <= (value := values[0, found.target]) <= found.t[-1]:
                place = np.array([[value], [section.height_at(value)]])
                series.append(Series(name, place[0], place[1], theme.color(token), "point", symbol))
            keys.append(Key(name, "point", theme.hex(token), symbol))
        self.show_series(
            series, (output_names(frame.project)[found.target], tr("density")), keys=keys + later_keys
        )

    def _fill(self, t: Array, components: Array) -> None:
        while len(self._areas) < len(components):
            self._areas.append(self.add_area(component_color(self.theme, len(self._areas), 0.4)))
        for number, area in enumerate(self._areas):
            area.setVisible(number < len(components))
        for area, heights in zip(self._areas, components, strict=False):
            area.setPath(pg.arrayToQPath(np.r_[t[0], t, t[-1]], np.r_[0.0, heights, 0.0]))


class _ComponentPlot(LinesPlot):
    """π, μ or σ of each component against the input (PRML figure 5.21a and b)."""

    # The title, and the caption.
    words: ClassVar[tuple[str, str]]
    symbol: ClassVar[str]

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.section = SectionLine(self)
        self.picture: Picture | None = None

    def values(self, found: DensityMap) -> Array:
        """The plotted quantity, `(components, x)`."""
        raise NotImplementedError

    def span(self, found: DensityMap, used: Array) -> tuple[float, float]:
        raise NotImplementedError

    def used_values(self, found: DensityMap) -> Array:
        """The values, with NaN where their component is as good as unused."""
        return np.where(found.density.mixing.T >= _LEAST_WEIGHT, self.values(found), np.nan)

    def present(self, frame: Frame) -> None:
        self.title, self.caption = map(tr, self.words)
        drawn, self.picture = self.picture, take_picture(self, frame)
        if self.picture is None:
            return
        if self.picture is not drawn:
            self._show(self.picture.map, frame.project.dataset.input_names[self.picture.map.along])
        self.section.show_at(section_place(frame))

    def _show(self, found: DensityMap, input_name: str) -> None:
        used = self.used_values(found)
        low, high = self.span(found, used)
        series, keys = [], []
        for number, (values, solid) in enumerate(zip(self.values(found), used, strict=True)):
            color = component_color(self.theme, number)
            series.append(Series(f"{self.symbol}{subscript(number + 1)}", found.x, solid, color))
            keys.append(Key(str(number + 1), "line", color.name()))
            if np.isnan(solid).any():
                near = values.clip(2 * low - high, 2 * high - low)
                series.append(replace(series[-1], y=near, kind="dotted", is_guide=True))
        self._span = (found.x[0], found.x[-1]), (low, high)
        self.show_series(series, (input_name, self.symbol), keys=keys)

    def set_ranges(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        """Ignore the ranges that would fit the series, so that this plot lines up with the density map."""
        super().set_ranges(*self._span)

    def numbers(self) -> Columns:
        assert self.picture is not None
        found = self.picture.map
        columns = [(f"{self.symbol}{number}", row) for number, row in enumerate(self.values(found), 1)]
        return [(self._axis_names[0], found.x), *columns]


class MixingPlot(_ComponentPlot):
    name, symbol = "mixing", "π"
    words = mark("Mixing weights"), mark("They add up to 1 everywhere.")

    def values(self, found: DensityMap) -> Array:
        return found.density.mixing.T

    def used_values(self, found: DensityMap) -> Array:
        return self.values(found)

    def span(self, found: DensityMap, used: Array) -> tuple[float, float]:
        return -0.05, 1.05


class MeansPlot(_ComponentPlot):
    name, symbol = "means", "μ"
    words = mark("Means"), mark("Dotted where π is below 0.01.")

    def values(self, found: DensityMap) -> Array:
        return found.density.means[..., found.target].T

    def span(self, found: DensityMap, used: Array) -> tuple[float, float]:
        return min(found.t[0], float(np.nanmin(used))), max(found.t[-1], float(np.nanmax(used)))


class WidthsPlot(_ComponentPlot):
    name, symbol = "widths", "σ"
    words = mark("Widths"), mark("Dotted where π is below 0.01.")

    def values(self, found: DensityMap) -> Array:
        return found.density.widths[..., found.target].T

    def span(self, found: DensityMap, used: Array) -> tuple[float, float]:
        return 0.0, 1.1 * float(np.nanmax(used))
