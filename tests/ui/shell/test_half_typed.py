"""A number that was typed without Enter counts once the user goes on to a button or a command."""

import numpy as np
import pytest
from file_dialogs import naming, save_as
from sklearn.datasets import load_digits

from playground.files.project_file import open_project

pytestmark = pytest.mark.slow


def half_type(app, field, text):
    app.enter(field, text, then="End")


def test_it_is_saved(app, tmp_path):
    path = save_as(app, tmp_path / "mine.nnp")
    half_type(app, "Learning rate", "0.37")
    app.press("Ctrl+S")
    assert open_project(path).experiment.training.rate == 0.37


def test_it_is_work_that_closing_the_window_asks_about(app, tmp_path):
    path = save_as(app, tmp_path / "mine.nnp")
    half_type(app, "Learning rate", "0.37")
    assert not app.window.close()
    app.settle()
    app.answer("Save")
    app.wait(app.window.isHidden)
    assert open_project(path).experiment.training.rate == 0.37


def test_it_is_exported(app, tmp_path):
    half_type(app, "Learning rate", "0.375")
    with naming(app, tmp_path / "step.py"):
        app.export("Worked solution", "Program in NumPy…")
    assert "eta = 0.375 " in (tmp_path / "step.py").read_text("utf-8")


def test_a_table_is_previewed_with_it_before_it_is_used(app, tmp_path):
    digits = load_digits()
    np.savetxt(tmp_path / "t.csv", np.column_stack([digits.target, digits.data])[:60], "%d", ",")
    app.drop(tmp_path / "t.csv")
    half_type(app, app.dialog.image.sides[0], "4")
    app.click("Use this table")
    assert app.dialog.summary.text() == "60 rows · images of 4 × 16 pixels · 10 classes"


def test_escape_gives_up_a_table_all_the_same(app, tmp_path):
    digits, before = load_digits(), app.project
    np.savetxt(tmp_path / "t.csv", np.column_stack([digits.target, digits.data])[:60], "%d", ",")
    app.drop(tmp_path / "t.csv")
    app.enter(app.dialog.image.sides[0], "4", "Escape")
    assert app.dialog is None
    assert app.project is before


def test_a_new_step_walks_that_many_stops(app):
    app.go_to("Backprop")
    app.press("Ctrl+Shift+L")
    app.wait(lambda: app.dialog)
    half_type(app, "Title of the lesson", "Mine")
    half_type(app, app.dialog.stops, "3")
    app.click("Add")
    assert app.window.author.latest.steps[0].stops == 3


def test_an_exercise_has_it_as_its_number(app):
    app.go_to("Backprop")
    app.click("Practice")
    app.click("New exercise…")
    half_type(app, app.dialog.seed, "417")
    app.click("Open")
    assert app.state.frame.quiz.exercise.seed == 417
