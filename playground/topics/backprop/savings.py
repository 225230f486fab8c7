"""How many multiplications the deltas save (PRML 5.3.3).

What is counted is each multiplication of two slopes that it takes to find the gradients of all trained
weights, for one example. A product of n slopes takes n − 1. Additions, the forward pass and the slopes
themselves are the same either way, and are not counted.
"""

from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.network.layout import Block
from playground.network.maps import OUTSIDE
from playground.topics.backprop.slopes import Slopes


class LayerCost(NamedTuple):
    layer: int
    # The trained links into the layer, its biases included, and the paths that start at them.
    links: float
    paths: float
    # The multiplications for the layer's deltas, and for its gradients.
    for_deltas: float
    for_gradients: float

    @property
    def multiplications(self) -> float:
        return self.for_deltas + self.for_gradients


def _trained_links(slopes: Slopes, block: Block) -> Array:
    """How many trained links of a block lead into each row."""
    is_trained = 1.0 * slopes.network.layout.free[block.slots].reshape(block.shape)
    is_inside = (
        block.windows.patches != OUTSIDE if block.windows else np.ones((block.shape[1], block.positions))
    )
    return (is_trained @ is_inside).ravel()


def _for_deltas(slopes: Slopes, layer: int, known: int) -> float:
    """One for each edge that leaves one of the layer's nodes and leads on to the error."""
    if layer == slopes.depth:
        return float(slopes.architecture.outputs if slopes.output_slopes else 0)
    total, paths = 0.0, slopes.onward(known).paths
    for edges in (edges for edges in slopes.edges if slopes.layer_of[edges.start] == layer):
        edges.add_back(np.sign(paths[edges.end]), counts := np.zeros(len(paths[edges.start])))
        total += float(counts.sum())
    return total


def costs(slopes: Slopes, known: int) -> list[LayerCost]:
    """The cost of each layer if the deltas of layer `known` and later ones are worked out once, and kept.

    With `known` beyond the output layer every path is multiplied out by itself. With 1, this is backprop.
    """
    network, onward, whole = slopes.network, slopes.onward(known), slopes.onward(slopes.depth + 1)
    layers = []
    for layer in range(network.layout.blocks[0].layer, slopes.depth + 1):
        links = paths = for_gradients = 0.0
        for block in (block for block in network.layout.blocks if block.layer == layer):
            node, into = slopes.first_node(layer, block.source), _trained_links(slopes, block)
            links += float(into.sum())
            paths += float(into @ whole.paths[node])
            # A path's first slope is multiplied by each factor after it. In a known layer that is one.
            factors = np.sign(whole.paths[node]) if layer >= known else onward.factors[node]
            for_gradients += float(into @ factors)
        for_deltas = _for_deltas(slopes, layer, known) if layer >= known else 0.0
        layers.append(LayerCost(layer, links, paths, for_deltas, for_gradients))
    return layers


def multiplications(layers: list[LayerCost]) -> float:
    return sum(cost.multiplications for cost in layers)
