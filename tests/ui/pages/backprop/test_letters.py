"""With NNDL's letters the target is y and the output ŷ, at every stop and on every sheet."""

import re
import unicodedata

import pytest
from cases import make_project
from PySide6.QtCore import QPointF
from shown_words import texts
from step_cases import penalized_project
from step_rows import explanations, readable

from playground.course.lessons import lesson
from playground.course.practice.exercises import KINDS, experiment_of
from playground.course.practice.quiz import Quiz
from playground.course.practice.record import OPERANDS_HINT, Exercise, Practice
from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.data.tables.reading import read_table
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.progress import unobserved
from playground.project import Project
from playground.topics.backprop.stops import Stop
from playground.topics.backprop.walk import stops_of, trace_example, walk_to
from playground.ui.pages.backprop.graph import BackpropGraph
from playground.ui.pages.backprop.practice.wording import explain_question
from playground.ui.panels.own_figures import OwnFolded
from playground.ui.runtime.options import Options
from playground.ui.shell.export.exercise import question_sheet, solution_sheet
from playground.ui.shell.export.sheet import Sheet
from playground.ui.shell.export.solution import markdown

NNDL = Options(letters="nndl")
# A t that is no part of a word or of a LaTeX command. In Ω_t and λ_t it stands for "tangent".
_LONE_T = re.compile(r"(?<![A-Za-z’\\])t(?![A-Za-z])")
_TANGENT = re.compile(r"(Ω|λ|\\Omega|\\lambda) ?_?\{?t")


def generated(name, head=None):
    data = Data(Generated(name, 12), standardize=True)
    return Project.start(Experiment(data, Architecture(hidden=(Dense(2),)), head, head_components=2))


PROJECTS = {
    "curve": lambda: generated("sine"),
    "map": lambda: generated("saddle"),
    "two-classes": lambda: generated("moons"),
    "many-classes": lambda: generated("blobs"),
    "labels": lambda: generated("labels"),
    "listed-targets": lambda: make_project(head="many-outputs"),
    "mixture": lambda: generated("inverse", "mixture"),
    "mixture-of-two-targets": lambda: make_project(head="many-outputs").with_head("mixture", 2),
    "penalties": lambda: penalized_project("saddle"),
    "recurrent": lambda: Project.start(lesson("recurrent-memory").variants[0].experiment),
}


def words_of(explanation):
    yield from (explanation.title, explanation.sentence, explanation.symbols, explanation.note)
    for row in explanation.rows:
        yield from (readable(row.math.html), row.math.latex, row.remark)


def with_t(shown):
    return {text for text in shown if _LONE_T.search(_TANGENT.sub("", text))}


def drawn(figure, frame):
    with Sheet(figure, frame) as sheet:
        return [unicodedata.normalize("NFC", t) for t in re.findall(r">([^<]+)</text>", sheet.svg().decode())]


@pytest.mark.parametrize("name", PROJECTS)
@pytest.mark.slow
def test_no_stop_calls_the_target_t(name):
    project = PROJECTS[name]()
    assert not with_t(text for each in explanations(project, letters="nndl") for text in words_of(each))
    assert with_t(text for each in explanations(project, strides=("layer",)) for text in words_of(each))


def test_an_output_in_the_tables_units_is_not_called_y():
    remarks = {row.remark for each in explanations(generated("sine"), letters="nndl") for row in each.rows}
    assert {r.partition(" = ")[0] for r in remarks if "table’s units" in r} == {"in the table’s units, ŷ"}


@pytest.mark.parametrize("kind", KINDS)
def test_neither_practice_nor_the_sheets_call_the_target_t(kind):
    exercise = Exercise(kind, "large", 3)
    trace, row = trace_example(Project.start(experiment_of(exercise)), 0)
    shown = []
    for stop in stops_of(trace.project, "weight"):
        walk, practice = walk_to(trace, row, "weight", stop), Practice(True)
        for _ in range(OPERANDS_HINT + 1):
            if (quiz := Quiz.at(walk, practice, 4)).asked:
                shown += words_of(explain_question(quiz, NNDL, {}))
                practice = quiz.hinted()
    for sheet in (
        question_sheet(walk, NNDL, {}),
        solution_sheet(walk, NNDL, {}, exercise, unobserved),
    ):
        shown += markdown(sheet).decode().splitlines()
    assert any(r"\hat{y}" in text for text in shown)
    assert not with_t(shown)


def on_screen(app):
    """The view's text, its graph as the PDF sheets have it too, and what the example's plot gives."""
    view, plot = app.view("backprop").reading, app.view("backprop").reading.side.example.plot
    shown = [*texts(view, visible_only=True), *drawn(BackpropGraph, app.state.frame)]
    shown += [str(value) for _, values in app.figure("Network").numbers() for value in values]
    if plot.isVisible():
        x, y = plot.examples.places["training"][0]
        shown += [plot.read_out(QPointF(x, y)), plot.read_out(QPointF(x + 1e3, y))]
        shown += [heading for heading, _ in plot.numbers()]
    return shown


@pytest.mark.slow
def test_nothing_in_the_window_calls_the_target_t(open_app):
    app = open_app(PROJECTS["curve"](), view="backprop")
    assert with_t(on_screen(app))
    app.choose_book("NNDL")
    view = app.view("backprop").reading
    assert view.side.example.list.itemText(0).startswith("1: y = ")
    assert view.side.example.plot.y_axis.labelText == "y"
    assert "→ ŷ = " in view.side.example.plot.read_out(QPointF(1e3, 0))
    app.click(view.side.example.type_button)
    assert list(app.dialog.fields) == ["x", "y"]
    app.press("Escape")
    for name, make in PROJECTS.items():
        app.state.change(lambda _, make=make: make())
        for key in ("Home", "End"):
            app.settle().press(key)
            assert not with_t(on_screen(app)), name
    assert {"y", "ŷ"} & set(drawn(OwnFolded, app.state.frame)) == {"ŷ"}
    app.state.change(lambda _: PROJECTS["curve"]())
    app.press("Ctrl+1")
    assert {"t", "y"} & texts(app.train, visible_only=True) == {"y"}


def test_a_tables_own_t_stays(open_app, tmp_path):
    (path := tmp_path / "own.csv").write_text("x,t\n" + "".join(f"{n},{n * n / 7}\n" for n in range(12)))
    app = open_app(Project.start(Experiment(Data(read_table(path).table))), view="backprop", letters="nndl")
    assert app.control("Example").itemText(0).startswith("1: t = ")
    assert app.figure("Example").y_axis.labelText == "t"
    assert app.state.frame.walk.stop == Stop()
    assert "t" in [row.remark for row in next(explanations(app.project, letters="nndl")).rows]
