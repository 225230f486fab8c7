import copy
import json
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import playground as pg
from playground.api import waiting
from playground.api.keywords import READERS
from playground.api.project import engine_of
from playground.topics.recipe import Recipe
from playground.training import run
from playground.ui.commands.main import main
from playground.ui.commands.train import training_parser

PENGUINS = Path(__file__).parents[2] / "assets" / "data" / "penguins.csv"
X = np.random.default_rng(0).normal(size=(30, 2))
Y = np.sin(X[:, 0]) + X[:, 1] + np.random.default_rng(1).normal(0, 0.2, 30)


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    np.savetxt(path, np.column_stack([X, Y]), "%.17g", ",", header="x1,x2,y", comments="")
    return path


def test_every_flag_of_train_is_a_keyword():
    flags = vars(training_parser("train", "").read(["DATA", "--target", "y"])).keys()
    assert flags - {"data", "test", "out", "lang"} == READERS.keys() == {each.name for each in fields(Recipe)}


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--hidden 3,2 --decay 0.01 --seed 4", {"hidden": (3, 2), "decay": 0.01, "seed": 4}),
        ("--early-stopping --rate 0.3 --batch 4", {"early_stopping": True, "rate": 0.3, "batch": 4}),
        ("--evidence --hidden 0", {"evidence": True, "hidden": ()}),
        ("--task mixture --components 2 --raw", {"task": "mixture", "components": 2, "raw": True}),
    ],
)
def test_the_command_line_gives_the_same_bits(table, capsys, flags, options):
    out = table.with_suffix(".nnp")
    assert (
        main(["train", str(table), "--target", "y", "--epochs", "9", "--out", str(out), *flags.split()]) == 0
    )
    printed, saved = json.loads(capsys.readouterr().out), pg.open_project(out)
    for project in (
        pg.new_project(X, Y, validation=0.3, **options).train(9),
        pg.new_project(table, target="y", validation=0.3, epochs=9, **options),
    ):
        np.testing.assert_array_equal(project.weights, saved.weights)
        assert project.scores().items() <= printed.items()


def test_the_caller_s_threads_change_no_bit():
    def weights(threads):
        with threadpool_limits(threads):
            return pg.new_project(X, Y, hidden=(128, 128), optimizer="lbfgs", epochs=3).weights

    np.testing.assert_array_equal(weights(1), weights(2))


def test_it_is_untrained_and_holds_out_rows_only_when_asked():
    project = pg.new_project(X.tolist(), Y.tolist())
    assert (project.epoch, len(project.examples()[0]), project.history.validation) == (0, 30, None)
    history = pg.new_project(X, Y, early_stopping=True, epochs=4).history
    assert history.epochs.tolist() == [0, 1, 2, 3, 4]
    assert history.training.shape == history.validation.shape == (5,)


def test_every_column_of_an_array_is_an_input():
    inputs = np.column_stack([np.arange(30), np.ones(30), np.where(Y > 0, 1, np.nan), X])
    project = pg.new_project(inputs, Y)
    assert project.input_names == ("x1", "x2", "x3", "x4", "x5")
    assert np.isfinite(project.predict(inputs)).all()


def test_one_input_images_words_and_a_test_pair():
    assert pg.new_project(X[:, 0], Y).predict(X[:4, 0]).shape == (4, 1)
    images = np.random.default_rng(0).random((12, 8, 8))
    project = pg.new_project(images, np.arange(12) % 3, image=(8, 8))
    assert project.layers[0].weights.ndim == 4
    np.testing.assert_array_equal(project.predict(images), project.predict(images.reshape(12, 64)))
    assert project.trace(images[0], 2).targets.tolist() == [0, 0, 1]
    rows = [[number, "ab"[n % 2]] for n, number in enumerate(X[:, 0])]
    project = pg.new_project(rows, Y > 0, test=(rows[:5], Y[:5] > 0))
    assert (project.input_names, project.class_names) == (("x1", "x2 = a", "x2 = b"), ("False", "True"))
    np.testing.assert_array_equal(project.predict(rows[:1]), project.predict([[X[0, 0], 1, 0]]))
    np.testing.assert_array_equal(project.examples("test")[0], project.examples()[0][:5])


def test_one_of_k_targets_are_classes_if_the_task_says_so():
    targets = np.eye(3)[np.arange(30) % 3]
    assert pg.new_project(X, targets).scores()["task"] == "multilabel"
    project = pg.new_project(X, targets, task="multiclass", test=[X[:4], targets[:4]])
    assert project.scores()["task"] == "multiclass"
    np.testing.assert_array_equal(project.examples("test")[1], targets[:4])


def test_a_dataframe_is_read_as_its_file_is(pd, tmp_path):
    frame = pd.DataFrame(
        {
            "id": range(30),
            "size": np.where(np.arange(30) == 3, np.nan, X[:, 0]),
            "count": pd.array([None, *range(29)], "Int64"),
            "color": pd.Categorical(["red", "green", None] * 10),
            "sold": Y > 0,
            "day": pd.Series(pd.date_range("2024-01-30", periods=30, freq="36h")).where(Y < 1),
            "kind": ["a", "b", "c", "c", "b"] * 6,
        }
    )
    frame.to_csv(tmp_path / "frame.csv", index=False)
    with pytest.warns(UserWarning, match=r"id \(row numbers\)"):
        from_file, named, apart = (
            pg.new_project(tmp_path / "frame.csv", target="kind", epochs=2),
            pg.new_project(frame, target="kind", epochs=2),
            pg.new_project(frame.drop(columns="kind"), frame["kind"], epochs=2),
        )
    assert named.scores() == from_file.scores() == apart.scores()
    assert {"color = ?", "sold = True", "day"} <= set(named.input_names)
    pg.save_project(named, tmp_path / "frame.nnp")
    opened, shuffled = pg.open_project(tmp_path / "frame.nnp"), frame[frame.columns[:0:-1]]
    np.testing.assert_allclose(opened.predict(shuffled), engine_of(named).predict_part("training"), 1e-12)
    np.testing.assert_allclose(opened.trace(frame.iloc[3], "c").activities[-1], opened.predict(frame)[3])
    with pytest.warns(UserWarning, match="count as missing: blue"):
        opened.predict(frame.assign(color="blue"))
    with pytest.raises(pg.Refusal, match="no column “size”"):
        opened.predict(frame.drop(columns="size"))
    with pytest.raises(pg.Refusal, match="also a column of X"):
        pg.new_project(frame, frame["kind"])


def test_numbers_that_pandas_holds_as_categories_stay_categories(pd):
    frame = pd.DataFrame({"x": X[:, 0], "wait": pd.to_timedelta(range(30), "h"), "zone": [10, 20, 40] * 10})
    project = pg.new_project(frame.astype({"zone": "category"}), pd.Series(Y))
    assert project.input_names == ("x", "wait", "zone = 10", "zone = 20", "zone = 40")
    np.testing.assert_array_equal(project.predict(frame[12:13]), project.predict([[X[12, 0], 0.5, 1, 0, 0]]))


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        ((X, Y[1:]), {}, "X has 30 rows, but y has 29"),
        ((X[:0], Y[:0]), {}, r"shape \(0, 2\)"),
        ((X.reshape(5, 3, 4), Y[:5]), {}, "give image="),
        (([[1, 2], [3]], [0, 1]), {}, "same length"),
        ((X * 1j, Y), {}, "real numbers"),
        ((X, np.where(np.arange(30) == 7, np.nan, Y)), {}, r"missing \(NaN\) in 1 row, first in row 7"),
        ((X, ["a", None, "b"] * 10), {}, "missing"),
        ((np.where(X[4, 1] == X, np.inf, X), Y), {}, "“x2” is infinite in row 4"),
        ((X,), {}, "Give the targets"),
        ((PENGUINS, "species"), {}, "write target="),
        ((PENGUINS,), {"target": "specie"}, "no column “specie”.*See header"),
        ((X, Y), {"hiden": 3}, "Did you mean “hidden”"),
        ((X, Y), {"learning_rate": 3}, "Did you mean “rate”"),
        ((X, Y), {"activation": "ReLU"}, "Did you mean “relu”"),
        ((X, Y), {"hidden": "8,8"}, "sizes of the layers"),
        ((X, Y), {"epochs": 2.5}, "whole number"),
        ((X, Y), {"rate": "0.1"}, "finite number"),
        ((X, Y), {"raw": "no"}, "True or False"),
        ((X, Y), {"components": 2}, '^components goes with task="mixture"'),
        ((X, Y), {"early_stopping": True, "validation": 0}, "raise validation"),
        ((X, Y), {"early_stopping": True, "evidence": True}, "go with early_stopping"),
        ((X, Y), {"ignore": "x1", "use": [1]}, "both ignore and use"),
        ((X, Y), {"sheet": "one"}, "no file"),
        ((X, Y), {"test": 0.2}, "use validation"),
    ],
)
def test_a_refusal_gives_the_cause(data, options, words):
    with pytest.raises(pg.Refusal, match=words):
        pg.new_project(*data, **options)


def test_nothing_can_write_to_a_project():
    inputs, targets = X.copy(), Y.copy()
    project = pg.new_project(inputs, targets, validation=0.3, decay=0.1)
    inputs[:], targets[:] = 0, 0
    project, expected = project.train(2), pg.new_project(X, Y, validation=0.3, decay=0.1, epochs=2)
    np.testing.assert_array_equal(copy.deepcopy(project).train(1).weights, expected.train(1).weights)
    trace, posterior = project.trace(X[0], Y[0]), project.with_posterior().posterior
    held = [project.weights, project.layers[0].biases, project.history.validation, *project.examples()]
    for array in [*held, *trace.deltas, trace.gradient, posterior.mean, project.surface(points=2).origin]:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    shown = [project, engine_of(project), project.history, project.layers, trace, posterior]
    assert max(len(repr(each)) for each in shown) < 250


def test_only_long_work_shows_progress(capsys, monkeypatch):
    project = pg.new_project(X, Y, epochs=3)
    monkeypatch.setattr(waiting, "QUIET_SECONDS", 0)
    project.train(3, progress=False)
    assert capsys.readouterr() == ("", "")
    project.train(4)
    out, err = capsys.readouterr()
    assert (out, "Training:  25%" in err, "\n" in err) == ("", True, False)


def test_ctrl_c_leaves_the_project_usable_and_keeps_the_epochs_so_far(monkeypatch):
    project, after_epoch = pg.new_project(X, Y), run.after_epoch

    def interrupted(present, *others):
        if present.epoch == 3:
            raise KeyboardInterrupt
        return after_epoch(present, *others)

    with monkeypatch.context() as patch:
        patch.setattr(run, "after_epoch", interrupted)
        with pytest.raises(KeyboardInterrupt) as caught:
            project.train(100)
    np.testing.assert_array_equal(caught.value.project.train(2).weights, project.train(5).weights)


def test_divergence_is_a_warning():
    with pytest.warns(UserWarning, match="diverged"):
        assert pg.new_project(X, Y, optimizer="sgd", rate=1e4, epochs=50).stopped == "diverged"


def test_a_comparison_is_that_of_the_command_line(table, capsys):
    flags = "--target y --epochs 3 --vary hidden=2,3-2 --vary early-stopping=no,yes --seeds 2"
    assert main(["compare", str(table), *flags.split()]) == 0
    printed = json.loads(capsys.readouterr().out)["runs"]
    runs = pg.compare(X, Y, vary={"hidden": [2, (3, 2)], "early_stopping": [False, True]}, seeds=2, epochs=3)
    expected = [[seed["validation"]["rmse"] for seed in run["seeds"]] for run in printed]
    assert runs.scores(figure="rmse").tolist() == expected
    assert (runs.settings[2], runs.seeds) == ({"hidden": (3, 2), "early_stopping": False}, (1, 2))
    assert runs.histories[2][1].validation[-1] == runs.scores()[2, 1]
    pg.save_project(runs.project, table.with_suffix(".nnp"))
    assert len(engine_of(pg.open_project(table.with_suffix(".nnp"))).kept_runs) == 4
    scores = pg.compare(X, Y, vary={"rate": [0.1, 1e5]}, optimizer="sgd", epochs=9).scores()
    assert np.isnan(scores).tolist() == [[False], [True]]
    for vary, words in (({"decy": [1]}, "Did you mean"), ({"rate": 1}, "list of"), ({"seed": [1]}, "cannot")):
        with pytest.raises(pg.Refusal, match=words):
            pg.compare(X, Y, vary=vary)


def test_importing_the_package_loads_nothing_and_yet_lists_every_public_name():
    code = "import sys, playground as pg; assert set(pg.__all__) <= set(dir(pg)); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert [name for name in loaded.split() if name.startswith(("playground.", "numpy"))] == []
    assert [getattr(pg, name).__name__ for name in pg.__all__] == pg.__all__


@pytest.mark.slow
def test_importing_and_training_load_no_large_library():
    code = "import sys, playground as pg; pg.new_project([1, 2, 3], [1, 4, 9], epochs=2); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"PySide6", "sklearn", "scipy", "onnx", "pandas", "tqdm"}.isdisjoint(loaded.split())
