"""Offering the projects that a crash left unsaved, each by its name."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from playground.messages import Refusal
from playground.progress import Progress

from ...base.text import explain, tr
from ...runtime.document import Document
from ...runtime.options import Options
from ...runtime.work import stamp_of
from ..questions import Answers, Role
from .saved_view import open_copy

if TYPE_CHECKING:
    from ..window import MainWindow


def offer_recovery(window: "MainWindow", then: Callable[[], object] = lambda: None) -> None:
    """One after another, the newest first, until the user takes one or none is left."""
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
