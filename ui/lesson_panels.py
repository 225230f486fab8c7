"""The lesson browser, and the banner of the lesson that is open."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFrame, QListWidget, QPushButton, QWidget

from playground.lessons import Lesson, lessons

from .frame import Frame
from .state import State
from .text import tr
from .theme import Theme
from .widgets.controls import Line, button, clear, column, icon_button, label, panel, row


class LessonBrowser(QDialog):
    def __init__(self, theme: Theme, state: State, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Lessons"))
        self._state, px = state, theme.px
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Lessons"))
        self.list.addItems([tr(lesson.title) for lesson in lessons()])
        self.list.setFixedWidth(px(330))
        self._title, self._section = label(look="heading", wrap=True), label(look="muted", wrap=True)
        self._notice, self._try = label(wrap=True), label(wrap=True)
        self.open_button = button(tr("Open the lesson"), self._open, "primary")
        self.open_button.setDefault(True)
        details = column(
            column(self._title, self._section, spacing=px(2)),
            column(label(tr("Notice"), "title"), self._notice, spacing=px(3)),
            column(label(tr("Try"), "title"), self._try, spacing=px(3)),
            None,
            row(None, button(tr("Cancel"), self.reject), self.open_button),
            spacing=px(18),
        )
        self.setLayout(row(self.list, details, spacing=px(22), margins=(px(18),) * 4))
        self.resize(px(820), px(440))
        self.list.currentRowChanged.connect(self._describe)
        self.list.itemDoubleClicked.connect(self._open)
        current = state.frame.document.lesson
        self.list.setCurrentRow(lessons().index(current) if current else 0)

    def _describe(self, number: int) -> None:
        lesson = lessons()[number]
        texts = (lesson.title, lesson.section, lesson.notice, lesson.try_this)
        for widget, text in zip((self._title, self._section, self._notice, self._try), texts, strict=True):
            widget.setText(tr(text))

    def _open(self) -> None:
        self._state.open_lesson(lessons()[self.list.currentRow()])
        self.accept()


class LessonBanner(QFrame):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.setProperty("look", "lesson")
        self._state, px = state, theme.px
        self._lesson: Lesson | None = None
        self.title, self._section = label(look="title"), Line()
        self._notice, self._try = label(look="prose", wrap=True), label(look="prose", wrap=True)
        self._variant_row = row(spacing=px(4))
        self.variants: list[QPushButton] = []
        self.close_button = icon_button(
            theme, "close", tr("Close the lesson’s notes"), state.close_lesson, size=22
        )
        heading = row(self.title, self._section, panel(self._variant_row), self.close_button, spacing=px(10))
        heading.setStretch(1, 1)
        texts = row(self._notice, self._try, spacing=px(24))
        for place, text in enumerate((self._notice, self._try)):
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
            texts.setStretch(place, 1)
        self.setLayout(column(heading, texts, spacing=px(2), margins=(px(14), px(5), px(8), px(7))))
        self.hide()

    def present(self, frame: Frame) -> None:
        lesson = frame.document.lesson
        self.setVisible(lesson is not None)
        if lesson is None:
            return
        if lesson is not self._lesson:
            self._show_lesson(lesson)
        for chip, variant in zip(self.variants, lesson.variants, strict=True):
            chip.setChecked(variant is frame.document.variant)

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
