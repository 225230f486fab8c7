"""The claims of the lessons on AdamW and on schedules, on five seeds that had no part in their set-up."""

import numpy as np
import pytest

from playground.course.lessons import lesson
from playground.project import Project
from playground.topics.retraining import with_penalties, with_training

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("seed", range(101, 106))]


def start(name, seed):
    return Project.start(lesson(name).experiment).with_initialization(seed=seed)


def errors(project, epochs):
    return np.array([record.training_error for record in project.train(epochs).run.history.kept])


def test_adamw_or_adam_the_same_decay_stops_adam_and_not_adamw(seed):
    adamw = start("adamw-or-adam", seed)
    adam = with_training(adamw, optimizer="adam")
    assert errors(adamw, 300)[-1] < 0.1
    stuck = adam.train(300)
    assert stuck.run.history.kept[-1].training_error > 0.68
    assert np.abs(stuck.weights[stuck.network.layout.weight_sources >= 0]).max() < 0.05
    assert errors(with_penalties(adam, l2=0.001), 300)[-1] < 0.1


def test_rate_schedule_a_falling_rate_ends_calmer_and_lower_than_either_fixed_one(seed):
    project = start("rate-schedule", seed)
    fast, slow = (errors(with_training(project, rate=rate), 100)[-20:] for rate in (0.1, 0.001))
    assert fast.max() > 2 * fast.min()
    assert slow.max() < 1.1 * slow.min()
    assert slow.min() > 2 * fast.mean()
    falling = errors(with_training(project, schedule="cosine"), 100)[-10:]
    assert falling.max() < min(fast[-10:].mean(), 0.02)
    assert np.ptp(falling) < np.ptp(fast[-10:]) / 5
    assert errors(with_training(project, schedule="cosine", schedule_epochs=4), 100)[-1] > 0.05
