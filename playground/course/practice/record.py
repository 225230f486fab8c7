"""What is kept of a student's practice: the exercise, the attempts and their verdicts.

The window reads this as it starts, so it imports none of the mathematics.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.topics.backprop.stops import Stop

# The decimals that an exercise is worked to.
DIGITS = 4
MAX_SEED = 999_999

KindName = Literal["relu", "tanh", "logistic", "softmax"]
Size = Literal["small", "medium", "square", "large", "deep"]
_SIZES: dict[Size, tuple[int, ...]] = {
    "small": (2, 1, 1),
    "medium": (2, 2, 1),
    "square": (2, 2, 2),
    "large": (3, 2, 2),
    "deep": (2, 2, 2, 1),
}
SIZES = tuple(_SIZES)


class Exercise(Struct, frozen=True, forbid_unknown_fields=True):
    kind: KindName = "tanh"
    size: Size = "medium"
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)] = 1

    @property
    def sizes(self) -> tuple[int, ...]:
        *others, outputs = _SIZES[self.size]
        return (*others, outputs + (self.kind == "softmax"))


Shape = tuple[int, int]

AdditionSlip = Literal["mask", "scaling", "residual", "routes"]

Slip = Literal[
    "sign", "slope", "updated", "bias", "half", "extra_half", "extra_slope", "function", "early", "activity",
    "rate", "log", "transpose", "outer", "swapped", "tanh_at_net", "logistic_at_net",
    AdditionSlip,
]  # fmt: skip
# "short" is the right answer with too few digits. "near" is within a few tolerances of it.
# "shape" is a wrong shape.
Verdict = Literal["right", "short", "near", "wrong", "shape"] | Slip

FORMULA_HINT, OPERANDS_HINT = 1, 2


class Attempt(Struct, frozen=True, forbid_unknown_fields=True):
    key: str
    outcome: Literal["open", "right", "shown"] = "open"
    hints: Annotated[int, Meta(ge=0, le=OPERANDS_HINT)] = 0
    misses: tuple[Verdict, ...] = ()


class Reply(Struct, frozen=True, forbid_unknown_fields=True):
    """The feedback on the latest answer. It is shown at `stop`, where that answer led."""

    stop: Stop
    typed: float | Shape
    verdict: Verdict
    # Of several entries that were given at once: how many were right, and how many there were.
    score: tuple[int, int] | None = None


class Practice(Struct, frozen=True, forbid_unknown_fields=True):
    on: bool = False
    # The exercise that was generated last.
    exercise: Exercise | None = None
    # A checksum of the numbers that the attempts refer to. If they change, the attempts are dropped.
    fingerprint: int = 0
    attempts: tuple[Attempt, ...] = ()
    reply: Reply | None = None
    # Set while a small exercise stands in for a large network: the ID of its lesson, or "" for the project.
    instead_of: str | None = None

    def afresh(self) -> "Practice":
        return Practice(True, self.exercise, instead_of=self.instead_of)
