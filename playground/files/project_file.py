"""The .nnp format. docs/format.md describes it; a change to it needs a new version and a migration."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any
from zipfile import ZipFile

import msgspec
import numpy as np
from msgspec import Meta, Struct

from playground.data.tables.table import Table
from playground.experiment import Experiment
from playground.files.archive import damaged, not_a_project, open_archive, read_member, zipped
from playground.files.atomic import write_atomically
from playground.files.saved.arrays import finite, packed, unpacked
from playground.files.saved.data import move_cells_out, read_cells, read_dataset, with_table, write_dataset
from playground.files.saved.machines import SavedMachines, read_machines, saved_machines
from playground.files.saved.memories import SavedMemories, read_memories, write_memories
from playground.files.saved.posterior import SavedPosterior, saved_posterior, with_posterior
from playground.files.saved.runs import RunReader, RunWriter, SavedRuns, SavedStudy
from playground.files.saved.settings import check_fit, check_settings, without_unused_settings
from playground.files.saved.training import (
    SavedTraining,
    bytes_of_states,
    check_run,
    read_efforts,
    read_run,
    saved_training,
)
from playground.kept_runs import Study
from playground.messages import Refusal
from playground.network.layers import decode_layer
from playground.network.network import Network
from playground.project import Project
from playground.topics.compare.likeness import is_same_source
from playground.training import run as runs

SUFFIX = ".nnp"
FORMAT = "nn-playground project"
VERSION = 6
# A file with the same suffix, in which a student answers homework.
SHEET_FORMAT = "nn-playground answer sheet"
DOCUMENT = "project.json"
LESSON_DOCUMENT = "lesson.json"
# The matrix of a posterior or of a kernel machine can hold little but zeros.
_FITTED_BYTES = 64 * 2**20


class Stamp(Struct):
    format: str = ""
    version: int = 0


class _Document(SavedTraining, kw_only=True):
    format: str
    version: int
    experiment: Experiment
    # The window's settings. The engine saves them without looking at them.
    view: dict[str, Any]
    posterior: SavedPosterior | None = None
    machines: SavedMachines = ()
    runs: SavedRuns = ()
    studies: Annotated[dict[str, SavedStudy], Meta(max_length=16)] = msgspec.field(default_factory=dict)
    # The tables that only runs use.
    tables: tuple[Table, ...] = ()
    memories: SavedMemories = msgspec.field(default_factory=SavedMemories)


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(project: Project, path: str | PathLike[str], view: Mapping[str, Any] | None = None) -> None:
    """Without a `view`, the one that the project was opened with is written."""
    write_atomically(Path(path), project_bytes(project, view))


def project_bytes(project: Project, view: Mapping[str, Any] | None = None) -> bytes:
    fields, states = saved_training(project)
    members = {"initial_weights": packed(project.initial_weights), "states": states}
    experiment = without_unused_settings(project.experiment)
    if isinstance(table := experiment.data.source, Table):
        experiment = with_table(experiment, move_cells_out(table, members))
    write_dataset(project.dataset, experiment.data, members)
    posterior, arrays = saved_posterior(project)
    if posterior is not None:
        members["posterior"] = arrays
    spare = [each for each in project.spare_machines if each.dataset is project.dataset]
    machines, arrays = saved_machines(project.machine, spare)
    if machines:
        members["machines"] = arrays
    writer = RunWriter(project, members)
    document = _Document(
        format=FORMAT,
        version=VERSION,
        experiment=experiment,
        view=dict((project.view or {}) if view is None else view),
        posterior=posterior,
        machines=machines,
        runs=writer.write(project.kept_runs),
        studies={
            name: SavedStudy(study.plan, writer.write(study.runs))
            for name, study in sorted(project.studies.items())
            # One of other data is of no use, and may hold columns that are ignored by now.
            if is_same_source(study.runs[0].project.experiment.data.source, project.experiment.data.source)
        },
        tables=tuple(writer.tables),
        memories=write_memories(project.memories, members),
        **fields,
    )
    return zipped({DOCUMENT: msgspec.json.encode(document, order="deterministic"), **members})


def open_project(path: str | PathLike[str]) -> Project:
    return _open(Path(path), for_training=True)


def open_model(path: Path) -> Project:
    """Open a project to predict or export. This skips its runs, and the slow check on all examples."""
    return _open(path, for_training=False)


def project_from(data: bytes, path: Path) -> Project:
    """Read what `project_bytes` has written. A refusal names `path`."""
    return _open(path, for_training=True, data=data)


def _open(path: Path, for_training: bool, data: bytes | None = None) -> Project:
    with open_archive(path, data) as archive:
        document = _read_document(archive, path)
        try:
            with np.errstate(all="ignore"):
                project = _read_project(document, archive)
                if for_training:
                    run, objective = project.run, project.objective
                    runs.checked(runs.measure(objective, project.dataset, run.epoch, run.weights, run.memory))
                    project = _with_runs(project, document, archive)
                return project
        except Refusal as refusal:  # The app never saves what it would refuse.
            raise damaged(path, refusal) from refusal


def _read_project(document: _Document, archive: ZipFile) -> Project:
    experiment = document.experiment
    check_settings(experiment)
    if isinstance(table := experiment.data.source, Table):
        experiment = with_table(experiment, read_cells(table, archive, document.version))
    dataset = read_dataset(archive, experiment.data)
    check_fit(experiment, dataset)
    network = Network(experiment.architecture)
    size = network.layout.size
    experiment.training.check_size(size)
    states = read_member(archive, "states", bytes_of_states(document, network))
    run, initial_statistics = read_run(document, states, network)
    check_run(run, dataset)
    project = replace(
        Project.start(experiment, dataset, run),
        initial_weights=finite(unpacked(read_member(archive, "initial_weights"), size)),
        initial_statistics=initial_statistics,
        view=document.view,
        efforts=read_efforts(document),
        memories=read_memories(document.memories, archive),
    )
    if document.machines:
        used, spare = read_machines(
            document.machines, read_member(archive, "machines", _FITTED_BYTES), dataset
        )
        project = replace(project, machine=used, spare_machines=spare)
    if document.posterior is None:
        return project
    return with_posterior(project, document.posterior, read_member(archive, "posterior", _FITTED_BYTES))


def _with_runs(project: Project, document: _Document, archive: ZipFile) -> Project:
    reader = RunReader(project, archive, document.tables, document.version)
    project = project.with_runs(reader.read(document.runs))
    studies = sorted(document.studies.items())
    return replace(
        project, studies={name: Study(each.plan, reader.read(each.runs)) for name, each in studies}
    )


def too_new(path: Path, found: int, known: int) -> Refusal:
    return Refusal(
        "“{name}” was saved by a newer version of the app "
        "(format {found}; this one reads up to {known}), so update the app to open it.",
        name=path.name,
        found=found,
        known=known,
    )


def _read_document(archive: ZipFile, path: Path) -> _Document:
    if LESSON_DOCUMENT in archive.namelist():
        raise Refusal("“{name}” is a lesson, and not a project. Open it in the window.", name=path.name)
    if DOCUMENT not in archive.namelist():
        raise not_a_project(path)
    text = read_member(archive, DOCUMENT)
    stamp = msgspec.json.decode(text, type=Stamp)
    if stamp.format == SHEET_FORMAT:
        raise Refusal(
            "“{name}” is a student’s answer sheet for homework, and not a project. Open it in the window to "
            "answer it, or mark it with `playground grade`.",
            name=path.name,
        )
    if stamp.format != FORMAT or stamp.version < 1:
        raise not_a_project(path)
    if stamp.version > VERSION:
        raise too_new(path, stamp.version, VERSION)
    # Each format only adds keys or names, and the defaults mean what the formats before it meant.
    return msgspec.json.decode(text, type=_Document, dec_hook=decode_layer)
