"""The Autodiff view: the expression, and beside it one page for each way to differentiate it."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy

from playground.messages import mark
from playground.topics.autodiff.from_network import small_project
from playground.topics.autodiff.graph import Fault
from playground.topics.autodiff.presets import PRESETS
from playground.topics.autodiff.study import Study
from playground.topics.autodiff.walk import costs
from playground.topics.autodiff.writing import shown_name

from ...base.text import explain, tr
from ...base.theme import Theme
from ...figures import names
from ...panels.example_stepper import ExampleStepper
from ...panels.pages import PagedView
from ...panels.parts import name_part
from ...runtime.frame import Frame
from ...runtime.state import State
from ...runtime.views import View
from ...widgets.choices import Choice, NumberChoice
from ...widgets.controls import button, clear, column, label, panel, row, scrolling
from .analyses import is_answered, study_in
from .field import ExpressionField
from .options import AutodiffOptions

_NETWORK = "network"
_USUAL_VALUES = (-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0)
_METHODS = {"reverse": mark("reverse mode"), "forward": mark("forward mode"), "central": mark("differences")}


class AutodiffView(PagedView):
    def __init__(self, theme: Theme, state: State, view: View) -> None:
        super().__init__(theme, state, view)
        self.panel = ExpressionPanel(theme, state)
        self.body.insertWidget(0, self.panel)

    def summary(self, frame: Frame) -> str:
        if frame.options[AutodiffOptions].network:
            return names.with_mode(
                tr("The variables are the network’s weights, and follow training."), frame.project
            )
        return tr("Type any expression, and press Enter.")

    def why_no_play(self, frame: Frame) -> str:
        if (study := study_in(frame)) and study.refusal:
            return tr("There is nothing to play until the expression can be worked out.")
        if self.bar is None and not frame.options[AutodiffOptions].network:
            return tr("This page has nothing to play. The page Automatic plays the steps.")
        return ""

    def present(self, frame: Frame) -> None:
        self.panel.present(frame)
        super().present(frame)


def load_preset(state: State, name: str) -> None:
    preset = PRESETS[name]
    expression = {"text": preset.text, "values": preset.values, "variable": preset.values[0][0]}
    state.look_within("autodiff", **expression, network=False, stage="evaluate", place=0)


class CostTable(QFrame):
    """How many passes and operations each method takes for the whole gradient."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.setProperty("look", "inset")
        self.setToolTip(
            tr(
                "A node’s value is one operation, and so is one link’s multiply-and-add.\n"
                "Reverse mode makes one pass each way, forward mode one for each variable,\n"
                "and central differences two for each variable."
            )
        )
        grid = QGridLayout(self)
        grid.setContentsMargins(*(theme.px(each) for each in (9, 6, 9, 6)))
        grid.setHorizontalSpacing(theme.px(8))
        grid.setVerticalSpacing(theme.px(2))
        grid.setColumnStretch(0, 1)
        right = Qt.AlignmentFlag.AlignRight
        grid.addWidget(label(tr("Whole gradient"), "small"), 0, 0)
        grid.addWidget(label(tr("passes"), "small"), 0, 1, right)
        grid.addWidget(label(tr("operations"), "small"), 0, 2, right)
        self.cells = {method: (label(look="prose"), label(look="prose")) for method in _METHODS}
        for line, (method, words) in enumerate(_METHODS.items(), 1):
            grid.addWidget(label(tr(words), "prose"), line, 0)
            for place, cell in enumerate(self.cells[method], 1):
                grid.addWidget(cell, line, place, right)

    def show_study(self, study: Study) -> None:
        for method, cost in costs(study.worked.walk.tape).items():
            for cell, count in zip(self.cells[method], (cost.passes, cost.operations), strict=True):
                cell.setText(f"{count:,}")


class ExpressionPanel(QFrame):
    """The expression, the values of its variables, and what its gradient costs."""

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state, px = state, theme.px
        self._study: Study | None = None
        self.setProperty("look", "card")
        name_part(self, "variables", tr("Variables"))
        self.setFixedWidth(px(270))
        sources = {name: tr(preset.label) for name, preset in PRESETS.items()}
        self.source = Choice(tr("Presets"), sources | {_NETWORK: tr("From the network")}, "slim")
        self.source.setPlaceholderText(tr("Examples…"))
        self.source.chosen.connect(self._choose)
        self.field = ExpressionField(theme)
        self.field.setFixedHeight(px(76))
        self.field.entered.connect(lambda text: self._edit(text=text, stage="evaluate", place=0))
        self.field.refused.connect(state.noticed)
        self.problem = label(look="problem", wrap=True)
        self.shrink = button(tr("Use a small network"), lambda: state.change(small_project))
        self.shrink.setToolTip(tr("Two hidden units. Undo brings your network back."))
        self.example = ExampleStepper(theme, state)
        self._example_row = panel(row(label(tr("Error on example"), "muted"), None, self.example))
        self.variable = Choice(tr("Differentiate by"), look="slim")
        self.variable.setFixedWidth(px(90))
        self.variable.chosen.connect(lambda name: state.look_within("autodiff", variable=name))
        self._variable_row = panel(row(label(tr("Differentiate by"), "muted"), None, self.variable))
        self.values: dict[str, NumberChoice] = {}
        self._grid = QGridLayout()
        self._grid.setSpacing(px(5))
        self.costs = CostTable(theme)
        middle = column(self.problem, self.shrink, self._example_row, self._grid, None, spacing=px(6))
        area = scrolling(panel(middle))
        area.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        layout = column(
            label(tr("Expression"), "title"),
            self.source,
            self.field,
            area,
            self._variable_row,
            self.costs,
            spacing=px(7),
            margins=(px(12), px(10), px(12), px(12)),
        )
        layout.setStretch(3, 1)
        self.setLayout(layout)
        for each in (self.problem, self.shrink, self._example_row):
            each.hide()

    def _choose(self, name: str) -> None:
        self.field.finish()
        if name == _NETWORK:
            self._state.look_within("autodiff", network=True, stage="evaluate", place=0)
        else:
            load_preset(self._state, name)

    def _edit(self, given: Mapping[str, float] | None = None, **changes: Any) -> None:
        """An edit of the network's expression makes it the user's own, and leaves the network alone."""
        options, study = self._state.options[AutodiffOptions], self._study
        text, values = options.text, dict(options.values)
        if options.network and study is not None:
            text, values = study.text, dict(study.point)
        values.update(given or {})
        fields = {"text": text, "values": tuple(values.items()), "network": False} | changes
        self._state.look_within("autodiff", **fields)

    def _offer_values(self, names: list[str]) -> None:
        clear(self._grid)
        self.values = {}
        # Short names go two to a line.
        across = 2 if len(names) > 3 and max(map(len, names)) <= 3 else 1
        for place, name in enumerate(names):
            field = self.values[name] = NumberChoice(shown_name(name), _USUAL_VALUES)
            field.setProperty("glossary", "variable")
            field.chosen.connect(lambda value, name=name: self._edit({name: value}))
            field.refused.connect(self._state.noticed)
            line, side = divmod(place, across)
            self._grid.addWidget(label(shown_name(name)), line, 2 * side)
            self._grid.addWidget(field, line, 2 * side + 1)
        self._grid.setColumnStretch(1, 1)
        self._grid.setColumnStretch(3, across - 1)

    def present(self, frame: Frame) -> None:
        study, options = study_in(frame), frame.options[AutodiffOptions]
        if study is None or not (self._state.is_current and is_answered(frame)):
            return
        self._study, refusal = study, study.refusal
        self.field.show_text(study.text, refusal.span if isinstance(refusal, Fault) else None)
        preset = next((name for name, each in PRESETS.items() if each.text == study.text), None)
        self.source.show_value(_NETWORK if options.network else preset)
        self.problem.setText(explain(refusal) if refusal else "")
        self.problem.setVisible(refusal is not None)
        self.shrink.setVisible(options.network and refusal is not None)
        self._example_row.setVisible(
            options.network and bool(study.text) and frame.project.dataset.has_examples
        )
        if options.network:
            self.example.present(frame)
        if list(study.point) != list(self.values):
            self._offer_values(list(study.point))
        for name, value in study.point.items():
            self.values[name].show_value(value)
        self._variable_row.setVisible(bool(study.point))
        self.variable.offer({name: shown_name(name) for name in study.point})
        self.variable.show_value(study.variable)
        # The symbolic page counts the operations of a nested expression, not of this one.
        self.costs.setVisible(refusal is None and options.page != "symbolic")
        if refusal is None:
            self.costs.show_study(study)
