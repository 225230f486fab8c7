"""Normalization, dropout and residual links: their derivatives, and what edits do to them."""

from functools import partial
from itertools import product

import autograd
import numpy as np
import pytest
from additions_oracle import everything, mean_error, project_with
from numpy.testing import assert_allclose, assert_array_equal

from playground.messages import Refusal
from playground.network import editing
from playground.network.layers import Dense
from playground.network.mode import Mode


@pytest.mark.parametrize(
    ("norm", "dropout", "residual", "activation"),
    list(product([None, "layer", "batch"], [0.0, 0.3], [0, 1], ["tanh", "prelu", "maxout"])),
)
def test_gradients_and_hessian_products_match_the_oracle(norm, dropout, residual, activation):
    added = {"norm": norm, "dropout": dropout}
    hidden = (
        Dense(3, activation, **added),
        Dense(3, "gelu", residual=residual, **added),
        Dense(2, residual=3 * residual),
    )
    project, random = project_with(*hidden), np.random.default_rng(0)
    network, batch = project.network, project.dataset.batches["training"].take(slice(7))
    weights, vectors = random.normal(size=project.weights.size), random.normal(size=(2, project.weights.size))
    statistics, masks = random.uniform(0.5, 2, project.run.statistics.shape), network.drawn_masks([1], 7)
    for mode, known in [
        (Mode(statistics), {"statistics": statistics}),
        (Mode(statistics, 7, masks), {"masks": masks}),
    ]:
        objective = project.objective.in_mode(mode)
        oracle = partial(mean_error, network.architecture, batch=batch, **known)
        assert_allclose(objective.value(weights, batch), oracle(weights), atol=1e-12)
        assert_allclose(objective.value(vectors, batch), [oracle(each) for each in vectors], atol=1e-12)
        assert_allclose(objective.gradient(weights, batch), autograd.grad(oracle)(weights), 0, 1e-10)
        products = [autograd.hessian_vector_product(oracle)(weights, each) for each in vectors]
        assert_allclose(objective.hessian_times(weights, vectors, batch), products, 0, 1e-9)


def test_a_network_that_trains_never_takes_a_part_of_its_batch():
    project = project_with(*everything())
    batch = project.dataset.batches["training"]
    with pytest.raises(AssertionError, match="whole"):
        project.objective.in_mode(Mode(project.run.statistics, 8)).gradient(
            project.weights, batch.take(slice(4))
        )


def test_masks_keep_their_share_of_units():
    masks = project_with(Dense(50, dropout=0.2), Dense(50), Dense(50, dropout=0.7)).network.drawn_masks(
        [0], 400
    )
    assert {layer: round(mask.mean(), 2) for layer, mask in masks.items()} == {1: 0.8, 3: 0.3}


def test_a_residual_link_has_no_weights_and_needs_equal_shapes():
    plain = project_with(Dense(4), Dense(4), Dense(3))
    architecture = plain.experiment.architecture
    assert_array_equal(plain.edited(editing.change_layer(architecture, 2, residual=1)).weights, plain.weights)
    with pytest.raises(Refusal, match="4 and 3 units"):
        editing.change_layer(architecture, 3, residual=1)
    with pytest.raises(Refusal, match="earlier layer"):
        editing.change_layer(architecture, 1, residual=2)


def test_a_residual_link_stays_between_its_layers_while_they_agree():
    old = project_with(Dense(4), Dense(4), Dense(4, residual=1)).experiment.architecture

    def sources(edit):
        return [edit.architecture.residual_source(n) for n in range(1, edit.architecture.depth)]

    assert sources(editing.insert_layer(old, 3, Dense(7))) == [None, None, None, 2]
    assert sources(editing.insert_layer(old, 1, Dense(7))) == [None, None, None, 3]
    assert sources(editing.remove_layer(old, 2)) == [None, 1]
    assert sources(editing.change_layer(old, 2, size=5)) == [None, None, None]


def test_units_keep_their_running_statistics_through_an_edit():
    project = project_with(Dense(3, norm="batch"), Dense(2, norm="batch")).train(3)
    edited = project.edited(editing.remove_unit(project.experiment.architecture, (1, 1)))
    assert_array_equal(edited.run.statistics, project.run.statistics[:, [0, 2, 3, 4]])
    assert edited.network.mode.statistics is edited.run.statistics
    assert_array_equal(edited.rewound().run.statistics, [[0] * 4, [1] * 4])
