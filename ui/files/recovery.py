"""A copy of unsaved work, kept up to date so that a crash loses little."""

import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from playground.files.project_file import SUFFIX
from playground.messages import Refusal
from playground.notes import Note
from playground.project import Project

from ..document import Document
from ..frame import Options
from ..state import State
from ..text import explain, tr
from ..worker import Worker
from .saved_view import save_document
from .work import stamp_of

INTERVAL_MILLISECONDS = 10_000


def _lock_of(copy: Path) -> QLockFile:
    """Held for as long as the copy's window lives. Only its process's end makes it stale, not its age."""
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


class Recovery(QObject):
    def __init__(self, folder: Path, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self._folder, self._state = folder, state
        self.path = folder / f"{uuid.uuid4().hex}{SUFFIX}"
        self._lock = _lock_of(self.path)
        self._copied: tuple[Project, Note | None] | None = None
        self._worker = Worker(self)
        self._has_warned = False
        self._worker.finished.connect(self._succeed)
        self._worker.failed.connect(self._fail)
        self.timer = QTimer(self, interval=INTERVAL_MILLISECONDS)
        self.timer.timeout.connect(self.keep_up)
        self.timer.start()

    def left_by_a_crash(self) -> Path | None:
        """The newest copy whose window is gone."""
        for copy in sorted(self._folder.glob(f"*{SUFFIX}"), key=lambda path: -(stamp_of(path) or 0)):
            if copy != self.path and (lock := _lock_of(copy)).tryLock(0):
                lock.unlock()
                return copy
        return None

    def adopt(self, copy: Path) -> None:
        """The recovered work is unsaved still, so its copy stays, as this window's."""
        self._claim()
        with suppress(OSError):
            copy.replace(self.path)

    def _unsaved(self) -> tuple[Document, Options] | None:
        frame, works = self._state.frame, self._state.works
        if works.is_unsaved(frame.document):
            return frame.document, frame.options
        behind = works.unsaved_behind(frame.document)
        return (behind[1], Options()) if behind else None

    def _claim(self) -> None:
        with suppress(OSError):  # Saving says what is wrong with the folder.
            self._folder.mkdir(parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)

    def keep_up(self) -> None:
        if self._worker.busy or not self._state.is_current:
            return
        if (unsaved := self._unsaved()) is None:
            self._copied = None
            self._remove()
        elif (unsaved[0].project, unsaved[0].note) != self._copied and self.timer.isActive():
            self._copied = unsaved[0].project, unsaved[0].note
            self._claim()
            self._worker.start(lambda _: save_document(*unsaved, self.path))

    def _succeed(self) -> None:
        self._has_warned = False

    def _fail(self, error: Exception) -> None:
        """A full disk may be cleared, so it goes on trying, but says so only once."""
        if not isinstance(error, Refusal):
            self.timer.stop()
            raise error
        if not self._has_warned:
            self._state.noticed.emit(
                tr("No recovery copy is being kept, so save often. {cause}", cause=explain(error))
            )
        self._copied, self._has_warned = None, True

    def _remove(self) -> None:
        with suppress(OSError):
            self.path.unlink()

    def end(self, keep_copy: bool) -> None:
        self.timer.stop()
        self._worker.shut_down()
        if keep_copy and (unsaved := self._unsaved()):
            self._claim()
            with suppress(Refusal):
                save_document(*unsaved, self.path)
        else:
            self._remove()
        self._lock.unlock()
