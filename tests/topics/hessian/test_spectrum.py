import numpy as np
import pytest
from cases import make_project
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize

from playground.data.dataset import Batch
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.heads import HEADS
from playground.network.layers import Dense
from playground.network.links import Link
from playground.network.network import Network
from playground.progress import unobserved
from playground.topics.hessian import spectrum as spectra
from playground.topics.hessian.exact import exact_hessian
from playground.topics.hessian.spectrum import extreme_eigenvalues, spectrum
from playground.training.objective import Objective
from playground.training.penalties.regularization import Regularization, weight_penalties

ONE_EXAMPLE = Batch(np.ones((1, 1)), np.ones((1, 1)))


def built(architecture, head="linear", **strengths):
    network = Network(architecture)
    return Objective(network, HEADS[head], weight_penalties(Regularization(**strengths), network.layout))


def chain(activation, head="linear", **strengths):
    """y = f(w₂ h(w₁ x))."""
    return built(
        Architecture(1, (Dense(1, activation, bias=False),), 1, output_bias=False), head, **strengths
    )


def linear(inputs, **strengths):
    return built(Architecture(inputs, (), 1, output_bias=False), **strengths)


def random_problem(hidden, rows=40, **strengths):
    random = np.random.default_rng(0)
    objective = built(Architecture(2, hidden, 1), **strengths)
    weights = random.normal(size=objective.network.layout.size) / 3
    return objective, weights, Batch(random.normal(size=(2, rows)), random.normal(size=(1, rows)))


def at(objective, weights, batch=ONE_EXAMPLE):
    return spectrum(objective, np.array(weights, float), batch, unobserved)


@pytest.fixture(params=["dense", "lanczos"])
def either_route(request, monkeypatch):
    if request.param == "lanczos":
        monkeypatch.setattr(spectra, "MAX_DENSE_WEIGHTS", 0)


# The book's squared loss has no factor of ½.
@pytest.mark.parametrize(
    ("head", "factor", "published"),
    [("logistic_squared", 2, (0.0800, -0.0488)), ("logistic", 1, (0.1601, -0.0976))],
)
def test_the_eigenvalues_of_nndl_4_6_1(head, factor, published):
    result = at(chain("logistic", head), [0, 0])
    assert_allclose(factor * result.eigenvalues, published, rtol=0, atol=5e-5)
    assert (result.counts, result.verdict) == ((1, 0, 1), "not stationary")


def test_the_parts_of_a_spectrum_agree():
    project = make_project("gelu", "softmax", "everything")
    objective, weights, batch = project.objective, project.weights, project.dataset.batches["training"]
    result = at(objective, weights, batch)
    values, vectors = result.eigenvalues, result.eigenvectors
    assert (np.diff(values) <= 0).all()
    assert_allclose(vectors.T * values @ vectors, result.matrix, atol=1e-12)
    assert_array_equal(vectors.max(axis=1), np.abs(vectors).max(axis=1))
    assert_allclose(result.gradient, objective.gradient(weights, batch))
    assert result.value == pytest.approx(objective.value(weights, batch))
    assert sum(result.counts) == weights.size
    assert extreme_eigenvalues(objective, weights, batch, unobserved) == pytest.approx(
        (values[-1], values[0])
    )


@pytest.mark.parametrize("input_scale", [1e-3, 1, 1e6])
@pytest.mark.usefixtures("either_route")
def test_least_squares_has_a_minimum_at_any_scale(input_scale):
    random = np.random.default_rng(1)
    inputs, targets = input_scale * random.normal(size=(12, 50)), input_scale * random.normal(size=(1, 50))
    best, batch = np.linalg.lstsq(inputs.T, targets[0])[0], Batch(inputs, targets)
    result = at(linear(12), best, batch)
    assert result.verdict == "minimum"
    assert result.condition == pytest.approx(np.linalg.cond(inputs) ** 2)
    assert result.stable_rate == pytest.approx(2 * 50 / np.linalg.norm(inputs, 2) ** 2)
    assert at(linear(12), best + 0.01, batch).verdict == "not stationary"


def test_a_small_gradient_far_along_a_valley_is_not_stationary():
    result = at(linear(2), [0, 1], Batch(np.diag([1, 0.003]), np.zeros((1, 2))))
    assert np.abs(result.gradient).max() < 1e-5
    assert result.verdict == "not stationary"


def test_a_trained_network_is_at_a_minimum():
    objective, weights, batch = random_problem((Dense(3),), l2=0.001, biases=True)
    best = minimize(objective.value, weights, args=(batch,), jac=objective.gradient, options={"gtol": 1e-9}).x
    assert at(objective, best, batch).verdict == "minimum"


def test_zero_weights_are_a_saddle():
    result = at(chain("tanh"), [0, 0])
    assert (result.verdict, result.condition, result.stable_rate) == ("saddle", 1, 2)


def test_a_curve_of_solutions_is_a_flat_minimum():
    result = at(chain("identity"), [2, 0.5])
    assert (result.verdict, result.counts, result.condition) == ("flat minimum", (1, 1, 0), None)


def test_a_maximum():
    tie = (Link(1, 0, 0, 0), Link(2, 0, 1, 0))
    squared = Architecture(1, (Dense(1, "identity", bias=False),), 1, output_bias=False, tied=(tie,))
    result = at(built(squared), [0])
    assert (result.verdict, result.stable_rate) == ("maximum", None)


@pytest.mark.parametrize(
    ("activation", "head", "weights"), [("relu", "linear", [-1, 1]), ("tanh", "logistic_squared", [50, -60])]
)
def test_dead_and_saturated_networks_are_flat(activation, head, weights):
    result = at(chain(activation, head), weights)
    assert (result.verdict, result.counts, result.stable_rate) == ("flat", (0, 2, 0), None)


@pytest.mark.parametrize("left_over", [0, 1e-6])
@pytest.mark.parametrize("small_targets", [2, 40])
@pytest.mark.usefixtures("either_route")
def test_the_lasso_solution_is_a_minimum(left_over, small_targets):
    targets = np.array([0.1] * small_targets + [2.0, -3.0] * (25 - small_targets // 2))
    batch = Batch(np.eye(50), targets[None])
    best = np.sign(targets) * np.maximum(np.abs(targets) - 0.5, left_over)
    assert at(linear(50, l1=0.01), best, batch).verdict == "minimum"
    assert at(linear(50, l1=0.01), 0 * best, batch).verdict == "not stationary"


def test_l1_turns_the_saddle_at_zero_into_a_minimum():
    result = at(chain("tanh", l1=0.1), [0, 0])
    assert (result.verdict, result.counts) == ("minimum", (1, 0, 1))


def test_no_free_weights():
    frozen = built(Architecture(1, (), 1, output_bias=False, frozen=((Link(1, 0, 0, 0), 3.0),)), l1=0.1)
    result = at(frozen, [])
    assert (result.verdict, result.counts, result.condition, result.value) == ("flat", (0, 0, 0), None, 2)
    assert result.matrix.shape == result.eigenvectors.shape == (0, 0)
    assert extreme_eigenvalues(frozen, np.zeros(0), ONE_EXAMPLE, unobserved) == (0, 0)


@pytest.mark.parametrize("activation", ["tanh", "relu", "maxout"])
def test_lanczos_finds_the_ends_of_the_dense_spectrum(activation, monkeypatch):
    case = random_problem((Dense(12, activation), Dense(12, activation)), l2=0.01)
    dense = at(*case)
    monkeypatch.setattr(spectra, "MAX_DENSE_WEIGHTS", 0)
    monkeypatch.setattr(spectra, "_DENSE_IS_CHEAPER", 0)
    ends, places = at(*case), [0, 1, 2, -3, -2, -1]
    assert (ends.matrix, ends.condition, ends.counts) == (None, None, (3, 0, 3))
    assert_allclose(ends.eigenvalues, dense.eigenvalues[places], rtol=1e-8)
    assert_allclose(ends.eigenvectors, dense.eigenvectors[places], atol=1e-4)
    assert_array_equal(at(*case).eigenvectors, ends.eigenvectors)
    assert_allclose(extreme_eigenvalues(*case, unobserved), dense.eigenvalues[[-1, 0]], rtol=1e-8)


def test_lanczos_at_a_perfect_fit_where_most_eigenvalues_are_zero(monkeypatch):
    objective, weights, batch = random_problem((Dense(20), Dense(20)), rows=200)
    batch = Batch(batch.inputs, objective.network.net_outputs(weights, batch.inputs))
    largest = np.linalg.eigvalsh(exact_hessian(objective, weights, batch, unobserved))[:-4:-1]
    monkeypatch.setattr(spectra, "MAX_DENSE_WEIGHTS", 0)
    result = at(objective, weights, batch)
    assert_allclose(result.eigenvalues[:3], largest, rtol=1e-8)
    assert (result.verdict, result.counts, result.condition) == ("flat minimum", (3, 3, 0), None)


@pytest.mark.parametrize(("l2", "verdict"), [(0, "flat"), (0.1, "minimum")])
def test_lanczos_on_a_multiple_of_the_identity(l2, verdict):
    batch = Batch(np.zeros((3001, 1)), np.ones((1, 1)))
    result, again = (at(linear(3001, l2=l2), np.zeros(3001), batch) for _ in range(2))
    assert result.matrix is None
    assert_allclose(result.eigenvalues, l2, atol=1e-12)
    assert result.verdict == verdict
    assert_array_equal(result.eigenvectors, again.eigenvectors)


@pytest.mark.usefixtures("either_route")
def test_progress_rises_and_can_cancel():
    case, shares = random_problem((Dense(6),)), []
    spectrum(*case, shares.append)
    assert np.diff(shares).min() > -1e-12
    assert shares[-1] == 1

    def cancel(share):
        if share > 0.1:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        spectrum(*case, cancel)


@pytest.mark.parametrize("power", range(0, 200, 7))
@pytest.mark.usefixtures("either_route")
def test_huge_weights_give_finite_numbers_or_a_refusal(power):
    objective, weights, batch = random_problem((Dense(4, "identity"),), l1=0.1)
    try:
        result = at(objective, weights * 10.0**power, batch)
    except Refusal:
        assert power > 70
    else:
        assert np.isfinite([*result.eigenvalues, result.flat_below, result.condition or 0]).all()
