"""The field for an answer. It stands where the question has its "?"."""

import re

from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QWidget

from playground.course.matrix_text import MAX_CHARACTERS, read_matrix
from playground.course.practice.record import Shape
from playground.messages import Refusal
from playground.topics.autodiff.tokens import plain_text

from ....base.text import parse_number, tr
from ....base.theme import Theme

_WALKING_KEYS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End)
_SHAPE = re.compile(r"[(\[]?\s*(\d{1,6})\s*(?:[x×*,\s]|by|行)\s*(\d{1,6})\s*列?[)\]]?", re.IGNORECASE)
_PADDING = 24


def parse_shape(text: str) -> Shape:
    if (found := _SHAPE.fullmatch(plain_text(text).strip())) is None:
        raise Refusal("A shape is rows × columns. Type it as 4x5 or as 4 5.")
    return int(found[1]), int(found[2])


def parse_entries(text: str, shape: Shape) -> list[float]:
    """One number, a row, or several rows of a matrix of this shape. A column may be given as a row."""
    rows = read_matrix(text)
    if len(rows) == len(rows[0]) == 1:
        return [parse_number(rows[0][0])]
    if len(rows) > 1 and len(rows[0]) not in (1, shape[1]):
        raise Refusal(
            "That is a {given} matrix, and this one is {shape}.",
            given=f"{len(rows)} × {len(rows[0])}",
            shape="{} × {}".format(*shape),
        )
    return [parse_number(entry) for row in rows for entry in row]


class AnswerField(QLineEdit):
    """It keeps the focus, so while it is empty it lets the window have Undo and the walking keys."""

    def __init__(self, theme: Theme, host: QWidget) -> None:
        super().__init__(host, maxLength=MAX_CHARACTERS + 1)
        self._theme, self._host, self.place = theme, host, QRect()
        self.setAccessibleName(tr("Your answer"))
        self.setPlaceholderText("?")
        # A Chinese input method would intercept the digits.
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, False)
        self.setStyleSheet(
            f"QLineEdit {{ min-height: 0; padding: 0 {theme.px(3)}px; font-size: {theme.px(15)}px; "
            f"border: {theme.px(2)}px solid {theme.hex('positive')}; }}"
        )
        self.textChanged.connect(self._fit)
        self.hide()

    def stand_at(self, place: QRect) -> None:
        """With an empty place it is not seen, but it still takes Enter."""
        self.place = place
        self._fit()
        self.raise_()

    def _fit(self) -> None:
        """It grows with a long expression, as far as its card allows."""
        place, room = QRect(self.place), self._host.width()
        if not place.isEmpty():
            wanted = self.fontMetrics().horizontalAdvance(self.text()[:200]) + self._theme.px(_PADDING)
            place.setWidth(min(max(place.width(), wanted), room))
            place.moveLeft(max(min(place.left(), room - place.width()), 0))
        self.setGeometry(place)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            keys = QKeySequence.StandardKey
            undoes = event.matches(keys.Undo) or event.matches(keys.Redo)
            if not self.text() and (undoes or event.key() in _WALKING_KEYS):
                event.ignore()
                return False
        return super().event(event)
