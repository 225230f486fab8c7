"""The reader's book is one choice for the whole window, and no document brings its own."""

import re

import pytest
from shown_words import texts

from playground.course.lessons import lesson
from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.project import Project
from playground.ui.base.book import followed
from playground.ui.base.book_choice import usual_letters
from playground.ui.commands.main import main
from playground.ui.pages import VIEWS
from playground.ui.pages.autodiff.analyses import study_in
from playground.ui.pages.autodiff.options import AutodiffOptions
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options, is_lesson_changed
from playground.ui.shell.files.saved_view import save_document

# PRML's target, error and learning rate, and a placeholder that was never filled.
PRML_LETTERS = re.compile(r"(?<![A-Za-z’&+])[tE](?![A-Za-z])|η|\{book")


def sine():
    return Project.start(Experiment(Data(Generated("sine")), Architecture(hidden=(Dense(2),)))).train(3)


@pytest.mark.slow
def test_the_menu_sets_letters_and_terms_and_is_remembered(open_app):
    app = open_app(sine())
    assert (app.window.book, usual_letters(app.window.settings)) == ("PRML", "prml")
    assert app.figure("Error").subtitle == "½‖y − t‖² per example"
    app.choose_book("NNDL")
    assert (app.window.book, usual_letters(app.window.settings)) == ("NNDL", "nndl")
    assert app.figure("Loss").subtitle == "½‖ŷ − y‖² per example"
    assert not app.state.has_unsaved_work
    app.click("Add a neuron to layer 1")
    assert app.project.network.architecture.sizes == (1, 3, 1)
    app.go_to("Backprop")
    app.choose_book("PRML")
    assert (app.window.book, usual_letters(app.window.settings)) == ("PRML", "prml")
    assert [each.isChecked() for each in app.workspace.commands.book_menu.actions()] == [True, False]


@pytest.mark.slow
def test_no_project_or_lesson_changes_the_book_or_is_changed_by_it(app, tmp_path):
    app.open_lesson(lesson("early-stopping"))
    app.window.set_book("NNDL")
    app.settle()
    assert not is_lesson_changed(app.state.frame.document, app.state.frame.options)
    app.press("Ctrl+W")
    assert (app.state.desk.shown, app.state.frame.letters) == (None, "nndl")
    save_document(Document(sine()), Options(letters="prml", digits=7), tmp_path / "prml.nnp")
    app.window.files.open(tmp_path / "prml.nnp")
    options = app.settle().state.frame.options
    assert (options.digits, options.letters, app.state.has_unsaved_work) == (7, "nndl", False)


def test_autodiff_writes_the_network_in_the_book_s_letters(open_app):
    project = Project.start(
        Experiment(architecture=Architecture(hidden=(Dense(1),)), head="logistic_squared")
    )
    app = open_app(project, view="autodiff", letters="nndl", parts=[AutodiffOptions(network=True)])
    study = study_in(app.state.frame)
    names = [line.partition(" =")[0] for line in study.text.splitlines()]
    assert names == ["x1", "x2", "y1", "z1", "a1", "z2", "ŷ1", "L"]
    assert "a1 = tanh(z1)" in study.text
    assert study.refusal is None


def test_a_plot_follows_the_file_s_book_and_its_csv_does_not(qapp, tmp_path):
    for letters in ("prml", "nndl"):
        save_document(Document(sine()), Options(letters=letters), file := tmp_path / f"{letters}.nnp")
        for name, out in (("error", "svg"), ("prediction", "csv")):
            assert main(["plot", str(file), name, str(file.with_suffix(f".{out}"))]) == 0
    assert followed() == "prml"
    assert ["mean loss" in (tmp_path / f"{each}.svg").read_text("utf-8") for each in ("prml", "nndl")] == [
        False,
        True,
    ]
    assert (tmp_path / "nndl.csv").read_bytes() == (tmp_path / "prml.csv").read_bytes()


@pytest.mark.slow
def test_no_page_shows_an_nndl_reader_prml_s_letters(open_app):
    app, found = open_app(sine(), letters="nndl"), set()
    for view in VIEWS.values():
        for page in view.pages:
            app.state.options = app.state.options.showing(view.name, page.name)
            app.state.look()
            found |= set(filter(PRML_LETTERS.search, texts(app.settle().window)))
    # Both books call a Hopfield network's energy E, and one of its patterns is a picture of that letter.
    assert found == {"E = −17.68", "The letter E"}
