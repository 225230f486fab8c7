"""A mixture's density at the example, with the target marked, on a plot of the Backprop view."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from playground.course.books import Letters
from playground.files.spreadsheet import Columns
from playground.topics.backprop.component_trace import Section
from playground.topics.backprop.stops import Phase
from playground.topics.backprop.walk import Walk

from ...base.text import short, tr
from ...figures.names import target_names
from ...figures.plot import Plot
from ...widgets.legend import Key


def section_at(walk: Walk) -> Section | None:
    """From the stop where the outputs are all known, for as long as the walk is in their layer."""
    stop = walk.stop
    if walk.components is None or stop.layer != walk.trace.network.architecture.depth:
        return None
    return walk.components.section if stop.softmax or stop.phase > Phase.FORWARD else None


class DensitySection:
    def __init__(self, plot: Plot) -> None:
        self._plot, theme = plot, plot.theme
        self.shown: Section | None = None
        self._components = plot.add_curve(theme.color("muted"), 1.2, "dashed", depth=2)
        self._total = plot.add_curve(theme.color("forward"), 2.2)
        self._target = plot.add_curve(theme.color("ink"), 1.2, depth=3)
        dot = pg.ScatterPlotItem(
            size=theme.px(9), brush=theme.color("ink"), pen=pg.mkPen(theme.color("card"))
        )
        self._dot = plot.add(dot, 4)

    def show(self, walk: Walk, letters: Letters) -> None:
        """Or hide, where the stop has none."""
        plot, theme, dataset = self._plot, self._plot.theme, walk.trace.project.dataset
        section = self.shown = section_at(walk)
        for item in (self._components, self._total, self._target, self._dot):
            item.setVisible(section is not None)
        if section is None:
            return
        name = target_names(walk.trace.project, letters)[section.target]
        aim = walk.trace.raw_targets[section.target]
        plot.title, plot.subtitle = tr("Density"), tr("at this example")
        if walk.stop.phase == Phase.AFTER:
            plot.subtitle = tr("after the update")
        plot.caption = tr("The higher the dot, the lower the error.")
        # Then the height of the dot is not the p of the formulas.
        if len(dataset.output_names) > 1:
            plot.subtitle = tr("of {name} alone", name=name)
        elif dataset.target_scaling.scale[0] != 1:
            plot.subtitle = tr("in the table’s units")
        plot.name_axes(name, tr("density"))
        values, top = section.values, 1.1 * float(section.total.max()) or 1.0
        pieces = [np.array([np.r_[values, np.nan], np.r_[curve, np.nan]]) for curve in section.by_component]
        plot.set_line(self._components, np.hstack(pieces))
        plot.set_line(self._total, np.array([values, section.total]))
        plot.set_line(self._target, np.array([[aim, aim], [0, top]]))
        self._dot.setData(x=[aim], y=[section.at_target])
        plot.set_ranges((values[0], values[-1]), (-0.06 * top, top))
        plot.legend.show_keys(
            [
                Key(tr("sum"), "line", theme.hex("forward")),
                Key("πN", "dashed", theme.hex("muted")),
                Key(tr("target"), "point", theme.hex("ink")),
            ]
        )

    def numbers(self) -> Columns:
        assert self.shown is not None
        parts = ((f"component {k + 1}", curve) for k, curve in enumerate(self.shown.by_component))
        return [("target", self.shown.values), ("density", self.shown.total), *parts]

    def read_out(self, point: QPointF) -> str:
        assert self.shown is not None
        nearest = np.abs(self.shown.values - point.x()).argmin()
        return f"p({short(self.shown.values[nearest])}) = {short(self.shown.total[nearest])}"
