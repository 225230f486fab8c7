"""A maxout unit whose pieces are set by hand, beside one of the network's own."""

from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from playground.arrays import Array
from playground.messages import mark
from playground.network.activations import MAXOUT
from playground.topics import examples
from playground.topics.activations.curves import Envelope, maxout_of_lines, round_steps, tangents_of_parabola

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures import names
from ...figures.lines import LineKind, Series
from ...panels.cards import Card
from ...panels.example_bar import ExampleBar
from ...panels.pages import Page
from ...runtime.examples import Example, Examples, Gap
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.choices import Choice
from ...widgets.controls import Slider, button, label, labeled, row, splitter
from ...widgets.legend import Key
from . import wording
from .analyses import OF_THE_UNIT, UNIT, candidate, layer_of, shown_unit
from .controls import MAXOUT_REACH, TitledPanel, UseButton, look, piece_count_slider
from .functions_page import CurvesPlot
from .options import MOST_BIAS, MOST_WEIGHT, ActivationsOptions

_PIECE_COLORS = (1, 0, 2, 3, 4, 5, 9, 8)
_SHAPES = {
    mark("ReLU"): ((0.0, 0.0), (1.0, 0.0)),
    mark("absolute"): ((-1.0, 0.0), (1.0, 0.0)),
    mark("parabola"): tangents_of_parabola(6, MAXOUT_REACH),
}


def _piece(options: ActivationsOptions) -> int:
    return min(options.piece, len(options.pieces) - 1)


def _piece_series(theme: Theme, number: int, x: Array, y: Array, kind: LineKind = "line") -> Series:
    color = theme.class_color(_PIECE_COLORS[number])
    return Series(tr("piece {n}", n=number + 1), x, y, color, kind)


class _EnvelopePlot(CurvesPlot):
    def show_envelope(self, found: Envelope, across: str, marked: int | None = None) -> None:
        series = [
            _piece_series(self.theme, n, found.inputs, piece, "dashed" if n == marked else "dotted")
            for n, piece in enumerate(found.pieces)
        ]
        series.append(Series(tr("maximum"), found.inputs, found.values, self.theme.color("ink")))
        keys = [Key(each.name, each.kind, each.color.name()) for each in (series[-1], *series[:-1])]
        self.show_series(series, (across, tr("net input of a piece")), keys=keys)

    def set_ranges(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        """The plot ends a little below the maximum, which would look flat if all losing pieces fitted."""
        values = self.series[-1].y
        depth = 0.6 * float(np.ptp(values))
        super().set_ranges(x, (max(y[0], values.min() - depth) if depth > 1e-9 else y[0], y[1]))


class PiecesPlot(_EnvelopePlot):
    name = "maxout"
    piece_clicked = Signal(int)

    def present(self, frame: Frame) -> None:
        options = frame.options[ActivationsOptions]
        self.title, self.subtitle = tr("Set by hand"), "max (w x + b)"
        self.caption = tr("The largest of straight lines is always convex.")
        if self.is_new(options.pieces, _piece(options)):
            envelope, _ = maxout_of_lines(options.pieces, round_steps(MAXOUT_REACH))
            self.show_envelope(envelope, tr("input x"), _piece(options))

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        if found := self.point_at(point):
            distances = [abs(piece.y[found[1]] - point.y()) for piece in self.series[:-1]]
            self.piece_clicked.emit(int(np.argmin(distances)))


class PieceSlopesPlot(CurvesPlot):
    name = "maxout-slope"

    def present(self, frame: Frame) -> None:
        pieces = frame.options[ActivationsOptions].pieces
        self.title, self.caption = tr("Its slope"), tr("The error goes back through the winning piece alone.")
        if self.is_new(pieces):
            found, slopes = maxout_of_lines(pieces, round_steps(MAXOUT_REACH))
            series = [
                _piece_series(self.theme, n, found.inputs[wins], slopes[wins])
                for n in range(len(pieces))
                if (wins := found.winners == n).any()
            ]
            self.show_series(series, (tr("input x"), tr("slope")))


class LearnedUnitPlot(_EnvelopePlot):
    name = "maxout-unit"

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("In the network"), ""
        self.caption = tr("Training moves the pieces: the unit learns its own shape.")
        dataset = frame.project.dataset
        if layer_of(frame) is None:
            self.message = tr(wording.NO_LAYER)
        elif dataset.image:
            self.message = tr("An image has too many inputs for a curve or a map.")
        elif shown_unit(frame) is None:
            self.message = tr("Use maxout in the layer, with the button at the left, to watch a unit learn.")
        elif found := self.take(frame, UNIT, Envelope):
            layer, unit, along = frame.results[UNIT].request.arguments
            self.subtitle = names.unit_name(frame.project, (layer, unit))
            if len(dataset.input_names) > 1:
                self.caption = tr("The other inputs are held at their means.")
            self.show_envelope(found, dataset.input_names[along])


def _load_example(state: State) -> None:
    state.replace_problem(lambda project: examples.maxout_parabola().with_runs_of(project))


def _gap(frame: Frame) -> Gap | None:
    if shown_unit(frame):
        return None
    if frame.project.dataset.image:
        reason = mark("An image has too many inputs for a curve or a map.")
        return Gap(_EXAMPLE, reason, mark("Load the demo"), _load_example)
    if layer_of(frame) is None:  # The button that adds one stands beside the tabs.
        return Gap(_EXAMPLE, wording.NO_LAYER)
    return Gap(_EXAMPLE, mark("This layer does not use maxout. The button at the left changes that."))


_EXAMPLE = Example(examples.maxout_parabola, (OF_THE_UNIT,))
_EXAMPLES = Examples(UNIT, _gap)


class MaxoutPage(Page):
    analyses = (OF_THE_UNIT, _EXAMPLES.analysis)
    named_figures: ClassVar = {PiecesPlot: (), PieceSlopesPlot: (), LearnedUnitPlot: (UNIT,)}

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.shapes = {
            name: button(tr(name), partial(look, state, pieces=pieces), "chip")
            for name, pieces in _SHAPES.items()
        }
        self.count, self.use = piece_count_slider(state, tr("Pieces")), UseButton(state, "primary")
        self.choices = {
            "piece": Choice(tr("Piece to move")),
            "unit": Choice(tr("Unit to show"), look="slim"),
            "along": Choice(tr("Input to vary"), look="slim"),
        }
        for field, choice in self.choices.items():
            choice.chosen.connect(lambda value, f=field: look(state, **{f: value}))
        self.sliders = [
            Slider(name, (n / 10 for n in range(-10 * most, 10 * most + 1)), partial(short, significant=4))
            for name, most in ((tr("Weight w"), MOST_WEIGHT), (tr("Bias b"), MOST_BIAS))
        ]
        for place, slider in enumerate(self.sliders):
            slider.moved.connect(partial(self._move, place))
        side = TitledPanel(theme, state)
        side.fill(
            tr("Maxout unit"),
            row(*self.shapes.values(), spacing=theme.px(4)),
            self.count,
            labeled(tr("Piece to move"), self.choices["piece"]),
            *self.sliders,
            self.use,
            label(tr("The layer takes the number of pieces, and learns their weights."), "small", wrap=True),
        )
        plot = PiecesPlot(theme)
        plot.piece_clicked.connect(lambda piece: look(state, piece=piece))
        self.cards = [Card(plot), Card(PieceSlopesPlot(theme)), Card(LearnedUnitPlot(theme))]
        by_hand, slopes, learned = self.cards
        for field in ("unit", "along"):
            self.choices[field].setFixedWidth(theme.px(160))
            learned.tools.addWidget(self.choices[field])
        learned.tools.addStretch()
        self.example = ExampleBar(theme, state, _EXAMPLES)
        learned.rows.addWidget(self.example)
        stacked = splitter(theme, "activations-pieces", Qt.Orientation.Vertical, {by_hand: 60, slopes: 40})
        cards = splitter(theme, "activations-maxout", Qt.Orientation.Horizontal, {stacked: 52, learned: 48})
        self.setLayout(row(side, cards, spacing=theme.px(10)))

    def _move(self, place: int, value: float, _: object) -> None:
        options = self._state.options[ActivationsOptions]
        pieces = [list(piece) for piece in options.pieces]
        pieces[_piece(options)][place] = value
        look(self._state, pieces=tuple(map(tuple, pieces)))

    def present(self, frame: Frame) -> None:
        options, project, shown = frame.options[ActivationsOptions], frame.project, shown_unit(frame)
        self.use.offer(frame, candidate(options, MAXOUT))
        self.choices["piece"].offer({n: tr("piece {n}", n=n + 1) for n in range(len(options.pieces))})
        values = {"piece": _piece(options)}
        if shown:
            layer, values["unit"], values["along"] = shown
            units = range(project.network.architecture.width(layer))
            self.choices["unit"].offer({n: tr("unit {n}", n=n + 1) for n in units})
            inputs = enumerate(project.dataset.input_names)
            self.choices["along"].offer({n: tr("along {name}", name=name) for n, name in inputs})
        for field, choice in self.choices.items():
            choice.setVisible(field in values and choice.count() > 1)
        if self._state.is_current:
            self.count.show_value(len(options.pieces))
            for field, number in values.items():
                self.choices[field].show_value(number)
            for slider, value in zip(self.sliders, options.pieces[_piece(options)], strict=True):
                slider.show_value(value)
        by_hand, slopes, learned = self.cards
        by_hand.present(frame)
        slopes.present(frame)
        learned.present(self.example.follow(frame))
