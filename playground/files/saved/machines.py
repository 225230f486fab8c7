"""Kernel machines. The document describes each, and the member `machines` holds their arrays in order."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from playground.arrays import Array, Indices
from playground.data.dataset import Dataset
from playground.files.saved.arrays import finite, packed, unpacked
from playground.relatives.machines import (
    MOST_FIXED_CENTERS,
    MOST_OUTPUTS,
    MOST_ROWS,
    MOST_STAGES,
    Machine,
    Settings,
    Stage,
    Uncertainty,
    check_size,
)
from playground.topics.relatives.machine_settings import settings_for

MOST_MACHINES = 16
_Size = Annotated[int, Meta(ge=0, le=max(MOST_ROWS.values()))]
_Positive = Annotated[float, Meta(gt=0)]


class SavedMachine(Struct, forbid_unknown_fields=True):
    settings: Settings
    # Whether it predicts and is exported in the network's place.
    is_used: bool
    examples: _Size
    # Each stage's round, and its number of basis functions.
    stages: Annotated[tuple[tuple[_Size, _Size], ...], Meta(min_length=1, max_length=MOST_STAGES)]
    effort: Annotated[float, Meta(ge=0)]
    converged: bool
    slope: _Positive
    # Each target's β, and the number of weights in its posterior.
    noises: Annotated[tuple[tuple[_Positive, _Size], ...], Meta(max_length=MOST_OUTPUTS)]


SavedMachines = Annotated[tuple[SavedMachine, ...], Meta(max_length=MOST_MACHINES)]


def saved_machines(used: Machine | None, others: Sequence[Machine]) -> tuple[tuple[SavedMachine, ...], bytes]:
    entries, arrays = [], list[np.ndarray]()
    for machine in list(dict.fromkeys(filter(None, [used, *others])))[:MOST_MACHINES]:
        stages = tuple((stage.round, stage.weights.shape[1] - 1) for stage in machine.stages)
        noises = tuple((each.beta, len(each.columns)) for each in machine.uncertainties)
        numbers = machine.effort, machine.converged, machine.slope
        entries.append(
            SavedMachine(machine.settings, machine is used, machine.examples, stages, *numbers, noises)
        )
        arrays += [array for stage in machine.stages for array in (stage.rows, stage.weights)]
        arrays += [] if machine.fixed_centers is None else [machine.fixed_centers]
        arrays += [array for each in machine.uncertainties for array in (each.columns, each.root)]
    return tuple(entries), packed(*arrays)


class _Numbers:
    """Hands out the member's arrays one after another."""

    def __init__(self, data: bytes) -> None:
        self.left = finite(unpacked(data, len(data) // 8))

    def take(self, rows: int, columns: int) -> Array:
        if rows * columns > len(self.left):
            raise ValueError("an array has the wrong length")
        taken, self.left = np.split(self.left, [rows * columns])
        return taken.reshape(rows, columns)

    def take_among(self, count: int, allowed: Indices) -> Indices:
        if not np.isin(values := self.take(1, count)[0], allowed).all():
            raise ValueError("a machine refers to a basis function that does not exist")
        return np.asarray(values, np.intp)


def _machine(saved: SavedMachine, numbers: _Numbers, dataset: Dataset) -> Machine:
    settings, outputs, training = saved.settings, len(dataset.output_names), dataset.rows["training"]
    is_fixed, size = settings.kind == "fixed", saved.stages[-1][1]
    check_size(dataset, settings.kind)
    has_noises = dataset.task == "regression" and settings.kind != "svm"
    if (
        settings != settings_for(dataset, settings.kind, settings.width, settings.cost, settings.epsilon)
        or len(saved.noises) != outputs * has_noises
        or not 0 < saved.examples <= len(training)
        or (len(saved.stages) > 1 and settings.kind != "rvm")
        or max(count for _, count in saved.stages) > (MOST_FIXED_CENTERS if is_fixed else saved.examples)
    ):
        raise ValueError("a machine does not fit the data")
    stages = tuple(
        Stage(
            number, numbers.take_among(0 if is_fixed else count, training), numbers.take(outputs, count + 1)
        )
        for number, count in saved.stages
    )
    centers = numbers.take(size, len(dataset.features)) if is_fixed else None
    uncertainties = tuple(
        Uncertainty(beta, numbers.take_among(count, np.arange(size + 1)), numbers.take(count, count))
        for beta, count in saved.noises
    )
    fit = saved.examples, stages, saved.effort, saved.converged
    return Machine(settings, dataset, *fit, centers, saved.slope, uncertainties)


def read_machines(
    saved: Sequence[SavedMachine], data: bytes, dataset: Dataset
) -> tuple[Machine | None, tuple[Machine, ...]]:
    """The machine that is used, and the others."""
    numbers = _Numbers(data)
    machines = [_machine(each, numbers, dataset) for each in saved]
    if len(numbers.left) or any(each.is_used for each in saved[1:]):
        raise ValueError("the machines do not fit their arrays")
    return (machines[0], tuple(machines[1:])) if saved[0].is_used else (None, tuple(machines))
