import itertools

import numpy as np
import pytest

from playground.course.practice import exercises
from playground.course.practice.exercises import KINDS, experiment_of, is_open_in
from playground.course.practice.questions import questions_at
from playground.course.practice.record import MAX_SEED, SIZES, Exercise
from playground.network.links import Link
from playground.project import Project
from playground.topics.backprop.walk import stops_of, trace_example


@pytest.mark.parametrize("kind", KINDS)
def test_exercises_have_round_numbers_a_falling_error_and_a_question_at_every_step(kind):
    seen = set()
    for size, seed in itertools.product(SIZES, (0, 1, MAX_SEED)):
        exercise = Exercise(kind, size, seed)
        project = Project.start(experiment := experiment_of(exercise))
        trace = trace_example(project, 0)[0]
        given = np.concatenate([project.weights, trace.inputs, trace.targets, [experiment.training.rate]])
        assert np.array_equal(given, given.round(1))
        assert np.abs(given).max() <= 3
        assert tuple(project.network.architecture.sizes) == exercise.sizes
        assert trace.error_after < trace.error
        asked = [questions_at(trace, stop) for stop in stops_of(project, "weight")]
        assert all(asked[1:])
        if kind == "relu":
            answers = [
                q.answer for each in asked for q in each if q.kind in ("net_input", "delta", "gradient")
            ]
            assert np.allclose(answers, np.round(answers, 6), rtol=0, atol=1e-12)
        seen.add(experiment)
    assert len(seen) == 3 * len(SIZES)


def test_a_number_gives_the_same_exercise_on_every_run():
    """A sheet that was handed out must still fit its number, so these values may never change."""
    exercises._start.cache_clear()
    experiment = experiment_of(Exercise("softmax", "large", 1))
    assert experiment.data.source.inputs == ((0.5, 2, 0.5),)
    assert experiment.data.source.targets == ((0, 1, 0),)
    assert [value for _, value in experiment.initialization.typed][:8] == [
        -0.5,
        -0.4,
        -0.3,
        -0.1,
        0.9,
        -0.4,
        -0.5,
        0.3,
    ]


def test_an_edited_or_trained_project_is_that_exercise_no_more():
    project = Project.start(experiment_of(Exercise()))
    others = project.train(1), project.with_weight(Link(1, 0, 0, 0), 5.0)
    assert [is_open_in(Exercise(), each) for each in (project, *others)] == [True, False, False]
