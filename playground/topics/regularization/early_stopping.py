"""Early stopping beside weight decay: one run without a penalty, and a minimum for each λ (PRML 5.5.2)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from playground.arrays import Array
from playground.experiment import Experiment
from playground.kept_runs import KeptRun
from playground.messages import Refusal
from playground.progress import Progress, portion
from playground.project import Project
from playground.topics.compare.studies import resumed, through, to_store, whole
from playground.topics.fit.fits import Fit, fit_of
from playground.topics.regularization.sweep_plan import values_between
from playground.topics.retraining import (
    converging_optimizer,
    require_minimum_under_decay,
    rough_seconds_per_epoch,
    trained,
    training,
    with_penalties,
    with_training,
)
from playground.training.effort import updates_per_epoch
from playground.training.history import Record
from playground.training.optimizers.table import Memory, Training
from playground.training.penalties.regularization import Regularization

DECAYS = 21
# The most iterations spent on the minimum for one λ.
MOST_ITERATIONS = 200
_EPOCHS_KEPT = 120
# The places of its networks in a saved study. The minima follow the first in the order of their decays.
_STOPPED, _PATH, _FIRST_MINIMUM = range(3)


@dataclass(frozen=True)
class Plan:
    """All that the comparison depends on. Training on, or loading one of its networks, keeps the plan."""

    # The user's experiment without penalties or patience, and in float64, as the minima are.
    experiment: Experiment
    initial_weights: bytes
    epochs: int
    # Ascending.
    decays: tuple[float, ...]
    rough_seconds: float


def plan_comparison(project: Project, epochs: int, ends: tuple[float, float]) -> Plan:
    if "validation" not in project.dataset.rows:
        raise Refusal("There are no validation examples. Raise their share in the Train view.")
    if not project.weights.size:
        raise Refusal("Every weight is frozen, so there is nothing to train.")
    require_minimum_under_decay(project)
    decays = values_between(project, "decay", ends, DECAYS)
    settings = structs.replace(project.experiment.training, patience=None, precision="float64")
    experiment = structs.replace(project.experiment, training=settings, regularization=Regularization())
    network = project.network
    size = network.architecture.depth, network.multiplications, project.dataset.batches["training"].size
    # Most minima are found well before the limit.
    minimizer = Training(converging_optimizer(project.weights.size))
    minima = len(decays) * MOST_ITERATIONS / 2 * rough_seconds_per_epoch(minimizer, *size)
    seconds = epochs * rough_seconds_per_epoch(settings, *size) + minima
    return Plan(experiment, project.initial_weights.tobytes(), epochs, decays, seconds)


@dataclass(frozen=True, eq=False)
class Minimum:
    decay: float
    record: Record
    is_converged: bool


@dataclass(frozen=True, eq=False)
class Comparison:
    plan: Plan
    # The run's records from epoch 0 on, at growing intervals, with the best epoch and the latest.
    records: tuple[Record, ...]
    # The fit at the epoch with the lowest validation error.
    stopped: Fit
    has_diverged: bool
    minima: tuple[Minimum, ...] = ()
    # The minimum with the lowest validation error.
    decayed: Fit | None = None

    @property
    def is_finished(self) -> bool:
        return len(self.minima) == len(self.plan.decays)

    @property
    def best_decay(self) -> float:
        assert self.decayed is not None
        return self.decayed.project.experiment.regularization.l2

    @property
    def step_per_epoch(self) -> float | None:
        """What an epoch adds to τη. Only plain gradient descent has steps of the rate times the gradient."""
        settings, examples = self.plan.experiment.training, self.stopped.project.dataset.batches["training"]
        if not settings.is_plain_descent:
            return None
        return settings.rate * updates_per_epoch(settings, examples.size)

    @property
    def paths(self) -> tuple[Array, Array]:
        """The weights of the run, and those of the minima from the strongest decay to the weakest."""
        minima = (minimum.record for minimum in reversed(self.minima))
        return np.array([each.weights for each in self.records]), np.array([each.weights for each in minima])

    def as_runs(self) -> tuple[KeptRun, ...]:
        """What is saved of it: the run at its best epoch, the run's path, and each minimum."""
        best = self.stopped.project
        path = through(best, self.records, "diverged" if self.has_diverged else None)
        runs = [to_store("stopped", best, _STOPPED), whole("path", path, _PATH)]
        for place, each in enumerate(self.minima, _FIRST_MINIMUM):
            penalized = with_penalties(best, l2=each.decay, biases=True)
            found = through(penalized, [each.record], "converged" if each.is_converged else None)
            runs.append(whole(f"{each.decay:g}", found, place))
        return tuple(runs)


def _present_record(project: Project) -> Record:
    return replace(project.run.history.kept[-1], memory=Memory())


def _runs(plan: Plan, start: Project, progress: Progress, output: int) -> Iterator[Comparison]:
    # The history thins out evenly, and would lose the first epochs, which fill half of a logarithmic axis.
    wanted = set(np.geomspace(1, plan.epochs, _EPOCHS_KEPT).round().tolist())
    records, shown = {0: _present_record(start)}, 0

    def so_far(project: Project) -> Comparison:
        best = project.run.history.best
        assert best is not None
        known = records | {best.epoch: best, project.epoch: _present_record(project)}
        ordered = tuple(known[epoch] for epoch in sorted(known))
        has_diverged = project.run.stopped == "diverged"
        return Comparison(plan, ordered, fit_of(project.restored(), output), has_diverged)

    project = start
    for project in training(start, plan.epochs, progress, every=0):
        if project.epoch in wanted:
            records[project.epoch] = _present_record(project)
            if project.epoch - shown >= plan.epochs / 8:
                shown = project.epoch
                yield so_far(project)
    yield so_far(project)


def _stored_run(plan: Plan, start: Project, stored: Sequence[KeptRun], output: int) -> Comparison | None:
    """The comparison before its minima, if its run is stored."""
    best, path = resumed(start, stored, _STOPPED), resumed(start, stored, _PATH)
    if best is None or path is None:
        return None
    records = path.run.history.kept
    if records[0].epoch or all(each.epoch != best.epoch for each in records):
        return None
    return Comparison(plan, records, fit_of(best, output), path.run.stopped == "diverged")


def compare(
    plan: Plan, project: Project, progress: Progress, output: int = 0, stored: Sequence[KeptRun] = ()
) -> Iterator[Comparison]:
    """The run from `project`'s initial weights fills in first, then the minima.

    Each minimum is sought from that of the next weaker decay, and the first from the end of the run. So both
    paths keep to one of the many equivalent valleys. The biases decay too, as stopping holds them back.
    """
    start = project.with_settings(plan.experiment).rewound()
    known = _stored_run(plan, start, stored, output)
    for comparison in [known] if known else _runs(plan, start, portion(progress, 0, 0.5), output):
        yield comparison
    if comparison.has_diverged:
        return
    weights, lowest = comparison.records[-1].weights, np.inf
    for number, decay in enumerate(plan.decays):
        penalized = with_penalties(start, l2=decay, biases=True)
        stage = portion(portion(progress, 0.5, 1), number / len(plan.decays), (number + 1) / len(plan.decays))
        if (found := resumed(penalized, stored, _FIRST_MINIMUM + number)) is None:
            minimizing = with_training(penalized, optimizer=converging_optimizer(weights.size))
            found = trained(minimizing.moved_to(weights), MOST_ITERATIONS, stage)
        record, weights = _present_record(found), found.weights
        minimum = Minimum(decay, record, found.run.stopped == "converged")
        comparison = replace(comparison, minima=(*comparison.minima, minimum))
        if (error := record.validation_error or 0.0) < lowest:
            lowest = error
            comparison = replace(comparison, decayed=fit_of(penalized.moved_to(weights), output))
        if not known or comparison.is_finished:
            yield comparison
