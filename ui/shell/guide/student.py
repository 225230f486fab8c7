"""What the student has done: in the course, which this computer remembers, and at the present step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from playground.course.lessons import Lesson
from playground.course.progress import Progress
from playground.messages import Text

from ...base.text import tr
from ...runtime.options import lesson_options

if TYPE_CHECKING:
    from ..window import MainWindow


@dataclass(eq=False)
class Attempt:
    """It outlives a change of theme or language, and a visit to the workbench."""

    lesson: str
    step: int
    # The numbers of the choices that were wrong.
    wrong: frozenset[int] = frozenset()
    # The hint, or what was said to the last answer.
    reply: Text | None = None
    has_failed: bool = False
    is_solved: bool = False
    # The app has given the answer.
    was_shown: bool = False
    # The step's `then` moves have been started.
    was_performed: bool = False
    has_begun: bool = False
    # The stop at which the step's walk opened, once that is known.
    first_stop: int | None = None
    stop_when_answered: int | None = None
    # The lesson's last page is shown, beside the figures of this step.
    is_at_end: bool = False

    def forget_answers(self) -> None:
        self.wrong, self.reply = frozenset(), None
        self.has_failed = self.is_solved = self.was_shown = self.was_performed = False


class Student(QObject):
    progressed = Signal()
    toured = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        self.progress = Progress.read(str(window.settings.value("progress", "")))
        self._attempt: Attempt | None = None
        # The lesson's experiment may hold work from the workbench, which the next step must not lose.
        self._may_hold_work = False
        # The stop of the tour that is shown, where 0 is the welcome. None while there is no tour.
        self.tour_stop: int | None = None

    def _remember(self, progress: Progress) -> None:
        if progress != self.progress:
            self.progress = progress
            self._window.settings.setValue("progress", progress.written())
            self.progressed.emit()

    def _latest(self) -> Progress:
        """Another window may have gone on meanwhile."""
        self._window.settings.sync()
        return Progress.read(str(self._window.settings.value("progress", "")))

    def note_done(self, lesson: Lesson, step: int) -> None:
        """A lesson that is being edited is only being previewed."""
        if step not in self.progress.steps_done(lesson) and lesson.id != self._window.author.edited:
            self._remember(self._latest().with_step(lesson, step))

    def forget(self) -> None:
        self._remember(Progress())

    def forget_lesson(self, lesson: Lesson) -> None:
        self._remember(self._latest().without(lesson))

    def offer_welcome(self) -> None:
        """It is offered at each start until it is closed, and again once another lesson has been opened."""
        if self._window.settings.value("welcome", True, bool):
            self.tour_stop = 0
            self.toured.emit()

    def tour_to(self, stop: int | None) -> None:
        self.tour_stop = stop
        if stop is None:
            self._window.settings.setValue("welcome", False)
        elif stop:
            self._state.look(view="train", guided=False)
        self.toured.emit()

    def go_on(self) -> None:
        """Open the lesson that comes next, or the course if all are done."""
        if following := self.progress.next_lesson(self._window.book):
            self.start(following)
        else:
            self._window.browse_lessons()

    def attempt_at(self, lesson: Lesson, step: int) -> Attempt:
        if self._attempt is None or (self._attempt.lesson, self._attempt.step) != (lesson.id, step):
            self._attempt = Attempt(lesson.id, step)
            self._remember(self._latest().with_last(lesson))
            if not lesson.is_own:
                self._window.settings.setValue("welcome", True)
        return self._attempt

    def go_to_step(self, lesson: Lesson, step: int) -> None:
        keep_as = tr("My exploration") if self._may_hold_work else ""
        self._attempt, self._may_hold_work = None, False
        self._state.lessons.go_to_step(lesson, step, keep_as)
        if keep_as and not self._window.is_presenting:
            self._state.informed.emit(tr("Your network is kept in this lesson. Open it in the Compare view."))

    def start(self, lesson: Lesson, at: int | None = None, then: Callable[[], object] = lambda: None) -> None:
        """Open a lesson at this step. Without one, it goes on where and as it was left."""
        step, state = self.progress.next_step(lesson) if at is None else at, self._state

        def take_up() -> None:
            document = state.frame.document
            if document.lesson is not lesson:
                return
            self._may_hold_work = document.is_unsaved
            is_elsewhere = document.step != step and self.progress.is_done(lesson)
            if at is not None or document.step is None or is_elsewhere:
                self.go_to_step(lesson, step)
            else:
                self.resume()
            state.when_current(then)

        self._attempt = None
        if self.tour_stop is not None:
            self.tour_to(None)
        self._window.files.lessons.open(lesson, step, take_up)

    def resume(self) -> None:
        """Come back from the workbench, with the experiment as it is now and the figures of the step."""
        state, document = self._state, self._state.frame.document
        if (lesson := document.lesson) is None:
            return
        self._may_hold_work = document.is_unsaved
        if document.step is None:
            self.go_to_step(lesson, self.progress.next_step(lesson))
            return
        opening = lesson_options(lesson, state.options, document.step)
        options = state.options.showing(opening.view, opening.page.name)
        state.options = opening.page.load().with_figures_of(opening, options)
        state.look(guided=True)
