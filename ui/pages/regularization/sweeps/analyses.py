"""What this page asks of the engine. No Qt here: it runs in the analyst's thread."""

import math
import time
from collections.abc import Hashable, Iterator

from playground.messages import Refusal
from playground.progress import Progress
from playground.topics.regularization.sweep_plan import Plan, plan_sweep
from playground.topics.regularization.sweep_trials import Measure, Sweep, has_common_error_scale, run_sweep

from ....runtime.analyst import Analysis
from ....runtime.asking import Question
from ....runtime.frame import Frame

NAME = "sweeps"
_SECONDS_BETWEEN_DRAWINGS = 0.3


def ask(frame: Frame) -> Question[Plan]:
    options = frame.options.regularize.sweeps
    quantity, counts = options.quantity, (options.steps, options.starts, options.epochs)
    try:
        plan = plan_sweep(frame.project, quantity, getattr(options, quantity), *counts, options.layer)
    except Refusal as refusal:
        return Question(refusal.to_keep(), None)
    return Question(plan, options.started)


def sweep_in(frame: Frame) -> Sweep | None:
    """A sweep of other settings is kept for Undo, but never shown."""
    return frame.found(NAME, Sweep) if ask(frame).is_answered_in(frame, NAME) else None


def measure_of(frame: Frame, plan: Plan) -> Measure:
    has_choice = has_common_error_scale(plan, frame.project.dataset)
    return frame.options.regularize.sweeps.measure if has_choice else "score"


def can_be_logarithmic(frame: Frame) -> bool:
    """A share of mistakes is often 0, and a mixture density's error negative."""
    if frame.options.regularize.sweeps.measure == "error":
        return not frame.project.objective.head.is_density
    return frame.project.dataset.task == "regression"


def _request(frame: Frame) -> Hashable:
    return ask(frame).request if frame.options.regularize.page == "sweeps" else None


def _sweeps(frame: Frame, progress: Progress) -> Iterator[Sweep]:
    plan = ask(frame).plan
    assert plan is not None
    yielded = -math.inf
    for sweep in run_sweep(sweep_in(frame) or Sweep(plan), frame.project.dataset, progress, frame.output):
        # Drawing the page costs more than training a small network.
        if sweep.done == plan.count or time.monotonic() - yielded >= _SECONDS_BETWEEN_DRAWINGS:
            yield sweep
            yielded = time.monotonic()


ANALYSES = (Analysis(NAME, _request, _sweeps, follows_weights=False, stands_alone=True),)
