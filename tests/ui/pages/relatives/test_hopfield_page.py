"""The Hopfield page, through the mouse and the keyboard."""

import re

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

from playground.experiment import Experiment
from playground.project import Project
from playground.relatives.patterns import BUILT_IN
from playground.topics.autodiff.arithmetic import value_of
from playground.topics.relatives.choices import Cue
from playground.topics.relatives.recall import Recall
from playground.ui.commands.main import main
from playground.ui.figures.notation import Notation
from playground.ui.pages.relatives.hopfield.analyses import own, recall_in
from playground.ui.pages.relatives.hopfield.page import HopfieldPage
from playground.ui.pages.relatives.hopfield.wording import Wording
from playground.ui.shell.files.saved_view import open_document, save_document


@pytest.fixture
def page(app):
    return app.go_to("Relatives", "Hopfield").page("hopfield")


def cell(figure, row, column):
    return figure.canvas.viewport(), figure.pixel_of(column, row)


def title(page):
    return page.working.title.text()


@pytest.mark.parametrize("letters", ["prml", "nndl"])
@pytest.mark.parametrize("name", BUILT_IN)
def test_the_written_arithmetic_adds_up(name, letters):
    recall = Recall(BUILT_IN[name], Cue(name, noise=40))
    wording = Wording(Notation(Project.start(Experiment()), letters, 2, {}))
    stops = [*recall.stops(True)[:3], 1, 2, recall.end]
    for each in (wording.weight(recall.network, 0, 3), *(wording.stop(recall, stop) for stop in stops)):
        for row in each.rows:
            text = re.sub("⋯ = |\u2060", "", row.math.html).replace("×", "*").replace("½", "0.5")
            _, worked, result = text.replace("−", "-").split(" = ")
            assert value_of(worked) == pytest.approx(float(result), abs=1e-9)


@pytest.mark.slow
def test_a_recall_is_stepped_to_its_end_and_a_spurious_state_is_named(app, page):
    assert title(page) == "The start"
    app.press("Right")
    assert re.fullmatch(r"Unit \d+, in sweep 1", title(page))
    app.press("End")
    assert title(page) == "At rest: pattern 1"
    assert app.figure("State").state.tolist() == BUILT_IN["pictures"][0].tolist()
    app.slide(app.control("Flipped units"), 0)
    app.click("Mix with the next two")
    app.press("End")
    assert title(page) == "At rest: mixture of 1, 2 and 3"


@pytest.mark.slow
def test_a_pattern_is_drawn_by_mouse_and_keyboard_undone_and_saved(app, page, tmp_path):
    app.click("Storing")
    app.choose("Add a pattern", "A blank one")
    canvas = app.figure("Pattern 5")
    app.drag(*cell(canvas, 1, 1), canvas.pixel_of(4, 1), canvas.pixel_of(8, 1))

    def drawn():
        return np.flatnonzero(app.project.memories.patterns["pictures"][4] > 0).tolist()

    assert drawn() == [*range(11, 19)]
    app.press("Ctrl+Z")
    assert drawn() == []
    canvas.key_pointer.setFocus(Qt.FocusReason.TabFocusReason)
    app.press("Return", "Right", "Return", "Down", "Return")
    assert np.diff(drawn()).tolist() == [1, 10]
    app.click(*cell(app.figure("Weights"), 30, 60))
    to, source = own(app.state.options).link
    assert max(abs(to - 30), abs(source - 60)) <= 1
    assert title(page) == f"The weight between units {to + 1} and {source + 1}"
    save_document(app.state.frame.document, app.state.options, tmp_path / "own.nnp")
    document, options = open_document(tmp_path / "own.nnp")
    assert np.flatnonzero(document.project.memories.patterns["pictures"][4] > 0).tolist() == drawn()
    assert own(options) == own(app.state.options)
    app.click("Restore this set")
    assert not app.project.memories.patterns


@pytest.mark.slow
def test_the_tiny_network_is_spoiled_by_hand_and_played(app, page):
    app.choose("Set of patterns", "Tiny, 5 units")
    app.press("End")
    app.click(*cell(app.figure("State"), 0, 0))
    assert (title(page), app.figure("State").state.tolist()) == ("The start", [-1, 1, 1, -1, -1])
    assert app.figure("Weights").has_content
    app.click("Skip units that stay")
    app.state.look(pace=0.01)
    app.settle()
    app.click("Play", settle=False)
    app.wait(lambda: title(page) == "At rest: pattern 1")
    assert (page.walk.counter.text(), app.project.epoch) == ("12 / 12", 0)
    gallery = app.figure("Stored patterns")
    app.click(gallery, gallery.boxes()[1].center())
    assert recall_in(app.state.frame).chosen == 1


@pytest.mark.slow
def test_the_capacity_is_measured_and_has_nothing_to_play(app, page):
    app.click("Capacity")
    plot = app.figure("Recall against load")
    assert dict(plot.numbers())["patterns"][-1] == 120
    assert any(key.text.startswith("0.138") for key in plot.legend.keys)
    app.choose("Size of the network", "100 units")
    assert dict(plot.numbers())["patterns"][-1] == 30
    app.press("Right", "Space")
    assert (own(app.state.options).stop, app.project.epoch) == (0, 0)


@pytest.mark.slow
@pytest.mark.parametrize("figure", HopfieldPage.named_figures, ids=lambda figure: figure.name)
def test_each_figure_is_exported(qapp, tmp_path, figure):
    for suffix in ("csv", "svg", "pdf"):
        assert main(["plot", "hopfield-recall", figure.name, str(tmp_path / f"out.{suffix}")]) == 0
    assert "<text" in (tmp_path / "out.svg").read_text("utf-8")
    assert len((tmp_path / "out.csv").read_text("utf-8").splitlines()) > 1


@pytest.mark.slow
def test_a_recall_is_a_movie(qapp, tmp_path):
    assert main(["plot", "hopfield-recall", "hopfield-state", str(tmp_path / "out.gif")]) == 0
    with Image.open(tmp_path / "out.gif") as movie:
        assert movie.n_frames == 22


@pytest.mark.slow
def test_the_feed_forward_networks_controls_rest_on_this_page(app):
    app.step_epochs(2)
    app.go_to("Relatives", "Hopfield")
    app.press("Ctrl+R")
    assert app.project.epoch == 2
    assert not app.workspace.top_bar.settings.rate.isEnabled()
    app.go_to("Train")
    app.press("Ctrl+R")
    assert app.project.epoch == 0
