"""The pages of the two Boltzmann machines, through real events."""

import numpy as np
import pytest
from PySide6.QtGui import QImageReader

from playground.data.dataset import Data
from playground.data.tables.reading import read_text
from playground.experiment import Experiment
from playground.project import Project
from playground.relatives.memories import NO_MEMORIES
from playground.topics.relatives import correlation_learning, restricted_training
from playground.ui.commands.named_plots import save_named_plot
from playground.ui.pages.relatives.boltzmann_options import BoltzmannOptions
from playground.ui.pages.relatives.options import RelativesOptions
from playground.ui.shell.files.saved_view import open_document, save_document


def opened(open_app, page, project=None, **options):
    app = open_app(
        project, size=(1280, 720), parts=[RelativesOptions(page=page, **options)], view="relatives"
    )
    return app, app.workspace.view.page(page)


def column(app, title, name):
    return np.array(dict(app.figure(title).numbers())[name])


def votes():
    sides = np.random.default_rng(0).integers(2, size=300)
    lines = [f"{side},{side},{1 - side},{1 - side},{row}" for row, side in enumerate(sides)]
    return Project.start(Experiment(Data(read_text("\n".join(["a,b,c,d,t", *lines]), "votes.csv").table)))


def test_a_weight_is_chosen_in_the_drawing_edited_and_undone(open_app):
    app, page = opened(open_app, "boltzmann", boltzmann=BoltzmannOptions(topic="learning"))
    app.click(page.drawing, page.drawing.middle_of((2, 3)).toPoint())
    app.enter("Its value", "3")
    probabilities = column(app, "Data against machine", "machine")
    assert probabilities[0b0011] == pytest.approx(probabilities[0b1100])
    app.enter("Its value", "1e9")
    assert "±1,000" in app.notice
    app.press("Ctrl+Z")
    assert app.project.memories is NO_MEMORIES


@pytest.mark.slow
def test_play_walks_the_sampling_and_the_temperature_changes_its_probabilities(open_app):
    app, page = opened(open_app, "boltzmann")
    assert column(app, "Sampled against exact", "sampled")[0b1100] == pytest.approx(0.459, abs=0.04)
    app.press("Home", "Right")
    assert page.working.title.text() == "Sweep 1, unit 2"
    app.slide("Temperature", 12)
    assert column(app, "Sampled against exact", "exact").max() < 0.09
    app.state.look(pace=0.01)
    app.play_until(lambda: page.walk.timeline.index > 5)
    assert app.project.epoch == 0


@pytest.mark.slow
def test_typed_patterns_are_learned_by_play_in_one_undo_step(open_app):
    app, page = opened(open_app, "boltzmann")
    app.click("Learning")
    app.enter("Patterns to learn", "10 2")
    assert "patterns of 0 and 1" in app.notice
    assert page.panel.patterns.text() == "1100 0011"
    app.enter("Patterns to learn", "10 10 10 01")
    app.enter("Machine’s learning rate", "50")
    assert (page.panel.rate.currentText(), "lies between" in app.notice) == ("1", True)
    before = app.project.memories
    app.press("Space")
    app.settle()
    assert app.project.memories.boltzmann.moments[-1].time == correlation_learning.UPDATES
    assert column(app, "Data against machine", "machine") == pytest.approx([0, 0.25, 0.75, 0], abs=0.01)
    app.press("Home")
    assert app.figure("Data against machine").subtitle == "updates: 0"
    app.press("Ctrl+Z")
    assert app.project.memories is before


@pytest.mark.slow
def test_unsuitable_data_say_why_and_the_digits_leave_the_project_alone(open_app):
    app, page = opened(open_app, "restricted")
    project = app.project
    assert "more than two values" in page.panel.objection.text()
    app.choose("Machine’s data", "Your project’s data")
    assert "“x₁” has more than two values" in app.figure("Filters").message
    app.click("Use the digits")
    assert len(app.figure("Filters").tiles) == restricted_training.USUAL_HIDDEN
    assert app.project is project
    app.enter(page.panel.hidden, "40")
    assert "too many states" in app.figure("Exact log likelihood").message


@pytest.mark.slow
@pytest.mark.parametrize("way", ["Cancel", "Hopfield"])
def test_training_is_seen_live_and_stops_with_what_it_has(open_app, monkeypatch, way):
    monkeypatch.setattr(restricted_training, "STAGES", 10_000)
    app, _ = opened(open_app, "boltzmann")
    size = app.window.size()
    app.click("Restricted Boltzmann")
    assert app.window.size() == size
    app.click("Train the machine", settle=False)
    app.wait(lambda: app.figure("Filters").subtitle.startswith("epoch"))
    app.click(way)
    assert 0 < app.project.memories.restricted_digits.moments[-1].time < 1000


@pytest.mark.slow
def test_a_table_is_learned_walked_saved_and_filmed(open_app, tmp_path):
    app, page = opened(open_app, "restricted", votes())
    assert "larger value is 1" in page.panel.note.text()
    app.click("Train the machine")
    # Two patterns that are equally common have a likelihood of one half.
    assert column(app, "Exact log likelihood", "nats")[-1] == pytest.approx(np.log(0.5), abs=0.1)
    filters = column(app, "Filters", "value")
    save_document(app.state.frame.document, app.state.options, tmp_path / "saved.nnp")
    app.click("One step")
    app.press("End")
    step = app.figure("One step of contrastive divergence")
    app.click(step, step.cell_of(step.tiles[1], step.boxes()[1], 4).center().toPoint())
    assert step.tiles[6].name == "filter of h₅"
    assert step.tiles[9].values == pytest.approx(0.1 * (step.tiles[7].values - step.tiles[8].values))
    app.click("Using it")
    samples = column(app, "The machine’s samples", "value").reshape(-1, 4).round()
    assert {tuple(each) for each in samples} == {(1, 1, 0, 0), (0, 0, 1, 1)}

    document, options = open_document(tmp_path / "saved.nnp")
    app.state.open_document(document, options)
    assert (column(app.settle(), "Filters", "value") == filters).all()
    save_named_plot(document, options, "restricted-filters", tmp_path / "filters.gif", seconds=1)
    assert QImageReader(str(tmp_path / "filters.gif")).imageCount() > 10
