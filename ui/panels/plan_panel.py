"""What the pages that train many networks share: controls with Start, and words for an empty card."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ..base.text import explain, tr
from ..base.theme import Theme
from ..runtime.analysis import Question
from ..runtime.frame import Frame
from ..runtime.state import State
from ..widgets.choices import NumberChoice
from ..widgets.controls import button, label
from .side_panel import SidePanel, count_choice

USUAL_DECAYS = tuple(10.0**power for power in range(-8, 3))
_USUAL_VALIDATION = 0.3

# The words on a button, and what it does.
Remedy = tuple[str, Callable[[], object]]


def why_empty(question: Question[Any]) -> str:
    """The words for a card whose analysis has no result yet."""
    result = question.result
    if refusal := question.refusal or (result and result.refusal):
        return explain(refusal)
    if result and result.is_cancelled:
        return tr("Cancelled.")
    if question.waits_for_start:
        return tr("This takes a while, so it waits for Start.")
    return tr("Computing…")


class PlanPanel(SidePanel):
    """`page` names the page's options, and its main analysis."""

    def __init__(self, theme: Theme, state: State, page: str, ask: Callable[[Frame], Question[Any]]) -> None:
        super().__init__(theme, state)
        self._page, self._ask = page, ask
        self.start = button(tr("Start"), lambda: state.when_current(self._start), "primary")
        self._remedy: Remedy | None = None
        self.remedy = button("", lambda: self._remedy and self._remedy[1](), "primary")
        # Not every page lays it out. Without a parent it would keep the page in memory for ever.
        self.remedy.setParent(self)
        self.remedy.hide()
        self.note = label(look="small", wrap=True)

    def set(self, **changes: Any) -> None:
        self._state.look_within("regularize", self._page, **changes)

    def count_choice(
        self, name: str, field: str, values: Iterable[int], least: int, most: int
    ) -> NumberChoice:
        return count_choice(self._state, name, field, values, least, most, self.set)

    def _start(self) -> None:
        if (question := self._ask(self._state.frame)).plan is not None:
            self._state.analyst.ask(question.name, question.plan)

    def show_state(self, frame: Frame, remedy: Remedy | None) -> None:
        if "validation" not in frame.project.dataset.rows and not frame.project.experiment.data.validation:
            remedy = (tr("Hold out 30 %"), lambda: self._state.edit_data(validation=_USUAL_VALIDATION))
        self._remedy = remedy
        self.remedy.setText(remedy[0] if remedy else "")
        self._show(self.remedy, remedy is not None)
        self._show(self.start, self._ask(frame).waits_for_start)

    def _show(self, widget: QWidget, is_shown: bool) -> None:
        if widget.hasFocus() and not is_shown:
            # Otherwise the focus would move to the next button, and the space bar would press that.
            self.setFocus(Qt.FocusReason.OtherFocusReason)
        widget.setVisible(is_shown)
