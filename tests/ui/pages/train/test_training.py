import re
import threading

import numpy as np
import pytest

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.project import Project
from playground.topics.fit.scene import scene_of
from playground.training.optimizers.table import Training
from playground.ui.base.text import short


def accuracy(app):
    return app.state.frame.assessment.scores["validation"].accuracy


def assert_all_finite(app):
    keys = [key.text for key in app.train.error_plot.legend.keys]
    assert not [text for text in app.labels() + keys if re.search(r"\b(nan|inf)\b", text, re.IGNORECASE)]
    assert np.isfinite(app.project.weights).all()
    assert np.isfinite(app.state.frame.scene.outputs).all()


@pytest.mark.slow
def test_play_solves_the_first_problem_and_pause_holds_it(app):
    assert app.bar.epoch.text() == "0"
    assert accuracy(app) < 0.8
    app.click("Play")
    assert app.control("Pause").toolTip() == "Pause (Space)"
    app.wait(lambda: app.project.epoch >= 60 and accuracy(app) >= 0.95)
    app.click("Pause")
    paused = app.project
    assert app.control("Play").toolTip() == "Play (Space)"
    assert app.bar.epoch.text() == str(paused.epoch)
    assert app.card("Prediction").subtitle.full_text == f"validation accuracy {100 * accuracy(app):.1f} %"
    np.testing.assert_array_equal(paused.weights, Project.start(Experiment()).train(paused.epoch).weights)
    app.click("Log")
    assert app.project is paused


@pytest.mark.slow
def test_space_plays_and_pauses_whatever_was_used_last(app):
    for use in (
        lambda: None,
        lambda: app.choose(app.bar.settings.rate, "0.03"),
        lambda: app.enter(app.bar.settings.decay, "0.002"),
        lambda: app.choose(app.bar.settings.optimizer, "Adam"),
        lambda: app.click(app.train.graph.header.layer_controls[0].more),
        lambda: app.enter(app.train.graph.header.layer_controls[0].units, "3"),
        lambda: app.choose_data("xor"),
    ):
        use()
        before = app.project
        app.press("Space")
        assert app.state.playing
        app.press("Space")
        assert not app.state.playing
        assert app.project.epoch > before.epoch
        assert app.project.experiment == before.experiment


def test_every_press_of_one_epoch_trains_exactly_one(app):
    start = app.project
    app.click("One epoch")
    assert app.bar.epoch.text() == "1"
    app.step_epochs(5)
    app.press("Ctrl+.")
    assert app.bar.epoch.text() == "7"
    np.testing.assert_array_equal(app.project.weights, start.train(7).weights)
    app.click("Play")
    app.click("One epoch")
    assert not app.state.playing


@pytest.mark.slow
def test_a_slow_speed_shows_every_epoch_and_no_speed_changes_the_run(app):
    start, shown = app.project, set()
    app.state.published.connect(lambda frame: shown.add(frame.project.epoch))
    app.choose("Speed", "3 / s")
    app.play_until(lambda: app.project.epoch >= 2)
    assert shown == set(range(app.project.epoch + 1))
    app.click("Play")
    app.choose("Speed", "flat out")
    assert (app.state.options.speed, app.control("Speed").currentText()) == (0, "flat out")
    app.wait(lambda: app.project.epoch >= 30)
    app.click("Pause")
    np.testing.assert_array_equal(app.project.weights, start.train(app.project.epoch).weights)


@pytest.mark.slow
def test_rewind_returns_to_the_same_weights_and_new_weights_draws_others(app):
    initial = app.project.weights
    app.click("Play")
    app.click("Rewind")
    assert (app.state.playing, app.bar.epoch.text()) == (False, "0")
    np.testing.assert_array_equal(app.project.weights, initial)
    app.step_epochs(2)
    app.click("New weights")
    drawn = app.project.weights
    assert app.bar.epoch.text() == "0"
    assert not np.allclose(drawn, initial)
    app.step_epochs(3)
    trained = app.project.weights
    app.click("Rewind")
    np.testing.assert_array_equal(app.project.weights, drawn)
    app.click("Undo")
    assert app.bar.epoch.text() == "3"
    np.testing.assert_array_equal(app.project.weights, trained)


@pytest.mark.slow
def test_settings_change_mid_run_without_starting_over(app):
    first_record = app.project.run.history.kept[0]
    app.click("Play")
    app.choose("Optimizer", "Momentum")
    assert app.control("Learning rate").currentText() == "0.03"
    app.choose("Momentum", "0.5")
    app.enter("Learning rate", "0.07")
    app.choose("Weight decay", "0.001")
    app.choose("Batch", "all")
    assert app.state.playing
    app.click("Pause")
    training, before = app.project.experiment.training, app.project
    assert (training.optimizer, training.momentum, training.rate, training.batch) == (
        "momentum",
        0.5,
        0.07,
        0,
    )
    assert before.experiment.regularization.l2 == 0.001
    assert before.run.history.kept[0] is first_record
    app.step_epochs(1)
    assert app.project.run.memory.optimizer == "momentum"
    np.testing.assert_array_equal(app.project.weights, before.train(1).weights)
    app.choose("Optimizer", "Adam")
    assert app.control("Learning rate").currentText() == "0.07"
    assert not app.bar.settings.momentum.isVisible()


def test_undoing_a_setting_keeps_the_training_done_since(app):
    app.enter("Learning rate", "0.3")
    app.step_epochs(2)
    trained = app.project.weights
    app.press("Ctrl+Z")
    assert (app.control("Learning rate").currentText(), app.bar.epoch.text()) == ("0.1", "2")
    assert app.project.weights is trained
    assert not app.control("Undo").isEnabled()
    app.press("Ctrl+Y")
    assert (app.control("Learning rate").currentText(), app.project.experiment.training.rate) == ("0.3", 0.3)


def test_bad_numbers_are_refused_and_the_old_value_is_shown_again(app):
    app.choose("Optimizer", "Momentum")
    before = app.project.experiment
    for field, text, leave, reason in (
        (app.control("Learning rate"), "fast", "Return", "“fast” is not a number"),
        (app.control("Learning rate"), "nan", "Tab", "“nan” is not a number"),
        (app.control("Learning rate"), "-1", "Return", "learning rate must be above 0"),
        (app.control("Learning rate"), "0", "Tab", "learning rate must be above 0"),
        (app.control("Weight decay"), "1e999", "Return", "is not a number"),
        (app.control("Weight decay"), "-0.1", "Return", "between 0 and"),
        (app.control("Batch"), "2.5", "Return", "not a whole number"),
        (app.control("Batch"), "-3", "Return", "at least one example"),
        (app.control("Momentum"), "1", "Return", "below 1"),
    ):
        old = field.currentText()
        app.enter(field, text, leave)
        assert reason in app.notice
        assert field.currentText() == old
        assert app.project.experiment == before
    app.enter("Learning rate", "2e-2")
    assert (app.notice, app.control("Learning rate").currentText(), app.project.experiment.training.rate) == (
        "",
        "0.02",
        0.02,
    )


@pytest.mark.parametrize(
    ("problem", "rate", "decay", "advice"),
    [("sine", "10", "0", "Try a learning rate of 0.1"), ("circle", "0.3", "10", "weight decay is 3;")],
)
@pytest.mark.slow
def test_a_diverging_run_pauses_with_advice_that_works(app, problem, rate, decay, advice):
    app.choose_data(problem)
    app.choose("Learning rate", rate)
    app.choose("Weight decay", decay)
    app.play_to_the_end()
    assert f"diverged, and is paused at epoch {app.project.epoch}" in app.notice
    assert advice in app.notice
    assert app.control("Play").toolTip() == "Play (Space)"
    assert_all_finite(app)
    app.click("Log")
    assert_all_finite(app)
    app.press("Ctrl+2")
    assert_all_finite(app)
    app.press("Ctrl+1")
    app.choose("Learning rate", "0.1")
    app.click("Rewind")
    app.step_epochs(10)
    assert (app.notice, app.bar.epoch.text()) == ("", "10")


def test_output_function_penalties_and_initial_weights(app):
    settings = app.train.data.settings
    app.unfold(settings.sections[0])
    app.choose("Output function and error", "logistic, squared error")
    assert app.project.experiment.head == "logistic_squared"
    assert app.card("Error").subtitle.full_text == "½‖y − t‖² per example"
    app.enter("L1 penalty", "0.02")
    app.click("Penalize the biases too")
    penalty = app.project.experiment.regularization
    assert (penalty.l1, penalty.biases) == (0.02, True)
    app.unfold(settings.sections[1])
    app.choose("Drawn by", "All zero")
    assert not app.project.weights.any()
    app.choose("Drawn by", "Gaussian")
    app.choose("Standard deviation", "1")
    narrow = app.project.weights
    app.choose("Standard deviation", "3")
    np.testing.assert_allclose(app.project.weights, 3 * narrow)
    app.enter(settings.seed, "77")
    assert app.project.experiment.initialization.seed == 77
    assert not np.allclose(app.project.weights, 3 * narrow)


def test_closing_mid_run_leaves_no_thread(app):
    def workers():
        return [thread for thread in threading.enumerate() if thread.name.startswith("playground")]

    app.choose("Speed", "flat out")
    app.click("Play")
    app.wait(lambda: app.project.epoch > 2)
    assert workers()
    app.press("Ctrl+Q")
    app.answer("Don’t save")
    app.wait(app.window.isHidden)
    last = app.project
    app.qtbot.wait(30)
    assert not workers()
    assert app.project is last


def test_a_pause_within_an_epoch_scores_the_weights_that_it_shows(open_app):
    data = Data(Generated("sine", points=2000))
    app = open_app(Project.start(Experiment(data, training=Training("sgd", 0.1, 1))), speed=0)
    app.state.published.connect(lambda frame: frame.scores_lag and app.state.set_playing(False))
    app.click("Play", settle=False)
    app.wait(lambda: not app.state.playing)
    project = app.settle().project
    assert project.run.position > 0
    shown, rows = app.state.frame.assessment.scores["validation"], project.dataset.rows["validation"]
    misses = project.predict(project.dataset.examples.inputs[rows]) - project.dataset.examples.targets[rows]
    assert shown.rmse == pytest.approx(np.sqrt(np.mean(misses**2)), rel=1e-12)
    assert short(shown.rmse) in app.card("Prediction").subtitle.full_text


@pytest.mark.parametrize("view", ["train", "backprop"])
def test_the_map_is_in_float32_only_while_training_runs(open_app, view):
    app, scenes = open_app(Project.start(Experiment()), view=view, speed=0), []
    app.state.published.connect(lambda frame: scenes.append((frame.project, frame.scene)))
    app.state.set_playing(True)  # In Backprop, Play would play the walk.
    app.wait(lambda: any(scene.is_fleeting for _, scene in scenes))
    app.click("Pause")
    project, fleeting = next(each for each in scenes if each[1].is_fleeting)
    np.testing.assert_allclose(fleeting.outputs, scene_of(project).outputs, rtol=0, atol=1e-5)
    assert np.array_equal(app.state.frame.scene.outputs, scene_of(app.project).outputs)
