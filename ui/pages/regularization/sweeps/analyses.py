"""What the page asks of the engine."""

from typing import cast

from playground.topics import examples
from playground.topics.regularization.choices import Measure
from playground.topics.regularization.sweep_plan import Plan, plan_sweep
from playground.topics.regularization.sweep_trials import Sweep, has_common_error_scale, sweeps

from ....panels.sweeps import plan_analysis
from ....runtime.analysis import Question
from ....runtime.examples import Example, Examples, gap_before_start
from ....runtime.frame import Frame
from ..options import RegularizeOptions

NAME = "sweeps"


def measure_of(frame: Frame, plan: Plan) -> Measure:
    has_choice = has_common_error_scale(plan, frame.project.dataset)
    return frame.options[RegularizeOptions].sweeps.measure if has_choice else "score"


def can_be_logarithmic(frame: Frame) -> bool:
    """A logarithmic axis needs positive values. An error rate is often 0, and a mixture's error negative."""
    if frame.options[RegularizeOptions].sweeps.measure == "error":
        return not frame.project.objective.head.is_density
    return frame.project.dataset.task == "regression"


def ask(frame: Frame) -> Question[Plan]:
    options = frame.options[RegularizeOptions].sweeps
    ends, counts = getattr(options, options.quantity), (options.steps, options.starts, options.epochs)
    return Question(
        frame, NAME, lambda: plan_sweep(frame.project, options.quantity, ends, *counts, options.layer)
    )


def sweep_in(frame: Frame) -> Sweep | None:
    return cast(Sweep | None, ask(frame).value)


_SWEEP = plan_analysis(NAME, sweeps, ask, Sweep.as_runs)
_SMALL = {"units": (1, 9), "rows": (5, 60), "steps": 5, "starts": 3, "epochs": 120}
_EXAMPLES = {
    quantity: Example(
        examples.sine_to_overfit, (_SWEEP,), (NAME,), _SMALL | {"quantity": quantity}, ("measure", "log")
    )
    for quantity in ("units", "decay", "rows")
}
EXAMPLES = Examples(
    NAME,
    lambda frame: gap_before_start(ask(frame), _EXAMPLES[frame.options[RegularizeOptions].sweeps.quantity]),
)
ANALYSES = (_SWEEP, EXAMPLES.analysis)
