"""How well a Hopfield network recalls as it holds ever more random patterns."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.progress import Progress, unobserved
from playground.relatives.hopfield import Hopfield
from playground.relatives.patterns import random_patterns
from playground.topics.relatives.recall import with_noise

# The number of patterns per unit beyond which a very large network stops recalling them.
CRITICAL_LOAD = 0.138
LOADS = (0.02, 0.05, 0.08, 0.1, 0.12, CRITICAL_LOAD, 0.16, 0.18, 0.2, 0.25, 0.3)
NOISE = 0.1
TRIALS = 20
_TRIALS_PER_NETWORK = 2


class Capacity(NamedTuple):
    units: int
    # The number of patterns at each load that has been measured so far.
    counts: Array
    # The overlap of each trial's final state with its pattern, (loads, trials).
    overlaps: Array

    @property
    def loads(self) -> Array:
        return self.counts / self.units

    @property
    def means(self) -> Array:
        means: Array = self.overlaps.mean(axis=1)
        return means


def _trials(units: int, count: int, random: np.random.Generator) -> Iterator[float]:
    network = Hopfield(random_patterns(count, units, random))
    for number, pattern in enumerate(network.patterns[:_TRIALS_PER_NETWORK]):
        yield float(network.overlaps(network.settled(with_noise(pattern, NOISE, random), random))[number])


def capacity(units: int, seed: int, progress: Progress = unobserved) -> Iterator[Capacity]:
    """Yields the measurement again with each further load."""
    random = np.random.default_rng(seed)
    counts, rows = [round(load * units) for load in LOADS], list[list[float]]()
    for count in counts:
        row = list[float]()
        while len(row) < TRIALS:
            progress((len(rows) + len(row) / TRIALS) / len(counts))
            row += _trials(units, count, random)
        rows.append(row)
        yield Capacity(units, np.array(counts[: len(rows)]), np.array(rows))
