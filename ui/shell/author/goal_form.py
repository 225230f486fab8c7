"""A goal, put together from a few lists. One from a built-in lesson is shown as it is written."""

from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from playground.course.goals import MOST_CLAUSES, QUANTITIES, RELATIONS, Clause, Goal

from ...base.text import tr
from ...base.theme import Theme
from ...widgets.choices import Choice
from ...widgets.controls import button, check_box, column, label, panel, row
from .fields import DecimalField, connect

_USUAL = Goal((Clause("training_error", "<=", 0.05),))


class _ClauseRow(QWidget):
    def __init__(self, theme: Theme, number: int) -> None:
        super().__init__()
        self._is_first = number == 1
        self.quantity = Choice(tr("Quantity {number}", number=number))
        self.quantity.setToolTip(tr("The goal is reached once all its rows hold."))
        relations = {sign: tr(words) for sign, words in RELATIONS.items()}
        self.relation = Choice(tr("Relation {number}", number=number), relations).fitted()
        self.relation.setToolTip(tr("Whether the quantity must reach the number, or stay below it."))
        self.number = DecimalField(tr("Number {number}", number=number), tr("A number, or a sum: 2*0.5+1"))
        self.number.setFixedWidth(theme.px(56))
        layout = row(self.quantity, self.relation, self.number, spacing=theme.px(4))
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def offer(self, names: Collection[str]) -> None:
        offered = {name: tr(words) for name, words in QUANTITIES.items() if name in names}
        self.quantity.offer(offered if self._is_first else {"": tr("and nothing else")} | offered)

    def show_clause(self, clause: Clause | None) -> None:
        self.quantity.show_value(clause.quantity if clause else "")
        self.relation.show_value(clause.relation if clause else "<=")
        self.number.show_number(clause.number if clause else None)
        self.offer_rest()

    def offer_rest(self) -> None:
        for part in (self.relation, self.number):
            part.setEnabled(self.clause is not None)

    @property
    def clause(self) -> Clause | None:
        quantity, relation = (
            list(each.choices)[each.currentIndex()] for each in (self.quantity, self.relation)
        )
        return Clause(quantity, relation, self.number.number or 0.0) if quantity else None


class GoalForm(QWidget):
    # The gesture that has changed it.
    changed = Signal(object)
    refused = Signal(str)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.rows = [_ClauseRow(theme, number) for number in range(1, MOST_CLAUSES + 1)]
        for each in self.rows:
            each.quantity.chosen.connect(lambda name, each=each: self._choose_quantity(each, name))
            each.relation.chosen.connect(lambda: self.changed.emit(None))
            connect(each.number, self.changed.emit, self.refused.emit)
        self.keeps_examples = check_box(tr("Only with the same examples"), lambda _: self.changed.emit(None))
        self.keeps_examples.setToolTip(tr("Choosing easier data does not reach the goal."))
        self._built = panel(column(*self.rows, self.keeps_examples, spacing=3))
        self._written = label(wrap=True)
        own = button(tr("Set a goal of my own"), self._start_over, "slim")
        own.setToolTip(tr("Replace the copied goal with one that you put together."))
        self._copied = panel(column(self._written, row(own, None)))
        self.setLayout(column(label(tr("The goal"), "small"), self._built, self._copied, spacing=2))

    def show_goal(self, condition: str, quantities: Collection[str]) -> None:
        self._quantities = quantities
        goal = Goal.read(condition) if condition else _USUAL
        self._written.setText("" if goal else condition)
        self._built.setVisible(goal is not None)
        self._copied.setVisible(goal is None)
        clauses, keeps_examples = goal or _USUAL
        for number, each in enumerate(self.rows):
            each.offer([*quantities, *(clause.quantity for clause in clauses)])
            each.show_clause(clauses[number] if number < len(clauses) else None)
        self.keeps_examples.setChecked(keeps_examples)

    def _choose_quantity(self, changed: _ClauseRow, name: str) -> None:
        """An accuracy should be high, and most other things low."""
        is_accuracy = name.endswith("accuracy")
        if name:
            usual = 95 if is_accuracy else {"weights": 30, "epoch": 100}.get(name, 0.05)
            changed.show_clause(Clause(name, ">=" if is_accuracy else "<=", usual))
        changed.offer_rest()
        self.changed.emit(None)

    def _start_over(self) -> None:
        self.show_goal("", self._quantities)
        self.changed.emit(None)

    @property
    def condition(self) -> str:
        clauses = tuple(clause for each in self.rows if (clause := each.clause))
        return self._written.text() or Goal(clauses, self.keeps_examples.isChecked()).condition
