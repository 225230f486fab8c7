"""When an analysis that trains many networks may begin: a short one by itself, a long one when asked."""

import math
import zlib
from typing import Generic, Protocol, TypeVar

import msgspec
from msgspec import structs

from playground.data.dataset import Data
from playground.experiment import Experiment
from playground.messages import Refusal

from .frame import Frame, Options

LONGEST_UNASKED_SECONDS = 3.0
# In place of a stamp, which is never negative.
_ANY_PLAN = -1


class Plan(Protocol):
    @property
    def experiment(self) -> Experiment: ...

    @property
    def rough_seconds(self) -> float: ...


P = TypeVar("P", bound=Plan)


class Question(Generic[P]):
    """What a page's controls and the project come to: a plan, or the reason why there is none."""

    def __init__(self, plan: P | Refusal, started: int | None) -> None:
        self.plan = None if isinstance(plan, Refusal) else plan
        self.refusal = plan if isinstance(plan, Refusal) else None
        self._started = started

    @property
    def stamp(self) -> int:
        """Start keeps this in the options, so that it starts this plan and no later one."""
        assert self.plan is not None
        experiment = self.plan.experiment
        # A table is too long to read at every frame; its size is part of the seconds.
        data = structs.replace(experiment.data, source=Data().source)
        fields = vars(self.plan) | {"experiment": structs.replace(experiment, data=data)}
        return zlib.crc32(msgspec.msgpack.encode(fields, order="deterministic"))

    @property
    def request(self) -> P | None:
        if self.plan is None or self.plan.rough_seconds <= LONGEST_UNASKED_SECONDS:
            return self.plan
        return self.plan if self._started is not None and self._started in (_ANY_PLAN, self.stamp) else None

    def is_answered_in(self, frame: Frame, name: str) -> bool:
        return name in frame.results and frame.results[name].request == self.plan

    def waits_for_start(self, frame: Frame, name: str) -> bool:
        result = frame.results[name] if self.is_answered_in(frame, name) else None
        if result is not None and result.is_complete:
            return False
        return self.plan is not None and (self.request is None or bool(result and result.is_cancelled))


def without_waiting(options: Options) -> Options:
    """For the command line, where naming a plot is asking for it."""
    pages = options.regularize
    started = {
        name: structs.replace(getattr(pages, name), started=_ANY_PLAN) for name in ("sweeps", "stopping")
    }
    invariance = structs.replace(pages.invariance, allowance=math.inf)
    return structs.replace(
        options,
        regularize=structs.replace(pages, invariance=invariance, **started),
        activations=structs.replace(options.activations, started=_ANY_PLAN),
    )
