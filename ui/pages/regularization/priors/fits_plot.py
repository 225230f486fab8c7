"""The fits to the original and to the rescaled data, over each other in the original units."""

from typing import ClassVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.topics.regularization.rescaled_predictions import Predictions
from playground.topics.regularization.rescaling import PenaltyKind

from ....base.text import short, tr
from ....base.theme import Theme
from ....figures import points
from ....figures.lines import LinesPlot, Series
from ....figures.names import output_labels
from ....runtime.frame import Frame
from ....widgets.colors import tinted_pixels
from ....widgets.legend import Key
from .analyses import FITS

# The color scale never magnifies what is only the optimizer's tolerance.
_LEAST_SCALE = 0.01
# Of the outputs' range. Two fits that have converged to one minimum are far closer than this.
_NEGLIGIBLE_SHARE = 1e-3


class FitsPlot(LinesPlot):
    draws_only_results = True
    kind: ClassVar[PenaltyKind]

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._map = self.add(pg.ImageItem(axisOrder="row-major"), -10)
        self._examples = self.add(pg.ScatterPlotItem(), 0)
        self._shown: tuple[object, ...] = ()

    def present(self, frame: Frame) -> None:
        self.frame, self.subtitle, is_plain = frame, "", self.kind == "plain"
        self.title = tr("Plain decay") if is_plain else tr("Consistent prior")
        self.caption = (
            tr("One λ for all weights and biases: the units change the fit.")
            if is_plain
            else tr("Each layer’s λ is rescaled too and biases go free: the fit stays.")
        )
        if (found := self.take(frame, FITS[self.kind], Predictions)) is None:
            return
        self._found, difference = found, found.largest_difference
        if difference is None or not frame.results[FITS[self.kind]].is_complete:
            self.subtitle = tr("not finished")
        else:
            self.subtitle = tr("largest difference {value}", value=short(difference, 2))
            if not found.fits.have_converged:
                self.caption = tr("A fit stopped short of its minimum, which adds to the difference.")
            elif not is_plain and difference > _NEGLIGIBLE_SHARE * np.ptp(found.outputs):
                self.caption = tr("The objective is the same, but the fits ended in different local minima.")
        both = [frame.found(name, Predictions) for name in FITS.values()]
        scale = max(_LEAST_SCALE, *(each.largest_difference or 0.0 for each in both if each))
        if (found, frame.output, scale) != self._shown:
            self._shown = (found, frame.output, scale)
            self._map.setVisible(len(found.axes) == 2 and difference is not None)
            self._examples.setVisible(len(found.axes) == 2)
            self.y_axis.setGrid(False if len(found.axes) == 2 else 255)
            if len(found.axes) == 2:
                self._show_map(frame, scale)
            else:
                (self._show_curves if found.axes else self._show_examples)(frame)
            if found.axes:  # Wide and pale, so that it shows under a fit that coincides with it.
                self._items[0][0].setPen(self.pen(self.theme.color("faint"), 5))

    def _lines(self, places: list[Array]) -> list[Series]:
        return [
            Series(tr("fit to the original data"), places[0][0], places[0][1], self.theme.color("faint"))
        ] + [
            Series(tr("fit to the rescaled data"), x, y, self.theme.color("backward"), "dashed")
            for x, y in places[1:]
        ]

    def _show_curves(self, frame: Frame) -> None:
        found, dataset = self._found, frame.project.dataset
        rows = dataset.rows["training"][points.shown_rows(dataset)["training"]]
        inputs, targets = dataset.examples.inputs[rows, 0], dataset.examples.targets[rows, frame.output]
        self.show_series(
            [
                *self._lines([np.array([found.axes[0], each[frame.output]]) for each in found.outputs]),
                Series(tr("training"), inputs, targets, self.theme.color("ink"), "point", "o"),
            ],
            (dataset.input_names[0], output_labels(frame.project)[frame.output]),
        )

    def _show_map(self, frame: Frame, scale: float) -> None:
        found, dataset, theme = self._found, frame.project.dataset, self.theme
        x, y = found.axes
        lines = self._lines([found.level_lines(fit, frame.output) for fit in range(len(found.outputs))])
        keys = [Key(each.name, each.kind, each.color.name()) for each in lines]
        keys.append(
            Key(
                short(scale, 2),
                "ramp",
                theme.hex("peak"),
                low_text=tr("difference 0"),
                low_color=theme.hex("card"),
            )
        )
        note = tr("lines: contours") if dataset.task == "regression" else tr("lines: probability ½")
        self.show_series(
            lines, (dataset.input_names[0], dataset.input_names[1]), keys=[*keys, Key(note, "text")]
        )
        differences = np.abs(found.outputs[-1, frame.output] - found.outputs[0, frame.output])
        self.set_map(
            self._map, tinted_pixels(theme.color("card"), theme.color("peak"), differences / scale), x, y
        )
        self.set_ranges((x[0], x[-1]), (y[0], y[-1]))
        rows = dataset.rows["training"][points.shown_rows(dataset)["training"]]
        self._examples.setData(
            pos=dataset.examples.inputs[rows],
            **points.spots(theme, dataset, "training", rows, frame.output, None, 6),
        )

    def _show_examples(self, frame: Frame) -> None:
        """Too many inputs for a picture of the fit: one prediction against the other."""
        outputs, name = self._found.outputs[:, frame.output], output_labels(frame.project)[frame.output]
        outputs = outputs[:, :: -(-outputs.shape[1] // points.MOST_POINTS_PER_PART)]
        ends = np.array([outputs.min(), outputs.max()])
        series = [Series(tr("no difference"), ends, ends, self.theme.color("muted"), "dashed", is_guide=True)]
        if len(outputs) == 2:
            series.append(
                Series(tr("examples"), outputs[0], outputs[1], self.theme.color("backward"), "point", "o")
            )
        self.show_series(
            series, (tr("{output}, original fit", output=name), tr("{output}, rescaled fit", output=name))
        )

    def read_out(self, point: QPointF) -> str:
        found = self._found
        if not found.axes or len(found.outputs) < 2:
            return super().read_out(point)
        assert self.frame is not None
        cell = [
            int(np.abs(axis - value).argmin())
            for axis, value in zip(found.axes, (point.x(), point.y()), strict=False)
        ]
        original, rescaled = found.outputs[:, self.frame.output].T[tuple(cell)]
        return tr(
            "At ({place}): original {original}, rescaled {rescaled}",
            place=", ".join(short(axis[index]) for axis, index in zip(found.axes, cell, strict=True)),
            original=short(original, 5),
            rescaled=short(rescaled, 5),
        )

    def numbers(self) -> Columns:
        assert self.frame is not None
        found, names = self._found, self.frame.project.dataset.input_names
        grid = (mesh.ravel() for mesh in np.meshgrid(*found.axes))
        outputs = (each[self.frame.output].ravel() for each in found.outputs)
        return [*zip(names, grid, strict=False), *zip(("original", "rescaled"), outputs, strict=False)]


class PlainFitsPlot(FitsPlot):
    name = "rescaled-decay"
    kind = "plain"


class ConsistentFitsPlot(FitsPlot):
    name = "rescaled-prior"
    kind = "consistent"
