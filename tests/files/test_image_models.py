"""Exports of convolutional networks. test_model_outputs.py runs every kind of layer in every format."""

import json

import numpy as np
import onnx
import pytest
from files.test_model_cases import deep_image_project, exported, gap, session_of
from files.test_model_outputs import read_npz
from files.test_models import loaded

from playground.data.dataset import Data
from playground.data.sources import Bundled
from playground.experiment import Experiment
from playground.files.models import MODEL_FORMATS
from playground.network import editing
from playground.network.architecture import Architecture
from playground.network.initialization import Initialization
from playground.project import Project
from playground.training.optimizers.table import Training


def digits_network(seed=1):
    return Project.start(
        Experiment(
            Data(Bundled("digits"), seed, standardize=True),
            Architecture(hidden=editing.usual_layers((8, 8))),
            initialization=Initialization(seed=seed),
            training=Training("adam", 0.02, 64),
        )
    )


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_trained_digits_network_gives_the_same_answers_outside(tmp_path, seed):
    project = digits_network(seed).train(5)
    held_out = project.dataset.rows["validation"]
    rows, targets = project.dataset.examples.inputs[held_out], project.dataset.examples.targets[held_out]
    expected = project.predict(rows)
    (outputs,) = session_of(exported(project, tmp_path, "onnx")).run(None, {"x": rows.astype(np.float32)})
    assert gap(outputs, expected) <= 1e-5
    assert np.mean(outputs.argmax(axis=1) == targets.argmax(axis=1)) > 0.85
    predict = loaded(project, tmp_path, "numpy").predict
    assert gap(predict(rows), expected) <= 1e-12
    assert gap(read_npz(exported(project, tmp_path, "npz"), rows), expected) <= 1e-12


def test_onnx_uses_its_own_operators_and_names_the_image(tmp_path):
    path = exported(deep_image_project("maxout"), tmp_path, "onnx")
    kinds = [node.op_type for node in onnx.load(path).graph.node]
    assert [kind for kind in kinds if "Conv" in kind or "Pool" in kind] == [
        "Conv",
        "MaxPool",
        "Conv",
        "AveragePool",
    ]
    session = session_of(path)
    assert json.loads(session.get_modelmeta().custom_metadata_map["image"]) == [7, 6]
    assert session.run(None, {"x": np.zeros((0, 42), np.float32)})[0].shape == (0, 3)


def test_the_numpy_file_reads_a_layer_per_line(tmp_path):
    text = exported(digits_network(), tmp_path, "numpy").read_text("utf-8")
    assert "the 8 × 8 pixels of an image" in text
    assert "input_scale = np.array([16.0])" in text
    assert "def maximum" not in text
    assert (
        "    image = x.reshape(-1, 1, 8, 8)  # [example, map, row, column]\n"
        "    z1 = tanh(convolution(image, W1, stride=1, padding=0) + b1[:, None, None])  # 8 × 6 × 6\n"
        "    z2 = average(z1, side=2, stride=2)  # 8 × 3 × 3\n"
        "    y = softmax(z2.reshape(-1, 72) @ W3.T + b3)\n"
    ) in text


@pytest.mark.parametrize("format", MODEL_FORMATS)
def test_the_mixture_of_soft_sharing_is_no_part_of_the_model(tmp_path, format):
    sharing = deep_image_project("prelu").train(2)
    plain = sharing.with_sharing(0, 0)
    assert plain.weights.size == sharing.weights.size - 9
    first, second = (exported(p, tmp_path, format, name) for name, p in (("a", sharing), ("b", plain)))
    if format == "npz":  # An archive holds the time.
        with np.load(first) as one, np.load(second) as other:
            np.testing.assert_equal(dict(one), dict(other))
    else:
        assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize("activation", ["tanh", "prelu", "swish_learned", "maxout"])
def test_torch_trains_the_kernels_as_the_app_does(tmp_path, activation):
    torch = pytest.importorskip("torch")
    project = deep_image_project(activation)
    module, batch = loaded(project, tmp_path, "torch"), project.dataset.batches["training"]
    network = module.Network()
    (0.5 * network.net_input(torch.tensor(batch.rows)) ** 2).mean().backward()
    for parameter in network.parameters():
        parameter.data -= 0.01 * (parameter.grad + 0.5 * parameter.data)
    tape = project.network.forward(project.weights, batch.inputs)
    gradient = project.network.backward(tape, tape.nodes[-1] / tape.nodes[-1].size)
    stepped = project.with_weights(project.weights - 0.01 * (gradient + 0.5 * project.weights))
    assert gap(module.predict(batch.rows, network), stepped.predict(batch.rows)) <= 1e-10
    assert isinstance(network.layer1, torch.nn.Conv2d)
    assert (type(network.layer2), type(network.layer4)) == (torch.nn.MaxPool2d, torch.nn.AvgPool2d)
    assert network.layer1.weight[0, 0, 1, 2] == 0.7
