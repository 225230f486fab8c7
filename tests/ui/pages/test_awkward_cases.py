"""Awkward data and networks on every page. PLAYGROUND_TEST_ALL_TRIPLES=1 tries every case on every page."""

import os
import re
from itertools import cycle, product

import numpy as np
import pytest
from analysis_views import check_screen, found
from awkward_cases import AWKWARD, LINE, awkward
from PySide6.QtCore import QPointF

from playground.files.spreadsheet import csv_text
from playground.topics.autodiff.from_network import why_not
from playground.topics.backprop.probing import check_delta
from playground.topics.backprop.walk import trace_example
from playground.topics.gradients.jacobian import sensitivity
from playground.topics.hessian import methods
from playground.topics.surface import error_surface
from playground.ui.figures.heat_map import HeatMap
from playground.ui.figures.lines import LinesPlot, Series
from playground.ui.figures.notation import Notation
from playground.ui.pages import VIEWS
from playground.ui.pages.autodiff.options import AutodiffOptions
from playground.ui.pages.regularization.invariance.wording import lacking_held_out
from playground.ui.pages.surface.options import SurfaceOptions
from playground.ui.panels.own_figures import OwnPrediction
from playground.ui.runtime.document import Document
from playground.ui.runtime.frame import compose
from playground.ui.runtime.options import Options, read_options
from playground.ui.runtime.stop_reasons import why_stopped
from playground.ui.shell.export.sheet import Sheet
from playground.ui.shell.export.words import PAPER

EVERYTHING = bool(os.environ.get("PLAYGROUND_TEST_ALL_TRIPLES"))
LESS_WORK = {
    "autodiff": {"network": True},
    "regularize": {
        "sweeps": {"steps": 2, "starts": 1, "epochs": 2},
        "stopping": {"epochs": 2},
        "invariance": {"epochs": 1, "rivals": ["plain", "copies"]},
    },
    "bayes": {"comparison": {"largest": 1, "starts": 1}},
    "activations": {"epochs": 2},
}


def every_page():
    for view in VIEWS.values():
        yield from ({"view": view.name, view.name: {"page": page.name}} for page in view.pages)


@pytest.mark.slow
def test_every_page_gives_numbers_or_says_why_not(open_app, monkeypatch):
    monkeypatch.setattr(methods, "_COSTS_SECONDS", 1e-6)
    monkeypatch.setattr(error_surface, "RESOLUTIONS", (11,))
    app, usual = open_app(size=(1024, 700)), read_options(LESS_WORK)
    # test_analysis_edges.py has such cases for the views that are left out.
    few = zip(
        (page for page in every_page() if page["view"] not in ("surface", "hessian", "gradients")),
        cycle(AWKWARD),
    )
    for page, case in product(every_page(), AWKWARD) if EVERYTHING else few:
        print(case, page)
        project = awkward(case)
        app.state.open_document(Document(project), read_options(page, usual))
        check_screen(app.settle())
        assert not app.notice
        for figure in (card.figure for card in app.workspace.view.cards if not card.figure.message):
            assert not re.search(r"\b(nan|inf)\b", csv_text(figure.numbers()))
            if EVERYTHING:
                with Sheet(figure.paper_kind(), app.state.frame) as sheet:
                    assert not re.search(rb"\b(nan|inf)\b", sheet.svg())


def frame_of(case):
    return compose(Document(awkward(case)), Options())


def ticks(axis):
    ((spacing, values),) = axis.tickValues(*axis.range, 300)
    return dict(zip(axis.tickStrings(values, 1, spacing), values, strict=True))


def test_an_axis_far_from_zero_counts_from_a_round_number_and_the_band_stays_upright(qapp):
    with Sheet(OwnPrediction, frame := frame_of("far away")) as sheet:
        plot = sheet.figure
        assert plot.x_axis.labelText == "x − 1e12"
        assert ticks(plot.x_axis)["−1"] == 1e12 - 1
        x, (curve, *_), (noise,) = frame.scene.axes[0], frame.scene.outputs, frame.assessment.noise
        corners = [QPointF(x[end], curve[end] + side * noise) for end in (0, -1) for side in (-1, 1)]
        path = plot.items["noise"].path()
        drawn = {(path.elementAt(n).x, path.elementAt(n).y) for n in range(path.elementCount())}
        assert {corner.toTuple() for corner in corners} <= drawn

        lines = LinesPlot(plot.theme)
        lines.resize(400, 300)
        across = -1e12 + np.array([-2.0, 2.0])
        lines.show_series(
            [Series("", across, np.array([2000.0, 2020.0]), plot.theme.color("ink"))], ("x", "year")
        )
        assert ticks(lines.x_axis)["2"] == -1e12 + 2
        assert ticks(lines.y_axis)["2010"] == 2010
        assert lines.x_axis.labelText.endswith(" + 1e12")


def test_the_jacobian_is_found_far_from_zero():
    project = awkward("far away, standardized")
    result = sensitivity(project, project.dataset.examples.inputs[0], (0, 1), 0)
    np.testing.assert_allclose(result.differences, result.matrix, rtol=1e-6)


def test_standardizing_far_from_zero_can_be_checked_by_hand():
    raw, mean = 1e12 + LINE[0, 0], 1e12 - 0.25
    pair = Notation(awkward("far away"), "prml", 3, {}).close_pair(raw, mean, 0.9)
    assert float(pair[0].html) - float(pair[1].html) == pytest.approx(raw - mean, abs=1e-3)


def test_a_difference_that_is_lost_to_rounding_is_not_said_to_agree():
    check = check_delta(trace_example(awkward("far apart"), 0)[0], (1, 0))
    assert (check.difference, check.verdict) == (0, "rounding")
    assert abs(check.backprop) > 0.1


@pytest.mark.parametrize("page", ["sweeps", "stopping"])
@pytest.mark.slow
def test_networks_that_diverge_on_large_data_are_not_blamed_on_the_rate(open_app, page):
    app, project = open_app(), awkward("far apart")
    app.state.open_document(Document(project), read_options(LESS_WORK).showing("regularize", page))
    assert any("diverged" in text and "Switch on Standardize" in text for text in app.settle().labels())


def test_the_advice_fits_the_cause():
    assert "Switch on Standardize" in why_stopped(awkward("far apart"))
    assert "Every weight is frozen" in str(why_not(awkward("all frozen")))
    assert lacking_held_out(frame_of("no validation rows"))[1] == "hold_out"
    assert lacking_held_out(frame_of("one example"))[1] == ""


def test_absurd_options_from_an_edited_file_give_way(open_app, monkeypatch):
    monkeypatch.setattr(error_surface, "RESOLUTIONS", (11,))
    far = SurfaceOptions(eigenvectors=(2**70, 0), window=(-1e308, 1e308, -1.0, 1.0), solid=True)
    app = open_app(awkward("a lone unit"), (1024, 700), view="surface", parts=[far])
    assert np.abs(found(app, "landscape").surface.window).max() < 10
    app.look(AutodiffOptions("x", (("x", 1.7e308),), page="numerical"), view="autodiff")
    check_screen(app.settle())
    app.state.look_within("autodiff", text="x+" * 10**6)
    assert [text for text in app.settle().labels() if "the limit is 2,000" in text]


def test_fifty_columns_are_named_readably(qapp):
    cells = HeatMap(PAPER)
    cells.name_cells([f"p({number})" for number in range(1, 51)], ["x"])
    assert [text for _, text in cells.x_axis._tickLevels[0]] == [f"p({n})" for n in range(1, 51, 10)]


def test_a_narrow_logarithmic_axis_has_ticks(qapp):
    lines = LinesPlot(PAPER)
    series = Series("", np.arange(2.0), np.array([0.50102, 0.50108]), PAPER.color("ink"))
    lines.show_series([series], ("epoch", "error"), "y")
    assert ticks(lines.y_axis)["0.50105"] == pytest.approx(np.log10(0.50105), rel=1e-12)
