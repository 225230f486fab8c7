"""A network of this view, drawn as the Train view would draw it. It needs no validation rows."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from playground.arrays import Array
from playground.data.dataset import PARTS, Part
from playground.files.spreadsheet import Columns
from playground.topics.bayes.comparison import held_out_part
from playground.topics.fit.fits import Fit

from ....base.text import percent, short, tr
from ....base.theme import Theme
from ....figures.confusion import AgainstActualPlot, ConfusionPlot
from ....figures.figure import Figure
from ....figures.fit_cards import FitFigure, FitKinds, FitPlot, Shown
from ....runtime.frame import Frame
from ....widgets.legend import Key


def error_text(fit: Fit, part: Part) -> str:
    score = fit.assessment.scores[part]
    return short(score.rmse or 0.0) if score.accuracy is None else percent(1 - score.accuracy)


def score_words(*fits: Fit) -> str:
    """Of several fits, as a change from one to the next."""
    dataset = fits[0].project.dataset
    part = held_out_part(dataset) or "training"
    words = tr("{part} RMSE {value}") if dataset.task == "regression" else tr("{part} error {value}")
    return words.format(part=tr(PARTS[part]), value=" → ".join(error_text(fit, part) for fit in fits))


def _no_rival(frame: Frame) -> Fit | None:
    return None


class _PickedFigure(FitFigure):
    # An earlier network, to compare the pick with.
    rival: ClassVar[Callable[[Frame], Fit | None]]

    def _subtitle(self, frame: Frame, fit: Fit) -> str:
        rival = type(self).rival(frame)
        return score_words(rival, fit) if rival else score_words(fit)

    def _caption(self, fit: Fit) -> str:
        return super()._caption(fit) if fit.scene and len(fit.scene.inputs) == 1 else self.caption


def _line_of(fit: Fit) -> Array | None:
    """The boundary on a map, or the curve over one input."""
    scene = fit.scene
    if scene is None or len(scene.inputs) == 2:
        return scene.boundary if scene else None
    is_one_curve = fit.project.dataset.task != "multiclass"
    return np.array([scene.axes[0], scene.outputs[fit.output]]) if is_one_curve else None


class _PickedPlot(_PickedFigure, FitPlot):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._rival_curve = self.add_curve(theme.color("backward"), 1.7, "dashed")
        self.rival_line: Array | None = None

    def present(self, frame: Frame) -> None:
        super().present(frame)
        if self.message or self.frame is None:
            return
        rival = type(self).rival(frame)
        self.rival_line = _line_of(rival) if rival else None
        self.set_line(self._rival_curve, self.rival_line)
        key = Key(tr("before"), "dashed", self.theme.hex("backward"))
        keys = [each for each in self.legend.keys if each != key]
        self.legend.show_keys(keys if self.rival_line is None else [key, *keys])
        if self.rival_line is not None:
            self.caption = tr("Solid is the fit now; dashed, before the first round.")

    def numbers(self) -> Columns:
        """The line from before comes last: a curve has an output, a boundary a second input."""
        columns = super().numbers()
        if self.rival_line is None or self.frame is None:
            return columns
        x, y = self.rival_line[:, ~np.isnan(self.rival_line[0])]
        place = 2 if len(self.frame.scene.inputs) == 2 else 2 + self.frame.output
        added = {0: ["before"] * len(x), 1: list(x), place: list(y)}
        return [(name, [*values, *added.get(n, [""] * len(x))]) for n, (name, values) in enumerate(columns)]


def fit_kinds(
    name: str, pick: Callable[[Frame], Shown], rival: Callable[[Frame], Fit | None] = _no_rival
) -> FitKinds:
    """For a `FitCard`: the curve or map, the confusion matrix, and predicted against actual."""
    bases: tuple[tuple[type[Figure], ...], ...] = (
        (_PickedPlot,),
        (_PickedFigure, ConfusionPlot),
        (_PickedFigure, AgainstActualPlot),
    )
    fields = {"name": name, "pick": staticmethod(pick), "rival": staticmethod(rival)}
    return tuple(type(base[-1].__name__, base, dict(fields)) for base in bases)
