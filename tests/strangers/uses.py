"""What the app does with each kind of file. Each function opens one, uses it, and returns what it held."""

from contextlib import suppress

import numpy as np

from playground.course.homework.items import items_of
from playground.data.tables.encoding import table_examples
from playground.data.tables.options import ReadOptions
from playground.data.tables.reading import read_table
from playground.files.homework.folder import read_homework
from playground.files.homework.returns import mark_homework
from playground.files.homework.roster import read_roster
from playground.files.homework.sheet_file import read_answer_sheet
from playground.files.importing import read_onnx
from playground.files.lesson_file import open_lesson
from playground.files.project_file import project_bytes, project_from
from playground.messages import Refusal
from playground.progress import unobserved
from playground.topics.imported import project_of
from playground.ui import pages  # noqa: F401  It registers the views.
from playground.ui.runtime.frame import compose
from playground.ui.runtime.options import Options, lesson_options
from playground.ui.shell.files.saved_view import open_document


def _save_and_open(project, path):
    try:
        project_from(saved := project_bytes(project), path)
    except Refusal as refusal:
        raise AssertionError(f"It opens, but not once it is saved again: {refusal}") from None
    return saved


def project(path):
    document, options = open_document(path)
    # The window's worker computes in the same way, since it shows overflow as a run that has diverged.
    with suppress(Refusal), np.errstate(all="ignore"):
        compose(document, options)
        document.project.dataset.require_examples()
        assert np.isfinite(document.project.train(1).weights).all()
    return _save_and_open(document.project, path)


def lesson(path):
    found = open_lesson(path)
    for number in range(len(found.steps)):
        lesson_options(found, Options(), number)
    return [step.text for step in found.steps]


def sheet(path):
    if (found := read_answer_sheet(path)) is None:
        return project(path)
    return found, [
        item.question.answer for item in items_of(found.plan.trace(found.sheet.givens), found.plan.form)
    ]


def homework(path):
    """The lecturer's record is damaged, and the answers beside it are sound."""
    grades = mark_homework(path.parent, [path.with_name("returned.csv")], unobserved)
    return read_homework(path.parent), [each.score for each in grades.results]


def returned(path):
    """A student's file is damaged, and that must not stop the marking."""
    try:
        grades = mark_homework(path.parent, [path], unobserved)
    except Refusal as refusal:
        raise AssertionError(f"The marking stopped: {refusal}") from None
    for problem in grades.problems:
        if str(problem).startswith("Not read"):
            raise problem
    return [each.score for each in grades.results]


def roster(path):
    return read_roster(path, None, ReadOptions(), unobserved)


def model(path):
    found = project_of(read_onnx(path))
    assert np.isfinite(found.weights).all()
    return _save_and_open(found, path)


def table(path):
    found = read_table(path).table
    examples = table_examples(found)
    assert len(examples.inputs) == len(examples.targets) > 0
    assert np.isfinite(examples.targets).all()
    return found.columns
