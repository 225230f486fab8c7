import numpy as np
import oracle
import pytest
from autograd import grad
from cases import ACTIVATION_NAMES, make_project

from playground.data.dataset import Data
from playground.data.sources import Listed
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.network.links import BIAS, Link
from playground.project import Project
from playground.topics.gradients.flow import MOST_EXAMPLES, flow_examples, measure_flow

pytestmark = pytest.mark.filterwarnings("ignore:Output seems independent of input")


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.parametrize("activation", ACTIVATION_NAMES)
@pytest.mark.parametrize(("head", "links"), [("softmax", "skip"), ("logistic-squared", "removed")])
def test_sizes_agree_with_autograd_and_leave_out_the_penalties(activation, head, links):
    project = make_project(activation, head, links)
    batch, layout = project.dataset.batches["training"], project.network.layout
    flow = measure_flow(project, project.weights)
    gradient = grad(lambda weights: oracle.mean_error(project, weights, batch))(project.weights)

    def summed_error(nudges, number):
        def nudge(layer, unit, piece):
            return nudges[piece, unit] if layer == number else 0.0

        return batch.size * oracle.mean_error(project, project.weights, batch, nudge=nudge)

    for number in (1, 2, 3):
        layer = project.network.architecture.layer(number)
        deltas = grad(summed_error)(np.zeros((layer.pieces, layer.size, batch.size)), number)
        own = [
            layout.weight_number(link) for link in layout.links if link.layer == number and link.joins_units
        ]
        assert flow.deltas[number - 1] == pytest.approx(rms(deltas), rel=1e-9)
        assert flow.gradients[number - 1] == pytest.approx(rms(gradient[own]), rel=1e-9)


def chain(*hidden):
    """Twenty examples, at 0 to 19."""
    source = Listed(tuple((float(x),) for x in range(20)), ((1.0,),) * 20)
    return Project.start(Experiment(Data(source, validation=0), Architecture(1, hidden, 1)))


@pytest.mark.parametrize(
    ("activation", "weight", "bias", "mark"),
    [
        ("relu", 1, -19.5, "dead"),
        ("relu", 1, -17.5, "saturated"),
        ("relu", 1, -16.5, ""),
        ("leaky_relu", 1, -19.5, "saturated"),
        # The slope of tanh falls to 5 % at 2.178, and the logistic's to 5 % of its own steepest at 4.357.
        ("tanh", 0, 2.17, ""),
        ("tanh", 0, -2.19, "saturated"),
        ("logistic", 0, 4.35, ""),
        ("logistic", 0, 4.37, "saturated"),
        ("hard_tanh", 0, 1.1, "dead"),
        ("step", 1, -10, "dead"),
        ("identity", 1, 100, ""),
        ("maxout", 1, -100, ""),
    ],
)
def test_dead_and_saturated_units(activation, weight, bias, mark):
    project = chain(Dense(1, activation)).with_weight(Link(1, 0, 0, 0), weight)
    project = project.with_weight(Link(1, 0, BIAS), bias)
    flow = measure_flow(project, project.weights)
    assert flow.dead == ({(1, 0)} if mark == "dead" else set())
    assert flow.saturated == ({(1, 0)} if mark == "saturated" else set())


def test_a_gradient_too_small_to_square_is_still_measured():
    project = chain(Dense(1, "identity")).with_weight(Link(2, 0, 1, 0), 1e-200)
    first, last = measure_flow(project, project.weights).deltas
    assert first / last * 1e200 == pytest.approx(1)


def test_a_long_table_is_thinned():
    assert flow_examples(make_project(examples=MOST_EXAMPLES)).size == MOST_EXAMPLES
    assert flow_examples(make_project(examples=MOST_EXAMPLES + 2)).size == MOST_EXAMPLES / 2 + 1
