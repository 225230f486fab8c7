"""A slow job that a thread of its own does one stage at a time, so that the window sees each result."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from playground.messages import Refusal
from playground.progress import Progress

from ..base.text import explain
from ..base.worker import Worker

if TYPE_CHECKING:
    from .state import State


class StagedJob(QObject):
    """The stages are the items of an iterator, which reports its progress to `_report`."""

    progressed = Signal(float)

    def __init__(self, state: "State") -> None:
        super().__init__(state)
        self._state = state
        self._progress: Progress = lambda _: None
        self._worker = Worker(self)
        self._worker.failed.connect(self._fail)

    def stop(self) -> None:
        raise NotImplementedError

    def _start_next(self, stages: Iterator[object]) -> None:
        """The worker's `finished` will bring the next stage, or None after the last."""
        self._worker.start(partial(self._next, stages))

    def _next(self, stages: Iterator[object], progress: Progress) -> object:
        self._progress = progress
        with np.errstate(all="ignore"):
            return next(stages, None)

    def _report(self, share: float) -> None:
        self._state.analyst.drawing_done.wait()  # The window needs the interpreter lock to draw.
        self._progress(share)

    def _fail(self, error: Exception) -> None:
        self.stop()
        if not isinstance(error, Refusal):
            raise error
        self._state.noticed.emit(explain(error))
