"""A lecturer makes a lesson in the window, and a student opens it."""

from pathlib import Path

import numpy as np
import pytest
from course_player import Player
from file_dialogs import naming
from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from playground.course.lessons import lesson, lessons
from playground.course.own_lessons import typed
from playground.data.dataset import Data
from playground.data.tables.reading import read_text
from playground.experiment import Experiment
from playground.files.lesson_file import document_of, open_lesson, save_lesson
from playground.messages import Refusal
from playground.project import Project
from playground.ui.base.language_choice import choose_language
from playground.ui.commands.main import main
from playground.ui.shell.author.capture import copy_of
from playground.ui.shell.author.library import LIBRARY_FOLDER
from playground.ui.shell.guide import performer

SAVED = Path(__file__).parents[2] / "files" / "saved" / "lesson-1.nnl"
WORDS = "The **error** of a unit {book.net} <b>练习</b>: $x^2$"


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(performer, "PAUSE_MILLISECONDS", 0)


def paste(app, field, text):
    QApplication.clipboard().setText(text)
    app.click(field)
    app.press("Ctrl+A", "Ctrl+V")


def add_step(app, title, lesson_title="", figures=None, button="Add"):
    app.press("Ctrl+Shift+L")
    app.wait(lambda: app.dialog)
    if lesson_title:
        app.choose("Lesson", "A new lesson")
        paste(app, "Title of the lesson", lesson_title)
    for name, tile in app.dialog.tiles.items() if figures else ():
        if tile.isChecked() != (name in figures):
            app.click(tile)
    if title:
        paste(app, app.dialog.title, title)
    app.click(button)
    assert app.dialog is None
    return app.window.author.latest


def titles(app):
    return [step.title for step in app.window.author.latest.steps]


def edit_step(app, number):
    steps = app.workspace.editor.steps
    app.click(steps.viewport(), steps.visualItemRect(steps.item(number)).center())


def stored(tmp_path):
    return [open_lesson(path) for path in (tmp_path / LIBRARY_FOLDER).glob("*.nnl")]


@pytest.mark.slow
def test_a_step_keeps_the_weights_the_figures_their_zoom_and_the_words_as_typed(open_app, tmp_path):
    app = open_app(Project.start(Experiment()).train(20), letters="nndl")
    app.click("New weights")
    app.step_epochs(3)
    app.figure("Loss").move_to((1, 2), app.figure("Loss").shown_ranges[1])
    before, faint = app.project, app.state.frame.document.previous_curves
    app.press("Ctrl+Shift+L")
    app.wait(lambda: app.dialog)
    app.click("Add")
    assert app.dialog.problem.text() == "A lesson needs a title."
    paste(app, "Title of the lesson", "The error")
    paste(app, app.dialog.words, WORDS)
    app.click(app.dialog.tiles["network"])
    app.press("Ctrl+Return")
    assert app.project is before
    app.press("Ctrl+E")
    with naming(app, tmp_path / "week.nnl"):
        app.press("Ctrl+S")
        app.wait(lambda: app.notice == "Saved week.nnl.")
    app.window.author.ask_to_delete(app.window.author.latest)
    app.answer("Delete it")
    assert (app.workspace.stage, app.project) == (None, before)

    app.drop(tmp_path / "week.nnl")
    panel, stage = app.workspace.guide.panel, app.workspace.stage
    assert (panel.title.text(), panel.words.text) == ("The error", WORDS)
    assert (list(stage.parts), app.project.kept_runs) == (["network", "prediction", "error"], ())
    assert stage.figure("error").shown_ranges[0] == (1, 2)
    np.testing.assert_array_equal(app.project.weights, before.weights)
    np.testing.assert_array_equal(app.state.frame.document.previous_curves.training_loss, faint.training_loss)
    app.press("Ctrl+R")
    stage.figure("error").reset_zoom()
    app.click(panel.segments[0])
    assert (app.project.epoch, app.workspace.stage.figure("error").shown_ranges[0]) == (3, (1, 2))
    app.drop(tmp_path / "week.nnl")
    assert len(app.window.author.library.lessons) == 1


@pytest.mark.slow
def test_steps_are_reordered_removed_and_given_other_figures_and_all_is_there_at_the_next_start(
    open_app, tmp_path
):
    app = open_app(size=(1280, 720))
    add_step(app, "one", "Week 1")
    app.step_epochs(2)
    add_step(app, "two", figures=["error"])
    app.press("Ctrl+2", "Right", "Right")
    stop = app.state.options.stop
    add_step(app, "three", button="Add and edit")
    assert (list(app.workspace.stage.parts), app.workspace.stage.step.stacked) == (["step", "working"], True)
    app.click("Move the step up")
    assert (titles(app), app.state.frame.document.step, app.state.options.stop) == (
        ["one", "three", "two"],
        1,
        stop,
    )
    app.click("Remove the step")
    assert (titles(app), app.project.epoch, list(app.workspace.stage.parts)) == (["one", "two"], 2, ["error"])
    app.click("Undo the last change to the lesson")
    assert (titles(app), app.state.options.stop) == (["one", "three", "two"], stop)

    edit_step(app, 0)
    stage = app.workspace.stage
    paste(app, app.workspace.editor.words, "So $\\frac{1}{2}$")
    assert (app.workspace.guide.panel.words.text, app.workspace.stage) == ("So $\\frac{1}{2}$", stage)
    paste(app, app.workspace.editor.words, "a" * 4_001)
    assert app.workspace.editor.problem.text() == "A text has at most 4,000 characters."
    app.click("Figures")
    app.click("Controls to show", settle=False)
    app.pick("Learning rate")
    assert list(app.settle().workspace.stage.controls) == ["Play", "Learning rate"]
    app.press("Ctrl+.")
    app.click("Keep what the figures show now")
    app.click("Choose other figures on the workbench")
    app.go_to("Surface")
    add_step(app, "", figures=["surface"])
    first = app.window.author.latest.steps[0]
    assert (titles(app)[0], first.text, first.show, first.project().epoch) == (
        "one",
        "So $\\frac{1}{2}$",
        ("surface",),
        1,
    )
    assert (app.workspace.editor.isVisible(), app.window.size().toTuple()) == (True, (1280, 720))
    made = document_of(app.window.author.latest)
    app.window.close_without_asking()

    app = open_app()
    app.press("Ctrl+L")
    app.wait(lambda: app.dialog)
    app.enter("Search the lessons", "week three")
    assert (document_of(app.window.author.shown), list(app.workspace.stage.parts)) == (made, ["surface"])
    assert not app.window.student.progress.last


@pytest.mark.slow
def test_a_step_asks_a_choice_or_a_number_or_sets_a_goal(app):
    add_step(app, "", "Week 1", button="Add and edit")
    panel = app.workspace.guide.panel
    app.click("Question")
    app.choose("The student is asked", "To choose an answer")
    for name, text in {"Answer 1": "Up", "Reply to answer 1": "No.", "Answer 3": "Down"}.items():
        paste(app, name, text)
    app.click("Answer 3 is right")
    app.enter(app.workspace.editor.question.train, "4")
    app.click(panel.choices[0])
    assert (panel.reply.text, app.project.epoch) == ("No.", 0)
    app.click(panel.choices[1])
    assert (app.workspace.guide.attempt.is_solved, panel.reply_box.isVisible(), app.project.epoch) == (
        True,
        True,
        4,
    )

    app.choose("The student is asked", "To give a number")
    paste(app, "Right answer", "1/")
    assert "is not a number" in app.workspace.editor.problem.text()
    for name, text in {
        "Right answer": "1/4",
        "Wrong number 1": "4",
        "Reply to wrong number 1": "Invert.",
    }.items():
        paste(app, name, text)
    app.enter(panel.field, "4")
    assert panel.reply.text == "Invert."
    app.enter(panel.field, "0.255")
    assert app.workspace.guide.attempt.is_solved

    app.choose("The student is asked", "To reach a goal")
    assert "Validation RMSE" not in app.control("Quantity 1").choices.values()
    app.choose("Quantity 1", "Validation accuracy in %")
    paste(app, "Number 1", "90")
    app.enter(app.workspace.editor.question.train, "200")
    app.click("Preview")
    app.click(panel.segments[0])
    assert panel.question.text == "Reach this goal. Validation accuracy in %: at least 90."
    accuracy = app.state.frame.assessment.scores["validation"].accuracy
    assert panel.standing.text() == f"Now: Validation accuracy in % = {100 * accuracy:.3g}"
    assert not app.workspace.guide.attempt.is_solved
    app.click("Show me")
    assert app.workspace.guide.attempt.is_solved
    assert app.state.frame.assessment.scores["validation"].accuracy >= 0.9


@pytest.mark.slow
def test_only_a_step_of_compare_holds_runs_and_they_stay_with_it(open_app):
    app = open_app(Project.start(Experiment()).train(3))
    app.press("Ctrl+K")
    add_step(app, "fit", "Week 1")
    app.go_to("Compare")
    made = add_step(app, "runs")
    app.window.student.start(made, 0)
    counts = [len(app.settle().project.kept_runs)]
    for key in ("PgDown", "PgUp", "PgDown"):
        app.press(key)
        counts.append(len(app.project.kept_runs))
    assert counts == [0, 1, 0, 1]


@pytest.mark.slow
def test_two_windows_that_edit_one_lesson_lose_neither_version(open_app, tmp_path):
    first = open_app()
    add_step(first, "one", "Week 1")
    first.window.author.library.write_now()
    second = open_app()
    add_step(second, "two")
    second.window.author.library.write_now()
    add_step(first, "three")
    first.window.author.library.write_now()
    assert sorted(each.steps[1].title for each in stored(tmp_path)) == ["three", "two"]


@pytest.mark.slow
def test_a_lesson_that_cannot_be_kept_is_offered_for_saving_at_the_end(app, tmp_path):
    (tmp_path / LIBRARY_FOLDER).write_text("A file stands where the folder should be.")
    add_step(app, "one", "Week 1")
    app.wait(lambda: "could not be written" in app.notice)
    app.window.close()
    assert "“Week 1” could not be kept" in app.dialog.text()
    with naming(app, tmp_path / "week.nnl"):
        app.click(app.dialog.defaultButton(), settle=False)
        app.wait(lambda: not app.window.isVisible())
    assert open_lesson(tmp_path / "week.nnl").title == "Week 1"


def play_copy(app, original, path):
    """The copy is held to the facts of the original."""
    save_lesson(copy_of(original, typed("Copy"), lambda _: None), path)
    copy = open_lesson(path)
    facts = [{"facts": step.facts, "facts_after": step.facts_after} for step in original.steps]
    steps = tuple(structs.replace(step, **each) for step, each in zip(copy.steps, facts, strict=True))
    Player(app, structs.replace(copy, steps=steps)).play()


@pytest.mark.slow
@pytest.mark.parametrize("original", lessons()[::9], ids=lambda each: each.id)
def test_a_copy_of_a_built_in_lesson_plays_as_that_does(open_app, tmp_path, original):
    play_copy(open_app(size=(1366, 768)), original, tmp_path / "copy.nnl")


@pytest.mark.slow
@pytest.mark.usefixtures("chinese_font")
def test_a_copy_is_made_in_the_browser_and_keeps_the_translations_of_what_is_not_changed(app):
    original = lesson("one-neuron")
    app.press("Ctrl+L")
    app.dialog.search.setText(original.title)
    app.click("Copy to edit")
    paste(app, app.workspace.editor.title, "Mine")
    choose_language("zh_CN")
    app.window.set_theme(app.window.theme)
    app.wait(lambda: app.workspace.editor and app.workspace.editor.tabs[0].text() != "Text")
    panel = app.settle().workspace.guide.panel
    assert (panel.title.text(), panel.words.text) == ("Mine", original.steps[0].text.translations["zh"])


@pytest.mark.slow
def test_a_saved_copy_with_sliders_is_known_again_when_its_file_is_opened(app, tmp_path):
    author = app.window.author
    author.copy(lesson("one-neuron"))
    app.settle()
    save_lesson(copy := author.latest, tmp_path / "copy.nnl")
    app.drop(tmp_path / "copy.nnl")
    assert list(author.library.lessons.values()) == [copy]


# The saved lesson and these values stay for good: a later version must open it as it is.
@pytest.mark.slow
def test_the_saved_lesson_of_format_1(app, tmp_path):
    app.drop(SAVED)
    guide = app.workspace.guide
    assert (guide.panel.title.text(), guide.panel.words.text) == ("Fit 拟合", WORDS)
    assert (app.project.epoch, guide.stage.figure("error").shown_ranges[0]) == (20, (5, 15))
    np.testing.assert_allclose(app.project.predict([[0.5, 0.25]]), [[0.6251914172676549]], rtol=1e-10)
    app.press("PgDown")
    player = Player(app, app.window.author.shown)
    for number, step in list(enumerate(player.lesson.steps))[1:]:
        player.where = f"step {number + 1}"
        player.settle()
        player.play_step(number, step)
        app.click(guide.panel.next)
    assert app.window.student.progress.is_done(player.lesson)


@pytest.mark.slow
def test_the_command_line_draws_a_lesson_file_and_names_a_missing_one(tmp_path, capsys):
    assert main([str(SAVED), "--screenshot", str(tmp_path / "a.png")]) == 0
    assert (tmp_path / "a.png").stat().st_size > 10_000
    assert main([str(tmp_path / "gone.nnl")]) != 0
    assert "gone.nnl could not be read" in capsys.readouterr().err


@pytest.mark.slow
def test_six_slides_on_a_table_are_presented_by_page_down_alone(open_app):
    text = "size,weight,price\n" + "".join(f"{n * 1.5},{n % 4 / 2},{n * n / 10}\n" for n in range(40))
    app = open_app(Project.start(Experiment(Data(read_text(text, "prices").table, standardize=True))))
    add_step(app, "The data", "Prices", ["prediction"])
    app.step_epochs(5)
    for view in ("Train", "Surface", "Hessian", "Gradients"):
        app.go_to(view)
        add_step(app, view)
    app.go_to("Backprop")
    add_step(app, "Backprop", button="Add and edit")
    app.click("Figures")
    app.enter(app.workspace.editor.stops, "2")
    for _ in range(3):
        app.click("Move the step up")
    app.click("Present")
    seen = []
    for _ in range(8):
        frame = app.state.frame
        assert (app.window.is_presenting, app.dialog) == (True, None)
        assert all(card.figure.has_content for card in app.workspace.cards)
        seen.append((frame.document.setup.title, frame.project.epoch, frame.walk and frame.walk.index))
        app.press("PgDown")
    walk = [("Backprop", 5, stop) for stop in range(3)]
    others = [(view, 5, None) for view in ("Train", "Surface", "Hessian", "Gradients")]
    assert seen == [("The data", 0, None), others[0], *walk, *others[1:]]
    app.press("Esc")
    assert (app.window.is_presenting, app.workspace.editor.isVisible()) == (False, True)


@pytest.mark.slow
def test_the_editor_rests_until_a_frame_says_which_lesson_it_is_for(app):
    add_step(app, "one", "Week 1")
    add_step(app, "two", button="Add and edit")
    editor = app.workspace.editor
    app.click("Preview")
    app.state.command(lambda document: document)
    app.window.author.edited = app.window.author.latest.id
    app.window.author.turned.emit()
    assert editor.isVisible()
    QTest.mouseClick(editor.up, Qt.MouseButton.LeftButton)
    assert titles(app) == ["one", "two"]
    app.settle().click("Move the step up")
    assert titles(app) == ["two", "one"]


@pytest.mark.slow
def test_a_refused_title_stays_marked_while_other_fields_are_edited(app):
    add_step(app, "one", "Week 1", button="Add and edit")
    app.click("Whole lesson")
    paste(app, "Title of the lesson", " ")
    paste(app, app.workspace.editor.lesson_fields["about"], "Errors")
    lesson, problem = app.window.author.latest, app.workspace.editor.problem
    assert (lesson.title, lesson.about, problem.text()) == ("Week 1", "Errors", "A lesson needs a title.")
    paste(app, "Title of the lesson", "Week 2")
    assert problem.isHidden()


@pytest.mark.slow
@pytest.mark.parametrize(("clicked", "opened"), [(2, "three"), (1, "three"), (0, "one")])
def test_a_step_clicked_before_the_preview_follows_a_removal_is_found_by_its_id(app, clicked, opened):
    add_step(app, "one", "Week 1")
    add_step(app, "two")
    add_step(app, "three", button="Add and edit")
    edit_step(app, 1)
    app.workspace.editor.remove.click()
    app.workspace.guide.panel.segments[clicked].click()
    assert app.settle().state.frame.document.setup.title == opened


@pytest.mark.slow
def test_a_step_whose_figures_have_gone_is_refused_and_the_lesson_stays_readable(app, tmp_path):
    lesson = add_step(app, "one", "Week 1")
    app.press("Ctrl+Shift+L")
    app.wait(lambda: app.dialog)
    app.state.look(view="autodiff")
    app.settle().click("Add")
    assert app.dialog.problem.text().startswith("The window shows other figures by now.")
    without_figures = structs.replace(lesson, steps=(structs.replace(lesson.steps[0], show=()),))
    with pytest.raises(Refusal, match=r"cannot hold this.*steps\[0\]\.show"):
        app.window.author.keep(without_figures)
    app.window.author.library.write_now()
    assert [len(each.steps) for each in stored(tmp_path)] == [1]
