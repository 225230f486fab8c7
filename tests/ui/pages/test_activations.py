"""The Activation view, through real events."""

import csv
import math

import numpy as np
import pytest
from analysis_views import check_screen, click_at, found, held, names_of, read_out, small_project
from msgspec import structs

from playground.course.lessons import lesson
from playground.experiment import Experiment
from playground.network.activations import ACTIVATION_LABELS
from playground.network.architecture import Architecture
from playground.network.families import family_of
from playground.network.layers import Dense
from playground.project import Project
from playground.topics.comparison import Lane
from playground.ui.base.text import short
from playground.ui.commands.named_plots import save_named_plot
from playground.ui.pages.activations.controls import GROUPS
from playground.ui.pages.activations.options import ActivationsOptions
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options
from playground.ui.shell.files.saved_view import open_document, save_document


def hidden(app):
    return [(layer.activation, layer.parameter) for layer in app.project.network.architecture.hidden]


def turn_to(app, name):
    app.click(app.workspace.view.tabs[name])
    check_screen(app)
    return app.workspace.view.page(name)


def test_every_activation_can_be_ticked():
    assert sorted(name for group in GROUPS.values() for name in group if name) == sorted(ACTIVATION_LABELS)


@pytest.mark.slow
def test_from_the_menu_through_every_page_and_into_the_layer(open_app, tmp_path):
    app = open_app(small_project(Dense(2), Dense(2, "swish", parameter=2.0)), size=(1280, 720))
    menu, before = app.control("Activation of layer 2"), app.project
    app.choose(menu, "Explore…")
    view = app.workspace.view
    page = view.page("functions")
    assert (app.project, app.control("Layer to explore").currentText()) == (before, "Hidden 2: swish")
    assert all(
        tab.visibleRegion().boundingRect() == tab.rect() for tab in app.workspace.view_buttons.values()
    )
    assert (app.control("In use").text(), page.table.lines["swish"][0]) == ("In use", "[−0.139, ∞)")
    name, a, _, value = read_out(app, app.card("Functions"), 2, math.tanh(2)).split()
    assert (name, value) == ("tanh:", short(math.tanh(float(a)), 4))
    assert read_out(app, app.card("Slopes"), 0, 0.25).startswith("logistic: ")
    app.click("logistic")
    app.slide("γ of ELU", 12)
    assert page.table.lines["elu"][0] == "(−0.5, ∞)"
    assert [each.name for each in app.figure("Slopes").series] == [
        "tanh",
        "ReLU",
        "ELU, γ = 0.5",
        "swish, β = 2",
    ]
    app.click("Use ELU, γ = 0.5 in Hidden 2")
    assert hidden(app) == [("tanh", None), ("elu", 0.5)]
    assert app.figure("Functions").bulk == found(app, "activation_inputs").bulk

    page = turn_to(app, "layer")
    app.choose("Layer to explore", "Hidden 1: tanh")
    app.step_epochs(2)
    tape = app.project.network.forward(app.project.weights, app.project.dataset.batches["training"].inputs)
    low, high = short(tape.nodes[1][1].min()), short(tape.nodes[1][1].max())
    assert read_out(app, app.card("Unit by unit"), 0, 2).startswith(f"Unit 2: {low} to {high}")
    assert read_out(app, app.card("Net inputs"), 0.05, 1).startswith("0 to 0.1: ")

    page = turn_to(app, "approximations")
    assert [each.text() for each in page.errors.values()] == ["0.119", "0.238", "4.73e−4", "0.0203"]
    app.click("GELU by logistic")
    assert app.figure("Difference").subtitle == "largest 0.0203, at ±2.27"
    app.click("Change all layers")
    app.click("Use in all hidden layers")
    assert hidden(app) == [("gelu_logistic", None)] * 2

    page = turn_to(app, "maxout")
    assert app.figure("In the network").example
    app.click("absolute")
    click_at(app, app.figure("Set by hand"), 2, 2)
    app.slide("Weight w", 50)
    assert app.state.options[ActivationsOptions].pieces == ((-1, 0), (2, 0))
    assert app.figure("Set by hand").series[-1].y[[0, -1]].tolist() == [3, 6]
    app.slide("Pieces", 1)
    app.click("Use in all hidden layers")
    app.choose("Input to vary", "along x₂")
    assert len(app.figure("In the network").series) == 3 + 1
    turn_to(app, "layer")
    save_document(app.state.frame.document, app.state.options, tmp_path / "a.nnp")
    assert open_document(tmp_path / "a.nnp")[1] == app.state.options

    app.press("Ctrl+1")
    assert menu.currentText() == "maxout"
    app.use_menu((2, 0), "Explore the activation…")
    assert (app.settle().state.options.page.name, app.control("Layer to explore").currentText()) == (
        "maxout",
        "Hidden 2: maxout",
    )


@pytest.mark.slow
def test_the_race_can_be_cancelled_and_outlives_using_its_winner(open_app, monkeypatch):
    options = ActivationsOptions(page="race", chosen=("tanh", "relu"), epochs=5)
    app = open_app(small_project(), view="activations", parts=[options])
    view = app.workspace.view
    page, standings = view.page("race"), found(app, "activation_race")
    app.click("Use ReLU in Hidden 1")
    assert found(app, "activation_race") is standings
    app.step_epochs(5)
    last = app.project.run.history.records[-1]
    assert page.table.lines["relu"] == ("5", short(last.training_error), short(last.validation_error))
    app.enter("Epochs", "0")
    assert "from 1 to 100,000" in app.notice
    app.enter("Epochs", "100000")
    assert (app.figure("Training error").example, page.table.lines["relu"][1]) == ("Circle", "–")
    with held(monkeypatch, Lane, "advance"):
        app.click("Start", settle=False)
        app.wait(lambda: view.status.cancel.isVisible() and view.status.bar.value() > 0)
        app.click("Cancel")
    assert page.start.isVisible()
    for name in ("tanh", "relu"):
        app.click(page.chooser.boxes[name])
    assert app.figure("Training error").message == "Tick the activations to race."

    app.state.command(lambda _: Document(Project.start(Experiment(architecture=Architecture(hidden=())))))
    app.settle()  # Another project builds every view anew.
    assert "no hidden layer" in turn_to(app, "layer").curve.figure.message
    view = app.workspace.view
    app.click("Add a hidden layer")
    assert app.figure("On the curve").message == ""

    app.state.command(lambda _: Document(Project.start(lesson("recurrent-memory").opening)))
    view = app.settle().workspace.view
    app.press("Ctrl+1")
    (shared,) = [
        each
        for each in app.train.findChildren(type(view.layer))
        if each.accessibleName() == "Shared activation"
    ]
    app.choose(shared, "ELU")
    app.choose(shared, "Explore…")
    assert family_of(app.project.network.architecture).activation == "elu"
    assert app.control("In use").text() == "In use"


def test_every_figure_is_plotted(qapp, tmp_path):
    document = Document(small_project(Dense(2, "maxout")))
    options = Options().with_parts(ActivationsOptions(chosen=("softplus", "maxout", "unknown"), epochs=3))
    normalized = Document(small_project(Dense(2, norm="batch")))
    for name in names_of("activations"):
        save_named_plot(normalized if "batch" in name else document, options, name, tmp_path / f"{name}.csv")
        assert len((tmp_path / f"{name}.csv").read_text("utf-8").splitlines()) > 2
    with (tmp_path / "activation-functions.csv").open(encoding="utf-8-sig") as file:
        a, z = np.array([row[1:] for row in list(csv.reader(file))[1:]], float).T
    assert z == pytest.approx(np.log(1 + np.exp(a)))
    nndl = structs.replace(options, letters="nndl")
    for name in ("activation-slopes", "net-inputs-by-unit"):
        save_named_plot(document, nndl, name, tmp_path / "out.svg")
        assert "net input z" in (tmp_path / "out.svg").read_text("utf-8")
