"""On a linear model both methods have closed forms (PRML exercise 5.25), worked out here from the data."""

from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.data.sources import Listed
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.initialization import Initialization
from playground.network.layers import Dense
from playground.progress import unobserved
from playground.project import Project
from playground.topics.regularization.early_stopping import compare, plan_comparison
from playground.topics.regularization.early_stopping_theory import effective_parameters, paths_in_plane
from playground.topics.retraining import with_penalties, with_training
from playground.training.optimizers.table import Training

SEEDS, RATE = (1, 2, 3), 0.05


def linear_project(seed, inputs=4, **training):
    random = np.random.default_rng(seed)
    rows = random.normal(0.3, 1, (30, inputs)) * np.geomspace(2, 0.2, inputs)
    targets = rows @ random.normal(size=(inputs, 1)) + random.normal(0.5, 0.5, (30, 1))
    source = Listed(tuple(map(tuple, rows.tolist())), tuple(map(tuple, targets.tolist())))
    return Project.start(
        Experiment(
            Data(source, seed),
            Architecture(inputs, ()),
            initialization=Initialization("zeros"),
            training=replace(Training(rate=RATE, batch=0), **training),
        )
    )


def compared(project, epochs=400):
    *_, comparison = compare(plan_comparison(project, epochs, (1e-4, 10.0)), project, unobserved)
    return comparison


def design_of(project):
    batch = project.dataset.batches["training"]
    return np.vstack([batch.inputs, np.ones(batch.size)]).T, batch.targets[0]


@cache
def linear_case(seed):
    """The comparison, the Hessian's eigenvalues and eigenvectors, and the minimum along those."""
    project = linear_project(seed)
    design, targets = design_of(project)
    eigenvalues, axes = np.linalg.eigh(design.T @ design / len(design))
    return compared(project), eigenvalues, axes, np.linalg.lstsq(design, targets)[0] @ axes


def stopping_difference(seed):
    comparison, eigenvalues, axes, minimum = linear_case(seed)
    updates = np.array([[record.epoch] for record in comparison.records])
    assert updates[-1] == 400
    return np.abs(comparison.paths[0] @ axes - (1 - (1 - RATE * eigenvalues) ** updates) * minimum).max()


def decay_difference(seed):
    comparison, eigenvalues, axes, minimum = linear_case(seed)
    decays = np.array(comparison.plan.decays)[::-1, None]
    return np.abs(comparison.paths[1] @ axes - eigenvalues / (eigenvalues + decays) * minimum).max()


@pytest.mark.parametrize("seed", SEEDS)
def test_early_stopping_follows_its_formula(seed):
    assert stopping_difference(seed) < 1e-12


@pytest.mark.parametrize("seed", SEEDS)
def test_weight_decay_follows_its_formula(seed):
    assert all(minimum.is_converged for minimum in linear_case(seed)[0].minima)
    # The minimizer ends at a gradient of 1e-8, and the flattest direction curves by about 0.03.
    assert decay_difference(seed) < 1e-6


@pytest.mark.parametrize("seed", SEEDS)
def test_effective_parameters_are_the_traces_of_the_hat_matrices(seed):
    comparison = linear_case(seed)[0]
    design, _ = design_of(comparison.stopped.project)
    counts, hessian, identity = (
        effective_parameters(comparison, unobserved),
        design.T @ design / len(design),
        np.eye(5),
    )
    ridge = [
        np.trace(np.linalg.solve(hessian + decay * identity, hessian)) for decay in comparison.plan.decays
    ]
    left = [np.linalg.matrix_power(identity - RATE * hessian, record.epoch) for record in comparison.records]
    assert_allclose(counts.by_decay, ridge, atol=1e-10)
    assert_allclose(counts.by_stopping, 5 - np.trace(left, axis1=1, axis2=2), atol=1e-10)


def test_the_two_fits_are_those_with_the_lowest_validation_error():
    comparison = linear_case(1)[0]
    best = linear_project(1).train(400).restored()
    assert (comparison.stopped.project.epoch, comparison.records[0].epoch) == (best.epoch, 0)
    assert_array_equal(comparison.stopped.project.weights, best.weights)
    lowest = min(comparison.minima, key=lambda minimum: minimum.record.validation_error)
    assert comparison.best_decay == lowest.decay
    assert_array_equal(comparison.decayed.project.weights, lowest.record.weights)
    for fit in (comparison.stopped, comparison.decayed):
        assert plan_comparison(fit.project, 400, (1e-4, 10.0)) == comparison.plan


def test_tau_counts_updates_and_needs_gradient_descent():
    assert compared(linear_project(1, batch=10), 5).step_per_epoch == pytest.approx(3 * RATE)
    by_adam = compared(linear_project(1, optimizer="adam"), 5)
    assert effective_parameters(by_adam, unobserved).by_stopping is None


def test_the_users_penalties_and_patience_are_set_aside():
    project = with_training(with_penalties(linear_project(1), l1=0.5, l2=0.3), patience=1).train(3)
    assert plan_comparison(project, 400, (1e-4, 10.0)) == linear_case(1)[0].plan


def test_two_weights_are_drawn_exactly_over_their_error():
    comparison = compared(linear_project(1, inputs=1), 20)
    paths, (design, targets) = paths_in_plane(comparison, unobserved), design_of(comparison.stopped.project)
    assert paths.variance_held is None
    assert_allclose(np.vstack([paths.run, paths.minima]), np.vstack(comparison.paths), atol=1e-14)
    weights = np.array([paths.surface.x[7], paths.surface.y[30]])
    assert paths.surface.values[30, 7] == pytest.approx(np.mean((design @ weights - targets) ** 2) / 2)


def test_a_projection_says_what_share_it_holds():
    comparison = linear_case(2)[0]
    variances = np.linalg.eigvalsh(np.cov(np.vstack(comparison.paths).T))
    assert paths_in_plane(comparison, unobserved).variance_held == pytest.approx(
        variances[-2:].sum() / variances.sum()
    )


def test_a_diverged_run_gets_no_minima():
    comparison = compared(linear_project(1, rate=5.0))
    assert (comparison.has_diverged, comparison.minima) == (True, ())


def test_it_needs_validation_examples():
    project = Project.start(
        Experiment(Data(Generated(points=20), validation=0), Architecture(2, (Dense(2),)))
    )
    with pytest.raises(Refusal, match="no validation"):
        plan_comparison(project, 10, (0.1, 1.0))


def test_the_run_is_in_float64_as_the_minima_are():
    double, single = (
        plan_comparison(linear_project(1, precision=each), 20, (0.01, 1)) for each in ("float64", "float32")
    )
    assert single == double
    first = next(compare(single, linear_project(1, precision="float32"), unobserved))
    assert_array_equal(first.records[1].weights, linear_project(1).train(1).weights)
