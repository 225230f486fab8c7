"""A card around a network drawing, which scrolls and zooms when the network is too large for it."""

from playground.topics.backprop.stops import Stop

from ...base.text import tr
from ...runtime.frame import Frame
from ...widgets.controls import icon_button, scrolling
from ..figure import Card
from .canvas import GraphCanvas


class GraphCard(Card):
    def __init__(self, graph: GraphCanvas) -> None:
        self.scroller = scrolling(graph, sideways=True)
        super().__init__(graph, self.scroller)
        self._graph = graph
        self._stop_shown: Stop | None = None
        self.zoom_buttons = [
            icon_button(
                graph.theme, "magnify-minus-outline", tr("Zoom out"), lambda: graph.zoom(-2), size=24
            ),
            icon_button(graph.theme, "magnify-plus-outline", tr("Zoom in"), lambda: graph.zoom(2), size=24),
        ]
        for place, button in enumerate(self.zoom_buttons):
            self.header.insertWidget(2 + place, button)
        graph.arranged.connect(self._offer_zoom)

    def present(self, frame: Frame) -> None:
        super().present(frame)
        self._offer_zoom()
        if frame.walk and frame.walk.stop != self._stop_shown:
            self._stop_shown = frame.walk.stop
            self._scroll_to(max(frame.walk.stop.layer, 0))

    def _scroll_to(self, layer: int) -> None:
        """Sideways, in a network too deep for the card."""
        bar, width = self.scroller.horizontalScrollBar(), self.scroller.viewport().width()
        x, margin = self._graph.places.columns[layer].x, min(1.5 * self._graph.column_width(), width / 2)
        bar.setValue(round(min(max(bar.value(), x + margin - width), x - margin)))

    def _offer_zoom(self) -> None:
        for button in self.zoom_buttons:
            button.setVisible(self._graph.can_zoom)
