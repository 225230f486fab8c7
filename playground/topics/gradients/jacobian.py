"""How the outputs change with the inputs (PRML 5.3.4), in the user's units."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Point
from playground.messages import Refusal
from playground.project import Project
from playground.topics.backprop.chosen_example import example_of
from playground.topics.grids import grid_rows

_MAP_POINTS = 61
_RELATIVE_STEP = 1e-6


def jacobians(project: Project, rows: Array, outputs: list[int]) -> Array:
    """The Jacobian at each row, `(examples, outputs, inputs)`, by one backprop for each output."""
    network, dataset, head = project.network, project.dataset, project.objective.head
    tape = network.forward(project.weights, dataset.network_inputs(rows))
    activities = head.output(tape.nodes[-1])
    seeds = np.eye(len(dataset.output_names))[outputs, :, None]
    deltas = np.broadcast_to(head.pull_back_prediction(activities, seeds), (len(outputs), *activities.shape))
    by_feature = network.input_adjoint(tape, deltas)
    scaled = dataset.input_scaling.apply(rows).T
    result = np.zeros((len(outputs), *scaled.shape))
    for feature, adjoint in zip(dataset.features, np.moveaxis(by_feature, 1, 0), strict=True):
        for index, slope in zip(feature.inputs, feature.slopes(scaled, dataset.feature_bounds), strict=True):
            result[:, index] += adjoint * slope
    scales = dataset.target_scaling.scale[outputs, None] / dataset.input_scaling.scale
    return np.moveaxis(result, 2, 0) * scales


def jacobian_at(project: Project, inputs: Array) -> Array:
    """The Jacobian of all outputs at one example, `(outputs, inputs)`."""
    matrix: Array = jacobians(project, inputs[None], list(range(len(project.dataset.output_names))))[0]
    return matrix


@dataclass(frozen=True, eq=False)
class Sensitivity:
    inputs: Array
    # [output, input] at the example, by backprop and by central differences.
    matrix: Array
    differences: Array
    # The length of one output's gradient over the inputs that vary: `(x,)` or `(y, x)`.
    varying: tuple[int, ...]
    axes: tuple[Array, ...]
    steepness: Array

    @property
    def largest_gap(self) -> float:
        return float(np.abs(self.matrix - self.differences).max())


def sensitivity(project: Project, inputs: Array, varying: tuple[int, ...], output: int) -> Sensitivity:
    bounds = project.dataset.bounds
    with np.errstate(all="ignore"):
        matrix = jacobian_at(project, inputs)
        # Far from 0 the floats lie far apart, and a step below their spacing would change nothing.
        steps = np.maximum(_RELATIVE_STEP * np.ptp(bounds, axis=1), np.spacing(np.abs(inputs)))
        ahead, behind = inputs + np.diag(steps), inputs - np.diag(steps)
        rises = project.network_prediction(ahead) - project.network_prediction(behind)
        differences = rises.T / np.diag(ahead - behind)
        points = _MAP_POINTS if len(varying) == 2 else 4 * _MAP_POINTS
        axes = tuple(np.linspace(low, high, points) for low, high in bounds[list(varying)])
        rows = grid_rows(inputs, varying, axes)
        steepness = np.linalg.norm(jacobians(project, rows, [output])[:, 0, list(varying)], axis=1)
    if not all(np.isfinite(array).all() for array in (matrix, differences, steepness)):
        raise Refusal("With this example the numbers grow too large to compute.")
    return Sensitivity(inputs, matrix, differences, varying, axes, steepness.reshape([points] * len(varying)))


def sensitivity_at(project: Project, example: int | Point, axes: tuple[int, ...], output: int) -> Sensitivity:
    return sensitivity(project, example_of(project, example)[0], axes, output)
