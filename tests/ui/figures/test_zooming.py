"""Zooming, panning, proportions, and cards that fill the window."""

import numpy as np
import pytest
from analysis_views import scroll
from driver import LEFT
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from playground.course.lessons import lesson
from playground.project import Project
from playground.ui.figures.heat_map import HeatMap
from playground.ui.figures.points import map_proportions
from playground.ui.shell.export.sheet import Sheet
from playground.ui.shell.export.words import PAPER


def lengths(plot):
    return np.ptp(plot.shown_ranges, axis=1)


def assert_one_scale(plot):
    across, up = lengths(plot) / (plot.box.width(), plot.box.height())
    assert across == pytest.approx(up, rel=0.01)


def test_a_map_zooms_at_the_pointer_is_computed_anew_and_stays_round(app):
    plot = app.figure("Prediction")
    canvas, usual, pixel = plot.canvas.viewport(), plot.shown_ranges, plot.pixel_of(0.4, -0.3)
    assert_one_scale(plot)
    scroll(app, canvas, pixel, -3)
    assert not plot.is_zoomed
    scroll(app, canvas, pixel, 5)
    app.step_epochs(2)
    assert lengths(plot) == pytest.approx(np.ptp(usual, axis=1) * 0.8**5)
    assert (plot.pixel_of(0.4, -0.3) - pixel).manhattanLength() < 6
    assert_one_scale(plot)
    before = np.array(plot.shown_ranges)
    app.drag(canvas, pixel, pixel + QPointF(30, 0))
    assert plot.shown_ranges[0] == pytest.approx(before[0] - 30 * lengths(plot)[0] / plot.box.width())
    (left, _), (_, top) = plot.shown_ranges
    assert plot.scene.outputs[0, -1, 0] == pytest.approx(app.project.predict([[left, top]]).item())
    app.double_click(canvas, pixel)
    assert (plot.shown_ranges, plot.reset_button.isVisible()) == (usual, False)
    with Sheet(type(plot), app.state.frame) as sheet:
        assert_one_scale(sheet.figure)

    scroll(app, canvas, pixel, 5)
    app.click("Add or remove points")
    app.drag(canvas, pixel, pixel + QPointF(30, 0))
    assert not app.project.experiment.data.added
    app.click(canvas, plot.pixel_of(*np.mean(plot.shown_ranges, axis=1)))
    data = app.project.experiment.data
    assert (len(data.added) + len(data.removed), plot.is_zoomed) == (1, True)
    app.choose_data("iris")
    assert not plot.is_zoomed


def test_the_errors_pan_with_shift_and_by_keys_while_a_drag_still_scrubs(open_app):
    app = open_app(Project.start(lesson("early-stopping").opening).train(100))
    plot = app.figure("Error")
    canvas, usual = plot.canvas.viewport(), plot.shown_ranges
    scroll(app, canvas, QPointF(plot.zoom_area.center().x(), plot.zoom_area.bottom() + 10), 3)
    assert plot.chosen_ranges[1] is None
    left, window = plot.shown_ranges[0][0], app.window.windowHandle()
    start, shift = canvas.mapTo(app.window, canvas.rect().center()), Qt.KeyboardModifier.ShiftModifier
    QTest.mousePress(window, LEFT, shift, start)
    QTest.mouseMove(window, start + QPoint(30, 0))
    QTest.mouseRelease(window, LEFT, shift, start + QPoint(30, 0))
    assert (plot.shown_ranges[0][0] < left, app.settle().project.epoch) == (True, 100)
    app.click(canvas, plot.pixel_of(50, np.mean(usual[1])))
    assert app.project.epoch == 50
    app.click("Reset zoom")
    plot.key_pointer.setFocus()
    app.press("+", "+")
    left = plot.shown_ranges[0][0]
    app.press("Ctrl+Right")
    assert plot.shown_ranges[0][0] == pytest.approx(left + 0.15 * lengths(plot)[0])
    for _ in range(6):
        scroll(app, canvas, plot.zoom_area.center(), 10)
    assert lengths(plot) == pytest.approx(1e-4 * np.ptp(usual, axis=1))
    app.press("0")
    assert plot.shown_ranges == usual
    app.press("+")
    app.click("Log")
    assert not plot.is_zoomed


def test_columns_of_unlike_ranges_fill_the_card(app):
    made = app.project
    app.choose_data("iris")
    unit = np.array([0.0, 1.0])
    assert [map_proportions(app.project, unit, size * unit) for size in (1.2, 2)] == ["framed", "free"]
    assert map_proportions(made, unit, 2 * unit) == "framed"


def test_a_hidden_unit_is_lit_in_both_pictures(open_app):
    app = open_app(show_units=True)
    plot, graph = app.figure("Prediction"), app.figure("Network")
    lines = [mark for name, mark in plot.marks.items() if name.startswith("unit line")]
    assert len({(line.color.name(), line.kind) for line in lines}) == len(lines) == 4
    app.hover(graph, app.place_of((1, 2)))
    assert [plot.marks[f"unit line {n}"].color.alpha() == 255 for n in range(4)] == [0, 0, 1, 0]
    places = (QPointF(*place) for place in lines[1].points.T[5:] if np.isfinite(place).all())
    free = next(place for place in places if plot.row_at(place, 10) is None)
    app.hover(plot.canvas.viewport(), plot.pixel_of(*free.toTuple()))
    assert graph.pointed == (1, 1)


@pytest.mark.slow
def test_a_card_fills_the_window_stays_live_and_comes_back(app):
    card, cards = app.card("Error"), app.train.cards
    places = [each.geometry() for each in cards]
    app.click(card.maximizer.button)
    assert card.size() == app.train.size()
    app.step_epochs(2)
    assert card.figure.history.records[-1].epoch == 2
    for _ in range(40):
        app.window.focusNextPrevChild(True)
        focused = QApplication.focusWidget()
        assert card.isAncestorOf(focused) or not app.train.isAncestorOf(focused)
    app.press("Escape")
    assert [each.geometry() for each in cards] == places
    card.maximizer.button.setFocus()
    app.press("Space")
    assert (card.maximizer.is_maximized, card.maximizer.button.hasFocus()) == (True, True)
    app.go_to("Backprop")
    app.wait(lambda: not card.maximizer.is_maximized)
    app.click(app.card("Network").maximizer.button)
    app.press("Right")
    assert app.state.frame.walk.index == 1
    app.press("Escape")
    app.click(app.card("Example").maximizer.button)
    app.click("Practice")
    app.wait(lambda: app.workspace.view.reading.side.example.parent() is app.workspace.view.reading.side)
    assert app.workspace.view.reading.side.example.isHidden()
    app.click("Practice")
    app.go_to("Gradients")
    app.click(app.card("Error").maximizer.button)  # This card stands beside the view's pages.
    assert app.card("Error").width() == app.workspace.view.width()
    app.go_to("Train")
    assert [each.geometry() for each in cards] == places


def test_a_zoomed_heat_map_names_the_cells_that_it_shows(qapp):
    cells = HeatMap(PAPER)
    cells.show_cells(np.zeros((1, 50)), 1.0)
    cells.name_cells([f"p({number})" for number in range(1, 51)], ["x"])
    cells.choose_ranges((11.5, 14.5), None)
    assert [text for _, text in cells.x_axis._tickLevels[0]] == ["p(13)", "p(14)", "p(15)"]
