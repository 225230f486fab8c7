"""Schedules of the learning rate. Each gives the factor by which all steps of an epoch are multiplied."""

import math
from collections.abc import Callable
from typing import NamedTuple

from playground.messages import mark

# Every schedule ends at this share of the learning rate, and stays there.
LAST_FACTOR = 0.01


def _in_steps(epoch: int, length: int) -> float:
    """A tenth from half of the length on, and a hundredth from three quarters on."""
    return 1.0 if epoch < length / 2 else 0.1 if epoch < 3 * length / 4 else LAST_FACTOR


def _cosine(epoch: int, length: int) -> float:
    return LAST_FACTOR + (1 - LAST_FACTOR) * (1 + math.cos(math.pi * min(epoch / length, 1))) / 2


def warmup_epochs(length: int) -> int:
    return max(length // 10, 1)


def _warmup_cosine(epoch: int, length: int) -> float:
    """It rises in a straight line for the first tenth of the length, and then falls as the cosine does."""
    warmup = warmup_epochs(length)
    return (epoch + 1) / (warmup + 1) if epoch < warmup else _cosine(epoch - warmup, max(length - warmup, 1))


class Schedule(NamedTuple):
    label: str
    # (epochs done, the schedule's length in epochs) -> the factor
    factor: Callable[[int, int], float]


SCHEDULES: dict[str, Schedule] = {
    "constant": Schedule(mark("Fixed rate"), lambda epoch, length: 1.0),
    "step": Schedule(mark("In steps"), _in_steps),
    "cosine": Schedule(mark("Cosine"), _cosine),
    "warmup-cosine": Schedule(mark("Warm-up, then cosine"), _warmup_cosine),
}
