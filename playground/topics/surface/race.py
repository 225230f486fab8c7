"""Several optimizers from one start, side by side at equal cost (PRML 5.2.3, 5.2.4)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from playground.arrays import Array
from playground.kept_runs import KeptRun, SeedRun
from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project
from playground.topics.compare.curves import losses_of
from playground.topics.compare.studies import stored_at, through
from playground.topics.comparison import Entrant, Standing, side_by_side
from playground.topics.retraining import with_training
from playground.training.history import Record
from playground.training.optimizers.table import Memory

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
    # Its history holds the points. It is None for an optimizer that could not start.
    project: Project | None


class _Path:
    """The points of one optimizer's way down."""

    def __init__(self, start: Project, budget: int) -> None:
        # Every early step is kept, since the paths bend most there; later ones are spaced by cost.
        points = max(min(MOST_POINTS, _NUMBERS_PER_PATH // max(start.weights.size, 1)) - LAPS - 1, 3)
        self._early, self._spacing = points // 3, budget / (points - points // 3)
        self._latest = _point(0.0, start)
        self._points, self._epoch, self._has_overflowed = [self._latest], 0, False

    def add(self, spent: float, project: Project) -> None:
        point = _point(spent, project)
        self._has_overflowed |= not math.isfinite(point[1])
        if project.epoch > self._epoch and not self._has_overflowed:
            self._epoch, self._latest = project.epoch, point
            if project.epoch <= self._early or spent >= self._points[-1][0] + self._spacing:
                self._points.append(self._latest)

    def runner(self, optimizer: str, standing: Standing) -> Runner:
        if self._points[-1] is not self._latest:
            self._points.append(self._latest)
        evaluations, values, records = zip(*self._points, strict=True)
        project, weights = standing.project, np.array([each.weights for each in records])
        if project:
            project = through(project, records, "diverged" if self._has_overflowed else project.run.stopped)
        outcome = "too large" if standing.refusal else (project and project.run.stopped) or ""
        return Runner(optimizer, np.array(evaluations), np.array(values), weights, outcome, project)


@np.errstate(all="ignore")
def _objective_at(project: Project, record: Record) -> float:
    batch = project.dataset.batches["training"]
    terms = (penalty.value(record.weights, batch) for penalty in project.objective.penalties)
    return float(sum(terms, record.training_error))


def _point(spent: float, project: Project) -> tuple[float, float, Record]:
    record = replace(project.run.history.kept[-1], memory=Memory())
    return spent, _objective_at(project, record), record


def as_runs(runners: Sequence[Runner]) -> tuple[KeptRun, ...]:
    """What is saved of a finished race: each path as a history, with its cost among the curves."""
    return tuple(
        KeptRun(
            each.optimizer, (SeedRun(project, losses_of(project)._replace(gradients=each.evaluations)),), n
        )
        for n, each in enumerate(runners)
        if (project := each.project)
    )


def _restored(optimizer: str, stored: SeedRun | None, first: Project) -> Runner | None:
    if stored is None:
        return None
    run, evaluations = stored.project.run, stored.curves.gradients
    if len(evaluations) != len(run.history.kept) or not np.isfinite(evaluations).all():
        return None
    values = np.array([_objective_at(first, record) for record in run.history.kept])
    weights = np.array([record.weights for record in run.history.kept])
    runner = Runner(optimizer, evaluations, values, weights, run.stopped or "", stored.project)
    return runner if np.isfinite(values).all() else None


def race(
    project: Project,
    start: ArrayLike,
    optimizers: Sequence[str],
    budget: int,
    progress: Progress,
    stored: Sequence[KeptRun] = (),
) -> Iterator[tuple[Runner, ...]]:
    """The standings after each lap, until `budget` gradients are spent or every optimizer has stopped.

    All use the full batch, and the first-order ones the project's rate, without its schedule and clipping.
    `progress` may raise to cancel.
    """
    if project.network.differs_in_training:
        raise Refusal(
            "With dropout or batch normalization, training descends another surface than the one that is "
            "drawn. To race the optimizers, switch those off in the Train view."
        )
    first = project.moved_to(np.asarray(start, float))
    known = [_restored(name, stored_at(stored, n, first), first) for n, name in enumerate(optimizers)]
    waiting = [name for name, runner in zip(optimizers, known, strict=True) if runner is None]
    paths = [_Path(first, budget) for _ in waiting]
    # The full-batch optimizers always have float64, so in a fair race the others have it too.
    with_full_batch = partial(
        with_training, first, batch=0, patience=None, schedule="constant", clip=None, precision="float64"
    )
    entrants = [
        Entrant(partial(with_full_batch, optimizer=name), budget, "gradients", path.add)
        for name, path in zip(waiting, paths, strict=True)
    ]
    for standings in side_by_side(entrants, LAPS, progress):
        running = map(_Path.runner, paths, waiting, standings)
        yield tuple(runner or next(running) for runner in known)
