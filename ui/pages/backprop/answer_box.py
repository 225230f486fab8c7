"""Where the student types the hidden number, asks for hints and reads the reply."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLineEdit

from playground.course.practice.questions import Question, can_ask
from playground.course.practice.quiz import OPERANDS_HINT, Quiz
from playground.messages import Refusal
from playground.topics.backprop.stops import Phase

from ...base.text import explain, parse_number, tr
from ...base.theme import Theme
from ...runtime.state import State
from ...widgets.controls import button, column, label, row
from .practice_wording import reply_words

_WIDTH = 330
_LONGEST_ANSWER = 30
_WALKING_KEYS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End)
# A bare letter would be typed into the field. Ctrl+H would be Backspace on Linux, and hide the app on a Mac.
_HINT_KEY, _GIVE_UP_KEY = "Ctrl+T", "Ctrl+G"


class _Field(QLineEdit):
    """This field keeps the focus, so while it is empty it lets the window have Undo and the walking keys."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            keys = QKeySequence.StandardKey
            undoes = event.matches(keys.Undo) or event.matches(keys.Redo)
            if not self.text() and (undoes or event.key() in _WALKING_KEYS):
                event.ignore()
                return False
        return super().event(event)


def _key_name(key: str) -> str:
    return QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)


def _advice(quiz: Quiz) -> str:
    if not can_ask(quiz.walk.trace):
        return tr("Sums over an image are too long to ask. Try a new exercise.")
    if quiz.asked:
        return tr("Type the number and press Enter.")
    if quiz.walk.stop.phase == Phase.AFTER:
        return tr("That was the last step. Apply the update for another round, or take a new exercise.")
    if quiz.questions or quiz.walk.stop.phase == Phase.INPUT:
        return tr("Press Enter to go on.")
    return tr("This step is only shown. Press Enter to go on.")


class AnswerBox(QFrame):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._theme, self._state, px = theme, state, theme.px
        self.setProperty("look", "inset")
        self.setFixedWidth(px(_WIDTH))
        self.field = _Field(maxLength=_LONGEST_ANSWER)
        self.field.setAccessibleName(tr("Your answer"))
        # A Chinese input method would intercept the digits.
        self.field.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, False)
        self.field.returnPressed.connect(self._enter)
        self.go = button("", self._enter, "primary")
        hint, give_up = partial(self._when_current, self._hint), partial(self._when_current, self._give_up)
        self.hint = button("", hint, "slim")
        self.give_up = button(tr("Give up ({key})", key=_key_name(_GIVE_UP_KEY)), give_up, "slim")
        QShortcut(QKeySequence(_HINT_KEY), self).activated.connect(hint)
        QShortcut(QKeySequence(_GIVE_UP_KEY), self).activated.connect(give_up)
        self.reply = label(look="prose", wrap=True)
        self.reply.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.reply.setFixedHeight(2 * self.fontMetrics().lineSpacing() + px(4))
        rows = row(self.field, self.go), self.reply, row(self.hint, self.give_up, None)
        self.setLayout(column(*rows, spacing=px(4), margins=(px(10), px(8), px(10), px(8))))
        self._shown: object = None
        self._asked: Question | None = None

    def present(self, quiz: Quiz) -> None:
        asked, reply = quiz.asked, quiz.reply
        self.go.setText(tr("Check") if asked else tr("Go on"))
        self.go.setEnabled(bool(asked) or quiz.walk.stop.phase != Phase.AFTER)
        self.field.setPlaceholderText(tr("Your answer") if asked else "")
        hints = quiz.attempt.hints if asked else 0
        words = tr("Hint: operands ({key})") if hints else tr("Hint: formula ({key})")
        self.hint.setText(words.format(key=_key_name(_HINT_KEY)))
        self.hint.setEnabled(bool(asked) and hints < OPERANDS_HINT)
        self.give_up.setEnabled(bool(asked))
        if asked != self._asked and not self.field.isModified():  # Clear an answer to an earlier question.
            self.field.setText("")
        self._asked = asked
        if (shown := (reply, asked, quiz.walk.stop, _advice(quiz))) == self._shown:
            return
        self._shown = shown
        if reply is None:
            self._say(_advice(quiz), "muted")
        elif reply.verdict == "right":
            self._say(reply_words(reply) + ("" if asked else " " + _advice(quiz)), "forward")
        else:
            self._say(reply_words(reply), "ink" if reply.verdict == "short" else "validation")

    def _say(self, words: str, ink: str) -> None:
        self.reply.setText(words)
        self.reply.setStyleSheet(f"color: {self._theme.hex(ink)}")
        self.field.setAccessibleDescription(words)

    def _when_current(self, action: Callable[[Quiz], None]) -> None:
        """Act only once the frame is up to date, so that a quick second answer goes to the next question."""
        state = self._state
        state.set_playing(False)
        state.when_current(lambda: action(state.frame.quiz) if state.frame.quiz else None)
        self.field.setFocus()

    def _hint(self, quiz: Quiz) -> None:
        if quiz.asked:
            self._state.look(practice=quiz.hinted())

    def _give_up(self, quiz: Quiz) -> None:
        if quiz.asked:
            self.field.setText("")
            self._state.look(practice=quiz.given_up())

    def _enter(self) -> None:
        text = self.field.text().strip()
        self.field.setText("")
        self._when_current(lambda quiz: self._answer(quiz, text))

    def _answer(self, quiz: Quiz, text: str) -> None:
        if quiz.asked is None:
            self._state.look(stop=quiz.following(quiz.practice))
            return
        if not text:
            self._say(tr("Type the number first. → skips it."), "muted")
            return
        try:
            practice, stop = quiz.answered(parse_number(text))
        except Refusal as refusal:
            self._say(explain(refusal), "validation")
        else:
            self._shown = None
            self._state.look(practice=practice, stop=stop)
            if practice.reply and practice.reply.verdict == "right":
                return
        if not self.field.text():  # Put the answer back, so that it can be corrected or typed over.
            self.field.setText(text)
            self.field.selectAll()
