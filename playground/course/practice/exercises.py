"""Small exercises with round numbers. A kind, a size and a seed always give the same one."""

import random
from collections.abc import Sequence
from functools import lru_cache
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from playground.course.practice.marking import slips_of, verdict_on
from playground.course.practice.questions import questions_at
from playground.course.practice.record import DIGITS, Exercise, KindName
from playground.course.practice.tolerance import tolerance
from playground.data.dataset import Data
from playground.data.examples import Task
from playground.data.sources import Listed
from playground.experiment import Experiment
from playground.messages import mark
from playground.network.architecture import Architecture
from playground.network.initialization import Initialization
from playground.network.layers import Dense
from playground.network.links import BIAS, Link
from playground.project import Project
from playground.topics.backprop.trace import Trace
from playground.topics.backprop.walk import stops_of, trace_example
from playground.training.optimizers.table import Training


class Kind(NamedTuple):
    label: str
    activation: str
    head: str
    targets: tuple[float, ...]
    rates: tuple[float, ...]


KINDS: dict[KindName, Kind] = {
    "relu": Kind(mark("ReLU units, linear outputs: no calculator"), "relu", "linear", (-1, 0, 1, 2), (0.1,)),
    "tanh": Kind(mark("tanh units, linear outputs"), "tanh", "linear", (-1, -0.5, 0.5, 1), (0.1, 0.2)),
    "logistic": Kind(
        mark("Logistic units, squared error"), "logistic", "logistic_squared", (0, 1), (0.4, 0.8)
    ),
    "softmax": Kind(mark("tanh units, softmax and cross-entropy"), "tanh", "softmax", (), (0.1, 0.2)),
}
_TENTHS = tuple(tenths / 10 for tenths in range(-9, 10) if tenths)
# Products of these stay short.
_HALVES = (-1.0, -0.5, 0.5, 1.0)
_INPUTS = (-2.0, -1.0, -0.5, 0.5, 1.0, 2.0)
_WHOLE_INPUTS = (-2.0, -1.0, 1.0, 2.0, 3.0)
# An answer is at least this many tolerances from 0, so that its sign and its factors matter.
_LEAST_CLEARANCE = 8
_MATRIX_SLIPS = ("transpose", "outer", "tanh_at_net", "logistic_at_net")


class Givens(Struct, frozen=True, forbid_unknown_fields=True):
    """The numbers of one exercise. The weights are in the order of `links_of`."""

    inputs: tuple[float, ...]
    targets: tuple[float, ...]
    weights: tuple[float, ...]
    rate: float


def links_of(sizes: Sequence[int]) -> list[Link]:
    """Layer by layer and unit by unit: the unit's weights, and then its bias."""
    return [
        link
        for layer, (before, size) in enumerate(pairwise(sizes), start=1)
        for unit in range(size)
        for link in (*(Link(layer, unit, layer - 1, n) for n in range(before)), Link(layer, unit, BIAS))
    ]


def drawn_givens(kind: Kind, sizes: Sequence[int], source: random.Random) -> Givens:
    def pick(values: Sequence[float]) -> float:
        # Only `random()` is guaranteed to give the same numbers in later versions of Python.
        return float(values[int(source.random() * len(values))])

    is_mental = kind.activation == "relu"
    inputs = tuple(pick(_WHOLE_INPUTS if is_mental else _INPUTS) for _ in range(sizes[0]))
    if kind.targets:
        targets = tuple(pick(kind.targets) for _ in range(sizes[-1]))
    else:
        chosen = pick(range(sizes[-1]))
        targets = tuple(float(k == chosen) for k in range(sizes[-1]))
    weights = tuple(pick(_HALVES if is_mental else _TENTHS) for _ in links_of(sizes))
    return Givens(inputs, targets, weights, pick(kind.rates))


def experiment_with(kind: Kind, sizes: Sequence[int], givens: Givens) -> Experiment:
    tasks: dict[str, Task] = {
        "softmax": "multiclass",
        "logistic": "multilabel" if sizes[-1] > 1 else "binary",
    }
    return Experiment(
        Data(Listed((givens.inputs,), (givens.targets,), tasks.get(kind.head, "regression")), validation=0.0),
        Architecture(sizes[0], tuple(Dense(size, kind.activation) for size in sizes[1:-1]), sizes[-1]),
        kind.head,
        Initialization(typed=tuple(zip(links_of(sizes), givens.weights, strict=True))),
        training=Training(optimizer="sgd", rate=givens.rate, batch=1),
    )


def is_instructive(trace: Trace) -> bool:
    """Whether the error falls, no unit is at a kink or saturated, and every layer learns."""
    if not 0.01 < trace.error_after < trace.error:
        return False
    for layer in range(1, trace.network.architecture.depth + 1):
        net_inputs = np.abs(trace.net_inputs(layer))
        if net_inputs.min() < 0.05 or net_inputs.max() > 2.5 or not trace.deltas(layer).any():
            return False
    return all(
        not question.answer or abs(question.answer) > _LEAST_CLEARANCE * tolerance(trace, question, DIGITS)
        for stop in stops_of(trace.project, "weight")
        for question in questions_at(trace, stop)
    )


def _shows_matrix_slips(trace: Trace) -> bool:
    """Whether a missing transpose, or a slope at the net input, gives a number that is known as that slip.

    With square matrices the shapes give no warning, so the numbers must. A unit that is off has 0 either way.
    """
    # Equal inputs would give the gradient equal columns.
    return len(set(trace.inputs)) > 1 and all(
        verdict_on(trace, question, round(value, DIGITS), DIGITS) == slip
        for stop in stops_of(trace.project, "weight")
        for question in questions_at(trace, stop)
        if question.kind in ("delta", "gradient")
        for slip, value in slips_of(trace, question)
        if slip in _MATRIX_SLIPS and (value or question.answer) and (question.link is None or slip == "outer")
    )


@lru_cache(maxsize=8)
def _start(exercise: Exercise) -> Project:
    source = random.Random(f"{exercise.kind} {exercise.size} {exercise.seed}")
    kind, sizes = KINDS[exercise.kind], exercise.sizes
    drawn = (Project.start(experiment_with(kind, sizes, drawn_givens(kind, sizes, source))) for _ in count())
    traces = filter(is_instructive, (trace_example(project, 0)[0] for project in drawn))
    return next(each.project for each in traces if exercise.size != "square" or _shows_matrix_slips(each))


def experiment_of(exercise: Exercise) -> Experiment:
    return _start(exercise).experiment


def is_open_in(exercise: Exercise, project: Project) -> bool:
    """Whether the project is this exercise as it was generated, neither edited nor trained."""
    start = _start(exercise)
    return project.experiment == start.experiment and np.array_equal(project.weights, start.weights)
