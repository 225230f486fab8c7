"""Pause, Cancel and Quit do not wait for a long step."""

import threading
import time

import numpy as np
import pytest

from playground.experiment import Experiment
from playground.network.heads import PlainHead
from playground.progress import Cancelled, cancelled_when
from playground.project import Project
from playground.training import gauss_newton
from playground.training.optimizers.table import OPTIMIZERS, Training
from playground.ui.base.worker import abandoned_jobs


def with_optimizer(name):
    return Project.start(Experiment(training=Training(name)))


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_step_on_many_examples_can_be_cancelled_and_then_taken_as_if_it_had_not_been(
    optimizer, monkeypatch
):
    project = with_optimizer(optimizer)
    monkeypatch.setattr(project.network, "examples_per_pass", 16)
    expected = project.train(1).weights
    with cancelled_when(lambda: True), pytest.raises(Cancelled):
        project.train(1)
    np.testing.assert_array_equal(project.train(1).weights, expected)


@pytest.fixture
def in_a_long_step(open_app, monkeypatch):
    """Levenberg-Marquardt takes its 140 examples one at a time, and 0.3 s for each."""
    app, started, roots = open_app(with_optimizer("lm")), threading.Event(), PlainHead.curvature_roots
    app.step_epochs(1)

    def slowly(*arguments):
        started.set()
        time.sleep(0.3)
        return roots(*arguments)

    monkeypatch.setattr(gauss_newton, "_NUMBERS_PER_CHUNK", 1)
    monkeypatch.setattr(PlainHead, "curvature_roots", slowly)
    app.click("Play", settle=False)
    app.wait(started.is_set)
    return app


@pytest.mark.slow
def test_pause_drops_the_step_under_way(in_a_long_step):
    app = in_a_long_step
    app.click("Pause")
    assert (app.state.is_idle, app.project.epoch) == (True, 1)


def test_quit_drops_it_too(in_a_long_step):
    app = in_a_long_step
    app.press("Ctrl+Q")
    assert app.project.epoch == 1
    app.answer("Don’t save")
    app.wait(app.window.isHidden)


@pytest.mark.slow
def test_quit_does_not_wait_for_an_edit_or_a_call_that_cannot_be_interrupted(app):
    go_on = threading.Event()
    app.state.change(lambda project: go_on.wait(60) and project)
    try:
        app.wait(lambda: app.state.is_taking_long)
        app.window.close()
        app.wait(lambda: app.dialog)
        app.dialog.buttons()[[each.text() for each in app.dialog.buttons()].index("Don’t save")].click()
        app.wait(app.window.isHidden)
        assert len(abandoned_jobs()) == 1
    finally:
        go_on.set()


@pytest.mark.slow
def test_quit_does_not_wait_for_slow_work_that_starts_after_it(app):
    go_on = threading.Event()

    def edit(project):
        time.sleep(0.3)
        return project.train(1)

    app.state.change(edit)
    app.qtbot.wait(20)
    app.state.change(lambda project: go_on.wait(60) and project)
    try:
        app.window.close()
        app.wait(lambda: app.dialog)
        assert "Save your project" in app.dialog.text()
    finally:
        go_on.set()
