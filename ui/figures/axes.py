"""A view box with two axes. pyqtgraph's PlotItem would also build a large menu that is never shown."""

import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsItem, QSizePolicy


class Axes(pg.GraphicsWidget):  # type: ignore[misc]
    def __init__(self, bottom: pg.AxisItem, left: pg.AxisItem) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.box = pg.ViewBox(parent=self, enableMenu=False)
        self._axes = {"bottom": bottom, "left": left}
        self.layout = grid = QGraphicsGridLayout()
        self.setLayout(grid)
        grid.setSpacing(0)
        grid.addItem(self.box, 0, 1)
        for axis, place in ((bottom, (1, 1)), (left, (0, 0))):
            axis.linkToView(self.box)
            grid.addItem(axis, *place)
            axis.setZValue(-1000)
            axis.setFlag(QGraphicsItem.GraphicsItemFlag.ItemNegativeZStacksBehindParent)
        grid.setRowStretchFactor(0, 100)
        grid.setColumnStretchFactor(1, 100)

    def getAxis(self, side: str) -> pg.AxisItem:
        return self._axes[side]

    def hideAxis(self, side: str) -> None:
        self._axes[side].hide()
