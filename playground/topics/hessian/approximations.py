"""Whole matrices that approximate the Hessian or its inverse (PRML 5.4.2 to 5.4.4)."""

from collections.abc import Iterator

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.progress import Progress, portion
from playground.topics.hessian.exact import full_gradient
from playground.training.chunks import finite, pass_size, spans
from playground.training.gauss_newton import outer_product_rows, penalty_matrix
from playground.training.objective import Objective

# The step is near the cube root of the float precision, where rounding and truncation errors balance.
_STEP = 1e-5


def _rows(
    objective: Objective, weights: Array, batch: Batch, size: int, progress: Progress
) -> Iterator[Array]:
    """The outer product's vectors, at most `size` at a time."""
    before = 0.0
    for rows, done in outer_product_rows(objective, weights, batch):
        for span in spans(len(rows), size):
            yield rows[span]
            portion(progress, before, done)(span.stop / len(rows))
        before = done


def outer_product_matrix(objective: Objective, weights: Array, batch: Batch, progress: Progress) -> Array:
    """Σ bbᵀ (PRML 5.84), plus the exact curvature of the penalties on the weights alone."""
    if not weights.size:
        return np.zeros((0, 0))
    with np.errstate(all="ignore"):
        matrix = penalty_matrix(objective, weights, batch)
        for rows in _rows(objective, weights, batch, max(10**9 // weights.size**2, 1), progress):
            matrix += rows.T @ rows
    return finite(matrix)


def sequential_inverse(
    objective: Objective, weights: Array, batch: Batch, alpha: float, progress: Progress
) -> Array:
    """The inverse of αI + the outer product, by one Sherman-Morrison update per vector (PRML 5.89)."""
    from scipy.linalg.blas import dger  # slow to import

    if not weights.size:
        return np.zeros((0, 0))
    with np.errstate(all="ignore"):
        start = penalty_matrix(objective, weights, batch) + alpha * np.eye(weights.size)
        is_diagonal = not objective.network.architecture.components
        # In Fortran's order, BLAS updates it in place.
        inverse = (np.diag(1 / start.diagonal()) if is_diagonal else np.linalg.inv(start).astype(float)).T
        for rows in _rows(objective, weights, batch, min(max(10**7 // weights.size**2, 1), 1000), progress):
            for row in rows:
                image = inverse @ row
                inverse = dger(-1 / (1 + row @ image), image, image, a=inverse, overwrite_a=True)
    return finite(inverse.T)


def gradient_differences(objective: Objective, weights: Array, batch: Batch, progress: Progress) -> Array:
    """Central differences of backprop's gradient (PRML 5.91), made symmetric."""
    count = weights.size
    half = np.empty((count, count))
    steps = _STEP * np.maximum(np.abs(weights), 1.0)
    with np.errstate(all="ignore"):
        for span in spans(count, max(pass_size(objective.network, batch)[0] // 2, 1)):
            nudges = np.eye(span.stop - span.start, count, span.start) * steps
            stage = portion(progress, span.start / count, span.stop / count)
            above, below = full_gradient(objective, weights + np.stack([nudges, -nudges]), batch, stage)
            half[span] = (above - below) / (4 * steps[span, None])
        return finite(half + half.T)
