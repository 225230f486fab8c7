"""A matrix as colored cells, with its numbers written in where there is room."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF

from playground.arrays import Array

from ..theme import Theme
from .colors import signed_pixels
from .plot import Plot


def shortened(name: str, length: int) -> str:
    return name if len(name) <= length else name[: length - 1] + "…"


class HeatMap(Plot):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.box.invertY(True)
        self._cells = self.add(pg.ImageItem(axisOrder="row-major"))
        self._texts: list[pg.TextItem] = []
        self._shape = (1, 1)

    def show_cells(
        self, shades: Array, strength: float, texts: Sequence[str] = (), text_size: float = 12
    ) -> None:
        """`shades` run from −1 to 1; `texts` go row by row."""
        self._shape = rows, columns = shades.shape
        self._cells.setImage(signed_pixels(self.theme, shades, strength), autoLevels=False, levels=None)
        self._cells.setRect(QRectF(-0.5, -0.5, columns, rows))
        self.set_ranges((-0.5, columns - 0.5), (-0.5, rows - 0.5))
        while len(self._texts) < len(texts):
            self._texts.append(self.add_text())
        for cell, item in enumerate(self._texts):
            item.setVisible(cell < len(texts))
            if cell < len(texts):
                item.setFont(self.theme.font(text_size))
                item.setText(texts[cell])
                item.setPos(*reversed(divmod(cell, columns)))

    def name_cells(self, columns: Sequence[str], rows: Sequence[str]) -> None:
        for axis, names, most, length in (
            (self.x_axis, columns, 10, max(36 // min(len(columns), 10), 3)),
            (self.y_axis, rows, 16, 20),
        ):
            ticks = [(place, shortened(name, length)) for place, name in enumerate(names)]
            axis.setTicks([ticks[:: -(-len(names) // most)]])
        self.y_axis.fit_texts([text for _, text in ticks])

    def cell_at(self, point: QPointF) -> tuple[int, int]:
        row, column = np.clip([round(point.y()), round(point.x())], 0, np.array(self._shape) - 1).tolist()
        return row, column
