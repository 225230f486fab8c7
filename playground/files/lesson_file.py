"""The .nnl format: a user's own lesson, with a whole project file inside for each of its steps.

docs/format.md describes it. A change to it, or to the fields of a `Step`, needs a new version.
"""

import hashlib
import io
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Final, Literal
from zipfile import ZipFile, is_zipfile

import msgspec
from msgspec import Meta, Struct

from playground.course import own_lessons
from playground.course.lessons import Lesson
from playground.course.steps import Snapshot, Step, WeightSlider
from playground.files.archive import damaged, open_archive, read_member, write_archive
from playground.files.project_file import LESSON_DOCUMENT, SUFFIX, Stamp, project_bytes, project_from, too_new
from playground.messages import Refusal, Text, Verbatim
from playground.progress import Progress, unobserved
from playground.project import Project

LESSON_SUFFIX = ".nnl"
FORMAT: Final = "nn-playground lesson"
VERSION = 1
# Of all its projects together, once they are unpacked, and of its words and settings.
MOST_BYTES = 512 * 2**20
MOST_DOCUMENT_BYTES = 16 * 2**20
# These keys belong to built-in lessons. A file can therefore ask for no training before it is shown.
_NOT_SAVED = ("experiment", "epochs", "facts", "facts_after")
_STARTS_IN_A_STEP = ("variants", "first", "then")


class SavedProject(Snapshot):
    """The bytes of a project file. They are read anew each time, so nothing can change a step."""

    def __init__(self, data: bytes, path: Path = Path("lesson" + LESSON_SUFFIX)) -> None:
        self.data, self._path = data, path
        self.name = f"projects/{hashlib.sha256(data).hexdigest()[:16]}{SUFFIX}"

    @staticmethod
    def of(project: Project, view: Mapping[str, Any] | None = None) -> "SavedProject":
        """A lesson is for handing out, so it never holds the cells of ignored columns."""
        return SavedProject(project_bytes(project.with_ignored_kept(False), view or {}))

    def project(self) -> Project:
        return project_from(self.data, self._path)

    @cached_property
    def unpacked_bytes(self) -> int:
        with open_archive(self._path, self.data) as archive:
            return sum(member.file_size for member in archive.infolist())


class _Document(Struct, forbid_unknown_fields=True):
    format: Literal["nn-playground lesson"]
    version: Annotated[int, Meta(ge=1)]
    title: Text
    about: Text
    learned: Text
    section: str
    sliders: Annotated[tuple[WeightSlider, ...], Meta(max_length=own_lessons.MOST_SLIDERS)]
    steps: tuple[Step, ...]


def is_lesson_file(path: Path) -> bool:
    return path.suffix.lower() == LESSON_SUFFIX


def _projects_of(lesson: Lesson) -> dict[str, SavedProject]:
    found = (each for step in lesson.steps for each in own_lessons.snapshots_of(step))
    return {each.name: each for each in found if isinstance(each, SavedProject)}


def _too_large() -> Refusal:
    return Refusal(
        "The steps of a lesson may hold {limit} MB in all, and each holds its own copy of the data.",
        limit=MOST_BYTES // 2**20,
    )


def _bytes_of(lesson: Lesson) -> int:
    return sum(each.unpacked_bytes for each in _projects_of(lesson).values())


def check_savable(lesson: Lesson) -> None:
    """Refuse a lesson whose file could be written, but never read again."""
    projects, document = _projects_of(lesson), document_of(lesson)
    if _bytes_of(lesson) > MOST_BYTES or len(document) > MOST_DOCUMENT_BYTES:
        raise _too_large()
    try:
        msgspec.json.decode(document, type=_Document, dec_hook=partial(_decoded, projects.__getitem__))
    except msgspec.ValidationError as error:
        raise Refusal("The lesson cannot hold this: {reason}.", reason=str(error)) from error


def _starts_in(steps: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for step in steps:
        yield step
        for key in _STARTS_IN_A_STEP:
            inner = step.get(key)
            yield from (
                (each for each in inner if isinstance(each, dict)) if isinstance(inner, list | tuple) else ()
            )


def _encoded(value: Any) -> Any:
    """A user's words are a string. Words that are copied from a built-in lesson keep their translations."""
    if isinstance(value, SavedProject):
        return value.name
    if isinstance(value, Text) and value.translations:
        return {"en": str(value), **value.translations}
    if isinstance(value, Text):
        return str(value)
    return msgspec.to_builtins(value)


def document_of(lesson: Lesson) -> bytes:
    """All of a lesson but its ID."""
    texts = lesson.title, lesson.about, lesson.learned
    document = _Document(FORMAT, VERSION, *texts, lesson.section, lesson.sliders, lesson.steps)
    fields = msgspec.to_builtins(document, enc_hook=_encoded)
    for start in _starts_in(fields["steps"]):
        for key in _NOT_SAVED:
            start.pop(key, None)
    return msgspec.json.encode(fields, order="deterministic")


def are_alike(one: Lesson, other: Lesson) -> bool:
    """Whether they differ only in their IDs. The values are compared, since a 3 is read back as 3.0."""
    return bool(msgspec.json.decode(document_of(one)) == msgspec.json.decode(document_of(other)))


def save_lesson(lesson: Lesson, path: Path) -> None:
    members = {name: each.data for name, each in _projects_of(lesson).items()}
    write_archive(path, {LESSON_DOCUMENT: document_of(lesson), **members})


def _read_project(archive: ZipFile, path: Path, name: str) -> SavedProject:
    if not is_zipfile(io.BytesIO(data := read_member(archive, name))):
        raise ValueError("the project of a step is cut short, or is no project")
    return SavedProject(data, path)


def _decoded(project_named: Callable[[str], SavedProject], kind: type, value: Any) -> Any:
    if kind is Snapshot:
        return project_named(msgspec.convert(value, str))
    if isinstance(value, str):
        return Verbatim(value)
    words = msgspec.convert(value, Annotated[dict[str, str], Meta(max_length=8)])
    return Text(words.pop("en", ""), words)


def read_lesson(path: Path) -> Lesson:
    """The lesson gets a new ID. Its projects are read only when their steps are opened."""
    with open_archive(path) as archive:
        if LESSON_DOCUMENT not in archive.namelist():
            raise Refusal("“{name}” is not a lesson file of this app.", name=path.name)
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        if sizes.pop(LESSON_DOCUMENT) > MOST_DOCUMENT_BYTES or sum(sizes.values()) > MOST_BYTES:
            raise damaged(path, _too_large())
        text = read_member(archive, LESSON_DOCUMENT)
        if (version := msgspec.json.decode(text, type=Stamp).version) > VERSION:
            raise too_new(path, version, VERSION)
        fields = msgspec.json.decode(text, type=dict[str, Any])
        steps = msgspec.convert(fields.get("steps"), list[dict[str, Any]])
        try:
            if len(steps) > own_lessons.MOST_STEPS:
                raise Refusal("A lesson has 1 to {limit} steps.", limit=own_lessons.MOST_STEPS)
            if unknown := [key for start in _starts_in(steps) for key in _NOT_SAVED if key in start]:
                raise ValueError(f"a step holds the unknown key “{unknown[0]}”")
            project_named = cache(partial(_read_project, archive, path))
            found = msgspec.convert(fields, _Document, dec_hook=partial(_decoded, project_named))
            if not all(each.snapshot for step in found.steps for each in (step, *step.variants)):
                raise ValueError("a step has no project")
            tamed = map(own_lessons.tamed, found.steps)
            lesson = own_lessons.own_lesson(
                found.title, tamed, found.about, found.learned, found.section, found.sliders
            )
        except Refusal as refusal:
            raise damaged(path, refusal) from refusal
        if _bytes_of(lesson) > MOST_BYTES:
            raise damaged(path, _too_large())
        return lesson


def open_lesson(path: Path, progress: Progress = unobserved) -> Lesson:
    """Read a file from elsewhere, and try each of its projects, so that no step fails in class."""
    projects = _projects_of(lesson := read_lesson(path)).values()
    for number, each in enumerate(projects):
        progress(number / len(projects))
        each.project()
    return lesson
