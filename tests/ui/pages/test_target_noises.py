"""What the views show of a regression whose targets each have their own noise."""

from pathlib import Path

import numpy as np
import pytest
from bayes_cases import two_noises
from step_rows import assert_adds_up, assert_typesets, explanations

from playground.course.practice.questions import questions_at
from playground.course.practice.tolerance import tolerance
from playground.files.project_file import open_project
from playground.topics.backprop.stops import Phase
from playground.topics.backprop.walk import stops_of, trace_example, walk_to
from playground.topics.bayes.evidence import at_mode, evidence_of
from playground.ui.base.text import parse_number, short
from playground.ui.pages.bayes.options import BayesOptions
from playground.ui.pages.regularization.options import RegularizeOptions
from playground.ui.runtime.options import Options
from playground.ui.shell.export.exercise import question_sheet
from playground.ui.shell.export.solution import markdown

SHARED_NOISE = Path(__file__).parents[2] / "files" / "saved" / "format-2-two-targets.nnp"
WEIGHTS = (412.5, 0.25)


def open_page(open_app, project, page):
    app = open_app(project, view="bayes", parts=[BayesOptions(page=page)])
    return app, app.workspace.view.page(page)


@pytest.mark.slow
def test_the_evidence_page_works_out_each_targets_precision(open_app):
    app, page = open_page(open_app, two_noises(), "evidence")
    app.click("One round")
    app.click("One round")
    grid, second = app.figure("Rounds").grid, evidence_of(app.project).rounds[1]
    for name, own in zip(("t₁", "t₂"), second.targets, strict=True):
        app.choose("Target shown", name)
        headings = [grid.horizontalHeaderItem(n).text() for n in range(grid.columnCount())]
        row = {heading: parse_number(grid.item(0, n).text()) for n, heading in enumerate(headings)}
        assert 1 / own.beta == pytest.approx(row["Σ(y − t)²"] / (30 - row["γₖ"]), rel=2e-3)
        app.click(grid.viewport(), grid.visualItemRect(grid.item(0, 1)).center())
        assert app.figure("Rounds").working.text().endswith(f"βₖ = {short(own.beta, 4)}")
    assert dict(app.figure("Rounds").numbers())["target"] == ["t₁", "t₂"] * 2
    app.choose("Quantity to plot", "β")
    lines = {series.name: series.y[-1] for series in app.figure("By round").series if series.name}
    assert lines == {"t₁": second.targets[0].beta, "t₂": second.targets[1].beta}
    assert f"t₂ {short(second.targets[1].beta / second.beta)}" in page.panel.note.text()


def test_the_posterior_page_trains_to_the_mode_of_both_noises(open_app):
    app, page = open_page(open_app, at_mode(two_noises((1,), l2=0.001, biases=True)), "posterior")
    assert "its own noise precision" in page.remedy.words.text()
    app.click("Train to the mode")
    assert not page.remedy.isVisible()
    for name, noise in (("t₂", 0.5), ("t₁", 0.01)):
        app.choose("Output shown", name)
        beta = parse_number(page.panel.readings.grid.values["beta"].text())
        assert beta**-0.5 == pytest.approx(noise, rel=0.3)


def test_a_kept_posterior_with_one_noise_says_so_and_its_rounds_start_anew(open_app):
    app, page = open_page(open_app, open_project(SHARED_NOISE), "posterior")
    assert "one β for all targets" in page.panel.readings.note.text()
    app.state.look_within("bayes", page="evidence")
    page = app.settle().workspace.view.page("evidence")
    assert "/ (56 − 9.31)" in app.figure("Rounds").working.text()
    assert app.control("Run").isEnabled()


def test_the_priors_page_sets_target_weights_and_takes_them_back(open_app):
    app = open_app(at_mode(two_noises()), view="regularize", parts=[RegularizeOptions(page="priors")])
    panel = app.workspace.view.page("priors").panel
    assert not panel.equalize.isVisible()
    app.click("Use as the penalty")
    assert f"t₁ 1, t₂ {short(app.project.objective.head.target_weights[1])}" in panel.target_weights.text()
    app.click("Weight the targets equally")
    assert app.project.objective.head.target_weights == ()


@pytest.mark.parametrize("head", ["linear", "logistic_squared"])
def test_the_step_views_rows_add_up_under_target_weights(head):
    project = two_noises((2,), target_weights=WEIGHTS).with_head(head)
    explained = list(explanations(project, strides=("node",)))
    assert_adds_up(explained)
    with_weights = [each for each in explained if "r_{" in each.symbols]
    assert len(with_weights) == 4  # The error before and after, and two output deltas.
    for each in with_weights[:2]:
        assert_typesets(each.symbols)


def test_practice_gives_the_target_weights_and_allows_for_what_they_magnify():
    project = two_noises((2,), target_weights=WEIGHTS)
    trace, row = trace_example(project, 0)
    stops = stops_of(project, "weight")
    gaps = trace.outputs.round(3) - trace.targets.round(3)
    by_hand = {Phase.ERROR: [WEIGHTS @ (gaps**2).round(3) / 2], Phase.BACKWARD: np.multiply(WEIGHTS, gaps)}
    for phase, results in by_hand.items():
        asked = [q for s in stops if (s.phase, s.layer) == (phase, 2) for q in questions_at(trace, s)]
        for question, result in zip(asked, results, strict=True):
            assert (
                abs(result - question.answer) <= tolerance(trace, question, 3) < 0.02 * abs(question.answer)
            )
    sheet = markdown(question_sheet(walk_to(trace, row, "weight", stops[0]), Options(), {})).decode()
    assert "r_{1} = {412.5}" in sheet
    assert "weighted squared error" in sheet
