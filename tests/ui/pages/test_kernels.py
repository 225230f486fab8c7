"""The page of the basis functions, driven by real events."""

import numpy as np
import pytest
from PIL import Image

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.data.tables.reading import read_text
from playground.experiment import Experiment
from playground.files.project_file import save_project
from playground.project import Project
from playground.relatives import machines
from playground.topics.recipe import Recipe, with_machine
from playground.topics.relatives import contrast
from playground.ui.commands.main import main
from playground.ui.shell.files.saved_view import open_document, save_document

pytestmark = pytest.mark.slow
MOONS = Generated("moons", 80, 0.2)


def _open(open_app, source=MOONS):
    app = open_app(Project.start(Experiment(Data(source))), size=(1280, 720))
    app.press("Ctrl+Shift+2")
    return app.settle()


def _counts(app):
    return dict(zip(*(cells for _, cells in app.figure("The four compared").numbers()[:2]), strict=True))


def _rings(app, title):
    return len(app.figure(title).form.marks["vectors"].places)


def test_the_sliders_refit_and_the_rings_are_the_vectors(open_app):
    app = _open(open_app)
    before = _counts(app)
    assert (_rings(app, "SVM"), _rings(app, "RVM")) == (before["svm"], before["rvm"])
    app.control("Cost C").setFocus()
    app.press("Right", "Right", "Right")
    assert _rings(app, "SVM") < before["svm"]
    assert _counts(app)["rvm"] == before["rvm"]
    app.control("Width r").setFocus()
    app.press("PgDown", "PgDown", "PgDown")
    assert _rings(app, "SVM") > before["svm"]


def test_play_prunes_the_rvm_and_the_button_trains_the_network(open_app):
    app = _open(open_app)
    app.state.look(pace=0.1, speed=0)
    final = _rings(app, "RVM")
    app.click("First step")
    assert _rings(app, "RVM") == len(app.project.dataset.rows["training"])
    app.press("Space")
    app.wait(lambda: not app.workspace.playback.is_playing)
    assert (_rings(app.settle(), "RVM"), app.project.epoch) == (final, 0)
    app.click("Train the network")
    app.wait(lambda: not app.state.playing)
    assert app.project.epoch >= 200


def test_the_chosen_machine_is_named_undone_and_dropped_with_its_data(open_app):
    app = _open(open_app)
    app.choose("Export and predict with", "RVM")
    machine = app.project.machine
    app.click(app.bar.export, settle=False)
    assert {"Model: RVM", "Predictions for a table: RVM…"} <= set(app.menu_entries())
    app.press("Escape", "Ctrl+Z")
    assert app.project.machine is None
    app.state.command(lambda document: document.redone())
    app.settle().step_epochs(1)
    assert app.project.machine is machine
    app.state.edit_data(validation=0.2)
    assert app.settle().project.machine is None
    assert "now use your network" in app.notice


def test_a_file_opens_on_its_machine_and_nothing_is_fitted_twice(open_app, tmp_path, monkeypatch):
    project = with_machine(Recipe(model="svm", width=0.33, cost=7), Project.start(Experiment(Data(MOONS))))
    save_project(project, tmp_path / "svm.nnp")
    app = open_app()
    app.state.open_document(*open_document(tmp_path / "svm.nnp"))
    assert _rings(app.settle(), "SVM") == project.machine.size
    assert app.control("Export and predict with").currentText() == "SVM"
    shown = [card.figure.numbers() for card in app.workspace.cards[4:]]
    save_document(app.state.frame.document, app.state.options, tmp_path / "all.nnp")
    monkeypatch.delattr(contrast, "fitted")
    app.state.open_document(*open_document(tmp_path / "all.nnp"))
    assert [card.figure.numbers() for card in app.settle().workspace.cards[4:]] == shown


def test_three_inputs_are_compared_with_the_truth_or_drawn_as_a_slice(open_app):
    rows = np.random.default_rng(0).normal(size=(30, 4))
    text = "a,b,c,y\n" + "".join(f"{a:.2f},{b:.2f},{c:.2f},{a + 0.3 * e:.2f}\n" for a, b, c, e in rows)
    app = _open(open_app, read_text(text, "own.csv").table)
    assert app.figure("RVM").numbers()[1][0] == "actual"
    assert _rings(app, "RVM") == _counts(app)["rvm"]
    app.click("Show a slice")
    assert _rings(app, "RVM") == _counts(app)["rvm"]


def test_too_many_rows_are_refused_with_a_remedy(open_app, monkeypatch):
    monkeypatch.setitem(machines.MOST_ROWS, "rvm", 30)
    app = _open(open_app)
    assert "at most 30" in app.figure("RVM").message
    assert _counts(app)["svm"] > 0
    app.click("Train on fewer rows")
    assert 0 < _rings(app, "RVM") < len(app.project.dataset.rows["training"]) == 30


def test_the_pruning_is_filmed(tmp_path):
    assert main(["plot", "relevance-vectors", "rvm", str(tmp_path / "rvm.gif")]) == 0
    with Image.open(tmp_path / "rvm.gif") as movie:
        assert movie.n_frames > 10
