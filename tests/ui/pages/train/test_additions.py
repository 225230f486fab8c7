"""Dropout, normalization and residual links in the Train view: their controls, drawing and obstacles."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from playground.course import books, lessons
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.network.links import SCALE, SHIFT, Link
from playground.project import Project
from playground.topics.fit.thinned import dropped_in_next_update
from playground.ui.pages.train import fading


def start(app, *hidden, **fields):
    architecture = Architecture(hidden=hidden, **fields)
    app.state.change(lambda _: Project.start(Experiment(architecture=architecture)))
    return app.settle()


def settings(app, name):
    return [getattr(layer, name) for layer in app.project.network.architecture.hidden]


def use_layer_menu(app, number, *path):
    app.click(f"Kind of layer {number}")
    app.pick(*path)
    app.settle()


def tab_to(app, name):
    control = app.control(name)
    for _ in range(120):
        if control.hasFocus():
            return
        app.press("Tab")
    raise AssertionError(f"Tab does not reach {name}")


def test_a_residual_link_says_why_it_does_not_fit_and_then_survives_resizing(app):
    use_layer_menu(app, 2, "Residual link")
    assert "layer 2 has 3 units, and the layer before it has 4" in app.notice
    app.click("Make them agree")
    app.click("Add a unit to layer 1")
    assert (settings(app, "size"), settings(app, "residual")) == ([5, 5], [0, 1])
    app.press("Ctrl+Z", "Ctrl+Z")
    assert (settings(app, "size"), settings(app, "residual")) == ([4, 3], [0, 0])


@pytest.mark.slow
def test_a_link_that_cannot_stay_is_reported_with_an_undo(app):
    start(app, Dense(2, residual=1))
    app.click("Add a unit to layer 1")
    assert "Residual links removed" in app.notice
    assert settings(app, "residual") == [0]
    app.click(app.workspace.notice.findChildren(type(app.workspace.notice.open_table))[1])
    assert (settings(app, "size"), settings(app, "residual")) == ([2], [1])


@pytest.mark.slow
def test_the_table_sets_one_layer_or_all_and_works_by_keyboard(app):
    use_layer_menu(app, 1, "All hidden layers", "Dropout", "0.2")
    assert settings(app, "dropout") == [0.2, 0.2]
    use_layer_menu(app, 1, "Show these in a table")
    app.enter(app.control("Dropout in layer 2").lineEdit(), "0.35")
    assert settings(app, "dropout") == [0.2, 0.35]
    assert app.control("Dropout in all hidden layers").currentText() == "mixed"
    app.enter(app.control("Dropout in layer 2").lineEdit(), "1")
    assert "between 0 and 0.9" in app.notice
    assert app.control("Dropout in layer 2").currentText() == "0.35"
    app.choose("Normalization of all hidden layers", "batch normalization")
    assert settings(app, "norm") == ["batch", "batch"]
    assert "whole network and the running statistics" in app.train.prediction.mode_note.text()
    tab_to(app, "Residual links around all hidden layers")
    app.press("Space")
    assert not app.control("Residual links around all hidden layers").isChecked()
    tab_to(app, "Make them agree")
    app.press("Space")
    assert settings(app, "residual") == [0, 1]
    assert app.control("Residual link into layer 2").isChecked()
    app.click("Close the table")
    assert app.train.additions.isHidden()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("remedy", "optimizer", "dropout"), [("Use Adam", "adam", 0.3), ("Switch dropout off", "bfgs", 0)]
)
def test_an_obstacle_is_told_at_once_and_on_play_with_its_remedies(app, remedy, optimizer, dropout):
    start(app, Dense(4, dropout=0.3))
    app.choose("Optimizer", "BFGS")
    assert "needs a fixed objective" in app.notice
    for way in ("Play", "One epoch"):
        app.click("Dismiss")
        app.click(way)
        app.wait(lambda: app.state.is_idle)  # Play learns of the obstacle only when its first epoch is due.
        assert "needs a fixed objective" in app.notice
        assert not app.state.playing
        assert app.project.epoch == 0
    app.click(remedy)
    app.step_epochs(1)
    assert (app.project.experiment.training.optimizer, settings(app, "dropout")) == (optimizer, [dropout])
    assert app.project.epoch == 1
    assert not app.notice


@pytest.mark.slow
def test_dropped_units_go_dark_and_playing_holds_each_mask(app, monkeypatch):
    graph = start(app, Dense(8, dropout=0.5)).train.graph

    def brightness():
        """Just below the middle of each unit, where no cross passes."""
        image, boxes = graph.grab().toImage(), [graph.places.boxes[1, n] for n in range(8)]
        points = [(round(box.center().x()), round(box.center().y() + box.height() / 5)) for box in boxes]
        return np.array([image.pixelColor(*point).lightness() for point in points])

    assert brightness().min() > 128
    app.step_epochs(1)
    assert (brightness() < 128).tolist() == dropped_in_next_update(app.project)[1].tolist()
    assert brightness().min() < 128
    monkeypatch.setattr(fading, "HELD_SECONDS", 1000)
    earlier, held = graph.darkness()[1], set()
    app.state.published.connect(lambda frame: frame.is_training and held.add(tuple(graph.darkness()[1] > 0)))
    app.play_until(lambda: app.project.epoch > 40)
    assert 1 <= len(held - {tuple(earlier > 0)}) <= 2  # The fade to one mask, and that mask.
    app.click("Rewind")
    assert not graph.darkness()


@pytest.mark.slow
def test_the_thinned_networks_are_drawn_and_exported(app):
    assert app.train.prediction.thinned.isHidden()
    assert app.train.prediction.mode_note.isHidden()
    start(app, Dense(8, dropout=0.3)).click("Show thinned networks")
    plot = app.train.prediction.plot
    assert np.array_equal(plot.marks["thinned mean"].points, app.state.frame.thinned.mean, equal_nan=True)
    assert {"thinned 1", "thinned 20", "thinned mean"} <= set(plot.numbers()[0][1])
    app.click("Show thinned networks")
    assert "thinned mean" not in plot.marks


@pytest.mark.slow
def test_marks_explain_themselves_and_scale_and_shift_can_be_edited(app):
    skips = frozenset({Link(3, 0, 0, 0)})
    graph = start(app, Dense(2, dropout=0.2), Dense(2, norm="layer", residual=1), skips=skips).train.graph
    said = []
    for mark in graph.additions.marks:
        app.hover(graph, mark.place.toPoint())
        said.append(app.train.network.caption.full_text)
    assert [words.split(":")[0] for words in said] == ["Dropout", "Layer normalization", "Residual link"]
    assert [graph.places.links[number] for number in graph.additions.glowing] == list(skips)
    app.double_click(graph, graph.labels((2, 1))[-1][0].center().toPoint() + QPoint(15, 0))
    app.type("0.25")
    assert app.project.weight(Link(2, 1, SHIFT)) == 0.25
    app.hover(graph, app.place_of((2, 1)))
    assert "scale γ 1.000 · shift β 0.250" in app.train.network.caption.full_text
    app.use_menu((2, 1), "The scale γ", "Freeze the weight")
    assert app.project.network.architecture.frozen == ((Link(2, 1, SCALE), 1.0),)


@pytest.fixture
def borrowing(monkeypatch, tmp_path):
    """The lesson on dropout, with a layer's controls in its second step."""
    text, file = lessons._files()["dropout"].read_text("utf-8"), tmp_path / "dropout.toml"
    file.write_text(text.replace('["dropout-all", ', '["dropout-1", "norm-1", "residual-2", '), "utf-8")
    monkeypatch.setattr(lessons, "_files", lambda: {"borrowing": file})
    caches = (lessons.lessons, books.course, books.whole_course)
    for cached in caches:
        cached.cache_clear()
    yield lessons.lesson("borrowing")
    for cached in caches:
        cached.cache_clear()


@pytest.mark.slow
def test_a_lesson_can_borrow_the_controls_of_a_layer(borrowing, app):
    app.state.lessons.open(borrowing, step=1)
    app.settle().click("Residual link into layer 2")
    app.choose("Normalization of layer 1", "layer normalization")
    app.choose("Dropout in layer 1", "0.2")
    assert app.workspace.stage is not None
    found = [settings(app, name) for name in ("dropout", "norm", "residual")]
    assert found == [[0.2, 0], ["layer", None], [0, 1]]
