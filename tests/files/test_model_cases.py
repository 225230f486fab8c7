"""The projects and helpers that the tests of model exports share, and that they cover the engine."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from cases import ACTIVATION_NAMES, HEAD_CASES
from msgspec.structs import replace

from playground.data.dataset import Data
from playground.data.features import Feature, bare_inputs
from playground.data.generators import Generated
from playground.data.sources import Bundled, bundled_table
from playground.data.tables.table import Column, Table
from playground.experiment import Experiment
from playground.files.models import MODEL_FORMATS, export_model
from playground.files.models.functions import FUNCTIONS
from playground.network import editing
from playground.network.architecture import Architecture
from playground.network.heads import HEADS
from playground.network.initialization import Initialization
from playground.network.layers import LAYER_KINDS, Convolution, Dense
from playground.network.links import ACTIVATION_PARAMETER, BIAS, Link
from playground.project import Project

NAMES = ["<b>x", "=1+1", 'a"""b', "x_1^{", "a\\N{\\", "a\nraise SystemExit(3)\r#", "花瓣长度", "'''\u2028\0'"]

HIDDEN = (Dense(4), Dense(3))


def numbers(name, values, role="input"):
    return Column(name, role, "number", np.asarray(values, "<f8").tobytes())


def words(name, categories, codes, role="input"):
    blank = np.full(len(codes), np.nan).tobytes()
    return Column(name, role, "category", blank, tuple(categories), np.asarray(codes, "<i4").tobytes())


def table(*columns, fill=False):
    return Table("table", columns, np.arange(len(columns[0].numbers), dtype="<i4").tobytes(), fill)


def started(source, hidden=HIDDEN, head=None, **data):
    initialization = Initialization("gaussian", width=0.9, seed=5)
    return Project.start(Experiment(Data(source, **data), Architecture(hidden=hidden), head, initialization))


def named_project():
    random = np.random.default_rng(1)
    columns = [numbers(name, random.normal(size=32)) for name in NAMES]
    columns += [
        words(NAMES[2] * 2, NAMES, np.arange(32) % 8),
        words("\\", NAMES, np.arange(32) // 4, "target"),
    ]
    features = (*bare_inputs(16), Feature("sine", (5,)), Feature("product", (2, 4)))
    return started(table(*columns), standardize=True, features=features)


def table_projects():
    random = np.random.default_rng(2)
    year, size = 1.0 * random.integers(2007, 2010, 47), random.normal(size=47)
    gaps = np.where(np.arange(47) % 7 == 0, np.nan, year)
    price, color = numbers("price", 900 * size, "target"), words("color", "rgb", np.arange(47) % 4 - 1)
    labels = [words(name, ("no", "yes"), random.integers(2, size=47), "target") for name in "ab"]
    dated, mixed = table(numbers("year", year), numbers("size", size), price), (numbers("year", gaps), color)
    bumps = tuple(Feature("bump", (0, 1), 3, node) for node in product(range(3), repeat=2))
    curves = (*bumps, Feature("sine", (0,)), Feature("sine", (1,)), Feature("bump", (1,), 9, (4,)))
    products = tuple(Feature("product", inputs) for inputs in [(1,), (0,), (0, 0), (0, 1), (1, 1, 1)])
    own = (
        Dense(3, "elu", parameter=0.4),
        Dense(3, "leaky_relu", parameter=-2),
        Dense(2, "swish", parameter=3),
    )
    return {
        "names": named_project(),
        "iris": started(Bundled("iris"), standardize=True).train(20),
        "penguins": started(replace(bundled_table("penguins"), fill_missing=True), standardize=True).train(5),
        "year": started(dated, standardize=True),
        "features": started(dated, standardize=True, features=curves + products),
        "raw-features": started(dated, features=curves),
        "radius": started(dated, standardize=True, features=(Feature("radius", (0, 1)), *products[2:4])),
        "reordered": started(dated, standardize=True, features=products[:2]),
        "filled": started(table(*mixed, price, fill=True), standardize=True),
        "raw-filled": started(table(numbers("n", gaps - 2005), color, price, fill=True)),
        "labels": started(table(*mixed, *labels), standardize=True),
        "two-classes": started(table(*mixed, labels[0]), standardize=True),
        "squashed": started(dated, head="logistic_squared", standardize=True),
        "no-hidden": started(dated, hidden=(), standardize=True),
        "own-parameters": started(dated, hidden=own, standardize=True),
    }


def pixel_table(height=7, width=6, gap=False):
    """Not square, so that rows and columns cannot be swapped unnoticed, and on a gray background."""
    pixels = np.random.default_rng(6).integers(20, 200, (9, height * width)).astype(float)
    pixels[0, 3] = np.nan if gap else 0
    columns = [numbers(f"p{n}", values) for n, values in enumerate(pixels.T)]
    label = words("class", "abc", np.arange(9) % 3, "target")
    return replace(table(*columns, label, fill=gap), image=(height, width))


def convolution(maps, activation="tanh", kernel=3, stride=1, padding=0, **more):
    return Convolution(maps, activation, kernel=kernel, stride=stride, padding=padding, **more)


def pool(kind, kernel=2, stride=2):
    return LAYER_KINDS[kind](kernel, stride)


def deep_image_project(activation):
    """Every kind of layer, skips from the image and from maps, frozen kernel weights and soft sharing."""
    hidden = (
        convolution(2, activation, padding=1, maxout_pieces=3),
        pool("maximum", stride=1),
        convolution(3, activation, kernel=2, stride=2, padding=1),
        pool("average", stride=1),
        Dense(3, activation),
    )
    project = started(pixel_table(), hidden, standardize=True, validation=0)
    skips = [((0, 8), (5, 1)), ((1, 50), (5, 0)), ((2, 41), (6, 2)), ((4, 7), (6, 0))]
    architecture = editing.add_links(project.experiment.architecture, skips).architecture
    frozen = {Link(1, 0, 0, 1): 0.7, Link(3, 12, BIAS): -0.3}
    if hidden[0].learns_parameter:
        frozen[Link(1, 42, ACTIVATION_PARAMETER)] = 0.6
    architecture = replace(architecture, frozen=tuple(frozen.items()))
    return Project.start(replace(project.experiment, architecture=architecture)).with_sharing(3, 0.1)


def image_projects():
    hidden = {
        "dense": (Dense(3),),
        "none": (),
        "average-first": (pool("average", 3, 2), convolution(2, kernel=1)),
        "maximum-only": (pool("maximum", 2, 3),),
        "no-bias": (convolution(2, "prelu", 4, 3, 2, bias=False),),
        "one-position": (convolution(4, kernel=6, stride=2), Dense(2)),
        "two-pools": (convolution(1, "relu", 5, 1, 4), pool("average"), pool("maximum", 3, 1)),
    }
    found = {name: started(pixel_table(), layers, standardize=True) for name, layers in hidden.items()}
    found |= {name: deep_image_project(name) for name in ACTIVATION_NAMES}
    found["filled"] = started(pixel_table(gap=True), (convolution(2),), standardize=True)
    found["features"] = started(pixel_table(), standardize=True, features=bare_inputs(5))
    found["shapes"] = started(Generated("shapes", 8), editing.usual_layers((16, 16)))
    return {f"image-{name}": project for name, project in found.items()}


def exported(project, folder, format, name="model"):
    path = folder / (name + MODEL_FORMATS[format].suffix)
    export_model(project, path, format)
    return path


def gap(outputs, expected):
    assert np.shape(outputs) == expected.shape
    return np.abs(outputs - expected).max()


def session_of(path):
    onnxruntime = pytest.importorskip("onnxruntime")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def run_python(code, *arguments, given=""):
    command = [sys.executable, "-W", "error", "-c", code, *map(str, arguments)]
    done = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_activation_and_head_has_its_row():
    assert set(FUNCTIONS) == {*ACTIVATION_NAMES, *(head.function for head in HEADS.values())}
    assert {head for head, _, _ in HEAD_CASES.values()} == set(HEADS) - {"mixture"}  # It has its own cases.


def test_every_kind_of_layer_is_among_the_exported_cases():
    assert {layer.kind for layer in deep_image_project("tanh").network.architecture.hidden} == set(
        LAYER_KINDS
    )
