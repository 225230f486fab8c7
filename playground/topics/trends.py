"""A quantity measured at a few epochs of a run, to show how it changes during training."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from playground.arrays import Array
from playground.progress import Progress
from playground.project import Project
from playground.topics.retraining import path_records
from playground.training.history import Record

_TREND_POINTS = 30
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Trend(Generic[T]):
    """One value for each of some epochs of the run. The last is that of the present epoch."""

    records: list[Record]
    values: list[T]

    @property
    def epochs(self) -> Array:
        return np.array([record.epoch for record in self.records], float)


def trend(
    project: Project, measure: Callable[[Record], T], progress: Progress, earlier: Trend[T] | None = None
) -> Trend[T]:
    """Measures each epoch's record. The values of an `earlier` trend are reused, and thinned if many."""
    known = dict(zip(map(id, earlier.records), earlier.values, strict=True)) if earlier else {}
    records = path_records(project, _TREND_POINTS)
    history = project.run.history
    if earlier and len(earlier.records) >= _TREND_POINTS and earlier.records[0] is history.kept[0]:
        kept = [record for record in earlier.records if record.epoch < project.epoch]
        recent = [record for record in records if kept and record.epoch > kept[-1].epoch]
        if recent and history.nearest(kept[-1].epoch) is kept[-1]:
            records = (kept[::2] if len(kept) > 2 * _TREND_POINTS else kept) + recent
    values = []
    for number, record in enumerate(records):
        progress(number / len(records))
        values.append(known[id(record)] if id(record) in known else measure(record))
    return Trend(records, values)
