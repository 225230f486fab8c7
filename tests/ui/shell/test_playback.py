"""There is one Play, and it plays what is on screen."""

import pytest
from cases import make_project

from playground.course.lessons import lesson
from playground.course.practice.record import Practice
from playground.topics.backprop.stops import Phase, Stop


def run_menu(app, entry):
    bar = app.window.menuBar()
    (run,) = [action for action in bar.actions() if action.text() == "&Run"]
    app.click(bar, bar.actionGeometry(run).center(), settle=False)
    app.pick(entry)
    app.settle()


@pytest.mark.slow
def test_play_and_space_play_the_walk_at_the_chosen_pace_and_train_nothing(open_app):
    app = open_app(make_project(), view="backprop", stride="layer", pace=60.0)
    before, bar = app.project, app.view("backprop").bar
    app.click("Play")
    assert (bar.is_playing, app.state.playing, app.state.frame.walk.index) == (True, False, 1)
    app.click("Pause")
    assert not bar.is_playing

    app.state.look(stop=Stop(Phase.UPDATE, 3))
    app.choose("Speed", "fastest")
    assert (app.state.options.pace, app.state.options.speed) == (0.2, 100)
    app.press("Escape", "Space")
    app.wait(lambda: not bar.is_playing)
    assert app.settle().state.frame.walk.stop.phase == Phase.AFTER
    assert app.project is before

    app.state.look(pace=60.0)
    app.press("Space")
    assert (bar.is_playing, app.state.frame.walk.index) == (True, 0)
    app.state.lessons.open(lesson("backprop-classroom"))
    assert not app.settle().workspace.playback.is_playing


@pytest.mark.slow
def test_training_can_be_paused_and_started_from_a_walk(open_app):
    app = open_app(make_project(), speed=10, pace=60.0)
    app.press("Space", "Ctrl+2")
    assert (app.state.playing, app.control("Speed").currentText()) == (True, "10 / s")
    app.click("Pause")
    assert not app.workspace.playback.is_playing
    app.press("Space")
    epoch = app.project.epoch
    run_menu(app, "&Train")
    assert not app.view("backprop").bar.is_playing
    app.wait(lambda: app.project.epoch > epoch)
    app.press("F7")
    epoch = app.project.epoch
    app.step_epochs(1)
    assert (app.project.epoch, app.state.playing) == (epoch + 1, False)


@pytest.mark.slow
def test_autodiff_plays_its_walk_or_the_network_or_says_why_not(open_app):
    app = open_app(make_project(), view="autodiff", pace=60.0)
    before, walk = app.project, app.view("autodiff").bar
    app.press("Space")
    assert (walk.is_playing, walk.timeline.index) == (True, 1)
    app.click("Static and dynamic")
    app.press("Space")
    assert (walk.is_playing, app.bar.play.isEnabled(), app.bar.settings.speed.isEnabled()) == (
        False,
        False,
        False,
    )
    assert app.notice == app.bar.play.toolTip()
    assert "nothing to play" in app.notice
    assert app.project is before

    app.state.look_within("autodiff", network=True)
    app.settle().play_until(lambda: app.project.epoch > 0)
    app.state.look_within("autodiff", network=False, page="graph", text="x + * 2")
    assert not app.settle().bar.play.isEnabled()


def test_nothing_plays_in_practice_and_a_space_can_be_typed(open_app):
    app = open_app(make_project(), view="backprop", practice=Practice(True))
    app.press("Return", "1", "Space", "2")
    assert app.control("Your answer").text() == "1 2"
    assert not app.bar.play.isEnabled()
    assert "practice" in app.bar.play.toolTip()
    assert not app.workspace.playback.is_playing


@pytest.mark.slow
def test_stepping_through_the_next_update_pauses_and_starts_at_its_first_stop(open_app):
    app = open_app(stop=Stop(Phase.UPDATE, 1), practice=Practice(True), speed=10)
    app.click("Play")
    app.click("Step through the next update")
    walk = app.state.frame.walk
    assert (app.state.playing, walk.index, walk.trace.batch.size) == (False, 0, 10)
    assert walk.trace.project is app.project

    app.press("End", "Ctrl+1")
    run_menu(app, "&Step through the next update")
    assert (app.state.options.view, app.state.frame.walk.index) == ("backprop", 0)
