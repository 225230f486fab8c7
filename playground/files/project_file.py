"""The .nnp format. docs/projects.md describes it; a change to it needs a new version and a migration."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Annotated, Any
from zipfile import ZipFile

import msgspec
import numpy as np
from msgspec import Meta, Struct, structs

from playground.arrays import Array
from playground.data.dataset import PARTS, Data, Dataset, Sample
from playground.data.tables.table import Table
from playground.experiment import Experiment
from playground.files import saved_posterior, saved_table
from playground.files.archive import (
    damaged,
    finite,
    not_a_project,
    open_archive,
    packed,
    read_member,
    unpacked,
    write_archive,
)
from playground.files.saved_settings import check_settings, without_idle_priors
from playground.messages import Refusal
from playground.network.layers import decode_layer
from playground.network.network import Network
from playground.project import Project
from playground.training import run as runs
from playground.training.history import MOST_RECORDS, Errors, History, Record
from playground.training.optimizers.table import MOST_WEIGHTS_FOR_A_MATRIX, OPTIMIZERS, Memory

SUFFIX = ".nnp"
FORMAT = "nn-playground project"
VERSION = 3
_DOCUMENT = "project.json"

Count = Annotated[int, Meta(ge=0, le=2**53)]


class _Stamp(Struct):
    format: str = ""
    version: int = 0


class _Curvature(Struct, forbid_unknown_fields=True):
    """The rest of a full-batch optimizer's memory."""

    arrays: Annotated[int, Meta(ge=0, le=MOST_WEIGHTS_FOR_A_MATRIX)]
    numbers: Annotated[tuple[float, ...], Meta(min_length=1)]
    fingerprint: Count


class _State(Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """Its weights, and then its optimizer's arrays, are the next rows of the member `states`."""

    epoch: Count
    optimizer: str
    updates: Count
    curvature: _Curvature | None = None


class _Record(_State):
    training_error: float
    validation_error: float | None


class _Run(_State):
    position: Count
    stopped: runs.Stop | None
    patience_renewed: Count


class _Document(Struct, forbid_unknown_fields=True):
    format: str
    version: int
    experiment: Experiment
    run: _Run
    history: Annotated[list[_Record], Meta(min_length=1, max_length=MOST_RECORDS + 1)]
    best: _Record | None
    stride: Annotated[int, Meta(ge=1)]
    # The window's own; the engine only carries it.
    view: dict[str, Any]
    posterior: saved_posterior.SavedPosterior | None = None
    earlier: Annotated[tuple[tuple[Count, float, float | None], ...], Meta(max_length=MOST_RECORDS)] = ()
    edits: Annotated[tuple[Count, ...], Meta(max_length=MOST_RECORDS)] = ()


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(project: Project, path: str | PathLike[str], view: Mapping[str, Any] | None = None) -> None:
    """Without a `view`, the one that the project was opened with is written."""
    run, history, sample = project.run, project.run.history, project.dataset.sample
    members = {
        "initial_weights": packed(project.initial_weights),
        "parts": sample.parts.astype("u1").tobytes(),
    }
    experiment = without_idle_priors(project.experiment)
    if isinstance(table := experiment.data.source, Table):
        experiment = _with_table(experiment, saved_table.move_cells_out(table, members))
    if sample.inputs is not None and sample.targets is not None:
        members |= {"inputs": packed(sample.inputs), "targets": packed(sample.targets)}
    if sample.training_order is not None:
        members["training_order"] = sample.training_order.astype("<i4").tobytes()
    if experiment.data.copies.count:
        members["copies"] = packed(project.dataset.copies)
    states: list[runs.Run | Record] = [run, *history.kept, *filter(None, [history.best])]
    members["states"] = b"".join(packed(state.weights, *state.memory.arrays) for state in states)
    posterior = None
    if project.posterior is not None:
        posterior, members[saved_posterior.MEMBER] = saved_posterior.to_saved(project.posterior)
    document = _Document(
        FORMAT,
        VERSION,
        experiment,
        _Run(
            run.position,
            run.stopped,
            run.patience_renewed,
            **_state_fields(run),
        ),
        [_described(record) for record in history.kept],
        None if history.best is None else _described(history.best),
        history.stride,
        dict((project.view or {}) if view is None else view),
        posterior,
        history.earlier,
        history.edits,
    )
    write_archive(Path(path), {_DOCUMENT: msgspec.json.encode(document, order="deterministic"), **members})


def open_project(path: str | PathLike[str]) -> Project:
    return _open(Path(path), _read_for_training)


def open_model(path: Path) -> Project:
    """To predict or export. It does not run the network on the examples, which is slow for a large table."""
    return _open(path, _read_project)


def _open(path: Path, read: Callable[[_Document, ZipFile], Project]) -> Project:
    with open_archive(path) as archive:
        document = _read_document(archive, path)
        try:
            with np.errstate(all="ignore"):
                return read(document, archive)
        except Refusal as refusal:  # The app never saves what it would refuse.
            raise damaged(path, refusal) from refusal


def _read_for_training(document: _Document, archive: ZipFile) -> Project:
    project = _read_project(document, archive)
    run = project.run
    runs.checked(runs.measure(project.objective, project.dataset, run.epoch, run.weights, run.memory))
    return project


def _read_project(document: _Document, archive: ZipFile) -> Project:
    experiment = document.experiment
    check_settings(experiment)
    if isinstance(table := experiment.data.source, Table):
        experiment = _with_table(experiment, saved_table.read_cells(table, archive, document.version))
    dataset = Dataset(experiment.data, _read_sample(archive, experiment.data), _read_copies(archive))
    # Before `start`, which would make it fit.
    architecture = experiment.architecture
    ends = (len(dataset.feature_names), experiment.outputs_for(dataset), dataset.image)
    if (architecture.inputs, architecture.outputs, architecture.image) != ends:
        raise ValueError("the network does not fit the data")
    experiment.check()
    size = Network(architecture).layout.size
    experiment.training.check_size(size)
    run = _read_run(document, read_member(archive, "states"), size)
    if run.position >= dataset.training_size:
        raise ValueError("the place in the epoch is past its end")
    has_validation = "validation" in dataset.rows
    if any((record.validation_error is not None) != has_validation for record in run.history.records):
        raise ValueError("the history does not fit the split of the examples")
    initial_weights = finite(unpacked(read_member(archive, "initial_weights"), size))
    project = replace(
        Project.start(experiment, dataset, run), initial_weights=initial_weights, view=document.view
    )
    if document.posterior is None:
        return project
    return saved_posterior.with_saved(
        project, document.posterior, read_member(archive, saved_posterior.MEMBER)
    )


def _read_document(archive: ZipFile, path: Path) -> _Document:
    if _DOCUMENT not in archive.namelist():
        raise not_a_project(path)
    text = read_member(archive, _DOCUMENT)
    stamp = msgspec.json.decode(text, type=_Stamp)
    if stamp.format != FORMAT or stamp.version < 1:
        raise not_a_project(path)
    if stamp.version > VERSION:
        raise Refusal(
            "“{name}” was saved by a newer version of the app "
            "(format {found}; this one reads up to {known}), so update the app to open it.",
            name=path.name,
            found=stamp.version,
            known=VERSION,
        )
    # Each format only adds keys, and their defaults mean what the formats before it meant.
    return msgspec.json.decode(text, type=_Document, dec_hook=decode_layer)


def _state_fields(state: runs.Run | Record) -> dict[str, Any]:
    optimizer, updates, arrays, numbers, fingerprint = state.memory
    curvature = None if fingerprint is None else _Curvature(len(arrays), numbers, fingerprint)
    return {"epoch": state.epoch, "optimizer": optimizer, "updates": updates, "curvature": curvature}


def _described(record: Record) -> _Record:
    return _Record(record.training_error, record.validation_error, **_state_fields(record))


def _read_run(document: _Document, states: bytes, size: int) -> runs.Run:
    def remembered(state: _State) -> int:
        if state.optimizer and state.optimizer not in OPTIMIZERS:
            raise ValueError(f"there is no optimizer “{state.optimizer}”")
        if state.curvature is not None:
            if not (state.optimizer and OPTIMIZERS[state.optimizer].full_batch):
                raise ValueError("the memory does not fit the optimizer")
            return state.curvature.arrays
        return OPTIMIZERS[state.optimizer].remembered_arrays if state.optimizer else 0

    described = [document.run, *document.history, *filter(None, [document.best])]
    rows = iter(unpacked(states, sum(1 + remembered(state) for state in described), size))

    def arrays(state: _State) -> tuple[Array, Memory]:
        # Only the weights must be finite: Adam's squares can overflow, and training goes on.
        weights, own = finite(next(rows)), tuple(next(rows) for _ in range(remembered(state)))
        rest = () if state.curvature is None else (state.curvature.numbers, state.curvature.fingerprint)
        return weights, Memory(state.optimizer, state.updates, own, *rest)

    def record(state: _Record) -> Record:
        return Record(state.epoch, *arrays(state), state.training_error, state.validation_error)

    now = document.run
    weights, memory = arrays(now)
    kept = tuple(map(record, document.history))
    best = None if document.best is None else record(document.best)
    in_order = all(earlier.epoch < later.epoch for earlier, later in pairwise(kept))
    if not in_order or max(now.epoch, best.epoch if best else 0) > kept[-1].epoch:
        raise ValueError("the history is out of order")
    history = History(kept, best, document.stride, tuple(map(Errors._make, document.earlier)), document.edits)
    if any(epoch > kept[0].epoch for epoch in (*history.edits, *(each.epoch for each in history.earlier))):
        raise ValueError("the history is out of order")
    return runs.Run(weights, memory, now.epoch, history, now.position, now.stopped, now.patience_renewed)


def _read_sample(archive: ZipFile, data: Data) -> Sample:
    parts = np.frombuffer(read_member(archive, "parts"), "u1").astype(np.intp)
    shares_fit = min(data.validation, data.test) >= 0 and data.validation + data.test < 1
    if not len(parts) or parts.max() >= len(PARTS) or not shares_fit:
        raise ValueError("the split of the examples is not valid")
    order = None
    if "training_order" in archive.namelist():
        order = np.frombuffer(read_member(archive, "training_order"), "<i4").astype(np.intp)
        if not np.array_equal(np.sort(order), np.flatnonzero(parts == 0)):
            raise ValueError("the order of the training rows does not fit the split")
    if isinstance(data.source, Table):
        return Sample(parts, training_order=order)
    members, rows = (read_member(archive, name) for name in ("inputs", "targets")), len(parts)
    inputs, targets = (finite(unpacked(member, rows, len(member) // (8 * rows))) for member in members)
    return Sample(parts, inputs, targets, order)


def _read_copies(archive: ZipFile) -> Array | None:
    if "copies" not in archive.namelist():
        return None
    member = read_member(archive, "copies")
    return finite(unpacked(member, len(member) // 8))


def _with_table(experiment: Experiment, table: Table) -> Experiment:
    return structs.replace(experiment, data=structs.replace(experiment.data, source=table))
