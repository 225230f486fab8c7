"""Gibbs sampling of the small Boltzmann machine, as a walk: unit by unit at first, and then in leaps."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from playground.arrays import Array, Indices
from playground.progress import Progress, unobserved
from playground.relatives.boltzmann import Machine, all_states, logistic, numbers_of, random_states, sweep
from playground.topics.relatives.choices import Way

CHAINS = 1000
# Annealing starts this many times as hot as it ends.
HEAT = 30
_SLOW_SWEEPS = 3
_LEAPS = (5, 10, 20, 35, 50, 75, 100, 150, 200, 500, 1000, 2000, 5000)
_SWEEPS_OF_MANY = 200


class Turn(NamedTuple):
    """One unit of the first chain is drawn anew."""

    # Counted from 1.
    sweep: int
    unit: int
    temperature: float
    before: Array
    net_input: float
    chance: float
    uniform: float
    after: Array
    energies: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Sampling:
    machine: Machine
    way: Way
    # For each sweep: its temperature, and the uniform draws of the first chain.
    temperatures: Array
    draws: Array
    # `(sweeps + 1, chains)`: the states by their numbers, at the start and after each sweep.
    visited: Indices

    @cached_property
    def stops(self) -> list[tuple[int, int]]:
        """The sweep and the unit of each."""
        units = range(self.machine.units)
        slow = [(number + 1, unit) for number in range(_SLOW_SWEEPS) for unit in units]
        return slow + [(number, units[-1]) for number in _LEAPS if number <= len(self.temperatures)]

    @property
    def slow_stops(self) -> int:
        return _SLOW_SWEEPS * self.machine.units

    def _numbers_at(self, number: int, drawn: int) -> Indices:
        """The state of every chain when this many units have had their turn in that sweep."""
        waiting = 2 ** (self.machine.units - drawn) - 1
        numbers: Indices = (self.visited[number] & ~waiting) | (self.visited[number - 1] & waiting)
        return numbers

    def turn(self, stop: int) -> Turn:
        (number, unit), machine = self.stops[stop], self.machine
        before, after = (all_states(machine.units)[self._numbers_at(number, unit + n)[0]] for n in (0, 1))
        temperature, net_input = float(self.temperatures[number - 1]), machine.net_input(before, unit)
        chance, uniform = float(logistic(net_input / temperature)), float(self.draws[number - 1, unit])
        energies = float(machine.energy(before)), float(machine.energy(after))
        return Turn(number, unit, temperature, before, float(net_input), chance, uniform, after, energies)

    def _whole_sweeps(self, stop: int) -> int:
        number, unit = self.stops[stop]
        return number - (unit < self.machine.units - 1)

    def counts(self, stop: int) -> Indices:
        """How often each state has been seen."""
        number, unit = self.stops[stop]
        over_time = self.visited[1 : self._whole_sweeps(stop) + 1, 0]
        seen = over_time if self.way == "chain" else self._numbers_at(number, unit + 1)
        return np.bincount(seen, minlength=2**self.machine.units)

    def shares(self, stop: int) -> Array:
        counts = self.counts(stop)
        shares: Array = counts / max(counts.sum(), 1)
        return shares

    def exact(self, stop: int) -> Array:
        """The probabilities at the temperature of that moment."""
        return np.exp(self.machine.log_probabilities(self.temperatures[self.stops[stop][0] - 1]))

    @cached_property
    def state_energies(self) -> Array:
        return self.machine.energy(all_states(self.machine.units))

    def energies(self, stop: int) -> tuple[Array, Array]:
        """The sampled mean energy and the exact one, from the first sweep to this stop."""
        sweeps = self._whole_sweeps(stop)
        return self._sampled_energies[:sweeps], self._exact_energies[:sweeps]

    @cached_property
    def _sampled_energies(self) -> Array:
        means: Array = self.state_energies[self.visited[1:]].mean(axis=1)
        return means.cumsum() / np.arange(1, len(means) + 1) if self.way == "chain" else means

    @cached_property
    def _exact_energies(self) -> Array:
        distinct, places = np.unique(self.temperatures, return_inverse=True)
        means = [np.exp(self.machine.log_probabilities(each)) @ self.state_energies for each in distinct]
        return np.array(means)[places]


def sample(
    machine: Machine, way: Way, temperature: float, seed: int, progress: Progress = unobserved
) -> Sampling:
    chains, sweeps = (1, _LEAPS[-1]) if way == "chain" else (CHAINS, _SWEEPS_OF_MANY)
    temperatures = temperature * np.geomspace(HEAT if way == "annealed" else 1, 1, sweeps)
    random = np.random.default_rng([seed, 1])
    states = random_states(chains, machine.units, random)
    visited, first_draws = [numbers_of(states)], []
    for number, present in enumerate(temperatures):
        if number % 50 == 0:
            progress(number / sweeps)
        draws = random.random(states.shape)
        states = sweep(machine, states, present, draws)
        visited.append(numbers_of(states))
        first_draws.append(draws[0].copy())
    return Sampling(machine, way, temperatures, np.array(first_draws), np.array(visited))
