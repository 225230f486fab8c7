"""Several optimizers from one start, side by side at equal cost."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from playground.arrays import Array
from playground.project import Project
from playground.training import run as runs
from playground.training.optimizers.table import OPTIMIZERS

LAPS = 30
MOST_POINTS = 300
# A large network's path has fewer points, to stay near this many numbers.
_NUMBERS_PER_PATH = 2_000_000


@dataclass(frozen=True)
class Runner:
    optimizer: str
    # The cost up to each point, from 0, in gradients on the full batch. `Landscape` does the counting.
    evaluations: Array
    # The objective on the training rows.
    values: Array
    # (points, W)
    weights: Array
    # "converged", "stalled", "diverged" or "too large"; empty while running or out of budget.
    outcome: str


class _Lane:
    def __init__(self, project: Project, start: runs.Run, optimizer: str, budget: int) -> None:
        self._objective, self._optimizer = project.objective, optimizer
        self._batch = project.dataset.batches["training"]
        settings = structs.replace(project.experiment.training, optimizer=optimizer, batch=0, patience=None)
        self._runs = runs.train(project.objective, project.dataset, settings, 0, start)
        self.outcome = "" if OPTIMIZERS[optimizer].can_train(start.weights.size) else "too large"
        # Every early step is kept, since the paths bend most there; later ones are spaced by cost.
        points = max(min(MOST_POINTS, _NUMBERS_PER_PATH // max(start.weights.size, 1)) - LAPS - 1, 3)
        self._early = points // 3
        self._spacing = budget / (points - self._early)
        self._latest = (0.0, self._value(start), start.weights)
        self._path = [self._latest]
        self._spent, self._epoch = 0.0, 0
        # An iteration whose cost reaches beyond the present lap waits here.
        self._ahead: runs.Run | None = None

    def advance(self, limit: float, tick: Callable[[], None]) -> None:
        while not self.outcome:
            tick()
            run = self._ahead = self._ahead or next(self._runs)
            if self._spent + run.cost > limit:
                break
            self._spent, self._ahead, self.outcome = self._spent + run.cost, None, run.stopped or ""
            if run.epoch > self._epoch:
                self._take(run)
        if self._path[-1] is not self._latest:
            self._path.append(self._latest)

    def runner(self) -> Runner:
        evaluations, values, weights = map(np.array, zip(*self._path, strict=True))
        return Runner(self._optimizer, evaluations, values, weights, self.outcome)

    def _take(self, run: runs.Run) -> None:
        value = self._value(run)
        if not math.isfinite(value):
            self.outcome = "diverged"
            return
        self._epoch, self._latest = run.epoch, (self._spent, value, run.weights)
        if run.epoch <= self._early or self._spent >= self._path[-1][0] + self._spacing:
            self._path.append(self._latest)

    def _value(self, run: runs.Run) -> float:
        with np.errstate(all="ignore"):
            terms = (penalty.value(run.weights, self._batch) for penalty in self._objective.penalties)
            return float(sum(terms, run.history.kept[-1].training_error))


def race(
    project: Project,
    start: ArrayLike,
    optimizers: Sequence[str],
    budget: int,
    progress: Callable[[float], None],
) -> Iterator[tuple[Runner, ...]]:
    """The standings after each lap, until `budget` gradients are spent or every optimizer has stopped.

    All use the full batch, and the first-order ones the project's rate. `progress` may raise to cancel.
    """
    first = runs.start(project.objective, project.dataset, np.asarray(start, float))
    lanes = [_Lane(project, first, optimizer, budget) for optimizer in optimizers]
    for lap in range(LAPS):
        for number, lane in enumerate(lanes):
            lane.advance(budget * (lap + 1) / LAPS, partial(progress, (lap + number / len(lanes)) / LAPS))
        yield tuple(lane.runner() for lane in lanes)
        if all(lane.outcome for lane in lanes):
            break
    progress(1.0)
