"""What the lessons' thumbnails show, as plain numbers. It uses no Qt, because it runs in a worker thread.

A sketch is a diagram of the network or expression, beside a picture of a fit, a surface, a matrix or some
curves. Each takes a few milliseconds on a few examples, so it only suggests a lesson and is not its result.
"""

import zlib
from dataclasses import dataclass, field
from itertools import cycle, islice

import contourpy
import numpy as np
from msgspec import structs

from playground.arrays import Array
from playground.course.lessons import Lesson
from playground.data.transformations import Copies
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network import editing
from playground.network.activations import ACTIVATIONS
from playground.network.links import Link
from playground.posterior.predictive import bands
from playground.progress import unobserved
from playground.project import Project
from playground.relatives.boltzmann import all_states
from playground.relatives.boltzmann_work import PRESETS
from playground.relatives.hopfield import Hopfield
from playground.relatives.memories import NO_MEMORIES
from playground.relatives.patterns import BUILT_IN
from playground.relatives.restricted import untrained
from playground.topics.activations.curves import ORIGINALS, Candidate, maxout_of_lines, values_and_slopes
from playground.topics.autodiff.numerical import errors
from playground.topics.autodiff.study import Study, study_text
from playground.topics.autodiff.symbolic import growth
from playground.topics.backprop.walk import trace_example
from playground.topics.bayes.laplace import laplace
from playground.topics.fit.scene import scene_of
from playground.topics.gradients.flow import measure_flow
from playground.topics.gradients.jacobian import sensitivity
from playground.topics.hessian.approximations import outer_product_matrix, sequential_inverse
from playground.topics.hessian.exact import exact_hessian
from playground.topics.hessian.methods import ALPHA
from playground.topics.relatives.bits import digits
from playground.topics.relatives.recall import recall_of
from playground.topics.surface.one_weight import USUAL_SPAN, one_weight
from playground.training.optimizers.table import Training

from ...pages.activations.options import ActivationsOptions
from ...pages.autodiff.options import AutodiffOptions
from ...pages.hessian.options import HessianOptions
from ...pages.relatives.options import RelativesOptions
from ...pages.surface.options import SurfaceOptions
from ...runtime.options import Options, lesson_options

_MOST_SAVED_EXAMPLES = 1_000
_MOST_EXAMPLES = 80
_MOST_EPOCHS = 150
_IMAGES_A_SIDE = 3
_FITTING_STEPS = 25
_SURFACE_POINTS = 31
_PATH_EPOCHS = 30
_CONTOURS = 7
_DRAWS = 6
_BINS = 13
_LEVELS = 5
_CURVE_COLORS = ("positive", "negative", "forward", "backward")
_MOST_UNITS = 6


@dataclass(frozen=True, eq=False)
class Diagram:
    """Units and links. Places are in the unit square, with y up; colors are tokens of the theme."""

    # (x, y, is square)
    units: list[tuple[float, float, bool]]
    # (from, to, color, width from 0 to 1)
    links: list[tuple[int, int, str, float]]
    # Each unit's activity, from −1 to 1.
    activities: Array | None = None


def network_diagram(project: Project, is_stepped: bool = False) -> Diagram:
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


def expression_diagram(study: Study) -> Diagram:
    """Links that lead to the variable to differentiate by have the backward color."""
    graph, layout = study.worked.static.graph, study.worked.static.layout
    drawn, last = list(layout.columns), max(layout.columns.values()) or 1
    units = [
        (column / last, 1 - layout.heights[node, column] / layout.rows, not graph.nodes[node].operands)
        for node, column in layout.columns.items()
    ]
    carrying, links = {graph.variables[study.variable]}, []
    for end, node in enumerate(drawn):
        for operand in graph.nodes[node].operands:
            if operand in carrying:
                carrying.add(node)
            if operand in drawn:
                color = "backward" if operand in carrying else "forward"
                links.append((drawn.index(operand), end, color, 0.4))
    return Diagram(units, links)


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


def _scaled(values: Array) -> Array:
    return values / (float(np.abs(values).max(initial=0)) or 1.0)


def _placed(points: Array, box: Array) -> Array:
    """Map `(2, points)` into the unit square. `box` has a row `(low, high)` for each axis."""
    placed: Array = (points - box[:, :1]) / np.maximum(box[:, 1:] - box[:, :1], 1e-12)
    return placed


def fitted(project: Project) -> Project:
    settings = structs.replace(project.experiment, training=Training("lbfgs"))
    return project.with_settings(settings).train(_FITTING_STEPS)


def _curve(project: Project) -> Array:
    scene = scene_of(project)
    return np.array([scene.axes[0], scene.outputs[0]])


def _other_curves(project: Project, options: Options) -> list[tuple[Array, str]]:
    """What the lesson's page sets beside the fit."""
    page = options.page.name
    if page == "priors":
        drawn = (project.with_initialization(scheme="gaussian", width=1.0, seed=n) for n in range(_DRAWS))
        return [(_curve(each), "peak") for each in drawn]
    if page == "stopping":
        return [(_curve(project.at_epoch(epoch)), "validation") for epoch in range(0, _FITTING_STEPS, 4)]
    if page in ("sweeps", "comparison"):
        architecture = project.experiment.architecture
        smallest = editing.grow_layer(architecture, 1, 1 - architecture.sizes[1])
        return [(_curve(fitted(project.edited(smallest))), "negative")]
    if page == "posterior":
        x = _curve(project)[0]
        found = bands(project, laplace(project), x[:, None])
        return [(np.array([x, (found.mean + side * found.spread)[:, 0]]), "peak") for side in (-2, -1, 1, 2)]
    return []


def fit_picture(project: Project, options: Options) -> Picture:
    dataset, scene = project.dataset, scene_of(project, with_units=options.show_units)
    rows = dataset.rows["training"]
    inputs, targets = dataset.examples.inputs[rows][:, scene.inputs].T, dataset.examples.targets[rows]
    box = dataset.bounds[list(scene.inputs)]
    if len(scene.inputs) == 1:
        low, high = targets[:, 0].min(), targets[:, 0].max()
        box = np.vstack([box, [1.3 * low - 0.3 * high, 1.3 * high - 0.3 * low]])
        points = [(x, y, 1) for x, y in _placed(np.vstack([inputs, targets[:, 0]]), box).T]
        if project.objective.head.is_density:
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


def images_picture(project: Project, seed: int) -> Picture:
    dataset = project.dataset
    assert dataset.image is not None
    chosen = np.random.default_rng(seed).permutation(dataset.examples.inputs)[: _IMAGES_A_SIDE**2]
    tiles = np.pad(chosen.reshape(_IMAGES_A_SIDE, -1, *dataset.image), ((0, 0), (0, 0), (1, 1), (1, 1)))
    return Picture(_scaled(np.block([list(line) for line in tiles]))[::-1], "ink", has_cells=True)


def surface_picture(project: Project, options: Options) -> Picture:
    """The error over the first two weights, with the path of descent if the network has only those two."""
    weights = project.weights
    window = options[SurfaceOptions].window
    box = np.reshape(window, (2, 2)) if window else weights[:2, None] + np.array([-5.0, 5.0])
    grid = np.tile(weights, (_SURFACE_POINTS, _SURFACE_POINTS, 1))
    grid[..., 0], grid[..., 1] = np.meshgrid(*(np.linspace(low, high, _SURFACE_POINTS) for low, high in box))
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


def one_weight_picture(project: Project) -> Picture:
    found = one_weight(project, (), USUAL_SPAN, "training", unobserved)
    box = np.column_stack([found.curve.min(axis=1), found.curve.max(axis=1)]) + np.array([[0, 0], [-1, 0]])
    return Picture(
        lines=[(_placed(found.curve, box), "forward", 1.6), (_placed(found.tangent, box), "backward", 1.6)]
    )


def curvature_picture(project: Project, options: Options) -> Picture:
    page, method = options.page.name, options[HessianOptions].method
    if page == "flow":
        sizes = np.log(measure_flow(project, project.weights).deltas + 1e-12)
        return Picture(bars=_scaled(sizes - sizes.min() + 1), tint="backward")
    if page == "jacobian":
        scene = scene_of(project)
        steepness = sensitivity(project, project.dataset.input_means, scene.inputs, 0).steepness
        return Picture(np.atleast_2d(np.sqrt(_scaled(steepness))), "peak")
    at = (project.objective, project.weights, project.dataset.batches["training"])
    if method == "inverse":
        matrix = sequential_inverse(*at, ALPHA, unobserved)
    else:
        matrix = (outer_product_matrix if method == "outer_product" else exact_hessian)(*at, unobserved)
    if page == "spectrum":
        return Picture(bars=_scaled(np.linalg.eigvalsh(matrix)[::-1].astype(float)))
    matrix = np.diag(np.diag(matrix)) if method == "diagonal" else matrix
    # A few large entries would leave all the others blank.
    deepest = np.quantile(np.abs(matrix), 0.95)
    matrix = _scaled(matrix.clip(-deepest, deepest))
    return Picture((np.sign(matrix) * np.sqrt(np.abs(matrix)))[::-1], has_cells=True)


def weights_picture(project: Project) -> Picture:
    counts = np.histogram(project.weights[project.network.layout.weight_sources >= 0], _BINS)[0]
    return Picture(bars=_scaled(1.0 * counts), tint="peak")


def _overlaid(curves: list[Array]) -> Picture:
    """Several curves on common axes. Each is given by its values at evenly spaced points."""
    low, high = np.nanmin(curves), np.nanmax(curves)
    box = np.array([[0, 1], [1.15 * low - 0.15 * high, 1.15 * high - 0.15 * low]])
    placed = [_placed(np.array([np.linspace(0, 1, len(curve)), curve]), box) for curve in curves]
    return Picture(lines=[(line, color, 1.6) for line, color in zip(placed, cycle(_CURVE_COLORS))])


def activations_picture(options: Options) -> Picture:
    chosen, net_inputs = options[ActivationsOptions], np.linspace(-3, 3, 61)
    if chosen.page == "maxout":
        envelope = maxout_of_lines(chosen.pieces, net_inputs)[0]
        return _overlaid([*envelope.pieces, envelope.values])
    pair = (chosen.approximation, ORIGINALS[chosen.approximation])
    wanted = pair if chosen.page == "approximations" else chosen.chosen
    names = [name for name in wanted if name in ACTIVATIONS]
    found = [values_and_slopes(Candidate(name, getattr(chosen, name, None)), net_inputs) for name in names]
    # A single function comes with its slope.
    return _overlaid(list(found[0]) if len(found) == 1 else [values for values, _ in found])


def derivative_picture(study: Study, options: Options) -> Picture | None:
    if options.page.name == "numerical":
        found = errors(study.worked.walk.tape, study.variable)
        return _overlaid([np.log(each + 1e-16) for each in (found.forward, found.central)])
    if options.page.name == "symbolic":
        levels = islice(growth(study.worked.static.graph, study.variable, study.point), _LEVELS)
        sizes = np.array([level.raw.written_size for level in levels], float)
        return Picture(bars=_scaled(sizes), tint="peak")
    return None


@dataclass(frozen=True, eq=False)
class Sketch:
    """Without a picture, the diagram takes all the room."""

    diagram: Diagram
    picture: Picture | None = None


def _picture(project: Project, options: Options) -> Picture:
    if options.view == "activations":
        return activations_picture(options)
    if options.view == "surface" and options[SurfaceOptions].kind == "weight":
        return one_weight_picture(project)
    if options.view == "surface":
        return surface_picture(project, options)
    if options.view in ("hessian", "gradients"):
        return curvature_picture(project, options)
    if options.view == "regularize" and options.page.name == "sharing":
        return weights_picture(project)
    return fit_picture(project, options)


def _sketch_as_saved(lesson: Lesson) -> Sketch:
    """A user's lesson may hold any data, so only a simple fit is drawn beside its network."""
    try:
        project = lesson.setup(None).project()
    except Refusal:  # Opening the lesson says why.
        project = Project.start(Experiment())
    dataset = project.dataset
    is_simple = len(dataset.input_names) <= 2 and 0 < dataset.training_size <= _MOST_SAVED_EXAMPLES
    return Sketch(network_diagram(project), fit_picture(project, Options()) if is_simple else None)


def _ring(weights: Array, state: Array) -> Diagram:
    """A network in which every unit is linked to every other."""
    angles = 2 * np.pi * np.arange(len(weights)) / len(weights)
    units = [(0.5 + 0.5 * float(np.sin(angle)), 0.5 + 0.45 * float(np.cos(angle)), False) for angle in angles]
    links = [
        (i, j, "positive" if weights[i, j] >= 0 else "negative", float(abs(weights[i, j])))
        for i in range(len(weights))
        for j in range(i)
    ]
    return Diagram(units, links, state)


def boltzmann_sketch(lesson: Lesson) -> Sketch:
    """The first machine in a ring, beside the probabilities of its states, or its weights if it learns."""
    machine = PRESETS["rivals"][1].machine
    weights, probabilities = (
        machine.weights / np.abs(machine.weights).max(),
        np.exp(machine.log_probabilities()),
    )
    is_learning = lesson_options(lesson, Options())[RelativesOptions].boltzmann.topic == "learning"
    cells = weights if is_learning else probabilities.reshape(4, 4) / probabilities.max()
    state = all_states(machine.units)[probabilities.argmax()]
    return Sketch(_ring(weights, state), Picture(cells[::-1], has_cells=True))


def restricted_sketch() -> Sketch:
    """Two layers with no link inside either, beside one of the digits as 0 and 1."""
    bits, visible, hidden = digits(), 5, 3
    weights = untrained(bits.training, hidden, 1).weights[:, :visible]
    units = [
        (x, (n + 0.5) / count, False) for x, count in ((0.0, visible), (1.0, hidden)) for n in range(count)
    ]
    links = [
        (
            i,
            visible + j,
            "positive" if weight >= 0 else "negative",
            float(abs(weight) / np.abs(weights).max()),
        )
        for (j, i), weight in np.ndenumerate(weights)
    ]
    assert bits.image is not None
    picture = Picture(bits.training[0].reshape(bits.image)[::-1], has_cells=True)
    return Sketch(Diagram(units, links, np.zeros(len(units))), picture)


def hopfield_sketch(lesson: Lesson) -> Sketch:
    """The tiny network in a ring, beside the state that the lesson's own setup starts from."""
    recall = recall_of(NO_MEMORIES, lesson_options(lesson, Options())[RelativesOptions].hopfield.cue)
    picture = Picture(recall.start.reshape(recall.shape)[::-1], has_cells=True)
    return Sketch(_ring(Hopfield(BUILT_IN["tiny"]).weights, BUILT_IN["tiny"][0]), picture)


def sketch(lesson: Lesson) -> Sketch:
    if lesson.is_own:
        return _sketch_as_saved(lesson)
    options, experiment = lesson_options(lesson, Options()), lesson.opening
    if options.page.name == "hopfield":
        return hopfield_sketch(lesson)
    if options.page.name in ("boltzmann", "restricted"):
        return boltzmann_sketch(lesson) if options.page.name == "boltzmann" else restricted_sketch()
    autodiff = options[AutodiffOptions]
    if options.view == "autodiff" and not autodiff.network:
        study = study_text(autodiff.text, autodiff.values, autodiff.variable)
        return Sketch(expression_diagram(study), derivative_picture(study, options))
    rows = min(experiment.data.training_rows or _MOST_EXAMPLES, _MOST_EXAMPLES)
    data = structs.replace(experiment.data, training_rows=rows, copies=Copies(), validation=0, test=0)
    project = Project.start(structs.replace(experiment, data=data))
    if options.view == "backprop" and (
        lesson.variants or options.on_batch
    ):  # Such a lesson compares gradients.
        sizes = np.abs(trace_example(project, 0)[0].gradient)
        return Sketch(
            network_diagram(project, is_stepped=True), Picture(bars=_scaled(sizes), tint="backward")
        )
    if options.view in ("backprop", "autodiff"):
        return Sketch(network_diagram(project, is_stepped=True))
    if project.dataset.image:
        return Sketch(network_diagram(project), images_picture(project, zlib.crc32(lesson.id.encode())))
    if project.experiment.architecture.tied:
        return Sketch(network_diagram(project))
    if options.view in ("surface", "hessian", "gradients"):
        project = project.train(min(lesson.epochs, _MOST_EPOCHS))
    elif options.view != "activations":
        project = fitted(project)
    return Sketch(network_diagram(project), _picture(project, options))
