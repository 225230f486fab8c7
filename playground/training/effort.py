"""How many updates and gradients a run has taken, so that optimizers and batch sizes can be compared."""

from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.training.optimizers.table import OPTIMIZERS, Training

MOST_EFFORTS = 1024


class Effort(NamedTuple):
    """The totals at the end of an epoch. From one such entry to the next they grow evenly."""

    epoch: float
    updates: float
    # Counted in gradients on the full batch, of which a line search needs several. NaN if it is not known.
    gradients: float


Efforts = tuple[Effort, ...]
NO_EFFORT: Efforts = (Effort(0.0, 0.0, 0.0),)


def updates_per_epoch(settings: Training, examples: int) -> int:
    return -(-examples // settings.batch_size(examples)) if examples else 0


def efforts_at(efforts: Efforts, epochs: Array, settings: Training, examples: int) -> Array:
    """The updates and gradients at these epochs, `(2, epochs)`. Past the last entry, `settings` decide."""
    known, *totals = np.array(efforts).T
    further = np.maximum(epochs - known[-1], 0)
    cost = np.nan if OPTIMIZERS[settings.optimizer].full_batch else 1.0
    added = [further * updates_per_epoch(settings, examples), np.where(further > 0, further * cost, 0.0)]
    return np.array([np.interp(epochs, known, each) + more for each, more in zip(totals, added, strict=True)])


def until(efforts: Efforts, epoch: int, settings: Training, examples: int) -> Efforts:
    """The entries that end at this epoch, from which training is about to go on."""
    if efforts[-1].epoch == epoch:
        return efforts
    updates, gradients = efforts_at(efforts, np.array([epoch]), settings, examples)[:, 0].tolist()
    return (*(each for each in efforts if each.epoch < epoch), Effort(epoch, updates, gradients))


def one_epoch_on(efforts: Efforts, updates: int, gradients: float) -> Efforts:
    last = efforts[-1]
    if len(efforts) > 1:
        before = efforts[-2]
        epochs = last.epoch - before.epoch
        grown = (last.updates - before.updates, last.gradients - before.gradients)
        if grown == (epochs * updates, epochs * gradients):  # The last entry lies on the way to the new one.
            efforts = efforts[:-1]
    if len(efforts) >= MOST_EFFORTS:
        efforts = efforts[::2]
    return (*efforts, Effort(last.epoch + 1, last.updates + updates, last.gradients + float(gradients)))
