"""A textbook's exercise is typed through real events, and comes out to its printed digits."""

import pytest
from driver import RIGHT, weights_by_link
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QScrollArea
from step_rows import equations, explanations, value_of

from playground.course.lessons import lesson
from playground.course.worked_example import INPUTS, TARGETS, Cell, Grid
from playground.network import editing
from playground.network.links import BIAS, Link
from playground.project import Project
from playground.ui.base.language import CHINESE
from playground.ui.base.text import tr

W1, B1, W2 = Grid("weights", 1), Grid("biases", 1), Grid("weights", 2)
_KEYS = {"⏎": Qt.Key.Key_Return, "⇥": Qt.Key.Key_Tab, "⇤": Qt.Key.Key_Backtab, "↑": Qt.Key.Key_Up}
# Every key after Ctrl+Shift+N. ⇤F chooses "fixed biases" in the list before a layer's first cell.
MAZUR = "2-2-2⏎⏎.05⏎.1⏎⇤f⏎.15⏎.2⏎.25⏎.3⏎.35⏎.35⏎⇤f⏎.4⏎.45⏎.5⏎.55⏎.6⏎.6⏎.01⏎.99⏎⏎"
CLASSROOM = "3-2-1⏎.9⏎1⏎0⏎1⏎.2⏎.4⏎-.5⏎-.3⏎.1⏎.2⏎-.4⏎.2⏎-.3⏎-.2⏎.1⏎1⏎⏎"


def strike(app, keys):
    """Without waiting between the keys."""
    window = app._keyboard_window()
    for key in keys:
        QTest.keyClick(window, _KEYS[key]) if key in _KEYS else QTest.keyClicks(
            QApplication.focusWidget(), key
        )
    app.settle()


def paste(app, text):
    QApplication.clipboard().setText(text)
    app.press("Ctrl+V")


def current(app):
    return app.dialog.focusWidget().cell


def shown(app, grid):
    return [field.text() for cell, field in app.dialog.fields.items() if cell.grid == grid]


def assert_printed(project, printed):
    """Against the rows of the walk. The error after the update is E′."""
    results = {}
    for row in (row for each in explanations(project, strides=["node"]) for row in each.rows):
        for name, sides in equations(row):
            results[name + "′" * (name == "E" and name in results)] = value_of(sides[-1])
    for name, text in printed.items():
        name = name if "(" not in name else f"{name[:-3]}^({name[-3:]})"
        assert f"{results[name]:.{len(text.partition('.')[2])}f}" == text, name


@pytest.mark.slow
def test_mazurs_example_is_typed_and_corrected(open_app):
    app = open_app(size=(1280, 720))
    app.press("Alt+F")
    app.pick("&New", "&Worked example…")
    strike(app.settle(), MAZUR)
    assert (app.dialog, app.state.options.view, app.state.options.on_batch) == (None, "backprop", False)
    assert app.window.isWindowModified()
    printed = {
        "y1": "0.75136507", "y2": "0.772928465", "E": "0.298371109", "E′": "0.291027774",
        "w11(1)": "0.149780716", "w12(1)": "0.19956143", "w21(1)": "0.24975114", "w22(1)": "0.29950229",
        "w11(2)": "0.35891648", "w12(2)": "0.408666186", "w21(2)": "0.51130127", "w22(2)": "0.561370121",
    }  # fmt: skip
    assert_printed(app.state.frame.walk.trace.project, printed)

    app.press("Ctrl+.")
    trained = app.project
    app.press("Ctrl+Shift+E")
    assert (shown(app, W1), shown(app, B1)) == (["0.15", "0.2", "0.25", "0.3"], ["0.35", "0.35"])
    assert app.control("Biases of layer 2").currentText() == "fixed biases"
    app.click("x₂ → unit 1 of hidden layer 1")
    assert app.dialog.sketch.lit_units == [(0, 1), (1, 0)]
    strike(app, "1+sin(pi/4)⏎")
    assert shown(app, W1)[1] == "≈1.707"
    strike(app, "⇤")
    assert shown(app, W1)[1] == "1+sin(pi/4)"
    app.choose("Error", "squared error without ½")
    app.press("Ctrl+Return")
    assert weights_by_link(app.project) == weights_by_link(trained.rewound()) | {
        Link(1, 0, 0, 1): 1 + 0.5**0.5
    }
    assert app.project.objective.head.error_factor == 2
    app.press("Ctrl+Z")
    assert app.project is trained


@pytest.mark.slow
def test_the_classroom_example_survives_escape_and_a_cancelled_question(open_app):
    app = open_app(size=(1280, 720))
    app.press("Ctrl+.", "Ctrl+Shift+N")
    own = app.project
    strike(app, CLASSROOM[:-1])
    app.click("Empty the grids")
    assert shown(app, W1) == [""] * 6
    app.click("Bring the numbers back")
    app.press("Esc", "Ctrl+Shift+N", "Ctrl+Return")
    app.answer("Cancel")
    assert app.project is own
    app.press("Ctrl+Shift+N", "Ctrl+Return")
    app.answer("Don’t save")
    printed = {
        "y": "0.473889", "δ1(2)": "-0.131169", "δ1(1)": "0.008725", "δ2(1)": "0.006542",
        "w11(2)": "-0.260829", "w12(2)": "-0.138025", "b1(2)": "0.218052",
    }  # fmt: skip
    assert_printed(app.state.frame.walk.trace.project, printed)
    app.press("Ctrl+Shift+N")
    assert shown(app, W1) == [""] * 4


@pytest.mark.slow
def test_a_batch_is_pasted_and_every_mistake_is_named_where_it_is(open_app):
    app = open_app(size=(1280, 720))
    app.press("Ctrl+Shift+N")
    dialog = app.dialog
    strike(app, "2-9-2⏎")
    assert (dialog.problem.text(), dialog.focusWidget()) == (
        "A layer of a worked example has 1 to 8 units.",
        dialog.sizes,
    )
    strike(app, "2-3-2⏎0⏎")
    assert "must be above 0" in dialog.problem.text()
    strike(app, "1/4⇥c")
    app.choose("Examples", "2")
    app.choose("Output function", "linear")
    assert "Cross-entropy needs probabilities" in dialog.problem.text()
    app.choose("Output function", "softmax")
    app.choose("Activation of hidden layer 1", "tanh")
    app.choose("Biases of layer 2", "no biases")
    app.click("input 1 of example 1")
    strike(app, "1,5⏎")
    assert ("with a point" in dialog.problem.text(), current(app)) == (True, Cell(INPUTS, 0, 0))
    paste(app, "1\t−1\n0.5\t2\n")
    assert (current(app), dialog.problem.text()) == (Cell(W1, 0, 0), "")
    paste(app, "np.array([[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]])")
    assert (
        dialog.problem.text() == "The pasted matrix is 2 × 3, but this one is 3 × 2. Its transpose would fit."
    )
    assert shown(app, W1) == [""] * 6
    app.press("Ctrl+T")
    app.wait(lambda: not dialog.problem.text())
    assert shown(app, W1) == ["0.1", "0.4", "0.2", "0.5", "0.3", "0.6"]
    strike(app, "3*")
    paste(app, "(1+2)")
    app.press("Down", "Down", "Down")
    assert (shown(app, B1)[0], current(app)) == ("3*(1+2)", Cell(B1, 2, 0))
    app.press("Ctrl+Return")
    assert (dialog.problem.text().startswith("Type a number"), current(app)) == (True, Cell(B1, 1, 0))
    strike(app, "0⏎0⏎")
    QApplication.clipboard().setText(r"\begin{bmatrix} 1 & 2 & 3 \\ 4 & 5 & \frac{1}{8} \end{bmatrix}")
    field = dialog.fields[Cell(W2, 0, 0)]
    app.click(field, button=RIGHT)
    if not QApplication.activePopupWidget():  # Only some platforms turn a simulated click into this event.
        QApplication.sendEvent(
            field, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(), field.mapToGlobal(QPoint()))
        )
    app.pick("Paste a number or a matrix")
    paste(app, "[1 1; 0 1]")
    app.press("Return")
    assert ("add up to 1, not to 2" in dialog.problem.text(), current(app)) == (True, Cell(TARGETS, 0, 1))
    strike(app, "0")
    app.enter("Layer sizes", "1-1")
    app.enter("Layer sizes", "2-3-2", "Ctrl+Return")

    project, trace = app.project, app.state.frame.walk.trace
    assert (trace.batch.inputs.tolist(), trace.batch.targets.tolist()) == (
        [[1, -1], [0.5, 2]],
        [[1, 0], [0, 1]],
    )
    assert [project.weight(link) for link in (Link(1, 0, 0, 1), Link(1, 0, BIAS), Link(2, 1, 1, 2))] == [
        0.4,
        9,
        0.125,
    ]
    architecture = project.network.architecture
    assert (architecture.layer(1).activation, architecture.output_bias, trace.settings.rate) == (
        "tanh",
        False,
        0.25,
    )
    assert trace.new_weights.tolist() == project.train(1).weights.tolist()

    # A softmax over two classes has two targets.
    app.state.look(on_batch=False)
    app.settle().click("Type inputs and targets…")
    app.choose("t", "2")
    app.click("Step through it")
    assert app.state.options.example.targets == (0, 1)
    app.click("Type inputs and targets…")
    app.click("Edit all numbers…")
    assert shown(app, TARGETS) == ["1", "0", "0", "1"]


@pytest.mark.slow
def test_only_what_the_dialog_can_hold_is_corrected_in_it(open_app):
    app = open_app()
    assert not app.workspace.commands.correct.isEnabled()
    project = Project.start(lesson("backprop-mazur").opening)
    app.state.change(
        lambda _: project.edited(editing.set_frozen(project.network.architecture, Link(1, 0, 0), 1.0))
    )
    app.settle().press("Ctrl+Shift+E")
    assert (app.dialog, "cannot hold" in app.notice) == (None, True)


@pytest.mark.usefixtures("chinese_font")
@pytest.mark.slow
def test_the_dialog_fits_a_small_screen_and_scrolls_to_the_current_cell(open_app):
    app = open_app(size=(1280, 720), letters="nndl")
    app.window.set_language(CHINESE)
    app.settle().press("Ctrl+Shift+N")
    dialog = app.dialog
    (area,) = dialog.findChildren(QScrollArea)

    def is_in_sight(field):
        return area.rect().contains(field.rect().translated(field.mapTo(area, QPoint())))

    strike(app, "3-2-2")
    assert all(map(is_in_sight, dialog.findChildren(QLineEdit)[2:]))
    assert dialog.fields[Cell(TARGETS, 1, 0)].placeholderText() == "y₂"
    app.enter(tr("Layer sizes"), "8-8-8-8")
    app.press("Ctrl+Return")
    app.click(dialog.sizes)
    strike(app, "⇤⇤⇤⇤")
    assert current(app) == Cell(TARGETS, 7, 0)
    assert is_in_sight(dialog.focusWidget())
    assert (dialog.width() <= 1280, dialog.height() <= 680) == (True, True)
