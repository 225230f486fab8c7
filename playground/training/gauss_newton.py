"""The outer-product approximation of the Hessian (PRML 5.4.2), from one backprop per example and output."""

from collections.abc import Iterator

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.network.dual import directional_derivative
from playground.network.heads import Head
from playground.training.objective import Objective

_NUMBERS_PER_CHUNK = 2_000_000


def _curvature_roots(head: Head, outputs: Array) -> Array:
    """Seeds s, `(outputs, ..., outputs, 1)`, with Σ ssᵀ the error's curvature by the net outputs.

    With squared error that leaves out the residual's term, which can be negative.
    """
    count = outputs.shape[-2]
    each = np.eye(count).reshape(count, *(1,) * (outputs.ndim - 2), count, 1)
    if head.loss == "squared":
        return np.broadcast_to(head.pull_back(outputs, each), (count, *outputs.shape))
    if head.function == "logistic":
        roots: Array = each * np.sqrt(outputs * (1 - outputs))
        return roots
    return np.sqrt((each * outputs).sum(axis=-2, keepdims=True)) * (each - outputs)  # type: ignore[no-any-return]


def outer_product_rows(objective: Objective, weights: Array, batch: Batch) -> Iterator[tuple[Array, float]]:
    """Vectors b, `(rows, W)` at a time, with Σ bbᵀ the mean error's approximation; and the share done."""
    network, head = objective.network, objective.head
    step = max(_NUMBERS_PER_CHUNK // (len(network.layout.present) * len(batch.targets)), 1)
    for start in range(0, batch.size, step):
        # With the examples on a leading axis, backprop does not sum over them.
        tape = network.forward(weights, batch.inputs.T[start : start + step, :, None])
        rows = network.backward(tape, _curvature_roots(head, head.output(tape.nodes[-1])))
        yield (
            rows.reshape(rows.shape[0] * rows.shape[1], -1) / np.sqrt(batch.size),
            min((start + step) / batch.size, 1),
        )


def penalty_curvature(objective: Objective, weights: Array) -> Array:
    """The diagonal of the penalties' Hessian, which has no other entries."""
    curvatures = (
        directional_derivative(term.gradient, weights, np.ones_like(weights)) for term in objective.penalties
    )
    return sum(curvatures, np.zeros_like(weights))


def outer_product(objective: Objective, weights: Array, batch: Batch) -> Array:
    """Of the whole objective: the penalties' exact curvature is included."""
    matrix = np.diag(penalty_curvature(objective, weights))
    for rows, _ in outer_product_rows(objective, weights, batch):
        matrix += rows.T @ rows
    return matrix
