"""Training many networks of one shape at once, as the rows of one array of weights, `(members, W)`.

A small network's time goes into NumPy's calls and not into arithmetic, and a stack makes each call once for
all its members. They go through the same backprop and the same updates as in `run.py`. Each has its own order
of examples, memory and history, and stops by itself, so it ends where it would alone, up to rounding.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from playground.arrays import Array, Indices
from playground.data.dataset import Batch, Dataset
from playground.network.operations import Tape
from playground.progress import Progress, checkpoint
from playground.training import run as runs
from playground.training.chunks import pass_size, spans
from playground.training.history import Record
from playground.training.objective import Objective
from playground.training.optimizers.table import OPTIMIZERS, Memory, Training, memory_for
from playground.training.quick_tanh import with_quick_tanh
from playground.training.run import Learned, Run
from playground.training.updates import Updater

_MOST_MEMBERS = 64
# Every member has a history of its own. With this many weights in all, those take at most 200 MB.
_MOST_WEIGHTS = 8_192
# Limits on one update of the whole stack. Beyond them, stacking gains little and is slow to cancel.
_MOST_NUMBERS_PER_NODE = 64_000
_MOST_MULTIPLICATIONS = 1_000_000
# A limit on the inputs that are dealt out at once, to all members together.
_MOST_DEALT_NUMBERS = 500_000


def capacity(objective: Objective, dataset: Dataset, settings: Training) -> int:
    """How many such networks are worth stacking; 1 if they must train alone, or would gain nothing.

    A full-batch optimizer searches for each network's own step, and the slope penalties take only one batch.
    So do dropout's masks and batch normalization's statistics.
    """
    network, size = objective.network, settings.batch_size(dataset.training_size)
    if OPTIMIZERS[settings.optimizer].full_batch or objective.slope_penalties or network.differs_in_training:
        return 1
    if size > network.examples_per_pass or settings.is_float32:
        return 1
    room = min(
        _MOST_MEMBERS,
        _MOST_WEIGHTS // len(network.layout.present),
        _MOST_NUMBERS_PER_NODE // (size * network.widest),
        _MOST_MULTIPLICATIONS // (size * network.multiplications),
    )
    return max(room, 1)


def are_level(one: Run, other: Run) -> bool:
    """Whether both runs stand at the start of the same epoch, after the same number of updates."""
    places = [(run.epoch, run.memory.optimizer, run.memory.updates) for run in (one, other)]
    return places[0] == places[1] and not any(run.position or run.stopped for run in (one, other))


class _Member(NamedTuple):
    number: int
    seed: int
    error_limit: float
    weight_limit: float


def train(
    objective: Objective,
    dataset: Dataset,
    settings: Training,
    seeds: Sequence[int],
    starts: Sequence[Run],
    epochs: int,
    progress: Progress,
) -> Iterator[dict[int, Run]]:
    """Train runs that are level. After each epoch, yield the runs that took part in it, by their numbers."""
    examples, latest = dataset.batches["training"], list(starts)
    members = [_Member(n, seeds[n], *runs.divergence_limits(run, examples)) for n, run in enumerate(starts)]
    size = settings.batch_size(examples.size)
    stretch = runs.examples_per_stretch(objective, size)
    learned, tape = _stacked(settings, starts), None
    objective = with_quick_tanh(objective, learned.weights, examples.take(slice(size)))
    for done, epoch in enumerate(range(starts[0].epoch, starts[0].epoch + epochs)):
        weight_limits = np.array([member.weight_limit for member in members])
        is_bounded, updater = np.ones(len(members), bool), Updater(objective, settings, seeds[0], epoch)
        if size < examples.size:
            orders = np.array([runs.example_order(member.seed, epoch, examples.size) for member in members])
        for span in spans(examples.size, stretch):
            progress((done + span.start / examples.size) / epochs)
            if size < examples.size:
                batches = _dealt(examples, orders[:, span], size)
                learned = runs.descend(updater, learned, batches, size)
            else:
                learned, tape = runs.descend_once(updater, learned, examples, tape)
            # A member that diverges stays until the end of the epoch. Its numbers reach no other row.
            is_bounded &= np.abs(learned.weights).max(axis=-1, initial=0.0) < weight_limits
        records = _measured(objective, dataset, epoch + 1, learned.weights, learned.memory, tape)
        for member, record, has_record in zip(members, records, is_bounded.tolist(), strict=True):
            run = latest[member.number]
            run = runs.after_epoch(run, record, member.error_limit) if has_record else runs.diverged(run)
            latest[member.number] = runs.stopped_if_impatient(run, settings)
        yield {member.number: latest[member.number] for member in members}
        if any(latest[member.number].stopped for member in members):
            members = [member for member in members if not latest[member.number].stopped]
            if not members:
                return
            learned, tape = _stacked(settings, [latest[each.number] for each in members]), None


def _stacked(settings: Training, level: Sequence[Run]) -> Learned:
    """The runs' weights, and each array of their optimizer's memory, with one row for each run."""
    memories = [memory_for(settings, run.weights, run.memory) for run in level]
    arrays = tuple(map(np.array, zip(*(memory.arrays for memory in memories), strict=True)))
    return Learned(np.array([run.weights for run in level]), memories[0]._replace(arrays=arrays))


def _dealt(examples: Batch, orders: Indices, size: int) -> Iterator[Batch]:
    """Mini-batches `(members, rows, size)`, in which each member has the examples of its own order."""
    members, count = orders.shape
    whole, numbers = count - count % size, members * size * (len(examples.inputs) + len(examples.targets))
    places = orders[:, :whole].reshape(members, -1, size).swapaxes(0, 1)
    for hand in spans(len(places), max(_MOST_DEALT_NUMBERS // numbers, 1)):
        yield from map(Batch, _taken(examples.inputs, places[hand]), _taken(examples.targets, places[hand]))
    if whole < count:
        yield Batch(_taken(examples.inputs, orders[:, whole:]), _taken(examples.targets, orders[:, whole:]))


def _taken(columns: Array, places: Indices) -> Array:
    """The columns at `(..., size)` places, as `(..., rows, size)` and contiguous in memory."""
    return np.ascontiguousarray(np.moveaxis(columns.take(places, axis=1), 0, -2))


def _errors(objective: Objective, weights: Array, examples: Batch) -> list[float]:
    """Each member's mean error. A pass takes only as many members as fit the processor's cache."""
    errors: list[float] = []
    for span in spans(len(weights), pass_size(objective.network, examples)[0]):
        checkpoint()
        errors += objective.error(weights[span], examples).tolist()
    return errors


@np.errstate(all="ignore")
def _measured(
    objective: Objective, dataset: Dataset, epoch: int, weights: Array, memory: Memory, tape: Tape | None
) -> list[Record]:
    """A record for each member. It holds copies, since a view of one row would keep all rows in memory."""
    np.setbufsize(128)  # As in `chunks.values_at`, this saves NumPy from copying the biases.
    examples, held_out = dataset.batches["training"], dataset.batches.get("validation")
    if tape is None:
        training = _errors(objective, weights, examples)
    else:
        training = (
            objective.head.error(tape.nodes[-1], examples.targets).sum(axis=-1) / examples.size
        ).tolist()
    validation = [None] * len(weights) if held_out is None else _errors(objective, weights, held_out)
    return [
        Record(
            epoch,
            weights[row].copy(),
            Memory(memory.optimizer, memory.updates, tuple([array[row].copy() for array in memory.arrays])),
            training[row],
            validation[row],
        )
        for row in range(len(weights))
    ]
