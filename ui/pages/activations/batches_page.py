"""Batch normalization: the statistics of single batches beside the running ones, and what each answers."""

from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.messages import mark
from playground.network import editing
from playground.topics import examples
from playground.topics.activations.batch_statistics import BatchStatistics, batch_statistics

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures import names
from ...figures.lines import LinesPlot, Series, span_of
from ...panels.cards import Card
from ...panels.example_bar import ExampleBar
from ...panels.pages import Page
from ...runtime.analysis import Analysis
from ...runtime.examples import Example, Examples, Gap
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import Choice
from ...widgets.controls import splitter
from . import wording
from .analyses import layer_of
from .controls import look
from .options import ActivationsOptions

_NOT_NORMALIZED = mark("This layer does not use batch normalization.")


def _shown(frame: Frame) -> tuple[int, int, int] | None:
    """Layer, unit and output, if the layer is batch-normalized."""
    network, layer, unit = frame.project.network, layer_of(frame), frame.options[ActivationsOptions].unit
    if layer not in network.batch_norms:
        return None
    return layer, unit if unit < network.architecture.width(layer) else 0, frame.output


_STATISTICS = Analysis(
    "batch_statistics", batch_statistics, _shown, lambda frame: frame.project.experiment.training
)


def _dots(name: str, points: Array, color: QColor, symbol: str = "o") -> Series:
    return Series(name, points[0], points[1], color, "point", symbol)


class _BatchesPlot(LinesPlot):
    draws_only_results = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.x_axis.setGrid(255)

    def found_in(self, frame: Frame) -> BatchStatistics | None:
        self.subtitle = ""
        if _shown(frame) is None:
            self.message = tr(wording.NO_LAYER if layer_of(frame) is None else _NOT_NORMALIZED)
            return None
        return self.take(frame, _STATISTICS.name, BatchStatistics)


class StatisticsPlot(_BatchesPlot):
    name = "batch-statistics"

    def present(self, frame: Frame) -> None:
        self.title = tr("Statistics")
        self.caption = tr("Each batch has a mean and a spread of its own. The running ones follow them.")
        if (found := self.found_in(frame)) is None:
            return
        project, color = frame.project, self.theme.color
        unit = names.unit_name(project, (found.layer, found.unit))
        if project.network.architecture.shapes[found.layer]:
            unit = tr("map {n}", n=found.unit + 1)
        self.subtitle = tr("the net input of {unit}", unit=unit)
        series = [
            _dots(tr("a batch of {count:,}", count=found.size), found.of_batches, color("positive", 0.75)),
            _dots(tr("the training examples together"), found.of_all[:, None], color("ink"), "s"),
            _dots(tr("running statistics"), found.running[:, None], color("negative"), "d"),
        ]
        self.show_series(series, (tr("mean"), tr("standard deviation")))
        for (_, dots), size in zip(self._items, (8, 16, 16), strict=True):
            dots.setSize(self.theme.px(size))

    def set_ranges(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        """The spread sets the scale of both axes, so that statistics which nearly agree also look so."""
        top = 1.1 * y[1]
        middle, reach = (x[0] + x[1]) / 2, max(0.55 * (x[1] - x[0]), top / 2)
        super().set_ranges((middle - reach, middle + reach), (0, top))


class AnswersPlot(_BatchesPlot):
    name = "batch-outputs"

    def present(self, frame: Frame) -> None:
        self.title = tr("Outputs")
        self.caption = tr("In training, an example’s output depends on the other examples in its batch.")
        if (found := self.found_in(frame)) is None:
            return
        self.subtitle = tr(
            "error {training} in batches, {predicting} in predictions",
            training=short(found.error_in_batches),
            predicting=short(found.error_predicting),
        )
        ends, color = np.array(span_of(found.outputs, 0.02)), self.theme.color
        series = [
            _dots(tr("one example in one batch"), found.outputs, color("positive", 0.75)),
            Series(tr("both agree"), ends, ends, color("ink"), "dashed", is_guide=True),
        ]
        self.show_series(series, (tr("prediction, with the running statistics"), tr("output in a batch")))
        self._found = found

    def numbers(self) -> Columns:
        predicted, in_batch = self._found.outputs
        return [("prediction", predicted), ("output in a batch", in_batch), ("gap", self._found.gaps)]


def _normalize(layer: int, state: State) -> None:
    state.edit_network(lambda old: editing.change_layer(old, layer, norm="batch"))


def _gap(frame: Frame) -> Gap | None:
    if _shown(frame):
        return None
    if (layer := layer_of(frame)) is None:  # The button that adds one stands beside the tabs.
        return Gap(_EXAMPLE, wording.NO_LAYER)
    return Gap(_EXAMPLE, _NOT_NORMALIZED, mark("Use batch normalization"), partial(_normalize, layer))


_EXAMPLE = Example(examples.batch_normalized, (_STATISTICS,))
_EXAMPLES = Examples(_STATISTICS.name, _gap)


class BatchesPage(Page):
    analyses = (_STATISTICS, _EXAMPLES.analysis)
    named_figures: ClassVar = dict.fromkeys((StatisticsPlot, AnswersPlot), (_STATISTICS.name,))

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.cards = [Card(kind(theme)) for kind in self.named_figures]
        self.unit = Choice(tr("Unit to show"), look="slim").fitted()
        self.unit.chosen.connect(lambda unit: look(state, unit=unit))
        self.cards[0].header.insertWidget(2, self.unit)
        self.example = ExampleBar(theme, state, _EXAMPLES)
        cards = splitter(
            theme, "activations-batches", Qt.Orientation.Horizontal, dict.fromkeys(self.cards, 50)
        )
        self.setLayout(self.example.above(cards))

    def present(self, frame: Frame) -> None:
        if shown := _shown(frame):
            architecture, (layer, unit, _) = frame.project.network.architecture, shown
            words = tr("map {n}") if architecture.shapes[layer] else tr("unit {n}")
            self.unit.offer({n: words.format(n=n + 1) for n in range(architecture.width(layer))})
            if self._state.is_current:
                self.unit.show_value(unit)
        self.unit.setVisible(shown is not None)
        super().present(self.example.follow(frame))
