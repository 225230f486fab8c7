"""The Boltzmann machines. Each has one member, which holds its numbers moment after moment."""

from itertools import pairwise
from typing import Annotated
from zipfile import ZipFile

import numpy as np
from msgspec import Meta, Struct

from playground.arrays import Array
from playground.files.archive import read_member
from playground.files.saved.arrays import finite, packed, unpacked
from playground.messages import Refusal
from playground.relatives.boltzmann import LARGEST_WEIGHT, MOST_UNITS, Machine
from playground.relatives.boltzmann_work import (
    MOST_MOMENTS,
    MOST_PATTERNS,
    RestrictedMoment,
    RestrictedWork,
    SmallMoment,
    SmallWork,
    read_patterns,
)
from playground.relatives.restricted import MOST_HIDDEN, MOST_VISIBLE, Restricted

_Times = Annotated[
    tuple[Annotated[int, Meta(ge=0, le=10**12)], ...], Meta(min_length=1, max_length=MOST_MOMENTS)
]
# Training moves a weight by at most the learning rate in an update, so it never comes near this.
_LARGEST_RESTRICTED = 1e15


class SavedSmall(Struct, forbid_unknown_fields=True):
    patterns: Annotated[
        tuple[Annotated[str, Meta(max_length=MOST_UNITS)], ...], Meta(max_length=MOST_PATTERNS)
    ]
    units: Annotated[int, Meta(ge=2, le=MOST_UNITS)]
    updates: _Times


class SavedRestricted(Struct, forbid_unknown_fields=True):
    digest: Annotated[str, Meta(max_length=64)]
    visible: Annotated[int, Meta(ge=2, le=MOST_VISIBLE)]
    hidden: Annotated[int, Meta(ge=1, le=MOST_HIDDEN)]
    epochs: _Times
    # 1 for training rows alone, and 2 with validation rows.
    splits: Annotated[int, Meta(ge=1, le=2)]
    has_likelihoods: bool


def _check(times: tuple[int, ...], numbers: Array, largest: float) -> None:
    if any(earlier >= later for earlier, later in pairwise(times)):
        raise ValueError("the moments of a Boltzmann machine are out of order")
    if np.abs(finite(numbers)).max() > largest:
        raise ValueError("a number of a Boltzmann machine is too large")


def write_small(work: SmallWork, members: dict[str, bytes]) -> SavedSmall:
    members["memories/boltzmann"] = packed(*(each.machine.parameters for each in work.moments))
    return SavedSmall(work.patterns, work.machine.units, tuple(each.time for each in work.moments))


def read_small(saved: SavedSmall, archive: ZipFile) -> SmallWork:
    try:
        patterns = read_patterns(" ".join(saved.patterns))
    except Refusal:
        raise ValueError("the patterns of the Boltzmann machine are not valid") from None
    shape, visible = (len(saved.updates), saved.units, saved.units), len(patterns[0])
    matrices = unpacked(read_member(archive, "memories/boltzmann"), *shape)
    _check(saved.updates, matrices, LARGEST_WEIGHT)
    if visible > saved.units or (matrices != matrices.swapaxes(1, 2)).any():
        raise ValueError("the weights do not fit a Boltzmann machine")
    pairs = zip(saved.updates, matrices, strict=True)
    return SmallWork(patterns, tuple(SmallMoment(time, Machine.of(each, visible)) for time, each in pairs))


def _numbers_of(moment: RestrictedMoment) -> bytes:
    machine, measures = moment.machine, np.array(moment.errors + moment.likelihoods)
    return packed(machine.weights, machine.visible_biases, machine.hidden_biases, measures)


def write_restricted(name: str, work: RestrictedWork, members: dict[str, bytes]) -> SavedRestricted:
    members[f"memories/restricted/{name}"] = b"".join(map(_numbers_of, work.moments))
    first, epochs = work.moments[0], tuple(each.time for each in work.moments)
    sizes = work.machine.visible, work.machine.hidden
    return SavedRestricted(work.digest, *sizes, epochs, len(first.errors), bool(first.likelihoods))


def read_restricted(name: str, saved: SavedRestricted, archive: ZipFile) -> RestrictedWork:
    sizes = saved.hidden * saved.visible, saved.visible, saved.hidden, saved.splits
    length = sum(sizes) + saved.splits * saved.has_likelihoods
    rows = unpacked(read_member(archive, f"memories/restricted/{name}"), len(saved.epochs), length)
    _check(saved.epochs, rows, _LARGEST_RESTRICTED)
    moments = []
    for epoch, row in zip(saved.epochs, rows, strict=True):
        weights, visible, hidden, errors, likelihoods = np.split(row, np.cumsum(sizes))
        machine = Restricted(weights.reshape(saved.hidden, -1), visible, hidden)
        moments.append(RestrictedMoment(epoch, machine, tuple(errors.tolist()), tuple(likelihoods.tolist())))
    return RestrictedWork(saved.digest, tuple(moments))
