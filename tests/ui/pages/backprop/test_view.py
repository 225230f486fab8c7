"""The Backprop view in a real window, with real keys and clicks."""

import unicodedata

import numpy as np
import pytest
from cases import accuracy, make_project
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QLineEdit

from playground.course.lessons import lesson
from playground.data.dataset import Data, Point
from playground.data.sources import Bundled, Listed
from playground.data.tables.reading import read_text
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.project import Project
from playground.topics.backprop.stops import Phase, Stop
from playground.ui.pages.backprop.example_dialog import ExampleDialog

Key, LEFT_BUTTON = Qt.Key, Qt.MouseButton.LeftButton


def press(app, key, times=1):
    for _ in range(times):
        app.qtbot.keyClick(app.window.focusWidget() or app.window, key)
    app.settle()


def walk(app):
    return app.state.frame.walk


def numbers(app):
    document = QTextDocument()
    document.setHtml(app.view("backprop").reading.working.numbers.text())
    return unicodedata.normalize("NFKC", document.toPlainText()).replace("\u2060", "").replace("−", "-")


def read_to_the_end(app):
    texts = [numbers(app)]
    for index in range(walk(app).index + 1, len(walk(app).stops)):
        press(app, Key.Key_Right)
        assert walk(app).index == index
        texts.append(numbers(app))
    return texts


def results(texts):
    """The last side of each row, by the row's name; a later row hides an earlier one."""
    rows = [line.replace("←", "=").split(" = ") for text in texts for line in text.splitlines()]
    return {sides[0].strip(): sides[-1].split()[0] for sides in rows if len(sides) > 1}


def assert_printed(shown, printed):
    for name, text in printed.items():
        assert f"{float(shown[name]):.{len(text.partition('.')[2])}f}" == text, name


def open_lesson(open_app, name):
    chosen = lesson(name)
    return open_app(Project.start(chosen.experiment), view="backprop", digits=chosen.digits)


def test_mazurs_example_comes_out_to_its_printed_digits(open_app):
    app = open_lesson(open_app, "backprop-mazur")
    before = app.project
    texts = read_to_the_end(app)
    assert_printed(results(texts[:-1]), {"y1": "0.75136507", "y2": "0.772928465", "E": "0.298371109"})
    printed = {
        "w11(1)": "0.149780716", "w12(1)": "0.19956143", "w21(1)": "0.24975114", "w22(1)": "0.29950229",
        "w11(2)": "0.35891648", "w12(2)": "0.408666186", "w21(2)": "0.51130127", "w22(2)": "0.561370121",
        "b1(1)": "0.35", "b2(2)": "0.60", "E": "0.291027774",
    }  # fmt: skip
    assert_printed(results(texts), printed)
    assert app.project is before

    app.click("Apply update")
    assert walk(app).index == 0
    press(app, Key.Key_Right, 5)
    assert results([numbers(app)]) == {"E": "0.291027774"}


@pytest.mark.slow
def test_the_classroom_example_comes_out_to_its_printed_digits_both_ways(open_app):
    app = open_lesson(open_app, "backprop-classroom")
    before, weights = app.project, app.project.weights.copy()
    texts = read_to_the_end(app)
    printed = {
        "y": "0.473889", "δ1(2)": "-0.131169", "δ1(1)": "0.008725", "δ2(1)": "0.006542",
        "w11(2)": "-0.260829", "w12(2)": "-0.138025", "b1(2)": "0.218052",
    }  # fmt: skip
    assert_printed(results(texts), printed)
    for text in reversed(texts):
        assert numbers(app) == text
        press(app, Key.Key_Left)
    assert walk(app).index == 0
    assert app.project is before
    np.testing.assert_array_equal(app.project.weights, weights)


def test_strides_keep_the_place_and_the_timeline_drags(open_app):
    app = open_app(make_project(), view="backprop")
    view, timeline = app.view("backprop").reading, app.view("backprop").reading.bar.timeline
    wanted = Stop(Phase.GRADIENT, 2, 0)
    app.qtbot.mousePress(timeline, LEFT_BUTTON, pos=timeline.position_of(2).toPoint())
    assert walk(app.settle()).index == 2
    place = timeline.position_of(walk(app).stops.index(wanted)).toPoint()
    app.qtbot.mouseMove(timeline, place)
    app.qtbot.mouseRelease(timeline, LEFT_BUTTON, pos=place)
    assert walk(app.settle()).stop == wanted

    app.choose("Step size", "by layer")
    assert walk(app.settle()).stop == Stop(Phase.GRADIENT, 2)
    app.choose("Step size", "by weight")
    assert wanted.covers(walk(app.settle()).stop)
    assert len(walk(app).links) == 1
    assert view.working.check.isVisible()
    assert "agree" in view.working.verdict.text()


def test_clicking_a_unit_goes_to_its_step_and_then_to_its_delta(open_app):
    app = open_app(make_project(), view="backprop")
    graph = app.figure("Network")
    for phase in (Phase.FORWARD, Phase.BACKWARD):
        app.click(graph, graph.places.boxes[2, 1].center().toPoint())
        assert walk(app).stop == Stop(phase, 2, 1)


def test_an_example_is_picked_in_the_plot_or_the_list(open_app):
    app = open_app(make_project(), view="backprop")
    inputs = app.project.dataset.examples.inputs
    app.click(app.figure("Example").canvas.viewport(), app.figure("Example").pixel_of(*inputs[3]).toPoint())
    assert (walk(app).row, app.control("Example").currentIndex()) == (3, 3)
    assert f"x1 = {inputs[3, 0]:.3f}" in numbers(app)
    app.choose("Example", app.control("Example").itemText(5))
    assert f"x1 = {inputs[5, 0]:.3f}" in numbers(app.settle())


def type_example(app, *texts):
    dialogs = [dialog for dialog in app.window.findChildren(ExampleDialog) if dialog.isVisible()]
    if not dialogs:
        app.click("Type inputs and targets…")
        return type_example(app, *texts)
    fields = [field for field in dialogs[0].fields.values() if isinstance(field, QLineEdit)]
    for field, text in zip(fields, texts, strict=True):
        field.selectAll()
        app.qtbot.keyClicks(field, text)
    app.click("Step through it")
    return dialogs[0]


def test_a_typed_example_is_used_unless_it_is_bad_or_huge(open_app):
    app = open_app(make_project(head="one-output"), view="backprop")
    for bad in ("one", "nan", "1e999"):
        assert "not a number" in type_example(app, bad, "1", "1").problem.text()
        assert walk(app).row == 0
    type_example(app, "0.5", "-2", "3")
    assert app.state.options.example == Point((0.5, -2), (3,))
    text = numbers(app)
    assert text.split() == ["x1", "=", "0.5,", "x2", "=", "-2,", "t", "=", "3"]
    for huge in (("1e300", "1", "1"), ("1", "1", "1e300")):
        type_example(app, *huge)
        assert "too large" in app.workspace.notice.text.text()
        assert app.workspace.view is app.view("backprop")
        assert numbers(app) == text


def test_digits_and_letters(open_app):
    app = open_lesson(open_app, "backprop-classroom")
    press(app, Key.Key_Right)
    assert results([numbers(app)]) == {"a1(1)": "-0.7", "z1(1)": "0.331812"}
    app.choose("Digits", "2 decimals")
    app.choose_book("NNDL")
    assert results([numbers(app.settle())]) == {"z1(1)": "-0.7", "a1(1)": "0.33"}
    assert app.view("backprop").reading.working.symbols.latex.startswith("z_{1}")


@pytest.mark.slow
def test_a_penguin_from_input_to_update(open_app):
    experiment = Experiment(Data(Bundled("penguins"), standardize=True), Architecture(hidden=(Dense(3),)))
    project = Project.start(experiment).train(20)
    assert accuracy(project) >= 0.95
    app = open_app(project, view="backprop", example=200, digits=6)
    texts = read_to_the_end(app)
    assert all(name in texts[0] for name in project.dataset.input_names + project.dataset.output_names)
    outputs = [float(results(texts)[f"y{number}"]) for number in (1, 2, 3)]
    assert outputs == pytest.approx(project.predict(project.dataset.examples.inputs[[200]])[0], abs=1e-6)
    assert not any("✗" in text for text in texts)
    assert "it fell" in texts[-1]
    promised = walk(app).trace.error_after
    app.click("Apply update")
    assert walk(app).trace.error == promised


@pytest.mark.slow
def test_a_large_network_steps_through_every_phase(open_app):
    inputs = np.random.default_rng(0).normal(size=(10, 64))
    rows = [tuple(map(tuple, part.tolist())) for part in (inputs, np.eye(10))]
    architecture = Architecture(hidden=(Dense(128, "relu"), Dense(128)))
    project = Project.start(Experiment(Data(Listed(*rows, "multiclass"), validation=0), architecture))
    app = open_app(project, view="backprop", stride="layer")
    texts = read_to_the_end(app)
    assert "x64 = " in texts[0]
    assert "88 more" in texts[1]
    assert not any("✗" in text for text in texts)
    app.choose("Step size", "by weight")
    app.settle().workspace.setFocus()
    press(app, Key.Key_Left)
    assert (walk(app).stop.phase, len(walk(app).links)) == (Phase.UPDATE, 1)


def test_column_names_stay_text(open_app):
    lines = [f"{n % 5 / 2},{n * n % 7},{('<i>a', '{b}&amp;')[n % 2] if n % 3 else '<br>'}" for n in range(30)]
    table = read_text("\n".join(["<b>x,pH,class", *lines]), "marks").table
    project = Project.start(Experiment(Data(table, standardize=True), Architecture(hidden=())))
    app = open_app(project, view="backprop", stride="weight")
    assert all(name in numbers(app) for name in ("<b>x", "pH", "<i>a", "{b}&amp;", "<br>"))
    press(app, Key.Key_Right, 9)
    title = app.view("backprop").reading.working.title
    assert "<b>x" in title.text()
    assert title.textFormat() == Qt.TextFormat.PlainText
