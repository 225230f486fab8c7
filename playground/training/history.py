"""The epochs of a run so far, in bounded memory."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from playground.arrays import Array
from playground.network.mode import NO_STATISTICS
from playground.training.optimizers.table import Memory

MOST_RECORDS = 1024
FEWEST_RECORDS = 32
MEMORY_BUDGET = 64 * 2**20


class Errors(NamedTuple):
    """A point of the error curves, without the weights that gave it."""

    epoch: int
    training_error: float
    validation_error: float | None


@dataclass(frozen=True, slots=True)
class Record:
    """The end of one epoch, with all that training needs to go on from there."""

    epoch: int
    weights: Array
    memory: Memory
    training_error: float
    validation_error: float | None
    # Batch normalization's running statistics.
    statistics: Array = field(default_factory=lambda: NO_STATISTICS)

    @property
    def errors(self) -> Errors:
        return Errors(self.epoch, self.training_error, self.validation_error)

    @property
    def nbytes(self) -> int:
        return (
            self.weights.nbytes + self.statistics.nbytes + sum(array.nbytes for array in self.memory.arrays)
        )


@dataclass(frozen=True)
class History:
    """Keeps the first epoch, every `stride`-th, the last and the best. When full, it doubles the stride."""

    kept: tuple[Record, ...]
    best: Record | None
    stride: int = 1
    # The error curves up to the latest edit of the data or the network, and the epochs of all such edits.
    # Those errors belong to a different problem, so `kept` and `best` cover only the epochs since then.
    earlier: tuple[Errors, ...] = ()
    edits: tuple[int, ...] = ()

    @staticmethod
    def starting_with(record: Record) -> "History":
        record = _affordable(record)
        return History((record,), _better(None, record))

    @property
    def records(self) -> tuple[Record, ...]:
        if self.best is None:
            return self.kept
        place = bisect_left(self.kept, self.best.epoch, key=lambda record: record.epoch)
        if self.kept[place].epoch == self.best.epoch:
            return self.kept
        return (*self.kept[:place], self.best, *self.kept[place:])

    def nearest(self, epoch: float) -> Record:
        records = self.records
        after = bisect_left(records, epoch, key=lambda record: record.epoch)
        return min(records[max(after - 1, 0) : after + 1], key=lambda record: abs(record.epoch - epoch))

    def edited_at(self, record: Record) -> "History":
        """The history goes on from this record, the first after an edit. The curves before it stay."""
        passed = [each for each in self.records if each.epoch <= record.epoch]
        if len(passed) < 2:  # There has been no training since the start, or since the last edit.
            return self._restarted_with(record)
        curve = [*self.earlier, *(each.errors for each in passed)]
        if len(curve) > MOST_RECORDS:
            curve = [*curve[:-1:3], curve[-1]]
        edits = (*self.edits, record.epoch)[-MOST_RECORDS:]
        return replace(History.starting_with(record), earlier=tuple(curve), edits=edits)

    def _restarted_with(self, record: Record) -> "History":
        return replace(History.starting_with(record), earlier=self.earlier, edits=self.edits)

    def with_record(self, record: Record) -> "History":
        """The history up to and including this record. Whatever came at or after its epoch is dropped."""
        record = _affordable(record)
        kept, best, stride = self.kept, self.best, _stride(record)
        if kept[-1].epoch >= record.epoch:
            kept = tuple(earlier for earlier in kept if earlier.epoch < record.epoch)
            if not kept:
                return self._restarted_with(record)
            if best is not None and best.epoch >= record.epoch:
                best = min(kept, key=_validation_error)
        if stride > self.stride:
            kept = (kept[0], *(earlier for earlier in kept[1:] if earlier.epoch % stride == 0))
        elif len(kept) > 1 and kept[-1].epoch % stride:
            kept = kept[:-1]
        return History((*kept, record), _better(best, record), stride, self.earlier, self.edits)


def _size(record: Record) -> int:
    """A record's bytes. At least two optimizer arrays are counted, since the user can switch to Adam."""
    return (1 + max(len(record.memory.arrays), 2)) * record.weights.nbytes


def _affordable(record: Record) -> Record:
    """Drop the optimizer's memory if even `FEWEST_RECORDS` such records would exceed the budget."""
    if len(record.memory.arrays) > 2 and _size(record) * (FEWEST_RECORDS + 1) > MEMORY_BUDGET:
        return replace(record, memory=Memory(record.memory.optimizer, record.memory.updates))
    return record


def _stride(last: Record) -> int:
    """The stride depends only on the last epoch, so it shrinks again if the user returns to an early one."""
    affordable = MEMORY_BUDGET // max(_size(last), 1) - 1  # One is for the best epoch.
    capacity = min(max(affordable, FEWEST_RECORDS), MOST_RECORDS)
    # The smallest power of two with which the kept epochs fit.
    return 1 << (max(last.epoch - 1, 0) // (capacity - 1)).bit_length()


def _validation_error(record: Record) -> float:
    return math.inf if record.validation_error is None else record.validation_error


def _better(best: Record | None, record: Record) -> Record | None:
    return record if _validation_error(record) < (_validation_error(best) if best else math.inf) else best
