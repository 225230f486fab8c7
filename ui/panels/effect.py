"""The fit and the error curves of the user's own run, to stand beside a page's own figures."""

from collections.abc import Hashable
from dataclasses import replace

from PySide6.QtCore import Qt

from playground.topics.fit.scores import Assessment, assess

from ..base.text import tr
from ..base.theme import Theme
from ..figures.confusion import AgainstActualPlot, ConfusionPlot
from ..figures.errors import ErrorPlot
from ..figures.figure import Card, Figure, SwitchingCard
from ..figures.prediction import PredictionPlot
from ..runtime.analysis import Analysis
from ..runtime.frame import Frame
from ..runtime.state import State
from ..widgets.controls import splitter

SCORES = Analysis("scores", assess)


class _FitPlot(PredictionPlot):
    def present(self, frame: Frame) -> None:
        # The scores may lag behind the curve, so the band of noise is left to the Train view.
        found = frame.found(SCORES.name, Assessment)
        super().present(replace(frame, assessment=found and replace(found, noise=None)))
        if frame.project.dataset.task == "regression" and len(frame.scene.inputs) == 1:
            self.caption = tr("Your network as it is now, under the penalties in force.")


class _Table(Figure):
    """Goes before a figure that is drawn from the scores alone, since a fit to images has no picture."""

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("Prediction"), ""
        if found := self.take(frame, SCORES.name, Assessment):
            super().present(replace(frame, assessment=found))
            # What can be clicked in the Train view cannot be clicked here.
            self.hint = ""


class _Confusion(_Table, ConfusionPlot):
    pass


class _AgainstActual(_Table, AgainstActualPlot):
    pass


class EffectCards:
    def __init__(self, theme: Theme, state: State, name: str) -> None:
        self._state = state
        errors = ErrorPlot(theme)
        errors.scrubbed.connect(self._travel)
        self._fits = _FitPlot(theme), _Confusion(theme), _AgainstActual(theme)
        self.prediction, self.errors = SwitchingCard(*self._fits), Card(errors)
        self.widget = splitter(theme, name, Qt.Orientation.Vertical, {self.prediction: 56, self.errors: 44})

    def _travel(self, epoch: float, drag: Hashable) -> None:
        self._state.set_playing(False)
        self._state.change(lambda project: project.at_epoch(epoch), drag)

    def cards(self, frame: Frame) -> list[Card]:
        (picture, confusion, against_actual), dataset = self._fits, frame.project.dataset
        table = against_actual if dataset.task == "regression" else confusion
        self.prediction.switch_to(table if dataset.image else picture)
        return [self.prediction, self.errors]
