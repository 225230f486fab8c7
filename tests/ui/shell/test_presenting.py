"""A lecture is run by the keys of a clicker, and leaves the window as it found it."""

import numpy as np
import pytest
from msgspec import structs
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit
from slide_checks import present, slide_faults

from playground.course.lessons import lesson
from playground.course.own_lessons import own_lesson, typed
from playground.course.steps import Choice, Move
from playground.ui.base.language import CHINESE, spoken
from playground.ui.shell.author.capture import Sight, captured
from playground.ui.shell.faults import Faults
from playground.ui.shell.guide import performer

CHOICES = (Choice(typed("It rises."), typed("No.")), Choice(typed("It falls."), typed("Downhill."), True))


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(performer, "PAUSE_MILLISECONDS", 0)


def step_of(app, *names, controls=("Play",), text="Words", **changes):
    sight = Sight(app.state.frame, dict.fromkeys(names, ()), controls)
    return structs.replace(captured(sight, typed("Title"), typed(text)), **changes)


def start(app, *steps):
    app.window.student.start(own_lesson(typed("Week 1"), steps), at=0)
    return present(app.settle())


def place(app):
    """The slide, the stop of its walk, and whether its question is answered."""
    return app.state.frame.document.step, app.workspace.stage.stop, app.workspace.guide.attempt.is_solved


def places_after(app, *keys):
    return [app.press(key) or place(app) for key in keys]


def press_quickly(app, key, times):
    for _ in range(times):
        QTest.keyClick(app.window.windowHandle(), key)
    app.settle()


def three_slides(app):
    question = step_of(app, "error", ask=typed("And?"), choices=CHOICES, then=(Move(train=3),))
    app.state.look(view="backprop")
    app.settle().press("Right")
    walk = step_of(app, "working", controls=("steps",), stops=2, ask=typed("How much?"), answer=2.0)
    return question, walk, structs.replace(question, id="last", ask=typed(""), choices=(), then=())


@pytest.mark.slow
def test_a_clicker_goes_through_answers_walks_and_slides_and_back(app):
    start(app, *three_slides(app))
    assert {"Title", "1 / 3"} <= {*app.labels()}
    assert not app.window.menuBar().isVisible()
    assert places_after(app, "PgDown") == [(0, None, True)]
    assert (app.project.epoch, app.workspace.guide.panel.reply.text) == (3, "Downhill.")
    forward = [(1, 1, False), (1, 2, False), (1, 3, False), (1, 3, True)]
    assert places_after(app, "PgDown", "Down", "PgDown", "PgDown") == forward
    assert "The answer: 2" in app.labels()
    back = [(1, 3, False), (1, 2, False), (1, 1, False), (0, None, False)]
    assert places_after(app, "PgUp", "Up", "PgUp", "PgUp") == back
    assert app.project.epoch == 0
    press_quickly(app, Qt.Key.Key_PageDown, 4)
    assert place(app) == (1, 3, False)
    press_quickly(app, Qt.Key.Key_PageDown, 4)
    assert (place(app), app.notice) == ((2, None, False), "This is the last slide. Esc returns.")
    app.press("Esc")
    assert not app.window.is_presenting
    assert (app.workspace.guide.panel.isVisible(), app.state.frame.document.step) == (True, 2)


@pytest.mark.slow
def test_the_workbench_is_presented_and_left_as_it_was(app):
    workspace, document, size = app.workspace, app.state.frame.document, app.window.size()
    app.figure("Prediction").zoom_at(QPointF(200, 100), 0.5)
    zoom = app.settle().figure("Prediction").zoom_to_keep()
    settings = sorted([*app.window.settings.allKeys(), "has presented"])
    app.press("F5")
    assert app.window.isFullScreen()
    assert app.workspace.hint.isVisible()
    assert app.figure("Prediction").zoom_to_keep() == pytest.approx(zoom)
    app.press("F5", "Ctrl+O", "Ctrl+S", "Ctrl+N", "Ctrl+L", "Ctrl+Q", "Ctrl+2", "Ctrl++", "F6", "F11")
    assert (app.window.isFullScreen(), app.dialog, app.state.options.view) == (True, None, "train")
    app.press("2")
    assert app.workspace.stage.shown == ["prediction"]
    app.click("Enlarge: Error")
    assert app.workspace.stage.shown == ["error"]
    app.press("PgUp", "B")
    assert app.window.grab().toImage().pixelColor(400, 300).name() == "#000000"
    app.press("PgDown")
    assert (app.workspace.is_blank, app.workspace.stage.shown) == (False, ["prediction"])
    app.figure("Prediction").zoom_at(QPointF(300, 300), 0.5)
    zoom = app.settle().figure("Prediction").zoom_to_keep()
    app.press("Esc")
    assert (app.workspace, app.window.size(), app.window.isFullScreen()) == (workspace, size, False)
    assert app.figure("Prediction").zoom_to_keep() == pytest.approx(zoom)
    assert (app.project, app.state.edits) == (document.project, 0)
    assert (app.window.settings.allKeys(), app.window.menuBar().isVisible()) == (settings, True)


@pytest.mark.slow
def test_going_back_restores_a_slide_and_undo_brings_the_changes_back(app):
    zoomed = step_of(app, "prediction", zooms={"prediction": (-0.5, 0.5, -0.5, 0.5)})
    start(app, zoomed, step_of(app, "error"))
    weights = app.project.weights
    app.press("Space")
    app.wait(lambda: app.project.epoch > 2)
    app.figure("Prediction").reset_zoom()
    app.press("PgDown")
    assert (place(app)[0], app.state.playing, app.project.epoch, app.notice) == (1, False, 0, "")
    app.press("Ctrl+Z")
    assert (place(app)[0], app.project.epoch > 2) == (0, True)
    for keys in (("PgDown", "PgUp"), ("Ctrl+.", "PgUp")):
        app.figure("Prediction").reset_zoom()
        app.press(*keys)
        assert (place(app)[0], app.project.epoch) == (0, 0)
        assert np.array_equal(app.project.weights, weights)
        assert app.figure("Prediction").zoom_to_keep() == pytest.approx((-0.5, 0.5, -0.5, 0.5))


@pytest.mark.slow
def test_a_goal_is_shown_once_and_a_press_during_its_training_goes_on(app):
    goal = step_of(app, "error", ask=typed("Train."), then=(Move(train=2),))
    endless = step_of(app, "error", ask=typed("And?"), choices=CHOICES, then=(Move(train=100_000),))
    made = own_lesson(typed("Week 1"), [goal, endless, step_of(app, "error", text="")])
    steps = (structs.replace(goal, goal="epoch >= 5"), *made.steps[1:])
    app.window.student.start(structs.replace(made, steps=steps), at=0)
    present(app.settle()).press("PgDown")
    assert (place(app), app.project.epoch) == ((0, None, False), 2)
    app.press("PgDown")
    QTest.keyClick(app.window.windowHandle(), Qt.Key.Key_PageDown)
    app.wait(lambda: app.project.epoch > 1)
    app.press("PgDown")
    assert (place(app)[0], app.state.playing) == (2, False)
    slide = app.workspace.slide
    assert (slide.panel.isVisible(), slide.stage.geometry()) == (False, slide.rect())
    assert [each[0] for each in places_after(app, "Home", "Shift+PgDown", "Ctrl+End", "Left")] == [0, 1, 2, 1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("view", "page"),
    [*(("backprop", p) for p in ("neuron", "matrices", "why", "code")), ("autodiff", "graph")],
)
def test_every_walk_follows_the_clicker_and_space(app, view, page):
    app.state.options = app.state.options.showing(view, page)
    app.state.look(pace=0.05)
    present(app.settle())
    press_quickly(app, Qt.Key.Key_PageDown, 3)
    assert app.workspace.stage.stop == 3
    app.press("Up")
    assert app.workspace.stage.stop == 2
    app.press("Space")
    app.wait(lambda: (app.workspace.stage.stop or 0) > 3)
    app.press("End")
    last = app.workspace.stage.stop
    app.press("PgDown")
    assert (app.workspace.stage.stop, app.project.epoch, app.state.edits) == (last, 0, 0)


@pytest.mark.slow
def test_the_clicker_works_in_a_field_a_slider_and_an_open_list_and_is_not_repeated(app):
    asked = step_of(app, "error", controls=("Optimizer", "Noise"), ask=typed("How much?"), answer=0.5)
    start(app, *(structs.replace(asked, id=name) for name in "abc"))
    app.click("Your answer")
    QTest.keyClick(app.window.windowHandle(), Qt.Key.Key_Period)
    assert (app.window.focusWidget().text(), app.workspace.is_blank) == (".", False)
    assert places_after(app, "PgDown", "PgDown") == [(0, None, True), (1, None, False)]
    app.control("Noise").setFocus()
    assert places_after(app, "Down", "Down") == [(1, None, True), (2, None, False)]
    app.click("Optimizer")
    assert QApplication.activePopupWidget()
    assert places_after(app, "PgUp") == [(1, None, False)]
    assert not QApplication.activePopupWidget()
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_PageDown, Qt.KeyboardModifier.NoModifier, "", True)
    QApplication.sendEvent(app.window.windowHandle(), held)
    assert place(app.settle()) == (1, None, False)
    assert not isinstance(app.window.focusWidget(), QLineEdit)


@pytest.mark.slow
def test_nothing_prompts_until_the_lecture_is_over(app, tmp_path):
    app.window.student.offer_welcome()
    app.step_epochs(1)
    present(app)
    (tmp_path / "a.csv").write_text("a,b\n1,2\n3,4\n")
    app.drop(tmp_path / "a.csv")
    app.window.files.new()
    assert (app.settle().dialog, app.workspace.tour) == (None, None)
    app.workspace.notice.fading.setInterval(50)
    app.state.noticed.emit("A refusal")
    assert app.notice == "A refusal"
    app.wait(lambda: not app.notice)
    app.press("Esc")
    assert app.dialog.text().startswith("Save your project")
    app.answer("Cancel")
    present(app)
    Faults(app.window).report(ValueError, ValueError("Oops"), None)
    assert (app.settle().dialog, "Oops" in app.notice) == (None, True)
    app.press("Esc")
    assert "Oops" in app.dialog.text()


@pytest.mark.slow
@pytest.mark.usefixtures("chinese_font")
def test_theme_language_and_screen_change_and_the_user_keeps_size_and_maximized_card(open_app):
    app = open_app(size=(1300, 750))
    app.click(app.card("Error").maximizer.button)
    geometry = app.window.saveGeometry()
    present(app)
    assert app.workspace.stage.shown == ["error"]
    app.press("Ctrl+D", "L")
    assert (app.window.theme.dark, spoken(), app.window.is_presenting) == (True, CHINESE, True)
    for size, ticks in (((1280, 720), 15), ((1920, 1080), 23), ((3840, 2160), 46)):
        app.window.resize(*size)
        figure = app.settle().figure("误差")
        assert (figure.theme.dark, figure.x_axis.style["tickFont"].pixelSize()) == (True, ticks)
        assert (app.workspace.stage.shown, slide_faults(app.window)) == (["error"], [])
    app.press("Esc")
    assert (app.card("误差").maximizer.is_maximized, app.figure("误差").theme) == (True, app.window.theme)
    app.window.restoreGeometry(geometry)
    geometry = app.settle().window.saveGeometry()
    app.press("Shift+F5")
    app.window.close()
    assert not app.window.isVisible()
    assert (app.window.settings.value("geometry"), float(app.window.settings.value("scale"))) == (geometry, 1)


@pytest.mark.slow
def test_a_change_of_slides_shows_neither_the_workbench_nor_an_empty_window(app):
    app.window.student.start(lesson("one-neuron"), at=0)
    own = app.settle().workspace
    present(app)
    seen = []

    class Watcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint:
                stage = app.workspace.stage
                is_filled = stage and stage.isVisible() and stage.width() > 600
                seen.append(bool(is_filled) and not own.isVisible())
            return False

    app.workspace.installEventFilter(Watcher(app.window))
    press_quickly(app, Qt.Key.Key_PageDown, 12)
    assert set(seen) == {True}
    assert (app.state.desk.shown, "End" in app.labels()) == ("one-neuron", True)
    assert "What you have learned" in app.workspace.guide.panel.words.text


@pytest.mark.slow
def test_another_page_or_a_very_long_text_still_gives_a_whole_slide(app):
    long = step_of(
        app, "prediction", "error", text="A sentence of some length. " * 148, title=typed("Wide " * 20)
    )
    start(app, long, step_of(app, "network", "prediction", "error"))
    assert slide_faults(app.window) == []
    app.press("PgDown", "3")
    assert (app.workspace.stage.shown, slide_faults(app.window)) == (["error"], [])
    app.state.look(view="density")
    assert app.settle().workspace.stage.shown[0] == "density"
    assert slide_faults(app.window) == []


@pytest.mark.slow
def test_the_clicker_does_not_walk_past_the_stop_that_a_question_is_about(app):
    app.window.student.start(lesson("automatic-differentiation"), at=1)
    _, stop, _ = place(present(app.settle()))
    assert places_after(app, "PgDown", "PgUp") == [(1, stop + 1, True), (1, stop, False)]


@pytest.mark.slow
def test_a_lecture_asked_for_before_its_page_is_laid_out_shows_the_same_figures(app):
    app.state.options = app.state.options.showing("density", "arm")
    app.state.look()
    app.settle().control("Load the robot arm").click()
    app.state.look_within("density", page="density")
    app.window.start_presenting()
    hurried = app.settle().workspace.stage.shown
    app.press("Esc", "F5")
    assert hurried == app.workspace.stage.shown
    assert "density" in hurried


@pytest.mark.slow
def test_a_menu_that_was_opened_while_the_project_was_saved_closes_with_the_window(app):
    app.window.menuBar().setActiveAction(app.window.menuBar().actions()[0])
    assert QApplication.activePopupWidget()
    app.window.close_without_asking()
    assert QApplication.activePopupWidget() is None


@pytest.mark.slow
def test_a_dialog_that_was_about_to_open_stays_shut_once_the_window_has_closed(app, qtbot):
    app.window.exports.figure(app.train.errors.figure)
    app.state.when_current(app.window.close_without_asking)
    app.wait(app.window.isHidden)
    qtbot.wait(50)
    assert app.dialog is None
