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
    before, sweep = app.project, app.figure("Sweep").sweep
    trial = sweep.ranked(2, "error")[-1]
    name, place = f"2 units, start {trial.start}", app.figure("Sweep").places_of(trial)[1]
    assert read_out(app, app.card("Sweep"), *place).startswith(name + ": training")
    assert app.figure("2 units, start 1").form.prediction.project is trial.fit.project

    click_at(app, app.figure("Sweep"), *place)
    assert (app.project.network.architecture.sizes, app.project.epoch) == ((2, 2, 1), 3)
    assert np.array_equal(app.project.weights, trial.fit.project.weights)
    app.hover(page.panel.note)
    assert (app.figure("Sweep").sweep, app.figure("Loaded: 2 units, start 1").title) == (
        sweep,
        "Loaded: " + name,
    )
    assert app.figure("Sweep").legend.keys[-1].text == "loaded"

    app.press("Ctrl+Z")
    assert app.project is before
    assert (app.figure("Sweep").sweep, app.figure("Sweep").legend.keys[-1].text) == (sweep, "median")

    app.control("Logarithmic").setFocus()
    while not app.figure("Sweep").hasFocus():
        app.press("Tab")
    app.press("Left", "Left", "Down", "Up", "Return")
    assert sweep.trial_of(app.project) is sweep.ranked(1, "error")[1]
    check_screen(app)


@pytest.mark.slow
def test_a_long_sweep_waits_for_start_and_can_be_cancelled(open_app, monkeypatch):
    monkeypatch.setattr(analysis, "LONGEST_UNASKED_SECONDS", 0.0)
    app, page = opened(open_app, "sweeps")
    status = app.view("regularize").status
    assert app.figure("Sweep").example
    assert page.panel.note.text().startswith("6 networks")
    with held(monkeypatch, Lane, "advance") as called:
        app.click("Start", settle=False)
        app.wait(lambda: called.is_set() and status.cancel.isVisible())
        app.click("Cancel")
    app.click("Start")
    assert (app.figure("Sweep").sweep.done, page.panel.start.isVisible()) == (6, False)

    app.enter("Starts", "3")
    assert app.figure("Sweep").example
    assert page.panel.note.text().startswith("9 networks")
    app.enter("Starts", "0")
    assert (app.notice, app.control("Starts").currentText()) == ("“Starts” must be from 1 to 50.", "3")


def test_what_is_missing_for_a_sweep_is_one_click_away(open_app):
    app, page = opened(open_app, "sweeps", line_project(validation=0, standardize=True))
    for reason in ("no validation examples", "no hidden layer"):
        assert reason in app.figure("Sweep").message
        app.click(page.panel.remedy)
    assert app.figure("Sweep").sweep.done == 6
    app.choose("Quantity to sweep", "Training examples")
    assert app.figure("Sweep").sweep.plan.values[-1] == 14
    assert (app.control("Height").currentText(), app.control("Height").isEnabled()) == ("RMSE", False)


def test_both_best_networks_load_while_the_comparison_stays(open_app):
    app, page = opened(open_app, "stopping", with_training(line_project(), rate=1e3))
    assert "diverged" in app.figure("Early stopping").message
    app.click(page.panel.remedy)
    findings = app.state.frame.results["stopping"].value
    assert app.figure("Paths").subtitle == "exact: there are two weights"
    assert read_out(app, app.card("Paths"), *findings.paths.run[1]).startswith("epoch 1:")
    check_screen(app)
    app.click("Load the best epoch")
    assert app.project.epoch == app.project.run.history.best.epoch
    app.click("Load the best λ")
    assert app.project.experiment.regularization.l2 == findings.comparison.best_decay
    assert app.state.frame.results["stopping"].value is findings


def test_many_inputs_get_confusion_matrices_and_adam_gets_no_tau(open_app):
    iris = Project.start(Experiment(Data(Bundled("iris"), standardize=True), Architecture(4, ())))
    app, _ = opened(open_app, "stopping", with_training(iris, optimizer="adam"))
    assert app.figure("Epoch 6").numbers()[0] == ("actual", ("setosa", "versicolor", "virginica"))
    assert app.figure("Paths").subtitle == "projected from 15 weights"
    assert app.figure("Effective parameters").legend.keys[-1].text == "τη needs plain gradient descent"
    app.click("Use gradient descent")
    assert app.figure("Effective parameters").legend.keys[0].text == "stopping, by τη"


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
