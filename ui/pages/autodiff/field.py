"""The field for an expression. It underlines the place of a fault."""

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from playground.topics.autodiff.graph import Span
from playground.topics.autodiff.tokens import MAX_CHARACTERS

from ...base.text import tr
from ...base.theme import Theme

# A longer text can only come from an edited file. Qt would take minutes to wrap it, and it is refused anyway.
_MOST_SHOWN = 5 * MAX_CHARACTERS


class ExpressionField(QPlainTextEdit):
    # The text, once the user has pressed Enter or left the field.
    entered = Signal(str)
    refused = Signal(str)

    def __init__(self, theme: Theme) -> None:
        super().__init__(tabChangesFocus=True)
        self._theme = theme
        self.setAccessibleName(tr("Expression"))
        self.setToolTip(
            tr(
                "+ − × ÷ ^, exp, log, sin, cos, tanh, sqrt, max, logistic\n"
                "Name a part: b = a + a; c = b + b\n"
                "Choose a branch: x^2 if x > 0 else sin(x)"
            )
        )
        self.setAcceptDrops(False)  # A dropped file is for the window.
        self.textChanged.connect(lambda: self.setExtraSelections([]))

    def show_text(self, text: str, fault: Span | None) -> None:
        """What the user is still typing is left alone."""
        if self.document().isModified():
            return
        text = text[:_MOST_SHOWN]
        if text != self.toPlainText():
            # The text goes in as an edit, so that Undo in the field brings back what a preset has replaced.
            self.selectAll()
            self.insertPlainText(text)
            self.moveCursor(QTextCursor.MoveOperation.Start)
            self.document().setModified(False)
        if fault is None or fault[0] == fault[1]:
            self.setExtraSelections([])
        elif not self.extraSelections():
            self._point_at(text, fault)

    def _point_at(self, text: str, span: Span) -> None:
        # Qt counts UTF-16 units, and a letter such as 𝑥 is two of them.
        start, end = (len(text[:place].encode("utf-16-le", "surrogatepass")) // 2 for place in span)
        cursor, look = self.textCursor(), QTextCharFormat()
        cursor.setPosition(start)
        self.setTextCursor(cursor)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        look.setBackground(self._theme.color("validation", 0.25))
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(self._theme.color("validation"))
        mark = QTextEdit.ExtraSelection()
        mark.cursor, mark.format = cursor, look
        self.setExtraSelections([mark])

    def insertFromMimeData(self, source: QMimeData) -> None:
        """Qt would take seconds to wrap a very long text, which the parser then refuses anyway."""
        count = len(self.toPlainText()) - len(self.textCursor().selectedText()) + len(source.text())
        if count > MAX_CHARACTERS:
            self.refused.emit(
                tr(
                    "The text has {count:,} characters; the limit is {limit:,}.",
                    count=count,
                    limit=MAX_CHARACTERS,
                )
            )
        else:
            super().insertFromMimeData(source)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        else:
            self.clearFocus()  # This frees the arrow keys for stepping through the walk.

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        # The field's own menu, or another window, does not end the typing.
        is_pause = event.reason() in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)
        if not is_pause:
            self.finish()

    def finish(self) -> None:
        if self.document().isModified():
            self.document().setModified(False)
            self.entered.emit(self.toPlainText())
