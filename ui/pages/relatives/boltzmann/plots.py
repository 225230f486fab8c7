"""The plots of the small Boltzmann machine."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.messages import mark
from playground.topics.relatives.correlation_learning import divergences
from playground.topics.relatives.gibbs import Sampling

from ....base.text import fixed, short, tr
from ....base.theme import Theme
from ....figures.heat_map import HeatMap
from ....figures.lines import LinesPlot, Series
from ....figures.plot import Plot
from ....figures.ranges import Span
from ....runtime.frame import Frame
from ....widgets.legend import Key
from .analyses import SAMPLING, link_in, moment_in, stop_in, update_in
from .wording import state_names, unit_name

_STRENGTH = 0.6
_MOST_WITH_NUMBERS = 5


class _StateBars(Plot):
    """Two bars for each state."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.y_axis.setGrid(255)
        self._areas = [self.add_area(theme.color(token)) for token in ("forward", "peak")]
        for area in self._areas:
            area.setZValue(1)
            area.setPen(self.pen(area.brush().color(), 1))  # Of many states, a bar is thinner than a pixel.
        self._states: list[str] = []
        self._bars: dict[str, Array] = {}
        self._energies: Array | None = None
        self.least_lengths = (2.0, 0.0)
        self.box.sigResized.connect(self._name_states)
        self.ranges_changed.connect(self._name_states)

    def subject(self) -> tuple[object, ...]:
        return *super().subject(), len(self._states)

    def show_bars(self, units: int, bars: dict[str, Array]) -> None:
        """`bars` has two entries, under their English names."""
        self._states, self._bars = state_names(units), bars
        edges, zeros = np.arange(2 ** (units + 1) + 1) * 0.5 - 0.47, np.zeros(2**units)
        for side, (area, heights) in enumerate(zip(self._areas, bars.values(), strict=True)):
            tops = np.column_stack([zeros, heights] if side else [heights, zeros]).ravel()
            self.set_bars(area, edges + np.resize([0.06, 0.0], len(edges)), np.zeros(len(tops)), tops)
        self.name_axes(tr("state, from s₁ to {last}", last=unit_name(units - 1)), tr("probability"))
        self.set_ranges((-0.6, 2**units - 0.4), (0, 1.08 * max(each.max() for each in bars.values())))
        self._name_states()
        pairs = zip(bars, (tr("{name} (left)"), tr("{name} (right)")), ("forward", "peak"), strict=True)
        keys = [
            Key(words.format(name=tr(name)), "point", self.theme.hex(token), "s")
            for name, words, token in pairs
        ]
        self.legend.show_keys(keys)

    def _name_states(self) -> None:
        """If there is no room for all names, the likeliest states get theirs."""
        if not self._states:
            return
        (low, high), _ = self.shown_ranges
        room = self.theme.px(7 * len(self._states[0]) + 5) * (high - low) / max(self.box.width(), 1)
        named: list[int] = []
        for state in np.argsort(-np.maximum(*self._bars.values()), kind="stable").tolist():
            if low <= state <= high and all(abs(state - other) >= room for other in named):
                named.append(state)
        self.x_axis.setTicks([[(state, self._states[state]) for state in sorted(named)]])

    def read_out(self, point: QPointF) -> str:
        state = min(max(round(point.x()), 0), len(self._states) - 1)
        parts = [f"{tr(name)} {short(values[state])}" for name, values in self._bars.items()]
        parts += [] if self._energies is None else [f"E = {short(self._energies[state] + 0.0)}"]
        return f"{self._states[state]}: " + " · ".join(parts)

    def numbers(self) -> Columns:
        energies = [] if self._energies is None else [("energy", self._energies.tolist())]
        return [
            ("state", self._states),
            *((name, each.tolist()) for name, each in self._bars.items()),
            *energies,
        ]


class StatesPlot(_StateBars):
    name = "boltzmann-states"

    def present(self, frame: Frame) -> None:
        self.title = tr("Sampled against exact")
        self.caption = tr("The lower a state’s energy, the more often it should be sampled.")
        if sampling := self.take(frame, SAMPLING.name, Sampling):
            stop, self._energies = stop_in(frame, sampling), sampling.state_energies
            self.subtitle = tr(
                "T = {temperature} · samples: {samples:,}",
                temperature=short(sampling.turn(stop).temperature),
                samples=int(sampling.counts(stop).sum()),
            )
            bars = {mark("sampled"): sampling.shares(stop), mark("exact"): sampling.exact(stop)}
            self.show_bars(sampling.machine.units, bars)


class FitPlot(_StateBars):
    name = "boltzmann-fit"

    def present(self, frame: Frame) -> None:
        work, update = frame.project.memories.boltzmann, update_in(frame)
        self.title = tr("Data against machine")
        self.subtitle = tr("updates: {updates:,}", updates=update.moment.time)
        self.caption = tr("Learning tries to make the two bars of each state equal.")
        self.show_bars(
            work.machine.visible, {mark("data"): work.wanted, mark("machine"): update.probabilities}
        )


class EnergyPlot(LinesPlot):
    name = "boltzmann-energy"

    def present(self, frame: Frame) -> None:
        self.title = tr("Mean energy")
        if not (sampling := self.take(frame, SAMPLING.name, Sampling)):
            return
        is_one = sampling.way == "chain"
        self.caption = (
            tr("The mean is over all sweeps so far.") if is_one else tr("The mean is over the chains.")
        )
        sampled, exact = sampling.energies(stop_in(frame, sampling))
        sweeps = np.arange(1.0, len(sampled) + 1)
        self.show_series(
            [
                Series(tr("sampled"), sweeps, sampled, self.theme.color("forward"), symbol="o"),
                Series(tr("exact"), sweeps, exact, self.theme.color("peak"), "dashed", symbol="s"),
            ],
            (tr("sweep"), tr("energy")),
            "x" if is_one else "",
        )
        last = len(sampling.temperatures)
        across = (-0.1, np.log10(last) + 0.1) if is_one else (0, 1.03 * last)
        self.set_ranges(across, self._default_ranges[1])


class DivergencePlot(LinesPlot):
    name = "boltzmann-divergence"

    def height_range(self, heights: Array) -> Span:
        top = max(float(heights.max(initial=0.0)), 0.01)
        return -0.05 * top, 1.1 * top

    def present(self, frame: Frame) -> None:
        work, shown = frame.project.memories.boltzmann, moment_in(frame) + 1
        updates, values = np.array([each.time for each in work.moments], float), divergences(work)
        self.title, self.subtitle = tr("Mismatch"), fixed(round(values[shown - 1], 3), 3)
        self.caption = tr("At 0, the machine matches the data.")
        series = Series(
            tr("KL divergence"), updates[:shown], values[:shown], self.theme.color("ink"), symbol="o"
        )
        self.show_series([series], (tr("updates"), tr("nats")))
        last = max(updates[-1], 10)
        self.set_ranges((-0.04 * last, 1.04 * last), self.height_range(values))


class _CorrelationMap(HeatMap):
    phase: ClassVar[str]
    words: ClassVar[tuple[str, str]]

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._means = np.zeros((1, 1))
        self._frame = self.add_curve(theme.color("ink"), 2, depth=3)

    def present(self, frame: Frame) -> None:
        self._means = means = getattr(update_in(frame).correlations, self.phase)
        self.title, self.caption = map(tr, self.words)
        texts = [f"{mean:.2f}" for mean in means.ravel()] if len(means) <= _MOST_WITH_NUMBERS else []
        self.show_cells(means, _STRENGTH, texts)
        names = [str(unit + 1) for unit in range(len(means))]
        self.name_cells(names, names)
        self.name_axes(tr("unit j"), tr("unit i"))
        row, column = link_in(frame)
        corners = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) * 0.47
        self.set_line(self._frame, corners + np.array([[column], [row]]))
        self.legend.show_keys([Key("1", "rising", low_text="0", strength=_STRENGTH)])

    def read_out(self, point: QPointF) -> str:
        cell = self.cell_at(point)
        return f"⟨{' '.join(map(unit_name, sorted(set(cell))))}⟩ = {short(self._means[cell], 4)}"

    def numbers(self) -> Columns:
        rows, columns = np.indices(self._means.shape).reshape(2, -1) + 1
        return [("i", rows.tolist()), ("j", columns.tolist()), ("correlation", self._means.ravel().tolist())]


class ClampedMap(_CorrelationMap):
    name, phase = "boltzmann-clamped", "clamped"
    words = mark("Clamped (+)"), mark("How often both are on, held at the data.")


class FreeMap(_CorrelationMap):
    name, phase = "boltzmann-free", "free"
    words = mark("Free (−)"), mark("How often both are on, running freely.")
