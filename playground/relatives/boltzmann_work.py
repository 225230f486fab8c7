"""What a project holds of its Boltzmann machines: each with its data, at some moments of its training."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar

import numpy as np

from playground.arrays import Array
from playground.messages import Refusal, mark
from playground.relatives.boltzmann import Machine, check_size, random_machine
from playground.relatives.restricted import Restricted

MOST_MOMENTS = 32
MOST_PATTERNS = 64


class _Timed(Protocol):
    @property
    def time(self) -> int: ...


M = TypeVar("M", bound=_Timed)


def extended(moments: tuple[M, ...], latest: M) -> tuple[M, ...]:
    """Of too many, one goes where they lie closest. Early ones count more, as more changes then."""
    moments = (*moments, latest)
    if len(moments) <= MOST_MOMENTS:
        return moments
    places = [math.sqrt(each.time) for each in moments]
    dropped = min(range(1, len(moments) - 1), key=lambda at: places[at + 1] - places[at - 1])
    return moments[:dropped] + moments[dropped + 1 :]


@dataclass(frozen=True, eq=False)
class SmallMoment:
    # The number of updates so far.
    time: int
    machine: Machine


@dataclass(frozen=True, eq=False)
class SmallWork:
    # The data, such as "011". A pattern that is given twice is twice as likely.
    patterns: tuple[str, ...]
    moments: tuple[SmallMoment, ...]

    @staticmethod
    def starting(patterns: tuple[str, ...], machine: Machine) -> "SmallWork":
        return SmallWork(patterns, (SmallMoment(0, machine),))

    @property
    def machine(self) -> Machine:
        return self.moments[-1].machine

    @cached_property
    def wanted(self) -> Array:
        """The data's share of each state of the visible units."""
        counts = np.bincount([int(each, 2) for each in self.patterns], minlength=2**self.machine.visible)
        return counts / len(self.patterns)


def read_patterns(text: str) -> tuple[str, ...]:
    patterns = tuple(text.translate(str.maketrans(",，、;；", "     ")).split())
    if not patterns or set("".join(patterns)) - {"0", "1"} or len({len(each) for each in patterns}) > 1:
        raise Refusal("Write patterns of 0 and 1 that are equally long, with spaces between them: 011 101.")
    if len(patterns) > MOST_PATTERNS:
        raise Refusal("This machine learns from at most {most} patterns.", most=MOST_PATTERNS)
    check_size(len(patterns[0]), 0)
    return patterns


_RIVALS = np.array([[-0.5, 3, -1, -1], [3, -0.5, -1, -1], [-1, -1, -0.5, 2], [-1, -1, 2, -0.5]])
_BLANK = np.zeros((3, 3))
# name: (label, work)
PRESETS = {
    "rivals": (mark("Two rival pairs"), SmallWork.starting(("1100", "0011"), Machine.of(_RIVALS, 4))),
    "twins": (
        mark("Two units agree"),
        SmallWork.starting(("000", "001", "110", "111"), Machine.of(_BLANK, 3)),
    ),
    "xor": (mark("Exclusive or"), SmallWork.starting(("000", "011", "101", "110"), random_machine(3, 0, 1))),
}
FIRST_SMALL_WORK = PRESETS["rivals"][1]


@dataclass(frozen=True, eq=False)
class RestrictedMoment:
    # The number of epochs so far.
    time: int
    machine: Restricted
    # Each holds a value for the training rows, and then one for the validation rows if there are any.
    errors: tuple[float, ...]
    # The mean log likelihoods. Empty if the machine is too large to list its states.
    likelihoods: tuple[float, ...]

    @property
    def nbytes(self) -> int:
        return self.machine.weights.nbytes


@dataclass(frozen=True, eq=False)
class RestrictedWork:
    # Tells whether some rows are those that it was trained on.
    digest: str
    moments: tuple[RestrictedMoment, ...]

    @property
    def machine(self) -> Restricted:
        return self.moments[-1].machine
