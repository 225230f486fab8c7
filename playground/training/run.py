"""The training loop. It yields immutable snapshots, and resumes from any of them with identical results."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from playground.arrays import Array, Indices
from playground.data.dataset import Batch, Dataset
from playground.messages import Refusal
from playground.network.mode import NO_STATISTICS, Mode
from playground.network.operations import Tape
from playground.training.history import History, Record
from playground.training.objective import Objective
from playground.training.obstacles import obstacle_to
from playground.training.optimizers.landscape import Landscape
from playground.training.optimizers.minimizing import minimize
from playground.training.optimizers.table import OPTIMIZERS, Memory, Training, memory_for
from playground.training.updates import Updater

# A run has diverged once its error, or the size of its weights, has grown this many times over.
DIVERGENCE_FACTOR = 1e8
# A long epoch is interrupted after about this much work, so that the caller can draw or stop.
_MULTIPLICATIONS_PER_SNAPSHOT = 40_000_000
_MOST_UPDATES_PER_SNAPSHOT = 64

Stop = Literal["diverged", "patience", "converged", "stalled"]


class Learned(NamedTuple):
    """What an update changes."""

    weights: Array
    memory: Memory
    statistics: Array = NO_STATISTICS


@dataclass(frozen=True, slots=True)
class Run:
    weights: Array
    memory: Memory
    epoch: int
    history: History
    # How many examples of the next epoch have been used already.
    position: int = 0
    stopped: Stop | None = None
    # If the user trains on after early stopping, the patience is counted again from this epoch.
    patience_renewed: int = 0
    # The work that the last epoch took, counted in gradients on the full batch.
    cost: float = 1.0
    # Batch normalization's running statistics.
    statistics: Array = field(default_factory=lambda: NO_STATISTICS)

    @staticmethod
    def at(record: Record, history: History) -> "Run":
        return Run(record.weights, record.memory, record.epoch, history, statistics=record.statistics)


@np.errstate(all="ignore")
def measure(
    objective: Objective,
    dataset: Dataset,
    epoch: int,
    weights: Array,
    memory: Memory,
    tape: Tape | None = None,
    is_float32: bool = False,
) -> Record:
    """Record the errors at these weights. `tape` may give their forward pass on all training examples.

    They are the errors of the network that predicts, with the objective's running statistics.
    """
    statistics = objective.network.mode.statistics
    if not dataset.has_examples:  # The record only keeps the weights. Nothing may show its empty sum.
        return Record(epoch, weights, memory, 0.0, None, statistics)
    batches, point = dataset.batches, weights
    if is_float32:
        batches, point = dataset.float32_batches, weights.astype(np.float32)
    examples, held_out = batches["training"], batches.get("validation")
    if tape is None:
        training = objective.error(point, examples)
    else:
        training = objective.head.error(tape.nodes[-1], examples.targets).sum() / examples.size
    validation = None if held_out is None else float(objective.error(point, held_out))
    return Record(epoch, weights, memory, float(training), validation, statistics)


def _is_finite(record: Record) -> bool:
    return math.isfinite(record.training_error + (record.validation_error or 0.0))


def checked(record: Record) -> Record:
    if not (
        _is_finite(record) and np.isfinite(record.weights).all() and np.isfinite(record.statistics).all()
    ):
        raise Refusal("With these weights and data the error is too large to compute.")
    return record


def start(objective: Objective, dataset: Dataset, weights: Array) -> Run:
    record = checked(measure(objective, dataset, 0, weights, Memory()))
    return Run.at(record, History.starting_with(record))


def after_an_edit(objective: Objective, dataset: Dataset, weights: Array, run: Run) -> Run:
    """The run goes on at its epoch, with other data or another network, and a fresh optimizer."""
    record = checked(measure(objective, dataset, run.epoch, weights, Memory()))
    return Run.at(record, run.history.edited_at(record))


def train(
    objective: Objective,
    dataset: Dataset,
    settings: Training,
    seed: int,
    run: Run,
    most_updates: int = _MOST_UPDATES_PER_SNAPSHOT,
) -> Iterator[Run]:
    """Yield after every epoch, and after `most_updates` within one. Ends with a run that has `stopped`."""
    dataset.require_examples()
    if obstacle := obstacle_to(objective, settings, dataset.training_size):
        raise obstacle.refusal
    if OPTIMIZERS[settings.optimizer].full_batch:
        snapshots = _train_by_iterations(objective, dataset, settings, run)
    else:
        snapshots = _train_by_updates(objective, dataset, settings, seed, run, most_updates)
    for snapshot in snapshots:
        run = stopped_if_impatient(snapshot, settings)
        yield run
        if run.stopped:
            return


def stopped_if_impatient(run: Run, settings: Training) -> Run:
    """Early stopping (PRML 5.5.2): the run stops once its best epoch lies `patience` epochs back."""
    best, patience = run.history.best, settings.patience
    if not (patience and best) or run.stopped or run.position:
        return run
    if run.epoch - max(best.epoch, run.patience_renewed) < patience:
        return run
    return replace(run, stopped="patience", patience_renewed=run.epoch)


def _train_by_iterations(
    objective: Objective, dataset: Dataset, settings: Training, run: Run
) -> Iterator[Run]:
    examples = dataset.batches["training"]
    if objective.network.batch_norms:  # On the full batch, its objective is a fixed one too.
        objective = objective.in_mode(Mode(run.statistics, examples.size))
    landscape = Landscape(objective, examples)
    for weights, memory, ending, cost in minimize(landscape, settings.optimizer, run.weights, run.memory):
        if weights is None:
            yield replace(run, stopped=ending, cost=cost)
            return
        statistics = landscape.statistics_at(weights)
        record = measure(objective.predicting_with(statistics), dataset, run.epoch + 1, weights, memory)
        if not _is_finite(record):  # Only the validation error can overflow.
            yield diverged(run)
            return
        run = _advanced(run, record, ending, cost)
        yield run


def _train_by_updates(
    objective: Objective, dataset: Dataset, settings: Training, seed: int, run: Run, most_updates: int
) -> Iterator[Run]:
    is_float32 = settings.is_float32
    examples = (dataset.float32_batches if is_float32 else dataset.batches)["training"]
    if not objective.slope_penalties:  # Only those need the original rows, which take time to shuffle.
        examples = Batch(examples.inputs, examples.targets)
    size = settings.batch_size(examples.size)
    stretch = examples_per_stretch(objective, size, most_updates)
    error_limit, weight_limit = divergence_limits(run, examples)
    network, learned, tape = objective.network, Learned(run.weights, run.memory, run.statistics), None
    # Whether each epoch is one update from one forward pass, so that `descend_once` can make it.
    is_one_pass = size == examples.size <= network.examples_per_pass and not network.differs_in_training
    is_one_pass &= not is_float32
    while True:
        # One epoch, in stretches of examples with a snapshot after each.
        updater = Updater(objective, settings, seed, run.epoch)
        for position in range(0 if size == examples.size else run.position, examples.size, stretch):
            end = min(position + stretch, examples.size)
            if is_one_pass:
                learned, tape = descend_once(updater, learned, examples, tape)
            elif size == examples.size:
                learned = descend(updater, learned, [examples], size)
            else:
                order = example_order(seed, run.epoch, examples.size)[position:end]
                learned = descend(updater, learned, examples.dealt(order, size), size, position)
            weights, memory, statistics = learned
            if not np.abs(weights).max(initial=0.0) < weight_limit:
                yield diverged(run)
                return
            if end < examples.size:
                run = Run(
                    weights,
                    memory,
                    run.epoch,
                    run.history,
                    position=end,
                    patience_renewed=run.patience_renewed,
                    statistics=statistics,
                )
                yield run
        predicting = objective.predicting_with(learned.statistics)
        record = measure(
            predicting, dataset, run.epoch + 1, learned.weights, learned.memory, tape, is_float32
        )
        run = after_epoch(run, record, error_limit)
        yield run


def examples_per_stretch(
    objective: Objective, size: int, most_updates: int = _MOST_UPDATES_PER_SNAPSHOT
) -> int:
    """How many examples, in batches of `size`, lie between two snapshots within an epoch."""
    updates = _MULTIPLICATIONS_PER_SNAPSHOT // (size * objective.multiplications)
    return size * min(max(updates, 1), most_updates)


def after_epoch(run: Run, record: Record, error_limit: float) -> Run:
    """The run at the end of the epoch that `record` measures, unless its error has diverged."""
    if not (_is_finite(record) and record.training_error < error_limit):
        return diverged(run)
    return _advanced(run, record)


def _advanced(run: Run, record: Record, stopped: Stop | None = None, cost: float = 1.0) -> Run:
    """The run with one more epoch, which `record` measures."""
    history, position = run.history.with_record(record), 0
    renewed, statistics = run.patience_renewed, record.statistics
    return Run(
        record.weights, record.memory, record.epoch, history, position, stopped, renewed, cost, statistics
    )


def divergence_limits(run: Run, examples: Batch) -> tuple[float, float]:
    """The error and the size of a weight at which the run has diverged."""
    first, present = run.history.kept[0], run.history.nearest(run.epoch)
    error = DIVERGENCE_FACTOR * max(first.training_error, 1.0)
    weight = DIVERGENCE_FACTOR * float(
        max(np.abs(first.weights).max(initial=1.0), np.abs(examples.targets).max())
    )
    # A weight typed in mid-run may lie beyond these already; that alone is no divergence.
    return max(error, 2 * present.training_error), max(weight, 2 * np.abs(present.weights).max(initial=0.0))


@lru_cache(maxsize=1)
def example_order(seed: int, epoch: int, count: int) -> Indices:
    """The shuffle of one epoch. It depends only on the seed and the epoch, so no random state is saved."""
    # NumPy turns a list of small numbers into just this array, but takes long over it.
    entropy = np.array([seed, epoch], np.uint32) if seed < 2**32 else [seed, epoch]
    return np.random.default_rng(entropy).permutation(count)


def next_batch(examples: Batch, settings: Training, seed: int, run: Run) -> tuple[Indices, Batch]:
    """The examples that the run's next update averages over, with their places among all."""
    size = settings.batch_size(examples.size)
    if size == examples.size:
        return np.arange(size), examples
    places = example_order(seed, run.epoch, examples.size)[run.position : run.position + size]
    return places, next(examples.dealt(places, size))


@np.errstate(all="ignore")
def descend(
    updater: Updater, learned: Learned, batches: Iterable[Batch], size: int, position: int = 0
) -> Learned:
    """One update for each batch. The weights are `(..., W)`, so this can train many networks at once."""
    objective, network, is_float32 = updater.objective, updater.objective.network, updater.settings.is_float32
    weights, statistics = learned.weights.astype(np.float32 if is_float32 else float), learned.statistics
    memory = memory_for(updater.settings, weights, learned.memory)
    updates = memory.updates
    # The matrices are views of `weights`, so they follow the updates in place and are made only once.
    keeps_views = network.layout.is_direct and size <= network.examples_per_pass
    views = network.layout.matrices(weights) if keeps_views else None
    for batch in batches:
        if network.differs_in_training:
            objective = updater.objective_for(position, batch.size, statistics)
            gradient, tape = objective.backpropagate(weights, batch)
            statistics, position = network.statistics_after(tape), position + batch.size
        elif views:
            gradient, _ = objective.backpropagate(
                weights, batch, network.forward_through(views, batch.inputs)
            )
        else:
            gradient = objective.gradient(weights, batch)
        if is_float32:  # A penalty's share of it is in float64.
            gradient = gradient.astype(np.float32, copy=False)
        updates += 1
        weights += updater.step_in_place(weights, gradient, memory.arrays, updates)
    memory = Memory(memory.optimizer, updates, memory.arrays)
    if is_float32:  # A run is kept in float64, which holds every float32 number exactly.
        weights = weights.astype(float)
        memory = memory_for(updater.settings, weights, memory)
    return Learned(weights, memory, statistics)


@np.errstate(all="ignore")
def descend_once(
    updater: Updater, learned: Learned, examples: Batch, tape: Tape | None
) -> tuple[Learned, Tape]:
    """On the full batch, the pass that measures an epoch's error also serves the next update."""
    objective, weights = updater.objective, learned.weights
    gradient, _ = objective.backpropagate(weights, examples, tape)
    change, memory = updater.step(weights, gradient, learned.memory)
    weights = weights + change
    return Learned(weights, memory), objective.network.forward(weights, examples.inputs)


def diverged(run: Run) -> Run:
    """The run, set back to the last whole epoch, whose error is known to be finite.

    The optimizer's memory is cleared, since a runaway velocity would carry on even at a lower rate.
    """
    record = run.history.nearest(run.epoch)
    return replace(Run.at(record, run.history), memory=Memory(), stopped="diverged")
