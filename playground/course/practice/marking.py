"""The verdict on one typed answer."""

from typing import Literal

from playground.course.practice.questions import Question
from playground.course.practice.slips import Slip, slips_of
from playground.course.practice.tolerance import tolerance
from playground.topics.backprop.trace import Trace

# "short" is the answer with too few digits, and "near" misses by little.
Verdict = Literal["right", "short", "near", "wrong"] | Slip
_NEAR = 3
# A slip that leaves out a small factor magnifies the rounding of the others.
_MOST_MAGNIFICATION = 4.0


def _is_rounded(typed: float, value: float) -> bool:
    """To two significant digits or more."""
    return any(typed == float(f"{value:.{digits}g}") for digits in range(2, 12))


def verdict_on(trace: Trace, question: Question, typed: float, digits: int) -> Verdict:
    answer, allowed = question.answer, tolerance(trace, question, digits)
    miss = abs(typed - answer)
    if miss <= allowed * (1 + 1e-9):
        return "right"
    if _is_rounded(typed, answer):
        return "short"
    matches: list[tuple[float, Slip]] = []
    for slip, value in slips_of(trace, question):
        magnification = min(max(abs(value) / (abs(answer) or allowed), 1.0), _MOST_MAGNIFICATION)
        gap = abs(typed - value)
        fits = gap <= max(allowed * magnification, 0.01 * abs(value - answer)) or _is_rounded(typed, value)
        if fits and gap < miss / 2:
            matches.append((round(gap / allowed, 3), slip))
    if matches:
        return min(matches, key=lambda match: match[0])[1]
    return "near" if miss <= _NEAR * allowed else "wrong"
