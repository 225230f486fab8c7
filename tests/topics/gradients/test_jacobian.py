import autograd.numpy as anp
import numpy as np
import oracle
import pytest
from autograd import elementwise_grad, jacobian
from cases import COMBINATIONS, make_project

from playground.data.dataset import Data
from playground.data.features import Feature
from playground.data.sources import Listed
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.project import Project
from playground.topics.gradients.jacobian import jacobians, sensitivity

pytestmark = pytest.mark.filterwarnings("ignore:Output seems independent of input")

ROWS = np.random.default_rng(1).normal(size=(4, 2))
FEATURES = {
    Feature("product", (0,)): lambda x, _: x[0],
    Feature("product", (1, 1)): lambda x, _: x[1] ** 2,
    Feature("product", (0, 0, 0)): lambda x, _: x[0] ** 3,
    Feature("product", (0, 1)): lambda x, _: x[0] * x[1],
    Feature("sine", (1,)): lambda x, _: anp.sin(anp.pi * x[1]),
    Feature("bump", (0, 1), 3, (1, 2)): lambda x, ends: anp.exp(
        -anp.sum(((x - [ends[0].mean(), ends[1, 1]]) / (np.ptp(ends, axis=1) / 3)) ** 2) / 2
    ),
}


def expected_jacobians(project, rows):
    def output(inputs, number):
        a = oracle.net_outputs(project, project.weights, inputs)
        softmax = anp.exp(a) / anp.sum(anp.exp(a), axis=0)
        outputs = {"linear": a, "logistic": oracle.logistic(a), "softmax": softmax}
        return outputs[project.objective.head.function][number]

    count = project.network.architecture.outputs
    return np.array([elementwise_grad(output)(rows.T, number) for number in range(count)]).transpose(2, 0, 1)


@pytest.mark.parametrize(("activation", "head", "links"), COMBINATIONS)
def test_backprop_agrees_with_autograd(activation, head, links):
    project = make_project(activation, head, links)
    found = jacobians(project, ROWS, list(range(project.network.architecture.outputs)))
    np.testing.assert_allclose(found, expected_jacobians(project, ROWS), rtol=0, atol=1e-9)


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("features", [*([each] for each in FEATURES), list(FEATURES)])
def test_it_is_in_the_units_of_the_data(features, standardize):
    random = np.random.default_rng(2)
    x, t = random.normal([0.5, -1], [0.3, 2], (12, 2)), random.normal([100, 0], [30, 0.1], (12, 2))
    source = Listed(*(tuple(map(tuple, part.tolist())) for part in (x, t)))
    project = Project.start(
        Experiment(Data(source, validation=0, standardize=standardize, features=tuple(features)))
    )
    shift, scale, spread = (x.mean(axis=0), x.std(axis=0), t.std(axis=0)) if standardize else (0, 1, 1)
    ends = ((np.array([x.min(axis=0), x.max(axis=0)]) - shift) / scale).T

    def outputs(row):
        inputs = [FEATURES[feature]((row - shift) / scale, ends) for feature in features]
        return oracle.net_outputs(project, project.weights, inputs) * spread

    expected = [jacobian(outputs)(row) for row in x[:3]]
    np.testing.assert_allclose(jacobians(project, x[:3], [0, 1]), expected, rtol=0, atol=1e-9)
    np.testing.assert_allclose(jacobians(project, x[:3], [1])[:, 0], np.array(expected)[:, 1], atol=1e-9)


def test_the_map_is_the_length_of_one_gradient_and_differences_agree():
    project = make_project(head="softmax")
    found = sensitivity(project, ROWS[0], (0, 1), 2)
    np.testing.assert_allclose(found.differences, expected_jacobians(project, ROWS)[0], rtol=0, atol=1e-8)
    assert 0 < found.largest_gap < 1e-8
    x, y = found.axes
    expected = expected_jacobians(project, np.array([[x[7], y[40]]]))[0, 2]
    assert found.steepness[40, 7] == pytest.approx(np.linalg.norm(expected), rel=1e-9)


def test_along_one_input_the_other_stays_at_the_example():
    project = make_project()
    found = sensitivity(project, ROWS[0], (1,), 0)
    rows = np.column_stack([np.full(len(found.steepness), ROWS[0, 0]), found.axes[0]])
    np.testing.assert_allclose(found.steepness, abs(expected_jacobians(project, rows)[:, 0, 1]), atol=1e-9)


def test_an_example_too_far_out_is_refused():
    with pytest.raises(Refusal, match="too large"):
        sensitivity(make_project("identity", "one-output"), np.full(2, 1e308), (0, 1), 0)
