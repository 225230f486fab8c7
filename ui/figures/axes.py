"""The axes of a plot: where their ticks go, and how they are written."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsItem, QSizePolicy

from ..base.text import MINUS, short
from ..base.theme import Theme
from .ranges import round_step
from .signed_log import SignedLog

# A range this many times narrower than its distance from 0 would have ticks too long to read.
_NARROW = 1e5


def origin_of(low: float, high: float) -> float:
    """The round number that ticks are counted from: 0 unless the range is narrow and far away."""
    if not 0 < (span := abs(high - low)) * _NARROW < abs(low) < np.inf:
        return 0.0
    return round(float(low + high) / 2, -int(np.ceil(np.log10(span))) - 1)


def counted_from(name: str, origin: float) -> str:
    if not origin:
        return name
    digits = next(count for count in range(1, 18) if float(f"{origin:.{count}g}") == origin)
    return f"{name} {MINUS if origin > 0 else '+'} {short(abs(origin), digits)}"


def _multiples(step: float, low: float, high: float) -> list[float]:
    return [step * count for count in range(int(np.ceil(low / step)), int(np.floor(high / step)) + 1)]


def _tick_text(value: float, spacing: float) -> str:
    """Just enough digits to tell this tick from the next."""
    needed = int(np.floor(np.log10(max(abs(value), spacing))) - np.floor(np.log10(spacing))) + 2
    return short(value, max(needed, 3))


class Axis(pg.AxisItem):  # type: ignore[misc]
    """One level of round ticks, written like every other number in the app."""

    def __init__(self, side: str, theme: Theme) -> None:
        self._theme = theme
        super().__init__(
            side,
            pen=pg.mkPen(theme.color("border"), width=theme.px(1)),
            textPen=theme.color("muted"),
            maxTickLength=0,
        )
        self.is_logarithmic = False
        self.signed_log: SignedLog | None = None
        self.whole_numbers = False
        self.origin = 0.0
        self._room = theme.px(70 if side == "bottom" else 48)
        self.setStyle(tickFont=theme.font(11), tickAlpha=255, hideOverlappingLabels=False)
        self.setStyle(tickTextOffset=theme.px(2 if side == "bottom" else 5))
        self.setTickPen(pg.mkPen(theme.color("grid"), width=theme.px(1)))
        self.enableAutoSIPrefix(False)
        self.label.setFont(theme.font(12))

    def boundingRect(self) -> QRectF:
        """With a grid, pyqtgraph would drop the ticks at the very ends."""
        gap = self._theme.px(10)
        return QRectF(super().boundingRect().adjusted(-gap, -gap, gap, gap))

    def fit_width(self, span: tuple[float, float]) -> None:
        """Make room for the ticks. The axis keeps a least width, so that the plot seldom moves."""
        levels = self.tickValues(*span, 400)
        self.fit_texts([text for step, ticks in levels for text in self.tickStrings(ticks, 1, step)])

    def fit_texts(self, texts: list[str]) -> None:
        widest = max(map(QFontMetrics(self.style["tickFont"]).horizontalAdvance, texts), default=0)
        if (width := max(widest + self._theme.px(26), self._theme.px(54))) != self.fixedWidth:
            self.setWidth(width)

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        rough = (high - low) / max(pixels / self._room, min(3, 2 * pixels / self._room), 1)
        if not rough > 0:
            return []
        if self.is_logarithmic and high - low < 2.5:
            factors = (1, 2, 5) if high - low > 0.8 else (1, 1.2, 1.5, 2, 3, 4, 5, 6, 8)
            decades = range(int(np.floor(low)), int(np.ceil(high)) + 1)
            ticks = [decade + float(np.log10(factor)) for decade in decades for factor in factors]
            ticks = [tick for tick in ticks if low <= tick <= high]
            if len(ticks) < 2 and abs(high) < 300:  # So narrow a range is all but linear.
                step = round_step(rough * np.log(10) * 10**low)
                ticks = np.log10(_multiples(step, 10**low, 10**high)).tolist()
            return [(rough, ticks)]
        spacing = round_step(rough)
        if self.is_logarithmic or self.whole_numbers:
            spacing = max(spacing, 1.0)
        return [(spacing, _multiples(spacing, low, high))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.is_logarithmic:
            return [
                short(10.0**value, max(3, int(np.ceil(-np.log10(spacing))) + 1))
                if -3.5 < value < 4.5 or value % 1
                else f"1e{value:.0f}".replace("-", MINUS)
                for value in values
            ]
        return [_tick_text(round((value - self.origin) / spacing) * spacing, spacing) for value in values]


class Axes(pg.GraphicsWidget):  # type: ignore[misc]
    """A view box with two axes. pyqtgraph's PlotItem would also build a large menu that is never shown."""

    def __init__(self, bottom: pg.AxisItem, left: pg.AxisItem) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.box = pg.ViewBox(parent=self, enableMenu=False)
        self._axes = {"bottom": bottom, "left": left}
        self.layout = grid = QGraphicsGridLayout()
        self.setLayout(grid)
        grid.setSpacing(0)
        grid.addItem(self.box, 0, 1)
        # Row 1 is left for a strip that shares the bottom axis.
        for axis, place in ((bottom, (2, 1)), (left, (0, 0))):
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
