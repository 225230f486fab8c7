"""The user's own lessons. Each is a file in the app's data folder, and every change is written to it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import structs
from PySide6.QtCore import QObject, QTimer, Signal

from playground.course.lessons import Lesson
from playground.course.own_lessons import new_id
from playground.files.atomic import move
from playground.files.lesson_file import LESSON_SUFFIX, are_alike, read_lesson, save_lesson
from playground.messages import Refusal
from playground.progress import Progress

from ...base.text import tr
from ...base.worker import Worker
from ...runtime.work import stamp_of
from ..tasks import Tasks

# In the app's data folder.
LIBRARY_FOLDER = "my-lessons"
_PAUSE_MILLISECONDS = 500


class Library(QObject):
    changed = Signal()
    refused = Signal(object)

    def __init__(self, folder: Path, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._folder, self._tasks = folder, tasks
        # By their IDs. The one that was changed last comes last.
        self.lessons: dict[str, Lesson] = {}
        # What each file holds, and when it was written.
        self._written: dict[str, Lesson] = {}
        self._stamps: dict[str, int | None] = {}
        self._has_warned = False
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._keep_up)
        self._worker = Worker(self)
        self._worker.failed.connect(self._fail)

    def _path_of(self, name: str) -> Path:
        return self._folder / f"{name}{LESSON_SUFFIX}"

    @property
    def unwritten(self) -> list[Lesson]:
        return [each for each in self.lessons.values() if self._written.get(each.id) is not each]

    def when_read(self, then: Callable[[], object]) -> None:
        """Read the files that this window has not seen yet, which another window may have added."""
        paths = [path for path in self._folder.glob(f"*{LESSON_SUFFIX}") if path.stem not in self._stamps]

        def read(_: Progress) -> list[tuple[str, int | None, Lesson | Refusal]]:
            return sorted(((p.stem, stamp_of(p), _read(p)) for p in paths), key=lambda each: each[1] or 0)

        def take(found: list[tuple[str, int | None, Lesson | Refusal]]) -> None:
            for name, stamp, lesson in (each for each in found if each[0] not in self._stamps):
                self._stamps[name] = stamp
                if isinstance(lesson, Refusal):
                    self.refused.emit(lesson)
                else:
                    self.lessons[name] = self._written[name] = lesson
            then()

        self._tasks.run(tr("Opening {name}…", name=tr("My lessons")), read, take) if paths else then()

    def equal_to(self, lesson: Lesson) -> Lesson | None:
        alike = (each for each in self.lessons.values() if each.title == lesson.title)
        return next((each for each in alike if are_alike(each, lesson)), None)

    def put(self, lesson: Lesson) -> None:
        self.lessons.pop(lesson.id, None)
        self.lessons[lesson.id] = lesson
        self._stamps.setdefault(lesson.id, None)
        if not self._pause.isActive():
            self._pause.start()
        self.changed.emit()

    def remove(self, lesson: Lesson) -> None:
        del self.lessons[lesson.id]
        self._keep_up()
        self.changed.emit()

    def _write(self, lessons: dict[str, Lesson]) -> None:
        """Make the files those of these lessons."""
        for name in self._written.keys() - lessons.keys():
            with suppress(OSError):
                self._path_of(name).unlink()
            del self._written[name]
        for name, lesson in lessons.items():
            if self._written.get(name) is not lesson:
                path = self._path_of(name)
                with suppress(OSError):  # If the folder cannot be made, the save reports why.
                    self._folder.mkdir(parents=True, exist_ok=True)
                    if stamp_of(path) not in (self._stamps[name], None):
                        # Another window's version stays beside this one.
                        move(path, self._path_of(new_id()))
                save_lesson(lesson, path)
                self._written[name], self._stamps[name] = lesson, stamp_of(path)
                self._has_warned = False

    def _keep_up(self) -> None:
        if self._worker.busy:
            self._pause.start()
        else:
            lessons = dict(self.lessons)
            self._worker.start(lambda _: self._write(lessons))

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, Refusal):
            raise error
        if not self._has_warned:
            self._has_warned = True
            self.refused.emit(error)

    def write_now(self) -> Refusal | None:
        """For the end of the app. It gives the cause if a lesson cannot be written."""
        self._pause.stop()
        self._worker.finish()
        self._worker.deleteLater()
        self._worker = Worker(self)  # The user may yet stay.
        self._worker.failed.connect(self._fail)
        try:
            self._write(self.lessons)
        except Refusal as refusal:
            return refusal.to_keep()
        return None


def _read(path: Path) -> Lesson | Refusal:
    try:
        return structs.replace(read_lesson(path), id=path.stem)
    except Refusal as refusal:
        return refusal.to_keep()
