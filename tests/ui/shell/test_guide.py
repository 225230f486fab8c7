"""What surrounds the steps of any lesson. A small lesson of its own stands in for the course."""

import gc
from pathlib import Path

import pytest
import shiboken6
from course_player import Player
from msgspec import structs
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QLayout, QMessageBox, QWidgetItem

from playground.course import books, lessons
from playground.course.conditions import NotYet, evaluate
from playground.course.progress import Progress
from playground.files.project_file import open_project
from playground.ui.pages import VIEWS
from playground.ui.runtime.document import Document
from playground.ui.runtime.frame import compose
from playground.ui.runtime.options import Options
from playground.ui.shell.files.saved_view import open_document, save_document
from playground.ui.shell.glossary.explaining import explain_widget
from playground.ui.shell.guide import performer


@pytest.fixture
def trial(monkeypatch):
    monkeypatch.setattr(performer, "PAUSE_MILLISECONDS", 0)
    files = {"trial": Path(__file__).with_name("trial-lesson.toml")}
    files["early-stopping"] = lessons._files()["early-stopping"]
    monkeypatch.setattr(lessons, "_files", lambda: files)
    caches = (lessons.lessons, books.course, books.whole_course)
    for cached in caches:
        cached.cache_clear()
    yield lessons.lesson("trial")
    for cached in caches:
        cached.cache_clear()


def started(open_app, lesson):
    app = open_app(size=(1366, 768))
    app.window.student.start(lesson)
    return app.settle()


def weight(app):
    return float(app.project.weights[0])


@pytest.mark.slow
def test_it_is_played_and_the_next_start_knows_it(open_app, trial):
    app = open_app(size=(1366, 768))
    own = app.project
    Player(app, trial).play()
    app.click("Back to my project")
    assert (app.project, app.train.isVisible()) == (own, True)
    app.window.close_without_asking()

    app = open_app()
    app.press("Ctrl+L")
    assert app.dialog.list.chosen.lesson.id == "early-stopping"
    assert "You have finished 1 of the 2 lessons for PRML." in app.labels()
    app.click("Forget my progress…")
    (box,) = app.window.findChildren(QMessageBox)
    app.click(next(each for each in box.buttons() if each.text() == "Forget it"))
    assert Progress.read(app.window.settings.value("progress")).done == {}


@pytest.mark.slow
def test_the_experiment_waits_for_the_prediction_and_stops_at_its_epoch(open_app, trial):
    app = started(open_app, trial)
    assert not app.bar.isVisible()
    app.click("No")
    assert app.project.epoch == 0
    app.press("Ctrl+D")  # A new theme builds the window anew.
    app.wait(lambda: app.window.theme.dark)
    assert app.settle().control("No").accessibleDescription() == "Wrong"
    app.click("Yes")
    assert (app.project.epoch, app.state.playing) == (40, False)


@pytest.mark.slow
def test_formulas_follow_the_book_and_the_words_load_nothing(open_app, trial):
    app = started(open_app, trial)
    words = app.workspace.guide.panel.words
    assert "z  =  h ( a )" in words.accessibleName()
    assert '<img src="a.png">' in words.document.toPlainText()
    assert "<img" not in words.document.toHtml().replace('<img src="formula', "")
    app.window.set_book("NNDL")
    assert "a  =  f ( z )" in app.settle().workspace.guide.panel.words.accessibleName()


def test_what_the_window_shows_can_be_asked_for_with_any_arguments(open_app, trial):
    named = Player(started(open_app, trial), trial).quantities
    for text in (
        "look(1)",
        "look('example.a')",
        "look('nothing')",
        "column(1, 2.5)",
        "column('error', '{book.nothing}')",
        "hessian('a')",
        "method_error(0)",
    ):
        with pytest.raises(NotYet):
            evaluate(text, named)
    assert evaluate("answered(1.5)", named) == 0


@pytest.mark.slow
def test_any_step_can_be_skipped_and_the_end_says_which_are_open(open_app, trial):
    app = started(open_app, trial)
    app.press("PgDown", "PgDown", "Right")
    assert app.state.frame.walk.index == 1
    app.enter("Your answer", "1/")
    assert "is not a number" in app.notice
    app.enter("Your answer", "1/2")
    app.press("PgDown")
    assert app.workspace.guide.panel.reply.text == "These steps are still open: 1, 2."
    app.press("PgUp", "PgUp")
    assert app.state.frame.document.step == 1


@pytest.mark.slow
def test_a_question_for_a_number_takes_the_keys_at_once(open_app):
    app = started(open_app, lessons.lesson("one-neuron"))
    app.press("PgDown")
    app.type("5.5")
    assert "✓ Right" in app.labels()


@pytest.mark.slow
def test_show_me_gives_a_number_without_calling_it_the_students(open_app, trial):
    app = started(open_app, trial)
    app.click("Step 3")
    app.click("Show me")
    assert (app.control("Your answer").text(), "The answer" in app.labels()) == ("0.5", True)


@pytest.mark.slow
def test_a_click_in_a_lesson_that_is_being_left_changes_no_other(open_app, trial):
    app = started(open_app, trial)
    app.state.lessons.open(lessons.lesson("early-stopping"), step=0)
    app.workspace.guide.panel.segments[2].click()
    assert app.settle().state.frame.document.step == 0


@pytest.mark.slow
def test_borrowing_leaves_no_wrapper_of_a_deleted_layout_item(open_app, trial):
    """PySide crashes once another object takes the address of such an item."""

    def stale():
        gc.collect()
        wrappers = shiboken6.getAllValidWrappers()
        layouts = [each for each in wrappers if isinstance(each, QLayout)]
        in_use = {id(layout.itemAt(place)) for layout in layouts for place in range(layout.count())}
        return {id(each) for each in wrappers if isinstance(each, QWidgetItem)} - in_use

    app = open_app()
    before = stale()
    app.window.student.start(trial)
    for _ in trial.steps:
        app.settle().press("Tab")
        assert stale() <= before
        app.press("PgDown")


@pytest.mark.slow
def test_a_term_in_a_step_explains_itself(open_app, trial):
    app = started(open_app, trial)
    app.click("Step 3")
    words = app.workspace.guide.panel.words
    for x, terms in ((12, ["epoch"]), (65, [])):
        assert [entry.id for entry in explain_widget(words, QPoint(x, 9), app.state.options).entries] == terms


@pytest.mark.slow
def test_a_goal_is_reached_in_any_way_and_by_keyboard(open_app, trial):
    app = started(open_app, trial)
    app.click("Step 2")
    guide, stops = app.workspace.guide, []
    for _ in range(30):
        app.window.focusNextPrevChild(True)
        stops.append(QApplication.focusWidget())
    assert {app.control(name) for name in ("w", "Play", "Hint", "Show me")} <= set(stops)
    assert not any(map(guide.stage.backstage.isAncestorOf, stops))
    app.press("Escape", "Space")
    app.wait(lambda: guide.attempt.is_solved)
    assert (app.state.playing, weight(app)) == (False, pytest.approx(2, abs=0.03))


@pytest.mark.slow
def test_exploring_keeps_the_experiment_both_ways_and_undo_brings_it_back(open_app, trial):
    app = started(open_app, trial)
    app.click("Step 2")
    app.slide("w", 40)
    app.click("Explore freely")
    assert (weight(app), app.bar.isVisible()) == (1, True)
    app.go_to("Hessian")
    app.step_epochs(1)
    explored = app.project
    app.click("Back to the lesson")
    assert (app.project, app.workspace.guide.stage.step) == (explored, trial.steps[1])
    app.click("Go on")
    assert weight(app) == 0.5
    app.press("Ctrl+Z")
    assert (app.project, app.state.frame.document.step) == (explored, 1)
    assert app.workspace.guide.stage.step is trial.steps[1]
    app.press("Ctrl+W")
    app.window.close_without_asking()

    app = started(open_app, trial)
    assert (weight(app), app.workspace.guide.stage.step) == (explored.weights[0], trial.steps[1])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "step", "control", "entry"),
    [
        ("one-weight-two-paths", 0, "Practice", None),
        ("practice-in-matrix-form", 0, "Practice", None),
        ("mini-batch-mean", 0, "One example", None),
        ("step-downhill", 0, "Plane", "Random directions"),
        ("two-weight-surface", 0, "In three dimensions", None),
        ("consistent-priors", 1, "Draws", None),
        ("noise-is-tikhonov", 1, "Approach", "Tangent distance"),
        ("hopfield-recall", 2, "Storing", None),
        ("boltzmann-sampling", 2, "Learning", None),
        ("restricted-boltzmann", 0, "Filters", None),
    ],
)
def test_a_step_has_its_figures_again_whatever_the_workbench_showed(open_app, name, step, control, entry):
    def shown():
        figures = [card.figure for card in app.workspace.cards]
        assert figures
        assert not any(figure.is_blank for figure in figures)
        return [(each.title, each.subtitle) for each in figures], app.state.options.changed(guided=True)

    app = open_app(size=(1366, 768))
    app.window.student.start(lessons.lesson(name), step)
    app.settle()
    figures, options = shown()
    app.click("Explore freely")
    app.choose(control, entry) if entry else app.click(control)
    assert app.state.options.changed(guided=True) != options
    app.click("Back to the lesson")
    assert shown() == (figures, options)


def test_every_choice_of_figures_names_an_option():
    for page in (page.load() for view in VIEWS.values() for page in view.pages):
        assert page.with_figures_of(Options(), Options(digits=5)) == Options(digits=5)


@pytest.mark.slow
def test_an_explored_network_outlasts_the_next_step_and_the_window(open_app, trial):
    app = started(open_app, trial)
    app.click("Explore freely")
    app.step_epochs(3)
    explored = weight(app)
    app.click("Back to the lesson")
    app.press("PgDown")
    app.slide("w", 40)
    app.press("PgDown", "Ctrl+W")
    app.window.close_without_asking()

    (run,) = started(open_app, trial).project.kept_runs
    assert (run.name, run.project.epoch, run.project.weights[0]) == ("My exploration", 3, explored)


def test_a_step_exports_its_figures_and_its_file_holds_no_progress(open_app, trial, tmp_path):
    app = started(open_app, trial)
    app.click("Yes")
    app.click("Export this figure…")
    assert app.dialog is not None
    save_document(app.state.frame.document, app.state.options, tmp_path / "step.nnp")
    assert "done" not in str(open_project(tmp_path / "step.nnp").view)
    document, options = open_document(tmp_path / "step.nnp")
    assert not compose(document, options.changed(plain=True)).is_plain
    assert (document.lesson, document.step, document.project.epoch) == (trial, 0, 40)


def test_the_id_of_a_joined_lesson_leads_to_its_step(trial, tmp_path):
    assert lessons.lesson("former-trial") is trial
    old = Document.of_lesson(structs.replace(trial, id="former-trial"))
    save_document(old, Options(), tmp_path / "old.nnp")
    document, _ = open_document(tmp_path / "old.nnp")
    assert (document.lesson, document.step) == (trial, 1)


@pytest.mark.slow
def test_the_first_start_offers_a_tour_that_leads_to_first_steps_and_the_next_offers_to_go_on(
    open_app, trial
):
    app = open_app(size=(1280, 720))
    app.window.student.offer_welcome()
    assert app.settle().dialog is None
    app.go_to("Backprop")
    app.click("One-minute tour")
    tour, said = app.workspace.tour, set()
    for words in ["Next ›"] * 4 + ["First steps"]:
        said.add(tour.words.text())
        assert tour.spotlight.outlines()
        assert not any(outline.isEmpty() for outline in tour.spotlight.outlines())
        assert app.window.size().toTuple() == (1280, 720)
        app.click(words)
    assert len(said) == 5
    assert app.workspace.guide.stage.step is trial.steps[0]
    app.window.close_without_asking()

    app = open_app()
    app.window.student.offer_welcome()
    assert app.settle().control("Go on with the course").isEnabled()
    app.click("Close the tour")
    app.window.close_without_asking()

    app = open_app()
    app.window.student.offer_welcome()
    assert app.workspace.tour is None
