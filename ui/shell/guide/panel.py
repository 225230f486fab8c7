"""The column at the left of a lesson: where the student is, what the step says, and what it asks."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QPushButton

from playground.course.books import PARTS, Letters, Place, course
from playground.course.lessons import Lesson
from playground.course.progress import Progress

from ...base.text import listed, tr
from ...base.theme import Theme
from ...widgets.controls import (
    Line,
    button,
    clear,
    column,
    icon_button,
    label,
    panel,
    row,
    scrolling,
)
from ..course.citations import citation
from .step_words import StepWords, restyle
from .student import Attempt

WIDTH = 372


def place_words(place: Place) -> str:
    if place.lesson.is_own:
        return tr(PARTS["own"])
    group = [each for each in course(place.book) if each.group == place.group]
    name = tr(PARTS[place.lesson.part]) if place.lesson.part in PARTS else f"{place.book} {place.group}"
    return tr(
        "{group} · lesson {number} of {count}", group=name, number=group.index(place) + 1, count=len(group)
    )


class LessonPanel(StepWords):
    # The number of a step. The one after the last stands for the lesson's end.
    step_asked = Signal(int)
    went_on = Signal(int)
    exploring_asked = Signal()
    course_asked = Signal()
    closing_asked = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.setProperty("look", "card")
        px = theme.px
        self.setFixedWidth(px(WIDTH))
        self._shown: tuple[Lesson, int] | None = None
        self._place = Line()
        self.title = label(look="heading", wrap=True)
        self._segment_row = row(spacing=px(4))
        self.segments: list[QPushButton] = []
        self._source = label(look="muted", wrap=True)
        parts = (
            self.words,
            self.question,
            self.standing,
            *self.choices,
            self._number,
            self._help,
            self.reply_box,
            self._source,
        )
        self.scroller = scrolling(panel(column(*parts, None, spacing=px(8), margins=(0, 0, px(8), 0))))
        self.scroller.verticalScrollBar().rangeChanged.connect(self._keep_reply_in_sight)
        self.back = button("‹ " + tr("Back"), partial(self.went_on.emit, -1))
        self.next = button("", partial(self.went_on.emit, 1), "primary")
        self.back.setAccessibleName(tr("Back"))
        self.back.setToolTip(tr("Go to the step before this one (PageUp)."))
        self.next.setAccessibleName(tr("Go on"))
        self.explore = button(tr("Explore freely"), self.exploring_asked.emit, "link")
        self.explore.setToolTip(tr("Open the whole workbench on this experiment. You can come back."))
        everything = button(tr("Lessons"), self.course_asked.emit, "link")
        everything.setToolTip(tr("See the whole course, and what you have done."))
        close = icon_button(theme, "close", tr("Back to my project"), self.closing_asked.emit, size=24)
        top = row(self._place, everything, close, margins=(0, 0, px(4), 0))
        top.setStretch(0, 1)
        heading = column(self.title, self._segment_row, spacing=px(6), margins=(0, 0, px(8), px(6)))
        bottom = row(self.back, self.explore, None, self.next, margins=(0, 0, px(8), 0))
        rows = column(top, heading, self.scroller, bottom, margins=(px(20), px(12), px(12), px(14)))
        rows.setStretch(2, 1)
        self.setLayout(rows)

    def _keep_reply_in_sight(self) -> None:
        bar = self.scroller.verticalScrollBar()
        bar.setValue(bar.maximum() if self.reply_box.isVisible() else 0)

    def show_step(
        self, place: Place, attempt: Attempt, progress: Progress, letters: Letters, after: Lesson | None
    ) -> None:
        """`after` is the lesson that follows this one."""
        lesson, step = place.lesson, place.lesson.steps[attempt.step]
        if self._shown != (lesson, attempt.step):
            self._shown = lesson, attempt.step
            self.field.clear()
        has_title = bool(step.title) and not attempt.is_at_end
        self._place.show_text(tr(lesson.title) if has_title else place_words(place))
        self.title.setText(tr(step.title if has_title else lesson.title))
        self._show_segments(lesson, attempt, progress)
        is_open = step.kind != "look" and not attempt.is_solved and not attempt.is_at_end
        self.back.setEnabled(attempt.step > 0 or attempt.is_at_end)
        self._source.setVisible(attempt.is_at_end and bool(lesson.section))
        if attempt.is_at_end:
            self._show_end(place, progress, letters)
            words = tr("Next lesson") if after else tr("Lessons")
            self.next.setToolTip(
                tr(after.title) if after else tr("See the whole course, and what you have done.")
            )
        else:
            self.words.show_text(tr(step.text), letters)
            self._show_question(step, attempt, letters)
            words = tr("Skip") if is_open else tr("Next")
            self.next.setToolTip(tr("Go to the next step (PageDown)."))
        self.next.setText(words + " ›")
        restyle(self.next, "quiet" if is_open else "")
        QTimer.singleShot(0, self, self._keep_reply_in_sight)

    def _show_segments(self, lesson: Lesson, attempt: Attempt, progress: Progress) -> None:
        count, done = len(lesson.steps), progress.steps_done(lesson)
        if len(self.segments) != count + 1:
            clear(self._segment_row)
            self.segments = [
                button("", partial(self.step_asked.emit, n), "segment") for n in range(count + 1)
            ]
            for segment in self.segments:
                self._segment_row.addWidget(segment, 1)
            self.segments[-1].setFixedWidth(self._theme.px(18))  # The end is no step.
        here = count if attempt.is_at_end else attempt.step
        for number, segment in enumerate(self.segments):
            is_done = number in done or (number == count and progress.is_done(lesson))
            name = tr("Step {number}", number=number + 1) if number < count else tr("What you have learned")
            segment.setAccessibleName(name)
            segment.setText("✓" * is_done)
            segment.setToolTip(
                tr("Start this step again.") if number == here < count else tr("Go to: {step}", step=name)
            )
            restyle(segment, "here" if number == here else "done" * is_done)

    def _show_end(self, place: Place, progress: Progress, letters: Letters) -> None:
        lesson = place.lesson
        self._show_learned(lesson, letters)
        if left := progress.open_questions(lesson):
            steps = listed(str(number + 1) for number in left)
            self._show_reply(
                tr("Not finished yet"), tr("These steps are still open: {steps}.", steps=steps), "", letters
            )
        else:
            self._show_reply("✓ " + tr("Done"), tr("You have finished this lesson."), "right", letters)
        parts = sorted(lesson.section.split("; "), key=lambda part: not part.startswith(place.book))
        self._source.setText("\n".join([tr("Read on in the book:"), *map(citation, parts)]))
