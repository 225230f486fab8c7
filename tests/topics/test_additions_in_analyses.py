"""With normalization, dropout and residual links, an analysis is right for what it names, or refuses."""

from functools import partial

import autograd
import numpy as np
import pytest
from additions_oracle import everything, mean_error, net_outputs, project_with
from numpy.testing import assert_allclose

from playground.messages import Refusal
from playground.network import symmetries
from playground.network.layers import Dense
from playground.progress import unobserved
from playground.topics.activations.net_inputs import net_inputs_of
from playground.topics.autodiff.from_network import write_network
from playground.topics.autodiff.modes import gradient, record
from playground.topics.autodiff.parser import parse
from playground.topics.bayes import obstacles
from playground.topics.gradients.flow import measure_flow
from playground.topics.hessian import studies
from playground.topics.hessian.approximations import outer_product_matrix
from playground.topics.hessian.diagonal import diagonal_approximation
from playground.topics.hessian.exact import exact_hessian
from playground.topics.regularization.choices import Rescaling
from playground.topics.regularization.early_stopping import plan_comparison
from playground.topics.regularization.rescaling import fit_both
from playground.topics.regularization.sweep_plan import plan_sweep
from playground.topics.surface import error_surface, planes
from playground.topics.surface.race import race


@pytest.fixture(scope="module", params=["layer", "batch"])
def project(request):
    return project_with(*everything(request.param)).train(3)


def oracle_of(project, statistics=None):
    architecture, batch = project.experiment.architecture, project.dataset.batches["training"]
    held = project.run.statistics if statistics is None else statistics
    return partial(mean_error, architecture, batch=batch, statistics=held)


def test_the_hessian_and_its_outer_product_are_those_of_the_network_that_predicts(project):
    batch, weights = project.dataset.batches["training"], project.weights
    found = exact_hessian(project.objective, weights, batch, unobserved)
    assert_allclose(found, autograd.hessian(oracle_of(project))(weights), 0, 1e-9)
    outputs = partial(
        net_outputs, project.experiment.architecture, inputs=batch.inputs, statistics=project.run.statistics
    )
    rows, y = autograd.jacobian(outputs)(weights)[0], 1 / (1 + np.exp(-outputs(weights)[0]))
    found = outer_product_matrix(project.objective, weights, batch, unobserved)
    assert_allclose(found, (rows.T * y * (1 - y)) @ rows / batch.size, 0, 1e-9)


def test_earlier_epochs_are_measured_with_their_own_statistics():
    project = project_with(Dense(3, norm="batch")).train(3)
    records, batch = project.run.history.records, project.dataset.batches["training"]
    largest = [
        np.linalg.eigvalsh(autograd.hessian(oracle_of(project, r.statistics))(r.weights))[-1] for r in records
    ]
    assert_allclose([pair[1] for pair in studies.extremes(project, unobserved).values], largest, 1e-6)
    plane = planes.random_per_unit(project.network, project.weights, 0)
    path = error_surface.trace_path(project, project.objective, batch, plane, unobserved)
    assert_allclose(path.true_values, [each.training_error for each in records])
    assert not plane.directions[:, 9:15].any()


def test_the_diagonal_is_exact_where_no_cross_terms_arise():
    project = project_with(Dense(2, norm="batch", dropout=0.5, residual=1)).train(3)
    found = diagonal_approximation(
        project.objective, project.weights, project.dataset.batches["training"], unobserved
    )
    assert_allclose(found, autograd.hessian(oracle_of(project))(project.weights).diagonal(), 0, 1e-12)


def test_the_diagonal_says_that_layer_normalization_couples_units():
    *_, methods = studies.methods(project_with(Dense(3, norm="layer")), unobserved)
    diagonal = next(each for each in methods.results if each.name == "diagonal")
    assert diagonal.matrix is None
    assert "couples its units" in diagonal.note


def test_gradient_flow_takes_the_examples_as_one_batch_and_drops_no_unit(project):
    batch = project.dataset.batches["training"]
    expected = autograd.grad(partial(mean_error, project.experiment.architecture, batch=batch))(
        project.weights
    )
    assert measure_flow(project, project.weights).gradients[0] == pytest.approx(
        np.sqrt(np.mean(expected[:8] ** 2))
    )


def test_the_histogram_has_the_net_inputs_before_and_after_normalization():
    project = project_with(Dense(3, norm="batch"))
    a = (
        project.weights[:6].reshape(3, 2) @ project.dataset.batches["training"].inputs
        + project.weights[6:9, None]
    )
    normalized = (a - a.mean(axis=1, keepdims=True)) / np.sqrt(a.var(axis=1, keepdims=True) + 1e-5)
    found = net_inputs_of(project, 1)
    assert_allclose(found.shares_before, np.histogram(a, found.edges)[0] / a.size)
    assert_allclose(found.shares.sum(axis=0), np.histogram(normalized, found.edges)[0] / a.size)


@pytest.mark.parametrize("activation", ["tanh", "logistic", "maxout"])
@pytest.mark.parametrize("norm", ["layer", "batch"])
def test_swaps_and_flips_keep_the_function(norm, activation):
    project = project_with(Dense(3, activation, norm=norm), Dense(2, norm=norm), Dense(2, residual=1)).train(
        3
    )
    network, weights, rows = project.network, project.weights, project.dataset.examples.inputs
    pair = (1, 0), (1, 2)
    others = [
        project.moved_to(
            symmetries.swapped(network, weights, *pair), symmetries.swapped_statistics(network, *pair)
        )
    ]
    if activation != "maxout":
        others.append(project.moved_to(symmetries.flipped(network, weights, (1, 1))))
    for other in others:
        assert not np.array_equal(other.weights, weights)
        assert_allclose(other.predict(rows), project.predict(rows), 0, 1e-12)
    assert not symmetries.can_flip(network, (2, 0))
    assert symmetries.equivalent_count(network) == (6 if activation == "maxout" else 48)


@pytest.mark.parametrize("norm", ["layer", "batch"])
def test_the_written_network_has_the_gradient_of_the_one_that_predicts(norm):
    project = project_with(Dense(2, norm=norm, dropout=0.5, residual=1)).train(3)
    written = write_network(project, 0)
    assert len(written.backprop) == project.weights.size
    assert gradient(record(parse(written.text), written.point)) == pytest.approx(written.backprop, abs=1e-9)


@pytest.mark.parametrize(
    ("layer", "words"), [(Dense(3, dropout=0.2), "dropout"), (Dense(3, norm="batch"), "normaliz")]
)
def test_studies_that_need_a_minimum_refuse(layer, words):
    project = project_with(layer, decay=0.01)
    with pytest.raises(obstacles.Obstacle, match=words) as caught:
        obstacles.check(project)
    obstacles.check(caught.value.mend(project))
    with pytest.raises(Refusal, match=words):
        plan_comparison(project, 10, (0.01, 1.0))
    with pytest.raises(Refusal, match=words):
        next(fit_both(project, "plain", 0.01, Rescaling()))
    with pytest.raises(Refusal, match=words):
        next(race(project, project.weights, ["sgd"], 10, unobserved))


def test_a_sweep_cannot_resize_a_layer_that_is_joined_to_the_inputs():
    with pytest.raises(Refusal, match="ties this layer’s size to the inputs"):
        plan_sweep(project_with(Dense(2, residual=1)), "units", (1, 4), 4, 1, 1)


def test_nothing_makes_up_for_rescaled_inputs_on_a_residual_link():
    with pytest.raises(Refusal, match="residual link from the inputs"):
        next(fit_both(project_with(Dense(2, residual=1)), "plain", 0.01, Rescaling()))
