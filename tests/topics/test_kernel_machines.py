"""The kernel machines against formulas, scikit-learn, and the programs that run their exports."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from files.test_project_file import write_members
from scipy.special import expit
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, SVR
from strangers.damage import members_of

import playground as pg
from playground.api.project import engine_of
from playground.data.dataset import Data
from playground.data.features import Feature
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.files.models import write_model
from playground.files.project_file import open_project, save_project
from playground.messages import Refusal
from playground.project import Project
from playground.relatives.machines import MOST_ROWS
from playground.topics.recipe import Recipe, with_machine
from playground.topics.relatives.contrast import growth, machine_fit
from playground.topics.relatives.fitting import fitted
from playground.topics.relatives.machine_settings import settings_for
from playground.topics.relatives.relevance import linear_rounds
from playground.ui.commands.main import main

SAVED = Path(__file__).parents[1] / "files" / "saved" / "format-5-machine.nnp"


def _ripley(count, seed):
    """The distribution of Ripley's `synth`, whose best possible error is about 8 %."""
    random, means = np.random.default_rng(seed), np.array([[-0.7, 0.3], [0.3, 0.3], [-0.3, 0.7], [0.4, 0.7]])
    component = np.arange(count) % 4
    return means[component] + np.sqrt(0.03) * random.normal(size=(count, 2)), component // 2


def _sine(count=50):
    random = np.random.default_rng(1)
    x = random.uniform(0, 1, (count, 1))
    return x, np.sin(2 * np.pi * x[:, 0]) + 0.2 * random.normal(size=count)


def _project(name, model, points=60, **data):
    start = Project.start(Experiment(Data(Generated(name, points, 0.15), **data)))
    return with_machine(Recipe(model=model), start)


def test_on_ripleys_problem_both_are_accurate_and_the_rvm_is_sparse():
    svm, rvm = (
        pg.new_project(*_ripley(250, 0), test=_ripley(4000, 1), raw=True, model=model, width=0.5).scores()
        for model in ("svm", "rvm")
    )
    assert max(svm["test"]["error_rate"], rvm["test"]["error_rate"]) <= 0.105
    assert rvm["vectors"] <= 8 < 60 < svm["vectors"]
    assert rvm["converged"]
    assert rvm["epochs"] is None


@pytest.mark.parametrize("classes", [2, 3])
def test_the_svm_decides_as_scikit_learn_does(classes):
    x, y = _ripley(120, 2)
    y, new = y + (classes == 3) * y * (x[:, 0] > 0), _ripley(300, 3)[0]
    project = pg.new_project(x, y, task="multiclass", raw=True, model="svm", width=0.4, cost=3)
    oracle = OneVsRestClassifier(SVC(C=3, gamma=1 / 0.16)).fit(x, y)
    found = project.predict(new)
    assert ((found[:, 0] > 0.5 if classes == 2 else found.argmax(axis=1)) == oracle.predict(new)).all()
    support = np.unique(np.concatenate([each.support_ for each in oracle.estimators_]))
    assert np.array_equal(project.vectors, x[support])


def test_the_svms_regression_is_scikit_learns_on_the_standardized_data():
    x, t = _sine()
    project = pg.new_project(10 * x + 3, 5 * t + 7, model="svm", width=0.8, epsilon=0.2)
    z = (x - x.mean()) / x.std()
    oracle = SVR(gamma=1 / 0.64, epsilon=0.2).fit(z, (t - t.mean()) / t.std()).predict(z)
    assert project.predict(10 * x + 3)[:, 0] == pytest.approx(5 * (oracle * t.std() + t.mean()) + 7, abs=0.02)
    assert project.scores()["train"]["nll"] is None


def test_the_rvms_regression_is_the_gaussian_process_of_the_highest_evidence():
    x, t = _sine()
    t, basis = (t - t.mean()) / t.std(), rbf_kernel(x, gamma=1 / 0.09)
    *_, last = linear_rounds(basis, t, is_regression=True, prunes=True)
    design = np.column_stack([basis[last.kept].T, np.ones(len(t))])
    prior = design / last.alphas @ design.T
    inverse = np.linalg.inv(prior + np.eye(len(t)) / last.beta)
    project = pg.new_project(x, t, raw=True, model="rvm", width=0.3)
    assert project.predict(x)[:, 0] == pytest.approx(prior @ inverse @ t, abs=1e-6)
    variance = 1 / last.beta + np.diag(prior - prior @ inverse @ prior)
    assert project.spread(x)[:, 0] == pytest.approx(np.sqrt(variance), rel=1e-6)
    # The evidence is highest in α where α = s²/(q² − s), for the sparsity s and the quality q (PRML 7.2.2).
    for column, alpha in zip(design.T[:-1], last.alphas, strict=False):
        without = np.linalg.inv(np.linalg.inv(inverse) - np.outer(column, column) / alpha)
        s, q = column @ without @ column, column @ without @ t
        assert alpha == pytest.approx(s * s / (q * q - s), rel=0.05)


def test_the_rvms_classes_are_at_the_mode_and_at_the_fixed_point_of_the_evidence():
    x, t = _ripley(100, 4)
    basis = rbf_kernel(x, gamma=4)
    *_, last = linear_rounds(basis, 1.0 * t, is_regression=False, prunes=True)
    design = np.column_stack([basis[last.kept].T, np.ones(len(t))])
    y = expit(design @ last.weights)
    assert design.T @ (t - y) == pytest.approx(last.alphas * last.weights, abs=1e-4)
    covariance = np.linalg.inv(design.T * y * (1 - y) @ design + np.diag(last.alphas))
    gammas = 1 - last.alphas * covariance.diagonal()
    assert last.alphas[:-1] == pytest.approx((gammas / last.weights**2)[:-1], rel=0.01)


def test_the_svm_grows_with_the_data_and_a_known_machine_is_not_fitted_again():
    project = _project("moons", "svm", 400)
    settings = project.machine.settings
    (found,) = growth(project, [settings])
    sizes = [tally.basis_functions for _, tally in found.tallies]
    assert sizes[0] < sizes[1] < sizes[2] < project.machine.size
    assert machine_fit(project, settings, known=[project.machine]).machine is project.machine


@pytest.mark.parametrize("kind", ["fixed", "svm", "rvm"])
@pytest.mark.parametrize("rows", [1, 2, 30])
def test_repeated_rows_and_constant_targets_are_fitted(kind, rows):
    dataset = Project.start(Experiment(Data(Generated("heaviside", 60, 0), training_rows=rows))).dataset
    machine = fitted(dataset, settings_for(dataset, kind))
    assert np.isfinite(machine.predict(np.array([[0.3]]))).all()
    if kind != "fixed":
        same = pg.new_project(
            np.tile([[0.0], [1.0]], (rows, 1)), [2.5] * 2 * rows, task="regression", model=kind
        )
        assert same.predict([[0.5]]) == pytest.approx(2.5)


def _exports(project, rows, folder):
    write_model(project, folder / "model.py")
    yield runpy.run_path(str(folder / "model.py"))["predict"](rows)
    write_model(project, folder / "model.onnx")
    session = pytest.importorskip("onnxruntime").InferenceSession(str(folder / "model.onnx"))
    yield session.run(None, {"x": rows.astype("f" if "float" in session.get_inputs()[0].type else "d")})[0]


@pytest.mark.parametrize("model", ["svm", "rvm"])
@pytest.mark.parametrize("name", ["moons", "blobs", "labels", "arm"])
def test_the_file_and_the_exports_answer_as_the_machine_does(tmp_path, model, name):
    features = (Feature("product", (0,)), Feature("product", (0, 1)), Feature("sine", (1,)))
    project = _project(name, model, standardize=True, features=features if name == "moons" else None)
    rows = np.random.default_rng(0).uniform(-1, 1, (20, 2))
    expected = project.machine.predict(rows)
    save_project(project, tmp_path / "saved.nnp")
    opened = open_project(tmp_path / "saved.nnp")
    assert np.array_equal(opened.machine.predict(rows), expected)
    assert np.array_equal(opened.machine.spread(rows), project.machine.spread(rows))
    for found in _exports(opened, rows, tmp_path):
        assert found == pytest.approx(expected, abs=2e-4)


def test_gaps_are_filled_and_a_machine_without_vectors_is_exported(tmp_path):
    x, t = _sine()
    x[3], rows = np.nan, np.array([[np.nan], [0.2]])
    for epsilon, has_vectors in ((0.1, True), (50, False)):
        project = pg.new_project(x, t, model="svm", epsilon=epsilon, missing="fill")
        assert bool(len(project.vectors)) == has_vectors
        for found in _exports(engine_of(project), rows, tmp_path):
            assert found == pytest.approx(project.predict(rows), abs=1e-4)


def test_the_arrays_give_the_predictions(tmp_path):
    project, rows = _project("moons", "svm", standardize=True), np.array([[0.1, 0.2], [-0.5, 0.4]])
    write_model(project, tmp_path / "model.npz")
    arrays = np.load(tmp_path / "model.npz")
    x = (rows - arrays["input_shift"]) / arrays["input_scale"]
    logits = rbf_kernel(x, arrays["centers"], gamma=arrays["width"][0] ** -2) @ arrays["W"].T + arrays["b"]
    assert expit(logits) == pytest.approx(project.machine.predict(rows))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["moons", "blobs", "arm"])
def test_the_pytorch_module_answers_as_the_machine_does(tmp_path, name):
    pytest.importorskip("torch")
    project, rows = _project(name, "rvm", standardize=True), np.array([[0.1, 0.2], [-0.5, 0.4]])
    write_model(project, tmp_path / "model.py", "torch")
    found = runpy.run_path(str(tmp_path / "model.py"))["predict"](rows)
    assert found == pytest.approx(project.machine.predict(rows))


@pytest.fixture
def table(tmp_path):
    np.savetxt(tmp_path / "data.csv", np.column_stack(_ripley(60, 5)), "%g", ",", header="a,b,t", comments="")
    return str(tmp_path / "data.csv")


def test_the_commands_train_and_predict_with_the_machine(table, tmp_path, capsys):
    out = str(tmp_path / "rvm.nnp")
    assert main(["train", table, "--target", "t", "--model", "rvm", "--validation", "0", "--out", out]) == 0
    found = json.loads(capsys.readouterr().out)
    assert main(["predict", out, table]) == 0
    printed = capsys.readouterr()
    classes = np.array([int(line[0]) for line in printed.out.splitlines()[1:]])
    assert np.mean(classes != _ripley(60, 5)[1]) == found["train"]["error_rate"] < 0.2
    assert found["vectors"] == len(pg.open_project(out).vectors)
    assert "relevance vector machine" in printed.err


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("train --model svm --epochs 200", "--epochs is for a network"),
        ("train --model rvm --early-stopping", "--early-stopping is for a network"),
        ("train --model rvm --task mixture", "--task mixture is for a network"),
        ("train --model rvm --cost 2", "for the SVM alone"),
        ("train --width 2", "for a kernel machine"),
        ("train --model svm --epsilon 0.2", "these targets are classes"),
        ("train --model svm --width nan", "width of a Gaussian"),
        ("train --model svm --cost 0", "cost C"),
        ("compare --model svm", "leave out --model"),
    ],
)
def test_flags_that_cannot_apply_are_refused(table, capsys, words, reason):
    assert main([*words.split(), table, "--target", "t"]) != 0
    assert reason in capsys.readouterr().err


@pytest.mark.parametrize("model", ["svm", "rvm"])
def test_too_many_rows_are_refused(model):
    with pytest.raises(Refusal, match=f"at most {MOST_ROWS[model]:,} training rows"):
        pg.new_project(*_ripley(MOST_ROWS[model] + 1, 0), model=model)


def test_the_untrained_network_never_answers_for_a_machine():
    project = pg.new_project(*_sine(), model="rvm")
    for ask in (lambda: project.weights, project.gradient, lambda: project.train(1), lambda: project.history):
        with pytest.raises(Refusal, match="kernel machine"):
            ask()
    assert project.without_machine().train(1).epoch == 1


def test_a_saved_machine_opens_and_a_damaged_one_is_refused(tmp_path):
    machine = open_project(SAVED).machine
    assert (machine.settings.kind, machine.size) == ("rvm", 4)
    assert machine.predict(np.array([[0.25], [0.75]]))[:, 0] == pytest.approx([1, -1], abs=0.2)
    members = members_of(SAVED)
    arrays = members["machines"]
    for damaged in (arrays[:-8], arrays + arrays[:8], np.float64(1e6).tobytes() + arrays[8:]):
        write_members(tmp_path / "bad.nnp", members | {"machines": damaged})
        with pytest.raises(Refusal, match="damaged"):
            open_project(tmp_path / "bad.nnp")
