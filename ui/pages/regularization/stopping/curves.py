"""The errors against the epochs and against 1/λ (PRML figure 5.12), and the parameters in use along both."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF

from playground.arrays import Array, Mask
from playground.messages import Refusal
from playground.topics.regularization.early_stopping import Comparison
from playground.topics.regularization.early_stopping_theory import Counts
from playground.training.history import Record

from ....base.text import explain, short, tr
from ....figures.lines import LinesPlot, Series
from ....panels.plan_panel import why_empty
from ....runtime.frame import Frame
from ....runtime.stop_reasons import remedy_for_divergence
from ....widgets.legend import Key
from .analyses import ask, findings_in

# The same color and mark for each method on every card.
STOPPING_LOOK, DECAY_LOOK = ("backward", "o"), ("forward", "s")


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
    return np.array([(record.training_error, record.validation_error) for record in records], float).T


def _trained_records(comparison: Comparison) -> list[Record]:
    """Epoch 0 has no place on a logarithmic axis."""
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
        self.show_series(series, (across, tr("mean error")), "x")
        # Both cards have one scale, so that their heights can be compared.
        both = _errors([*_trained_records(comparison), *(minimum.record for minimum in comparison.minima)])
        # An overfitted network's error may leave the top, or it would flatten the valley.
        top = min(1.06 * both.max(), 2 * _errors(comparison.records[:1]).max())
        self.set_ranges(self.box.viewRange()[0], (min(1.06 * float(both.min()), 0.0), float(top) or 1.0))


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
        series = self._course(
            tr("decay"), 1 / decays, counts.by_decay, decays == comparison.best_decay, DECAY_LOOK
        )
        keys = [Key(tr("decay, by 1/λ"), "line", self.theme.hex(DECAY_LOOK[0]))]
        if step is None:
            keys.append(Key(tr("τη needs gradient descent"), "text"))
        elif counts.by_stopping is None:
            keys.append(Key(tr("no τη: the rate is above 2/λmax"), "text"))
        else:
            epochs = np.array([record.epoch for record in comparison.records[1:]])
            is_best = epochs == comparison.stopped.project.epoch
            series += self._course(
                tr("stopping"), step * epochs, counts.by_stopping[1:], is_best, STOPPING_LOOK
            )
            if is_best.any():
                self.hint = tr(
                    "The marks: τη = {time} and 1/λ = {inverse}.",
                    time=short(step * comparison.stopped.project.epoch),
                    inverse=short(1 / decays[decays == comparison.best_decay][0]),
                )
            keys.insert(0, Key(tr("stopping, by τη"), "line", self.theme.hex(STOPPING_LOOK[0])))
        across = "1/λ" if counts.by_stopping is None else tr("τη or 1/λ")
        self.show_series(series, (across, tr("how many")), "x", keys)

    def _course(self, name: str, x: Array, y: Array, is_best: Mask, look: tuple[str, str]) -> list[Series]:
        color = self.theme.color(look[0])
        return [Series(name, x, y, color), Series("", x[is_best], y[is_best], color, "point", look[1], True)]
