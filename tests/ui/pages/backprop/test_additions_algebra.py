"""Normalization, dropout and residual links in the readings as matrices, as paths and as code."""

import numpy as np
import pytest
from addition_cases import CASES, project_of, trace_of
from additions_oracle import project_with
from PySide6.QtCore import QRectF
from step_rows import COLORS, assert_adds_up, assert_typesets, readable

from playground.network.layers import Dense
from playground.network.links import SCALE, Link
from playground.topics.backprop.matrix_steps import MatrixStep
from playground.topics.backprop.stops import Phase, Stop, link_stop
from playground.topics.backprop.walk import stops_of, walk_to
from playground.ui.figures.explanation import Explanation
from playground.ui.figures.notation import Notation
from playground.ui.pages.backprop.matrices.cell_wording import CellWording
from playground.ui.pages.backprop.matrices.symbols import MatrixSymbols
from playground.ui.runtime.options import Options
from playground.ui.shell.export import matrix_solution

pytestmark = pytest.mark.slow


def opened(open_app, project, reading, **options):
    app = open_app(project, size=(1366, 768), view="backprop", **options)
    app.click(reading)
    return app, app.view("backprop").reading


@pytest.mark.parametrize(("name", "on_batch"), CASES)
def test_the_working_of_each_cell_adds_up_and_every_cell_has_its_words(name, on_batch):
    trace, rows, random = trace_of(name, on_batch), [], np.random.default_rng(0)
    notation = Notation(trace.project, "nndl" if on_batch else "prml", 10, COLORS)
    for stop in (stop for stop in stops_of(trace.project, "layer") if 0 < stop.layer < 3):
        walk, whole = walk_to(trace, 0, "layer", stop), MatrixStep.at(trace, stop)
        for step in map(whole.only, whole.parts):
            words = CellWording(walk, step, notation)
            for equation in step.equations:
                cell = tuple(random.integers(equation.result.values.shape).tolist())
                rows.append(words.working(equation, cell, 5))
                assert words.subject(equation.result, cell)
    assert_adds_up([Explanation("", "", "", [row for row in rows if row.math.html])])


def test_the_worked_solution_has_a_section_for_each_part_and_its_names_typeset():
    trace = trace_of("batch", on_batch=True)
    solution = matrix_solution.work_out(walk_to(trace, 0, "layer", Stop()), Options(), COLORS, lambda _: None)
    assert "Deltas of hidden layer 2 · Through the variance" in [each.title for each in solution.sections]
    symbols = MatrixSymbols(Notation(trace.project, "prml", 3, COLORS), trace.batch.size)
    for phase in (Phase.FORWARD, Phase.BACKWARD, Phase.GRADIENT, Phase.UPDATE):
        for equation in MatrixStep.at(trace, Stop(phase, 2)).equations:
            parts = (
                each if hasattr(each, "latex") else symbols.name(each) for each in symbols.line(equation)
            )
            assert_typesets(" ".join(part.latex for part in parts).replace("÷", "/"))


@pytest.mark.parametrize("norm", ["batch", "layer"])
def test_the_arrow_goes_through_every_part_and_all_numbers_are_in_view(open_app, norm):
    project = project_with(Dense(4), Dense(4, norm=norm, dropout=0.25, residual=1)).train(2)
    app, page = opened(open_app, project, "As matrices", on_batch=True)
    figure, seen = page.figure, []
    for _ in range(page.bar.stops_left + 1):
        seen.append((figure.step.stop, figure.step.part))
        room = QRectF(0, 0, figure.width(), figure._sum_box.top())
        assert all(map(room.contains, figure.grids.boxes.values())), seen[-1]
        assert not figure.step.part or all(map(figure.grids.is_written, figure.matrices)), seen[-1]
        for matrix in figure.matrices.values():
            assert figure.words_at(figure.place_of(matrix, tuple(size - 1 for size in matrix.values.shape)))
            assert "nan" not in figure.sum_shown.html
        app.press("Right")
    assert len(set(seen)) == len(seen) == (34 if norm == "batch" else 33)
    for _ in range(3):
        app.press("Left")
    assert (figure.step.stop, figure.step.part) == seen[-4]


def test_a_chip_shows_its_part_and_a_scale_opens_at_its_own(open_app):
    project = project_of("batch")
    stop = link_stop(project.network, Phase.GRADIENT, Link(1, 2, SCALE))
    app, page = opened(open_app, project, "As matrices", stop=stop)
    assert (page.figure.step.part, page.figure.selected[1]) == ("scale", (2, 0))
    app.click(page.parts.chips[0])
    assert page.figure.title == "Gradients of hidden layer 1 · Weights"
    app.state.look(stop=Stop(Phase.FORWARD, 1))
    app.settle().click("Running statistics")
    assert "They are constants." in page.figure.subtitle
    app.click("Next batch of 5")
    app.click("Mean")
    assert readable(page.figure.sum_shown.html).count("+") == 4


def test_practice_as_matrices_leads_to_the_questions_by_neuron(open_app):
    app, page = opened(open_app, project_with(Dense(2, dropout=0.5)), "As matrices")
    assert page.by_neuron.isHidden()
    app.click("Practice")
    assert not app.state.frame.quiz.blanks
    app.click(page.by_neuron)
    app.press("Return")
    assert app.state.frame.quiz.asked.kind == "net_input"


def test_the_residual_path_of_twelve_layers_is_named_and_lit(open_app):
    app, page = opened(open_app, project_with(Dense(4), *[Dense(4, residual=1)] * 11), "Why")
    app.press("Right")
    assert "This is the residual path" in page.board.content.text
    assert [*page.graph.lit_residuals()] == [*range(2, 13)]
    app.press("Right")
    assert "the residual path |" in page.board.content.text
    assert page.board.content.width <= page.board.width()


@pytest.mark.parametrize("name", ["maxout", "no norm", "maps, batch"])
def test_every_stage_of_the_paths_is_drawn_for_a_weight_and_for_a_scale(open_app, name):
    project = project_of(name)
    app, page = opened(open_app, project, "Why")
    for link in (block.link(block.slots.start) for block in project.network.layout.blocks[:3:2]):
        app.state.look(stop=link_stop(project.network, Phase.GRADIENT, link))
        app.settle().press("Home")
        for _ in app.state.frame.reading.places:
            assert app.state.frame.reading.why.link == link
            assert "nan" not in page.board.content.text
            assert page.board.numbers()
            for spot in [spot for _, spot in page.board.spots if spot.path][-1:]:
                page.graph.light(spot.path)
                page.graph.grab()
            app.press("Right")


def test_the_paths_refuse_a_normalized_batch_and_one_click_follows_one_example(open_app):
    app, page = opened(open_app, project_of("batch"), "Why", on_batch=True)
    assert any(text.startswith("Batch normalization couples the examples") for text in app.labels())
    assert not page.card.isVisible()
    app.click("Follow one example")
    assert "the running statistics are constants" in page.board.content.text


def test_the_code_names_the_three_terms_and_shows_the_statistics_of_maps(open_app):
    app, _ = opened(open_app, project_of("maps, batch"), "As code", on_batch=True)
    lines = [line.code for line in app.state.frame.reading.lines]
    assert "delta1 = direct1 + via_mean1 + via_var1" in lines
    assert "z2 = mask2 * z_tilde2 / (1 - p2) + z1" in lines
    for phase in (Phase.FORWARD, Phase.BACKWARD, Phase.UPDATE):
        app.state.look(stop=Stop(phase, 2))
        assert not app.settle().window.grab().isNull()
        assert app.state.frame.walk.stop == Stop(phase, 2)
