"""Leads through a lesson. It judges the answers, watches for the goal, and goes from step to step."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from playground.course.books import Place, neighbor, place_of
from playground.course.conditions import holds
from playground.course.steps import Step
from playground.messages import Refusal, Text

from ...base.text import explain, parse_number
from ...base.theme import Theme
from ...runtime.frame import Frame
from ...widgets.controls import row
from ..course.questions import standing_of
from .panel import LessonPanel
from .performer import Performer
from .quantities import quantities_of
from .stage import Stage
from .step_words import StepWords
from .student import Attempt

if TYPE_CHECKING:
    from ..window import MainWindow
    from ..workspace import Workspace


class Guide(QWidget):
    """A subclass lays out the words and the stage."""

    # These are set by the first frame.
    place: Place
    attempt: Attempt
    performer: Performer
    panel: StepWords

    def __init__(self, theme: Theme, window: "MainWindow", workspace: "Workspace") -> None:
        super().__init__()
        self._theme, self._window, self._workspace = theme, window, workspace
        self._state, self._student = window.state, window.student
        self.stage: Stage | None = None
        self._is_showing_how = False

    def _listen_to(self, panel: StepWords) -> None:
        panel.chosen.connect(self._choose)
        panel.number_given.connect(self._check_number)
        panel.hint_asked.connect(lambda: self._reply(self.step.hint))
        panel.showing_asked.connect(self.show_how)

    def _new_stage(self, frame: Frame) -> Stage:
        """The stage of the present step, dressed and shown."""
        raise NotImplementedError

    def _show(self) -> None:
        """Show the step's words, as far as the attempt has come."""
        raise NotImplementedError

    @property
    def step(self) -> Step:
        return self.place.lesson.steps[self.attempt.step]

    @property
    def busy(self) -> bool:
        return self.stage is not None and self.performer.busy

    def present(self, frame: Frame) -> None:
        document = frame.document
        assert document.lesson is not None
        assert document.step is not None
        if not self._state.is_current and self.stage is not None and self.stage.step is document.setup:
            self.stage.present(frame)  # The student may have asked for another step already.
            return
        shown = self.stage and (self.attempt, self.place.lesson)
        self.place = place_of(document.lesson, self._window.book)
        self.attempt = self._student.attempt_at(document.lesson, document.step)
        if self.stage is None or self.stage.step is not self.step:
            self._follow_step(frame)
        assert self.stage is not None
        if not self.attempt.has_begun:
            self.attempt.has_begun = True
            self._begin()
        self.stage.present(frame)
        if shown != (self.attempt, self.place.lesson):
            self._show()
        self._watch()

    def _follow_step(self, frame: Frame) -> None:
        """While the author types, the stage stays, and only the answer is asked for anew."""
        if self.stage is not None and self.step.id and self.stage.step.staging == self.step.staging:
            self.stage.step = self.step
            self.attempt.forget_answers()
            return
        self._set_stage(frame)

    def _set_stage(self, frame: Frame) -> None:
        self.strike()
        self.stage = self._new_stage(frame)
        self.performer = Performer(self._state, self.stage)
        self.performer.finished.connect(self._watch)

    def strike(self) -> None:
        if self.stage is not None:
            if self.stage.isAncestorOf(self._window.focusWidget()):
                self._workspace.setFocus()
            self.performer.stop()
            self.stage.strike()
            self.stage = None

    def _begin(self) -> None:
        assert self.stage is not None
        self.performer.stop()
        self.stage.restore_zooms()
        if self.step.kind == "look":
            self._student.note_done(self.place.lesson, self.attempt.step)
        if self.step.first:
            self.performer.perform(self.step.first, at_once=True)
        if self._is_showing_how:
            self._is_showing_how, self.attempt.was_performed = False, True
            self.performer.perform(self.step.then)

    def _watch(self) -> None:
        if self.attempt.first_stop is None and self.stage and not self.busy:
            self.attempt.first_stop = self.stage.stop
        self._watch_goal()

    def _watch_goal(self) -> None:
        """While the app makes the moves, the goal waits for their end."""
        state, stage, goal = self._state, self.stage, self.step.goal
        if not (stage and state.is_current):
            return
        quantities, is_own = goal and quantities_of(state.frame, stage), self.place.lesson.is_own
        has_standing = is_own and not self.attempt.is_at_end
        self.panel.show_standing(standing_of(goal, quantities) if quantities and has_standing else "")
        if quantities and not (self.attempt.is_solved or self.busy) and holds(goal, quantities):
            state.set_playing(False)
            self._solve(self.step.why)

    def _reply(self, words: Text, has_failed: bool = False) -> None:
        self.attempt.reply, self.attempt.has_failed = words, has_failed
        self._show()

    def _solve(self, why: Text) -> None:
        is_new, self.attempt.is_solved = not self.attempt.is_solved, True
        if is_new and self.step.kind == "predict" and self.stage:
            self.attempt.stop_when_answered = self.stage.stop
        self._student.note_done(self.place.lesson, self.attempt.step)
        if self.panel.field.hasFocus():
            self._workspace.setFocus()
        self._reply(why)
        if is_new and self.step.kind == "predict" and self.step.then:
            self.attempt.was_performed = True
            self.performer.perform(self.step.then)

    def _choose(self, number: int) -> None:
        choice = self.step.choices[number]
        if choice.right:
            self._solve(choice.why)
        else:
            self.attempt.wrong |= {number}
            self._reply(choice.why, has_failed=True)

    def _check_number(self, text: str) -> None:
        try:
            is_right, why = self.step.judge(parse_number(text))
        except Refusal as refusal:
            self._state.noticed.emit(explain(refusal))
            return
        self._state.noticed.emit("")
        self._solve(why) if is_right else self._reply(why, has_failed=True)

    def show_how(self) -> None:
        if self.step.kind == "predict":
            self.panel.field.clear()
            self.attempt.was_shown = True
            self._solve(next((each.why for each in self.step.choices if each.right), self.step.why))
        else:
            self._is_showing_how = True
            self._student.go_to_step(self.place.lesson, self.attempt.step)


class LessonGuide(Guide):
    """For a student: the lesson's panel stands at the left of the stage."""

    panel: LessonPanel

    def __init__(self, theme: Theme, window: "MainWindow", workspace: "Workspace") -> None:
        super().__init__(theme, window, workspace)
        self.panel = panel = LessonPanel(theme)
        self._row = row(panel, spacing=theme.px(10), margins=(theme.px(10),) * 4)
        self.setLayout(self._row)
        self._listen_to(panel)
        panel.step_asked.connect(self._go_to)
        panel.went_on.connect(self._go_on)
        panel.exploring_asked.connect(lambda: self._state.look(guided=False))
        panel.course_asked.connect(window.browse_lessons)
        panel.closing_asked.connect(self._state.lessons.leave)
        for key, made in (("PgDown", panel.next), ("PgUp", panel.back)):
            QShortcut(QKeySequence(key), self).activated.connect(made.click)

    def _new_stage(self, frame: Frame) -> Stage:
        sliders = self.place.lesson.sliders
        stage = Stage(self._theme, self._window, self._workspace.commands, self.step, sliders)
        self._row.addWidget(stage, 1)
        stage.dress(frame)
        stage.show()
        return stage

    def _show(self) -> None:
        after, letters = neighbor(self.place, 1), self._state.options.letters
        self.panel.show_step(
            self.place, self.attempt, self._student.progress, letters, after and after.lesson
        )

    def _go_to(self, step: int) -> None:
        """The end of a lesson keeps the figures of the step that it was reached from."""
        if step == len(self.place.lesson.steps):
            self.attempt.is_at_end = True
            self._show()
        else:
            self._student.go_to_step(self.place.lesson, step)
            self._state.when_current(self._offer_field, self)

    def _offer_field(self) -> None:
        """A student who comes to a question for a number can type at once, unless controls need the keys."""
        field = self.panel.field
        if self.stage and not self.step.controls and field.isVisible() and field.isEnabled():
            field.setFocus()

    def _go_on(self, direction: int) -> None:
        if not self._state.is_current:  # So that two quick clicks go two steps on.
            self._state.when_current(lambda: self._go_on(direction) if self.stage else None, self)
        elif not self.attempt.is_at_end:
            self._go_to(max(self.attempt.step + direction, 0))
        elif direction < 0:
            self.attempt.is_at_end = False
            self._show()
        elif after := neighbor(self.place, 1):
            self._student.start(after.lesson)
        else:
            self._window.browse_lessons()
