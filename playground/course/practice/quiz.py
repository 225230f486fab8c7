"""A student's way through the questions of one walk: what is open, what was tried, and the tally."""

import zlib
from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct, structs

from playground.course.practice.exercises import Exercise
from playground.course.practice.marking import Verdict, verdict_on
from playground.course.practice.questions import Question, is_frozen, questions_at
from playground.course.practice.tolerance import tolerance
from playground.topics.backprop.stops import Stop
from playground.topics.backprop.trace import Trace
from playground.topics.backprop.walk import Walk

FORMULA_HINT, OPERANDS_HINT = 1, 2


class Attempt(Struct, frozen=True, forbid_unknown_fields=True):
    key: str
    outcome: Literal["open", "right", "shown"] = "open"
    hints: Annotated[int, Meta(ge=0, le=OPERANDS_HINT)] = 0
    misses: tuple[Verdict, ...] = ()


class Reply(Struct, frozen=True, forbid_unknown_fields=True):
    """The feedback on the latest answer. It is shown at `stop`, where that answer led."""

    stop: Stop
    typed: float
    verdict: Verdict


class Practice(Struct, frozen=True, forbid_unknown_fields=True):
    on: bool = False
    # The exercise that was generated last.
    exercise: Exercise | None = None
    # A checksum of the numbers that the attempts refer to. If they change, the attempts are dropped.
    fingerprint: int = 0
    attempts: tuple[Attempt, ...] = ()
    reply: Reply | None = None

    def afresh(self) -> "Practice":
        return Practice(True, self.exercise)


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

    @staticmethod
    def at(walk: Walk, practice: Practice, digits: int) -> "Quiz":
        trace, exercise = walk.trace, practice.exercise
        if practice.fingerprint != (fingerprint := _fingerprint(trace)):
            practice = structs.replace(practice.afresh(), fingerprint=fingerprint)
        questions = questions_at(trace, walk.stop)
        hidden = _unsettled(questions, practice)
        allowed = tolerance(trace, hidden[0], digits) if hidden else 0.0
        is_generated = exercise and walk.row is not None and exercise.is_open_in(trace.project)
        return Quiz(walk, digits, practice, questions, hidden, allowed, exercise if is_generated else None)

    @property
    def asked(self) -> Question | None:
        return next(iter(self.hidden), None)

    @property
    def attempt(self) -> Attempt:
        """The attempt at the question that is being asked."""
        key = self.hidden[0].key
        return next((each for each in self.practice.attempts if each.key == key), Attempt(key))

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

    def _with(self, **changes: object) -> Practice:
        attempt = structs.replace(self.attempt, **changes)
        others = (each for each in self.practice.attempts if each.key != attempt.key)
        return structs.replace(self.practice, attempts=(*others, attempt), reply=None)

    def hinted(self) -> Practice:
        return self._with(hints=min(self.attempt.hints + 1, OPERANDS_HINT))

    def given_up(self) -> Practice:
        return self._with(outcome="shown")

    def answered(self, typed: float) -> tuple[Practice, Stop]:
        verdict, stop = verdict_on(self.walk.trace, self.hidden[0], typed, self.digits), self.walk.stop
        if verdict == "right":
            practice = self._with(outcome="right")
            if len(self.hidden) == 1:
                stop = self.following(practice)
        elif verdict == "short":  # Too few digits are not counted as a mistake.
            practice = self.practice
        else:
            practice = self._with(misses=(*self.attempt.misses, verdict))
        return structs.replace(practice, reply=Reply(stop, typed, verdict)), stop

    def following(self, practice: Practice) -> Stop:
        """The next stop with something new in it: not a frozen weight, nor one that is answered already."""
        trace, stops = self.walk.trace, self.walk.stops
        for index in range(self.walk.index + 1, len(stops)):
            questions = questions_at(trace, stops[index])
            if _unsettled(questions, practice) or not (questions or is_frozen(trace, stops[index])):
                return stops[index]
        return stops[-1]


def _unsettled(questions: list[Question], practice: Practice) -> list[Question]:
    settled = {each.key for each in practice.attempts if each.outcome != "open"}
    return [question for question in questions if question.key not in settled]
