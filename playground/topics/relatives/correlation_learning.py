"""The small Boltzmann machine learns from its two correlations, and is edited by hand."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.progress import Progress
from playground.project import Project
from playground.relatives import boltzmann
from playground.relatives.boltzmann import MOST_UNITS, Correlations, Machine, random_machine
from playground.relatives.boltzmann_work import SmallMoment, SmallWork, extended, read_patterns

UPDATES = 2000
CHAINS, SWEEPS = 200, 10
_STAGES = 16


class Rule(NamedTuple):
    rate: float
    # Whether Gibbs sampling estimates the correlations. Otherwise they are summed over all states.
    is_sampled: bool
    seed: int


def correlations_of(moment: SmallMoment, wanted: Array, rule: Rule) -> Correlations:
    """Those of the next update. Its draws follow from the seed and from the number of the update."""
    if not rule.is_sampled:
        return boltzmann.exact_correlations(moment.machine, wanted)
    random = np.random.default_rng([rule.seed, 2, moment.time])
    return boltzmann.sampled_correlations(moment.machine, wanted, CHAINS, SWEEPS, random)


def learned(work: SmallWork, rule: Rule, updates: int) -> SmallWork:
    moment = work.moments[-1]
    for _ in range(updates):
        correlations = correlations_of(moment, work.wanted, rule)
        moment = SmallMoment(moment.time + 1, boltzmann.updated(moment.machine, correlations, rule.rate))
    return replace(work, moments=extended(work.moments, moment))


def learning(rule: Rule, project: Project, progress: Progress) -> Iterator[Project]:
    """`UPDATES` updates, in stages that start short, since most changes come early."""
    work, done = project.memories.boltzmann, 0
    for stage in range(1, _STAGES + 1):
        progress(done / UPDATES)
        due = int(UPDATES * (stage / _STAGES) ** 2)
        work, done = learned(work, rule, due - done), due
        yield replace(project, memories=replace(project.memories, boltzmann=work))


@dataclass(frozen=True, eq=False)
class Update:
    """One moment of learning, with the update that would follow it."""

    moment: SmallMoment
    correlations: Correlations
    after: Machine
    # The probability of each state of the visible units.
    probabilities: Array


@lru_cache(maxsize=4)
def update_at(work: SmallWork, place: int, rule: Rule) -> Update:
    moment = work.moments[place]
    correlations = correlations_of(moment, work.wanted, rule)
    after = boltzmann.updated(moment.machine, correlations, rule.rate)
    return Update(moment, correlations, after, np.exp(moment.machine.visible_log_probabilities()))


@lru_cache(maxsize=2)
def divergences(work: SmallWork) -> Array:
    return np.array([boltzmann.divergence(each.machine, work.wanted) for each in work.moments])


def with_patterns(work: SmallWork, text: str, seed: int) -> SmallWork:
    """Patterns of the same length keep the weights. Another length needs another machine."""
    patterns, machine = read_patterns(text), work.machine
    if patterns == work.patterns:
        return work
    if (visible := len(patterns[0])) != machine.visible:
        machine = random_machine(visible, min(machine.hidden, MOST_UNITS - visible), seed)
    return SmallWork.starting(patterns, machine)


def restarted(work: SmallWork, hidden: int, seed: int) -> SmallWork:
    return SmallWork.starting(work.patterns, random_machine(work.machine.visible, hidden, seed))


def edited(work: SmallWork, place: int, link: tuple[int, int], value: float) -> SmallWork:
    """The machine of that moment with one weight changed. Learning counts its updates anew from there."""
    machine = work.moments[min(place, len(work.moments) - 1)].machine
    if max(link) >= machine.units or machine.parameters[link] == value:
        return work
    return SmallWork.starting(work.patterns, machine.with_parameter(*link, value))
