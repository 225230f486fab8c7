"""Normalization, dropout and residual sums in ONNX graphs, and what an import tells its user."""

import numpy as np
import onnx
import pytest
from files.importing.test_graphs import imported
from files.test_model_additions import dense
from files.test_model_cases import exported, numbers, table
from import_cases import Graph, predicted
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal

from playground import import_model
from playground.files.importing import notes, read_onnx
from playground.files.project_file import open_project, save_project
from playground.messages import Refusal
from playground.network.layers import Dense
from playground.network.links import SCALE, SHIFT, Link
from playground.topics.imported import project_by, project_of, with_examples, with_logits
from playground.topics.recipe import Recipe
from playground.ui.commands.main import main


def written_out(g, a, epsilon=0.01):
    centered = g("Sub", a, g("ReduceMean", a, axes=[-1]))
    variance = g("ReduceMean", g("Pow", centered, 2.0), axes=[-1])
    return g("Div", centered, g("Sqrt", g("Add", variance, epsilon)))


@pytest.mark.parametrize("is_one_node", [True, False])
def test_a_whole_layer_is_found(tmp_path, is_one_node):
    g, scale, shift = Graph(3), [2.0, -1.0, 0.5], [0.25, 0.0, 1.0]
    a = g.dense("x", 3, 3)
    if is_one_node:
        a = g("LayerNormalization", a, scale, shift, epsilon=0.01)
    else:
        a = g("Add", g("Mul", written_out(g, a), scale), shift)
    g.dense(g("Add", "x", g("Dropout", g("Tanh", a), 0.3)), 3, 2)
    network = imported(g, tmp_path)
    assert network.architecture.hidden == (
        Dense(3, norm="layer", norm_epsilon=0.01, dropout=0.3, residual=1),
    )
    assert (network.architecture.frozen, network.architecture.skips, network.notes) == ((), set(), ())
    for source, values in ((SCALE, scale), (SHIFT, shift)):
        assert [project_of(network).weight(Link(1, unit, source)) for unit in range(3)] == values


def test_the_head_takes_a_last_logistic_and_maxout_takes_normalized_pieces(tmp_path):
    g = Graph(3)
    a = g.normalized(g.dense("x", 3, 4), 4)
    z = g("Max", g("Slice", a, [0], [2], [1]), g("Slice", a, [2], [4], [1]))
    g("Sigmoid", written_out(g, g.dense(z, 2, 3)))
    network = imported(g, tmp_path)
    layers = [(layer.activation, layer.norm) for layer in network.architecture.hidden]
    assert (layers, network.head) == ([("maxout", "batch"), ("identity", "layer")], "logistic")


def test_a_layer_that_is_also_used_without_its_addition_keeps_one_set_of_weights(tmp_path):
    g = Graph(3)
    z = g("Tanh", g.dense("x", 3, 3))
    g.dense(g("Concat", g("Add", z, "x"), z, axis=1), 6, 1)
    network = imported(g, tmp_path)
    assert (len(network.weights), network.notes) == (12 + 7, (notes.FROZEN_SUM,))


def test_a_network_that_is_too_deep_with_its_normalizations_is_folded(tmp_path):
    g = Graph(2)
    a = g.dense("x", 2, 2)  # It is used twice, so its normalization would need a layer of its own.
    z = g("Concat", a, g.normalized(a, 2), axis=1)
    for _ in range(11):
        z = g("Tanh", g.dense(z, 4, 4))
    g.dense(z, 4, 1)
    network = imported(g, tmp_path)
    assert (len(network.architecture.hidden), network.notes) == (12, (notes.FOLDED,))


def test_a_file_that_drops_units_predicts_with_all_of_them(tmp_path):
    g = Graph(2)
    g("MatMul", g("Dropout", g("Relu", g("MatMul", "x", np.eye(2))), 0.25, True), [[1.0], [2.0]])
    network = read_onnx(g.saved(tmp_path))
    assert (network.architecture.hidden[0].dropout, network.notes) == (0.25, (notes.WAS_DROPPING,))
    assert predicted(network, [[1, 3]]).tolist() == [[7]]


@pytest.mark.parametrize(
    ("message", "build"),
    [
        ("no part of a layer normalization", lambda g, a: g("Sub", a, g("ReduceMean", a, axes=[1]))),
        ("parts of a layer", lambda g, a: g("LayerNormalization", g("Reshape", a, [0, 2, 2]), [1.0, 2.0])),
        ("ε of a normalization", lambda g, a: written_out(g, a, 2.0)),
        (
            "no variance can be negative",
            lambda g, a: g("Relu", g("BatchNormalization", a, *-np.ones((4, 4)))),
        ),
    ],
)
def test_what_is_refused(tmp_path, message, build):
    g = Graph(3)
    build(g, g.dense("x", 3, 4))
    with pytest.raises(Refusal, match=message):
        read_onnx(g.saved(tmp_path))


def test_no_convolution_can_follow_a_scale_for_each_position(tmp_path):
    g = Graph(1, 4, 4)
    g.conv(g("LayerNormalization", g.conv("x", 1, 2), g.normal(2, 2, 2), axis=1), 2, 1, kernel=1)
    with pytest.raises(Refusal, match=r"“n1” \(LayerNormalization\) gives each position"):
        read_onnx(g.saved(tmp_path))


def test_an_own_export_without_its_summary_keeps_all_but_dropout(tmp_path):
    project = dense("layer", "tanh")
    model = onnx.load(path := exported(project, tmp_path, "onnx"))
    del model.metadata_props[:]
    onnx.save(model, path)
    hidden = project.experiment.architecture.hidden
    assert read_onnx(path).architecture.hidden == tuple(layer.changed(dropout=0.0) for layer in hidden)


def test_the_running_statistics_outlast_a_table_training_saving_and_rewind(tmp_path):
    g, running = Graph(4), [[0.5, -1, 2, 0], [4, 0.25, 1, 2]]
    a = g("BatchNormalization", g.dense("x", 4, 4), *g.normal(2, 4), *running)
    g.dense(g("Add", g("Relu", a), "x"), 4, 1)
    network, rows = imported(g, tmp_path), g.normal(30, 4)
    bare = project_of(network)
    assert_array_equal(with_logits(bare, True).run.statistics, running)
    save_project(bare, tmp_path / "bare.nnp")
    # The table's pixels stay a plain list, since a residual link adds them to a dense layer.
    columns = (numbers(f"p{n}", column) for n, column in enumerate(rows.T))
    pixels = replace(table(*columns, numbers("t", rows.sum(axis=1), "target")), image=(2, 2))
    project = with_examples(open_project(tmp_path / "bare.nnp"), pixels)
    assert_allclose(project.predict(rows), bare.predict(rows))
    trained = project.train(2)
    assert not np.allclose(trained.run.statistics, running)
    assert_array_equal(with_examples(trained, pixels).run.statistics, trained.run.statistics)
    save_project(with_examples(trained, pixels), tmp_path / "trained.nnp")
    assert_array_equal(open_project(tmp_path / "trained.nnp").rewound().run.statistics, running)
    with pytest.raises(Refusal, match="cannot be an image"):
        project_by(Recipe(image=(2, 2)), network)


def log_softmax_file(folder):
    g = Graph(3)
    g("LogSoftmax", g.dense(g("Tanh", g.dense("x", 3, 4)), 4, 3))
    return g.saved(folder)


def test_python_and_the_command_line_say_that_there_are_no_logarithms(tmp_path, capsys, monkeypatch):
    path, opened = log_softmax_file(tmp_path), []
    with pytest.warns(UserWarning, match="not their logarithms"):
        assert import_model(path).predict([[1, 2, 3]]).sum() == pytest.approx(1)
    assert main(["import", str(path), "--out", str(tmp_path / "model.nnp")]) == 0
    assert capsys.readouterr().err == notes.LOGARITHMS + "\n"
    monkeypatch.setattr("playground.ui.shell.app.run", lambda *arguments: opened.extend(arguments))
    assert main([str(path)]) == 0
    assert opened[-1] == (notes.LOGARITHMS,)
