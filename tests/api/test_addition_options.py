"""Dropout, normalization, residual links, schedules, clipping and precision, in Python and as flags."""

import copy
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import playground
from playground.api.project import engine_of
from playground.messages import Refusal
from playground.ui.commands.main import main

X = np.random.default_rng(0).normal(size=(24, 2))
Y = X[:, 0] * X[:, 1]
OPTIONS = {
    "dropout": 0.2,
    "norm": "batch",
    "optimizer": "adamw",
    "schedule": "cosine",
    "clip": 0.5,
    "precision": "float32",
    "epochs": 3,
}


def new(**options):
    return playground.new_project(X, Y, progress=False, **options)


@pytest.fixture
def printed(tmp_path, capsys):
    table = tmp_path / "t.csv"
    np.savetxt(table, np.column_stack([X, Y]), delimiter=",", header="a,b,t", comments="")

    def run(command, flags):
        assert main([command, str(table), "--target=t", "--validation=0", *flags]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_keywords_and_flags_give_the_same_network(printed):
    project = new(hidden=(3, 4, 4), residual=True, **OPTIONS)
    experiment = engine_of(project).experiment
    layers = [(each.dropout, each.norm, each.residual) for each in experiment.architecture.hidden]
    assert layers == [(0.2, "batch", 0), (0.2, "batch", 0), (0.2, "batch", 1)]
    assert (experiment.training.schedule_epochs, experiment.training.clip) == (3, 0.5)
    assert np.array_equal(project.weights, project.weights.astype(np.float32))
    flags = ["--hidden=3,4,4", "--residual", *(f"--{name}={value}" for name, value in OPTIONS.items())]
    assert printed("train", flags)["train"] == pytest.approx(project.scores()["train"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "listed", "values"),
    [
        ("dropout", "0,0.5", [None, 0.5]),
        ("norm", "none,layer", [None, "layer"]),
        ("residual", "no,yes", [False, True]),
        ("schedule", "constant,step", ["constant", "step"]),
        ("clip", "0,0.01", [None, 0.01]),
        ("precision", "float64,float32", ["float64", "float32"]),
    ],
)
def test_each_can_be_varied_and_the_estimators_take_it(printed, name, listed, values):
    errors = playground.compare(X, Y, vary={name: values}, epochs=4, progress=False).scores()[:, 0]
    runs = printed("compare", ["--epochs=4", f"--vary={name}={listed}"])["runs"]
    assert errors[0] != errors[1]
    assert_allclose([run["seeds"][0]["train"]["error"] for run in runs], errors)
    fitted = playground.Regressor(epochs=4, **{name: values[1]}).fit(X, Y)
    assert fitted.project_.scores()["train"]["error"] == pytest.approx(errors[1])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"hidden": (4, 3), "residual": True}, "has none"),
        ({"hidden": 0, "dropout": 0.5}, "dropout and norm act on hidden layers"),
        ({"dropout": 0.5, "optimizer": "lbfgs"}, "fixed objective"),
        ({"dropout": 0.5, "evidence": True}, "training with dropout ends elsewhere"),
        ({"norm": "batch", "batch": 1}, "batch of one"),
        ({"norm": "bach"}, "Did you mean “batch”"),
        ({"clip": -1}, "above 0"),
        ({"precision": "float16"}, "precision"),
    ],
)
def test_what_cannot_train_is_refused_before_training(options, words):
    with pytest.raises(Refusal, match=words):
        new(**options)


def test_the_arrays_of_a_normalized_network_give_its_predictions():
    project = new(hidden=(3, 4), raw=True, **OPTIONS)
    *hidden, last = project.layers
    z = X
    for layer in hidden:
        standard = (z @ layer.weights.T + layer.biases - layer.running_mean) / np.sqrt(
            layer.running_variance + 1e-5
        )
        z = np.tanh(layer.scales * standard + layer.shifts)
    assert_allclose(z @ last.weights.T + last.biases, project.predict(X))
    assert (last.scales, last.running_mean, hidden[0].skips) == (None, None, {})
    parts = [
        part for each in project.layers for part in (each.weights, each.biases, each.scales, each.shifts)
    ]
    assert_array_equal(
        np.concatenate([part for part in parts if part is not None], axis=None), project.weights
    )

    rebuilt = new(hidden=(3, 4), raw=True, norm="batch").with_weights(project.weights)
    for index, layer in enumerate(hidden):
        rebuilt = rebuilt.with_layer(
            index, running_mean=layer.running_mean, running_variance=layer.running_variance
        )
    # A deep copy travels as the project's file, as it does between processes.
    for same in (rebuilt, copy.deepcopy(project), copy.deepcopy(project.with_weights(project.weights))):
        assert_array_equal(same.predict(X), project.predict(X))
    assert_array_equal(project.with_layer(1, scales=np.full(4, 2)).layers[1].scales, np.full(4, 2))
    with pytest.raises(Refusal, match="negative"):
        project.with_layer(0, running_variance=-np.ones(3))
