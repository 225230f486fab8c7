"""The page that shows a step as matrices, under the network whose links they hold."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

from PySide6.QtCore import QSizeF, QTimer
from PySide6.QtGui import QShowEvent

from playground.course.practice.questions import can_ask, can_ask_matrices
from playground.project import Project
from playground.topics.backprop.matrix_additions import parts_at
from playground.topics.backprop.stops import Phase, Stop

from ....base.text import tr
from ....base.theme import Theme
from ....panels.cards import Card
from ....runtime.frame import Frame
from ....runtime.options import Options
from ....runtime.state import State
from ....widgets.controls import button
from ..graph import BackpropGraph
from ..practice.answer_box import AnswerBox
from ..reading import Reading
from ..side import Side
from .figure import MatricesFigure
from .part_controls import PartChips, PartsBar


class MatricesPage(Reading):
    named_figures: ClassVar = {MatricesFigure: ()}
    bar: PartsBar

    @classmethod
    def options_for(cls, figure: Any, options: Options, project: Project) -> Options:
        """A walk that has not begun has no equation yet, so the first layer's deltas are plotted."""
        return options.changed(stop=Stop(Phase.BACKWARD, 1)) if options.stop == Stop() else options

    @classmethod
    def walk_of(cls, figure: Any, frame: Frame) -> Iterator[tuple[Any, Options]]:
        for shown, options in super().walk_of(figure, frame):
            assert frame.walk is not None
            for part in parts_at(frame.walk.trace, options.stop) if figure is MatricesFigure else [""]:
                yield shown, options.changed("backprop", part=part)

    def __init__(self, theme: Theme, state: State) -> None:
        self.graph, self.figure = BackpropGraph(theme), MatricesFigure(theme)
        super().__init__(theme, state, self.graph)
        self.graph.stop_chosen.connect(lambda stop: state.look(stop=stop))
        self.figure.lit.connect(self.graph.light)
        self.figure.chosen.connect(lambda stop, column: state.look(stop=stop, column=column))
        self.bar, self.side, self.card = (
            PartsBar(theme, state),
            Side(theme, state, self.graph),
            Card(self.figure),
        )
        self.parts = PartChips(theme, state)
        self.card.tools.addWidget(self.parts)
        self.answer = AnswerBox(theme, state, self.figure)
        self.answer.setProperty("stays", True)  # A lesson clears a card of its other controls.
        self.card.rows.insertWidget(self.card.rows.indexOf(self.figure) + 1, self.answer)
        to_neurons = partial(state.look_within, "backprop", page="neuron")
        self.by_neuron = button(tr("Practice by neuron"), to_neurons, "slim")
        self.by_neuron.setToolTip(tr("Dropout, normalization and residual links are asked there."))
        self.card.header.insertWidget(2, self.by_neuron)
        self.figure.resized.connect(self._place_field)
        self.network.digits.chosen.connect(lambda: self.setFocus() if state.frame.quiz else None)
        self.arrange("matrices", self.side, self.card, 56)

    def present(self, frame: Frame) -> None:
        for part in (self.bar, self.network, self.side, self.parts, self.card):
            part.present(frame)
        self.answer.present(frame.quiz)
        trace = frame.quiz.walk.trace if frame.quiz else None
        self.by_neuron.setVisible(trace is not None and can_ask(trace) and not can_ask_matrices(trace))
        self.card.rows.activate()
        self.cards = [self.network, self.card, *self.side.cards]
        around = self.card.height() - self.figure.height()
        room = QSizeF(self.figure.width(), self.most_room - around)
        self.give_room(self.figure.wanted_height(room) + around)
        self._place_field()
        self.answer.keep_focus(self, self.bar)

    def _place_field(self) -> None:
        self.answer.field.stand_at(self.figure.asked_box)

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self.answer.take_focus)
