"""The memory networks are work: they are saved strictly, and follow the project wherever it goes."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs

from playground.course.lessons import lesson
from playground.course.own_lessons import own_lesson, typed
from playground.course.steps import NO_TEXT, Step
from playground.data.dataset import Data
from playground.data.sources import Bundled
from playground.experiment import Experiment
from playground.files.archive import zipped
from playground.files.lesson_file import SavedProject
from playground.files.project_file import open_project, save_project
from playground.files.saved.arrays import packed
from playground.messages import Refusal
from playground.project import Project
from playground.relatives.memories import NO_MEMORIES, Memories
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options
from playground.ui.shell.files.saved_view import open_copy, save_document

TINY = [[1, -1, 1, 1, -1], [1, 1, 1, -1, -1], [-1, -1, -1, -1, 1]]
MEMORIES = Memories(patterns={"tiny": np.array(TINY, float)})
PROJECT = replace(Project.start(Experiment()), memories=MEMORIES)


def tiny_of(project):
    return project.memories.patterns["tiny"].tolist()


def test_a_file_of_format_5_has_its_patterns():
    assert tiny_of(open_project(Path(__file__).parent / "saved" / "format-5-hopfield.nnp")) == TINY


def test_a_recovery_copy_and_a_kept_lesson_have_them(tmp_path):
    for start in Document(Project.start(Experiment())), Document.of_lesson(lesson("early-stopping"), step=0):
        document = start.marked_saved().with_memories(lambda _: MEMORIES)
        assert document.is_unsaved
        save_document(document, Options(), tmp_path / "copy.nnp")
        assert tiny_of(open_copy(tmp_path / "copy.nnp")[0].project) == TINY


def test_they_stay_through_other_data_and_training_and_are_undone_alone():
    document = Document(Project.start(Experiment())).with_memories(lambda _: MEMORIES)
    trained = replace(document, project=document.project.train(2))
    assert (trained.undone().project.epoch, trained.undone().project.memories) == (2, NO_MEMORIES)
    assert trained.undone().redone().project.memories is MEMORIES
    for change in (
        lambda project: project.with_problem(Data(Bundled("iris"))),
        lambda project: project.with_data(structs.replace(project.experiment.data, seed=5)),
        lambda project: Project.start(Experiment()),
    ):
        assert trained.changed(change).project.memories is MEMORIES


def test_reset_and_a_new_step_clear_them_and_undo_brings_them_back():
    document = Document.of_lesson(lesson("early-stopping"), step=0).with_memories(lambda _: MEMORIES)
    for fresh in document.reset(), document.at_step(1):
        assert not fresh.project.memories.patterns
        assert fresh.undone().project.memories is MEMORIES


def test_a_captured_step_opens_and_resets_with_its_own():
    step = Step(id="one", text=NO_TEXT, show=("network",), snapshot=SavedProject.of(PROJECT))
    document = Document.of_lesson(own_lesson(typed("Mine"), [step]), step=0)
    assert tiny_of(document.project) == TINY
    assert tiny_of(document.with_memories(lambda _: NO_MEMORIES).reset().project) == TINY


@pytest.mark.parametrize(
    ("saved", "member"),
    [
        ({"patterns": {"tiny": 2}}, TINY),
        ({"patterns": {"tiny": 0}}, []),
        ({"patterns": {"tiny": 25}}, [TINY[0]] * 25),
        ({"patterns": {"tiny": 1}}, [1, 1, 0, 1, 1]),
        ({"patterns": {"tiny": 1}}, [1, 1, np.nan, 1, 1]),
        ({"patterns": {"letters": 3}}, TINY),
        ({"patterns": {"other": 3}}, TINY),
        ({"other": 1}, TINY),
    ],
)
def test_damaged_patterns_are_refused(tmp_path, saved, member):
    save_project(PROJECT, path := tmp_path / "project.nnp")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["project.json"] = json.dumps(json.loads(members["project.json"]) | {"memories": saved}).encode()
    path.write_bytes(zipped(members | {"memories/patterns/tiny": packed(np.array(member))}))
    with pytest.raises(Refusal, match="damaged"):
        open_project(path)
