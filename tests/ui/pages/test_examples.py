"""No page opens empty, and the example that fills it is never taken for the user's own result."""

from typing import get_args

import numpy as np
import pytest
from analysis_views import click_at, small_project
from file_dialogs import naming
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from playground.data.dataset import Data
from playground.data.tables.reading import read_text
from playground.experiment import Experiment
from playground.files.project_file import save_project
from playground.project import Project
from playground.ui.commands.main import main
from playground.ui.pages import VIEWS
from playground.ui.pages.regularization.options import InvarianceTopic, PriorsTopic
from playground.ui.panels.cards import Card
from playground.ui.runtime import analysis

# The options that put other cards on a page: their path, their name and their values.
_TOPICS = {
    "invariance": (("regularize", "invariance"), "topic", get_args(InvarianceTopic)),
    "priors": (("regularize", "priors"), "topic", get_args(PriorsTopic)),
    "sweeps": (("regularize", "sweeps"), "quantity", ("units", "decay", "rows")),
    "evidence": (("bayes", "evidence"), "grouping", ("single", "layers", "inputs")),
    "surface": (("surface",), "kind", (None, "cut")),
    "hopfield": (("relatives", "hopfield"), "topic", ("store", "recall", "capacity")),
}
# These pages have the button that ends their demo, so the demo's note must not repeat it.
_WITH_OWN_BUTTON = ("sweeps", "stopping", "race", "maxout", "evidence", "comparison")


def table_project():
    """A regression on four columns, with enough rows to make the comparisons long."""
    inputs = np.random.default_rng(0).normal(size=(600, 4))
    rows = [",".join(f"{number:.3f}" for number in (*row, np.sin(row[0]) + row[1])) for row in inputs]
    table = read_text("\n".join(["a,b,c,d,target", *rows]), "made-up.csv").table
    return Project.start(Experiment(Data(table, standardize=True)))


def shown_cards(app):
    return [card for card in app.window.findChildren(Card) if card.isVisible()]


def primary_buttons(app):
    buttons = app.workspace.view.findChildren(QPushButton)
    return [each.text() for each in buttons if each.isVisible() and each.property("look") == "primary"]


def demos(app):
    return {card.figure.title for card in shown_cards(app) if card.badge.isVisible()}


@pytest.mark.slow
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    "make", [lambda: Project.start(Experiment()), table_project], ids=["default", "table"]
)
def test_no_page_opens_empty(open_app, make, view):
    app = open_app(project := make(), size=(1366, 768))
    for page in VIEWS[view].pages:
        path, name, values = _TOPICS.get(page.name, ((), "view", (view,)))
        for value in values:
            app.state.options = app.state.options.showing(view, page.name)
            app.state.look_within(*path, **{name: value})
            cards = shown_cards(app.settle())
            assert cards, (page.name, value)
            if demos(app) and page.name in _WITH_OWN_BUTTON:
                assert len(primary_buttons(app)) == 1, (page.name, value)
            assert [(page.name, value, c.figure.message) for c in cards if not c.figure.has_content] == []
            assert all(card.badge.isVisible() == (card.frame.project is not project) for card in cards)
    assert app.project is project
    assert not app.state.has_unsaved_work


@pytest.mark.slow
def test_a_long_sweep_shows_a_demo_that_cannot_be_loaded_until_it_is_run(open_app, monkeypatch):
    monkeypatch.setattr(analysis, "LONGEST_UNASKED_SECONDS", 0)
    app = open_app(project := small_project())
    app.state.look_within("regularize", "sweeps", steps=2, starts=1, epochs=2)
    app.go_to("Regularize")
    assert len(demos(app)) == 5
    assert any("The demo shows “Noisy sine”, not your project." in text for text in app.labels())
    plot = app.figure("Sweep")
    click_at(app, plot, *plot.places_of(plot.sweep.trials[0])[1])
    assert plot.pointed_trial is not None
    assert app.project is project
    assert not app.state.frame.document.work.studies
    app.click("Logarithmic")
    assert plot.y_axis.is_logarithmic

    assert primary_buttons(app) == ["Start"]
    app.click("Start")
    assert not demos(app)
    assert [trial.fit.project.experiment.data for trial in plot.sweep.trials] == [project.experiment.data] * 2
    assert not [text for text in app.labels() if "demo" in text]


@pytest.mark.slow
def test_an_exported_demo_says_so_whatever_its_title(open_app, tmp_path):
    app = open_app(small_project())
    app.go_to("Activation", "Maxout")
    assert demos(app) == {"In the network"}
    for name, words in (("unit.svg", "Demo on “Square (PRML figure 5.3)”: Mine"), ("unit.csv", ",demo")):
        app.click(app.card("In the network").export_button)
        assert app.control("Format").findText("GIF", flags=Qt.MatchFlag.MatchContains) < 0
        app.enter("Title", "Mine", "Tab")
        with naming(app, tmp_path / name):
            app.press("Ctrl+S")
        assert words in (tmp_path / name).read_text("utf-8")
    app.click(*primary_buttons(app))
    assert not demos(app)
    assert app.figure("In the network").has_content


@pytest.mark.slow
def test_the_arm_of_the_demo_follows_the_pointer(open_app):
    app = open_app(project := small_project())
    app.go_to("Density", "Robot arm")
    assert demos(app) == {"Robot arm", "Angles"}
    plot = app.figure("Robot arm")
    before = plot.subtitle
    click_at(app, plot, -0.4, 0.6)
    assert plot.subtitle != before
    assert app.project is project


@pytest.mark.parametrize("name", ["maxout-unit", "cut", "path", "tangent-distance"])
def test_plot_refuses_rather_than_draw_a_demo(qapp, tmp_path, name):
    save_project(small_project(), saved := tmp_path / "own.nnp")
    assert main(["plot", str(saved), name, str(tmp_path / "out.svg")]) != 0
    assert not (tmp_path / "out.svg").exists()
