"""Training the restricted Boltzmann machine. A project has one for the digits, and one for its own data."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project
from playground.relatives.boltzmann_work import RestrictedMoment, RestrictedWork, extended
from playground.relatives.memories import Memories
from playground.relatives.restricted import Restricted, contrastive_divergence, untrained
from playground.topics.relatives.bits import Bits, chosen
from playground.topics.relatives.choices import Origin

USUAL_HIDDEN = 12
BATCH = 20
# One press of the button trains in this many stages. Each has as many epochs as give `_UPDATES` updates.
STAGES, _UPDATES = 20, 100


def measured(machine: Restricted, bits: Bits, epoch: int) -> RestrictedMoment:
    """The error is the mean squared difference between a visible unit and its reconstruction."""
    errors = tuple(float(np.mean((part - machine.reconstruction(part)) ** 2)) for part in bits.parts)
    if (log_partition := machine.log_partition()) is None:
        return RestrictedMoment(epoch, machine, errors, ())
    likelihoods = tuple(float(-machine.free_energy(part).mean()) - log_partition for part in bits.parts)
    return RestrictedMoment(epoch, machine, errors, likelihoods)


def begun(bits: Bits, hidden: int, seed: int) -> RestrictedWork:
    return RestrictedWork(bits.digest, (measured(untrained(bits.training, hidden, seed), bits, 0),))


def with_work(memories: Memories, bits: Bits, work: RestrictedWork) -> Memories:
    return (
        replace(memories, restricted_own=work) if bits.is_own else replace(memories, restricted_digits=work)
    )


class Subject(NamedTuple):
    """The data that the page works on."""

    bits: Bits
    objection: Refusal | None
    # The machine to show while the project holds none for these data.
    fresh: RestrictedWork

    def held_in(self, memories: Memories) -> RestrictedWork | None:
        """It may have been trained on other rows."""
        return memories.restricted_own if self.bits.is_own else memories.restricted_digits

    def work_in(self, memories: Memories) -> RestrictedWork:
        held, bits = self.held_in(memories), self.bits
        fits = held and (held.digest, held.machine.visible) == (bits.digest, len(bits.names))
        return held if held and fits and len(held.moments[0].errors) == len(bits.parts) else self.fresh


def subject_of(project: Project, origin: Origin, seed: int) -> Subject:
    bits, objection = chosen(project.dataset, origin)
    return Subject(bits, objection, begun(bits, USUAL_HIDDEN, seed))


def trained(work: RestrictedWork, bits: Bits, epochs: int, rate: float, seed: int) -> RestrictedWork:
    machine, start, rows = work.machine, work.moments[-1].time, bits.training
    for epoch in range(start, start + epochs):
        random = np.random.default_rng([seed, 1, epoch])
        order = random.permutation(len(rows))
        for first in range(0, len(rows), BATCH):
            machine = contrastive_divergence(machine, rows[order[first : first + BATCH]], rate, random)
    return replace(work, moments=extended(work.moments, measured(machine, bits, start + epochs)))


def epochs_in_a_stage(bits: Bits) -> int:
    return -(-_UPDATES // -(-len(bits.training) // BATCH))


def training(
    origin: Origin, rate: float, seed: int, project: Project, progress: Progress
) -> Iterator[Project]:
    subject = subject_of(project, origin, seed)
    work, bits = subject.work_in(project.memories), subject.bits
    for stage in range(STAGES):
        progress(stage / STAGES)
        work = trained(work, bits, epochs_in_a_stage(bits), rate, seed)
        yield replace(project, memories=with_work(project.memories, bits, work))
