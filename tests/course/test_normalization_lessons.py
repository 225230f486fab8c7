"""The claims of the lessons on depth and normalization, on five seeds that played no part in writing them."""

import pytest

from playground.course.lessons import lesson
from playground.progress import unobserved
from playground.topics.activations.batch_statistics import batch_statistics
from playground.topics.gradients.flow import measure_flow
from playground.topics.retraining import with_training
from playground.topics.surface.side_by_side import surfaces_of

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("seed", range(106, 111))]


def test_twelve_layers_learn_only_with_an_addition(seed):
    starts = [each.project(0).with_initialization(seed=seed) for each in lesson("twelve-layers").variants]
    plain, residual, _ = (measure_flow(each, each.weights).deltas for each in starts)
    assert plain[0] < plain[-1] / 10_000
    assert 0.1 < residual[0] / residual[1:-1].mean() < 10
    trained = {number: each.train(120) for number, each in enumerate(starts)}
    flat, *valleys = surfaces_of(starts[0], trained, unobserved).values()
    assert 0.69 < flat.surface.values.min() <= flat.surface.values.max() < 0.76
    for valley in valleys:
        assert valley.center < 0.1
        assert valley.surface.values.mean() > 5 * valley.center


def test_two_answers_differ_in_small_batches_and_before_the_statistics_catch_up(seed):
    def gap(project):
        return batch_statistics(project, 1, 0, 0, unobserved).gaps.mean()

    taught = lesson("two-answers")
    trained = taught.project(0).with_initialization(seed=seed).train(20)
    assert gap(with_training(trained, batch=2)) > 2 * gap(trained) > 0.05
    whole = taught.steps[3].project(0).with_initialization(seed=seed)
    assert gap(whole) > 0.02
    assert gap(whole.train(100)) < 0.01
