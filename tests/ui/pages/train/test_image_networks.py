"""Networks on images: their graph, its editor, the drawing pad, and the Surface and Hessian views."""

import numpy as np
import pytest
from driver import RIGHT
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import AverageSubsampling, Convolution, Dense, MaximumSubsampling
from playground.network.links import BIAS, Link
from playground.project import Project
from playground.training.penalties.regularization import LayerPrior, Regularization
from playground.ui.base.text import fixed, short
from playground.ui.figures import names
from playground.ui.figures.network.kernels import Kernel, cell_of
from playground.ui.pages.hessian.options import HessianOptions
from playground.ui.pages.surface.options import SurfaceOptions
from playground.ui.panels.own_figures import OwnNetwork
from playground.ui.runtime.document import Document
from playground.ui.runtime.frame import compose
from playground.ui.runtime.options import Options
from playground.ui.shell.export.sheet import Sheet
from playground.ui.shell.export.words import PAPER

CONVOLUTION, AVERAGE = Convolution(3), AverageSubsampling(2, 2)
# The entry in row 1 and column 2, from 0, of the second map's kernel, at that map's first position.
ENTRY = Link(1, 14 * 14, 0, 16 + 2)


def shapes(hidden=(CONVOLUTION, AVERAGE), points=24):
    architecture = Architecture(256, hidden, 4, image=(16, 16))
    return Project.start(Experiment(data=Data(Generated("shapes", points, 0.0)), architecture=architecture))


def pixel(app, row, column):
    return cell_of(app.figure("Prediction").pad, (16, 16), row, column).center()


def shown_image(app):
    return app.state.frame.scene.pixels.reshape(16, 16)


@pytest.mark.parametrize(
    ("side", "padding", "stops_short"),
    [(2, 0, False), (4, 0, True), (3, 1, False), (6, 1, True), (7, 1, True)],
)
def test_the_legend_says_where_windows_leave_out_the_edge(qapp, side, padding, stops_short):
    project = shapes((CONVOLUTION, Convolution(1, kernel=side, stride=side, padding=padding)))
    windows = project.network.architecture.windows(2)
    assert (windows.source.size - 1 not in windows.patches) == stops_short
    graph = OwnNetwork(PAPER)
    graph.present(compose(Document(project), Options()))
    assert (
        "layer 2’s windows stop short of the edge" in [key.text for key in graph.outer_keys]
    ) == stops_short


@pytest.mark.slow
def test_maps_and_kernels_are_drawn_read_and_edited_where_they_are(open_app):
    app = open_app(shapes())
    graph, caption, project = app.figure("Network"), app.card("Network").caption, app.project
    assert app.card("Network").subtitle.full_text == "16×16 – 3×14×14 – 3×7×7 – 4 · 622 weights"
    assert [names.layer_facts(project, layer) for layer in (1, 2, 3)] == [
        ("3 × 14 × 14", "30 weights"),
        ("3 × 7 × 7", "no weights"),
        ("4 units", "592 weights"),
    ]
    kernel = project.network.layout.matrices(project.weights)[0][1].reshape(3, 3)
    picture = graph.grab().toImage()
    for (row, column), weight in np.ndenumerate(kernel):
        cell = cell_of(graph.places.kernels[Kernel(1, 1)], (3, 3), row, column)
        color = picture.pixelColor(cell.center().toPoint())
        assert abs(weight) < 0.02 or (color.blue() > color.red()) == (weight > 0)

    row, column = np.argwhere(shown_image(app))[0] // 2
    patch = shown_image(app)[2 * row : 2 * row + 4, 2 * column : 2 * column + 4]
    activity = np.mean(
        [np.tanh((patch[y : y + 3, x : x + 3] * kernel).sum()) for y in (0, 1) for x in (0, 1)]
    )
    app.hover(graph, graph.places.rect((2, 49 + 7 * row + column)).center())
    assert caption.full_text == (
        f"unit ({row + 1}, {column + 1}) of map 2 of hidden layer 2: "
        f"activity {fixed(activity, 3)} · sees 4 × 4 pixels"
    )
    assert graph.grab().toImage() != picture

    place = graph.places.weight_rect(ENTRY).center()
    app.hover(graph, place)
    assert caption.full_text == (
        f"kernel entry (2, 3) of map 2 of hidden layer 1: {fixed(kernel[1, 2], 3)} · shared by 196 links"
    )
    app.double_click(graph, place)
    app.type("1.5")
    assert np.flatnonzero(app.project.weights != project.weights).tolist() == [9 + 5]
    app.click(graph, place, RIGHT)
    assert list(app.menu_entries()) == ["Edit the weight…", "Freeze the weight"]
    app.pick("Freeze the weight")
    app.step_epochs(1)
    assert (app.project.weight(ENTRY), app.project.weights.size) == (1.5, 621)

    dense = Link(3, 2, 2, 49 + 10)
    assert graph.thing_at(graph.places.weight_rect(dense).center()) == dense
    app.drag(graph, graph.places.rect((0, 100)).center(), graph.places.boxes[3, 1].center())
    assert graph.places.links == [Link(3, 1, 0, 100)]
    app.click(graph, graph.places.maps[1, 0].center(), RIGHT)
    app.pick("Remove the map")
    assert app.project.weight(Link(1, 0, 0, 18)) == 1.5


@pytest.mark.slow
def test_layers_change_kind_and_window_and_what_cannot_work_says_why(open_app):
    app = open_app(shapes())
    graph, start = app.figure("Network"), app.project

    def use(button, *path):
        app.click(button)
        app.pick(*path)
        return app.project.network.architecture.shapes[1:-1]

    assert use(app.control("Convolution ▾"), "Kernel: 3 × 3", "5 × 5") == ((3, 12, 12), (3, 6, 6))
    assert use(app.control("Convolution ▾"), "Padding: 0", "2") == ((3, 16, 16), (3, 8, 8))
    assert use(app.control("Convolution ▾"), "Stride: 1", "2") == ((3, 8, 8), (3, 4, 4))
    app.choose("Window of layer 2", "4 × 4")
    app.choose("Subsampling of layer 2", "maximum")
    assert app.project.network.architecture.hidden[1] == MaximumSubsampling(4, 4)
    assert use(graph.header.insert_buttons[2], "Add: convolution") == ((3, 8, 8), (3, 2, 2))
    assert app.notice == "The 3 × 3 window of layer 3 does not fit on the 2 × 2 maps that reach it."
    use(app.control("Convolution ▾"), "dense")
    assert "Put the dense layers last" in app.notice
    assert use(graph.header.insert_buttons[1], "Add: convolution") == ((3, 8, 8), (3, 6, 6), (3, 1, 1))
    app.press(*["Ctrl+Z"] * 6)
    assert app.project.experiment == start.experiment
    assert_array_equal(app.project.weights, start.weights)
    assert (
        app.control("Window of layer 2").currentText(),
        app.control("Subsampling of layer 2").currentText(),
    ) == ("2 × 2", "average")


def test_without_images_convolution_says_why_not_and_offers_the_digits(app):
    kind = app.control("Kind of layer 1")
    app.click(kind)
    app.pick("convolution")
    assert app.notice == "Convolution and subsampling need an image, and these inputs are not one."
    app.click(kind)
    app.pick("Convolution needs images: open the digits")
    assert app.project.network.architecture.shapes[:2] == ((1, 8, 8), (8, 6, 6))


def test_an_image_is_chosen_drawn_and_nudged_and_the_outputs_follow(open_app):
    app = open_app(shapes())
    card, project = app.card("Prediction"), app.project
    pad, examples = app.figure("Prediction"), project.dataset.examples
    app.click("Previous example")
    assert_array_equal(shown_image(app).ravel(), examples.inputs[-1])
    app.click(pad, pad.rows()[2].center())
    assert examples.targets[app.state.options.example].argmax() == 2

    app.click("Clear the image, to draw your own")
    app.drag(pad, pixel(app, 0, 3), pixel(app, 0, 8), pixel(app, 4, 8))
    app.click(pad, pixel(app, 0, 5), RIGHT)
    expected = np.zeros((16, 16))
    expected[0, [3, 4, 6, 7]] = expected[:5, 8] = 1
    assert_array_equal(shown_image(app), expected)
    app.press("Up", "Up", "Down", "Down", "Down")
    app.click("Nudge the image right")
    expected = np.roll(expected, (1, 1), (0, 1))
    assert_allclose(shown_image(app), expected, atol=1e-12)
    assert_allclose(pad.outputs, project.predict([expected.ravel()])[0])
    assert app.project is project

    app.choose("Kind of plot", "Confusion")
    counts = app.state.frame.assessment.scores["validation"].confusion[0]
    actual, predicted = np.argwhere(counts)[-1]
    app.click(
        app.figure("Prediction").canvas.viewport(), app.figure("Prediction").pixel_of(predicted, actual)
    )
    assert card.figure is pad
    assert (examples.targets[app.state.options.example].argmax(), pad.outputs.argmax()) == (actual, predicted)


def test_the_image_tools_go_with_the_images_though_another_command_is_waiting(open_app):
    app, shown = open_app(shapes()), []
    tools = app.card("Prediction").image_tools

    def look():
        shown.append(tools.isVisible())

    app.state.published.connect(look)
    app.state.replace_problem(lambda _: Project.start(Experiment()))
    app.state._start_turn()
    app.state.look(log_error=True)
    app.settle()
    assert shown[:2] == [False, False]


def test_many_maps_are_summarized_and_zoom_opens_them(open_app):
    app = open_app(shapes((Convolution(40, kernel=4, stride=4), Dense(5))))
    graph = app.figure("Network")
    column = graph.places.columns[1]
    assert len(column.heights) + column.left_out == 40 > len(column.heights)
    strip = graph.places.strips[2, 0]
    assert len(strip.kernels) + strip.left_out == 40
    app.click(graph, QPointF(column.x, column.left_out_y))
    assert len(graph.places.columns[1].heights) == 40


@pytest.fixture(scope="module")
def penalized():
    project = shapes((Convolution(1, kernel=4, stride=4), AVERAGE), points=6)
    settings = Regularization(l2=0.01, layers=(LayerPrior(1, 0.1),), tangent=0.2, tikhonov=0.3)
    return project.with_settings(replace(project.experiment, regularization=settings)).with_sharing(2, 0.001)


TERMS = "L2 0.01 + decay per layer + soft sharing 0.001 + tangent propagation 0.2 + Tikhonov 0.3"


@pytest.mark.slow
def test_every_hessian_page_works_with_every_penalty(open_app, penalized, tmp_path):
    assert names.shape_summary(penalized).endswith("37 weights + 6 mixture parameters")
    app = open_app(penalized, view="hessian", parts=[HessianOptions(page="spectrum")])
    view = app.view("hessian")
    assert TERMS in view.used.full_text
    for place in (["Hessian"], ["Gradients", "Gradient flow"], ["Gradients", "Jacobian"]):
        view = app.go_to(*place)
        for card in view.cards:
            with Sheet(card.figure.paper_kind(), app.state.frame) as sheet:
                assert b"<svg" in sheet.svg()
                assert len({len(values) for _, values in sheet.figure.numbers()}) == 1

    view.page("jacobian")
    app.choose("Output shown", "✕")
    app.hover(app.figure("Sensitivity").canvas.viewport(), app.figure("Sensitivity").pixel_of(7, 5))
    step = np.zeros(256)
    step[4 * 16 + 6] = 1e-6
    ahead, behind = penalized.predict(
        [penalized.dataset.examples.inputs[0] + side * step for side in (1, -1)]
    )
    assert app.card("Sensitivity").caption.full_text.startswith(
        f"pixel (5, 7): backprop {short((ahead - behind)[2] / 2e-6, 5)},"
    )


def test_the_surface_takes_its_axes_from_kernels_and_names_the_penalties(open_app, penalized, monkeypatch):
    monkeypatch.setattr("playground.topics.surface.error_surface.RESOLUTIONS", (5,))
    app = open_app(penalized, view="surface", parts=[SurfaceOptions()])
    entry = Link(1, 0, 0, 16 + 2)
    app.click(app.figure("Network"), app.figure("Network").places.weight_rect(entry).center())
    app.click(app.figure("Network"), app.figure("Network").places.maps[1, 0].topLeft() + QPointF(2, 2))
    assert app.state.options[SurfaceOptions].links == (entry, Link(1, 0, BIAS))
    surface = app.state.frame.results["landscape"].value.surface
    assert_allclose(
        surface.values[2, 2],
        penalized.objective.value(penalized.weights, penalized.dataset.batches["training"]),
    )
    assert " ".join(key.text for key in app.figure("Surface").outer_keys) == f"penalty: {TERMS}"
