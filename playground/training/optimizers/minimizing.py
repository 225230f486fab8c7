"""The loop around a full-batch optimizer: when to reuse its memory, when to restart, and when to stop."""

import math
import zlib
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from playground.arrays import Array
from playground.training.optimizers.landscape import Carried, Landscape, Point
from playground.training.optimizers.table import OPTIMIZERS, Memory

GRADIENT_TOLERANCE = 1e-8
# A step is idle if it lowers the objective by less than this fraction. Too many in a row end the run.
NEGLIGIBLE = 1e-12
MOST_IDLE_STEPS = 10

Ending = Literal["converged", "stalled"]


class Move(NamedTuple):
    # None if no lower point was found.
    weights: Array | None
    memory: Memory
    ending: Ending | None
    # The work done, counted in gradients on the full batch.
    cost: float


def minimize(landscape: Landscape, optimizer: str, weights: Array, memory: Memory) -> Iterator[Move]:
    """Yield one move for each accepted iteration. The last move says how the run ended."""
    iterate = OPTIMIZERS[optimizer].iterate
    assert iterate is not None
    # Small targets make small gradients.
    tolerance = GRADIENT_TOLERANCE * (min(float(np.abs(landscape.batch.targets).max()), 1.0) ** 2 or 1.0)

    def ending_at(point: Point, is_stuck: bool) -> Ending | None:
        if np.abs(point.gradient).max(initial=0.0) <= tolerance:
            return "converged"
        if not is_stuck:
            return None
        return "converged" if _is_level(landscape, point, 100 * tolerance) else "stalled"

    with np.errstate(all="ignore"):
        point, carried, idle = landscape.at(weights), Carried(), 0.0
        if memory.optimizer == optimizer and memory.fingerprint == _fingerprint(point, memory):
            idle, carried = memory.numbers[0], Carried(memory.numbers[1:], memory.arrays)
        ending = ending_at(point, idle >= MOST_IDLE_STEPS or not np.isfinite(point.gradient).all())
    updates, paid = memory.updates if memory.optimizer == optimizer else 0, 0.0
    while ending is None:
        with np.errstate(all="ignore"):
            found = iterate(landscape, point, carried)
            if found is None and any(carried):
                found = iterate(landscape, point, Carried())
            if found is None:
                ending = ending_at(point, is_stuck=True)
                break
            idle = idle + 1 if point.value - found[0].value <= NEGLIGIBLE * abs(point.value) else 0.0
            (point, carried), updates = found, updates + 1
            ending = ending_at(point, idle >= MOST_IDLE_STEPS)
        # After half the allowed idle steps, restart the optimizer, in case its memory is what holds it back.
        if idle == MOST_IDLE_STEPS // 2 or not all(map(math.isfinite, carried.numbers)):
            carried = Carried()
        memory = Memory(optimizer, updates, carried.arrays, (idle, *map(float, carried.numbers)))
        memory = memory._replace(fingerprint=_fingerprint(point, memory))
        yield Move(point.weights, memory, ending, landscape.cost - paid)
        if ending is not None:
            return
        paid = landscape.cost
    yield Move(None, memory, ending, landscape.cost - paid)


def _fingerprint(point: Point, memory: Memory) -> int:
    """A checksum of the memory, the weights and the gradient. It changes if the objective does."""
    parts = (point.weights, point.gradient, [len(memory.arrays), *memory.numbers])
    return zlib.crc32(np.concatenate(parts).tobytes(), zlib.crc32(memory.optimizer.encode()))


def _is_level(landscape: Landscape, point: Point, tolerance: float) -> bool:
    """Whether the remaining gradient is too small to use, whatever the data's scale. At a kink it is not.

    Moving one weight could lower the objective by about g² / 2B, where B is the curvature along it.
    """
    rounding = NEGLIGIBLE * np.mean(landscape.batch.targets**2)
    roots = np.sqrt(landscape.outer_product_diagonal(point.weights))
    limits = roots * np.sqrt(2 * NEGLIGIBLE * (abs(point.value) + rounding))
    return bool(np.isfinite(limits).all() and (np.abs(point.gradient) <= np.maximum(limits, tolerance)).all())
