"""Moves between the user's project and the lessons, and gives each of them its own options back."""

from typing import TYPE_CHECKING

from msgspec import structs

from playground.course.lessons import Lesson
from playground.course.steps import Variant

from .desk import Desk
from .document import Document
from .options import Options, is_lesson_changed, lesson_options, variant_options

if TYPE_CHECKING:
    from .state import State


class LessonSwitch:
    def __init__(self, state: "State") -> None:
        self._state = state
        # The document that was requested last, named as in `Desk.shown`. The desk follows with the next turn.
        self.asked_for = state.desk.shown
        # The options that each of the other documents had when the user left it.
        self._left: dict[str | None, Options] = {None: Options()}
        # Every lesson that has been open here, so that a page can lead back to it. The desk keeps only those
        # that the user has changed.
        self.visited = {each.id: each for each in filter(None, [state.desk.document.lesson])}

    def options_of(self, name: str | None) -> Options | None:
        """The options of the lesson with this ID, or of the user's project. None if it was never open."""
        state = self._state
        options = state.frame.options if name == state.desk.shown else self._left.get(name)
        return options and state.in_book(options)

    def open(
        self,
        lesson: Lesson,
        kept: tuple[Document, Options] | None = None,
        step: int | None = None,
    ) -> None:
        """Open a lesson as the user left it, in this window or, if `kept` is given, in an earlier one.

        One that they have not changed opens at `step`, or without a step on the workbench.
        """

        def show(desk: Desk) -> Desk:
            document = desk.lessons.get(lesson.id) or (kept and kept[0])
            return desk.with_document(document or Document.of_lesson(lesson, step=step))

        self.leave()
        self._state.arrange(show)
        self.visited[lesson.id] = lesson
        options = (
            self._left.get(lesson.id)
            or (kept and kept[1])
            or lesson_options(lesson, self._state.options, step)
        )
        self._turn_to(lesson.id, structs.replace(options, guided=step is not None))

    def go_to_step(self, lesson: Lesson, step: int, keep_as: str = "") -> None:
        """Start a step of the lesson that is shown, unless something else is about to take its place."""
        if self.asked_for != lesson.id:
            return
        # The author may just have moved or removed the step, before the window could follow.
        latest = self.visited[lesson.id]
        number = latest.step_named(lesson.steps[step].id) if lesson.is_own else step
        if number is not None:
            self._state.set_playing(False)
            self._state.command(lambda document: document.at_step(number, keep_as))
            self._state.options = lesson_options(latest, self._state.options, number)

    def leave(self) -> None:
        """Back to the user's project, as it was."""
        self._state.set_playing(False)
        if self.asked_for is None:
            return
        options, awaited = self._state.options, self._state.what_if.work

        def is_changed(document: Document) -> bool:
            return document.work is awaited or is_lesson_changed(document, options)

        name, is_unchanged = (
            self.asked_for,
            self._state.is_current and not is_changed(self._state.desk.document),
        )
        self._state.arrange(lambda desk: desk.with_lesson_left(is_changed(desk.document)))
        self._turn_to(None, self._left[None])
        if is_unchanged:  # It may open at another step next time.
            del self._left[name]

    def _turn_to(self, name: str | None, options: Options) -> None:
        self._left[self.asked_for] = self._state.options
        self.asked_for, self._state.options = name, options

    def open_variant(self, variant: Variant) -> None:
        self._state.set_playing(False)
        self._state.command(lambda document: document.with_variant(variant))
        self._state.options = variant_options(variant, self._state.options)

    def reset(self) -> None:
        document = self._state.desk.document
        if self.asked_for is not None and self.asked_for == self._state.desk.shown and document.lesson:
            self._state.set_playing(False)
            self._state.command(Document.reset)
            options = lesson_options(document.lesson, self._state.options, document.step)
            self._state.options = options.changed(guided=self._state.options.guided)

    def take_edited(self, lesson: Lesson) -> None:
        """The user has edited one of their own lessons, which may be open."""
        self._state.arrange(lambda desk: desk.with_lesson_edited(lesson))
        self.visited[lesson.id] = lesson

    def drop(self, lesson: Lesson) -> None:
        if self.asked_for == lesson.id:
            self.leave()
        self._state.arrange(lambda desk: desk.without_lesson(lesson.id))
        self._left.pop(lesson.id, None)
        self.visited.pop(lesson.id, None)

    def make_own(self) -> None:
        """A copy of the lesson's experiment becomes the user's project. The lesson stays as it is."""

        def copy() -> None:
            if self._state.desk.shown is not None:
                self._state.open_document(
                    Document(self._state.project), self._state.options.changed(guided=False)
                )

        self._state.replacing_asked.emit(copy)
