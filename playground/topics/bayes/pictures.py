"""What a posterior predicts along one input, over two, or for one image (PRML 5.7.1, 5.7.3)."""

from dataclasses import dataclass, replace

import numpy as np

from playground.arrays import Array, Indices
from playground.data.dataset import Dataset, Part
from playground.messages import Refusal
from playground.posterior.gaussian import Posterior
from playground.posterior.predictive import Bands, bands, drawn_functions, moderated, moderated_log_loss
from playground.progress import Progress, unobserved
from playground.project import Project
from playground.topics.fit.scene import Scene, scene_of, varying_inputs
from playground.topics.grids import fixed_sample, grid_rows, joined, level_line

# In place of an input's number: the examples themselves, in the order of their predictions.
EXAMPLES = -1
DRAWS = 12
# The probabilities at which PRML figure 5.23 draws its contours.
LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)
MOST_SCORED = 2_000
# A picture goes on for this share of the training inputs' range on either side.
_BEYOND = 0.6
_CURVE_POINTS, _MAP_POINTS, _MOST_SORTED = 241, 51, 120
_MOST_WEIGHTS_FOR_FINE_MAP = 300


@dataclass(frozen=True, eq=False)
class Slice:
    """A regression along one input, with the others at their means; or along `EXAMPLES`."""

    project: Project
    along: int
    x: Array
    # The inputs at each x, and along `EXAMPLES` their rows in the data.
    inputs: Array
    rows: Indices | None
    bands: Bands


@dataclass(frozen=True, eq=False)
class SpreadMap:
    project: Project
    inputs: tuple[int, ...]
    axes: tuple[Array, ...]
    # One entry for each point of the map, row by row.
    bands: Bands


@dataclass(frozen=True, eq=False)
class Probabilities:
    scene: Scene
    # A map's contours, by level. With many classes they follow the likeliest class's probability.
    contours: dict[float, Array]


@dataclass(frozen=True, eq=False)
class Moderation:
    project: Project
    output: int
    plain: Probabilities
    moderated: Probabilities


@dataclass(frozen=True)
class LogLosses:
    """Means, in nats, over `count` examples of the part."""

    part: Part
    count: int
    plain: float
    moderated: float


def require_computable(*arrays: Array) -> None:
    if not all(np.isfinite(each).all() for each in arrays):
        raise Refusal("With these weights the predictions are too large to compute.")


def held_out(dataset: Dataset) -> Part:
    """The test rows are for the end, so they serve only where there are no validation rows."""
    return "validation" if "validation" in dataset.rows else "test" if "test" in dataset.rows else "training"


def _wide_axis(dataset: Dataset, along: int, points: int) -> Array:
    seen, (low, high) = dataset.examples.inputs[dataset.rows["training"], along], dataset.bounds[along]
    margin = _BEYOND * np.ptp(seen)
    return np.linspace(min(seen.min() - margin, low), max(seen.max() + margin, high), points)


def likeliest_lines(axes: tuple[Array, ...], probabilities: Array, level: float) -> Array:
    """Where the likeliest class has this probability.

    From 0.5 up these are each class's own lines. The maximum has a crease along every boundary, which a grid
    breaks into a string of beads.
    """
    if level < 0.5:
        return level_line(axes, probabilities.max(axis=0), level)
    return joined(level_line(axes, values, level) for values in probabilities)


def sliceable(dataset: Dataset) -> list[int]:
    """What a slice can go along; the first is the usual choice."""
    return [*([] if dataset.examples.image else dataset.numeric_inputs), EXAMPLES]


def slice_of(
    project: Project, posterior: Posterior, along: int = 0, output: int = 0, progress: Progress = unobserved
) -> Slice:
    dataset, rows = project.dataset, None
    along = along if along in sliceable(dataset) else sliceable(dataset)[0]
    if along == EXAMPLES:
        rows = fixed_sample(dataset.rows[held_out(dataset)], _MOST_SORTED)
        rows = rows[project.network_prediction(dataset.examples.inputs[rows])[:, output].argsort()]
        x, inputs = np.arange(1.0, len(rows) + 1), dataset.examples.inputs[rows]
    else:
        x = _wide_axis(dataset, along, _CURVE_POINTS)
        inputs = grid_rows(dataset.input_means, (along,), (x,))
    found = bands(project, posterior, inputs, progress)
    require_computable(found.mean, found.spread)
    return Slice(project, along, x, inputs, rows, found)


def functions_along(cut: Slice, posterior: Posterior, seed: int, linearized: bool) -> Array:
    """Functions drawn from the posterior along the slice, `(DRAWS, points, targets)`."""
    drawn = drawn_functions(cut.project, posterior, cut.inputs, DRAWS, seed, linearized)
    require_computable(drawn)
    return drawn


def has_spread_map(dataset: Dataset) -> bool:
    return len(dataset.input_names) > 1 and not dataset.examples.image


def spread_map(
    project: Project,
    posterior: Posterior,
    plane: tuple[int, int] | None = None,
    progress: Progress = unobserved,
) -> SpreadMap:
    dataset = project.dataset
    if not has_spread_map(dataset):
        raise Refusal("A map of the spread needs two or more inputs that are not the pixels of an image.")
    inputs = varying_inputs(dataset, plane)
    axes = tuple(_wide_axis(dataset, along, _MAP_POINTS) for along in inputs)
    found = bands(project, posterior, grid_rows(dataset.input_means, inputs, axes), progress)
    require_computable(found.mean, found.spread)
    return SpreadMap(project, inputs, axes, found)


def _probabilities(project: Project, scene: Scene, output: int) -> Probabilities:
    require_computable(scene.outputs)
    if len(scene.axes) < 2:
        return Probabilities(scene, {})
    if project.dataset.task == "multiclass":
        lines = {level: likeliest_lines(scene.axes, scene.outputs, level) for level in LEVELS}
    else:
        lines = {level: level_line(scene.axes, scene.outputs[output], level) for level in LEVELS}
    return Probabilities(replace(scene, boundary=None), lines)


def moderation(
    project: Project,
    posterior: Posterior,
    plane: tuple[int, int] | None = None,
    output: int = 0,
    image: Array | None = None,
    progress: Progress = unobserved,
) -> Moderation:
    """Class probabilities before and after averaging over the posterior; for images, at `image`."""
    dataset = project.dataset
    scene = replace(scene_of(project, plane, image, output), unit_maps=[])
    is_slow = dataset.task == "multiclass" or project.weights.size > _MOST_WEIGHTS_FOR_FINE_MAP
    if len(scene.axes) == 2 and (is_slow or posterior.method != "laplace"):
        axes = tuple(axis[::2] for axis in scene.axes)
        scene = replace(scene, axes=axes, outputs=scene.outputs[:, ::2, ::2])
    rows = grid_rows(dataset.input_means if scene.pixels is None else scene.pixels, scene.inputs, scene.axes)
    averaged = moderated(project, posterior, rows, progress).T.reshape(scene.outputs.shape)
    plain, after = (_probabilities(project, s, output) for s in (scene, replace(scene, outputs=averaged)))
    return Moderation(project, output, plain, after)


def log_losses(project: Project, posterior: Posterior, progress: Progress = unobserved) -> LogLosses:
    dataset = project.dataset
    part = held_out(dataset)
    rows = fixed_sample(dataset.rows[part], MOST_SCORED)
    inputs, targets = dataset.examples.inputs[rows], dataset.examples.targets[rows]
    plain = float(project.objective.error(project.weights, dataset.batch(inputs, targets)))
    after = moderated_log_loss(project, posterior, inputs, targets, progress)
    require_computable(np.array([plain, after]))
    return LogLosses(part, len(rows), plain, after)
