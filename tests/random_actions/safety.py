"""No work is lost, unless the user gives it up in answer to a question that names it.

That holds for the user's project and its recovery copy, for their own lessons, and for answers to homework.
"""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QMessageBox

from playground.files.homework.sheet_file import read_answer_sheet
from playground.files.lesson_file import LESSON_SUFFIX, are_alike, read_lesson
from playground.files.project_file import open_project
from playground.ui.base.language import CHINESE, catalog
from playground.ui.base.text import tr
from playground.ui.shell.homework.answer_sheet import AnswerSheetWindow

from . import hands


def _on_press(box, words, name, act):
    """Act when the button with these words is pressed, if this is a question that has the name in it."""
    if isinstance(box, QMessageBox) and name in box.text():
        for button in box.buttons():
            # A question that a lecture has put off keeps its words, though the language may have changed.
            if button.text() in (words, catalog(CHINESE)[words]):
                button.pressed.connect(act)


class ProjectSafety:
    """Watches the user's project in one window."""

    def __init__(self, window, fault):
        self._window, self._fault = window, fault
        self._own, self._discarded, self._asked = window.state.desk.own, set(), ""
        window.state.published.connect(self._follow)

    def before_action(self):
        """Notes for which project “Don’t save” is pressed, if the question names it."""
        box, own = hands.front(self._window), self._window.state.desk.own
        work = own.work
        if isinstance(box, QMessageBox):
            self._asked = box.text()
        _on_press(box, "Don’t save", f"“{own.name}”", lambda: self._discarded.add(work))

    def _follow(self):
        own = self._window.state.desk.own
        if own.work is not self._own.work:
            self.check_given_up()
            self._discarded.discard(self._own.work)
        self._own = own

    def check_given_up(self):
        """The project has been replaced, or its window closed."""
        if self._own.is_unsaved and self._own.work not in self._discarded:
            new = self._window.state.desk.own
            details = f"{self._own.name} gave way to {new.name}. The last question: {self._asked}"
            self._fault("Unsaved work was dropped without a question that names it", details)

    def check_copy(self):
        """For a window that has settled after its timer asked for the copy."""
        own, path = self._window.state.desk.own, self._window.files.recovery.path
        if path.exists() != self._window.state.has_unsaved_work:
            self._fault("The recovery copy is missing, or outlives the save", own.name)
        elif own.is_unsaved:
            copy = open_project(path)
            is_same = (
                copy.dataset.input_names == own.project.dataset.input_names
                and copy.epoch == own.project.epoch
            )
            if not (is_same and np.array_equal(copy.weights, own.project.weights)):
                self._fault("The recovery copy is of other work", own.name)


class LessonSafety:
    """Watches the user's own lessons, through all windows."""

    def __init__(self, folder, fault):
        self._folder, self._fault = folder, fault
        # The latest form of each lesson, by its ID.
        self.lessons, self._deleted = {}, set()

    def watch(self, window):
        self._window = window
        window.author.library.changed.connect(self._follow)

    def before_action(self):
        box = hands.front(self._window)
        for name, lesson in self.lessons.items() if isinstance(box, QMessageBox) else ():
            _on_press(box, "Delete it", f"“{tr(lesson.title)}”", partial(self._deleted.add, name))

    def _follow(self):
        library = self._window.author.library
        for name in self._deleted - library.lessons.keys():
            if name in library._stamps:  # A new window has not read the others yet.
                self.lessons.pop(name, None)
                self._deleted.remove(name)
        self.lessons |= library.lessons

    def check_editor(self):
        """What the editor's fields show is in the lesson, unless the editor says what is wrong with it."""
        editor = self._window.workspace.editor
        if editor and editor.isVisible() and editor.title.isEnabled() and editor.problem.isHidden():
            if editor._lesson_id not in self._window.author.library.lessons:  # It has just been deleted.
                return
            fields = [(editor.title, editor._step.title), (editor.words, editor._step.text)]
            fields += [(field, getattr(editor.lesson, key)) for key, field in editor.lesson_fields.items()]
            for field, kept in fields:
                if field.words != kept:
                    self._fault("What was typed is not in the lesson", f"{field.words!r} is kept as {kept!r}")

    def check_files(self):
        """For a window that has had the time to write them, or has closed."""
        for name, lesson in self.lessons.items():
            if not (path := self._folder / f"{name}{LESSON_SUFFIX}").exists():
                self._fault("A lesson is gone without a question that names it", lesson.title)
            elif not are_alike(read_lesson(path), lesson):
                self._fault("The file of a lesson lacks its last changes", lesson.title)


class AnswerSafety:
    """What is in an answer sheet's boxes is in its file once the sheet says so, and once it has closed."""

    def __init__(self, fault):
        self._fault = fault
        self._sheet, self._path, self._answers = None, None, {}

    def before_action(self, window):
        front = hands.front(window)
        if isinstance(front, AnswerSheetWindow) and front is not self._sheet:
            self.check()
            self._sheet = front
            for box in front.boxes:
                box.textChanged.connect(self._note)
            front.saving.changed.connect(self._note)
            self._note()
        elif isinstance(front.parent(), AnswerSheetWindow):
            _on_press(front, "Don’t save", "", self._forget)

    def _note(self):
        if self._sheet is not None:
            self._path = self._sheet.saving.path
            self._answers = {box.item.id: box.text() for box in self._sheet.boxes if box.text().strip()}

    def _forget(self):
        self._sheet = None

    def check(self):
        if self._sheet is None:
            return
        is_open = hands.is_there(self._sheet)
        if not (is_open and self._sheet.saving.unsaved):
            kept = read_answer_sheet(self._path).answers
            if kept != self._answers:
                self._fault(
                    "Answers to homework are not in their file", f"Typed: {self._answers}\nKept: {kept}"
                )
        if not is_open:
            self._forget()
