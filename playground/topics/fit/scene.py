"""What the network and each unit compute over one input, over two, or for one image (PRML 5.1)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from playground.arrays import Array, Mask
from playground.data.dataset import Dataset, cached_with_dataset
from playground.data.drawing import pen_of
from playground.data.generators import Generated, mixture_posterior
from playground.network.architecture import Architecture
from playground.network.heads.mixture import MixtureHead
from playground.network.links import Unit
from playground.posterior.draws import DRAWS_FOR_A_MAP
from playground.project import Project
from playground.topics.grids import grid_rows, joined, level_line

_CURVE_POINTS = 241
_GRID, _COARSE_GRID = 81, 41
_MANY_WEIGHTS = 3_000
_MANY_UNCERTAIN_WEIGHTS = 300
_MOST_OVERLAID_UNITS = 12
_BINS, _MOST_COUNTED = 12, 2_000


@dataclass(frozen=True)
class Scene:
    """For an image no input varies, so `outputs` and `unit_maps` have one number for each unit."""

    # The inputs that vary, and their values in the user's units. The others are held at `anchor`.
    inputs: tuple[int, ...]
    axes: tuple[Array, ...]
    # `(outputs, x)` or `(outputs, y, x)`, in the user's units.
    outputs: Array
    # Per layer, each unit's activity on a coarser grid, scaled into −1…1 for drawing.
    unit_maps: list[Array]
    # The output's range that the color scale spans.
    color_range: tuple[float, float]
    # Lines are (2, points), with NaN between their pieces.
    boundary: Array | None = None
    optimal_boundary: Array | None = None
    # One input: the last hidden layer's activities. Two: where each first-layer net input is 0, after its
    # normalization if it has one.
    unit_lines: tuple[Array, ...] = ()
    # For an image: its pixels in the user's units, and each layer's activities.
    pixels: Array | None = None
    activities: tuple[Array, ...] = ()
    # The outputs are averaged over the project's posterior, while the units are those of its one network.
    is_moderated: bool = False
    # With more than two inputs, most features are constant here, so each gets a histogram (peak 1).
    distributions: tuple[Array, ...] = ()
    # The layer that `unit_lines` belong to, and the values of the inputs that do not vary.
    unit_layer: int = 0
    anchor: Array | None = None
    # It was computed in float32, to be seen for a moment only.
    is_fleeting: bool = False


def varying_inputs(dataset: Dataset, wanted: tuple[int, int] | None) -> tuple[int, ...]:
    count = len(dataset.input_names)
    if count <= 2:
        return tuple(range(count))
    if wanted and wanted[0] != wanted[1] and all(0 <= index < count for index in wanted):
        return wanted
    return tuple(dict.fromkeys([*dataset.numeric_inputs, 0, 1]))[:2]


def _grid_over(
    dataset: Dataset, inputs: tuple[int, ...], anchor: Array, points: int, window: Iterable[Sequence[float]]
) -> tuple[tuple[Array, ...], Array, Array]:
    axes = tuple(np.linspace(low, high, points) for low, high in window)
    rows = grid_rows(anchor, inputs, axes)
    return axes, rows, dataset.network_inputs(rows)


@cached_with_dataset
def _grid(
    dataset: Dataset, inputs: tuple[int, ...], anchor: tuple[float, ...], points: int
) -> tuple[tuple[Array, ...], Array, Array]:
    return _grid_over(dataset, inputs, np.array(anchor), points, dataset.bounds[list(inputs)])


@cached_with_dataset
def _distributions(dataset: Dataset) -> tuple[Array, ...]:
    """Each feature's histogram on the training examples. One with few values has a bar for each."""
    inputs, found = dataset.batches["training"].inputs, []
    for values in inputs[:, :: inputs.shape[1] // _MOST_COUNTED + 1]:
        if len(counts := np.unique(values, return_counts=True)[1]) > _BINS:
            shares = (values - values.min()) / np.ptp(values)
            counts = np.histogram(shares, _BINS)[0]
        found.append(counts / counts.max())
    return tuple(found)


def boundary_of(dataset: Dataset, axes: tuple[Array, ...], net_outputs: Array, output: int) -> Array:
    if dataset.task != "multiclass":
        return level_line(axes, net_outputs[output], 0.0)
    # Each class's lead over its best rival is 0 on its border.
    ranked = np.sort(net_outputs, axis=0)
    leads = net_outputs - np.where(net_outputs == ranked[-1], ranked[-2], ranked[-1])
    return joined(level_line(axes, lead, 0.0) for lead in leads)


def _color_range(project: Project, output: int, predictions: Array) -> tuple[float, float]:
    """The range of the targets, or without examples that of the `predictions`."""
    dataset = project.dataset
    if project.objective.head.is_bounded:
        # The head's whole range from 0 to 1, in the user's units, since targets may be standardized.
        low = float(dataset.target_scaling.shift[output])
        return low, low + float(dataset.target_scaling.scale[output])
    targets = dataset.examples.targets[:, output] if dataset.has_examples else np.nan_to_num(predictions)
    low, high = float(targets.min()), float(targets.max())
    if low == high:
        reach = max(abs(low), 1.0)
    elif low < 0 < high:
        reach = max(-low, high)
    else:
        return low, high
    return -reach, reach


def _signed_unit_range(maps: Array) -> Array:
    rows = maps.reshape(len(maps), -1)  # A copy in one piece, which is quicker to search.
    scaled: Array = rows / np.abs(rows).max(axis=1, keepdims=True, initial=1.0)
    return scaled.reshape(maps.shape)


def receptive_field(architecture: Architecture, unit: Unit) -> dict[int, Mask]:
    """For a unit of a map and each layer before it, which units can change it, `[map, row, column]`."""
    field, reached = {}, {layer: set[int]() for layer in range(unit[0])} | {unit[0]: {unit[1]}}
    for layer in range(unit[0], -1, -1):
        shape, units = architecture.shapes[layer], reached[layer]
        assert shape is not None
        field[layer] = np.isin(np.arange(shape.size), list(units)).reshape(shape)
        if (earlier := architecture.residual_source(layer)) is not None:
            reached[earlier] |= units
        if layer:
            # Layer normalization mixes the net inputs of the whole layer into each unit.
            is_mixed = architecture.layer(layer).norm == "layer"
            reached[layer - 1] |= architecture.fed_by(layer, set(range(shape.size)) if is_mixed else units)
    return field


def _scene_of_image(project: Project, pixels: Array, output: int) -> Scene:
    dataset, network, head = project.dataset, project.network, project.objective.head
    with np.errstate(all="ignore"):
        nodes = network.forward(project.weights, dataset.network_inputs(pixels[None])).nodes
        outputs = head.output(nodes[-1])
    layers = [*(nodes[node] for node in network.activity_node.values()), outputs]
    activities = tuple(np.nan_to_num(values[:, 0]) for values in layers)
    shades = [values / max(np.abs(values).max(), 1.0) for values in activities]
    shades[0] = pen_of(dataset).shares(pixels).ravel()
    predictions = dataset.target_scaling.undo(np.nan_to_num(head.prediction(outputs)[:, 0]))
    color_range = _color_range(project, output, predictions)
    return Scene((), (), predictions, shades, color_range, pixels=pixels, activities=activities)


def _fleeting_nodes(project: Project, features: Array) -> list[Array]:
    """In float32, where tanh takes a fifth of the time, unless that overflows."""
    with np.errstate(all="ignore"):
        nodes = project.network.forward(project.weights.astype(np.float32), features).nodes
    if not np.isfinite(nodes[-1]).all():
        return project.network.forward(project.weights, features).nodes
    return [*nodes[:-1], nodes[-1].astype(float)]


def scene_of(
    project: Project,
    wanted_inputs: tuple[int, int] | None = None,
    anchor: Array | None = None,
    output: int = 0,
    with_units: bool = False,
    window: Sequence[tuple[float, float]] | None = None,
    is_fleeting: bool = False,
) -> Scene:
    """Inputs that do not vary are held at `anchor`, or else at their training mean.

    The others run over their ranges in `window`, or else over those of the data.
    """
    dataset, network = project.dataset, project.network
    held = dataset.input_means if anchor is None else anchor
    if dataset.image:
        return _scene_of_image(project, held, output)
    inputs = varying_inputs(dataset, wanted_inputs)
    is_curve = len(inputs) == 1
    points = _CURVE_POINTS if is_curve else _COARSE_GRID if project.weights.size > _MANY_WEIGHTS else _GRID
    if window is None:
        axes, rows, features = _grid(dataset, inputs, tuple(held), points)
    else:
        axes, rows, features = _grid_over(dataset, inputs, held, points, window)
    nodes = (
        _fleeting_nodes(project, features)
        if is_fleeting
        else network.forward(project.weights, features).nodes
    )
    outputs = project.objective.head.output(nodes[-1])

    def on_grid(values: Array) -> Array:
        return values.reshape(-1, *(len(axis) for axis in axes))

    coarser = (slice(None), *(slice(None, None, 2) for _ in axes))
    activities = [nodes[node] for node in network.activity_node.values()]
    activities.append(outputs if dataset.task == "regression" else 2 * outputs - 1)
    if isinstance(head := project.objective.head, MixtureHead):
        # Widths are mostly far below 1, where their shape would not show.
        widths = head.split(outputs).widths
        activities[-1] = np.vstack([outputs[: -len(widths)], widths / widths.max(axis=1, keepdims=True)])
    unit_maps = [_signed_unit_range(on_grid(values)[coarser]) for values in activities]

    boundary = optimal = None
    unit_lines: tuple[Array, ...] = ()
    depth, source = network.architecture.depth, project.experiment.data.source
    if not is_curve and dataset.task != "regression":
        boundary = boundary_of(dataset, axes, on_grid(nodes[-1]), output)
    if isinstance(source, Generated) and source.name == "mixture":
        optimal = level_line(axes, on_grid(mixture_posterior(rows, source.noise))[0] - 0.5, 0.0)
    if with_units and depth > 1 and is_curve:
        hidden = nodes[network.activity_node[depth - 1]][:_MOST_OVERLAID_UNITS]
        unit_lines = tuple(np.array([axes[0], values]) for values in hidden)
    elif with_units and depth > 1:
        first = on_grid(nodes[network.nonlinearity[1].source][:_MOST_OVERLAID_UNITS])
        unit_lines = tuple(level_line(axes, values, 0.0) for values in first)
    in_user_units = on_grid(dataset.target_scaling.undo(project.objective.head.prediction(outputs).T).T)
    color_range = _color_range(project, output, in_user_units[output])
    scene = Scene(inputs, axes, in_user_units, unit_maps, color_range, boundary, optimal, unit_lines)
    scene = replace(scene, unit_layer=depth - 1 if is_curve else 1, anchor=held, is_fleeting=is_fleeting)
    has_histograms = len(dataset.input_names) > 2 and dataset.has_examples
    return replace(scene, distributions=_distributions(dataset)) if has_histograms else scene


def magnified(project: Project, scene: Scene, output: int, window: Sequence[tuple[float, float]]) -> Scene:
    """The same scene with all the points of its grid inside the window, which has a range for each input."""
    plane = (scene.inputs[0], scene.inputs[-1])
    return scene_of(project, plane, scene.anchor, output, bool(scene.unit_lines), window)


def as_predicted(project: Project, scene: Scene, output: int) -> Scene:
    """The scene with the answers of `Project.predict`, where a posterior makes those differ."""
    if not (project.is_moderated and project.posterior):
        return scene
    dataset, method = project.dataset, project.posterior.method
    if scene.pixels is not None:
        return replace(scene, outputs=project.predict(scene.pixels[None])[0], is_moderated=True)
    is_map = len(scene.axes) == 2
    is_slow = is_map and (dataset.task == "multiclass" or project.weights.size > _MANY_UNCERTAIN_WEIGHTS)
    if is_map and method != "laplace":
        project, is_slow = project.with_posterior(project.posterior.by(method, DRAWS_FOR_A_MAP)), True
    points = _COARSE_GRID if is_slow else len(scene.axes[0])
    axes, rows, _ = _grid(dataset, scene.inputs, tuple(dataset.input_means), points)
    outputs = project.predict(rows).T.reshape(-1, *map(len, axes))
    has_boundary = is_map and dataset.task != "regression"
    boundary = boundary_of(dataset, axes, outputs - 0.5, output) if has_boundary else None
    return replace(scene, axes=axes, outputs=outputs, boundary=boundary, is_moderated=True)
