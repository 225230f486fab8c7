"""The network, with the two weights of the plane marked. A click picks another."""

from PySide6.QtCore import QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter

from playground.network.links import BIAS, Link

from ...base.text import tr
from ...base.theme import Theme
from ...runtime.frame import Frame
from ...widgets.pictures import draw_frame
from .functions import FunctionGraph
from .geometry import Geometry
from .links import draw_pill, pill_box


class PickingGraph(FunctionGraph):
    # Its card is narrow.
    image_side = 50
    picked = Signal(object)
    # A unit, and where on the screen to open its menu.
    menu_asked = Signal(object, QPoint)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.add_key_pointer()
        self.picks: list[Link] = []

    def picks_in(self, frame: Frame) -> list[Link]:
        """The weights along the two axes; none if the axes are no single weights."""
        raise NotImplementedError

    def column_width(self) -> float:
        return self.theme.px(78) if self._is_on_images else super().column_width()

    def present(self, frame: Frame) -> None:
        super().present(frame)
        self.picks = self.picks_in(frame)
        self.hint = tr("Click two weights · right-click a unit to swap or flip it")
        if not self.picks:
            self.hint = tr("Right-click a hidden unit to swap or flip it.")
        elif self._is_on_images:
            self.hint = tr("Click two weights, in the kernels or on the links.")

    def draw_network(self, painter: QPainter, geometry: Geometry) -> None:
        super().draw_network(painter, geometry)
        # At different places along their links, so that the marks of neighbors do not cover each other.
        for link, sign, share in zip(self.picks, "↔↕", (0.7, 0.25), strict=False):
            if link in geometry.number_of:
                center = geometry.path(geometry.number_of[link]).pointAtPercent(share)
            elif cell := geometry.weight_rect(link):
                draw_frame(painter, self.theme, cell)
                # Beside the cell, which it would hide.
                center = cell.center() + (
                    QPointF(-1, -1) if sign == "↔" else QPointF(0.6, 1.2)
                ) * self.theme.px(14)
                painter.drawLine(cell.center(), center)
            elif not link.joins_units and (box := geometry.item_of((link.layer, link.unit))):
                center = QPointF(box.topRight() if link.source == BIAS else box.topLeft())
            else:
                continue
            draw_pill(
                painter,
                self.theme,
                pill_box(self.theme, center, sign, 13),
                sign,
                "card",
                "ink",
                "card",
                size=13,
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        thing = self.thing_at(event.position())
        link = Link(*thing, BIAS) if isinstance(thing, tuple) else thing
        if (
            event.button() == Qt.MouseButton.LeftButton
            and link
            and self.project.network.architecture.has(link)
        ):
            self.picked.emit(link)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        unit = self.places.unit_at(QPointF(event.pos()))
        if unit is not None and 0 < unit[0] < self.project.network.architecture.depth:
            self.menu_asked.emit(unit, event.globalPos())
