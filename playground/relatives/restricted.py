"""A restricted Boltzmann machine: two layers of 0/1 units, with no link inside either layer.

Examples are rows, so `visible` is `(..., visible units)` and `hidden` is `(..., hidden units)`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.messages import Refusal
from playground.relatives.boltzmann import all_states, logistic

MOST_VISIBLE, MOST_HIDDEN = 1024, 64
# The likelihood is exact while the states of the smaller layer, times the units of the larger, are this few.
MOST_ENUMERATED = 5_000_000


def _softplus(values: Array) -> Array:
    result: Array = np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))
    return result


@dataclass(frozen=True, eq=False)
class Restricted:
    """Its energy is E(v, h) = −Σ w_ji h_j v_i − Σ b_i v_i − Σ c_j h_j."""

    # `(hidden, visible)`. Row j is the filter of hidden unit j.
    weights: Array
    visible_biases: Array
    hidden_biases: Array

    @property
    def hidden(self) -> int:
        return len(self.hidden_biases)

    @property
    def visible(self) -> int:
        return len(self.visible_biases)

    def hidden_inputs(self, visible: Array) -> Array:
        return visible @ self.weights.T + self.hidden_biases

    def visible_inputs(self, hidden: Array) -> Array:
        return hidden @ self.weights + self.visible_biases

    def hidden_chances(self, visible: Array) -> Array:
        """p(h_j = 1 | v). No hidden unit is linked to another, so all can be drawn at once."""
        return logistic(self.hidden_inputs(visible))

    def visible_chances(self, hidden: Array) -> Array:
        return logistic(self.visible_inputs(hidden))

    def reconstruction(self, visible: Array) -> Array:
        """Up and down again, with probabilities in place of draws."""
        return self.visible_chances(self.hidden_chances(visible))

    def free_energy(self, visible: Array) -> Array:
        """−ln Σ_h exp(−E(v, h)). The sum splits into one factor for each hidden unit."""
        energy: Array = -visible @ self.visible_biases - _softplus(self.hidden_inputs(visible)).sum(axis=-1)
        return energy

    def log_partition(self) -> float | None:
        """ln Z, by listing the states of the smaller layer. None if they are too many."""
        smaller, larger = sorted(self.weights.shape)
        if 2**smaller * larger > MOST_ENUMERATED:
            return None
        # The energy treats both layers alike, so they can change places.
        swapped = Restricted(self.weights.T, self.hidden_biases, self.visible_biases)
        listed = self if self.visible == smaller else swapped
        return float(np.logaddexp.reduce(-listed.free_energy(all_states(smaller))))


def untrained(rows: Array, hidden: int, seed: int) -> Restricted:
    """Small random weights, and visible biases that switch each unit on as often as it is in the data."""
    if not 1 <= hidden <= MOST_HIDDEN:
        raise Refusal("A restricted machine has from 1 to {most} hidden units.", most=MOST_HIDDEN)
    shares = (rows.sum(axis=0) + 1) / (len(rows) + 2)
    weights = np.random.default_rng([seed, 0]).normal(0, 0.05, (hidden, rows.shape[1]))
    return Restricted(weights, np.log(shares / (1 - shares)), np.zeros(hidden))


class Draw(NamedTuple):
    """One layer's turn in Gibbs sampling."""

    inputs: Array
    chances: Array
    uniform: Array
    states: Array


def _drawn(inputs: Array, random: np.random.Generator) -> Draw:
    chances, uniform = logistic(inputs), random.random(inputs.shape)
    return Draw(inputs, chances, uniform, (uniform < chances).astype(float))


def round_trip(machine: Restricted, visible: Array, random: np.random.Generator) -> tuple[Draw, Draw]:
    """Draw the hidden units from the visible ones, and then the visible units from those."""
    up = _drawn(machine.hidden_inputs(visible), random)
    return up, _drawn(machine.visible_inputs(up.states), random)


def contrast(machine: Restricted, data: Array, fantasies: Array) -> Restricted:
    """The mean of v_i p(h_j = 1 | v) on the data, minus that on the fantasies; the same for the biases.

    If the fantasies are samples of the machine itself, this is the gradient of the mean log likelihood.
    """
    clamped, free = machine.hidden_chances(data), machine.hidden_chances(fantasies)
    return Restricted(
        clamped.T @ data / len(data) - free.T @ fantasies / len(fantasies),
        data.mean(axis=0) - fantasies.mean(axis=0),
        clamped.mean(axis=0) - free.mean(axis=0),
    )


def contrastive_divergence(
    machine: Restricted, batch: Array, rate: float, random: np.random.Generator
) -> Restricted:
    """One update. Its fantasies are only one round trip away from the data, which is quick but biased."""
    _, down = round_trip(machine, batch, random)
    change = contrast(machine, batch, down.states)
    return Restricted(
        machine.weights + rate * change.weights,
        machine.visible_biases + rate * change.visible_biases,
        machine.hidden_biases + rate * change.hidden_biases,
    )
