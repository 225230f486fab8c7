"""The density at one input, with the components that add up to it."""

from typing import Any

import numpy as np
import pyqtgraph as pg

from playground.arrays import Array
from playground.topics.density.pictures import Picture, Rival, section_of

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures.lines import LinesPlot, Series
from ...runtime.frame import Frame
from ...widgets.colors import component_color
from ...widgets.legend import Key
from .along_input import take_picture
from .analyses import rival_of, section_place
from .options import DensityOptions


class SectionPlot(LinesPlot):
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
        series = [
            Series(
                tr("sum") if is_mixture else tr("density"), section.t, section.total, theme.color("positive")
            )
        ]
        keys = [Key(series[0].name, "line", theme.hex("positive"))]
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
        marks = (
            (options.mean, tr("mean"), section.density.mean, "ink", "o"),
            (options.mode and is_mixture, tr("mode"), section.density.mode, "backward", "d"),
            (
                options.approximate_mode and is_mixture,
                tr("approximate mode"),
                section.density.approximate_mode,
                "ink",
                "+",
            ),
        )
        for is_shown, name, values, token, symbol in marks:
            if is_shown and found.t[0] <= (value := values[0, found.target]) <= found.t[-1]:
                place = np.array([[value], [section.height_at(value)]])
                series.append(Series(name, place[0], place[1], theme.color(token), "point", symbol))
            if is_shown:
                keys.append(Key(name, "point", theme.hex(token), symbol))
        self.show_series(
            series, (frame.project.dataset.output_names[found.target], tr("density")), keys=keys + later_keys
        )

    def _fill(self, t: Array, components: Array) -> None:
        while len(self._areas) < len(components):
            self._areas.append(self.add_area(component_color(self.theme, len(self._areas), 0.4)))
        for number, area in enumerate(self._areas):
            area.setVisible(number < len(components))
        for area, heights in zip(self._areas, components, strict=False):
            area.setPath(pg.arrayToQPath(np.r_[t[0], t, t[-1]], np.r_[0.0, heights, 0.0]))
