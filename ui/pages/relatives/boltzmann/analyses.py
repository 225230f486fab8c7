"""What the figures of the small Boltzmann machine take from a frame."""

from playground.progress import Progress
from playground.project import Project
from playground.relatives.boltzmann import Machine
from playground.topics.relatives.choices import Way
from playground.topics.relatives.correlation_learning import Rule, Update, update_at
from playground.topics.relatives.gibbs import Sampling, sample

from ....runtime.analysis import Analysis
from ....runtime.frame import Frame
from ....runtime.options import Options
from ..boltzmann_options import BoltzmannOptions
from ..machine_options import place_among
from ..options import RelativesOptions


def own(options: Options) -> BoltzmannOptions:
    return options[RelativesOptions].boltzmann


def rule_of(options: Options) -> Rule:
    return Rule(own(options).rate, own(options).sampled, own(options).seed)


def _sample(
    _: Project, machine: Machine, way: Way, temperature: float, seed: int, progress: Progress
) -> Sampling:
    return sample(machine, way, temperature, seed, progress)


def _arguments(frame: Frame) -> tuple[Machine, Way, float, int] | None:
    options, machine = own(frame.options), frame.project.memories.boltzmann.machine
    return (machine, options.way, options.temperature, options.seed) if options.topic == "sampling" else None


SAMPLING = Analysis("gibbs", _sample, _arguments, follows_weights=False)


def stop_in(frame: Frame, sampling: Sampling) -> int:
    return place_among(own(frame.options).stop, len(sampling.stops))


def moment_in(frame: Frame) -> int:
    """Sampling always uses the latest weights."""
    options, moments = own(frame.options), frame.project.memories.boltzmann.moments
    return place_among(options.moment if options.topic == "learning" else None, len(moments))


def machine_in(frame: Frame) -> Machine:
    return frame.project.memories.boltzmann.moments[moment_in(frame)].machine


def update_in(frame: Frame) -> Update:
    return update_at(frame.project.memories.boltzmann, moment_in(frame), rule_of(frame.options))


def link_in(frame: Frame) -> tuple[int, int]:
    first, second = sorted(own(frame.options).link)
    return (first, second) if second < machine_in(frame).units else (0, 1)
