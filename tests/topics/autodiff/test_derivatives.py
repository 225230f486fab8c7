"""Forward mode, reverse mode, formulas and differences, against autograd and published values."""

from itertools import combinations

import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad
from autograd.scipy.special import erf
from bayes_cases import two_noises
from msgspec import structs

from playground.course.lessons import lesson
from playground.experiment import Experiment
from playground.network.activations import ACTIVATIONS, MAXOUT
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.project import Project
from playground.topics.autodiff.from_network import small_project
from playground.topics.autodiff.modes import forward_mode
from playground.topics.autodiff.numerical import errors
from playground.topics.autodiff.parser import parse
from playground.topics.autodiff.presets import PRESETS
from playground.topics.autodiff.rules import OPERAND_LETTERS, RULES
from playground.topics.autodiff.study import study_network, study_text
from playground.topics.autodiff.symbolic import derivative, growth, value_at
from playground.topics.autodiff.walk import Cost, costs

ORACLES = {
    "x y - x / y + -x": lambda x, y: x * y - x / y - x,
    "x^y + 2^x + (-y)^3 + x^x": lambda x, y: x**y + 2**x + (-y) ** 3 + x**x,
    "exp(sin(x y)) cos(x y) / sqrt(y)": lambda x, y: anp.exp(anp.sin(x * y)) * anp.cos(x * y) / anp.sqrt(y),
    "tanh(x) log(y) + σ(x - y)": lambda x, y: anp.tanh(x) * anp.log(y) + 1 / (1 + anp.exp(y - x)),
    "softplus(x) Φ(y)": lambda x, y: anp.log1p(anp.exp(x)) * (1 + erf(y / 2**0.5)) / 2,
    "max(x, y^2) + 3 min(x, y) + abs(x - y)": lambda x, y: max(x, y**2) + 3 * min(x, y) + abs(x - y),
    "x x y if x < y else (x ≥ 1) sin(x y)": lambda x, y: x * x * y if x < y else (x >= 1) * anp.sin(x * y),
}


def preset(name):
    return study_text(PRESETS[name].text, PRESETS[name].values).worked.walk


@pytest.mark.parametrize("text", ORACLES)
def test_every_method_agrees_with_autograd(text):
    for point in ((0.7, 1.3), (2.1, 0.4)):
        values = tuple(zip("xy", point, strict=True))
        for place, name in enumerate("xy"):
            walk, wanted = study_text(text, values, name).worked.walk, grad(ORACLES[text], place)(*point)
            graph = walk.tape.graph
            formulas = [value_at(derivative(graph, name, simple), dict(values)) for simple in (False, True)]
            assert walk.tape.value == pytest.approx(ORACLES[text](*point), rel=1e-13)
            found = [walk.partial(name), walk.tangents[graph.output], *formulas]
            assert found == pytest.approx([wanted] * 4, rel=1e-12)
            assert walk.checks[name].verdict == "agree"


def test_each_written_slope_is_the_one_that_is_used():
    for rule in RULES.values():
        count = sum(f"{{{letter}}}" in rule.written for letter in OPERAND_LETTERS)
        operands = (0.7, 1.3, 0.4)[:count]
        point = dict(zip(OPERAND_LETTERS, operands, strict=False), y=rule.value(*operands))
        for slope, written in zip(rule.slopes, rule.written_slopes, strict=True):
            text = written.format(**{letter: letter for letter in point})
            assert value_at(parse(text), point) == pytest.approx(slope(*operands, point["y"]), rel=1e-14)


def test_nndls_graph_comes_out():
    walk = preset("nndl")
    assert [walk.tape.values[number] for number in walk.tape.steps] == [0, 0, 0, 1, 2, 0.5]
    assert walk.partial("w") == 0.25
    # 6 nodes and 8 links.
    assert costs(walk.tape) == {"reverse": Cost(2, 14), "forward": Cost(3, 42), "central": Cost(6, 36)}


def test_baydins_example_comes_out():
    walk = preset("baydin")
    forward = [forward_mode(walk.tape, name)[walk.tape.graph.output] for name in ("x1", "x2")]
    assert round(walk.tape.value, 3) == 11.652
    assert np.round([forward, [walk.partial("x1"), walk.partial("x2")]], 3).tolist() == [[5.5, 1.716]] * 2


def test_a_value_used_twice_gets_4_in_whatever_order_the_stops_are_visited():
    walk = preset("twice")
    for index in np.random.default_rng(0).integers(len(walk.stops), size=200):
        assert walk.known("reverse", index).items() <= {(0, 4), (1, 2), (2, 1)}
        assert walk.known("forward", index).items() <= {(0, 1), (1, 2), (2, 4)}
    assert walk.known("reverse", len(walk.stops) - 1)[0] == 4


def test_a_check_claims_no_more_than_it_can():
    def check(text, x):
        return study_text(text, (("x", x),)).worked.walk.checks["x"]

    assert check("max(0, x)", 0.0).verdict == "corner"
    assert check("log(x)", 1e-9) is None
    assert check("x + 1", 1e12) is None


def test_the_errors_of_differences_follow_theory():
    found = errors(study_text("exp(x)").worked.walk.tape, "x")
    large, small = (found.steps > 1e-3) & (found.steps < 1e-2), found.steps < 1e-10
    assert found.forward[large] == pytest.approx(np.e / 2 * found.steps[large], rel=0.01)
    assert found.central[large] == pytest.approx(np.e / 6 * found.steps[large] ** 2, rel=0.01)
    assert found.forward_truncation[large] == pytest.approx(found.forward[large], rel=0.01)
    assert found.central_truncation[large] == pytest.approx(found.central[large], rel=0.01)
    assert 0.05 < np.median(found.forward[small] / found.rounding[small]) < 1


def test_a_formula_too_long_to_write_is_counted_and_not_nested_further():
    text = "a0 = x x;" + ";".join(f"a{n + 1} = a{n} a{n}" for n in range(69))
    (level,) = growth(parse(text), "x", {"x": 1.0})
    assert (level.expression.written_size, level.value, level.reverse_value) == (2**70 - 1, 2**70, 2**70)


def assert_is_backprop(project):
    study = study_network(project, 0)
    walk, layout = study.worked.walk, study.worked.static.layout
    assert {name: walk.partial(name) for name in study.point} == pytest.approx(study.backprop, abs=1e-13)
    assert len(study.point) == len(project.weights)
    for one, other in combinations(layout.columns.items(), 2):
        assert one[1] != other[1] or abs(layout.heights[one] - layout.heights[other]) > 1 - 1e-9
    assert all(layout.columns[link.source] < layout.columns[link.target] for link in walk.tape.links)
    return walk


@pytest.mark.parametrize("activation", sorted({*ACTIVATIONS, MAXOUT}))
def test_a_networks_expression_has_its_gradient(activation):
    assert_is_backprop(Project.start(Experiment(architecture=Architecture(hidden=(Dense(2, activation),)))))


def test_a_networks_expression_has_its_target_weights():
    assert_is_backprop(two_noises((2,), target_weights=(7.0, 0.2)))


def test_mazurs_network_has_its_published_error():
    walk = assert_is_backprop(Project.start(lesson("backprop-mazur").opening))
    assert round(walk.tape.value, 9) == 0.298371109


def test_a_large_network_is_refused_and_a_small_one_offered():
    large = Project.start(Experiment())
    assert "at most 24" in str(study_network(large, 0).refusal)
    assert_is_backprop(small_project(large))
    small = small_project(large).experiment
    assert_is_backprop(Project.start(structs.replace(small, head="logistic_squared")))


@pytest.mark.parametrize("head", ["softmax", "softmax_squared"])
def test_a_softmax_networks_expression_has_its_gradient(head):
    data = structs.replace(Experiment().data, source=structs.replace(Experiment().data.source, name="blobs"))
    small = Architecture(hidden=(Dense(2),))
    assert_is_backprop(Project.start(Experiment(data=data, architecture=small, head=head)))
