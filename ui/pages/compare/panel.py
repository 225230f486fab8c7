"""The "What if" panel: choose what to vary, and train."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QMenu, QProgressBar, QWidget

from playground.kept_runs import MOST_SEEDS
from playground.messages import Refusal, mark
from playground.topics.compare.choices import MOST_EPOCHS
from playground.topics.compare.keeping import with_changed
from playground.topics.compare.settings import VARIABLE
from playground.topics.compare.what_if import Plan, Variation, still_to_train

from ...base.text import explain, tr
from ...base.theme import Theme
from ...panels.side_panel import SidePanel, count_choice
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import Choice
from ...widgets.controls import button, column, icon_button, label, labeled, panel, row
from .analyses import PLAN, base_of, plan_in, unasked_in
from .asking import entries, entry_for, start_of, values_in, written
from .options import LONGEST_LIST, CompareOptions, WhatIfOptions

# With this many numbers, their results say more than their curves.
_MANY_VALUES = 6
# Questions that the books ask: the setting, and its values.
_PRESETS = {
    mark("Race of activations"): ("activation", "logistic, tanh, relu, elu"),
    mark("Race of optimizers"): ("optimizer", "sgd, momentum, adam, lbfgs"),
    mark("Sweep of hidden units"): ("units", "1, 2, 3, 4, 5, 6, 7, 8, 9, 10"),
    mark("Sweep of weight decay"): ("decay", "0, 1e-5, 1e-4, 0.001, 0.01, 0.1, 1"),
}


class _Varied(QWidget):
    """A setting, and the list of its values."""

    def __init__(
        self, theme: Theme, names: tuple[str, str], none: str, take: Callable[[str, str], None]
    ) -> None:
        super().__init__()
        self._key, self._take, self._none = "", take, none
        self.setting = Choice(names[0])
        self.setting.chosen.connect(lambda key: take(key, ""))
        self.values = QLineEdit(maxLength=LONGEST_LIST)
        self.values.setAccessibleName(names[1])
        self.values.editingFinished.connect(self.take_typed)
        self.values.returnPressed.connect(self.values.clearFocus)
        self._menu = QMenu(self)
        self.names = icon_button(
            theme, "format-list-checks", tr("Choose from a list"), self._show_names, size=26
        )
        self._list = panel(row(self.values, self.names, spacing=theme.px(2)))
        self.setLayout(column(labeled(names[0], self.setting), self._list, spacing=theme.px(4)))

    def take_typed(self) -> None:
        if self.values.isModified():
            self.values.setModified(False)
            self._take(self._key, self.values.text())

    def _show_names(self) -> None:
        self.take_typed()
        self._menu.clear()
        listed = entries(self.values.text())
        for value in VARIABLE[self._key].names:
            own = [each for each in listed if self._means(each, value)]
            changed = (
                [each for each in listed if each not in own]
                if own
                else [*listed, entry_for(self._key, value)]
            )
            action = self._menu.addAction(tr(VARIABLE[self._key].names[value]))
            action.triggered.connect(partial(self._choose, self._key, ", ".join(changed)))
            action.setCheckable(True)
            action.setChecked(bool(own))
        self._menu.popup(self.names.mapToGlobal(self.names.rect().bottomLeft()))

    def _choose(self, key: str, text: str, *_: object) -> None:
        self._take(key, text[:LONGEST_LIST])

    def _means(self, entry: str, value: object) -> bool:
        try:
            return values_in(self._key, entry) == [value]
        except Refusal:
            return False

    def show_list(self, key: str, text: str, taken: str = "") -> None:
        self._key = key = key if key in VARIABLE and key != taken else ""
        offered = {name: tr(setting.label) for name, setting in VARIABLE.items() if name != taken}
        self.setting.offer({"": self._none} | offered)
        self.setting.show_value(key)
        self._list.setVisible(bool(key))
        if key and not self.values.isModified():
            self.names.setVisible(bool(VARIABLE[key].names))
            if self.values.text() != (text := text if entries(text) else written(key, "")):
                self.values.setText(text)
                self.values.setCursorPosition(0)
            tips = {
                "hidden": tr("Two layers of 8 units are written 8-8, and no hidden layer is 0."),
                "initial": tr("A number is the standard deviation σ of Gaussian weights."),
            }
            self.values.setToolTip(f"{tr('Put commas between the values.')} {tips.get(key, '')}".strip())


class WhatIfPanel(SidePanel):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state, width=256)
        self._is_asked = False
        self.start = Choice(tr("Start from"))
        self.start.chosen.connect(lambda number: self._set(start=number))
        self.first = _Varied(theme, (tr("Vary"), tr("Values to try")), tr("only the seed"), self._set_first)
        self.second = _Varied(
            theme, (tr("and also"), tr("Second values")), tr("nothing else"), self._set_second
        )
        self.seeds = count_choice(
            self._state, tr("Seeds for each"), "seeds", (1, 3, 5, 10, 30), 1, MOST_SEEDS, self._set
        )
        self.epochs = count_choice(
            self._state, tr("Epochs"), "epochs", (30, 100, 300, 1000, 3000), 1, MOST_EPOCHS, self._set
        )
        self.train = button(tr("Train the networks"), self._ask, "primary")
        self.bar = QProgressBar(maximum=100, textVisible=False)
        self.bar.setAccessibleName(tr("Progress"))
        self.stop = button(tr("Stop"), self._stop)
        self.stop.setToolTip(tr("The networks that have finished are kept."))
        self._running = panel(row(self.bar, self.stop, spacing=theme.px(10)))
        self.problem, self.note = label(look="problem", wrap=True), label(look="small", wrap=True)
        self.presets = Choice(tr("Presets"), {name: tr(name) for name in _PRESETS}, "slim")
        self.presets.setPlaceholderText(tr("Presets"))
        self.presets.setToolTip(tr("Fill in a classic question"))
        self.presets.setFixedWidth(theme.px(100))
        self.presets.show_value(None)
        self.presets.chosen.connect(self._fill_in)
        state.what_if.progressed.connect(self._show_progress)
        counts = row(*(labeled(each.accessibleName(), each) for each in (self.seeds, self.epochs)))
        items = (labeled(tr("Start from"), self.start), self.first, self.second, counts)
        self.lay_out(
            (
                row(label(tr("What if…"), "title"), self.presets),
                *items,
                self.train,
                self._running,
                self.problem,
                self.note,
            ),
            spacing=6,
        )

    def _set(self, **changes: Any) -> None:
        self._state.look_within("compare", "what_if", **changes)

    def _set_first(self, key: str, text: str) -> None:
        self._set(vary=key, values=text)
        if key in ("", self._state.options[CompareOptions].what_if.also):
            self._set_second("", "")

    def _set_second(self, key: str, text: str) -> None:
        self._set(also=key, also_values=text)

    def _fill_in(self, preset: str) -> None:
        key, text = _PRESETS[preset]
        self.presets.show_value(None)
        self._set(vary=key, values=written(key, text), also="", also_values="")

    def _show_progress(self, share: float) -> None:
        self.bar.setValue(round(100 * share))

    def _ask(self) -> None:
        """The plan is made in another thread, so training starts with the first frame that has it."""
        # A click on a button leaves the focus in its field, where a value may be waiting for Enter.
        self.setFocus(Qt.FocusReason.OtherFocusReason)
        self._is_asked = True
        if (result := self._state.frame.results.get(PLAN.name)) and result.is_cancelled:
            self._state.analyst.resume()
        self._set()

    def _stop(self) -> None:
        self.setFocus(Qt.FocusReason.OtherFocusReason)
        self._state.what_if.stop()

    def _begin(self, frame: Frame, plan: Plan, new: tuple[Variation, ...]) -> None:
        state, asked, kept = self._state, frame.options[CompareOptions].what_if, frame.project.kept_runs
        hidden = {
            run.number
            for run in kept
            if run.is_hidden and any(each.is_answered_by(run) for each in plan.variations)
        }
        if hidden:
            state.change_runs(lambda project: with_changed(project, hidden, is_hidden=False))
        if not new:
            state.informed.emit(tr("These runs are in the table already."))
            return
        state.what_if.start(new, base_of(frame), unasked_in(frame).finished)
        values = values_in(asked.vary, asked.values) if asked.vary in VARIABLE else []
        if sum(isinstance(value, int | float) for value in values) >= _MANY_VALUES:
            state.look_within("compare", page="values", along=asked.vary)

    def _show_form(self, frame: Frame, asked: WhatIfOptions) -> None:
        start = start_of(asked, frame.project)
        self.start.offer(
            {None: tr("The present project")} | {run.number: run.name for run in frame.project.kept_runs}
        )
        self.start.show_value(start and start.number)
        self.first.show_list(asked.vary, asked.values)
        self.second.show_list(asked.also, asked.also_values, taken=asked.vary)
        self.second.setVisible(asked.vary in VARIABLE or asked.also in VARIABLE)
        self.seeds.show_value(asked.seeds)
        self.epochs.show_value(asked.epochs)

    def present(self, frame: Frame) -> None:
        if not self._state.is_current:
            return
        self._show_form(frame, frame.options[CompareOptions].what_if)
        if PLAN.answers(frame):
            self._show_plan(frame)
        trainer = self._state.what_if
        self.train.setVisible(not trainer.busy)
        self._running.setVisible(trainer.busy)
        self._show_progress(trainer.share)

    def _show_plan(self, frame: Frame) -> None:
        plan, refusal, new = plan_in(frame), frame.refusal_of(PLAN.name), tuple[Variation, ...]()
        try:
            new = still_to_train(plan, frame.project.kept_runs) if plan else ()
        except Refusal as too_many:
            plan, refusal = None, too_many.to_keep()
        ready = unasked_in(frame).finished
        count = sum(each.seeds for each in new if not any(map(each.is_answered_by, ready)))
        if count:
            self.train.setText(tr("Train {count:,} networks", count=count))
        else:
            self.train.setText(tr("Keep these runs") if new else tr("Train the networks"))
        self.problem.setText(explain(refusal) if refusal else "")
        self.problem.setVisible(refusal is not None)
        words = tr("Each starts from new weights. The results join the runs, so you can go on asking.")
        self.note.setText(tr("These runs are in the table already.") if plan and not new else words)
        self.note.setVisible(refusal is None)
        is_asked, self._is_asked = self._is_asked, False
        if is_asked and refusal:
            self._state.noticed.emit(explain(refusal))
        elif is_asked and plan and not self._state.what_if.busy:
            self._begin(frame, plan, new)
