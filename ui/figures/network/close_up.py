"""A card in a corner of the graph, in which what is under the pointer is drawn large."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from playground.arrays import Array
from playground.network.links import Link

from ...base.text import fixed, tr
from ...widgets.colors import MAP_STRENGTH, signed_pixels
from ...widgets.pictures import draw_frame, draw_picture
from .canvas import GraphCanvas
from .kernels import cell_of, fitted, kernel_entry

_SIDE = 150
_MOST_NUMBERS_ACROSS = 5


def draw_card(painter: QPainter, graph: GraphCanvas, away_from: QPointF, size: QSizeF, words: str) -> QRectF:
    """In the corner farthest from a point, where it hides few of its links. Gives the picture's place."""
    theme, px, visible = graph.theme, graph.theme.px, QRectF(graph.visibleRegion().boundingRect())
    card = QRectF(0, 0, max(size.width(), px(_SIDE)) + px(16), size.height() + px(34))
    is_left = away_from.x() > visible.center().x()
    card.moveLeft(visible.left() + 1 if is_left else visible.right() - card.width() - 1)
    card.moveBottom(visible.bottom() - 1)
    painter.setPen(theme.color("border"))
    painter.setBrush(theme.color("card"))
    painter.drawRoundedRect(card, px(8), px(8))
    picture = QRectF(QPointF(round(card.center().x() - size.width() / 2), card.top() + px(8)), size)
    graph.write(
        painter, QRectF(card.left() + px(4), picture.bottom(), card.width() - px(8), px(24)), words, 11
    )
    return picture


def draw_kernel_card(painter: QPainter, graph: GraphCanvas, link: Link, slots: Array) -> None:
    """The kernel that holds a link's weight, with its numbers if they fit."""
    geometry, theme = graph.places, graph.theme
    entry, cell = kernel_entry(geometry.network, link), geometry.weight_rect(link)
    if entry is None or cell is None:
        return
    draw_frame(painter, theme, cell)
    kernel, row, column = entry
    values = slots[geometry.kernel_slots[kernel]]
    if kernel.layer == 1:
        words = tr("weights on the image")
    else:
        words = tr("weights on map {map}", map=kernel.source_map + 1)
    has_numbers = max(values.shape) <= _MOST_NUMBERS_ACROSS
    side = max(_SIDE, 40 * max(values.shape) * has_numbers)
    box = draw_card(painter, graph, cell.center(), fitted(values.shape, theme.px(side)), words)
    draw_picture(
        painter, theme, box, signed_pixels(theme, values / (np.abs(values).max() or 1), MAP_STRENGTH)
    )
    painter.setPen(theme.color("ink"))
    painter.setFont(theme.font(12))
    for place, value in np.ndenumerate(values) if has_numbers else ():
        text = fixed(round(value, 2), 2)
        painter.drawText(cell_of(box, values.shape, *place), Qt.AlignmentFlag.AlignCenter, text)
    draw_frame(painter, theme, cell_of(box, values.shape, row, column))
