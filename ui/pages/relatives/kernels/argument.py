"""The chapter's argument in numbers: a table for all the data, and a plot of how they grow with the data."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent

from playground.data.dataset import PARTS, Dataset, Part
from playground.files.spreadsheet import Columns
from playground.messages import mark
from playground.topics.relatives.contrast import Fit, Growth, Tally

from ....base.text import percent, short, tr
from ....base.theme import Theme
from ....figures.figure import Figure
from ....figures.lines import LinesPlot, Series
from ....runtime.frame import Frame
from ..options import Measure
from .analyses import GROWTH, name_of, options_in
from .fits import MODEL_LABELS

MEASURE_LABELS: dict[Measure, str] = {
    "basis": mark("Basis functions"),
    "error": mark("Error on new examples"),
    "training": mark("Cost of training"),
    "prediction": mark("Cost of a prediction"),
}
_LOOKS = {
    "fixed": ("muted", "s"),
    "svm": ("negative", "t"),
    "rvm": ("forward", "d"),
    "network": ("positive", "o"),
}
_ROW_HEIGHT, _LEAST_ROW_HEIGHT, _NAME_SHARE = 26, 15, 0.3


class Quantity(NamedTuple):
    # Its name in the exported numbers, and on screen.
    key: str
    name: str
    meaning: str
    of: Callable[[Tally], float]
    write: Callable[[float], str]


def _count(value: float) -> str:
    return f"{value:,.0f}"


def _rough(value: float) -> str:
    if value < 1000:
        return _count(value)
    mantissa, exponent = f"{value:.1e}".split("e")
    return f"{mantissa} × 10{str(int(exponent)).translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}"


def _error(dataset: Dataset, part: Part) -> Quantity:
    if dataset.task == "regression":
        name, meaning = (
            tr("RMSE, {part}", part=tr(PARTS[part])),
            tr("The root mean square error, in the target’s units."),
        )
        return Quantity(f"{part} rmse", name, meaning, lambda tally: tally.errors[part], short)
    name, meaning = (
        tr("Error rate, {part}", part=tr(PARTS[part])),
        tr("The share of the answers that are wrong."),
    )
    return Quantity(f"{part} error rate", name, meaning, lambda tally: tally.errors[part], percent)


def _quantity(dataset: Dataset, measure: Measure) -> Quantity:
    name = tr(MEASURE_LABELS[measure])
    if measure == "error":
        return _error(dataset, "validation" if "validation" in dataset.rows else list(dataset.rows)[-1])
    if measure == "basis":
        meaning = tr("A network’s basis functions are the units that feed its output layer.")
        return Quantity("basis functions", name, meaning, lambda tally: tally.basis_functions, _count)
    if measure == "training":
        meaning = tr("Multiplications, estimated from the steps that each method has taken.")
        return Quantity("training cost", name, meaning, lambda tally: tally.training_cost, _rough)
    meaning = tr("Multiplications for one new example.")
    return Quantity("prediction cost", name, meaning, lambda tally: tally.prediction_cost, _count)


def _tallies(frame: Frame) -> dict[str, Tally]:
    return {model: fit.tally for model in MODEL_LABELS if (fit := frame.found(name_of(model), Fit))}


class ArgumentTable(Figure):
    name = "basis-table"
    draws_only_results = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.setMouseTracking(True)
        self.setMinimumSize(theme.px(380), theme.px(7 * _LEAST_ROW_HEIGHT))
        self._quantities: list[Quantity] = []
        self._tallies: dict[str, Tally] = {}
        self.texts: list[list[str]] = []

    def present(self, frame: Frame) -> None:
        dataset, self._tallies = frame.project.dataset, _tallies(frame)
        self.title = tr("The four compared")
        self.subtitle = tr("{count:,} training examples", count=len(dataset.rows["training"]))
        self.caption = tr("Fewer basis functions make a prediction cheaper. Costs count multiplications.")
        self.message = "" if self._tallies else frame.why_missing(name_of("network"))
        errors = [_error(dataset, part) for part in dataset.rows]
        self._quantities = [
            _quantity(dataset, "basis"),
            *errors,
            _quantity(dataset, "training"),
            _quantity(dataset, "prediction"),
        ]
        self.texts = [["", *map(tr, (MODEL_LABELS | {"fixed": mark("Fixed")}).values())]]
        for each in self._quantities:
            self.texts.append(
                [each.name, *("–" if value is None else each.write(value) for value in self._values(each))]
            )
        self.update()

    def _values(self, quantity: Quantity) -> list[float | None]:
        """None for a model that is not fitted, and for a cost that an old file does not record."""
        values = (
            quantity.of(self._tallies[model]) if model in self._tallies else math.nan
            for model in MODEL_LABELS
        )
        return [value if math.isfinite(value) else None for value in values]

    @property
    def _row_height(self) -> float:
        return min(self.height() / max(len(self.texts), 1), self.theme.px(1.6 * _ROW_HEIGHT))

    def paper_size(self) -> QSize:
        return QSize(640, _ROW_HEIGHT * len(self.texts))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.has_content:
            with QPainter(self) as painter:
                self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        theme, height, first, gap = self.theme, self._row_height, _NAME_SHARE * self.width(), self.theme.px(5)
        width = (self.width() - first) / len(MODEL_LABELS)
        for down, (name, *cells) in enumerate(self.texts):
            if down % 2:
                painter.fillRect(QRectF(0, down * height, self.width(), height), theme.color("ground"))
            painter.setFont(theme.font(12, bold=not down))
            boxes = [QRectF(first + n * width, down * height, width - gap, height) for n in range(len(cells))]
            for across, (box, text) in enumerate(
                zip([QRectF(gap, down * height, first, height), *boxes], [name, *cells], strict=True)
            ):
                side = Qt.AlignmentFlag.AlignRight if across else Qt.AlignmentFlag.AlignLeft
                painter.setPen(theme.color("ink" if across else "muted"))
                shown = painter.fontMetrics().elidedText(
                    text, Qt.TextElideMode.ElideRight, round(box.width())
                )
                painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, shown)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.move_pointer(event.position())

    def words_at(self, place: QPointF) -> str:
        row = int(place.y() // self._row_height) - 1
        return self._quantities[row].meaning if 0 <= row < len(self._quantities) else ""

    def numbers(self) -> Columns:
        return [("model", list(MODEL_LABELS)), *((each.key, self._values(each)) for each in self._quantities)]


class GrowthPlot(LinesPlot):
    name = "basis-growth"
    draws_only_results = True

    def present(self, frame: Frame) -> None:
        self.title = tr("Growth with the data")
        self.caption = tr("Each machine is fitted again to parts of the data. Your network is not.")
        if (growth := self.take(frame, GROWTH, Growth)) is None:
            return
        measure, whole = options_in(frame).measure, _tallies(frame)
        quantity, series = _quantity(frame.project.dataset, measure), []
        is_logarithmic = measure in ("training", "prediction")
        for model, last in whole.items():
            tallies = [*(tally for machine, tally in growth.tallies if machine.settings.kind == model), last]
            x, y = np.array([(tally.examples, quantity.of(tally)) for tally in tallies], float).T
            drawn = y > 0 if is_logarithmic else np.isfinite(y)
            (color, symbol), name = _LOOKS[model], tr(MODEL_LABELS[model])
            series += [
                Series("", x[drawn], y[drawn], self.theme.color(color), is_guide=True, width=1.9),
                Series(name, x[drawn], y[drawn], self.theme.color(color), "point", symbol),
            ]
        self.show_series(series, (tr("training examples"), quantity.name), "y" * is_logarithmic)
