"""Running a sweep, and what its networks say together (PRML figures 5.9 and 5.10)."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self, TypeVar

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Dataset, Part
from playground.kept_runs import KeptRun, SeedRun
from playground.progress import Progress, portion, unobserved
from playground.project import Project
from playground.topics.compare.curves import losses_of
from playground.topics.comparison import Entrant, Standing, one_by_one
from playground.topics.fit.fits import Fit, fit_of, with_short_history
from playground.topics.regularization.choices import Measure
from playground.topics.regularization.sweep_plan import Plan
from playground.topics.retraining import SECONDS_BETWEEN_YIELDS
from playground.training.optimizers.table import OPTIMIZERS

JUDGED_PARTS: tuple[Part, ...] = ("training", "validation")

# The memory for the error curves of all networks together.
_HISTORY_BYTES = 48 * 2**20
_MOST_RECORDS = 100


@dataclass(frozen=True, eq=False)
class Trial:
    value: float
    # The number of the random start, counted from 1.
    start: int
    fit: Fit

    def measured(self, measure: Measure, part: Part) -> float:
        if measure == "error":
            record = self.fit.project.run.history.kept[-1]
            return record.training_error if part == "training" else record.validation_error or 0.0
        score = self.fit.assessment.scores[part]
        return (score.rmse or 0.0) if score.accuracy is None else 1 - score.accuracy


@dataclass(frozen=True, eq=False)
class Sweep:
    plan: Plan
    trials: tuple[Trial, ...] = ()
    # The number of networks whose training diverged. They are left out of the medians.
    diverged: int = 0

    @property
    def done(self) -> int:
        return len(self.trials) + self.diverged

    @cached_property
    def by_value(self) -> dict[float, list[Trial]]:
        groups: dict[float, list[Trial]] = {value: [] for value in self.plan.values}
        for trial in self.trials:
            groups[trial.value].append(trial)
        return {value: group for value, group in groups.items() if group}

    def medians(self, measure: Measure, part: Part) -> Array:
        """The median over the starts, for each value in `by_value`."""
        groups = self.by_value.values()
        return np.array([np.median([trial.measured(measure, part) for trial in group]) for group in groups])

    def ranked(self, value: float, measure: Measure) -> list[Trial]:
        """The starts of one value, the best on validation first."""
        return sorted(self.by_value[value], key=lambda trial: trial.measured(measure, "validation"))

    def best(self, measure: Measure) -> Trial:
        return min(self.trials, key=lambda trial: trial.measured(measure, "validation"))

    def best_value(self, measure: Measure) -> float:
        return list(self.by_value)[int(self.medians(measure, "validation").argmin())]

    def typical(self, measure: Measure) -> tuple[Trial, Trial, Trial]:
        """The median start of the first value, the best (if that is an end, the middle one) and the last."""
        values, best = list(self.by_value), self.best_value(measure)
        middle = best if best in values[1:-1] else values[len(values) // 2]
        low, between, high = (
            (ranked := self.ranked(value, measure))[(len(ranked) - 1) // 2]
            for value in (values[0], middle, values[-1])
        )
        return low, between, high

    def trial_of(self, project: Project) -> Trial | None:
        return next((trial for trial in self.trials if trial.fit.is_loaded_in(project)), None)

    def entrant(self, start: Callable[[], Project]) -> Entrant:
        """How each of its networks is trained."""
        return Entrant(start, self.plan.epochs)

    def trial(self, value: float, start: int, standing: Standing, output: int) -> Trial | None:
        """What is kept of a finished network; None if it diverged."""
        if standing.refusal:
            raise standing.refusal
        if standing.project is None or standing.stopped == "diverged":
            return None
        records = _HISTORY_BYTES // (self.plan.count * max(standing.project.weights.nbytes, 1))
        project = with_short_history(standing.project, max(min(records, _MOST_RECORDS), 2))
        return self.trial_from(value, start, project, output)

    def trial_from(self, value: float, start: int, project: Project, output: int) -> Trial:
        return Trial(value, start, fit_of(project, output))

    def as_runs(self) -> tuple[KeptRun, ...]:
        """One run for each value, to be saved. Its number is the value's place in the plan."""
        return tuple(
            KeptRun(
                f"{value:g}",
                tuple(SeedRun(each.fit.project, losses_of(each.fit.project)) for each in trials),
                self.plan.values.index(value),
            )
            for value, trials in self.by_value.items()
        )

    def restored(self, runs: Sequence[KeptRun], output: int) -> Self:
        """The finished sweep that gave these runs. The networks that they lack had diverged."""
        found = {(run.number, each.seed): each.project for run in runs for each in run.seeds}
        trials = [
            self.trial_from(value, start, project, output)
            for value, start in _in_order(self.plan)
            if (project := found.get((self.plan.values.index(value), start)))
        ]
        return replace(self, trials=tuple(trials), diverged=max(self.plan.count - len(trials), 0))


S = TypeVar("S", bound=Sweep)


def has_common_error_scale(plan: Plan, dataset: Dataset) -> bool:
    """Targets are standardized on the training rows, so other rows give the error other units."""
    return not (plan.quantity == "rows" and plan.experiment.data.standardize and dataset.task == "regression")


def _in_order(plan: Plan) -> list[tuple[float, int]]:
    """One start of each value outlines the curve. Then a value's other starts can train together."""
    pairs = [(value, start + 1) for start in range(plan.starts) for value in plan.values]
    if OPTIMIZERS[plan.experiment.training.optimizer].full_batch:
        return pairs
    return pairs[: len(plan.values)] + sorted(pairs[len(plan.values) :])


def run_sweep(sweep: S, dataset: Dataset, progress: Progress = unobserved, output: int = 0) -> Iterator[S]:
    """Go on with a sweep, and yield it after each network.

    `dataset` is that of the project which the plan was made from.
    """
    plan, datasets = sweep.plan, dict[float, Dataset]()

    def started(value: float, start: int) -> Project:
        experiment = plan.experiment_for(value, start)
        if plan.quantity == "rows" and value not in datasets:
            datasets[value] = Dataset(experiment.data, dataset.sample)
        return Project.start(experiment, datasets.get(value, dataset))

    yield sweep
    waiting = _in_order(plan)[sweep.done :]
    entrants = [sweep.entrant(partial(started, *each)) for each in waiting]
    for number, standing in one_by_one(entrants, portion(progress, sweep.done / plan.count, 1)):
        if standing.is_finished:
            if trial := sweep.trial(*waiting[number], standing, output):
                sweep = replace(sweep, trials=(*sweep.trials, trial))
            else:
                sweep = replace(sweep, diverged=sweep.diverged + 1)
            yield sweep


def sweeps(
    project: Project,
    plan: Plan,
    progress: Progress,
    output: int = 0,
    earlier: Sweep | None = None,
    stored: Sequence[KeptRun] = (),
) -> Iterator[Sweep]:
    """Yields the sweep a few times a second and at its end. An earlier one with the same plan is resumed."""
    yielded, start = -math.inf, earlier if earlier and earlier.plan == plan else Sweep(plan)
    if stored and start.done < plan.count:
        start = start.restored(stored, output)
    for sweep in run_sweep(start, project.dataset, progress, output):
        if sweep.done == plan.count or time.monotonic() - yielded >= SECONDS_BETWEEN_YIELDS:
            yield sweep
            yielded = time.monotonic()
