"""The explorer's numbers, against closed forms, published values and plain NumPy."""

import math

import numpy as np
import pytest
from analysis_views import small_project
from autograd import elementwise_grad
from numpy.testing import assert_allclose, assert_array_equal
from oracle import FUNCTIONS
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import lambertw
from scipy.stats import norm

from playground.course.lessons import lesson
from playground.messages import Refusal
from playground.network.activations import ACTIVATIONS
from playground.network.families import family_of
from playground.network.layers import Dense
from playground.network.links import BIAS
from playground.progress import unobserved
from playground.project import Project
from playground.topics.activations.curves import (
    ORIGINALS,
    Candidate,
    largest_error,
    maxout_of_lines,
    round_steps,
    tangents_of_parabola,
    traits,
    values_and_slopes,
)
from playground.topics.activations.net_inputs import maxout_unit, net_inputs_of
from playground.topics.activations.race import is_in_use, layers_to_change, plan_race, race, with_candidate
from playground.topics.retraining import with_training
from playground.ui.pages.activations.wording import range_text, saturation_text

# name: (range, saturation), as NNDL 4.1 gives them or as follows from the formulas by hand.
EXPECTED = {
    "logistic": ("(0, 1)", "both sides, softly"),
    "tanh": ("(−1, 1)", "both sides, softly"),
    "hard_logistic": ("[0, 1]", "both sides, hard"),
    "hard_tanh": ("[−1, 1]", "both sides, hard"),
    "relu": ("[0, ∞)", "left, hard"),
    "leaky_relu": ("(−∞, ∞)", "never"),
    "prelu": ("(−∞, ∞)", "never"),
    "elu": ("(−1, ∞)", "left, softly"),
    "softplus": ("(0, ∞)", "left, softly"),
    "swish": ("[−0.278, ∞)", "left, softly"),
    "swish_learned": ("[−0.278, ∞)", "left, softly"),
    "gelu": ("[−0.17, ∞)", "left, softly"),
    "gelu_tanh": ("[−0.17, ∞)", "left, softly"),
    "gelu_logistic": ("[−0.164, ∞)", "left, softly"),
    "identity": ("(−∞, ∞)", "never"),
    "step": ("{0, 1}", "both sides, hard"),
}


def described(*candidate):
    found = traits(Candidate(*candidate))
    return range_text(found), saturation_text(found)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_curves_and_traits_agree_with_the_textbook_formulas(name):
    def function(a):
        return FUNCTIONS[name](a, ACTIVATIONS[name].parameter)

    grid = round_steps(4) + 1e-4  # Off the kinks.
    values, slopes = values_and_slopes(Candidate(name), grid)
    assert_allclose(values, function(grid), atol=1e-14)
    assert_allclose(slopes, 0 if name == "step" else elementwise_grad(function)(grid), atol=1e-14)
    found = traits(Candidate(name))
    assert described(name) == EXPECTED[name]
    assert found.steepest == pytest.approx(1 if name == "softplus" else np.abs(slopes).max(), abs=1e-4)
    mean = quad(lambda a: function(a) * math.exp(-a * a / 2), -9, 9, points=(-2, -1, 0, 1, 2))[0]
    assert found.mean == pytest.approx(mean / math.sqrt(2 * math.pi), abs=1e-7)
    assert (found.mean == 0) == (name in ("tanh", "hard_tanh", "identity"))


def test_traits_follow_the_parameter():
    assert described("leaky_relu", 0.0) == described("elu", 0.0) == EXPECTED["relu"]
    assert described("leaky_relu", 1.0) == described("swish", 0.0) == EXPECTED["identity"]
    assert described("elu", 2.0) == ("(−2, ∞)", "left, softly")
    assert traits(Candidate("elu", 2.0)).steepest == pytest.approx(2)
    assert traits(Candidate("leaky_relu", 1.0)).mean == 0
    for beta in (0.1, 1.0, 100.0):
        found = traits(Candidate("swish", beta))
        assert found.lowest == (pytest.approx(-lambertw(1 / math.e).real / beta, rel=1e-10), True)
        assert found.left == "soft"
    dip = brentq(lambda a: norm.cdf(a) + a * norm.pdf(a), -1, 0)
    assert traits(Candidate("gelu")).lowest.value == pytest.approx(dip * norm.cdf(dip), rel=1e-10)


def test_the_largest_errors_are_the_published_ones():
    assert largest_error("hard_logistic") == pytest.approx((2, 1 / (1 + math.e**2)), rel=1e-8)
    assert largest_error("hard_tanh") == pytest.approx((1, 1 - math.tanh(1)), rel=1e-8)
    assert f"{largest_error('gelu_tanh')[1]:.2g}" == "0.00047"
    assert f"{largest_error('gelu_logistic')[1]:.3g}" == "0.0203"
    grid = np.linspace(-8, 8, 16001)
    for name, original in ORIGINALS.items():
        errors, (place, size) = (
            np.abs(FUNCTIONS[name](grid, 0) - FUNCTIONS[original](grid, 0)),
            largest_error(name),
        )
        assert (place, size) == pytest.approx((abs(grid[errors.argmax()]), errors.max()), rel=1e-3)


def test_maxout_of_lines():
    x = round_steps(3)
    found, slopes = maxout_of_lines([(-1, 0), (0, -5), (1, 0)], x)
    assert_array_equal(found.values, np.abs(x))
    assert_array_equal(slopes, np.where(x > 0, 1, -1))
    for count in range(2, 9):
        found, _ = maxout_of_lines(tangents_of_parabola(count, 3), x)
        assert set(found.winners) == set(range(count))
        assert (x * x / 2 - found.values).min() == pytest.approx(0, abs=1e-9)


def first_layer(project, inputs):
    layout = project.network.layout
    matrices = layout.matrices(project.weights)
    return matrices[layout.block_number[1, 0]] @ inputs + matrices[layout.block_number[1, BIAS]]


def test_net_inputs_by_hand():
    project = small_project(Dense(3)).with_initialization(scheme="gaussian", width=3.0)
    a, found = first_layer(project, project.dataset.batches["training"].inputs), net_inputs_of(project, 1)
    is_flat = np.cosh(a) ** -2 < 0.05
    assert 0 < is_flat.mean() < 1
    assert_allclose(found.flat_by_unit, is_flat.mean(axis=1))
    assert_allclose(found.spreads[:, ::2], np.c_[a.min(axis=1), np.median(a, axis=1), a.max(axis=1)])
    assert_allclose(found.shares[1], np.histogram(a[is_flat], found.edges)[0] / a.size)
    assert (found.shares.sum(), found.mean_activity) == pytest.approx((1, np.tanh(a).mean()))
    assert_allclose(np.sort(found.dots[0]), np.sort(a.ravel()))
    assert_allclose(found.dots[1], np.tanh(found.dots[0]))


def test_the_pieces_of_a_maxout_layer():
    project = small_project(Dense(2, "maxout", maxout_pieces=3)).with_initialization(scheme="gaussian")
    a = first_layer(project, project.dataset.batches["training"].inputs).reshape(3, 2, -1)
    found = net_inputs_of(project, 1)
    assert_allclose(found.flat_by_unit, 2 / 3)
    assert_allclose(found.spreads[:, 0], a.min(axis=(0, 2)))
    assert_array_equal(found.dots[0] < found.dots[1], found.dots[2])
    unit = maxout_unit(project, 1, unit=1, along=1)
    rows = np.c_[np.full(len(unit.inputs), project.dataset.input_means[0]), unit.inputs]
    pieces = first_layer(project, project.dataset.network_inputs(rows))[1::2]
    assert_allclose(unit.pieces, pieces)
    assert_allclose(unit.values, pieces.max(axis=0))


def test_a_convolution_is_summarized_by_map_and_subsampling_is_left_out():
    project = Project.start(lesson("convolution-shapes").opening)
    architecture, found = project.network.architecture, net_inputs_of(project, 1)
    assert not architecture.layer(2).has_weights
    assert 2 not in architecture.weighted_hidden_layers
    assert len(found.spreads) == architecture.layer(1).size
    assert found.shares.sum() == pytest.approx(1)


CANDIDATES = (
    Candidate("tanh"),
    Candidate("elu", 0.5),
    Candidate("prelu", 0.25),
    Candidate("maxout", pieces=3),
)


def test_a_runner_is_what_use_rewind_and_play_give():
    project, shares = small_project(Dense(2), Dense(2)).train(3), []
    plan = plan_race(project, (2,), CANDIDATES, 7)
    *_, runners = race(project, plan, shares.append)
    assert (shares, shares[-1]) == (pytest.approx(sorted(shares)), 1)
    for candidate, runner in zip(CANDIDATES, runners, strict=True):
        used = with_candidate(project, (2,), candidate)
        assert [is_in_use(used.network.architecture, (2,), each) for each in CANDIDATES].count(True) == 1
        assert used.network.architecture.layer(1).activation == "tanh"
        assert plan_race(used, (2,), CANDIDATES, 7) == plan
        start = used.rewound()
        assert all(
            start.weight(link) == project.rewound().weight(link) for link in project.network.layout.links
        )
        records = start.train(7).run.history.records
        assert runner.training.tolist() == [each.training_error for each in records]
        assert runner.validation.tolist() == [each.validation_error for each in records]
    assert plan_race(project.with_weight(project.network.layout.links[0], 1.0), (2,), CANDIDATES, 7) == plan
    typed = project.rewound().with_weight(project.network.layout.links[0], 1.0)
    assert plan_race(typed, (2,), CANDIDATES, 7) != plan


def test_a_family_changes_as_one_and_refuses_what_would_break_it():
    project = with_training(Project.start(lesson("recurrent-memory").opening), batch=0)
    layers = layers_to_change(project.network.architecture, 1)
    assert (
        family_of(with_candidate(project, layers, Candidate("elu", 1.0)).network.architecture).activation
        == "elu"
    )
    *_, runners = race(project, plan_race(project, layers, CANDIDATES, 1), unobserved)
    assert [runner.refusal is None for runner in runners] == [True, False, False, False]
    with pytest.raises(Refusal, match="no hidden layer"):
        with_candidate(project, (), CANDIDATES[0])
