"""The paths, their folding and their cost, against autograd and against listing every path one by one."""

import math
from functools import cache
from itertools import product

import autograd
import autograd.numpy as anp
import matrix_oracle
import numpy as np
import oracle
import pytest
from cases import ALL_PAIRS, ALL_TRIPLES, HEAD_CASES, LINK_CASES, make_project, with_penalties, with_training
from mixture_cases import mixture_project
from msgspec.structs import replace
from numpy.testing import assert_allclose
from step_cases import MAP_CASES, map_project, penalized_project

from playground.course.lessons import lesson
from playground.data.dataset import Data
from playground.data.sources import Listed
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.heads import HEADS
from playground.network.layers import Convolution, Dense, MaximumSubsampling
from playground.network.links import ACTIVATION_PARAMETER, BIAS, MIXTURE, Link
from playground.project import Project
from playground.topics.backprop.output_delta import derive_delta
from playground.topics.backprop.paths import MOST_PATHS, fold, folding_layers, paths_from
from playground.topics.backprop.savings import costs, multiplications
from playground.topics.backprop.slopes import Slopes
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.trace import Trace
from playground.topics.backprop.walk import trace_example, trace_next_update
from playground.topics.backprop.why import explain, weight_at

CLOSE = {"rtol": 1e-9, "atol": 1e-12}


def traced(project, example=1):
    return trace_example(project, example)[0]


def about(trace, link, size=0.1, layer=0):
    return explain(trace, Stop(Phase.GRADIENT, link.layer, link.unit, link), size, layer)


def trained_links(project):
    layout = project.network.layout
    return [link for link in layout.links if link.layer > 0 and layout.weight_number(link) is not None]


def assert_paths_give(trace, gradient, links):
    slopes = Slopes(trace)
    for link in links:
        expected = gradient[trace.network.layout.weight_number(link)]
        assert_allclose(paths_from(slopes, link).total, expected, **CLOSE)
        for layer in folding_layers(slopes, link):
            folding = fold(slopes, link, layer)
            assert_allclose(folding.paths.total, expected, **CLOSE)
            for path, parts in zip(folding.paths.largest, folding.parts, strict=True):
                if parts:
                    delta = parts.slope * parts.terms.total
                    assert_allclose(delta, path.factors[-1].value, **CLOSE)


def assert_every_path_by_itself_gives_the_oracle_s_gradient(case):
    """No path is left to the deltas here, so nothing of backprop is used."""
    project = make_project(*case)
    trace, slopes = traced(project), Slopes(traced(project))
    gradient = autograd.grad(lambda weights: oracle.mean_error(project, weights, trace.batch))(
        project.weights
    )
    for link in trained_links(project)[::3]:
        paths = paths_from(slopes, link, most=1000)
        assert (len(paths.largest), paths.others) == (paths.count, 0)
        assert_allclose(paths.total, gradient[project.network.layout.weight_number(link)], **CLOSE)
    return trace, gradient


@pytest.mark.parametrize("case", ALL_PAIRS[::3], ids="-".join)
def test_the_paths_add_up_to_the_oracle_s_gradient(case):
    trace, gradient = assert_every_path_by_itself_gives_the_oracle_s_gradient(case)
    assert_paths_give(trace, gradient, trained_links(trace.project)[:1])


@pytest.mark.slow
def test_the_paths_add_up_for_every_activation_head_and_kind_of_link():
    for case in ALL_TRIPLES:
        trace, gradient = assert_every_path_by_itself_gives_the_oracle_s_gradient(case)
        assert_paths_give(trace, gradient, trained_links(trace.project)[::7])


@pytest.mark.parametrize("name", MAP_CASES)
def test_paths_through_maps_add_up(name):
    project = map_project(name)
    trace, layout = traced(project), project.network.layout
    example = trace.batch.inputs, trace.batch.targets
    gradient = autograd.grad(lambda w: matrix_oracle.mean_error(project, w, *example))(project.weights)
    links = trained_links(project)
    one_a_block = {(link.layer, link.source): link for link in links}.values()
    assert_paths_give(trace, gradient, one_a_block)
    whole = paths_from(Slopes(trace), links[0], most=10_000)
    assert (len(whole.largest), whole.others) == (whole.count, 0)
    assert_allclose(whole.total, gradient[layout.weight_number(links[0])], **CLOSE)


@pytest.mark.parametrize("name", ["recurrent-memory", "message-passing"])
def test_a_weight_of_an_unrolled_network_starts_paths_at_every_copy(name):
    project = Project.start(lesson(name).opening)
    trace = traced(project)
    gradient = autograd.grad(lambda weights: oracle.mean_error(project, weights, trace.batch))(
        project.weights
    )
    assert_paths_give(trace, gradient, map(project.network.layout.first_link, range(project.weights.size)))


class ByHand:
    """Lists paths link by link, and counts each multiplication as it would be made."""

    def __init__(self, trace):
        self.trace, self.architecture = trace, trace.network.architecture
        self.depth, self.count = self.architecture.depth, 0
        self.onward = cache(self._onward)

    def _onward(self, layer, unit):
        """The slope into each net input that a unit's activity feeds."""
        architecture, found = self.architecture, []
        for later in range(layer + 1, self.depth + 1):
            kind = architecture.layer(later)
            for end, piece in product(range(architecture.sizes[later]), range(kind.pieces)):
                if architecture.has(link := Link(later, end, layer, unit, piece)):
                    found.append(((later, end, piece), self.trace.weight(link)))
                elif later == layer + 1 and not kind.has_weights:
                    window = architecture.windows(later).pool(end)
                    if unit in window:
                        found.append(
                            (
                                (later, end, 0),
                                1.0 * (unit == window[self.trace.activities(layer)[window].argmax()]),
                            )
                        )
        return found

    def after_activity(self, layer, unit, known):
        return [[slope, *rest] for end, slope in self.onward(layer, unit) for rest in self.after(*end, known)]

    def after(self, layer, unit, piece, known):
        """The slopes of every path from a net input, which ends in a delta from layer `known` on."""
        trace = self.trace
        if layer == self.depth:
            delta, slope = trace.delta((layer, unit)), trace.slope((layer, unit))
            is_one = known <= layer or trace.project.objective.head.couples_outputs
            return [[delta] if is_one else [slope, delta / slope]]
        own = [trace.slope((layer, unit), piece)] * self.architecture.layer(layer).has_weights
        paths = [own + rest for rest in self.after_activity(layer, unit, known)]
        return [[trace.delta((layer, unit), piece)]] if paths and layer >= known else paths

    def from_link(self, link, known):
        if link.source == ACTIVATION_PARAMETER:
            first = min(self.trace.net_input((link.layer, link.unit)), 0)  # PReLU
            rests = self.after_activity(link.layer, link.unit, known)
            rests = [[sum(map(math.prod, rests))]] if rests and link.layer >= known else rests
        else:
            first = 1 if link.source == BIAS else self.trace.activity((link.source, link.source_unit))
            rests = self.after(link.layer, link.unit, link.piece, known)
        return [[first, *rest] for rest in rests]

    def multiplications(self, known):
        architecture, layout = self.architecture, self.trace.network.layout
        links = {each for link in trained_links(self.trace.project) for each in architecture.tied_with(link)}
        count = sum(len(path) - 1 for link in links for path in self.from_link(link, known))
        for layer in range(max(known, layout.blocks[0].layer), self.depth + 1):
            kind = architecture.layer(layer)
            for unit in range(architecture.sizes[layer]):
                if layer == self.depth:
                    count += len(self.after(layer, unit, 0, layer + 1)[0]) - 1
                elif terms := self.after_activity(layer, unit, layer + 1):
                    count += len(terms) + kind.pieces * kind.has_weights
        return count


def small_maps():
    hidden = (
        Convolution(2, "prelu", kernel=2, stride=2, padding=1),
        MaximumSubsampling(2, 1),
        Convolution(1, kernel=2),
    )
    project = map_project("average")
    return Project.start(
        replace(project.experiment, architecture=replace(project.experiment.architecture, hidden=hidden))
    )


def with_dead_end():
    project = make_project("tanh", "many-outputs")
    removed = frozenset(Link(3, output, 2, 0) for output in range(2))
    return Project.start(
        replace(project.experiment, architecture=replace(project.network.architecture, removed=removed))
    )


SMALL = {
    "tanh": lambda: make_project("tanh", "labels"),
    "maxout": lambda: make_project("maxout", "many-outputs", "everything"),
    "prelu": lambda: make_project("prelu", "softmax", "everything"),
    "dead end": with_dead_end,
    "maps": small_maps,
}


@pytest.mark.parametrize("name", [*list(SMALL)[:-1], pytest.param("maps", marks=pytest.mark.slow)])
def test_the_largest_paths_and_the_counts_are_those_of_listing_them_all(name):
    project = SMALL[name]()
    trace = traced(project)
    slopes, by_hand, architecture = Slopes(trace), ByHand(trace), project.network.architecture
    for known in range(1, architecture.depth + 2):
        assert multiplications(costs(slopes, known)) == by_hand.multiplications(known)
    for link in project.network.layout.links[:12]:
        every = [
            math.prod(path)
            for member in architecture.tied_with(link)
            for path in by_hand.from_link(member, architecture.depth + 1)
        ]
        paths = paths_from(slopes, link, most=3)
        assert paths.count == len(every)
        assert_allclose(
            [abs(path.product) for path in paths.largest], sorted(map(abs, every))[::-1][:3], **CLOSE
        )
        assert_allclose(paths.total, sum(every), **CLOSE)


def test_the_largest_of_astronomically_many_paths_are_found():
    project = Project.start(Experiment(architecture=Architecture(hidden=(Dense(150),) * 12)))
    why = about(traced(project), Link(1, 0, 0, 0))
    sizes = [abs(path.product) for path in why.paths.largest]
    assert why.paths.count == pytest.approx(150.0**11)
    assert len(sizes) == MOST_PATHS
    assert sizes == sorted(sizes, reverse=True)
    assert_allclose(why.paths.total, why.trace.gradient[0], rtol=1e-9)
    links = sum(block.shape[0] * block.shape[1] for block in project.network.layout.blocks)
    assert links < multiplications(why.by_backprop) < 2 * links + 12 * 150


@pytest.mark.parametrize("links", LINK_CASES)
def test_a_nudge_changes_the_error_as_the_oracle_does_and_leaves_the_project_alone(links):
    project = make_project("swish_learned", "softmax", links)
    trace, before = traced(project), project.weights.copy()
    for link in trained_links(project)[::5]:
        moved = before + 0.2 * (np.arange(before.size) == project.network.layout.weight_number(link))
        why, after = about(trace, link, 0.2), traced(project.with_weights(moved))
        assert_allclose(
            why.nudge.error_change, oracle.mean_error(project, moved, trace.batch) - trace.error, **CLOSE
        )
        for layer, changes in why.nudge.changes.items():
            assert_allclose(changes, after.activities(layer) - trace.activities(layer), **CLOSE)
            assert layer in (0, 3) or not changes[~why.reached[layer]].any()
    assert (project.weights == before).all()


def test_a_frozen_weight_has_paths_like_any_other():
    frozen, link = make_project(links="frozen"), Link(1, 1, 0, 0)
    why = about(traced(frozen), link, 1e-7)
    assert why.trace.weight(link) == 0.7
    assert (
        why.paths.total == pytest.approx(why.gradient) == pytest.approx(why.nudge.error_per_nudge, rel=1e-5)
    )


def test_on_a_batch_the_paths_are_one_example_s_and_mean_and_penalties_give_the_update():
    project = with_training(penalized_project(), batch=4)
    link, trace = Link(1, 1, 0, 0), trace_next_update(project, 2)[0]
    why, alone = about(trace, link), about(Trace(project, trace.inputs, trace.raw_targets), link)
    assert_allclose(
        [why.paths.total, why.nudge.error_change], [alone.gradient, alone.nudge.error_change], **CLOSE
    )
    assert abs(why.mean_gradient - why.gradient) > 1e-4
    assert_allclose(why.mean_gradient + why.penalty_gradient, trace.gradient_sum(link).total, **CLOSE)


def test_a_corner_is_noticed():
    project = make_project("relu", "one-output")
    layout, bias = project.network.layout, Link(2, 0, BIAS)
    flat = project.weights * (layout.weight_layers == 3)
    assert about(traced(project.with_weights(flat)), bias).is_at_corner
    assert not about(traced(project), bias).is_at_corner


def assert_derived(trace, error_of_outputs):
    by_output = autograd.grad(error_of_outputs)(trace.outputs)
    for unit in range(len(trace.outputs)):
        found = derive_delta(trace, unit)
        assert_allclose(found.error_slopes, by_output[found.outputs], **CLOSE)
        assert_allclose(found.products.sum(), found.delta, **CLOSE)


@pytest.mark.parametrize("head", HEAD_CASES)
def test_the_two_slopes_of_an_output_multiply_to_its_delta(head):
    trace = traced(make_project(head=head))
    t, name = trace.targets, HEAD_CASES[head][0]
    errors = {
        "logistic": lambda y: -anp.sum(t * anp.log(y) + (1 - t) * anp.log(1 - y)),
        "softmax": lambda y: -anp.sum(t * anp.log(y)),
    }
    factor = trace.error / (np.sum((trace.outputs - t) ** 2))
    assert_derived(trace, errors.get(name, lambda y: factor * anp.sum((y - t) ** 2)))


def test_the_target_weights_are_in_the_error_s_slope():
    project = make_project(head="many-outputs")
    trace = traced(with_penalties(project, target_weights=(0.5, 3.0)))
    assert_derived(trace, lambda y: anp.sum(np.array([0.5, 3.0]) * (y - trace.targets) ** 2) / 2)


@pytest.mark.parametrize(("problem", "width"), [("inverse", 0.0), ("inverse", -7.0), ("arm", 0.0)])
def test_a_mixture_s_deltas_are_derived_also_below_the_knee(problem, width):
    project = mixture_project(problem)
    last = Link(2, project.network.architecture.outputs - 1, BIAS)
    weights = project.weights + width * (
        np.arange(project.weights.size) == project.network.layout.weight_number(last)
    )
    trace = traced(project.with_weights(weights))
    t = trace.targets

    def error(y):
        squares = anp.sum((anp.reshape(y[2:-2], (2, -1)) - t) ** 2, axis=1)
        return -anp.log(
            anp.sum(y[:2] * anp.exp(-squares / (2 * y[-2:] ** 2)) / (2 * np.pi * y[-2:] ** 2) ** (len(t) / 2))
        )

    assert_derived(trace, error)
    assert_paths_give(trace, trace.gradient, trained_links(project)[:1])


@pytest.mark.parametrize(("net_input", "factors"), [(40.0, 3), (-800.0, 2), (800.0, 2)])
def test_an_output_that_rounds_to_0_or_1_keeps_its_gradient(net_input, factors):
    target = float(net_input < 0)
    data = Data(Listed(((1.0,),), ((target,),), "binary"), validation=0)
    project = Project.start(Experiment(data, Architecture(1, (), 1, False))).with_weights(
        np.array([net_input])
    )
    why = about(traced(project, 0), Link(1, 0, 0, 0))
    assert why.paths.total == pytest.approx(1 - 2 * target)
    assert len(why.paths.largest[0].factors) == factors


def test_every_head_gives_slopes_that_multiply_to_its_own_delta():
    for name, head in HEADS.items():
        case = {"linear": "many-outputs", "logistic": "labels", "softmax": "softmax"}.get(
            head.function, "one-output"
        )
        trace = traced(Project.start(replace(make_project(head=case).experiment, head=name)))
        assert trace.project.objective.head.error_label == head.error_label
        assert_paths_give(
            trace, trace.gradient - sum(trace.gradients_of_penalties), trained_links(trace.project)[:1]
        )


@pytest.mark.parametrize(
    ("stop", "place"),
    [
        (Stop(), (1, None)),
        (Stop(Phase.ERROR, 3), (1, None)),
        (Stop(Phase.FORWARD, 2, 1), (2, 1)),
        (Stop(Phase.BACKWARD, 3), (3, None)),
        (Stop(Phase.GRADIENT, 1, 0, Link(1, 0, 0, 1)), (1, 0)),  # It is removed.
        (Stop(Phase.UPDATE, 9, 7, Link(9, 7, 8, 7)), (1, None)),
        (Stop(Phase.GRADIENT, MIXTURE, 0, Link(MIXTURE, 0, MIXTURE)), (1, None)),
    ],
)
def test_a_stop_stands_for_a_trained_link_of_its_own(stop, place):
    project = make_project(links="everything")
    slopes = Slopes(traced(project))
    link = weight_at(slopes, stop)
    assert link in trained_links(project)
    assert link.joins_units
    assert (link.layer, link.unit if place[1] is not None else None) == place
    assert stop != Stop() or paths_from(slopes, link).count > 1


def test_a_network_without_weights_has_nothing_to_explain():
    data = Data(Listed(((1.0,),), ((2.0,),)), validation=0)
    project = Project.start(
        Experiment(data, Architecture(1, (), 1, False, removed=frozenset({Link(1, 0, 0, 0)})))
    )
    assert explain(Trace(project, np.ones(1), np.ones(1)), Stop(), 0.1, 0) is None
