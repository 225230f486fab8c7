"""`--task mixture` and `--evidence`, from training through the file to `predict`."""

import csv
import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from file_dialogs import naming
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.metrics import log_loss

from playground.files.models import export_model
from playground.files.project_file import open_project
from playground.posterior.predictive import bands
from playground.topics.density.conditional import density_at
from playground.ui.commands.main import main
from playground.ui.runtime.document import Document
from playground.ui.runtime.frame import compose
from playground.ui.runtime.options import Options

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(0, 10, 90)
Y = 500 + 40 * X + RANDOM.normal(0, 1 + X**2)
KIND = np.digitize(X + RANDOM.normal(0, 1.5, 90), [3, 7])


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [f"{x},{y},{'abc'[kind]},{int(kind > 0)}" for x, y, kind in zip(X, Y, KIND, strict=True)]
    Path("t.csv").write_text("\n".join(["x,y,kind,far", *rows]))

    def run_line(line, status=0):
        assert main(line.split()) == status
        return capsys.readouterr()[bool(status)]

    return run_line


def trained(run, flags):
    result = json.loads(run(f"train t.csv --validation 0 --out t.nnp {flags}"))
    header, *rows = csv.reader(run("predict t.nnp t.csv").splitlines())
    return result, dict(zip(header, zip(*rows, strict=True), strict=True))


def test_a_mixture_predicts_mean_mode_and_spread(run):
    result, columns = trained(run, "--target y --ignore kind,far --task mixture --components 2 --hidden 3")
    density = density_at(open_project("t.nnp"), X[:, None])
    assert (result["task"], result["weights"], list(columns)) == (
        "mixture",
        30,
        ["y", "mode(y)", "spread(y)"],
    )
    assert_allclose(
        np.array(list(columns.values()), float), np.hstack([density.mean, density.mode, density.spread]).T
    )
    heights = density.mixing * norm.pdf(Y[:, None], density.means[..., 0], density.widths[..., 0])
    assert result["train"]["nll"] == pytest.approx(-np.log(heights.sum(axis=1)).mean())
    assert density.spread[X > 8].mean() > 5 * density.spread[X < 2].mean()


def test_after_the_evidence_a_regression_predicts_its_spread(run):
    result, columns = trained(run, "--target y --ignore kind,far --evidence --hidden 0 --epochs 0")
    project = open_project("t.nnp")
    mean, spread = np.array([columns["y"], columns["spread(y)"]], float)
    assert_allclose(spread, bands(project, project.posterior, X[:, None]).spread[:, 0])
    assert result["train"]["nll"] == pytest.approx(-norm.logpdf(Y, mean, spread).mean())
    figures = result["evidence"]
    assert figures["converged"]
    assert figures["alpha"] == pytest.approx(figures["gamma"] / (project.weights @ project.weights), rel=0.01)
    assert Y.std() / figures["beta"] ** 0.5 == pytest.approx(
        np.std(Y - mean, ddof=figures["gamma"]), rel=0.01
    )


@pytest.mark.parametrize(("target", "other", "labels"), [("far", "kind", KIND > 0), ("kind", "far", KIND)])
def test_after_the_evidence_classes_are_moderated(run, target, other, labels):
    result, columns = trained(run, f"--target {target} --ignore y,{other} --evidence --hidden 2 --epochs 5")
    probabilities = np.array(list(columns.values())[1:], float).T
    plain = open_project("t.nnp").predict(X[:, None], most_probable=True)
    in_python = open_project("t.nnp").predict(X[:, None])
    np.testing.assert_allclose(in_python, probabilities[:, -in_python.shape[1] :], rtol=1e-12)
    assert result["train"]["nll"] == pytest.approx(log_loss(labels, probabilities))
    assert probabilities.max() < plain.max()
    assert "beta" not in result["evidence"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--target y --components 2", "goes with --task mixture"),
        ("--target y --task mixture --components 11", "1 to 10 components"),
        ("--target kind --task mixture", "kind"),
        ("--target y --task mixture --evidence", "mixture density"),
        ("--target y --evidence --early-stopping", "cannot go with"),
        ("--target y --evidence --hidden 60,60", "2,000"),
    ],
)
def test_a_failure_names_its_cause(run, flags, words):
    (line,) = run(f"train t.csv {flags}", 1).splitlines()
    assert words in line


def test_the_window_python_and_the_command_line_give_one_probability(run):
    trained(run, "--target far --ignore y,kind --evidence --hidden 2 --epochs 5")
    project = open_project("t.nnp")
    scene = compose(Document(project), Options()).scene
    rows = scene.axes[0][:, None]
    Path("grid.csv").write_text("x\n" + "\n".join(map(repr, scene.axes[0].tolist())))
    moderated, plain = (
        np.loadtxt(run(f"predict t.nnp grid.csv {flag}").splitlines()[1:], delimiter=",", usecols=2)
        for flag in ("", "--most-probable")
    )
    np.testing.assert_allclose([scene.outputs[0], project.predict(rows)[:, 0]], [moderated] * 2, rtol=1e-12)
    with pytest.warns(UserWarning, match="most probable weights"):
        export_model(project, "model.py")
    np.testing.assert_allclose(runpy.run_path("model.py")["predict"](rows)[:, 0], plain, rtol=1e-10)
    assert np.abs(moderated - plain).max() > 0.02


@pytest.mark.slow
def test_an_export_says_that_it_leaves_the_posterior_out(run, capsys, open_app, tmp_path):
    trained(run, "--target far --ignore y,kind --evidence --hidden 2 --epochs 5")
    assert main(["export", "t.nnp", "model.onnx"]) == 0
    assert "most probable weights" in capsys.readouterr().err
    app = open_app(open_project("t.nnp"))
    with naming(app, tmp_path / "model.npz"):
        app.export("Model", "NumPy arrays…")
    assert "most probable weights" in app.notice
