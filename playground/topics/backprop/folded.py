"""The weights, states and read-outs of a recurrent or graph network, drawn folded (NNDL 4.2.2, 4.2.3)."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from playground.arrays import Array, Indices
from playground.data.dataset import Part, Point
from playground.network.families import Family, MessagePassing, Shared, copies, originals
from playground.network.links import BIAS
from playground.project import Project
from playground.topics.backprop.chosen_example import example_of
from playground.topics.backprop.stops import Phase, Stop, link_stop

if TYPE_CHECKING:
    from playground.topics.backprop.walk import Walk

# The most lines in the plot of the read-outs.
MOST_COURSES = 60
_LAYOUT_ITERATIONS = 60


@dataclass(frozen=True)
class Courses:
    """What the output would say if it read the state after each step or round, the starting state first."""

    # One entry for each output of each example.
    rows: Indices
    outputs: Indices
    targets: Array
    # `(entries, steps + 1)`
    read_outs: Array


@dataclass(frozen=True)
class Moment:
    """The folded form for one example, at one layer of the unrolled network."""

    weights: dict[Shared, float]
    layer: int
    is_output: bool
    # The values of the units or nodes computed so far, and the same brought into −1…1 for drawing.
    values: dict[int, float]
    shades: dict[int, float]
    # Of a graph with labels: the nodes whose input is on, and those that are labeled wrongly.
    marked: set[int]
    wrong: set[int]
    # In the Backprop view: the summed gradients found so far, and the weights of the current stop.
    gradients: dict[Shared, float] = field(default_factory=dict)
    worked_on: set[Shared] = field(default_factory=set)


def _moment(
    project: Project, family: Family, slots: Array, example: tuple[Array, Array], layer: int, values: Array
) -> Moment:
    """`values` are NaN where they have not been computed yet."""
    (inputs, targets), network = example, project.network
    weights = {
        shared: float(slots[network.layout.slot(links[0])]) for shared, links in copies(family).items()
    }
    known = {unit: float(value) for unit, value in enumerate(values) if np.isfinite(value)}
    is_output = layer == network.architecture.depth
    has_labels = isinstance(family, MessagePassing) and project.dataset.task == "multilabel"
    is_probability = is_output and project.dataset.task != "regression"
    shades = np.clip(2 * values - 1 if is_probability else values, -1, 1)
    return Moment(
        weights,
        layer,
        is_output,
        known,
        {unit: float(shades[unit]) for unit in known},
        {unit for unit, value in enumerate(inputs) if has_labels and value > 0.5},
        {n for n in known if has_labels and is_output and (known[n] > 0.5) != (targets[n] > 0.5)},
    )


def _last_shown_layer(family: Family) -> int:
    """A graph's nodes have outputs of their own, so its output layer is shown too. A cell's units do not."""
    return family.rounds + 1 if isinstance(family, MessagePassing) else family.steps


def example_moment(project: Project, family: Family, example: int | Point) -> Moment:
    inputs, targets, _ = example_of(project, example)
    values = (read_outs if isinstance(family, MessagePassing) else states)(project, family, inputs[None])
    slots = project.network.layout.spread(project.weights)
    return _moment(project, family, slots, (inputs, targets), _last_shown_layer(family), values[-1, :, 0])


def walk_moment(walk: "Walk", family: Family) -> Moment:
    """The folded form at the walk's stop. It shows no number that the walk has not yet reached."""
    trace, stop, last = walk.trace, walk.stop, _last_shown_layer(family)
    after, is_graph = stop.phase == Phase.AFTER, isinstance(family, MessagePassing)
    is_in_layer = stop.phase not in (Phase.ERROR, Phase.AFTER) and stop.layer >= 0
    layer = max(min(stop.layer, last), 0 if is_graph else 1) if is_in_layer else last
    values = np.full(family.sizes[layer], np.nan)
    for unit in range(len(values)):
        if not layer or stop.has_reached(Stop(Phase.FORWARD, layer, unit)):
            values[unit] = trace.activity((layer, unit), after)
    example = trace.inputs, trace.raw_targets
    moment = _moment(trace.project, family, trace.slots(after), example, layer, values)
    for shared, links in copies(family).items():
        is_reached = any(stop.has_reached(link_stop(trace.network, Phase.GRADIENT, link)) for link in links)
        if is_reached and not after and (gradient := trace.gradient_sum(links[0])):
            moment.gradients[shared] = gradient.total
    moment.worked_on.update(originals(family)[link] for link in walk.links if link in originals(family))
    return moment


def states(project: Project, family: Family, rows: Array) -> Array:
    """`(steps + 1, units, examples)`. A recurrence starts from 0, and a graph's nodes from their inputs."""
    network = project.network
    with np.errstate(all="ignore"):
        nodes = network.forward(project.weights, project.dataset.network_inputs(rows)).nodes
    inputs, *hidden = (nodes[node] for node in network.activity_node.values())
    start = inputs if isinstance(family, MessagePassing) else np.zeros_like(hidden[0])
    return np.nan_to_num([start, *hidden])


def read_outs(project: Project, family: Family, rows: Array) -> Array:
    """The output layer applied to every state, `(steps + 1, outputs, examples)`. The last is the output."""
    layout, depth = project.network.layout, project.network.architecture.depth
    matrices = layout.matrices(project.weights)
    weights, bias = (matrices[layout.block_number[depth, source]] for source in (depth - 1, BIAS))
    with np.errstate(all="ignore"):
        outputs: Array = project.objective.head.output(weights @ states(project, family, rows) + bias)
    return np.nan_to_num(outputs)


def courses(project: Project, family: Family) -> Courses:
    """The read-outs for the first validation examples, or for training examples if there are none."""
    dataset, outputs = project.dataset, project.network.architecture.outputs
    part: Part = "validation" if "validation" in dataset.rows else "training"
    rows = dataset.rows[part][: MOST_COURSES // outputs]
    values = read_outs(project, family, dataset.examples.inputs[rows]).T
    return Courses(
        np.repeat(rows, outputs),
        np.tile(np.arange(outputs), len(rows)),
        dataset.examples.targets[rows].ravel(),
        values.reshape(len(rows) * outputs, -1),
    )


@lru_cache(maxsize=4)
def node_places(family: MessagePassing) -> Array:
    """`(nodes, 2)` in the unit square, about as far apart as along the edges (stress majorization)."""
    count = family.nodes
    hops = np.where(np.eye(count), 0.0, count)
    for one, other in family.edges:
        hops[one, other] = hops[other, one] = 1
    for via in range(count):
        hops = np.minimum(hops, hops[:, [via]] + hops[via])
    angles = np.pi * np.arange(count) / (count - 1)
    places = -np.column_stack([np.cos(angles), np.sin(angles)])
    for _ in range(_LAYOUT_ITERATIONS):
        offsets = places[:, None] - places
        lengths = np.maximum(np.linalg.norm(offsets, axis=2), 1e-9)
        places = ((hops / lengths)[..., None] * offsets).mean(axis=1)
    # The longest side goes across, with the first node on the left.
    places = places @ np.linalg.svd(places)[2].T
    places *= np.where(places[0] > 0, -1, 1)
    spans = np.ptp(places, axis=0)
    is_flat = spans < 0.01 * spans.max()
    return np.where(is_flat, 0.5, (places - places.min(axis=0)) / np.maximum(spans, 1e-9))
