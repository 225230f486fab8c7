"""From text to rows of cells, and which separator does that best."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Set
from contextlib import suppress

import numpy as np

from playground.data.tables.builder import ColumnBuilder
from playground.data.tables.cells import Row, filled_length, folded, is_number
from playground.data.tables.layout import has_comment_mark, take_sample
from playground.data.tables.limits import long_line
from playground.messages import Refusal, mark
from playground.progress import Progress, unobserved

SEPARATORS = {
    ",": mark("Comma"),
    ";": mark("Semicolon"),
    "\t": mark("Tab"),
    "|": mark("Pipe"),
    " ": mark("Spaces"),
}
# Aligned text whose names or labels hold single spaces. To the user this is still "Spaces".
_WIDE_GAPS = "  "
# On a tie the earlier one wins: it is less likely to occur inside a cell.
_CANDIDATES = ("\t", ";", "|", ",", " ", _WIDE_GAPS)
_MAX_LINE_LENGTH = 1_000_000
_LINE = re.compile(rf"[^\r\n]{{1,{_MAX_LINE_LENGTH}}}(?:\r\n?|\n)?|\r\n?|\n")
# A line, together with the line breaks inside its quotation marks.
_RECORD = re.compile(r'(?:[^"\n]++|"[^"]*+"?)++')
_STARTS_A_ROW = re.compile(r"[\s,;|]*+[^#%/]")
_END = "\0"
_BLOCK_CHARACTERS = 200_000


class TextRows(Iterator[Row]):
    """Each row with the line on which it starts. A blank line has no cells."""

    def __init__(self, text: str, separator: str, progress: Progress) -> None:
        self._text, self._separator, self._progress = text, separator, progress
        self._position = self._lines_read = self._next_block = 0
        self._rows = self._read()

    def __next__(self) -> Row:
        return next(self._rows)

    def _read(self) -> Iterator[Row]:
        lines = self._lines()
        if self._separator == " ":
            lines = (" ".join(line.split()) + "\n" for line in lines)
        elif self._separator == _WIDE_GAPS:
            lines = (re.sub(r"\s{2,}|\t", "\t", line.strip()) + "\n" for line in lines)
        reader = csv.reader(lines, delimiter=self._separator.replace(_WIDE_GAPS, "\t"), skipinitialspace=True)
        with suppress(csv.Error):
            while True:
                line = self._lines_read + 1
                cells = next(reader)
                if cells == [_END]:
                    return
                if cells and _END in cells[-1]:
                    break
                yield line, cells
        raise Refusal(
            "Line {line} has a quotation mark that is never closed, or a cell too long to read. Correct it.",
            line=line,
        )

    def _lines(self) -> Iterator[str]:
        next_report = 0
        while match := _LINE.match(self._text, self._position):
            self._position, self._lines_read = match.end(), self._lines_read + 1
            if self._position >= next_report:
                self._progress(self._position / len(self._text))
                next_report = self._position + 10_000
            if len(line := match[0]) >= _MAX_LINE_LENGTH:
                raise long_line(self._lines_read)
            yield line
        # `csv` silently reads an unclosed quotation to the end of the file. Then this marker is in a cell.
        yield _END

    def add_block(self, builder: ColumnBuilder) -> bool:
        """Add many lines at once, if they are plain enough for NumPy, which is ten times as fast.

        The end of the text is always read row by row, since totals and notes stand there.
        """
        start, width, columns = self._position, len(builder.names), sorted(builder.text_columns)
        end = self._text.find("\n", start + _BLOCK_CHARACTERS, len(self._text) - _BLOCK_CHARACTERS)
        if start < self._next_block or end < 0 or len(columns) == width or self._separator == _WIDE_GAPS:
            return False
        self._next_block, block = end, self._text[start:end]
        if '"' in block or block.isspace() or ("." in block and builder.decimal_comma is not False):
            return False
        lines, cells = block.split("\n"), list[str]()

        def set_aside(cell: str) -> float:
            cells.append(cell)
            return 0.0

        delimiter = self._separator.strip(" ") or None
        converters: dict[int | str, Callable[[str], float]] = dict.fromkeys(columns, set_aside)
        try:
            numbers = np.loadtxt(lines, comments=None, delimiter=delimiter, converters=converters, ndmin=2)
        except ValueError:
            return False
        if numbers.shape != (len(lines), width) or not np.isfinite(numbers).all():
            return False
        builder.add(range(self._lines_read + 1, self._lines_read + 1 + len(lines)), numbers, columns, cells)
        self._position, self._lines_read = end + 1, self._lines_read + len(lines)
        self._progress(end / len(self._text))
        return True


def count_rows(text: str, most: int) -> int:
    """Count the rows roughly, but much faster than reading them. Counting stops beyond `most`."""
    count = 0
    for record in _RECORD.finditer(text):
        count += bool(_STARTS_A_ROW.match(text, *record.span()))
        if count > most:
            break
    return count


def choose_separator(text: str, wanted: str | None, known_names: Set[str], progress: Progress) -> str:
    if wanted not in (None, " "):
        return str(wanted)
    candidates = _CANDIDATES if wanted is None else (" ", _WIDE_GAPS)
    return max(candidates, key=lambda each: _separator_score(_sample(text, each, progress), known_names))


def _sample(text: str, separator: str, progress: Progress) -> list[list[str]]:
    def readable_rows() -> Iterator[Row]:
        # A wrong separator can leave a quotation open. A real fault is reported when the rows are read.
        with suppress(Refusal):
            yield from TextRows(text, separator, unobserved)

    progress(0)
    rows = [cells for _, cells in take_sample(readable_rows()) if filled_length(cells)]
    return [cells for cells in rows if not has_comment_mark(cells)] or rows


def _separator_score(rows: list[list[str]], known_names: Set[str]) -> float:
    """The share of rows of equal width, raised by numbers and lowered by separators left inside cells."""
    if not rows:
        return -1
    # Counted from the end, so that a tie goes to the data and not to the titles.
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    agreeing = [cells for cells in rows if len(cells) == width]
    is_named = any(folded(cell) in known_names for cell in agreeing[0])
    if width == 1 and not is_named:
        return 0
    cells = [cell for cells in agreeing[-20:] for cell in cells[:50] if cell.strip()] or [""]
    wholeness = sum(1 if is_number(cell) else -bool(re.search("[,;\t|]", cell)) for cell in cells)
    return len(agreeing) / len(rows) + 0.5 * wholeness / len(cells) + is_named
