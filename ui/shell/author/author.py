"""The commands with which a lecturer makes, changes, saves and opens lessons of their own."""

from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from playground.course.lessons import Lesson
from playground.course.own_lessons import LONGEST_TITLE, checked, typed_line
from playground.files.atomic import file_stem
from playground.files.lesson_file import LESSON_SUFFIX, check_savable, open_lesson, save_lesson
from playground.messages import Refusal

from ...base.text import explain, tr
from ...runtime.document import MOST_UNDO_STEPS
from ..questions import Role
from .capture import copy_of
from .library import LIBRARY_FOLDER, Library

if TYPE_CHECKING:
    from ..window import MainWindow


class Author(QObject):
    # The editor has been opened or closed.
    turned = Signal()

    def __init__(self, window: "MainWindow", data_folder: Path) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        self.library = Library(data_folder / LIBRARY_FOLDER, window.tasks, self)
        self.library.refused.connect(lambda refusal: self._state.noticed.emit(explain(refusal)))
        # The ID of the lesson beside which the editor stands.
        self.edited = ""
        # The ID of the step whose figures the author has gone to the workbench to choose anew.
        self.replaced = ""
        # The earlier forms of each lesson, each with the gesture that ended it.
        self._past: dict[str, list[tuple[Lesson, Hashable]]] = {}
        # What was last saved to a file of the user's choice.
        self._saved: dict[str, Lesson] = {}

    @property
    def shown(self) -> Lesson | None:
        """The user's own lesson that the window shows, with its latest changes."""
        return self.library.lessons.get(self._state.desk.shown or "")

    @property
    def latest(self) -> Lesson | None:
        return self.shown or next(reversed(self.library.lessons.values()), None)

    def keep(self, lesson: Lesson, gesture: Hashable = None) -> None:
        """Take a new lesson, or a change. The changes of one gesture, such as typing, are undone together."""
        check_savable(checked(lesson))
        past = self._past.setdefault(lesson.id, [])
        before = self.library.lessons.get(lesson.id)
        if before and (gesture is None or not past or past[-1][1] != gesture):
            past[:] = [*past, (before, gesture)][-MOST_UNDO_STEPS:]
        self._put(lesson)

    def _put(self, lesson: Lesson) -> None:
        before = self.library.lessons.get(lesson.id, lesson)
        if [step.id for step in before.steps] != [step.id for step in lesson.steps]:
            self._window.student.forget_lesson(lesson)  # Progress goes by the numbers of the steps.
        self.library.put(lesson)
        self._state.lessons.take_edited(lesson)

    def can_undo(self, lesson: Lesson) -> bool:
        return bool(self._past.get(lesson.id))

    def undo(self, lesson: Lesson) -> Lesson:
        self._put(earlier := self._past[lesson.id].pop()[0])
        return earlier

    def add_step(self) -> None:
        from .add_dialog import AddStepDialog  # Not needed to open the window.

        def show() -> None:
            if self._window.workspace.parts:
                AddStepDialog(self._window).open()
            else:
                self._state.informed.emit(tr("This page has no figure to put into a step."))

        self._state.set_playing(False)
        self.library.when_read(lambda: self._state.soon(show))

    def edit(self, lesson: Lesson, step: int = 0) -> None:
        self.edited = lesson.id
        self._window.student.start(lesson, step, self.turned.emit)

    def edit_latest(self) -> None:
        def go_on() -> None:
            if lesson := self.latest:
                self.edit(lesson, (self._state.frame.document.step or 0) * (lesson is self.shown))
            else:
                words = tr("You have no lesson yet. Choose Teach ▸ Add this as a step, or copy a lesson.")
                self._state.informed.emit(words)

        self.library.when_read(go_on)

    def stop_editing(self) -> None:
        self.edited = ""
        self.turned.emit()

    def present(self, lesson: Lesson) -> None:
        self._window.student.start(lesson, 0, self._window.start_presenting)

    def copy(self, lesson: Lesson) -> None:
        title = typed_line(tr("{title} (copy)", title=tr(lesson.title)[: LONGEST_TITLE - 10]))

        def take(copy: Lesson) -> None:
            self.keep(copy)
            self.edit(copy)

        self._window.tasks.run(tr("Copying the lesson…"), partial(copy_of, lesson, title), take)

    def ask_to_delete(self, lesson: Lesson) -> None:
        def delete() -> None:
            self._window.files.lessons.forget(lesson)
            self._window.student.forget_lesson(lesson)
            self._past.pop(lesson.id, None)
            self.library.remove(lesson)

        self._window.questions.ask(
            tr(
                "Delete “{title}” from this computer? Files that you have saved of it stay.",
                title=tr(lesson.title),
            ),
            {tr("Cancel"): (Role.RejectRole, tuple), tr("Delete it"): (Role.DestructiveRole, delete)},
        )

    def is_saved(self, lesson: Lesson) -> bool:
        return self._saved.get(lesson.id) is lesson

    def save_file(self, lesson: Lesson, then: Callable[[], object] = lambda: None) -> None:
        window = self._window
        path = window.places.ask_where(window, file_stem(tr(lesson.title)), LESSON_SUFFIX, tr("Lessons"))
        if path is None:
            return

        def done(_: None) -> None:
            self._saved[lesson.id] = lesson
            window.places.remember(path)
            self._state.informed.emit(tr("Saved {name}.", name=path.name))
            self.library.changed.emit()
            then()

        window.tasks.run(tr("Saving {name}…", name=path.name), lambda _: save_lesson(lesson, path), done)

    def open_file(self, path: Path) -> None:
        """The lesson joins the library, unless the very same one is there. No lesson is ever replaced."""

        def take(lesson: Lesson) -> None:
            if (known := self.library.equal_to(lesson)) is None:
                self.keep(lesson)
            self._saved[(known or lesson).id] = known or lesson
            self._window.places.remember(path)
            self.edited = ""
            self._window.student.start(known or lesson)

        words = tr("Opening {name}…", name=path.name)
        self.library.when_read(lambda: self._window.tasks.run(words, partial(open_lesson, path), take))

    def may_quit(self, quit: Callable[[], object]) -> bool:
        """If a lesson cannot be kept on this computer, offer to save it elsewhere, and then `quit`."""
        refusal: Refusal | None = self.library.write_now()
        lost = [each for each in self.library.unwritten if not self.is_saved(each)]
        if refusal is None or not lost:
            return True

        def give_up() -> None:
            self._saved[lost[0].id] = lost[0]
            quit()

        words = tr("The changes to your lesson “{title}” could not be kept.", title=tr(lost[0].title))
        self._window.questions.ask(
            f"{words} {explain(refusal)}",
            {
                tr("Save as a file…"): (Role.AcceptRole, partial(self.save_file, lost[0], quit)),
                tr("Don’t save"): (Role.DestructiveRole, give_up),
                tr("Cancel"): (Role.RejectRole, tuple),
            },
        )
        return False
