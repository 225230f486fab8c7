"""The mixture density head against autograd and SciPy, and on the problems that it is for."""

import autograd
import autograd.numpy as anp
import matrix_oracle
import numpy as np
import pytest
from autograd.scipy.special import logsumexp
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal

from playground.data import robot_arm
from playground.data.dataset import Data
from playground.data.generators import Generated, usual
from playground.data.sources import Listed
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.heads.mixture import MixtureHead
from playground.network.initialization import Initialization
from playground.network.layers import Dense
from playground.network.links import Link
from playground.progress import unobserved
from playground.project import Project
from playground.topics.density.conditional import density_at
from playground.topics.gradients.jacobian import sensitivity
from playground.topics.hessian.exact import exact_hessian
from playground.training.gauss_newton import outer_product
from playground.training.optimizers.table import OPTIMIZERS, Training
from playground.training.penalties.regularization import Regularization


def mixture(data, components=3, units=5, seed=1, training=None, **settings):
    return Project.start(
        Experiment(
            data,
            Architecture(hidden=(Dense(units),)),
            "mixture",
            Initialization(seed=seed),
            Regularization(**settings),
            training or Training("adam", 0.01, 32),
            components,
        )
    )


def small(source, components, seed=1, **settings):
    project = mixture(Data(Generated(source, 8), seed, 0, standardize=True), components, 3, **settings)
    return project.with_weights(np.random.default_rng(seed).normal(0, 0.5, project.weights.size))


def textbook_errors(a, targets, count):
    """PRML 5.153, with σ = exp(a)."""
    size = len(targets)
    log_mixing, widths = a[:count] - logsumexp(a[:count], axis=0), anp.exp(a[-count:])
    distances = anp.sum((anp.reshape(a[count:-count], (count, size, -1)) - targets) ** 2, axis=1)
    return -logsumexp(
        log_mixing - size / 2 * anp.log(2 * np.pi * widths**2) - distances / (2 * widths**2), axis=0
    )


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(("source", "components"), [("inverse", 1), ("inverse", 3), ("arm", 2), ("arm", 10)])
def test_gradient_and_hessian_match_autograd(source, components, seed):
    project = small(source, components, seed)
    objective, weights, batch = project.objective, project.weights, project.dataset.batches["training"]

    def expected(w):
        a = matrix_oracle.net_outputs(project, w, batch.inputs)
        return anp.mean(textbook_errors(a, batch.targets, components))

    times_hessian, gradient = autograd.make_hvp(expected)(weights)
    vector = np.random.default_rng(0).normal(size=weights.size)
    assert_allclose(objective.value(weights, batch), expected(weights), rtol=0, atol=1e-9)
    assert_allclose(objective.gradient(weights, batch), gradient, rtol=0, atol=1e-9)
    for product in (
        objective.hessian_times(weights, vector, batch),
        exact_hessian(objective, weights, batch, unobserved) @ vector,
    ):
        assert_allclose(product, times_hessian(vector), rtol=0, atol=1e-9)


def test_the_outer_product_clips_each_examples_curvature():
    project = small("arm", 2)
    batch, expected = project.dataset.batches["training"], 0.0
    for example in batch.parts(1):

        def net_outputs(w, example=example):
            return matrix_oracle.net_outputs(project, w, example.inputs)[:, 0]

        curvature = autograd.hessian(lambda a, t=example.targets: textbook_errors(a[:, None], t, 2)[0])
        eigenvalues, vectors = np.linalg.eigh(curvature(net_outputs(project.weights)))
        assert eigenvalues.min() < 0
        rows = vectors.T @ autograd.jacobian(net_outputs)(project.weights)
        expected += rows.T @ (eigenvalues.clip(min=0)[:, None] * rows) / batch.size
    assert_allclose(outer_product(project.objective, project.weights, batch), expected, rtol=0, atol=1e-9)


def test_below_the_knee_a_width_has_a_floor_and_the_right_slope():
    head, targets = MixtureHead(1, 1, 0.02), np.full((1, 4), 0.01)
    a = np.array([[0.0] * 4, [0.0] * 4, [-1000, -5, -4, -3.0]])
    assert_allclose(head.output(a)[2, [0, 3]], [0.02 / np.e, np.exp(-3)])
    step = np.array([[0], [0], [1e-6]])
    for function, slope in (
        (lambda a: head.error(a, targets), head.delta(a, targets)),
        (lambda a: head.output(a)[2], head.pull_back(head.output(a), 1e6 * step)),
    ):
        assert_allclose(slope[2], (function(a + step) - function(a - step)) / 2e-6, atol=1e-8)


def test_slope_penalties_and_many_weight_vectors_work_with_it():
    project = small("arm", 2, tangent=0.5, tikhonov=0.3)
    objective, batch = project.objective, project.dataset.batches["training"]
    steps = 1e-6 * np.eye(project.weights.size)
    ahead, behind = (objective.value(project.weights + sign * steps, batch) for sign in (1, -1))
    assert_allclose(objective.gradient(project.weights, batch), (ahead - behind) / 2e-6, atol=1e-7)


def test_the_density_is_scipys_in_the_users_units_and_its_moments_are_its_samples():
    project = small("arm", 3)
    examples, scale = project.dataset.examples, project.dataset.target_scaling.scale
    density = density_at(project, examples.inputs)
    likelihoods = [
        sum(
            share * multivariate_normal(mean, np.diag(width**2)).pdf(target)
            for share, mean, width in zip(*parts, strict=True)
        )
        for target, *parts in zip(
            examples.targets, density.mixing, density.means, density.widths, strict=True
        )
    ]
    error = project.objective.error(project.weights, project.dataset.batches["training"])
    assert_allclose(-np.log(likelihoods).mean(), error + np.log(scale).sum())
    assert_allclose(density.mean, project.predict(examples.inputs))
    assert_array_equal(density.approximate_mode[0], density.means[0, density.mixing[0].argmax()])
    draws = density_at(project, np.tile(examples.inputs[0], (100_000, 1))).samples(np.random.default_rng(0))
    assert_allclose(draws.mean(axis=0), density.mean[0], atol=0.02 * density.spread[0].max())
    assert_allclose(draws.std(axis=0), density.spread[0], rtol=0.02)
    values = np.linspace(-60, 60, 20_001)
    assert_allclose(np.trapezoid(density.by_component(1, values), values), density.mixing, atol=1e-6)


def test_the_jacobian_is_that_of_the_mean():
    project = small("arm", 3)
    assert sensitivity(project, project.dataset.examples.inputs[0], (0, 1), 1).largest_gap < 1e-7


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimizer_trains_it(optimizer):
    data = Data(Generated("inverse", 100, 0.1), validation=0, standardize=True)
    history = mixture(data, training=Training(optimizer, 0.02, 20)).train(40).run.history
    assert history.kept[-1].training_error < history.kept[0].training_error - 0.4


@pytest.mark.parametrize("optimizer", ["adam", "bfgs", "lm"])
@pytest.mark.parametrize("standardize", [False, True])
def test_repeated_targets_and_an_outlier_collapse_no_width(optimizer, standardize):
    inputs, targets = np.linspace(-1, 1, 40)[:, None], np.where(np.arange(40) % 4, 0.0, 1.0)[:, None]
    targets[7] = 1e3
    source = Listed(*(tuple(map(tuple, part.tolist())) for part in (inputs, targets)))
    project = mixture(
        Data(source, validation=0, standardize=standardize), training=Training(optimizer, 0.05, 0)
    ).train(150)
    assert project.run.stopped != "diverged"
    assert np.isfinite(project.run.history.kept[-1].training_error)
    assert np.isfinite(density_at(project, inputs).spread).all()
    assert density_at(project, inputs).widths.min() >= 0.999 * 0.02 / np.e * targets.std()


def test_three_components_beat_one_on_the_inverse_problem():
    def test_error(components, seed):
        data = Data(Generated("inverse", 1300, 0.1), seed, 0, 1000 / 1300, standardize=True)
        project = mixture(data, components, seed=seed, training=Training("lbfgs")).train(150)
        return project.objective.error(project.weights, project.dataset.batches["test"])

    assert np.median([test_error(1, seed) - test_error(3, seed) for seed in (1, 2, 3)]) >= 0.3


def test_both_of_the_arms_solutions_reach_the_hand():
    hands, angles = robot_arm.draw_arm(np.random.default_rng(0), 50)
    assert set(np.sign(angles[:, 1])) == {-1, 1}
    for each in (angles, robot_arm.angles_to(hands, 1), robot_arm.angles_to(hands, -1)):
        assert_allclose(robot_arm.joints(each)[1], hands, atol=1e-12)
    assert_allclose(robot_arm.joints(np.array([np.pi / 2, -np.pi / 2])), [[0, 0.6], [0.5, 0.6]], atol=1e-12)


def test_changing_the_head_keeps_the_hidden_layer_and_fits_the_outputs():
    plain = Project.start(Experiment(Data(usual("arm")))).train(1)
    changed = plain.with_head("mixture", 4)
    assert changed.network.architecture.outputs == (2 + 2) * 4
    assert changed.weight(Link(1, 0, 0, 1)) == plain.weight(Link(1, 0, 0, 1))
    assert changed.weight(Link(3, 0, 2, 1)) != plain.weight(Link(3, 0, 2, 1))
    assert changed.with_head("linear").network.architecture == plain.network.architecture
    assert changed.with_data(replace(changed.experiment.data, seed=2)).network.architecture.outputs == 16
    assert changed.with_problem(Data(usual("inverse"))).network.architecture.outputs == 12
    assert changed.with_problem(Data(usual("moons"))).objective.head.function == "logistic"


@pytest.mark.parametrize("components", [0, 11])
def test_components_out_of_range_are_refused(components):
    with pytest.raises(Refusal, match="1 to 10 components"):
        small("inverse", 2).with_head("mixture", components)
