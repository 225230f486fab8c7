"""The banner over the view: the words of a built-in lesson, or the note of a user's own lesson."""

import math
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QTextEdit

from playground.course.books import Place, neighbor, place_of
from playground.course.lessons import Lesson
from playground.course.notes import Note

from ...base.text import plain_tooltip, tr
from ...base.theme import Theme
from ...runtime.document import Document
from ...runtime.frame import Frame
from ...widgets.controls import Line, button, clear, column, icon_button, label, panel, row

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
    """A user's own title and note, which are never translated, formatted or marked up.

    The panel can be folded but not closed, because the note is part of the project.
    """

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._note: Note | None = None
        self.title, self.words = Line("title"), _Words()
        self.fold_button = icon_button(theme, "chevron-up", tr("Hide or show the note"), self._fold, size=22)
        self.setLayout(column(row(self.title, self.fold_button), self.words, spacing=theme.px(2)))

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
        self._state, self._files, self._actions = window.state, window.files, actions
        self._theme, px = theme, theme.px
        self._is_folded = self._hides_answers = False
        self._lesson: Lesson | None = None
        self._place: Place | None = None
        self.title, self._section = label(look="title"), Line()
        self._notice, self._try = label(look="prose", wrap=True), label(look="prose", wrap=True)
        self._variant_row = row(spacing=px(4))
        self.variants: list[QPushButton] = []
        self.previous = icon_button(
            theme, "chevron-left", tr("Previous lesson"), lambda: self._go(-1), size=22
        )
        self.next = icon_button(theme, "chevron-right", tr("Next lesson"), lambda: self._go(1), size=22)
        self.reset = button(tr("Reset"), actions.reset_lesson.trigger, "slim")
        self.reset.setToolTip(tr("The lesson keeps your changes until you reset it."))
        self.make_own = button(tr("Make this my project"), actions.make_own.trigger, "slim")
        self.make_own.setToolTip(tr("Work on a copy of this experiment as your own project."))
        self.leave = button(tr("Back to my project"), actions.leave_lesson.trigger, "slim")
        self.fold_button = icon_button(
            theme, "chevron-up", tr("Hide or show the lesson’s notes"), self._fold, size=22
        )
        close = partial(self._state.command, Document.without_lesson)
        self.close_button = icon_button(theme, "close", tr("Close the lesson’s notes"), close, size=22)
        self._ways_out = panel(row(self.reset, self.make_own, self.leave, spacing=px(4)))
        buttons = row(self.previous, self.next, self.fold_button, self.close_button, spacing=px(2))
        heading = row(
            self.title, self._section, panel(self._variant_row), self._ways_out, buttons, spacing=px(10)
        )
        heading.setStretch(1, 1)
        texts = row(self._notice, self._try, spacing=px(24))
        for place, text in enumerate((self._notice, self._try)):
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
            texts.setStretch(place, 1)
        self._texts = panel(texts)
        self._built_in, self.own = panel(column(heading, self._texts, spacing=px(3))), NotePanel(theme)
        self.setLayout(column(self._built_in, self.own, spacing=0, margins=(px(14), px(5), px(8), px(7))))
        self.hide()

    def present(self, frame: Frame) -> None:
        document = frame.document
        lesson = document.lesson
        self._built_in.setVisible(lesson is not None)
        self.own.show_note(None if lesson else document.note)
        self.setVisible(lesson is not None or document.note is not None)
        if lesson is None:
            return
        # The notes on a worked example quote its answers.
        self._hides_answers = bool(frame.quiz) and lesson.view == "backprop" and "practice" not in lesson.look
        self._show_texts()
        self._ways_out.setVisible(document.is_built_in)
        self.close_button.setVisible(not document.is_built_in)
        self.reset.setEnabled(self._actions.reset_lesson.isEnabled())
        if document.is_built_in and not frame.is_training:
            name = self._state.desk.own.name
            self.leave.setToolTip(plain_tooltip(tr("“{name}” is as you left it.", name=name)))
        if lesson is not self._lesson:
            self._show_lesson(lesson)
        if (place := place_of(lesson, document.book)) is not self._place:
            self._show_neighbors(place)
        for chip, variant in zip(self.variants, lesson.variants, strict=True):
            chip.setChecked(variant is document.variant)

    def _fold(self) -> None:
        self._is_folded = not self._is_folded
        icon = "chevron-down" if self._is_folded else "chevron-up"
        self.fold_button.setIcon(self._theme.icon(icon, "muted"))
        self._show_texts()

    def _show_texts(self) -> None:
        self._texts.setVisible(not (self._is_folded or self._hides_answers))
        self.fold_button.setEnabled(not self._hides_answers)

    def _show_lesson(self, lesson: Lesson) -> None:
        self._lesson = lesson
        if self._is_folded:
            self._fold()
        self.title.setText(tr(lesson.title))
        self._section.show_text(tr(lesson.section))
        self._notice.setText(tr("Notice: {text}", text=tr(lesson.notice)))
        self._try.setText(tr("Try: {text}", text=tr(lesson.try_this)))
        clear(self._variant_row)
        self.variants = []
        for variant in lesson.variants:
            chip = button(tr(variant.label), partial(self._state.open_variant, variant), "chip")
            chip.setCheckable(True)
            self._variant_row.addWidget(chip)
            self.variants.append(chip)

    def _show_neighbors(self, place: Place) -> None:
        self._place, book = place, place.book
        before, after = neighbor(place, -1), neighbor(place, 1)
        self.previous.setEnabled(before is not None)
        self.previous.setToolTip(
            tr("Previous in {book}: {title}", book=book, title=tr(before.lesson.title))
            if before
            else tr("This is the first lesson for {book}.", book=book)
        )
        self.next.setEnabled(after is not None)
        self.next.setToolTip(
            tr("Next in {book}: {title}", book=book, title=tr(after.lesson.title))
            if after
            else tr("This is the last lesson for {book}.", book=book)
        )

    def _go(self, step: int) -> None:
        def go() -> None:
            if self._place and (other := neighbor(self._place, step)):
                self._files.lessons.open(other.lesson, other.book)

        # Wait until the last lesson has opened, so that two quick clicks go two lessons on.
        self._files.when_at_rest(go)
