"""The projects and helpers that the tests of model exports share, and that they cover the engine."""

import subprocess
import sys
from itertools import product

import numpy as np
import onnxruntime
from cases import ACTIVATION_NAMES, HEAD_CASES
from msgspec.structs import replace

from playground.data.dataset import Data
from playground.data.features import Feature, bare_inputs
from playground.data.sources import Bundled, bundled_table
from playground.data.table import Column, Table
from playground.experiment import Experiment
from playground.files.models import MODEL_FORMATS, export_model
from playground.files.models.functions import FUNCTIONS
from playground.network import operations
from playground.network.architecture import Architecture, Layer
from playground.network.heads import HEADS
from playground.network.initialization import Initialization
from playground.project import Project

NAMES = ["<b>x", "=1+1", 'a"""b', "x_1^{", "a\\N{\\", "a\nraise SystemExit(3)\r#", "花瓣长度", "'''\u2028\0'"]

HIDDEN = (Layer(4), Layer(3))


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
        Layer(3, "elu", parameter=0.4),
        Layer(3, "leaky_relu", parameter=-2),
        Layer(2, "swish", parameter=3),
    )
    return {
        "names": named_project(),
        "iris": started(Bundled("iris"), standardize=True).train(20),
        "penguins": started(replace(bundled_table("penguins"), fill_missing=True), standardize=True).train(5),
        "year": started(dated, standardize=True),
        "features": started(dated, standardize=True, features=curves + products),
        "raw-features": started(dated, features=curves),
        "reordered": started(dated, standardize=True, features=products[:2]),
        "filled": started(table(*mixed, price, fill=True), standardize=True),
        "raw-filled": started(table(numbers("n", gaps - 2005), color, price, fill=True)),
        "labels": started(table(*mixed, *labels), standardize=True),
        "two-classes": started(table(*mixed, labels[0]), standardize=True),
        "squashed": started(dated, head="logistic_squared", standardize=True),
        "no-hidden": started(dated, hidden=(), standardize=True),
        "own-parameters": started(dated, hidden=own, standardize=True),
    }


def exported(project, folder, format, name="model"):
    path = folder / (name + MODEL_FORMATS[format].suffix)
    export_model(project, path, format)
    return path


def gap(outputs, expected):
    assert np.shape(outputs) == expected.shape
    return np.abs(outputs - expected).max()


def session_of(path):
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
    assert {head for head, _, _ in HEAD_CASES.values()} == set(HEADS)


def test_the_engine_has_no_operation_that_the_description_overlooks():
    kinds = {name for name, kind in vars(operations).items() if hasattr(kind, "forward")}
    assert kinds == {"Operation", "Dense", "Activate", "Maximum"}
