"""The model as an ONNX file, in the narrowest precision that gives the app's answers on its own examples."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from onnx import ModelProto, helper
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

from playground.arrays import Array, Indices, Mask
from playground.data.input_rows import InputRows, column_blocks
from playground.files.models.description import Model
from playground.files.models.onnx_graph import Precision, onnx_graph
from playground.files.models.summary import SUMMARY_KEY, summary_of
from playground.messages import Refusal, mark
from playground.project import Project
from playground.topics.density.conditional import Density, density_at

# In the order in which they are tried, each with what its user must be told.
PRECISIONS: dict[Precision, tuple[str, ...]] = {
    Precision("float32", "float32"): (),
    Precision("float32", "float64"): (
        mark(
            "This file takes float32 but computes and answers in float64, since float32 is too coarse here."
        ),
    ),
    Precision("float64", "float64"): (
        mark("This file takes and gives float64, since float32 is too coarse for these inputs."),
    ),
}
ON_A_THRESHOLD = mark(
    "For some examples a step unit is exactly at its threshold. "
    "There rounding decides, and the file may answer otherwise than the app."
)
# The error allowed in a probability. For a target it is a share of the standard deviation,
# so that a large offset cannot hide an error.
TOLERANCE = 1e-4
MOST_ROWS, FEWEST_ROWS = 2_000, 64
_MOST_MULTIPLICATIONS = 500_000_000
_ROWS_PER_PASS = 256
# Two peaks whose ln p differs by less than this are equally high, and either is the mode.
_TIE = 1e-5
# What float64 may lose in a sum, as a share of its largest term.
_ROUNDING = 1e-13


def onnx_file(project: Project, model: Model) -> tuple[bytes, tuple[str, ...]]:
    """The file, and the notes for its user, which are also stored in the file."""
    precision, proto, caveats = _agreeing(project, model)
    notes = (*PRECISIONS[precision], *caveats, *model.notes)
    metadata = {"task": model.task, **model.names, **precision._asdict(), "notes": notes}
    metadata |= {"image": model.image} if model.image else {}
    metadata |= {"time_origins": model.origins} if model.origins else {}
    metadata[SUMMARY_KEY] = summary_of(project)
    helper.set_model_props(proto, {key: json.dumps(value) for key, value in metadata.items()})
    proto.doc_string = " ".join(notes)
    return bytes(proto.SerializeToString()), notes


def _agreeing(project: Project, model: Model) -> tuple[Precision, ModelProto, tuple[str, ...]]:
    """The first precision that agrees on every row, or else on every row that is not on a step's edge."""
    check, failed = _AgreementCheck(project, model), []
    for precision in PRECISIONS:
        try:
            proto = onnx_graph(model, precision)
        except OverflowError:
            continue
        if not (wrong := check.wrong_rows(proto)).any():
            return precision, proto, ()
        failed.append((precision, proto, wrong))
    undecided = check.rows_on_a_threshold()
    for precision, proto, wrong in failed:
        if not (wrong & ~undecided).any():
            return precision, proto, (ON_A_THRESHOLD,)
    raise Refusal(
        "Even in float64, an ONNX file would not give the app’s answers: this network magnifies rounding "
        "errors too much. Standardize the data, or train with smaller weights."
    )


def _patches(maps: Array, kernel_shape: list[int], strides: list[int], **_: Any) -> Array:
    return sliding_window_view(maps, kernel_shape, axis=(2, 3))[:, :, :: strides[0], :: strides[1]]


# The library's own pools loop over every window in Python, which takes minutes on real images.
class MaxPool(OpRun):
    def _run(self, maps: Array, **window: Any) -> tuple[Array]:
        return (_patches(maps, **window).max(axis=(4, 5)),)


class AveragePool(OpRun):
    def _run(self, maps: Array, **window: Any) -> tuple[Array]:
        return (_patches(maps, **window).mean(axis=(4, 5)),)


def _extreme_rows(columns: InputRows) -> Indices:
    """The rows of each column's lowest and highest value. Columns far from 0 for their range come first."""
    ends, values = np.empty((2, columns.shape[1]), np.intp), np.empty((2, columns.shape[1]))
    for place, block in column_blocks(columns):
        ends[:, place] = block.argmin(axis=0), block.argmax(axis=0)
        values[:, place] = np.take_along_axis(block, ends[:, place], axis=0)
    low, high = values
    order = np.argsort((high - low) / np.maximum(np.maximum(-low, high), 1e-300), kind="stable")
    return ends.T[order[(high > low)[order]]].ravel()


def checked_rows(project: Project) -> Indices:
    """All examples, or else the extreme ones and others at even steps."""
    examples = project.dataset.examples
    most = int(np.clip(_MOST_MULTIPLICATIONS // project.network.multiplications, FEWEST_ROWS, MOST_ROWS))
    if len(examples.inputs) <= most:
        return np.arange(len(examples.inputs))
    ends = np.concatenate([_extreme_rows(examples.targets)[: most // 8], _extreme_rows(examples.inputs)])
    extremes = np.array(list(dict.fromkeys(ends.tolist()))[: most * 3 // 4], np.intp)
    return np.union1d(extremes, np.linspace(0, len(examples.inputs) - 1, most - len(extremes), dtype=np.intp))


def _rows_to_check(project: Project) -> Array:
    """Without examples, the file is tried at random points of the inputs' usual range."""
    if project.dataset.has_examples:
        return project.dataset.examples.inputs[checked_rows(project)]
    low, high = project.dataset.bounds.T
    return np.random.default_rng(0).uniform(low, high, (FEWEST_ROWS, len(low)))


class _AgreementCheck:
    def __init__(self, project: Project, model: Model) -> None:
        self._project, self._model, examples = project, model, project.dataset.examples
        self._rows = self._given = _rows_to_check(project)
        if model.fill is not None:  # The file is given the gaps themselves, and must fill them.
            self._given = np.where(self._rows == model.fill, np.nan, self._rows)
        with np.errstate(all="ignore"):
            self._y = project.network_prediction(self._rows)
            self._density = density_at(project, self._rows) if model.mixture else None
            self._unit = np.ones(self._y.shape[1])
            if model.task == "regression":
                targets = examples.targets if project.dataset.has_examples else self._y
                spread = np.where(np.ptp(targets, axis=0) > 0, targets.std(axis=0), 1.0)
                self._unit = np.maximum(spread, self._y.std(axis=0))
        if not (np.isfinite(self._y).all() and np.isfinite(self._unit).all()):
            raise Refusal("The network’s outputs are too large to compute with. Rewind before exporting it.")

    def _parts(self, rows: Array) -> list[Array]:
        """Split the rows to save memory: the evaluator keeps all of a graph's hundreds of results."""
        most = max(_ROWS_PER_PASS // (self._model.mixture.targets if self._model.mixture else 1), 1)
        size = min(most, self._project.network.examples_per_pass)
        return np.split(rows, range(size, len(rows), size))

    def wrong_rows(self, proto: ModelProto) -> Mask:
        evaluator = ReferenceEvaluator(proto, new_ops=[MaxPool, AveragePool])
        kind = helper.tensor_dtype_to_np_dtype(proto.graph.input[0].type.tensor_type.elem_type)
        with np.errstate(all="ignore"):
            parts = [evaluator.run(None, {"x": part.astype(kind)}) for part in self._parts(self._given)]
            found = {
                output.name: np.concatenate(values, dtype=float)
                for output, values in zip(proto.graph.output, zip(*parts, strict=True), strict=True)
            }
            agreements = [_is_close(found["y"], self._y, self._unit)]
            if self._density is not None:
                agreements += self._density_agreements(found, self._density)
        return ~np.all(agreements, axis=0)  # type: ignore[no-any-return]

    def _density_agreements(self, found: dict[str, Array], density: Density) -> Iterator[Mask]:
        unit = self._unit
        yield _is_close(found["mixing"], density.mixing, 1.0)
        # A component that is not in use can be anywhere, and of any width.
        yield _is_close(found["means"], density.means, unit + np.abs(density.means - density.mean[:, None]))
        yield _is_close(found["widths"], density.widths, unit + density.widths)
        yield _is_close(found["spread"], density.spread, unit + density.spread)
        is_as_high = density.log_density(found["mode"]) >= density.log_density(density.mode) - _TIE
        yield _is_close(found["mode"], density.mode, unit) | is_as_high

    def rows_on_a_threshold(self) -> Mask:
        """The rows where a step unit's net input is 0 up to rounding, so the order of its sum decides."""
        return np.concatenate([self._on_a_threshold(rows) for rows in self._parts(self._rows)])

    def _on_a_threshold(self, rows: Array) -> Mask:
        project, network, found = self._project, self._project.network, np.zeros(len(rows), bool)
        nodes = network.forward(project.weights, project.dataset.network_inputs(rows)).nodes
        for stage in self._model.stages:
            if stage.function == "step":
                largest = sum(
                    np.abs(matrix.values).max() * np.abs(nodes[network.activity_node[source]]).max(axis=0)
                    for source, matrix in stage.sources.items()
                )
                if norm := stage.norm:  # It can magnify a rounding error by up to γ/√ε.
                    largest = largest * np.abs(norm.scale.values).max() / np.sqrt(norm.epsilon)
                net_inputs = nodes[network.nonlinearity[stage.number].source]
                found |= (np.abs(net_inputs) <= _ROUNDING * largest).any(axis=0)
        return found


def _is_close(found: Array, expected: Array, unit: Array | float) -> Mask:
    """Whether each row agrees. The last few bits of float64 may differ, since no file can match them."""
    allowed = TOLERANCE * unit + 4 * np.spacing(np.abs(expected))
    return (np.abs(found - expected) <= allowed).reshape(len(found), -1).all(axis=1)  # type: ignore[no-any-return]
