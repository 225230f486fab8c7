"""A project file together with what the window showed of it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from playground.course.books import Book
from playground.course.lessons import Lesson, lesson
from playground.course.notes import Note
from playground.files.archive import damaged
from playground.files.project_file import open_project, save_project
from playground.messages import Refusal
from playground.project import Project

from ...runtime.document import Document
from ...runtime.options import Options, read_options, saved_options
from ...runtime.work import Work, stamp_of

# Variants of lessons that had another label when files of formats 1 and 2 were saved.
_FORMER_LABELS = {"Step": "Step function", "Weight decay": "Decay strength"}


class _View(msgspec.Struct):
    # Any value is accepted here, so that bad options never keep a file from opening.
    options: Any = None
    lesson: str | None = None
    variant: str | None = None
    note: Note | None = None
    # Only in a recovery copy: what the project was called.
    name: str | None = None
    step: int | None = None
    # The book that was being read. It is not used, since each reader has their own.
    book: Book | None = None


def _id_of(shown: Lesson, step: int | None) -> str:
    """The steps of a user's own lesson can be reordered, so there the step is named."""
    return shown.steps[step or 0].id if shown.is_own else shown.id


def with_view(document: Document, options: Options, name: str | None = None) -> Project:
    """The document's project, with all that its file keeps for the window."""
    shown, variant = document.lesson, document.variant
    view = _View(
        saved_options(options),
        _id_of(shown, document.step) if shown else None,
        str(variant.label) if shown and variant else None,
        document.note,
        # The name of a file, unlike JSON, need not be valid Unicode.
        name and name.encode(errors="replace").decode(),
        document.step,
    )
    project = replace(document.project, spare_machines=document.work.machines)
    return replace(project, studies=document.work.studies, view=msgspec.to_builtins(view))


def save_document(document: Document, options: Options, path: Path, name: str | None = None) -> None:
    save_project(with_view(document, options, name), path)


def _lesson_and_step(view: _View, own: Lesson | None) -> tuple[Lesson | None, int | None]:
    """A lesson that has been joined to another is now a step of that one."""
    try:
        found = own or lesson(view.lesson or "")
    except Refusal:
        return None, None
    if found.id != view.lesson:
        return found, found.step_named(view.lesson or "")
    return found, view.step if view.step in range(len(found.steps)) else None


def open_copy(path: Path, own: Lesson | None = None) -> tuple[Document, Options]:
    """Read a document without tying it to the file, so that it counts as unsaved.

    `own` is the user's own lesson, if the file holds what was changed in that.
    """
    return document_of(open_project(path), path, own)


def document_of(project: Project, path: Path, own: Lesson | None = None) -> tuple[Document, Options]:
    """The reverse of `with_view`. A refusal names `path`."""
    try:
        view = msgspec.convert(project.view, _View)
    except msgspec.ValidationError as error:
        raise damaged(path, error) from error
    shown, step = _lesson_and_step(view, own)
    variant = shown.setup(step).variant_named(view.variant) if shown else None
    if shown and not variant:
        variant = shown.setup(step).variant_named(_FORMER_LABELS.get(view.variant or ""))
    work = Work(view.name)
    # From here on the document and the options hold the view and the studies.
    work.studies, project = project.studies, replace(project, view=None, studies={})
    work.machines, project = project.spare_machines, replace(project, spare_machines=())
    document = Document(project, shown, variant, note=view.note, work=work, step=step)
    if project.machine and view.options is None:  # A command or a script has fitted it.
        return document, Options().showing("relatives", "kernels")
    return document, read_options(view.options)


def open_document(path: Path) -> tuple[Document, Options]:
    stamp = stamp_of(path)
    document, options = open_copy(path)
    document.work.give_file(path.absolute(), stamp)
    document.work.saved_expression = options.typed_text
    return document.marked_saved(), options
