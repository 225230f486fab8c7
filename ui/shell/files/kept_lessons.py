"""What the user has changed in the experiments of lessons, kept from one start of the app to the next."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject

from playground.course.lessons import Lesson
from playground.files.project_file import SUFFIX
from playground.messages import Refusal

from ...base.text import explain, tr
from ...runtime.document import Document
from ...runtime.options import Options, is_lesson_changed
from ...runtime.state import State
from ..tasks import Tasks
from .copies import Copies, Wanted
from .saved_view import open_copy

# In the app's data folder.
LESSONS_FOLDER = "lessons"


def _path_of(lesson_id: str, folder: Path) -> Path:
    return folder / f"{lesson_id}{SUFFIX}"


def read_kept(lesson: Lesson, folder: Path) -> tuple[Document, Options] | Refusal | None:
    """The lesson as it was left, or why its file cannot be read. None if it was left unchanged."""
    if not (path := _path_of(lesson.id, folder)).is_file():
        return None
    try:
        document, options = open_copy(path, lesson if lesson.is_own else None)
    except Refusal as refusal:
        return Refusal(
            "Your changes to this lesson could not be read, so it opens as new. {cause}",
            cause=explain(refusal),
        )
    given = Document.of_lesson(lesson, step=document.step).given_runs if lesson.is_own else ()
    return replace(document, lesson=lesson, is_lesson=True, given_runs=given), options


class KeptLessons(QObject):
    def __init__(self, folder: Path, state: State, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._folder, self._state, self._tasks = folder, state, tasks
        self._shown = state.desk.shown
        # The lessons that have been open in this window. The files of the others stay as they are.
        self._seen = set(state.desk.lessons)
        self.copies = Copies(self._wanted, self)
        self.copies.refused.connect(self._warn)
        state.published.connect(self._follow)

    def open(
        self,
        lesson: Lesson,
        step: int | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        state = self._state

        def show(kept: tuple[Document, Options] | Refusal | None) -> None:
            state.lessons.open(lesson, None if isinstance(kept, Refusal) else kept, step)
            state.when_current(then)
            if isinstance(kept, Refusal):
                state.noticed.emit(explain(kept))

        if lesson.id not in self._seen and _path_of(lesson.id, self._folder).is_file():
            words = tr("Opening {name}…", name=tr(lesson.title))
            self._tasks.run(words, lambda _: read_kept(lesson, self._folder), show)
        else:
            show(None)

    def forget(self, lesson: Lesson) -> None:
        """The lesson has been deleted."""
        self._seen.add(lesson.id)
        self._state.lessons.drop(lesson)
        self._state.when_current(self.copies.keep_up)

    def _wanted(self) -> Wanted:
        return {_path_of(name, self._folder): self._changes_to(name) for name in self._seen}

    def _changes_to(self, name: str) -> tuple[Document, Options] | None:
        document, options = self._state.desk.lessons.get(name), self._state.lessons.options_of(name)
        if document and options and is_lesson_changed(document, options):
            return document, options
        return None

    def _follow(self) -> None:
        if self._state.desk.shown != self._shown:
            self._shown = self._state.desk.shown
            self._seen.update(self._state.desk.lessons)
            self.copies.keep_up()

    def _warn(self, cause: Refusal) -> None:
        self._state.noticed.emit(
            tr("Changes to lessons will be gone once you quit. {cause}", cause=explain(cause))
        )
