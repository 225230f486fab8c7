"""A thread that runs one job at a time and hands each result to the GUI thread."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from playground.progress import Progress, cancelled_when, checkpoint

# Each report wakes the GUI thread, so a small step that follows closely on another is not passed on.
_PROGRESS_SHARE = 0.02
_PROGRESS_SECONDS = 0.05
# How long a cancelled job is waited for. One call into a library, such as an eigendecomposition, cannot be
# interrupted and may take longer. It is then left to end out of sight.
_GRACE_SECONDS = 0.2
_abandoned: set[Future[Any]] = set()


def abandoned_jobs() -> set[Future[Any]]:
    """The jobs that are still running although their worker has been shut down."""
    return _abandoned.copy()


class Worker(QObject):
    """A new job cancels the one before it, whose result is dropped."""

    finished = Signal(object)
    failed = Signal(object)
    progressed = Signal(float)
    _done = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="playground")
        self._wanted: object | None = None
        self._unfinished: set[Future[Any]] = set()
        self._is_shut_down = False
        self._done.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._wanted is not None

    def start(self, job: Callable[[Progress], object]) -> None:
        """The job gets a function for reporting its progress. That function raises once it is cancelled."""
        # A closing window takes the focus from its fields, and one of them may still hand in what was typed.
        if self._is_shut_down:
            return
        ticket = self._wanted = object()
        last_share = last_time = -math.inf

        def progress(share: float) -> None:
            nonlocal last_share, last_time
            checkpoint()
            now = time.monotonic()
            if abs(share - last_share) >= _PROGRESS_SHARE or now - last_time >= _PROGRESS_SECONDS:
                last_share, last_time = share, now
                self.progressed.emit(share)

        def run() -> object:
            with cancelled_when(lambda: self._wanted is not ticket):
                checkpoint()
                return job(progress)

        def end(future: Future[Any]) -> None:
            self._unfinished.discard(future)
            if self._wanted is ticket:
                self._done.emit((ticket, future))

        self._unfinished.add(future := self._thread.submit(run))
        future.add_done_callback(end)

    def cancel(self) -> None:
        self._wanted = None

    def shut_down(self) -> None:
        self.cancel()
        self._is_shut_down = True
        running = wait(self._unfinished - _abandoned, _GRACE_SECONDS).not_done
        has_ended = all(future.done() for future in self._unfinished.copy())
        self._thread.shutdown(wait=has_ended, cancel_futures=True)
        for future in running:
            _abandoned.add(future)
            future.add_done_callback(_abandoned.discard)

    def finish(self) -> None:
        """Shut down, and wait however long the cancelled job takes to stop."""
        self.cancel()
        self._is_shut_down = True
        self._thread.shutdown(cancel_futures=True)

    def _deliver(self, outcome: tuple[object, Future[Any]]) -> None:
        ticket, future = outcome
        if ticket is not self._wanted:
            return
        self._wanted = None
        if (error := future.exception()) is None:
            self.finished.emit(future.result())
        else:
            self.failed.emit(error)
