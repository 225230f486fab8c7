"""Typeset formulas. Typesetting takes tens of milliseconds, so it is done off the GUI thread and kept."""

import re
import threading
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QByteArray, QRectF, QSize
from PySide6.QtGui import QFontDatabase, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from ..base.theme import Theme
from ..base.worker import Worker

_FONT_PIXELS = 20
# ziamath reads every glyph through one shared position in its font file, so threads must take turns.
_TYPESETTER = threading.Lock()


@lru_cache(maxsize=512)
def typeset(latex: str, color: str, size: float) -> bytes:
    with _TYPESETTER:
        import ziamath  # Loads its fonts, which start-up should not wait for.

        ziamath.config.svg2 = False  # Qt reads only SVG 1.2.
        svg = str(ziamath.Latex(latex, size=size, color=color).svg())
    # In a PDF, Qt would outline every glyph.
    return svg.replace("<svg ", '<svg stroke-width="0" ', 1).encode()


@cache
def math_font_family() -> str:
    """The typesetter's own font, so that lines of live numbers match the formulas above them."""
    spec = find_spec("ziamath")
    assert spec is not None
    font = Path(str(spec.origin)).parent / "fonts" / "STIXTwoMath-Regular.ttf"
    return QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(font)))[0]


class Formula(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.latex = ""
        self._picture = QSvgRenderer(self)
        self.worker = Worker(self)
        self.worker.finished.connect(self._show_picture)
        self.worker.failed.connect(self._fail)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_latex(self, latex: str) -> None:
        if latex != self.latex:
            self.latex = latex
            self.setAccessibleName(re.sub(r"\\textcolor\{#\w+\}", "", latex))
            color, size = self._theme.hex("ink"), self._theme.px(_FONT_PIXELS)
            self.worker.start(lambda _: typeset(latex, color, size))

    def _show_picture(self, svg: bytes) -> None:
        self._picture.load(QByteArray(svg))
        self.updateGeometry()
        self.update()

    def _fail(self, error: Exception) -> None:
        raise error

    def sizeHint(self) -> QSize:
        size, px = self._picture.defaultSize(), self._theme.px
        return QSize(max(size.width(), 0) + 2, min(max(size.height(), px(56)), px(70)))

    def minimumSizeHint(self) -> QSize:
        return QSize(self._theme.px(120), self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture.isValid():
            size = self._picture.viewBoxF().size()
            size *= min(1.0, (self.width() - 2) / size.width(), self.height() / size.height())
            place = QRectF(1, (self.height() - size.height()) / 2, size.width(), size.height())
            with QPainter(self) as painter:
                self._picture.render(painter, place)
