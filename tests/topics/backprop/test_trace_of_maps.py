"""The trace of convolution, subsampling and the penalties, against autograd."""

import autograd
import autograd.numpy as anp
import matrix_oracle
import numpy as np
import pytest
from cases import with_training
from msgspec.structs import replace
from step_cases import DIGITS, MAP_CASES, map_project, penalized_project

from playground.data.dataset import Point
from playground.data.transformations import Amounts, Copies
from playground.network.links import BIAS, MIXTURE, Link
from playground.topics.backprop.probing import check_delta, check_gradient, operating_point
from playground.topics.backprop.stops import Phase, Stop, all_stops, link_stop, locate
from playground.topics.backprop.walk import copy_count, original_of, trace_example, walk_to

STRIDES = ("weight", "node", "map", "layer")
# No two windows are equal, so no maximum is on a kink.
IMAGE = Point(tuple(np.random.default_rng(0).uniform(0, 16, 64).tolist()), tuple(np.eye(10)[4].tolist()))


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-12)


def oracle_layers(project, trace, monkeypatch):
    """The net inputs and deltas of the layers with weights, by nudging each before its activation."""
    activated, seen = matrix_oracle.activated, []

    def error(nudges):
        waiting = list(nudges)
        seen.clear()

        def nudged(layer, net_inputs, parameter):
            seen.append(net_inputs)
            nudge = anp.reshape(waiting.pop(0), net_inputs.shape) if waiting else 0.0
            return activated(layer, net_inputs + nudge, parameter)

        monkeypatch.setattr(matrix_oracle, "activated", nudged)
        return matrix_oracle.mean_error(project, project.weights, trace.batch.inputs, trace.batch.targets)

    error([])
    net_inputs = [values.ravel() for values in seen]
    deltas = autograd.grad(error)([np.zeros(values.size) for values in net_inputs])
    monkeypatch.undo()
    return zip(net_inputs, deltas, strict=True)


@pytest.mark.parametrize("name", MAP_CASES)
def test_every_sum_of_a_network_on_images_agrees_with_the_oracle(name, monkeypatch):
    project = map_project(name)
    trace, architecture = trace_example(project, IMAGE)[0], project.network.architecture
    expected = oracle_layers(project, trace, monkeypatch)
    for number in range(1, architecture.depth + 1):
        layer, units = architecture.layer(number), range(architecture.sizes[number])
        places = [((number, unit), piece) for piece in range(layer.pieces) for unit in units]
        # Subsampling has no nudge in the oracle; the layers on both sides of it depend on its numbers.
        net_inputs, deltas = (
            (trace.net_inputs(number)[0], trace.deltas(number)[0])
            if not layer.has_weights
            else next(expected)
        )
        for (unit, piece), net_input, delta in zip(places, net_inputs, deltas, strict=True):
            bias = trace.weight(Link(*unit, BIAS, 0, piece)) if layer.bias else 0
            assert trace.forward_sum(unit, piece).rest(0) + bias == close(net_input)
            assert trace.delta(unit, piece) == close(delta)
            if number < architecture.depth:
                assert trace.slope(unit, piece) * trace.backward_sum(unit).rest(0) == close(delta)
        assert {check_delta(trace, *place).verdict for place in places[::7]} == {"agree"}
        point = operating_point(trace, places[-1][0])
        assert np.interp(point.net_input, *point.curve) == pytest.approx(point.activity, abs=0.01)

    gradient = autograd.grad(matrix_oracle.mean_error, 1)(project, project.weights, *trace.batch[:2])
    for link in project.network.layout.links:
        if (number := project.network.layout.weight_number(link)) is None:
            assert trace.gradient_sum(link) is None
            continue
        total = trace.gradient_sum(link)
        assert (total.rest(0), total.total) == close((gradient[number],) * 2)
        assert len(total.left) == len(architecture.tied_with(link))
        assert trace.update(link).new == close(project.weights[number] - 0.1 * gradient[number])
        if number % 11 == 0:
            assert check_gradient(trace, link).verdict == "agree"


@pytest.mark.parametrize("on_images", [False, True])
def test_each_penalty_and_its_share_agree_with_the_oracle(on_images):
    project = map_project("stride-padding-maximum", True) if on_images else penalized_project(biases=True)
    trace, row = trace_example(project, IMAGE if on_images else 1)
    layout, scaled = project.network.layout, trace.scaled_inputs[:, None]
    for phase, weights in ((Phase.ERROR, project.weights), (Phase.AFTER, trace.new_weights)):
        found = walk_to(trace, row, "layer", Stop(phase, project.network.architecture.depth)).penalties
        values = matrix_oracle.penalties(project, weights, scaled)
        assert {term.name: term.value for term in found.values} == close(values)
        assert sum(group.strength * group.squares for group in found.groups) / 2 == close(values["layers"])
        assert -0.04 * found.mixture.log_densities.sum() == close(values["sharing"])
        assert 0.7 * (found.slopes["tangent"].slopes ** 2).sum() / 2 == close(values["tangent"])
        assert 0.6 * (found.slopes["tikhonov"].slopes ** 2).sum() / 2 == close(values["tikhonov"])

    def terms(weights):
        return anp.stack(list(matrix_oracle.penalties(project, weights, scaled).values()))

    shares = dict(zip(values, autograd.jacobian(terms)(project.weights), strict=True))
    for link in [*layout.links[:: 40 if on_images else 1], *layout.links[-3:]]:
        walk, number = (
            walk_to(trace, row, "weight", link_stop(project.network, Phase.GRADIENT, link)),
            layout.weight_number(link),
        )
        found = dict.fromkeys(shares, 0.0) | {
            term.name: term.value for term in walk.penalties.gradients[link]
        }
        assert found == close({name: share[number] for name, share in shares.items()})
        assert trace.gradient_sum(link).rest(0) + sum(found.values()) == close(trace.gradient_sum(link).total)
        assert walk.checks[link].verdict == "agree"
        if link.layer != MIXTURE:
            assert 0.7 * walk.penalties.slopes["tangent"].gradient_sum().total == close(found["tangent"])


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_the_update_with_every_penalty_is_one_update_of_real_training(optimizer):
    project = with_training(
        map_project("average", True, replace(DIGITS, training_rows=1)), optimizer=optimizer
    )
    trace, _ = trace_example(project, int(project.dataset.rows["training"][0]))
    np.testing.assert_array_equal(trace.applied().weights, project.train(1).weights)


@pytest.mark.parametrize("name", ["stride-padding-maximum", "two-convolutions", "skip"])
def test_every_stride_is_in_order_and_reaches_each_weight_once(name):
    network = map_project(name, penalized=True).network
    stops = {stride: all_stops(network, True, stride) for stride in STRIDES}
    for listed in stops.values():
        orders = [stop.order for stop in listed]
        assert orders == sorted(set(orders))
    updated = [stop.link for stop in stops["weight"] if stop.phase == Phase.UPDATE]
    assert sorted(updated) == sorted(network.layout.links)
    for stop in list(stops["weight"])[::5]:
        for coarser in STRIDES[1:]:
            assert stops[coarser][locate(stops[coarser], stop)].covers(stop)
    for stop in stops["map"]:
        assert stop.covers(stops["weight"][locate(stops["weight"], stop)])


def test_any_link_of_a_kernels_weight_leads_to_its_stop():
    network = map_project("two-convolutions").network
    stops = all_stops(network, True, "weight")
    first = network.layout.links[40]
    found = {
        locate(stops, link_stop(network, Phase.GRADIENT, link))
        for link in network.architecture.tied_with(first)
    }
    assert [stops[index].link for index in found] == [first]
    assert stops[locate(stops, Stop(Phase.FORWARD, 1, 30))] == Stop(Phase.FORWARD, 1, 30, map=1)


def test_a_copy_is_the_example_that_training_uses():
    project = map_project("average", data=replace(DIGITS, copies=Copies(2, Amounts(rotation=20))))
    dataset = project.dataset
    assert copy_count(dataset) == 20
    trace, row = trace_example(project, len(dataset.row_ids) + 13)
    assert original_of(dataset, row) == (dataset.rows["training"][3], 2)
    for shown, trained in zip(trace.batch, dataset.batches["training"].take([23]), strict=True):
        np.testing.assert_array_equal(shown, trained)
    assert trace_example(project, len(dataset.row_ids) + 20)[1] == len(dataset.row_ids) - 1
