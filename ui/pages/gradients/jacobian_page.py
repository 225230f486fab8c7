"""The Jacobian at one example, and a map of where the output is sensitive."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from playground.data.dataset import Point
from playground.files.spreadsheet import Columns
from playground.project import Project
from playground.topics.backprop.chosen_example import example_of
from playground.topics.gradients.jacobian import Sensitivity, sensitivity_at

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures.heat_map import HeatMap
from ...figures.lines import LinesPlot, Series
from ...figures.names import output_labels, output_names
from ...figures.plot import Scatter
from ...figures.points import map_proportions
from ...panels.cards import SwitchingCard
from ...panels.effect import SCORES
from ...panels.example_stepper import ExampleStepper
from ...panels.pages import Page
from ...runtime.analysis import Analysis
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import Choice
from ...widgets.colors import tinted_pixels
from ...widgets.controls import row, splitter
from ...widgets.legend import Key
from .jacobian_images import JacobianImages, SensitivityImage

_STRENGTH = 0.6
_MOST_ROWS_WITH_NUMBERS, _MOST_COLUMNS_WITH_NUMBERS = 16, 7


class JacobianPlot(HeatMap):
    name = "jacobian"
    draws_only_results = True

    def present(self, frame: Frame) -> None:
        self.frame, self.title, self.subtitle = frame, tr("Jacobian"), ""
        self.caption = tr("∂output/∂input at the ring, in the data’s units.")
        if (found := self.take(frame, "sensitivity", Sensitivity)) is None:
            return
        self._found, matrix = found, found.matrix.T
        self.subtitle = tr("central differences are within {gap}", gap=short(found.largest_gap, 2))
        largest = self.steady(np.abs(matrix).max())
        inputs, outputs = matrix.shape
        has_room = inputs <= _MOST_ROWS_WITH_NUMBERS and outputs <= _MOST_COLUMNS_WITH_NUMBERS
        texts = [short(value, 4 if outputs <= 5 else 2) for value in matrix.ravel()] if has_room else []
        self.show_cells(matrix / (largest or 1.0), _STRENGTH, texts)
        self.name_cells(output_labels(frame.project), frame.project.dataset.input_names)
        self.name_axes(tr("output"), tr("input"))
        self.legend.show_keys([Key(short(largest), "scale", low_text=short(-largest), strength=_STRENGTH)])

    def read_out(self, point: QPointF) -> str:
        cell = self.cell_at(point)[::-1]
        return tr(
            "backprop {backprop}, central difference {difference}",
            backprop=short(self._found.matrix[cell], 7),
            difference=short(self._found.differences[cell], 7),
        )

    def numbers(self) -> Columns:
        return [
            ("input", self.frame.project.dataset.input_names),
            *zip(output_labels(self.frame.project), self._found.matrix, strict=True),
        ]


class SensitivityPlot(LinesPlot):
    name = "sensitivity"
    draws_only_results = True
    # The inputs of the point that was clicked.
    chosen = Signal(object)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.add_key_pointer()
        self.y_axis.setGrid(False)
        self._map = self.add(pg.ImageItem(axisOrder="row-major"), -10)
        self._ring = self.add(Scatter(size=theme.px(18), brush=None, pen=self.pen(theme.color("ink"), 2)), 5)
        self._boundary = self.add_curve(theme.color("ink"), 1.2)

    def present(self, frame: Frame) -> None:
        self.frame, self.title = frame, tr("Sensitivity")
        self.subtitle = output_labels(frame.project)[frame.output]
        self.caption = tr("The length of the output’s gradient by the inputs that are plotted.")
        self.hint = tr("Where the output changes fastest. Click to choose the example.")
        if (found := self.take(frame, "sensitivity", Sensitivity)) is None:
            return
        if not found.varying:
            self.message = tr("An image has too many inputs for a curve or a map.")
            return
        self._found, theme = found, self.theme
        input_names = [frame.project.dataset.input_names[index] for index in found.varying]
        place = found.inputs[list(found.varying)]
        self._map.setVisible(len(place) == 2)
        self.set_line(self._boundary, frame.scene.boundary if len(found.inputs) == 2 else None)
        if len(place) == 1:
            self.proportions, self.least_lengths = "free", (0.0, 0.0)
            steepness = Series(tr("steepness"), found.axes[0], found.steepness, theme.color("peak"))
            self.show_series([steepness], (input_names[0], tr("steepness")))
            self._ring.setData(x=place, y=np.interp(place, found.axes[0], found.steepness))
            return
        (x, y), largest = found.axes, self.steady(found.steepness.max())
        keys = [Key(short(largest), "ramp", theme.hex("peak"), low_text="0", low_color=theme.hex("card"))]
        keys += [Key(tr("decision boundary"), "line", theme.hex("ink"))] if self._boundary.isVisible() else []
        self.show_series([], (input_names[0], input_names[1]), keys=keys)
        pixels = tinted_pixels(theme.color("card"), theme.color("peak"), found.steepness / (largest or 1.0))
        self.set_map(self._map, pixels, x, y)
        self.proportions, self.data_ranges = map_proportions(frame.project, x, y), None
        self.set_ranges((x[0], x[-1]), (y[0], y[-1]))
        self._ring.setData(pos=place[None])

    def read_out(self, point: QPointF) -> str:
        axes, values = self._found.axes, (point.x(), point.y())
        cell = [int(np.abs(axis - value).argmin()) for axis, value in zip(axes, values, strict=False)]
        place = ", ".join(short(axis[index]) for axis, index in zip(axes, cell, strict=True))
        return f"({place}) → {short(self._found.steepness.T[tuple(cell)])}"

    def numbers(self) -> Columns:
        names = (self.frame.project.dataset.input_names[index] for index in self._found.varying)
        grid = (mesh.ravel() for mesh in np.meshgrid(*self._found.axes))
        return [*zip(names, grid, strict=True), ("steepness", self._found.steepness.ravel())]

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        inputs = self._found.inputs.copy()
        inputs[list(self._found.varying)] = (point.x(), point.y())[: len(self._found.varying)]
        self.chosen.emit(tuple(inputs.tolist()))


class JacobianPage(Page):
    analyses = (
        Analysis(
            "sensitivity",
            sensitivity_at,
            lambda frame: (frame.options.example, frame.scene.inputs, frame.output),
        ),
        SCORES,
    )
    named_figures: ClassVar = dict.fromkeys((JacobianPlot, SensitivityPlot), ("sensitivity",))

    @classmethod
    def stand_ins(cls, project: Project) -> Mapping[Any, Any]:
        for_images = {JacobianPlot: JacobianImages, SensitivityPlot: SensitivityImage}
        return for_images if project.dataset.image else {}

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.map = SensitivityPlot(theme)
        self.map.chosen.connect(self._choose)
        self.matrix = JacobianPlot(theme)
        self.images, self.image = JacobianImages(theme), SensitivityImage(theme)
        self.images.output_chosen.connect(lambda output: state.look(output=output))
        self._left, self._right = SwitchingCard(self.matrix, self.images), SwitchingCard(self.map, self.image)
        self.cards = [self._left, self._right]
        self.stepper = ExampleStepper(theme, state)
        self.output = Choice(tr("Output shown"), look="slim").fitted()
        self.output.chosen.connect(lambda output: state.look(output=output))
        self._right.header.insertWidget(2, self.output)
        self._right.header.insertWidget(2, self.stepper)
        cards = splitter(
            theme, "jacobian-cards", Qt.Orientation.Horizontal, {self._left: 48, self._right: 52}
        )
        self.setLayout(row(cards))

    def _choose(self, inputs: tuple[float, ...]) -> None:
        _, targets, _ = example_of(self._state.project, self._state.options.example)
        self._state.look(example=Point(inputs, tuple(targets.tolist())))

    def present(self, frame: Frame) -> None:
        is_image = frame.project.dataset.image is not None
        self._left.switch_to(self.images if is_image else self.matrix)
        self._right.switch_to(self.image if is_image else self.map)
        self.stepper.setVisible(is_image)
        self.stepper.present(frame)
        super().present(frame)
        self.output.offer(dict(enumerate(output_names(frame.project))))
        self.output.setVisible(self.output.count() > 1)
        if self._state.is_current:
            self.output.show_value(frame.output)
