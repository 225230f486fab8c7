"""A layout's columns and rows as boxes and curves, in the pixels of an unzoomed drawing."""

from itertools import accumulate, pairwise

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QFontMetricsF, QPainterPath

from playground.topics.autodiff.study import Drawing
from playground.topics.autodiff.writing import written_step

from ...base.theme import Theme

TITLE_SIZE, VALUE_SIZE, SMALL_SIZE = 12, 13, 11
BOX_HEIGHT, PILL_HEIGHT = 40, 16
_GAP, _MARGIN, _PADDING = 40, 8, 14


class Places:
    """`text_width` is that of the widest number. Pills hang under the boxes, and need higher rows."""

    def __init__(self, theme: Theme, drawing: Drawing, text_width: float, has_pills: bool) -> None:
        graph, layout, px = drawing.graph, drawing.layout, theme.px
        self.titles = {number: written_step(graph, number) for number in layout.columns}
        advance = QFontMetricsF(theme.font(TITLE_SIZE)).horizontalAdvance
        widths = [text_width + px(_PADDING)] * (max(layout.columns.values()) + 1)
        for number, column in layout.columns.items():
            widths[column] = max(widths[column], advance(self.titles[number]) + px(_PADDING))
        lefts = [*accumulate((width + px(_GAP) for width in widths), initial=float(px(_MARGIN)))]
        pill = px(PILL_HEIGHT - 4) * has_pills
        pitch = px(BOX_HEIGHT + (7 if has_pills else 12)) + pill
        self.size = QSizeF(lefts[-1] - px(_GAP - _MARGIN), layout.rows * pitch + px(4))

        def middle(height: float) -> float:
            return height * pitch - pill / 2 + px(3)

        self.boxes = {
            number: QRectF(
                lefts[column],
                middle(layout.heights[number, column]) - px(BOX_HEIGHT) / 2,
                widths[column],
                px(BOX_HEIGHT),
            )
            for number, column in layout.columns.items()
        }
        # By (target, the operand's place): the link, and the middle of its last stretch.
        self.paths: dict[tuple[int, int], QPainterPath] = {}
        self.label_places: dict[tuple[int, int], QPointF] = {}
        for target, box in self.boxes.items():
            operands = graph.nodes[target].operands
            lanes = {
                place: [
                    QPointF(x, middle(height) + pill / 2)
                    for column, height in layout.route(source, target)
                    for x in (lefts[column], lefts[column] + widths[column])
                ]
                for place, source in enumerate(operands)
                if source in self.boxes
            }
            for place, points in lanes.items():
                source = self.boxes[operands[place]]
                points.insert(0, QPointF(source.right(), source.center().y()))
            # Links arrive in the order of their heights, so they do not cross at the box.
            for rank, place in enumerate(sorted(lanes, key=lambda place: lanes[place][-1].y())):
                offset, points = (rank - (len(lanes) - 1) / 2) * px(38) / len(lanes), lanes[place]
                if operands.count(operands[place]) > 1 and len(points) == 1:
                    points[0] += QPointF(0, offset)
                points.append(QPointF(box.left(), box.center().y() + offset))
                self.paths[target, place] = _curve(points)
                self.label_places[target, place] = (points[-2] + points[-1]) / 2


def _curve(points: list[QPointF]) -> QPainterPath:
    path = QPainterPath(points[0])
    for start, end in pairwise(points):
        between = (start.x() + end.x()) / 2
        path.cubicTo(QPointF(between, start.y()), QPointF(between, end.y()), end)
    return path
