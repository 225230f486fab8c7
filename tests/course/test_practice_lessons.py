"""The claims of the lesson that opens in practice."""

import numpy as np
from numpy.testing import assert_allclose

from playground.course.lessons import lesson
from playground.course.practice.marking import verdict_on
from playground.course.practice.questions import questions_at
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
