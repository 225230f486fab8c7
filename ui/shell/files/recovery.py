"""Keeping a copy of the user's project while it is unsaved, and offering that copy after a crash."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject

from playground.files.atomic import move
from playground.files.project_file import SUFFIX
from playground.messages import Refusal
from playground.progress import Progress

from ...base.text import explain, tr
from ...runtime.document import Document
from ...runtime.options import Options
from ...runtime.state import State
from ...runtime.work import stamp_of
from ..questions import Answers, Role
from .copies import Copies, Wanted
from .saved_view import open_copy

if TYPE_CHECKING:
    from ..window import MainWindow


def _lock_of(copy: Path) -> QLockFile:
    """The window that owns a copy holds this lock. It goes stale when that process ends, never by age."""
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


class Recovery(QObject):
    def __init__(self, folder: Path, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self._folder, self._state = folder, state
        self.path = folder / f"{uuid.uuid4().hex}{SUFFIX}"
        self._lock = _lock_of(self.path)
        self._is_discarded = False
        self._situation: object = None
        self.copies = Copies(self._wanted, self)
        self.copies.refused.connect(self._warn)
        state.published.connect(self._follow)

    def left_by_crashes(self) -> list[Path]:
        """The copies whose window is gone, the newest first."""
        found = []
        for copy in sorted(self._folder.glob(f"*{SUFFIX}"), key=lambda path: -(stamp_of(path) or 0)):
            if copy != self.path and (lock := _lock_of(copy)).tryLock(0):
                lock.unlock()
                found.append(copy)
        return found

    def adopt(self, copy: Path) -> None:
        """Recovered work is still unsaved, so its copy becomes this window's recovery copy."""
        self._claim()
        with suppress(OSError):
            move(copy, self.path)

    def _claim(self) -> None:
        with suppress(OSError):  # If the folder cannot be made, the save reports why.
            self._folder.mkdir(parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)

    def _wanted(self) -> Wanted:
        own = self._state.desk.own
        if self._is_discarded or not self._state.has_unsaved_work:
            return {self.path: None}
        self._claim()
        return {self.path: (own, self._state.lessons.options_of(None) or Options())}

    def _follow(self) -> None:
        """Update the copy at once when the project is first changed, replaced, or left for a lesson."""
        desk = self._state.desk
        situation = (desk.own.work, self._state.has_unsaved_work, desk.shown is None)
        if situation != self._situation:
            self._situation = situation
            self.keep_up()

    def keep_up(self) -> None:
        self.copies.keep_up()

    def _warn(self, cause: Refusal) -> None:
        self._state.noticed.emit(
            tr("No recovery copy is being kept, so save often. {cause}", cause=explain(cause))
        )

    def end(self, keep_copy: bool) -> None:
        self._is_discarded = not keep_copy
        self.copies.end()
        self._lock.unlock()


def offer_recovery(window: "MainWindow", then: Callable[[], object] = lambda: None) -> None:
    """Offer the copies left by crashes, the newest first, until the user takes one or none is left."""
    _offer(window, window.files.recovery.left_by_crashes(), then)


def look_for_lost_work(window: "MainWindow") -> None:
    if window.files.recovery.left_by_crashes():
        offer_recovery(window)
    else:
        window.state.informed.emit(tr("There is no unsaved work to recover."))


def _offer(window: "MainWindow", copies: list[Path], then: Callable[[], object]) -> None:
    if not copies:
        then()
        return
    copy, go_on = copies[0], partial(_offer, window, copies[1:], then)
    time = datetime.fromtimestamp((stamp_of(copy) or 0) / 1e9).strftime("%Y-%m-%d %H:%M")

    def read(_: Progress) -> tuple[Document, Options] | Refusal:
        try:
            return open_copy(copy)
        except Refusal as refusal:
            return refusal.to_keep()

    def recover(opened: tuple[Document, Options]) -> None:
        window.state.open_document(*opened)
        window.state.when_current(partial(window.files.recovery.adopt, copy))
        then()

    def discard() -> None:
        with suppress(OSError):
            copy.unlink()
        go_on()

    def ask(opened: tuple[Document, Options] | Refusal) -> None:
        answers: Answers = {
            tr("Ask next time"): (Role.RejectRole, go_on),
            tr("Discard it"): (Role.DestructiveRole, discard),
        }
        if isinstance(opened, Refusal):
            text = tr(
                "Unsaved work from {time} cannot be recovered. {cause}", time=time, cause=explain(opened)
            )
        else:
            text = tr(
                "The app did not close properly. Your project “{name}” has unsaved work from {time}.",
                name=opened[0].name,
                time=time,
            )
            take = partial(window.files.after_asking_to_save, partial(recover, opened))
            answers = {tr("Recover it"): (Role.AcceptRole, take), **answers}
        window.questions.ask(text, answers)

    window.tasks.run(tr("Looking at unsaved work…"), read, ask)
