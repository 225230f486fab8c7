"""An imported model predicts what its source does, with a table or without one."""

import json
from dataclasses import replace

import numpy as np
import pytest
from files.test_project_file import SAVED
from imported_cases import csv_of, imported, small, table_of
from msgspec import structs
from scipy.special import expit, softmax

import playground as pg
from playground.data.dataset import Point
from playground.data.examples import Variable
from playground.data.scaling import Scaling
from playground.files import models, project_file
from playground.files.predictions import predict_table
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.topics.backprop.chosen_example import example_of
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.walk import trace_example, walk_to
from playground.topics.imported import project_of, with_examples, with_logits
from playground.ui.commands.main import main

ROWS = np.random.default_rng(0).normal(size=(30, 3)).round(3)
COLUMNS = dict(zip("abc", ROWS.T, strict=True))
SCALING = Scaling(np.array([1.0, -2.0, 0.5]), np.array([2.0, 0.5, 3.0]))


def sums(network, rows):
    """The output layer's net inputs of a `small` network, worked out without the engine."""
    first, biases, second, last = np.split(
        network.weights, np.cumsum([12, 4, 4 * network.architecture.outputs])
    )
    rows = network.input_scaling.apply(rows) if network.input_scaling else rows
    return np.tanh(rows @ first.reshape(4, 3).T + biases) @ second.reshape(-1, 4).T + last


def test_the_models_own_scaling_outlasts_a_table_training_edits_and_saving(tmp_path):
    network = small(3, 1, input_scaling=SCALING, target_scaling=Scaling(np.array([10.0]), np.array([4.0])))
    expected, bare = 10 + 4 * sums(network, ROWS), project_of(network)
    project = with_examples(bare, table_of(**COLUMNS, t=ROWS.sum(axis=1)))
    trained = project.train(3)
    resplit = trained.with_data(structs.replace(project.experiment.data, validation=0.5, seed=7))
    assert trained.run.history.kept[-1].training_error < project.run.history.kept[0].training_error
    for each in (bare, project, trained.rewound(), resplit.rewound()):
        project_file.save_project(each, tmp_path / "a.nnp")
        np.testing.assert_allclose(project_file.open_project(tmp_path / "a.nnp").predict(ROWS), expected)
    with pytest.raises(Refusal, match="keeps the scaling"):
        project.with_data(structs.replace(project.experiment.data, standardize=False))


def test_constant_and_counting_columns_stay_inputs_unless_the_model_has_no_room_for_them():
    bare, rows = project_of(small(3, 1)), np.column_stack([np.arange(30), np.zeros(30), ROWS[:, 0]])
    columns = {"id": range(30), "blank": rows[:, 1], "a": rows[:, 2]}
    project = with_examples(bare, table_of(**columns, t=ROWS[:, 1]), validation=0)
    np.testing.assert_allclose(project.predict_part("training"), bare.predict(rows))
    wider = with_examples(bare, table_of(**columns, b=ROWS[:, 2], t=ROWS[:, 1]))
    assert wider.dataset.input_names == ("blank", "a", "b")


def test_named_inputs_are_found_in_any_order():
    bare = project_of(small(3, 1, input_names=("a", "b", "c")))
    table = table_of(c=ROWS[:, 2], t=ROWS[:, 0], other=ROWS[:, 1], a=ROWS[:, 0], b=ROWS[:, 1])
    np.testing.assert_allclose(with_examples(bare, table, 0).predict_part("training"), bare.predict(ROWS))
    with pytest.raises(Refusal, match="“b” is input 1 of the table, but input 2 of the model"):
        with_examples(bare, table_of(b=ROWS[:, 1], x=ROWS[:, 0], c=ROWS[:, 2], t=ROWS[:, 0]))


@pytest.mark.parametrize(
    ("outputs", "names", "labels", "numbers"),
    [
        (10, (), [9, 2, 7], [9, 2, 7]),
        (10, (), [4, 4, 4], [4, 4, 4]),
        (2, (), [1, 0, 1], [1, 0, 1]),
        (3, (), [3, 1, 2], [2, 0, 1]),
        (3, (), ["b", "a", "C"], [2, 1, 0]),
        (3, ("dog", "cat", "ant"), ["ant", "dog", "dog"], [2, 0, 0]),
        (3, ("dog", "cat", "ant"), [2, 0, 0], [2, 0, 0]),
        (3, ("1.0", "2.0", "5.0"), [1, 2, 2], [0, 1, 1]),
    ],
)
def test_classes_keep_the_numbers_that_the_model_gave_them(outputs, names, labels, numbers):
    network = small(3, outputs, "softmax" if names else "linear", class_names=names, may_be_logits=True)
    project = with_examples(project_of(network), table_of(**COLUMNS, t=labels * 10))
    assert project.dataset.examples.targets.argmax(axis=1).tolist() == numbers * 10
    np.testing.assert_allclose(project.predict(ROWS), softmax(sums(network, ROWS), axis=1))
    reopened = project_file.project_from(project_file.project_bytes(project.train(1)), SAVED)
    assert np.array_equal(reopened.dataset.examples.targets, project.dataset.examples.targets)


def test_one_bare_output_is_a_logit_for_two_classes_and_a_number_otherwise():
    bare = project_of(network := small(3, 1, may_be_logits=True))
    binary = with_examples(bare, table_of(**COLUMNS, t=["no", "yes"] * 15))
    np.testing.assert_allclose(binary.predict(ROWS), expit(sums(network, ROWS)))
    counted = with_examples(bare, table_of(**COLUMNS, t=[0, 1, 2] * 10))
    np.testing.assert_allclose(counted.predict(ROWS), sums(network, ROWS))


def test_categories_keep_their_indicators_when_the_table_lacks_one():
    bare = project_of(small(3, 1, variables=(Variable("color", ("red", "green", "blue")),)))
    project = with_examples(bare, table_of(color=["blue", "red"] * 15, t=ROWS[:, 0]), 0)
    np.testing.assert_allclose(project.predict_part("training")[:2], bare.predict([[0, 0, 1], [1, 0, 0]]))


@pytest.mark.parametrize(
    ("network", "labels", "words"),
    [
        (small(5, 1), ROWS[:, 0], "takes 5 inputs, but “table.csv” has 3 columns"),
        (small(3, 2), ROWS[:, 0], "need 2 of the columns as targets, and the table has 1"),
        (small(3, 3, "softmax"), ["a", "b"] * 15, "3 classes, and column “t” has 2 different"),
        (small(3, 3, "softmax"), [0, 1, 2, 3, 4] * 6, "3 classes, and column “t” has 5 different"),
        (small(3, 2, "softmax", class_names=("1", "2")), [0, 1] * 15, "label “0”, which is none"),
    ],
)
def test_a_table_that_does_not_fit_is_refused_with_the_counts(network, labels, words):
    with pytest.raises(Refusal, match=words):
        with_examples(project_of(network), table_of(**COLUMNS, t=labels))


def test_without_a_table_inputs_go_by_position_and_no_column_is_guessed_away(tmp_path):
    project, path = project_of(network := small(3, 1)), tmp_path / "rows.csv"
    path.write_text(csv_of(x3=ROWS[:, 0], x2=ROWS[:, 1], x1=ROWS[:, 2]))
    np.testing.assert_allclose(predict_table(project, path).columns[0][1], sums(network, ROWS)[:, 0])
    path.write_text(csv_of(label=ROWS[:, 0], **COLUMNS))
    with pytest.raises(Refusal, match=r"takes 3 inputs, but “rows\.csv” has 4 columns"):
        predict_table(project, path)


@pytest.mark.parametrize(
    "change",
    [{"input_scale": (1.0, 0.0, 1.0)}, {"input_shift": (0.0,)}, {"class_names": ("a",)}, {"image": (2, 2)}],
)
def test_a_file_with_impossible_ends_is_damaged(change):
    project = project_of(small(3, 2, "softmax", input_scaling=SCALING))
    data = structs.replace(
        project.experiment.data, model=structs.replace(project.experiment.data.model, **change)
    )
    damaged = replace(project, experiment=structs.replace(project.experiment, data=data))
    with pytest.raises(Refusal, match="damaged"):
        project_file.project_from(project_file.project_bytes(damaged), SAVED)


def test_a_mixture_density_is_stepped_without_examples():
    project = project_of(small(3, 9, "mixture"))
    walk = walk_to(*trace_example(project, Point((1.0, 2.0, 3.0), (0.5,))), "layer", Stop(Phase.GRADIENT, 1))
    assert walk.row is None
    assert walk.components is not None
    assert np.abs(walk.trace.gradient).max() > 0


def test_an_example_gets_a_class_once_the_outputs_are_class_scores():
    project = with_logits(project_of(small(3, 3, may_be_logits=True)), True)
    inputs, targets, _ = example_of(project, Point((1.0, 2.0, 3.0), (0.0, 0.0, 0.0)))
    assert (inputs.tolist(), targets.tolist()) == ([1, 2, 3], [1, 0, 0])


def test_a_saved_model_without_examples_still_opens():
    project = project_file.open_project(SAVED / "format-4-imported.nnp")
    network = replace(small(3, 2, input_scaling=SCALING), weights=project.weights)
    np.testing.assert_allclose(project.predict(ROWS), softmax(sums(network, ROWS), axis=1))
    assert (project.dataset.has_examples, project.dataset.output_names) == (False, ("cat", "dog"))


@pytest.fixture
def model_file(tmp_path):
    project = project_of(network := small(3, 3, "softmax", input_scaling=SCALING))
    models.write_model(project, tmp_path / "model.onnx")
    return tmp_path / "model.onnx", softmax(sums(network, ROWS), axis=1)


def test_python_imports_with_examples_or_says_that_there_are_none(model_file):
    path, expected = model_file
    bare, project = pg.import_model(path), pg.import_model(path, ROWS, [0, 2] * 15, validation=0.2)
    for each in (bare, project):
        np.testing.assert_allclose(each.predict(ROWS), expected, atol=1e-5)
    assert "no examples" in repr(bare)
    assert "train" not in bare.scores()
    for use in (lambda: bare.train(1), lambda: bare.history, bare.gradient, bare.hessian, bare.surface):
        with pytest.raises(Refusal, match="needs examples"):
            use()
    assert project.train(5, progress=False).history.training[-1] < project.history.training[0]
    with pytest.raises(Refusal, match="leave out hidden"):
        pg.import_model(path, ROWS, [0, 2] * 15, hidden=(3,))


def test_the_command_saves_a_project_with_a_table_or_without(model_file, tmp_path, capsys):
    (path, expected), out, table = model_file, tmp_path / "model.nnp", tmp_path / "table.csv"
    table.write_text(csv_of(t=expected.argmax(axis=1), **COLUMNS))
    assert main(["import", str(path), "--out", str(out)]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == 0
    assert main(["plot", str(out), "eigenvalues", str(tmp_path / "a.png")]) == 1
    assert "needs examples" in capsys.readouterr().err
    assert main(["import", str(path), "--data", str(table), "--target", "t", "--out", str(out)]) == 0
    assert json.loads(capsys.readouterr().out)["validation"]["error_rate"] == 0
    np.testing.assert_allclose(pg.open_project(out).predict(ROWS), expected, atol=1e-5)


@pytest.mark.parametrize("format", models.MODEL_FORMATS)
def test_a_model_without_examples_is_exported(format, tmp_path):
    project = project_of(imported(Architecture(3, outputs=9), "mixture", knee=0.1))
    models.write_model(project, tmp_path / "model", format)
    assert (tmp_path / "model").stat().st_size > 8 * project.weights.size
