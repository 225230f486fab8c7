"""The open project with its undo and redo steps, as one immutable value."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

from playground.course import Book
from playground.lessons import Lesson, Variant
from playground.notes import Note
from playground.project import Project

MOST_UNDO_STEPS = 100

Change = Callable[[Project], Project]


@dataclass(frozen=True)
class UndoStep:
    # Without undo steps of its own.
    document: "Document"
    # Undoing a setting, such as the learning rate, keeps the training that was done since.
    is_setting: bool
    # Changes made by one gesture, such as the drag of a slider, are undone together.
    gesture: Hashable = None


@dataclass(frozen=True)
class Document:
    project: Project
    lesson: Lesson | None = None
    variant: Variant | None = None
    past: tuple[UndoStep, ...] = ()
    future: tuple[UndoStep, ...] = ()
    # The book that is being read, which says what lesson comes next.
    book: Book | None = None
    # It makes the project a lesson of the user's own.
    note: Note | None = None

    @staticmethod
    def of_lesson(lesson: Lesson, variant: Variant | None = None, book: Book | None = None) -> "Document":
        variant = variant or next(iter(lesson.variants), None)
        project = Project.start((variant or lesson).experiment).train(lesson.epochs)
        return Document(project, lesson, variant, book=book)

    def changed(self, change: Change, gesture: Hashable = None) -> "Document":
        project = change(self.project)
        is_setting = (
            project.weights is self.project.weights
            and project.run.history is self.project.run.history
            and project.kept_posterior is self.project.kept_posterior
        )
        if is_setting and project.experiment == self.project.experiment:
            return self
        past = self.past
        if gesture is None or not past or past[-1].gesture != gesture:
            past = (*past, self._as_step(is_setting, gesture))[-MOST_UNDO_STEPS:]
        return replace(self, project=project, past=past, future=())

    def replaced(self, other: "Document") -> "Document":
        """Another problem or lesson takes the place of this one, and can be undone like any edit."""
        return replace(other, past=(*self.past, self._as_step(False))[-MOST_UNDO_STEPS:])

    def with_note(self, note: Note | None) -> "Document":
        """It takes the place of a built-in lesson's words."""
        if note == self.note:
            return self
        return self.replaced(Document(self.project, note=note))

    def without_lesson(self) -> "Document":
        """The notes stay closed, whichever edit is undone afterwards."""

        def closed(steps: tuple[UndoStep, ...]) -> tuple[UndoStep, ...]:
            return tuple(
                replace(step, document=replace(step.document, lesson=None))
                if step.document.lesson is self.lesson
                else step
                for step in steps
            )

        return replace(self, lesson=None, past=closed(self.past), future=closed(self.future))

    def undone(self) -> "Document":
        if not self.past:
            return self
        step = self.past[-1]
        return replace(
            self._at(step), past=self.past[:-1], future=(*self.future, self._as_step(step.is_setting))
        )

    def redone(self) -> "Document":
        if not self.future:
            return self
        step = self.future[-1]
        return replace(
            self._at(step), past=(*self.past, self._as_step(step.is_setting)), future=self.future[:-1]
        )

    def _as_step(self, is_setting: bool, gesture: Hashable = None) -> UndoStep:
        return UndoStep(replace(self, past=(), future=()), is_setting, gesture)

    def _at(self, step: UndoStep) -> "Document":
        if step.is_setting:
            return replace(self, project=self.project.with_settings(step.document.project.experiment))
        return step.document
