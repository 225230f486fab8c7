"""The posterior and its predictions against closed forms, autograd and sampling."""

import autograd
import autograd.numpy as anp
import matrix_oracle
import numpy as np
import pytest
from bayes_cases import decayed, linear_problem
from msgspec.structs import replace
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from scipy.stats import multivariate_normal

from playground.data.transformations import Amounts, Copies
from playground.messages import Refusal
from playground.network import editing
from playground.network.layers import Dense
from playground.network.links import Link
from playground.posterior.predictive import bands, drawn_functions, moderated
from playground.topics.bayes.evidence import at_mode
from playground.topics.bayes.laplace import laplace
from playground.topics.bayes.obstacles import Obstacle
from playground.topics.retraining import with_penalties
from playground.training.penalties.regularization import InputPrior


def covariance(posterior):
    return posterior.root @ posterior.root.T


@pytest.mark.parametrize("curvature", ["outer_product", "exact"])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_linear_model_has_the_closed_form(seed, curvature):
    alpha, beta = 2.0, 25.0
    project, design, targets = linear_problem(seed)
    project = at_mode(with_penalties(project, l2=alpha / (len(targets) * beta), biases=True))
    posterior = laplace(project, curvature, beta)
    expected = np.linalg.inv(alpha * np.eye(4) + beta * design.T @ design)  # PRML 3.54
    marginal = multivariate_normal(cov=design @ design.T / alpha + np.eye(len(targets)) / beta)
    fresh = np.random.default_rng(0).normal(0, 3, (5, 3))
    basis = np.column_stack([fresh, np.ones(5)])
    for found, wanted in (
        (posterior.weights, beta * expected @ design.T @ targets),
        (covariance(posterior), expected),
        (posterior.log_evidence, marginal.logpdf(targets)),
        (
            bands(project, posterior, fresh).spread[:, 0] ** 2,
            1 / beta + (basis @ expected * basis).sum(axis=1),
        ),
        (posterior.gamma, sum(posterior.eigenvalues / (alpha + posterior.eigenvalues))),
        (posterior.eigenvalues, np.linalg.eigvalsh(beta * design.T @ design)[::-1]),
        (posterior.precision_along(np.eye(4)[1:3]), np.linalg.inv(expected)[1:3, 1:3]),
    ):
        assert_allclose(found, wanted, rtol=0, atol=1e-9)
    assert posterior.is_at_mode


def summed_error(project):
    batch = project.dataset.batches["training"]
    return lambda w: batch.size * matrix_oracle.mean_error(project, w, batch.inputs, batch.targets)


@pytest.mark.parametrize("source", ["saddle", "moons", "blobs", "labels"])
def test_a_network_has_autograds_matrix_with_negative_eigenvalues_clipped(source):
    project = decayed(source).train(3)
    posterior, weights = laplace(project, "exact"), project.weights
    beta, count = posterior.beta or 1.0, project.dataset.batches["training"].targets.size
    alpha = 20 * beta * 0.01
    eigenvalues, vectors = np.linalg.eigh(beta * autograd.hessian(summed_error(project))(weights))
    matrix = alpha * np.eye(weights.size) + (vectors * eigenvalues.clip(min=0)) @ vectors.T
    assert posterior.clipped == (eigenvalues < -1e-8).sum() > 0
    assert_allclose(covariance(posterior), np.linalg.inv(matrix), atol=1e-9)
    evidence = -beta * summed_error(project)(weights) - alpha / 2 * weights @ weights
    evidence += (weights.size * np.log(alpha) - np.linalg.slogdet(matrix)[1]) / 2
    if source == "saddle":
        evidence += count / 2 * np.log(beta / (2 * np.pi))
        assert_allclose(1 / beta, 2 * summed_error(project)(weights) / (count - posterior.gamma))
    assert_allclose(posterior.log_evidence, evidence, atol=1e-9)
    assert not posterior.is_at_mode
    assert laplace(at_mode(project), "exact").is_at_mode


def logits_and_covariance(project, posterior, row):
    inputs = project.dataset.network_inputs(row[None])

    def logits(w):
        return matrix_oracle.net_outputs(project, w, inputs)[:, 0]

    slopes = autograd.jacobian(logits)(project.weights)
    return logits(project.weights), slopes @ covariance(posterior) @ slopes.T


ROWS = np.array([[0.2, 0.4], [2.0, -1.0], [-0.7, 0.1]])


def test_bands_are_in_the_users_units_and_linearized_draws_fill_them():
    project = at_mode(decayed("arm"))
    posterior, scale = laplace(project), project.dataset.target_scaling.scale
    found = bands(project, posterior, ROWS)
    variances = [logits_and_covariance(project, posterior, row)[1].diagonal() for row in ROWS]
    assert_allclose(found.from_weights, np.sqrt(variances) * scale)
    assert_allclose(found.noise[0], scale / np.sqrt(posterior.betas))
    assert_allclose(found.mean, project.predict(ROWS))
    assert_allclose(
        drawn_functions(project, posterior, ROWS, 20_000, 0, True).std(axis=0), found.from_weights, rtol=0.03
    )
    offset = posterior.offsets(np.random.default_rng(5).normal(size=(1, project.weights.size)))[0]
    expected = project.with_weights(project.weights + offset).predict(ROWS)
    assert_allclose(drawn_functions(project, posterior, ROWS, 1, 5, False)[0], expected)


@pytest.mark.parametrize("source", ["moons", "labels"])
def test_moderation_follows_the_formula_and_keeps_the_boundary(source):
    project = at_mode(decayed(source))
    posterior = laplace(project)
    found, plain = moderated(project, posterior, ROWS), project.predict(ROWS)
    for row, probabilities in zip(ROWS, found, strict=True):
        logits, spread = logits_and_covariance(project, posterior, row)
        assert_allclose(probabilities, expit(logits / np.sqrt(1 + np.pi * spread.diagonal() / 8)))
    assert ((found > 0.5) == (plain > 0.5)).all()
    assert (abs(found - 0.5) < abs(plain - 0.5)).all()


def test_many_classes_agree_with_many_more_draws_whatever_rows_come_along():
    project = at_mode(decayed("blobs"))
    posterior = laplace(project)
    found = moderated(project, posterior, ROWS)
    for row, probabilities in zip(ROWS, found, strict=True):
        draws = np.random.default_rng(1).multivariate_normal(
            *logits_and_covariance(project, posterior, row), 200_000
        )
        assert_allclose(probabilities, softmax(draws, axis=1).mean(axis=0), atol=0.01)
        assert_allclose(moderated(project, posterior, row[None])[0], probabilities)


def test_frozen_weights_and_learned_slopes_have_no_uncertainty():
    project = decayed("moons", hidden=Dense(2, "prelu"))
    project = project.edited(editing.set_frozen(project.network.architecture, Link(1, 0, 0, 0), 0.5))
    posterior = laplace(project)
    assert project.weights.size == 10
    assert np.count_nonzero(posterior.deviations) == 8
    assert posterior.log_evidence is not None


def test_without_a_prior_on_the_biases_there_is_a_posterior_but_no_evidence():
    assert laplace(with_penalties(linear_problem(1)[0], l2=0.1)).log_evidence is None


def with_copies(project):
    return project.with_data(replace(project.experiment.data, copies=Copies(1, Amounts(noise=0.1))))


@pytest.mark.parametrize(
    ("source", "spoil", "reason"),
    [
        ("arm", lambda project: project.with_head("mixture"), "one level of noise"),
        ("moons", lambda project: project.with_head("logistic_squared"), "no log likelihood"),
        ("moons", lambda project: with_penalties(project, l1=0.1, tikhonov=1.0), "Gaussian prior"),
        ("moons", lambda project: project.with_sharing(2, 0.1), "Gaussian prior"),
        ("moons", with_copies, "copies"),
        ("blobs", lambda project: with_penalties(project, biases=False), "not positive definite"),
        (
            "moons",
            lambda project: with_penalties(project, l2=0.0).with_initialization(scheme="zeros"),
            "not positive definite",
        ),
    ],
)
def test_each_obstacle_is_named_and_its_remedy_works(source, spoil, reason):
    project = spoil(decayed(source))
    with pytest.raises(Obstacle, match=reason) as caught:
        laplace(project)
    assert laplace(caught.value.mend(project)).log_evidence is not None


def test_too_many_weights_are_refused():
    with pytest.raises(Refusal, match="2,000 free weights; this network has 2,049"):
        laplace(decayed("moons", hidden=Dense(512)))


def test_a_kept_posterior_goes_with_the_weights_the_penalties_the_head_or_the_data():
    project = decayed("moons")
    posterior = laplace(project)
    kept = project.with_posterior(posterior)
    assert kept.posterior is posterior
    moved = kept.train(1)
    for other in (moved, with_penalties(kept, l2=0.5), kept.with_head("logistic_squared"), with_copies(kept)):
        assert other.posterior is None
    with pytest.raises(Refusal, match="have changed"):
        moved.with_posterior(posterior)


def test_decay_per_input_takes_that_inputs_weights_and_follows_it():
    project = with_penalties(decayed("moons"), l2=0.0, inputs=(InputPrior(1, 0.3),))
    (term,), batch = project.objective.penalties, project.dataset.batches["training"]

    def expected(w):
        return 0.15 * anp.sum(matrix_oracle.matrices_of(project, w)[1, 0][:, 1] ** 2)

    assert_allclose(term.gradient(project.weights, batch), autograd.grad(expected)(project.weights))
    alone = project.with_data(replace(project.experiment.data, features=project.dataset.features[1:]))
    assert alone.experiment.regularization.inputs == (InputPrior(0, 0.3),)
