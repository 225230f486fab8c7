import tracemalloc

import autograd
import numpy as np
import oracle
import pytest
from cases import ALL_PAIRS, COMBINATIONS, make_project
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal

from playground.data.dataset import Batch
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.heads import HEADS
from playground.network.layers import Dense
from playground.network.links import ACTIVATION_PARAMETER, Link
from playground.network.network import Network
from playground.progress import unobserved
from playground.project import Project
from playground.topics.hessian import by_units
from playground.topics.hessian.exact import exact_hessian, full_gradient, hessian_times
from playground.training import chunks
from playground.training.chunks import values_at
from playground.training.objective import Objective

pytestmark = pytest.mark.filterwarnings("ignore:Output seems independent of input")


def problem(project):
    return project.objective, project.weights, project.dataset.batches["training"]


def regression(hidden, rows):
    random = np.random.default_rng(0)
    objective = Objective(Network(Architecture(2, hidden, 1)), HEADS["linear"])
    weights = random.normal(size=objective.network.layout.size)
    return objective, weights, Batch(random.normal(size=(2, rows)), random.normal(size=(1, rows)))


def rebuilt(project, **changes):
    experiment = project.experiment
    return Project.start(replace(experiment, architecture=replace(experiment.architecture, **changes)))


def assert_matches_autograd(project):
    objective, weights, batch = problem(project)
    expected = autograd.hessian(lambda w: oracle.objective(project, w, batch))(weights)
    matrix = exact_hessian(objective, weights, batch, unobserved)
    assert_allclose(matrix, expected, rtol=0, atol=1e-9)
    assert_array_equal(matrix, matrix.T)


@pytest.mark.parametrize(("activation", "head", "links"), COMBINATIONS)
def test_the_exact_hessian_matches_autograd(activation, head, links):
    assert_matches_autograd(make_project(activation, head, links))


def test_a_link_tied_to_a_learned_parameter():
    tie = (Link(1, 0, 0, 0), Link(2, 1, ACTIVATION_PARAMETER))
    assert_matches_autograd(rebuilt(make_project("swish_learned"), tied=(tie,)))


def test_a_network_without_hidden_layers():
    assert_matches_autograd(rebuilt(make_project(head="softmax"), hidden=()))


def test_a_mostly_frozen_network():
    project = make_project(head="softmax")
    assert_matches_autograd(
        rebuilt(project, frozen=tuple((k, 0.4) for k in project.network.layout.links[2:]))
    )


@pytest.mark.parametrize("activation", ["tanh", "prelu", "maxout"])
@pytest.mark.parametrize("numbers", [40, 100])
def test_small_passes_add_up_to_the_whole(activation, numbers, monkeypatch):
    monkeypatch.setattr(chunks, "_NUMBERS_PER_NODE", 13)
    monkeypatch.setattr(by_units, "_NUMBERS_PER_PASS", numbers)
    project = make_project(activation, "softmax", "everything", examples=7)
    objective, weights, batch = problem(project)
    vectors = np.random.default_rng(1).normal(size=(2, 3, weights.size))
    assert_matches_autograd(project)
    close = {"rtol": 0, "atol": 1e-12}
    assert_allclose(full_gradient(objective, weights, batch), objective.gradient(weights, batch), **close)
    expected = objective.hessian_times(weights, vectors, batch)
    assert_allclose(hessian_times(objective, weights, vectors, batch), expected, **close)
    values = values_at(objective, batch, vectors[0].__getitem__, 3, unobserved)
    assert_allclose(values, [oracle.objective(project, w, batch) for w in vectors[0]], **close)


def test_a_matrix_of_many_bands_equals_its_products():
    objective, weights, batch = regression((Dense(70, "swish_learned"), Dense(2)), 9)
    expected = objective.hessian_times(weights, np.eye(weights.size), batch)
    assert_allclose(exact_hessian(objective, weights, batch, unobserved), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize(("activation", "head", "links"), ALL_PAIRS)
def test_a_sweep_matches_the_oracle(activation, head, links):
    project = make_project(activation, head, links)
    objective, weights, batch = problem(project)
    points = weights + 0.3 * np.random.default_rng(2).normal(size=(3, weights.size))
    values = values_at(objective, batch, points.__getitem__, len(points), unobserved)
    assert_allclose(values, [oracle.objective(project, w, batch) for w in points], rtol=0, atol=1e-9)


def test_a_sweep_gives_inf_only_where_it_overflows_and_leaves_numpy_as_it_was():
    objective, weights, batch = problem(make_project("relu", "softmax"))
    points = np.outer([1, 1e200, np.nan, 2], weights)
    buffer = np.getbufsize()
    values = values_at(objective, batch, points.__getitem__, 4, unobserved)
    assert list(np.isposinf(values)) == [False, True, True, False]
    assert np.isfinite(values[[0, 3]]).all()
    assert np.getbufsize() == buffer


JOBS = {
    "sweep": lambda o, w, b, progress: values_at(o, b, np.outer([1, 2], w).__getitem__, 2, progress),
    "gradient": full_gradient,
    "product": lambda o, w, b, progress: hessian_times(o, w, w, b, progress),
    "matrix": exact_hessian,
}


@pytest.mark.parametrize("job", ["gradient", "product", "matrix"])
def test_overflow_is_refused(job):
    objective, weights, batch = problem(make_project("identity", "one-output"))
    with pytest.raises(Refusal, match="too large"):
        JOBS[job](objective, weights * 1e200, batch, unobserved)


@pytest.mark.parametrize("job", JOBS)
def test_a_long_table_takes_little_memory_and_reports_progress(job):
    case, shares = regression((Dense(8), Dense(8)), 200_000), []
    tracemalloc.start()
    try:
        JOBS[job](*case, shares.append)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 30e6
    assert len(shares) > 10
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)


@pytest.mark.parametrize("job", JOBS)
def test_progress_can_cancel(job):
    def cancel(share):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        JOBS[job](*problem(make_project()), cancel)


def test_too_many_weights_for_a_matrix_are_refused():
    with pytest.raises(Refusal, match="at most 3000"):
        exact_hessian(*regression((Dense(60), Dense(60)), 3), unobserved)
