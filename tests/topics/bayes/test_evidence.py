import numpy as np
import pytest
from bayes_cases import decayed, linear_problem, untrained
from numpy.testing import assert_allclose
from sklearn.linear_model import BayesianRidge

from playground.data.generators import Generated, generate
from playground.messages import Refusal
from playground.network import editing
from playground.posterior.predictive import bands
from playground.topics.bayes.evidence import evidence_of, finished, next_round, rounds
from playground.topics.bayes.groups import groups_of


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_linear_model_agrees_with_bayesian_ridge(seed):
    project, design, targets = linear_problem(seed)
    flat = dict.fromkeys(["alpha_1", "alpha_2", "lambda_1", "lambda_2"], 0.0)
    peer = BayesianRidge(fit_intercept=False, tol=1e-14, compute_score=True, **flat).fit(design, targets)
    *_, project = rounds(project, tolerance=1e-8)
    evidence = evidence_of(project)
    last = evidence.rounds[-1]
    assert evidence.ending == "converged"
    assert_allclose(
        [*last.alphas, last.beta, last.log_evidence], [peer.lambda_, peer.alpha_, peer.scores_[-1]], rtol=1e-6
    )
    assert_allclose(project.weights, peer.coef_, atol=1e-7)


@pytest.mark.parametrize(("grouping", "count"), [("single", 1), ("layers", 4), ("inputs", 5)])
def test_each_round_follows_from_the_one_before_by_hand(grouping, count):
    project = next_round(next_round(decayed("saddle"), grouping), grouping)
    (first, second), posterior = evidence_of(project).rounds, project.posterior
    assert len(first.alphas) == count
    assert_allclose(second.alphas, np.divide(first.gammas, first.weight_squares))
    assert_allclose(1 / second.beta, first.residual_squares / (20 - sum(first.gammas)))
    groups = groups_of(project.network, grouping)
    assert sorted(np.concatenate([group.members for group in groups])) == list(range(13))
    for group, alpha, gamma in zip(groups, second.alphas, second.gammas, strict=True):
        assert_allclose(posterior.alphas[group.members], alpha)
        assert_allclose(gamma, len(group.members) - alpha * (posterior.deviations[group.members] ** 2).sum())


def test_other_settings_start_the_rounds_anew():
    project = next_round(next_round(decayed("moons")), "layers")
    assert len(evidence_of(project).rounds) == 1
    assert evidence_of(project).rounds[0].beta is None


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(
    "source", [Generated("sine", 100, 0.3), Generated("saddle", 200, 0.1)], ids=["sine", "saddle"]
)
def test_the_bands_cover_fresh_points_and_beta_finds_the_noise(source, seed):
    project = finished(untrained(source, 8, seed))
    fresh = generate(Generated(source.name, 3000, source.noise), 99)
    found = bands(project, project.posterior, fresh.inputs)
    assert evidence_of(project).ending == "converged"
    assert 0.90 <= np.mean(abs(found.mean - fresh.targets) < 1.96 * found.spread) <= 0.98
    assert found.noise[0, 0] == pytest.approx(source.noise, rel=0.25)


def test_groups_that_drift_go_back_to_the_highest_evidence():
    project = finished(untrained(Generated("moons", 60, 0.3), 3, 2), "layers")
    evidence = evidence_of(project)
    assert evidence.ending == "peaked"
    highest = max(each.log_evidence for each in (*evidence.rounds, *evidence.abandoned))
    assert project.posterior.log_evidence == evidence.rounds[-1].log_evidence == highest
    assert project.epoch == evidence.rounds[-1].epoch


def test_a_perfect_fit_keeps_beta_finite():
    project = finished(untrained(Generated("square", 5, 0.0), 4, 1))
    assert np.isfinite([project.posterior.beta, project.posterior.log_evidence]).all()


def test_an_alpha_per_input_is_refused_beside_skip_links():
    project = decayed("moons")
    project = project.edited(editing.link_layers(project.network.architecture, 0, 2))
    with pytest.raises(Refusal, match="skip links"):
        next_round(project, "inputs")
