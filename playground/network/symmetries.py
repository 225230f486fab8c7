"""Other weights for the same function: swapped units and flipped signs (PRML 5.1.1)."""

import math
from collections import Counter

import numpy as np

from playground.arrays import Array
from playground.messages import Refusal
from playground.network.activations import ACTIVATIONS
from playground.network.links import ACTIVATION_PARAMETER, BIAS, SCALE, SHIFT, Unit
from playground.network.network import Network

# The activations with h(−a) = c − h(a), and their c. If c is not 0, a flip also shifts the next biases.
_MIRRORED = {name: entry.mirror for name, entry in ACTIVATIONS.items() if entry.mirror is not None}


def _matrices(network: Network, slots: Array) -> list[Array]:
    """Views into `slots`, each `[piece, to, from]`."""
    return [slots[block.slots].reshape(-1, block.units, block.shape[1]) for block in network.layout.blocks]


def _swapped_slots(network: Network, slots: Array, layer: int, pair: list[int]) -> Array:
    result = slots.copy()
    for block, matrix in zip(network.layout.blocks, _matrices(network, result), strict=True):
        if block.layer == layer:
            matrix[:, pair] = matrix[:, pair[::-1]]
        elif block.source == layer:
            matrix[:, :, pair] = matrix[:, :, pair[::-1]]
    return result


def _flipped_slots(network: Network, slots: Array, unit: Unit) -> Array | None:
    layer, number = unit
    offset = _MIRRORED.get(network.architecture.layer(layer).activation)
    if offset is None:
        return None
    result, layout = slots.copy(), network.layout
    matrices, is_normalized = _matrices(network, result), bool(network.architecture.layer(layer).norm)
    for block, matrix in zip(layout.blocks, matrices, strict=True):
        if block.layer == layer:
            # In a normalized layer, the scale and the shift give the activation its input.
            is_input = (
                block.source in (SCALE, SHIFT) if is_normalized else block.source != ACTIVATION_PARAMETER
            )
            matrix[:, number] *= -1 if is_input else 1
        elif block.source == layer:
            if offset and matrix[:, :, number].any():
                if (block.layer, BIAS) not in layout.block_number:
                    return None
                matrices[layout.block_number[block.layer, BIAS]][:, :, 0] += offset * matrix[:, :, number]
            matrix[:, :, number] *= -1
    return result


def _as_weights(network: Network, slots: Array | None) -> Array | None:
    """The weights that give these slots, or None if removed, tied or frozen links do not allow them."""
    if slots is None:
        return None
    weights = slots[network.layout.first_slots] + 0.0  # Adding 0 turns −0 into 0.
    return weights if np.array_equal(network.layout.spread(weights), slots) else None


def _generic_slots(network: Network) -> Array:
    """Slots for random weights. They show what holds in general, and not only where a weight is 0, say."""
    return network.layout.spread(np.random.default_rng(0).normal(size=network.layout.size))


def _stands_alone(network: Network, unit: Unit) -> bool:
    """A unit of a map shares its weights, and a residual link binds a unit to one of another layer."""
    architecture, layer = network.architecture, unit[0]
    is_hidden = 0 < layer < architecture.depth and architecture.has_unit(unit)
    return is_hidden and not (architecture.shapes[layer] or architecture.is_in_residual_link(layer))


def can_flip(network: Network, unit: Unit) -> bool:
    if not _stands_alone(network, unit):
        return False
    return _as_weights(network, _flipped_slots(network, _generic_slots(network), unit)) is not None


def flipped(network: Network, weights: Array, unit: Unit) -> Array:
    slots = _flipped_slots(network, network.layout.spread(weights), unit) if can_flip(network, unit) else None
    if (result := _as_weights(network, slots)) is None:
        raise Refusal("This unit’s activation or links do not allow its sign to be flipped.")
    return result


def swapped(network: Network, weights: Array, first: Unit, second: Unit) -> Array:
    if not (first[0] == second[0] and _stands_alone(network, first) and _stands_alone(network, second)):
        raise Refusal("Only two units of one dense hidden layer without residual links can be swapped.")
    slots = _swapped_slots(network, network.layout.spread(weights), first[0], [first[1], second[1]])
    if (result := _as_weights(network, slots)) is None:
        raise Refusal(
            "These two units differ in their removed, skip, tied or frozen links, so they cannot swap."
        )
    return result


def swapped_statistics(network: Network, first: Unit, second: Unit) -> Array:
    """The running statistics that go with the `swapped` weights."""
    statistics, layer = network.mode.statistics.copy(), first[0]
    if norm := network.batch_norms.get(layer):
        columns = np.arange(norm.columns.start, norm.columns.stop).reshape(
            -1, network.architecture.sizes[layer]
        )
        statistics[:, columns[:, [first[1], second[1]]]] = statistics[:, columns[:, [second[1], first[1]]]]
    return statistics


def _can_swap(network: Network, slots: Array, layer: int, pair: list[int]) -> bool:
    return _as_weights(network, _swapped_slots(network, slots, layer, pair)) is not None


def _idle_swaps(network: Network, slots: Array, layer: int, units: list[int]) -> int:
    """How many orders of these units give the very same weights, as when two are tied link by link."""
    groups: Counter[int] = Counter()
    for unit in units:
        same = (k for k in groups if np.array_equal(_swapped_slots(network, slots, layer, [k, unit]), slots))
        groups[next(same, unit)] += 1
    return math.prod(map(math.factorial, groups.values()))


def equivalent_count(network: Network) -> int:
    """The number of equivalent weight vectors: M!·2^M for M tanh units, multiplied over the layers.

    Units with skip, removed, tied or frozen links count only as far as they can be swapped in pairs and
    flipped singly. Feature maps, and the layers that a residual link joins, are not counted.
    """
    architecture, slots, count = network.architecture, _generic_slots(network), 1
    special = [*architecture.skips, *architecture.removed, *(link for link, _ in architecture.frozen)]
    special += [link for group in architecture.tied for link in group]
    touched = {end for link in special for end in ((link.layer, link.unit), (link.source, link.source_unit))}
    for layer in (n for n in range(1, architecture.depth) if _stands_alone(network, (n, 0))):
        # Units that can be swapped form one kind, which is counted under its first unit.
        kinds: Counter[int] = Counter()
        plain = next((n for n in range(architecture.sizes[layer]) if (layer, n) not in touched), 0)
        for unit in range(architecture.sizes[layer]):
            alike = (other for other in kinds if _can_swap(network, slots, layer, [other, unit]))
            is_like_plain = (layer, unit) not in touched and plain in kinds
            kinds[plain if is_like_plain else next(alike, unit)] += 1
        for unit, units in kinds.items():
            mirrored = _as_weights(network, _flipped_slots(network, slots, (layer, unit)))
            is_flip_new = mirrored is not None and not np.array_equal(network.layout.spread(mirrored), slots)
            count *= math.factorial(units) * (2**units if is_flip_new else 1)
        count //= _idle_swaps(network, slots, layer, sorted(unit for at, unit in touched if at == layer))
    return count
