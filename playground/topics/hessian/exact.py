"""The exact Hessian, its products with vectors (PRML 5.4.5, 5.4.6), and the gradient, in bounded memory."""

import math

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.messages import Refusal
from playground.progress import Progress, portion, unobserved
from playground.topics.hessian.by_units import half_hessian_of_links, weights_outside_links
from playground.training.chunks import finite, parts, pass_size, spans
from playground.training.gauss_newton import penalty_diagonal
from playground.training.objective import Objective

MAX_DENSE_WEIGHTS = 3000
# The method of `by_units` pays for absent and frozen slots too. Beyond this, one Hv per weight is faster.
_MOST_SLOTS_PER_WEIGHT = 10
_ROWS_PER_BAND = 64


def full_gradient(
    objective: Objective, weights: Array, batch: Batch, progress: Progress = unobserved
) -> Array:
    """The gradient over all of the batch."""
    total = np.zeros(weights.shape)
    with np.errstate(all="ignore"):
        for part, share in parts(batch, pass_size(objective.network, batch)[1], progress):
            total += share * objective.gradient(weights, part)
    return finite(total)


def hessian_times(
    objective: Objective, weights: Array, vectors: Array, batch: Batch, progress: Progress = unobserved
) -> Array:
    """Hv for each of `(..., W)` vectors (PRML 5.4.6)."""
    count = math.prod(vectors.shape[:-1])
    rows = vectors.reshape(count, weights.size)
    products = np.zeros(rows.shape)
    directions, examples = pass_size(objective.network, batch)
    with np.errstate(all="ignore"):
        for span in spans(count, directions):
            stage = portion(progress, span.start / count, span.stop / count)
            for part, share in parts(batch, examples, stage):
                products[span] += share * objective.hessian_times(weights, rows[span], part)
    return finite(products).reshape(vectors.shape)


def exact_hessian(objective: Objective, weights: Array, batch: Batch, progress: Progress) -> Array:
    """The whole matrix, `(W, W)` and exactly symmetric (PRML 5.4.5)."""
    if weights.size > MAX_DENSE_WEIGHTS:
        raise Refusal("The whole Hessian is computed for at most {limit} weights.", limit=MAX_DENSE_WEIGHTS)
    layout = objective.network.layout
    is_sparse = len(layout.present) > _MOST_SLOTS_PER_WEIGHT * weights.size
    # A slope penalty is not a sum over links of delta × activity, so `by_units` cannot handle it.
    is_by_units = not (is_sparse or objective.slope_penalties)
    by_product = weights_outside_links(objective.network) if is_by_units else np.arange(weights.size)
    split = 1 - len(by_product) / max(weights.size, 1)
    rest = portion(progress, split, 1)
    with np.errstate(all="ignore"):
        if len(by_product) < weights.size:
            matrix = half_hessian_of_links(objective, weights, batch, portion(progress, 0, split))
            matrix[np.diag_indices(weights.size)] += penalty_diagonal(objective, weights, batch) / 2
        else:
            matrix = np.zeros((weights.size, weights.size))
        for span in spans(len(by_product), _ROWS_PER_BAND):
            numbers = by_product[span]
            axes = 1.0 * (numbers[:, None] == np.arange(weights.size))
            stage = portion(rest, span.start / len(by_product), span.stop / len(by_product))
            matrix[numbers] = hessian_times(objective, weights, axes, batch, stage) / 2
            matrix[:, numbers] = matrix[numbers].T
        _add_transpose(matrix)
    return finite(matrix)


def _add_transpose(matrix: Array) -> None:
    """In place, a band at a time: a second matrix would double the memory."""
    for span in spans(len(matrix), _ROWS_PER_BAND):
        band = matrix[span, span.start :] + matrix[span.start :, span].T
        matrix[span, span.start :] = band
        matrix[span.start :, span] = band.T
