"""Trains the runs of a "What if" in a thread of its own. It goes on through edits and in other views."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from playground.kept_runs import KeptRun
from playground.project import Project
from playground.topics.compare.keeping import with_added
from playground.topics.compare.outcome import Outcome

from .staged_job import StagedJob
from .work import Work

if TYPE_CHECKING:
    from playground.topics.compare.what_if import Variation

    from .state import State


class WhatIfTrainer(StagedJob):
    """The runs join the project when training ends, as one step for Undo."""

    # There are new curves, or training has started or ended.
    updated = Signal()

    def __init__(self, state: "State") -> None:
        super().__init__(state)
        self.share = 0.0
        # The document that the runs are for.
        self.work: Work | None = None
        self._ready: tuple[KeptRun, ...] = ()
        self._outcome = Outcome()
        self._steps: Iterator[Outcome] = iter(())
        self._worker.finished.connect(self._take)
        self._worker.progressed.connect(self._pass_on)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def runs_for(self, work: Work) -> tuple[KeptRun, ...]:
        """The runs that are on their way into this document."""
        return (*self._ready, *self._outcome.runs) if work is self.work else ()

    def start(self, variations: Sequence["Variation"], base: Project, ready: Sequence[KeptRun] = ()) -> None:
        """Those of the `ready` runs that answer a variation are taken as they are."""
        from playground.topics.compare.what_if import train_variations  # Not needed to open the window.

        document = self._state.frame.document
        self._ready = tuple(run for run in ready if any(each.is_answered_by(run) for each in variations))
        waiting = [each for each in variations if not any(map(each.is_answered_by, self._ready))]
        kept = (seed.project.dataset for run in document.project.kept_runs for seed in run.seeds)
        self._steps = train_variations(waiting, list(dict.fromkeys([base.dataset, *kept])), self._report)
        self.work, self._outcome, self.share = document.work, Outcome(), 0.0
        self._start_next(self._steps)
        self.updated.emit()

    def stop(self) -> None:
        """The networks that have finished are kept."""
        self._worker.cancel()
        work, runs, steps = self.work, (*self._ready, *self._outcome.finished), iter(())
        self._ready, self._outcome, self._steps = runs, Outcome(), steps

        def forget() -> None:
            if self._steps is steps:
                self.work, self._ready = None, ()
                self.updated.emit()

        if work is not None:
            self._state.change_runs(lambda project: with_added(project, runs), work)
            self._state.when_current(forget)

    def abandon(self) -> None:
        self._worker.cancel()
        self.work, self._ready, self._outcome, self._steps = None, (), Outcome(), iter(())

    def shut_down(self) -> None:
        self.abandon()
        self._worker.shut_down()

    def _pass_on(self, share: float) -> None:
        self.share = share
        self.progressed.emit(share)

    def _take(self, outcome: Outcome | None) -> None:
        if outcome is None:
            self.stop()
            return
        self._outcome = outcome
        self._start_next(self._steps)
        self.updated.emit()
