import csv
import io
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from analysis_views import PLOTS_OF_FAMILIES, names_of
from files.test_model_cases import session_of
from scipy.stats import norm
from sklearn.metrics import log_loss

from playground.files.project_file import open_project
from playground.training.optimizers.table import OPTIMIZERS
from playground.ui.commands import train as train_script
from playground.ui.commands.main import main

RANDOM = np.random.default_rng(0)
X = RANDOM.normal([50, 0], [10, 1], (52, 2))
Y = np.column_stack([30 * X[:, 0], X[:, 1] ** 2]) + RANDOM.normal(0, [100, 0.3], (52, 2))
KIND = np.digitize(X[:, 1] + RANDOM.normal(0, 0.5, 52), [-0.5, 0.5])
LABELS = (X + RANDOM.normal(0, [8, 1], (52, 2)) > [50, 0]).astype(int)
COLUMNS = {
    "a": X[:, 0],
    "b": X[:, 1],
    "y": Y[:, 0],
    "z": Y[:, 1],
    "kind": KIND,
    "u": LABELS[:, 0],
    "v": LABELS[:, 1],
}
SAVED = Path(__file__).parents[2] / "files" / "saved" / "format-1-table.nnp"


def write_table(name, columns, rows=slice(None)):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*(cells[rows] for cells in columns.values()), strict=True)])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table("t.csv", COLUMNS, slice(40))
    write_table("test.csv", dict(reversed(COLUMNS.items())), slice(40, None))
    Path("saved.nnp").write_bytes(SAVED.read_bytes())


@pytest.fixture
def run(capsys):
    def succeed(line, *more):
        status, output = main([*line.split(), *more]), capsys.readouterr()
        assert status == 0, output.err
        return output

    return succeed


@pytest.fixture
def train(run):
    """The report and the project, with a and b as the inputs."""

    def on(target, flags=""):
        others = ",".join(name for name in list(COLUMNS)[2:] if name not in target.split(","))
        output = run(f"train t.csv --target {target} --ignore {others} --epochs 4 --out p.nnp {flags}")
        return json.loads(output.out), open_project("p.nnp")

    return on


def parts_of(report, project):
    assert [len(rows) for rows in project.dataset.rows.values()] == [28, 12, 12]
    return zip(
        (report[part] for part in ("train", "validation", "test")), project.dataset.rows.values(), strict=True
    )


def test_the_defaults(run):
    report = json.loads(run("train t.csv --target y --out p.nnp").out)
    assert report | {"train": 0, "validation": 0} == {
        "task": "regression",
        "rows": 40,
        "dropped_rows": 0,
        "filled_cells": 0,
        "ignored": {},
        "skipped_lines": {},
        "inputs": ["a", "b", "z", "kind", "u", "v"],
        "weights": 7 * 8 + 9 * 8 + 9,
        "epochs": 200,
        "train": 0,
        "validation": 0,
    }
    experiment = open_project("p.nnp").experiment
    assert (experiment.training.optimizer, experiment.training.rate, experiment.training.batch) == (
        "adam",
        0.01,
        32,
    )
    assert (experiment.data.standardize, experiment.data.validation) == (True, 0.3)


@pytest.mark.parametrize(("target", "flags"), [("y", ""), ("y", "--raw"), ("y,z", "--decay 0.1")])
def test_the_figures_of_a_regression(train, target, flags):
    report, project = train(target, f"--test test.csv {flags}")
    targets, training = Y[:, : len(target.split(","))], project.dataset.rows["training"]
    residuals = project.predict(X) - targets
    scale = 1 if flags == "--raw" else targets[training].std(axis=0)
    noise = np.sqrt(np.mean(residuals[training] ** 2, axis=0))
    assert report["rows"] == 40
    for figures, rows in parts_of(report, project):
        assert figures == pytest.approx(
            {
                "error": 0.5 * ((residuals[rows] / scale) ** 2).sum(axis=1).mean(),
                "rmse": np.sqrt(np.mean(residuals[rows] ** 2)),
                "nll": -norm.logpdf(residuals[rows], scale=noise).sum(axis=1).mean(),
            }
        )


@pytest.mark.parametrize(("target", "task"), [("u", "binary"), ("kind", "multiclass"), ("u,v", "multilabel")])
def test_the_figures_of_classes(train, target, task):
    report, project = train(target, f"--test test.csv --task {task}")
    outputs = project.predict(X)
    assert report["task"] == task
    for figures, rows in parts_of(report, project):
        if task == "multiclass":
            wrong, nll = (
                outputs[rows].argmax(axis=1) != KIND[rows],
                log_loss(KIND[rows], outputs[rows], labels=range(3)),
            )
        else:
            labels = LABELS[rows, : outputs.shape[1]]
            wrong = outputs[rows].round() != labels
            nll = labels.shape[1] * log_loss(labels.ravel(), outputs[rows].ravel())
        assert figures == pytest.approx({"error": nll, "error_rate": wrong.mean(), "nll": nll})


def test_the_task_decides_how_numbers_are_read(train):
    assert train("kind", "--task regression")[0]["task"] == "regression"
    assert train("u", "--task multiclass")[0]["task"] == "binary"


def test_one_step_by_hand(train):
    flags = "--hidden 0 --raw --validation 0 --optimizer sgd --batch 0 --rate 0.001 --decay 0.5 --epochs"
    (report, before), (_, after) = train("y", f"{flags} 0"), train("y", f"{flags} 1")
    assert (report["epochs"], report["weights"], "validation" in report) == (0, 3, False)
    design, weights = np.column_stack([X[:40], np.ones(40)]), before.weights
    gradient = design.T @ (design @ weights - Y[:40, 0]) / 40 + 0.5 * weights * [1, 1, 0]
    np.testing.assert_allclose(after.weights, weights - 0.001 * gradient)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_flags_of_the_network_and_the_optimizer(train, optimizer):
    report, project = train(
        "y", f"--hidden 3,2 --activation relu --optimizer {optimizer} --batch 5 --validation 0.5"
    )
    assert report["weights"] == 9 + 8 + 3
    assert [layer.activation for layer in project.experiment.architecture.hidden] == ["relu"] * 2
    assert project.run.memory[:2] == (optimizer, 4 if OPTIMIZERS[optimizer].full_batch else 4 * 4)
    assert report.get("converged") is (False if OPTIMIZERS[optimizer].full_batch else None)
    assert project.experiment.training.rate == OPTIMIZERS[optimizer].usual_rate


def test_the_seed_decides_the_split_and_the_weights(train):
    (first, one), (again, _), (_, other) = (train("y", f"--seed {seed}") for seed in (0, 0, 10**30))
    assert first == again
    assert not np.array_equal(one.initial_weights, other.initial_weights)
    assert not np.array_equal(one.dataset.rows["training"], other.dataset.rows["training"])


def test_early_stopping_reports_and_saves_the_best_epoch(train):
    errors = [record.validation_error for record in train("u", "--epochs 40 --rate 0.1")[1].run.history.kept]
    report, project = train("u", "--epochs 40 --rate 0.1 --early-stopping")
    assert report["best_epoch"] == project.epoch == np.argmin(errors) < report["epochs"] == 40
    assert report["validation"]["error"] == min(errors)


def test_columns_go_by_number_too(run, train):
    assert json.loads(run("train t.csv --target 3 --ignore 4,5,u,7 --epochs 4").out) == train("y")[0]


def test_progress_goes_to_standard_error(run, monkeypatch):
    monkeypatch.setattr(train_script, "time", SimpleNamespace(monotonic=itertools.count(0, 10).__next__))
    output = run("train t.csv --target y --epochs 3")
    assert output.err.startswith("epoch 1 of 3")
    assert json.loads(output.out)["epochs"] == 3


def test_an_overflow_is_null_in_the_json(run):
    write_table("t.csv", {"a": X[:, 0] * 1e-100, "y": Y[:, 0]})
    Path("test.csv").write_text("a,y\n1e100,1\n")
    assert (
        json.loads(run("train t.csv --target y --hidden 0 --epochs 0 --test test.csv").out)["test"]["rmse"]
        is None
    )


def test_odd_names_stay_text_and_gaps_are_counted(run):
    names = ["<b>x", 'a"""b', "x_1^{", "温度"]
    columns = {name: np.roll(X[:, 1], shift) for shift, name in enumerate(names)} | {"=1+1, m": Y[:, 0]}
    columns["温度"][2] = np.nan
    write_table("t.csv", columns)
    report = json.loads(run("train t.csv --epochs 1 --missing drop --out p.nnp --target", "=1+1, m").out)
    assert (report["inputs"], report["rows"], report["dropped_rows"]) == (names, 51, 1)
    output = run("predict p.nnp t.csv")
    rows = list(csv.reader(io.StringIO(output.out)))
    assert (rows[0], rows[3], len(rows)) == (["'=1+1, m"], [""], 53)
    assert output.err.startswith("1 of 52 rows")


def test_predict_and_the_exports_agree(run, train):
    expected = train("y")[1].predict(X[40:])
    assert run("predict p.nnp test.csv").out.split() == ["y", *map(repr, expected[:, 0].tolist())]
    for out in "m.onnx", "m.npz", "m.py", "t.py --torch":
        assert run(f"export p.nnp {out}") == ("", "")
    outputs = session_of("m.onnx").run(None, {"x": X[40:].astype(np.float32)})[0]
    np.testing.assert_allclose(outputs, expected, rtol=1e-5)
    assert ["import torch" in Path(name).read_text("utf-8") for name in ("m.py", "t.py")] == [False, True]


def test_a_cut_needs_two_kept_solutions(run, qapp, capsys):
    assert main(["plot", "saved.nnp", "cut", "out.svg"]) == 1
    assert "Keep one set of weights as A" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", sorted({*names_of("train", "backprop", "surface", "hessian", "gradients")} - {"cut"})
)
def test_every_plot_name(run, qapp, name):
    run(f"plot {'recurrent-memory' if name in PLOTS_OF_FAMILIES else 'saved.nnp'} {name} out.svg")
    assert ElementTree.parse("out.svg").getroot().tag.endswith("svg")


def test_a_lesson_is_plotted_after_five_seconds_of_its_play(run, qapp):
    run("plot xor-step-or-tanh error out.csv")
    assert Path("out.csv").read_text("utf-8-sig").splitlines()[-1].startswith("150,")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("train t.csv", "--target"),
        ("train absent.csv --target y", "absent.csv"),
        ("train saved.nnp --target y", "saved.nnp"),
        ("train t.csv --target 8", "no column “8”"),
        ("train t.csv --target y --ignore y", "both --target and --ignore"),
        ("train t.csv --target y --ignore a,b,z,kind,u,v", "at least one input"),
        ("train t.csv --target y --test absent.csv", "absent.csv"),
        ("train t.csv --target kind --task binary", "multiclass task"),
        ("train t.csv --target y --hidden 8x8", "layer sizes"),
        ("train t.csv --target y --hidden 8,0", "at least one unit"),
        ("train t.csv --target y --hidden 9999", "at most 512"),
        ("train t.csv --target y --activation wavy", "no activation"),
        ("train t.csv --target y --optimizer eve", "invalid choice"),
        ("train t.csv --target y --rate nan", "learning rate"),
        ("train t.csv --target y --batch -1", "batch"),
        ("train t.csv --target y --epochs -1", "negative"),
        ("train t.csv --target y --epoch 1", "unrecognized"),
        ("train t.csv --target y --decay -1", "penalty"),
        ("train t.csv --target y --validation 1", "leave some examples"),
        ("train t.csv --target y --validation 0 --early-stopping", "needs validation rows"),
        ("train t.csv --target y --seed -1", "seed"),
        ("train t.csv --target y --optimizer sgd --rate 1e6 --out p.nnp", "diverged"),
        ("train t.csv --target y --out t.csv", ".nnp"),
        ("train t.csv --target y --out absent/p.nnp", "folder that exists"),
        ("predict t.csv saved.nnp", "not a project"),
        ("predict . t.csv", "could not be read"),
        ("predict saved.nnp t.csv", "no column “rain”"),
        ("export saved.nnp m.h5", "model format"),
        ("export saved.nnp m.onnx --torch", ".py"),
        ("export saved.nnp absent/m.npz", "could not be written"),
        ("plot saved.nnp pie out.png", "invalid choice"),
        ("plot saved.nnp error out.bmp", "out.bmp"),
        ("plot absent.nnp error out.png", "could not be read"),
        ("plot knitting error out.png", "no lesson"),
        (f"plot {'x' * 300} error out.png", "x" * 300),
        ("lessons all", "unrecognized"),
    ],
    ids=lambda text: text[:70],
)
def test_a_failure_is_one_line_and_writes_nothing(capsys, line, words):
    assert main(line.split()) == 1
    output = capsys.readouterr()
    (message,) = output.err.splitlines()
    assert (output.out, message[:12]) == ("", "playground: ")
    assert words in message
    assert sorted(path.name for path in Path().iterdir()) == ["saved.nnp", "t.csv", "test.csv"]


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError, OSError(28, "No space left on device")])
def test_being_cut_short_is_one_line(capsys, monkeypatch, error):
    def fail(_):
        raise error

    monkeypatch.setattr(train_script, "report", fail)
    assert main(["train", "t.csv", "--target", "y", "--epochs", "0"]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1


def python(code, stdout=subprocess.PIPE):
    without = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY", "PYTHONUNBUFFERED")
    environment = {name: value for name, value in os.environ.items() if name not in without}
    return subprocess.run(
        [sys.executable, "-c", f"import sys; from playground.ui.commands.main import main\n{code}"],
        env=environment | {"PYTHONIOENCODING": "ascii"},
        stdout=stdout,
        stderr=subprocess.PIPE,
        timeout=100,
    )


def test_no_command_needs_a_display_and_the_output_is_utf_8():
    write_table("t.csv", {"x": X[:, 0], "温度": Y[:, 0]})
    result = python(
        "for line in 'train t.csv --target 2 --out p.nnp', 'predict p.nnp t.csv', 'export p.nnp m.npz':\n"
        "    assert main(line.split()) == 0\n"
        "assert 'PySide6' not in sys.modules\n"
        "sys.exit(main('plot p.nnp prediction out.png'.split()))"
    )
    assert result.returncode == 0, result.stderr
    assert "}\n温度\n".encode() in result.stdout
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_the_window_opens_without_scipy_and_its_blas_still_gets_one_thread():
    result = python(
        "import os, threadpoolctl\n"
        "del os.environ['OPENBLAS_NUM_THREADS']\n"
        "os.environ['QT_QPA_PLATFORM'] = 'offscreen'\n"
        "assert main(['--screenshot', 'out.png']) == 0\n"
        "assert 'scipy' not in sys.modules\n"
        "import scipy.linalg\n"
        "assert {each['num_threads'] for each in threadpoolctl.threadpool_info()} == {1}"
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.slow
def test_a_reader_that_has_left_gets_no_traceback():
    reading, writing = os.pipe()
    os.close(reading)
    result = python("sys.exit(main(['lessons']))", stdout=writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (1, b"")


def test_predict_writes_a_file_for_excel_but_never_over_an_input(run, train, capsys):
    train("y")
    assert run("predict p.nnp test.csv --out 结果.csv").out == ""
    assert Path("结果.csv").read_bytes() == run("predict p.nnp test.csv").out.encode("utf-8-sig")
    Path("link.csv").hardlink_to("test.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for out in ("test.csv", "./test.csv", "link.csv", "p.nnp"):
        assert main(["predict", "p.nnp", "test.csv", "--out", out]) == 1
        assert "would replace" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
