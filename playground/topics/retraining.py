"""Training inside an analysis: for a set number of epochs, with progress, and open to cancelling."""

import time
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec import structs

from playground.messages import Refusal
from playground.progress import Progress, unobserved
from playground.project import Project
from playground.training.effort import updates_per_epoch
from playground.training.history import Record
from playground.training.optimizers.table import OPTIMIZERS, Training

# The pause between two results of `training`: short enough to watch, long enough to cost little.
SECONDS_BETWEEN_YIELDS = 0.25
# BFGS needs fewer iterations than L-BFGS, but holds a matrix of all pairs of weights.
_MOST_WEIGHTS_FOR_BFGS = 300


def training(
    project: Project, epochs: int, progress: Progress = unobserved, every: float = SECONDS_BETWEEN_YIELDS
) -> Iterator[Project]:
    """Train for `epochs` more epochs, or until the run stops by itself (see `run.stopped`).

    Yields the project at the end of an epoch once `every` seconds have passed (0: at each epoch), and always
    the last one. `progress` is told after every snapshot, also within a long epoch, and may raise to cancel.
    """
    examples = project.dataset.batches["training"].size
    latest, yielded = project, time.monotonic()
    for latest in project.snapshots() if epochs > 0 else ():
        done = latest.epoch - project.epoch + latest.run.position / examples
        if latest.run.stopped or done >= epochs:
            break
        progress(done / epochs)
        if not latest.run.position and time.monotonic() - yielded >= every:
            yield latest
            yielded = time.monotonic()
    progress(1.0)
    yield latest


def trained(project: Project, epochs: int, progress: Progress = unobserved) -> Project:
    """`Project.train`, with progress."""
    return deque(training(project, epochs, progress), maxlen=1)[0]


def with_penalties(project: Project, **changes: Any) -> Project:
    """The same run, with these fields of `Regularization` changed."""
    regularization = structs.replace(project.experiment.regularization, **changes)
    return project.with_settings(structs.replace(project.experiment, regularization=regularization))


def with_training(project: Project, **changes: Any) -> Project:
    """The same run, with these fields of `Training` changed."""
    settings = structs.replace(project.experiment.training, **changes)
    return project.with_settings(structs.replace(project.experiment, training=settings))


def converging_optimizer(weights: int, present: str = "sgd") -> str:
    """An optimizer that finds a minimum and stops there: the present one, if it does so."""
    if OPTIMIZERS[present].full_batch:
        return present
    return "bfgs" if weights <= _MOST_WEIGHTS_FOR_BFGS else "lbfgs"


def require_minimum_under_decay(project: Project) -> None:
    """For a study that trains to the minimum of the error plus weight decay."""
    if project.network.dropouts:
        raise Refusal(
            "This page trains to a minimum, and dropout has no fixed objective. "
            "Switch it off in the Train view."
        )
    if any(layer.norm for layer in project.network.architecture.hidden):
        raise Refusal(
            "A normalized layer computes the same with smaller weights, so weight decay does not hold it "
            "back as this page assumes. Switch normalization off in the Train view."
        )


def rough_seconds_per_epoch(settings: Training, depth: int, multiplications: int, examples: int) -> float:
    """A crude estimate, the same on every machine, that serves to tell a short job from a long one."""
    gradient = updates_per_epoch(settings, examples) * depth * 4e-5 + examples * multiplications * 2e-9
    return (3 if OPTIMIZERS[settings.optimizer].full_batch else 1) * gradient + depth * 4e-5


MOST_PATH_POINTS = 120


def path_records(project: Project, most: int = MOST_PATH_POINTS) -> list[Record]:
    """At most `most` records up to the present epoch, with more early ones, where training moves fastest."""
    records = [record for record in project.run.history.records if record.epoch <= project.epoch]
    if len(records) <= most:
        return records
    places = np.arange(most) + (len(records) - most) * np.linspace(0, 1, most) ** 2
    return [records[place] for place in places.round().astype(int)]
