"""Every export is run as its user would run it, and compared with the app."""

import json
from importlib.util import find_spec
from itertools import product

import numpy as np
import onnx
import pytest
from cases import ACTIVATION_NAMES, COMBINATIONS, make_project
from files.test_model_cases import exported, gap, image_projects, run_python, session_of, table_projects
from scipy.signal import correlate
from scipy.special import expit, softmax

from playground.files.models.description import describe
from playground.files.models.onnx_graph import Precision, onnx_graph
from playground.network.activations import ACTIVATIONS

RUNNER = """
import json, runpy, sys
import numpy as np
results = []
for path, rows in json.load(sys.stdin):
    predict = runpy.run_path(path)["predict"]
    assert predict(np.array(rows)[:0]).shape == (0, len(single := predict(rows[0])))
    results.append([predict(rows).tolist(), single.tolist()])
assert not any(name.startswith(("playground", "scipy")) for name in sys.modules)
json.dump(results, sys.stdout)
"""


def with_rows(project, rows):
    # What float32 holds exactly, so that every format is given the same numbers.
    rows = np.array(rows, np.float32).astype(float)
    expected = project.predict(rows)
    source = project.experiment.data.source
    if getattr(source, "fill_missing", False):
        rows[np.random.default_rng(3).random(rows.shape) < 0.2] = np.nan
        expected = project.predict(np.where(np.isnan(rows), project.dataset.input_fill, rows))
    return project, rows, expected


def shaken(project):
    """Learned parameters start out equal, which would hide a mix-up of units."""
    return project.with_weights(
        project.weights + np.random.default_rng(4).normal(0, 0.1, len(project.weights))
    )


@pytest.fixture(scope="module")
def cases():
    rows = np.random.default_rng(0).normal(0, 1.5, (12, 2))
    found = {"-".join(case): with_rows(shaken(make_project(*case)), rows) for case in COMBINATIONS}
    far = np.vstack([rows, 5 * rows, 1000 * rows])
    found |= {f"{a}-far": with_rows(make_project(a, "many-outputs"), far) for a in ACTIVATION_NAMES}
    others = table_projects() | {name: shaken(project) for name, project in image_projects().items()}
    return found | {name: with_rows(p, p.dataset.examples.inputs) for name, p in others.items()}


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)


def require_close(gaps, limit):
    worst = max(gaps, key=lambda name: np.nan_to_num(gaps[name], nan=np.inf))
    print(f"{len(gaps)} models; largest gap {gaps[worst]:.2g}, in {worst}")
    assert {name: gap for name, gap in gaps.items() if not gap <= limit} == {}


def on_maps(model, n, maps):
    (side, stride, padding), kind = model[f"window{n}"], model["kinds"][n - 1]
    maps = np.pad(maps, [(0, 0), (0, 0), (padding, padding), (padding, padding)])
    if kind == "convolution":
        each = [correlate(maps, kernel[None], "valid", "direct") for kernel in model[f"W{n}"]]
        everywhere = np.concatenate(each, axis=1) + model[f"b{n}"][:, None, None]
    else:
        height, width = np.array(maps.shape[2:]) - side + 1
        shifted = [maps[..., r : r + height, c : c + width] for r, c in product(range(side), repeat=2)]
        everywhere = {"average": np.mean, "maximum": np.max}[kind](shifted, axis=0)
    return everywhere[..., ::stride, ::stride]


def read_npz(path, x):
    """Written from docs/models.md."""
    with np.load(path, allow_pickle=False) as file:
        model = dict(file)
    x = np.where(np.isnan(x), model.get("input_fill", np.nan), x)
    x = (x - model.get("input_shift", 0)) / model.get("input_scale", 1)
    features = []
    for n, kind in enumerate(model.get("feature_kinds", [])):
        inputs, center, width = (model[f"feature_{key}"][n] for key in ("inputs", "centers", "widths"))
        used, center, width = x[:, inputs[inputs >= 0]], center[inputs >= 0], width[inputs >= 0]
        bump = np.exp(-0.5 * (((used - center) / width) ** 2).sum(1))
        kinds = {"product": used.prod(1), "sine": np.sin(np.pi * used[:, 0]), "bump": bump}
        features.append((kinds | {"radius": np.linalg.norm(used, axis=1)})[kind])
    z = [np.column_stack(features) if features else x]
    functions = {name: entry.value for name, entry in ACTIVATIONS.items()} | {
        "maxout": lambda a, pieces: a.reshape(len(a), pieces, -1, *a.shape[2:]).max(1),
        "linear": lambda a, _: a,
        "logistic": lambda a, _: expit(a),
        "softmax": lambda a, _: softmax(a, axis=1),
    }
    for n, name in enumerate(model["functions"], 1):
        parameter, flat = model.get(f"parameter{n}"), [each.reshape(len(x), -1) for each in z]
        if f"window{n}" in model:
            a = on_maps(model, n, z[-1] if n > 1 else x.reshape(-1, 1, *model["image"]))
            parameter = parameter[:, None, None] if np.ndim(parameter) else parameter
        else:
            a = flat[-1] @ model[f"W{n}"].T + model[f"b{n}"]
            a += sum(flat[k] @ model[f"W{n}_from{k}"].T for k in range(n) if f"W{n}_from{k}" in model)
        z.append(functions[name](a, parameter))
    return z[-1] * model.get("target_scale", 1) + model.get("target_shift", 0)


def test_onnx_equals_the_app(cases, tmp_path):
    gaps = {}
    for name, (project, rows, expected) in cases.items():
        path = exported(project, tmp_path, "onnx")
        onnx.checker.check_model(path, full_check=True)
        (outputs,) = session_of(path).run(None, {"x": rows.astype(np.float32)})
        gaps[name] = gap(outputs, expected) / (np.abs(expected).max() or 1)
    require_close(gaps, 1e-5)


def test_onnx_in_float64_equals_the_app(cases):
    gaps = {}
    for name, (project, rows, expected) in cases.items():
        proto = onnx_graph(describe(project), Precision("float64", "float64"))
        onnx.checker.check_model(proto, full_check=True)
        session = session_of(proto.SerializeToString())
        assert session.run(None, {"x": rows[:0]})[0].shape == expected[:0].shape
        gaps[name] = gap(session.run(None, {"x": rows})[0], expected) / (np.abs(expected).max() or 1)
    require_close(gaps, 1e-10)


def test_npz_equals_the_app(cases, tmp_path):
    gaps = {
        name: gap(read_npz(exported(project, tmp_path, "npz"), rows), expected)
        for name, (project, rows, expected) in cases.items()
    }
    require_close(gaps, 1e-10)


@pytest.mark.parametrize("format", ["numpy", "torch"])
def test_python_equals_the_app_in_a_fresh_interpreter(cases, tmp_path, format):
    # Not importorskip: loading PyTorch here as well would double the wait.
    if find_spec(format) is None:
        pytest.skip("PyTorch is not installed")
    jobs = [(str(exported(p, tmp_path, format, name)), rows.tolist()) for name, (p, rows, _) in cases.items()]
    results = json.loads(run_python(RUNNER, given=json.dumps(jobs)))
    gaps = {
        name: np.max([gap(outputs, expected), gap(single, expected[0])])
        for (name, (_, _, expected)), (outputs, single) in zip(cases.items(), results, strict=True)
    }
    require_close(gaps, 1e-10)
