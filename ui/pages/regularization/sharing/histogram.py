"""The histogram of the weights, under the mixture that they are drawn toward."""

import numpy as np
from PySide6.QtCore import QPointF

from playground.files.spreadsheet import Columns
from playground.network.weight_mixture import MAX_COMPONENTS
from playground.topics.regularization.weight_clusters import Clusters

from ....base.text import short, tr
from ....base.theme import Theme
from ....figures.plot import Plot
from ....runtime.frame import Frame
from ....widgets.colors import component_color
from ....widgets.legend import Key

_BAR_OPACITY = 0.5


def component_keys(theme: Theme, count: int) -> list[Key]:
    keys = [Key(str(number + 1), "band", component_color(theme, number).name()) for number in range(count)]
    return [Key(tr("component"), "text"), *keys]


class MixturePlot(Plot):
    name = "weight-mixture"
    draws_only_results = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.y_axis.setGrid(255)
        self.y_axis.whole_numbers = True
        numbers = range(MAX_COMPONENTS)
        self._bars = [self.add_area(component_color(theme, number, _BAR_OPACITY)) for number in numbers]
        self._plain_bars = self.add_area(theme.color("faint"))
        self._curves = [self.add_curve(component_color(theme, number), 1.8, depth=2) for number in numbers]
        self._numbers = [self.add_text(str(number + 1), anchor=(-0.2, 0.8)) for number in numbers]
        self._mixture = self.add_curve(theme.color("ink"), 1.2, "dashed", depth=3)

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("Weights"), ""
        self.caption = tr("Soft sharing is off. Switch it on to lay a mixture over these weights.")
        if frame.project.network.architecture.components:
            self.caption = tr(
                "Weights gather under the components, which follow them. Tall peaks are cut off."
            )
        if (found := self.take(frame, "clusters", Clusters)) is None:
            return
        self._found, components, edges = found, found.components, found.edges
        if found.is_one_heap:
            self.caption = tr("All weights have one value. Rewind, and train a little before sharing them.")
        tops = found.counts.cumsum(axis=0).astype(float)
        has_biases = frame.project.experiment.regularization.biases
        words = tr("{count:,}, with the biases") if has_biases else tr("{count:,}, without the biases")
        self.subtitle = words.format(count=int(found.counts.sum()))
        self.name_axes(tr("weight"), tr("weights per bin"))
        top = 1.25 * tops.max()
        self.set_ranges((edges[0], edges[-1]), (0.0, top))
        for item in (*self._bars, *self._curves, *self._numbers, self._mixture):
            item.setVisible(False)
        self._plain_bars.setVisible(components is None)
        # A bar leaves a gap on its right; this puts it in the middle of its bin.
        lefts = edges + 0.06 * (edges[1] - edges[0])
        if components is None:
            self.set_bars(self._plain_bars, lefts, 0 * tops[0], tops[0])
            self.legend.show_keys([Key(tr("weights"), "band", self.theme.hex("faint"))])
            return
        # Qt is slow to dash a line that runs far beyond the plot.
        for number, heights in enumerate(components.heights.clip(max=1.1 * top)):
            self.set_bars(self._bars[number], lefts, tops[number] - found.counts[number], tops[number])
            self._bars[number].setVisible(True)
            shown = np.where(heights > 0.002 * min(top, heights.max()), heights, np.nan)
            self.set_line(self._curves[number], np.array([components.places, shown]))
            self._numbers[number].setVisible(bool(components.members[number]))
            self._numbers[number].setPos(
                components.means[number], min(heights.max(), (0.86 - 0.14 * (number % 2)) * top)
            )
        total = components.heights.sum(axis=0).clip(max=1.1 * top)
        self.set_line(self._mixture, np.array([components.places, total]))
        keys = component_keys(self.theme, len(components.means))
        self.legend.show_keys([*keys, Key(tr("mixture"), "dashed", self.theme.hex("ink"))])

    def read_out(self, point: QPointF) -> str:
        edges, components = self._found.edges, self._found.components
        place = int(np.clip(np.searchsorted(edges, point.x()) - 1, 0, len(edges) - 2))
        counts = self._found.counts[:, place]
        text = tr(
            "Weights from {low} to {high}: {count:,}",
            low=short(edges[place]),
            high=short(edges[place + 1]),
            count=int(counts.sum()),
        )
        parts = [
            tr("{count:,} in component {number}", count=int(count), number=number + 1)
            for number, count in enumerate(counts)
            if components and count
        ]
        return " · ".join([text, *parts])

    def numbers(self) -> Columns:
        """The bars at the middles of their bins, then each component's curve."""
        edges, components = self._found.edges, self._found.components
        series = [("histogram", (edges[:-1] + edges[1:]) / 2, 1.0 * self._found.counts.sum(axis=0))]
        if components:
            series += [
                (f"component {number + 1}", components.places, heights)
                for number, heights in enumerate(components.heights)
            ]
        return [
            ("series", [name for name, places, _ in series for _ in places]),
            ("weight", np.concatenate([places for _, places, _ in series])),
            ("weights per bin", np.concatenate([heights for _, _, heights in series])),
        ]
