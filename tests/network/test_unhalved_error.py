"""Without the ½, and with every penalty doubled, the objective is twice the usual one. No finding changes."""

import numpy as np
import pytest
from cases import UNHALVED_HEAD_CASES, make_project, with_penalties, with_training
from numpy.testing import assert_allclose

from playground.files.report import report
from playground.topics.autodiff import modes
from playground.topics.autodiff.from_network import write_network
from playground.topics.autodiff.parser import parse
from playground.topics.bayes import ellipse, evidence
from playground.topics.bayes.laplace import laplace
from playground.topics.invariance.methods import Recipe, recipe_for, switched
from playground.topics.regularization.choices import Prior, Rescaling
from playground.topics.regularization.prior_draws import present_noises, with_prior
from playground.topics.regularization.rescaling import fit_both


def twins(head):
    usual = with_penalties(make_project(head=head, examples=30), l2=0.01, biases=True)
    usual = with_training(usual, optimizer="lm").train(15)
    return usual, with_penalties(usual.with_head("linear_unhalved"), l2=0.02, biases=True)


@pytest.mark.parametrize("curvature", ["outer_product", "exact"])
@pytest.mark.parametrize("head", ["one-output", "many-outputs"])
def test_the_posterior_is_the_same(head, curvature):
    projects = twins(head)
    usual, other = (laplace(project, curvature) for project in projects)
    for name in ("alphas", "betas", "gammas", "root", "eigenvalues", "gain", "log_evidence"):
        assert_allclose(getattr(other, name), getattr(usual, name), rtol=1e-7, atol=1e-9, err_msg=name)
    grounds = [
        next(ellipse.grounds(project, found, ellipse.through_weights(found, [0, 1]), True)).surface.values
        for project, found in zip(projects, (usual, other), strict=True)
    ]
    assert_allclose(*grounds, rtol=1e-7)


@pytest.mark.slow
def test_the_evidence_procedure_finds_the_same_noise_and_prior():
    usual, other = (evidence.next_round(evidence.next_round(project)) for project in twins("one-output"))
    for name in ("alphas", "beta", "residual_squares", "log_evidence"):
        assert_allclose(
            *(getattr(each.posterior.evidence.rounds[-1], name) for each in (other, usual)), rtol=1e-3
        )
    assert other.experiment.regularization.l2 == pytest.approx(2 * usual.experiment.regularization.l2, 1e-3)


@pytest.mark.parametrize("head", ["one-output", "many-outputs"])
def test_scores_and_noises_stay_and_a_prior_takes_twice_the_decay(head):
    usual, other = twins(head)
    scores = report(usual)["train"]
    assert report(other)["train"] == pytest.approx(scores | {"error": 2 * scores["error"]})
    assert present_noises(other) == pytest.approx(present_noises(usual))
    decays = [
        with_prior(each, Prior()).experiment.regularization.layers[0].weights for each in (usual, other)
    ]
    assert decays[1] == pytest.approx(2 * decays[0], rel=0.01)


def test_tikhonov_s_penalty_still_equals_the_mean_effect_of_input_noise():
    """For a linear network this is exact, and ±σ√2 along each of two inputs has the noise's variance."""
    project = with_penalties(make_project("identity", "linear-unhalved"))
    penalized, batch = (
        switched(project, "tikhonov", True, Recipe(noise=0.3)),
        project.dataset.batches["training"],
    )
    shifts = 0.3 * np.sqrt(2) * np.vstack([np.eye(2), -np.eye(2)])
    noisy = [
        project.objective.error(project.weights, batch._replace(inputs=batch.inputs + s[:, None]))
        for s in shifts
    ]
    assert penalized.objective.value(project.weights, batch) == pytest.approx(np.mean(noisy))
    assert recipe_for(penalized, Recipe()).noise == pytest.approx(0.3)


@pytest.mark.slow
def test_the_consistent_prior_still_survives_rescaling():
    project = make_project("tanh", "linear-unhalved")
    *_, fits = fit_both(project, "consistent", 0.1, Rescaling())
    rows = project.dataset.examples.inputs[:]
    assert_allclose(fits.rescaled.network_prediction(rows), fits.original.network_prediction(rows), atol=1e-3)


@pytest.mark.parametrize("head", UNHALVED_HEAD_CASES)
def test_the_network_s_expression_has_the_same_gradient(head):
    written = write_network(make_project("tanh", head, "no-bias"), 0)
    tape = modes.record(parse(written.text), written.point)
    assert modes.gradient(tape) == pytest.approx(written.backprop, abs=1e-12)
