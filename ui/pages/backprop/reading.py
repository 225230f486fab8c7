"""What all readings share: the network and the example above, and the arithmetic below them."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ...base.text import tr
from ...base.theme import Theme
from ...figures.network.canvas import GraphCanvas
from ...panels.cards import GraphCard
from ...panels.pages import Page
from ...panels.room import Room
from ...panels.stepper import Stepper
from ...runtime.frame import Frame
from ...runtime.options import DIGITS, Options
from ...runtime.state import State
from ...widgets.choices import Choice
from ...widgets.controls import button, column, row, splitter
from .example_card import ExampleImage, ExamplePlot

_LEAST_UPPER_HEIGHT = 180


class NetworkCard(GraphCard):
    """The network, with the choices that hold for every reading."""

    least_height_with_caption = 265
    least_height_with_legend = 240

    def __init__(self, graph: GraphCanvas, state: State) -> None:
        super().__init__(graph)
        self._state = state
        self.one, self.batch = (
            button(tr("One example"), partial(state.look, on_batch=on), "chip") for on in (False, True)
        )
        self.batch.setToolTip(tr("The examples of training’s next update. Batch, above, sets their number."))
        for chip in (self.one, self.batch):
            chip.setCheckable(True)
        decimals = {count: tr("{count} decimals", count=count) for count in DIGITS}
        self.digits = Choice(tr("Digits"), decimals, "slim").fitted()
        self.digits.chosen.connect(lambda digits: state.look(digits=digits))
        self.header.insertLayout(2, row(self.one, self.batch, self.digits, spacing=graph.theme.px(5)))

    def present(self, frame: Frame) -> None:
        super().present(frame)
        options, project = frame.options, frame.project
        total = project.dataset.training_size
        size = project.experiment.training.batch_size(total)
        if size < total:  # An epoch's last batch may be short.
            size = min(size, total - project.run.position)
        self.batch.setText(tr("Next batch of {count:,}", count=size))
        for chip, on in ((self.one, False), (self.batch, True)):
            chip.setVisible(project.dataset.has_examples and not options.practice.on)
            chip.setChecked(options.on_batch == on)
        if self._state.is_current:
            self.digits.show_value(options.digits)


class Reading(Page):
    """A page of the Backprop view. The view shows its `bar` beside the tabs."""

    # Practice hides the figures that give its answers away, and a batch replaces the example's card.
    figure_choices: ClassVar[tuple[str, ...]] = ("practice.on", "on_batch")
    bar: Stepper

    @classmethod
    def walk_of(cls, figure: Any, frame: Frame) -> Iterator[tuple[Any, Options]]:
        """The example is the same at every stop."""
        if frame.walk and figure not in (ExamplePlot, ExampleImage):
            yield from ((figure, frame.options.changed(stop=stop)) for stop in frame.walk.stops)

    def __init__(self, theme: Theme, state: State, graph: GraphCanvas) -> None:
        super().__init__()
        self._theme, self._state = theme, state
        self.network = NetworkCard(graph, state)

    def arrange(self, name: str, side: QWidget, lower: QWidget, lower_share: int) -> None:
        """`lower_share` is the arithmetic's usual share of the height, in percent."""
        theme, px = self._theme, self._theme.px
        # This is less than the cards ask for, which would push the window off a small screen.
        side.setMinimumSize(px(290), px(_LEAST_UPPER_HEIGHT))
        upper = splitter(theme, f"{name}-cards", Qt.Orientation.Horizontal, {self.network: 75, side: 25})
        upper.setMinimumHeight(px(_LEAST_UPPER_HEIGHT))
        self._rows = Room(theme, f"{name}-rows", upper, lower, lower_share)
        self.setLayout(column(self._rows))

    @property
    def most_room(self) -> int:
        """The height that the arithmetic has once the drawing has given way."""
        return self.height() - self._theme.px(_LEAST_UPPER_HEIGHT + 10)

    def give_room(self, height: int) -> None:
        """The drawing gives way until the arithmetic has this height. It may be called at every stop."""
        frame = self._state.frame
        if frame.walk is None:
            return
        options, experiment = frame.options, frame.project.experiment
        choices = (options.stride, options.digits, options.on_batch, options.unfolded, options.practice.on)
        update = (
            experiment.training.optimizer,
            experiment.training.is_scheduled,
            not experiment.training.clip,
            experiment.training.is_float32,
        )
        setting = (experiment.architecture, update, choices, self.width())
        self._rows.give(height, setting, frame.walk.stop.phase)
