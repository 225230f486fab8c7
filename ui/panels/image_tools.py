"""The controls that choose, clear and nudge the image that the network is shown."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from playground.arrays import Array, Indices
from playground.data.dataset import Dataset, Point
from playground.data.drawing import pen_of
from playground.topics.backprop.chosen_example import example_of
from playground.topics.fit.scores import class_numbers

from ..base.text import tr
from ..base.theme import Theme
from ..runtime.state import State
from ..widgets.controls import icon_button, row
from .example_stepper import ExampleStepper


def show_pixels(state: State, pixels: Array) -> None:
    _, targets, _ = example_of(state.project, state.options.example)
    state.look(example=Point(tuple(pixels.tolist()), tuple(targets.tolist())))


def choose_target(state: State, number: int) -> None:
    """Keep the image, and make this class its target."""
    pixels, _, _ = example_of(state.project, state.options.example)
    targets = state.project.dataset.examples.targets_by_class[number]
    state.look(example=Point(tuple(pixels.tolist()), tuple(targets.tolist())))


class ImageTools(QWidget):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        # The image before a series of nudges, the total shift, and the resulting example. Each nudge starts
        # from the original, so that ink which was pushed over the edge can come back.
        self._nudges: tuple[Array, Array, object] | None = None
        self._nudged_in: Dataset | None = None
        self.stepper = ExampleStepper(theme, state)
        self.clear_button = icon_button(
            theme, "eraser", tr("Clear the image, to draw your own"), self.clear, size=24
        )
        self.nudge_buttons = {
            side: icon_button(theme, f"arrow-{side}", name, partial(self.nudge, *step), size=22)
            for side, name, step in (
                ("left", tr("Nudge the image left"), (-1, 0)),
                ("up", tr("Nudge the image up"), (0, 1)),
                ("down", tr("Nudge the image down"), (0, -1)),
                ("right", tr("Nudge the image right"), (1, 0)),
            )
        }
        nudges = row(*self.nudge_buttons.values(), spacing=0)
        self.setLayout(row(self.stepper, self.clear_button, nudges, spacing=theme.px(6)))

    def show_pixels(self, pixels: Array) -> None:
        show_pixels(self._state, pixels)

    def clear(self) -> None:
        self.show_pixels(pen_of(self._state.project.dataset).blank)

    def nudge(self, right: int, up: int) -> None:
        project, example = self._state.project, self._state.options.example
        if self._nudges is None or self._nudges[2] is not example or self._nudged_in is not project.dataset:
            self._nudged_in = project.dataset
            self._nudges = (example_of(project, example)[0], np.zeros(2), None)
        start, shift = self._nudges[0], self._nudges[1] + np.array([right, up])
        self.show_pixels(project.dataset.space.moved(start[None], shift)[0])
        self._nudges = (start, shift, self._state.options.example)

    def show_one_of(self, rows: Indices) -> None:
        """Show the next of these examples, so that repeated clicks go through them all."""
        example = self._state.options.example
        later = rows[rows > example] if isinstance(example, int) else rows
        if len(rows):
            self._state.look(example=int((later if len(later) else rows)[0]), against_targets=False)

    def show_class(self, number: int) -> None:
        dataset = self._state.project.dataset
        if not dataset.has_examples:
            choose_target(self._state, number)
            return
        rows = dataset.rows.get("validation", dataset.rows["training"])
        self.show_one_of(rows[class_numbers(dataset, dataset.examples.targets[rows])[:, 0] == number])
