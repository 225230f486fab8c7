"""A regression's predictive spread, as a map over two inputs."""

import numpy as np
from PySide6.QtCore import QPointF

from playground.files.spreadsheet import Columns
from playground.topics.bayes.pictures import SpreadMap, has_spread_map

from ....base.text import short, tr
from ....figures.fit_plot import Dots, Examples, FitPlot, Ground, nearest_cell
from ....figures.heights import height_pixels
from ....runtime.frame import Frame
from ....widgets.legend import Key
from .analyses import SPREAD


class SpreadPlot(FitPlot):
    name = "spread"
    draws_only_results = True

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("Predictive spread"), ""
        self.caption = tr("σ is the noise near the data, and grows where the weights leave doubt.")
        dataset, theme = frame.project.dataset, self.theme
        if dataset.task != "regression" or not has_spread_map(dataset):
            self.message = tr("A map of the spread is for a regression on two or more inputs.")
            return
        if (found := self.take(frame, SPREAD, SpreadMap)) is None:
            return
        self._map, self._output, self._input_names = found, frame.output, dataset.input_names
        (x, y), spread = found.axes, found.bands.spread[:, frame.output]
        noise, most = float(found.bands.noise[0, frame.output]), float(spread.max())
        # Logarithmic, or the far corners would take up the whole scale.
        shares = np.log(spread / noise) / (np.log(most / noise) or 1.0)
        self.set_ranges((x[0], x[-1]), (y[0], y[-1]))
        self.name_axes(*(dataset.input_names[index] for index in found.inputs))
        self.subtitle = tr("σ of {target}", target=dataset.output_names[frame.output])
        places = Examples.over(dataset, found.inputs, frame.output, ["training"]).places["training"]
        dots = Dots(places, {"pen": None, "brush": theme.color("ink", 0.7), "size": theme.px(4)})
        ground = Ground(height_pixels(theme, shares.reshape(len(y), len(x))), x, y)
        self.show_fit(None, {"ground": ground, "training": dots})
        low, high = tr("noise {value}", value=short(noise)), short(most) + " " + tr("(log)")
        keys = [
            Key(high, "ramp", theme.hex("peak"), low_text=low, low_color=theme.hex("valley")),
            Key(tr("training"), "point", theme.hex("ink")),
        ]
        if len(dataset.input_names) > 2:
            keys.append(Key(tr("a slice: other inputs at their means"), "text"))
        self.legend.show_keys(keys)

    def read_out(self, point: QPointF) -> str:
        (x, y), bands = self._map.axes, self._map.bands
        column, row = nearest_cell((x, y), point)
        at = (row * len(x) + column, self._output)
        return f"({short(x[column])}, {short(y[row])}) → {short(bands.mean[at])}, σ {short(bands.spread[at])}"

    def numbers(self) -> Columns:
        names, bands = self._input_names, self._map.bands
        meshes = zip(self._map.inputs, np.meshgrid(*self._map.axes), strict=True)
        parts = {"mean": bands.mean, "spread": bands.spread, "from_weights": bands.from_weights}
        return [
            *((names[index], mesh.ravel()) for index, mesh in meshes),
            *((name, values[:, self._output]) for name, values in parts.items()),
        ]
