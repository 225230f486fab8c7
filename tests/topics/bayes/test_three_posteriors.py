"""Variational inference and the sampler, against closed forms and against quadrature."""

from dataclasses import replace

import numpy as np
import pytest
from bayes_cases import decayed, linear_problem, two_noises
from numpy.testing import assert_allclose
from scipy.signal import lfilter
from scipy.special import expit
from scipy.stats import multivariate_normal, norm

from playground.data.dataset import Data
from playground.data.sources import Listed
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.posterior.predictive import bands
from playground.project import Project
from playground.topics.bayes.energy import Energy
from playground.topics.bayes.evidence import finished, trained_to_mode
from playground.topics.bayes.hamiltonian import Place, leapfrog, sample
from playground.topics.bayes.laplace import laplace
from playground.topics.bayes.methods import log_loss, with_method
from playground.topics.bayes.mixing import effective_size, split_r_hat
from playground.topics.bayes.obstacles import Obstacle
from playground.topics.retraining import with_penalties

ALPHA, BETA = 2.0, 10.0


def linear_gaussian():
    """An untrained line with correlated weights; its A, its true mean, and its log evidence."""
    random = np.random.default_rng(0)
    inputs = random.normal(size=(25, 2)) @ [[1.0, 0.7], [0.0, 0.7]] + 0.5
    targets = inputs @ [0.8, -0.3] + 0.4 + random.normal(0, 0.3, 25)
    source = Listed(tuple(map(tuple, inputs.tolist())), tuple((each,) for each in targets.tolist()))
    project = Project.start(Experiment(Data(source, validation=0), Architecture(hidden=())))
    project = with_penalties(project, l2=ALPHA / (25 * BETA), biases=True)
    design = np.column_stack([inputs, np.ones(25)])
    a = ALPHA * np.eye(3) + BETA * design.T @ design
    evidence = multivariate_normal(cov=np.eye(25) / BETA + design @ design.T / ALPHA).logpdf(targets)
    mean = np.linalg.solve(a, BETA * design.T @ targets)
    # It starts away from the mode, so neither method finds the mean by staying where it is.
    project = project.with_weights(mean + np.array([0.2, -0.1, 0.2]))
    return project.with_posterior(laplace(project, beta=BETA)), a, mean, evidence


def test_the_variational_fit_of_a_line_has_the_true_means_and_the_variances_one_over_a():
    project, a, mean, evidence = linear_gaussian()
    fit = with_method(project, "variational").posterior.variational
    assert_allclose(fit.means[-1], mean, atol=1e-3)
    assert_allclose(fit.deviations[-1] ** 2, 1 / a.diagonal(), rtol=0.08)
    divergence = (np.log(a.diagonal()).sum() - np.linalg.slogdet(a)[1]) / 2
    assert fit.bounds[-1] == pytest.approx(evidence - divergence, abs=0.1)
    assert fit.bounds[0] < fit.bounds[-1] < evidence


def test_the_sampler_matches_the_closed_form_of_a_line_within_its_monte_carlo_error():
    project, a, mean, _ = linear_gaussian()
    sampled = with_method(project, "hmc")
    chains, covariance = sampled.posterior.chains, np.linalg.inv(a)
    assert chains.diagnostics.has_mixed
    assert 0.7 < chains.diagnostics.acceptance < 0.95
    sizes, deviations = effective_size(chains.samples), np.sqrt(covariance.diagonal())
    assert (abs(chains.draws.mean(axis=0) - mean) < 4 * deviations / np.sqrt(sizes)).all()
    error = (np.cov(chains.draws.T) - covariance) / np.outer(deviations, deviations)
    assert abs(error).max() < 4 * np.sqrt(2 / sizes.min())

    rows, targets = np.array([[3.0, -2.0], [0.0, 1.0]]), np.array([[3.0], [0.5]])
    design = np.column_stack([rows, np.ones(2)])
    spread = np.sqrt(1 / BETA + (design @ covariance * design).sum(axis=1))
    errors = np.sqrt((spread**2 - 1 / BETA) / effective_size(chains.samples @ design.T))
    assert (abs(sampled.predict(rows)[:, 0] - design @ mean) < 4 * errors).all()
    assert_allclose(bands(sampled, sampled.posterior, rows).spread[:, 0], spread, rtol=0.06)
    exact = -norm.logpdf(targets[:, 0], design @ mean, spread).mean()
    assert log_loss(sampled, sampled.posterior, rows, targets) == pytest.approx(exact, abs=0.06)


def test_the_sampler_matches_quadrature_where_the_laplace_approximation_does_not():
    x, t = np.array([-2.0, -1.0, 1.0, 2.0]), np.array([0.0, 0.0, 1.0, 1.0])
    source = Listed(tuple((each,) for each in x.tolist()), tuple((each,) for each in t.tolist()), "binary")
    project = Project.start(Experiment(Data(source, validation=0), Architecture(hidden=())))
    project = trained_to_mode(with_penalties(project, l2=0.1 / 4, biases=True), "outer_product")
    slope, bias = np.meshgrid(*[np.linspace(-20, 20, 201)] * 2)
    logits = (2 * t - 1) * (slope[..., None] * x + bias[..., None])
    density = expit(logits).prod(axis=-1) * np.exp(-0.05 * (slope**2 + bias**2))
    exact = (density * expit(1.5 * slope + bias)).sum() / density.sum()
    assert with_method(project, "hmc", 200).predict([[1.5]])[0, 0] == pytest.approx(exact, abs=0.012)
    assert abs(with_method(project, "laplace").predict([[1.5]])[0, 0] - exact) > 0.04


def _groups():
    return finished(with_penalties(linear_problem(1)[0], l2=0.01, biases=True), "inputs", "outer_product")


@pytest.mark.parametrize(
    "make",
    [
        _groups,
        lambda: two_noises(l2=0.01, biases=True),
        lambda: two_noises(l2=0.01, biases=True).with_head("linear_unhalved"),
    ],
)
def test_the_energy_has_the_prior_and_the_noise_of_the_laplace_approximation(make):
    """For a linear model the approximation is exact, so E rises by ½‖ε‖² at the draw of ε."""
    project = make()
    posterior = project.posterior or laplace(project)
    energy, normals = (
        Energy(project, posterior),
        np.random.default_rng(0).normal(size=(3, project.weights.size)),
    )
    offsets, here = posterior.offsets(normals), project.weights[None]
    rise = (energy.value(here + offsets) + energy.value(here - offsets)) / 2 - energy.value(here)
    assert_allclose(rise, (normals**2).sum(axis=1) / 2, rtol=1e-6)
    volume = np.log(np.sqrt(2 * np.pi) * posterior.root.diagonal()).sum()
    assert energy.constant - energy.value(here)[0] + volume == pytest.approx(posterior.log_evidence)


def test_leapfrog_steps_can_be_retraced_and_leave_a_learned_slope_alone():
    project = decayed("sine", Dense(2, activation="prelu"))
    posterior, random = laplace(project), np.random.default_rng(0)
    energy, points = Energy(project, posterior), random.normal(size=(3, len(posterior.numbers)))
    start, momenta = (
        Place(points, energy.value(points), energy.gradient(points)),
        random.normal(size=points.shape),
    )
    sizes = random.uniform(0.001, 0.003, points.shape)
    there, after = leapfrog(energy, start, momenta, sizes, 10)
    assert abs(there.points - points).max() > 0.01
    assert_allclose(leapfrog(energy, there, -after, sizes, 10)[0].points, points, atol=1e-10)
    held = np.setdiff1d(np.arange(project.weights.size), posterior.numbers)
    assert held.size == 2
    assert (posterior.as_weights(points)[:, held] == project.weights[held]).all()


def test_biases_without_a_prior_are_refused_with_a_remedy():
    project = with_penalties(decayed("sine"), biases=False)
    with pytest.raises(Obstacle, match="need a prior") as refusal:
        sample(project, laplace(project))
    assert laplace(refusal.value.mend(project)).alphas.all()


def test_pictures_may_average_over_fewer_draws_but_predictions_take_all():
    posterior = with_method(linear_gaussian()[0], "hmc", 25).posterior
    assert len(posterior.drawn_weights()) == 8 * 25
    assert len(replace(posterior, most_draws=30).drawn_weights()) == 30


def _ar1(correlation, shape=(4, 4000, 12)):
    noise = np.random.default_rng(0).normal(size=shape)
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], noise, axis=1)


@pytest.mark.parametrize("correlation", [0.0, 0.5, 0.9])
def test_the_effective_size_of_an_autoregressive_chain(correlation):
    chains = _ar1(correlation)
    assert effective_size(chains).mean() == pytest.approx(
        16000 * (1 - correlation) / (1 + correlation), rel=0.08
    )
    assert_allclose(split_r_hat(chains), 1, atol=0.02)


def test_r_hat_finds_chains_that_are_apart_or_drift_or_differ_in_width_or_stand_still():
    chains, sides = _ar1(0.0, (4, 2000, 1)), np.array([-1, -1, 1, 1])[:, None, None]
    # The eight halves have means of ±0.5, whose variance is 0.25 × 8/7.
    assert split_r_hat(chains + 0.5 * sides) == pytest.approx(np.sqrt(1 + 2 / 7), abs=0.02)
    assert effective_size(chains + 0.5 * sides) < 100
    assert split_r_hat(chains + np.linspace(-1, 1, 2000)[:, None]) > 1.08
    assert split_r_hat(chains * 2.0**sides) > 1.1
    assert 100 < split_r_hat(0 * chains + sides) < np.inf
    assert (split_r_hat(0 * chains), effective_size(0 * chains)) == (1, 8000)
