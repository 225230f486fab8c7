"""Takes the student's answer, and has the reply and the buttons for hints, in a strip below the question."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QWidget

from playground.course.practice.questions import Question, can_ask, can_ask_matrices
from playground.course.practice.quiz import Quiz
from playground.course.practice.record import OPERANDS_HINT, Practice
from playground.messages import Refusal
from playground.topics.backprop.stops import Phase, Stop

from ....base.text import explain, parse_number, tr
from ....base.theme import Theme
from ....runtime.state import State
from ....widgets.controls import button, label, row
from .answer_field import AnswerField, parse_entries, parse_shape
from .wording import reply_words, tolerance_words

# A bare letter would be typed into the field. Ctrl+H would be Backspace on Linux, and hide the app on a Mac.
_HINT_KEY, _GIVE_UP_KEY = "Ctrl+T", "Ctrl+G"


def _key_name(key: str) -> str:
    return QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)


def _advice(quiz: Quiz) -> str:
    if not can_ask(quiz.walk.trace):
        return tr("Sums over an image are too long to ask. Try a new exercise.")
    if quiz.blanks is not None and not can_ask_matrices(quiz.walk.trace):
        return tr(
            "Dropout, normalization and residual links are asked by neuron only. Choose By neuron above."
        )
    if quiz.asked and quiz.asked.shape:
        return tr("Type the shape as rows × columns, such as 4x5, and press Enter.")
    if quiz.blank and quiz.blank.matrix.values.size > 1:
        return tr("Type each entry and press Enter, or paste a whole row or matrix.")
    if quiz.asked:
        return tr("Type the number and press Enter.")
    if quiz.walk.stop.phase == Phase.AFTER:
        return tr("That was the last step. Apply the update for another round, or take a new exercise.")
    if quiz.questions or quiz.walk.stop.phase == Phase.INPUT:
        return tr("Press Enter to go on.")
    return tr("This step is only shown. Press Enter to go on.")


def _marked(quiz: Quiz, text: str) -> tuple[Practice, Stop]:
    if quiz.hidden[0].shape:
        return quiz.answered(parse_shape(text))
    if quiz.blank is None:
        return quiz.answered(parse_number(text))
    rows, columns = quiz.blank.matrix.values.shape
    numbers = parse_entries(text, (rows, columns))
    return quiz.answered(numbers[0]) if len(numbers) == 1 else quiz.answered_together(numbers)


class AnswerBox(QFrame):
    def __init__(self, theme: Theme, state: State, host: QWidget) -> None:
        """The field belongs to `host`, which puts it at the question."""
        super().__init__()
        self._theme, self._state, px = theme, state, theme.px
        self.setProperty("look", "inset")
        self.field = AnswerField(theme, host)
        self.field.returnPressed.connect(self._enter)
        self.go = button("", self._enter, "primary")
        hint, give_up = partial(self._when_current, self._hint), partial(self._when_current, self._give_up)
        self.hint = button("", hint, "slim")
        self.give_up = button(tr("Give up ({key})", key=_key_name(_GIVE_UP_KEY)), give_up, "slim")
        QShortcut(QKeySequence(_HINT_KEY), self).activated.connect(hint)
        QShortcut(QKeySequence(_GIVE_UP_KEY), self).activated.connect(give_up)
        self.reply = label(look="prose", wrap=True)
        self.reply.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + px(2))
        self.tolerance = label(look="muted")
        parts = (self.reply, self.tolerance, self.go, self.hint, self.give_up)
        strip = row(*parts, spacing=px(8), margins=(px(12), px(3), px(8), px(3)))
        strip.setStretch(0, 1)
        self.setLayout(strip)
        self.hide()
        # Whether the reply is about text that could not be marked, and so is no part of the state.
        self.remarks_on_typing = False
        self._shown: object = None
        self._asked: Question | None = None

    def keep_focus(self, page: QWidget, *others: QWidget) -> None:
        """In practice, a click on the page or on these others leaves the keyboard with the answer."""
        is_on = not self.isHidden()
        for part in (page, *others):
            part.setFocusProxy(self.field if is_on else None)  # type: ignore[arg-type]
            part.setFocusPolicy(Qt.FocusPolicy.ClickFocus if is_on else Qt.FocusPolicy.NoFocus)
        focused = self.window().focusWidget()
        if focused is None or focused.isAncestorOf(page):  # The user is at no other control.
            self.take_focus()

    def take_focus(self) -> None:
        if self.isVisible():
            self.field.setFocus()

    def present(self, quiz: Quiz | None) -> None:
        if quiz is None:  # Otherwise the focus would pass to some button, and Space would press that one.
            self.field.clearFocus()
        for part in (self, self.field):
            part.setVisible(quiz is not None)
        if quiz is None:
            return
        asked, reply, letters = quiz.asked, quiz.reply, self._state.frame.letters
        self.go.setText(tr("Check") if asked else tr("Go on"))
        self.go.setEnabled(bool(asked) or quiz.walk.stop.phase != Phase.AFTER)
        self.field.setPlaceholderText("? × ?" if asked and asked.shape else "?")
        self.tolerance.setText(tolerance_words(quiz.tolerance) if quiz.tolerance else "")
        hints = quiz.attempt.hints if asked else 0
        words = tr("Hint: operands ({key})") if hints else tr("Hint: formula ({key})")
        self.hint.setText(words.format(key=_key_name(_HINT_KEY)))
        self.hint.setEnabled(bool(asked) and hints < OPERANDS_HINT)
        self.give_up.setEnabled(bool(asked))
        if asked != self._asked and not self.field.isModified():  # Clear an answer to an earlier question.
            self.field.setText("")
        self._asked = asked
        if (shown := (reply, asked, letters, quiz.walk.stop, _advice(quiz))) == self._shown:
            return
        self._shown = shown
        if reply is None:
            self._say(_advice(quiz), "muted")
        elif reply.verdict == "right":
            self._say(
                reply_words(reply, letters) + (" " + _advice(quiz)) * (not asked or bool(asked.shape)),
                "forward",
            )
        else:
            self._say(reply_words(reply, letters), "ink" if reply.verdict == "short" else "validation")

    def _say(self, words: str, ink: str, is_on_typing: bool = False) -> None:
        self.remarks_on_typing = is_on_typing
        self.reply.setText(words)
        self.reply.setStyleSheet(f"color: {self._theme.hex(ink)}")
        self.field.setAccessibleDescription(words)

    def _when_current(self, action: Callable[[Quiz], None]) -> None:
        """Act only once the frame is up to date, so that a quick second answer goes to the next question."""
        state = self._state
        state.set_playing(False)
        state.when_current(lambda: action(state.frame.quiz) if state.frame.quiz else None, self)
        self.field.setFocus()

    def _hint(self, quiz: Quiz) -> None:
        if quiz.asked:
            self._state.look(practice=quiz.hinted())

    def _give_up(self, quiz: Quiz) -> None:
        if quiz.asked:
            self.field.setText("")
            practice = quiz.given_up()
            self._state.look(practice=practice, stop=quiz.place(practice))

    def _enter(self) -> None:
        text = self.field.text().strip()
        self.field.setText("")
        self._when_current(lambda quiz: self._answer(quiz, text))

    def _answer(self, quiz: Quiz, text: str) -> None:
        if quiz.asked is None:
            self._state.look(stop=quiz.following(quiz.practice))
            return
        if not text:
            self._say(tr("Type the number first. → skips it."), "muted", is_on_typing=True)
            return
        try:
            practice, stop = _marked(quiz, text)
        except Refusal as refusal:
            self._say(explain(refusal), "validation", is_on_typing=True)
        else:
            self._shown = None
            self._state.look(practice=practice, stop=stop)
            if practice.reply and (practice.reply.verdict == "right" or practice.reply.score):
                return
        if not self.field.text():  # Put the answer back, so that it can be corrected or typed over.
            self.field.setText(text)
            self.field.selectAll()
