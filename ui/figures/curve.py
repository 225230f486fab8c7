"""A curve that is as thick on a dense screen as on any other."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtGui import QPainter, QPen


class Curve(pg.PlotCurveItem):  # type: ignore[misc]
    def paint(self, painter: QPainter, *arguments: Any) -> None:
        """pyqtgraph's pens count device pixels. The ratio can change, as the window moves to a projector."""
        pen = self.opts["pen"]
        self.opts["pen"] = scaled = QPen(pen)
        scaled.setWidthF(pen.widthF() * painter.device().devicePixelRatioF())
        try:
            super().paint(painter, *arguments)
        finally:
            self.opts["pen"] = pen
