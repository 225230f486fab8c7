import os
import threading

import numpy as np
import pytest
from file_dialogs import naming, save_as

from playground.course.lessons import lesson
from playground.experiment import Experiment
from playground.project import Project
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options
from playground.ui.shell.files import commands
from playground.ui.shell.files.saved_view import open_document, save_document


def epoch_in(path):
    return open_document(path)[0].project.epoch


@pytest.fixture
def other(tmp_path):
    save_document(Document(Project.start(Experiment()).train(5)), Options(), tmp_path / "other.nnp")
    return tmp_path / "other.nnp"


@pytest.fixture
def mine(app, tmp_path):
    """The file of the open project, which has been trained for one epoch."""
    app.step_epochs(1)
    return save_as(app, tmp_path / "mine.nnp")


def use_table(app, folder):
    (folder / "t.csv").write_text("x,y\n" + "".join(f"{n * n},{n / 7}\n" for n in range(20)))
    app.drop(folder / "t.csv")
    app.click("Use this table")


@pytest.mark.slow
def test_save_save_as_the_modified_mark_and_recent_files(app, tmp_path):
    assert not app.window.isWindowModified()
    app.step_epochs(1)
    assert app.window.isWindowModified()
    with naming(app, tmp_path / "first"):
        app.press("Ctrl+S")
    assert app.notice == "Saved first.nnp."
    assert app.window.windowHandle().title().startswith("first.nnp – ")
    app.step_epochs(1)
    assert app.window.windowHandle().title().startswith("first.nnp* – ")
    app.press("Ctrl+S")
    save_as(app, "rate 0.1")
    app.step_epochs(1)
    app.press("Ctrl+S")
    assert [epoch_in(tmp_path / name) for name in ("first.nnp", "rate 0.1.nnp")] == [2, 3]
    bar = app.window.menuBar()
    app.click(bar, bar.actionGeometry(bar.actions()[0]).center())
    app.pick("Open &recent")
    assert list(app.menu_entries()) == [f"{name}  ({tmp_path})" for name in ("rate 0.1.nnp", "first.nnp")]
    app.pick(f"first.nnp  ({tmp_path})")
    assert (app.project.epoch, app.window.isWindowModified()) == (2, False)


@pytest.mark.slow
def test_a_project_reopens_with_its_view_and_lesson(app, tmp_path):
    app.open_lesson(lesson("xor-step-or-tanh"))
    app.step_epochs(2)
    app.press("Ctrl+2", "Right", "Right")
    before, path = app.state.frame, save_as(app, tmp_path / "xor.nnp")
    app.press("Ctrl+N")
    assert not app.workspace.lesson.isVisible()
    with naming(app, path):
        app.press("Ctrl+O")
    after = app.state.frame
    assert after.options == before.options
    assert (after.document.lesson, after.document.variant) == (
        before.document.lesson,
        before.document.variant,
    )
    assert app.workspace.view is app.view("backprop")
    assert app.workspace.lesson.isVisible()
    assert not app.control("Undo").isEnabled()
    np.testing.assert_array_equal(app.project.weights, before.project.weights)


@pytest.mark.parametrize("way", ["new", "open", "close"])
@pytest.mark.parametrize("answer", ["Save", "Don’t save"])
@pytest.mark.slow
def test_unsaved_work_is_asked_about(app, mine, other, way, answer):
    app.step_epochs(1)
    work = app.project

    def leave():
        app.drop(other) if way == "open" else app.press("Ctrl+N" if way == "new" else "Ctrl+Q")

    for stay in (lambda: app.answer("Cancel"), lambda: app.press("Esc")):
        leave()
        stay()
        assert (app.project, app.dialog, app.window.isVisible()) == (work, None, True)
    leave()
    app.answer(answer)
    assert epoch_in(mine) == (2 if answer == "Save" else 1)
    if way == "close":
        app.wait(app.window.isHidden)
    else:
        assert (app.project.epoch, app.window.files.path) == ((5, other) if way == "open" else (0, None))
        assert not app.window.isWindowModified()


def test_with_nothing_to_lose_the_window_closes_at_once(app):
    assert app.window.close()


def test_a_cancelled_or_failed_save_keeps_the_window_open(app, tmp_path):
    app.step_epochs(1)
    app.press("Ctrl+Q")
    with naming(app, None):
        app.answer("Save")
    assert app.window.isVisible()
    (tmp_path / "stick").mkdir()
    path = save_as(app, tmp_path / "stick" / "work.nnp")
    path.parent.rename(tmp_path / "pulled out")
    app.step_epochs(1)
    app.press("Ctrl+Q")
    app.answer("Save")
    assert "could not be written" in app.notice
    assert (app.window.isVisible(), app.window.isWindowModified(), app.project.epoch) == (True, True, 2)


def test_a_bad_file_gives_a_notice_and_the_work_stays(app, other, tmp_path):
    app.step_epochs(1)
    work = app.project
    (tmp_path / "cut.nnp").write_bytes(other.read_bytes()[:200])
    (tmp_path / "foreign.nnp").write_text("a,b")
    for name in ("cut.nnp", "foreign.nnp", "absent.nnp"):
        app.drop(tmp_path / name)
        assert name in app.notice
        assert (app.project, app.dialog, app.window.files.path) == (work, None, None)


@pytest.mark.slow
def test_a_lesson_is_saved_as_a_copy_and_the_project_keeps_its_file(app, mine, tmp_path):
    app.open_lesson(lesson("early-stopping"))
    with naming(app, tmp_path / "second.nnp"):
        app.press("Ctrl+S")
    assert (app.notice, app.window.files.path) == ("Saved a copy of this lesson as second.nnp.", None)
    app.press("Ctrl+W")
    assert (app.window.files.path, app.window.isWindowModified()) == (mine, False)
    app.step_epochs(1)
    app.press("Ctrl+S")
    assert (epoch_in(mine), epoch_in(tmp_path / "second.nnp")) == (2, 0)


@pytest.mark.slow
def test_a_project_whose_file_a_lesson_has_replaced_is_unsaved(app, mine):
    app.open_lesson(lesson("early-stopping"))
    with naming(app, mine, replace=True):
        app.press("Ctrl+S")
    app.press("Ctrl+W")
    assert (app.project.epoch, app.window.files.path, app.window.isWindowModified()) == (1, None, True)


@pytest.mark.slow
def test_a_table_is_a_new_project_with_a_file_of_its_own(app, mine, tmp_path):
    use_table(app, tmp_path)
    assert not app.control("Undo").isEnabled()
    with naming(app, tmp_path / "second.nnp"):
        app.press("Ctrl+S")
    assert (epoch_in(mine), epoch_in(tmp_path / "second.nnp")) == (1, 0)


@pytest.mark.slow
def test_a_built_in_problem_neither_hides_a_table_nor_is_saved_over_it(app, tmp_path):
    use_table(app, tmp_path)
    app.choose("Kind of data", "Two classes")
    table, moons = app.project, app.control("Moons")
    app.click(moons)
    assert "“t.csv”" in app.dialog.text()
    app.answer("Cancel")
    assert (app.project, moons.isChecked()) == (table, False)
    save_as(app, tmp_path / "table.nnp")
    app.click(moons)
    assert (app.project.experiment.data.source.name, app.window.files.path) == ("moons", None)


@pytest.mark.slow
def test_reopening_the_open_file_and_saving_first_shows_what_was_saved(app, mine):
    app.step_epochs(1)
    app.drop(mine)
    app.answer("Save")
    assert app.project.epoch == epoch_in(mine) == 2


@pytest.mark.parametrize("typed", ["run", "run.2"])
@pytest.mark.slow
def test_another_file_is_replaced_only_after_a_question(app, tmp_path, typed):
    path = tmp_path / f"{typed}.nnp"
    path.write_text("theirs")
    names = [tmp_path / typed, path][: 1 + ("." in typed)]
    for replace in (False, True):
        assert path.read_text() == "theirs"
        with naming(app, *names, replace=replace) as questions:
            app.press("Ctrl+S")
        assert [path.name in question for question in questions] == [True]
    assert epoch_in(path) == 0


def test_a_file_that_was_changed_elsewhere_is_not_replaced_unasked(app, mine, other):
    os.utime(other, (1e9, 1e9))
    other.replace(mine)
    for answer, epoch in (("Cancel", 5), ("Replace it", 1)):
        app.press("Ctrl+S")
        app.answer(answer)
        assert epoch_in(mine) == epoch


def test_a_slow_save_does_not_give_its_file_to_the_next_project(app, mine, monkeypatch):
    started, go_on = threading.Event(), threading.Event()

    def save_slowly(*arguments):
        started.set()
        go_on.wait(30)
        save_document(*arguments)

    monkeypatch.setattr(commands, "save_document", save_slowly)
    app.step_epochs(1)
    app.window.files.save()
    app.wait(started.is_set)
    app.state.lessons.open(lesson("early-stopping"))
    app.wait(lambda: app.state.is_current)
    go_on.set()
    assert (app.settle().window.files.path, epoch_in(mine)) == (None, 2)
    app.press("Ctrl+W")
    assert (app.window.files.path, app.window.isWindowModified()) == (mine, False)


@pytest.mark.slow
@pytest.mark.parametrize("has_opened", [True, False])
def test_don_t_save_gives_up_only_the_project_that_the_question_names(app, has_opened):
    app.step_epochs(1)
    app.press("Ctrl+N")
    newer = Document(Project.start(Experiment()).train(7))
    newer.work.name = "newer"
    give_up = next(each for each in app.dialog.buttons() if each.text() == "Don’t save")
    app.state.open_document(newer, Options())
    if has_opened:
        app.settle()
    give_up.click()
    app.settle()
    assert (app.project.epoch, "“newer”" in app.dialog.text()) == (7, True)
    app.answer("Don’t save")
    assert app.project.epoch == 0
