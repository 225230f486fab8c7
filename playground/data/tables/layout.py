"""Where a table starts below its titles and comments, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

from playground.data.tables.cells import (
    CURRENCIES,
    Row,
    filled_length,
    folded,
    is_number,
    is_word,
    parse_number,
    split_unit,
    tidy,
)
from playground.data.tables.options import TableRefusal
from playground.messages import mark

_SAMPLE_ROWS = 100
_SAMPLE_CELLS = 10_000
_MAX_COMMENT_ROWS = 5_000
# Enough columns to tell a header from data, however wide the table is.
_EXAMINED_COLUMNS = 40
# A row of this many whole numbers that rise in even steps is a header, not measurements.
_LONG_COUNT = 6
# A spreadsheet's error, such as #N/A or #DIV/0!, starts no comment.
_COMMENT_MARK = re.compile(r"\s*(#(?!N/A|NV$|[A-Z/0_]+[!?]$)|%|//|sep=|```)")
_UNIT = re.compile(
    rf"[(\[].*[)\]]|[-%{CURRENCIES}]?|units?|°[cf]?|[kcmµμn]?[gmslv](/\w+|\^?[23])?|years?|min|h"
)

TITLE, COMMENT, UNITS = mark("title"), mark("comment"), mark("units or a rule")


@dataclass(frozen=True)
class Expected:
    """Folded names and words of a table that this one should resemble; they tell a header from data."""

    names: Set[str] = frozenset()
    words: Set[str] = frozenset()
    # When predicting, each row needs an answer, so empty rows and totals are kept too.
    every_row: bool = False
    # The decimal mark, where the file itself does not show it.
    decimal_comma: bool | None = None
    encodings: tuple[str, ...] = ()


def has_comment_mark(cells: Sequence[str]) -> bool:
    return bool(_COMMENT_MARK.match(cells[0]))


def take_sample(rows: Iterator[Row]) -> list[Row]:
    """The first rows, enough of them to get past titles and comments."""
    sample: list[Row] = []
    row_count = cell_count = 0
    for row in rows:
        sample.append(row)
        if len(sample) > _MAX_COMMENT_ROWS or (filled_length(row[1]) and not has_comment_mark(row[1])):
            row_count, cell_count = row_count + 1, cell_count + len(row[1])
        if row_count >= (_SAMPLE_ROWS if cell_count < _SAMPLE_CELLS else _SAMPLE_ROWS // 4):
            break
    return sample


def column_names(headings: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    written = set(map(tidy, headings))
    for number, heading in enumerate(map(tidy, headings), 1):
        name = stem = heading or unnamed(number)
        copy = 1
        while name in names or (name != heading and name in written):
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)


def unnamed(number: int) -> str:
    return f"column {number}"


class RowShape:
    """What the rows of data look like, judged by the later rows of a sample."""

    def __init__(self, sample: Sequence[Row], expected: Expected) -> None:
        rows, self.expected = [cells for _, cells in sample], expected
        self.width = _usual_width([cells for cells in rows if not has_comment_mark(cells)] or rows)
        rows = [cells for cells in rows if len(cells) == self.width]
        self.rows = [cells for cells in rows if not _reads_as_comment(cells)] or rows
        self.later = self.rows[len(self.rows) // 2 :]
        # A row may leave out the columns from here on, which only a trailing separator made.
        self.filled_width = max(map(filled_length, self.later))
        half = _EXAMINED_COLUMNS // 2
        self.examined = [n for n in range(self.filled_width) if n < half or n >= self.filled_width - half]
        self.numeric = [n for n in self.examined if _is_numeric([cells[n] for cells in self.later[-15:]])]
        others = [n for n in self.examined if n not in self.numeric]
        self.patterns = {n: Counter(_pattern(cells[n]) for cells in self.rows) for n in others}

    def fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.filled_width and filled_length(cells) <= self.width

    def is_full(self, cells: list[str]) -> bool:
        """Whether few cells are blank, as in a header. A title that a spreadsheet padded has many blanks."""
        used = [n for n in self.examined if any(row[n].strip() for row in self.later)]
        blank = [n for n in used if n >= len(cells) or not cells[n].strip()]
        return 2 * len(blank) < len(used) or (len(used) > 1 and blank == used[:1])

    def words_for_numbers(self, cells: list[str]) -> list[int]:
        """The columns of numbers in which this row has a word."""
        return [n for n in self.numeric if n < len(cells) and is_word(cells[n])]

    def is_comment(self, cells: list[str]) -> bool:
        """A comment starts with a comment mark and cannot be data. So "#1 seed,0.5,2" is a normal row."""
        if not has_comment_mark(cells):
            return False
        words = self.words_for_numbers(cells)
        is_alone = filled_length(cells) == 1 < self.width and not self.expected.every_row
        return not self.fits(cells) or is_alone or 0 in words or 2 * len(words) > len(self.numeric)

    def has_expected_names(self, cells: list[str]) -> bool:
        known = [cell for cell in cells if folded(cell) in self.expected.names]
        return self.fits(cells) and (any(map(is_word, known)) or len(known) == filled_length(cells))

    def familiar_labels(self, cells: list[str]) -> list[bool]:
        """For each of the row's words outside the numeric columns, whether other rows have a similar one."""
        return [
            counts[_pattern(cells[n])] > 1 or folded(cells[n]) in self.expected.words
            for n, counts in self.patterns.items()
            if is_word(cells[n])
        ]

    def is_data(self, cells: list[str]) -> bool:
        if _reads_as_comment(cells) or self.is_comment(cells):
            return False
        if _is_rule(cells) or self.has_expected_names(cells):
            return False
        if not self.fits(cells):
            # Counting a ragged row of numbers as data gets it reported, instead of skipped as a title.
            return sum(map(is_number, cells[:_EXAMINED_COLUMNS])) > max(1, len(cells[:_EXAMINED_COLUMNS]) / 2)
        numbers, words = sum(is_number(cells[n]) for n in self.numeric), len(self.words_for_numbers(cells))
        if numbers or words > 1:
            return numbers >= words
        if not words and sum(bool(cells[n].strip()) for n in self.numeric) > 1:
            return True  # No header calls several columns "NA".
        familiar = self.familiar_labels(cells)
        return 2 * sum(familiar) >= len(familiar) > 0 or not any(map(is_word, cells))


@dataclass(frozen=True)
class Layout:
    shape: RowShape
    # As written, one per column; None if there is no header.
    headings: list[str] | None
    first_data_line: int
    # What each other line above the data is.
    skipped: dict[int, str]

    @property
    def filled_width(self) -> int:
        return max(self.shape.filled_width, filled_length(self.headings or []))


def find_layout(sample: Sequence[Row], header: bool | None, spaced: bool, expected: Expected) -> Layout:
    """`spaced` means that spaces separate the cells, so that even a title is split into several cells."""
    filled = [row for row in sample if filled_length(row[1])]
    shape = RowShape(filled, expected)
    start = _first_row_of_data(shape, filled)
    found = _header_among(shape, filled[:start])
    if found is None and 0 < start < len(filled) and header is not False:
        found = _unusual_header(shape, filled[start - 1], filled[start][0], spaced)
    if found is None and (header or (header is None and _names_columns_by_number(shape, filled[start:]))):
        found, start = filled[min(start, len(filled) - 1)], start + 1
    header_line, headings = found or (0, [])
    data_line = filled[start][0] if start < len(filled) else filled[-1][0] + 1
    if found and header is False:
        header_line, data_line = 0, data_line if shape.is_comment(dict(filled)[header_line]) else header_line
    # Only what cannot be data may be passed over between the header and the first row.
    for line, cells in sample:
        if header_line < line < data_line and _may_start_the_data(shape, cells, bool(header_line)):
            data_line = line
    skipped = {
        line: COMMENT if has_comment_mark(cells) else UNITS if 0 < header_line < line else TITLE
        for line, cells in filled
        if header_line != line < data_line
    }
    padded = (headings + [""] * shape.width)[: shape.width]
    return Layout(shape, padded if header_line else None, data_line, skipped)


def _may_start_the_data(shape: RowShape, cells: list[str], is_below_header: bool) -> bool:
    if not filled_length(cells):
        is_whole = len(cells) == shape.width or (shape.width == 1 and is_below_header)
        return shape.expected.every_row and is_whole
    if shape.is_comment(cells):
        return False
    if shape.expected.every_row and len(cells) == shape.width:
        are_amounts = all(is_number(split_unit(cells[n])[0]) for n in shape.numeric)
        if any(map(is_number, cells)) or (is_below_header and shape.numeric and are_amounts):
            return True
    if len(shape.words_for_numbers(cells)) > 1 and not any(map(is_number, cells)):
        return False
    return is_below_header and not (_is_units(cells) and (shape.numeric or _is_rule(cells)))


def _is_numeric(cells: Sequence[str]) -> bool:
    return sum(map(is_number, cells)) >= max(1, sum(map(is_word, cells)))


def _reads_as_comment(cells: list[str]) -> bool:
    return has_comment_mark(cells) and not any(map(is_number, cells[1:]))


def _pattern(cell: str) -> str:
    """Dates and amounts are alike if only their digits differ."""
    text = folded(cell)
    return re.sub(r"\d+", "0", text) if re.match(rf"[-+({CURRENCIES}]?\d", text) else text


def _is_rule(cells: list[str]) -> bool:
    return all(re.fullmatch(r"\s*([-=_:]{2,}\s*)?", cell) for cell in cells)


def _is_units(cells: list[str]) -> bool:
    return all(_UNIT.fullmatch(folded(cell)) for cell in cells) or _is_rule(cells)


def _usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The commonest width. A tie goes to the first row that starts with a number, as no title does."""
    counts = Counter(len(cells) for cells in rows)
    tied = [width for width, count in counts.items() if count == max(counts.values())]
    with_numbers = (len(cells) for cells in rows if len(cells) in tied and is_number(cells[0]))
    return next(with_numbers, tied[-1])


def _first_row_of_data(shape: RowShape, rows: Sequence[Row]) -> int:
    """The index of the first row that is surely data; the number of rows if none is."""
    start = next((n for n, (_, cells) in enumerate(rows) if shape.is_data(cells)), len(rows))
    # Details of an export, such as "Rows,150", can pass for data, but the header still follows them.
    for n, (_, cells) in enumerate(rows[start : start + 10], start):
        words = shape.words_for_numbers(cells)
        if shape.has_expected_names(cells) or (
            shape.fits(cells) and not has_comment_mark(cells) and len(words) == len(shape.numeric) > 1
        ):
            return n + 1 + _first_row_of_data(shape, rows[n + 1 :])
        if shape.fits(cells) and shape.is_full(cells) and not words:
            break
    return start


def _header_among(shape: RowShape, above: Sequence[Row]) -> Row | None:
    """The last full row that is not units, which repeat or leave blanks. With no numbers, the first."""
    if named := [row for row in above if shape.has_expected_names(row[1])]:
        return max(named, key=lambda row: sum(folded(cell) in shape.expected.names for cell in row[1]))
    unmarked = [row for row in above if not has_comment_mark(row[1])]
    full = [row for row in unmarked if shape.fits(row[1]) and shape.is_full(row[1])]
    if not (full and shape.numeric):
        return next(iter(full), None)
    while len(full) > 1 and full[-2][0] == full[-1][0] - 1:
        # A lone column of numbers cannot tell a header from a first row with a stray word.
        upper, lower = (set(map(tidy, cells)) - {""} for _, cells in full[-2:])
        if len(shape.numeric) > 1 and not _is_units(full[-1][1]) and len(lower) >= len(upper):
            break
        full.pop()
    return full[-1]


def _unusual_header(shape: RowShape, row: Row, data_line: int, spaced: bool) -> Row | None:
    """The row just above the data may be a header as NumPy or R write it, or one of the wrong width."""
    line, cells = row
    if has_comment_mark(cells):
        first = re.sub(r"^\s*(#\s*|% +)(?!\s*of )", "", cells[0])
        cells = [first, *cells[1:]] if first or not shape.fits(cells) or spaced else cells
        cells = cells[1:] if spaced and not first else cells
        is_header = shape.fits(cells) and shape.is_full(cells) and not shape.is_data(cells)
        return (line, cells) if is_header and not first.startswith(("sep=", "```")) else None
    if shape.fits(cells):
        return None
    is_adjacent = line == data_line - 1
    if len(cells) == shape.width - 1 > 1 - spaced:
        # Row names have no heading, and now and then neither has a class in front of the numbers.
        names_the_numbers = not spaced and shape.numeric == shape.examined[1:] and all(map(is_word, cells))
        if names_the_numbers or (is_adjacent and _has_row_names(shape)):
            return line, ["", *cells]
    if spaced or not is_adjacent or filled_length(cells) < max(2, shape.width / 2):
        return None
    raise TableRefusal(
        "Line {line} names {count} columns, but the rows below it have {width} cells. Correct that line.",
        line=line,
        count=filled_length(cells),
        width=shape.filled_width,
    ).helped_by("separator", "header")


def _has_row_names(shape: RowShape) -> bool:
    names = [cells[0].strip() for cells in shape.rows]
    are_rising = all(map(str.isdecimal, names)) and all(int(a) < int(b) for a, b in pairwise(names))
    return are_rising or (len(set(names)) == len(names) and all(map(is_word, names)))


def _names_columns_by_number(shape: RowShape, rows: Sequence[Row]) -> bool:
    """Whether the first row is a header like 2020, 2021: evenly rising, or far from the numbers below."""
    if len(rows) < 2 or not shape.fits(first := rows[0][1]) or any(shape.familiar_labels(first)):
        return False
    if (count := _even_rise(first)) >= _LONG_COUNT:
        return not _even_rise(rows[1][1])
    # A word, where the rows below have none like it, makes a header likelier.
    words = sum(is_word(first[n]) for n in shape.examined)
    has_fractions = any(re.search(r"\d([.,]|e-)\d", cell) for cells in shape.later for cell in cells)
    if count >= 3 and has_fractions and len(rows) > 2:
        return True
    columns = [n for n in shape.numeric if is_number(first[n])]
    below = [cells for _, cells in rows[1:] if shape.fits(cells)]
    has_enough_data = len(below) >= 10 and len(columns) >= 2 and len(columns) + words >= 3
    return has_enough_data and all(_lies_far(first[n], [cells[n] for cells in below]) for n in columns)


def _even_rise(cells: list[str]) -> int:
    """How many numbers the row has, if they are whole and rise in equal steps; otherwise 0."""
    numbers = [cell.strip() for cell in cells if is_number(cell)]
    if not all(re.fullmatch(r"\d{1,9}", number) for number in numbers):
        return 0
    steps = {int(right) - int(left) for left, right in pairwise(numbers)}
    return len(numbers) if len(steps) == 1 and min(steps) > 0 else 0


def _lies_far(cell: str, others: Sequence[str]) -> bool:
    """Whether the cell lies outside the range of the others by more than the width of that range."""
    own, *numbers = (parse_number(each, "," in each) or 0.0 for each in filter(is_number, [cell, *others]))
    low, high = min(numbers, default=own), max(numbers, default=own)
    return not 2 * low - high <= own <= 2 * high - low
