"""The full-batch optimizers in a real window."""

from cases import with_penalties, with_training
from numpy.testing import assert_array_equal

from playground.data.dataset import Data
from playground.data.generators import usual
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.project import Project
from playground.topics.backprop.trace import Trace
from playground.training.optimizers.table import OPTIMIZERS


def linear(**penalties):
    return with_penalties(
        Project.start(Experiment(Data(usual("sine")), Architecture(hidden=()))), **penalties
    )


def test_the_window_says_that_training_has_converged(open_app):
    app = open_app(linear())
    app.choose("Optimizer", "Levenberg-Marquardt")
    for _ in range(2):
        app.play_to_the_end()
        assert app.notice == "Training has converged at epoch 1: the gradient has vanished."


def test_the_window_says_that_training_has_stalled(open_app):
    app = open_app(with_training(linear(l1=5.0), optimizer="bfgs"), speed=0)
    app.play_to_the_end()
    assert app.notice.startswith("Training has stalled")


def test_rate_and_batch_rest_and_the_bar_fits_with_every_optimizer(open_app):
    app = open_app(size=(1280, 720))
    for entry in reversed(OPTIMIZERS.values()):
        app.choose("Optimizer", entry.label)
        for control in (app.control("Learning rate"), app.control("Batch")):
            assert control.isEnabled() != entry.full_batch
            assert control.toolTip().startswith("This optimizer") == entry.full_batch
        assert app.control("Batch").currentText() == ("all" if entry.full_batch else "10")
        assert app.window.minimumSizeHint().width() <= 1280


def test_bfgs_for_a_large_network_is_refused(open_app):
    app = open_app(Project.start(Experiment(architecture=Architecture(hidden=(Dense(60), Dense(60))))))
    app.choose("Optimizer", "BFGS")
    assert "Choose L-BFGS" in app.notice
    assert app.control("Optimizer").currentText() == "Gradient descent"


def test_the_step_view_shows_a_gradient_descent_step_and_says_so(open_app):
    project = with_training(linear(), optimizer="cg").train(1)
    app = open_app(project, view="backprop")
    for _ in range(30):
        if app.state.frame.walk.stop.phase.name == "UPDATE":
            break
        app.press("Right")
    assert any("plain gradient-descent step" in text for text in app.labels())
    app.enter("Learning rate", "0.25")
    assert app.state.frame.walk.trace.settings.rate == 0.25
    project = with_training(project, rate=0.25)
    trace = app.state.frame.walk.trace
    plain = Trace(with_training(project, optimizer="sgd"), trace.inputs, trace.raw_targets)
    assert_array_equal(trace.new_weights, plain.new_weights)
