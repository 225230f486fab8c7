"""Unsaved work has a recovery copy, and a start after a crash offers it."""

import shutil
import sys

import numpy as np
import pytest
from file_dialogs import save_as
from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QApplication

from playground.course.lessons import lesson
from playground.files.project_file import open_project
from playground.ui.base.theme import asset
from playground.ui.commands.main import main
from playground.ui.shell import app as starting
from playground.ui.shell.files.recovery import offer_recovery

PENGUINS = asset("data") / "penguins.csv"


def copies(folder):
    return list((folder / "recovery").glob("*.nnp"))


def offer(app):
    offer_recovery(app.window)
    app.settle()


def crash(app, folder):
    """Leaves just the files that are there now, as a process that is killed does."""
    shutil.copytree(folder / "recovery", folder / "as it was", ignore=shutil.ignore_patterns("*.lock"))
    app.window.close_without_asking()
    shutil.copytree(folder / "as it was", folder / "recovery", dirs_exist_ok=True)
    shutil.rmtree(folder / "as it was")


def train_penguins(app):
    app.drop(PENGUINS)
    app.click("Use this table")
    app.step_epochs(3)
    return app.project


@pytest.mark.slow
def test_a_recovery_copy_lasts_as_long_as_the_work_is_unsaved(open_app, tmp_path):
    app = open_app()
    app.window.files.recovery.copies.timer.setInterval(20)
    app.step_epochs(2)
    app.wait(lambda: [open_project(copy).epoch for copy in copies(tmp_path)] == [2])
    save_as(app, tmp_path / "work.nnp")
    app.wait(lambda: not copies(tmp_path))
    app.step_epochs(1)
    app.wait(lambda: copies(tmp_path))
    second = open_app()
    offer(second)
    assert second.dialog is None
    app.press("Ctrl+Q")
    app.answer("Don’t save")
    app.wait(app.window.isHidden)
    assert not list((tmp_path / "recovery").iterdir())


@pytest.mark.parametrize("answer", ["Recover it", "Discard it"])
@pytest.mark.slow
def test_the_penguins_come_back_after_three_lessons_and_a_crash(open_app, tmp_path, answer):
    crashed = open_app()
    penguins = train_penguins(crashed)
    for name in ("xor-step-or-tanh", "early-stopping", "bottleneck"):
        crashed.state.lessons.open(lesson(name))
        crashed.settle().step_epochs(1)
    crashed.window.files.recovery.keep_up()
    crash(crashed.settle(), tmp_path)
    app = open_app()
    for words in ("Ask next time", answer):
        offer(app)
        assert "“penguins.csv”" in app.dialog.text()
        app.answer(words)
    if answer == "Recover it":
        np.testing.assert_array_equal(app.project.weights, penguins.weights)
        assert app.window.isWindowModified()
        assert copies(tmp_path) == [app.window.files.recovery.path]
    else:
        assert (app.project.epoch, copies(tmp_path)) == (0, [])


@pytest.mark.slow
def test_undo_cannot_take_an_opened_table_away(app, tmp_path):
    penguins = train_penguins(app)
    app.press("Ctrl+Z", "Ctrl+Q")
    assert app.project is penguins
    assert "“penguins.csv”" in app.dialog.text()
    assert open_project(*copies(tmp_path)).dataset.input_names == penguins.dataset.input_names


@pytest.mark.slow
def test_every_copy_is_offered_and_a_damaged_one_does_not_hide_the_others(open_app, tmp_path):
    crashed = open_app()
    crashed.step_epochs(1)
    save_as(crashed, tmp_path / "thesis.nnp")
    crashed.step_epochs(1)
    crashed.window.close_without_asking(keep_recovery_copy=True)
    (tmp_path / "recovery" / "newer.nnp").write_bytes(b"PK\x03\x04 and no more")
    app = open_app()
    for answers in (("Discard it", "Recover it"), ()):
        bar = app.window.menuBar()
        app.click(bar, bar.actionGeometry(bar.actions()[0]).center())
        app.pick("Re&cover unsaved work…")
        for answer, words in zip(answers, ("cannot be recovered", "“thesis.nnp”"), strict=False):
            assert words in app.dialog.text()
            app.answer(answer)
    assert (app.project.epoch, app.notice) == (2, "There is no unsaved work to recover.")
    assert open_project(tmp_path / "thesis.nnp").epoch == 1


@pytest.mark.parametrize("start", ["", "work.nnp", "table.csv", "--lesson early-stopping"])
@pytest.mark.slow
def test_recovery_is_offered_however_the_app_is_started(app, monkeypatch, tmp_path, start):
    monkeypatch.chdir(tmp_path)
    shutil.copy(PENGUINS, "table.csv")
    path = save_as(app, tmp_path / "work.nnp")
    app.step_epochs(2)
    app.window.close_without_asking(keep_recovery_copy=True)

    def use_the_app():
        (app.window,) = [each for each in QApplication.topLevelWidgets() if each.isVisible()]
        app.state = app.window.state
        try:
            app.wait(lambda: hasattr(app.dialog, "buttons"))
            app.answer("Recover it")
            assert (app.project.epoch, open_project(path).epoch) == (2, 0)
            assert hasattr(app.dialog, "use") == (start == "table.csv")
        finally:
            app.window.close_without_asking()
            app.window.deleteLater()

    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(starting.signal, "signal", lambda *_: None)
    monkeypatch.setattr(starting, "QSettings", lambda: app.window.settings)
    monkeypatch.setattr(starting, "abandoned_jobs", set)
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path))
    monkeypatch.setattr(QApplication, "exec", staticmethod(use_the_app))
    assert main([*start.split(), "--lang", "en"]) == 0
