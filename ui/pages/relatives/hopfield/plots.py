"""The Hopfield network's weights, its energy during a recall, and its recall against the load."""

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QMouseEvent

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.topics.relatives.capacity import CRITICAL_LOAD, LOADS, NOISE, TRIALS, Capacity

from ....base.text import fixed, percent, short, tr
from ....base.theme import Theme
from ....figures.heat_map import HeatMap
from ....figures.lines import LinesPlot, Series, span_of
from ....figures.ranges import Span
from ....runtime.frame import Frame
from ....widgets.key_pointer import Places
from ....widgets.legend import Key
from .analyses import CAPACITY, link_in, own, recall_in, stop_in
from .pictures import MOST_WRITTEN_UNITS, around


class WeightsPlot(HeatMap):
    name = "hopfield-weights"
    proportions = "framed"
    # The two units of a clicked weight.
    chosen = Signal(object)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._marked = self.add_curve(theme.color("ink"), 2.2, depth=3)
        self.add_key_pointer()

    def present(self, frame: Frame) -> None:
        recall, stop, is_stored = recall_in(frame), stop_in(frame), own(frame.options).topic == "store"
        self._weights = weights = recall.network.weights
        size, largest = len(weights), float(np.abs(weights).max()) or 1.0
        self.title, self.caption = tr("Weights"), tr("Blue links units that tend to agree.")
        self.hint = tr("Click a weight to see its sum.") if is_stored else ""
        texts = [*map(short, weights.ravel())] if size <= MOST_WRITTEN_UNITS else []
        strength = 0.5 if texts else 1.0
        self.show_cells(weights / largest, strength, texts)
        names = [str(unit + 1) for unit in range(size)]
        self.name_cells(names, names)
        self.name_axes(tr("from unit j"), tr("to unit i"))
        self.legend.show_keys([Key(short(largest), "scale", low_text=short(-largest), strength=strength)])
        outline = around(*link_in(frame)) if is_stored else None
        if not is_stored and 0 < stop < recall.end:
            outline = around(recall.visits[stop - 1].unit, 0)
            outline[0, 1:3] = size - 0.5  # The whole row of the unit that is updated.
        self.set_line(self._marked, outline)

    def key_places(self) -> Places:
        units, area = range(len(self._weights)), self.zoom_area
        xs, ys = ([self.pixel_of(unit, unit).toTuple()[axis] for unit in units] for axis in (0, 1))
        return [[QPointF(x, y) for y in ys if area.contains(x, y)] for x in xs]

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        if self.hint:  # During a recall the arithmetic is that of its step.
            self.chosen.emit(self.cell_at(point))

    def read_out(self, point: QPointF) -> str:
        to, source = self.cell_at(point)
        weight = short(self._weights[to, source])
        return tr("Between units {one} and {other}: {weight}", one=to + 1, other=source + 1, weight=weight)

    def numbers(self) -> Columns:
        columns = enumerate(self._weights.T.tolist(), 1)
        return [("to", [*range(1, len(self._weights) + 1)]), *((f"from {j}", each) for j, each in columns)]


class EnergyPlot(LinesPlot):
    name = "hopfield-energy"

    def present(self, frame: Frame) -> None:
        recall, color = recall_in(frame), self.theme.color
        visits = len(recall.visits)
        done = min(stop_in(frame), visits)
        self.title, self.subtitle = tr("Energy"), f"E = {short(recall.energies[done], 5)}"
        self.caption = tr("It is drawn up to the present step.")
        level = recall.network.energy(recall.network.patterns[recall.chosen])
        # The ranges are those of the whole recall, so that they hold still while it plays.
        self._heights = span_of(np.append(recall.energies, level), 0.08)
        pattern = tr("pattern {number}", number=recall.chosen + 1)
        series = [
            Series(
                tr("state"), np.arange(done + 1.0), recall.energies[: done + 1], color("forward"), symbol="o"
            ),
            Series(
                pattern, np.array([0.0, visits]), np.full(2, level), color("muted"), "dashed", is_guide=True
            ),
        ]
        self.show_series(series, (tr("units updated"), tr("energy")))
        self.set_ranges((-0.03 * visits, 1.03 * visits), self._heights)

    def height_range(self, heights: Array) -> Span:
        return self._heights


class CapacityPlot(LinesPlot):
    name = "hopfield-capacity"
    draws_only_results = True

    def present(self, frame: Frame) -> None:
        self.title, color = tr("Recall against load"), self.theme.color
        self.caption = tr("An overlap of 1 is a perfect recall, and 0 is no better than chance.")
        if (found := self.take(frame, CAPACITY.name, Capacity)) is None:
            return
        self._found = found
        self.subtitle = tr(
            "{units} units, random patterns, {trials} recalls at each load",
            units=found.units,
            trials=TRIALS,
        )
        across, critical = np.array([0, LOADS[-1]]), np.full(2, CRITICAL_LOAD)
        start = tr("start, with {share} flipped", share=percent(NOISE, 0))
        limit = tr("{load}, the limit of a very large network", load=CRITICAL_LOAD)
        series = [
            Series(tr("mean"), found.loads, found.means, color("positive"), width=2.6),
            Series(
                tr("one recall"),
                found.loads.repeat(TRIALS),
                found.overlaps.ravel(),
                color("muted", 0.7),
                "point",
                "o",
            ),
            Series(start, across, np.full(2, 1 - 2 * NOISE), color("muted"), "dotted", is_guide=True),
            Series(limit, critical, np.array([-1.0, 2.0]), color("validation"), "dashed", is_guide=True),
        ]
        self.show_series(series, (tr("load: patterns per unit"), tr("final overlap with the pattern")))
        self.set_ranges((0, LOADS[-1] + 0.01), (min(float(found.overlaps.min()), 0) - 0.03, 1.05))

    def read_out(self, point: QPointF) -> str:
        found = self._found
        place = int(np.abs(found.loads - point.x()).argmin())
        return tr(
            "{count} patterns, load {load}: mean overlap {mean}, from {least} to {most}",
            count=found.counts[place],
            load=short(found.loads[place]),
            mean=fixed(found.means[place], 2),
            least=fixed(found.overlaps[place].min(), 2),
            most=fixed(found.overlaps[place].max(), 2),
        )

    def numbers(self) -> Columns:
        found = self._found
        return [
            ("patterns", found.counts.tolist()),
            ("load", found.loads.tolist()),
            ("mean overlap", found.means.tolist()),
            *((f"recall {number}", each) for number, each in enumerate(found.overlaps.T.tolist(), 1)),
        ]
