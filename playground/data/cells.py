"""What a cell means: a number, a word or nothing. Rows of text go in, columns come out."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from playground.arrays import Array
from playground.data.table import Column
from playground.messages import Refusal
from playground.progress import Progress

# A line number, and the cells on that line.
Row = tuple[int, list[str]]
_Item = TypeVar("_Item")

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "-nan", "?", "null"})

_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d*)?")
_SWAP_MARKS = str.maketrans(",.", ".,")
_MARKED = re.compile(r"[-+−\d\s]*[.,][-+\d\s.,eE]*")
# No text file holds this character, so cells can be joined with it and split again.
_JOINT = "\0"


def tidy(text: str) -> str:
    return " ".join(text.split())


def folded(text: str) -> str:
    """The same for all spellings that differ only in spaces, letter case or full-width forms."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


def parse_number(cell: str, decimal_comma: bool) -> float | None:
    text = folded(cell).replace("−", "-")
    if decimal_comma:
        text = text.translate(_SWAP_MARKS)
    if _GROUPED.fullmatch(text):
        text = re.sub("[, '’]", "", text)
    if _PLAIN.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    return None


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    return parse_number(cell, False) is not None or parse_number(cell, True) is not None


def is_word(cell: str) -> bool:
    return folded(cell) not in MISSING and not is_number(cell)


def paced(items: Iterable[_Item], progress: Progress | None) -> Iterator[_Item]:
    """Go through many items, and give the user a chance to cancel now and then."""
    for count, item in enumerate(items, 1):
        if progress is not None and count % 2_000 == 0:
            progress(0)
        yield item


def pack_column(
    name: str,
    numbers: Array,
    words: Sequence[str],
    codes: NDArray[np.integer],
    progress: Progress | None = None,
) -> Column:
    """An input column that keeps, once each and in order, those of `words` that `codes` point to."""
    used = np.flatnonzero(np.bincount(codes[codes >= 0])).tolist()
    keys = {words[code]: words[code].casefold() for code in paced(used, progress)}
    ordered = sorted(keys, key=keys.__getitem__)
    place = {word: number for number, word in enumerate(paced(ordered, progress))}
    new_codes = np.full(len(words) + 1, -1, "<i4")
    new_codes[used] = [place[words[code]] for code in paced(used, progress)]
    packed_codes = new_codes[codes].tobytes() if ordered else b""
    return Column(name, "input", "number", numbers.astype("<f8").tobytes(), tuple(ordered), packed_codes)


class ColumnBuilder:
    """Takes rows a batch at a time, so that a large file's cells never all exist as strings at once."""

    def __init__(self, names: Sequence[str], decimal_comma: bool | None, point_may_group: bool) -> None:
        self.names = names
        self.decimal_comma = decimal_comma
        self.lines: list[int] = []
        self._point_may_group = point_may_group
        self._numbers: list[Array] = []
        self._codes: list[NDArray[np.int32]] = []
        self._words: list[str] = []
        self._code_of_cell: dict[str, int] = {}

    def add(self, rows: Sequence[Row]) -> None:
        cells = [cell for _, row in rows for cell in row]
        joined = _JOINT.join(cells)
        if self.decimal_comma is None and ("," in joined or "." in joined):
            self.decimal_comma = self._choose_decimal_mark(rows)
        # Spoil what `float` would take but should not: 1_000, and a point where the comma is the mark.
        joined = joined.replace("_", "!")
        if self.decimal_comma:
            joined = joined.replace(".", "!").replace(",", ".")
        numbers = _plain_numbers(joined.split(_JOINT))
        codes = np.broadcast_to(np.int32(-1), len(cells))
        if len(others := np.flatnonzero(~np.isfinite(numbers))):
            codes = codes.copy()
            meanings = [self._meaning(cells[index]) for index in others.tolist()]
            numbers[others], codes[others] = zip(*meanings, strict=True)
        self._numbers.append(numbers.reshape(len(rows), -1))
        self._codes.append(codes.reshape(len(rows), -1))
        self.lines += [line for line, _ in rows]

    def columns(self, progress: Progress) -> Iterator[Column]:
        for index, name in enumerate(self.names):
            progress(index / len(self.names))
            numbers = np.concatenate([batch[:, index] for batch in self._numbers])
            codes = np.concatenate([batch[:, index] for batch in self._codes])
            is_set = codes >= 0
            used, codes[is_set], counts = np.unique(codes[is_set], return_inverse=True, return_counts=True)
            spellings = [self._words[code] for code in used.tolist()]
            words = _commonest_spellings(spellings, counts.tolist(), progress)
            yield pack_column(name, numbers, words, codes, progress)

    def _meaning(self, cell: str) -> tuple[float, int]:
        if cell not in self._code_of_cell:
            if (number := parse_number(cell, bool(self.decimal_comma))) is not None:
                return number, -1
            self._code_of_cell[cell] = -1 if folded(cell) in MISSING else len(self._words)
            self._words.append(tidy(cell))
        return math.nan, self._code_of_cell[cell]

    def _choose_decimal_mark(self, rows: Sequence[Row]) -> bool | None:
        """By a vote of the cells that are numbers with only one of the marks; None if no cell cares."""
        votes: Counter[bool] = Counter()
        doubtful = []
        for line, cells in rows:
            for name, cell in zip(self.names, cells, strict=True):
                if not _MARKED.fullmatch(cell):
                    continue
                marks = [comma for comma in (False, True) if parse_number(cell, comma) is not None]
                if len(marks) == 1:
                    votes[marks[0]] += 1
                elif marks:
                    doubtful.append((line, name, cell))
            if votes.total() > 500:
                break
        if votes:
            return votes[True] > votes[False]
        for line, name, cell in doubtful:
            if "," in cell or self._point_may_group:
                raise Refusal(
                    "Line {line}, column “{column}”: the mark in “{cell}” may set off decimals or thousands. "
                    "Choose the decimal mark, or save the numbers without marks between thousands.",
                    line=line,
                    column=name,
                    cell=tidy(cell),
                )
        return False if doubtful else None


def _plain_numbers(cells: Sequence[str]) -> Array:
    try:
        return np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        return np.fromiter(map(_float_or_nan, cells), np.float64, len(cells))


def _float_or_nan(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan


def _commonest_spellings(spellings: Sequence[str], counts: Sequence[int], progress: Progress) -> list[str]:
    totals: dict[str, int] = {}
    for spelling, count in zip(paced(spellings, progress), counts, strict=True):
        totals[spelling] = totals.get(spelling, 0) + count
    keys = [folded(spelling) for spelling in paced(spellings, progress)]
    best: dict[str, str] = {}
    for key, spelling in zip(paced(keys, progress), spellings, strict=True):
        if totals[spelling] > totals[best.setdefault(key, spelling)]:
            best[key] = spelling
    return [best[key] for key in paced(keys, progress)]
