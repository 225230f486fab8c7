"""A figure draws a frame and knows nothing else of the app; a card frames it with a title and a caption."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCursor, QResizeEvent
from PySide6.QtWidgets import QFrame, QToolTip, QWidget

from ..frame import Frame
from ..text import plain_tooltip
from ..theme import Theme
from .controls import Line, column, label, row


_LEAST_HEIGHT_WITH_CAPTION = 175


class Figure(QWidget):
    # What is under the pointer; empty when nothing is.
    hovered = Signal(str)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.frame: Frame | None = None
        self.title = ""
        self.subtitle = ""
        # One sentence on how to read it.
        self.caption = ""

    def present(self, frame: Frame) -> None:
        raise NotImplementedError


class Card(QFrame):
    def __init__(self, figure: Figure, body: QWidget | None = None) -> None:
        super().__init__()
        px = figure.theme.px
        self.setProperty("look", "card")
        self.figure = figure
        self._title, self.subtitle, self.caption = label(look="title"), Line(), Line("small")
        self.header = row(self._title, self.subtitle, spacing=px(8))
        self.header.setStretch(1, 1)
        self.tools = row(spacing=px(6))
        self.footer = row(self.caption, spacing=px(10))
        self.footer.setStretch(0, 1)
        self.rows = column(
            self.header,
            self.tools,
            body or figure,
            self.footer,
            spacing=px(4),
            margins=(px(14), px(8), px(10), px(8)),
        )
        self.rows.setStretch(2, 1)
        self.setLayout(self.rows)
        self._read_out = ""
        self.watch(figure)

    def watch(self, figure: Figure) -> None:
        """Show what is under the pointer in place of the caption."""
        figure.hovered.connect(self._show_read_out, Qt.ConnectionType.UniqueConnection)

    def present(self, frame: Frame) -> None:
        self.figure.present(frame)
        self._title.setText(self.figure.title)
        self.figure.setAccessibleName(self.figure.title)
        self.figure.setAccessibleDescription(self.figure.caption)
        self.subtitle.show_text(self.figure.subtitle)
        self._show_read_out(self._read_out)

    def _show_read_out(self, text: str) -> None:
        if text != self._read_out and self.caption.isHidden():
            QToolTip.showText(QCursor.pos(), text and plain_tooltip(text), self)
        self._read_out = text
        self.caption.show_text(text or self.figure.caption)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # A card this low needs the caption's line for its plot.
        self.caption.setVisible(self.height() >= self.figure.theme.px(_LEAST_HEIGHT_WITH_CAPTION))
