"""A project file together with what the window showed of it."""

from pathlib import Path

import msgspec

from playground.course import Book
from playground.files.archive import damaged
from playground.files.project_file import open_project_and_view, save_project
from playground.lessons import lessons
from playground.notes import Note

from ..document import Document
from ..frame import Options


class _View(msgspec.Struct):
    options: Options = Options()
    lesson: str | None = None
    variant: str | None = None
    book: Book | None = None
    note: Note | None = None


def save_document(document: Document, options: Options, path: Path) -> None:
    lesson, variant = document.lesson, document.variant
    view = _View(
        options,
        lesson.id if lesson else None,
        variant.label if variant else None,
        document.book,
        document.note,
    )
    save_project(document.project, path, msgspec.to_builtins(view))


def open_document(path: Path) -> tuple[Document, Options]:
    project, fields = open_project_and_view(path)
    try:
        view = msgspec.convert(fields, _View)
    except msgspec.ValidationError as error:
        raise damaged(path, error) from error
    lesson = next((each for each in lessons() if each.id == view.lesson), None)
    variant = next((each for each in (lesson.variants if lesson else ()) if each.label == view.variant), None)
    return Document(project, lesson, variant, book=view.book, note=view.note), view.options
