"""`--posterior`, from training through the file to `predict`, and the same from Python."""

import copy
import csv
import json
from pathlib import Path

import numpy as np
import pytest
from files.test_project_file import write_members
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.metrics import log_loss
from strangers.damage import members_of

import playground as pg
from playground.files.project_file import open_project
from playground.messages import Refusal
from playground.ui.commands.main import main

SAVED = Path(__file__).parents[2] / "files" / "saved" / "format-5-posteriors.nnp"
RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(0, 10, 40)
Y = 500 + 40 * X + RANDOM.normal(0, 30, 40)
KIND = np.digitize(X + RANDOM.normal(0, 1.5, 40), [3, 7])
LINE = "train t.csv --test t.csv --hidden 0 --epochs 5 --out p.nnp"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [f"{x},{y},{'abc'[kind]}" for x, y, kind in zip(X, Y, KIND, strict=True)]
    Path("t.csv").write_text("\n".join(["x,y,kind", *rows]))

    def run_line(line, succeeds=True):
        assert (main(line.split()) == 0) == succeeds
        return capsys.readouterr()

    return run_line


@pytest.mark.parametrize(
    "method", ["laplace", pytest.param("variational", marks=pytest.mark.slow), "hmc --draws 150"]
)
def test_the_saved_posterior_predicts_what_the_report_has_scored(run, method):
    found = json.loads(run(f"{LINE} --target kind --ignore y --decay 0.05 --posterior {method}").out)
    assert (found["posterior"]["method"], found["posterior"]["held_out"]) == (method.split()[0], "test")
    assert "warning" not in found
    rows = list(csv.DictReader(run("predict p.nnp t.csv").out.splitlines()))
    assert "warning" not in rows[0]
    probabilities = [[float(row[f"p({name})"]) for name in "abc"] for row in rows]
    assert found["posterior"]["nll"] == found["test"]["nll"] == pytest.approx(log_loss(KIND, probabilities))
    assert run("predict p.nnp t.csv --most-probable").out != run("predict p.nnp t.csv").out


@pytest.mark.slow
def test_a_run_that_has_not_mixed_says_so_wherever_its_numbers_go(run):
    printed = run(f"{LINE} --target y --ignore kind --decay 0.01 --posterior hmc --draws 25")
    found = json.loads(printed.out)
    assert found["posterior"]["mixed"] is False
    assert "has not mixed" in found["warning"]
    assert "--draws 50" in printed.err
    printed = run("predict p.nnp t.csv")
    assert "has not mixed" in printed.err
    assert {row["warning"] for row in csv.DictReader(printed.out.splitlines())} == {
        "the sampler has not mixed"
    }
    assert "mixed" not in "".join(run("predict p.nnp t.csv --most-probable"))
    project = pg.open_project("p.nnp")
    assert "has not mixed" in project._repr_html_()
    for ask in (project.predict, project.spread):
        with pytest.warns(UserWarning, match="has not mixed.*draws=50"):
            ask([[1.0]])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--posterior hmc", "give --decay"),
        ("--posterior laplace --draws 100", "goes with --posterior hmc"),
        ("--posterior hmc --decay 0.1 --draws 3", "25 to 25,600"),
        ("--posterior hmc --decay 0.1 --early-stopping", "cannot go with"),
        ("--posterior hmc --decay 0.1 --task mixture", "one level of noise"),
    ],
)
def test_what_cannot_be_done_is_refused(run, flags, words):
    assert words in run(f"{LINE} --target y --ignore kind {flags}", succeeds=False).err


def test_python_predicts_with_the_samples_in_the_users_units():
    start = pg.new_project(X[:, None], Y, hidden=0, decay=0.01, posterior="hmc", draws=150)
    project = copy.deepcopy(start).train(5)
    posterior = project.posterior
    assert (posterior.method, posterior.has_mixed, posterior.samples.shape) == ("hmc", True, (8, 150, 2))
    slopes, biases = posterior.samples.reshape(-1, 2).T
    lines = Y.mean() + Y.std() * (np.outer(slopes, (X - X.mean()) / X.std()) + biases[:, None])
    noise = Y.std() / np.sqrt(posterior.beta[0])
    assert_allclose(project.predict(X[:, None])[:, 0], lines.mean(axis=0))
    assert_allclose(project.spread(X[:, None])[:, 0], np.hypot(noise, lines.std(axis=0)))
    mixture = logsumexp(norm.logpdf(Y, lines, noise), axis=0) - np.log(len(lines))
    assert project.scores()["train"]["nll"] == pytest.approx(-mixture.mean())
    assert_allclose(posterior.covariance, np.cov(slopes, biases))
    assert_array_equal(copy.deepcopy(project).posterior.samples, posterior.samples)
    assert project.train(0, posterior="laplace").posterior.samples is None


def test_a_saved_file_of_format_5_opens_with_all_three():
    project = open_project(SAVED)
    posterior = project.posterior
    assert (posterior.methods, posterior.method) == (["laplace", "variational", "hmc"], "hmc")
    assert posterior.chains.samples.shape == (8, 25, 2)
    assert posterior.variational.is_finished
    assert_allclose(project.predict([[1.0]]), posterior.chains.draws.sum(axis=1).mean())


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved.update(sampler=None),
        lambda saved: saved.update(has_variational=False),
        lambda saved: saved["sampler"].update(draws=10**9),
        lambda saved: saved["sampler"].update(draws=26),
        lambda saved: saved["sampler"].update(acceptance=2),
    ],
)
def test_a_damaged_posterior_is_refused(tmp_path, damage):
    members = members_of(SAVED)
    document = json.loads(members["project.json"])
    damage(document["posterior"])
    write_members(tmp_path / "p.nnp", members | {"project.json": json.dumps(document).encode()})
    with pytest.raises(Refusal, match="damaged"):
        open_project(tmp_path / "p.nnp")
