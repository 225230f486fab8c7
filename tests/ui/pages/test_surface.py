import time

import numpy as np
import oracle
import pytest
from analysis_views import check_screen, click_at, found, held, read_out, scroll, small_project
from cases import with_training
from driver import RIGHT
from file_dialogs import naming, save_as
from PySide6.QtCore import QPointF

from playground.files.project_file import save_project
from playground.network.layers import Dense
from playground.network.links import BIAS, Link
from playground.topics.comparison import Lane
from playground.topics.surface import error_surface, race
from playground.topics.surface import landscape as landscapes
from playground.ui.base.text import short
from playground.ui.commands.main import main
from playground.ui.pages.surface import analyses
from playground.ui.pages.surface.options import SurfaceOptions
from playground.ui.panels import status
from playground.ui.panels.symmetry_menu import count_text


@pytest.fixture
def show(open_app, monkeypatch):
    monkeypatch.setattr(race, "LAPS", 2)
    monkeypatch.setattr(analyses, "RACE_BUDGET", 40)
    monkeypatch.setattr(status, "_QUIET_MILLISECONDS", 0)

    def open_view(project=None, **options):
        app = open_app(
            project or small_project().train(10),
            view="surface",
            parts=[SurfaceOptions(**{"kind": "weights"} | options)],
        )
        return app, app.view("surface")

    return open_view


def drawn(app):
    return found(app, "landscape").surface


def objective(app, weights):
    return oracle.objective(app.project, weights, app.project.dataset.batches["training"])


def place_of(graph, link):
    path = graph.places.path(graph.places.number_of[link])
    points = (QPointF(path.pointAtPercent(share / 20).toPoint()) for share in range(5, 18))
    return next(point for point in points if graph.thing_at(point) == link)


def test_each_plane_goes_through_the_network(show):
    app, _ = show()
    for kind in ("Hessian eigenvectors", "Along the path", "Random directions", "Two weights"):
        earlier = drawn(app).plane
        app.choose("Plane", kind)
        landscape = found(app, "landscape")
        assert not landscape.surface.plane.same_as(earlier)
        np.testing.assert_allclose(
            drawn(app).plane.weights(landscape.path.coordinates[-1]), app.project.weights
        )
        assert "training error · 101 × 101" in app.labels()
        check_screen(app)
    value = short(objective(app, app.project.weights), 5)
    assert read_out(app, app.card("Surface"), *app.project.weights[:2]).endswith(f"→ {value}")


@pytest.mark.slow
def test_other_eigenvectors_and_other_random_directions(show):
    app, view = show(kind="eigenvectors")
    first = drawn(app).plane.directions
    app.enter(view.panel.eigenvectors[1], "9")
    np.testing.assert_allclose(drawn(app).plane.directions @ first.T, [[1, 0], [0, 0]], atol=1e-12)
    for number in ("1", "10"):
        app.enter(view.panel.eigenvectors[1], number)
        assert "Choose two different eigenvectors, from 1 to 9." in app.labels()
    app.choose("Plane", "Random directions")
    earlier = drawn(app).plane
    app.click("Other directions")
    assert not drawn(app).plane.same_as(earlier)


def test_picking_two_weights(show):
    app, _ = show()
    links = (Link(2, 0, 1, 1), Link(1, 1, BIAS))
    app.click(app.figure("Network"), place_of(app.figure("Network"), links[0]))
    app.click(app.figure("Network"), app.figure("Network").places.boxes[1, 1].center())
    numbers = [app.project.network.layout.weight_number(link) for link in links]
    np.testing.assert_array_equal(drawn(app).plane.directions, np.eye(9)[numbers])


def test_it_appears_coarse_and_sharpens(show, monkeypatch):
    app, _ = show()
    monkeypatch.setattr(landscapes, "_AT_ONCE", 0)
    with held(monkeypatch, error_surface, "survey", lambda *arguments: arguments[4] > 11):
        app.click(app.figure("Network"), app.figure("Network").places.boxes[1, 1].center(), settle=False)
        app.wait(lambda: "training error · 11 × 11" in app.labels())
    assert "training error · 101 × 101" in app.settle().labels()


def test_pan_and_zoom_recompute_and_follow_recenters(show):
    app, _ = show()
    plot, first, weights = app.figure("Surface"), drawn(app).window, app.project.weights
    (x, y), canvas = weights[:2], plot.canvas.viewport()
    app.drag(canvas, plot.pixel_of(x, y), plot.pixel_of(x + 0.5, y), plot.pixel_of(x + 1, y - 2))
    panned = drawn(app).window
    np.testing.assert_allclose(np.subtract(panned, first), [-1, -1, 2, 2], atol=0.05)
    assert not app.control("Follow the network").isChecked()
    scroll(app, canvas, plot.pixel_of(x, y), 2)
    app.wait(lambda: drawn(app).window != panned)
    zoomed = drawn(app.settle())
    assert np.ptp(zoomed.x) == pytest.approx(6 * 0.8**2)
    corner = np.r_[zoomed.x[-1], zoomed.y[0], weights[2:]]
    assert zoomed.values[0, -1] == pytest.approx(objective(app, corner), rel=1e-5)
    assert app.project.weights is weights
    app.click("Follow the network")
    assert drawn(app).window == first


def test_a_trained_network_opens_on_the_plane_of_its_path_until_another_is_chosen(show):
    app, _ = show(small_project(), kind=None)
    assert app.control("Plane").currentText() == "Two weights"
    app.step_epochs(5)
    assert app.control("Plane").currentText() == "Along the path"
    assert found(app, "landscape").path.variance_held > 0.9
    app.choose("Plane", "Two weights")
    app.step_epochs(1)
    assert found(app, "landscape").options.kind == "weights"


@pytest.mark.slow
def test_a_stray_scroll_over_the_surface_is_reset_and_the_solid_zooms(show):
    app, _ = show(kind=None)
    before, plot = app.state.options[SurfaceOptions], app.figure("Surface")
    scroll(app, plot.canvas.viewport(), plot.zoom_area.center(), -2)
    app.wait(lambda: app.state.options[SurfaceOptions].pinned)
    app.settle().click("Reset zoom")
    assert app.state.options[SurfaceOptions].survey(app.project) == before.survey(app.project)
    assert not plot.reset_button.isVisible()
    app.click("In three dimensions")
    solid = app.figure("Surface")
    place = QPointF(solid.rect().center()) + QPointF(40, 30)
    scroll(app, solid, place, 3)
    assert solid.magnification == pytest.approx(0.8**-3)
    solid.setFocus()
    app.press("Left", "0")
    assert (solid.magnification, app.state.options[SurfaceOptions].turn) == (1, 331)


def test_heights_overlays_and_turning_the_solid(show):
    app, view = show()
    for name in ("log", "quadratic"):
        app.click(view.panel.switches[name])
    assert found(app, "landscape").relief.is_log
    assert any(key.text.startswith("quadratic, λ = ") for key in app.figure("Surface").legend.keys)
    app.choose(view.panel.part, "validation error")
    project = app.project
    error = oracle.mean_error(project, project.weights, project.dataset.batches["validation"])
    assert drawn(app).values[50, 50] == pytest.approx(error, rel=1e-5)
    app.click("In three dimensions")
    before, middle = app.figure("Surface").grab().toImage(), QPointF(app.figure("Surface").rect().center())
    app.drag(app.figure("Surface"), middle, middle + QPointF(-100, 50))
    assert (app.state.options[SurfaceOptions].turn, app.state.options[SurfaceOptions].tilt) == pytest.approx(
        (5, 52)
    )
    assert app.figure("Surface").grab().toImage() != before


def test_a_click_descends_from_there_and_undo_brings_the_run_back(show):
    app, _ = show()
    before, plane = app.project, drawn(app).plane
    click_at(app, app.figure("Surface"), 1.5, -1)
    app.wait(lambda: app.project.epoch > 2)
    app.click("Pause")
    start = app.project.run.history.records[0].weights
    np.testing.assert_allclose(start[:2], [1.5, -1], atol=0.03)
    np.testing.assert_array_equal(start[2:], before.weights[2:])
    assert drawn(app).plane.same_as(plane)
    assert found(app, "landscape").path.epochs[-1] == app.project.epoch
    app.press("Ctrl+Z")
    assert app.project.epoch == 10
    np.testing.assert_array_equal(app.project.weights, before.weights)


def test_it_follows_training_unless_pinned(show):
    app, _ = show(kind="random")
    app.play_until(lambda: found(app, "landscape").path.epochs[-1] > 15)
    followed = drawn(app).plane
    np.testing.assert_array_equal(followed.origin, app.project.weights)
    app.click("Follow the network")
    app.step_epochs(2)
    assert drawn(app).plane.same_as(followed)
    assert found(app, "landscape").path.epochs[-1] == app.project.epoch


def test_a_race_leaves_the_run_alone_and_a_click_starts_it_again(show):
    app, view = show(racers=("sgd",))
    run = app.project.run
    app.click("L-BFGS")
    app.click("Start from here")
    assert [runner.optimizer for runner in found(app, "race")] == ["sgd", "lbfgs"]
    for runner in found(app, "race"):
        np.testing.assert_array_equal(runner.weights[0], run.weights)
        assert runner.values[-1] == pytest.approx(objective(app, runner.weights[-1]), abs=1e-9)
    assert app.project.run is run
    check_screen(app)
    click_at(app, app.figure("Surface"), 1, 1)
    assert not app.state.playing
    np.testing.assert_allclose(found(app, "race")[0].weights[0, :2], [1, 1], atol=0.03)
    app.click("Clear the race")
    assert view.path.isVisible()


def test_the_cut_across_a_flipped_unit(show):
    app, _ = show(with_training(small_project(), optimizer="adam").train(60), kind="cut")
    assert app.figure("Cut").example
    assert "Keep one set of weights as A" in app.workspace.view.example.words.text()
    before, rows = app.project, app.project.dataset.examples.inputs
    app.click("Keep these as A")
    app.click(app.figure("Network"), app.figure("Network").places.boxes[1, 0].center(), RIGHT)
    assert list(app.menu_entries())[-1] == "Weight vectors with this same function: 8"
    app.pick("Flip its sign")
    app.click("Keep these as B")
    np.testing.assert_allclose(app.project.predict(rows), before.predict(rows), atol=1e-12)
    cut = found(app, "cut")
    assert cut.values[cut.shares == 1] == pytest.approx(objective(app, before.weights), rel=1e-12)
    assert f"a barrier of {short(cut.barrier)}" in app.labels()
    unswapped = app.project.weights
    app.click(app.figure("Network"), app.figure("Network").places.boxes[1, 0].center(), RIGHT)
    app.pick("Swap it with", "unit 2")
    np.testing.assert_array_equal(app.project.weights[:4], unswapped[[2, 3, 0, 1]])


def test_a_huge_count_is_rounded():
    assert count_text(small_project(Dense(20, "relu"))).endswith(": 2.4e18")


def test_a_cancelled_race_does_not_pass_the_one_before_off_as_its_own(show, monkeypatch):
    app, view = show(racers=("cg",))
    app.click("Start from here")

    def endless(*arguments):
        while True:
            arguments[-1](0.5)
            time.sleep(0.005)

    monkeypatch.setattr(Lane, "advance", endless)
    app.click("L-BFGS", settle=False)
    app.wait(view.status.cancel.isVisible)
    app.click("Cancel")
    assert (found(app, "race"), app.figure("Race").message) == (None, "Cancelled.")


def test_dragging_the_old_picture_does_not_pin_it_under_the_name_of_the_new_plane(show, monkeypatch):
    app, view = show(kind="eigenvectors")
    old, canvas = drawn(app).plane, app.figure("Surface").canvas.viewport()
    with held(monkeypatch, landscapes, "spectrum") as called, monkeypatch.context() as impatient:
        impatient.setattr(app, "settle", lambda: app.wait(lambda: app.state.is_current))
        app.enter(view.panel.eigenvectors[1], "5")
        app.wait(called.is_set)
        app.drag(canvas, app.figure("Surface").pixel_of(0, 0), app.figure("Surface").pixel_of(0.5, 0))
    assert not drawn(app.settle()).plane.same_as(old)


@pytest.mark.slow
def test_the_options_survive_saving_and_reopening(show, tmp_path):
    app, _ = show(kind="random", seed=3, log=True, racers=("cg",), solution_a=(0.1,) * 9)
    app.click("Start from here")
    options, values = app.state.options, drawn(app).values
    path = save_as(app, tmp_path / "surface.nnp")
    app.press("Ctrl+N")
    with naming(app, path):
        app.press("Ctrl+O")
    assert app.state.options == options
    np.testing.assert_array_equal(drawn(app).values, values)


def test_the_error_against_the_clicked_weight_and_its_slope_are_the_oracles(show):
    app, view = show()
    project = app.project
    app.choose("Plane", "One weight")
    link = project.network.layout.first_link(3)
    app.click(view.graph, place_of(view.graph, link))
    shown = found(app, "one-weight")
    assert (shown.link, view.graph.picker.picks) == (link, [link])
    assert view.one_weight.isVisible()
    assert view.fit.has_content

    def error(weight):
        return objective(app, np.where(np.arange(project.weights.size) == 3, weight, project.weights))

    now = project.weights[3]
    for weight, height in (*shown.curve.T[::60], shown.path[:, -1]):
        assert height == pytest.approx(error(weight))
    assert shown.path[0, [0, -1]].tolist() == [project.initial_weights[3], now]
    assert shown.slope == pytest.approx((error(now + 1e-6) - error(now - 1e-6)) / 2e-6, abs=1e-7)


@pytest.mark.slow
def test_the_race_is_in_float64_whatever_the_precision_of_training(show):
    double = small_project().train(10)
    app, _ = show(with_training(double, precision="float32"), racers=("sgd",))
    app.click("Start from here")
    *_, (expected,) = race.race(double, double.weights, ["sgd"], 40, lambda _: None)
    np.testing.assert_array_equal(found(app, "race")[0].weights, expected.weights)


@pytest.mark.slow
def test_the_command_line_gives_the_heights_in_full_and_the_window_to_five_digits(show, tmp_path):
    app, _ = show()
    save_project(app.project, tmp_path / "a.nnp", {"options": {"surface": {"kind": "weights"}}})
    assert main(["plot", str(tmp_path / "a.nnp"), "surface", str(tmp_path / "a.csv")]) == 0
    rows = np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1, encoding="utf-8-sig")
    exact = [objective(app, np.r_[x, y, app.project.weights[2:]]) for x, y, _ in rows[::500]]
    np.testing.assert_allclose(rows[::500, 2], exact, rtol=1e-12)
    on_screen = dict(app.figure("Surface").numbers())["error"]
    assert 1e-12 < np.abs(on_screen / rows[:, 2] - 1).max() < 1e-5
