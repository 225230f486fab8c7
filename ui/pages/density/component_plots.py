"""The network's outputs against the input: π, μ and σ of each component (PRML figure 5.21a and b)."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from playground.arrays import Array
from playground.data.examples import subscript
from playground.files.spreadsheet import Columns
from playground.messages import mark
from playground.topics.density.density_map import DensityMap
from playground.topics.density.pictures import Picture

from ...base.text import tr
from ...base.theme import Theme
from ...figures.lines import LinesPlot, Series
from ...runtime.frame import Frame
from ...widgets.colors import component_color
from ...widgets.legend import Key
from .along_input import SectionLine, take_picture
from .analyses import section_place

# Below this weight nothing holds a component's mean or width, so they must not stretch the axis.
_LEAST_WEIGHT = 0.01


class _ComponentPlot(LinesPlot):
    # The title, and the caption.
    words: ClassVar[tuple[str, str]]
    symbol: ClassVar[str]

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.section = SectionLine(self)
        self.picture: Picture | None = None

    def values(self, found: DensityMap) -> Array:
        """`(components, x)`."""
        raise NotImplementedError

    def span(self, found: DensityMap, counted: Array) -> tuple[float, float]:
        raise NotImplementedError

    def counts(self, found: DensityMap) -> Array:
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
        counted = self.counts(found)
        low, high = self.span(found, counted)
        series, keys = [], []
        for number, (values, solid) in enumerate(zip(self.values(found), counted, strict=True)):
            color = component_color(self.theme, number)
            series.append(Series(f"{self.symbol}{subscript(number + 1)}", found.x, solid, color))
            keys.append(Key(str(number + 1), "line", color.name()))
            if np.isnan(solid).any():
                near = values.clip(2 * low - high, 2 * high - low)
                series.append(replace(series[-1], y=near, kind="dotted", is_guide=True))
        self._span = (found.x[0], found.x[-1]), (low, high)
        self.show_series(series, (input_name, self.symbol), keys=keys)

    def set_ranges(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        """Those of the map, in place of the ones that would fit the series."""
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

    def counts(self, found: DensityMap) -> Array:
        return self.values(found)

    def span(self, found: DensityMap, counted: Array) -> tuple[float, float]:
        return -0.05, 1.05


class MeansPlot(_ComponentPlot):
    name, symbol = "means", "μ"
    words = mark("Means"), mark("Dotted where π is below 0.01.")

    def values(self, found: DensityMap) -> Array:
        return found.density.means[..., found.target].T

    def span(self, found: DensityMap, counted: Array) -> tuple[float, float]:
        return min(found.t[0], float(np.nanmin(counted))), max(found.t[-1], float(np.nanmax(counted)))


class WidthsPlot(_ComponentPlot):
    name, symbol = "widths", "σ"
    words = mark("Widths"), mark("Dotted where π is below 0.01.")

    def values(self, found: DensityMap) -> Array:
        return found.density.widths[..., found.target].T

    def span(self, found: DensityMap, counted: Array) -> tuple[float, float]:
        return 0.0, 1.1 * float(np.nanmax(counted))
