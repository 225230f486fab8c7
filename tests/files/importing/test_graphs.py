"""Graphs as exporters write them come in exactly, and everything else is refused with its node."""

import numpy as np
import onnx
import pytest
from import_cases import Graph, outline, predicted, runtime_outputs
from links import link
from onnx import TensorProto, helper

from playground.files.importing import agreement, graph_network, limits, read_model, read_onnx
from playground.messages import Refusal
from playground.network.links import Link


def imported(g, folder):
    """The network, once it is seen to agree with onnxruntime, which the import itself never uses."""
    onnxruntime, path = pytest.importorskip("onnxruntime"), g.saved(folder)
    network, rows = read_onnx(path), (2 * g.normal(12, *g.shape)).astype(np.float32)
    expected = runtime_outputs(onnxruntime, path, rows)
    assert np.abs(predicted(network, rows) - expected).max() <= 1e-5 * max(1, np.abs(expected).max())
    return network


def gelu_by_tanh(g, a):
    inner = g("Mul", g("Add", a, g("Mul", g("Mul", a, g("Mul", a, a)), 0.044715)), np.sqrt(2 / np.pi))
    return g("Mul", g("Mul", a, 0.5), g("Add", g("Tanh", inner), 1.0))


def softplus_with_threshold(g, a):
    steep = g("Mul", a, 2.0)
    return g("Where", g("Greater", steep, 20.0), a, g("Div", g("Softplus", steep), 2.0))


ACTIVATIONS = [
    ("gelu", lambda g, a: g("Mul", g("Mul", a, g("Add", g("Erf", g("Div", a, 2**0.5)), 1.0)), 0.5)),
    ("gelu_tanh", gelu_by_tanh),
    ("gelu_logistic", lambda g, a: g("Mul", a, g("Sigmoid", g("Mul", a, 1.702)))),
    ("swish", lambda g, a: g("Mul", g("Sigmoid", a), a)),
    ("swish_learned", lambda g, a: g("Mul", a, g("Sigmoid", g("Mul", a, g.normal(4))))),
    ("leaky_relu", lambda g, a: g("Max", a, g("Mul", a, 0.2))),
    ("leaky_relu", lambda g, a: g("Abs", a)),
    ("prelu", lambda g, a: g("PRelu", a, g.normal(4))),
    ("elu", lambda g, a: g("Where", g("Greater", a, 0.0), a, g("Sub", g("Exp", a), 1.0))),
    ("elu", lambda g, a: g("Selu", a)),
    ("elu", lambda g, a: g("Celu", a, alpha=0.5)),
    ("softplus", lambda g, a: g("Log", g("Add", g("Exp", a), 1.0))),
    ("softplus", lambda g, a: g("Div", g("Softplus", g("Mul", a, 3.0)), 3.0)),
    ("softplus", softplus_with_threshold),
    ("logistic", lambda g, a: g("Reciprocal", g("Add", g("Exp", g("Neg", a)), 1.0))),
    ("hard_logistic", lambda g, a: g("HardSigmoid", a, alpha=1 / 6)),
    ("hard_logistic", lambda g, a: g("Clip", a, 0.0, 6.0)),
    ("hard_tanh", lambda g, a: g("Max", g("Min", a, 1.0), -1.0)),
    ("relu", lambda g, a: g("Clip", a, 0.0)),
    ("relu", lambda g, a: g("Clip", a, "", 0.3)),
    ("tanh", lambda g, a: g("Mul", g("Tanh", g("Mul", a, 2 / 3)), 1.7159)),
    ("step", lambda g, a: g("Cast", g("Greater", a, 0.0), to=TensorProto.FLOAT)),
    ("identity", lambda g, a: g("Dropout", g("Identity", a))),
    ("maxout", lambda g, a: g("Max", a, g.dense("x", 3, 4))),
]


@pytest.mark.parametrize(("name", "function"), ACTIVATIONS)
def test_an_activation_is_found_however_it_is_written(tmp_path, name, function):
    g = Graph(3)
    g.dense(function(g, g.dense("x", 3, 4)), 4, 2)
    assert outline(imported(g, tmp_path)) == [name]


def test_the_weights_are_the_sources_own_and_a_missing_bias_stays_missing(tmp_path):
    g, first, bias, second = Graph(2), np.arange(6.0).reshape(2, 3), np.zeros(3), np.ones((3, 1))
    g("MatMul", g("Tanh", g("Add", bias, g("MatMul", "x", first))), second)
    network = imported(g, tmp_path)
    assert network.weights.tolist() == [*first.T.flat, *bias, *second.flat]
    assert (network.architecture.output_bias, network.head, network.may_be_logits) == (False, "linear", True)


def test_gemm_with_all_its_settings(tmp_path):
    g = Graph(3)
    columns = g("Gemm", g.normal(3, 4), "x", g.normal(4, 1), transA=1, transB=1, alpha=0.5, beta=2.0)
    g("Softmax", g("Gemm", g("Relu", columns), g.normal(4, 3), 0.5, transA=1))
    network = imported(g, tmp_path)
    assert (outline(network), network.head, network.may_be_logits) == (["relu"], "softmax", False)


def test_scaling_stays_outside_the_weights(tmp_path):
    g = Graph(2)
    scaled = g("Div", g("Sub", g("Mul", "x", 0.5), [1.0, 2.0]), [4.0, 8.0])
    g("Add", g("Mul", g("Gemm", scaled, [[3.0], [5.0]], [7.0]), 10.0), 100.0)
    network = imported(g, tmp_path)
    assert network.weights.tolist() == [3, 5, 7]
    assert (network.input_scaling.shift.tolist(), network.input_scaling.scale.tolist()) == ([2, 4], [8, 16])
    assert (network.target_scaling.shift.tolist(), network.target_scaling.scale.tolist()) == ([100], [10])
    assert not network.may_be_logits


def test_a_residual_becomes_frozen_links_and_a_concatenation_skip_links(tmp_path):
    g = Graph(3)
    first = g("Tanh", g.dense("x", 3, 2))
    second = g("Relu", g("Add", g.dense(g("Tanh", g.dense(first, 2, 4)), 4, 2), first))
    g("Sigmoid", g.dense(g("Concat", "x", second, axis=1), 5, 1))
    network = imported(g, tmp_path)
    assert dict(network.architecture.frozen) == {Link(3, 0, 1, 0): 1, Link(3, 1, 1, 1): 1}
    assert {Link(4, 0, 0, unit) for unit in range(3)} < network.architecture.skips
    assert (network.head, len(network.weights)) == ("logistic", 8 + 12 + 10 + 6)


def test_branches_side_by_side_and_an_output_that_is_squashed(tmp_path):
    g = Graph(3)
    shared = g.dense("x", 3, 2)
    both = g("Concat", g("Add", shared, g("Relu", shared)), g("Tanh", g.dense("x", 3, 4)), axis=-1)
    g("Tanh", g.dense(both, 6, 2))
    assert len(imported(g, tmp_path).weights) == 8 + 16 + 14


def shape_arithmetic(g, maps):
    count = g("Unsqueeze", g("Gather", g("Shape", maps), 0), [0])
    return g("Reshape", maps, g("Concat", count, [-1], axis=0))


def pool(g, x, kind="MaxPool", **attributes):
    return g(kind, x, kernel_shape=[2, 2], strides=[2, 2], **attributes)


C, A, M = "convolution", "average", "maximum"
# The layers, the numbers that reach the dense layer, and the graph. The image is 8 × 8.
MAPS = [
    ([C], 128, lambda g: g("Relu", g.conv("x", 1, 2, auto_pad="SAME_UPPER"))),
    ([C], 32, lambda g: g.conv("x", 1, 2, auto_pad="SAME_LOWER", strides=[2, 2])),
    ([C], 128, lambda g: g.conv(g("Pad", g("Sub", "x", 0.5), [0, 0, 1, 1] * 2), 1, 2)),
    ([C, M], 18, lambda g: g("Relu", pool(g, g.conv("x", 1, 2, auto_pad="VALID"), ceil_mode=1))),
    ([C, A, C], 18, lambda g: g("Tanh", pool(g, g.conv("x", 1, 2), "AveragePool", count_include_pad=1))),
    ([C, M, C], 18, lambda g: g("Abs", pool(g, g.conv("x", 1, 2)))),
    ([C], 72, lambda g: g("PRelu", g.normalized(g.conv("x", 1, 2), 2), g.normal(2, 1, 1))),
    ([C, C], 48, lambda g: g.conv(g.normalized(g("Relu", g.conv("x", 1, 2)), 2), 2, 3)),
    ([C, C, C], 108, lambda g: g.conv(g.normalized(g("Relu", g.conv("x", 1, 2)), 2), 2, 3, pads=[1] * 4)),
    ([C, C, M], 18, lambda g: pool(g, g("Mul", g("Relu", g.conv("x", 1, 2)), [[[-1.0]], [[2.0]]]))),
    ([C, A], 2, lambda g: g("GlobalAveragePool", g("Relu", g.conv("x", 1, 2)))),
    ([C, M], 2, lambda g: g("ReduceMax", g.conv("x", 1, 2), axes=[-1, -2], keepdims=0)),
    ([C], 72, lambda g: g("Transpose", g("Tanh", g.conv("x", 1, 2)), perm=[0, 2, 3, 1])),
]


@pytest.mark.parametrize(("layers", "size", "maps"), MAPS)
def test_maps_with_their_kinds_of_padding(tmp_path, layers, size, maps):
    g = Graph(1, 8, 8)
    g.dense(shape_arithmetic(g, maps(g)), size, 3)
    network = imported(g, tmp_path)
    assert (outline(network), network.architecture.image) == (layers, (8, 8))


def test_channels_last_and_a_fixed_batch(tmp_path):
    g = Graph(5, 6, 1, batch=3)
    maps = g.conv(g("Transpose", g("Div", "x", 255.0), perm=[0, 3, 1, 2]), 1, 2)
    g.dense(g("Reshape", maps, [3, -1]), 24, 2)
    network = imported(g, tmp_path)
    assert network.architecture.image == (5, 6)
    assert network.input_scaling.scale == pytest.approx(255)


@pytest.mark.parametrize("opset", [7, 9, 13, 15])
def test_batch_normalization_in_each_of_its_versions(tmp_path, opset):
    g = Graph(3, opset=opset)
    g.dense(g("Relu", g.normalized(g.dense("x", 3, 4), 4)), 4, 2)
    assert outline(imported(g, tmp_path)) == ["relu"]


def test_an_opset_with_the_old_broadcasting(tmp_path):
    g = Graph(2, opset=6, batch=1)
    g("Clip", g("Add", g("MatMul", "x", [[1.0], [2.0]]), [0.5], broadcast=1), min=0.0)
    assert predicted(read_onnx(g.saved(tmp_path)), [[1, 2], [-1, -2]]).tolist() == [[5.5], [0]]


REFUSED = [
    (r"no layer for the node “n0” \(Sin\)", lambda g: g("Sin", "x")),
    (r"“n1” \(Mul\) ends a function", lambda g: g("Mul", "x", g("HardSigmoid", "x"))),
    (r"“n2” \(Mul\) ends a function", lambda g: g("Mul", "x", g("Tanh", g("Softplus", "x")))),
    (r"“n2” \(Mul\) does", lambda g: g("Mul", g.conv("x", 1, 2), g.conv("x", 1, 2))),
    (r"padding of the node “n0” \(MaxPool", lambda g: pool(g, "x", pads=[1] * 4)),
    (r"padding of the node “n1” \(MaxPool", lambda g: pool(g, g.conv("x", 1, 1, 2), ceil_mode=1)),
    (r"padding of the node “n0” \(Conv", lambda g: g.conv("x", 1, 2, 2, auto_pad="SAME_UPPER")),
    (r"“n0” \(Pad\)", lambda g: g("Pad", "x", [0, 0, 1, 1] * 2, mode="reflect")),
    (r"“n0” \(Conv\) needs a square", lambda g: g.conv("x", 1, 2, dilations=[2, 2])),
    (r"“n1” \(Conv\), each map", lambda g: g.conv(g.conv("x", 1, 2), 1, 2, group=2)),
    (r"“n1” \(Conv\) takes an image of 4", lambda g: g.conv(g("Reshape", "x", [0, 4, 4, 4]), 4, 2)),
    (r"“n2” \(Conv\) must take", lambda g: g.conv(g("Sub", "x", g.conv("x", 1, 1, 1)), 1, 2)),
    ("second branch", lambda g: g("Concat", g.conv("x", 1, 2), g.conv("x", 1, 2), axis=1)),
    (r"“n0” \(Softmax\) must span", lambda g: g("Softmax", "x")),
    (r"“n1” \(Softmax\) must be the", lambda g: g.dense(g("Softmax", g("Flatten", "x")), 64, 2)),
    ("training mode", lambda g: g("BatchNormalization", "x", *np.ones((4, 1)), training_mode=1)),
    (r"“n0” \(Cast\)", lambda g: g("Cast", "x", to=TensorProto.INT64)),
    (r"node “n0” \(Reshape\) do not fit", lambda g: g("Reshape", "x", [1, 7])),
    ("does not depend", lambda g: g("Identity", [1.0])),
    ("not finite", lambda g: g("MatMul", g("Flatten", "x"), np.full((64, 1), np.nan))),
    ("512 units", lambda g: g.dense(g("Relu", g.dense(g("Flatten", "x"), 64, 513)), 513, 1)),
    ("12 hidden layers", lambda g: [g.conv(f"n{n - 1}" if n else "x", 1, 1, 1) for n in range(60)]),
    ("would hold 1,000,000,000,000", lambda g: g("ConstantOfShape", [10**6, 10**6])),
    ("would hold", lambda g: g("Expand", "x", [10**9, 1, 1, 1])),
    ("would hold", lambda g: g("Pad", "x", [0, 0, 10**6, 10**6] * 2)),
    ("would hold", lambda g: g("Range", 0, 10**12, 1)),
    ("would hold", lambda g: g("Add", np.zeros((2000, 1)), np.zeros(2000))),
    ("would hold", lambda g: g("MatMul", np.zeros((2000, 1)), np.zeros((1, 2000)))),
    ("in all", lambda g: g("Sum", *(g("Expand", 0.0, [10**6]) for _ in range(21)))),
    ("16 branches", lambda g: g("Sum", *(g.conv("x", 1, 1) for _ in range(17)))),
    ("5,001 nodes", lambda g: [g("Relu", "x") for _ in range(5001)]),
]


@pytest.mark.parametrize(("message", "build"), REFUSED)
def test_what_cannot_be_expressed_is_refused(tmp_path, message, build):
    build(g := Graph(1, 8, 8))
    with pytest.raises(Refusal, match=message):
        read_onnx(g.saved(tmp_path))


def test_a_network_that_differs_from_its_source_is_refused(tmp_path, monkeypatch):
    g, assembled = Graph(3), graph_network.assembled
    g.dense(g("Tanh", g.dense("x", 3, 4)), 4, 2)

    def slightly_wrong(*arguments):
        right = assembled(*arguments)
        return right._replace(weights=right.weights * (1 + 10 * agreement.TOLERANCE))

    monkeypatch.setattr(graph_network, "assembled", slightly_wrong)
    with pytest.raises(Refusal, match="would differ"):
        read_onnx(g.saved(tmp_path))


def test_a_graph_that_mixes_its_examples_is_refused(tmp_path):
    g = Graph(3)
    g.dense(g("Reshape", g("Transpose", "x"), [-1, 3]), 3, 2)
    with pytest.raises(Refusal, match="would differ"):
        read_onnx(g.saved(tmp_path))


def test_an_open_size_can_be_given(tmp_path):
    g = Graph("width")
    g.dense("x", 3, 2)
    with pytest.raises(Refusal, match="size of an example open"):
        read_onnx(g.saved(tmp_path))
    assert read_model(g.saved(tmp_path), input_shape=(3,)).architecture.inputs == 3


@pytest.mark.parametrize("location", ["weights.bin", "../weights.bin", "link.bin", "absolute", "missing.bin"])
def test_external_data_come_only_from_beside_the_file(tmp_path, location):
    g, folder = Graph(2), tmp_path / "model"
    g("MatMul", "x", [[3.0], [4.0]])
    folder.mkdir()
    (tensor,) = g.constants
    for each in (tmp_path, folder):
        (each / "weights.bin").write_bytes(tensor.raw_data)
    if location == "link.bin":
        link(folder / "link.bin", tmp_path / "weights.bin")
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=location.replace("absolute", str(folder / "weights.bin")))
    (path := folder / "model.onnx").write_bytes(g.model().SerializeToString())
    if location == "weights.bin":
        assert read_onnx(path).weights.tolist() == [3, 4]
    else:
        with pytest.raises(Refusal, match="own folder"):
            read_onnx(path)


def test_files_that_are_no_small_graph_network(tmp_path):
    for name, message in [("a.pt", "torch.onnx.export"), ("a.joblib", "to_onnx"), ("a.onnx", "not an ONNX")]:
        (tmp_path / name).write_bytes(b"\x80\x04 no model")
        with pytest.raises(Refusal, match=message):
            read_model(tmp_path / name)
    with (tmp_path / "large.onnx").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    for model, message in [
        (tmp_path / "large.onnx", "32 MB"),
        (tmp_path / "b.onnx", "no model"),
        ({}, "dict"),
    ]:
        with pytest.raises(Refusal, match=message):
            read_model(model)


def test_two_inputs_or_outputs_are_refused(tmp_path):
    g = Graph(2)
    g("Relu", g.dense("x", 2, 2))
    for side, message in (("input", "takes 2"), ("output", "several: n1, n0")):
        model = g.model()
        getattr(model.graph, side).append(helper.make_tensor_value_info("n0", TensorProto.FLOAT, [1, 2]))
        onnx.save(model, tmp_path / "two.onnx")
        with pytest.raises(Refusal, match=message):
            read_onnx(tmp_path / "two.onnx")
