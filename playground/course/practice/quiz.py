"""A student's way through the questions of one walk: what is open, what was tried, and the tally."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import structs

from playground.course.practice.exercises import is_open_in
from playground.course.practice.marking import verdict_on, verdict_on_shape
from playground.course.practice.matrix_questions import Blank, blanks_in
from playground.course.practice.questions import Question, is_frozen, questions_at
from playground.course.practice.record import (
    OPERANDS_HINT,
    Attempt,
    Exercise,
    Practice,
    Reply,
    Shape,
    Verdict,
)
from playground.course.practice.tolerance import tolerance
from playground.messages import Refusal
from playground.topics.backprop.matrix_steps import MatrixStep
from playground.topics.backprop.stops import Stop
from playground.topics.backprop.trace import Trace
from playground.topics.backprop.walk import Walk


class Tally(NamedTuple):
    at_once: int
    # Answered correctly after a hint or a wrong answer.
    with_help: int
    shown: int
    misses: Counter[Verdict]


def _fingerprint(trace: Trace) -> int:
    given = b"".join(array.tobytes() for array in (trace.slots(), trace.inputs, trace.raw_targets))
    # The errors reveal a change of function or optimizer. They are rounded, as computers differ slightly.
    return zlib.crc32(given + f"{trace.error:.8g} {trace.error_after:.8g} {trace.settings.rate}".encode())


@dataclass(frozen=True)
class Quiz:
    """The quiz at one stop of the walk. A student's action returns the next `Practice`."""

    walk: Walk
    digits: int
    practice: Practice
    questions: list[Question]
    # The questions neither answered nor given up. The first is being asked, and `tolerance` applies to it.
    hidden: list[Question]
    tolerance: float
    # The generated exercise, or None if the project differs from it.
    exercise: Exercise | None
    # In matrix form, the places of the questions. None by neuron.
    blanks: list[Blank] | None = None

    @staticmethod
    def at(walk: Walk, practice: Practice, digits: int, step: MatrixStep | None = None) -> "Quiz":
        """With a `step`, the questions are those of its matrices."""
        trace, exercise = walk.trace, practice.exercise
        if practice.fingerprint != (fingerprint := _fingerprint(trace)):
            practice = structs.replace(practice.afresh(), fingerprint=fingerprint)
        blanks = blanks_in(step) if step else None
        questions = questions_at(trace, walk.stop) if blanks is None else [each.question for each in blanks]
        hidden = _unsettled(questions, practice) if blanks is None else _unfilled(blanks, practice)
        allowed = tolerance(trace, hidden[0], digits) if hidden and not hidden[0].shape else 0.0
        is_generated = exercise and walk.row is not None and is_open_in(exercise, trace.project)
        exercise = exercise if is_generated else None
        return Quiz(walk, digits, practice, questions, hidden, allowed, exercise, blanks)

    @property
    def asked(self) -> Question | None:
        return next(iter(self.hidden), None)

    @property
    def attempt(self) -> Attempt:
        """The attempt at the question that is being asked."""
        return _attempt_at(self.hidden[0], self.practice)

    def attempt_at(self, question: Question) -> Attempt:
        return _attempt_at(question, self.practice)

    @property
    def blank(self) -> Blank | None:
        """The place of the question that is being asked, in matrix form."""
        return next((each for each in self.blanks or () if each.question is self.asked), None)

    @property
    def reply(self) -> Reply | None:
        reply = self.practice.reply
        return reply if reply and reply.stop == self.walk.stop else None

    @property
    def tally(self) -> Tally:
        attempts = self.practice.attempts
        right = [each for each in attempts if each.outcome == "right"]
        helped = sum(bool(each.hints or each.misses) for each in right)
        misses = Counter(verdict for each in attempts for verdict in set(each.misses))
        return Tally(len(right) - helped, helped, sum(each.outcome == "shown" for each in attempts), misses)

    def hinted(self) -> Practice:
        return _with(self.practice, self.hidden[0], hints=min(self.attempt.hints + 1, OPERANDS_HINT))

    def given_up(self) -> Practice:
        return _with(self.practice, self.hidden[0], outcome="shown")

    def _marked(
        self, practice: Practice, question: Question, typed: float | Shape
    ) -> tuple[Practice, Verdict]:
        if isinstance(typed, tuple):
            verdict = verdict_on_shape(question, typed)
        else:
            verdict = verdict_on(self.walk.trace, question, typed, self.digits)
        if verdict == "right":
            return _with(practice, question, outcome="right"), verdict
        if verdict == "short":  # Too few digits are not counted as a mistake.
            return practice, verdict
        return _with(practice, question, misses=(*_attempt_at(question, practice).misses, verdict)), verdict

    def answered(self, typed: float | Shape) -> tuple[Practice, Stop]:
        """By neuron the last right answer leads on. A finished matrix stays, so that it can be seen whole."""
        (practice, verdict), stop = self._marked(self.practice, self.hidden[0], typed), self.walk.stop
        if verdict == "right" and len(self.hidden) == 1 and self.blanks is None:
            stop = self.following(practice)
            return structs.replace(practice, reply=Reply(stop, typed, verdict)), stop
        return structs.replace(practice, reply=Reply(stop, typed, verdict)), self.place(practice)

    def _filled_by(self, count: int) -> list[Question]:
        """What this many numbers stand for: the matrix or the row that is being asked, or the rest of it."""
        asked = self.blank
        assert asked is not None
        matrix = [each for each in self.blanks or () if each.matrix is asked.matrix and not each.veiled]
        row = [each for each in matrix if each.cell[0] == asked.cell[0]]
        for blanks in (matrix, row):
            if len(blanks) == count:
                return [each.question for each in blanks]
        left = [each.question for each in matrix if each.question in self.hidden]
        if count > len(left):
            raise Refusal(
                "These are {count} numbers, and this matrix has {left} left to fill.",
                count=count,
                left=len(left),
            )
        return left[:count]

    def answered_together(self, numbers: Sequence[float]) -> tuple[Practice, Stop]:
        """Mark each of several entries, given row by row. The reply is about the first that is not right."""
        practice, marks = self.practice, list[tuple[float, Verdict]]()
        for question, typed in zip(self._filled_by(len(numbers)), numbers, strict=True):
            if question in self.hidden:
                practice, verdict = self._marked(practice, question, typed)
                marks.append((typed, verdict))
        misses = [each for each in marks if each[1] != "right"]
        reply = Reply(self.walk.stop, *(misses or marks)[0], (len(marks) - len(misses), len(marks)))
        return structs.replace(practice, reply=reply), self.place(practice)

    def place(self, practice: Practice) -> Stop:
        """The first open stop within this step. By neuron, a later one would show the open answers."""
        stops = [(each.question, each.stop) for each in self.blanks or () if each.stop]
        left = (stop for question, stop in stops if _unsettled([question], practice))
        return min(left, key=lambda stop: stop.order, default=stops[-1][1] if stops else self.walk.stop)

    def following(self, practice: Practice) -> Stop:
        """The next stop with something new in it: not a frozen weight, nor one that is answered already."""
        trace, stops = self.walk.trace, self.walk.stops
        for index in range(self.walk.index + 1, len(stops)):
            if self.blanks is None:
                questions = questions_at(trace, stops[index])
            else:
                blanks = blanks_in(MatrixStep.at(trace, stops[index]))
                questions = [each.question for each in blanks if each.stop]
            if _unsettled(questions, practice) or not (questions or is_frozen(trace, stops[index])):
                return stops[index]
        return stops[-1]


def _attempt_at(question: Question, practice: Practice) -> Attempt:
    return next((each for each in practice.attempts if each.key == question.key), Attempt(question.key))


def _with(practice: Practice, question: Question, **changes: object) -> Practice:
    attempt = structs.replace(_attempt_at(question, practice), **changes)
    others = (each for each in practice.attempts if each.key != attempt.key)
    return structs.replace(practice, attempts=(*others, attempt), reply=None)


def _settled(practice: Practice) -> set[str]:
    return {each.key for each in practice.attempts if each.outcome != "open"}


def _unsettled(questions: list[Question], practice: Practice) -> list[Question]:
    settled = _settled(practice)
    return [question for question in questions if question.key not in settled]


def _unfilled(blanks: list[Blank], practice: Practice) -> list[Question]:
    settled = _settled(practice)
    needed = [each.question for each in blanks if not each.prepares or each.prepares - settled]
    return _unsettled(needed, practice)
