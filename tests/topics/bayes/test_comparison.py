import math

import numpy as np
import pytest
from bayes_cases import decayed, untrained
from numpy.testing import assert_allclose
from scipy.linalg import eigh

from playground.data.generators import Generated
from playground.messages import Refusal
from playground.network import editing
from playground.topics.bayes.comparison import Comparison, plan_comparison
from playground.topics.bayes.evidence import next_round
from playground.topics.bayes.findings import input_widths, relative_eigenvalues
from playground.topics.bayes.laplace import laplace
from playground.topics.regularization.sweep_trials import run_sweep


@pytest.mark.parametrize(("activation", "flips"), [("tanh", 2), ("softplus", 1)])
def test_each_network_has_its_evidence_and_its_symmetry_factor(activation, flips):
    project = untrained(Generated("square", 12, 0.2), 3, 1)
    project = project.edited(editing.change_layer(project.network.architecture, 1, activation=activation))
    plan = plan_comparison(project, (2, 1), 5, 1)
    *_, comparison = run_sweep(Comparison(plan), project.dataset)
    assert [trial.value for trial in comparison.trials] == [1, 2]
    for size, trial in enumerate(comparison.trials, 1):
        own = trial.fit.project
        assert own.network.architecture.sizes == (1, size, 1)
        assert_allclose(trial.log_evidence(False), laplace(own, beta=own.posterior.beta).log_evidence)
        factor = trial.log_evidence(True) - trial.log_evidence(False)
        assert_allclose(factor, math.log(math.factorial(size) * flips**size), atol=1e-12)
        assert plan_comparison(own, (1, 2), 5, 1) == plan


@pytest.mark.parametrize(
    ("ends", "starts", "words"),
    [((3, 3), 1, "only one size"), ((1, 510), 1, "up to 2,000"), ((1, 450), 30, "too many to keep")],
)
def test_a_plan_past_the_limits_is_refused(ends, starts, words):
    with pytest.raises(Refusal, match=words):
        plan_comparison(decayed("moons"), ends, 12, starts)


def test_relative_eigenvalues_solve_the_generalized_problem_and_sum_to_gamma():
    project = next_round(next_round(decayed("saddle"), "inputs"), "inputs")
    posterior = project.posterior
    prior = np.diag(posterior.alphas)
    curvature = np.linalg.inv(posterior.root @ posterior.root.T) - prior
    found = relative_eigenvalues(posterior)
    assert_allclose(found, eigh(curvature, prior, eigvals_only=True)[::-1], rtol=1e-6, atol=1e-6)
    assert_allclose((found / (1 + found)).sum(), posterior.gamma)
    for unit, width in input_widths(project).items():
        assert_allclose(posterior.alphas[project.network.layout.weight_inputs == unit], width**-2)
    assert list(input_widths(project)) == [0, 1]
