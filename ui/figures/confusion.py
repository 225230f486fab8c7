"""Predictions against the truth: a confusion matrix for classes, a scatter for numbers."""

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QMouseEvent

from playground.data.dataset import PARTS
from playground.files.spreadsheet import Columns, with_mixing_warning
from playground.topics.fit.scores import class_numbers

from ..base.text import short, tr
from ..widgets.legend import Key
from . import points
from .fit_plot import Examples, FitPlot, Line
from .heat_map import HeatMap
from .names import output_names
from .prediction import Prediction, posterior_words, score_text

_MOST_CLASSES_WITH_COUNTS = 10
_STRENGTH = 0.6


class ConfusionPlot(HeatMap):
    name = "comparison"
    # The rows of the images that a clicked cell counts.
    examples_chosen = Signal(object)

    def show_prediction(self, prediction: Prediction) -> None:
        assert prediction.assessment is not None
        self.prediction = prediction
        dataset, part = prediction.project.dataset, prediction.assessment.telling_part
        self._score, self._rows = prediction.assessment.scores[part], dataset.rows[part]
        assert self._score.confusion is not None
        # Each label has a matrix of its own.
        self._label = prediction.output if dataset.task == "multilabel" else 0
        self._matrix = matrix = self._score.confusion[self._label]
        self.title, self.subtitle = tr("Prediction"), score_text(prediction.assessment)
        self.caption = tr("Counts of {part} examples; the diagonal is right.", part=tr(PARTS[part]))
        if prediction.project.is_unmixed:
            self.subtitle, self.caption = posterior_words(prediction.project, self.subtitle)
        self.hint = tr("The diagonal is right. Click a count to see its images.") if dataset.image else ""
        self.name_axes(tr("predicted class"), tr("actual class"))
        largest = self.steady(matrix.max())
        scale = Key(str(largest), "rising", low_text="0", strength=_STRENGTH)
        self.legend.show_keys([scale, Key(tr("examples"), "text")])
        self._classes = points.class_names(dataset, prediction.output)
        counts = [str(count) for count in matrix.ravel()] if len(matrix) <= _MOST_CLASSES_WITH_COUNTS else []
        self.show_cells(matrix / largest, _STRENGTH, counts)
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
        dataset, rows = self.prediction.project.dataset, self._rows
        if dataset.image:
            sides = dataset.examples.targets[rows], self._score.predictions
            cells = np.column_stack([class_numbers(dataset, each)[:, self._label] for each in sides])
            self.examples_chosen.emit(rows[(cells == self.cell_at(point)).all(axis=1)])

    def numbers(self) -> Columns:
        counts = zip(self._classes, self._matrix.T.tolist(), strict=True)
        table: Columns = [
            ("actual", self._classes),
            *((f"predicted {name}", column) for name, column in counts),
        ]
        return with_mixing_warning(table, self.prediction.project.is_unmixed)


class AgainstActualPlot(FitPlot):
    name = "comparison"
    proportions = "framed"

    def show_prediction(self, prediction: Prediction) -> None:
        assert prediction.assessment is not None
        self.prediction, dataset, output = prediction, prediction.project.dataset, prediction.output
        self.title, self.subtitle = tr("Prediction"), score_text(prediction.assessment)
        self.caption = tr("A point on the dashed line is predicted exactly.")
        if prediction.project.is_unmixed:
            self.subtitle, self.caption = posterior_words(prediction.project, self.subtitle)
        name = output_names(prediction.project)[output]
        self.name_axes(tr("actual {name}", name=name), tr("predicted {name}", name=name))
        targets = dataset.examples.targets
        self._pairs = {
            part: np.column_stack([targets[dataset.rows[part], output], score.predictions[:, output]])
            for part, score in prediction.assessment.scores.items()
        }
        shown = points.shown_rows(dataset)
        rows = {part: dataset.rows[part][each] for part, each in shown.items()}
        places = {part: self._pairs[part][each] for part, each in shown.items()}
        actual = np.vstack(list(places.values()))[:, 0]
        margin = 0.1 * np.ptp(actual) or 1.0
        span = (actual.min() - margin, actual.max() + margin)
        self.set_ranges(span, span)
        exact = Line(np.array([span, span]), self.theme.color("muted"), 1.2, "dashed", depth=-1)
        self.show_fit(Examples(dataset, output, rows, places), {"exact": exact, **prediction.marks})
        self.legend.show_keys(
            [*points.part_keys(self.theme, dataset, on_map=False), exact.key(tr("exact")), *prediction.keys]
        )

    def read_out(self, point: QPointF) -> str:
        if (found := self.example_at(point, within=12)) is None:
            return ""
        actual, predicted = (short(value, 4) for value in found[1])
        return tr("actual {actual}, predicted {predicted}", actual=actual, predicted=predicted)

    def numbers(self) -> Columns:
        actual, predicted = np.vstack(list(self._pairs.values())).T
        parts = [part for part, pairs in self._pairs.items() for _ in pairs]
        table: Columns = [("series", parts), ("actual", actual), ("predicted", predicted)]
        return with_mixing_warning(table, self.prediction.project.is_unmixed)
