"""What the figures of the restricted Boltzmann machine take from a frame."""

from typing import NamedTuple

from playground.arrays import Array
from playground.progress import Progress
from playground.project import Project
from playground.relatives.boltzmann_work import RestrictedWork
from playground.topics.relatives.bits import Bits
from playground.topics.relatives.choices import Origin
from playground.topics.relatives.restricted_pictures import Step, samples, step_on
from playground.topics.relatives.restricted_training import Subject, subject_of

from ....runtime.analysis import Analysis
from ....runtime.frame import Frame
from ....runtime.options import Options
from ..machine_options import place_among
from ..options import RelativesOptions
from ..restricted_options import RestrictedOptions

STOPS = ("data", "up", "down", "again", "update")


def own(options: Options) -> RestrictedOptions:
    return options[RelativesOptions].restricted


def _choices(frame: Frame) -> tuple[Origin, int]:
    return own(frame.options).data, own(frame.options).seed


class Samples(NamedTuple):
    bits: Bits
    pictures: Array


def _samples(project: Project, origin: Origin, seed: int, progress: Progress) -> Samples:
    subject = subject_of(project, origin, seed)
    return Samples(subject.bits, samples(subject.work_in(project.memories).machine, seed, progress))


SUBJECT = Analysis("bits", subject_of, _choices, follows_weights=False)
SAMPLES = Analysis(
    "restricted-samples",
    _samples,
    lambda frame: _choices(frame) if own(frame.options).topic == "use" else None,
    lambda frame: (frame.project.memories.restricted_digits, frame.project.memories.restricted_own),
    follows_weights=False,
)


def work_in(frame: Frame, subject: Subject) -> RestrictedWork:
    return subject.work_in(frame.project.memories)


def moment_in(frame: Frame, subject: Subject) -> int:
    return place_among(own(frame.options).moment, len(work_in(frame, subject).moments))


class Walk(NamedTuple):
    """A step of learning, and where the user is in it."""

    step: Step
    stop: int
    row: int
    hidden: int
    visible: int


def walk_in(frame: Frame, subject: Subject) -> Walk:
    options, machine = own(frame.options), work_in(frame, subject).machine
    row = place_among(options.row, len(subject.bits.training))
    step = step_on(machine, subject.bits, row, options.rate, options.seed)
    hidden, visible = step.telling_units
    hidden = hidden if options.hidden_unit is None else place_among(options.hidden_unit, machine.hidden)
    visible = visible if options.visible_unit is None else place_among(options.visible_unit, machine.visible)
    return Walk(step, place_among(options.stop, len(STOPS)), row, hidden, visible)
