"""Exports of networks with normalization, dropout and residual links."""

from itertools import product

import numpy as np
import onnx
import pytest
from additions_oracle import everything, project_with
from files.test_model_cases import convolution, exported, gap, pixel_table, pool, session_of, started
from files.test_models import loaded
from mixture_cases import mixture_project
from msgspec.structs import replace

from playground.files.importing import read_onnx
from playground.files.models import onnx_file
from playground.files.models.onnx_graph import Precision
from playground.network.layers import Dense
from playground.network.links import SCALE, SHIFT, Link
from playground.project import Project
from playground.topics.backprop.walk import trace_next_update
from playground.topics.imported import project_of


def stirred(project):
    """With no γ at 1, no β at 0, and running statistics of its own."""
    random = np.random.default_rng(0)
    weights = project.weights + 0.3 * random.normal(size=project.weights.shape)
    return project.moved_to(weights, random.uniform(0.5, 2, project.run.statistics.shape))


def dense(norm, activation, **training):
    """Residual links from the inputs and over one layer, a skip link, and frozen and tied γ and β."""
    experiment = project_with(*everything(norm, activation=activation), **training).experiment
    architecture = replace(experiment.architecture, skips=frozenset({Link(3, 0, 1, 2)}))
    if norm:
        tied, frozen = ((Link(1, 0, SCALE), Link(2, 1, SCALE)),), ((Link(1, 1, SHIFT), 0.4),)
        architecture = replace(architecture, tied=tied, frozen=frozen)
    return stirred(Project.start(replace(experiment, architecture=architecture)))


def maps(norm, activation):
    added = {"norm": norm, "norm_epsilon": 0.01, "dropout": 0.2}
    hidden = (
        convolution(2, activation, padding=1, **added),
        convolution(1, activation, padding=1, residual=2, **added),
        convolution(2, padding=1, residual=2, bias=False, **added),
        pool("average"),
        convolution(2, activation, kernel=1, residual=1),
        Dense(3, activation, **added),
    )
    return stirred(started(pixel_table(), hidden, standardize=True, validation=0))


QUICK = [(dense, "batch", "prelu"), (maps, "layer", "maxout")]
CASES = [
    pytest.param(*case, marks=[pytest.mark.slow] * (case not in QUICK))
    for case in product([dense, maps], [None, "layer", "batch"], ["tanh", "prelu", "maxout"])
]
every_case = pytest.mark.parametrize(("make", "norm", "activation"), CASES)


@every_case
@pytest.mark.parametrize("format", ["numpy", "torch"])
def test_the_python_files_predict_as_the_app_does(tmp_path, format, make, norm, activation):
    project = make(norm, activation)
    module, rows = loaded(project, tmp_path, format), project.dataset.examples.inputs[:]
    assert gap(module.predict(rows), project.predict(rows)) < 1e-12
    assert gap(module.predict(rows[0]), project.predict(rows)[0]) < 1e-12


@every_case
@pytest.mark.parametrize(("kind", "limit"), [("float32", 1e-4), ("float64", 1e-12)])
def test_onnx_predicts_the_same_and_comes_back(tmp_path, monkeypatch, kind, limit, make, norm, activation):
    monkeypatch.setattr(onnx_file, "PRECISIONS", {Precision(kind, kind): ()})
    project = make(norm, activation)
    path, rows = exported(project, tmp_path, "onnx"), project.dataset.examples.inputs[:]
    onnx.checker.check_model(path, full_check=True)
    again = project_of(read_onnx(path))
    assert again.experiment.architecture == project.experiment.architecture
    assert again.run.statistics == pytest.approx(project.run.statistics, rel=1e-7)
    assert gap(again.predict(rows), project.predict(rows)) < limit
    session = session_of(path)
    assert gap(session.run(None, {"x": rows.astype(kind)})[0], project.predict(rows)) < limit
    assert len(session.run(None, {"x": rows[:0].astype(kind)})[0]) == 0


@pytest.mark.parametrize("norm", ["layer", "batch"])
def test_the_arrays_are_enough_to_predict_as_the_manual_says(tmp_path, norm):
    project = stirred(project_with(*everything(norm)))
    with np.load(exported(project, tmp_path, "npz"), allow_pickle=False) as file:
        z = [project.dataset.examples.inputs]
        for n in (1, 2, 3):
            a = z[-1] @ file[f"W{n}"].T + file[f"b{n}"]
            mean, variance = a.mean(1, keepdims=True), a.var(1, keepdims=True)
            if file[f"norm{n}"] == "batch":
                mean, variance = file[f"mean{n}"], file[f"variance{n}"]
            a = file[f"scale{n}"] * (a - mean) / np.sqrt(variance + file[f"epsilon{n}"]) + file[f"shift{n}"]
            z.append(np.tanh(a) + (z[file[f"residual{n}"]] if f"residual{n}" in file else 0))
        y = 1 / (1 + np.exp(-z[-1] @ file["W4"].T - file["b4"]))
        assert file["dropout1"] == 0.25
    assert gap(y, project.predict(z[0])) < 1e-12


@pytest.mark.slow
@every_case
def test_the_module_trains_on_as_the_app_does(tmp_path, make, norm, activation):
    """PyTorch draws other masks, so its dropout modules are handed the app's."""
    torch = pytest.importorskip("torch")
    project = make(norm, activation)
    training = replace(project.experiment.training, optimizer="sgd", rate=0.05, batch=9)
    project = project.with_settings(replace(project.experiment, training=training))
    module, rows = loaded(project, tmp_path, "torch"), project.dataset.examples.inputs[:]
    network, masks = module.Network(), {}
    assert not network.training
    for n in project.network.dropouts:
        getattr(network, f"dropout{n}").register_forward_hook(
            lambda layer, given, result, n=n: (
                given[0] * torch.tensor(masks[n].T).reshape(result.shape) / (1 - layer.p)
                if layer.training
                else result
            )
        )
    optimizer, functional = torch.optim.SGD(network.train().parameters(), lr=0.05), torch.nn.functional
    error = functional.cross_entropy if make is maps else functional.binary_cross_entropy_with_logits
    for _ in range(3):
        trace = trace_next_update(project)[0]
        masks |= trace.network.mode.masks
        x = project.dataset.input_scaling.undo(trace.batch.inputs.T)
        optimizer.zero_grad()
        error(network.net_input(torch.tensor(x)), torch.tensor(trace.batch.targets.T)).backward()
        optimizer.step()
        project = project.after_one_update()
    assert gap(module.predict(rows, network), project.predict(rows)) < 1e-10
    assert all(each.training for each in network.modules())
    kinds = {"layer": ("LayerNorm", "GroupNorm"), "batch": ("BatchNorm1d", "BatchNorm2d")}
    assert not norm or isinstance(network.norm1, getattr(torch.nn, kinds[norm][make is maps]))


def test_a_mixture_density_is_given_in_evaluation_mode(tmp_path):
    experiment = mixture_project().experiment
    architecture = replace(experiment.architecture, hidden=(Dense(4, norm="batch", dropout=0.5),))
    project = stirred(Project.start(replace(experiment, architecture=architecture)))
    module, rows = loaded(project, tmp_path, "torch"), project.dataset.examples.inputs[:5]
    assert gap(module.density(rows, module.Network().train())["mean"], project.predict(rows)) < 1e-12
