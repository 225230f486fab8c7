import csv

import numpy as np
import pytest
from analysis_views import check_screen, click_at, held, read_out, small_project
from msgspec import convert

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.data.sources import Bundled
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.project import Project
from playground.topics.comparison import Lane
from playground.topics.regularization import early_stopping
from playground.topics.retraining import with_training
from playground.ui.pages.regularization.options import RegularizeOptions
from playground.ui.runtime import analysis
from playground.ui.runtime.analysis import complete
from playground.ui.runtime.document import Document
from playground.ui.runtime.frame import compose
from playground.ui.runtime.options import Options
from playground.ui.shell.export.sheet import Sheet

SHORT = {
    "sweeps": {"units": (1, 3), "starts": 2, "epochs": 3},
    "stopping": {"epochs": 6, "decay": (0.1, 1.0)},
}


@pytest.fixture(autouse=True)
def few_decays(monkeypatch):
    monkeypatch.setattr(early_stopping, "DECAYS", 3)


def line_project(**data):
    return Project.start(Experiment(Data(Generated("sine", points=20), **data), Architecture(1, ())))


def options_for(page):
    return convert(SHORT | {"page": page}, RegularizeOptions)


def opened(open_app, page, project=None):
    app = open_app(project or small_project(), (1280, 720), view="regularize", parts=[options_for(page)])
    return app, app.view("regularize").page(page)


def test_a_point_is_previewed_loaded_and_undone_while_the_sweep_stays(open_app):
    app, page = opened(open_app, "sweeps")
    before, sweep = app.project, page.plot.sweep
    trial = sweep.ranked(2, "error")[-1]
    name, place = f"2 units, start {trial.start}", page.plot.places_of(trial)[1]
    assert read_out(app, page.sweep, *place).startswith(name + ": training")
    assert page.fit.figure.form.prediction.project is trial.fit.project

    click_at(app, page.plot, *place)
    assert (app.project.network.architecture.sizes, app.project.epoch) == ((2, 2, 1), 3)
    assert np.array_equal(app.project.weights, trial.fit.project.weights)
    app.hover(page.panel.note)
    assert (page.plot.sweep, page.fit.figure.title) == (sweep, "Loaded: " + name)
    assert page.plot.legend.keys[-1].text == "loaded"

    app.press("Ctrl+Z")
    assert app.project is before
    assert (page.plot.sweep, page.plot.legend.keys[-1].text) == (sweep, "median")

    page.panel.log.setFocus()
    while not page.plot.hasFocus():
        app.press("Tab")
    app.press("Left", "Left", "Down", "Up", "Return")
    assert sweep.trial_of(app.project) is sweep.ranked(1, "error")[1]
    check_screen(app)


def test_a_long_sweep_waits_for_start_and_can_be_cancelled(open_app, monkeypatch):
    monkeypatch.setattr(analysis, "LONGEST_UNASKED_SECONDS", 0.0)
    app, page = opened(open_app, "sweeps")
    status = app.view("regularize").status
    assert page.plot.message.startswith("Press Start to train 6 networks")
    with held(monkeypatch, Lane, "advance") as called:
        app.click(page.panel.start, settle=False)
        app.wait(lambda: called.is_set() and status.cancel.isVisible())
        app.click(status.cancel)
    app.click(page.panel.start)
    assert (page.plot.sweep.done, page.panel.start.isVisible()) == (6, False)

    app.enter(page.panel.counts["starts"], "3")
    assert page.plot.message.startswith("Press Start to train 9 networks")
    app.enter(page.panel.counts["starts"], "0")
    assert (app.notice, page.panel.counts["starts"].currentText()) == ("“Starts” must be from 1 to 50.", "3")


def test_what_is_missing_for_a_sweep_is_one_click_away(open_app):
    app, page = opened(open_app, "sweeps", line_project(validation=0, standardize=True))
    for reason in ("no validation examples", "no hidden layer"):
        assert reason in page.plot.message
        app.click(page.panel.remedy)
    assert page.plot.sweep.done == 6
    app.choose(page.panel.quantity, "Training examples")
    assert page.plot.sweep.plan.values[-1] == 14
    assert (page.panel.measure.currentText(), page.panel.measure.isEnabled()) == ("RMSE", False)


def test_both_best_networks_load_while_the_comparison_stays(open_app):
    app, page = opened(open_app, "stopping", with_training(line_project(), rate=1e3))
    assert "diverged" in page.epochs.figure.message
    app.click(page.panel.remedy)
    findings = app.state.frame.results["stopping"].value
    assert page.paths.figure.subtitle == "exact: there are two weights"
    assert read_out(app, page.paths, *findings.paths.run[1]).startswith("epoch 1:")
    check_screen(app)
    app.click(page.panel.load_stopped)
    assert app.project.epoch == app.project.run.history.best.epoch
    app.click(page.panel.load_decayed)
    assert app.project.experiment.regularization.l2 == findings.comparison.best_decay
    assert app.state.frame.results["stopping"].value is findings


def test_many_inputs_get_confusion_matrices_and_adam_gets_no_tau(open_app):
    iris = Project.start(Experiment(Data(Bundled("iris"), standardize=True), Architecture(4, ())))
    app, page = opened(open_app, "stopping", with_training(iris, optimizer="adam"))
    assert page.stopped.figure.numbers()[0] == ("actual", ("setosa", "versicolor", "virginica"))
    assert page.paths.figure.subtitle == "projected from 15 weights"
    assert page.counts.figure.legend.keys[-1].text == "τη needs gradient descent"
    app.click(page.panel.remedy)
    assert page.counts.figure.legend.keys[0].text == "stopping, by τη"


@pytest.mark.parametrize("name", ["sweeps", "stopping"])
def test_every_figure_is_exported_however_long_it_takes(qapp, tmp_path, monkeypatch, name):
    monkeypatch.setattr(analysis, "LONGEST_UNASKED_SECONDS", 0.0)
    options = Options(view="regularize").with_parts(options_for(name))
    page = options.page.load()
    frame = complete(compose(Document(small_project()), options), page.analyses)
    for kind in page.named_figures:
        with Sheet(kind, frame) as sheet:
            sheet.save(tmp_path / f"{kind.name}.svg")
            if kind.name in ("sweep", "effective-parameters"):
                sheet.save(tmp_path / "numbers.csv")
        assert sheet.figure.title in (tmp_path / f"{kind.name}.svg").read_text("utf-8")
    header, *rows = csv.reader((tmp_path / "numbers.csv").read_text("utf-8-sig").splitlines())
    wanted = {"sweeps": ("hidden units", 6), "stopping": ("series", 3 + 6)}[name]
    assert (header[0], len(rows)) == wanted
