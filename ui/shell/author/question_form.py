"""The part of the editor that gives a step a question or a goal."""

from collections.abc import Collection, Hashable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from playground.course.own_lessons import LONGEST_TEXT
from playground.course.steps import MOST_CHOICES, MOST_EPOCHS, NO_TEXT, Choice, Move, Slip, Step
from playground.messages import mark

from ...base.text import tr
from ...base.theme import Theme
from ...widgets import choices
from ...widgets.controls import button, column, label, labeled, panel, row
from ...widgets.number_field import NumberField
from .fields import DecimalField, Field, LineField, TextField, connect
from .goal_form import GoalForm

_KINDS = {
    "none": mark("Nothing"),
    "choice": mark("To choose an answer"),
    "number": mark("To give a number"),
    "goal": mark("To reach a goal"),
}
_SLIP_ROWS = 4


def _kind_of(step: Step) -> str:
    return "goal" if step.goal else "choice" if step.choices else "none" if step.answer is None else "number"


def _reason(name: str) -> LineField:
    return LineField(name, tr("What is said to this answer"), LONGEST_TEXT)


class QuestionForm(QWidget):
    """What is typed for one kind of question stays in the form while another kind is chosen."""

    # The fields of the step, and the gesture that has changed them.
    changed = Signal(object, object)
    refused = Signal(str)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        px = theme.px
        self._kind = "none"
        # Moves that were copied from a built-in lesson. They can be removed, but not changed.
        self._moves: tuple[Move, ...] = ()
        self.kind = choices.Choice(tr("The student is asked"), {k: tr(words) for k, words in _KINDS.items()})
        self.kind.setToolTip(tr("A step may carry one question, or one goal that the app checks."))
        self.kind.chosen.connect(self._choose_kind)
        self.ask = TextField(theme, tr("Question or task"), tr("Such as: What will the error do?"), 2)
        self.hint = LineField(tr("Hint"), tr("It may stay empty."), LONGEST_TEXT)
        self.why = LineField(tr("Explanation"), tr("What is said once the student has it"), LONGEST_TEXT)
        self.goal = GoalForm(theme)
        self.goal.changed.connect(self._tell)
        self.goal.refused.connect(self.refused)
        self.train = NumberField(tr("Then train up to epoch"), 0, MOST_EPOCHS)
        self.train.setSpecialValueText(tr("no training"))
        self.train.setToolTip(tr("It trains once the question is answered. For a goal, Show me does this."))
        self.train.entered.connect(lambda: self._tell(self.train))
        self._train_field = labeled(tr("Then train up to epoch"), self.train)
        remove = button(tr("Remove them"), self._remove_moves, "slim")
        remove.setToolTip(tr("The app will no longer work any control in this step."))
        self._copied = panel(row(label(tr("The copied lesson’s moves follow."), "muted", wrap=True), remove))
        self._parts = {"choice": self._choice_rows(theme), "number": self._number_rows(), "goal": self.goal}
        self._replies = panel(column(labeled(tr("Hint"), self.hint), labeled(tr("Explanation"), self.why)))
        ask = labeled(tr("Question or task"), self.ask)
        self._rest = panel(column(ask, *self._parts.values(), self._replies, self._train_field, self._copied))
        self.setLayout(
            column(labeled(tr("The student is asked"), self.kind), self._rest, None, spacing=px(8))
        )
        for field in self.findChildren(QWidget):
            if isinstance(field, Field) and not self.goal.isAncestorOf(field):
                connect(field, self._tell, self.refused.emit)

    def _choice_rows(self, theme: Theme) -> QWidget:
        self._right, self.choices, rows = QButtonGroup(self), list[tuple[LineField, LineField]](), []
        for number in range(1, MOST_CHOICES + 1):
            name, radio = tr("Answer {number}", number=number), QRadioButton()
            radio.setAccessibleName(tr("Answer {number} is right", number=number))
            radio.setToolTip(tr("Mark the answer that is right."))
            self._right.addButton(radio, number - 1)
            text, why = (
                LineField(name, name, LONGEST_TEXT),
                _reason(tr("Reply to answer {number}", number=number)),
            )
            text.setToolTip(tr("An answer that stays empty is left out."))
            self.choices.append((text, why))
            rows.append(
                row(column(radio, None, margins=(0, theme.px(5), 0, 0)), column(text, why, spacing=2))
            )
        self._right.idClicked.connect(lambda: self._tell(None))
        return panel(column(label(tr("The answers. Mark the right one."), "small"), *rows))

    def _number_rows(self) -> QWidget:
        self.answer = DecimalField(tr("Right answer"), tr("A number, or a sum: 2*0.5+1"))
        self.tolerance = DecimalField(tr("May be off by"), tr("An answer this close to it counts as right."))
        self.slips, rows = list[tuple[DecimalField, LineField]](), []
        for number in range(1, _SLIP_ROWS + 1):
            tip = tr("A wrong number that you expect. It gets its own reply.")
            value = DecimalField(tr("Wrong number {number}", number=number), tip)
            self.slips.append((value, _reason(tr("Reply to wrong number {number}", number=number))))
            rows.append(row(*self.slips[-1]))
            rows[-1].setStretch(0, 1)
            rows[-1].setStretch(1, 3)
        numbers = row(labeled(tr("Right answer"), self.answer), labeled(tr("May be off by"), self.tolerance))
        return panel(column(numbers, label(tr("Wrong numbers that you expect"), "small"), *rows, spacing=3))

    def show_step(self, step: Step, quantities: Collection[str]) -> None:
        """`quantities` are those that a goal can ask for."""
        self.ask.show_words(step.ask)
        self.hint.show_words(step.hint)
        self.why.show_words(step.why)
        for number, (text, why) in enumerate(self.choices):
            choice = step.choices[number] if number < len(step.choices) else Choice(NO_TEXT, NO_TEXT)
            text.show_words(choice.text)
            why.show_words(choice.why)
        self._right.button(next((n for n, each in enumerate(step.choices) if each.right), 0)).setChecked(True)
        self.answer.show_number(step.answer)
        self.tolerance.show_number(0.01 if step.answer is None else step.tolerance)
        for number, (value, why) in enumerate(self.slips):
            slip = step.slips[number] if number < len(step.slips) else None
            value.show_number(slip.number if slip else None)
            why.show_words(slip.why if slip else NO_TEXT)
        self._more_slips = step.slips[_SLIP_ROWS:]
        self.goal.show_goal(step.goal, quantities)
        epoch = max((move.train for move in step.then), default=0)
        self._moves = () if step.then in ((), (Move(train=epoch),)) else step.then
        self.train.show_value(epoch * (not self._moves))
        self._show_kind(_kind_of(step))

    def _show_kind(self, kind: str) -> None:
        self._kind = kind
        self.kind.show_value(kind)
        self._rest.setVisible(kind != "none")
        for name, part in self._parts.items():
            part.setVisible(name == kind)
        self._replies.setVisible(kind != "choice")
        self._train_field.setVisible(not self._moves)
        self._copied.setVisible(bool(self._moves))

    def _choose_kind(self, kind: str) -> None:
        self._show_kind(kind)
        self._tell(None)

    def _remove_moves(self) -> None:
        self._moves = ()
        self._choose_kind(self._kind)

    def _tell(self, gesture: Hashable) -> None:
        kind, epoch = self._kind, self.train.value()
        fields: dict[str, Any] = dict.fromkeys(("ask", "hint", "why"), NO_TEXT)
        fields |= {"choices": (), "answer": None, "tolerance": 0.0, "slips": (), "goal": "", "then": ()}
        if kind != "none":
            fields |= {"ask": self.ask.words, "then": self._moves or (Move(train=epoch),) * bool(epoch)}
        if kind in ("number", "goal"):
            fields |= {"hint": self.hint.words, "why": self.why.words}
        if kind == "choice":
            # The right answer stays even while it is empty, so that the others are not lost with it.
            every = (
                Choice(t.words, w.words, n == self._right.checkedId())
                for n, (t, w) in enumerate(self.choices)
            )
            fields["choices"] = tuple(each for each in every if each.text or each.why or each.right)
        elif kind == "number":
            slips = (Slip(value.number, why.words) for value, why in self.slips if value.number is not None)
            fields |= {"answer": self.answer.number or 0.0, "tolerance": abs(self.tolerance.number or 0.0)}
            fields["slips"] = (*slips, *self._more_slips)
        elif kind == "goal":
            fields["goal"] = self.goal.condition
        self.changed.emit(fields, gesture)
