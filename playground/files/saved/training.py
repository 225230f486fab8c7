"""Where training stands, and its history."""

import math
from itertools import pairwise
from typing import Annotated, Any

from msgspec import Meta, Struct

from playground.arrays import Array
from playground.data.dataset import Dataset
from playground.files.saved.arrays import finite, packed, unpacked
from playground.network.network import Network
from playground.project import Project
from playground.training import run as runs
from playground.training.effort import MOST_EFFORTS, NO_EFFORT, Effort, Efforts
from playground.training.history import MOST_RECORDS, Errors, History, Record
from playground.training.optimizers.table import MOST_WEIGHTS_FOR_A_MATRIX, OPTIMIZERS, Memory

Count = Annotated[int, Meta(ge=0, le=2**53)]


class _Curvature(Struct, forbid_unknown_fields=True):
    """What a full-batch optimizer remembers besides its arrays, and how many arrays it has."""

    arrays: Annotated[int, Meta(ge=0, le=MOST_WEIGHTS_FOR_A_MATRIX)]
    numbers: Annotated[tuple[float, ...], Meta(min_length=1)]
    fingerprint: Count


class _State(Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """A state of training. Its weights and its optimizer's arrays are rows of the member `states`."""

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


_Total = Annotated[float, Meta(ge=0)]


class SavedTraining(Struct, forbid_unknown_fields=True, kw_only=True):
    run: _Run
    history: Annotated[list[_Record], Meta(min_length=1, max_length=MOST_RECORDS + 1)]
    best: _Record | None
    stride: Annotated[int, Meta(ge=1)]
    earlier: Annotated[tuple[tuple[Count, float, float | None], ...], Meta(max_length=MOST_RECORDS)] = ()
    edits: Annotated[tuple[Count, ...], Meta(max_length=MOST_RECORDS)] = ()
    efforts: Annotated[
        tuple[tuple[_Total, _Total, _Total | None], ...], Meta(max_length=MOST_EFFORTS + 1)
    ] = ()


def saved_training(project: Project) -> tuple[dict[str, Any], bytes]:
    """The fields of a `SavedTraining`, and the rows of its states, followed by their running statistics."""
    run, history = project.run, project.run.history
    states: list[runs.Run | Record] = [run, *history.kept, *filter(None, [history.best])]
    fields = {
        "run": _Run(run.position, run.stopped, run.patience_renewed, **_state_fields(run)),
        "history": [_saved_record(record) for record in history.kept],
        "best": None if history.best is None else _saved_record(history.best),
        "stride": history.stride,
        "earlier": history.earlier,
        "edits": history.edits,
        "efforts": project.efforts,
    }
    rows = b"".join(packed(state.weights, *state.memory.arrays) for state in states)
    if run.statistics.size:
        first = (
            project.network.initial_statistics
            if project.initial_statistics is None
            else project.initial_statistics
        )
        rows += packed(*(state.statistics for state in states), first)
    return fields, rows


def read_efforts(saved: SavedTraining) -> Efforts:
    efforts = tuple(
        Effort(*(math.nan if total is None else total for total in each)) for each in saved.efforts
    )
    if any(earlier.epoch >= later.epoch for earlier, later in pairwise(efforts)):
        raise ValueError("the counts of updates are out of order")
    return efforts or NO_EFFORT


def check_run(run: runs.Run, dataset: Dataset) -> None:
    if run.position >= max(dataset.training_size, 1):
        raise ValueError("the place in the epoch is past its end")
    has_validation = "validation" in dataset.rows
    if any((record.validation_error is not None) != has_validation for record in run.history.records):
        raise ValueError("the history does not fit the split of the examples")


def _state_fields(state: runs.Run | Record) -> dict[str, Any]:
    optimizer, updates, arrays, numbers, fingerprint = state.memory
    curvature = None if fingerprint is None else _Curvature(len(arrays), numbers, fingerprint)
    return {"epoch": state.epoch, "optimizer": optimizer, "updates": updates, "curvature": curvature}


def _saved_record(record: Record) -> _Record:
    return _Record(record.training_error, record.validation_error, **_state_fields(record))


def _remembered(state: _State) -> int:
    if state.optimizer and state.optimizer not in OPTIMIZERS:
        raise ValueError(f"there is no optimizer “{state.optimizer}”")
    if state.curvature is not None:
        if not (state.optimizer and OPTIMIZERS[state.optimizer].full_batch):
            raise ValueError("the memory does not fit the optimizer")
        return state.curvature.arrays
    return OPTIMIZERS[state.optimizer].remembered_arrays if state.optimizer else 0


def _states_of(saved: SavedTraining) -> list[_State]:
    return [saved.run, *saved.history, *filter(None, [saved.best])]


def bytes_of_states(saved: SavedTraining, network: Network) -> int:
    states = _states_of(saved)
    rows = sum(1 + _remembered(state) for state in states)
    return 8 * (rows * network.layout.size + (len(states) + 1) * network.initial_statistics.size)


def read_run(saved: SavedTraining, states: bytes, network: Network) -> tuple[runs.Run, Array | None]:
    """The run, and the running statistics that Rewind returns to."""
    described = _states_of(saved)
    count, size = sum(1 + _remembered(state) for state in described), network.layout.size
    rows = iter(unpacked(states[: 8 * count * size], count, size))
    *of_states, first = _read_statistics(states[8 * count * size :], len(described) + 1, network)
    statistics = iter(of_states)

    def arrays(state: _State) -> tuple[Array, Memory]:
        # Only the weights must be finite: Adam's squares can overflow, and training goes on.
        weights, own = finite(next(rows)), tuple(next(rows) for _ in range(_remembered(state)))
        rest = () if state.curvature is None else (state.curvature.numbers, state.curvature.fingerprint)
        return weights, Memory(state.optimizer, state.updates, own, *rest)

    def record(state: _Record) -> Record:
        return Record(
            state.epoch, *arrays(state), state.training_error, state.validation_error, next(statistics)
        )

    now = saved.run
    (weights, memory), present = arrays(now), next(statistics)
    kept = tuple(map(record, saved.history))
    best = None if saved.best is None else record(saved.best)
    in_order = all(earlier.epoch < later.epoch for earlier, later in pairwise(kept))
    if not in_order or max(now.epoch, best.epoch if best else 0) > kept[-1].epoch:
        raise ValueError("the history is out of order")
    history = History(kept, best, saved.stride, tuple(map(Errors._make, saved.earlier)), saved.edits)
    if any(epoch > kept[0].epoch for epoch in (*history.edits, *(each.epoch for each in history.earlier))):
        raise ValueError("the history is out of order")
    place = now.epoch, history, now.position, now.stopped, now.patience_renewed
    return runs.Run(weights, memory, *place, statistics=present), first if first.size else None


def _read_statistics(data: bytes, count: int, network: Network) -> Array:
    statistics = finite(unpacked(data, count, *network.initial_statistics.shape))
    for norm in network.batch_norms.values():
        if (statistics[:, 1, norm.columns] + norm.epsilon <= 0).any():
            raise ValueError("a running variance is negative")
    return statistics
