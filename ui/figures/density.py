"""A conditional density as marks for a `FitPlot`: the map, the mean with its spread, and the mode."""

import numpy as np
from PySide6.QtCore import QPointF

from playground.arrays import Array
from playground.topics.density.density_map import DensityMap
from playground.topics.grids import joined

from ..base.text import short, tr
from ..base.theme import Theme
from ..widgets.colors import signed_pixels
from ..widgets.legend import Key
from .fit_plot import Ground, Line, Mark, nearest_cell

_STRENGTH = 0.6


def within_reach(found: DensityMap, line: Array) -> Array:
    """Clip the line, since Qt takes very long to draw a dotted line that runs far outside the plot."""
    reach = 2 * (found.t[-1] - found.t[0])
    return np.array([line[0], line[1].clip(found.t[0] - reach, found.t[-1] + reach)])


def density_marks(
    theme: Theme, found: DensityMap, with_mean: bool, with_mode: bool
) -> tuple[dict[str, Mark], list[Key]]:
    ground = Ground(signed_pixels(theme, found.shades, _STRENGTH), found.x, found.t)
    marks: dict[str, Mark] = {"ground": ground}
    keys = [Key(f"≥ {short(found.deepest, 2)}", "rising", low_text=tr("density 0"), strength=_STRENGTH)]
    if with_mean:
        edges = joined([np.array([found.x, found.mean + side * found.spread]) for side in (-1, 1)])
        mean = marks["mean"] = Line(within_reach(found, np.array([found.x, found.mean])), theme.color("ink"))
        spread = marks["spread"] = Line(within_reach(found, edges), theme.color("ink", 0.75), 1.3, "dotted")
        keys += [mean.key(tr("mean")), spread.key(tr("± spread"))]
    if with_mode:
        line = within_reach(found, found.mode_line)
        mode = marks["mode"] = Line(line, theme.color("backward"), 2.8, depth=3)
        keys.append(mode.key(tr("mode")))
    return marks, keys


def density_words(found: DensityMap, point: QPointF) -> str:
    column, cell = nearest_cell((found.x, found.t), point)
    return tr(
        "p({target} | {input}) = {density} · mean {mean} ± {spread} · mode {mode}",
        target=short(found.t[cell]),
        input=short(found.x[column]),
        density=short(found.heights[cell, column]),
        mean=short(found.mean[column]),
        spread=short(found.spread[column]),
        mode=short(found.mode[column]),
    )
