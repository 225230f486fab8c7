"""Every penalty, alone and all at once, against autograd."""

import autograd
import matrix_oracle
import numpy as np
import pytest
from msgspec.structs import replace
from numpy.testing import assert_allclose

from playground.data.dataset import Data
from playground.data.features import Feature
from playground.data.generators import Generated
from playground.data.sources import Bundled
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.initialization import Initialization
from playground.network.layers import AverageSubsampling, Convolution, Dense, MaximumSubsampling
from playground.network.links import BIAS, Link
from playground.progress import unobserved
from playground.project import Project
from playground.topics.hessian.exact import exact_hessian
from playground.training.optimizers.table import OPTIMIZERS, Training
from playground.training.penalties.regularization import LayerPrior, Regularization

SEEDS = (1, 2, 3)
PENALTIES = {
    "l2": {"l2": 0.03},
    "l1": {"l1": 0.02},
    "layers": {"layers": (LayerPrior(1, 0.05, 0.2), LayerPrior(3, 0.4, 0.01))},
    "sharing": {"sharing": 0.04},
    "tangent": {"tangent": 0.7, "tangent_kinds": ("shift", "scale", "rotation")},
    "tikhonov": {"tikhonov": 0.6},
}
EVERY_PENALTY = {key: value for settings in PENALTIES.values() for key, value in settings.items()}

DIGITS = Data(Bundled("digits"), standardize=True, training_rows=4)
DENSE = Architecture(hidden=(Dense(3), Dense(2, "softplus")))
CURVED = (Feature("radius", (0, 1)), Feature("product", (0, 1)), Feature("sine", (1,)))
PROBLEMS = {
    "two-classes": (Data(Generated("moons", 8), standardize=True), DENSE),
    "many-classes": (Data(Generated("blobs", 8)), replace(DENSE, frozen=((Link(2, 0, BIAS), 0.3),))),
    "features": (Data(Generated("saddle", 8), standardize=True, features=CURVED), DENSE),
    "convolution-and-skips": (
        DIGITS,
        Architecture(
            64,
            (Convolution(2), AverageSubsampling(2, 2), Dense(3)),
            10,
            skips=frozenset({Link(4, 2, 0, 27), Link(4, 5, 1, 50), Link(3, 1, 1, 9)}),
            image=(8, 8),
        ),
    ),
    "stride-padding-and-maximum": (
        # Noisy, since equal pixels would put the maximum on a kink.
        Data(Generated("shapes", 4, noise=0.3), standardize=True),
        Architecture(
            256,
            (
                Convolution(2, "swish_learned", kernel=4, stride=3, padding=1),
                MaximumSubsampling(2, 1),
                Convolution(2, "gelu", kernel=2, stride=2),
            ),
            4,
            skips=frozenset({Link(4, 0, 2, 20)}),
            image=(16, 16),
        ),
    ),
}


def penalized(problem, seed, **settings):
    data, architecture = PROBLEMS[problem]
    project = Project.start(
        Experiment(
            replace(data, seed=seed),
            replace(architecture, components=3 if "sharing" in settings else 0),
            regularization=Regularization(biases=seed == 2, **settings),
            initialization=Initialization(seed=seed),
        )
    )
    return project.with_weights(np.random.default_rng(seed).normal(0, 0.5, project.weights.size))


def textbook_objective(project):
    batch = project.dataset.batches["training"]
    scaled = project.dataset.input_scaling.apply(batch.rows).T
    return lambda weights: matrix_oracle.objective(project, weights, scaled, batch.targets)


def assert_matches_autograd(project, seed):
    objective, weights, batch = project.objective, project.weights, project.dataset.batches["training"]
    expected, vector = textbook_objective(project), np.random.default_rng([seed, 9]).normal(size=weights.size)
    times_hessian, gradient = autograd.make_hvp(expected)(weights)
    assert_allclose(objective.value(weights, batch), expected(weights), rtol=0, atol=1e-9)
    assert_allclose(objective.gradient(weights, batch), gradient, rtol=0, atol=1e-9)
    assert_allclose(objective.hessian_times(weights, vector, batch), times_hessian(vector), rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("problem", ["two-classes", "features"])
@pytest.mark.parametrize("name", PENALTIES)
def test_each_penalty_matches_autograd(name, problem, seed):
    project = penalized(problem, seed, **PENALTIES[name])
    assert [term.name for term in project.objective.penalties] == [name]
    assert_matches_autograd(project, seed)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_all_penalties_at_once_match_autograd(problem, seed):
    project = penalized(problem, seed, **EVERY_PENALTY)
    assert {term.name for term in project.objective.penalties} == set(PENALTIES)
    assert_matches_autograd(project, seed)


@pytest.mark.parametrize("problem", ["many-classes", "stride-padding-and-maximum"])
@pytest.mark.parametrize("slopes", [{}, {"tangent": 0.0, "tikhonov": 0.0}], ids=["slopes", "weights-only"])
def test_the_whole_hessian_takes_in_every_penalty(problem, slopes):
    project = penalized(problem, 1, **(EVERY_PENALTY | slopes))
    matrix = exact_hessian(
        project.objective, project.weights, project.dataset.batches["training"], unobserved
    )
    times_hessian, _ = autograd.make_hvp(textbook_objective(project))(project.weights)
    for vector in np.random.default_rng(0).normal(size=(2, len(matrix))):
        assert_allclose(matrix @ vector, times_hessian(vector), rtol=0, atol=1e-9)


@pytest.mark.parametrize("problem", ["features", "convolution-and-skips"])
def test_many_weight_vectors_give_what_each_gives_alone(problem):
    project = penalized(problem, 1, **EVERY_PENALTY)
    objective, batch = project.objective, project.dataset.batches["training"]
    stack = np.random.default_rng(0).normal(0, 0.5, (3, project.weights.size))
    assert_allclose(objective.value(stack, batch), [objective.value(weights, batch) for weights in stack])
    expected = [objective.gradient(weights, batch) for weights in stack]
    assert_allclose(objective.gradient(stack, batch), expected, atol=1e-12)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimizer_lowers_the_objective_with_every_penalty_on(optimizer):
    project = penalized("convolution-and-skips", 1, **EVERY_PENALTY)
    project = project.with_settings(replace(project.experiment, training=Training(optimizer, 0.01)))
    trained = project.train(3)
    assert trained.epoch == 3
    assert textbook_objective(project)(trained.weights) < textbook_objective(project)(project.weights)


@pytest.mark.parametrize("value", [-1.0, 2e6, float("nan")])
@pytest.mark.parametrize("name", ["sharing", "tangent", "tikhonov", "layers"])
def test_a_strength_out_of_range_is_refused(name, value):
    with pytest.raises(Refusal, match="strength must be between"):
        penalized("two-classes", 1, **{name: (LayerPrior(1, 0.0, value),) if name == "layers" else value})
