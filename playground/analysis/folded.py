"""What the folded form of a recurrent or graph network shows: its weights, states and read-outs."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from playground.arrays import Array, Indices
from playground.data.dataset import Part
from playground.network.architecture import BIAS
from playground.network.families import Family, MessagePassing, Shared, copies
from playground.project import Project

# Lines in the plot of the read-outs.
MOST_COURSES = 60
_LAYOUT_ITERATIONS = 60


@dataclass(frozen=True)
class Courses:
    """What the output would say if it read the state after each step or round, the starting state first."""

    part: Part
    # One entry for each output of each example.
    rows: Indices
    outputs: Indices
    targets: Array
    # `(entries, steps + 1)`
    read_outs: Array


def shared_weights(project: Project, family: Family) -> dict[Shared, float]:
    layout = project.network.layout
    slots = layout.spread(project.weights)
    return {shared: float(slots[layout.slot(links[0])]) for shared, links in copies(family).items()}


def states(project: Project, family: Family, rows: Array) -> Array:
    """`(steps + 1, units, examples)`. A recurrence starts from 0, and a graph's nodes from their inputs."""
    network = project.network
    with np.errstate(all="ignore"):
        nodes = network.forward(project.weights, project.dataset.network_inputs(rows)).nodes
    inputs, *hidden = (nodes[node] for node in network.activity_node.values())
    return np.nan_to_num(
        [inputs if isinstance(family, MessagePassing) else np.zeros_like(hidden[0]), *hidden]
    )


def read_outs(project: Project, family: Family, rows: Array) -> Array:
    """The output layer applied to every state, `(steps + 1, outputs, examples)`. The last is the output."""
    layout, depth = project.network.layout, project.network.architecture.depth
    matrices = layout.matrices(project.weights)
    weights, bias = (matrices[layout.block_number[depth, source]] for source in (depth - 1, BIAS))
    with np.errstate(all="ignore"):
        outputs: Array = project.objective.head.output(weights @ states(project, family, rows) + bias)
    return np.nan_to_num(outputs)


def courses(project: Project, family: Family) -> Courses:
    """Of the first validation examples, or without those the first training examples."""
    dataset, outputs = project.dataset, project.network.architecture.outputs
    part: Part = "validation" if "validation" in dataset.rows else "training"
    rows = dataset.rows[part][: MOST_COURSES // outputs]
    values = read_outs(project, family, dataset.examples.inputs[rows]).T
    return Courses(
        part,
        np.repeat(rows, outputs),
        np.tile(np.arange(outputs), len(rows)),
        dataset.examples.targets[rows].ravel(),
        values.reshape(len(rows) * outputs, -1),
    )


@lru_cache(maxsize=4)
def node_places(family: MessagePassing) -> Array:
    """`(nodes, 2)` in the unit square, about as far apart as they are along the edges (stress majorization)."""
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
