"""Lines of live numbers, fast enough to follow training.

Qt's rich text cannot stack an index under an exponent, and misplaces both in a math font. So the three tags
that such lines use (`span` with a color, `sub` and `sup`) are laid out here.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html.parser import HTMLParser

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from ..base.fonts import font_of
from ..base.theme import Theme
from .formula import math_font_family

_SIZES = (19, 17.5, 16)
# The accents that are drawn apart: a tilde, and the hat of a δ. Each has its sign, and how far it moves.
_RAISED = re.compile("(\u0303|(?<=[δ𝛿])\u0302)")
_SIGNS = {"\u0303": ("˜", -0.46, -0.2), "\u0302": ("ˆ", -0.34, -0.27)}
_INDEX_SIZE = 0.66
LINE_HEIGHT = 1.48


@dataclass(frozen=True)
class MathLine:
    html: str
    # `remark` follows the formula. `aside` stands in a column of its own, after a colored `sign`.
    remark: str = ""
    aside: str = ""
    sign: str = ""
    sign_color: str = ""


@dataclass
class _Atom:
    text: str
    color: str
    indices: dict[str, str] = field(default_factory=lambda: {"sub": "", "sup": ""})


class _Words(HTMLParser):
    """Splits a line where it may wrap: before a plus or an equals sign."""

    def __init__(self, markup: str, ink: str) -> None:
        super().__init__()
        self.words: list[list[_Atom]] = [[_Atom("", ink)]]
        self._colors, self._index = [ink], ""
        self.feed(markup.replace("\u2060", ""))
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "span":
            self._colors.append((dict(attrs).get("style") or "").removeprefix("color:"))
        else:
            self._index = tag

    def handle_endtag(self, tag: str) -> None:
        if tag == "span":
            self._colors.pop()
        else:
            self._index = ""

    def handle_data(self, data: str) -> None:
        if self._index:
            self.words[-1][-1].indices[self._index] += data
            return
        spaced = re.sub(r" ?× ?", "\u2009×\u2009", data)
        for place, text in enumerate(re.split(r"(?<!⋯)(?= [+=] |\u2003)", spaced)):
            if place:
                self.words.append([])
            self.words[-1].append(_Atom(text, self._colors[-1]))


@dataclass(frozen=True)
class Run:
    start: QPointF
    text: str
    font: QFont
    color: str


class Typesetting:
    """Lines set into a width. `runs` is what to draw; `width` and `height` are what it takes.

    `ends` has, for each line that was given, the number of lines of type up to its end.
    """

    def __init__(
        self, theme: Theme, lines: Sequence[MathLine], width: float, size: float = 19, has_column: bool = True
    ) -> None:
        """Without a column of their own, the asides follow their lines."""
        self._theme, self._size = theme, theme.px(size)
        self._large, self._index = font_of(math_font_family()), font_of(math_font_family())
        self._large.setPixelSize(self._size)
        self._index.setPixelSize(round(self._size * _INDEX_SIZE))
        self._small = theme.font(max(size * 0.64, 11.5) if size > 14 else size * 0.7)
        fonts = (self._large, self._index, self._small)
        self._advance = {id(font): QFontMetricsF(font).horizontalAdvance for font in fonts}
        self.runs: list[Run] = []
        gap = 2 * self._size
        asides = [f"{line.sign}  {line.aside}" for line in lines if line.aside and has_column]
        aside_width = max((self._width(aside, self._small) + gap for aside in asides), default=0)
        self._right, self._reach, self._baseline = width - aside_width, 0.0, -0.42 * self._size
        ends = [self._set_line(line, has_column) for line in lines]
        for line, baseline in zip(lines, ends, strict=True):
            if line.aside and has_column:
                self._put_aside(self._reach + gap, baseline, line)
        self.width, self.height = self._reach + aside_width, self._baseline + 0.5 * self._size
        self.ends = [round((end / self._size + 0.42) / LINE_HEIGHT) for end in ends]

    def _width(self, text: str, font: QFont) -> float:
        return self._advance[id(font)](text)

    def _put(self, x: float, baseline: float, text: str, font: QFont, color: str) -> float:
        if text:
            self.runs.append(Run(QPointF(x, baseline), text, font, color))
        return x + self._width(text, font)

    def _put_aside(self, x: float, baseline: float, line: MathLine) -> float:
        x = self._put(x, baseline, line.sign + "  ", self._small, line.sign_color)
        return self._put(x, baseline, line.aside, self._small, self._theme.hex("muted"))

    def _put_accented(self, x: float, atom: _Atom) -> float:
        """The font sets an accent at the height of a small letter, which is inside a capital or a δ."""
        first, *others = _RAISED.split(atom.text)
        x = self._put(x, self._baseline, first, self._large, atom.color)
        for accent, text in zip(others[::2], others[1::2], strict=True):
            sign, right, down = _SIGNS[accent]
            place = x + right * self._size, self._baseline + down * self._size
            self._put(*place, sign, self._large, atom.color)
            x = self._put(x, self._baseline, text, self._large, atom.color)
        return x

    def _atom_width(self, atom: _Atom) -> float:
        indices = max(self._width(text, self._index) + 1 if text else 0 for text in atom.indices.values())
        return self._width(atom.text, self._large) + indices

    def _room_for(self, x: float, width: float) -> float:
        if x + width <= self._right or x <= self._size:
            return x
        self._baseline += LINE_HEIGHT * self._size
        return self._size

    def _set_line(self, line: MathLine, has_column: bool) -> float:
        self._baseline += LINE_HEIGHT * self._size
        x = 0.0
        for word in _Words(line.html, self._theme.hex("ink")).words:
            x = self._room_for(x, sum(map(self._atom_width, word)))
            for atom in word:
                after = self._put_accented(x, atom) + 0.5
                for text, drop in zip(atom.indices.values(), (0.27, -0.42), strict=True):
                    self._put(after, self._baseline + drop * self._size, text, self._index, atom.color)
                x += self._atom_width(atom)
                self._reach = max(self._reach, x)
        if line.remark:
            x += self._size * bool(line.html)
            is_long = self._size + self._width(line.remark, self._small) > self._right
            for text in re.split(r"(?<=[ ，。])", line.remark) if is_long else [line.remark]:
                x = self._room_for(x, self._width(text, self._small))
                x = self._put(x, self._baseline, text, self._small, self._theme.hex("muted"))
                self._reach = max(self._reach, x)
        if line.aside and not has_column:
            x = self._room_for(x + self._size, self._width(f"{line.sign}  {line.aside}", self._small))
            self._reach = max(self._reach, self._put_aside(x, self._baseline, line))
        return self._baseline

    def strips(self) -> Iterator[QRectF]:
        """One area per line of type, for breaking it into pages."""
        pitch = LINE_HEIGHT * self._size
        return (QRectF(0, line * pitch, self._reach, pitch) for line in range(round(self.height / pitch)))

    def draw(self, painter: QPainter, area: QRectF) -> None:
        """The runs whose baselines are at the height of `area`."""
        for run in (run for run in self.runs if area.top() <= run.start.y() < area.bottom()):
            painter.setFont(run.font)
            painter.setPen(QColor(run.color))
            painter.drawText(run.start, run.text)


def as_table(lines: Sequence[MathLine]) -> str:
    """The lines as a table in rich text."""
    cells = (
        (f"{line.html} {html.escape(line.remark)}", html.escape(f"{line.aside} {line.sign}"))
        for line in lines
    )
    rows = "".join(f"<tr><td>{left}</td><td>{right}</td></tr>" for left, right in cells)
    return f"<table>{rows}</table>"


def as_words(lines: Sequence[MathLine]) -> str:
    """The lines for a screen reader."""
    return html.unescape(re.sub("<[^>]*>", " ", as_table(lines)))


class MathLines(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._lines: Sequence[MathLine] = ()
        self._set: Typesetting | None = None

    def show_lines(self, lines: Sequence[MathLine]) -> None:
        self._lines = lines
        self._set_type()
        self.setAccessibleDescription(as_words(lines))

    def text(self) -> str:
        """What is shown, as a table in rich text."""
        return as_table(self._lines)

    def _set_type(self) -> None:
        """Smaller type is better than scrolling, down to what can be read from the back of a hall."""
        room = (self.parentWidget() or self).height()
        count, px = len(self._lines), self._theme.px
        sizes = [size for size in _SIZES if count * px(size) * LINE_HEIGHT <= room + size]
        for size in sizes or _SIZES[-1:]:
            self._set = Typesetting(self._theme, self._lines, self.width() - 2, size)
            if self._set.height <= room:
                break
        assert self._set is not None
        self.setMinimumHeight(round(self._set.height))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._lines and event.size().width() != event.oldSize().width():
            self._set_type()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._set is not None:
            margin = self._theme.px(20)
            with QPainter(self) as painter:
                self._set.draw(painter, QRectF(event.rect()).adjusted(0, -margin, 0, margin))
