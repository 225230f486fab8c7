"""The figures of the restricted Boltzmann machine."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QSize

from playground.arrays import Array
from playground.data.dataset import PARTS
from playground.data.examples import subscript
from playground.messages import mark
from playground.topics.relatives.bits import Bits
from playground.topics.relatives.restricted_pictures import TRIPS, repair
from playground.topics.relatives.restricted_training import Subject

from ....base.text import percent, short, tr
from ....figures.lines import LinesPlot, Series, span_of
from ....runtime.frame import Frame
from ..machine_options import place_among
from .analyses import SAMPLES, SUBJECT, Samples, moment_in, own, walk_in, work_in
from .tiles import Tile, Tiles, grid_for, shape_of


def _visible_tile(bits: Bits, name: str, values: Array | None, scale: float | None = None) -> Tile:
    return Tile(name, values, shape_of(len(bits.names), bits.image), bits.names, scale)


def _hidden_name(unit: int) -> str:
    return f"h{subscript(unit + 1)}"


def _training_words(epoch: int) -> str:
    return tr("epoch {epoch:,}", epoch=epoch) if epoch else tr("not trained yet")


class FiltersPlot(Tiles):
    name = "restricted-filters"

    def present(self, frame: Frame) -> None:
        self.title = tr("Filters")
        self.caption = tr(
            "Each picture shows one hidden unit’s weights. Blue inputs switch it on, orange ones off."
        )
        if subject := self.take(frame, SUBJECT.name, Subject):
            work = work_in(frame, subject)
            moment = work.moments[moment_in(frame, subject)]
            self.subtitle = _training_words(moment.time)
            # A few large weights must not make all the others pale.
            scale = max(float(np.quantile(np.abs(work.machine.weights), 0.99)), 0.2)
            rows = enumerate(moment.machine.weights)
            self.show_tiles([_visible_tile(subject.bits, _hidden_name(j), row, scale) for j, row in rows])


class _MeasurePlot(LinesPlot):
    measure: ClassVar[str]
    # Its title, its caption and the name of its vertical axis.
    words: ClassVar[tuple[str, str, str]]

    def present(self, frame: Frame) -> None:
        self.title, self.caption, height = map(tr, self.words)
        self.subtitle = ""
        if not (subject := self.take(frame, SUBJECT.name, Subject)):
            return
        moments, shown = work_in(frame, subject).moments, moment_in(frame, subject) + 1
        values = np.array([getattr(each, self.measure) for each in moments])
        if not values.size:
            self.message = tr(
                "Both layers have too many states to list. With 12 hidden units or fewer, this is exact."
            )
            return
        epochs = np.array([each.time for each in moments], float)
        looks = zip(PARTS.values(), values.T, ("ink", "validation"), (False, True), strict=False)
        series = [
            Series(
                tr(part),
                epochs[:shown],
                each[:shown],
                self.theme.color(token),
                "dashed" if is_held_out else "line",
                "o",
            )
            for part, each, token, is_held_out in looks
        ]
        self.subtitle = f"{series[-1].name} {short(series[-1].y[-1], 4)}"
        self.show_series(series, (tr("epoch"), height))
        last = max(epochs[-1], 10)
        self.set_ranges((-0.03 * last, 1.03 * last), span_of(values, 0.1))


class ErrorPlot(_MeasurePlot):
    name, measure = "restricted-error", "errors"
    words = (
        mark("Reconstruction error"),
        mark("How far an example is from itself after going up and down again."),
        mark("mean square"),
    )


class LikelihoodPlot(_MeasurePlot):
    name, measure = "restricted-likelihood", "likelihoods"
    words = (
        mark("Exact log likelihood"),
        mark("The higher it is, the more probable the machine finds an example."),
        mark("nats"),
    )


class StepPlot(Tiles):
    name = "restricted-step"

    def present(self, frame: Frame) -> None:
        self.title = tr("One step of contrastive divergence")
        self.caption = tr(
            "The upper row goes up, down and up again. The lower row gives one filter’s change."
        )
        self.hint = tr("The upper row goes up, down and up again. Click a unit to see its arithmetic.")
        if not (subject := self.take(frame, SUBJECT.name, Subject)):
            return
        step, stop, _, j, i = walk_in(frame, subject)
        self.subtitle = _training_words(work_in(frame, subject).moments[-1].time)
        names = [_hidden_name(unit) for unit in range(step.machine.hidden)]
        hidden = partial(Tile, shape=grid_for(len(names)), units=names, marked=j, layer="hidden_unit")

        def visible(name: str, values: Array, scale: float | None = None) -> Tile:
            return replace(_visible_tile(subject.bits, name, values, scale), marked=i, layer="visible_unit")

        weights, unit = step.machine.weights[j], names[j]
        # Each picture, after the stop at which it appears.
        tiles = [
            (0, visible(tr("example v"), step.data)),
            (1, hidden("p(h | v)", step.up.chances)),
            (1, hidden(tr("drawn h"), step.up.states)),
            (2, visible("p(v′ | h)", step.down.chances)),
            (2, visible(tr("fantasy v′"), step.down.states)),
            (3, hidden("p(h | v′)", step.chances_again)),
            (0, visible(tr("filter of {unit}", unit=unit), weights, float(np.abs(weights).max()) or 1.0)),
            (1, visible(f"v × p({unit} | v)", step.clamped[j])),
            (3, visible(f"v′ × p({unit} | v′)", step.free[j])),
            (4, visible(tr("change Δw"), step.change[j], float(np.abs(step.change[j]).max()) or 1.0)),
        ]
        self.show_tiles([tile if due <= stop else replace(tile, values=None) for due, tile in tiles], 6)

    def paper_size(self) -> QSize:
        return QSize(760, 300)


class RepairPlot(Tiles):
    name = "restricted-reconstruction"

    def present(self, frame: Frame) -> None:
        self.title = tr("Reconstruction")
        if not (subject := self.take(frame, SUBJECT.name, Subject)):
            return
        options, bits = own(frame.options), subject.bits
        found = repair(work_in(frame, subject).machine, bits, options.spoiled, options.seed)
        self.subtitle = tr(
            "wrong units: {before} → {after}",
            before=percent(found.wrong_before),
            after=percent(found.wrong_after),
        )
        self.caption = tr("The machine is given only the spoiled example, and goes up and down once.")
        rows = {
            tr("original"): found.originals,
            tr("spoiled"): found.spoiled,
            tr("rebuilt"): found.reconstructed,
        }
        tiles = [
            _visible_tile(bits, f"{name} {number}", each)
            for name, pictures in rows.items()
            for number, each in enumerate(pictures, 1)
        ]
        self.show_tiles(tiles, len(found.originals))

    def paper_size(self) -> QSize:
        return QSize(800, 320)


class SamplesPlot(Tiles):
    name = "restricted-samples"

    def present(self, frame: Frame) -> None:
        self.title = tr("The machine’s samples")
        self.caption = tr("Each chain starts from noise. Gray is the probability of a 1.")
        if found := self.take(frame, SAMPLES.name, Samples):
            place = place_among(own(frame.options).trip, len(TRIPS))
            self.subtitle = tr("round trips: {trips:,}", trips=TRIPS[place])
            chains = enumerate(found.pictures[place], 1)
            tiles = [_visible_tile(found.bits, tr("chain {number}", number=n), each) for n, each in chains]
            self.show_tiles(tiles, has_labels=False)
