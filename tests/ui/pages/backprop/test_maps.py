"""What the Backprop view prints for convolution, subsampling and the penalties, and its window on images."""

import re
from itertools import groupby

import numpy as np
import pytest
from cases import with_training
from msgspec.structs import replace
from PySide6.QtCore import Qt
from scipy.signal import correlate2d
from step_cases import DIGITS, MAP_CASES, convolution, map_project, penalized_project, subsampling
from step_rows import (
    COLORS,
    assert_adds_up,
    assert_typesets,
    equations,
    explanation_at,
    explanations,
    value_of,
)

from playground.data.dataset import Data
from playground.data.tables.reading import read_text
from playground.data.transformations import Amounts, Copies
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.links import MIXTURE, Link
from playground.network.weight_mixture import LOG_WIDTH, LOGIT
from playground.project import Project
from playground.topics.backprop.stops import Phase, Stop, all_stops, link_stop
from playground.topics.backprop.walk import trace_example, walk_to
from playground.ui.pages.backprop.graph_maps import delta_places
from playground.ui.pages.backprop.wording import explain_stop
from playground.ui.runtime.options import Options
from playground.ui.shell.export.solution import markdown, work_out


def some_explanations(project, strides=("node", "map", "layer"), **options):
    """Of each phase and layer, the first stop, one in the middle and the last."""
    trace, row = trace_example(project, 3)
    for stride in strides:
        stops = all_stops(project.network, True, stride)
        for _, group in groupby(stops, lambda stop: (stop.phase, stop.layer)):
            run = list(group)
            for stop in dict.fromkeys(
                [run[0], run[len(run) // 3], run[-1]] if stride == "node" else run[-1:]
            ):
                walk = walk_to(trace, row, stride, stop)
                yield walk, explain_stop(walk, Options(digits=10, **options), COLORS)


def cells(grid):
    return np.array(grid.cells, float)


@pytest.mark.parametrize("name", MAP_CASES)
def test_rows_and_grids_on_images_add_up(name):
    explained = list(some_explanations(map_project(name), letters="nndl" if name == "skip" else "prml"))
    assert_adds_up(explanation for _, explanation in explained)
    products = 0
    for walk, explanation in explained:
        for line in explanation.grids:
            if [grid.sign for grid in line] == ["", "×", "="]:
                has_link = ~np.isnan(cells(line[2]))
                expected = cells(line[0]) * cells(line[1])
                np.testing.assert_allclose(cells(line[2])[has_link], expected[has_link], atol=1e-12)
                products += 1
            elif [grid.sign for grid in line] == ["", "×", "→"]:
                [place] = line[2].marked or [(0, 0)]
                assert (cells(line[0]) * cells(line[1])).sum() == pytest.approx(cells(line[2])[place])
            elif [grid.sign for grid in line] == ["", ",", "→"]:
                stepped = cells(line[0]) - 0.1 * np.nan_to_num(cells(line[1]))
                np.testing.assert_allclose(stepped, cells(line[2]))
        assert all(check.verdict != "disagree" for check in walk.checks.values())
    assert products


def test_the_grids_of_a_strided_padded_convolution_are_its_patch_and_its_correlation():
    project = map_project("stride-padding-maximum")
    trace, _ = trace_example(project, 3)
    padded = np.pad(trace.scaled_inputs.reshape(8, 8), 1)
    kernel, bias = project.weights[9:18].reshape(3, 3), project.weights[19]
    at_position = explanation_at(project, Stop(Phase.FORWARD, 1, 16 + 2), 3, digits=10)
    [(patch, shown_kernel, products)] = at_position.grids
    np.testing.assert_array_equal(cells(patch), padded[0:3, 4:7])
    np.testing.assert_array_equal(cells(shown_kernel), kernel)
    assert patch.padding == {(0, 0), (0, 1), (0, 2)}
    [(name, sides)] = equations(at_position.rows[0])
    assert (name, value_of(sides[-1])) == ("a2,1,3^((1))", pytest.approx(cells(products).sum() + bias))
    assert "x_{u-1,v+3}" in at_position.symbols

    whole = explanation_at(project, Stop(Phase.FORWARD, 1, map=1), 3, "map")
    net_inputs = correlate2d(padded, kernel, "valid")[::2, ::2] + bias
    expected = np.where(net_inputs > 0, net_inputs, project.weights[21] * net_inputs)
    np.testing.assert_allclose(cells(whole.grids[0][2]), expected)
    assert "x_{2r+u-3,2c+v-3}" in whole.symbols

    corner = link_stop(project.network, Phase.GRADIENT, project.network.layout.links[9])
    gradient = explanation_at(project, corner, 3)
    np.testing.assert_array_equal(cells(gradient.grids[0][1]), padded[0:8:2, 0:8:2])
    assert "w_{2,1,1}" in gradient.symbols
    assert "x_{2r-2,2c-2}" in gradient.symbols
    assert gradient.rows[0].remark == "over 9 positions"


def test_the_grids_going_back_through_a_convolution_add_up_to_what_comes_back():
    project = map_project("two-convolutions")
    explanation = explanation_at(project, Stop(Phase.BACKWARD, 1, 25 + 6), 3)
    total = sum(np.nansum(cells(line[2])) for line in explanation.grids)
    assert total == pytest.approx(trace_example(project, 3)[0].returned(1)[31])
    assert "k,(3-u)/2+1,(3-v)/2+1" in explanation.symbols


@pytest.mark.parametrize(("problem", "optimizer"), [("blobs", "adam"), ("saddle", "momentum")])
def test_every_row_with_every_penalty_and_the_radius_adds_up(problem, optimizer):
    project = with_training(penalized_project(problem, biases=problem == "saddle"), optimizer=optimizer)
    assert_adds_up(explanations(project, strides=["weight", "layer"], unfolded=problem == "saddle"))


def test_every_penalty_adds_up_on_a_convolution():
    project = map_project("average", penalized=True)
    kernel, width = (
        link_stop(project.network, Phase.GRADIENT, project.network.layout.links[n]) for n in (4, -2)
    )
    assert_adds_up(
        explanation_at(project, s, 3, "weight", digits=10) for s in (Stop(Phase.ERROR, 3), kernel, width)
    )


def test_a_mixture_far_from_its_weights_or_switched_off_adds_up():
    project = penalized_project(tangent=0.0, tikhonov=0.0).with_weight(Link(1, 0, 0, 0), 9.0)
    for component in range(3):
        project = project.with_weight(Link(MIXTURE, component, MIXTURE, LOG_WIDTH), -2.0)
    project = project.with_weight(Link(MIXTURE, 0, MIXTURE, LOGIT), 15.0)
    stops = (Stop(Phase.ERROR, 2), Stop(Phase.GRADIENT, 1), Stop(Phase.GRADIENT, MIXTURE))
    for explanation in (explanation_at(project, stop, 1, "weight", digits=10) for stop in stops):
        for _, sides in (each for row in explanation.rows for each in equations(row)):
            assert value_of(sides[0]) == pytest.approx(value_of(sides[-1]), rel=1e-3, abs=1e-6), sides
    assert "strength 0" in explanation_at(penalized_project(sharing=0.0), stops[-1]).sentence


@pytest.mark.slow
def test_the_new_kinds_of_symbolic_formula_typeset():
    on_maps = map_project("two-convolutions")
    explained = [
        explanation_at(on_maps, Stop(phase, layer), stride="layer")
        for phase, layer in ((Phase.FORWARD, 2), (Phase.BACKWARD, 1), (Phase.GRADIENT, 2))
    ]
    explained += [explanation_at(map_project("skip"), Stop(Phase.FORWARD, layer)) for layer in (1, 3)]
    stops = (Stop(Phase.ERROR, 2), Stop(Phase.GRADIENT, 1), Stop(Phase.GRADIENT, MIXTURE))
    explained += [explanation_at(penalized_project(), stop, stride="layer") for stop in stops]
    parts = {part for each in explained for part in each.symbols.split(r",\qquad ")}
    kinds = [part for part in parts if re.search(r"u,v|sum_{r,c|Omega|gamma_", part)]
    assert len(kinds) > 10
    for latex in kinds:
        assert_typesets(latex)


def solution_of(project):
    return markdown(
        work_out(walk_to(*trace_example(project, 0), "layer", Stop()), Options(), {}, lambda _: None)
    )


def test_the_worked_solution_has_the_penalties_and_every_position_or_says_why_not():
    text = solution_of(penalized_project()).decode()
    assert all(
        words in text for words in ("Gradient: logit of component 3", "the responsibilities", "Tikhonov")
    )
    rows = np.random.default_rng(0).integers(9, size=(6, 16))
    lines = [
        ",".join([*(f"p{n}" for n in range(16)), "class"]),
        *(",".join([*map(str, row), "ab"[n % 2]]) for n, row in enumerate(rows)),
    ]
    table = replace(read_text("\n".join(lines), "tiny").table, image=(4, 4))
    tiny = Project.start(
        Experiment(Data(table, standardize=True), Architecture(16, (convolution(1),), image=(4, 4)))
    )
    text = solution_of(tiny).decode()
    assert "x_{4,4}" in text
    assert (text.count("## Forward through unit"), text.count("## Gradient: kernel entry")) == (4, 9)
    hidden = (convolution(2, kernel=5, padding=2), subsampling("average", 4, 4))
    with pytest.raises(Refusal, match="every position"):
        solution_of(Project.start(Experiment(DIGITS, Architecture(64, hidden, 10, image=(8, 8)))))


@pytest.mark.slow
def test_a_convolution_is_walked_by_position_and_by_map_with_keys_and_clicks(open_app):
    project = map_project("average", data=replace(DIGITS, copies=Copies(1, Amounts(shift=1))))
    app = open_app(project, size=(1280, 720), view="backprop")
    view, graph, grids = (
        app.view("backprop").reading,
        app.figure("Network"),
        app.view("backprop").reading.working.grids,
    )

    def stop():
        return app.settle().state.frame.walk.stop

    app.click(graph, graph.places.rect((1, 50)).center().toPoint())
    app.qtbot.keyClick(app.window.focusWidget() or app.window, Qt.Key.Key_Right)
    assert stop() == Stop(Phase.FORWARD, 1, 51, map=1)
    patch = grids.placed(0)[0]
    pixels = project.dataset.examples.inputs[0].reshape(8, 8)[2:5, 3:6] / 16
    np.testing.assert_allclose(np.array(patch.texts, float), pixels, atol=6e-4)
    assert grids.read_out(patch.cell(1, 2).center()) == f"row 2, column 3: {pixels[1, 2]:.4g}"
    assert grids.width() < view.working.width() - 400

    app.choose("Step size", "by map")
    assert stop() == Stop(Phase.FORWARD, 1, map=1)
    app.choose("Step size", "by position")
    app.click(graph, graph.places.weight_rect(project.network.layout.links[13]).center().toPoint())
    assert "kernel entry (2, 2) of map 2" in view.working.title.text()
    assert "✓" in view.working.numbers.text()
    app.click(graph, delta_places(graph.theme, graph.places, graph.walk).rect((2, 4)).center().toPoint())
    assert stop() == Stop(Phase.BACKWARD, 2, 4, map=0)
    assert "delta" in graph.describe((2, 4))
    assert "delta" not in graph.describe((2, 5))

    image = app.figure("Example")
    app.click(image, image.rows()[int(image.outputs.argmax())].center().toPoint())
    chosen, first_copy = app.control("Example"), len(project.dataset.row_ids)
    assert app.state.frame.walk.row
    app.choose(chosen, chosen.itemText(first_copy))
    assert app.settle().view("backprop").reading.graph.subtitle.startswith("copy 1 of example")
    np.testing.assert_array_equal(image.pixels, project.dataset.batches["training"].rows[10])
    promised = app.state.frame.walk.trace.error_after
    app.click("Apply update")
    assert app.state.frame.walk.trace.error == promised
