from collections import defaultdict
from dataclasses import replace

import numpy as np
import oracle
import pytest
from autograd import grad, hessian
from cases import LINK_CASES, make_project, with_penalties
from scipy.ndimage import map_coordinates
from sklearn.decomposition import PCA

from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.symmetries import flipped
from playground.progress import unobserved
from playground.project import Project
from playground.topics import retraining
from playground.topics.hessian.spectrum import spectrum
from playground.topics.hessian.studies import profile_along
from playground.topics.surface import error_surface, planes

KINDS = ("weights", "eigenvectors", "path", "random")


def problem(project):
    return error_surface.objective_on(project, "training")


def expected(project, weights):
    return oracle.objective(project, weights, project.dataset.batches["training"])


def path_of(project):
    return np.array([record.weights for record in project.run.history.records])


def plane_of(project, kind):
    if kind == "eigenvectors":
        objective, batch = problem(project)
        vectors = spectrum(objective, project.weights, batch, unobserved).eigenvectors
        return planes.Plane(project.weights, vectors[[0, -1]])
    if kind == "weights":
        return planes.through_two_weights(project.weights, (5, 2))
    if kind == "path":
        return planes.along_path(project.weights, path_of(project))
    return planes.random_per_unit(project.network, project.weights, 1)


def surveyed(project, kind, points=11):
    plane = plane_of(project, kind)
    window = planes.window_around(plane.coordinates(project.weights[None]), 1.5)
    return error_surface.survey(*problem(project), plane, window, points, unobserved)


@pytest.fixture(scope="module")
def trained():
    return make_project(head="softmax", links="everything").train(20)


@pytest.mark.parametrize("links", LINK_CASES)
@pytest.mark.parametrize("kind", KINDS)
def test_the_center_is_the_objective_and_other_points_are_the_oracles(kind, links):
    project = make_project("gelu", "softmax", links).train(5)
    found = surveyed(project, kind)
    assert found.values[5, 5] == pytest.approx(expected(project, project.weights), rel=1e-12)
    for row, column in ((0, 0), (2, 9), (10, 3)):
        first, second = found.plane.directions
        weights = found.plane.origin + found.x[column] * first + found.y[row] * second
        assert found.values[row, column] == pytest.approx(expected(project, weights), rel=1e-11)


def test_the_coordinates_of_two_weights_are_those_weights(trained):
    plane, weights = plane_of(trained, "weights"), trained.weights.copy()
    weights[[5, 2]] = 7, -3
    np.testing.assert_array_equal(plane.weights(np.array([7, -3])), weights)
    np.testing.assert_allclose(plane.coordinates(weights + np.eye(len(weights))[0]), [7, -3])


def test_validation_is_judged_without_penalties():
    with pytest.raises(Refusal, match="no validation"):
        error_surface.objective_on(make_project(), "validation")
    project = Project.start(Experiment(regularization=make_project().experiment.regularization))
    (value,) = error_surface.values_of(
        *error_surface.objective_on(project, "validation"), project.weights[None], unobserved
    )
    batch = project.dataset.batches["validation"]
    assert value == pytest.approx(oracle.mean_error(project, project.weights, batch), rel=1e-12)


def test_the_principal_plane_and_its_share_are_scikit_learns(trained):
    plane, pca = plane_of(trained, "path"), PCA(2).fit(path_of(trained))
    np.testing.assert_allclose(abs(plane.directions @ pca.components_.T), np.eye(2), atol=1e-9)
    path = error_surface.trace_path(trained, *problem(trained), plane, unobserved)
    assert path.variance_held == pytest.approx(pca.explained_variance_ratio_.sum(), rel=1e-12)


def test_a_path_is_projected_at_right_angles_onto_a_skewed_plane(trained):
    plane, weights = plane_of(trained, "random"), path_of(trained)
    basis = np.linalg.qr(plane.directions.T).Q
    path = error_surface.trace_path(trained, *problem(trained), plane, unobserved)
    assert path.variance_held == pytest.approx(
        (weights @ basis).var(axis=0).sum() / weights.var(axis=0).sum()
    )
    shadows = trained.weights + (weights - trained.weights) @ basis @ basis.T
    np.testing.assert_array_equal(path.epochs, range(21))
    for values, points in ((path.true_values, weights), (path.plane_values, shadows)):
        np.testing.assert_allclose(values, [expected(trained, each) for each in points], rtol=1e-11)


def test_a_path_needs_training():
    project = make_project()
    with pytest.raises(Refusal, match="Train for a few epochs"):
        plane_of(project, "path")
    assert plane_of(project, "random").variance_held(path_of(project)) is None


def test_a_long_path_is_thinned_and_ends_at_the_present_epoch():
    epochs = [record.epoch for record in retraining.path_records(make_project().train(300).at_epoch(250))]
    assert (len(epochs), epochs[:3], epochs[-1]) == (retraining.MOST_PATH_POINTS, [0, 1, 2], 250)
    assert epochs == sorted(set(epochs))


@pytest.mark.parametrize("activation", ["tanh", "maxout", "prelu"])
@pytest.mark.parametrize("links", LINK_CASES)
def test_random_directions_are_as_long_as_each_units_weights(activation, links):
    project = make_project(activation, links=links)
    by_unit = defaultdict(list)
    for number in range(project.weights.size):
        link = project.network.layout.first_link(number)
        by_unit[link.layer, link.unit].append(number)
    for numbers in by_unit.values():
        lengths = np.linalg.norm(plane_of(project, "random").directions[:, numbers], axis=1)
        np.testing.assert_allclose(lengths, np.linalg.norm(project.weights[numbers]), rtol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_the_local_quadratic_is_autograds(trained, kind):
    found, center = surveyed(trained, kind), np.array([0.2, -0.1])
    quadratic = error_surface.local_quadratic(*problem(trained), found, center)

    def height(point):
        return expected(trained, found.plane.origin + point @ found.plane.directions)

    curvatures, vectors = np.linalg.eigh(hessian(height)(center))
    np.testing.assert_allclose(quadratic.gradient, grad(height)(center), rtol=0, atol=1e-9)
    np.testing.assert_allclose(quadratic.curvatures, curvatures[::-1], rtol=0, atol=1e-9)
    axes = quadratic.axes.T[[1, 4]] - center
    np.testing.assert_allclose(abs(axes @ vectors), 0.6 * np.eye(2), atol=1e-7)


def test_the_cut_to_a_flipped_unit_has_level_ends_and_a_barrier():
    project = with_penalties(make_project()).train(300)
    start, end = project.weights, flipped(project.network, project.weights, (2, 0))
    cut = error_surface.cut_between(*problem(project), start, end, unobserved)
    values = np.array([expected(project, (1 - share) * start + share * end) for share in cut.shares])
    np.testing.assert_allclose(cut.values, values, rtol=1e-11)
    assert cut.values[cut.shares == 0] == pytest.approx(cut.values[cut.shares == 1], rel=1e-12)
    assert cut.barrier == pytest.approx(values[20:101].max() - values[20])
    assert cut.barrier > 0
    assert error_surface.cut_between(*problem(project), start, start, unobserved).barrier == pytest.approx(0)


def test_the_profile_and_its_parabola(trained):
    direction = plane_of(trained, "eigenvectors").directions[0]
    profile = profile_along(*problem(trained), trained.weights, direction, unobserved)

    def height(step):
        return expected(trained, trained.weights + step * direction)

    steps = profile.steps
    np.testing.assert_allclose(profile.values, [height(step) for step in steps], rtol=1e-11)
    parabola = height(0.0) + grad(height)(0.0) * steps + grad(grad(height))(0.0) * steps**2 / 2
    np.testing.assert_allclose(profile.parabola, parabola, rtol=0, atol=1e-9)


@pytest.mark.parametrize("is_log", [False, True])
def test_heights_run_from_0_to_1_and_rounding_is_no_relief(trained, is_log):
    found = surveyed(trained, "random")
    scaled = np.log(found.values) if is_log else found.values
    heights = error_surface.relief(found, is_log).heights
    np.testing.assert_allclose(heights, (scaled - scaled.min()) / np.ptp(scaled), atol=1e-12)
    for values in (0 * heights, 0.7 + 3e-16 * heights):
        flat = error_surface.relief(replace(found, values=values), is_log)
        assert (flat.heights.any(), flat.contours.size, flat.high) == (False, 0, values.max())


def test_heights_between_the_grid_points_are_scipys(trained):
    relief = error_surface.relief(surveyed(trained, "random"), False)
    shares = np.vstack([np.random.default_rng(0).random((50, 2)), [[0, 0], [1, 1], [1, 0]]])
    expected = map_coordinates(relief.heights, shares.T[::-1] * (len(relief.heights) - 1), order=1)
    np.testing.assert_allclose(relief.heights_at(shares), expected, atol=1e-14)


def test_a_window_where_everything_overflows_is_refused():
    project = make_project("identity", "one-output")
    with pytest.raises(Refusal, match="too large"):
        error_surface.survey(
            *problem(project), plane_of(project, "random"), (1e200, 2e200) * 2, 11, unobserved
        )
