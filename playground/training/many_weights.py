"""The objective at many weight vectors, for surfaces and cuts."""

from collections.abc import Callable

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.progress import Progress, portion
from playground.training.chunks import parts, pass_size, spans
from playground.training.objective import Objective


def values_at(
    objective: Objective, batch: Batch, points: Callable[[slice], Array], count: int, progress: Progress
) -> Array:
    """`points` gives a slice of the `count` weight vectors, as `(chunk, W)`. One that overflows gives inf."""
    vectors, examples = pass_size(objective.network, batch)
    values = np.zeros(count)
    with np.errstate(all="ignore"):
        # NumPy would copy each bias into a buffer to lengthen its inner loop. `errstate` undoes this setting.
        np.setbufsize(128)
        for span in spans(count, vectors):
            weights = points(span)
            stage = portion(progress, span.start / count, span.stop / count)
            for part, share in parts(batch, examples, stage):
                values[span] += share * objective.value(weights, part)
    values[~np.isfinite(values)] = np.inf
    return values


def values_of(objective: Objective, batch: Batch, weights: Array, progress: Progress) -> Array:
    return values_at(objective, batch, lambda part: weights[part], len(weights), progress)
