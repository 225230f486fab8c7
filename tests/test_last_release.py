"""The examples and the names of the last release's manual, which `released.toml` lists, still work."""

import json
import math
import runpy
import shutil
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import playground
from playground.course.lessons import lesson
from playground.ui.commands.main import main
from playground.ui.commands.named_plots import named_plots
from playground.ui.runtime.views import view_named

RELEASED = tomllib.loads(Path(__file__).with_name("released.toml").read_text("utf-8"))
ROWS = [[2010.0, 1.0, 0.0, 1.4], [2001.0, 0.0, 1.0, 2.0]]
pytestmark = pytest.mark.slow


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With the files that the examples speak of."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copytree(Path(__file__).parents[1] / "assets" / "data", "assets/data")
    tables = {
        "cars.csv": ["year,fuel,litres,price"]
        + [f"{2000 + 7 * n % 11},{('diesel', 'petrol')[n % 2]},{1 + n % 5 / 4},{n * n}" for n in range(24)],
        "mcycle.csv": ["times,accel"] + [f"{n / 2},{math.sin(n / 5) + n * 7 % 11 / 30}" for n in range(40)],
        "pixels.csv": ["label," + ",".join(["a", "b", *(f"p{n}" for n in range(62))])]
        + [",".join(map(str, [n % 3, n % 2, n // 2 % 2, *(n * np.arange(1, 63) % 67)])) for n in range(24)],
    }
    for name, lines in tables.items():
        Path(name).write_text("\n".join(lines))
    yield tmp_path
    for module in ("wine", "cars"):
        sys.modules.pop(module, None)


def test_the_commands_and_then_the_python_examples_run(qapp, folder, capsys):
    more = [
        f"train cars.csv --target price --epochs 2 --optimizer {each}"
        for each in RELEASED["optimizers"].split()
    ]
    for line in (*RELEASED["commands"].splitlines(), *more):
        words = line.split()
        assert main(words) == 0, line
        printed = capsys.readouterr().out
        if words[0] == "train":
            assert json.loads(printed).keys() >= set(RELEASED["result_keys"].split()), line
        elif words[0] == "predict":
            assert len(printed.splitlines()) == len(Path(words[2]).read_text("utf-8").splitlines()), line
        elif words[0] in ("plot", "export"):
            assert Path(words[-1 - (words[-1] == "--torch")]).stat().st_size > 100, line
    before, names = playground.open_project("wine.nnp"), {}
    for code in RELEASED["python"]:
        if all(find_spec(library) for library in ("onnxruntime", "torch") if library in code):
            Path("example.py").write_text(code, "utf-8")
            names |= runpy.run_path("example.py", {"rows": ROWS})
    with names["model"] as model:
        assert model["W1"].shape == (8, 4)
    for found in (names["cars"].predict(ROWS), *[names.get("y")] * ("y" in names)):
        np.testing.assert_allclose(found, before.predict(ROWS), rtol=1e-4)
    after = playground.open_project("wine.nnp")
    assert (after.epoch, after.weights.shape) == (before.epoch + 100, before.weights.shape)
    np.testing.assert_array_equal(names["outputs"], after.predict(ROWS))
    assert issubclass(playground.Refusal, ValueError)
    assert isinstance(after, playground.Project)


def test_every_lesson_view_and_figure_is_still_known_by_its_name():
    assert all(lesson(name).steps for name in RELEASED["lessons"].split())
    assert [name for name in RELEASED["views"].split() if not view_named(name)] == []
    assert [name for name in RELEASED["plots"].split() if name not in named_plots()] == []
