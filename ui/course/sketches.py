"""What a lesson's thumbnail shows, as plain numbers. No Qt here: it runs in a worker thread.

Each takes a few milliseconds, on a few examples. A sketch gives the look of a lesson and is no result.
"""

import zlib
from dataclasses import dataclass, field

import contourpy
import numpy as np
from msgspec import structs

from playground.analysis.flow import measure_flow
from playground.analysis.hessian import exact_hessian
from playground.analysis.hessian_approximations import outer_product_matrix, sequential_inverse
from playground.analysis.hessian_methods import ALPHA
from playground.analysis.jacobian import sensitivity
from playground.analysis.scene import portray
from playground.arrays import Array
from playground.autodiff.layout import lay_out
from playground.autodiff.parser import parse
from playground.bayes.laplace import laplace
from playground.bayes.predictive import bands
from playground.data.transformations import Copies
from playground.lessons import Lesson
from playground.network import editing
from playground.network.architecture import Link
from playground.project import Project
from playground.training.optimizers import Training

from ..frame import Options, lesson_options

_MOST_EXAMPLES = 80
_IMAGES_A_SIDE = 3
_MOST_UNITS = 6
_FITTING_STEPS = 25
_SURFACE_POINTS = 31
_PATH_EPOCHS = 30
_CONTOURS = 7
_DRAWS = 6
_BINS = 13


@dataclass(frozen=True, eq=False)
class Diagram:
    """Units and links. Places are in the unit square, with y up; colors are tokens of the theme."""

    # (x, y, is square)
    units: list[tuple[float, float, bool]]
    # (from, to, color, width from 0 to 1)
    links: list[tuple[int, int, str, float]]
    # Of each unit, from −1 to 1.
    activities: Array | None = None


@dataclass(frozen=True, eq=False)
class Picture:
    # From −1 to 1, row 0 at the bottom: in orange and blue, or from 0 up in the color `tint`.
    shades: Array | None = None
    tint: str = ""
    has_cells: bool = False
    # ((2, points) with NaN between pieces, color, width)
    lines: list[tuple[Array, str, float]] = field(default_factory=list)
    # (x, y, class)
    points: list[tuple[float, float, int]] = field(default_factory=list)
    # From −1 to 1.
    bars: Array | None = None


@dataclass(frozen=True, eq=False)
class Sketch:
    """Without a picture, the diagram takes all the room."""

    diagram: Diagram
    picture: Picture | None = None


def _unwatched(_: float) -> None:
    pass


def _scaled(values: Array) -> Array:
    return values / (float(np.abs(values).max(initial=0)) or 1.0)


def _placed(points: Array, box: Array) -> Array:
    """`(2, points)` into the unit square, from a box of a row `(low, high)` for each axis."""
    placed: Array = (points - box[:, :1]) / np.maximum(box[:, 1:] - box[:, :1], 1e-12)
    return placed


def _network(project: Project, is_stepped: bool = False) -> Diagram:
    architecture = project.network.architecture
    shapes = architecture.shapes
    counts = [
        min(shape[0] if shape else size, _MOST_UNITS)
        for shape, size in zip(shapes, architecture.sizes, strict=True)
    ]
    shown = [(layer, unit) for layer, count in enumerate(counts) for unit in range(count)]
    gap = 1 / max(max(counts) - 1, 2)
    units = [
        (layer / architecture.depth, 0.5 + gap * ((counts[layer] - 1) / 2 - unit), shapes[layer] is not None)
        for layer, unit in shown
    ]
    layout, links = project.network.layout, []
    slots = layout.spread(project.weights)
    for end, (layer, unit) in enumerate(shown):
        for start, source in enumerate(shown[:end]):
            if source[0] == layer - 1 and shapes[source[0]] is not None:
                links.append((start, end, "faint", 0.0))
            elif source[0] < layer and architecture.has(link := Link(layer, unit, *source)):
                weight = float(slots[layout.slot(link)])
                color = "positive" if weight > 0 else "negative" if weight else "faint"
                links.append((start, end, color, min(abs(weight) / 3, 1.0)))
    if not is_stepped:
        return Diagram(units, links)
    network = project.network
    nodes = network.forward(project.weights, project.dataset.batches["training"].inputs[:, :1]).nodes
    layers = [
        *(nodes[node] for node in network.activity_node.values()),
        project.objective.head.output(nodes[-1]),
    ]
    return Diagram(units, links, np.array([layers[layer][unit, 0] for layer, unit in shown]).clip(-1, 1))


def _expression(text: str, is_differentiated_here: bool) -> Diagram:
    graph = parse(text)
    layout = lay_out(graph)
    drawn, last = list(layout.columns), max(layout.columns.values()) or 1
    units = [
        (column / last, 1 - layout.heights[node, column] / layout.rows, not graph.nodes[node].operands)
        for node, column in layout.columns.items()
    ]
    links = [
        (drawn.index(operand), end, "backward" if is_differentiated_here and not place else "forward", 0.4)
        for end, node in enumerate(drawn)
        for place, operand in enumerate(graph.nodes[node].operands)
        if operand in drawn
    ]
    return Diagram(units, links)


def _curve(project: Project) -> Array:
    scene = portray(project)
    return np.array([scene.axes[0], scene.outputs[0]])


def _other_curves(project: Project, options: Options) -> list[tuple[Array, str]]:
    """What the lesson's page sets beside the fit."""
    page = getattr(getattr(options, options.view, None), "page", "")
    if page == "priors":
        drawn = (project.with_initialization(scheme="gaussian", width=1.0, seed=n) for n in range(_DRAWS))
        return [(_curve(each), "peak") for each in drawn]
    if page == "stopping":
        return [(_curve(project.at_epoch(epoch)), "validation") for epoch in range(0, _FITTING_STEPS, 4)]
    if page in ("sweeps", "comparison"):
        architecture = project.experiment.architecture
        smallest = editing.grow_layer(architecture, 1, 1 - architecture.sizes[1])
        return [(_curve(_fitted(project.edited(smallest))), "negative")]
    if page == "posterior":
        x = _curve(project)[0]
        found = bands(project, laplace(project), x[:, None])
        return [(np.array([x, (found.mean + side * found.spread)[:, 0]]), "peak") for side in (-2, -1, 1, 2)]
    return []


def _fit(project: Project, options: Options) -> Picture:
    dataset, scene = project.dataset, portray(project, with_units=options.show_units)
    rows = dataset.rows["training"]
    inputs, targets = dataset.examples.inputs[rows][:, scene.inputs].T, dataset.examples.targets[rows]
    box = dataset.bounds[list(scene.inputs)]
    if len(scene.inputs) == 1:
        low, high = targets[:, 0].min(), targets[:, 0].max()
        box = np.vstack([box, [1.3 * low - 0.3 * high, 1.3 * high - 0.3 * low]])
        points = [(x, y, 1) for x, y in _placed(np.vstack([inputs, targets[:, 0]]), box).T]
        if project.objective.head.function == "mixture":
            return Picture(points=points)
        lines = [(_placed(line, box), "faint", 1.0) for line in scene.unit_lines]
        lines += [(_placed(curve, box), color, 1.0) for curve, color in _other_curves(project, options)]
        return Picture(points=points, lines=[*lines, (_placed(_curve(project), box), "ink", 1.6)])
    low, high = scene.color_range
    classes = targets.argmax(axis=1) if dataset.task == "multiclass" else targets[:, 0] > (low + high) / 2
    lines = [(_placed(line, box), "muted", 0.8) for line in scene.unit_lines]
    lines += [] if scene.boundary is None else [(_placed(scene.boundary, box), "ink", 1.2)]
    points = [(x, y, int(number)) for x, y, number in zip(*_placed(inputs, box), classes, strict=True)]
    output = scene.outputs[1 if dataset.task == "multiclass" else 0]
    return Picture(2 * (output - low) / (high - low) - 1, lines=lines, points=points)


def _images(project: Project, seed: int) -> Picture:
    dataset = project.dataset
    assert dataset.image is not None
    chosen = np.random.default_rng(seed).permutation(dataset.examples.inputs)[: _IMAGES_A_SIDE**2]
    tiles = np.pad(chosen.reshape(_IMAGES_A_SIDE, -1, *dataset.image), ((0, 0), (0, 0), (1, 1), (1, 1)))
    return Picture(_scaled(np.block([list(line) for line in tiles]))[::-1], "ink", has_cells=True)


def _surface(project: Project, options: Options) -> Picture:
    """Over the first two weights, with the lesson's own descent if it has no others."""
    weights = project.weights
    window = options.surface.window
    box = np.reshape(window, (2, 2)) if window else weights[:2, None] + np.array([-5.0, 5.0])
    grid = np.tile(weights, (_SURFACE_POINTS, _SURFACE_POINTS, 1))
    grid[..., 0], grid[..., 1] = np.meshgrid(*(np.linspace(*span, _SURFACE_POINTS) for span in box))
    values = project.objective.value(grid, project.dataset.batches["training"])
    heights = np.sqrt(_scaled(values - values.min()))
    steps = np.linspace(0, 1, _SURFACE_POINTS)
    contours = contourpy.contour_generator(steps, steps, heights)
    levels = np.linspace(0, 1, _CONTOURS + 2)[1:-1]
    lines = [(np.asarray(line).T, "muted", 0.6) for level in levels for line in contours.lines(level)]
    if weights.size == 2:
        path = np.array([record.weights for record in project.train(_PATH_EPOCHS).run.history.records])
        lines.append((_placed(path.T, box), "backward", 1.4))
    return Picture(heights, "peak", lines=lines)


def _curvature(project: Project, options: Options) -> Picture:
    page, method = options.hessian.page, options.hessian.method
    if page == "flow":
        sizes = np.log(measure_flow(project, project.weights).deltas + 1e-12)
        return Picture(bars=_scaled(sizes - sizes.min() + 1), tint="backward")
    if page == "jacobian":
        scene = portray(project)
        steepness = sensitivity(project, project.dataset.input_means, scene.inputs, 0).steepness
        return Picture(np.atleast_2d(np.sqrt(_scaled(steepness))), "peak")
    at = (project.objective, project.weights, project.dataset.batches["training"])
    if method == "inverse":
        matrix = sequential_inverse(*at, ALPHA, _unwatched)
    else:
        matrix = (outer_product_matrix if method == "outer_product" else exact_hessian)(*at, _unwatched)
    if page == "spectrum":
        return Picture(bars=_scaled(np.linalg.eigvalsh(matrix)[::-1]))
    matrix = np.diag(np.diag(matrix)) if method == "diagonal" else matrix
    # A few large entries would leave all the others blank.
    deepest = np.quantile(np.abs(matrix), 0.95)
    matrix = _scaled(matrix.clip(-deepest, deepest))
    return Picture((np.sign(matrix) * np.sqrt(np.abs(matrix)))[::-1], has_cells=True)


def _fitted(project: Project) -> Project:
    settings = structs.replace(project.experiment, training=Training("lbfgs"))
    return project.with_settings(settings).train(_FITTING_STEPS)


def sketch(lesson: Lesson) -> Sketch:
    options, experiment = lesson_options(lesson, Options()), lesson.opening
    if options.view == "autodiff" and not options.autodiff.network:
        return Sketch(_expression(options.autodiff.text, options.autodiff.page == "graph"))
    rows = min(experiment.data.training_rows or _MOST_EXAMPLES, _MOST_EXAMPLES)
    data = structs.replace(experiment.data, training_rows=rows, copies=Copies(), validation=0, test=0)
    project = Project.start(structs.replace(experiment, data=data))
    if options.view in ("step", "autodiff"):
        return Sketch(_network(project, is_stepped=True))
    if project.dataset.image:
        return Sketch(_network(project), _images(project, zlib.crc32(lesson.id.encode())))
    if project.experiment.architecture.tied:
        return Sketch(_network(project))
    is_fit_shown = options.view not in ("surface", "hessian")
    if is_fit_shown or lesson.epochs:
        project = _fitted(project)
    if options.view == "regularize" and options.regularize.page == "sharing":
        counts = np.histogram(project.weights[project.network.layout.weight_sources >= 0], _BINS)[0]
        return Sketch(_network(project), Picture(bars=_scaled(1.0 * counts), tint="peak"))
    look = _fit if is_fit_shown else _surface if options.view == "surface" else _curvature
    return Sketch(_network(project), look(project, options))
