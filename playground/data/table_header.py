"""Where a table starts below its titles and comments, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import pairwise

from playground.data.cells import Row, folded, is_number, is_word, tidy
from playground.messages import Refusal
from playground.progress import Progress

_SAMPLE_ROWS = 100
_SAMPLE_CELLS = 10_000
_MAX_COMMENT_ROWS = 5_000
# Enough columns to tell a header from data, however wide the table is.
_TELLING_COLUMNS = 40
# No row of measurements counts 0, 1, 2, ... for this long.
_LONG_COUNT = 16
# Spreadsheet errors (#N/A, #DIV/0!), colors and ranks (#1) are data, though they start like a comment.
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?]$|[0-9A-Fa-f]{6}$|\d+$)|%|//|sep=|```)")
_UNIT = re.compile(r"[(\[].*[)\]]|[-%]?|units?|°[cf]?|[kcmµμn]?[gmslv](/\w+|\^?[23])?|years?|min|h")


@dataclass(frozen=True)
class Expected:
    """Folded names and words of a table that this one should resemble; they tell a header from data."""

    names: Set[str] = frozenset()
    words: Set[str] = frozenset()
    # Each row is to get an answer, so empty rows and totals are rows too.
    every_row: bool = False


@dataclass(frozen=True)
class Outline:
    # As written, one per column; None if there is no header.
    headings: list[str] | None
    width: int
    # A row may leave out the columns from here on, which only a trailing separator made.
    filled_width: int
    first_line: int
    first_data_line: int


def is_comment(cells: Sequence[str]) -> bool:
    if not _COMMENT.match(cells[0]):
        return False
    is_tag_of_a_row = re.fullmatch(r"#\w+", cells[0]) and is_number(cells[-1])
    return not is_tag_of_a_row


def take_sample(rows: Iterator[Row], progress: Progress) -> list[Row]:
    """The first rows, enough of them to get past titles and comments."""
    sample: list[Row] = []
    row_count = cell_count = 0
    for row in rows:
        sample.append(row)
        if len(sample) > _MAX_COMMENT_ROWS or (filled_length(row[1]) and not is_comment(row[1])):
            row_count, cell_count = row_count + 1, cell_count + len(row[1])
        if row_count >= (_SAMPLE_ROWS if cell_count < _SAMPLE_CELLS else _SAMPLE_ROWS // 4):
            break
    progress(0)
    return sample


def column_names(headings: Sequence[str]) -> list[str]:
    names: list[str] = []
    written = set(map(tidy, headings))
    for number, heading in enumerate(map(tidy, headings), 1):
        name = stem = heading or f"column {number}"
        copy = 1
        while name in names or (name != heading and name in written):
            copy += 1
            name = f"{stem} ({copy})"
        names.append(name)
    return names


def find_outline(sample: Sequence[Row], header: bool | None, spaced: bool, expected: Expected) -> Outline:
    """`spaced` tells that spaces separate the cells, so that any title falls into several."""
    body = _Body(sample, expected)
    start = body.first_row(sample)
    above = list(sample[:start])
    found = body.header_among(above)
    if found is None and above and start < len(sample) and header is not False:
        found = body.unusual_header(above[-1], sample[start][0], spaced)
    if found is None and (header or (header is None and body.is_numbered_header(sample[start:]))):
        found, start = sample[min(start, len(sample) - 1)], start + 1
    data_line = sample[start][0] if start < len(sample) else sample[-1][0] + 1
    if found is None:
        return Outline(None, body.width, body.filled_width, data_line, data_line)
    line, headings = found
    if header is False:
        line = data_line if line in [at for at, cells in above if is_comment(cells)] else line
        return Outline(None, body.width, body.filled_width, line, line)
    # Only a row of units may be passed over between the header and the data.
    data_line = next((at for at, cells in above if at > line and not _is_aside(cells)), data_line)
    filled_width = max(body.filled_width, min(filled_length(headings), body.width))
    return Outline((headings + [""] * body.width)[: body.width], body.width, filled_width, line, data_line)


def with_every_row(outline: Outline, sample: Sequence[Row]) -> Outline:
    """The data start at the first row that could be one: it is whole, and is empty or holds a number."""
    below_header = 0 if outline.headings is None else outline.first_line
    lines = (
        line
        for line, cells in sample
        if line > below_header
        and (len(cells) == outline.width or (outline.width == 1 and below_header and not cells))
        and (not filled_length(cells) or any(map(is_number, cells)))
    )
    return replace(
        outline, first_data_line=min(next(lines, outline.first_data_line), outline.first_data_line)
    )


def filled_length(cells: Sequence[str]) -> int:
    length = len(cells)
    while length and not cells[length - 1].strip():
        length -= 1
    return length


def _is_units(cells: Sequence[str]) -> bool:
    return all(_UNIT.fullmatch(folded(cell)) for cell in cells)


def _is_aside(cells: Sequence[str]) -> bool:
    return is_comment(cells) or _is_units(cells) or not any(cell.strip("-=_: ") for cell in cells)


class _Body:
    """What the rows of data look like, judged by the later rows of the sample."""

    def __init__(self, sample: Sequence[Row], expected: Expected) -> None:
        rows = [cells for _, cells in sample if not is_comment(cells)] or [cells for _, cells in sample]
        self.expected = expected
        self.width = _usual_width(rows)
        self.rows = [cells for cells in rows if len(cells) == self.width]
        self.later = self.rows[len(self.rows) // 2 :]
        self.filled_width = max(map(filled_length, self.later))
        half = _TELLING_COLUMNS // 2
        self.telling = [n for n in range(self.filled_width) if n < half or n >= self.filled_width - half]
        self.numeric = [n for n in self.telling if self._is_numeric([cells[n] for cells in self.later[-15:]])]
        self.word_counts = {
            n: Counter(folded(cells[n]) for cells in self.rows) for n in self.telling if n not in self.numeric
        }

    @staticmethod
    def _is_numeric(cells: Sequence[str]) -> bool:
        return sum(map(is_number, cells)) >= max(1, sum(map(is_word, cells)))

    def fits(self, cells: Sequence[str]) -> bool:
        return len(cells) >= self.filled_width and filled_length(cells) <= self.width

    def is_full(self, cells: Sequence[str]) -> bool:
        """A spreadsheet pads a title to the table's width. A header leaves few cells blank."""
        used = [n for n in self.telling if any(row[n].strip() for row in self.later)]
        blank = [n for n in used if n >= len(cells) or not cells[n].strip()]
        return 2 * len(blank) < len(used) or (len(used) > 1 and blank == used[:1])

    def has_expected_name(self, cells: Sequence[str]) -> bool:
        return self.fits(cells) and any(folded(cell) in self.expected.names for cell in cells)

    def is_data(self, cells: Sequence[str]) -> bool:
        if is_comment(cells) or self.has_expected_name(cells):
            return False
        if not self.fits(cells):
            # Counting a ragged row of numbers as data gets it reported, instead of skipped as a title.
            return sum(map(is_number, cells[:_TELLING_COLUMNS])) > max(1, len(cells[:_TELLING_COLUMNS]) / 2)
        numbers = sum(is_number(cells[n]) for n in self.numeric)
        words = sum(is_word(cells[n]) for n in self.numeric)
        if numbers or words > 1:
            return numbers >= words
        if not words and sum(bool(cells[n].strip()) for n in self.numeric) > 1:
            return True  # No header calls several columns "NA".
        labels = [(folded(cells[n]), counts) for n, counts in self.word_counts.items() if is_word(cells[n])]
        familiar = sum(counts[label] > 1 or label in self.expected.words for label, counts in labels)
        return 2 * familiar >= len(labels) > 0 or not any(map(is_word, cells))

    def first_row(self, sample: Sequence[Row]) -> int:
        """The index of the first row that is surely data; the sample's length if none is."""
        start = next((n for n, (_, cells) in enumerate(sample) if self.is_data(cells)), len(sample))
        # Details of an export, such as "Rows: 150", can pass for data, but the header still follows them.
        for n, (_, cells) in enumerate(sample[start : start + 10], start):
            if self._is_plain_data(cells):
                break
            if self._is_plain_header(cells):
                return n + 1 + self.first_row(sample[n + 1 :])
        return start

    def _is_plain_data(self, cells: Sequence[str]) -> bool:
        return self.fits(cells) and self.is_full(cells) and not any(is_word(cells[n]) for n in self.numeric)

    def _is_plain_header(self, cells: Sequence[str]) -> bool:
        if self.has_expected_name(cells):
            return True
        fits = len(self.numeric) > 1 and self.fits(cells) and not is_comment(cells)
        return fits and all(is_word(cells[n]) for n in self.numeric)

    def header_among(self, above: Sequence[Row]) -> Row | None:
        if named := [row for row in above if self.has_expected_name(row[1])]:
            return max(named, key=lambda row: sum(folded(cell) in self.expected.names for cell in row[1]))
        full = [row for row in above if self.fits(row[1]) and self.is_full(row[1]) and not is_comment(row[1])]
        if not full:
            return None
        if not self.numeric:
            return full[0]
        while len(full) > 1 and full[-2][0] == full[-1][0] - 1:
            # A lone column of numbers cannot tell a header from a first row with a stray word.
            if len(self.numeric) > 1 and not _is_aside(full[-1][1]):
                break
            full.pop()
        return full[-1]

    def unusual_header(self, row: Row, data_line: int, spaced: bool) -> Row | None:
        """The row just above the data may be a header as NumPy or R write it, or one of the wrong width."""
        line, cells = row
        if is_comment(cells):
            first = re.sub(r"^\s*(#\s*|% +)(?!\s*of )", "", cells[0])
            cells = [first, *cells[1:]] if first or not self.fits(cells) or spaced else cells
            cells = cells[1:] if spaced and not first else cells
            is_header = self.fits(cells) and self.is_full(cells) and not self.is_data(cells)
            return (line, cells) if is_header and not first.startswith(("sep=", "```")) else None
        if self.fits(cells) or line != data_line - 1:
            return None
        if len(cells) == self.width - 1 > 1 - spaced and self._has_row_names():
            return line, ["", *cells]
        if spaced or filled_length(cells) < max(2, self.width / 2):
            return None
        raise Refusal(
            "Line {line} names {count} columns, but the rows below it have {width} cells. "
            "Correct that line, or choose another separator or no header.",
            line=line,
            count=filled_length(cells),
            width=self.filled_width,
        )

    def _has_row_names(self) -> bool:
        names = [cells[0].strip() for cells in self.rows]
        counting = [str(number) for number in range(1, len(names) + 1)]
        return names == counting or (len(set(names)) == len(names) and all(map(is_word, names)))

    def is_numbered_header(self, rows: Sequence[Row]) -> bool:
        """Evenly rising whole numbers above rows that are unlike them: 0, 1, 2 or years or wavelengths."""
        if len(rows) > 1 and self.fits(rows[0][1]) and _counts_far(rows[0][1]):
            return not _counts_far(rows[1][1])
        if len(rows) < 3 or not self.fits(rows[0][1]):
            return False
        headings = [cell.strip() for cell in rows[0][1] if is_number(cell)]
        if len(headings) < 3 or not all(re.fullmatch(r"\d{1,9}", heading) for heading in headings):
            return False
        steps = {int(right) - int(left) for left, right in pairwise(headings)}
        has_fractions = any(re.search(r"\d([.,]|e-)\d", cell) for cells in self.later for cell in cells)
        return len(steps) == 1 and min(steps) > 0 and has_fractions


def _counts_far(cells: Sequence[str]) -> bool:
    """As pandas numbers the columns of an array, such as the pixels of an image."""
    numbers = [cell.strip() for cell in cells if is_number(cell)]
    counts = ([str(start + n) for n in range(len(numbers))] for start in (0, 1))
    return len(numbers) >= _LONG_COUNT and numbers in counts


def _usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The commonest width. A tie goes to the earliest row that is no title, so a later one is the odd one."""
    widths = [len(cells) for cells in rows]
    counts = Counter(widths)
    tied = [width for width, count in counts.items() if count == max(counts.values())]
    with_numbers = (len(cells) for cells in rows if len(cells) in tied and is_number(cells[0]))
    return next(with_numbers, tied[-1])
