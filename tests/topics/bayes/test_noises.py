"""Several targets, each with a noise of its own, against closed forms and autograd."""

import json
import zipfile
from pathlib import Path

import autograd
import matrix_oracle
import numpy as np
import pytest
from bayes_cases import two_noises
from msgspec.structs import replace
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.stats import multivariate_normal, norm

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.files.estimates import estimates
from playground.files.project_file import open_project, save_project
from playground.files.report import report
from playground.messages import Refusal
from playground.posterior.gaussian import MODE_TOLERANCE
from playground.posterior.predictive import bands
from playground.progress import unobserved
from playground.topics.bayes import ellipse
from playground.topics.bayes.evidence import (
    at_mode,
    evidence_of,
    finished,
    next_round,
    rounds,
    trained_to_mode,
)
from playground.topics.bayes.laplace import laplace
from playground.topics.density.least_squares import DensityFit
from playground.topics.hessian.exact import exact_hessian
from playground.topics.regularization.choices import Prior
from playground.topics.regularization.prior_draws import with_prior
from playground.topics.retraining import with_penalties
from playground.training.gauss_newton import outer_product

SHARED_NOISE = Path(__file__).parents[2] / "files" / "saved" / "format-2-two-targets.nnp"


def design_and_targets(project):
    batch = project.dataset.batches["training"]
    return np.column_stack([batch.inputs[0], np.ones(batch.size)]), batch.targets


def log_marginal(project, alpha, betas):
    """Of a linear model, whose targets are independent given the hyperparameters."""
    design, targets = design_and_targets(project)
    covariances = (design @ design.T / alpha + np.eye(len(design)) / beta for beta in betas)
    return sum(multivariate_normal(cov=c).logpdf(t) for c, t in zip(covariances, targets, strict=True))


def summed_errors(project):
    """One function for each target."""
    batch = project.dataset.batches["training"]

    def residuals(weights):
        return matrix_oracle.outputs(project, weights, batch.inputs) - batch.targets

    return residuals, [lambda w, k=k: (residuals(w)[k] ** 2).sum() / 2 for k in range(len(batch.targets))]


def energy(project, posterior):
    errors = list(zip(posterior.betas, summed_errors(project)[1], strict=True))
    return lambda w: sum(beta * error(w) for beta, error in errors) + (posterior.alphas * w * w).sum() / 2


def newton_gain(project, posterior):
    whitened = autograd.grad(energy(project, posterior))(project.weights) @ posterior.root
    return whitened @ whitened / 2


@pytest.mark.parametrize("curvature", ["outer_product", "exact"])
def test_a_linear_model_has_the_closed_form(curvature):
    project = next_round(next_round(two_noises(), curvature=curvature), curvature=curvature)
    posterior, (design, targets) = project.posterior, design_and_targets(project)
    alpha, fresh = posterior.alphas[0], np.array([[-2.0, 1.0], [0.3, 1.0]])
    found = bands(project, posterior, fresh[:, :1])
    assert_allclose(found.noise[0], [0.01, 0.5], rtol=0.25)
    assert_allclose(posterior.log_evidence, log_marginal(project, alpha, posterior.betas), atol=1e-7)
    for k, beta in enumerate(posterior.betas):
        covariance = np.linalg.inv(alpha * np.eye(2) + beta * design.T @ design)
        assert_allclose(found.mean[:, k], fresh @ (beta * covariance @ design.T @ targets[k]), atol=1e-7)
        assert_allclose(found.spread[:, k] ** 2, 1 / beta + (fresh @ covariance * fresh).sum(axis=1))
        assert_allclose(posterior.targets[k].gamma, 2 - alpha * covariance.trace())


def test_the_rounds_end_at_the_highest_marginal_likelihood():
    *_, project = rounds(two_noises(), tolerance=1e-7)
    best = minimize(
        lambda v: -log_marginal(project, np.exp(v[0]), np.exp(v[1:])), [0, 8, 1], method="Powell", tol=1e-10
    )
    figures = report(project)["evidence"]
    assert figures["converged"]
    assert_allclose([figures["alpha"], *figures["beta"]], np.exp(best.x), rtol=1e-4)
    assert_allclose(figures["log_evidence"], -best.fun)


@pytest.mark.parametrize("curvature", ["outer_product", "exact"])
def test_a_shared_hidden_layer_has_autograds_matrix_and_shares_of_gamma(curvature):
    project, betas = two_noises((3,), l2=0.02, biases=True).train(3), (300.0, 4.0)
    posterior, weights = laplace(project, curvature, betas), project.weights
    residuals, errors = summed_errors(project)
    if curvature == "exact":
        parts = [autograd.hessian(error)(weights) for error in errors]
    else:
        parts = [jacobian.T @ jacobian for jacobian in autograd.jacobian(residuals)(weights)]
    eigenvalues, vectors = np.linalg.eigh(betas[0] * parts[0] + betas[1] * parts[1])
    assert (eigenvalues.min() < -1) == (curvature == "exact")
    kept = vectors[:, eigenvalues > 0] @ vectors[:, eigenvalues > 0].T
    parts = [beta * kept @ part @ kept for beta, part in zip(betas, parts, strict=True)]
    alpha = 30 * 0.02 / np.mean(1 / np.array(betas))
    matrix = alpha * np.eye(weights.size) + sum(parts)
    assert_allclose(posterior.root @ posterior.root.T, np.linalg.inv(matrix), atol=1e-9)
    shares = [np.linalg.solve(matrix, part).trace() for part in parts]
    assert_allclose([each.gamma for each in posterior.targets], shares)
    assert_allclose(sum(shares), posterior.gamma)
    occam = (weights.size * np.log(alpha) - np.linalg.slogdet(matrix)[1]) / 2
    expected = occam - energy(project, posterior)(weights) + 15 * np.log(np.array(betas) / (2 * np.pi)).sum()
    assert_allclose([posterior.log_evidence, posterior.gain], [expected, newton_gain(project, posterior)])


def test_every_round_is_at_the_mode_of_its_own_likelihood_and_gives_the_next_estimates():
    first = next_round(two_noises((2,)))
    second = next_round(first)
    for project in (first, second):
        assert newton_gain(project, project.posterior) <= MODE_TOLERANCE
        assert_allclose(np.array(project.posterior.betas) ** -0.5, [0.01, 0.5], rtol=0.35)
        # The project's own objective, which the other views show, is that same function.
        gradient = project.objective.gradient(project.weights, project.dataset.batches["training"])
        expected = autograd.grad(energy(project, project.posterior))(project.weights)
        assert_allclose(30 * project.posterior.beta * gradient, expected, atol=1e-9)
    squares = [2 * error(first.weights) for error in summed_errors(first)[1]]
    gammas = np.array([each.gamma for each in first.posterior.targets])
    assert_allclose(second.posterior.betas, (30 - gammas) / squares)


def test_a_minimum_of_the_plain_error_is_no_mode_until_it_is_trained_on():
    plain = at_mode(two_noises((2,), l2=0.003, biases=True))
    before = laplace(plain)
    assert plain.run.stopped == "converged"
    assert newton_gain(plain, before) > 1
    assert not before.is_at_mode
    for each in before.targets:
        assert_allclose(1 / each.beta, each.residual_squares / (30 - each.gamma), rtol=2e-4)
    project = trained_to_mode(plain, "outer_product")
    assert newton_gain(project, laplace(project)) <= MODE_TOLERANCE
    assert project.experiment.regularization.l2 == 0.003


def test_the_ellipse_lies_over_the_surface_of_the_same_likelihood():
    project = two_noises((2,), l2=0.01, biases=True).train(3)
    posterior = laplace(project)
    section = ellipse.through_weights(posterior, [0, 5])
    surface = next(ellipse.grounds(project, posterior, section, False)).surface
    corner = project.weights.copy()
    corner[[0, 5]] = surface.x[0], surface.y[0]
    assert_allclose(surface.values[0, 0], energy(project, posterior)(corner))


@pytest.mark.parametrize("hidden", [(), (2,)])
def test_a_target_without_any_noise_leaves_the_other_its_own(hidden):
    project = finished(two_noises(hidden, noises=(0.0, 0.5)))
    spread = estimates(project, np.array([[0.2]])).spread[0]
    assert spread[0] < 1e-3
    assert spread[1] == pytest.approx(0.5, rel=0.25)


@pytest.mark.parametrize("head", ["linear", "logistic_squared"])
def test_a_weighted_error_has_autograds_derivatives(head):
    project = two_noises((2,), target_weights=(7.0, 0.2)).with_head(head)
    objective, weights, batch = project.objective, project.weights, project.dataset.batches["training"]
    residuals, (quiet, loud) = summed_errors(project)

    def mean_error(w):
        return (7 * quiet(w) + 0.2 * loud(w)) / 30

    assert_allclose(objective.error(weights, batch), mean_error(weights))
    assert_allclose(objective.gradient(weights, batch), autograd.grad(mean_error)(weights))
    hessian = exact_hessian(objective, weights, batch, unobserved)
    assert_allclose(hessian, autograd.hessian(mean_error)(weights), atol=1e-12)
    one, other = autograd.jacobian(residuals)(weights)
    assert_allclose(outer_product(objective, weights, batch), (7 * one.T @ one + 0.2 * other.T @ other) / 30)


def test_the_likelihood_without_a_posterior_has_each_targets_own_noise():
    project = at_mode(two_noises())
    residuals = summed_errors(project)[0](project.weights)
    expected = -norm(scale=np.sqrt((residuals**2).mean(axis=1))).logpdf(residuals.T).sum(axis=1).mean()
    assert_allclose([report(project)["train"]["nll"], DensityFit.of(project).surprise()], expected)


def test_the_reported_error_has_no_target_weights():
    project = next_round(two_noises())
    plain = sum(error(project.weights) for error in summed_errors(project)[1]) / 30
    assert_allclose(report(project)["train"]["error"], plain)


def test_a_prior_becomes_the_penalty_under_each_targets_own_noise():
    fitted = at_mode(two_noises())
    project, (design, targets) = at_mode(with_prior(fitted, Prior(0.1, 0.1))), design_and_targets(fitted)
    assert max(project.experiment.regularization.target_weights) == 1
    for k, residuals in enumerate(summed_errors(fitted)[0](fitted.weights)):
        beta = 1 / np.mean(residuals**2)
        mode = np.linalg.solve(100 * np.eye(2) + beta * design.T @ design, beta * design.T @ targets[k])
        assert_allclose(project.predict(design[:, :1])[:, k], design @ mode, atol=2e-3)
    assert with_prior(project, Prior(), 0.3).experiment.regularization.target_weights == ()


def test_the_error_curves_show_one_error_from_end_to_end():
    project = two_noises((2,))
    project = project.with_data(replace(project.experiment.data, validation=0.3)).train(5)
    project = with_penalties(project, target_weights=(9.0, 0.1))
    history = project.run.history
    for record in history.records:
        for part, found in (("training", record.training_error), ("validation", record.validation_error)):
            batch = project.dataset.batches[part]
            residuals = matrix_oracle.outputs(project, record.weights, batch.inputs) - batch.targets
            assert_allclose(found, [9.0, 0.1] @ (residuals**2).mean(axis=1) / 2)
    assert len(history.records) == 6
    assert history.best.validation_error == min(record.validation_error for record in history.records)


def test_another_problem_starts_without_target_weights():
    project = two_noises(target_weights=(9.0, 0.1)).with_problem(Data(Generated("arm", 20)))
    assert project.objective.head.target_weights == ()


def test_unsound_precisions_and_weights_are_refused():
    with pytest.raises(Refusal, match="one for each of the 2 targets"):
        laplace(two_noises(), beta=(1, 2, 3))
    with pytest.raises(Refusal, match="weight in the error must be a number above 0"):
        two_noises(target_weights=(1.0, 0.0))


def test_the_noises_are_saved_and_the_rounds_go_on(tmp_path):
    project, rows = next_round(two_noises()), np.array([[0.5]])
    save_project(project, tmp_path / "p.nnp")
    again = open_project(tmp_path / "p.nnp")
    assert again.objective.head == project.objective.head
    assert_allclose(estimates(again, rows).spread, estimates(project, rows).spread, rtol=1e-12)
    assert evidence_of(next_round(again)) == evidence_of(next_round(project))
    save_project(project.with_head("mixture"), tmp_path / "p.nnp")
    assert open_project(tmp_path / "p.nnp").experiment.regularization.target_weights == ()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda saved: saved["posterior"]["targets"].pop(), "noise does not fit"),
        (lambda saved: saved["posterior"]["targets"][0].update(beta=0), "noise does not fit"),
        (lambda saved: saved["posterior"]["evidence"]["rounds"][0].update(targets=[]), "rounds"),
        (
            lambda saved: saved["experiment"]["regularization"]["target_weights"].pop(),
            "weights of the targets",
        ),
    ],
)
def test_damaged_noises_are_refused_with_the_cause(tmp_path, spoil, cause):
    save_project(next_round(two_noises()), path := tmp_path / "p.nnp")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    spoil(saved := json.loads(members["project.json"]))
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {"project.json": json.dumps(saved)}).items():
            archive.writestr(name, data)
    with pytest.raises(Refusal, match=f"is damaged.*{cause}"):
        open_project(path)


def test_a_saved_posterior_with_one_shared_noise_keeps_its_answers_until_new_rounds_run(tmp_path):
    save_project(open_project(SHARED_NOISE), tmp_path / "again.nnp")
    for project in map(open_project, (SHARED_NOISE, tmp_path / "again.nnp")):
        found, figures = estimates(project, np.array([[0.5]])), report(project)
        assert_allclose(found.expected, [[0.7748656197666812, 0.3260947381420884]], rtol=1e-10)
        assert_allclose(found.spread, [[0.4344739845380347, 0.20575138767799311]], rtol=1e-10)
        assert_allclose(figures["train"]["nll"], 0.15879828460803852, rtol=1e-10)
        assert (figures["evidence"]["beta"], figures["evidence"]["rounds"]) == ([3.808769224643176] * 2, 6)
    renewed = next_round(project)
    assert len(evidence_of(renewed).rounds) == 1
    renewed = next_round(renewed)
    # The noises that the data were made with.
    assert_allclose(bands(renewed, renewed.posterior, np.array([[0.5]])).noise[0], [0.02, 0.3], rtol=0.4)
