"""What the Hopfield page asks of the engine. A recall takes milliseconds, so only the capacity is a job."""

from collections.abc import Iterator
from typing import Any

from playground.progress import Progress
from playground.project import Project
from playground.topics.relatives.capacity import Capacity, capacity
from playground.topics.relatives.recall import Recall, recall_of

from ....runtime.analysis import Analysis
from ....runtime.frame import Frame
from ....runtime.options import Options
from ....runtime.views import VIEWS
from .options import HopfieldOptions

PATH = ("relatives", "hopfield")


def own(options: Options) -> HopfieldOptions:
    """The view's options import this package, so their class is looked up by the view's name."""
    kind: Any = VIEWS[PATH[0]].options
    found: HopfieldOptions = options[kind].hopfield
    return found


def recall_in(frame: Frame) -> Recall:
    return recall_of(frame.project.memories, own(frame.options).cue)


def stop_in(frame: Frame) -> int:
    return min(own(frame.options).stop, recall_in(frame).end)


def link_in(frame: Frame) -> tuple[int, int]:
    last, (to, source) = recall_in(frame).network.size - 1, own(frame.options).link
    return min(to, last), min(source, last)


def _measure(project: Project, units: int, seed: int, progress: Progress) -> Iterator[Capacity]:
    return capacity(units, seed, progress)


def _arguments(frame: Frame) -> tuple[int, int] | None:
    options = own(frame.options)
    return (options.units, options.cue.seed) if options.topic == "capacity" else None


CAPACITY = Analysis("hopfield-capacity", _measure, _arguments, follows_weights=False, stands_alone=True)
