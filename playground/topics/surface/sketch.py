"""The heights of a surface for the screen, in float32 wherever that cannot be seen. It is much faster."""

from collections.abc import Callable

import numpy as np

from playground.arrays import Array, Indices
from playground.data.dataset import Batch
from playground.progress import Progress, portion
from playground.training.chunks import values_at
from playground.training.objective import Objective
from playground.training.quick_tanh import FEWEST_MEMBERS, with_quick_tanh

# How many points are checked in float64: the lowest, where rounding shows first, and some from all over.
_LOWEST, _SCATTERED = 12, 24
# The largest difference at those points, as a share of the value itself, and of the range of all values.
_OF_VALUE, _OF_RANGE = 1e-5, 1e-4


def sketched_values(
    objective: Objective,
    batch: Batch,
    points: Callable[[slice | Indices], Array],
    count: int,
    progress: Progress,
) -> Array:
    """As `values_at`, to about five digits. Close to a minimum that is too coarse, and float64 is used."""
    scattered = np.linspace(0, count - 1, _SCATTERED).astype(int)
    quick = with_quick_tanh(objective, points(scattered), batch.take(slice(FEWEST_MEMBERS)))
    rough = values_at(
        quick, batch.in_float32(), lambda part: points(part).astype(np.float32), count, progress
    )
    checked = np.concatenate([np.argsort(rough)[:_LOWEST], scattered])
    exact = values_at(
        objective, batch, lambda part: points(checked[part]), len(checked), portion(progress, 1, 1)
    )
    if np.isfinite(rough).all():
        allowed = np.minimum(_OF_VALUE * np.abs(exact), _OF_RANGE * np.ptp(rough))
        if (np.abs(rough[checked] - exact) <= allowed).all():
            return rough
    return values_at(objective, batch, points, count, progress)
