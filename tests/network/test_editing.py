import itertools
import random

import oracle
import pytest
from cases import make_project
from numpy.testing import assert_allclose, assert_array_equal

from playground.messages import Refusal
from playground.network import editing
from playground.network.layers import Dense
from playground.network.links import ACTIVATION_PARAMETER, BIAS, Link

A, B = Link(1, 0, 0, 0), Link(2, 1, 1, 2)


def edited(project, edit, *arguments, **changes):
    return project.edited(edit(project.experiment.architecture, *arguments, **changes))


def values(project):
    return {link: project.weight(link) for link in project.network.layout.links}


class Named:
    """Follows units by name instead of by number, so it needs none of the engine's renumbering."""

    def __init__(self, project):
        self.project, self.counter = project, itertools.count()
        self.layers = [self.new_units(size) for size in project.experiment.architecture.sizes]

    def new_units(self, count):
        return [next(self.counter) for _ in range(count)]

    def name(self, link):
        source = self.layers[link.source][link.source_unit] if link.joins_units else link.source
        if source == ACTIVATION_PARAMETER:
            source = self.project.experiment.architecture.layer(link.layer).activation
        return self.layers[link.layer][link.unit], source, link.piece

    def state(self):
        """By name: the weight, its initial value, whether it is frozen, and the links that share it."""
        project, layout = self.project, self.project.network.layout
        architecture, initial = project.experiment.architecture, project.rewound()
        return {
            self.name(link): (
                project.weight(link),
                initial.weight(link),
                layout.weight_number(link) is None,
                set(map(self.name, architecture.tied_with(link))),
            )
            for link in layout.links
        }

    def reshape(self, chance):
        """One edit of the shape. Returns a test for the links that it cuts between units that stay."""
        architecture = self.project.experiment.architecture
        kind = chance.choice(
            ["insert", "remove", "grow", "unit", "activation", "pieces", "bias", "link", "cut"]
        )
        if kind == "insert" or architecture.depth == 1:
            number = chance.randint(1, architecture.depth)
            edit = editing.insert_layer(architecture, number, Dense(2))
            parted = set(itertools.product(self.layers[number], self.layers[number - 1]))
            self.layers.insert(number, self.new_units(2))
            self.project = self.project.edited(edit)
            return lambda name: name[:2] in parted
        number = chance.randint(1, architecture.depth - 1)
        units, is_cut = self.layers[number], lambda name: False
        if kind == "remove":
            edit = editing.remove_layer(architecture, number)
            units.clear()
        elif kind == "grow":
            edit = editing.grow_layer(architecture, number, 1)
            units += self.new_units(1)
        elif kind == "unit":
            index = chance.randrange(len(units))
            edit = editing.remove_unit(architecture, (number, index))
            del units[index]
        elif kind in ("activation", "pieces"):
            activation = chance.choice(["tanh", "prelu", "swish_learned", "maxout"])
            changes = (
                {"activation": activation}
                if kind == "activation"
                else {"maxout_pieces": chance.randint(2, 3)}
            )
            edit = editing.change_layer(architecture, number, **changes)
            layer = edit.architecture.layer(number)

            def is_cut(name):
                other_parameter = isinstance(name[1], str) and name[1] != layer.activation
                return name[0] in units and (name[2] >= layer.pieces or other_parameter)
        elif kind == "bias":
            edit = editing.set_bias(architecture, number, not architecture.layer(number).bias)

            def is_cut(name):
                return name[0] in units and name[1] == BIAS
        elif kind == "link":
            ends = sorted(chance.sample(range(architecture.depth + 1), 2))
            pair = tuple((end, chance.randrange(architecture.sizes[end])) for end in ends)
            edit = editing.add_links(architecture, [pair])
        else:
            link = chance.choice(self.project.network.layout.links)
            edit, cut = editing.remove_link(architecture, link), self.name(link)

            def is_cut(name):
                return name[:2] == cut[:2]

        self.layers = [layer for layer in self.layers if layer]
        self.project = self.project.edited(edit)
        return is_cut


@pytest.mark.parametrize("seed", range(12))
def test_any_sequence_of_edits_keeps_exactly_what_survives(seed):
    chance, named = random.Random(seed), Named(make_project("tanh", "softmax", "everything").train(2))
    for _ in range(30):
        link, other = chance.sample(named.project.network.layout.links, 2)
        try:
            if chance.random() < 0.2:
                named.project = edited(named.project, editing.set_frozen, link, chance.random())
            elif chance.random() < 0.3:
                named.project = edited(named.project, editing.tie, link, other)
            before = named.state()
            is_cut = named.reshape(chance)
        except Refusal:
            continue
        after, units = named.state(), {BIAS, *itertools.chain(*named.layers)}
        survivors = {
            name
            for name in before
            if name[0] in units and (name[1] in units or isinstance(name[1], str)) and not is_cut(name)
        }
        assert before.keys() & after.keys() == survivors
        for name, (*kept, group) in after.items():
            if name in survivors:
                assert (kept, group) == (list(before[name][:3]), before[name][3] & survivors)
            else:
                assert (kept[2], group) == (False, {name})

    project = named.project
    batch = project.dataset.batches["training"]
    assert_allclose(
        project.objective.error(project.weights, batch), oracle.mean_error(project, project.weights, batch)
    )


def test_removing_a_link_is_the_same_function_as_setting_it_to_zero():
    project = make_project()
    inputs, cut = project.dataset.examples.inputs, edited(project, editing.remove_link, B)
    assert cut.weights.size == project.weights.size - 1
    assert_allclose(cut.predict(inputs), project.with_weight(B, 0).predict(inputs))
    assert values(edited(cut, editing.add_links, [((1, 2), (2, 1))])).keys() == values(project).keys()


def test_linking_two_layers_adds_every_skip_link():
    project = make_project()
    added = values(edited(project, editing.link_layers, 0, 2)).keys() - values(project).keys()
    assert added == {Link(2, unit, 0, source) for unit in range(2) for source in range(2)}


def test_a_new_unit_is_no_twin_of_one_that_moved():
    project = edited(make_project(), editing.remove_unit, (1, 0))
    weights = edited(project, editing.grow_layer, 1, 1).weights
    assert len(set(weights)) == len(weights)


def test_a_frozen_weight_stays_through_training_and_learns_again_from_there():
    frozen = edited(make_project(), editing.set_frozen, A, 0.25).train(3)
    assert frozen.weight(A) == 0.25
    assert frozen.with_weight(A, 0.5).train(3).weight(A) == 0.5
    thawed = edited(frozen, editing.set_frozen, A, None)
    assert values(thawed) == values(frozen)
    assert thawed.train(1).weight(A) != 0.25


def test_a_network_with_every_weight_frozen_trains_to_itself():
    project = make_project()
    for link, value in values(project).items():
        project = edited(project, editing.set_frozen, link, value)
    assert project.weights.size == 0
    assert values(project.train(2)) == values(make_project())


def test_tied_links_learn_as_one_until_they_are_untied():
    tied = edited(make_project(), editing.tie, A, B)
    assert tied.weight(B) == make_project().weight(A)
    trained = tied.train(3)
    assert trained.weight(A) == trained.weight(B) != tied.weight(A)
    untied = edited(trained, editing.untie, B)
    assert values(untied) == values(trained)
    assert untied.train(1).weight(A) != untied.train(1).weight(B)


def test_a_learned_parameter_starts_over_with_another_activation():
    project, parameter = make_project("prelu").train(3), Link(1, 0, ACTIVATION_PARAMETER)
    assert project.weight(parameter) != 0.25
    assert edited(project, editing.change_layer, 1, activation="swish_learned").weight(parameter) == 1
    assert edited(project, editing.change_layer, 1, parameter=0.1).weight(parameter) == 0.1


def test_a_layer_goes_with_its_last_unit():
    project = edited(make_project(), editing.grow_layer, 2, -2)
    assert_array_equal(project.experiment.architecture.sizes, (2, 3, 1))


@pytest.mark.parametrize(
    ("edit", "arguments", "reason"),
    [
        (editing.grow_layer, (0, 1), "Only a hidden layer"),
        (editing.remove_layer, (3,), "Only a hidden layer"),
        (editing.insert_layer, (0, Dense(2)), "between the inputs and the outputs"),
        (editing.grow_layer, (1, 510), "at most 512"),
        (editing.remove_link, (Link(1, 0, BIAS),), "Freeze it at 0"),
        (editing.remove_link, (Link(3, 0, 0, 1),), "not part of the network"),
        (editing.tie, (A, B), "share one weight already"),
        (editing.tie, (A, Link(2, 0, BIAS)), "Unfreeze it first"),
    ],
)
def test_an_edit_that_cannot_be_made_is_refused_with_the_reason(edit, arguments, reason):
    with pytest.raises(Refusal, match=reason):
        edited(make_project(links="everything"), edit, *arguments)
