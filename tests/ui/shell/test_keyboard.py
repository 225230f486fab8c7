"""The window without a mouse."""

import pytest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox

from playground.course.books import whole_course
from playground.course.lessons import lesson, lessons
from playground.network.links import Link
from playground.project import Project
from playground.ui.pages.hessian.options import HessianOptions
from playground.ui.shell.course.search import best_of, search


def tab_to(app, widget):
    """Gives the stops on the way."""
    stops = []
    while not stops or stops[-1] is not widget:
        app.window.focusNextPrevChild(True)
        assert QApplication.focusWidget() not in stops
        stops.append(QApplication.focusWidget())
    app.settle()
    return stops


@pytest.mark.slow
def test_tab_reaches_every_control_in_the_order_of_the_layout_and_escape_gives_space_back(app):
    app.state.lessons.open(lesson("xor-step-or-tanh"))
    stops = tab_to(app.settle(), app.workspace)
    controls = [each for kind in (QAbstractButton, QComboBox) for each in app.workspace.findChildren(kind)]
    assert {each for each in controls if each.isVisible() and each.isEnabled()} <= set(stops)
    made_late = [
        app.control("Step units"),
        app.control("Back to the lesson"),
        app.control("Add a unit to layer 1"),
        app.control("Output function"),
    ]
    assert [each for each in stops if each in made_late] == made_late
    app.press("Tab", "Tab", "Shift+Backtab")
    assert app.control("New weights").hasFocus()
    app.press("Escape", "Space")
    assert app.state.playing


@pytest.mark.slow
def test_the_arrows_point_into_figures_and_keys_click_there(open_app):
    app = open_app(Project.start(lesson("exact-hessian").opening))
    graph, first = app.figure("Network"), Link(1, 0, 0, 0)
    tab_to(app, graph.key_pointer)
    assert "The arrow keys move this pointer, and Enter clicks." in app.labels()
    app.press("Shift+Left", "Right")
    assert graph.pointed == first
    app.press("F2")
    app.type("0.75")
    assert (app.project.weight(first), graph.key_pointer.hasFocus()) == (0.75, True)
    app.press("Shift+F10")
    app.pick("Freeze the weight")
    assert app.project.weights.size == 1

    app.press("Ctrl+Z", "Ctrl+8")
    plot = app.figure("Eigenvalues")
    tab_to(app, plot.key_pointer)
    for keys, number in (("Shift+Left", 0), ("Right", 1)):
        app.press(keys, "Return")
        assert app.state.options[HessianOptions].eigenvalue == number

    app.press("Ctrl+7")
    before = app.project.weights
    tab_to(app, app.figure("Surface").key_pointer)
    app.press("Shift+Up", "Return")
    assert app.project.weights != pytest.approx(before)


@pytest.mark.slow
def test_a_resting_mouse_gives_way_to_the_keyboards_pointer(app):
    card = app.card("Prediction")
    app.hover(app.figure("Prediction").canvas.viewport())
    tab_to(app, app.figure("Prediction").key_pointer)
    app.press("Ctrl+.")
    assert card.caption.full_text == "The arrow keys move this pointer, and Enter clicks."


@pytest.mark.slow
def test_typing_a_title_chooses_its_lesson():
    for each in lessons():
        assert best_of(search(each.title, whole_course("PRML")), each.title).lesson is each
