"""Predictions against the truth: a confusion matrix for classes, a scatter for numbers."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QMouseEvent

from playground.arrays import Array, Indices
from playground.data.dataset import PARTS
from playground.files.spreadsheet import Columns
from playground.topics.fit.scores import class_numbers

from ..base.text import short, tr
from ..base.theme import Theme
from ..runtime.frame import Frame
from ..widgets.legend import Key
from . import points
from .heat_map import HeatMap
from .plot import Plot
from .prediction import score_text

_MOST_CLASSES_WITH_COUNTS = 10
_STRENGTH = 0.6


class ConfusionPlot(HeatMap):
    name = "comparison"
    # The rows of the images that a clicked cell counts.
    examples_chosen = Signal(object)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._matrix: Indices = np.zeros((0, 0), np.intp)
        self._classes: tuple[str, ...] = ()

    def present(self, frame: Frame) -> None:
        self.frame = frame
        assert frame.assessment is not None
        dataset, part = frame.project.dataset, frame.assessment.telling_part
        confusion = frame.assessment.scores[part].confusion
        assert confusion is not None
        self._matrix = matrix = confusion[frame.output if dataset.task == "multilabel" else 0]
        self.title, self.subtitle = tr("Prediction"), score_text(frame)
        self.caption = tr("Counts of {part} examples; the diagonal is right.", part=tr(PARTS[part]))
        self.hint = tr("The diagonal is right. Click a count to see its images.") if dataset.image else ""
        self.name_axes(tr("predicted class"), tr("actual class"))
        self.legend.show_keys(
            [Key(str(matrix.max()), "rising", low_text="0", strength=_STRENGTH), Key(tr("examples"), "text")]
        )
        self._classes = points.class_names(dataset, frame.output)
        counts = [str(count) for count in matrix.ravel()] if len(matrix) <= _MOST_CLASSES_WITH_COUNTS else []
        self.show_cells(matrix / matrix.max(), _STRENGTH, counts)
        self.name_cells(self._classes, self._classes)

    def read_out(self, point: QPointF) -> str:
        actual, predicted = self.cell_at(point)
        return tr(
            "{actual} taken for {predicted}: {count}",
            actual=self._classes[actual],
            predicted=self._classes[predicted],
            count=self._matrix[actual, predicted],
        )

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        assert self.frame is not None
        assessment, dataset = self.frame.assessment, self.frame.project.dataset
        if assessment is None or dataset.image is None:
            return
        rows, predictions = (
            dataset.rows[assessment.telling_part],
            assessment.scores[assessment.telling_part].predictions,
        )
        column = self.frame.output if dataset.task == "multilabel" else 0
        classes = [
            class_numbers(dataset, each)[:, column] for each in (dataset.examples.targets[rows], predictions)
        ]
        self.examples_chosen.emit(rows[(np.column_stack(classes) == self.cell_at(point)).all(axis=1)])

    def numbers(self) -> Columns:
        counts = zip(self._classes, self._matrix.T.tolist(), strict=True)
        return [("actual", self._classes), *((f"predicted {name}", column) for name, column in counts)]


class AgainstActualPlot(Plot):
    name = "comparison"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._diagonal = self.add_curve(theme.color("muted"), 1.2, "dashed")
        self._scatters = {part: self.add(pg.ScatterPlotItem(), 2) for part in PARTS}
        self._places: Array = np.empty((0, 2))

    def present(self, frame: Frame) -> None:
        self.frame = frame
        assert frame.assessment is not None
        dataset, output = frame.project.dataset, frame.output
        self.title, self.subtitle = tr("Prediction"), score_text(frame)
        self.caption = tr("A point on the dashed line is predicted exactly.")
        name = dataset.output_names[output]
        self.name_axes(tr("actual {name}", name=name), tr("predicted {name}", name=name))
        size = points.point_size(dataset, self.box.height() / self.theme.scale)
        shown, drawn = points.shown_rows(dataset), []
        for part, scatter in self._scatters.items():
            scatter.setVisible(part in shown)
            if part in shown:
                rows = dataset.rows[part][shown[part]]
                predictions = frame.assessment.scores[part].predictions[shown[part], output]
                drawn.append(np.column_stack([dataset.examples.targets[rows, output], predictions]))
                scatter.setData(
                    pos=drawn[-1], **points.spots(self.theme, dataset, part, rows, output, None, size)
                )
        self._places = np.vstack(drawn)
        low, high = self._places[:, 0].min(), self._places[:, 0].max()
        margin = 0.1 * (high - low) or 1.0
        span = (low - margin, high + margin)
        self.set_ranges(span, span)
        self.set_line(self._diagonal, np.array([span, span]))
        exact = Key(tr("exact"), "dashed", self.theme.hex("muted"))
        self.legend.show_keys([*points.part_keys(self.theme, dataset, on_map=False), exact])

    def read_out(self, point: QPointF) -> str:
        nearest = self.nearest(self._places, point, within=12)
        if nearest is None:
            return ""
        actual, predicted = (short(value, 4) for value in self._places[nearest])
        return tr("actual {actual}, predicted {predicted}", actual=actual, predicted=predicted)

    def numbers(self) -> Columns:
        assert self.frame is not None
        assert self.frame.assessment is not None
        dataset, scores, output = self.frame.project.dataset, self.frame.assessment.scores, self.frame.output
        return [
            ("series", [part for part, rows in dataset.rows.items() for _ in rows]),
            (
                "actual",
                np.concatenate([dataset.examples.targets[rows, output] for rows in dataset.rows.values()]),
            ),
            ("predicted", np.concatenate([score.predictions[:, output] for score in scores.values()])),
        ]
