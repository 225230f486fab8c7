"""What the plots over the input share: the picture that they draw, and the line that picks the section."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from playground.topics.density.least_squares import has_mixture
from playground.topics.density.pictures import Picture

from ...base.text import tr
from ...base.theme import Theme
from ...figures.figure import Figure
from ...runtime.frame import Frame
from .analyses import NO_MIXTURE, PICTURE, obstacle, section_place
from .steering import SteeredPlot


def take_picture(figure: Figure, frame: Frame, needs_mixture: bool = True) -> Picture | None:
    """Without one, the figure's message says why."""
    figure.frame = frame
    lacks_mixture = needs_mixture and not has_mixture(frame.project)
    if reason := obstacle(frame.project) or (NO_MIXTURE if lacks_mixture else ""):
        figure.message = tr(reason)
        return None
    return figure.take(frame, PICTURE, Picture)


class AlongInput(SteeredPlot):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.canvas.viewport().setCursor(Qt.CursorShape.SizeHorCursor)
        self.picture: Picture | None = None
        self._line = self.add_curve(theme.color("muted"), 1.2, depth=4)
        self._handle = self.add(pg.ScatterPlotItem(symbol="d", size=theme.px(15), antialias=True), 5)
        self._placed: tuple[float, ...] = ()
        self.show_focus(False)

    def show_focus(self, has_focus: bool) -> None:
        color = self.theme.color("positive" if has_focus else "muted")
        self._line.setPen(self.pen(color, 2.2 if has_focus else 1.2))
        self._handle.setPen(pg.mkPen(color))
        self._handle.setBrush(color)

    def show_place(self, frame: Frame) -> None:
        at, (low, high) = section_place(frame), self.box.viewRange()[1]
        if (at, low, high) != self._placed:
            self._placed = (at, low, high)
            self.set_line(self._line, np.array([[at, at], [low, high]]))
            self._handle.setData(x=[at, at], y=[low, high])
