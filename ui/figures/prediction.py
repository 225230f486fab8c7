"""The network's output over its inputs, under the data: a curve for one input, a map for two."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from playground.arrays import Array, Indices
from playground.data.dataset import PARTS, Dataset
from playground.files.spreadsheet import Columns
from playground.topics.fit.scene import Scene

from ..base.text import percent, short, tr
from ..base.theme import Theme
from ..runtime.frame import Frame
from ..widgets.colors import MAP_STRENGTH, REGRESSION_STRENGTH, class_pixels, signed_pixels
from ..widgets.legend import Key
from . import points
from .density_layer import DensityLayer
from .names import letters_in, output_labels, output_names
from .plot import Plot

# The density lies just where the points are, and must show between them.
_SIZE_ON_A_DENSITY = 0.65


def score_text(frame: Frame) -> str:
    if frame.assessment is None:
        return ""
    part = frame.assessment.telling_part
    score = frame.assessment.scores[part]
    if score.accuracy is not None:
        return tr("{part} accuracy {value}", part=tr(PARTS[part]), value=percent(score.accuracy))
    return tr("{part} RMSE {value}", part=tr(PARTS[part]), value=short(score.rmse or 0.0))


class PredictionPlot(Plot):
    name = "prediction"
    # The point in data units, the row of the example under it or None, and whether it was the right button.
    clicked = Signal(QPointF, object, bool)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._map = self.add(pg.ImageItem(axisOrder="row-major"), -10)
        self.density = DensityLayer(self)
        self._band = self.add_area(theme.color("positive", 0.16))
        self._band.setZValue(-5)
        self._boundary = self.add_curve(theme.color("ink"), 1.5, depth=2)
        self._optimal = self.add_curve(theme.color("forward"), 1.8, "dotted")
        self._units = self.add_curve(theme.color("ink", 0.7), 1.3, "dashed")
        self._unit_numbers: list[pg.TextItem] = []
        self._fits: list[pg.PlotCurveItem] = []
        self._scatters = {part: self.add(pg.ScatterPlotItem(), 0) for part in PARTS}
        for scatter in self._scatters.values():  # They stand still while the network trains.
            scatter.setCacheMode(scatter.CacheMode.DeviceCoordinateCache)
        self._points_key: tuple[object, ...] = ()
        self._rows: Indices = np.empty(0, np.intp)
        self._places: Array = np.empty((0, 2))
        self.box.sigResized.connect(self._resize_points)

    def _resize_points(self) -> None:
        if self.frame is not None and not self.message:
            self._show_points(self.frame)

    def present(self, frame: Frame) -> None:
        self.frame = frame
        scene, dataset = frame.scene, frame.project.dataset
        self.title, self.subtitle = tr("Prediction"), score_text(frame)
        self.message = tr("An image has too many inputs for a curve or a map.") if dataset.image else ""
        if self.message:
            return
        is_map = len(scene.inputs) == 2
        self._map.setVisible(is_map)
        self._band.setVisible(False)
        for curve in self._fits:
            curve.setVisible(False)
        self._show_points(frame)
        if frame.density is None:
            self.density.hide()
        keys = self._show_map(frame) if is_map else self._show_curves(frame)
        if scene.is_moderated:
            self.caption = tr("The probabilities are moderated by the project’s posterior.")
        self.set_line(self._boundary, scene.boundary)
        self.set_line(self._optimal, scene.optimal_boundary)
        gap = np.full((2, 1), np.nan)
        lines = [part for line in scene.unit_lines for part in (line, gap)]
        self.set_line(self._units, np.hstack(lines) if lines else None)
        self._number_units(scene)
        if scene.optimal_boundary is not None:
            keys.append(Key(tr("best possible"), "dotted", self.theme.hex("forward")))
        if scene.unit_lines:
            keys.append(Key(tr("hidden units"), "dashed", self.theme.hex("muted")))
        self.legend.show_keys(keys + points.part_keys(self.theme, dataset, is_map))

    def _number_units(self, scene: Scene) -> None:
        """Each line carries its unit's number, at a place of its own so that they do not collide."""
        while len(self._unit_numbers) < len(scene.unit_lines):
            text = str(len(self._unit_numbers) + 1)
            self._unit_numbers.append(self.add_text(text, anchor=(0.5, 1.0)))
        for number, item in enumerate(self._unit_numbers):
            line = scene.unit_lines[number] if number < len(scene.unit_lines) else np.empty((2, 0))
            line = line[:, ~np.isnan(line[0])]
            item.setVisible(bool(line.size))
            if line.size:
                item.setPos(*line[:, round((0.12 + 0.07 * number) * (line.shape[1] - 1))])

    def place_of(self, inputs: Array, targets: Array) -> Array:
        """Where examples go on this plot, `(n, 2)`."""
        assert self.frame is not None
        varying = self.frame.scene.inputs
        if len(varying) == 2:
            return inputs[:, list(varying)]
        # Along one input, a point of many classes sits at probability 1, in its class's color.
        is_multiclass = self.frame.project.dataset.task == "multiclass"
        return np.column_stack(
            [inputs[:, 0], targets.max(axis=1) if is_multiclass else targets[:, self.frame.output]]
        )

    def _show_points(self, frame: Frame) -> None:
        dataset, scene = frame.project.dataset, frame.scene
        size: float = points.point_size(dataset, self.box.height() / self.theme.scale)
        if frame.density is not None:
            size *= _SIZE_ON_A_DENSITY
        if (dataset, scene.inputs, frame.output, size) == self._points_key:
            return
        self._points_key = (dataset, scene.inputs, frame.output, size)
        rows = {part: dataset.rows[part][places] for part, places in points.shown_rows(dataset).items()}
        span = scene.color_range if len(scene.inputs) == 2 else None
        examples = dataset.examples
        for part, scatter in self._scatters.items():
            scatter.clear()
            if part in rows:
                places = self.place_of(examples.inputs[rows[part]], examples.targets[rows[part]])
                scatter.setData(
                    pos=places,
                    **points.spots(self.theme, dataset, part, rows[part], frame.output, span, size),
                )
        self._rows = np.concatenate(list(rows.values()))
        self._places = self.place_of(examples.inputs[self._rows], examples.targets[self._rows])

    def _show_map(self, frame: Frame) -> list[Key]:
        scene, dataset = frame.scene, frame.project.dataset
        x, y = scene.axes
        if dataset.task == "multiclass":
            pixels = class_pixels(self.theme, scene.outputs)
        else:
            strength = REGRESSION_STRENGTH if dataset.task == "regression" else MAP_STRENGTH
            pixels = signed_pixels(self.theme, scene.outputs[frame.output], strength, scene.color_range)
        self.set_map(self._map, pixels, x, y)
        self.set_ranges((x[0], x[-1]), (y[0], y[-1]))
        self.name_axes(*(dataset.input_names[index] for index in scene.inputs))
        if frame.project.objective.head.is_density and len(dataset.input_names) > 2:
            self.caption = tr("A slice of the mixture’s mean.")
        elif frame.project.objective.head.is_density:
            self.caption = tr("Color is the mixture’s mean.")
        elif len(dataset.input_names) > 2:
            self.caption = tr("A slice: the other inputs are held at their means.")
        elif dataset.task == "regression":
            self.caption = tr("A good fit gives the ground the color of its points.")
        else:
            self.caption = tr("Deeper color is surer; the line is the decision boundary.")
        if dataset.task == "multiclass":
            return points.class_keys(self.theme, dataset, frame.output)
        if dataset.task != "regression":
            scale = Key("1", "scale", low_text=tr("probability 0"), strength=MAP_STRENGTH)
            return [*points.class_keys(self.theme, dataset, frame.output), scale]
        low, high = map(short, scene.color_range)
        name = output_names(frame.project, letters_in(frame))[frame.output]
        return [Key(name, "text"), Key(high, "scale", low_text=low, strength=REGRESSION_STRENGTH)]

    def _show_curves(self, frame: Frame) -> list[Key]:
        scene, dataset = frame.scene, frame.project.dataset
        x, is_multiclass = scene.axes[0], dataset.task == "multiclass"
        curves = scene.outputs if is_multiclass else scene.outputs[[frame.output]]
        while len(self._fits) < len(curves):
            self._fits.append(self.add_curve(self.theme.color("positive"), depth=2))
        for number, (item, values) in enumerate(zip(self._fits, curves, strict=False)):
            item.setPen(self.pen(self.theme.class_color(number if is_multiclass else 1), 2.2))
            self.set_line(item, np.array([x, values]))
        low, high = _target_range(dataset, frame.output)
        if scene.unit_lines:
            low, high = min(low, -1.0), max(high, 1.0)
        x_margin, y_margin = 0.02 * (x[-1] - x[0]), 0.14 * (high - low) or 1.0
        self.set_ranges((x[0] - x_margin, x[-1] + x_margin), (low - y_margin, high + y_margin))
        if dataset.task != "regression":
            self.name_axes(dataset.input_names[0], tr("probability"))
            self.caption = tr("A curve gives the probability of the class of its color.")
            return points.class_keys(self.theme, dataset, frame.output)
        self.name_axes(dataset.input_names[0], output_names(frame.project, letters_in(frame))[frame.output])
        if frame.density is not None:
            self._fits[0].setVisible(False)
            self.caption = tr("Deeper color is a likelier target.")
            has_room = frame.walk is None  # The Step view's plot is too small for the lines and their keys.
            return self.density.show(frame.density, has_room, has_room)
        self.caption = tr("The band is the noise that best explains the training errors.")
        if frame.project.objective.head.is_density:
            self.caption = tr("The curve is the mixture’s mean.")
        keys = [Key(tr("network"), "line", self.theme.hex("positive"))]
        if frame.assessment is not None and frame.assessment.noise is not None:
            noise = frame.assessment.noise[frame.output]
            around = np.r_[x, x[::-1]], np.r_[curves[0] - noise, curves[0][::-1] + noise]
            self._band.setPath(pg.arrayToQPath(*around))
            self._band.setVisible(True)
            tint = self.theme.color("positive", 0.16)
            keys.append(Key(tr("noise ±σ"), "band", tint.name(tint.NameFormat.HexArgb)))
            self.subtitle += f" · σ {short(noise)}"
        return keys

    def numbers(self) -> Columns:
        """The network on its grid, then the examples, in one table."""
        assert self.frame is not None
        scene, dataset = self.frame.scene, self.frame.project.dataset
        grid = [mesh.ravel() for mesh in np.meshgrid(*scene.axes)]
        rows = np.concatenate(list(dataset.rows.values()))
        kinds = ["network"] * len(grid[0]) + [part for part, members in dataset.rows.items() for _ in members]
        inputs = zip(scene.inputs, grid, strict=True)
        project, letters = self.frame.project, letters_in(self.frame)
        headings = (output_names if dataset.task == "regression" else output_labels)(project, letters)
        outputs = zip(headings, scene.outputs, dataset.examples.targets[rows].T, strict=True)
        found, blank = self.frame.density, [None] * len(rows)
        lines = {"spread": found.spread, "mode": found.mode} if found else {}
        return [
            ("series", kinds),
            *(
                (dataset.input_names[n], np.r_[values, dataset.examples.inputs[rows, n]])
                for n, values in inputs
            ),
            *((name, np.r_[values.ravel(), targets]) for name, values, targets in outputs),
            *((name, [*values.tolist(), *blank]) for name, values in lines.items()),
        ]

    def row_at(self, point: QPointF, within: float = 7) -> int | None:
        nearest = self.nearest(self._places, point, within)
        return None if nearest is None else int(self._rows[nearest])

    def read_out(self, point: QPointF) -> str:
        assert self.frame is not None
        scene, dataset = self.frame.scene, self.frame.project.dataset
        letters = letters_in(self.frame)
        if (row := self.row_at(point)) is not None:
            targets = points.describe_targets(self.frame.project, dataset.examples.targets[row], letters)
            return tr("Example {number}: {targets}", number=row + 1, targets=targets)
        if self.density.shown:
            return self.density.read_out(point)
        cell = [
            int(np.abs(axis - value).argmin())
            for axis, value in zip(scene.axes, (point.x(), point.y()), strict=False)
        ]
        place = ", ".join(short(axis[index]) for axis, index in zip(scene.axes, cell, strict=True))
        outputs = scene.outputs.T[tuple(cell)]
        shown = int(outputs.argmax()) if dataset.task == "multiclass" else self.frame.output
        name = output_labels(self.frame.project, letters)[shown]
        return f"({place}) → {name} = {short(outputs[shown])}"

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        self.clicked.emit(point, self.row_at(point), event.button() == Qt.MouseButton.RightButton)


def _target_range(dataset: Dataset, output: int) -> tuple[float, float]:
    if dataset.task != "regression":
        return 0.0, 1.0
    targets = dataset.examples.targets[:, output]
    return float(targets.min()), float(targets.max())
