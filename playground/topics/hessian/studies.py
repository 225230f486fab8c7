"""The jobs of the Hessian pages (PRML 5.4): the spectrum, its trend in training, and the six methods."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project
from playground.topics.hessian.exact import full_gradient, hessian_times
from playground.topics.hessian.methods import MethodResult, compare_methods, gradient_costs
from playground.topics.hessian.spectrum import Spectrum, extreme_eigenvalues, spectrum
from playground.topics.hessian.thinning import curvature_examples
from playground.topics.trends import Trend, trend
from playground.training.chunks import values_of
from playground.training.history import Record
from playground.training.objective import Objective

MOST_CELLS_A_SIDE = 300


@dataclass(frozen=True, eq=False)
class Profile:
    """The objective along one direction, beside its second-order expansion."""

    steps: Array
    values: Array
    parabola: Array


@dataclass(frozen=True, eq=False)
class Curvature:
    project: Project
    spectrum: Spectrum
    chosen: int
    profile: Profile


@dataclass(frozen=True, eq=False)
class Methods:
    # Their matrices are thinned to what a screen can show.
    results: tuple[MethodResult, ...]


def _require_weights(project: Project) -> None:
    if not project.weights.size:
        raise Refusal("Every weight is frozen, so there is no curvature to show.")


def examples_used(project: Project) -> Batch:
    return curvature_examples(project.objective, project.dataset.batches["training"])


def cell_size(weights: int) -> int:
    """Weights along each side of one cell of a heat map."""
    return -(-weights // MOST_CELLS_A_SIDE)


def _thinned(matrix: Array | None) -> Array | None:
    """Each cell keeps the entry of largest size in its square."""
    if matrix is None or (size := cell_size(len(matrix))) == 1:
        return matrix
    starts = np.arange(0, len(matrix), size)
    high, low = (
        pick.reduceat(pick.reduceat(matrix, starts, axis=0), starts, axis=1)
        for pick in (np.maximum, np.minimum)
    )
    return np.where(high > -low, high, low)


def curvature(
    project: Project, eigenvalue: int, progress: Progress, earlier: Curvature | None = None
) -> Curvature:
    """The spectrum, and the error along one eigenvector."""
    _require_weights(project)
    objective, batch, weights = project.objective, examples_used(project), project.weights
    is_known = earlier is not None and earlier.project.weights is weights
    found = earlier.spectrum if earlier and is_known else spectrum(objective, weights, batch, progress)
    chosen = min(eigenvalue, len(found.eigenvalues) - 1)
    profile = profile_along(objective, batch, weights, found.eigenvectors[chosen], progress)
    return Curvature(project, found, chosen, profile)


def extremes(
    project: Project, progress: Progress, earlier: Trend[tuple[float, float]] | None = None
) -> Trend[tuple[float, float]]:
    _require_weights(project)
    batch, share = examples_used(project), 0.0

    def note(done: float) -> None:
        nonlocal share
        progress(share := done)

    def measure(record: Record) -> tuple[float, float]:
        objective = project.objective.predicting_with(record.statistics)
        return extreme_eigenvalues(objective, record.weights, batch, lambda _: progress(share))

    return trend(project, measure, note, earlier)


def methods(project: Project, progress: Progress, earlier: Methods | None = None) -> Iterator[Methods]:
    _require_weights(project)
    results: list[MethodResult] = []
    for result in compare_methods(project.objective, project.weights, examples_used(project), progress):
        results.append(replace(result, matrix=_thinned(result.matrix)))
        if earlier is None:  # A table that is on screen is replaced whole, not row by row.
            yield Methods(tuple(results))
    yield Methods(tuple(results))


def costs(project: Project, progress: Progress) -> Iterator[Array]:
    """Yields the growing table of `gradient_costs`, which uses networks of its own and not the project's."""
    rows = []
    for row in gradient_costs(progress):
        rows.append(row)
        yield np.array(rows)


def profile_along(
    objective: Objective, batch: Batch, weights: Array, direction: Array, progress: Progress
) -> Profile:
    slope = float(full_gradient(objective, weights, batch) @ direction)
    curvature = float(hessian_times(objective, weights, direction, batch) @ direction)
    value = float(objective.value(weights, batch))
    # The profile reaches until the parabola doubles the error, so that the two can be seen to differ.
    # A log likelihood has no natural zero, so it rises by 1.
    rise = 1.0 if objective.head.is_density else abs(value)
    reach = float(np.clip(np.sqrt(2 * rise / abs(curvature)) if curvature else 3.0, 1e-6, 3.0))
    steps = np.linspace(-reach, reach, 81)
    values = values_of(objective, batch, weights + steps[:, None] * direction, progress)
    return Profile(steps, values, value + slope * steps + 0.5 * curvature * steps**2)
