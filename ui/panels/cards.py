"""A card frames a figure with its title, legend and caption, and hands it each new frame."""

import time
from collections.abc import Iterable
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, Signal
from PySide6.QtGui import QCursor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QToolTip, QWidget

from playground.topics.backprop.stops import Stop

from ..base.text import plain_tooltip, tr
from ..figures.figure import Figure
from ..figures.network.canvas import GraphCanvas
from ..runtime.examples import problem_of
from ..runtime.frame import Frame
from ..widgets.controls import Line, column, icon_button, label, row, scrolling
from ..widgets.legend import Legend
from .maximizing import Maximizer

F = TypeVar("F", bound=Figure)


class Card(QFrame):
    # The figure to export, as it is on the screen.
    export_asked = Signal(object)
    least_height_with_caption = 175
    least_height_with_legend = 0
    # A class has no mouse, so a slide keeps the caption.
    gives_hints = True

    def __init__(self, figure: Figure, body: QWidget | None = None) -> None:
        super().__init__()
        px = figure.theme.px
        self.setProperty("look", "card")
        self.figure, self._body = figure, body or figure
        self.message = label(look="cover", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setParent(self._body)
        self.message.hide()
        self._title, self.subtitle, self.caption = label(look="title"), Line(), Line("small")
        self.export_button = icon_button(
            figure.theme,
            "tray-arrow-down",
            tr("Export this figure…"),
            lambda: self.export_asked.emit(self.figure),
            size=24,
        )
        self.maximizer = Maximizer(figure.theme, self)
        buttons = row(self.export_button, self.maximizer.button, spacing=0)
        # In the window an "example" is a row of the data, so the badge has another word.
        self.badge = label(tr("Demo"), "badge")
        self.badge.setToolTip(tr("This shows a built-in problem, not your project."))
        self.badge.hide()
        heading = row(self.badge, self._title, spacing=px(6))
        heading.setAlignment(self.badge, Qt.AlignmentFlag.AlignVCenter)
        self.header = row(heading, self.subtitle, buttons, spacing=px(8))
        self.header.setStretch(1, 1)
        self.legend = Legend(figure.theme)
        self.tools = row(spacing=px(6))
        self.footer = row(self.caption, spacing=px(10))
        self.footer.setStretch(0, 1)
        parts = (self.header, self.tools, self._body, self.legend, self.footer)
        self.rows = column(*parts, spacing=px(4), margins=(px(14), px(8), px(10), px(8)))
        self.rows.setStretch(2, 1)
        self.setLayout(self.rows)
        self._read_out = ""
        # The latest frame, whether or not the figure has drawn it.
        self.frame: Frame | None = None
        self._next_drawing = 0.0
        self.watch(figure)
        self._body.installEventFilter(self)

    def watch(self, figure: Figure) -> None:
        """Show what is under the pointer in place of the caption."""
        figure.hovered.connect(self._show_read_out, Qt.ConnectionType.UniqueConnection)
        figure.redraw_asked.connect(self._present_again, Qt.ConnectionType.UniqueConnection)
        figure.installEventFilter(self)

    def has_figure(self, name: str) -> bool:
        """Whether it can show a figure of this name, even if it shows another one now."""
        return any(getattr(figure, "name", "") == name for figure in self.findChildren(Figure))

    def _present_again(self) -> None:
        if self.frame is not None:
            self.present(self.frame)

    def present(self, frame: Frame) -> None:
        earlier, self.frame = self.frame, frame
        speed, pause = frame.options.speed, self.figure.seconds_between_drawings
        is_early = (not speed or speed * pause > 1) and time.monotonic() < self._next_drawing
        can_wait = self.figure.draws_only_results or frame.is_example or is_early
        if can_wait and frame is not earlier and frame.only_trains_on(earlier):
            return
        self._next_drawing = time.monotonic() + pause
        self.figure.is_passing = frame.is_training and not frame.is_example
        self.figure.example = problem_of(frame)
        self.figure.present(frame)
        self.figure.follow_subject(frame.project.experiment.data.source)
        self._title.setText(self.figure.title)
        self.figure.setAccessibleName(self.figure.title)
        self.badge.setVisible(frame.is_example)
        warning = [self.badge.toolTip()] if frame.is_example else []
        self.figure.setAccessibleDescription(" ".join([*warning, self.figure.caption]))
        self.subtitle.show_text(self.figure.subtitle)
        self.legend.show_keys(self.figure.outer_keys)
        self._offer_legend()
        self.export_button.setEnabled(not self.figure.message)
        self.message.setText(self.figure.message)
        self.message.setVisible(bool(self.figure.message))
        self._cover_body()
        if self.figure.pointer is not None:  # The numbers under it may have changed.
            self.figure.move_pointer(self.figure.pointer)
        self._show_read_out("" if self.figure.message else self._read_out)

    def _offer_legend(self) -> None:
        has_room = self.height() >= self.figure.theme.px(self.least_height_with_legend)
        self.legend.setVisible(has_room and bool(self.figure.outer_keys) and not self.figure.message)

    def _cover_body(self) -> None:
        if self.figure.message:
            self.message.setGeometry(self._body.rect())
            self.message.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._cover_body()
        elif event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.update()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        """A figure that takes the arrow keys is framed while it has them."""
        super().paintEvent(event)
        if self.figure.hasFocus() and self.figure.focusPolicy() != Qt.FocusPolicy.ClickFocus:
            theme = self.figure.theme
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(theme.color("positive"), 2 * theme.scale))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), theme.px(8), theme.px(8))

    def _show_read_out(self, text: str) -> None:
        if text != self._read_out and self.caption.isHidden():
            pointer = self.figure.pointer  # The keyboard's pointer may be far from the mouse.
            place = QCursor.pos() if pointer is None else self.figure.mapToGlobal(pointer.toPoint())
            QToolTip.showText(place, text and plain_tooltip(text), self)
        self._read_out = text
        # A hint tells what a click does to the user's project, and an example cannot change that.
        hint = self.figure.hint if self.gives_hints and not self.figure.example else ""
        self.caption.show_text(text or hint or self.figure.caption)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # A card this low needs the caption's line for its plot.
        self.caption.setVisible(self.height() >= self.figure.theme.px(self.least_height_with_caption))
        self._offer_legend()


def zooms_of(cards: Iterable[Card]) -> dict[str, tuple[float | None, ...]]:
    return {card.figure.name: card.figure.zoom_to_keep() for card in cards if hasattr(card.figure, "name")}


class SwitchingCard(Card):
    """Shows one of several figures."""

    def __init__(self, *figures: Figure) -> None:
        self._stack = QStackedWidget()
        super().__init__(figures[0], self._stack)
        for figure in figures:
            self.add(figure)

    def switch_to(self, figure: Figure) -> None:
        self.figure = figure
        self._stack.setCurrentWidget(figure)

    def add(self, figure: F) -> F:
        self._stack.addWidget(figure)
        self.watch(figure)
        return figure


class GraphCard(Card):
    """Scrolls and zooms a network that is too large for it."""

    def __init__(self, graph: GraphCanvas) -> None:
        self.scroller = scrolling(graph, sideways=True)
        super().__init__(graph, self.scroller)
        self._graph = graph
        self._stop_shown: Stop | None = None
        theme = graph.theme
        self.zoom_buttons = [
            icon_button(theme, "magnify-minus-outline", tr("Zoom out"), lambda: graph.zoom(-2), size=24),
            icon_button(theme, "magnify-plus-outline", tr("Zoom in"), lambda: graph.zoom(2), size=24),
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
        """Scroll sideways until the layer is visible, in a network too deep for the card."""
        bar, width = self.scroller.horizontalScrollBar(), self.scroller.viewport().width()
        x = self._graph.places.columns[layer].x
        margin = min(1.5 * self._graph.arrangement.column_width, width / 2)
        bar.setValue(round(min(max(bar.value(), x + margin - width), x - margin)))

    def _offer_zoom(self) -> None:
        for button in self.zoom_buttons:
            button.setVisible(self._graph.can_zoom)
