"""A Boltzmann machine that is small enough to list all its states (NNDL 4.2.2).

Each unit is 0 or 1. States are `(..., units)`, so leading axes run many chains at once.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from playground.arrays import Array, Indices
from playground.messages import Refusal

FEWEST_VISIBLE, MOST_UNITS = 2, 8
LARGEST_WEIGHT = 1000


def logistic(net_input: Array) -> Array:
    """Written with tanh, which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * net_input)


@cache
def all_states(units: int) -> Array:
    """Row n is the number n in binary, with the first unit as its highest digit."""
    states = (np.arange(2**units)[:, None] >> np.arange(units)[::-1] & 1).astype(float)
    states.flags.writeable = False
    return states


def numbers_of(states: Array) -> Indices:
    """The rows of `all_states` at which these states stand."""
    return (states @ 2.0 ** np.arange(states.shape[-1])[::-1]).astype(np.intp)


@dataclass(frozen=True, eq=False)
class Machine:
    # A symmetric matrix with a zero diagonal.
    weights: Array
    biases: Array
    # The first units are the visible ones, and the others are hidden.
    visible: int

    @property
    def units(self) -> int:
        return len(self.biases)

    @property
    def hidden(self) -> int:
        return self.units - self.visible

    @property
    def parameters(self) -> Array:
        """The weights, with the biases on the diagonal."""
        return self.weights + np.diag(self.biases)

    @staticmethod
    def of(parameters: Array, visible: int) -> "Machine":
        biases = parameters.diagonal().copy()
        return Machine(parameters - np.diag(biases), biases, visible)

    def with_parameter(self, first: int, second: int, value: float) -> "Machine":
        """Set the weight between two units, or the bias if they are the same unit."""
        if not abs(value) <= LARGEST_WEIGHT:
            raise Refusal("A weight of this machine lies within ±{limit:,}.", limit=LARGEST_WEIGHT)
        parameters = self.parameters
        parameters[first, second] = parameters[second, first] = value
        return Machine.of(parameters, self.visible)

    def energy(self, states: Array) -> Array:
        """E = −Σ w_ij s_i s_j − Σ b_i s_i, where each pair of units counts once."""
        energy: Array = -0.5 * ((states @ self.weights) * states).sum(axis=-1) - states @ self.biases
        return energy

    def net_input(self, states: Array, unit: int) -> Array:
        """How much lower the energy is with this unit on than with it off."""
        net_input: Array = states @ self.weights[unit] + self.biases[unit]
        return net_input

    def log_probabilities(self, temperature: float = 1.0) -> Array:
        """Of all states: p(s) = exp(−E(s)/T) / Z."""
        exponents = -self.energy(all_states(self.units)) / temperature
        logarithms: Array = exponents - np.logaddexp.reduce(exponents)
        return logarithms

    def visible_log_probabilities(self) -> Array:
        """Of the states of the visible units at T = 1, summed over those of the hidden ones."""
        logarithms: Array = np.logaddexp.reduce(self.log_probabilities().reshape(2**self.visible, -1), axis=1)
        return logarithms


def check_size(visible: int, hidden: int) -> None:
    if visible < FEWEST_VISIBLE or hidden < 0 or visible + hidden > MOST_UNITS:
        raise Refusal(
            "This machine has at least {fewest} visible units, and at most {most} units in all.",
            fewest=FEWEST_VISIBLE,
            most=MOST_UNITS,
        )


def random_machine(visible: int, hidden: int, seed: int) -> Machine:
    """With weights near 0, hidden units would take thousands of updates to find a use."""
    check_size(visible, hidden)
    drawn = np.triu(np.random.default_rng([seed, 0]).normal(0, 1, (visible + hidden,) * 2).round(1), 1)
    return Machine(drawn + drawn.T, np.zeros(visible + hidden), visible)


def random_states(chains: int, units: int, random: np.random.Generator) -> Array:
    return random.integers(2, size=(chains, units)).astype(float)


def sweep(machine: Machine, states: Array, temperature: float, draws: Array, clamped: int = 0) -> Array:
    """Gibbs sampling: each unit in turn switches on if its uniform draw is below σ(net input / T).

    The first `clamped` units keep their values.
    """
    states = states.copy()
    for unit in range(clamped, machine.units):
        states[..., unit] = draws[..., unit] < logistic(machine.net_input(states, unit) / temperature)
    return states


class Correlations(NamedTuple):
    """The means of s_i s_j. Since s_i s_i = s_i, the diagonal belongs to the biases."""

    # With the visible units held at the data.
    clamped: Array
    # With every unit running freely.
    free: Array

    @property
    def gradient(self) -> Array:
        """Of the data's mean log likelihood by `Machine.parameters`, at T = 1."""
        return self.clamped - self.free


def _mean_products(states: Array, shares: Array) -> Array:
    products = states.T @ (shares[:, None] * states)
    return (products + products.T) / 2  # Rounding must not make w_ij differ from w_ji.


def exact_correlations(machine: Machine, wanted: Array) -> Correlations:
    """`wanted` is the data's share of each state of the visible units."""
    states, joint = all_states(machine.units), machine.log_probabilities()
    hidden_given_visible = joint.reshape(len(wanted), -1) - machine.visible_log_probabilities()[:, None]
    clamped = (wanted[:, None] * np.exp(hidden_given_visible)).ravel()
    return Correlations(_mean_products(states, clamped), _mean_products(states, np.exp(joint)))


def sampled_correlations(
    machine: Machine, wanted: Array, chains: int, sweeps: int, random: np.random.Generator
) -> Correlations:
    """Both sets of chains start at the data, and each is counted where it ends."""
    start = random_states(chains, machine.units, random)
    start[:, : machine.visible] = all_states(machine.visible)[random.choice(len(wanted), chains, p=wanted)]
    found = []
    for clamped in (machine.visible, 0):
        states = start
        for draws in random.random((sweeps, *start.shape)):
            states = sweep(machine, states, 1.0, draws, clamped)
        found.append(_mean_products(states, np.full(chains, 1 / chains)))
    return Correlations(*found)


def updated(machine: Machine, correlations: Correlations, rate: float) -> Machine:
    parameters = machine.parameters + rate * correlations.gradient
    return Machine.of(parameters.clip(-LARGEST_WEIGHT, LARGEST_WEIGHT), machine.visible)


def divergence(machine: Machine, wanted: Array) -> float:
    """The Kullback-Leibler divergence from the data to the machine, in nats. It is 0 if they agree."""
    seen = wanted > 0
    return max(float(wanted[seen] @ (np.log(wanted[seen]) - machine.visible_log_probabilities()[seen])), 0.0)
