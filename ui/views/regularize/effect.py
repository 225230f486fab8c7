"""The fit and the error curves of the user's own run, to stand beside the controls of a penalty."""

from collections.abc import Hashable

from PySide6.QtCore import Qt

from ...frame import Frame
from ...state import State
from ...text import tr
from ...theme import Theme
from ...widgets.controls import splitter
from ...widgets.figure import Card
from ...widgets.prediction import PredictionPlot
from ..train.errors import ErrorPlot


class _FitPlot(PredictionPlot):
    def present(self, frame: Frame) -> None:
        super().present(frame)
        if frame.project.dataset.task == "regression" and len(frame.scene.inputs) == 1:
            # Only the Train view draws the band that the usual caption explains.
            self.caption = tr("Your network as it is now, under the penalties in force.")


class EffectCards:
    def __init__(self, theme: Theme, state: State, name: str) -> None:
        self._state = state
        errors = ErrorPlot(theme)
        errors.scrubbed.connect(self._travel)
        self.prediction, self.errors = Card(_FitPlot(theme)), Card(errors)
        self.widget = splitter(theme, name, Qt.Orientation.Vertical, {self.prediction: 56, self.errors: 44})

    def _travel(self, epoch: float, drag: Hashable) -> None:
        self._state.set_playing(False)
        self._state.change(lambda project: project.at_epoch(epoch), drag)

    def cards(self, frame: Frame) -> list[Card]:
        """Those that apply; the other is hidden. There is no picture of a fit to images."""
        self.prediction.setVisible(not frame.project.dataset.image)
        return [card for card in (self.prediction, self.errors) if not card.isHidden()]
