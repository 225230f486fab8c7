"""What the page asks of the engine."""

from typing import cast

from playground.topics.regularization.early_stopping import Plan, plan_comparison
from playground.topics.regularization.early_stopping_theory import Findings, findings

from ....panels.sweeps import plan_analysis
from ....runtime.analysis import Question
from ....runtime.frame import Frame
from ..options import RegularizeOptions

NAME = "stopping"


def ask(frame: Frame) -> Question[Plan]:
    options = frame.options[RegularizeOptions].stopping
    return Question(frame, NAME, lambda: plan_comparison(frame.project, options.epochs, options.decay))


def findings_in(frame: Frame) -> Findings | None:
    return cast(Findings | None, ask(frame).value)


ANALYSES = (plan_analysis(NAME, findings, ask),)
