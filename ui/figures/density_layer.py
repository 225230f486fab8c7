"""A conditional density on any plot: the map, the mean with its spread, and the mode."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.topics.density.density_map import DensityMap

from ..base.text import short, tr
from ..widgets.colors import signed_pixels
from ..widgets.legend import Key
from .plot import Plot

_STRENGTH = 0.6


def within_reach(found: DensityMap, line: Array) -> Array:
    """Qt takes very long to dot a line that runs far outside the plot."""
    reach = 2 * (found.t[-1] - found.t[0])
    return np.array([line[0], line[1].clip(found.t[0] - reach, found.t[-1] + reach)])


class DensityLayer:
    """The map lies under the plot's points, and the lines over them."""

    def __init__(self, plot: Plot) -> None:
        self._plot, theme = plot, plot.theme
        self.shown: DensityMap | None = None
        self.image = plot.add(pg.ImageItem(axisOrder="row-major"), -10)
        self.mean = plot.add_curve(theme.color("ink"), 1.8, depth=2)
        self.spread = plot.add_curve(theme.color("ink", 0.75), 1.3, "dotted", depth=2)
        self.mode = plot.add_curve(theme.color("backward"), 2.8, depth=3)
        self.hide()

    def hide(self) -> None:
        self.shown = None
        for item in (self.image, self.mean, self.spread, self.mode):
            item.setVisible(False)

    def show(self, found: DensityMap, with_mean: bool = True, with_mode: bool = True) -> list[Key]:
        """Gives the keys for the legend. The ranges and names of the axes are left to the plot."""
        plot, theme = self._plot, self._plot.theme
        if found is not self.shown:
            plot.set_map(self.image, signed_pixels(theme, found.shades, _STRENGTH), found.x, found.t)
            self.image.setVisible(True)
            self.shown = found
        mean, spread = found.mean, found.spread
        edges = np.array([np.r_[found.x, np.nan, found.x], np.r_[mean - spread, np.nan, mean + spread]])
        plot.set_line(self.mean, within_reach(found, np.array([found.x, mean])) if with_mean else None)
        plot.set_line(self.spread, within_reach(found, edges) if with_mean else None)
        plot.set_line(self.mode, within_reach(found, found.mode_line) if with_mode else None)
        keys = [Key(f"≥ {short(found.deepest, 2)}", "rising", low_text=tr("density 0"), strength=_STRENGTH)]
        if with_mean:
            keys += [
                Key(tr("mean"), "line", theme.hex("ink")),
                Key(tr("± spread"), "dotted", theme.hex("ink")),
            ]
        if with_mode:
            keys.append(Key(tr("mode"), "line", theme.hex("backward")))
        return keys

    def read_out(self, point: QPointF) -> str:
        if (found := self.shown) is None:
            return ""
        column, cell = found.nearest(point.x()), np.abs(found.t - point.y()).argmin()
        return tr(
            "p({target} | {input}) = {density} · mean {mean} ± {spread} · mode {mode}",
            target=short(found.t[cell]),
            input=short(found.x[column]),
            density=short(found.heights[cell, column]),
            mean=short(found.mean[column]),
            spread=short(found.spread[column]),
            mode=short(found.mode[column]),
        )

    def numbers(self, input_name: str) -> Columns:
        """The lines."""
        found = self.shown
        assert found is not None
        return [(input_name, found.x), ("mean", found.mean), ("spread", found.spread), ("mode", found.mode)]
