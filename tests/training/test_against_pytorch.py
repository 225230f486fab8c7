"""Twenty updates beside PyTorch's, in float64. Only the weights at the start, and the batches, are shared."""

import numpy as np
import pytest
from additions_oracle import project_with
from msgspec import structs
from numpy.testing import assert_allclose

from playground.data.dataset import Data
from playground.data.sources import Bundled
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Convolution, Dense
from playground.project import Project
from playground.training.optimizers.table import Training
from playground.training.run import next_batch

pytestmark = pytest.mark.slow
DECAY, LENGTH = 0.05, 20


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


def optimizer_for(torch, model, project):
    settings, optim = project.experiment.training, torch.optim
    decay, parameters = project.experiment.regularization.l2, list(model.parameters())
    groups = [
        {"params": [each for each in parameters if each.ndim > 1], "weight_decay": decay},
        {"params": [each for each in parameters if each.ndim == 1], "weight_decay": 0.0},
    ]
    kind, more = {
        "sgd": (optim.SGD, {}),
        "momentum": (optim.SGD, {"momentum": 0.9}),
        "nesterov": (optim.SGD, {"momentum": 0.9, "nesterov": True}),
        "rmsprop": (optim.RMSprop, {}),
        "adam": (optim.Adam, {}),
        "adamw": (optim.AdamW, {}),
    }[settings.optimizer]
    return kind(groups, lr=settings.rate, **more)


def scheduler_for(torch, optimizer, settings):
    kinds, last = torch.optim.lr_scheduler, 0.01 * settings.rate
    if settings.schedule == "warmup-cosine":
        parts = [kinds.LinearLR(optimizer, 1 / 3, 1.0, 2), kinds.CosineAnnealingLR(optimizer, 18, last)]
        return kinds.SequentialLR(optimizer, parts, [2])
    if settings.schedule == "cosine":
        return kinds.CosineAnnealingLR(optimizer, 20, last)
    return kinds.MultiStepLR(optimizer, [10, 15] if settings.schedule == "step" else [], 0.1)


def assert_same_updates(torch, model, project, shape=(-1, 2)):
    settings, utils = project.experiment.training, torch.nn.utils
    utils.vector_to_parameters(torch.tensor(project.weights), model.double().parameters())
    optimizer = optimizer_for(torch, model, project)
    scheduler, functions = scheduler_for(torch, optimizer, settings), torch.nn.functional
    loss = (
        functions.cross_entropy
        if project.dataset.task == "multiclass"
        else functions.binary_cross_entropy_with_logits
    )
    examples = project.dataset.batches["training"]
    for _ in range(20):
        batch = next_batch(examples, settings, project.experiment.initialization.seed, project.run)[1]
        optimizer.zero_grad()
        loss(model(torch.tensor(batch.inputs.T).reshape(shape)), torch.tensor(batch.targets.T)).backward()
        if settings.clip:
            utils.clip_grad_norm_(model.parameters(), settings.clip)
        optimizer.step()
        project = project.after_one_update()
        if not project.run.position:
            scheduler.step()
    assert_allclose(project.weights, utils.parameters_to_vector(model.parameters()).detach(), 0, 1e-10)
    for row, name in enumerate(["running_mean", "running_var"]):
        theirs = [getattr(each, name) for each in model if hasattr(each, name)]
        assert_allclose(project.run.statistics[row], np.concatenate([[], *theirs]), 0, 1e-10)
    predicted = model.eval()(torch.tensor(examples.inputs.T).reshape(shape)).detach()
    assert_allclose(project.network.net_outputs(project.weights, examples.inputs).T, predicted, 0, 1e-10)


@pytest.mark.parametrize("schedule", ["constant", "step", "cosine", "warmup-cosine"])
@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "nesterov", "rmsprop", "adam", "adamw"])
@pytest.mark.parametrize(("decay", "clip"), [(DECAY, None), (0.0, 0.05)])
def test_each_optimizer_with_each_schedule(torch, optimizer, schedule, decay, clip):
    nn, settings = torch.nn, {"rate": 0.03, "batch": 0, "schedule_epochs": LENGTH, "clip": clip}
    project = project_with(Dense(5), decay=decay, optimizer=optimizer, schedule=schedule, **settings)
    assert_same_updates(torch, nn.Sequential(nn.Linear(2, 5), nn.Tanh(), nn.Linear(5, 1)), project)


@pytest.mark.parametrize("optimizer", ["momentum", "adamw"])
def test_normalized_layers_with_their_running_statistics(torch, optimizer):
    """A bias before batch normalization has the gradient 0, and Adam would magnify its rounding errors."""
    nn, bias = torch.nn, optimizer == "momentum"
    hidden = Dense(5, bias=bias, norm="batch"), Dense(4, norm="layer"), Dense(3, "relu", bias, norm="batch")
    model = nn.Sequential(
        *(nn.Linear(2, 5, bias), nn.BatchNorm1d(5), nn.Tanh(), nn.Linear(5, 4), nn.LayerNorm(4), nn.Tanh()),
        *(nn.Linear(4, 3, bias), nn.BatchNorm1d(3), nn.ReLU(), nn.Linear(3, 1)),
    )
    assert_same_updates(
        torch, model, project_with(*hidden, decay=DECAY, optimizer=optimizer, rate=0.03, batch=8)
    )


def test_normalized_feature_maps(torch):
    nn, first = torch.nn, Convolution(3, norm="batch")
    architecture = Architecture(hidden=(first, structs.replace(first, size=2, norm="layer")))
    project = Project.start(Experiment(Data(Bundled("digits")), architecture, training=Training(batch=6)))
    model = nn.Sequential(
        *(
            nn.Conv2d(1, 3, 3),
            nn.BatchNorm2d(3),
            nn.Tanh(),
            nn.Conv2d(3, 2, 3),
            nn.GroupNorm(1, 2),
            nn.Tanh(),
        ),
        *(nn.Flatten(), nn.Linear(32, 10)),
    )
    assert_same_updates(torch, model, project, (-1, 1, 8, 8))
