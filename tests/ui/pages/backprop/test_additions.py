"""The reading by neuron with dropout, normalization and residual links: every row is worked out by hand."""

import re
from itertools import groupby

import autograd
import numpy as np
import pytest
from additions_oracle import everything, mean_error, project_with
from msgspec.structs import replace
from numpy.testing import assert_allclose
from step_cases import DIGITS, EVERY_PENALTY, convolution, subsampling
from step_rows import COLORS, assert_adds_up, assert_typesets, equations, value_of

from playground.course.practice.marking import verdict_on
from playground.course.practice.matrix_questions import blanks_in
from playground.course.practice.questions import questions_at
from playground.course.practice.quiz import Quiz
from playground.course.practice.record import Practice
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.network.links import BIAS, SCALE, SHIFT, Link
from playground.project import Project
from playground.topics.backprop.matrix_steps import MatrixStep
from playground.topics.backprop.stops import Phase, Stop, link_stop
from playground.topics.backprop.walk import stops_of, trace_example, trace_next_update, walk_to
from playground.training.optimizers.table import Training
from playground.training.penalties.regularization import Regularization
from playground.ui.pages.backprop.practice.wording import explain_question
from playground.ui.pages.backprop.wording import explain_stop
from playground.ui.runtime.options import Options
from playground.ui.shell.export import exercise
from playground.ui.shell.export.solution import markdown


def shaken(project):
    """Its scales are not 1, its shifts are not 0, and its running statistics have moved."""
    weights = np.random.default_rng(3).normal(0, 0.6, project.weights.size)
    return project.with_weights(weights).after_one_update()


def dense(*hidden, regularization=None, **wiring):
    experiment = project_with(batch=4, rate=0.05).experiment
    architecture = Architecture(hidden=hidden, **wiring)
    regularization = regularization or Regularization()
    return shaken(
        Project.start(replace(experiment, architecture=architecture, regularization=regularization))
    )


def maps(norm, activation="tanh"):
    added = {"norm": norm, "dropout": 0.25}
    hidden = (
        convolution(2, "prelu", stride=2, **added),
        convolution(2, activation, padding=1, residual=1, **added),
        subsampling("maximum", 2, 1),
        convolution(2, padding=1, residual=1),
    )
    architecture = Architecture(64, hidden, 10, image=(8, 8))
    return shaken(Project.start(Experiment(DIGITS, architecture, training=Training(batch=3, rate=0.05))))


CASES = {
    "batch": lambda: dense(*everything("batch", activation="prelu")),
    "layer": lambda: dense(
        Dense(3, "maxout", norm="layer"), Dense(3, "gelu_tanh", norm="layer", dropout=0.5, residual=1)
    ),
    "no norm": lambda: dense(
        Dense(2), Dense(2, "swish_learned", dropout=0.3, residual=1), Dense(2, "identity", residual=2)
    ),
    "wired": lambda: dense(
        Dense(2, "maxout", norm="batch", dropout=0.2),
        Dense(2, "elu", norm="layer", residual=1),
        skips=frozenset({Link(3, 0, 1, 0), Link(2, 1, 0, 0)}),
        tied=((Link(2, 0, SCALE), Link(2, 1, SCALE)),),
        frozen=((Link(2, 0, SHIFT), 0.3),),
    ),
    "penalties": lambda: dense(*everything(), regularization=replace(EVERY_PENALTY, sharing=0.0)),
    "maps, batch": lambda: maps("batch", "maxout"),
    "maps, layer": lambda: maps("layer"),
    "maps, no norm": lambda: maps(None),
}
QUICK = ("batch", "layer")


def walks(project, on_batch, strides=("weight", "node", "map", "layer")):
    """Of each phase and layer, the first stop and the last three."""
    trace, row = trace_next_update(project, 1) if on_batch else trace_example(project, 3)
    for stride in strides:
        for _, group in groupby(stops_of(project, stride), lambda stop: (stop.phase, stop.layer)):
            run = list(group)
            yield from (walk_to(trace, row, stride, stop) for stop in dict.fromkeys(run[:1] + run[-3:]))


def explained(walk, **options):
    return explain_stop(walk, Options(digits=10, **options), COLORS)


def shown_at(trace, stop, stride="node"):
    rows = explained(walk_to(trace, 0, stride, stop)).rows
    return {name: [value_of(side) for side in sides] for row in rows for name, sides in equations(row)}


def assert_grids_add_up(line):
    signs, cells = [grid.sign for grid in line], [np.array(grid.cells, float) for grid in line]
    if signs[-1] == "=" and set(signs[1:-1]) <= {"×", "+"}:
        value = cells[0]
        for sign, operand in zip(signs[1:-1], cells[1:-1], strict=True):
            value = value * operand if sign == "×" else value + operand
        assert_allclose(value, cells[-1], atol=1e-12)
    elif signs == ["", "×", "→"]:
        [place] = line[2].marked or [(0, 0)]
        assert (cells[0] * cells[1]).sum() == pytest.approx(cells[2][place])


@pytest.mark.parametrize("on_batch", [False, True])
@pytest.mark.parametrize(
    "name", [n if n in QUICK else pytest.param(n, marks=pytest.mark.slow) for n in CASES]
)
def test_rows_and_grids_add_up_and_the_checks_agree(name, on_batch):
    found = list(
        walks(CASES[name](), on_batch, ("weight", "layer"))
        if name in QUICK
        else walks(CASES[name](), on_batch)
    )
    explanations = [explained(walk, letters="nndl" if on_batch else "prml") for walk in found]
    assert_adds_up(explanations)
    for line in (line for explanation in explanations for line in explanation.grids):
        assert_grids_add_up(line)
    verdicts = {check.verdict for walk in found for check in walk.checks.values()}
    # Dropped units tie at 0 in a window, where its maximum has a corner.
    assert "agree" in verdicts
    assert verdicts <= ({"agree", "corner"} if "maps" in name else {"agree"})


@pytest.mark.slow
def test_the_symbolic_formulas_typeset():
    kinds = {}
    for name, on_batch in (("batch", True), ("layer", False)):
        for walk in walks(CASES[name](), on_batch, ("weight", "layer")):
            for part in explained(walk).symbols.split(r",\qquad "):
                kinds.setdefault(re.sub(r"_\{[^{}]*\}|\^\{\([^{}]*\)\}", "", part), part)
    for latex in filter(None, kinds.values()):
        assert_typesets(latex)


def test_the_stops_are_in_order_when_a_unit_has_a_parameter_a_scale_and_a_shift():
    orders = [stop.order for stop in stops_of(CASES["batch"](), "weight")]
    assert orders == sorted(orders)


def test_the_shown_gradients_of_a_coupled_batch_are_the_oracles():
    project = CASES["batch"]()
    trace, _ = trace_next_update(project, 2)
    gradient = autograd.grad(mean_error, 1)(
        project.network.architecture, project.weights, trace.batch, None, trace.network.mode.masks
    )
    for link in (Link(2, 1, SCALE), Link(1, 2, SHIFT), Link(1, 0, 0, 1), Link(2, 0, BIAS)):
        [sides] = shown_at(trace, link_stop(project.network, Phase.GRADIENT, link), "weight").values()
        assert sides[-1] == pytest.approx(gradient[project.network.layout.weight_number(link)], abs=1e-9)


def test_the_last_stop_shows_the_running_statistics_that_training_gets():
    project = dense(Dense(2, norm="batch"))
    shown = shown_at(trace_next_update(project)[0], Stop(Phase.AFTER, 2))
    found = [[shown[f"μ{n}"][-1] for n in (1, 2)], [shown[f"σ{n}^(2)"][-1] for n in (1, 2)]]
    assert_allclose(found, project.after_one_update().run.statistics, atol=1e-9)
    assert "μ1" not in shown_at(trace_example(project, 0)[0], Stop(Phase.AFTER, 2))


@pytest.mark.parametrize("stop", [Stop(Phase.FORWARD, 1, 0), Stop(Phase.AFTER, 2)])
def test_the_plotted_point_is_that_of_the_activation_on_this_batch(stop):
    project = dense(Dense(3, norm="batch", dropout=0.5))
    trace, row = trace_next_update(project, 1)
    point = walk_to(trace, row, "node", stop).operating_point
    if stop.phase == Phase.AFTER:
        assert point.activity == trace.outputs_after[0]
        return
    weights, a = project.weight, trace.batch_net_inputs(1)[0]
    argument = weights(Link(1, 0, SCALE)) * (a[1] - a.mean()) / np.sqrt(a.var() + 1e-5) + weights(
        Link(1, 0, SHIFT)
    )
    assert (point.net_input, point.activity) == pytest.approx((argument, np.tanh(argument)))


@pytest.mark.slow
def test_one_click_leads_from_a_single_example_to_the_next_batch(open_app):
    app = open_app(dense(Dense(2, norm="batch")), size=(1366, 768), stop=Stop(Phase.BACKWARD, 1, 0))
    app.go_to("Backprop")
    working = app.view("backprop").reading.working
    assert "running statistics" in working.sentence.text()
    app.click("Walk the next batch")
    assert "through the variance" in working.sentence.text()
    assert "They agree" in working.verdict.text()
    assert working.to_batch.isHidden()


@pytest.mark.slow
def test_dropped_units_are_dark_and_the_residual_link_is_lit(open_app):
    app = open_app(dense(Dense(4, dropout=0.5), Dense(4, residual=1)), stop=Stop(Phase.BACKWARD, 1, 0))
    app.go_to("Backprop")
    graph = app.view("backprop").reading.graph
    picture, mask = graph.grab().toImage(), graph.walk.trace.batch_mask(1)[:, 0]
    places = (graph.places.boxes[1, n] for n in range(4))
    lightness = [picture.pixelColor(int(box.left() + 6), int(box.center().y())).lightness() for box in places]
    assert 0 < mask.sum() < 4
    assert [each > 220 for each in lightness] == mask.astype(bool).tolist()
    assert graph.lit_residuals() == {2: "backward"}


def by_hand(trace, question, given):
    """A student's answer for a tanh unit, from the givens and the graph, with every step rounded."""

    def r(value):
        return round(float(value), 3)

    def get(start, otherwise=None):
        return next((value for name, value in given.items() if name.startswith(start)), otherwise)

    kept = get("ξ", 1) / (1 - get("p", 0))
    if question.kind == "activity":
        a = get(f"a{question.unit[1] + 1}")
        if get("s"):
            a = r(r(get("γ") * r((a - get("μ")) / get("s"))) + get("β"))
        return r(r(r(np.tanh(a)) * kept) + get("z", get("x", 0)))
    total = trace.backward_sum(question.unit)
    returned = sum(r(r(w) * r(delta)) for w, delta in zip(total.left, total.right, strict=True))
    returned += sum(value for name, value in given.items() if name.startswith("∂E/∂z"))
    value = r(r(1 - get("z\u0303", r(trace.activity(question.unit))) ** 2) * r(returned * kept))
    if not get("s"):
        return value
    through_variance = r(get("a\u0302", 0) * get("⟨δ\u0302\u2009", 0))
    return r((r(get("γ") * value) - get("⟨δ\u0302⟩", 0) - through_variance) / get("s"))


def posed_questions(project, example):
    """Each question on a hidden unit's activity or delta, with the numbers that it gives."""
    trace, row = trace_example(project, example)
    for stop in stops_of(project, "node"):
        if (
            stop.phase not in (Phase.FORWARD, Phase.BACKWARD)
            or stop.layer == project.network.architecture.depth
        ):
            continue
        walk = walk_to(trace, row, "weight", stop)
        quiz = Quiz.at(walk, Practice(True), 3)
        if quiz.asked.kind == "net_input":
            quiz = Quiz.at(walk, quiz.given_up(), 3)
        rows = explain_question(quiz, Options(digits=3), COLORS).rows[1:]
        pairs = (pair for each in rows for pair in equations(each))
        yield trace, quiz, {name: value_of(sides[-1]) for name, sides in pairs if sides[-1] != "?"}


@pytest.mark.parametrize("norm", [None, "layer", "batch"])
def test_practice_gives_all_operands_and_accepts_a_rounded_working(norm):
    added = {"norm": norm, "dropout": 0.25}
    project, tolerances = dense(Dense(3, **added), Dense(3, residual=1, **added), Dense(3, residual=2)), []
    for trace, quiz, given in posed_questions(project, 1):
        assert verdict_on(trace, quiz.asked, by_hand(trace, quiz.asked, given), 3) == "right"
        tolerances.append(quiz.tolerance)
    assert len(tolerances) == 18
    assert np.median(tolerances) <= 0.01


def test_practice_names_the_slips_of_the_additions():
    project = dense(Dense(6, norm="layer"), Dense(6, dropout=0.5, residual=1))
    trace, _ = trace_example(project, 0)
    kept, dropped = (next(n for n in range(6) if trace.is_dropped((2, n)) == lost) for lost in (False, True))
    own, earlier = np.tanh(trace.net_inputs(2)[0]), trace.activities(1)
    direct = trace.batch_routes(1).direct[0, 0]
    for phase, unit, typed, expected in (
        (Phase.FORWARD, (2, kept), 2 * own[kept] + earlier[kept], "right"),
        (Phase.FORWARD, (2, kept), own[kept] + earlier[kept], "scaling"),
        (Phase.FORWARD, (2, kept), 2 * own[kept], "residual"),
        (Phase.FORWARD, (2, dropped), 2 * own[dropped] + earlier[dropped], "mask"),
        (Phase.BACKWARD, (2, kept), trace.delta((2, kept)) / 2, "scaling"),
        (Phase.BACKWARD, (1, 0), direct, "routes"),
    ):
        assert verdict_on(trace, questions_at(trace, Stop(phase, *unit))[-1], float(typed), 6) == expected


def test_a_matrix_step_asks_nothing_that_it_cannot_mark():
    trace, _ = trace_example(dense(Dense(2, dropout=0.5)), 0)
    assert not blanks_in(MatrixStep.at(trace, Stop(Phase.FORWARD, 2)))
    assert questions_at(trace, Stop(Phase.FORWARD, 2, 0))


def test_the_sheets_give_the_masks_and_refuse_the_matrix_form():
    project = dense(Dense(2, norm="batch", dropout=0.5), Dense(2, norm="layer", residual=1))
    walk = walk_to(*trace_example(project, 0), "layer", Stop())
    sheet = exercise.question_sheet(walk, Options(), COLORS)
    [additions] = [each for each in sheet.sections if each.title == "From net input to activity"]
    given = {name: sides[-1] for row in additions.rows for name, sides in equations(row)}
    assert [int(given[f"ξ{n}^((1))"]) for n in (1, 2)] == walk.trace.batch_mask(1)[:, 0].tolist()
    assert value_of(given["σ2^(2)"]) == pytest.approx(project.run.statistics[1, 1], abs=1e-6)
    solution = markdown(exercise.solution_sheet(walk, Options(), COLORS, None, lambda _: None)).decode()
    assert solution.count("over the layer’s 2 net inputs") == 2  # Once forward, and once backward.
    with pytest.raises(Refusal, match="by neuron"):
        exercise.all_questions(walk, as_matrices=True)
