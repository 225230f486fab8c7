import csv

import pytest
from analysis_views import check_screen, click_at, held, read_out
from bayes_cases import linear_problem, untrained
from msgspec import structs

from playground.data.generators import Generated
from playground.network import editing
from playground.topics.bayes import evidence
from playground.topics.bayes.evidence import evidence_of, finished
from playground.topics.retraining import with_penalties, with_training
from playground.ui.base.text import parse_number
from playground.ui.commands.named_plots import save_named_plot
from playground.ui.pages.bayes.options import BayesOptions, ComparisonOptions
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options


def small_curve(**data):
    project = untrained(Generated("square", 16, 0.2), 1, 1)
    return project.with_data(structs.replace(project.experiment.data, **data))


def open_page(open_app, project, page, **options):
    app = open_app(project, view="bayes", parts=[BayesOptions(page=page, **options)])
    return app, app.workspace.view.page(page)


def table_rows(page):
    grid = page.table.figure.grid
    headings = [grid.horizontalHeaderItem(column).text() for column in range(grid.columnCount())]
    return [
        {heading: parse_number(grid.item(row, column).text()) for column, heading in enumerate(headings)}
        for row in range(grid.rowCount())
    ]


@pytest.mark.slow
def test_rounds_are_stepped_run_and_undone(open_app):
    start = with_training(linear_problem(1)[0], optimizer="adam")
    app, page = open_page(open_app, with_penalties(start, l1=0.1), "evidence")
    assert not app.control("Run").isEnabled()
    app.click("Switch the other penalties off")
    assert "switches from Adam to BFGS" in page.panel.note.text()
    start = app.project

    app.click("One round")
    app.click("One round")
    first, second = table_rows(page)
    assert second["α"] == pytest.approx(first["γ"] / first["wᵀw"], rel=2e-3)
    assert 1 / second["β"] == pytest.approx(first["Σ(y − t)²"] / (25 - first["γ"]), rel=2e-3)
    grid = app.figure("Rounds").grid
    app.click(grid.viewport(), grid.visualItemRect(grid.item(0, 1)).center())
    assert app.figure("Rounds").working.text().split("\n")[0].endswith(f"= {grid.item(1, 1).text()}")
    assert "switched from Adam to BFGS" in page.panel.note.text()
    app.press("Ctrl+Z", "Ctrl+Z")
    assert app.project is start
    assert [card.badge.isVisible() for card in page.cards] == [False, True, True, True]

    app.click("Run")
    assert not app.figure("Rounds").example
    assert app.figure("Rounds").working.isVisible()
    assert evidence_of(app.project) == evidence_of(finished(start))
    assert page.panel.ending.text().startswith("Converged")
    decay = app.control("Weight decay").lineEdit()
    assert parse_number(decay.text()) == pytest.approx(app.project.experiment.regularization.l2, rel=0.05)
    assert decay.fontMetrics().horizontalAdvance(decay.text()) <= decay.width()
    assert "Direction 1: λ" in read_out(app, app.card("Eigenvalues"), 1, 2)
    check_screen(app)
    app.press("Ctrl+Z")
    assert app.project is start

    app.choose("Prior", "one α per input")
    app.click("Run")
    assert read_out(app, app.card("Relevance"), 0.1, 2).startswith(start.dataset.feature_names[2])
    first, second, third = dict(app.figure("Relevance").numbers())["prior width"]
    assert first > second > third
    check_screen(app)


def test_a_round_is_dropped_by_cancel_or_by_a_change(open_app, monkeypatch):
    app, _ = open_page(open_app, small_curve(), "evidence")
    start = app.project
    with held(monkeypatch, evidence, "at_mode") as called:
        app.click("Run", settle=False)
        app.wait(called.is_set)
        app.click("Cancel")
        assert app.project is start
        called.clear()
        app.click("Run", settle=False)
        app.wait(called.is_set)
        app.click("One epoch")
    assert (app.project.epoch, app.project.posterior) == (1, None)

    trained = app.project
    app.click("One round")
    before = app.figure("Fit").form.marks["before"].points
    assert before[1] == pytest.approx(trained.predict(before[:1].T)[:, 0])
    app.click("Show the fit before")
    assert app.figure("Before").form.prediction.project is trained


def test_a_network_of_the_comparison_is_loaded_with_its_posterior(open_app):
    sizes = ComparisonOptions(largest=2, starts=1)
    app, page = open_page(open_app, small_curve(), "comparison", comparison=sizes)
    plot, start = app.figure("Evidence"), app.project
    assert app.figure("Training error").subtitle == "no test or validation rows"
    one, two = plot.sweep.trials
    app.click("Symmetry factor")
    assert "symmetry + 2.08" in read_out(app, app.card("Evidence"), 2, two.log_evidence(False))
    click_at(app, plot, 2, two.log_evidence(False))
    assert app.project.posterior.log_evidence == two.log_evidence(False)
    assert plot.sweep.trials == (one, two)
    app.hover(page.panel)
    assert app.figure("Loaded: 2 units, start 1").title == "Loaded: 2 units, start 1"
    check_screen(app)
    app.press("Ctrl+Z")
    assert app.project is start


def test_a_comparison_offers_the_hidden_layer_that_it_needs(open_app):
    app, page = open_page(open_app, linear_problem(1)[0], "comparison")
    app.click("Add a hidden layer")
    assert app.project.network.architecture.depth == 2
    assert page.panel.start.isVisible()


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("evidence-fit", "series"),
        ("evidence-rounds", "α"),
        ("evidence-table", "wᵀw"),
        ("evidence-eigenvalues", "share of gamma"),
        ("evidence-relevance", "prior width"),
        ("size-evidence", "log symmetry factor"),
        ("size-error", "test RMSE"),
        ("size-fit", "series"),
    ],
)
def test_the_command_line_runs_what_a_figure_needs(qapp, tmp_path, name, heading):
    project = small_curve(test=0.25)
    if name.startswith("evidence"):
        project = project.edited(editing.remove_layer(project.network.architecture, 1))
    options = Options().with_parts(BayesOptions(comparison=ComparisonOptions(largest=2, starts=1)))
    save_named_plot(Document(project), options, name, tmp_path / "out.csv")
    first, *_ = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert first[heading]
