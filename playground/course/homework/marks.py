"""Marks one student's answers. A step that is right given their own earlier numbers earns its mark."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from playground.course.homework.items import Item
from playground.course.homework.own_working import OwnWorking
from playground.course.practice.marking import verdict_on
from playground.course.practice.questions import Question
from playground.course.practice.record import DIGITS, Verdict
from playground.data.tables.cells import parse_number
from playground.messages import Refusal
from playground.topics.autodiff.arithmetic import value_of
from playground.topics.backprop.trace import Trace

LONGEST_ANSWER = 200
# A larger number is not worked on with, so that nothing overflows.
_LARGEST_CARRIED = 1e6
# Of a student's wrong answers, this many of the latest are tried as mere miscopies.
_MOST_MISCOPIES = 6
_HALF_A_DIGIT, _FEW_DIGITS = 0.5001 * 10.0**-DIGITS, 5 * 10.0**-DIGITS
_UNEXPLAINED = ("near", "wrong")

# "carried" differs from the key, but is right given the student's earlier slips.
Outcome = Verdict | Literal["carried", "blank", "unreadable"]


class Mark(NamedTuple):
    question: str
    typed: str
    # The key's answer, and the one that follows from the student's earlier numbers, which may be NaN.
    answer: float
    own_answer: float
    outcome: Outcome

    @property
    def is_earned(self) -> bool:
        return self.outcome in ("right", "carried")

    @property
    def is_mistake(self) -> bool:
        return not self.is_earned and self.outcome not in ("blank", "unreadable")


def number_in(text: str) -> float | None:
    """A number with a decimal point or comma, or an expression such as 1/4. None if it is neither."""
    text = text.strip().removeprefix("'")
    if not text or len(text) > LONGEST_ANSWER:
        return None
    if (number := parse_number(text, decimal_comma="," in text and "." not in text)) is not None:
        return number
    with suppress(Refusal):
        return value if math.isfinite(value := value_of(text)) else None
    return None


def _feeds(earlier: Question, later: Question) -> bool:
    """Whether the earlier answer may go into the later one."""
    if earlier.kind == "gradient":
        return later.kind == "weight" and earlier.link == later.link
    return earlier.kind not in ("error", "weight")


class _Marker:
    """Goes through one sheet in order, and keeps the numbers that the student goes on with."""

    def __init__(self, right: Trace, fillers: set[float]) -> None:
        self._right, self._fillers = right, fillers
        # As they were written down, and as a calculator may have kept them.
        self._own, self._unrounded = dict[Question, float](), dict[Question, float]()
        self._wrong = list[Question]()

    def _readings(self, question: Question, working: OwnWorking) -> Iterator[tuple[Trace, Question]]:
        """What the student may have gone on from: their own numbers, the right ones, or their own but one.

        The last is for a number that was worked out rightly, and then copied wrongly into its box.
        """
        yield working, working.asked_again(question)
        yield self._right, question
        if self._wrong:
            unrounded = OwnWorking(self._right, self._unrounded)
            yield unrounded, unrounded.asked_again(question)
        for miscopied in [each for each in self._wrong if _feeds(each, question)][-_MOST_MISCOPIES:]:
            mended = OwnWorking(self._right, {k: v for k, v in self._own.items() if k != miscopied})
            yield mended, mended.asked_again(question)

    def _outcome(self, question: Question, typed: float, working: OwnWorking) -> Outcome:
        if verdict_on(self._right, question, typed, DIGITS) == "right":
            return "right"
        verdicts = list[Verdict]()
        for trace, asked in self._readings(question, working):
            if math.isfinite(asked.answer):
                # Practice asks for more digits of a tiny number. Here, the sheet's decimals always do.
                is_rounded = abs(typed - asked.answer) <= _HALF_A_DIGIT
                verdicts.append("right" if is_rounded else verdict_on(trace, asked, typed, DIGITS))
                if verdicts[-1] == "right":  # Without an earlier slip, only the rounding has added up.
                    return "carried" if self._wrong else "right"
        return next((each for each in verdicts if each not in _UNEXPLAINED), verdicts[0])

    def mark(self, item: Item, text: str) -> Mark:
        question, working, typed = item.question, OwnWorking(self._right, self._own), number_in(text)
        expected = working.asked_again(question).answer
        if typed is None:
            return Mark(item.id, text, question.answer, expected, "unreadable" if text.strip() else "blank")
        mark = Mark(item.id, text, question.answer, expected, self._outcome(question, typed, working))
        if abs(typed) <= _LARGEST_CARRIED and (mark.is_earned or typed not in self._fillers):
            # `tolerance` takes a round number for an exact one. But the calculator may have kept more digits
            # than were written down, so the number is made a little less round.
            self._own[question] = expected if abs(typed - expected) < 1e-9 else typed * (1 + 1e-10)
            if not mark.is_earned or abs(typed - expected) > _FEW_DIGITS:
                self._unrounded[question] = self._own[question]
            self._wrong += [question] * mark.is_mistake
        return mark


def mark_sheet(right: Trace, items: Sequence[Item], answers: Mapping[str, str]) -> list[Mark]:
    """One mark for each question. After a blank, the marking goes on from what would have stood there."""

    def marked(fillers: set[float]) -> list[Mark]:
        marker = _Marker(right, fillers)
        with np.errstate(all="ignore"):
            return [marker.mark(item, answers.get(item.id, "")) for item in items]

    marks = marked(set())
    # Zeros in every box would follow from one another, and earn half the marks. So a number that stands
    # for no known reason in several boxes is a filler, and nothing follows from it.
    counts = Counter(number_in(mark.typed) for mark in marks if mark.outcome in _UNEXPLAINED)
    fillers = {number for number, count in counts.items() if count > 1 and number is not None}
    return marked(fillers) if fillers else marks
