"""Picking two weights in a network drawing, for the axes of a plane."""

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter

from playground.network.links import BIAS, Link

from ...widgets.pictures import draw_frame
from .canvas import GraphCanvas
from .links import draw_pill, pill_box


class WeightPicker(QObject):
    picked = Signal(object)
    # A hidden unit, and where on the screen to open its menu.
    menu_asked = Signal(object, QPoint)

    def __init__(self, graph: GraphCanvas) -> None:
        super().__init__(graph)
        self._graph = graph
        # The weights along the two axes; none if the axes are not single weights.
        self.picks: list[Link] = []
        graph.add_key_pointer()
        graph.installEventFilter(self)

    def draw(self, painter: QPainter) -> None:
        theme, geometry = self._graph.theme, self._graph.places
        # At different places along their links, so that the marks of neighbors do not cover each other.
        for link, sign, share in zip(self.picks, "↔↕", (0.7, 0.25), strict=False):
            if link in geometry.number_of:
                center = geometry.path(geometry.number_of[link]).pointAtPercent(share)
            elif cell := geometry.weight_rect(link):
                draw_frame(painter, theme, cell)
                # Beside the cell, which it would hide.
                direction = QPointF(-1, -1) if sign == "↔" else QPointF(0.6, 1.2)
                center = cell.center() + direction * theme.px(14)
                painter.drawLine(cell.center(), center)
            elif not link.joins_units and (box := geometry.item_of((link.layer, link.unit))):
                center = QPointF(box.topRight() if link.source == BIAS else box.topLeft())
            else:
                continue
            draw_pill(painter, theme, pill_box(theme, center, sign, 13), sign, "card", "ink", "card", size=13)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.LeftButton:
            is_press = event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)
            if is_press and (link := self._graph.weight_at(event.position())):
                self.picked.emit(link)
        elif isinstance(event, QContextMenuEvent):
            unit = self._graph.places.unit_at(QPointF(event.pos()))
            if unit is not None and 0 < unit[0] < self._graph.project.network.architecture.depth:
                self.menu_asked.emit(unit, event.globalPos())
        return False
