"""Choosing a mixture density, and the number of its components."""

from functools import partial

from PySide6.QtWidgets import QWidget

from playground.network.heads.mixture import MAX_COMPONENTS
from playground.project import Project
from playground.topics.density.least_squares import has_fixed_rate

from ...base.text import tr
from ...base.theme import Theme
from ...runtime.state import State
from ...widgets.controls import icon_button, row
from ...widgets.number_field import NumberField


def choose_head(state: State, head: str) -> None:
    state.change(lambda project: project.with_head(head))
    if head == "mixture" and has_fixed_rate(state.project):
        state.informed.emit(
            tr("A fixed learning rate overshoots once the widths get narrow: try Adam or BFGS.")
        )


def _with_more(count: int, project: Project) -> Project:
    return project.with_head("mixture", project.experiment.head_components + count)


class ComponentCount(QWidget):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.fewer, self.more = (
            icon_button(theme, icon, text, partial(state.change, partial(_with_more, count)), "round", 24)
            for icon, text, count in (
                ("minus", tr("Remove a component"), -1),
                ("plus", tr("Add a component"), 1),
            )
        )
        self.count = NumberField(tr("Components of the mixture density"), 1, MAX_COMPONENTS, look="size")
        self.count.setToolTip(
            tr("Each component is a Gaussian. Another number draws the output weights anew.")
        )
        self.count.entered.connect(
            lambda count: state.change(lambda project: project.with_head("mixture", count))
        )
        self.setLayout(row(self.fewer, self.count, self.more, spacing=0))
        self.setFixedSize(theme.px(86), self.sizeHint().height())

    def present(self, project: Project) -> None:
        self.setVisible(project.objective.head.is_density)
        self.count.show_value(project.experiment.head_components)
