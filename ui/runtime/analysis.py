"""How a page asks the engine for something slow."""

import inspect
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from playground.kept_runs import KeptRun
from playground.messages import Refusal
from playground.progress import Progress, unobserved
from playground.relatives.machines import Machine
from playground.topics.compare.studies import Terms, runs_for

from .frame import Frame, Request, Result

# A job that trains many networks starts by itself only if it is this short.
LONGEST_UNASKED_SECONDS = 3.0


def stored_runs(frame: Frame, name: str, plan: Any) -> tuple[KeptRun, ...]:
    """The networks that the analysis with this name left when it last finished this plan."""
    return runs_for(plan, frame.document.work.studies.get(name), frame.project)


@dataclass(frozen=True)
class Analysis:
    """A function of the engine, called as `job(project, *arguments)`. A generator yields ever better results.

    A job that has one of these parameters is also given: `progress`; `earlier`, its last result, which may
    have had other arguments; `cache`, a dictionary that all analyses of one document share; and `stored`,
    the runs that were saved when it last finished the same plan.
    """

    name: str
    job: Callable[..., object]
    # Gives the job's arguments, or None if the analysis is not wanted for this frame.
    arguments: Callable[[Frame], tuple[Any, ...] | None] = lambda _: ()
    # Gives whatever else the result depends on, which the job reads from the project.
    conditions: Callable[[Frame], Hashable] = lambda _: None
    # Keyword arguments whose change is no reason to run it again.
    hints: Callable[[Frame], Mapping[str, Any]] = lambda _: {}
    follows_weights: bool = True
    # Later results only refine the first, so it is better to restart with newer weights than to go on.
    only_sharpens: bool = False
    # Its request says all that it depends on, as when it trains networks of its own. So its result outlives
    # a change of the objective, for as long as the request stays the same.
    stands_alone: bool = False
    # Gives the networks of its finished result, to be saved with the project. Every job that trains has this.
    runs_to_store: Callable[[Any], tuple[KeptRun, ...]] | None = None
    # Gives all that those networks depend on, unless the job's first argument is a plan that says so.
    terms: Callable[[Frame], Terms] | None = None
    # Gives the kernel machines of its finished result, which are saved with the project too.
    machines_to_store: Callable[[Any], tuple[Machine, ...]] | None = None

    def request(self, frame: Frame) -> Request | None:
        arguments = self.arguments(frame)
        return None if arguments is None else Request(arguments, self.conditions(frame))

    def plan(self, frame: Frame) -> Any:
        """What its study is saved under. It is None if it saves nothing, or is not wanted."""
        if self.runs_to_store is None or (arguments := self.arguments(frame)) is None:
            return None
        return self.terms(frame) if self.terms else arguments[0]

    def answers(self, frame: Frame) -> bool:
        """Whether the frame's result is for the present request, though perhaps for earlier weights."""
        return self.name in frame.results and frame.results[self.name].request == self.request(frame)

    def is_answered_by(self, result: Result, frame: Frame) -> bool:
        has_moved = self.follows_weights and result.project.run is not frame.project.run
        return not has_moved and result.request == self.request(frame)

    def steps(self, frame: Frame, progress: Progress, cache: dict[str, Any]) -> Iterator[object]:
        earlier = frame.results[self.name].value if self.name in frame.results else None
        offers = {"progress": progress, "earlier": earlier, "cache": cache}
        if (plan := self.plan(frame)) is not None:
            offers["stored"] = stored_runs(frame, self.name, plan)
        parameters = inspect.signature(self.job).parameters
        given = {name: value for name, value in offers.items() if name in parameters}
        found = self.job(frame.project, *self.arguments(frame) or (), **given, **self.hints(frame))
        yield from found if isinstance(found, Iterator) else [found]


def complete(frame: Frame, analyses: Sequence[Analysis], progress: Progress = unobserved) -> Frame:
    """The frame with every analysis run to its end, here and now."""
    frame, cache = replace(frame, asks_all=True), dict[str, Any]()
    for analysis in analyses:
        if (request := analysis.request(frame)) is not None:
            with np.errstate(all="ignore"):
                *_, value = analysis.steps(frame, progress, cache)
            result = Result(value, frame.project, request, is_complete=True)
            frame = replace(frame, results={**frame.results, analysis.name: result})
    return frame


class Plan(Protocol):
    @property
    def rough_seconds(self) -> float: ...


P = TypeVar("P", bound=Plan)


class Question(Generic[P]):
    """What a page's controls ask of an analysis that trains many networks: a plan, or why there is none."""

    def __init__(self, frame: Frame, name: str, planned: Callable[[], P]) -> None:
        self.name, self.plan, self.refusal = name, None, None
        try:
            self.plan = planned()
        except Refusal as refusal:
            self.refusal = refusal.to_keep()
        self._is_asked = frame.asks_all or frame.asked.get(name) == self.plan
        self._frame = frame
        # A result for other settings is kept in case of Undo, but it is never shown.
        result = frame.results.get(name)
        self.result = result if result and result.request.arguments == (self.plan,) else None

    @property
    def arguments(self) -> tuple[P] | None:
        """The job's arguments, or None while a long plan waits for the user to press Start."""
        if self.plan is None:
            return None
        is_short = self.plan.rough_seconds <= LONGEST_UNASKED_SECONDS
        may_start = self._is_asked or is_short or stored_runs(self._frame, self.name, self.plan)
        return (self.plan,) if may_start else None

    @property
    def value(self) -> Any:
        return self.result and self.result.value

    @property
    def waits_for_start(self) -> bool:
        if self.plan is None or (self.result and self.result.is_complete):
            return False
        return self.arguments is None or bool(self.result and self.result.is_cancelled)
