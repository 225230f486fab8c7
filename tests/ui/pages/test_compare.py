import threading

import numpy as np
import pytest
from analysis_views import check_screen, read_out, small_project
from file_dialogs import naming
from msgspec import structs
from PySide6.QtCore import QPoint
from shown_words import english_in_chinese

from playground.course.lessons import lesson
from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.files.project_file import open_project
from playground.progress import checkpoint
from playground.topics.compare import what_if
from playground.topics.compare.keeping import with_present_kept
from playground.ui.base.language import CHINESE
from playground.ui.pages.compare.options import CompareOptions, WhatIfOptions
from playground.ui.runtime import analysis
from playground.ui.runtime.options import read_options
from playground.ui.shell.files.saved_view import open_document, save_document

SHORT = CompareOptions(what_if=WhatIfOptions(seeds=2, epochs=4))


def names(app):
    return [run.name for run in app.project.kept_runs]


def labels(app, title="Learning curves"):
    return [text for text, _, _ in app.figure(title).labels.ends]


def select(app, place):
    grid = app.view("compare").table.grid
    app.click(
        grid.viewport(), QPoint(grid.columnViewportPosition(1) + 8, grid.rowViewportPosition(place) + 8)
    )


def test_the_previous_run_stays_while_it_compares(open_app):
    app = open_app(small_project().train(12))
    before, plot = app.project.run.history.records, app.train.error_plot
    app.press("Ctrl+R", "Ctrl+Shift+R")
    assert plot._previous[1].getData()[1].tolist() == [each.validation_error for each in before]
    assert (plot.legend.keys[-1].text, plot.shown_ranges[0][1] > 12) == ("previous run", True)
    app.state.edit_data(validation=0.5)
    assert not app.settle().train.error_plot._previous[1].isVisible()
    app.press("Ctrl+Z")
    assert plot._previous[1].isVisible()


@pytest.mark.slow
def test_keeping_renaming_hiding_and_deleting_are_undone_without_losing_training(open_app):
    app = open_app(small_project().train(3), (1280, 720), parts=[SHORT])
    app.state.frame.document.marked_saved()
    app.click("Keep this run")
    assert (names(app), app.state.has_unsaved_work) == (["tanh, layers 2"], True)
    app.press("Ctrl+R")
    app.enter("Learning rate", "0.5")
    app.step_epochs(2)
    app.press("Ctrl+K", "Ctrl+3")
    app.step_epochs(1)
    assert labels(app) == ["Present run", "tanh, layers 2", "rate 0.5"]
    assert list(app.view("compare").table.columns)[:4] == ["Name", "Remark", "Learning rate", "Epochs"]
    select(app, 1)
    app.press("F2")
    app.type("rate 0.5")
    assert "another run like" in app.notice
    app.click("Rename")
    app.type("<b>slow")
    app.press("Space")
    assert (labels(app), app.state.playing) == (["Present run", "rate 0.5"], False)
    app.press("Delete")
    assert names(app) == ["rate 0.5"]
    app.press("Ctrl+Z", "Ctrl+Z")
    assert (labels(app)[1], app.project.epoch) == ("<b>slow", 3)
    select(app, 1)
    app.press("Backspace")  # A Mac's delete key.
    assert names(app) == ["rate 0.5"]


@pytest.mark.slow
def test_two_questions_make_three_curves_and_any_seed_opens(open_app):
    app = open_app(small_project().train(2), (1280, 720), view="compare", parts=[SHORT])
    mine = app.project.weights
    app.click("Train 4 networks")
    app.choose("Vary", "Weight decay")
    app.enter("Values to try", "0, oops")
    assert app.view("compare").panel.problem.text().startswith("“oops” is not a number")
    app.enter("Values to try", "0, 0.01")
    app.click("Train 2 networks")
    assert labels(app) == ["Present run", "tanh", "ReLU", "decay 0.01"]
    plot = app.figure("Learning curves")
    assert read_out(app, app.card("Learning curves"), 4, plot.traces[2].median[4]).startswith(
        "ReLU · epochs 4:"
    )
    select(app, 2)
    app.choose("Seed to open", "seed 7")
    app.click("Open")
    assert app.project.weights is app.project.kept_runs[1].seeds[1].project.weights
    assert app.project.kept_runs[-1].project.weights is mine
    for page in ("By value", "Predictions"):
        app.click(page)
        check_screen(app)
    assert [tile.heading.full_text for tile in app.figure("Predictions").tiles] == names(app)
    app.press("Ctrl+Z")
    assert (app.project.weights is mine, len(names(app))) == (True, 3)

    app.state.change_data(lambda project: project.with_problem(Data(Generated("sine"))))
    app.settle().click("Curves")
    assert "do not compare" in plot.message
    columns = app.view("compare").table.columns
    assert (set(columns["Remark"]), set(columns["Best epoch"])) == ({"not drawn: other data"}, {"–"})


def test_training_fills_in_goes_on_in_other_views_and_stop_keeps_what_has_finished(open_app, monkeypatch):
    app = open_app(small_project().train(1), view="compare", parts=[SHORT])
    one_by_one, never = what_if.one_by_one, threading.Event()

    def only_the_first_run(entrants, progress):
        yield from one_by_one(entrants[:2], progress)
        while not never.wait(0.005):
            checkpoint()

    monkeypatch.setattr(what_if, "one_by_one", only_the_first_run)
    app.click("Train 4 networks", settle=False)
    app.wait(lambda: "tanh" in labels(app))
    for view in ("train", "compare"):
        app.state.look(view=view)
        app.state.edit_settings("training", batch=len(view))
        app.wait(lambda: app.state.is_current)
    assert (names(app), app.state.what_if.busy) == ([], True)
    app.click("Stop")
    assert [(run.name, len(run.seeds)) for run in app.project.kept_runs] == [("tanh", 2)]


def test_it_never_opens_empty_and_the_example_changes_nothing(open_app):
    project = small_project()
    app = open_app(project, view="compare")
    assert (labels(app), app.project is project) == (["tanh", "ReLU"], True)
    shown = [row.run.seeds for row in app.view("compare").table.rows]
    app.click("Keep these runs")
    assert [run.seeds for run in app.project.kept_runs] == shown


@pytest.mark.usefixtures("chinese_font")
@pytest.mark.slow
def test_a_lesson_runs_its_what_if_by_itself_in_chinese_too(open_app):
    asked = {"vary": "units", "values": "1, 2, 3", "seeds": 2, "epochs": 3}
    look = {"compare": {"by_itself": True, "page": "values", "part": "both", "what_if": asked}}
    app = open_app(size=(1280, 720))
    app.window.set_language(CHINESE)
    app.state.lessons.open(structs.replace(lesson("sweeps"), view="compare", look=look, variants=()))
    numbers = dict(app.settle().figure("最后一轮").numbers())
    assert (numbers["units"], app.state.frame.document.is_unsaved) == ([1, 2, 3] * 2, False)
    assert english_in_chinese(app.window, app.project.dataset) == set()
    assert app.window.minimumSizeHint().height() <= 720


@pytest.mark.slow
def test_a_handout_and_a_new_project_hold_no_runs(open_app, tmp_path):
    app = open_app(with_present_kept(small_project().train(1), "mine"))
    with naming(app, tmp_path / "exercise.nnp"):
        app.export("Exercise", "Project that opens in practice…")
    assert open_project(tmp_path / "exercise.nnp").kept_runs == ()
    app.state.frame.document.marked_saved()
    app.state.start_project(lambda project: project.with_problem(Data()), is_work=True)
    assert names(app.settle()) == []


STUDIES = {
    "regularize": {"page": "sweeps", "sweeps": {"units": (1, 2), "starts": 2, "epochs": 3}},
    "activations": {"page": "race", "chosen": ["tanh", "relu"], "epochs": 3},
    "bayes": {"page": "comparison", "comparison": {"smallest": 1, "largest": 2, "starts": 1}},
}


@pytest.mark.parametrize("view", STUDIES)
@pytest.mark.slow
def test_a_finished_sweep_is_saved_and_nothing_trains_on_opening(open_app, tmp_path, monkeypatch, view):
    monkeypatch.setattr(analysis, "LONGEST_UNASKED_SECONDS", 0.0)
    app = open_app(small_project(), view=view, parts=read_options({view: STUDIES[view]}).parts)
    app.state.frame.document.marked_saved()
    app.click("Start")
    assert app.state.has_unsaved_work
    before = app.workspace.view.cards[0].figure.numbers()
    save_document(app.state.frame.document, app.state.options, tmp_path / "p.nnp")
    monkeypatch.setattr("playground.topics.comparison.Lane", None)
    app.state.open_document(*open_document(tmp_path / "p.nnp"))
    app.state.analyst.results.clear()
    np.testing.assert_equal(app.settle().workspace.view.cards[0].figure.numbers(), before)
    assert not app.state.has_unsaved_work
