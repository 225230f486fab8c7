"""The Autodiff view: the expression, and beside it one page for each way to differentiate it."""

from ...base.text import tr
from ...base.theme import Theme
from ...panels.pages import PagedView
from ...runtime.frame import Frame
from ...runtime.state import State
from ...runtime.views import View
from .options import AutodiffOptions
from .panel import ExpressionPanel


class AutodiffView(PagedView):
    def __init__(self, theme: Theme, state: State, view: View) -> None:
        super().__init__(theme, state, view)
        self.panel = ExpressionPanel(theme, state)
        self.body.insertWidget(0, self.panel)

    def summary(self, frame: Frame) -> str:
        if frame.options[AutodiffOptions].network:
            return tr("The variables are the network’s weights, and follow training.")
        return tr("Type any expression, and press Enter.")

    def present(self, frame: Frame) -> None:
        self.panel.present(frame)
        super().present(frame)
