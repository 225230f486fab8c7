"""Whatever a page has trained comes back from the saved project. The pages that train are found by trying."""

from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np
import pytest

from playground.course.own_lessons import own_lesson, typed
from playground.data.dataset import Data, Dataset
from playground.data.generators import Generated
from playground.data.tables.reading import read_text
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.project import Project
from playground.topics.compare.studies import study_of
from playground.topics.retraining import with_penalties, with_training
from playground.training import run, stack
from playground.training.optimizers.table import Training
from playground.ui.base.language import CHINESE, speak
from playground.ui.pages import VIEWS
from playground.ui.pages.compare.analyses import UNASKED, unasked_in
from playground.ui.runtime import analysis
from playground.ui.runtime.analysis import complete, stored_runs
from playground.ui.runtime.document import Document
from playground.ui.runtime.frame import compose
from playground.ui.runtime.options import read_options
from playground.ui.shell.author.capture import captured
from playground.ui.shell.author.sight import sight_of
from playground.ui.shell.files.saved_view import open_document, save_document

# These make the work short, and every long job wait for its button. A page that is not named keeps its own.
_OPTIONS = {
    "compare": {"by_itself": True, "what_if": {"seeds": 2, "epochs": 4}},
    "activations": {"chosen": ["tanh", "relu"], "epochs": 3},
    "regularize": {
        "sweeps": {"units": (1, 2), "starts": 3, "epochs": 3},
        "stopping": {"epochs": 30, "decay": (0.1, 1.0)},
        "priors": {"topic": "rescaling", "strength": 0.1},
        "invariance": {"topic": "tikhonov", "epochs": 3, "allowance": 0.0},
    },
    "bayes": {"comparison": {"smallest": 1, "largest": 2, "starts": 2}},
}
_BUTTONS = ("Start", "Train them", "Run", "Train to the mode")
# Only the command line asks for this one, and it saves no project.
_NOT_IN_THE_WINDOW = {"evidence_by_input"}
# Its button trains the user's own network, which leaves no study.
_TRAINS_THE_PROJECT = {"posterior"}
_PAGES = [(view.name, page.name) for view in VIEWS.values() for page in view.pages]


def _project(source, head=None):
    layers, training = Architecture(hidden=(Dense(2),)), Training("adam", 0.02)
    return Project.start(Experiment(Data(source), layers, head, training=training)).train(5)


def _table():
    rows = np.random.default_rng(0).normal(size=(30, 2))
    text = "x,y\n" + "".join(f"{x:.3f},{np.sin(x) + 0.1 * e:.3f}\n" for x, e in rows)
    return read_text(text, "own.csv").table


_PROJECTS = {
    "classes": lambda: _project(Generated("circle", 40, 0.1)),
    "table": lambda: _project(_table()),
    "mixture": lambda: _project(Generated("arm", 40, 0.05), "mixture"),
}


class Trained(Exception):
    pass


@contextmanager
def training_forbidden():
    """All training goes through these two functions."""

    def refuse(*_, **__):
        raise Trained

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "train", refuse)
        patch.setattr(stack, "train", refuse)
        yield


def _ways_to_show(view, page, project):
    """The page's options as they are, and as each of its figures needs them."""
    options, widget = read_options(_OPTIONS).showing(view, page), VIEWS[view].page_named(page).load()
    ways = [options, *(widget.options_for(figure, options, project) for figure in widget.named_figures)]
    return [each for number, each in enumerate(ways) if each not in ways[:number]]


def _analyses_that_train(document, options):
    frame, found = compose(document, options), set()
    with training_forbidden():
        for each in options.page.load().analyses:
            try:
                with suppress(Refusal):
                    frame = complete(frame, [each])
            except Trained:
                found.add(each.name)
    return found - _NOT_IN_THE_WINDOW


def _press_start(app):
    for name in _BUTTONS:
        try:
            button = app.control(name)
        except AssertionError:
            continue
        if button.isEnabled():
            app.click(button)


def _shown(app):
    figures = [card.figure for card in app.workspace.view.cards if card.isVisible()]
    return [each.message or (each.title, each.subtitle, each.numbers()) for each in figures]


@pytest.mark.slow
@pytest.mark.parametrize(("view", "page"), _PAGES)
def test_what_a_page_has_trained_comes_back_without_training(open_app, tmp_path, monkeypatch, view, page):
    monkeypatch.setattr(analysis, "LONGEST_UNASKED_SECONDS", 0.0)
    for make in _PROJECTS.values():
        project, tried = make(), []
        for options in _ways_to_show(view, page, project):
            names = _analyses_that_train(Document(project), options)
            if not (names or page in _TRAINS_THE_PROJECT) or names in tried:
                continue
            tried.append(names)
            app = open_app()
            app.state.open_document(Document(project), options)
            _press_start(app.settle())
            assert names <= app.state.frame.document.work.studies.keys()
            before = _shown(app)
            save_document(app.state.frame.document, app.state.options, tmp_path / "saved.nnp")
            step = captured(sight_of(app.window, [app.workspace.parts[0].name]))
            app.window.hide()

            again = open_app()
            with training_forbidden():
                again.state.open_document(*open_document(tmp_path / "saved.nnp"))
                np.testing.assert_equal(_shown(again.settle()), before)
            results = again.state.frame.results
            assert all(results[name].is_complete and results[name].value for name in names)
            assert not again.state.has_unsaved_work
            again.window.hide()

            student = open_app()
            with training_forbidden():
                student.window.student.start(own_lesson(typed("Week 1"), [step]))
                results = student.settle().state.frame.results
            assert all(results[name].is_complete and results[name].value for name in names)
            student.window.hide()


@pytest.mark.slow
def test_the_search_finds_the_race_of_optimizers_and_not_the_hessian():
    project = _PROJECTS["classes"]()

    def found(view, page):
        ways = _ways_to_show(view, page, project)
        return {name for each in ways for name in _analyses_that_train(Document(project), each)}

    assert found("surface", "surface") == {"race"}
    assert found("hessian", "spectrum") == set()


def _racing(project, **changes):
    race = {"kind": "weight", "race_start": project.weights.tolist(), "racers": ["cg"]}
    return read_options({"view": "surface", "surface": race | changes})


@pytest.mark.slow
def test_a_saved_race_serves_only_the_request_that_made_it(open_app):
    project = _PROJECTS["classes"]()
    app = open_app()
    app.state.open_document(Document(project), _racing(project))
    work = app.settle().state.frame.document.work

    def trains(other, **changes):
        return bool(_analyses_that_train(Document(other, work=work), _racing(project, **changes)))

    assert not trains(project)
    assert not trains(project.train(1))
    assert trains(project, racers=["bfgs"])
    assert trains(project, race_start=project.initial_weights.tolist())
    assert trains(with_training(project, rate=0.5))
    assert trains(with_penalties(project, l2=0.1))
    assert trains(_project(Generated("circle", 40, 0.2)))
    # The settings are the same, but the examples are others, as if another NumPy had drawn them.
    sample = project.dataset.sample
    drawn = Dataset(project.experiment.data, sample._replace(inputs=sample.inputs + 0.1))
    assert trains(Project.start(project.experiment, drawn))
    # A file may hold any networks under the right digest.
    study = work.studies["race"]
    wider = Project.start(Experiment(project.experiment.data, Architecture(hidden=(Dense(3),))))
    (kept,) = study.runs
    foreign = replace(kept, seeds=(replace(kept.seeds[0], project=wider),))
    work.studies = {"race": study._replace(runs=(foreign,))}
    assert trains(project)


def test_a_result_that_two_documents_share_is_saved_with_both(open_app):
    app = open_app(_PROJECTS["classes"](), parts=read_options(_OPTIONS).parts)
    options = app.state.options.showing("activations", "race")
    frames = [compose(Document(app.project), options) for _ in range(2)]
    analyst, race = app.state.analyst, options.page.load().analyses[0]
    app.state.open_document(frames[0].document, options)
    app.settle()
    analyst.attend(frames[1], is_playing=False)
    assert not analyst.busy
    assert all(stored_runs(each, race.name, race.plan(each)) for each in frames)


def test_a_saved_what_if_is_found_and_named_anew_in_another_language():
    asked = {"by_itself": True, "what_if": {"vary": "batch", "values": "5, 0", "seeds": 1, "epochs": 2}}
    document, options = Document(_PROJECTS["classes"]()), read_options({"view": "compare", "compare": asked})

    def answered():
        return complete(compose(document, options), options.page.load().analyses)

    english = unasked_in(frame := answered()).finished
    document.work.add_study(UNASKED.name, study_of(UNASKED.plan(frame), english), was_asked_for=False)
    speak(CHINESE)
    with training_forbidden():
        chinese = unasked_in(answered()).finished
    assert [each.seeds for each in chinese] == [each.seeds for each in english]
    assert [each.name for each in chinese] != [each.name for each in english]
