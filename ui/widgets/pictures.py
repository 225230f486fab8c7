"""Painting a small matrix as an image with sharp cells. Row 0 is at the top."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPen

from playground.arrays import Array, Mask

from ..base.theme import Theme
from .colors import UNIT_STRENGTH, Pixels, signed_pixels, tinted_pixels, to_image

# A PDF or SVG viewer blurs a tiny image, so it is given one of about this side.
_SIDE_ON_PAPER = 192


def ink_pixels(theme: Theme, shares: Array) -> Pixels:
    """For an input image: 0 is the background and 1 full ink."""
    return tinted_pixels(theme.color("card"), theme.color("ink"), shares)


def shade_pixels(theme: Theme, shades: Array) -> Pixels:
    """For a map or a kernel, scaled into −1…1."""
    return signed_pixels(theme, shades, UNIT_STRENGTH)


def faded(theme: Theme, pixels: Pixels, kept: Mask) -> Pixels:
    """Make the picture pale wherever `kept` is false."""
    ground = np.array(theme.color("ground").getRgb())
    return np.where(kept[..., None], pixels, 0.35 * pixels + 0.65 * ground).astype(np.uint8)


def round_pen(color: QColor, width: float) -> QPen:
    return QPen(color, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def draw_picture(painter: QPainter, theme: Theme, box: QRectF, pixels: Pixels, rim: str = "faint") -> None:
    draw_pictures(painter, theme, [box], pixels[None], rim)


def draw_pictures(
    painter: QPainter, theme: Theme, boxes: Sequence[QRectF], pixels: Pixels, rim: str = "faint"
) -> None:
    """Draw several pictures of one size. `pixels` is indexed `[picture, row, column, channel]`."""
    if painter.paintEngine().type() != QPaintEngine.Type.Raster:
        factor = max(_SIDE_ON_PAPER // max(pixels.shape[1:3]), 1)
        pixels = pixels.repeat(factor, axis=1).repeat(factor, axis=2)
    _, rows, columns, channels = pixels.shape
    sheet = to_image(pixels.reshape(-1, columns, channels)[::-1])
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, boxes[0].width() < columns)
    for number, box in enumerate(boxes):
        painter.drawImage(box, sheet.copy(0, number * rows, columns, rows))
    painter.setPen(QPen(theme.color(rim), theme.scale))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRects([box.adjusted(-0.5, -0.5, 0.5, 0.5) for box in boxes])
    painter.restore()


def draw_frame(painter: QPainter, theme: Theme, box: QRectF, ink: str = "ink", width: float = 1.8) -> None:
    painter.setPen(QPen(theme.color(ink), width * theme.scale, j=Qt.PenJoinStyle.MiterJoin))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)


def outline_of(cells: Mask) -> Array:
    """The edges around these cells of an image, `[edge, start or end, x or y]`, in cells from its corner."""
    framed = np.pad(cells, 1)
    upright, level = np.argwhere(np.diff(framed[1:-1], axis=1)), np.argwhere(np.diff(framed[:, 1:-1], axis=0))
    starts = np.vstack([upright, level])[:, ::-1]
    steps = np.repeat([(0.0, 1.0), (1.0, 0.0)], [len(upright), len(level)], axis=0)
    return np.stack([starts, starts + steps], axis=1)


def draw_outline(painter: QPainter, theme: Theme, box: QRectF, cells: Mask, ink: str = "forward") -> None:
    cell = np.array([box.width() / cells.shape[1], box.height() / cells.shape[0]])
    edges = outline_of(cells) * cell + (box.left(), box.top())
    painter.setPen(QPen(theme.color(ink), 2 * theme.scale))
    painter.drawLines([QLineF(*edge) for edge in edges.reshape(-1, 4).tolist()])
