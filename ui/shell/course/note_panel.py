"""A user's own title and note in the banner. They are never translated, formatted or marked up."""

import math

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextEdit

from playground.course.notes import Note

from ...base.text import tr
from ...base.theme import Theme
from ...widgets.controls import Line, column, icon_button, row

_MOST_LINES = 5


class _Words(QTextEdit):
    """As high as its text, up to a few lines; the rest scrolls, so no note can crowd the view out."""

    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setProperty("look", "note")
        self.setAccessibleName(tr("Note"))
        # A click must leave Space and the arrows to the view.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAcceptDrops(False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().lineSpacing())

    def sizeHint(self) -> QSize:
        most = _MOST_LINES * (self.fontMetrics().lineSpacing() + 1)
        return QSize(0, min(math.ceil(self.document().size().height()), most))


class NotePanel(QFrame):
    """It folds and does not close: the note is part of the project."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._note: Note | None = None
        self.title, self.words = Line("title"), _Words()
        self.fold_button = icon_button(
            theme,
            "chevron-up",
            tr("Hide or show the note"),
            lambda: self._unfold(self.words.isHidden()),
            size=22,
        )
        self.setLayout(column(row(self.title, self.fold_button), self.words, spacing=theme.px(2)))

    def show_note(self, note: Note | None) -> None:
        self.setVisible(note is not None)
        if note is not None and note is not self._note:
            self._note = note
            self.title.show_text(" ".join(note.title.split()))
            self.words.setPlainText(note.text)
            self.fold_button.setVisible(bool(note.text))
            self._unfold(bool(note.text))

    def _unfold(self, is_open: bool) -> None:
        self.words.setVisible(is_open)
        self.fold_button.setIcon(self._theme.icon("chevron-up" if is_open else "chevron-down", "muted"))
