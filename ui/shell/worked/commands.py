"""Starting a project from a worked example, and correcting one."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject

from playground.course.books import Letters
from playground.course.practice.record import DIGITS
from playground.messages import Refusal
from playground.project import Project

from ...base.text import explain, tr
from ...runtime.document import Document
from ...runtime.options import Options

# These and the dialog are not needed to open the window.
if TYPE_CHECKING:
    from playground.course.worked_example import WorkedExample

    from ..window import MainWindow


def _at_its_start(options: Options, example: "WorkedExample") -> Options:
    return options.changed(
        view="backprop",
        on_batch=example.examples > 1,
        example=0,
        column=0,
        stop=Options().stop,
    )


class WorkedExampleCommands(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        # What was typed but never became a project. It is there again when the dialog is next opened.
        self._draft: WorkedExample | None = None
        self._state.worked_example_asked.connect(self.new)
        self._state.correcting_asked.connect(self.correct)

    def new(self) -> None:
        from playground.course.worked_example import WorkedExample

        example = self._draft = self._draft or WorkedExample()

        def start(project: Project, letters: Letters) -> None:
            self._draft = None
            options = Options(digits=max(self._state.options.digits, DIGITS), speed=10)
            self._state.open_document(Document(project), _at_its_start(options, example))
            self._state.choose_letters(letters)

        def ask(project: Project, letters: Letters) -> None:
            self._window.files.after_asking_to_save(partial(start, project, letters))

        self._open(example, tr("It opens as a new project. Edit ▸ Worked example brings you back here."), ask)

    def correct(self) -> None:
        self._state.set_playing(False)
        self._state.when_current(self._correct)

    def _correct(self) -> None:
        from playground.course.worked_example import WorkedExample

        state = self._state
        try:
            example = WorkedExample.of(state.project)
        except Refusal as refusal:
            state.noticed.emit(explain(refusal))
            return

        def replace(project: Project, letters: Letters) -> None:
            state.change_data(lambda _: project)
            state.options = _at_its_start(state.options, example)
            state.choose_letters(letters)

        note = tr("Your corrections change the open project. Undo takes them back.")
        if not np.array_equal(state.project.weights, state.project.initial_weights):
            note = tr(
                "These are the initial weights, and the project starts again from them. Undo takes that back."
            )
        self._open(example, note, replace)

    def _open(self, example: "WorkedExample", note: str, chosen: Callable[[Project, Letters], None]) -> None:
        from .dialog import WorkedExampleDialog

        self._state.set_playing(False)
        dialog = WorkedExampleDialog(
            self._window.theme, example, self._state.options.letters, note, self._window
        )
        dialog.chosen.connect(chosen)
        dialog.open()
