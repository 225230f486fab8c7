"""Early stopping beside weight decay: the errors (PRML figure 5.12), the parameters in use, and the paths."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize

from playground.arrays import Array, Mask
from playground.messages import Refusal
from playground.topics.regularization.early_stopping import Comparison
from playground.topics.regularization.early_stopping_theory import Counts, Paths
from playground.training.history import Record

from ....base.text import explain, percent, short, tr
from ....base.theme import Theme
from ....figures import names
from ....figures.fit_plot import nearest_cell
from ....figures.heights import point_words
from ....figures.lines import LinesPlot, Series, span_of
from ....figures.ranges import Span, learning_range, trend
from ....panels.plan_panel import why_empty
from ....runtime.frame import Frame
from ....runtime.stop_reasons import remedy_for_divergence
from ....widgets.legend import Key
from .analyses import ask, findings_in

# Each method has one color and one symbol, which all the plots use.
STOPPING_LOOK, DECAY_LOOK = ("backward", "o"), ("forward", "s")
_MARGIN = 0.2
# Where a label may stand beside its point, as shares of the label's width and height.
_ANCHORS = [(x, y) for x in (0.5, 0.25, 0.75, 0.0, 1.0) for y in (1.0, 0.0)] + [(0.0, 0.5), (1.0, 0.5)]
# These are one line of text further away, for two paths that end in the same place.
_ANCHORS += [(x, y) for x in (0.5, 0.75, 0.25) for y in (-0.65, 1.65)]


def why_missing(frame: Frame, refusal: object = None) -> str:
    if isinstance(refusal, Refusal):
        return explain(refusal)
    if (findings := findings_in(frame)) and findings.comparison.has_diverged:
        return tr(
            "Training diverged after epoch {epoch:,}. {remedy}",
            epoch=findings.comparison.records[-1].epoch,
            remedy=remedy_for_divergence(frame.project),
        )
    return why_empty(ask(frame))


def _errors(records: Sequence[Record]) -> Array:
    """The training errors and the validation errors, `(2, records)`."""
    return np.array(
        [(record.training_error, record.validation_error) for record in records], float
    ).T.reshape(2, -1)


def _trained_records(comparison: Comparison) -> list[Record]:
    """All records except that of epoch 0, which a logarithmic axis cannot show."""
    return list(comparison.records[1:])


class _ErrorsPlot(LinesPlot):
    draws_only_results = True

    def show_errors(
        self,
        comparison: Comparison,
        x: Array,
        records: Sequence[Record],
        across: str,
        look: tuple[str, str],
        lowest: float,
    ) -> None:
        theme, (training, validation) = self.theme, _errors(records)
        # If the initial weights are best, there is nothing to mark.
        best = [int(validation.argmin())] if validation.min() <= lowest else []
        series = [
            Series(tr("training"), x, training, theme.color("ink")),
            Series(tr("validation"), x, validation, theme.color("validation")),
            Series(tr("lowest"), x[best], validation[best], theme.color(look[0]), "point", look[1], True),
        ]
        self.message, self.subtitle = "", tr("lowest {error}", error=short(lowest))
        # Both cards have one scale, so that their heights can be compared.
        run, minima = _errors(comparison.records), _errors([each.record for each in comparison.minima[::-1]])
        self._heights = learning_range([run[0], minima[0]], [run[1], minima[1]])
        for place, token in enumerate(("ink", "validation")):
            if (smooth := trend(series[place].y, self._heights)) is not None:
                series[place] = replace(series[place], color=theme.color(token, 0.3), width=1)
                series.insert(-1, Series("", x, smooth, theme.color(token), is_guide=True, width=1.9))
        if len(series) > 3:
            self.caption += " " + tr("Bold: running median.")
        self.show_series(series, (across, tr("mean error")), "x")

    def height_range(self, heights: Array) -> Span:
        return self._heights


class EpochsPlot(_ErrorsPlot):
    name = "stopping-errors"

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle, self.caption = tr("Early stopping"), "", ""
        findings = findings_in(frame)
        if findings is None or findings.comparison.has_diverged:
            self.message = why_missing(frame)
            return
        comparison, records = findings.comparison, _trained_records(findings.comparison)
        if not records:
            self.message = tr("Training cannot leave these initial weights: the gradient vanishes there.")
            return
        self.caption = tr("One run, with no penalty.")
        if comparison.minima and comparison.stopped.project.epoch == comparison.plan.epochs:
            self.caption = tr("With no penalty. Still falling: try more epochs.")
        epochs = np.array([record.epoch for record in records], float)
        self.show_errors(
            comparison, epochs, records, tr("epoch"), STOPPING_LOOK, _errors(comparison.records)[1].min()
        )


class DecaysPlot(_ErrorsPlot):
    name = "decay-errors"

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle, self.caption = tr("Weight decay"), "", ""
        findings = findings_in(frame)
        if findings is None or not findings.comparison.minima:
            self.message = why_missing(frame)
            return
        self._minima = minima = findings.comparison.minima
        records = [minimum.record for minimum in minima]
        self.caption = tr("For each λ, the minimum of error + penalty.")
        if unfinished := sum(not minimum.is_converged for minimum in minima):
            self.caption = tr("One minimum for each λ; {count} not converged.", count=unfinished)
        inverses = 1 / np.array([minimum.decay for minimum in minima])
        self.show_errors(findings.comparison, inverses, records, "1/λ", DECAY_LOOK, _errors(records)[1].min())

    def read_out(self, point: QPointF) -> str:
        if (found := self.point_at(point)) is None:
            return ""
        series, minimum = found[0], self._minima[found[1]]
        words = f"{series.name}: λ = {short(minimum.decay)} → {short(series.y[found[1]], 4)}"
        if minimum.is_converged:
            return words
        return tr("{reading} (not converged)", reading=words)


class CountsPlot(LinesPlot):
    """The effective number of parameters. In early stopping, τη plays the role of 1/λ (PRML 5.5.2)."""

    name = "effective-parameters"
    draws_only_results = True

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle, self.caption = tr("Effective parameters"), "", ""
        findings, self.hint = findings_in(frame), ""
        if findings is None or not isinstance(counts := findings.counts, Counts):
            self.message = why_missing(frame, findings and findings.counts)
            return
        comparison, step = findings.comparison, findings.comparison.step_per_epoch
        self.message, self.subtitle = "", tr("of {count:,}", count=len(counts.eigenvalues))
        self.caption = tr("From the outer-product Hessian at the best λ.")
        decays = np.array([minimum.decay for minimum in comparison.minima])
        is_best = decays == comparison.best_decay
        series = self._marked_curve(tr("decay"), 1 / decays, counts.by_decay, is_best, DECAY_LOOK)
        keys = [Key(tr("decay, by 1/λ"), "line", self.theme.hex(DECAY_LOOK[0]))]
        if step is None:
            keys.append(Key(tr("τ{book.rate} needs plain gradient descent"), "text"))
        elif counts.by_stopping is None:
            keys.append(Key(tr("no τ{book.rate}: the rate is above 2/λmax"), "text"))
        else:
            epochs = np.array([record.epoch for record in _trained_records(comparison)])
            is_best = epochs == comparison.stopped.project.epoch
            series += self._marked_curve(
                tr("stopping"), step * epochs, counts.by_stopping[1:], is_best, STOPPING_LOOK
            )
            if is_best.any():
                self.hint = tr(
                    "The marks: τ{book.rate} = {time} and 1/λ = {inverse}.",
                    time=short(step * comparison.stopped.project.epoch),
                    inverse=short(1 / decays[decays == comparison.best_decay][0]),
                )
            keys.insert(0, Key(tr("stopping, by τ{book.rate}"), "line", self.theme.hex(STOPPING_LOOK[0])))
        across = "1/λ" if counts.by_stopping is None else tr("τ{book.rate} or 1/λ")
        self.show_series(series, (across, tr("how many")), "x", keys)

    def _marked_curve(self, name: str, x: Array, y: Array, best: Mask, look: tuple[str, str]) -> list[Series]:
        color = self.theme.color(look[0])
        return [Series(name, x, y, color), Series("", x[best], y[best], color, "point", look[1], True)]


def _evenly_along(points: Array, count: int = 60) -> Array:
    lengths = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
    return np.column_stack(
        [np.interp(np.linspace(0, lengths[-1], count), lengths, each) for each in points.T]
    )


class PathsPlot(LinesPlot):
    """The path of training beside the path of the penalized minima (PRML figure 5.13)."""

    name = "stopping-paths"
    # With one scale on both axes, gradient descent crosses the contours at right angles.
    proportions = "widened"
    draws_only_results = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.y_axis.setGrid(False)
        self._contours = self.add_curve(theme.color("faint"), 1, depth=-5)
        self.end_labels = [self.add_text("") for _ in range(4)]
        self._found: tuple[Comparison, Paths] | None = None
        self.ranges_changed.connect(self._place_labels)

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
            self.subtitle = tr("exact: there are two weights")
            self.caption = tr("Marks show the best epoch and the best λ.")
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
        points = np.vstack([paths.run, paths.minima])
        self.set_ranges(span_of(points[:, 0], _MARGIN), span_of(points[:, 1], _MARGIN))
        self._place_labels()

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

    def _place_labels(self) -> None:
        """Put each label on the side of its point where it covers least of the paths and other labels."""
        if self._found is None:
            return
        room, paths = self.box.sceneBoundingRect(), self._found[1]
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
        column, row = nearest_cell((surface.x, surface.y), point)
        return point_words(surface, row, column)

    def paper_size(self) -> QSize:
        return QSize(520, 440)
