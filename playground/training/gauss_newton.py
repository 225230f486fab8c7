"""The outer-product approximation of the Hessian (PRML 5.4.2), from one backprop per example and output."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np

from playground.arrays import Array, Mask
from playground.data.dataset import Batch
from playground.network.dual import directional_derivative
from playground.network.links import MIXTURE
from playground.training.objective import Objective
from playground.training.penalties.slopes import SlopePenalty

_NUMBERS_PER_CHUNK = 2_000_000


def _slope_rows(penalty: SlopePenalty, weights: Array, batch: Batch) -> Iterator[Array]:
    """A slope penalty is a sum of squares too: its rows are the gradients of the entries of √λ Jτ."""
    count = penalty.network.architecture.outputs
    seeds = np.broadcast_to(np.eye(count)[:, None, :, None], (count, batch.size, count, 1))
    for direction in penalty.directions(batch):
        rows = penalty.slope_gradient(weights, batch.inputs.T[..., None], direction.T[..., None], seeds)
        yield np.sqrt(penalty.strength) * rows


def outer_product_rows(
    objective: Objective, weights: Array, batch: Batch, with_error: bool = True
) -> Iterator[tuple[Array, float]]:
    """Yield vectors b in chunks of `(rows, W)`, each chunk with the fraction of the work done.

    Σ bbᵀ approximates the Hessian of the mean error (PRML 5.84) and of the slope penalties.
    """
    network, head, done = objective.network, objective.head, 0
    numbers = max(len(network.layout.present), network.widest) * network.architecture.outputs
    for part in batch.parts(max(_NUMBERS_PER_CHUNK // numbers, 1)):
        done += part.size
        chunks = [_slope_rows(penalty, weights, part) for penalty in objective.slope_penalties]
        if with_error:
            # With the examples on a leading axis, backprop does not sum over them.
            tape = network.forward(weights, part.inputs.T[..., None])
            roots = head.curvature_roots(tape.nodes[-1], part.targets.T[..., None])
            chunks.append(iter([network.backward(tape, roots)]))
        for rows in chain.from_iterable(chunks):
            yield rows.reshape(rows.shape[0] * rows.shape[1], -1) / np.sqrt(batch.size), done / batch.size


def _penalty_hessian(objective: Objective, weights: Array, batch: Batch) -> tuple[Array, Mask, Array]:
    """The Hessian of the weight penalties: its diagonal, which weights are a mixture's, and their rows."""
    is_mixture = objective.network.layout.weight_sources == MIXTURE
    # One direction moves all ordinary weights at once. Each parameter of the mixture gets its own.
    unit_vectors = np.flatnonzero(is_mixture)[:, None] == np.arange(weights.size)
    directions = 1.0 * np.vstack([~is_mixture, unit_vectors])
    products = np.zeros(directions.shape)
    for term in objective.penalties:
        if not isinstance(term, SlopePenalty):
            products += directional_derivative(partial(term.gradient, batch=batch), weights, directions)
    products[0, is_mixture] = products[1:, is_mixture].diagonal()
    return products[0], is_mixture, products[1:]


def penalty_diagonal(objective: Objective, weights: Array, batch: Batch) -> Array:
    """The diagonal of `penalty_matrix`."""
    return _penalty_hessian(objective, weights, batch)[0]


def penalty_matrix(objective: Objective, weights: Array, batch: Batch) -> Array:
    """The exact Hessian of all penalties except the slope penalties."""
    diagonal, is_mixture, rows = _penalty_hessian(objective, weights, batch)
    matrix = np.diag(diagonal)
    matrix[is_mixture], matrix[:, is_mixture] = rows, rows.T
    return matrix


def outer_product(objective: Objective, weights: Array, batch: Batch) -> Array:
    """The outer-product approximation to the Hessian of the whole objective, `(W, W)`."""
    matrix = penalty_matrix(objective, weights, batch)
    for rows, _ in outer_product_rows(objective, weights, batch):
        matrix += rows.T @ rows
    return matrix
