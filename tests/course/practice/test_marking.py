"""Slips against values worked out by hand, and the tolerance against a student who rounds every number."""

import math

import numpy as np
import pytest
from msgspec import structs

from playground.course.lessons import lesson
from playground.course.practice.exercises import KINDS, experiment_of
from playground.course.practice.marking import verdict_on
from playground.course.practice.questions import questions_at
from playground.course.practice.quiz import Quiz
from playground.course.practice.record import Exercise, Practice
from playground.experiment import Experiment
from playground.network.links import BIAS, Link
from playground.project import Project
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.walk import stops_of, trace_example, walk_to


def trace_of(experiment):
    return trace_example(Project.start(experiment), 0)[0]


def questions_of(trace):
    return [each for stop in stops_of(trace.project, "weight") for each in questions_at(trace, stop)]


def verdict(lesson_id, kind, place, typed, digits):
    trace = trace_of(lesson(lesson_id).opening)
    (question,) = [q for q in questions_of(trace) if q.kind == kind and (q.link or q.unit) == place]
    return verdict_on(trace, question, typed, digits)


W5, W1 = Link(2, 0, 1, 0), Link(1, 0, 0, 0)
# The operands are those printed in the post.
MAZUR = [
    ("net_input", (1, 0), 0.3775, "right"),
    ("net_input", (1, 0), 0.15 * 0.05 + 0.2 * 0.1, "bias"),
    ("net_input", (1, 0), 0.593269992, "early"),
    ("activity", (1, 0), 0.593269992, "right"),
    ("activity", (1, 0), 0.5933, "short"),
    ("activity", (1, 0), 0.593269991, "near"),
    ("activity", (1, 0), 0.3775, "function"),
    ("activity", (1, 0), 1 / (1 + math.exp(0.3775)), "sign"),
    ("activity", (1, 0), 1 / (1 + math.exp(-0.0275)), "bias"),
    ("activity", (1, 0), 0.7, "wrong"),
    ("error", (0, 0), 0.274811083 + 0.023560026, "right"),
    ("error", (0, 0), 0.74136507**2 + 0.217071535**2, "half"),
    ("delta", (2, 0), 0.74136507 * 0.186815602, "right"),
    ("delta", (2, 0), 0.74136507, "slope"),
    ("delta", (2, 0), -0.138498562, "sign"),
    ("delta", (2, 0), 2 * 0.138498562, "half"),
    ("delta", (1, 0), 0.036350306 * 0.241300709, "right"),
    ("delta", (1, 0), 0.036350306, "slope"),
    ("delta", (1, 0), 0.241300709 * (0.35891648 * 0.138498562 - 0.51130127 * 0.038098237), "updated"),
    ("delta", (1, 0), 0.0073, "updated"),
    ("gradient", W5, 0.082167041, "right"),
    ("gradient", W5, 0.138498562, "activity"),
    ("gradient", W5, 0.74136507 * 0.593269992, "slope"),
    ("gradient", W1, 0.007294458 * 0.05, "updated"),
    ("weight", W5, 0.35891648, "right"),
    ("weight", W5, 0.4 + 0.5 * 0.082167041, "sign"),
    ("weight", W5, 0.4 - 0.082167041, "rate"),
    ("error_after", (0, 0), 0.291027774, "right"),
    ("error_after", (0, 0), 0.291027924, "updated"),
]
CLASSROOM = [
    ("net_input", (1, 0), -0.7, "right"),
    ("net_input", (1, 0), -0.3, "bias"),
    ("net_input", (1, 0), 0.7, "sign"),
    ("activity", (2, 0), 0.474, "right"),
    ("error", (0, 0), 0.526**2, "half"),
    ("delta", (2, 0), -0.1311, "right"),
    ("delta", (2, 0), 0.1311, "sign"),
    ("delta", (2, 0), -0.526, "slope"),
    ("delta", (1, 1), 0.0065, "right"),
    ("delta", (1, 1), 0.2 * 0.131, "slope"),
    ("delta", (1, 1), 0.525 * 0.475 * 0.138 * 0.131, "updated"),
    ("weight", Link(2, 0, BIAS), 0.218, "right"),
    ("weight", Link(2, 0, BIAS), 0.1 - 0.9 * 0.131, "sign"),
]


@pytest.mark.parametrize(
    ("lesson_id", "digits", "cases"), [("backprop-mazur", 9, MAZUR), ("backprop-classroom", 3, CLASSROOM)]
)
def test_answers_worked_by_hand_get_their_verdicts(lesson_id, digits, cases):
    assert [(*case[:3], verdict(lesson_id, *case[:3], digits)) for case in cases] == cases


def test_cross_entropy_has_slips_of_its_own_and_no_half():
    trace = trace_of(structs.replace(lesson("backprop-classroom").opening, head="logistic"))
    asked = {each.key: each for each in questions_of(trace)}
    assert verdict_on(trace, asked["error"], -math.log10(0.473889), 4) == "log"
    assert verdict_on(trace, asked["error"], -2 * math.log(0.473889), 4) == "wrong"
    assert verdict_on(trace, asked["delta 2 0"], -0.1312, 4) == "extra_slope"


def test_without_the_half_the_slip_turns_round():
    trace = trace_of(structs.replace(lesson("backprop-mazur").opening, head="logistic_squared_unhalved"))
    asked = {each.key: each for each in questions_of(trace)}
    for key, typed, expected in (
        ("error", 2 * 0.298371109, "right"),
        ("error", 0.298371109, "extra_half"),
        ("error", 4 * 0.298371109, "wrong"),
        ("delta 2 0", 2 * 0.138498562, "right"),
        ("delta 2 0", 0.138498562, "extra_half"),
        ("delta 2 0", 2 * 0.74136507, "slope"),
    ):
        assert verdict_on(trace, asked[key], typed, 6) == expected


def test_zero_and_the_wrong_sign_do_not_pass_for_a_tiny_gradient():
    verdicts = [verdict("backprop-mazur", "gradient", W1, typed, 3) for typed in (0.00045, 0, -0.00044)]
    assert verdicts == ["right", "wrong", "sign"]


def from_the_screen(trace, question, digits):
    """The textbook's formulas, with every operand and every product rounded."""

    def seen(value):
        return round(value, digits) if abs(value) >= 0.95 * 10**-digits else float(f"{value:.{digits - 1}e}")

    def dot(total):
        return sum(
            seen(seen(left) * seen(right)) for left, right in zip(total.left, total.right, strict=True)
        )

    unit, head, architecture = question.unit, trace.project.objective.head, trace.network.architecture
    name = head.function if unit[0] == architecture.depth else architecture.layer(max(unit[0], 1)).activation
    if question.kind == "net_input":
        return seen(dot(trace.forward_sum(unit)) + seen(trace.weight(Link(*unit, BIAS))))
    if question.kind == "gradient":
        return seen(dot(trace.gradient_sum(question.link)))
    if question.kind == "weight":
        update = trace.update(question.link)
        return seen(seen(update.old) - seen(trace.settings.rate * seen(update.gradient)))
    if question.kind.startswith("error"):
        outputs = trace.outputs if question.kind == "error" else trace.outputs_after
        pairs = [(seen(y), seen(t)) for y, t in zip(outputs, trace.targets, strict=True)]
        if head.loss == "squared":
            return seen(sum(seen((y - t) ** 2) for y, t in pairs) / (2 / head.error_factor))
        return seen(-sum(math.log(y if t else 1 - y) for y, t in pairs if t or head.function == "logistic"))
    a, z = seen(trace.net_input(unit)), seen(trace.activity(unit))
    if question.kind == "activity":
        total = sum(math.exp(seen(each)) for each in trace.net_inputs(unit[0])[0])
        values = {"tanh": math.tanh(a), "relu": max(a, 0), "logistic": 1 / (1 + math.exp(-a))}
        return seen(values.get(name, math.exp(a) / total))
    slope = seen({"tanh": 1 - z * z, "relu": float(a > 0), "logistic": z * (1 - z)}.get(name, 1.0))
    if unit[0] < architecture.depth:
        return seen(slope * seen(dot(trace.backward_sum(unit))))
    return head.error_factor * seen(
        (z - seen(trace.targets[unit[1]])) * (slope if head.loss == "squared" else 1)
    )


@pytest.mark.parametrize("digits", [2, 3, 4, 6])
def test_working_from_the_rounded_numbers_is_always_right(digits):
    projects = [Project.start(experiment_of(Exercise(kind, "deep"))).train(1) for kind in KINDS]
    projects += [Project.start(experiment_of(Exercise(kind, "large"))) for kind in KINDS]
    for each, head in zip(projects[-3:-1], ("linear_unhalved", "logistic_squared_unhalved"), strict=True):
        projects += [each.with_head(head).train(epochs) for epochs in (1, 2)]
    for project in (*projects, Project.start(Experiment()).train(3)):
        trace = trace_example(project, 0)[0]
        for question in questions_of(trace):
            typed = from_the_screen(trace, question, digits)
            assert verdict_on(trace, question, typed, digits) == "right", (question, typed)


def test_frozen_weights_are_passed_over_and_other_numbers_start_afresh():
    trace = trace_of(lesson("backprop-mazur").opening)
    stop = Stop(Phase.GRADIENT, 2, 0, Link(2, 0, 1, 1))
    practice, following = Quiz.at(walk_to(trace, 0, "weight", stop), Practice(True), 3).answered(0.083)
    assert following.link == Link(2, 1, 1, 0)
    assert Quiz.at(walk_to(trace, 0, "weight", stop), practice, 5).tally.at_once == 1
    updated = trace_example(trace.applied(), 0)[0]
    assert Quiz.at(walk_to(updated, 0, "weight", stop), practice, 3).tally.at_once == 0


def test_a_shared_weight_is_asked_once_for_the_sum_over_its_links():
    trace = trace_of(lesson("recurrent-memory").opening)
    gradients = {each.key: each.answer for each in questions_of(trace) if each.kind == "gradient"}
    expected = trace.project.objective.backpropagate(trace.project.weights, trace.batch)[0]
    assert np.array_equal([gradients[f"gradient {n}"] for n in range(len(gradients))], expected)
