"""Edits keep residual links where they can, and make shapes agree where they are asked to."""

import numpy as np
import pytest

from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network import additions, editing
from playground.network.architecture import Architecture
from playground.network.families import Recurrent, unrolled
from playground.network.layers import AverageSubsampling, Convolution, Dense
from playground.network.links import SCALE, Link
from playground.project import Project

CHAIN = Architecture(hidden=(Dense(4), Dense(4, residual=1), Dense(3), Dense(4, residual=2, norm="layer")))


def on_images(*hidden):
    return Architecture(64, hidden, image=(8, 8))


def spans(architecture):
    return [layer.residual for layer in architecture.hidden]


@pytest.mark.parametrize("number", [1, 2, 4])
def test_joined_layers_grow_together(number):
    new = editing.grow_layer(CHAIN, number, 1).architecture
    assert (new.sizes[1:-1], spans(new)) == ((5, 5, 3, 5), [0, 1, 0, 2])
    assert editing.grow_layer(CHAIN, 3, 1).architecture.sizes[1:-1] == (4, 4, 4, 4)


def test_removing_a_unit_takes_its_partners_and_keeps_the_other_weights():
    old = Project.start(Experiment(architecture=CHAIN)).with_weight(Link(4, 3, SCALE), 2.5)
    new = old.edited(editing.remove_unit(CHAIN, (2, 1)))
    assert (new.network.architecture.sizes[1:-1], spans(new.network.architecture)) == (
        (3, 3, 3, 3),
        spans(CHAIN),
    )
    assert new.weight(Link(2, 1, 1, 2)) == old.weight(Link(2, 2, 1, 3))
    assert new.weight(Link(4, 2, SCALE)) == 2.5


def test_maps_are_joined_across_subsampling():
    old = on_images(Convolution(2), AverageSubsampling(), Convolution(2, padding=1, residual=1))
    for edit in (editing.grow_layer(old, 3, -1), editing.remove_unit(old, (1, 0))):
        assert [edit.architecture.width(n) for n in (1, 2, 3)] == [1, 1, 1]
        assert spans(edit.architecture) == [0, 0, 1]


def test_a_link_from_the_inputs_is_counted_as_lost():
    old = Architecture(hidden=(Dense(2, residual=1), Dense(2, residual=1)))
    new = editing.grow_layer(old, 2, 1).architecture
    assert (spans(new), additions.lost_residuals(old, new)) == ([0, 1], 1)
    assert additions.lost_residuals(old, additions.set_additions(old, None, residual=0).architecture) == 0


def test_one_link_starts_at_the_nearest_layer_that_fits():
    plain = Architecture(hidden=(Dense(4), Dense(3), Dense(4)))
    assert spans(additions.add_residuals(plain, 3).architecture) == [0, 0, 2]
    for number in (2, None):
        with pytest.raises(Refusal, match="layer 2 has 3 units, and the layer before it has 4"):
            additions.add_residuals(plain, number)
    new = additions.make_agree(plain, None).architecture
    assert (new.sizes[1:-1], spans(new)) == ((4, 4, 4), [0, 1, 1])
    assert additions.has_residuals(new, None)


def test_making_shapes_agree_keeps_later_links():
    old = Architecture(hidden=(Dense(4), Dense(3), Dense(3, residual=1)))
    new = additions.make_agree(old, 2).architecture
    assert (new.sizes[1:-1], spans(new)) == ((4, 4, 4), [0, 1, 1])


@pytest.mark.parametrize("kernel", [2, 3, 4])
def test_a_convolution_is_padded_to_agree_but_a_dense_layer_cannot_have_maps(kernel):
    old = on_images(Convolution(2), Convolution(3, kernel=kernel, stride=2), Dense(5))
    new = additions.make_agree(old, 2).architecture
    assert new.shapes[2] == old.shapes[1]
    assert spans(new) == [0, 1, 0]
    assert not additions.can_make_agree(old, 3)


def test_a_family_refuses_them():
    with pytest.raises(Refusal, match="copies of one cell"):
        additions.set_additions(unrolled(Recurrent(3, 2, "tanh")), None, dropout=0.5)


def test_dropout_for_all_layers_leaves_the_prediction_as_it_was():
    old = Project.start(Experiment()).train(2)
    new = old.edited(additions.set_additions(old.experiment.architecture, None, dropout=0.5))
    assert list(new.network.dropouts) == [1, 2]
    assert np.allclose(new.predict([[0.3, 0.1]]), old.predict([[0.3, 0.1]]), rtol=1e-12)
