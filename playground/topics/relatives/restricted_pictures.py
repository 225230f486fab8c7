"""What a restricted Boltzmann machine does: one step of its learning, its reconstructions and its samples."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.progress import Progress, unobserved
from playground.relatives.boltzmann import random_states
from playground.relatives.restricted import Draw, Restricted, contrast, round_trip
from playground.topics.relatives.bits import Bits

# The round trips after which the samples are shown.
TRIPS = (0, 1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000)
_SAMPLES, _SHOWN_EXAMPLES, _MEASURED_EXAMPLES = 20, 10, 200


@dataclass(frozen=True, eq=False)
class Step:
    """Contrastive divergence on one example."""

    machine: Restricted
    rate: float
    data: Array
    up: Draw
    down: Draw
    # The net inputs and the probabilities of the hidden units, given the fantasy.
    inputs_again: Array
    chances_again: Array
    # What is added to each weight.
    change: Array

    @property
    def telling_units(self) -> tuple[int, int]:
        """The likeliest hidden unit, and a visible unit that is on in the example but not in the fantasy."""
        return int(self.up.chances.argmax()), int((self.data - self.down.states).argmax())

    @property
    def clamped(self) -> Array:
        return np.outer(self.up.chances, self.data)

    @property
    def free(self) -> Array:
        return np.outer(self.chances_again, self.down.states)


def step_on(machine: Restricted, bits: Bits, row: int, rate: float, seed: int) -> Step:
    data = bits.training[row]
    up, down = round_trip(machine, data, np.random.default_rng([seed, 2, row]))
    change = rate * contrast(machine, data[None], down.states[None]).weights
    again = machine.hidden_inputs(down.states), machine.hidden_chances(down.states)
    return Step(machine, rate, data, up, down, *again, change)


class Repair(NamedTuple):
    """A few examples, as they are, spoiled and reconstructed."""

    originals: Array
    spoiled: Array
    reconstructed: Array
    # The share of wrong units before and after, over this many examples. A probability above ½ counts as 1.
    wrong_before: float
    wrong_after: float
    examples: int


@lru_cache(maxsize=1)
def repair(machine: Restricted, bits: Bits, share: float, seed: int) -> Repair:
    """Flip that share of each example's units. The examples are validation rows, if there are any."""
    random = np.random.default_rng([seed, 3])
    rows = bits.parts[-1][random.permutation(len(bits.parts[-1]))[:_MEASURED_EXAMPLES]]
    flipped = random.random(rows.shape).argsort(axis=1) < round(share * machine.visible)
    spoiled = np.where(flipped, 1 - rows, rows)
    found = machine.reconstruction(spoiled)
    wrong, shown = float(np.mean((found > 0.5) != rows)), slice(_SHOWN_EXAMPLES)
    return Repair(rows[shown], spoiled[shown], found[shown], float(flipped.mean()), wrong, len(rows))


def samples(machine: Restricted, seed: int, progress: Progress = unobserved) -> Array:
    """`(TRIPS, chains, visible)`: random noise, and then the probabilities from which each trip draws."""
    random = np.random.default_rng([seed, 4])
    visible = random_states(_SAMPLES, machine.visible, random)
    kept = [visible]
    for trip in range(1, TRIPS[-1] + 1):
        _, down = round_trip(machine, visible, random)
        visible = down.states
        if trip in TRIPS:
            kept.append(down.chances)
        if trip % 50 == 0:
            progress(trip / TRIPS[-1])
    return np.array(kept)
