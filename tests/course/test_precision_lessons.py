"""The claims of the lesson on float32."""

import numpy as np
import pytest

from playground.course.lessons import lesson
from playground.project import Project
from playground.topics.retraining import with_training


def one_weight(**training):
    return with_training(Project.start(lesson("seven-digits").variants[1].experiment), **training)


def error(project):
    return project.run.history.kept[-1].training_error


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(101, 106))
def test_seven_digits_are_enough_for_the_sine(seed):
    double = Project.start(lesson("seven-digits").variants[0].experiment).with_initialization(seed=seed)
    single = with_training(double, precision="float32").train(200)
    assert error(single) == pytest.approx(error(double.train(200)), rel=1e-3)
    assert error(single) < error(double) / 5


def test_seven_digits_and_sixteen_and_the_gap_near_1000():
    assert [round(-np.log10(np.finfo(kind).eps)) for kind in (np.float32, np.float64)] == [7, 16]
    gap = float(np.spacing(np.float32(1000)))
    assert (round(gap, 5), round(1000 + 100 * gap, 3)) == (0.00006, 1000.006)


def test_seven_digits_lose_a_small_step_that_float64_keeps():
    single = one_weight(rate=0.00001)
    assert single.train(100).weights[0] == 1000
    double = with_training(single, precision="float64").train(100)
    assert double.weights[0] == pytest.approx(1000.001, abs=1e-6)


def test_seven_digits_have_a_floor_where_the_step_is_half_the_gap_and_float64_a_lower_one():
    floors = []
    for kind in (np.float32, np.float64):
        stuck = one_weight(precision=kind.__name__).train(400)
        assert stuck.train(50).weights[0] == stuck.weights[0]
        assert 0.3 < 0.1 * (1001 - stuck.weights[0]) / np.spacing(kind(1000)) <= 0.5
        floors.append(error(stuck))
    assert floors[0] > 1e-8 > 1e-20 > floors[1] > 0
