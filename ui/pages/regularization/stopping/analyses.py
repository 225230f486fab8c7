"""What this page asks of the engine. No Qt here: it runs in the analyst's thread."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from playground.messages import Refusal
from playground.progress import Progress, portion
from playground.topics.regularization.early_stopping import Comparison, Plan, compare, plan_comparison
from playground.topics.regularization.early_stopping_theory import (
    Counts,
    Paths,
    effective_parameters,
    paths_in_plane,
)

from ....runtime.analyst import Analysis
from ....runtime.asking import Question
from ....runtime.frame import Frame

NAME = "stopping"
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Findings:
    comparison: Comparison
    # These come last. That one is refused does not spoil the rest.
    paths: Paths | Refusal | None = None
    counts: Counts | Refusal | None = None


def ask(frame: Frame) -> Question[Plan]:
    options = frame.options.regularize.stopping
    try:
        return Question(plan_comparison(frame.project, options.epochs, options.decay), options.started)
    except Refusal as refusal:
        return Question(refusal.to_keep(), None)


def findings_in(frame: Frame) -> Findings | None:
    """Those for other settings are kept for Undo, but never shown."""
    return frame.found(NAME, Findings) if ask(frame).is_answered_in(frame, NAME) else None


def _request(frame: Frame) -> Hashable:
    return ask(frame).request if frame.options.regularize.page == "stopping" else None


def _or_refusal(find: Callable[[Comparison, Progress], T], of: Comparison, progress: Progress) -> T | Refusal:
    try:
        return find(of, progress)
    except Refusal as refusal:
        return refusal.to_keep()


def _findings(frame: Frame, progress: Progress) -> Iterator[Findings]:
    plan = ask(frame).plan
    assert plan is not None
    for comparison in compare(plan, frame.project, portion(progress, 0, 0.9), frame.output):
        yield Findings(comparison)
    if not comparison.has_diverged:
        paths = _or_refusal(paths_in_plane, comparison, portion(progress, 0.9, 0.95))
        yield Findings(comparison, paths)
        yield Findings(
            comparison, paths, _or_refusal(effective_parameters, comparison, portion(progress, 0.95, 1))
        )


ANALYSES = (Analysis(NAME, _request, _findings, follows_weights=False, stands_alone=True),)
