"""Where the net inputs of a hidden layer fall on its activation function (NNDL 4.1, 4.6.2)."""

import math
from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.network import Network
from playground.network.operations import Activate, Tape
from playground.project import Project
from playground.topics.activations.curves import Candidate, Envelope, traits, values_and_slopes
from playground.topics.gradients.flow import SATURATED_SLOPE, flow_examples, flow_network
from playground.topics.grids import evenly, grid_rows

BINS = 60
MOST_DOTS = 400
MOST_CURVES = 12
# The percentiles that are shown of each unit's net inputs.
PERCENTILES = (0, 25, 50, 75, 100)
_LEAST_REACH = 3.0
_LARGEST = 1e100
_CURVE_POINTS = 601


def candidate_of(architecture: Architecture, layer: int) -> Candidate:
    found = architecture.layer(layer)
    return Candidate(found.activation, found.parameter, max(found.pieces, 2))


@dataclass(frozen=True, eq=False)
class NetInputs:
    """The net inputs of a layer's units on the training examples. A maxout unit has one for each piece.

    They are what the activation receives, so in a normalized layer they are normalized.
    """

    layer: int
    examples: int
    # The function over `grid`, (curves, points). Each learned parameter gives a curve; maxout has none.
    grid: Array
    curves: Array
    slopes: Array
    # (3, dots): some net inputs, their units' activities, and 1 where the function is flat.
    dots: Array
    edges: Array
    # (2, bins): the shares of all net inputs where the function is steep, and where it is flat.
    shares: Array
    # (units or maps, PERCENTILES)
    spreads: Array
    flat_by_unit: Array
    # The middle 90 % of the net inputs lie between these.
    bulk: tuple[float, float]
    mean_activity: float
    # In a normalized layer: the share of all net inputs in each bin before they are normalized.
    shares_before: Array | None

    @property
    def flat_share(self) -> float:
        return float(self.flat_by_unit.mean())


def _round_reach(largest: float) -> float:
    """Rounds up to one of a few values, so that the axes seldom move while the network trains."""
    power = 10.0 ** math.floor(math.log10(max(largest, _LEAST_REACH)))
    return next(power * f for f in (1, 1.5, 3, 4.5, 6, 10) if power * f >= max(largest, _LEAST_REACH))


def _forward(network: Network, weights: Array, inputs: Array, layer: int) -> tuple[Tape, Array, Array]:
    tape = network.forward(weights, inputs)
    net_inputs, activities = (
        tape.nodes[network.nonlinearity[layer].source],
        tape.nodes[network.function_node[layer]],
    )
    sums = tape.nodes[network.net_input_node[layer]]
    if not all(np.abs(each).max() < _LARGEST for each in (sums, net_inputs, activities)):
        raise Refusal("With these weights the net inputs are too large to draw. Rewind, or draw new weights.")
    return tape, net_inputs, activities


def _curves(name: str, parameters: Array, grid: Array) -> tuple[Array, Array]:
    distinct = np.unique(parameters)
    shown = distinct[evenly(len(distinct), MOST_CURVES)]
    curves, slopes = zip(*(values_and_slopes(Candidate(name, float(p)), grid) for p in shown), strict=True)
    return np.array(curves), np.array(slopes)


def net_inputs_of(project: Project, layer: int) -> NetInputs:
    """Flat means a slope below 5 % of the function's steepest, or for maxout a piece that does not win."""
    architecture, batch = project.network.architecture, flow_examples(project)
    settings, operation = architecture.layer(layer), project.network.nonlinearity[layer]
    tape, net_inputs, activities = _forward(flow_network(project), project.weights, batch.inputs, layer)
    sums = tape.nodes[project.network.net_input_node[layer]]
    reach = _round_reach(float(max(np.abs(net_inputs).max(), np.abs(sums).max())))
    grid, edges = (np.linspace(-reach, reach, count) for count in (_CURVE_POINTS, BINS + 1))
    if isinstance(operation, Activate):
        curves, slopes = _curves(settings.activation, np.asarray(operation.parameter(tape)), grid)
        steepest = traits(candidate_of(architecture, layer)).steepest
    else:
        curves, slopes, steepest = np.empty((0, len(grid))), np.empty((0, len(grid))), 1.0
    sizes = np.abs(operation.slope(tape, activities))
    is_flat = (sizes < SATURATED_SLOPE * steepest) | (sizes == 0)

    width = architecture.width(layer)

    def by_unit(rows: Array) -> Array:
        return rows.reshape(settings.pieces, width, -1).swapaxes(0, 1).reshape(width, -1)

    # The same sample is taken at every epoch, so that the dots move and do not flicker.
    some = np.random.default_rng(0).choice(net_inputs.size, min(net_inputs.size, MOST_DOTS), replace=False)
    counts = [np.histogram(net_inputs[where], BINS, (-reach, reach))[0] for where in (~is_flat, is_flat)]
    low, high = np.percentile(net_inputs, (5, 95))
    return NetInputs(
        layer,
        batch.size,
        grid,
        curves,
        slopes,
        np.array([net_inputs.flat[some], activities.flat[some % activities.size], is_flat.flat[some]]),
        edges,
        np.array(counts) / net_inputs.size,
        np.percentile(by_unit(net_inputs), PERCENTILES, axis=1).T,
        by_unit(is_flat).mean(axis=1),
        (float(low), float(high)),
        float(activities.mean()),
        np.histogram(sums, edges)[0] / sums.size if settings.norm else None,
    )


def maxout_unit(project: Project, layer: int, unit: int, along: int) -> Envelope:
    """A maxout unit along one input, with the other inputs held at their training means."""
    dataset, pieces = project.dataset, project.network.architecture.layer(layer).pieces
    low, high = dataset.bounds[along]
    rows = grid_rows(dataset.input_means, [along], [np.linspace(low, high, _CURVE_POINTS // 2 + 1)])
    _, net_inputs, _ = _forward(project.network, project.weights, dataset.network_inputs(rows), layer)
    return Envelope.of(rows[:, along], net_inputs.reshape(pieces, -1, len(rows))[:, unit])
