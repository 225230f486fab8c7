"""The schedule, clipping and the newer optimizers in the top bar, and the planned rate under the error."""

import pytest
from cases import with_penalties, with_training
from PySide6.QtCore import QPointF

from playground.experiment import Experiment
from playground.project import Project
from playground.ui.runtime.stop_reasons import why_stopped


def test_a_schedule_is_chosen_and_drawn_under_the_error(open_app):
    app = open_app(Project.start(Experiment()).train(10))
    plot = app.figure("Error")
    assert not plot.rates.box.isVisible()
    app.click("Schedule, clipping and precision")
    assert not app.control("Length in epochs").isEnabled()
    app.choose("Schedule", "In steps")
    app.enter("Length in epochs", "16")
    app.enter("Clip gradient at", "0.5")
    app.press("Escape")
    training = app.project.experiment.training
    assert (training.schedule, training.schedule_epochs, training.clip) == ("step", 16, 0.5)
    assert list(dict(plot.numbers())["planned rate"]) == pytest.approx([0.1] * 8 + [0.01] * 3)
    strip, errors = plot.rates.box.sceneBoundingRect(), plot.box.sceneBoundingRect()
    assert (strip.left(), strip.right(), strip.top()) == pytest.approx(
        (errors.left(), errors.right(), errors.bottom()), abs=1
    )
    plot.grab()
    assert plot.rates.curve.mapToScene(QPointF(13, 0)).x() == pytest.approx(plot.pixel_of(13, 0).x(), abs=1.5)
    assert (
        plot.words_at(QPointF(plot.pixel_of(13, 0).x(), strip.center().y()))
        == "Planned rate after 13 epochs: 0.001"
    )


@pytest.mark.slow
def test_each_optimizer_shows_only_what_it_uses(open_app):
    app = open_app(with_training(Project.start(Experiment()), schedule="cosine"))
    app.choose("Optimizer", "Nesterov momentum")
    assert app.control("Momentum").isEnabled()
    assert app.bar.minimumSizeHint().width() <= 1280
    app.choose("Optimizer", "AdamW")
    assert app.control("Optimizer").closed_text == "AdamW = Adam"
    app.choose("Weight decay", "0.01")
    assert not app.control("Optimizer").closed_text
    app.choose("Optimizer", "L-BFGS")
    assert not app.bar.settings.steps.opener.isVisible()
    assert "planned rate" not in dict(app.figure("Error").numbers())


def test_a_decay_that_overshoots_is_named_when_adamw_diverges():
    project = with_penalties(with_training(Project.start(Experiment()), optimizer="adamw", rate=1.0), l2=10)
    assert "Learning rate × weight decay is 10" in why_stopped(project.train(5))


@pytest.mark.slow
def test_the_precision_is_chosen_trains_and_is_undone(open_app):
    app = open_app(Project.start(Experiment()))
    app.click("Schedule, clipping and precision")
    app.choose("Precision", "float32")
    app.press("Escape")
    assert "Training computes in float32." in app.bar.settings.steps.opener.toolTip()
    app.press("Ctrl+Z")
    assert app.project.experiment.training.precision == "float64"
    app.press("Ctrl+Shift+Z")
    app.step_epochs(2)
    expected = with_training(Project.start(Experiment()), precision="float32").train(2)
    assert list(app.project.weights) == list(expected.weights)
