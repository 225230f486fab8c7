"""The reading as matrices, and the mini-batch, in a real window."""

import csv
import re
import unicodedata

import numpy as np
import pytest
from cases import make_project, with_training
from mixture_cases import mixture_project
from PySide6.QtCore import QRectF
from step_cases import map_project

from playground.course.lessons import lesson
from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.data.transformations import Copies
from playground.experiment import Experiment
from playground.files.project_file import save_project
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.network.links import Link
from playground.project import Project
from playground.topics.backprop.stops import Phase, Stop
from playground.ui.commands.main import main
from playground.ui.figures.matrix_layout import MatrixGrid
from playground.ui.figures.notation import Notation
from playground.ui.pages.backprop.practice.wording import conditions
from playground.ui.runtime.document import Document
from playground.ui.runtime.frame import compose
from playground.ui.runtime.options import Options, lesson_options


def plain(html):
    text = unicodedata.normalize("NFKC", re.sub("<[^>]*>", "", html))
    return text.replace("\u2060", "").replace("−", "-")


def open_matrices(open_app, project, **options):
    app = open_app(project, view="backprop", **options)
    app.click("As matrices")
    return app, app.workspace.view.reading.figure


def by_name(figure):
    return {plain(grid.name): matrix for grid, matrix in figure.matrices.items()}


def test_pointing_at_a_delta_lights_its_row_column_and_links_and_writes_its_sum(open_app):
    project = Project.start(lesson("backprop-mazur").experiment)
    app, figure = open_matrices(open_app, project, stop=Stop(Phase.BACKWARD, 1), letters="nndl")
    shown = by_name(figure)
    assert list(shown) == ["δ(1)", "f′(z(1))", "(W(2))T", "δ(2)"]
    app.hover(figure, figure.place_of(shown["δ(1)"], (1, 0)))
    lit = {name: np.argwhere(figure.lit_cells()[matrix]).tolist() for name, matrix in shown.items()}
    assert lit == {
        "δ(1)": [[1, 0]],
        "f′(z(1))": [[1, 0]],
        "(W(2))T": [[1, 0], [1, 1]],
        "δ(2)": [[0, 0], [1, 0]],
    }
    assert app.figure("Network").spotlight == {Link(2, 0, 1, 1), Link(2, 1, 1, 1)}
    assert plain(figure.sum_shown.html) == "δ2(1) = 0.241 × [0.45×0.138 + 0.55×(-0.0381)] = 0.00995"

    app.hover(figure, figure.place_of(shown["(W(2))T"], (0, 1)))
    assert plain(figure.sum_shown.html).startswith("δ1(1) = ")
    assert "0.5 · row 1, column 2 · neuron 1 of hidden layer 1 → output 2" in app.labels()


@pytest.mark.slow
def test_switching_readings_keeps_the_place(open_app):
    app = open_app(make_project(), view="backprop", stop=Stop(Phase.BACKWARD, 1, 2))
    app.click("As matrices")
    figure = app.figure("Deltas of hidden layer 1")
    assert figure.selected[1] == (2, 0)
    app.click("By neuron")
    assert app.state.frame.walk.stop == Stop(Phase.BACKWARD, 1, 2)
    app.click("As matrices")
    app.press("Right", "Right")
    app.click(figure, figure.place_of(figure.step.equations[0].result, (1, 2)))
    app.click("By neuron")
    app.choose("Step size", "by weight")
    assert app.state.frame.walk.stop.link == Link(2, 1, 1, 2)


def test_a_large_matrix_is_a_heat_map_whose_every_cell_the_keyboard_reaches(open_app):
    project = Project.start(Experiment(architecture=Architecture(hidden=(Dense(300), Dense(40)))))
    app, figure = open_matrices(open_app, project, stop=Stop(Phase.FORWARD, 2))
    grid = figure.shown.grid_of(by_name(figure)["W(2)"])
    assert not figure.grids.is_written(grid)
    closed = figure.grab().toImage()
    figure.setFocus()
    app.press("Down", "Right", "Shift+Right")
    assert figure.pointed == (grid, (1, 5))
    assert app.state.frame.walk.stop == Stop(Phase.FORWARD, 2)
    assert any(
        text.startswith(f"{project.weight(Link(2, 1, 1, 5)):.4f}".replace("-", "−")) for text in app.labels()
    )
    assert figure.grab().toImage() != closed
    app.press("Return")
    assert app.state.options.stop == Stop(Phase.FORWARD, 2, 1)


NETWORKS = {
    "default": lambda: Project.start(Experiment()),
    "everything": lambda: with_training(
        make_project("maxout", "softmax-squared", "everything"), optimizer="adam"
    ),
    "maps": lambda: with_training(map_project("stride-padding-maximum"), batch=2, optimizer="momentum"),
    "mixture": mixture_project,
}


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.slow
def test_at_every_stop_everything_is_in_view_and_each_result_has_its_sum(open_app, name):
    app, figure = open_matrices(open_app, NETWORKS[name](), on_batch=True)
    for _ in app.state.frame.walk.stops:
        boxes = list(figure.grids.boxes.values())
        assert all(QRectF(0, 0, figure.width(), figure._sum_box.top()).contains(box) for box in boxes)
        assert not any(one.intersects(other) for n, one in enumerate(boxes) for other in boxes[:n])
        assert name != "default" or all(map(figure.grids.is_written, figure.matrices))
        for result, _ in figure.step.equations:
            last = tuple(size - 1 for size in result.values.shape)
            figure.move_pointer(figure.place_of(result, last))
            text = plain(figure.sum_shown.html)
            assert "nan" not in text
            if text and result.role != "activity":  # A mixture's width may have more digits.
                number = text.rpartition(" = ")[2].replace("·10", "e")
                assert float(number) == pytest.approx(result.at(last), abs=6e-4, rel=6e-3)
        app.press("Right")


@pytest.mark.slow
def test_a_batch_has_one_column_an_example_and_its_update_is_trainings_own(open_app):
    project = Project.start(Experiment()).train(3)
    app, figure = open_matrices(open_app, project, stop=Stop(Phase.FORWARD, 1))
    app.click("Next batch of 10")
    assert by_name(figure)["x"].values.shape == (2, 10)
    app.click(figure, figure.place_of(by_name(figure)["a(1)"], (0, 4)))
    table = app.workspace.view.reading.side.batch.table
    assert table.currentIndex().row() == app.state.frame.walk.trace.column == 4
    app.click(table.viewport(), table.visualRect(table.model().index(2, 1)).center())
    assert figure.selected[1] == (0, 2)
    app.choose("Batch", "64")
    for number in (1, 2, 3):
        assert f"update {number} of 3 in epoch 4" in app.labels()
        assert app.control("Next batch of 12" if number == 3 else "Next batch of 64").isChecked()
        app.click("Apply update")
    np.testing.assert_array_equal(app.project.weights, with_training(project, batch=64).train(1).weights)
    assert app.project.epoch == 4


def test_a_batch_past_the_limit_leaves_the_one_example(open_app):
    data = Data(Generated("moons", 1000), validation=0, copies=Copies(count=2))
    app = open_app(with_training(Project.start(Experiment(data)), batch=0), view="backprop")
    app.click("Next batch of 3,000")
    assert "Choose a smaller batch" in app.notice
    assert app.control("One example").isChecked()


def test_the_plot_named_matrices_writes_the_books_equation(qapp, tmp_path):
    save_project(Project.start(lesson("backprop-classroom").experiment), source := tmp_path / "own.nnp")
    for suffix in ("csv", "svg"):
        main(["plot", str(source), "matrices", str(tmp_path / f"step.{suffix}")])
    with (tmp_path / "step.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["matrix"], round(float(row["value"]), 6)) for row in csv.DictReader(file)]
    assert rows[:2] == [("δ(1)", 0.008725), ("δ(1)", 0.006542)]
    assert rows[4:] == [("(W(2))^T", -0.3), ("(W(2))^T", -0.2), ("δ(2)", -0.131169)]
    assert "−0.131" in (tmp_path / "step.svg").read_text("utf-8")


def test_small_numbers_are_written_in_full_in_their_cells():
    grid = MatrixGrid("b", np.array([[0.001763, -0.0004, 0.0]]))
    assert [grid.text((0, n), 3) for n in range(3)] == ["0.00176", "−0.0004", "0"]
    assert MatrixGrid("b", np.array([[1.763e-7]])).text((0, 0), 3) == "1.76e−7"


def test_a_question_on_the_transpose_names_the_activation_of_the_layer_that_is_worked_on():
    found = lesson("practice-in-matrix-form")
    options = lesson_options(found, Options()).changed(stop=Stop(Phase.BACKWARD, 1))
    frame = compose(Document.of_lesson(found), options)
    notation = Notation(frame.project, "prml", 4, {})
    assert frame.quiz.asked.unit[0] == 2
    assert conditions(frame.quiz, notation).remark == "This layer’s activation: tanh"


def test_the_button_beside_practice_opens_the_worked_example(open_app):
    app = open_app(view="backprop")
    app.click("Type in a textbook’s exercise…")
    assert app.dialog.windowTitle() == "Worked example"
