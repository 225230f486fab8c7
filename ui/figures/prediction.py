"""The network's output over its inputs, under the data: a curve for one input, a map for two."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from playground.arrays import Array
from playground.course.books import Letters
from playground.data.dataset import PARTS, Dataset, Point
from playground.files.spreadsheet import Columns, with_mixing_warning
from playground.network.links import Unit
from playground.posterior.draws import NOT_MIXED
from playground.project import Project
from playground.topics.density.density_map import DensityMap
from playground.topics.fit.scene import Scene, magnified
from playground.topics.fit.scores import Assessment

from ..base.book import followed
from ..base.text import percent, short, tr
from ..base.theme import Theme
from ..widgets.colors import MAP_STRENGTH, REGRESSION_STRENGTH, class_pixels, signed_pixels
from ..widgets.legend import Key
from . import points
from .density import density_marks, density_words
from .fit_plot import Band, Examples, FitPlot, Ground, Label, Line, Mark, nearest_cell
from .names import output_labels, output_names, unit_name
from .ranges import Span, covering
from .unit_looks import unit_look

# The density lies just where the points are, and must show between them.
_SIZE_ON_A_DENSITY = 0.65
# Held-out points fade if they are this many times as many as the training points.
_DROWNING_RATIO, _FADED_OPACITY = 2, 0.4


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a network predicts. The curve or map, the image's bars and the comparisons all draw from this."""

    project: Project
    scene: Scene | None = None
    assessment: Assessment | None = None
    output: int = 0
    letters: Letters = field(default_factory=followed)
    # The image that the scene is of.
    example: int | Point = 0
    # The density of a mixture over one input. A small plot leaves out the lines of its mean and mode.
    density: DensityMap | None = None
    with_density_lines: bool = True
    with_noise: bool = False
    # Fade the held-out points if there are so many that they would hide the training points.
    fades_held_out: bool = False
    # More to draw over a curve or map, and their keys.
    marks: Mapping[str, Mark] = field(default_factory=dict)
    keys: tuple[Key, ...] = ()
    # Points of those marks by series, each `(n, 2)`, for the exported numbers.
    series: Mapping[str, Array] = field(default_factory=dict)
    # What made the scene, if that is not the project's network. It is marked for translation.
    model: str = ""


def score_text(assessment: Assessment | None) -> str:
    if assessment is None:
        return ""
    part = assessment.telling_part
    score = assessment.scores[part]
    if score.accuracy is not None:
        return tr("{part} accuracy {value}", part=tr(PARTS[part]), value=percent(score.accuracy))
    return tr("{part} RMSE {value}", part=tr(PARTS[part]), value=short(score.rmse or 0.0))


def posterior_words(project: Project, subtitle: str) -> tuple[str, str]:
    """The subtitle and the caption of predictions that the project's posterior has changed."""
    if project.is_unmixed:
        return tr("the sampler has not mixed"), tr(NOT_MIXED)
    if project.dataset.task == "regression":
        return subtitle, tr("The predictions are averaged over the project’s posterior.")
    return subtitle, tr("The probabilities are moderated by the project’s posterior.")


class PredictionPlot(FitPlot):
    name = "prediction"
    # The point in data units, the row of the example under it or None, and whether it was the right button.
    clicked = Signal(QPointF, object, bool)
    prediction: Prediction
    # The hidden unit whose line is under the pointer, or None.
    unit_pointed = Signal(object)
    # What is drawn. In a zoomed plot it is computed anew for the part that is shown.
    scene: Scene
    # False if the scene is not simply the network's output, and so cannot be computed anew.
    can_magnify = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._lit_unit: int | None = None

    def show_prediction(self, prediction: Prediction) -> None:
        dataset, theme = prediction.project.dataset, self.theme
        self.title, self.subtitle = tr("Prediction"), score_text(prediction.assessment)
        if dataset.image or prediction.scene is None:
            self.message = tr("An image has too many inputs for a curve or a map.")
            return
        self.prediction, self.scene, self.message = prediction, prediction.scene, ""
        is_map = len(self.scene.inputs) == 2
        self._set_usual_ranges()
        is_magnified = self.can_magnify and not (
            self.scene.is_moderated or prediction.density or prediction.model
        )
        if is_magnified and self.chosen_ranges:
            window = self.shown_ranges[: len(self.scene.inputs)]
            self.scene = magnified(prediction.project, self.scene, prediction.output, window)
        scene = self.scene
        marks, keys = self._map() if is_map else self._curves()
        if scene.is_moderated:
            self.subtitle, self.caption = posterior_words(prediction.project, self.subtitle)
        if scene.boundary is not None:
            marks["boundary"] = Line(scene.boundary, theme.color("ink"), 1.5)
        if scene.optimal_boundary is not None:
            best = marks["best"] = Line(scene.optimal_boundary, theme.color("forward"), 1.8, "dotted", 1)
            keys.append(best.key(tr("best possible")))
        if scene.unit_lines:
            marks |= self._unit_lines()
            keys.append(Key(tr("hidden units"), "dashed", theme.hex("muted")))
        self.show_fit(self._examples(), {**marks, **prediction.marks})
        if is_magnified or not (is_map or prediction.density):
            self.least_lengths = (0.0, 0.0)
        self.legend.show_keys([*keys, *points.part_keys(theme, dataset, is_map), *prediction.keys])

    def _set_usual_ranges(self) -> None:
        scene, dataset = self.scene, self.prediction.project.dataset
        if len(scene.axes) == 2:
            x, y = scene.axes
            self.proportions, self.data_ranges = points.map_proportions(self.prediction.project, x, y), None
            self.set_ranges((x[0], x[-1]), (y[0], y[-1]))
            return
        (x,), (low, high) = scene.axes, _target_range(dataset, self.prediction.output, scene)
        if scene.unit_lines:
            low, high = min(low, -1.0), max(high, 1.0)
        x_margin, y_margin = 0.02 * (x[-1] - x[0]), 0.14 * (high - low) or 1.0
        across, up = (x[0] - x_margin, x[-1] + x_margin), (low - y_margin, high + y_margin)
        heights = (scene.outputs[self.prediction.output], *(line[1] for line in scene.unit_lines))
        self.proportions, self.data_ranges = "free", (across, covering(up, *heights))
        self.set_ranges(across, up)

    def choose_ranges(self, x: Span | None, y: Span | None) -> None:
        earlier = self.chosen_ranges
        super().choose_ranges(x, y)
        if self.has_content and self.chosen_ranges != earlier:
            self.redraw_asked.emit()

    def light_unit(self, unit: object) -> None:
        """Bring out the line of this hidden unit, and fade those of the others."""
        if not self.has_content:
            return
        count, layer = len(self.scene.unit_lines), self.scene.unit_layer
        number = next((number for number in range(count) if (layer, number) == unit), None)
        if number != self._lit_unit:
            self._lit_unit = number
            self.show_fit(self.examples, {**self.marks, **self._unit_lines()})

    def _unit_at(self, point: QPointF) -> Unit | None:
        lines = [line[:, ~np.isnan(line[0])].T for line in self.scene.unit_lines]
        if not lines or (nearest := self.nearest(np.vstack(lines), point, 6)) is None:
            return None
        ends = np.cumsum([len(line) for line in lines])
        return self.scene.unit_layer, int(np.searchsorted(ends, nearest, "right"))

    def move_pointer(self, place: QPointF | None) -> None:
        super().move_pointer(place)
        if self.has_content and self.scene.unit_lines:
            point, is_inside = self.point_under(place or QPointF(-1, -1))
            unit = self._unit_at(point) if is_inside and self.row_at(point) is None else None
            self.light_unit(unit)
            self.unit_pointed.emit(unit)

    def _examples(self) -> Examples:
        prediction, scene, dataset = self.prediction, self.scene, self.prediction.project.dataset
        most = _DROWNING_RATIO * len(dataset.rows["training"]) if prediction.fades_held_out else np.inf
        return Examples.over(
            dataset,
            scene.inputs,
            prediction.output,
            color_range=scene.color_range if len(scene.inputs) == 2 else None,
            shrink=_SIZE_ON_A_DENSITY if prediction.density else 1.0,
            opacities={part: _FADED_OPACITY for part, rows in dataset.rows.items() if len(rows) > most},
        )

    def _unit_lines(self) -> dict[str, Mark]:
        """Each line carries its unit's number, at a place of its own so that they do not collide."""
        marks: dict[str, Mark] = {}
        low, high = self.shown_ranges[1]
        lit = self._lit_unit if (self._lit_unit or 0) < len(self.scene.unit_lines) else None
        for number, line in enumerate(self.scene.unit_lines):
            color, kind = unit_look(self.theme, number)
            color.setAlphaF(1.0 if lit in (None, number) else 0.25)
            marks[f"unit line {number}"] = Line(line, color, 3.0 if number == lit else 1.7, kind, 1)
            if len(places := line[:, (low <= line[1]) & (line[1] <= high)].T):
                place = places[round((0.12 + 0.07 * number) * (len(places) - 1))]
                marks[f"unit {number}"] = Label(str(number + 1), place, 12, is_filled=True, color=color)
        return marks

    def _map(self) -> tuple[dict[str, Mark], list[Key]]:
        scene, project, output = self.scene, self.prediction.project, self.prediction.output
        dataset, (x, y) = project.dataset, scene.axes
        self.name_axes(*(dataset.input_names[index] for index in scene.inputs))
        self.caption = _map_caption(project)
        if dataset.task == "regression":
            pixels = signed_pixels(self.theme, scene.outputs[output], REGRESSION_STRENGTH, scene.color_range)
            low, high = map(short, scene.color_range)
            name = output_names(project, self.prediction.letters)[output]
            keys = [Key(name, "text"), Key(high, "scale", low_text=low, strength=REGRESSION_STRENGTH)]
        elif dataset.task == "multiclass":
            pixels = class_pixels(self.theme, scene.outputs)
            keys = points.class_keys(self.theme, dataset, output)
        else:
            pixels = signed_pixels(self.theme, scene.outputs[output], MAP_STRENGTH, scene.color_range)
            scale = Key("1", "scale", low_text=tr("probability 0"), strength=MAP_STRENGTH)
            keys = [*points.class_keys(self.theme, dataset, output), scale]
        return {"ground": Ground(pixels, x, y)}, keys

    def _curves(self) -> tuple[dict[str, Mark], list[Key]]:
        shown, scene, theme = self.prediction, self.scene, self.theme
        dataset, output, x = shown.project.dataset, shown.output, scene.axes[0]
        is_multiclass = dataset.task == "multiclass"
        curves = dict(enumerate(scene.outputs)) if is_multiclass else {1: scene.outputs[output]}
        marks: dict[str, Mark] = {
            f"curve {color}": Line(np.array([x, values]), theme.class_color(color), 2.2)
            for color, values in curves.items()
        }
        if dataset.task != "regression":
            self.name_axes(dataset.input_names[0], tr("probability"))
            self.caption = tr("A curve gives the probability of the class of its color.")
            return marks, points.class_keys(theme, dataset, output)
        self.name_axes(dataset.input_names[0], output_names(shown.project, shown.letters)[output])
        if shown.density is not None:
            self.caption = tr("Stronger color is a likelier target.")
            return density_marks(theme, shown.density, shown.with_density_lines, shown.with_density_lines)
        self.caption = tr("The band is the noise that best explains the training errors.")
        if not dataset.has_examples:
            self.caption = tr("The curve is the model’s output.")
        if shown.project.objective.head.is_density:
            self.caption = tr("The curve is the mixture’s mean.")
        keys = [Key(tr(shown.model) if shown.model else tr("network"), "line", theme.hex("positive"))]
        if shown.with_noise and shown.assessment and shown.assessment.noise is not None:
            mean, noise = scene.outputs[output], shown.assessment.noise[output]
            band = marks["noise"] = Band(x, mean - noise, mean + noise, theme.color("positive", 0.16))
            keys.append(band.key(tr("noise ±σ")))
            self.subtitle += f" · σ {short(noise)}"
        return marks, keys

    def numbers(self) -> Columns:
        """The network on its grid, the examples, and the points of any further marks, in one table."""
        shown, scene, dataset = self.prediction, self.scene, self.prediction.project.dataset
        grid = [mesh.ravel() for mesh in np.meshgrid(*scene.axes)]
        rows = np.concatenate(list(dataset.rows.values()))
        series = [(shown.model or "network", grid[0]), *dataset.rows.items(), *shown.series.items()]
        names = [dataset.input_names[n] for n in scene.inputs]
        name_outputs = output_names if dataset.task == "regression" else output_labels
        names += name_outputs(shown.project, shown.letters)
        on_grid = [*grid, *(values.ravel() for values in scene.outputs)]
        given = np.hstack([points.inputs_of(dataset, rows, scene.inputs), dataset.examples.targets[rows]])
        columns = [np.r_[pair] for pair in zip(on_grid, given.T, strict=True)]
        further = np.vstack([np.empty((0, 2)), *shown.series.values()])
        for column, values in zip((0, 1 if len(grid) == 2 else 1 + shown.output), further.T, strict=True):
            columns[column] = np.r_[columns[column], values]
        lines = {"spread": shown.density.spread, "mode": shown.density.mode} if shown.density else {}
        table: Columns = [
            ("series", [name for name, members in series for _ in members]),
            *zip(names, columns, strict=True),
            *((name, [*values.tolist(), *[None] * len(rows)]) for name, values in lines.items()),
        ]
        return with_mixing_warning(table, scene.is_moderated and shown.project.is_unmixed)

    def row_at(self, point: QPointF, within: float = 7) -> int | None:
        return found[0] if (found := self.example_at(point, within)) else None

    def read_out(self, point: QPointF) -> str:
        shown, axes, dataset = self.prediction, self.scene.axes, self.prediction.project.dataset
        if (row := self.row_at(point)) is not None:
            targets = points.describe_targets(shown.project, dataset.examples.targets[row], shown.letters)
            return tr("Example {number}: {targets}", number=row + 1, targets=targets)
        if unit := self._unit_at(point):
            return tr("Hidden unit {number}: {name}", number=unit[1] + 1, name=unit_name(shown.project, unit))
        if shown.density:
            return density_words(shown.density, point)
        cell = nearest_cell(axes, point)
        place = ", ".join(short(axis[index]) for axis, index in zip(axes, cell, strict=True))
        outputs = self.scene.outputs.T[cell]
        number = int(outputs.argmax()) if dataset.task == "multiclass" else shown.output
        return f"({place}) → {output_labels(shown.project, shown.letters)[number]} = {short(outputs[number])}"

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        self.clicked.emit(point, self.row_at(point), event.button() == Qt.MouseButton.RightButton)


def _map_caption(project: Project) -> str:
    is_slice = len(project.dataset.input_names) > 2
    if project.objective.head.is_density:
        return tr("A slice of the mixture’s mean.") if is_slice else tr("Color is the mixture’s mean.")
    if is_slice and not project.dataset.has_examples:
        return tr("A slice: the other inputs are held at the middle of their range.")
    if project.dataset.task == "regression" and not project.dataset.has_examples:
        return tr("Color is the model’s output.")
    if is_slice:
        return tr("A slice: the other inputs are held at their means.")
    if project.dataset.task == "regression":
        return tr("A good fit gives the ground the color of its points.")
    return tr("Stronger color is surer; the line is the boundary.")


def _target_range(dataset: Dataset, output: int, scene: Scene) -> tuple[float, float]:
    if dataset.task != "regression":
        return 0.0, 1.0
    if not dataset.has_examples:
        return scene.color_range
    targets = dataset.examples.targets[:, output]
    return float(targets.min()), float(targets.max())


def outline_of(scene: Scene, dataset: Dataset, output: int) -> Array | None:
    """The one line that stands for a fit beside another: its boundary on a map, or its curve."""
    if len(scene.inputs) == 2:
        return scene.boundary
    return None if dataset.task == "multiclass" else np.array([scene.axes[0], scene.outputs[output]])
