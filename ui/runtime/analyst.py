"""Runs the current view's slow analyses in a thread of their own, one step at a time and in turn."""

import threading
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project
from playground.topics.compare.studies import study_of

from ..base.worker import Worker
from .analysis import Analysis
from .frame import Frame, Result
from .work import Work

# While the network trains, results are renewed no more often than this.
_REST_MILLISECONDS = 120
_DONE = object()


def _analyses_shown(frame: Frame) -> Collection[Analysis]:
    """A page that needs examples is not shown without them, and its analyses cannot even be requested."""
    return () if frame.lacks_examples else frame.options.page.load().analyses


def _objective_of(project: Project) -> tuple[object, ...]:
    """All that defines the error function, for telling whether two projects have the same one."""
    return project.dataset, project.network, project.objective.head, project.experiment.regularization


class _Job:
    def __init__(
        self, analysis: Analysis, frame: Frame, cache: dict[str, Any], drawing_done: threading.Event
    ) -> None:
        self.analysis, self._drawing_done, request = analysis, drawing_done, analysis.request(frame)
        assert request is not None
        self.result = Result(None, frame.project, request)
        self.plan = analysis.plan(frame)
        # Whether it would still be waiting if the user had not pressed its button.
        self.was_asked_for = analysis.name in frame.asked and not analysis.request(replace(frame, asked={}))
        self._steps = analysis.steps(frame, self._report, cache)
        self._progress: Progress = lambda _: None

    def _report(self, share: float) -> None:
        self._drawing_done.wait()  # The window needs the interpreter lock to draw.
        self._progress(share)

    def step(self, progress: Progress) -> object:
        self._progress = progress
        with np.errstate(all="ignore"):
            return next(self._steps, _DONE)


class Analyst(QObject):
    updated = Signal()
    progressed = Signal(float)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._is_shut_down = False
        # The names of the analyses that may run. With None, all of the page's may.
        self.only: Collection[str] | None = None
        # The user's requests and the shared cache are emptied when another document is shown.
        self._asked: dict[str, Any] = {}
        self._cache: dict[str, Any] = {}
        self._begun: dict[str, Analysis] = {}
        # Which document each result was computed for.
        self._owners: dict[str, Work] = {}
        self._frame: Frame | None = None
        self.results: dict[str, Result] = {}
        # The jobs take turns in this order. Only the first can be running.
        self._jobs: dict[str, _Job] = {}
        self.drawing_done = threading.Event()
        self.drawing_done.set()
        self._worker = Worker(self)
        self._worker.finished.connect(self._finish_step)
        self._worker.failed.connect(self._fail_step)
        self._worker.progressed.connect(self._pass_on_progress)
        self._next_step = QTimer(self, singleShot=True)
        self._next_step.timeout.connect(self._start_step)

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    @property
    def has_standalone_job(self) -> bool:
        return any(job.analysis.stands_alone for job in self._jobs.values())

    def _pass_on_progress(self, share: float) -> None:
        """There is one progress bar. While a standalone job exists, the short jobs may not move it."""
        running = next(iter(self._jobs.values()), None)
        if running and (running.analysis.stands_alone or not self.has_standalone_job):
            self.progressed.emit(share)

    def attend(self, frame: Frame, is_playing: bool) -> Frame:
        """Start the analyses that the frame needs, stop the others, and add the valid results to it."""
        if self._frame and self._frame.document.work is not frame.document.work:
            self._asked, self._cache = {}, {}
        frame = replace(frame, asked=dict(self._asked))
        self.results = {
            name: result for name, result in self.results.items() if self._holds_for(name, result, frame)
        }
        self._frame = replace(frame, results=dict(self.results))
        wanted = {each.name: each for each in self._wanted(self._frame)}
        for name, job in list(self._jobs.items()):
            is_same_question = (
                self._holds_for(name, job.result, frame)
                and name in wanted
                and job.result.request == job.analysis.request(self._frame)
            )
            # Training changes the weights all the time. If that restarted a job, no job would ever finish.
            is_worth_finishing = is_playing and (job.result.value is None or not job.analysis.only_sharpens)
            if not is_same_question or not (
                is_worth_finishing or job.analysis.is_answered_by(job.result, self._frame)
            ):
                self._drop(name)
        for name, analysis in wanted.items():
            result = self.results.get(name)
            is_settled = result and result.is_complete and analysis.is_answered_by(result, self._frame)
            is_held = result and result.is_cancelled and result.request == analysis.request(self._frame)
            if name not in self._jobs and not is_settled and not is_held:
                self._begin(analysis, self._frame)
            elif result and is_settled and self._owners[name] is not frame.document.work:
                # Another document has asked the same. This one shows the result, so it must save it too.
                self._owners[name] = frame.document.work
                self._store(analysis, analysis.plan(self._frame), result.value, was_asked_for=False)
        if self._jobs and not self._worker.busy and not self._next_step.isActive():
            self._next_step.start(_REST_MILLISECONDS if is_playing else 0)
        self._frame = replace(frame, results=dict(self.results), is_training=is_playing)
        return self._frame

    def _wanted(self, frame: Frame) -> list[Analysis]:
        analyses = () if self._is_shut_down else _analyses_shown(frame)
        allowed = (each for each in analyses if self.only is None or each.name in self.only)
        return [each for each in allowed if each.request(frame) is not None]

    def ask(self, name: str, what: object) -> None:
        """The user has pressed the button of a long analysis."""
        self._asked[name] = what
        self.resume()

    def withdraw(self, name: str) -> None:
        self._asked.pop(name, None)
        self.updated.emit()

    def keep_only(self, works: Collection[Work]) -> None:
        """Drop the results of documents that have been closed, since each holds on to its project."""
        self._owners = {name: work for name, work in self._owners.items() if work in works}
        self.results = {name: result for name, result in self.results.items() if name in self._owners}
        for name in self._jobs.keys() - self._owners.keys():
            self._drop(name)

    def _holds_for(self, name: str, result: Result, frame: Frame) -> bool:
        if (analysis := self._begun[name]).stands_alone:
            is_shown = analysis in _analyses_shown(frame)
            return not is_shown or analysis.request(frame) in (None, result.request)
        return _objective_of(result.project) == _objective_of(frame.project)

    def _begin(self, analysis: Analysis, frame: Frame) -> None:
        """The last result stays visible, but its refusal or cancellation does not apply to a new request."""
        job = self._jobs[analysis.name] = _Job(analysis, frame, self._cache, self.drawing_done)
        self._begun[analysis.name], self._owners[analysis.name] = analysis, frame.document.work
        earlier = self.results.get(analysis.name)
        if earlier and earlier.request != job.result.request:
            self.results[analysis.name] = replace(earlier, is_cancelled=False, refusal=None)

    def _in_view(self) -> list[tuple[Analysis, Result]]:
        if (frame := self._frame) is None:
            return []
        return [(each, self.results[each.name]) for each in self._wanted(frame) if each.name in self.results]

    def results_in_view(self) -> list[Result]:
        return [result for _, result in self._in_view()]

    def epochs_behind(self) -> list[int]:
        """The epochs of the results in view that were computed for earlier weights."""
        run = self._frame.project.run if self._frame else None
        return [
            result.project.epoch
            for analysis, result in self._in_view()
            if analysis.follows_weights and result.value is not None and result.project.run is not run
        ]

    def cancel(self) -> None:
        for name, job in list(self._jobs.items()):
            earlier = self.results.get(name, job.result)
            # A result for other settings must not be shown as the result of the cancelled request.
            kept = earlier if earlier.request == job.result.request else job.result
            self.results[name] = replace(kept, is_complete=False, is_cancelled=True, refusal=None)
            self._drop(name)
        self.updated.emit()

    def resume(self) -> None:
        self.results = {name: replace(result, is_cancelled=False) for name, result in self.results.items()}
        self.updated.emit()

    def shut_down(self) -> None:
        self._is_shut_down = True
        self._jobs.clear()
        self._next_step.stop()
        self.drawing_done.set()
        self._worker.shut_down()

    def _drop(self, name: str) -> None:
        if name == next(iter(self._jobs)):
            self._worker.cancel()
        del self._jobs[name]

    def _start_step(self) -> None:
        if self._jobs and not self._worker.busy:
            self._worker.start(next(iter(self._jobs.values())).step)

    def _take_first(self) -> tuple[str, _Job]:
        name = next(iter(self._jobs))
        return name, self._jobs.pop(name)

    def _finish_step(self, value: object) -> None:
        name, job = self._take_first()
        if value is _DONE:
            self.results[name] = replace(job.result, is_complete=True)
            self._store(job.analysis, job.plan, job.result.value, job.was_asked_for)
        else:
            job.result = self.results[name] = replace(job.result, value=value)
            self._jobs[name] = job
        self.updated.emit()

    def _store(self, analysis: Analysis, plan: Any, value: object, was_asked_for: bool) -> None:
        if analysis.machines_to_store and value is not None:
            self._owners[analysis.name].add_machines(analysis.machines_to_store(value))
        runs = analysis.runs_to_store(value) if analysis.runs_to_store and value is not None else ()
        if runs and (study := study_of(plan, runs)):
            self._owners[analysis.name].add_study(analysis.name, study, was_asked_for)

    def _fail_step(self, error: Exception) -> None:
        name, job = self._take_first()
        refusal = (
            error.to_keep() if isinstance(error, Refusal) else Refusal("This analysis ran into a fault.")
        )
        self.results[name] = replace(job.result, value=None, is_complete=True, refusal=refusal)
        self.updated.emit()
        if refusal is not error:
            raise error
