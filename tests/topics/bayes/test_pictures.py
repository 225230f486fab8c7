"""What the Posterior page draws, against closed forms and scikit-learn."""

import numpy as np
import pytest
from sklearn.metrics import log_loss

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.posterior.predictive import moderated, moderated_log_loss
from playground.project import Project
from playground.topics.bayes import ellipse, pictures
from playground.topics.bayes.evidence import trained_to_mode
from playground.topics.bayes.laplace import laplace
from playground.training.penalties.regularization import Regularization


def fitted(name, *hidden):
    data = Data(Generated(name, 40, 0.2), standardize=False)
    experiment = Experiment(
        data, Architecture(hidden=hidden), regularization=Regularization(0.01, biases=True)
    )
    project = trained_to_mode(Project.start(experiment), "outer_product")
    return project, laplace(project)


@pytest.fixture(scope="module")
def linear():
    """With its A, written out in the order of the weight vector."""
    project, posterior = fitted("relevance")
    rows = project.dataset.examples.inputs[project.dataset.rows["training"]]
    design = design_of(project, rows)
    return project, posterior, posterior.beta * (design.T @ design + len(rows) * 0.01 * np.eye(4))


def design_of(project, rows):
    return np.hstack([project.with_weights(unit).predict(rows) for unit in np.eye(4)])


def test_training_to_the_mode_reaches_it():
    assert fitted("circle", Dense(3))[1].is_at_mode


@pytest.mark.parametrize("along", [0, 2, pictures.EXAMPLES])
def test_a_slice_has_the_closed_form_spread(linear, along):
    project, posterior, precision = linear
    cut = pictures.slice_of(project, posterior, along)
    design = design_of(project, cut.inputs)
    variance = 1 / posterior.beta + (design @ np.linalg.inv(precision) * design).sum(axis=1)
    np.testing.assert_allclose(cut.bands.spread[:, 0] ** 2, variance, rtol=1e-9)
    if along == pictures.EXAMPLES:
        assert sorted(cut.rows) == sorted(project.dataset.rows["validation"])
        assert (np.diff(cut.bands.mean[:, 0]) >= 0).all()
    else:
        np.testing.assert_array_equal(cut.inputs[:, along], cut.x)
        assert np.ptp(cut.x) > 2 * np.ptp(project.dataset.examples.inputs[:, along])


def test_the_map_of_the_spread_has_the_second_input_upward(linear):
    project, posterior, precision = linear
    found = pictures.spread_map(project, posterior, (2, 0))
    x, y = found.axes
    design = design_of(project, np.array([[y[3], project.dataset.input_means[1], x[40]]]))[0]
    expected = design @ np.linalg.solve(precision, design)
    assert found.bands.from_weights.reshape(len(y), len(x))[3, 40] ** 2 == pytest.approx(expected)


def test_the_ellipses_are_blocks_of_the_matrix_and_of_its_inverse(linear):
    _, posterior, precision = linear
    section, block = ellipse.through_weights(posterior, [3, 1]), np.ix_([3, 1], [3, 1])
    np.testing.assert_allclose(section.center, posterior.weights[[3, 1]])
    np.testing.assert_allclose(section.conditional, np.linalg.inv(precision[block]))
    np.testing.assert_allclose(section.marginal, np.linalg.inv(precision)[block])
    axes, extremes = ellipse.through_extreme_axes(posterior), 1 / np.linalg.eigvalsh(precision)[[0, -1]]
    for covariance in (axes.conditional, axes.marginal):
        np.testing.assert_allclose(covariance, np.diag(extremes), atol=1e-12)


def test_a_linear_model_has_its_true_contours_on_the_ellipses(linear):
    project, posterior, _ = linear
    section = ellipse.through_weights(posterior, [0, 1])
    *_, ground = ellipse.grounds(project, posterior, section, is_marginal=False)
    for outline in (ground.true_outline, section.outline(section.conditional)):
        offsets = outline[:, ~np.isnan(outline[0])].T - section.center
        radii = np.sqrt((offsets @ np.linalg.inv(section.conditional) * offsets).sum(axis=1))
        assert set(radii.round(2)) == {1, 2}


@pytest.mark.parametrize("name", ["mixture", "blobs", "labels"])
def test_log_losses_are_those_of_the_probabilities(name):
    project, posterior = fitted(name, Dense(2))
    examples, rows = project.dataset.examples, project.dataset.rows["validation"]
    inputs, targets = examples.inputs[rows], examples.targets[rows]

    def loss(probabilities):
        if name == "blobs":
            return log_loss(targets.argmax(axis=1), probabilities)
        return sum(log_loss(t, p, labels=[0, 1]) for t, p in zip(targets.T, probabilities.T, strict=True))

    losses = pictures.log_losses(project, posterior)
    assert losses.plain == pytest.approx(loss(project.predict(inputs)))
    assert losses.moderated == pytest.approx(loss(moderated(project, posterior, inputs)))
    found = pictures.moderation(project, posterior)
    (x, y), corner = found.moderated.scene.axes, found.moderated.scene.outputs[:, 2, -1]
    np.testing.assert_allclose(corner, moderated(project, posterior, np.array([[x[-1], y[2]]]))[0])


def test_a_sure_and_wrong_answer_has_a_finite_log_loss():
    project, posterior = fitted("mixture")
    sure = project.with_weights(project.weights * 1e4)
    narrow = type(posterior)(**vars(posterior) | {"weights": sure.weights, "root": 1e-9 * posterior.root})
    rows = np.array([[3.0, 0.0]])
    wrong = 1 - sure.predict(rows)
    expected = sure.objective.error(sure.weights, sure.dataset.batch(rows, wrong))
    assert 1000 < moderated_log_loss(sure, narrow, rows, wrong) == pytest.approx(expected)


def test_the_contours_of_many_classes_are_smooth_along_a_boundary():
    axis = np.linspace(-1, 1, 21)
    x, y = np.meshgrid(axis, axis)
    first = 1 / (1 + np.exp(3 * (0.37 * x - y)))
    line = pictures.likeliest_lines((axis, axis), 0.98 * np.array([first, 1 - first, 0 * x + 1 / 49]), 0.5)
    across, up = line[:, ~np.isnan(line[0])]
    # 0.98 σ(a) = 0.5 at a = ±ln(25/24): a straight line on either side of the boundary, from edge to edge.
    for side in (1, -1):
        is_on_it = np.isclose(up - 0.37 * across, side * np.log(25 / 24) / 3, atol=2e-3)
        assert is_on_it.sum() == len(up) / 2
        assert np.ptp(across[is_on_it]) == 2
