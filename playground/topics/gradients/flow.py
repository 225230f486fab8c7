"""How much gradient reaches each layer, and which units let none through (NNDL 4.6.2)."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.network.links import Unit
from playground.network.mode import Mode
from playground.network.network import Network
from playground.network.operations import Activate
from playground.progress import Progress
from playground.project import Project
from playground.topics.trends import Trend, trend
from playground.training.objective import Objective

MOST_EXAMPLES = 2_000
# A unit is saturated if on this share of the examples its slope is below this share of its steepest.
SATURATED_EXAMPLES, SATURATED_SLOPE = 0.9, 0.05
# The deltas vanish if those of the first layer are below this share of those of the last.
VANISHING_SHARE = 1e-3


@dataclass(frozen=True, eq=False)
class Flow:
    # The layers that have weights.
    layers: list[int]
    # For each layer, the root mean square of the examples' deltas, and of the mean error's gradient.
    deltas: Array
    gradients: Array
    # A dead unit has slope 0 on every example.
    dead: frozenset[Unit]
    saturated: frozenset[Unit]

    @property
    def is_vanishing(self) -> bool:
        return bool(self.deltas[0] < VANISHING_SHARE * self.deltas[-1])


def flow_examples(project: Project) -> Batch:
    batch = project.dataset.batches["training"]
    every = -(-batch.size // min(MOST_EXAMPLES, 4 * project.network.examples_per_pass))
    return batch.take(slice(None, None, every))


def flow_network(project: Project) -> Network:
    """All units take part, and batch normalization works as in training, with `flow_examples` as its batch.

    Before training the running statistics normalize nothing, so they would hide its effect.
    """
    network = project.network
    if not network.batch_norms:
        return network
    return network.in_mode(Mode(project.run.statistics, flow_examples(project).size))


def _root_mean_square(values: Array) -> float:
    """Scales the values first, since squaring a vanishing or exploding gradient can under- or overflow."""
    largest = float(np.abs(values).max(initial=0.0))
    return largest * float(np.sqrt(np.mean((values / largest) ** 2))) if largest else 0.0


def measure_flow(project: Project, weights: Array) -> Flow:
    network, batch = flow_network(project), flow_examples(project)
    _, tape = Objective(network, project.objective.head).backpropagate(weights, batch)
    layout = network.layout
    by_slot = network.slot_gradients(tape) / batch.size
    deltas, gradients = [], []
    layers = [n for n in network.net_input_node if network.architecture.layer(n).has_weights]
    for layer in layers:
        blocks = [block.slots for block in layout.blocks if block.layer == layer and block.source >= 0]
        deltas.append(_root_mean_square(tape.adjoints[network.net_input_node[layer]]))
        of_links = np.concatenate([by_slot[part][layout.present[part]] for part in blocks])
        gradients.append(_root_mean_square(of_links))
    dead, saturated = set[Unit](), set[Unit]()
    for layer, operation in network.nonlinearity.items():
        if isinstance(operation, Activate):
            slopes = np.abs(operation.slope(tape, tape.nodes[network.function_node[layer]]))
            probe, parameter = np.linspace(-3, 3, 61)[None], operation.parameter(tape)
            function = operation.activation
            probed = function.slope(probe, function.value(probe, parameter), parameter)
            steepest = np.abs(probed).max(axis=1, keepdims=True)
            is_flat = (slopes < SATURATED_SLOPE * steepest).mean(axis=1) >= SATURATED_EXAMPLES
            is_dead = ~slopes.any(axis=1)
            dead |= {(layer, int(unit)) for unit in np.flatnonzero(is_dead)}
            saturated |= {(layer, int(unit)) for unit in np.flatnonzero(is_flat & ~is_dead)}
    return Flow(layers, np.array(deltas), np.array(gradients), frozenset(dead), frozenset(saturated))


def flow_trend(project: Project, progress: Progress, earlier: Trend[Flow] | None = None) -> Trend[Flow]:
    return trend(project, lambda record: measure_flow(project, record.weights), progress, earlier)
