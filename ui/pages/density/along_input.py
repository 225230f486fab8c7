"""What the plots over the input share: the picture that they draw, and the line that picks the section."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from playground.topics.density.least_squares import has_mixture
from playground.topics.density.pictures import Picture

from ...base.text import tr
from ...figures.figure import Figure
from ...figures.plot import Plot
from ...runtime.frame import Frame
from .analyses import NO_MIXTURE, PICTURE, obstacle
from .steering import Steering


def take_picture(figure: Figure, frame: Frame, needs_mixture: bool = True) -> Picture | None:
    """Without one, the figure's message says why."""
    lacks_mixture = needs_mixture and not has_mixture(frame.project)
    if reason := obstacle(frame.project) or (NO_MIXTURE if lacks_mixture else ""):
        figure.message = tr(reason)
        return None
    return figure.take(frame, PICTURE, Picture)


class SectionLine:
    """The upright line in a plot over the input, which the user drags to pick the section."""

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        plot.canvas.viewport().setCursor(Qt.CursorShape.SizeHorCursor)
        self._line = plot.add_curve(plot.theme.color("muted"), 1.2, depth=4)
        self._handle = plot.add(pg.ScatterPlotItem(symbol="d", size=plot.theme.px(15), antialias=True), 5)
        self._placed: tuple[float, ...] = ()
        self.steering = Steering(plot, self._show_focus)

    def _show_focus(self, has_focus: bool) -> None:
        color = self._plot.theme.color("positive" if has_focus else "muted")
        self._line.setPen(self._plot.pen(color, 2.2 if has_focus else 1.2))
        self._handle.setPen(pg.mkPen(color))
        self._handle.setBrush(color)

    def show_at(self, at: float) -> None:
        low, high = self._plot.box.viewRange()[1]
        if (at, low, high) != self._placed:
            self._placed = (at, low, high)
            self._plot.set_line(self._line, np.array([[at, at], [low, high]]))
            self._handle.setData(x=[at, at], y=[low, high])
