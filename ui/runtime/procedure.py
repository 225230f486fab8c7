"""A slow change of the project, made in stages off the GUI thread. Each stage becomes the user's project."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from playground.progress import Progress
from playground.project import Project
from playground.relatives.memories import Memories

from ..base.text import tr
from .staged_job import StagedJob

if TYPE_CHECKING:
    from .state import State

Stages = Callable[[Project, Progress], Iterator[Project]]


class Procedure(StagedJob):
    """All stages make one undo step. Any change by the user ends the run and drops the running stage."""

    # The procedure has started or ended.
    busy_changed = Signal()

    def __init__(self, state: "State") -> None:
        super().__init__(state)
        # A token for the present run. It groups the stages for Undo, and tells late callbacks of older runs
        # apart.
        self._run: object | None = None
        self._stages: Iterator[Project] = iter(())
        # The project from which the running stage started.
        self._base: Project | None = None
        self._worker.finished.connect(self._adopt)
        self._worker.progressed.connect(self.progressed)
        state.published.connect(self._check_base)

    @property
    def busy(self) -> bool:
        return self._run is not None

    def start(self, stages: Stages) -> None:
        if self.busy:
            return
        run = self._run = object()

        def begin() -> None:
            if self._run is run:
                self._stages = stages(self._state.project, self._report)
                self._go_on(run, self._state.project)

        self._state.set_playing(False)
        self._state.noticed.emit("")
        self._state.when_current(begin)
        self.busy_changed.emit()

    def stop(self) -> None:
        """Cancel the running stage. The finished stages stay in the project."""
        self._worker.cancel()
        self._run, self._base, self._stages = None, None, iter(())
        self.busy_changed.emit()

    def shut_down(self) -> None:
        self._run = self._base = None
        self._worker.shut_down()

    def _go_on(self, run: object, base: Project) -> None:
        if self._run is run:
            self._base = base
            self._start_next(self._stages)
            self._check_base()

    def _check_base(self) -> None:
        if self._base is not None and self._state.project is not self._base:
            self.stop()
            self._state.informed.emit(tr("The project has changed, so the round in work was dropped."))

    def _adopt(self, stage: Project | None) -> None:
        if stage is None:
            self.stop()
            return
        run, base, self._base = self._run, self._base, None
        if base is not None and stage.memories is not base.memories:
            self._adopt_memories(run, base.memories, stage)
            return
        # An edit by the user may be queued before this change. The stage must not overwrite it.
        self._state.change(lambda project: stage if project is base else project, run)
        self._state.when_current(partial(self._go_on, run, stage))

    def _adopt_memories(self, run: object, earlier: Memories, stage: Project) -> None:
        """A stage that trains a memory network changes nothing else."""

        def go_on() -> None:
            project = self._state.project
            self._go_on(run, project if project.memories is stage.memories else stage)

        self._state.change_memories(lambda old: stage.memories if old is earlier else old, run)
        self._state.when_current(go_on)
