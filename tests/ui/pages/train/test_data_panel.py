import numpy as np
import pytest
from driver import RIGHT, weights_by_link
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QScrollArea

from playground.data.generators import GENERATORS
from playground.data.groups import GROUPS
from playground.data.sources import BUNDLED_LABELS
from playground.network.links import Link
from playground.ui.base.language_choice import choose_language
from playground.ui.base.text import tr


def chip(app, label):
    return next(widget for choice, widget in app.train.data.chips.items() if choice.label == label)


def counts(app):
    return {part: len(rows) for part, rows in app.project.dataset.rows.items()}


def free_spot(app):
    plot, (x, y) = app.figure("Prediction"), app.figure("Prediction").box.viewRange()
    spots = ((a, b) for a in np.linspace(*x, 12)[1:-1] for b in np.linspace(*y, 12)[1:-1])
    return next(spot for spot in spots if plot.row_at(QPointF(*spot), within=12) is None)


def click_plot(app, x, y, **how):
    plot = app.figure("Prediction")
    app.click(plot.canvas.viewport(), plot.pixel_of(x, y), **how)


@pytest.mark.slow
def test_every_thumbnail_opens_and_trains_in_both_kinds_of_plot(app):
    data, card = app.train.data, app.card("Prediction")
    assert sorted(data.picker.tiles) == sorted([*GENERATORS, *BUNDLED_LABELS])
    for name in data.picker.tiles:
        app.choose_data(name)
        assert app.project.experiment.data.source.name == name
        assert [other for other, widget in data.picker.tiles.items() if widget.isChecked()] == [name]
        start = app.project
        is_regression = start.dataset.task == "regression"
        picture = app.figure("Prediction") if start.dataset.image else card.plot
        figures = [picture, card.against_actual if is_regression else card.confusion]
        for _ in figures:
            app.step_epochs(1)
            assert card.figure is figures[app.control("Kind of plot").currentIndex()]
            assert card.figure.isVisible()
            assert card.figure.prediction.project is app.project
            assert ("RMSE" if is_regression else "accuracy") in card.subtitle.full_text
            if app.project.epoch == 1:
                app.choose(
                    "Kind of plot",
                    app.control("Kind of plot").itemText(1 - app.control("Kind of plot").currentIndex()),
                )
        assert app.notice == ""
        np.testing.assert_array_equal(app.project.weights, start.train(2).weights)


def test_one_drag_of_a_slider_is_one_undo_step(app):
    start = app.project
    noise, first_position = app.control("Noise"), app.control("Noise").value()
    app.slide(noise, 20, 30, 40)
    assert app.project.experiment.data.source.noise == 0.4
    assert "0.40" in app.labels()
    app.slide(noise, 35, 25)
    np.testing.assert_array_equal(app.project.weights, start.weights)
    app.press("Ctrl+Z")
    assert (app.project.experiment.data.source.noise, noise.value()) == (0.4, 40)
    app.press("Ctrl+Z")
    assert (app.project.experiment, noise.value()) == (start.experiment, first_position)
    assert not app.control("Undo").isEnabled()
    app.slide("Points", 10, 4)
    assert counts(app) == {"training": 7, "validation": 3}
    assert "Circle\n7 training, 3 validation" in app.labels()


def test_blobs_come_in_two_to_five_classes(app):
    classes = app.train.data.sliders["classes"]
    assert not classes.isVisible()
    app.choose_data("blobs")
    for position, outputs in ((3, 5), (0, 1), (2, 4)):
        app.slide("Classes", position)
        assert len(app.project.dataset.examples.class_names) == position + 2
        assert len(app.figure("Network").places.columns[-1].heights) == outputs


@pytest.mark.slow
def test_shares_and_seed(app):
    data, inputs = app.train.data, app.project.dataset.examples.inputs
    app.unfold(data.sampling)
    app.slide("Validation share", 10)
    app.slide("Test share", 4)
    assert counts(app) == {"training": 60, "validation": 100, "test": 40}
    assert " · test " in app.card("Prediction").subtitle.full_text
    app.slide("Test share", 14)
    assert "leave some examples for training" in app.notice
    assert (app.project.experiment.data.test, app.control("Test share").value()) == (0.2, 4)
    app.slide("Validation share", 0)
    assert app.card("Prediction").subtitle.full_text.startswith("training accuracy")
    app.enter(data.seed, "9")
    assert not np.allclose(app.project.dataset.examples.inputs, inputs)
    app.enter(data.seed, "1")
    np.testing.assert_array_equal(app.project.dataset.examples.inputs, inputs)
    app.click("Standardize")
    np.testing.assert_allclose(app.project.dataset.batches["training"].inputs.std(axis=1), 1)


def test_feature_chips_add_and_remove_inputs_and_keep_the_other_weights(app):
    before = weights_by_link(app.project)
    app.click(chip(app, "x₁²"))
    assert app.project.dataset.feature_names == ["x₁", "x₂", "x₁²"]
    assert before.items() < weights_by_link(app.project).items()
    app.click(chip(app, "x₁"))
    assert app.project.weight(Link(1, 0, 0, 0)) == before[Link(1, 0, 0, 1)]
    app.click(chip(app, "x₂"))
    app.click(chip(app, "x₁²"))
    assert "at least one input feature" in app.notice
    assert [choice.label for choice, widget in app.train.data.chips.items() if widget.isChecked()] == ["x₁²"]
    app.click(chip(app, "bumps"))
    assert app.card("Network").subtitle.full_text.startswith("10–4–3–1")


@pytest.mark.slow
def test_clicks_add_and_remove_points_on_a_map(app):
    start, spot = app.project.dataset.examples, free_spot(app)
    app.step_epochs(3)
    trained = app.project
    click_plot(app, *spot)
    assert (app.project, app.card("Prediction").brush.isVisible()) == (trained, False)
    app.click("Add or remove points")
    click_plot(app, *spot, button=RIGHT)
    assert app.project.dataset.examples is start
    app.choose("What a click adds", "add class 1")
    app.press("Ctrl+D")  # Builds the window anew.
    assert app.control("What a click adds").currentText() == "add class 1"
    click_plot(app, *spot)
    (added,) = app.project.experiment.data.added
    assert added.inputs == pytest.approx(spot, abs=0.02)
    assert added.targets == (1.0,)
    assert "Circle\n141 training, 60 validation" in app.labels()
    curves = dict(app.figure("Error").numbers())
    assert (curves["epoch"], list(curves["edit"])) == ((0, 1, 2, 3, 3), [0, 0, 0, 0, 1])
    assert curves["training"][:4] == tuple(record.training_error for record in trained.run.history.records)
    click_plot(app, *spot)
    np.testing.assert_array_equal(app.project.dataset.examples.inputs, start.inputs)
    outermost = int(np.abs(start.inputs[:, 0]).argmax())
    click_plot(app, *start.inputs[outermost])
    np.testing.assert_array_equal(app.project.dataset.examples.inputs, np.delete(start.inputs, outermost, 0))
    app.click("Undo my points")
    np.testing.assert_array_equal(app.project.dataset.examples.inputs, start.inputs)
    assert not app.train.data.reset_points.isVisible()


def test_a_click_on_a_curve_gives_input_and_target_but_measured_data_take_no_clicks(app):
    app.choose_data("sine")
    spot = free_spot(app)
    app.click("Add or remove points")
    click_plot(app, *spot)
    (added,) = app.project.experiment.data.added
    assert (*added.inputs, *added.targets) == pytest.approx(spot, abs=0.03)
    app.choose_data("iris")
    before = app.project
    click_plot(app, *free_spot(app))
    click_plot(app, *before.dataset.examples.inputs[0, :2])
    assert app.project is before
    assert not app.card("Prediction").point_tool.isVisible()


def test_data_sets_are_offered_by_group_and_the_group_follows_the_data(open_app):
    app = open_app(size=(1366, 768))
    panel = app.train.data

    def offered():
        return [tile.caption for tile in panel.picker.tiles.values() if tile.isVisible()]

    assert offered() == ["Circle", "XOR", "Spirals", "Moons", "Two-class mixture"]
    assert not panel.findChild(QScrollArea).verticalScrollBar().isVisible()
    before = app.project
    app.choose("Kind of data", "Real tables")
    assert offered() == ["Iris", "Penguins"]
    assert app.project is before
    app.click("Penguins")
    assert app.project.experiment.data.source.name == "penguins"
    app.press("Ctrl+Z")
    assert app.control("Kind of data").currentText() == "Two classes"
    assert app.control("Circle").isChecked()


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_no_name_of_a_data_set_is_cut_off(open_app, chinese_font, language):
    choose_language(language)
    app = open_app(size=(1280, 720))
    picker = app.train.data.picker
    for group, names in GROUPS.items():
        app.choose(picker.group, tr(group))
        tiles = [picker.tiles[name] for name in names]
        assert [tile.caption for tile in tiles if not tile.caption_fits(tile.caption_font())] == []
