"""Fitting fixed Gaussians, a support vector machine or a relevance vector machine to a project's data.

Each class, label or target gets a machine of its own, and they share their basis functions.
"""

import itertools
import warnings
from collections.abc import Sequence

import numpy as np

from playground.arrays import Array, Indices
from playground.data.dataset import Dataset
from playground.messages import Refusal
from playground.progress import Progress, portion, unobserved
from playground.relatives.machines import (
    MOST_FIXED_CENTERS,
    MOST_STAGES,
    Machine,
    Settings,
    Stage,
    Uncertainty,
    check_size,
    gaussians,
    log_probabilities,
    points_of,
)
from playground.topics.grids import evenly, fixed_sample
from playground.topics.relatives.relevance import LinearRound, linear_rounds

_LONGEST_SIDE = 9
# scikit-learn's solver cannot be interrupted, so it stops at this many iterations times examples.
_MOST_SOLVER_WORK = 2_000_000_000
_LARGEST_NUMBER = 1e30


def fixed_centers(points: Array) -> Array:
    """A grid over the inputs' ranges. If even its corners are too many, random places in those ranges."""
    (low, high), inputs = (points.min(axis=0), points.max(axis=0)), points.shape[1]
    side = min(int(MOST_FIXED_CENTERS ** (1 / inputs) + 1e-9), _LONGEST_SIDE)
    if side < 2:
        shares = np.random.default_rng(0).random((MOST_FIXED_CENTERS, inputs))
    else:
        shares = np.array(list(itertools.product(np.linspace(0, 1, side), repeat=inputs)))
    return np.unique(low + shares * (high - low), axis=0)


def fitted(
    dataset: Dataset, settings: Settings, examples: int | None = None, progress: Progress = unobserved
) -> Machine:
    """Fit to the training examples, or to that many of them. Fewer examples are a part of more."""
    check_size(dataset, settings.kind)
    rows = fixed_sample(dataset.rows["training"], examples or len(dataset.rows["training"]))
    points, targets = points_of(dataset, rows), dataset.target_scaling.apply(dataset.examples.targets[rows])
    if not max(np.abs(points).max(), np.abs(targets).max()) < _LARGEST_NUMBER:
        raise Refusal("These numbers are too large for a kernel machine. Standardize the data.")
    fit = _support_vectors if settings.kind == "svm" else _by_evidence
    return fit(dataset, settings, rows, points, targets, progress)


def _joined(parts: Sequence[tuple[Indices, Array]]) -> tuple[Indices, Array]:
    """From each output's basis functions and weights, those that any output uses and one matrix."""
    used = np.unique(np.concatenate([kept for kept, _ in parts]))
    weights = np.zeros((len(parts), len(used) + 1))
    for output, (kept, own) in enumerate(parts):
        weights[output, _columns(used, kept)] = own
    return used, weights


def _columns(used: Indices, kept: Indices) -> Indices:
    return np.append(np.searchsorted(used, kept), len(used))


def _support_vectors(
    dataset: Dataset, settings: Settings, rows: Indices, points: Array, targets: Array, progress: Progress
) -> Machine:
    from sklearn.exceptions import ConvergenceWarning  # Loading scikit-learn would slow every start.
    from sklearn.svm import SVC, SVR

    is_regression, (count, inputs) = dataset.task == "regression", points.shape
    common = {
        "C": settings.cost,
        "gamma": settings.width**-2,
        "max_iter": min(_MOST_SOLVER_WORK // count, 10**6),
    }
    centered = points - points.mean(axis=0)  # Distances stay the same, and are rounded less.
    parts, effort, converged = list[tuple[Indices, Array]](), 0.0, True
    for output, column in enumerate(targets.T):
        progress(output / targets.shape[1])
        if not is_regression and column.min() == column.max():  # One class needs no boundary.
            parts.append((np.zeros(0, np.intp), np.array([2 * column[0] - 1])))
            continue
        solver = SVR(epsilon=settings.epsilon, **common) if is_regression else SVC(**common)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            solver.fit(centered, column if is_regression else column > 0.5)
        parts.append((solver.support_, np.append(solver.dual_coef_[0], solver.intercept_)))
        # Each support vector needs its kernel with every example, and an iteration updates two of them.
        effort += count * (len(solver.support_) * inputs + 2.0 * float(np.sum(solver.n_iter_)))
        converged &= not solver.fit_status_
    used, weights = _joined(parts)
    stages = (Stage(1, rows[used], weights),)
    machine = Machine(settings, dataset, count, stages, effort, converged)
    if is_regression:
        return machine
    slope = _slope(dataset, machine.scores(np.asarray(dataset.examples.inputs[rows])), targets)
    return Machine(settings, dataset, count, stages, effort, converged, slope=slope)


def cross_entropy(dataset: Dataset, logits: Array, targets: Array) -> float:
    terms = targets * log_probabilities(dataset, logits)
    if dataset.task != "multiclass":
        terms += (1 - targets) * log_probabilities(dataset, -logits)
    return -float(terms.sum(axis=1).mean())


def _slope(dataset: Dataset, scores: Array, targets: Array) -> float:
    """Platt's scaling without its offset. Softened targets keep the slope finite if no example is wrong."""
    from scipy.optimize import minimize_scalar

    classes = targets.shape[1] if dataset.task == "multiclass" else 2
    softened = (len(targets) * targets + 1) / (len(targets) + classes)
    found = minimize_scalar(
        lambda log: cross_entropy(dataset, np.exp(log) * scores, softened), bounds=(-5, 7)
    )
    return float(np.exp(found.x))


def _by_evidence(
    dataset: Dataset, settings: Settings, rows: Indices, points: Array, targets: Array, progress: Progress
) -> Machine:
    prunes, is_regression, outputs = settings.kind == "rvm", dataset.task == "regression", targets.shape[1]
    # Two equal basis functions would share their weight forever, and neither would be pruned.
    distinct = np.sort(np.unique(points, axis=0, return_index=True)[1])
    centers = points[distinct] if prunes else fixed_centers(points)
    basis = gaussians(centers, points, settings.width)
    histories, uncertain, ends = list[list[tuple[Indices, Array]]](), [], list[LinearRound]()
    for output, column in enumerate(targets.T):
        # The procedure starts from values that suit targets of mean 0 and variance 1.
        shift, scale = (column.mean(), column.std() or 1.0) if is_regression else (0.0, 1.0)
        stage, history = portion(progress, output / outputs, (output + 1) / outputs), []
        for last in linear_rounds(basis, (column - shift) / scale, is_regression, prunes):
            history.append((last.kept, scale * last.weights + np.append(np.zeros(len(last.kept)), shift)))
            stage(1 - 0.93 ** len(history))  # The first rounds have the most basis functions.
        histories.append(history)
        ends.append(last)
        if last.beta is not None:
            uncertain.append((last.beta / scale**2, last.kept, scale * last.root))

    def at(index: int) -> list[tuple[Indices, Array]]:
        return [history[min(index, len(history) - 1)] for history in histories]

    sizes = [sum(len(kept) for kept, _ in at(index)) for index in range(max(map(len, histories)))]
    prunings = np.flatnonzero(np.diff(sizes, prepend=0)[:-1]) if prunes else np.zeros(0, np.intp)
    stages = []
    for index in (*prunings[evenly(len(prunings), MOST_STAGES - 1)].tolist(), len(sizes) - 1):
        used, weights = _joined(at(index))
        stages.append(Stage(index + 1, rows[distinct[used]] if prunes else rows[:0], weights))
    return Machine(
        settings,
        dataset,
        len(rows),
        tuple(stages),
        basis.size * points.shape[1] + sum(each.effort for each in ends),
        all(each.is_settled for each in ends),
        None if prunes else centers,
        uncertainties=tuple(
            Uncertainty(float(beta), _columns(used, kept), root) for beta, kept, root in uncertain
        ),
    )
