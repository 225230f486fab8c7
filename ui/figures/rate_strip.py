"""The learning rate that a schedule plans for each epoch, in a strip under a plot of the errors."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from playground.training.optimizers.table import Training

from ..base.book import lettered
from ..base.text import short, tr
from .axes import Axis
from .plot import Curve, Plot, Scatter
from .plot_printing import draw_axis, draw_item

COLOR = "muted"
_MOST_POINTS = 500
# The strip's share of the plot's height, and its least height.
_SHARE, _LEAST_PIXELS = 0.17, 30
# The range as shares of the full rate. The room on top keeps the strip apart from the plot.
_RANGE = (-0.06, 1.45)


class RateStrip:
    """It lies between the plot's box and its epoch axis, so both share that axis."""

    def __init__(self, plot: Plot) -> None:
        self._plot, theme = plot, plot.theme
        self.settings: Training | None = None
        self._drawn: tuple[object, ...] = ()
        # A box follows its ranges only if it joins the scene after it has been made, so it gets no parent.
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False)
        self.box.disableAutoRange()
        self._axis = Axis("left", theme)
        self._axis.linkToView(self.box)
        self._axis.setGrid(255)
        self._axis.setZValue(-1000)
        self._axis.setLabel(lettered("{book.rate}"), color=theme.hex("muted"))
        plot.axes.layout.addItem(self._axis, 1, 0)
        plot.axes.layout.addItem(self.box, 1, 1)
        self.curve = Curve(pen=plot.pen(theme.color(COLOR)), antialias=True)
        self._dot = Scatter(pen=None, brush=theme.color(COLOR), size=theme.px(7), antialias=True)
        for item in (self.curve, self._dot):
            self.box.addItem(item, ignoreBounds=True)
        plot.ranges_changed.connect(self._follow)
        plot.axes.geometryChanged.connect(self._fit_height)
        self._fit_height()

    def show_plan(self, settings: Training, epoch: int) -> None:
        """Without a schedule the strip takes no room."""
        was_shown, self.settings = self.settings is not None, settings if settings.is_scheduled else None
        if was_shown != settings.is_scheduled:
            self._fit_height()
            self._plot.y_axis.fit_width(self._plot.shown_ranges[1])
        if self.settings:
            self._dot.setData(x=[epoch], y=[settings.rate_at(epoch)])
            self._follow()

    def _fit_height(self) -> None:
        height = max(round(_SHARE * self._plot.axes.height()), self._plot.theme.px(_LEAST_PIXELS))
        self._plot.axes.layout.setRowFixedHeight(1, height if self.settings else 0)
        for item in (self.box, self._axis):
            item.setVisible(self.settings is not None)

    def _follow(self) -> None:
        if (settings := self.settings) is None:
            return
        main, (left, right) = self._plot.y_axis, self._plot.shown_ranges[0]
        if (drawn := (settings, left, right)) != self._drawn:
            self._drawn = drawn
            self.box.setRange(xRange=(left, right), yRange=np.multiply(_RANGE, settings.rate), padding=0)
            self._axis.setTicks([[(rate, short(rate)) for rate in (0, settings.rate)]])
            # The rate stays the same throughout an epoch, so the curve is a staircase.
            epochs = np.unique(np.linspace(max(left, 0), max(right, 0) + 1, _MOST_POINTS).astype(int))
            rates = [settings.rate_at(epoch) for epoch in epochs.tolist()]
            self.curve.setData(np.repeat(epochs, 2)[1:].astype(float), np.repeat(rates, 2)[:-1])
        self._axis.fit_texts([short(settings.rate)])
        width = max(main.fixedWidth, self._axis.fixedWidth)
        for axis in (main, self._axis):
            if axis.fixedWidth != width:
                axis.setWidth(width)

    def words_at(self, place: QPointF) -> str:
        """The read-out for a pixel of the canvas; empty if that is outside the strip."""
        in_scene = self._plot.canvas.mapToScene(place.toPoint())
        if self.settings is None or not self.box.sceneBoundingRect().contains(in_scene):
            return ""
        epoch = max(round(self.box.mapSceneToView(in_scene).x()), 0)
        words = tr("Planned rate after {epoch:,} epochs: {rate}")
        return words.format(epoch=epoch, rate=short(self.settings.rate_at(epoch), 4))

    def draw(self, painter: QPainter) -> None:
        if self.settings is None:
            return
        self.box.prepareForPaint()
        painter.save()
        draw_axis(painter, self._axis)
        painter.setClipRect(self.box.sceneBoundingRect())
        for item in (self.curve, self._dot):
            draw_item(painter, item, True)
        painter.restore()
