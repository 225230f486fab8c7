"""Saving the networks that a page has trained with the project, so that opening it trains nothing."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np

from playground.experiment import Experiment
from playground.kept_runs import KeptRun, SeedRun, Study
from playground.project import Project
from playground.topics.compare.curves import HISTORY_BYTES, losses_of, shortened
from playground.topics.compare.likeness import is_same_data, is_same_source
from playground.training.history import History, Record
from playground.training.optimizers.table import Memory
from playground.training.run import Run, Stop

MOST_STUDY_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Terms:
    """All that some training depends on. It serves as the plan of a job that has no plan of its own."""

    experiment: Experiment
    others: tuple[object, ...] = ()


def bare_experiment(project: Project) -> Experiment:
    """The project's data, network and error, without the settings of its start, penalties and optimizer."""
    own = project.experiment
    return Experiment(own.data, own.architecture, own.head, head_components=own.head_components)


def _comparable(value: Any) -> Any:
    """A table is left out, since it may be long. A setting of 1 comes back from a file as 1.0.

    The usual precision is left out too, so that the studies of format 5, which had no such key, still fit.
    """
    if isinstance(value, dict):
        kept = (each for each in value.items() if each != ("precision", "float64"))
        return None if value.get("type") == "table" else {k: _comparable(v) for k, v in kept}
    if isinstance(value, list | tuple):
        return [_comparable(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _digest(plan: Any) -> str:
    """Of a plan, which is a dataclass with an `experiment`."""
    plain = msgspec.to_builtins(plan, builtin_types=(bytes,), order="deterministic")
    return hashlib.sha256(msgspec.json.encode(_comparable(plain))).hexdigest()


def study_of(plan: Any, runs: tuple[KeptRun, ...]) -> Study | None:
    """None if there is nothing to save, or too much."""
    return Study(_digest(plan), runs) if 0 < sum(run.nbytes for run in runs) <= MOST_STUDY_BYTES else None


def _was_drawn_otherwise(one: Project, other: Project) -> bool:
    """A file keeps the examples that were once drawn, and another NumPy may draw others from their seed."""
    a, b = one.experiment.data, other.experiment.data
    if (a.seed, a.validation, a.test) != (b.seed, b.validation, b.test):
        return False
    first, second = (
        (sample.parts, sample.inputs, sample.targets) for sample in (one.dataset.sample, other.dataset.sample)
    )
    pairs = zip(first, second, strict=True)
    are_equal = all(x is y or (x is not None and y is not None and np.array_equal(x, y)) for x, y in pairs)
    return not are_equal and is_same_source(a.source, b.source)


def runs_for(plan: Any, study: Study | None, project: Project) -> tuple[KeptRun, ...]:
    """The study's runs if it answers this very plan on the project's examples, and else none."""
    if study is None or study.plan != _digest(plan):
        return ()
    stored = study.runs[0].project
    is_same = is_same_source(plan.experiment.data.source, stored.experiment.data.source)
    return study.runs if is_same and not _was_drawn_otherwise(stored, project) else ()


def to_store(name: str, project: Project, place: int = 0) -> KeptRun:
    """One network of a study. Its `place` tells the job which of its networks this is."""
    return KeptRun(name, (SeedRun(shortened(project, HISTORY_BYTES), losses_of(project)),), place)


def stored_at(runs: Iterable[KeptRun], place: int, like: Project) -> SeedRun | None:
    """The network at this place. A file may hold anything, so it must have the data and layers of `like`."""
    if (run := next((each for each in runs if each.number == place), None)) is None:
        return None
    found, wanted = run.project.experiment, like.experiment
    fits = found.architecture == wanted.architecture and is_same_data(found.data, wanted.data)
    return run.seeds[0] if fits else None


def resumed(start: Project, runs: Iterable[KeptRun], place: int = 0) -> Project | None:
    """`start` as its training left it, if the network at this place is stored."""
    stored = stored_at(runs, place, start)
    return start.at(stored.project.run, stored.project.efforts) if stored else None


def through(project: Project, records: Sequence[Record], stopped: Stop | None = None) -> Project:
    """The project with just these records as its history, so that a path can be stored as a run."""
    kept = tuple(replace(each, memory=Memory()) for each in records)
    run = replace(Run.at(kept[-1], History(kept, None)), stopped=stopped)
    fixed = project.experiment, project.dataset, project.objective, project.initial_weights
    return Project(*fixed, run, initial_statistics=project.initial_statistics)


def whole(name: str, project: Project, place: int) -> KeptRun:
    """As `to_store`, but with every record of the history."""
    return KeptRun(name, (SeedRun(project, losses_of(project)),), place)
