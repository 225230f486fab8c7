"""A user's own lesson as one file, and what is refused in one from someone else."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs

from playground.course import own_lessons
from playground.course.goals import Clause, Goal
from playground.course.lessons import lessons
from playground.course.own_lessons import new_id, own_lesson, typed, typed_line
from playground.course.steps import Choice, Move, Step
from playground.experiment import Experiment
from playground.files import lesson_file
from playground.files.archive import write_archive, zipped
from playground.files.lesson_file import SavedProject, document_of, open_lesson, save_lesson
from playground.files.project_file import open_project
from playground.messages import Refusal, Verbatim
from playground.project import Project

SAVED = Path(__file__).parent / "saved"
ODD = "<b>{title}</b> {book.net} & 练习 %1 🙂 $x$"


@pytest.fixture(scope="module")
def made():
    project = Project.start(Experiment()).train(3)
    step = Step(
        id=new_id(),
        text=typed(ODD),
        snapshot=SavedProject.of(project),
        show=("error",),
        zooms={"error": (0.0, 2.0, None, None)},
        choices=(Choice(typed("Yes"), typed("So it is."), True), Choice(typed("No"), typed(""))),
        then=(Move(train=9),),
    )
    return project, own_lesson(typed("Week 1"), [step, structs.replace(step, id=new_id())])


def changed(made, path, change, **members):
    fields = json.loads(document_of(made[1]))
    change(fields)
    snapshot = made[1].steps[0].snapshot
    write_archive(path, {"lesson.json": json.dumps(fields).encode(), snapshot.name: snapshot.data} | members)
    return path


def test_it_comes_back_whole_and_holds_a_shared_project_once(made, tmp_path):
    project, lesson = made
    save_lesson(lesson, path := tmp_path / "a.nnl")
    opened = open_lesson(path)
    assert document_of(opened) == document_of(lesson)
    assert (opened.steps[0].text, type(opened.steps[0].text)) == (ODD, Verbatim)
    np.testing.assert_array_equal(opened.steps[1].project().train(2).weights, project.train(2).weights)
    assert len(zipfile.ZipFile(path).namelist()) == 2
    with pytest.raises(Refusal, match="is a lesson, and not a project"):
        open_project(path)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": "a" * 4_001}, "4,001 characters, and the limit is 4,000"),
        ({"hint": {"en": "a", "zh": "a" * 4_001}}, "4,001 characters"),
        ({"title": "a" * 101}, "the limit is 100"),
        ({"epochs": 10**9}, "unknown key “epochs”"),
        ({"then": [{"experiment": {}}]}, "unknown key “experiment”"),
        ({"then": [{"train": 10**9}]}, "<= 100000"),
        ({"then": [{"press": "Rewind", "times": 10**9}]}, "<= 100"),
        ({"snapshot": None}, "a step has no project"),
        ({"snapshot": "../../secret.nnp"}, "is missing"),
        ({"show": []}, "length >= 1"),
        ({"show": ["error"] * 5}, "length <= 4"),
        ({"goal": "__import__('os').getcwd()"}, "condition"),
        ({"choices": [{"text": "a", "why": "b"}]}, "must be right"),
        ({"script": "print(1)"}, "unknown field"),
        ({"id": ""}, "an ID of its own"),
    ],
)
def test_a_bad_step_is_refused_with_its_cause(made, tmp_path, fields, cause):
    with pytest.raises(Refusal, match=f"“a.nnl” is damaged: .*{cause}"):
        open_lesson(changed(made, tmp_path / "a.nnl", lambda whole: whole["steps"][0].update(fields)))


def test_a_bad_file_is_refused_with_its_cause(made, tmp_path, monkeypatch):
    path, name = tmp_path / "a.nnl", made[1].steps[0].snapshot.name
    slider = {"name": "w", "link": [1, 0, 0, 0, 0], "step": 1e-9}
    for fields, cause in [
        ({"version": 2}, "newer version"),
        ({"steps": [{}] * 101}, "1 to 100 steps"),
        ({"steps": []}, "1 to 100 steps"),
        ({"title": " "}, "needs a title"),
        ({"sliders": [slider]}, "a slider has 1 to 2,000 steps"),
    ]:
        with pytest.raises(Refusal, match=cause):
            open_lesson(changed(made, path, lambda whole, fields=fields: whole.update(fields)))
    with pytest.raises(Refusal, match=r"a\.nnl"):
        open_lesson(changed(made, path, len, **{name: made[1].steps[0].snapshot.data[:-200]}))
    with pytest.raises(Refusal, match="not a lesson file"):
        open_lesson(SAVED / "format-3-table.nnp")
    monkeypatch.setattr(lesson_file, "MOST_BYTES", 2**20)
    with pytest.raises(Refusal, match="may hold 1 MB in all"):  # It is small until it is unpacked.
        open_lesson(changed(made, path, len, **{name: zipped({"states": bytes(2**21)})}))


def test_a_file_works_no_control_that_leaves_the_experiment(made, tmp_path):
    moves = [{"press": "Open a table…"}, {"press": "Export this figure…"}, {"press": "Rewind"}, {"train": 5}]
    fields = {"first": moves, "then": moves, "light": ["network/unit nonsense"]}
    step = open_lesson(changed(made, tmp_path / "a.nnl", lambda w: w["steps"][0].update(fields))).steps[0]
    assert (step.first, step.then, step.light) == (*[(Move(press="Rewind"), Move(train=5))] * 2, ())


def names_in_use():
    steps = [step for lesson in lessons() for step in lesson.steps]
    worked, _ = own_lessons.usual_names()
    shown = (name for step in steps for name in step.controls)
    return {f"works {name}" for name in worked if name} | {f"shows {name}" for name in shown}


def test_every_name_of_a_control_that_a_saved_lesson_may_hold_is_still_in_use():
    """The built-in lessons are played by tests, so a name that one of them uses is known to work."""
    listed = (SAVED / "lesson-controls.txt").read_text("utf-8").splitlines()
    assert sorted(names_in_use()) == listed, "Add a new name to the list. An old one needs a migration."


def test_typed_text_can_be_saved():
    assert (typed_line(" one\n two "), typed("  half \ud83d\n\n")) == ("one two", "half ?")


def test_a_goal_is_written_as_a_condition_and_read_back():
    goal = Goal((Clause("validation_accuracy", ">=", 57), Clause("training_error", "<=", 1e-5)))
    assert goal.condition == "validation_accuracy >= 0.57 and training_error <= 1e-05 and same_examples"
    assert Goal.read(goal.condition) == goal
    assert [Goal.read(each) for each in ("weights <= 3 or epoch >= 1", "same_examples")] == [None, None]
