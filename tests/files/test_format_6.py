"""A saved file of format 6: Adam in float32, within an epoch."""

import json
import zipfile

import numpy as np
import pytest
from files.test_project_file import SAVED

from playground.course.own_lessons import new_id, own_lesson, typed
from playground.course.steps import Step
from playground.experiment import Experiment
from playground.files import project_file
from playground.files.lesson_file import SavedProject, open_lesson, save_lesson
from playground.files.project_file import open_project, save_project
from playground.kept_runs import Study
from playground.messages import Refusal
from playground.project import Project
from playground.topics.compare.studies import Terms, runs_for, to_store
from playground.topics.retraining import with_training

FILE = SAVED / "format-6-float32.nnp"


def test_it_opens_in_float32_and_older_files_in_float64():
    project = open_project(FILE)
    assert (project.experiment.training.precision, project.epoch, project.run.position) == ("float32", 3, 10)
    later = project.train(1).weights
    assert np.array_equal(later, later.astype(np.float32))
    np.testing.assert_allclose(project.rewound().train(4).weights, later, atol=1e-5)
    assert open_project(SAVED / "format-5-additions.nnp").experiment.training.precision == "float64"


def test_saved_within_an_epoch_it_resumes_to_the_bit(tmp_path):
    start = open_project(FILE).rewound()
    save_project(start.train(2).after_one_update(), tmp_path / "a.nnp")
    reopened = open_project(tmp_path / "a.nnp")
    assert reopened.run.position == 10
    resumed, straight = reopened.train(3), start.train(5)
    assert np.array_equal(resumed.weights, straight.weights)
    assert resumed.run.history.kept[-1].errors == straight.run.history.kept[-1].errors


def test_a_study_of_format_5_still_answers_its_plan_but_not_one_in_float32():
    project = Project.start(Experiment())
    # Format 5 gave the plan `Terms(Experiment())` this digest.
    study = Study(
        "46849dba657db6bc1bdbdcaad63f695bce41f320b0bfff74578ee4e81392d279", (to_store("a", project),)
    )
    assert runs_for(Terms(Experiment()), study, project) == study.runs
    single = with_training(project, precision="float32")
    assert runs_for(Terms(single.experiment), study, single) == ()


def test_a_lesson_keeps_its_format_and_an_older_app_asks_for_an_update(tmp_path, monkeypatch):
    step = Step(
        id=new_id(), text=typed("Look."), snapshot=SavedProject.of(open_project(FILE)), show=("error",)
    )
    save_lesson(own_lesson(typed("Week 1"), [step]), path := tmp_path / "a.nnl")
    with zipfile.ZipFile(path) as archive:
        assert json.loads(archive.read("lesson.json"))["version"] == 1
    assert open_lesson(path).steps[0].snapshot.project().experiment.training.is_float32
    monkeypatch.setattr(project_file, "VERSION", 5)
    with pytest.raises(Refusal, match=r"“a\.nnl” was saved by a newer version.*format 6"):
        open_lesson(path)
