"""Long computations in chunks of bounded size, such as the objective at many weight vectors."""

from collections.abc import Callable, Iterator

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.messages import Refusal
from playground.network.network import Network
from playground.progress import Progress, portion
from playground.training.objective import Objective

# Numbers in one node: few enough to stay in the processor's cache, enough to outweigh Python's overhead.
_NUMBERS_PER_NODE = 120_000
_SLOTS_PER_PASS = 1_000_000
_MULTIPLICATIONS_PER_PASS = 40_000_000


def spans(count: int, size: int) -> Iterator[slice]:
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def parts(batch: Batch, size: int, progress: Progress) -> Iterator[tuple[Batch, float]]:
    """The batch `size` examples at a time, each part with its share of the mean."""
    for span in spans(batch.size, size):
        yield batch.take(span), (span.stop - span.start) / batch.size
        progress(span.stop / batch.size)


def pass_size(network: Network, batch: Batch) -> tuple[int, int]:
    """How many weight vectors (or directions), and how many examples, to take in one pass."""
    slots = len(network.layout.present)
    columns = max(
        min(_NUMBERS_PER_NODE // network.widest, _MULTIPLICATIONS_PER_PASS // network.multiplications), 1
    )
    examples = min(columns, batch.size)
    return max(min(columns // examples, _SLOTS_PER_PASS // slots), 1), examples


def values_at(
    objective: Objective, batch: Batch, points: Callable[[slice], Array], count: int, progress: Progress
) -> Array:
    """The objective at `count` weight vectors, or inf where it overflows. `points(span)` is `(chunk, W)`."""
    vectors, examples = pass_size(objective.network, batch)
    values = np.zeros(count)
    with np.errstate(all="ignore"):
        # A small buffer stops NumPy from copying each bias into it. Leaving `errstate` restores the size.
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


def finite(numbers: Array) -> Array:
    if not np.isfinite(numbers).all():
        raise Refusal("With these weights and data the curvature is too large to compute.")
    return numbers
