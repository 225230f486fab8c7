"""What a step says and asks. The lesson's panel and a slide each lay these parts out in their own way."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QPushButton, QSizePolicy, QWidget

from playground.course.books import Letters
from playground.course.lessons import Lesson
from playground.course.steps import MOST_CHOICES, Step

from ...base.text import tr
from ...base.theme import Theme
from ...widgets.controls import (
    button,
    column,
    label,
    on_click,
    panel,
    row,
)
from ...widgets.prose import Prose
from ..course.questions import question_of
from .student import Attempt


def restyle(widget: QWidget, state: str) -> None:
    if widget.property("state") != state:
        widget.setProperty("state", state)
        widget.style().polish(widget)


class ChoiceButton(QPushButton):
    """Its words may hold formulas, and wrap. A mark says right or wrong, besides the color."""

    def __init__(self, theme: Theme, pixels: float) -> None:
        super().__init__(autoDefault=False)
        self.setProperty("look", "answer")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.prose, self.mark, px = Prose(theme, pixels), label(look="title"), theme.px
        self.mark.setFixedWidth(px(14))
        self._row = row(self.prose, self.mark, margins=(px(12), px(8), px(8), px(5)))
        self._row.setStretch(0, 1)
        self.setLayout(self._row)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def minimumSizeHint(self) -> QSize:
        return self._row.minimumSize()

    def show_choice(self, text: str, letters: Letters, state: str) -> None:
        self.prose.show_text(text, letters)
        self.setAccessibleName(self.prose.accessibleName())
        self.mark.setText({"right": "✓", "wrong": "✗"}.get(state, ""))
        self.setAccessibleDescription({"right": tr("Right"), "wrong": tr("Wrong")}.get(state, ""))
        restyle(self, state)


class StepWords(QFrame):
    chosen = Signal(int)
    number_given = Signal(str)
    hint_asked = Signal()
    showing_asked = Signal()

    def __init__(self, theme: Theme, pixels: float = 15, answer_pixels: float = 14) -> None:
        super().__init__()
        self._theme, px = theme, theme.px
        self.words, self.question = Prose(theme, pixels), Prose(theme, pixels, bold=True)
        # How far the experiment is from the goal.
        self.standing = label(look="muted", wrap=True)
        self.standing.hide()
        self.choices = [ChoiceButton(theme, answer_pixels) for _ in range(MOST_CHOICES)]
        for number, choice in enumerate(self.choices):
            on_click(choice, partial(self.chosen.emit, number))
        self.field = QLineEdit()
        self.field.setAccessibleName(tr("Your answer"))
        self.field.setPlaceholderText(tr("A number, or a sum: 2*0.5+1"))
        self.field.returnPressed.connect(self._give_number)
        self._number = panel(row(self.field, button(tr("Check"), self._give_number)))
        self.hint = button(tr("Hint"), self.hint_asked.emit)
        self.show_me = button(tr("Show me"), self.showing_asked.emit)
        self.hint.setToolTip(tr("Read a hint. It does not count against you."))
        self.field.setToolTip(tr("Type your answer, and press Enter."))
        self.show_me.setToolTip(tr("The app starts this step again, and does it for you."))
        self._help = panel(row(self.hint, self.show_me, None))
        self.reply, self._verdict = Prose(theme, answer_pixels), label(look="title")
        self.reply_box = panel(
            column(self._verdict, self.reply, spacing=px(3), margins=(px(12), px(9)) * 2), "reply"
        )

    def _give_number(self) -> None:
        self.number_given.emit(self.field.text())

    def show_standing(self, words: str) -> None:
        self.standing.setText(words)
        self.standing.setVisible(bool(words))

    def _show_question(self, step: Step, attempt: Attempt, letters: Letters) -> None:
        self.question.show_text(question_of(step), letters)
        self.question.setVisible(bool(self.question.text))
        for number, made in enumerate(self.choices):
            made.setVisible(number < len(step.choices))
            if number < len(step.choices):
                choice = step.choices[number]
                state = "right" if choice.right and attempt.is_solved else "wrong" * (number in attempt.wrong)
                made.show_choice(tr(choice.text), letters, state)
        self._number.setVisible(step.answer is not None)
        self._number.setEnabled(not attempt.is_solved)
        if step.answer is not None and attempt.is_solved and not self.field.text():
            self.field.setText(f"{step.answer:.10g}")
        can_show = step.answer is not None or bool(step.goal and step.then)
        self.hint.setVisible(bool(step.hint))
        self.show_me.setVisible(can_show)
        self._help.setVisible((bool(step.hint) or can_show) and not attempt.is_solved)
        verdict = "wrong" if attempt.has_failed else "right" if attempt.is_solved else ""
        right = tr("The answer") if attempt.was_shown else "✓ " + (tr("Done") if step.goal else tr("Right"))
        heading = {"right": right, "wrong": "✗ " + tr("Not quite"), "": tr("Hint")}[verdict]
        self._show_reply(heading, tr(attempt.reply or ""), verdict, letters)

    def _show_reply(self, heading: str, words: str, state: str, letters: Letters) -> None:
        self.reply_box.setVisible(bool(words or state))
        self.reply.setVisible(bool(words))
        self._verdict.setText(heading)
        self.reply.show_text(words, letters)
        restyle(self.reply_box, state)

    def _show_learned(self, lesson: Lesson, letters: Letters) -> None:
        for part in (self.question, self.standing, *self.choices, self._number, self._help, self.reply_box):
            part.hide()
        learned = f"**{tr('What you have learned')}**\n\n{tr(lesson.learned)}"
        self.words.show_text(learned if lesson.learned else tr("This is the end of the lesson."), letters)
