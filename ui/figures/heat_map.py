"""A matrix as colored cells, with its numbers written in where there is room."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QFontMetricsF

from playground.arrays import Array

from ..base.theme import Theme
from ..widgets.colors import signed_pixels
from .plot import Plot

_TEXT_SIZES = (11, 32)
# The pixels that a letter of a tick takes, on average.
_LETTER_WIDTH = 6


def shortened(name: str, length: int) -> str:
    return name if len(name) <= length else name[: length - 1] + "…"


class HeatMap(Plot):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.box.invertY(True)
        self._cells = self.add(pg.ImageItem(axisOrder="row-major"))
        self._texts: list[pg.TextItem] = []
        self._shape = (1, 1)
        self._written: Sequence[str] = ()
        self._cell_names: tuple[Sequence[str], Sequence[str]] = ((), ())
        self.least_lengths = (2.0, 2.0)
        self.box.sigResized.connect(self._fit_texts)
        self.ranges_changed.connect(self._fit_texts)
        self.ranges_changed.connect(self._name_shown_cells)
        self.box.sigResized.connect(self._name_shown_cells)

    def subject(self) -> tuple[object, ...]:
        return *super().subject(), self._shape

    def show_cells(self, shades: Array, strength: float, texts: Sequence[str] = ()) -> None:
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
                item.setText(texts[cell])
                item.setPos(*reversed(divmod(cell, columns)))
        self._written = texts
        self._fit_texts()

    def room_for_texts(self) -> QSize:
        """The least size of all cells together, at which their numbers do not run into each other."""
        metrics, (rows, columns) = QFontMetricsF(self.theme.font(_TEXT_SIZES[0])), self._shape
        if not self._written:
            return QSize(0, 0)
        width = metrics.horizontalAdvance("0" * max(map(len, self._written)))
        height = metrics.height() if self.proportions == "free" else width
        return QSize(round(columns * width), round(rows * height))

    def _fit_texts(self) -> None:
        """As large as the cells allow, so that a few numbers can be read from the back of a hall."""
        if not self._written:
            return
        (columns, rows), (least, most) = np.ptp(self.shown_ranges, axis=1).tolist(), _TEXT_SIZES
        # Measure zeros in place of the real digits, so that the size holds still while the network trains.
        widest = QFontMetricsF(self.theme.font(most)).horizontalAdvance("0" * max(map(len, self._written)))
        by_width = most * 0.8 * self.box.width() / columns / widest
        by_height = 0.45 * self.box.height() / rows / self.theme.scale
        font = self.theme.font(max(least, min(by_width, by_height, most)))
        for item in self._texts[: len(self._written)]:
            item.setFont(font)

    def name_cells(self, columns: Sequence[str], rows: Sequence[str]) -> None:
        self._cell_names = (columns, rows)
        self._name_shown_cells()

    def _name_shown_cells(self) -> None:
        columns, rows = (
            [(place, name) for place, name in enumerate(names) if low <= place <= high or not self.is_zoomed]
            for names, (low, high) in zip(self._cell_names, self.shown_ranges, strict=True)
        )
        if not (columns and rows):
            return
        # Of many columns it is better to name a few readably than to cut every name to "p(…".
        across = 10 if len(columns) <= 10 or max(len(name) for _, name in columns) <= 3 else 5
        letters = min(36, int(self.box.width() / self.theme.px(_LETTER_WIDTH)))
        for axis, names, most, length in (
            (self.x_axis, columns, across, max(letters // min(len(columns), across), 3)),
            (self.y_axis, rows, 16, 20),
        ):
            ticks = [(place, shortened(name, length)) for place, name in names]
            axis.setTicks([ticks[:: -(-len(names) // most)]])
        self.y_axis.fit_texts([text for _, text in ticks])

    def cell_at(self, point: QPointF) -> tuple[int, int]:
        row, column = np.clip([round(point.y()), round(point.x())], 0, np.array(self._shape) - 1).tolist()
        return row, column
