"""Showing dropout's masks at a pace that the eye can follow."""

import time

import numpy as np
from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from ...figures.network.additions import Darkness

# Training draws hundreds of masks a second. One of them is shown for this long.
HELD_SECONDS = 0.8
_FADING_STEPS, _STEP_MILLISECONDS = 5, 50


class FadingMask(QObject):
    def __init__(self, drawing: QWidget) -> None:
        super().__init__(drawing)
        self._drawing = drawing
        self._earlier: Darkness = {}
        self._latest: Darkness = {}
        self._steps_left, self._next_change = 0, 0.0
        self._timer = QTimer(self, interval=_STEP_MILLISECONDS)
        self._timer.timeout.connect(self._fade)

    @property
    def darkness(self) -> Darkness:
        share = self._steps_left / _FADING_STEPS
        return {
            layer: (1 - share) * units + share * self._earlier.get(layer, np.zeros_like(units))
            for layer, units in self._latest.items()
        }

    def clear(self) -> None:
        self._earlier, self._latest, self._next_change = {}, {}, 0.0

    def follow(self, dropped: Darkness, is_training: bool) -> None:
        """Once training rests, its last mask is shown at once."""
        if not (is_training and dropped):
            self._timer.stop()
            self._latest, self._steps_left, self._next_change = dropped, 0, 0.0
        elif time.monotonic() >= self._next_change:
            self._earlier, self._latest = self._latest, dropped
            self._steps_left, self._next_change = _FADING_STEPS, time.monotonic() + HELD_SECONDS
            self._timer.start()

    def _fade(self) -> None:
        self._steps_left -= 1
        if not self._steps_left:
            self._timer.stop()
        self._drawing.update()
