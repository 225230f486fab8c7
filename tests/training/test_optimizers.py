import itertools

import autograd
import numpy as np
import oracle
import pytest
from cases import make_project, with_penalties, with_training
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, Ridge
from sklearn.neural_network import MLPClassifier

from playground.data.dataset import Batch, Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.project import Project
from playground.training.optimizers.table import Training


def gradient(project, weights, rows=slice(None)):
    inputs, targets, _ = project.dataset.batches["training"]
    batch = Batch(inputs[:, rows], targets[:, rows])
    return autograd.grad(lambda w: oracle.objective(project, w, batch))(weights)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize(
    ("optimizer", "options"),
    [
        ("sgd", {"solver": "sgd", "momentum": 0}),
        ("momentum", {"solver": "sgd", "momentum": 0.9, "nesterovs_momentum": False}),
        ("adam", {"solver": "adam", "epsilon": 1e-12}),
    ],
)
def test_thirty_epochs_match_scikit_learn(optimizer, options):
    project = Project.start(Experiment(Data(Generated("moons")), training=Training(optimizer, 0.05, batch=0)))
    project = with_penalties(project, l2=0.01)
    inputs, targets, _ = project.dataset.batches["training"]
    count = inputs.shape[1]
    reference = MLPClassifier(
        (4, 3),
        "tanh",
        alpha=0.01 * count,
        batch_size=count,
        learning_rate_init=0.05,
        random_state=0,
        **options,
    )
    # The first call builds the arrays; the optimizer that it also builds must start over.
    reference.partial_fit(inputs.T, targets[0], classes=[0, 1])
    del reference._optimizer
    matrices = project.network.layout.matrices(project.weights.copy())
    reference.coefs_, reference.intercepts_ = [m.T for m in matrices[::2]], [m[:, 0] for m in matrices[1::2]]
    for _ in range(30):
        reference.partial_fit(inputs.T, targets[0])

    # scikit-learn puts Adam's ε in another place, which shows in the sixth digit.
    tolerance = 1e-5 if optimizer == "adam" else 1e-12
    assert_allclose(
        project.train(30).predict(inputs.T), reference.predict_proba(inputs.T)[:, 1:], atol=tolerance
    )


def test_adam_follows_kingma_and_ba():
    project = with_training(make_project(links="everything"), optimizer="adam", rate=0.02, batch=0)
    w, m, v = project.weights, 0, 0
    for t in range(1, 6):
        g = gradient(project, w)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        w = w - 0.02 * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    assert_allclose(project.train(5).weights, w, atol=1e-12)


@pytest.mark.parametrize(("batch", "sizes"), [(1, (1, 1, 1)), (2, (2, 1)), (3, (3,)), (50, (3,)), (0, (3,))])
def test_an_epoch_uses_each_example_once_in_batches_of_the_given_size(batch, sizes):
    project = with_training(make_project(examples=3), batch=batch, rate=0.3)

    def after(order):
        weights = project.weights
        for rows in np.split(np.array(order), np.cumsum(sizes)[:-1]):
            weights = weights - 0.3 * gradient(project, weights, rows)
        return weights

    trained = project.train(1)
    assert trained.run.memory.updates == len(sizes)
    assert (
        min(np.abs(after(order) - trained.weights).max() for order in itertools.permutations(range(3)))
        < 1e-12
    )


def test_each_epoch_takes_the_examples_in_another_order():
    project = with_training(make_project(), batch=1)
    second_epoch_from_the_same_weights = project.train(1).with_weights(project.weights).train(1)
    assert not np.allclose(second_epoch_from_the_same_weights.weights, project.train(1).weights)


def test_another_optimizer_mid_run_starts_with_an_empty_memory():
    project = with_training(make_project(), optimizer="adam", batch=0).train(4)
    changed = with_training(project, optimizer="momentum", rate=0.2).train(1)
    assert [record.epoch for record in changed.run.history.records] == list(range(6))
    assert_allclose(changed.weights, project.weights - 0.2 * gradient(project, project.weights), atol=1e-12)


def test_another_rate_and_penalty_mid_run_keep_the_velocity():
    earlier = with_training(make_project(), optimizer="momentum", batch=0).train(3)
    project = earlier.train(1)
    changed = with_penalties(with_training(project, rate=0.02), l2=0.5, biases=True)
    expected = 0.9 * (project.weights - earlier.weights) - 0.02 * gradient(changed, project.weights)
    assert_allclose(changed.train(1).weights - project.weights, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("strengths", "reference"), [({"l2": 0.3}, Ridge(alpha=0.3 * 50)), ({"l1": 0.05}, Lasso(alpha=0.05))]
)
def test_a_penalized_linear_model_ends_at_the_known_minimum(strengths, reference):
    data = Data(Generated("wave", 50), validation=0)
    project = Project.start(Experiment(data, Architecture(hidden=()), training=Training(rate=0.5, batch=0)))
    inputs, targets, _ = project.dataset.batches["training"]
    reference.fit(inputs.T, targets[0])
    weights = with_penalties(project, **strengths).train(200).weights
    assert_allclose(weights, [*reference.coef_, reference.intercept_], atol=1e-9)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"optimizer": "newton"}, "no optimizer “newton”"),
        ({"rate": 0}, "learning rate"),
        ({"rate": float("nan")}, "learning rate"),
        ({"momentum": 1}, "momentum"),
        ({"batch": -1}, "batch"),
        ({"patience": 0}, "patience"),
    ],
)
def test_settings_that_cannot_work_are_refused(changes, reason):
    with pytest.raises(Refusal, match=reason):
        with_training(make_project(), **changes)
