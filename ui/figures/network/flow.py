"""Dots that travel along some links of a figure for a few seconds, and show which way the numbers flow."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QPen, QPixmap, QRegion

from ..figure import Figure

_TICK_MILLISECONDS = 16
TICKS, _FADING_TICKS = 188, 30
# In pixels: how far a dot moves in a tick, the distance between dots, and their radius.
_STRIDE, _SPACING, _RADIUS = 1.04, 42, 3.4
_MOST_DOTS = 80


class Stream(NamedTuple):
    """The paths lead forward. Dots pass behind the `covers`, such as the links' labels."""

    paths: Sequence[QPainterPath]
    tone: str
    is_backward: bool
    covers: Sequence[QRectF] = ()


class Flow(QObject):
    """The figure is drawn once into a picture, and a tick repaints only the few pixels around the dots.

    The dots are no part of `Figure.draw`, so no export has them.
    """

    def __init__(self, figure: Figure, stream: Callable[[], Stream | None]) -> None:
        """`stream` is asked again whenever the figure has been redrawn."""
        super().__init__(figure)
        self._figure, self._ask = figure, stream
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self.advance)
        self._subject: Hashable = None
        self._ticks = 0
        self._still: tuple[QPointF, QPixmap, Stream] | None = None
        self.dots: list[QPointF] = []
        # Where dots have been drawn or are about to be, since the last painting.
        self._stirred = QRegion()
        figure.installEventFilter(self)

    @property
    def is_moving(self) -> bool:
        return self._timer.isActive()

    def follow(self, subject: Hashable) -> None:
        """Start anew if the figure now shows something else. With None, come to rest."""
        if subject != self._subject:
            self._subject = subject
            self._start()

    def _start(self) -> None:
        self._rest()
        is_seen = self._figure.isVisible() and not self._figure.testAttribute(
            Qt.WidgetAttribute.WA_DontShowOnScreen
        )
        if is_seen and self._subject is not None:
            self._ticks = 0
            self._timer.start()

    def _rest(self) -> None:
        self._timer.stop()
        self._figure.update(self._around_dots())
        self._still, self.dots, self._stirred = None, [], QRegion()

    def _around_dots(self) -> QRegion:
        region, reach = QRegion(), self._figure.theme.px(_RADIUS + 2)
        for dot in self.dots:
            region += QRectF(dot.x() - reach, dot.y() - reach, 2 * reach, 2 * reach).toAlignedRect()
        return region

    def _take_still(self) -> tuple[QPointF, QPixmap, Stream] | None:
        figure, stream = self._figure, self._ask()
        seen, ratio = figure.visibleRegion().boundingRect(), figure.devicePixelRatioF()
        if stream is None or not stream.paths or seen.isEmpty():
            return None
        picture = QPixmap(seen.size() * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(figure.theme.color("card"))
        with QPainter(picture) as painter:
            painter.translate(-seen.topLeft())
            figure.draw(painter)
        return QPointF(seen.topLeft()), picture, stream

    def advance(self) -> None:
        self._ticks += 1
        self._still = (self._still or self._take_still()) if self._ticks < TICKS else None
        if self._still is None:
            self._rest()
            return
        self._stirred += self._around_dots()
        self.dots = self._dots_on(self._still[2])
        self._stirred += self._around_dots()
        self._figure.update(self._stirred)

    def _dots_on(self, stream: Stream) -> list[QPointF]:
        scale, lengths = self._figure.theme.scale, [path.length() for path in stream.paths]
        spacing, dots = max(scale * _SPACING, sum(lengths) / _MOST_DOTS), []
        for path, length in zip(stream.paths, lengths, strict=True):
            gone = scale * _STRIDE * self._ticks % spacing
            while gone < length:
                dots.append(path.pointAtPercent(1 - gone / length if stream.is_backward else gone / length))
                gone += spacing
        reach = scale * _RADIUS
        covers = [cover.adjusted(-reach, -reach, reach, reach) for cover in stream.covers]
        return [dot for dot in dots if not any(cover.contains(dot) for cover in covers)]

    def _paint(self, event: QPaintEvent) -> bool:
        """Any painting but that of the dots is left to the figure, which may have changed."""
        if self._still is None or not (event.region() - self._stirred).isEmpty():
            self._still = None
            return False
        (corner, picture, stream), theme = self._still, self._figure.theme
        self._stirred = QRegion()
        with QPainter(self._figure) as painter:
            painter.drawPixmap(corner, picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(min((TICKS - self._ticks) / _FADING_TICKS, 1.0))
            painter.setPen(QPen(theme.color("card"), theme.scale))
            painter.setBrush(theme.color(stream.tone))
            for dot in self.dots:
                painter.drawEllipse(dot, theme.scale * _RADIUS, theme.scale * _RADIUS)
        return True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QPaintEvent):
            return self._paint(event)
        if event.type() == QEvent.Type.Show:
            self._start()
        elif event.type() == QEvent.Type.Hide:
            self._rest()
        return False
