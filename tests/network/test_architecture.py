import numpy as np
import pytest
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal

from playground.messages import Refusal
from playground.network import editing
from playground.network.architecture import Architecture
from playground.network.initialization import Initialization, initial_weights
from playground.network.layers import Dense
from playground.network.links import ACTIVATION_PARAMETER, BIAS, Link
from playground.network.network import Network

# 2-4-3-1: (2 + 1)·4 + (4 + 1)·3 + (3 + 1)·1 = 31 weights.
PLAIN = Architecture()
A, B, C = Link(1, 0, 0, 0), Link(1, 1, 0, 1), Link(2, 2, 1, 3)


@pytest.mark.parametrize(
    ("start", "end", "reason"),
    [
        ((2, 0), (1, 0), "cycle"),
        ((3, 0), (0, 1), "cycle"),
        ((1, 2), (1, 2), "cycle"),
        ((1, 0), (1, 1), "computed together"),
        ((1, 4), (3, 0), "two units of this network"),
        ((0, 0), (1, 0), "linked already"),
    ],
)
def test_a_link_that_cannot_be_is_refused_with_the_reason(start, end, reason):
    with pytest.raises(Refusal, match=reason):
        editing.add_links(PLAIN, [(start, end)])


def test_a_backward_link_that_closes_no_cycle_is_not_called_one():
    cut = editing.remove_link(PLAIN, Link(2, 0, 1, 0)).architecture
    with pytest.raises(Refusal, match="forward only"):
        editing.add_links(cut, [((2, 0), (1, 0))])


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"skips": frozenset({Link(1, 0, 3, 0)})}, "cycle"),
        ({"hidden": (Dense(1),) * 13}, "at most 12 hidden layers"),
        ({"hidden": (Dense(513),)}, "at most 512 units"),
        ({"hidden": (Dense(0),)}, "at least one unit"),
        ({"hidden": (Dense(512),) * 3}, "the limit is 300,000"),
        ({"hidden": (Dense(2, "sigmoid"),)}, "no activation “sigmoid”.*logistic"),
        ({"hidden": (Dense(2, "maxout", maxout_pieces=9),)}, "2 to 8 pieces"),
        ({"frozen": ((Link(1, 9, 0, 0), 1.0),)}, "not part of this network"),
        ({"tied": ((A, B),), "removed": frozenset({A})}, "not part of this network"),
        ({"removed": frozenset({Link(1, 0, BIAS)})}, "not part of this network"),
        ({"removed": frozenset({Link(3, 0, 0, 0)})}, "not part of this network"),
        ({"tied": ((A, B), (B, C))}, "one group only"),
    ],
)
def test_a_network_that_cannot_be_built_is_refused_with_the_reason(changes, reason):
    with pytest.raises(Refusal, match=reason):
        Network(replace(PLAIN, **changes))


@pytest.mark.parametrize(
    ("changes", "count"),
    [
        ({}, 31),
        ({"hidden": ()}, 3),
        ({"output_bias": False}, 30),
        ({"removed": frozenset({A, C})}, 29),
        ({"skips": frozenset({Link(3, 0, 0, 1)})}, 32),
        ({"tied": ((A, B, C),)}, 29),
        ({"frozen": ((A, 1.0),)}, 30),
        ({"tied": ((A, B),), "frozen": ((B, 1.0),)}, 29),
        ({"hidden": (Dense(4, "prelu"),)}, 12 + 4 + 5),
        ({"hidden": (Dense(4, "maxout", maxout_pieces=3),)}, 3 * 12 + 5),
        ({"hidden": (Dense(4, "maxout", maxout_pieces=3),), "removed": frozenset({A})}, 3 * 11 + 5),
    ],
)
def test_only_links_that_learn_have_a_weight(changes, count):
    assert Network(replace(PLAIN, **changes)).layout.size == count


def drawn(initialization, layer, source):
    network = Network(Architecture(100, (Dense(400, "prelu"),), 200))
    matrices = network.layout.matrices(initial_weights(network, initialization))
    return matrices[network.layout.block_number[layer, source]]


@pytest.mark.parametrize(
    ("scheme", "variances"),
    [
        ("glorot", (2 / 500, 2 / 600, 0)),
        ("he", (2 / 100, 2 / 400, 0)),
        ("gaussian", (0.09,) * 3),
        ("zeros", (0,) * 3),
    ],
)
def test_initial_weights_have_their_scheme_s_variance(scheme, variances):
    initialization = Initialization(scheme, width=0.3)
    squares = [np.mean(drawn(initialization, *block) ** 2) for block in ((1, 0), (2, 1), (1, BIAS))]
    assert_allclose(squares[:2], variances[:2], rtol=0.03)
    assert_allclose(squares[2], variances[2], rtol=0.2)
    assert_array_equal(drawn(initialization, 1, ACTIVATION_PARAMETER), 0.25)


def test_typed_weights_replace_the_drawn_ones_and_leave_the_rest():
    network = Network(PLAIN)
    expected = initial_weights(network, Initialization())
    expected[network.layout.weight_number(C)] = 7.0
    assert_array_equal(initial_weights(network, Initialization(typed=((C, 7.0),))), expected)
    with pytest.raises(Refusal, match="typed weight"):
        initial_weights(network, Initialization(typed=((Link(3, 0, 0, 0), 1.0),)))
