"""The reading by neuron: one unit or weight at a time, with every product written out."""

from collections.abc import Mapping
from typing import Any, ClassVar

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QShowEvent

from playground.project import Project

from ...base.theme import Theme
from ...panels.cards import Card
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import splitter
from .activation_plot import ActivationPlot
from .example_card import ExampleImage, ExamplePlot
from .graph import BackpropGraph
from .reading import Reading
from .side import Side
from .walk_bar import WalkBar
from .working import Working

_LEAST_WORKING_HEIGHT = 162
# The height that the two cards at the side need.
_HEIGHT_FOR_TWO_PLOTS, _HEIGHT_FOR_FOLDED_FORM_AND_ACTIVATION = 315, 520


class NeuronPage(Reading):
    named_figures: ClassVar = dict.fromkeys((BackpropGraph, ExamplePlot, ActivationPlot), ())
    bar: WalkBar

    @classmethod
    def stand_ins(cls, project: Project) -> Mapping[Any, Any]:
        return {ExamplePlot: ExampleImage} if project.dataset.image else {}

    def __init__(self, theme: Theme, state: State) -> None:
        self.graph = BackpropGraph(theme)
        super().__init__(theme, state, self.graph)
        self.graph.stop_chosen.connect(lambda stop: state.look(stop=stop))
        self.bar, self.side = WalkBar(theme, state), Side(theme, state, self.graph)
        self.activation = Card(ActivationPlot(theme))
        self.working = Working(theme, state)
        self.working.setMinimumHeight(theme.px(_LEAST_WORKING_HEIGHT))
        self.working.height_needed.connect(self.give_room)
        self.network.digits.chosen.connect(lambda: self.setFocus() if state.frame.quiz else None)
        shares = {self.side: 57, self.activation: 43}
        self._plots = splitter(theme, "step-plots", Qt.Orientation.Vertical, shares)
        self._plots.installEventFilter(self)
        self.arrange("neuron", self._plots, self.working, 29)

    def present(self, frame: Frame) -> None:
        for part in (self.bar, self.network, self.side, self.activation):
            part.present(frame)
        self.activation.setToolTip(self.activation.figure.caption)  # A low card has no line for it.
        self.cards = [self.network, *self.side.cards, self.activation]
        self._make_room_for_example()
        self.working.present(frame)
        self.working.answer.keep_focus(self, self.bar)

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self.working.answer.take_focus)

    def _make_room_for_example(self) -> None:
        example = self.side.example
        is_folded = not example.isHidden() and example.figure is example.folded
        needed = _HEIGHT_FOR_FOLDED_FORM_AND_ACTIVATION if is_folded else _HEIGHT_FOR_TWO_PLOTS
        self.activation.setHidden(self._plots.height() < self._theme.px(needed))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._make_room_for_example()
        return False
