"""Markdown with typeset formulas, as a document for the screen or for paper.

The text may be a stranger's. It loads nothing, its HTML and links are plain words, and it never raises.
"""

import math
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from PySide6.QtCore import QByteArray, QPointF, QRectF, QSize, Qt, QUrl
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextImageFormat,
    QTextTable,
)
from PySide6.QtSvg import QSvgRenderer

from playground.course.books import Letters
from playground.messages import Refusal
from playground.progress import checkpoint

from ..base.book import letter
from ..base.theme import Theme
from .written_formula import WORDS, typeset_written

MOST_CHARACTERS = 4_000
MOST_FORMULAS = 100
# For all the formulas of a text. The one that is under way may still finish.
MOST_SECONDS = 6
MOST_CELLS = 500
# Of all the pictures of a text's formulas. Beyond it they are drawn more coarsely.
MOST_PIXELS = 16_000_000

_INSIDE = r"(?:\\.|(?!\n\s*\n)[^$\\])"
# As in Pandoc, a formula touches both its signs, and no digit follows it. So "$5 and $6" are prices.
# Spaces are allowed at both ends of what is plainly LaTeX.
FORMULA = re.compile(
    rf"\$\$((?:\\.|[^$\\])+)\$\$|\$((?!\s){_INSIDE}+(?<!\s)| (?=[^$]*[\\^_=]){_INSIDE}+ )\$(?!\d)", re.DOTALL
)
# The books swap a and z, so a formula names these letters by their role. A capital makes the letter bold.
_ROLES = {"net": "net", "act": "activity", "fn": "function", "out": "output"}
_ROLES |= {"tgt": "target", "err": "error", "rate": "rate"}
_LATEX = {"η": r"\eta", "α": r"\alpha", "ŷ": r"\hat{y}"}
# Characters for private use keep numbered places while the Markdown is read.
_FIRST_MARK, _MARKS = 0xE000, re.compile("[\ue000-\uf8ff]")
# Those, and the characters that Qt keeps for pictures and tables, or cannot hold.
_RESERVED = re.compile("[\0\ud800-\uf8ff\ufdd0\ufdd1\ufffc]|&#(?:[xX]0*[eEfF][0-9a-fA-F]{3}|0*[56][0-9]{4});")
# Qt would break the line between a formula and this, so it becomes a part of the picture.
_PUNCTUATION = ",.;:?)，。；：？、）"
_FORMULA_SCALE = 1.14
_ERROR_INK = "validation"
# Qt names this flag only as a part of GitHub's dialect, which would also underline _this_.
_TABLES = QTextDocument.MarkdownFeature(0x100)
_CELL_PADDING = 4
_DEEPEST_INDENT = 5


def in_letters(latex: str, letters: Letters) -> str:
    def written(found: re.Match[str]) -> str:
        if found[1] is not None:
            return found[1] + "{-}"  # The typesetter would space a sign like a subtraction.
        if (role := _ROLES.get((found[2] or "").lower())) is None:
            return found[0]
        plain = _LATEX.get(own := letter(role, letters), own)
        bold = re.sub(r"(?<![\\a-z])([a-z])(?![a-z])", r"\\mathbf{\1}", plain)
        return f" {plain if found[2].islower() else bold} "

    return re.sub(rf"{WORDS}|\\\\|(^|[=(,<>]|\\approx|\\times|\\cdot)\s*-|\\([A-Za-z]+)", written, latex)


class Mistake(NamedTuple):
    """A formula that cannot be shown, as it was typed and with its place in the text."""

    source: str
    start: int
    reason: Refusal


class _Closed(QTextDocument):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """If it were given nothing, Qt would open the name as a file itself."""
        blank = QImage(1, 1, QImage.Format.Format_ARGB32_Premultiplied)
        blank.fill(Qt.GlobalColor.transparent)
        return blank


def _read_markdown(document: QTextDocument, text: str) -> None:
    """A short row is filled up with cells, so a short text could make a vast table. That stays plain text."""
    cells = 0
    for paragraph in re.split(r"\n[ \t]*\n", text):
        lines = paragraph.split("\n")
        rules = [line for line in lines if "|" in line and re.fullmatch(r"[\s>|:-]+", line)]
        cells += (len(lines) - 1) * max((len(re.findall("-+", rule)) for rule in rules), default=0)
    plain = QTextDocument.MarkdownFeature.MarkdownNoHTML
    document.setMarkdown(text, plain | _TABLES if cells <= MOST_CELLS else plain)


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.firstBlock()
    while block.isValid():
        yield block
        block = block.next()


def _selection(document: QTextDocument, start: int, length: int) -> QTextCursor:
    cursor = QTextCursor(document)
    cursor.setPosition(start)
    cursor.setPosition(start + length, QTextCursor.MoveMode.KeepAnchor)
    return cursor


def _fragments(document: QTextDocument) -> list[tuple[int, int, str, QTextCharFormat]]:
    """Each run of one format, from the last to the first, so that changing one moves none of the rest."""
    runs = [each.fragment() for block in _blocks(document) for each in block]  # type: ignore[attr-defined]
    return [(run.position(), run.length(), run.text(), run.charFormat()) for run in reversed(runs)]


def _marks(document: QTextDocument) -> Iterator[tuple[int, QTextCursor]]:
    """The number and place of each mark, from the last to the first."""
    for start, _, text, _ in _fragments(document):
        for found in reversed([*_MARKS.finditer(text)]):
            before = len(text[: found.start()].encode("utf-16-le")) // 2
            yield ord(found[0]) - _FIRST_MARK, _selection(document, start + before, 1)


def _is_code(block: QTextBlock) -> bool:
    return block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeLanguage)


class Passage:
    """A text, and the formulas that were found in it."""

    def __init__(self, text: str, letters: Letters) -> None:
        if len(text) > MOST_CHARACTERS:
            text = text[:MOST_CHARACTERS] + "…"
        text = _RESERVED.sub(lambda found: "\ufffd" * len(found[0]), text).replace("\r\n", " \n")
        text = text.replace("\r", "\n")
        signs = [found.start() for found in re.finditer(r"\\.|\$", text) if found[0] == "$"]
        # Qt's own reading tells which dollar signs stand in code, and which in a list, quotation or table.
        trial, letters_of_text = _Closed(), list(text)
        for number, place in enumerate(signs):
            letters_of_text[place] = chr(_FIRST_MARK + number)
        _read_markdown(trial, "".join(letters_of_text))
        free, nested = set(signs), set()
        for number, cursor in _marks(trial):
            form = cursor.blockFormat()
            if cursor.charFormat().fontFixedPitch() or _is_code(cursor.block()):
                free.discard(signs[number])
            if cursor.currentTable() or cursor.currentList() or form.indent() or form.leftMargin():
                nested.add(signs[number])
        masked = re.sub(r"\$", lambda found: "$" if found.start() in free else "?", text)
        self.sources: list[tuple[str, int]] = []
        self.formulas: list[str] = []
        self.marked, spoken, end = "", "", 0
        for found in FORMULA.finditer(masked):
            mark, words = chr(_FIRST_MARK + len(self.formulas)), text[end : found.start()]
            self.sources.append((text[found.start() : found.end()], found.start()))
            self.formulas.append(in_letters(text[slice(*found.span(1 if found[1] else 2))], letters))
            self.marked += words + (f"\n\n{mark}\n\n" if found[1] and found.start() not in nested else mark)
            spoken, end = spoken + words + self.formulas[-1].strip(), found.end()
        self.marked = re.sub(r"(?<=\S) %", "\u00a0%", self.marked + text[end:])
        self.spoken = (spoken + text[end:]).replace("**", "")

    def typeset(self, color: str, font_pixels: int) -> list[bytes | Refusal]:
        """This is slow, so it is not for the GUI thread."""
        pictures: list[bytes | Refusal] = []
        end = time.thread_time() + MOST_SECONDS
        for latex in self.formulas:
            checkpoint()
            if len(pictures) >= MOST_FORMULAS:
                pictures.append(Refusal("A text can have at most {most} formulas.", most=MOST_FORMULAS))
            elif time.thread_time() > end:
                pictures.append(Refusal("The formulas before this one took too long to typeset."))
            else:
                pictures.append(typeset_written(latex, color, round(_FORMULA_SCALE * font_pixels)))
        return pictures


@dataclass
class _Placed:
    renderer: QSvgRenderer
    position: int
    punctuation: str
    # The scale and the pixel ratio of its present picture.
    drawn: tuple[float, float] | None = None


class ProseDocument(_Closed):
    """Call `fit` before it is drawn. Without `pictures`, the places of the formulas stay blank."""

    def __init__(
        self, passage: Passage, pictures: Sequence[bytes | Refusal], theme: Theme, font: QFont, ink: str
    ) -> None:
        super().__init__()
        self._theme, self._ink = theme, theme.color(ink)
        self._placed: list[_Placed] = []
        self._fitted: tuple[float, float] | None = None
        self.mistakes = [
            Mistake(*source, picture)
            for source, picture in zip(passage.sources, pictures, strict=False)
            if isinstance(picture, Refusal)
        ]
        self.setUndoRedoEnabled(False)
        self.setDocumentMargin(0)
        self.setDefaultFont(font)
        _read_markdown(self, passage.marked)
        self._make_plain()
        self._style_blocks()
        self._place(passage, pictures)

    def _make_plain(self) -> None:
        """An image gives way to its alternative text, and a link keeps only its words."""
        kinds = QTextFormat.Property
        for start, length, _, form in _fragments(self):
            cursor = _selection(self, start, length)
            if form.isImageFormat():
                words, form = form.stringProperty(kinds.ImageAltText) * length, QTextCharFormat()
                form.setForeground(self._ink)
                cursor.removeSelectedText()
                cursor.insertText(words, form)
                continue
            for kind in (kinds.IsAnchor, kinds.AnchorHref, kinds.TextToolTip, kinds.TextUnderlineStyle):
                form.clearProperty(kind)
            if form.hasProperty(kinds.FontFamilies):  # Code comes in the size of the system's font.
                form.clearProperty(kinds.FontPointSize)
                form.setProperty(kinds.FontPixelSize, round(0.92 * self.defaultFont().pixelSize()))
            form.setForeground(self._ink)
            cursor.setCharFormat(form)

    def _style_blocks(self) -> None:
        px, ink, follows_code = self._theme.px, QTextCharFormat(), False
        ink.setForeground(self._ink)
        self.setIndentWidth(1.6 * self.defaultFont().pixelSize())
        for block in _blocks(self):
            form, cursor = block.blockFormat(), QTextCursor(block)
            is_close = cursor.currentTable() or (follows_code and _is_code(block)) or not block.text()
            form.setTopMargin(0 if is_close or not block.blockNumber() else px(3 if block.textList() else 9))
            form.setBottomMargin(0)
            form.setLineHeight(px(3), QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
            form.setNonBreakableLines(False)
            form.setLeftMargin(min(form.leftMargin() / 2, px(60)))
            form.setRightMargin(0)
            form.setIndent(min(form.indent(), _DEEPEST_INDENT))
            if (items := block.textList()) and (style := items.format()).indent() > _DEEPEST_INDENT:
                style.setIndent(_DEEPEST_INDENT)
                items.setFormat(style)
            if form.hasProperty(QTextFormat.Property.BlockTrailingHorizontalRulerWidth):
                form.setBackground(self._theme.color("faint"))  # Qt draws the rule in this color.
            is_alone = _MARKS.fullmatch(block.text()) and not (cursor.currentTable() or block.textList())
            if is_alone and self.blockCount() > 1:
                form.setAlignment(Qt.AlignmentFlag.AlignHCenter)
            cursor.setBlockFormat(form)
            cursor.mergeBlockCharFormat(ink)
            follows_code = _is_code(block)
        for table in self.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                grid = table.format()
                grid.setBorder(1)
                grid.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                grid.setBorderCollapse(True)
                grid.setBorderBrush(self._theme.color("faint"))
                grid.setCellPadding(px(_CELL_PADDING))
                grid.setTopMargin(px(6))
                table.setFormat(grid)

    def _place(self, passage: Passage, pictures: Sequence[bytes | Refusal]) -> None:
        from_end = []
        for number, cursor in _marks(self):
            picture, form = pictures[number] if pictures else None, cursor.charFormat()
            if picture is None:
                cursor.insertText("\u2003", form)
            elif isinstance(picture, Refusal):
                form.setForeground(self._theme.color(_ERROR_INK))
                cursor.insertText(" ".join(passage.sources[number][0].split()), form)
            else:
                if (after := self.characterAt(cursor.selectionEnd())) in _PUNCTUATION:
                    cursor.movePosition(QTextCursor.MoveOperation.Right, QTextCursor.MoveMode.KeepAnchor)
                cursor.insertText("\ufffc", form)
                place = cursor.position() - 1 - self.characterCount()
                from_end.append((picture, place, after * (after in _PUNCTUATION)))
        self._placed = [
            _Placed(QSvgRenderer(QByteArray(svg)), place + self.characterCount(), punctuation)
            for svg, place, punctuation in from_end
        ]

    def fit(self, width: float, ratio: float) -> None:
        """Set the text's width, and shrink any formula that is wider. `ratio` is device pixels per pixel."""
        if (width, ratio) == self._fitted:
            return
        self._fitted = width, ratio
        scales = [
            min(1.0, self._room(each, width) / each.renderer.viewBoxF().width()) for each in self._placed
        ]
        pixels, line = 1.0, 2 * self.defaultFont().pixelSize()
        for each, scale in zip(self._placed, scales, strict=True):
            box = each.renderer.viewBoxF()
            pixels += (scale * box.width() + line) * (2 * scale * max(-box.top(), box.bottom()) + line)
        ratio = min(ratio, math.sqrt(MOST_PIXELS / pixels))
        self.setLayoutEnabled(False)
        for each, scale in zip(self._placed, scales, strict=True):
            if each.drawn != (scale, ratio):
                each.drawn = scale, ratio
                _selection(self, each.position, 1).setCharFormat(self._picture(each, scale, ratio))
        self.setTextWidth(width)
        self.setLayoutEnabled(True)

    def _room(self, placed: _Placed, width: float) -> float:
        cursor = _selection(self, placed.position, 1)
        if table := cursor.currentTable():
            width = width / table.columns() - 2 * self._theme.px(_CELL_PADDING) - 2
        form, items = cursor.blockFormat(), cursor.currentList()
        width -= form.leftMargin() + self.indentWidth() * (
            form.indent() + (items.format().indent() if items else 0)
        )
        metrics = QFontMetricsF(self.defaultFont())
        return max(width - metrics.horizontalAdvance(placed.punctuation) - 1, metrics.height())

    def _picture(self, placed: _Placed, scale: float, ratio: float) -> QTextImageFormat:
        """Qt sets a picture on the text's lower edge, or in the middle of the line. It is padded to suit."""
        font = self.defaultFont()
        box, metrics = placed.renderer.viewBoxF(), QFontMetricsF(font)
        box = QRectF(box.topLeft() * scale, box.size() * scale)
        above, below = max(-box.top(), metrics.ascent()), max(box.bottom(), metrics.descent())
        if is_deep := below > 1.7 * metrics.descent():
            middle = metrics.xHeight() / 4
            half = max(above - middle, below + middle)
            above, below = half + middle, half - middle
        width = math.ceil(box.width() + metrics.horizontalAdvance(placed.punctuation))
        height = math.ceil(above + below)
        size = (QSize(width, height) * ratio).expandedTo(QSize(1, 1))
        image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            painter.scale(ratio, ratio)
            painter.setFont(font)
            painter.setPen(self._ink)
            painter.drawText(QPointF(box.width(), height - below), placed.punctuation)
            placed.renderer.render(painter, box.translated(-box.left(), height - below))
        image.setDevicePixelRatio(ratio)
        name = f"formula{placed.position}"
        self.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        form = QTextImageFormat()
        form.setName(name)
        form.setWidth(width)
        form.setHeight(height)
        form.setFont(font)
        ways = QTextImageFormat.VerticalAlignment
        form.setVerticalAlignment(ways.AlignMiddle if is_deep else ways.AlignBaseline)
        return form
