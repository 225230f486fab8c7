"""A few sentences of Markdown with typeset formulas. They can load nothing, and hold no HTML."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QAbstractTextDocumentLayout, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QSizePolicy, QWidget

from playground.course.books import Letters
from playground.messages import Refusal

from ..base.theme import Theme
from ..base.worker import Worker
from .prose_document import Mistake, Passage, ProseDocument


class Prose(QWidget):
    # The text is shown in full, so its `mistakes` are known.
    typeset = Signal()

    def __init__(self, theme: Theme, pixels: float = 15, bold: bool = False) -> None:
        super().__init__()
        self._theme, self._font = theme, theme.font(pixels, bold)
        self._worker: Worker | None = None
        self._shown: tuple[str, Letters] = ("", "prml")
        self._passage = Passage(*self._shown)
        self.document = ProseDocument(self._passage, [], theme, self._font, "ink")
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    @property
    def text(self) -> str:
        return self._shown[0]

    @property
    def mistakes(self) -> list[Mistake]:
        """The formulas that are shown as their source, in the error color."""
        return self.document.mistakes

    def show_text(self, text: str, letters: Letters) -> None:
        if (text, letters) == self._shown:
            return
        self._shown = text, letters
        passage = self._passage = Passage(text, letters)
        if self._worker is not None:
            self._worker.cancel()
        self.setAccessibleName(passage.spoken)
        self._lay_out([])
        if passage.formulas:
            if self._worker is None:
                self._worker = Worker(self)
                self._worker.finished.connect(self._lay_out)
                self._worker.failed.connect(self._fail)
            color, size = self._theme.hex("ink"), self._font.pixelSize()
            self._worker.start(lambda _: passage.typeset(color, size))

    def _fail(self, error: Exception) -> None:
        raise error

    def _lay_out(self, pictures: Sequence[bytes | Refusal]) -> None:
        """Until the formulas are typeset, their places stay blank."""
        self.document = ProseDocument(self._passage, pictures, self._theme, self._font, "ink")
        self._fit(self.width())
        self.updateGeometry()
        self.update()
        if len(pictures) == len(self._passage.formulas):
            self.typeset.emit()

    def _fit(self, width: int) -> None:
        self.document.fit(width, self.devicePixelRatioF())

    def place_at(self, point: QPoint) -> int:
        """The number of the character under the point in the document's plain text, or -1."""
        self._fit(self.width())
        return self.document.documentLayout().hitTest(QPointF(point), Qt.HitTestAccuracy.ExactHit)

    def heightForWidth(self, width: int) -> int:
        self._fit(width)
        return math.ceil(self.document.size().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        self._fit(self.width())
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, self._theme.color("ink"))
        with QPainter(self) as painter:
            self.document.documentLayout().draw(painter, context)
