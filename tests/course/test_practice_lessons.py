"""The claims of the lesson that opens in practice."""

import numpy as np
from numpy.testing import assert_allclose

from playground.course.lessons import lesson
from playground.course.practice.exercises import is_open_in
from playground.course.practice.marking import verdict_on
from playground.course.practice.questions import questions_at
from playground.course.practice.record import Exercise
from playground.network.links import Link
from playground.project import Project
from playground.topics.backprop.walk import stops_of, trace_example


def test_simple_example_follows_the_books_formulas_and_names_the_two_slips():
    found = lesson("simple-example")
    assert found.look == {"practice": {"on": True}}
    trace = trace_example(Project.start(found.opening), 0)[0]
    asked = {q.key: q for stop in stops_of(trace.project, "weight") for q in questions_at(trace, stop)}
    second = np.array([[0.7, 0.5], [-0.4, -0.8]])
    z = np.tanh([0.8, -0.6])
    output_deltas = second @ z + [0.2, 0.3] - np.array([1, -0.5])
    returned = second.T @ output_deltas
    assert_allclose([asked[f"delta 2 {k}"].answer for k in (0, 1)], output_deltas)
    assert_allclose([asked[f"delta 1 {j}"].answer for j in (0, 1)], (1 - z**2) * returned)
    for j, unbiased in enumerate((0.7, -0.2)):
        assert verdict_on(trace, asked[f"net_input 1 {j}"], unbiased, found.digits) == "bias"
        assert verdict_on(trace, asked[f"delta 1 {j}"], round(returned[j], 4), found.digits) == "slope"


def test_practice_in_matrix_form_names_the_missing_transpose_and_the_slope_at_the_net_input():
    project = Project.start(lesson("practice-in-matrix-form").opening)
    assert is_open_in(Exercise("tanh", "square", 1), project)
    trace = trace_example(project, 0)[0]
    asked = {q.key: q for stop in stops_of(project, "weight") for q in questions_at(trace, stop)}
    first, second = np.reshape([w for _, w in project.experiment.initialization.typed], (2, 2, 3))
    a = np.tanh(z := first @ [*trace.inputs, 1])
    deltas, weights = second @ [*a, 1] - trace.targets, second[:, :2]
    for verdict, hidden in {
        "right": (1 - a**2) * (weights.T @ deltas),
        "transpose": (1 - a**2) * (weights @ deltas),
        "tanh_at_net": (1 - z**2) * (weights.T @ deltas),
    }.items():
        assert {verdict_on(trace, asked[f"delta 1 {j}"], round(hidden[j], 4), 4) for j in (0, 1)} == {verdict}
    (gradient,) = [q for q in asked.values() if q.kind == "gradient" and q.link == Link(2, 0, 1, 1)]
    assert verdict_on(trace, gradient, round(np.outer(a, deltas)[0, 1], 4), 4) == "outer"
