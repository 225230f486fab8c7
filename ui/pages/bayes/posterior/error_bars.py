"""A regression's uncertainty: error bars, functions drawn from the posterior, and a map of the spread."""

import numpy as np
from PySide6.QtCore import QPointF

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.messages import mark
from playground.topics.bayes.pictures import EXAMPLES, Slice, SpreadMap, has_spread_map
from playground.topics.bayes.studies import Functions
from playground.topics.grids import joined

from ....base.text import short, tr
from ....figures import points
from ....figures.fit_plot import Band, Dots, Examples, FitPlot, Ground, Line, Mark, nearest_cell
from ....figures.heights import height_pixels
from ....figures.names import output_names
from ....figures.points import map_proportions
from ....runtime.frame import Frame
from ....widgets.legend import Key
from .analyses import FUNCTIONS, PICTURE, SPREAD

# The room above and below the targets, as a share of their range.
_HEADROOM = 0.6


class _SlicePlot(FitPlot):
    """The examples and the most probable network, under which subclasses draw the uncertainty."""

    draws_only_results = True
    cut: Slice
    mean_label = mark("network")

    def applies(self, frame: Frame) -> bool:
        self.subtitle, self.output = "", frame.output
        is_regression = frame.project.dataset.task == "regression"
        self.message = (
            "" if is_regression else tr("This is for regression; classes have moderated probabilities.")
        )
        return is_regression

    def show_slice(self, cut: Slice, marks: dict[str, Mark], keys: list[Key]) -> None:
        self.cut, dataset = cut, cut.project.dataset
        gap = 0.0 if cut.rows is None else 0.5
        self.set_ranges((cut.x[0] - gap, cut.x[-1] + gap), self._span(cut))
        self.name_axes(self._across(), output_names(cut.project)[self.output])
        mean = np.array([cut.x, self.clipped(cut, cut.bands.mean[:, self.output])])
        marks["mean"] = network = Line(mean, self.theme.color("positive"), 2.2, depth=3)
        is_projected = cut.along != EXAMPLES and len(dataset.input_names) > 1
        if is_projected:
            keys = [*keys, Key(tr("other inputs at their means; the points lie off this slice"), "text")]
        examples = self._examples(cut, 0.35 if is_projected else 1.0)
        self.show_fit(examples, marks)
        parts = zip(dataset.rows, points.part_keys(self.theme, dataset, False), strict=True)
        self.legend.show_keys(
            [network.key(tr(self.mean_label)), *keys, *(key for part, key in parts if part in examples.rows)]
        )

    def _span(self, cut: Slice) -> tuple[float, float]:
        targets = cut.project.dataset.examples.targets[:, self.output]
        margin = (_HEADROOM if cut.rows is None else 0.25) * np.ptp(targets) or 1.0
        return float(targets.min() - margin), float(targets.max() + margin)

    def clipped(self, cut: Slice, values: Array) -> Array:
        """Clip values that lie far outside the picture, where lines are slow to draw."""
        low, high = self._span(cut)
        return values.clip(low - 20 * (high - low), high + 20 * (high - low))

    def _across(self) -> str:
        if self.cut.along == EXAMPLES:
            return tr("examples, in the order of their predictions")
        return self.cut.project.dataset.input_names[self.cut.along]

    def _examples(self, cut: Slice, opacity: float) -> Examples:
        dataset = cut.project.dataset
        size, opacities = points.point_size(dataset, 200), dict.fromkeys(dataset.rows, opacity)
        if cut.rows is None:
            return Examples.over(dataset, [cut.along], self.output, size=size, opacities=opacities)
        part = next(part for part, rows in dataset.rows.items() if cut.rows[0] in rows)
        places = np.column_stack([cut.x, dataset.examples.targets[cut.rows, self.output]])
        return Examples(dataset, self.output, {part: cut.rows}, {part: places}, size=size)

    def place_at(self, point: QPointF) -> int:
        return int(np.abs(self.cut.x - point.x()).argmin())

    def numbers(self) -> Columns:
        return [(self._across(), self.cut.x), ("mean", self.cut.bands.mean[:, self.output])]


class BandsPlot(_SlicePlot):
    """The predictive variance is σ² = 1/β + gᵀA⁻¹g (PRML 5.173): the noise, plus the weights' share."""

    name = "bands"

    def present(self, frame: Frame) -> None:
        self.title = tr("Error bars")
        self.caption = tr("About 95 % of new points should fall within the outer band.")
        if self.applies(frame) and (cut := self.take(frame, PICTURE, Slice)):
            self.show_bands(cut)

    def show_bands(self, cut: Slice) -> None:
        mean, noise, spread = (
            each[:, self.output] for each in (cut.bands.mean, cut.bands.noise, cut.bands.spread)
        )
        self.subtitle = tr("σ² = 1/β + gᵀA⁻¹g · noise σ {noise}", noise=short(noise[0]))
        lowest, low, high, highest = (
            self.clipped(cut, mean + 2 * each) for each in (-spread, -noise, noise, spread)
        )
        inner = Band(cut.x, low, high, self.theme.color("positive", 0.22))
        above = Band(cut.x, high, highest, self.theme.color("peak", 0.42))
        edges = joined(np.array([[cut.x, lowest], [cut.x, highest]]))
        marks: dict[str, Mark] = {
            "noise": inner,
            "below": Band(cut.x, lowest, low, above.color),
            "above": above,
            "edges": Line(edges, self.theme.color("peak"), 1.2, depth=-1),
        }
        self.show_slice(cut, marks, [inner.key(tr("±2σ of noise")), above.key(tr("plus the weights’ share"))])

    def read_out(self, point: QPointF) -> str:
        at, bands = (self.place_at(point), self.output), self.cut.bands
        return tr(
            "{x} → {mean}, σ {spread}: noise {noise}, weights {weights}",
            x=short(self.cut.x[at[0]]),
            mean=short(bands.mean[at]),
            spread=short(bands.spread[at]),
            noise=short(bands.noise[at]),
            weights=short(bands.from_weights[at]),
        )

    def numbers(self) -> Columns:
        bands = self.cut.bands
        parts = {"spread": bands.spread, "noise": bands.noise, "from_weights": bands.from_weights}
        return [*super().numbers(), *((name, values[:, self.output]) for name, values in parts.items())]


class FunctionsPlot(_SlicePlot):
    name = "posterior-draws"

    def present(self, frame: Frame) -> None:
        self.title = tr("Drawn from the posterior")
        if not self.applies(frame) or (found := self.take(frame, FUNCTIONS, Functions)) is None:
            return
        if found.linearized:
            self.caption = tr("Each curve is {book.output} + gᵀΔw for one draw Δw, as the error bars assume.")
            words = tr("{count} draws, linearized", count=len(found.values))
        else:
            self.caption = tr("Real networks: they miss the data where the Gaussian is a poor fit.")
            words = tr("{count} drawn networks", count=len(found.values))
        self._values = found.values[..., self.output]
        curves = joined([np.array([found.cut.x, each]) for each in self.clipped(found.cut, self._values)])
        draws = Line(curves, self.theme.color("peak", 0.85), 1.1, depth=-1)
        self.show_slice(found.cut, {"draws": draws}, [draws.key(words)])

    def read_out(self, point: QPointF) -> str:
        place = self.place_at(point)
        number = int(np.abs(self._values[:, place] - point.y()).argmin())
        x, y = short(self.cut.x[place]), short(self._values[number, place])
        return tr("draw {number}: {x} → {y}", number=number + 1, x=x, y=y)

    def numbers(self) -> Columns:
        return [*super().numbers(), *((f"draw {n}", values) for n, values in enumerate(self._values, 1))]


class SpreadPlot(FitPlot):
    """The predictive σ as a map over two inputs."""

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
        # The color scale is logarithmic, since otherwise the far corners would take up all of it.
        shares = np.log(spread / noise) / (np.log(most / noise) or 1.0)
        self.proportions = map_proportions(frame.project, x, y)
        self.set_ranges((x[0], x[-1]), (y[0], y[-1]))
        self.name_axes(*(dataset.input_names[index] for index in found.inputs))
        self.subtitle = tr("σ of {target}", target=output_names(frame.project)[frame.output])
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
