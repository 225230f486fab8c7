"""Changing one weight a little and running the network again. The project's own weights stay as they are."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.network.links import Link
from playground.topics.backprop.choices import LARGEST_NUDGE
from playground.topics.backprop.probing import EPSILON
from playground.topics.backprop.slopes import holders
from playground.topics.backprop.trace import Trace

# The error is drawn at this many nudges, and at fewer in a network with this many multiplications.
_CURVE_POINTS, _FEW_CURVE_POINTS, _LARGE_NETWORK = 41, 11, 50_000


@dataclass(frozen=True, eq=False)
class Nudge:
    size: float
    # How much each activity and output has changed, by layer, and the error.
    changes: dict[int, Array]
    error_change: float
    # The example's error for a range of nudges, `(2, points)`.
    curve: Array
    # The error after a nudge of −ε, 0 and ε, which shows whether it has a corner here.
    nearby: Array

    @property
    def error_per_nudge(self) -> float:
        """ΔE/Δw, which comes ever closer to the gradient as the nudge shrinks."""
        return self.error_change / self.size


def nudge(trace: Trace, link: Link, size: float) -> Nudge:
    """All links that share the weight move together. A frozen weight can be nudged like any other."""
    network, head, example = trace.network, trace.project.objective.head, trace.example
    layout, architecture = network.layout, network.architecture
    points = _CURVE_POINTS if network.multiplications < _LARGE_NETWORK else _FEW_CURVE_POINTS
    sizes = np.r_[-EPSILON, 0.0, EPSILON, size, np.linspace(-LARGEST_NUDGE, LARGEST_NUDGE, points)]
    members = holders(architecture, link)
    is_nudged = np.zeros(len(layout.present))
    is_nudged[[layout.slot(member) for member in members]] = 1

    # One network for each nudge. Only the matrices that hold the weight are copied.
    matrices = [
        matrix + sizes[:, None, None] * own
        if (own := is_nudged[block.slots].reshape(block.shape)).any()
        else np.broadcast_to(matrix, (len(sizes), *block.shape))
        for block, matrix in zip(layout.blocks, trace.tape.matrices, strict=True)
    ]
    if network.mode.batch > 1:  # The example keeps its own column of the masks.
        masks = {layer: mask[:, [trace.column]] for layer, mask in network.mode.masks.items()}
        network = network.in_mode(network.mode._replace(batch=1, masks=masks))
    nodes = network.forward_through(matrices, example.inputs).nodes
    errors = head.error(nodes[-1], example.targets)[:, 0]
    values = {layer: nodes[node] for layer, node in network.activity_node.items()}
    values[architecture.depth] = head.output(nodes[-1])
    # A node that comes before all weights is the same for every nudge, and has no axis for them.
    changes = {
        layer: (each[3] - each[1] if each.ndim == 3 else np.zeros(each.shape))[:, 0]
        for layer, each in values.items()
    }
    return Nudge(size, changes, float(errors[3] - errors[1]), np.array([sizes[4:], errors[4:]]), errors[:3])
