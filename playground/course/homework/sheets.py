"""One sheet for each student. Its numbers follow from a secret that no sheet holds."""

import hashlib
import random
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import msgspec
from msgspec import Struct

from playground.course.homework.items import items_of
from playground.course.homework.plan import Plan
from playground.course.practice.exercises import Givens, drawn_givens, is_instructive
from playground.course.practice.marking import slips_of
from playground.course.practice.record import DIGITS
from playground.course.practice.tolerance import tolerance
from playground.messages import Refusal
from playground.progress import Progress, checkpoint
from playground.topics.backprop.trace import Trace

# A sheet is the clearest of this many. Where good draws are rare, the first ones are not waited for.
_CANDIDATES, _PATIENCE, _MOST_DRAWS = 6, 80, 5_000
# Two results that lie within this many tolerances of each other may be mistaken for one another.
_TOO_CLOSE = 3


class Sheet(Struct, frozen=True, forbid_unknown_fields=True):
    # The name on the roster. Equal names have a number after them.
    student: str
    # A digest of what the sheet itself shows, so it says nothing about the secret.
    id: str
    givens: Givens


class Homework(Struct, frozen=True, forbid_unknown_fields=True):
    """The lecturer's record of what was set. The sheets are in the order of the roster."""

    plan: Plan
    secret: str
    sheets: tuple[Sheet, ...]


def labels_of(names: Sequence[str]) -> list[str]:
    """Two students called Li Wei become Li Wei (1) and Li Wei (2). Every other name stays as it is."""
    counts, taken, numbers, labels = Counter(names), set(names), Counter[str](), []
    for name in names:
        label = name
        while counts[name] > 1 and label in taken:
            numbers[name] += 1
            label = f"{name} ({numbers[name]})"
        taken.add(label)
        labels.append(label)
    return labels


def _confusions(trace: Trace, plan: Plan) -> int:
    """How many slips give the right answer, or the number of another slip."""
    count = 0
    for item in items_of(trace, plan.form):
        if (question := item.question).kind != "weight":
            gap = _TOO_CLOSE * tolerance(trace, question, DIGITS)
            results = [("right", question.answer), *slips_of(trace, question)]
            count += sum(a != b and abs(x - y) <= gap for (a, x), (b, y) in combinations(results, 2))
    return count


def _givens_for(plan: Plan, source: random.Random, taken: set[Givens]) -> Givens:
    confusions = dict[Givens, int]()
    for draws in range(_MOST_DRAWS):
        checkpoint()
        givens = drawn_givens(plan.kind, plan.sizes, source)
        if givens not in taken and is_instructive(trace := plan.trace(givens)):
            confusions[givens] = _confusions(trace, plan)
        if len(confusions) >= (_CANDIDATES if draws < _PATIENCE else 1):
            return min(confusions, key=confusions.__getitem__)
    raise Refusal(
        "There are not enough good exercises of this kind for the class. Choose other sizes or another "
        "activation."
    )


def set_homework(plan: Plan, names: Sequence[str], secret: str, progress: Progress) -> Homework:
    """A student's numbers depend on the name, so a name that is added at the end changes no other sheet."""
    plan.check()
    taken, sheets = set[Givens](), list[Sheet]()
    for label in labels_of(names):
        progress(len(sheets) / len(names))
        source = random.Random(hashlib.sha256(f"{secret}\0{label}".encode(errors="replace")).digest())
        taken.add(givens := _givens_for(plan, source, taken))
        digest = hashlib.sha256(msgspec.json.encode((label, plan, givens))).hexdigest()
        sheets.append(Sheet(label, digest[:16], givens))
    return Homework(plan, secret, tuple(sheets))
