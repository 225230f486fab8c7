"""What this page asks of the engine. No Qt here: it runs in the analyst's thread."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import lru_cache

from playground.messages import Refusal
from playground.progress import Progress
from playground.topics.bayes.comparison import Comparison, SizePlan, plan_comparison, run_comparison

from ....runtime.analyst import Analysis
from ....runtime.asking import Question
from ....runtime.frame import Frame
from ..evidence.analyses import is_unattended

NAME = "sizes"
# A wider range is thinned out to this many.
MOST_SIZES = 12


def ask(frame: Frame) -> Question[SizePlan]:
    options, curvature = frame.options.bayes.comparison, frame.options.bayes.curvature
    ends = (options.smallest, options.largest)
    try:
        plan = plan_comparison(
            frame.project, ends, MOST_SIZES, options.starts, options.grouping, curvature, options.layer
        )
    except Refusal as refusal:
        return Question(refusal.to_keep(), None)
    return Question(plan, Question(plan, None).stamp if is_unattended(frame.options) else options.started)


@lru_cache(maxsize=1)
def _ranked(comparison: Comparison, with_symmetry: bool) -> Comparison:
    """The same object each time, so that a plot can tell that it has drawn it."""
    return replace(comparison, with_symmetry=with_symmetry)


def comparison_in(frame: Frame) -> Comparison | None:
    """One of other settings is kept for Undo, but never shown."""
    found = frame.found(NAME, Comparison) if ask(frame).is_answered_in(frame, NAME) else None
    return found and _ranked(found, frame.options.bayes.comparison.symmetry)


def _request(frame: Frame) -> Hashable:
    return ask(frame).request if frame.options.bayes.page == "comparison" else None


def _comparisons(frame: Frame, progress: Progress) -> Iterator[Comparison]:
    plan = ask(frame).plan
    assert plan is not None
    return run_comparison(
        comparison_in(frame) or Comparison(plan), frame.project.dataset, progress, frame.output
    )


ANALYSES = (Analysis(NAME, _request, _comparisons, follows_weights=False, stands_alone=True),)
