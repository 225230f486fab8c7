from itertools import pairwise

import numpy as np
import pytest
from cases import make_project, with_penalties, with_training
from numpy.testing import assert_allclose, assert_array_equal

from playground.data.dataset import Data
from playground.data.generators import usual
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.project import Project
from playground.topics.surface.race import race
from playground.training.objective import Objective
from playground.training.optimizers.table import OPTIMIZERS, Training


def standings(project, optimizers, budget):
    return list(race(project, project.weights, optimizers, budget, lambda share: None))


def test_each_runner_follows_the_training_code_and_all_keep_level():
    project = with_training(with_penalties(make_project(), l2=0.01), batch=2, rate=0.05)
    start, shares = project.weights + 0.1, []
    laps = list(race(project, start, list(OPTIMIZERS), 60, shares.append))
    assert len(laps) == 30
    assert (shares[0], shares[-1], shares) == (0, 1, sorted(shares))
    for number, (earlier, later) in enumerate(pairwise(laps), 1):
        for before, after in zip(earlier, later, strict=True):
            assert before.evaluations[-1] <= 2 * number
            assert_array_equal(after.weights[: len(before.weights)], before.weights)
    assert [runner.optimizer for runner in laps[-1]] == list(OPTIMIZERS)
    for runner in laps[-1]:
        alone = with_training(project.with_weights(start), optimizer=runner.optimizer, batch=0)
        assert_array_equal(runner.weights[0], start)
        assert_array_equal(runner.weights[-1], alone.train(len(runner.weights) - 1).weights)
        assert_allclose(
            runner.values, project.objective.value(runner.weights, project.dataset.batches["training"])
        )
        assert runner.evaluations[0] == 0
        assert np.diff(runner.evaluations).min() >= 1 - 1e-12
    assert_array_equal(laps[-1][0].evaluations, np.arange(61))


@pytest.mark.parametrize("optimizer", ["cg", "scg"])
def test_the_cost_is_that_of_the_calls_made(monkeypatch, optimizer):
    spent = []
    # A Hessian product backpropagates too, which makes its 3.
    for name, cost in (("value", 1 / 3), ("backpropagate", 1), ("hessian_times", 2)):
        original = getattr(Objective, name)

        def counted(*arguments, original=original, cost=cost):
            spent.append(cost)
            return original(*arguments)

        monkeypatch.setattr(Objective, name, counted)
    project = with_penalties(make_project("identity"), l2=0.5, biases=True)
    (runner,) = standings(project, [optimizer], 10_000)[-1]
    assert runner.outcome == "converged"
    assert runner.evaluations[-1] == pytest.approx(sum(spent))


def test_a_long_race_keeps_at_most_300_points():
    (runner,) = standings(make_project(), ["sgd"], 1500)[-1]
    assert 200 < len(runner.values) <= 300
    assert (runner.evaluations[-1], runner.outcome) == (1500, "")


def test_a_race_ends_when_nobody_runs():
    wide = Architecture(hidden=(Dense(60), Dense(60)))
    project = Project.start(Experiment(Data(usual("sine")), wide, training=Training(rate=100)))
    (runners,) = standings(project, ["sgd", "bfgs", "lm"], 3000)
    assert [runner.outcome for runner in runners] == ["diverged", "too large", "too large"]
    assert all(np.isfinite(runner.values).all() for runner in runners)
    assert runners[1].weights.shape == (1, project.weights.size)


def test_progress_can_cancel_within_a_lap():
    calls = []

    def cancel(share):
        calls.append(share)
        if len(calls) == 5:
            raise InterruptedError

    project = make_project()
    with pytest.raises(InterruptedError):
        next(race(project, project.weights, ["sgd"], 10**9, cancel))
