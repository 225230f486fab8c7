"""A flat vector of weights or gradients, cut into the arrays of each layer, and put together again."""

from collections.abc import Mapping

import numpy as np

from playground.arrays import Array
from playground.messages import Refusal
from playground.network.layout import Block
from playground.network.network import Network


def _shape(block: Block) -> tuple[int, ...]:
    if block.source < 0:
        return block.shape[:1]
    if block.windows:
        return block.shape[0], -1, block.windows.kernel, block.windows.kernel
    return block.shape


def by_source(network: Network, slots: Array, layer: int) -> dict[int, Array]:
    """A layer's arrays by where they come from: an earlier layer, or a source such as `BIAS` or `SCALE`."""
    blocks = [block for block in network.layout.blocks if block.layer == layer]
    return {block.source: slots[block.slots].reshape(_shape(block)) for block in blocks}


def gradient_slots(network: Network, gradient: Array) -> Array:
    """Each slot has the gradient of the weight that it holds, or 0 if it is absent or frozen."""
    layout = network.layout
    return np.append(gradient, 0.0)[np.where(layout.free, layout.weight_of_slot, layout.size)]


def with_arrays(network: Network, weights: Array, layer: int, arrays: Mapping[int, Array]) -> Array:
    """The weights with some of the arrays that `by_source` gives replaced."""
    layout = network.layout
    slots = layout.spread(weights).copy()
    for source, array in arrays.items():
        slots[layout.block(layer, source).slots] = array.ravel()
    changed = slots[layout.first_slots]
    if not np.array_equal(layout.spread(changed), slots):
        raise Refusal("An absent link must stay 0, a frozen one as it is, and tied links equal.")
    return changed
