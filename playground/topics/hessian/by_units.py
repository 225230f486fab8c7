"""The exact Hessian of the links' weights, from one dual direction per unit instead of one per weight.

A weight from unit k into unit l acts by adding z_k to the net input a_l. So if the weight from i into j
lies in the same layer or a later one, then for each example (PRML 5.4.5)

    ∂²E / ∂w_lk ∂w_ji = z_k ∂(δ_j z_i)/∂a_l = z_k (z_i ∂δ_j/∂a_l + δ_j ∂z_i/∂a_l).

Ordinary backprop with a dual number added to a_l gives both derivatives, and matrix products sum over the
examples. The entries for earlier layers follow by symmetry.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from playground.arrays import Array, Indices
from playground.data.dataset import Batch
from playground.network.dual import primal, seeded, tangent_of
from playground.network.layers.dense import WeightedSum
from playground.network.layout import WeightLayout
from playground.network.network import Network
from playground.network.operations import Tape
from playground.progress import Progress, portion
from playground.training.chunks import parts, spans
from playground.training.objective import Objective

_NUMBERS_PER_PASS = 400_000
_MULTIPLICATIONS_PER_PASS = 400_000_000


class _Fan(NamedTuple):
    """The links into one node of net inputs. Its columns are those of all its matrices, side by side."""

    node: int
    operation: WeightedSum
    slots: Indices  # [to, from]


def _fans(network: Network) -> Iterator[_Fan]:
    for node, operation in enumerate(network.operations, 1):
        if isinstance(operation, WeightedSum):
            numbers = [matrix for _, matrix in operation.sources]
            numbers += [] if operation.bias is None else [operation.bias]
            blocks = [network.layout.blocks[number] for number in numbers]
            slots = [np.arange(block.slots.start, block.slots.stop).reshape(block.shape) for block in blocks]
            yield _Fan(node, operation, np.hstack(slots))


def weights_outside_links(network: Network) -> Indices:
    """The weights that do not act through links alone, such as a kernel's or an activation's parameter."""
    outside = network.layout.free.copy()
    for fan in _fans(network):
        outside[fan.slots] = False
    return np.unique(network.layout.weight_of_slot[outside])


def half_hessian_of_links(objective: Objective, weights: Array, batch: Batch, progress: Progress) -> Array:
    """C, with C + Cᵀ the Hessian of the mean error, except where `weights_outside_links` take part."""
    layout = objective.network.layout
    fans = list(_fans(objective.network))
    work = [fan.slots.size * sum(other.slots.size for other in fans[n:]) for n, fan in enumerate(fans)]
    marks = np.cumsum([0, *work]) / sum(work)
    half = np.zeros((weights.size, weights.size))
    for number, fan in enumerate(fans):
        stage = portion(progress, float(marks[number]), float(marks[number + 1]))
        units, sources, examples = _pass_size(fans[number:], len(layout.free), batch)
        tiles = list(itertools.product(spans(len(fan.slots), units), spans(fan.slots.shape[1], sources)))
        for done, tile in enumerate(tiles):
            rows = np.zeros((fan.slots[tile].size, len(layout.free)))
            for part, _ in parts(batch, examples, portion(stage, done / len(tiles), (done + 1) / len(tiles))):
                _add_rows(rows, objective, weights, part, fans[number:], tile)
            _add_by_weight(half, layout, fan.slots[tile].ravel(), rows / batch.size)
    return half


def _pass_size(fans: list[_Fan], slots: int, batch: Batch) -> tuple[int, int, int]:
    """How many units of the first fan, how many of its columns, and how many examples to take in one pass."""
    rows = max(_NUMBERS_PER_PASS // slots, 1)
    sources = min(fans[0].slots.shape[1], rows)
    numbers = max(sources * max(len(fan.slots) for fan in fans), *(fan.slots.shape[1] for fan in fans))
    columns = max(min(_NUMBERS_PER_PASS // numbers, _MULTIPLICATIONS_PER_PASS // (sources * slots)), 1)
    examples = min(columns, batch.size)
    return min(columns // examples, rows // sources), sources, examples


def _add_rows(
    rows: Array,
    objective: Objective,
    weights: Array,
    batch: Batch,
    fans: list[_Fan],
    tile: tuple[slice, slice],
) -> None:
    """For each link in a tile of the first fan, the second derivatives by it and by every fan's slots."""
    network, first = objective.network, fans[0]
    units, sources = tile
    count = len(first.slots)
    seed = seeded(np.zeros((count, 1)), np.eye(units.stop - units.start, count, units.start)[:, :, None])
    tape = network.forward(weights, batch.inputs, {first.node: seed})
    network.fill_adjoints(tape, objective.head.delta(tape.nodes[-1], batch.targets), down_to=first.node)
    z_k = _activities(tape, first)[sources, None, :]
    for fan in fans:
        delta = tape.adjoints[fan.node]
        sums = np.zeros((units.stop - units.start, len(z_k), *fan.slots.shape))  # [l, k, j, i]
        moved = tangent_of(delta, seed)
        if moved is not None:
            products = (moved[:, None] * z_k).reshape(-1, batch.size)
            sums += (products @ _activities(tape, fan).T).reshape(sums.shape)
        column = 0
        for node, _ in fan.operation.sources:
            moved, width = tangent_of(tape.nodes[node], seed), tape.nodes[node].shape[-2]
            if moved is not None:
                products = (primal(delta) * z_k).reshape(-1, batch.size)
                sums[..., column : column + width] += (products @ moved.mT).reshape(*sums.shape[:-1], width)
            column += width
        # The transpose counts the first fan's own block a second time.
        rows[:, fan.slots.ravel()] += sums.reshape(len(rows), -1) * (0.5 if fan is first else 1.0)


def _activities(tape: Tape, fan: _Fan) -> Array:
    """One row per column of the fan; a bias comes from a constant 1."""
    sources = [primal(tape.nodes[node]) for node, _ in fan.operation.sources]
    ones = np.ones((0 if fan.operation.bias is None else 1, sources[0].shape[-1]))
    return np.vstack([*sources, ones])


def _add_by_weight(half: Array, layout: WeightLayout, slots: Indices, rows: Array) -> None:
    """A shared weight's row is the sum over its links; an absent or frozen link has none."""
    free = layout.free[slots]
    for number, row in zip(layout.weight_of_slot[slots[free]], layout.gather(rows[free]), strict=True):
        half[number] += row
