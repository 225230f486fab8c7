"""Several optimizers from one start, side by side at equal cost (PRML 5.2.3, 5.2.4)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from playground.arrays import Array
from playground.progress import Progress
from playground.project import Project
from playground.topics.comparison import Entrant, Standing, side_by_side
from playground.topics.retraining import with_training

LAPS = 30
MOST_POINTS = 300
# A large network's path has fewer points, to stay near this many numbers.
_NUMBERS_PER_PATH = 2_000_000


@dataclass(frozen=True)
class Runner:
    optimizer: str
    # The cost up to each point, from 0, counted in gradients on the full batch.
    evaluations: Array
    # The objective on the training rows.
    values: Array
    # (points, W)
    weights: Array
    # "converged", "stalled", "diverged" or "too large"; empty while running or out of budget.
    outcome: str


class _Path:
    """The points of one optimizer's way down."""

    def __init__(self, start: Project, budget: int) -> None:
        # Every early step is kept, since the paths bend most there; later ones are spaced by cost.
        points = max(min(MOST_POINTS, _NUMBERS_PER_PATH // max(start.weights.size, 1)) - LAPS - 1, 3)
        self._early, self._spacing = points // 3, budget / (points - points // 3)
        self._latest = (0.0, _objective_of(start), start.weights)
        self._points, self._epoch, self._has_overflowed = [self._latest], 0, False

    def add(self, spent: float, project: Project) -> None:
        self._has_overflowed |= not math.isfinite(value := _objective_of(project))
        if project.epoch > self._epoch and not self._has_overflowed:
            self._epoch, self._latest = project.epoch, (spent, value, project.weights)
            if project.epoch <= self._early or spent >= self._points[-1][0] + self._spacing:
                self._points.append(self._latest)

    def runner(self, optimizer: str, standing: Standing) -> Runner:
        if self._points[-1] is not self._latest:
            self._points.append(self._latest)
        evaluations, values, weights = map(np.array, zip(*self._points, strict=True))
        outcome = (
            "too large" if standing.refusal else "diverged" if self._has_overflowed else standing.stopped
        )
        return Runner(optimizer, evaluations, values, weights, outcome)


@np.errstate(all="ignore")
def _objective_of(project: Project) -> float:
    batch = project.dataset.batches["training"]
    terms = (penalty.value(project.weights, batch) for penalty in project.objective.penalties)
    return float(sum(terms, project.run.history.kept[-1].training_error))


def race(
    project: Project, start: ArrayLike, optimizers: Sequence[str], budget: int, progress: Progress
) -> Iterator[tuple[Runner, ...]]:
    """The standings after each lap, until `budget` gradients are spent or every optimizer has stopped.

    All use the full batch, and the first-order ones the project's rate. `progress` may raise to cancel.
    """
    first = project.moved_to(np.asarray(start, float))
    paths = [_Path(first, budget) for _ in optimizers]
    with_full_batch = partial(with_training, first, batch=0, patience=None)
    entrants = [
        Entrant(partial(with_full_batch, optimizer=name), budget, "gradients", path.add)
        for name, path in zip(optimizers, paths, strict=True)
    ]
    for standings in side_by_side(entrants, LAPS, progress):
        yield tuple(map(_Path.runner, paths, optimizers, standings))
