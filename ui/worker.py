"""A thread that runs one job at a time and hands each result to the GUI thread."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from playground.progress import Progress


class Cancelled(Exception):
    """Raised inside a job that is no longer wanted."""


# Each report wakes the GUI thread, so a small step that follows closely on another is not passed on.
_PROGRESS_SHARE = 0.02
_PROGRESS_SECONDS = 0.05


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
        self._done.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._wanted is not None

    def start(self, job: Callable[[Progress], object]) -> None:
        """The job is given a function to report its progress to, which is also where it gets cancelled."""
        ticket = self._wanted = object()
        last_share = last_time = -math.inf

        def progress(share: float) -> None:
            nonlocal last_share, last_time
            if self._wanted is not ticket:
                raise Cancelled
            now = time.monotonic()
            if abs(share - last_share) >= _PROGRESS_SHARE or now - last_time >= _PROGRESS_SECONDS:
                last_share, last_time = share, now
                self.progressed.emit(share)

        self._thread.submit(job, progress).add_done_callback(lambda future: self._done.emit((ticket, future)))

    def cancel(self) -> None:
        self._wanted = None

    def shut_down(self) -> None:
        self.cancel()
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
