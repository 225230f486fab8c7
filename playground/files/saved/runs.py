"""Kept runs and studies. A table or a split that several of them use is stored once."""

from collections.abc import Iterable
from typing import Annotated
from zipfile import ZipFile

import numpy as np
from msgspec import Meta, Struct, structs

from playground.data.dataset import Data, Dataset
from playground.data.tables.table import Table
from playground.data.transformations import Copies
from playground.experiment import Experiment
from playground.files.archive import read_member
from playground.files.saved.arrays import finite, packed, unpacked
from playground.files.saved.data import move_cells_out, read_cells, read_dataset, with_table, write_dataset
from playground.files.saved.posterior import SavedPosterior, saved_posterior, with_posterior
from playground.files.saved.settings import check_fit, check_settings, without_unused_settings
from playground.files.saved.training import (
    Count,
    SavedTraining,
    check_run,
    read_efforts,
    read_run,
    saved_training,
)
from playground.kept_runs import MOST_RUNS, Curves, KeptRun, SeedRun
from playground.network.network import Network
from playground.progress import checkpoint
from playground.project import Project
from playground.topics.compare.likeness import is_same_data, is_same_source

# A sweep has more starts than a kept run has seeds.
_MOST_NETWORKS = 50


class _Seed(SavedTraining, kw_only=False):
    seed: Count
    # The seed of its split, and the number of its examples: 0 for the project's own.
    split: Count
    examples: Count
    # The bytes that its states, its curves and its posterior take in the run's member.
    lengths: tuple[Count, Count, Count]
    posterior: SavedPosterior | None = None


class SavedRun(Struct, forbid_unknown_fields=True):
    name: str
    number: Annotated[int, Meta(ge=0, lt=MOST_RUNS)]
    epochs: Count | None
    is_hidden: bool
    experiment: Experiment
    # The number of its table, if it has one: 0 for the project's own.
    table: Count | None
    seeds: Annotated[list[_Seed], Meta(min_length=1, max_length=_MOST_NETWORKS)]


SavedRuns = Annotated[tuple[SavedRun, ...], Meta(max_length=MOST_RUNS)]


class SavedStudy(Struct, forbid_unknown_fields=True):
    plan: str
    runs: Annotated[tuple[SavedRun, ...], Meta(min_length=1, max_length=MOST_RUNS)]


class RunWriter:
    """Adds the arrays of runs to `members`."""

    def __init__(self, project: Project, members: dict[str, bytes]) -> None:
        self._members, self._count, self._kept = members, 0, project.kept_runs
        self._sources = [project.experiment.data.source]
        self._examples = [(project.experiment.data, project.dataset)]
        # Those that the project itself does not have, without their cells.
        self.tables: list[Table] = []

    def write(self, runs: Iterable[KeptRun]) -> tuple[SavedRun, ...]:
        return tuple(map(self._run, runs))

    def _run(self, run: KeptRun) -> SavedRun:
        experiment, table, arrays = without_unused_settings(run.project.experiment), None, list[bytes]()
        if isinstance(source := experiment.data.source, Table):
            experiment, table = with_table(experiment, Table("", (), b"")), self._table_number(source)
        seeds = [self._seed(seed, arrays, run in self._kept) for seed in run.seeds]
        self._members[f"runs/{self._count}"] = b"".join(arrays)
        self._count += 1
        return SavedRun(run.name, run.number, run.epochs, run.is_hidden, experiment, table, seeds)

    def _seed(self, seed: SeedRun, arrays: list[bytes], is_kept: bool) -> _Seed:
        checkpoint()
        project = seed.project
        (fields, states), (posterior, of_posterior) = saved_training(project), saved_posterior(project)
        curves = packed(*seed.curves)
        arrays += [packed(project.initial_weights), states, curves, of_posterior]
        lengths = (len(states), len(curves), len(of_posterior))
        split, examples = project.experiment.data.seed, self._examples_number(project, is_kept)
        return _Seed(seed.seed, split, examples, lengths, posterior, **fields)

    def _table_number(self, table: Table) -> int:
        for number, source in enumerate(self._sources):
            if is_same_source(source, table):
                return number
        self._sources.append(table)
        folder = f"tables/{len(self._sources) - 1}/"
        self.tables.append(move_cells_out(structs.replace(table, keep_ignored=False), self._members, folder))
        return len(self._sources) - 1

    def _examples_number(self, project: Project, is_kept: bool) -> int:
        data, dataset = project.experiment.data, project.dataset
        for number, (known, drawn) in enumerate(self._examples):
            if is_same_data(known, data) and np.array_equal(drawn.sample.parts, dataset.sample.parts):
                return number
        self._examples.append((data, dataset))
        # A study has finished training, so its copies, which can be far larger than it, are left out.
        written = data if is_kept else structs.replace(data, copies=Copies())
        write_dataset(dataset, written, self._members, f"examples/{len(self._examples) - 1}/")
        return len(self._examples) - 1


class RunReader:
    """Reads runs in the order in which they were written."""

    def __init__(self, project: Project, archive: ZipFile, tables: Iterable[Table], version: int) -> None:
        self._archive, self._count = archive, 0
        self._sources = [project.experiment.data.source]
        self._sources += [
            read_cells(table, archive, version, f"tables/{number}/") for number, table in enumerate(tables, 1)
        ]
        self._datasets = {0: project.dataset}

    def read(self, saved: Iterable[SavedRun]) -> tuple[KeptRun, ...]:
        return tuple(map(self._run, saved))

    def _run(self, saved: SavedRun) -> KeptRun:
        experiment = saved.experiment
        check_settings(experiment)
        if saved.table is not None or isinstance(experiment.data.source, Table):
            table = dict(enumerate(self._sources)).get(-1 if saved.table is None else saved.table)
            if not isinstance(table, Table):
                raise ValueError("the table of a run is missing")
            experiment = with_table(experiment, table)
        size = Network(experiment.architecture).layout.size
        expected = sum(8 * size + sum(each.lengths) for each in saved.seeds)
        member = read_member(self._archive, f"runs/{self._count}", expected)
        self._count += 1
        if len(member) != expected:
            raise ValueError("the arrays of a run have the wrong length")
        seeds, start = list[SeedRun](), 0
        for each in saved.seeds:
            parts = []
            for length in (8 * size, *each.lengths):
                parts.append(member[start : start + length])
                start += length
            seeds.append(self._seed(each, experiment, parts, seeds[-1].project if seeds else None))
        return KeptRun(saved.name, tuple(seeds), saved.number, saved.epochs, saved.is_hidden)

    def _seed(
        self, saved: _Seed, experiment: Experiment, parts: list[bytes], like: Project | None
    ) -> SeedRun:
        checkpoint()
        initial, states, curves, posterior = parts
        data = structs.replace(experiment.data, seed=saved.split)
        drawn = structs.replace(experiment.initialization, seed=saved.seed)
        experiment = structs.replace(experiment, data=data, initialization=drawn)
        dataset, size = self._dataset(saved.examples, data), len(initial) // 8
        run, statistics = read_run(saved, states, like.network if like else Network(experiment.architecture))
        check_run(run, dataset)
        if like is None or like.dataset is not dataset:
            check_fit(experiment, dataset)
            like = Project.start(experiment, dataset, run)
        weights = finite(unpacked(initial, size))
        project = Project(
            experiment,
            dataset,
            like.objective,
            weights,
            run,
            efforts=read_efforts(saved),
            initial_statistics=statistics,
        )
        if saved.posterior is not None:
            project = with_posterior(project, saved.posterior, posterior)
        return SeedRun(project, _read_curves(curves))

    def _dataset(self, number: int, data: Data) -> Dataset:
        if number not in self._datasets:
            self._datasets[number] = read_dataset(self._archive, data, f"examples/{number}/")
        if not self._datasets[number].holds(data):
            raise ValueError("the examples of a run do not fit its data")
        return self._datasets[number]


def _read_curves(member: bytes) -> Curves:
    rows = len(Curves._fields)
    curves = Curves(*unpacked(member, rows, len(member) // (8 * rows)))
    epochs = finite(curves.epochs)
    if not len(epochs) or epochs[0] < 0 or (np.diff(epochs) <= 0).any():
        raise ValueError("the curves of a run are out of order")
    finite(np.array([curves.updates, curves.training_loss]))
    return curves
