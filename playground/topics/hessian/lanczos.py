"""The Lanczos method: the extreme eigenvalues of a matrix known only by its products Hv (PRML 5.4.6)."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from playground.arrays import Array
from playground.messages import Refusal
from playground.progress import Progress, portion
from playground.training.chunks import finite

# The product with one vector, which reports its own progress.
Product = Callable[[Array, Progress], Array]

# Eigenvalues crowd near zero, where Lanczos is slow: if one tolerance is out of reach, the next is tried.
_TOLERANCES = (1e-7, 1e-4, 1e-2)
_BASIS = 40
_RESTARTS = 12
_USUAL_PRODUCTS = 80


class Axes(NamedTuple):
    eigenvalues: Array  # descending
    eigenvectors: Array  # one a row
    # Each eigenvalue is at most this far from a true one, so a smaller one cannot be told from zero.
    accuracy: float


def spectrum_ends(product: Product, size: int, each: int, progress: Progress) -> Axes:
    """The `each` largest and the `each` smallest eigenvalues; `size` must be more than twice `each`."""
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh  # slow to import

    done = 0

    def times(vector: Array) -> Array:
        # How many products it will take is unknown, so the share only approaches 1.
        nonlocal done
        done += 1
        start, stop = (count / (count + _USUAL_PRODUCTS) for count in (done - 1, done))
        return product(vector, portion(progress, start, stop))

    start = np.random.default_rng(0).normal(size=size)
    scale = _rough_norm(times, start)
    if not scale:
        return Axes(np.zeros(2 * each), np.eye(2 * each, size), 0.0)
    # ARPACK's tolerance is relative to each eigenvalue, which one at zero never meets. Hence the shift.
    shifted = LinearOperator((size, size), matvec=lambda v: times(v) / scale + 2 * v, dtype=np.float64)
    # From SciPy 1.17 on, a restart draws fresh entropy unless it is given a seed.
    options: dict[str, Any] = {"rng": 0} if "rng" in inspect.signature(eigsh).parameters else {}
    options |= {"which": "BE", "v0": start, "ncv": min(_BASIS, size), "maxiter": _RESTARTS}
    for tolerance in _TOLERANCES:
        try:
            values, vectors = eigsh(shifted, 2 * each, tol=tolerance, **options)
        except ArpackError:
            continue
        order = np.argsort(-values)
        accuracy = tolerance * float(np.abs(values).max()) * scale
        return Axes(finite((values[order] - 2) * scale), vectors.T[order], accuracy)
    raise Refusal("The extreme eigenvalues could not be found: the Lanczos method did not converge.")


def _rough_norm(times: Callable[[Array], Array], vector: Array) -> float:
    """The largest magnitude of an eigenvalue, by a few steps of the power method."""
    growth = float(np.abs(vector).max())
    for _ in range(4):
        vector = times(vector / growth)
        growth = float(np.abs(vector).max())
        if not growth:
            break
    return growth
