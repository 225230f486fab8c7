"""The reading as code, through real events."""

import numpy as np
import pytest
from file_dialogs import naming
from listing_runs import assert_close, gathered, run
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QToolTip
from shown_words import english_in_chinese
from step_cases import map_project

from playground.course.lessons import lesson
from playground.network.links import Link
from playground.project import Project
from playground.topics.backprop.stops import Phase, Stop
from playground.ui.base.language import CHINESE
from playground.ui.pages.backprop.code.syntax import wrapped
from playground.ui.pages.backprop.options import BackpropOptions

CODE = (BackpropOptions(page="code"),)


@pytest.fixture
def app(open_app):
    project = Project.start(lesson("backprop-classroom").opening)
    return open_app(project, (1366, 768), CODE, view="backprop", digits=6)


def page(app):
    return app.view("backprop").reading


def lit(app):
    return [app.state.frame.reading.lines[number].code for number in page(app).listing.lit]


def current(app):
    return app.state.frame.reading.lines[page(app).listing.current].code


def place_of(app, start, name, occurrence=0):
    """Of a name in the line that starts with these characters."""
    listing = page(app).listing
    row = next(row for row in listing.rows if row.entry.code.startswith(start))
    return [box.center() for word, _, box in listing.words_in(row) if word == name][occurrence]


def grids(app):
    """By name, the first grid of each value."""
    return {
        grid.value.name: grid for group in page(app).values.view.groups[::-1] for grid in group.grids[::-1]
    }


def is_seen(view, box):
    seen = view.visibleRegion().boundingRect()
    return seen.top() <= box.top() and box.bottom() <= seen.bottom() + 1 and box.right() <= view.width()


@pytest.mark.slow
def test_keys_and_clicks_move_the_light_and_the_values_are_the_classroom_s(app):
    app.press("Right")
    assert lit(app) == ["a1 = W1 @ x + b1", "z1 = 1 / (1 + np.exp(-a1))"]
    app.press("Down")
    assert (current(app), app.state.frame.walk.stop) == (lit(app)[1], Stop(Phase.FORWARD, 1))
    app.press("Down")
    assert (current(app), app.state.frame.walk.stop) == ("a2 = W2 @ z1 + b2", Stop(Phase.FORWARD, 2))
    app.press("Up")
    assert current(app) == "z1 = 1 / (1 + np.exp(-a1))"

    app.click(page(app).listing, place_of(app, "delta1", "W2"))
    assert lit(app) == ["delta1 = z1 * (1 - z1) * (W2.T @ delta2)"]
    assert {name: grid.texts for name, grid in grids(app).items()} == {
        "delta1": [["0.008725"], ["0.006542"]],
        "z1": [["0.331812"], ["0.524979"]],
        "W2": [["−0.3", "−0.2"]],
        "delta2": [["−0.131169"]],
    }
    app.hover(page(app).values.view, grids(app)["W2"].cell_box(0, 1).center())
    assert "W2[0, 1] = −0.2" in QToolTip.text()
    assert page(app).graph.spotlight == {Link(2, 0, 1, 1)}
    for occurrence, number in ((0, "−0.260829"), (1, "−0.3<")):
        app.hover(page(app).listing, place_of(app, "W2 = W2", "W2", occurrence))
        assert number in QToolTip.text()
    assert page(app).graph.spotlight is None

    app.choose("Digits", "4 decimals")
    app.choose_book("NNDL")
    assert lit(app) == ["delta1 = a1 * (1 - a1) * (W2.T @ delta2)"]
    assert app.control("Digits").hasFocus()
    app.choose_book("PRML")
    assert (app.state.options.letters, app.state.options.stop) == ("prml", Stop(Phase.BACKWARD, 1))


def test_switching_keeps_the_place_and_practice_hides_the_values(app):
    app.click("By neuron")
    app.press("Right", "Right")
    app.click("As code")
    app.press("Down")
    assert current(app) == "z1 = 1 / (1 + np.exp(-a1))"
    app.click("By neuron")
    app.press("Down")
    assert app.state.frame.walk.stop == Stop(Phase.FORWARD, 1, 1)

    app.click("As code")
    app.click("Practice")
    assert not page(app).values.view.isVisible()
    app.hover(page(app).listing, place_of(app, "z1", "z1"))
    assert QToolTip.text() == "activities"
    app.click("Practice by neuron")
    assert app.state.options.page.name == "neuron"


@pytest.mark.slow
def test_the_copied_and_the_saved_program_make_training_s_next_update(open_app, tmp_path):
    app = open_app(parts=CODE, view="backprop", on_batch=True, stop=Stop(Phase.FORWARD, 1))
    app.click(page(app).values.view, grids(app)["a1"].cell_box(0, 2).center())
    app.click("Next example")
    assert app.state.frame.walk.trace.column == 3
    app.click("Copy")
    text = QApplication.clipboard().text()
    found = gathered(app.state.frame.walk.trace, run(text, tmp_path)[0])
    assert_close(found, app.project.after_one_update().weights)
    QApplication.clipboard().clear()
    app.press("Ctrl+C")
    assert QApplication.clipboard().text() == text

    with naming(app, tmp_path / "saved"):
        app.click("Save…", settle=False)
    app.go_to("Train")
    with naming(app, tmp_path / "exported"):
        app.export("Worked solution", "Program in NumPy…")
    assert [(tmp_path / name).read_text("utf-8") for name in ("saved.py", "exported.py")] == [text, text]


@pytest.mark.usefixtures("chinese_font")
def test_the_lesson_s_listing_is_seen_whole_in_both_languages(app, tmp_path):
    def assert_whole():
        listing = page(app).listing
        assert listing.font_size >= 13
        assert [row.entry.code for row in listing.rows if not is_seen(listing, row.box)] == []

    app.state.lessons.open(lesson("backprop-in-numpy"))
    app.settle()
    assert_whole()
    app.window.set_language(CHINESE)
    app.state.look(letters="nndl")
    app.settle()
    assert_whole()
    assert english_in_chinese(app.window, app.project.dataset) == set()
    app.click("复制")
    assert "# (2, 4) 净输入" in QApplication.clipboard().text()
    assert run(QApplication.clipboard().text(), tmp_path)[0]["B"] == 4


def test_a_long_listing_scrolls_to_its_line_and_maps_are_read_under_the_pointer(open_app):
    project = map_project("two-convolutions")
    app = open_app(project, (1280, 720), CODE, view="backprop", on_batch=True, column=4)
    listing, values = page(app).listing, page(app).values.view
    for key in ("End", "Home", "Right"):
        app.press(key)
        assert is_seen(listing, listing.band_of(*listing.lit))
    app.hover(values, grids(app)["a1"].box.bottomRight() - QPointF(1, 1))
    name, number = QToolTip.text().partition(">")[2].partition("\n")[0].split(" = ")
    assert name == "a1[1, 4, 4, 4]"
    assert np.isclose(float(number.replace("−", "-")), app.state.frame.walk.trace.net_input((1, 49)))
    app.hover(listing, place_of(app, "a1", "convolve"))
    assert "def convolve(" in QToolTip.text()


@pytest.mark.parametrize("columns", [24, 31, 40])
def test_a_broken_line_loses_nothing(columns):
    code = "a4 = W4 @ z3.reshape(8, -1) + np.lib.stride_tricks.sliding_window_view(z2, 50) + b4"
    rows = [code[start:end] for start, end in wrapped(code, columns)]
    assert "".join(rows).replace(" ", "") == code.replace(" ", "")
    assert max(len(row) + 4 * bool(number) for number, row in enumerate(rows)) <= columns
