"""The six ways to the Hessian of PRML 5.4 side by side, and the cost of backprop against differences."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.messages import Refusal, mark
from playground.network.architecture import Architecture
from playground.network.heads import HEADS
from playground.network.layers import Dense
from playground.network.network import Network
from playground.progress import Progress, portion
from playground.topics.hessian.approximations import (
    gradient_differences,
    outer_product_matrix,
    sequential_inverse,
)
from playground.topics.hessian.diagonal import diagonal_approximation, has_rules_for
from playground.topics.hessian.exact import MAX_DENSE_WEIGHTS, exact_hessian, full_gradient, hessian_times
from playground.training.objective import Objective

# The sequential inverse starts from αI. The note of `_INVERSE` quotes this number.
ALPHA = 0.01
# The two slow methods are skipped above this many multiplications, about a minute's worth.
_MOST_MULTIPLICATIONS = {"inverse": 5e10, "differences": 3e11}
_COSTS_SECONDS = 3.0

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class MethodResult:
    name: str
    label: str
    cost: str
    section: str
    matrix: Array | None = None
    # Relative, in the Frobenius norm. None if there is nothing to compare, or the reference is zero.
    error: float | None = None
    seconds: float = 0.0
    note: str = ""


_AGAINST_EXACT = mark("Compared with the exact Hessian.")
_TOO_LARGE = mark("Skipped: the network has too many weights for a whole matrix.")
_TOO_SLOW = mark("Skipped: with this many weights and examples it would take minutes.")
_NO_DIAGONAL = mark("It takes each unit by itself, but a layer of this network couples its units.")
_OVERFLOW = mark("Skipped: its numbers grow too large to compute.")
_SINGULAR = mark("Not compared: the exact Hessian + {book.damping}I has no inverse.")
_CLIPPED = mark("A mixture’s output curvature can be negative; here it is clipped at 0 for each example.")
_NO_REFERENCE = mark("One product Hv. There is no exact matrix to compare it with.")

_EXACT = MethodResult(
    "exact",
    mark("Exact"),
    mark("O(W²)"),
    "5.4.5",
    note=mark("Errors are against this matrix; the inverse’s, against its inverse."),
)
_DIAGONAL = MethodResult(
    "diagonal", mark("Diagonal approximation"), mark("O(W)"), "5.4.1", note=_AGAINST_EXACT
)
_OUTER = MethodResult("outer_product", mark("Outer product"), mark("O(W²)"), "5.4.2", note=_AGAINST_EXACT)
_INVERSE = MethodResult(
    "inverse",
    mark("Sequential inverse of H + {book.damping}I"),
    mark("O(W²)"),
    "5.4.3",
    note=mark(
        "Compared with the inverse of the exact Hessian + {book.damping}I, with {book.damping} = 0.01."
    ),
)
_DIFFERENCES = MethodResult(
    "differences", mark("Finite differences"), mark("O(W²)"), "5.4.4", note=_AGAINST_EXACT
)
_PRODUCT = MethodResult(
    "product",
    mark("R-operator product"),
    mark("O(W)"),
    "5.4.6",
    note=mark("One product Hv, compared with the exact Hessian times the same random v."),
)


def compare_methods(
    objective: Objective, weights: Array, batch: Batch, progress: Progress
) -> Iterator[MethodResult]:
    """The exact Hessian first, then the others in the book's order. Costs are per example."""
    stages = [portion(progress, number / 6, (number + 1) / 6) for number in range(6)]
    vector = np.random.default_rng(0).normal(size=weights.size)
    product = partial(hessian_times, objective, weights, vector, batch)
    if weights.size > MAX_DENSE_WEIGHTS:
        for method in (_EXACT, _DIAGONAL, _OUTER, _INVERSE, _DIFFERENCES):
            yield replace(method, note=_TOO_LARGE)
        yield replace(_PRODUCT, seconds=_timed(product, progress)[1], note=_NO_REFERENCE)
        return

    exact, seconds = _timed(partial(exact_hessian, objective, weights, batch), stages[0])
    yield replace(_EXACT, matrix=exact, error=0.0, seconds=seconds)
    diagonal = replace(_DIAGONAL, note=_NO_DIAGONAL)
    if has_rules_for(objective.network):
        diagonal = _tried(_DIAGONAL, partial(diagonal_approximation, objective, weights, batch), stages[1])
    if diagonal.matrix is not None:
        diagonal = replace(diagonal, matrix=np.diag(diagonal.matrix))
    yield _compared(diagonal, exact)
    outer = partial(outer_product_matrix, objective, weights, batch)
    is_clipped = objective.head.is_density
    yield _compared(_tried(replace(_OUTER, note=_CLIPPED) if is_clipped else _OUTER, outer, stages[2]), exact)

    inverse = partial(sequential_inverse, objective, weights, batch, ALPHA)
    updates = batch.size * objective.network.architecture.outputs
    result = _tried(_INVERSE, inverse, stages[3], updates * weights.size**2)
    if result.matrix is not None:
        try:
            result = _compared(result, np.linalg.inv(exact + ALPHA * np.eye(weights.size)).astype(float))
        except np.linalg.LinAlgError:
            result = replace(result, note=_SINGULAR)
    yield result

    differences = partial(gradient_differences, objective, weights, batch)
    work = 6 * weights.size * objective.multiplications * batch.size
    yield _compared(_tried(_DIFFERENCES, differences, stages[4], work), exact)
    with np.errstate(all="ignore"):
        reference = exact @ vector
    yield replace(_compared(_tried(_PRODUCT, product, stages[5]), reference), matrix=None)


def _tried(
    method: MethodResult, job: Callable[[Progress], Array], progress: Progress, multiplications: int = 0
) -> MethodResult:
    if multiplications > _MOST_MULTIPLICATIONS.get(method.name, math.inf):
        return replace(method, note=_TOO_SLOW)
    try:
        matrix, seconds = _timed(job, progress)
    except Refusal:
        return replace(method, note=_OVERFLOW)
    return replace(method, matrix=matrix, seconds=seconds)


def _compared(result: MethodResult, reference: Array) -> MethodResult:
    if result.matrix is None:
        return result
    if np.array_equal(result.matrix, reference):
        return replace(result, error=0.0)
    with np.errstate(all="ignore"):
        scale = np.abs(reference).max()  # so that the squares cannot overflow
        error = float(np.linalg.norm((result.matrix - reference) / scale) / np.linalg.norm(reference / scale))
    return replace(result, error=error if math.isfinite(error) else None)


def _timed(
    job: Callable[[Progress], _Result], progress: Progress, warm_up: float = 1.0
) -> tuple[_Result, float]:
    """The result and the best time, without reporting. A first run under `warm_up` seconds is repeated."""
    reporting, furthest = 0.0, 0.0

    def report(share: float) -> None:
        nonlocal reporting, furthest
        start, furthest = time.perf_counter(), max(furthest, share)
        progress(furthest)
        reporting += time.perf_counter() - start

    times: list[float] = []
    while len(times) < 5 and sum(times) < (warm_up if len(times) == 1 else 0.02):
        start, reporting = time.perf_counter(), 0.0
        result = job(report)
        times.append(time.perf_counter() - start - reporting)
    progress(1.0)
    return result, min(times)


def gradient_costs(progress: Progress) -> Iterator[tuple[int, float, float]]:
    """(W, seconds by backprop, seconds by central differences) for 8-M-1 tanh networks (PRML 5.3.3).

    With one hidden layer the units grow in step with W, so a pass costs O(W) at these sizes already.
    """
    random = np.random.default_rng(0)
    batch = Batch(random.normal(size=(8, 500)), random.normal(size=(1, 500)))
    spent = 0.0
    for units in (2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64, 91, 128, 181, 256):
        objective = Objective(Network(Architecture(8, (Dense(units),), 1)), HEADS["linear"])
        weights = random.normal(size=objective.network.layout.size) / 3
        stage = portion(progress, spent / _COSTS_SECONDS, spent / _COSTS_SECONDS)
        backprop = _timed(partial(full_gradient, objective, weights, batch), stage)[1]
        differences = _timed(partial(_central_differences, objective, weights, batch), stage, 0.02)[1]
        yield weights.size, backprop, differences
        spent += differences
        # The next size, with √2 times the weights, would take twice as long.
        if spent + 2 * differences > _COSTS_SECONDS:
            break
    progress(1.0)


def _central_differences(objective: Objective, weights: Array, batch: Batch, progress: Progress) -> Array:
    """Two passes for each weight (PRML 5.69)."""
    gradient, step = np.empty(weights.size), 1e-6
    for number in range(weights.size):
        nudge = np.zeros(weights.size)
        nudge[number] = step
        rise = objective.value(weights + nudge, batch) - objective.value(weights - nudge, batch)
        gradient[number] = rise / (2 * step)
        progress((number + 1) / weights.size)
    return gradient
