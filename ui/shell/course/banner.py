"""The banner over the workbench: the way back to a lesson, or the note that came with a project."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QTextEdit

from playground.course.lessons import Lesson
from playground.course.notes import Note
from playground.course.steps import Setup

from ...base.text import plain_tooltip, tr
from ...base.theme import Theme
from ...runtime.document import Document
from ...runtime.frame import Frame
from ...widgets.controls import Line, button, clear, column, icon_button, label, panel, row
from .citations import citation

if TYPE_CHECKING:
    from ..actions import Actions
    from ..window import MainWindow

_MOST_LINES = 5


class _Words(QTextEdit):
    """A text box that grows to a few lines and then scrolls, so that no note can crowd the view out."""

    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setProperty("look", "note")
        self.setAccessibleName(tr("Note"))
        # A click must not take the focus, or Space and the arrow keys would not reach the view.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAcceptDrops(False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().lineSpacing())

    def sizeHint(self) -> QSize:
        most = _MOST_LINES * (self.fontMetrics().lineSpacing() + 1)
        return QSize(0, min(math.ceil(self.document().size().height()), most))


class NotePanel(QFrame):
    """A user's own title and note, which are never translated, formatted or marked up."""

    def __init__(self, theme: Theme, remove: Callable[[], object]) -> None:
        super().__init__()
        self._theme = theme
        self._note: Note | None = None
        self.title, self.words = Line("title"), _Words()
        self.fold_button = icon_button(theme, "chevron-up", tr("Hide or show the note"), self._fold, size=22)
        remove_button = icon_button(theme, "delete-outline", tr("Remove the note"), remove, size=22)
        self.setLayout(
            column(row(self.title, self.fold_button, remove_button), self.words, spacing=theme.px(2))
        )

    def show_note(self, note: Note | None) -> None:
        self.setVisible(note is not None)
        if note is not None and note is not self._note:
            self._note = note
            self.title.show_text(" ".join(note.title.split()))
            self.words.setPlainText(note.text)
            self.fold_button.setVisible(bool(note.text))
            self._unfold(bool(note.text))

    def _fold(self) -> None:
        self._unfold(self.words.isHidden())

    def _unfold(self, is_open: bool) -> None:
        self.words.setVisible(is_open)
        self.fold_button.setIcon(self._theme.icon("chevron-up" if is_open else "chevron-down", "muted"))


class LessonBanner(QFrame):
    def __init__(self, theme: Theme, window: "MainWindow", actions: "Actions") -> None:
        super().__init__()
        self.setProperty("look", "lesson")
        self._state, self._actions, px = window.state, actions, theme.px
        self._setup: Setup | None = None
        self.title, self._section = label(look="title"), Line()
        self._variant_row = row(spacing=px(4))
        self.variants: list[QPushButton] = []
        self.resume = button(tr("Back to the lesson"), window.student.resume, "slim")
        self.resume.setIcon(theme.icon("school-outline"))
        self.resume.setToolTip(tr("Go on with the lesson’s steps."))
        self.reset = button(tr("Reset"), actions.reset_lesson.trigger, "slim")
        self.reset.setToolTip(tr("The lesson keeps your changes until you reset it."))
        self.make_own = button(tr("Make this my project"), actions.make_own.trigger, "slim")
        self.make_own.setToolTip(tr("Work on a copy of this experiment as your own project."))
        self.leave = button(tr("Back to my project"), actions.leave_lesson.trigger, "slim")
        close = partial(self._state.command, Document.without_lesson)
        self.close_button = icon_button(theme, "close", tr("Close the lesson’s notes"), close, size=22)
        self.add_step = button(tr("Add this as a step"), actions.add_step.trigger, "slim")
        self.add_step.setToolTip(tr("Put what you see into your lesson (Ctrl+Shift+L)."))
        self._ways_out = panel(
            row(self.add_step, self.resume, self.reset, self.make_own, self.leave, spacing=px(4))
        )
        heading = row(
            self.title,
            self._section,
            panel(self._variant_row),
            self._ways_out,
            self.close_button,
            spacing=px(10),
        )
        heading.setStretch(1, 1)
        self._built_in = panel(heading)
        self.own = NotePanel(theme, partial(self._state.command, Document.without_note))
        self.setLayout(column(self._built_in, self.own, spacing=0, margins=(px(14), px(6), px(8), px(6))))
        self.hide()

    def present(self, frame: Frame) -> None:
        document = frame.document
        lesson, setup = document.lesson, document.setup
        self._built_in.setVisible(lesson is not None)
        self.own.show_note(None if lesson else document.note)
        self.setVisible(lesson is not None or document.note is not None)
        if lesson is None or setup is None:
            return
        self._ways_out.setVisible(document.is_lesson)
        self.add_step.setVisible(lesson.is_own)
        self.close_button.setVisible(not document.is_lesson)
        self.reset.setEnabled(self._actions.reset_lesson.isEnabled())
        if document.is_lesson and not frame.is_training:
            name = self._state.desk.own.name
            self.leave.setToolTip(plain_tooltip(tr("“{name}” is as you left it.", name=name)))
        self.title.setText(tr(lesson.title))
        if setup is not self._setup:
            self._show_lesson(lesson, setup)
        for chip, variant in zip(self.variants, setup.variants, strict=True):
            chip.setChecked(variant is document.variant)

    def _show_lesson(self, lesson: Lesson, setup: Setup) -> None:
        self._setup = setup
        self._section.show_text(citation(lesson.section))
        clear(self._variant_row)
        self.variants = []
        for variant in setup.variants:
            chip = button(tr(variant.label), partial(self._state.lessons.open_variant, variant), "chip")
            chip.setCheckable(True)
            self._variant_row.addWidget(chip)
            self.variants.append(chip)
