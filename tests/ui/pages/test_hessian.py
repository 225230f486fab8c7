import threading

import numpy as np
import oracle
import pytest
from analysis_views import check_screen, click_at, found, held, read_out, small_project
from autograd import hessian
from cases import make_project
from file_dialogs import naming, save_as
from msgspec.structs import replace

from playground.course.lessons import lesson
from playground.network.layers import Dense
from playground.network.links import BIAS, Link
from playground.project import Project
from playground.topics.hessian import methods, studies
from playground.topics.surface import error_surface
from playground.ui.base.text import short
from playground.ui.figures import names
from playground.ui.pages.gradients.options import GradientsOptions
from playground.ui.pages.hessian.options import HessianOptions
from playground.ui.pages.surface.options import SurfaceOptions
from playground.ui.panels import status


@pytest.fixture
def show(open_app, monkeypatch):
    monkeypatch.setattr(methods, "_COSTS_SECONDS", 0.02)
    monkeypatch.setattr(status, "_QUIET_MILLISECONDS", 0)

    def open_view(project=None, **options):
        view, kind = (
            ("gradients", GradientsOptions)
            if options.get("page") in ("flow", "jacobian")
            else ("hessian", HessianOptions)
        )
        app = open_app(project or small_project().train(10), view=view, parts=[kind(**options)])
        return app, app.view(view)

    return open_view


def exact(project):
    batch = project.dataset.batches["training"]
    return hessian(lambda weights: oracle.objective(project, weights, batch))(project.weights)


def eigenvalues(project):
    return np.linalg.eigvalsh(exact(project))[::-1]


def test_the_facts_and_clicking_an_eigenvalue(show):
    app, view = show(make_project())
    values, page = eigenvalues(app.project), view.page("spectrum")
    assert [value.full_text for value, _ in page.facts.values()] == [
        "Not stationary",
        f"{(values > 0).sum()} · 0 · {(values < 0).sum()}",
        short(abs(values).max() / abs(values).min()),
        f"2/λmax = {short(2 / values[0])}",
    ]
    assert view.used.full_text == "Of the mean cross-entropy + L2 0.03 + L1 0.01, on 6 training examples"
    place = (len(values), app.figure("Eigenvalues").vertical(values)[-1])
    assert read_out(app, app.card("Eigenvalues"), *place) == f"Eigenvalue 20: {short(values[-1], 6)}"
    click_at(app, app.figure("Eigenvalues"), *place)
    assert {"number 20", f"λ = {short(values[-1], 4)}"} <= set(app.labels())
    vector = app.figure("Eigenvector").slots()
    np.testing.assert_allclose(exact(app.project) @ vector, values[-1] * vector, atol=1e-9)
    assert np.linalg.norm(vector) == pytest.approx(1)


@pytest.mark.slow
def test_the_spectrum_and_its_extremes_follow_training(show):
    app, _ = show()
    app.click("Extremes through training")
    app.play_until(lambda: min(found(app, "extremes").epochs[-1], found(app, "curvature").project.epoch) > 45)
    trend, values = found(app, "extremes"), eigenvalues(app.project)
    np.testing.assert_allclose(found(app, "curvature").spectrum.eigenvalues, values, atol=1e-9)
    assert (trend.epochs[0], trend.epochs[-1]) == (0, app.project.epoch)
    assert (np.diff(trend.epochs) > 0).all()
    np.testing.assert_allclose(trend.values[-1], values[[-1, 0]], atol=1e-9)
    np.testing.assert_allclose(trend.values[0], eigenvalues(app.project.rewound())[[-1, 0]], atol=1e-9)
    app.press("Ctrl+R")
    assert found(app, "extremes").epochs.tolist() == [0]


def test_the_heat_map_and_the_methods(show):
    app, view = show()
    app.click("Matrix and methods")
    page, matrix, project = view.page("matrix"), exact(app.project), app.project
    first, second = (names.link_name(project, project.network.layout.first_link(n)) for n in (2, 7))
    assert read_out(app, app.card("Hessian"), 7, 2) == f"{short(matrix[2, 7], 4)}: {first} | {second}"
    assert page.table.rowCount() == 6
    line = [result.name for result in found(app, "methods").results].index("diagonal")
    app.click(page.table.viewport(), page.table.visualItemRect(page.table.item(line, 0)).center())
    assert read_out(app, app.card("Hessian"), 6, 2).startswith("0: ")
    diagonal = np.array([column for _, column in app.figure("Hessian").numbers()[1:]])
    assert page.table.item(line, 2).text() == short(
        np.linalg.norm(diagonal - matrix) / np.linalg.norm(matrix), 2
    )
    assert found(app, "costs")[0, 0] == 21
    check_screen(app)


def test_a_small_matrix_names_its_weights_and_is_read_anew_under_a_resting_pointer(show):
    app, _ = show(small_project(Dense(1)), page="matrix")
    card = app.card("Hessian")
    assert [key.text for key in card.figure.legend.keys[-2:]] == [
        "4: unit 1 of hidden layer 1 → the output",
        "5: bias of the output",
    ]
    before = read_out(app, card, 0, 0)
    app.press("Ctrl+.")
    assert app.project.epoch == 1
    assert card.caption.full_text != before
    assert card.caption.full_text.startswith(f"{short(exact(app.project)[0, 0], 4)}: ")


def test_the_jacobian_at_a_clicked_example(show):
    app, view = show(make_project(head="softmax"), page="jacobian")
    view.page("jacobian")
    click_at(app, app.figure("Sensitivity"), -0.5, 0.25)
    point = np.array(app.state.options.example.inputs)
    np.testing.assert_allclose(point, [-0.5, 0.25], atol=0.02)
    slopes = (
        app.project.predict(point + 1e-5 * np.eye(2)) - app.project.predict(point - 1e-5 * np.eye(2))
    ) / 2e-5
    np.testing.assert_allclose(found(app, "sensitivity").matrix, slopes.T, atol=1e-8)
    assert read_out(app, app.card("Jacobian"), 2, 1).startswith(f"backprop {short(slopes[1, 2], 7)},")
    before = found(app, "sensitivity").steepness
    app.choose("Output shown", "3")
    assert app.figure("Sensitivity").subtitle == "p(3)"
    assert not np.allclose(found(app, "sensitivity").steepness, before)


def test_vanishing_deltas_head_the_network_where_no_unit_is_marked(show):
    app, _ = show(small_project(*[Dense(3, "logistic")] * 8), page="flow")
    flow, heading = found(app, "flow").values[-1], app.figure("Network").subtitle
    assert (flow.is_vanishing, flow.dead, flow.saturated) == (True, set(), set())
    assert f"to {short(flow.deltas[0], 2)} in the first layer" in heading
    assert "dead" not in heading


def test_dead_and_saturated_units_are_counted(show):
    project = small_project(Dense(2, "relu"), Dense(2)).with_weight(Link(1, 1, BIAS), -50)
    app, _ = show(project.with_weight(Link(2, 0, BIAS), 8), page="flow")
    app.step_epochs(2)
    trend = found(app, "flow")
    assert (trend.epochs.tolist(), trend.values[-1].dead, trend.values[-1].saturated) == (
        [0, 1, 2],
        {(1, 1)},
        {(2, 0)},
    )
    assert "of 4 hidden units, 1 dead and 1 saturated" in app.labels()
    check_screen(app)


def test_above_3000_weights_both_ends_are_numbered_among_all(show, monkeypatch):
    small = make_project(examples=2).experiment
    wide = replace(small.architecture, hidden=(Dense(54), Dense(54)))
    monkeypatch.setattr(error_surface, "RESOLUTIONS", (11,))
    app, _ = show(Project.start(replace(small, architecture=wide)), eigenvalue=5)
    assert {"only the extreme ones, by Lanczos", "number 3187"} <= set(app.labels())
    assert "no histogram" in app.figure("Histogram").message
    check_screen(app)
    vectors, panel = found(app, "curvature").spectrum.eigenvectors, app.view("surface").panel
    app.look(SurfaceOptions(kind="eigenvectors", eigenvectors=(0, 3)), view="surface")
    message = "With this many weights only eigenvectors 1 to 3 and 3185 to 3187 are known."
    assert message in app.settle().labels()
    app.enter(panel.eigenvectors[1], "3187")
    np.testing.assert_allclose(found(app, "landscape").surface.plane.directions, vectors[[0, 5]], atol=1e-9)


def test_cancel_and_compute(show, monkeypatch):
    app, view = show()
    with held(monkeypatch, studies, "spectrum"):
        app.click("One epoch", settle=False)
        app.wait(view.status.cancel.isVisible)
        assert view.status.words.full_text == "Computing… Shown for the weights of epoch 10."
        app.click("Cancel")
        assert view.status.words.full_text == "Cancelled. Shown for the weights of epoch 10."
    app.click("Compute")
    assert found(app, "curvature").project.epoch == 11
    assert (view.status.words.full_text, view.status.resume.isVisible()) == ("", False)


def test_another_question_after_cancel_is_not_called_cancelled(show, monkeypatch):
    app, view = show()
    with held(monkeypatch, studies, "spectrum"):
        app.click("One epoch", settle=False)
        app.wait(view.status.cancel.isVisible)
        app.click("Cancel")
        app.click(app.figure("Eigenvalues").canvas.viewport(), settle=False)
        app.wait(view.status.cancel.isVisible)
        assert view.status.words.full_text.startswith("Computing…")


@pytest.mark.parametrize(
    "edit",
    [
        lambda state: state.edit_settings("regularization", l2=0.5),
        lambda state: state.edit_data(seed=5),
        lambda state: state.change(lambda _: small_project(Dense(2, "softplus"))),
    ],
    ids=["penalty", "data", "network"],
)
@pytest.mark.slow
def test_a_result_for_another_experiment_is_never_shown(show, monkeypatch, edit):
    app, view = show()
    frames = []
    with held(monkeypatch, studies, "spectrum") as called:
        app.click("One epoch", settle=False)
        app.wait(called.is_set)
        edit(app.state)
        app.wait(lambda: app.state.is_current)
        app.state.published.connect(frames.append)
        assert (app.figure("Eigenvalues").message, view.page("spectrum").facts["rate"][0].full_text) == (
            "Computing…",
            "–",
        )
    app.settle()
    shown = [frame.results["curvature"].value for frame in frames if "curvature" in frame.results]
    assert shown
    for curvature in shown:
        np.testing.assert_allclose(curvature.spectrum.eigenvalues, eigenvalues(app.project), atol=1e-9)


def test_closing_in_the_middle_leaves_no_thread(show, monkeypatch):
    app, _ = show()
    with held(monkeypatch, studies, "spectrum") as called:
        app.click("One epoch", settle=False)
        app.wait(called.is_set)
        app.window.close_without_asking()
        assert not [thread for thread in threading.enumerate() if thread.name.startswith("playground")]


@pytest.mark.slow
def test_the_options_survive_saving_and_reopening(show, tmp_path):
    app, view = show(page="matrix", eigenvalue=4, trend=True, method="diagonal")
    options, path = app.state.options, save_as(app, tmp_path / "hessian.nnp")
    app.press("Ctrl+N")
    with naming(app, path):
        app.press("Ctrl+O")
    assert app.state.options == options
    view = app.workspace.view
    assert view.page("matrix").isVisible()


def test_a_step_times_gradients_only_if_it_shows_them_and_takes_a_click_on_its_table(show):
    app, _ = show()
    app.state.lessons.open(lesson("diagonal-hessian"), step=1)
    app.wait(lambda: app.window.is_settled)
    app.settle()
    guide = app.workspace.guide
    app.click(guide.stage.controls["Shifted"])
    assert not guide.attempt.is_solved
    table = guide.stage.view.page("matrix").table
    app.click(table.viewport(), table.visualItemRect(table.item(0, 0)).center())
    assert guide.attempt.is_solved
    assert "costs" not in app.state.frame.results
    app.click("Explore freely")
    assert found(app, "costs")[0, 0] == 21
