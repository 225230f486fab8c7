from contextlib import suppress
from itertools import combinations, permutations, product

import numpy as np
import oracle
import pytest
from cases import ACTIVATION_NAMES, LINK_CASES, make_project

from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.network.links import BIAS, Link
from playground.network.network import Network
from playground.network.symmetries import can_flip, equivalent_count, flipped, swapped

INPUTS = np.random.default_rng(4).normal(size=(2, 30))
MIRRORED = {"tanh", "hard_tanh", "identity", "logistic", "hard_logistic"}


def hidden_units(network):
    sizes = network.architecture.sizes
    return [(layer, unit) for layer in range(1, len(sizes) - 1) for unit in range(sizes[layer])]


def neighbors(network, weights):
    """The weights after each single flip or swap that is not refused."""
    units, found = hidden_units(network), []
    for move, where in [*product([flipped], zip(units)), *product([swapped], combinations(units, 2))]:
        with suppress(Refusal):
            found.append(move(network, weights, *where))
    return found


def reachable(network):
    waiting, seen = [np.random.default_rng(5).normal(size=network.layout.size)], set()
    while waiting:
        weights = waiting.pop()
        if (key := tuple(weights.round(9))) not in seen:
            seen.add(key)
            waiting += neighbors(network, weights)
    return len(seen)


@pytest.mark.parametrize("links", LINK_CASES)
@pytest.mark.parametrize("activation", ACTIVATION_NAMES)
def test_swaps_and_flips_keep_the_function_or_are_refused(activation, links):
    project = make_project(activation, "many-outputs", links)
    weights = np.random.default_rng(6).normal(size=project.weights.size)
    before, others = oracle.net_outputs(project, weights, INPUTS), neighbors(project.network, weights)
    for other in others:
        assert not np.array_equal(other, weights)
        np.testing.assert_allclose(oracle.net_outputs(project, other, INPUTS), before, rtol=0, atol=1e-12)
    if links == "plain":
        assert len(others) == 4 + 5 * (activation in MIRRORED)


def test_a_logistic_flip_needs_free_biases_after_it():
    assert not can_flip(make_project("logistic", links="no-bias").network, (1, 0))
    assert can_flip(make_project("tanh", links="no-bias").network, (1, 0))
    assert not can_flip(make_project("logistic", links="frozen").network, (1, 0))


@pytest.mark.parametrize("unit", [(0, 0), (3, 0), (1, 3), (1, -1)])
def test_only_hidden_units_have_symmetries(unit):
    project = make_project()
    with pytest.raises(Refusal):
        flipped(project.network, project.weights, unit)
    with pytest.raises(Refusal):
        swapped(project.network, project.weights, (1, 0), unit)


@pytest.mark.parametrize(("activation", "count"), [("tanh", 6 * 2**3), ("relu", 6)])
def test_the_count_is_that_of_all_signed_orders_with_the_same_function(activation, count):
    network = Network(Architecture(2, (Dense(3, activation),), 1))
    random, function = np.random.default_rng(8), oracle.FUNCTIONS[activation]
    first, biases, second = random.normal(size=(3, 2)), random.normal(size=(3, 1)), random.normal(size=3)
    same = 0
    for order, signs in product(map(list, permutations(range(3))), product((1, -1), repeat=3)):
        hidden = function(np.c_[list(signs)] * (first @ INPUTS + biases)[order], 0)
        same += np.allclose(signs * second[order] @ hidden, second @ function(first @ INPUTS + biases, 0))
    assert equivalent_count(network) == reachable(network) == same == count


def test_the_count_multiplies_over_layers():
    assert equivalent_count(Network(Architecture(2, (Dense(4), Dense(3, "relu")), 1))) == 24 * 16 * 6
    assert equivalent_count(Network(Architecture(2, (), 1))) == 1


@pytest.mark.parametrize("links", ["skip", "removed", "tied", "frozen", "everything"])
@pytest.mark.parametrize("activation", ["tanh", "logistic", "relu"])
def test_with_special_links_the_count_is_what_the_moves_reach(activation, links):
    network = make_project(activation, links=links).network
    assert equivalent_count(network) == reachable(network)


def test_units_tied_link_by_link_are_counted_once():
    ends = [(Link(1, unit, 0, 0), Link(1, unit, BIAS), Link(2, 0, 1, unit)) for unit in (0, 1)]
    network = Network(Architecture(1, (Dense(3),), 1, tied=tuple(zip(*ends, strict=True))))
    assert equivalent_count(network) == reachable(network) == 2


def test_a_flipped_zero_has_no_sign():
    network = make_project().network
    assert not np.signbit(flipped(network, np.zeros(network.layout.size), (1, 0))).any()
