from itertools import permutations

import pytest
from cases import LINK_CASES, make_project

from playground.data.dataset import Data
from playground.data.sources import Listed
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.network.network import Network
from playground.project import Project
from playground.topics.backprop.stops import Phase, Stop, all_stops, locate
from playground.topics.backprop.walk import MOST_ITEMS, trace_example, walk_to

STRIDES = ("weight", "node", "layer")


def test_the_walk_goes_forward_and_then_back():
    stops = all_stops(make_project(head="softmax").network, True, "layer")
    assert [(stop.phase, stop.layer) for stop in stops] == [
        (Phase.INPUT, 0),
        *((Phase.FORWARD, layer) for layer in (1, 2, 3, 3)),
        (Phase.ERROR, 3),
        *((phase, layer) for phase in (Phase.BACKWARD, Phase.GRADIENT, Phase.UPDATE) for layer in (3, 2, 1)),
        (Phase.AFTER, 3),
    ]


@pytest.mark.parametrize("links", LINK_CASES)
@pytest.mark.parametrize("activation", ["prelu", "maxout"])
def test_every_stride_reaches_each_weight_once_and_keeps_the_place(activation, links):
    project = make_project(activation, "softmax", links)
    trace, _ = trace_example(project, 0)
    stops = {stride: all_stops(project.network, True, stride) for stride in STRIDES}
    for stride, listed in stops.items():
        assert [stop.order for stop in listed] == sorted({stop.order for stop in listed})
        assert [locate(listed, stop) for stop in listed] == list(range(len(listed)))
        walks = [walk_to(trace, 0, stride, stop) for stop in listed if stop.phase == Phase.UPDATE]
        assert sorted(link for walk in walks for link in walk.links) == sorted(project.network.layout.links)
    for start, end in permutations(STRIDES, 2):
        for stop in stops[start]:
            related = [other for other in stops[end] if other.covers(stop) or stop.covers(other)]
            assert stops[end][locate(stops[end], stop)] == related[0]


@pytest.mark.parametrize("stride", STRIDES)
def test_a_stop_of_another_network_stays_in_its_phase(stride):
    networks = [Network(Architecture(2, hidden, 2)) for hidden in ((), (Dense(2),), (Dense(4), Dense(3)))]
    for old, new in permutations(networks, 2):
        stops = all_stops(new, False, stride)
        for stop in all_stops(old, True, stride):
            assert stops[locate(stops, stop)].phase == stop.phase


def test_only_what_a_finer_stride_reaches_is_left_out():
    count = MOST_ITEMS + 5
    row = (1.0,) + (0.0,) * (count - 1)
    data = Data(Listed((row,), (row,), "multiclass"), validation=0)
    trace, _ = trace_example(Project.start(Experiment(data, Architecture(hidden=()))), 0)
    whole = (Stop(), Stop(Phase.FORWARD, 1, softmax=True), Stop(Phase.ERROR, 1), Stop(Phase.AFTER, 1))
    assert [walk_to(trace, 0, "layer", stop).left_out for stop in whole] == [0] * 4
    assert walk_to(trace, 0, "layer", Stop(Phase.FORWARD, 1)).left_out == 5
