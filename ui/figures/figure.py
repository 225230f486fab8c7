"""A figure draws a frame and knows nothing else of the app; a card frames it with a title and a caption."""

import time
from typing import ClassVar, TypeVar

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QCursor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QToolTip, QWidget

from playground.files.spreadsheet import Columns

from ..base.text import explain, plain_tooltip, tr
from ..base.theme import Theme
from ..runtime.frame import Frame
from ..widgets.controls import Line, column, icon_button, label, row
from ..widgets.legend import Key, Legend

T = TypeVar("T")


class Figure(QWidget):
    # What is under the pointer; empty when nothing is.
    hovered = Signal(str)
    # On the command line, and as the name of an exported file.
    name: ClassVar[str]
    # Then training alone gives no reason to draw it again.
    draws_only_results: ClassVar[bool] = False
    # For one that can do without some frames when training runs flat out.
    seconds_between_drawings: ClassVar[float] = 0.0

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.frame: Frame | None = None
        self.title = ""
        self.subtitle = ""
        # One sentence on how to read it.
        self.caption = ""
        # What can be done with it. On screen this takes the caption's place.
        self.hint = ""
        # Keys of a legend that the figure does not draw itself.
        self.outer_keys: list[Key] = []
        # Why there is nothing to show; empty if there is something.
        self.message = ""
        # Where the mouse rests on it.
        self.pointer: QPointF | None = None

    def take(self, frame: Frame, name: str, kind: type[T]) -> T | None:
        """An analysis's result. Without one, `message` says why."""
        value, result = frame.found(name, kind), frame.results.get(name)
        if value is not None:
            self.message = ""
        elif result and result.refusal:
            self.message = explain(result.refusal)
        else:
            self.message = tr("Cancelled.") if result and result.is_cancelled else tr("Computing…")
        return value

    def present(self, frame: Frame) -> None:
        raise NotImplementedError

    def words_at(self, place: QPointF) -> str:
        """What is at this pixel."""
        return ""

    def move_pointer(self, place: QPointF | None) -> None:
        self.pointer = place
        self.hovered.emit("" if place is None or self.message else self.words_at(place))

    def leaveEvent(self, event: QEvent) -> None:
        if self.pointer is not None:
            self.move_pointer(None)

    def draw(self, painter: QPainter) -> None:
        """Paint it with plain pens, which every format can hold."""
        raise NotImplementedError

    def numbers(self) -> Columns:
        """What is plotted."""
        raise NotImplementedError

    def paper_size(self) -> QSize:
        """The least room that it needs when exported."""
        return QSize(560, 380)

    @classmethod
    def paper_kind(cls) -> type["Figure"]:
        """The figure to export in its place: one that can be made from a theme alone."""
        return cls


class Card(QFrame):
    # The kind of figure to export.
    export_asked = Signal(object)
    least_height_with_caption = 175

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
            lambda: self.export_asked.emit(self.figure.paper_kind()),
            size=24,
        )
        self.header = row(self._title, self.subtitle, self.export_button, spacing=px(8))
        self.header.setStretch(1, 1)
        self.legend = Legend(figure.theme)
        self.tools = row(spacing=px(6))
        self.footer = row(self.caption, spacing=px(10))
        self.footer.setStretch(0, 1)
        self.rows = column(
            self.header,
            self.tools,
            self._body,
            self.legend,
            self.footer,
            spacing=px(4),
            margins=(px(14), px(8), px(10), px(8)),
        )
        self.rows.setStretch(2, 1)
        self.setLayout(self.rows)
        self._read_out = ""
        self._frame: Frame | None = None
        self._next_drawing = 0.0
        self.watch(figure)
        self._body.installEventFilter(self)

    def watch(self, figure: Figure) -> None:
        """Show what is under the pointer in place of the caption."""
        figure.hovered.connect(self._show_read_out, Qt.ConnectionType.UniqueConnection)
        figure.installEventFilter(self)

    def present(self, frame: Frame) -> None:
        earlier, self._frame = self._frame, frame
        is_early = not frame.options.speed and time.monotonic() < self._next_drawing
        can_wait = self.figure.draws_only_results or is_early
        if can_wait and frame is not earlier and frame.only_trains_on(earlier):
            return
        self._next_drawing = time.monotonic() + self.figure.seconds_between_drawings
        self.figure.present(frame)
        self._title.setText(self.figure.title)
        self.figure.setAccessibleName(self.figure.title)
        self.figure.setAccessibleDescription(self.figure.caption)
        self.subtitle.show_text(self.figure.subtitle)
        self.legend.show_keys(self.figure.outer_keys)
        self.legend.setVisible(bool(self.figure.outer_keys) and not self.figure.message)
        self.export_button.setEnabled(not self.figure.message)
        self.message.setText(self.figure.message)
        self.message.setVisible(bool(self.figure.message))
        self._cover_body()
        if self.figure.pointer is not None:  # The numbers under it may have changed.
            self.figure.move_pointer(self.figure.pointer)
        self._show_read_out("" if self.figure.message else self._read_out)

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
                painter.setPen(QPen(theme.color("positive"), 2))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), theme.px(8), theme.px(8))

    def _show_read_out(self, text: str) -> None:
        if text != self._read_out and self.caption.isHidden():
            pointer = self.figure.pointer  # The keyboard's may be far from the mouse.
            place = QCursor.pos() if pointer is None else self.figure.mapToGlobal(pointer.toPoint())
            QToolTip.showText(place, text and plain_tooltip(text), self)
        self._read_out = text
        self.caption.show_text(text or self.figure.hint or self.figure.caption)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # A card this low needs the caption's line for its plot.
        self.caption.setVisible(self.height() >= self.figure.theme.px(self.least_height_with_caption))


class SwitchingCard(Card):
    """Shows one of several figures."""

    def __init__(self, *figures: Figure) -> None:
        self._stack = QStackedWidget()
        super().__init__(figures[0], self._stack)
        for figure in figures:
            self._stack.addWidget(figure)
            self.watch(figure)

    def switch_to(self, figure: Figure) -> None:
        self.figure = figure
        self._stack.setCurrentWidget(figure)
