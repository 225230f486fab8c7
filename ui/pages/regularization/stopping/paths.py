"""The path of training beside the path of the penalized minima (PRML figure 5.13)."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize

from playground.arrays import Array
from playground.topics.regularization.early_stopping import Comparison
from playground.topics.regularization.early_stopping_theory import Paths

from ....base.text import percent, short, tr
from ....base.theme import Theme
from ....figures import names
from ....figures.heights import point_words
from ....figures.lines import LinesPlot, Series
from ....runtime.frame import Frame
from ....widgets.legend import Key
from .analyses import findings_in
from .curves import DECAY_LOOK, STOPPING_LOOK, why_missing

_MARGIN = 1.4
_ANCHORS = [(x, y) for x in (0.5, 0.25, 0.75, 0.0, 1.0) for y in (1.0, 0.0)] + [(0.0, 0.5), (1.0, 0.5)]
# A line further off, for two paths that end in one place.
_ANCHORS += [(x, y) for x in (0.5, 0.75, 0.25) for y in (-0.65, 1.65)]


def _evenly_along(points: Array, count: int = 60) -> Array:
    lengths = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
    return np.column_stack(
        [np.interp(np.linspace(0, lengths[-1], count), lengths, each) for each in points.T]
    )


class PathsPlot(LinesPlot):
    name = "stopping-paths"
    draws_only_results = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.y_axis.setGrid(False)
        self._contours = self.add_curve(theme.color("faint"), 1, depth=-5)
        self.end_labels = [self.add_text("") for _ in range(4)]
        self._found: tuple[Comparison, Paths] | None = None
        self.box.sigResized.connect(self._keep_one_scale)

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle, self.caption = tr("Paths"), "", ""
        findings = findings_in(frame)
        if findings is None or not isinstance(paths := findings.paths, Paths):
            self._found, self.message = None, why_missing(frame, findings and findings.paths)
            return
        comparison, theme = findings.comparison, self.theme
        self._found, self.message = (comparison, paths), ""
        project = comparison.stopped.project
        if paths.variance_held is None:
            self.subtitle, self.caption = (
                tr("exact: there are two weights"),
                tr("Marks show the best epoch and the best λ."),
            )
            first, second = (names.link_name(project, project.network.layout.first_link(n)) for n in (0, 1))
        else:
            self.subtitle = tr("projected from {count:,} weights", count=project.weights.size)
            self.caption = tr(
                "This plane holds {share} of their variance.", share=percent(paths.variance_held, 0)
            )
            first, second = (tr("direction {number}", number=number) for number in (1, 2))
        stop = [record.epoch for record in comparison.records].index(project.epoch)
        best = [minimum.decay for minimum in reversed(comparison.minima)].index(comparison.best_decay)
        series, keys = [], []
        for name, points, marked, (token, symbol) in (
            (tr("training"), paths.run, stop, STOPPING_LOOK),
            (tr("minima"), paths.minima, best, DECAY_LOOK),
        ):
            color = theme.color(token)
            series.append(Series(name, points[:, 0], points[:, 1], color))
            series.append(Series("", points[[marked], 0], points[[marked], 1], color, "point", symbol, True))
            series.append(Series("", points[:1, 0], points[:1, 1], theme.color("ink"), "point", "d", True))
            keys.append(Key(name, "line", color.name()))
        keys.append(Key(tr("start"), "point", theme.hex("ink"), "d"))
        if paths.contours is not None:
            keys.append(Key(tr("error"), "line", theme.hex("faint")))
        self.set_line(self._contours, paths.contours)
        self.show_series(series, (first, second), keys=keys)
        self._label_ends(comparison, paths)
        self._keep_one_scale()

    def _label_ends(self, comparison: Comparison, paths: Paths) -> None:
        labels = iter(self.end_labels)
        for end in (0, -1):
            for text, points, (token, _) in (
                (tr("epoch {epoch:,}", epoch=comparison.records[end].epoch), paths.run, STOPPING_LOOK),
                (f"λ = {short(comparison.minima[-1 - end].decay)}", paths.minima, DECAY_LOOK),
            ):
                label = next(labels)
                label.setText(text, self.theme.color(token))
                label.setPos(*points[end])

    def _turn_labels_aside(self, paths: Paths) -> None:
        """Each takes the side of its point where it covers the least of the paths and the other labels."""
        room = self.box.sceneBoundingRect()
        lines = [
            self.box.mapViewToScene(QPointF(*point))
            for points in (paths.run, paths.minima)
            for point in _evenly_along(points)
        ]
        taken: list[QRectF] = []
        for label in self.end_labels:
            place, size = self.box.mapViewToScene(label.pos()), label.textItem.boundingRect().size()
            boxes = [QRectF(place - QPointF(x * size.width(), y * size.height()), size) for x, y in _ANCHORS]
            inked = [box.adjusted(3, 3, -3, -3) for box in boxes]
            costs = [
                (not room.contains(box), any(map(box.intersects, taken)), sum(map(box.contains, lines)))
                for box in inked
            ]
            best = costs.index(min(costs))
            label.setAnchor(_ANCHORS[best])
            taken.append(inked[best])

    def _keep_one_scale(self) -> None:
        """So that descent is seen to cross the contours at right angles."""
        if self._found is None:
            return
        points = np.vstack([self._found[1].run, self._found[1].minima])
        pixels = np.maximum([self.box.width(), self.box.height()], 1.0)
        reach = _MARGIN * (np.ptp(points, axis=0) / pixels).max() * pixels / 2
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        (left, bottom), (right, top) = (middle - reach).tolist(), (middle + reach).tolist()
        self.box.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)
        self._turn_labels_aside(self._found[1])

    def read_out(self, point: QPointF) -> str:
        if self._found is None:
            return ""
        comparison, paths = self._found
        if found := self.point_at(point, within=12):
            series, index = found
            place = f"({short(series.x[index])}, {short(series.y[index])})"
            if series is self.series[0]:
                return tr("epoch {epoch:,}: {place}", epoch=comparison.records[index].epoch, place=place)
            return f"λ = {short(comparison.minima[-1 - index].decay)}: {place}"
        if (surface := paths.surface) is None:
            return ""
        column, row = np.abs(surface.x - point.x()).argmin(), np.abs(surface.y - point.y()).argmin()
        return point_words(surface, int(row), int(column))

    def paper_size(self) -> QSize:
        return QSize(520, 440)
