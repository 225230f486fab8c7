"""A short run of `python -m tests.random_actions`, and planted faults which show that its checks can fail."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget
from random_actions.memory import ALLOWED, FEWEST_SAMPLES, Memory
from random_actions.safety import AnswerSafety, LessonSafety

from playground.ui.shell.author.library import LIBRARY_FOLDER

SAVED = Path(__file__).parents[1] / "files" / "saved"


@pytest.mark.slow
def test_random_actions_find_no_fault():
    """In a process of its own, so that a crash at exit shows."""
    command = [sys.executable, "-m", "tests.random_actions", "--seed", "1", "--actions", "40", "--verbose"]
    result = subprocess.run(
        command, cwd=Path(__file__).parents[2], capture_output=True, encoding="utf-8", timeout=110
    )
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert "40 actions in" in result.stdout
    assert "NEVER REACHED, pages: " in result.stdout


@pytest.mark.slow
@pytest.mark.parametrize("leak", [None, "megabytes", "qt_objects", "python_objects"])
def test_a_planted_leak_is_found_by_its_own_measure(qapp, leak):
    memory, window, kept = Memory(), QWidget(), []
    for _ in range(FEWEST_SAMPLES):
        if leak == "megabytes":
            kept.append(b"x" * (2**20 * ALLOWED.megabytes // 2))
        for _ in range(ALLOWED.qt_objects // 2 * (leak == "qt_objects")):
            QObject(window)
        kept += [object() for _ in range(ALLOWED.python_objects // 2 * (leak == "python_objects"))]
        memory.measure()
    assert [*memory.growths()] == [leak] * bool(leak)


@pytest.mark.slow
def test_a_lesson_that_goes_without_a_question_is_a_fault(open_app, tmp_path):
    app, faults = open_app(), []
    safety, library = (
        LessonSafety(tmp_path / LIBRARY_FOLDER, lambda kind, _: faults.append(kind)),
        app.window.author.library,
    )
    safety.watch(app.window)
    app.drop(SAVED / "lesson-1.nnl")
    library.write_now()
    safety.check_files()
    assert (len(safety.lessons), faults) == (1, [])
    library.remove(*library.lessons.values())
    library.write_now()
    safety.check_files()
    assert faults == ["A lesson is gone without a question that names it"]


@pytest.mark.slow
@pytest.mark.parametrize("is_planted", [False, True])
def test_an_answer_that_is_not_written_is_a_fault(open_app, tmp_path, monkeypatch, is_planted):
    if is_planted:
        monkeypatch.setattr("playground.ui.shell.homework.saving.save_answers", lambda *_: None)
    app, faults = open_app(), []
    safety = AnswerSafety(lambda kind, _: faults.append(kind))
    app.drop(shutil.copy(SAVED / "answer-sheet-1.nnp", tmp_path))
    safety.before_action(app.window)
    app.enter(app.dialog.boxes[0], "0.125")
    app.click("Close")
    safety.check()
    assert faults == ["Answers to homework are not in their file"] * is_planted
