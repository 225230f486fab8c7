"""The banner over the view: the words of a built-in lesson, or the note of a user's own."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton

from playground.course import Place, neighbor, place_of
from playground.lessons import Lesson

from ..frame import Frame
from ..state import State
from ..text import tr
from ..theme import Theme
from ..widgets.controls import Line, button, clear, column, icon_button, label, panel, row
from .note_panel import NotePanel


class LessonBanner(QFrame):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.setProperty("look", "lesson")
        self._state, px = state, theme.px
        self._lesson: Lesson | None = None
        self._place: Place | None = None
        self.title, self._section = label(look="title"), Line()
        self._notice, self._try = label(look="prose", wrap=True), label(look="prose", wrap=True)
        self._variant_row = row(spacing=px(4))
        self.variants: list[QPushButton] = []
        self.previous, self.next = (
            icon_button(theme, icon, name, partial(self._go, step), size=22)
            for icon, name, step in (
                ("chevron-left", tr("Previous lesson"), -1),
                ("chevron-right", tr("Next lesson"), 1),
            )
        )
        self.close_button = icon_button(
            theme, "close", tr("Close the lesson’s notes"), state.close_lesson, size=22
        )
        buttons = row(self.previous, self.next, self.close_button, spacing=px(2))
        heading = row(self.title, self._section, panel(self._variant_row), buttons, spacing=px(10))
        heading.setStretch(1, 1)
        texts = row(self._notice, self._try, spacing=px(24))
        for place, text in enumerate((self._notice, self._try)):
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
            texts.setStretch(place, 1)
        self._built_in, self.own = panel(column(heading, texts, spacing=px(3))), NotePanel(theme)
        self.setLayout(column(self._built_in, self.own, spacing=0, margins=(px(14), px(5), px(8), px(7))))
        self.hide()

    def present(self, frame: Frame) -> None:
        document = frame.document
        lesson = document.lesson
        # The notes on a worked example quote its answers.
        if lesson and frame.quiz and lesson.view == "step" and "practice" not in lesson.look:
            self.hide()
            return
        self._built_in.setVisible(lesson is not None)
        self.own.show_note(None if lesson else document.note)
        self.setVisible(lesson is not None or document.note is not None)
        if lesson is None:
            return
        if lesson is not self._lesson:
            self._show_lesson(lesson)
        if (place := place_of(lesson, document.book)) is not self._place:
            self._show_neighbors(place)
        for chip, variant in zip(self.variants, lesson.variants, strict=True):
            chip.setChecked(variant is document.variant)

    def _show_lesson(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self.title.setText(tr(lesson.title))
        self._section.show_text(tr(lesson.section))
        self._notice.setText(tr("Notice: {text}", text=tr(lesson.notice)))
        self._try.setText(tr("Try: {text}", text=tr(lesson.try_this)))
        clear(self._variant_row)
        self.variants = [
            button(tr(variant.label), partial(self._state.open_variant, lesson, variant), "chip")
            for variant in lesson.variants
        ]
        for chip in self.variants:
            chip.setCheckable(True)
            self._variant_row.addWidget(chip)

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
                self._state.open_lesson(other.lesson, other.book)

        # So that two quick clicks go two lessons on.
        self._state.when_current(go)
