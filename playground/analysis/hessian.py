"""The exact Hessian of the objective, its products with vectors, and the gradient, in bounded memory."""

import math

import numpy as np

from playground.analysis.pacing import Progress, finite, parts, pass_size, portion, spans, unobserved
from playground.arrays import Array
from playground.data.dataset import Batch
from playground.messages import Refusal
from playground.training.objective import Objective

MAX_DENSE_WEIGHTS = 3000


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
    """`(W, W)`, symmetric to the bit (PRML 5.4.5)."""
    if weights.size > MAX_DENSE_WEIGHTS:
        raise Refusal("The whole Hessian is computed for at most {limit} weights.", limit=MAX_DENSE_WEIGHTS)
    half = 0.5 * hessian_times(objective, weights, np.eye(weights.size), batch, progress)
    return half + half.T
