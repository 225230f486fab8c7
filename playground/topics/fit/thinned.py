"""The thinned networks that dropout trains: the one of the next update, and what a sample of them predicts.

A mask picks one thinned network out of the whole one. The whole network stands in for the mean of them all.
That is exact if only linear functions follow the dropout, and otherwise an approximation.
"""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.network.mode import Mode
from playground.project import Project
from playground.topics.fit.scene import Scene, boundary_of
from playground.topics.grids import evenly, grid_rows, level_line
from playground.training.updates import Updater

THINNED_NETWORKS = 20
# The grid gets coarser until all the thinned networks together take about this many multiplications.
_MOST_MULTIPLICATIONS = 200_000_000
_MOST_MAP_POINTS, _FEWEST_POINTS = 41, 11


@dataclass(frozen=True)
class Thinned:
    """Curves over one input, or boundaries over two. Each is `(2, points)`, with NaN between its pieces."""

    lines: tuple[Array, ...]
    # The line of their mean prediction.
    mean: Array
    # A regression over two inputs has no boundary. Then all lines are contours at this level, and the whole
    # network's is given too.
    level: float | None = None
    whole: Array | None = None


def dropped_in_next_update(project: Project) -> dict[int, Array]:
    """By layer, 1 for each unit that the next update drops for the first example of its batch."""
    if not project.network.dropouts or not project.dataset.has_examples or project.obstacle:
        return {}
    settings, run, examples = project.experiment.training, project.run, project.dataset.training_size
    size = settings.batch_size(examples)
    position = 0 if size == examples else run.position
    updater = Updater(project.objective, settings, project.experiment.initialization.seed, run.epoch)
    network = updater.objective_for(position, min(size, examples - position), run.statistics).network
    return {layer: 1 - mask[:, 0] for layer, mask in network.mode.masks.items()}


@np.errstate(all="ignore")
def thinned_predictions(project: Project, rows: Array) -> Array:
    """`(networks, outputs, rows)`, in the user's units. Each network keeps its mask for all rows.

    The masks follow from the project's seed alone, so the same networks can be watched as they learn.
    """
    network, dataset, head = project.network, project.dataset, project.objective.head
    masks = network.drawn_masks([project.experiment.initialization.seed, 2], THINNED_NETWORKS)
    inputs, predictions = dataset.network_inputs(rows), []
    for column in range(THINNED_NETWORKS):
        own = {layer: mask[:, [column]] for layer, mask in masks.items()}
        outputs = network.in_mode(Mode(network.mode.statistics, 0, own)).net_outputs(project.weights, inputs)
        predictions.append(dataset.target_scaling.undo(head.prediction(head.output(outputs)).T).T)
    return np.array(predictions)


def thinned_of(project: Project, scene: Scene, output: int) -> Thinned | None:
    """Over the inputs that vary in the scene. None without dropout, and for images."""
    if not project.network.dropouts or scene.anchor is None:
        return None
    is_map, dataset = len(scene.axes) == 2, project.dataset
    affordable = _MOST_MULTIPLICATIONS / (THINNED_NETWORKS * project.network.multiplications)
    points = max(int(min(affordable**0.5, _MOST_MAP_POINTS) if is_map else affordable), _FEWEST_POINTS)
    axes = tuple(axis[evenly(len(axis), points)] for axis in scene.axes)
    predictions = thinned_predictions(project, grid_rows(scene.anchor, scene.inputs, axes))
    predictions = predictions.reshape(*predictions.shape[:2], *map(len, axes))
    level = sum(scene.color_range) / 2 if is_map and dataset.task == "regression" else None

    def line_of(values: Array) -> Array:
        if not is_map:
            return np.array([axes[0], values[output]])
        if level is None:
            return boundary_of(dataset, axes, values - 0.5, output)
        return level_line(axes, values[output], level)

    whole = None if level is None else level_line(scene.axes, scene.outputs[output], level)
    return Thinned(tuple(map(line_of, predictions)), line_of(predictions.mean(axis=0)), level, whole)
