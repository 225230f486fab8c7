"""Using an exported model: its names, its helpers, further training, and what is refused."""

import ast
import json
from importlib.util import module_from_spec, spec_from_file_location

import numpy as np
import onnx
import pytest
from cases import ACTIVATION_NAMES, make_project
from files.test_model_cases import (
    NAMES,
    exported,
    gap,
    named_project,
    numbers,
    run_python,
    session_of,
    started,
    table,
    words,
)
from msgspec.structs import replace

from playground.files.models import MODEL_FORMATS, export_model
from playground.messages import Refusal
from playground.network.links import ACTIVATION_PARAMETER, Link
from playground.project import Project

NAME_KEYS = ["input_names", "target_names", "class_names", "output_names"]


def loaded(project, folder, format):
    if format == "torch":
        pytest.importorskip("torch")
    spec = spec_from_file_location("model", exported(project, folder, format))
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize("activation", ACTIVATION_NAMES)
def test_torch_trains_as_the_app_does(tmp_path, activation):
    torch = pytest.importorskip("torch")
    experiment = make_project(activation, "many-outputs", "everything").experiment
    architecture = experiment.architecture
    if architecture.hidden[0].learns_parameter:
        first, second, third = (Link(1, unit, ACTIVATION_PARAMETER) for unit in range(3))
        tied, frozen = (*architecture.tied, (first, second)), (*architecture.frozen, (third, 0.6))
        architecture = replace(architecture, tied=tied, frozen=frozen)
    project = Project.start(replace(experiment, architecture=architecture))
    module = loaded(project, tmp_path, "torch")
    network, rows, batch = (
        module.Network(),
        project.dataset.examples.inputs,
        project.dataset.batches["training"],
    )
    optimizer = torch.optim.SGD(network.parameters(), lr=0.001, weight_decay=0.5)
    weights = project.weights
    for _ in range(3):
        optimizer.zero_grad()
        (0.5 * (network(torch.tensor(rows)) - torch.tensor(batch.targets.T)) ** 2).sum().backward()
        optimizer.step()
        tape = project.network.forward(weights, batch.inputs)
        gradient = project.network.backward(tape, tape.nodes[-1] - batch.targets)
        weights = weights - 0.001 * (gradient + 0.5 * weights)
    restored = module.Network()
    restored.load_state_dict(network.state_dict())
    assert gap(module.predict(rows, restored), project.with_weights(weights).predict(rows)) <= 1e-10
    assert gap(module.predict(rows), project.predict(rows)) <= 1e-10
    assert isinstance(network.layer1, torch.nn.Linear)
    assert (network.layer1.weight[0, 1], network.layer1.weight[1, 0]) == (0, 0.7)


@pytest.mark.parametrize("format", MODEL_FORMATS)
def test_names_come_back_as_they_were(tmp_path, format):
    project = named_project()
    if format == "onnx":
        metadata = session_of(exported(project, tmp_path, format)).get_modelmeta().custom_metadata_map
        found = [json.loads(metadata[key]) for key in NAME_KEYS]
    elif format == "npz":
        with np.load(exported(project, tmp_path, format), allow_pickle=False) as file:
            found = [file[key].tolist() for key in NAME_KEYS]
    else:
        module = loaded(project, tmp_path, format)
        found = [getattr(module, key.upper()) for key in NAME_KEYS]
        assert all(repr(name) in module.__doc__ for name in NAMES)
        assert module.encode([0] * 8 + [NAMES[5]])[8:] == np.eye(8)[5].tolist()
    assert found == [list(project.dataset.input_names), ["\\"], NAMES, NAMES]


def test_numpy_file_holds_only_what_it_uses(tmp_path):
    text = exported(make_project("relu", "one-output"), tmp_path, "numpy").read_text("utf-8")
    nodes = list(ast.walk(ast.parse(text)))
    assert [ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)] == [
        "import numpy as np"
    ]
    assert [n.name for n in nodes if isinstance(n, ast.FunctionDef)] == ["relu", "predict"]
    assert "    z1 = relu(x @ W1.T + b1)\n    z2 = relu(z1 @ W2.T + b2)\n    y = z2 @ W3.T + b3\n" in text


@pytest.mark.parametrize("format", ["numpy", "torch"])
def test_words_become_indicators_and_mistakes_are_named(tmp_path, format):
    doors = replace(numbers("doors", [2, 4, 4, 2]), kind="category")
    columns = (numbers("size", [1, 2, 3, 5]), words("color", ("red", "blue"), [0, 1, 0, 1]), doors)
    module = loaded(started(table(*columns, numbers("price", range(4), "target"))), tmp_path, format)
    assert module.encode([1.5, "blue", 4.0]) == module.encode(["1.5", "blue", "4"]) == [1.5, 0, 1, 0, 1]
    np.testing.assert_array_equal(module.encode([None, np.nan, 2]), [np.nan] * 3 + [1, 0])
    with pytest.raises(ValueError, match="'color' must be one of"):
        module.encode([1, "green", 2])
    with pytest.raises(ValueError, match="Give 3 values"):
        module.encode([1])
    with pytest.raises(ValueError, match="each with 5 inputs"):
        module.predict([[1.0]])


def test_onnx_versions_and_shapes(tmp_path):
    path = exported(make_project("maxout", "softmax"), tmp_path, "onnx")
    model, session = onnx.load(path), session_of(path)
    assert (model.ir_version, [entry.version for entry in model.opset_import]) == (9, [20])
    ends = [(end.name, end.type, end.shape) for end in session.get_inputs() + session.get_outputs()]
    assert ends == [("x", "tensor(float)", ["N", 2]), ("y", "tensor(float)", ["N", 3])]
    assert session.run(None, {"x": np.zeros((0, 2), np.float32)})[0].shape == (0, 3)


@pytest.mark.parametrize(("name", "start"), [("m.ONNX", b"\x08\x09"), ("m.py", b'"""'), ("m.npz", b"PK")])
def test_the_suffix_chooses_the_format(tmp_path, name, start):
    export_model(make_project(), tmp_path / name)
    data = (tmp_path / name).read_bytes()
    assert data.startswith(start)
    assert b"torch" not in data


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        ("model.txt", None, ".onnx, .py, .npz"),
        ("model.py", "keras", "onnx, numpy, torch, npz"),
        ("numpy.py", None, "would hide the library"),
        ("missing/model.py", None, "could not be written"),
    ],
)
def test_refusals_leave_no_file(tmp_path, name, format, message):
    with pytest.raises(Refusal, match=message):
        export_model(make_project(), tmp_path / name, format)
    assert not list(tmp_path.iterdir())


def test_importing_loads_neither_onnx_nor_torch():
    run_python("import sys, playground.files.models; assert not {'onnx', 'torch'} & set(sys.modules)")
