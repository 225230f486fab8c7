"""Rows of text go in, and columns of numbers and words come out."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.arrays import Array
from playground.data.tables.cells import Row, folded, is_missing, parse_number, split_unit, tidy
from playground.data.tables.limits import require_shape
from playground.data.tables.options import TableRefusal
from playground.data.tables.table import Column, narrowest, new_column
from playground.progress import Progress

_HAS_MARK = re.compile(r"[.,]\d")
_ENOUGH_VOTES = 500
# No text file holds this character, so cells can be joined with it and split again.
_JOINT = "\0"


class ColumnBuilder:
    """Takes rows a batch at a time, so that a large file's cells never all exist as strings at once.

    "NA" stays a word here, since only the whole column can show whether it is a label.
    """

    def __init__(
        self,
        name: str,
        names: Sequence[str],
        decimal_comma: bool | None,
        point_may_group: bool = False,
        comma_in_doubt: bool | None = None,
    ) -> None:
        """`comma_in_doubt` is the decimal mark to take where the cells allow both."""
        self.name, self.names, self.decimal_comma = name, names, decimal_comma
        self.lines: list[int] = []
        # The columns that have had a cell other than a plain number.
        self.text_columns: set[int] = set()
        self._point_may_group, self._comma_in_doubt = point_may_group, comma_in_doubt
        # For each batch: its numbers, `(columns, rows)`, and the word codes of the columns that have any.
        self._batches: list[tuple[NDArray[Any], dict[int, NDArray[np.int32]]]] = []
        self._words: list[str] = []
        self._code_of_cell: dict[str, int] = {}

    def add_rows(self, rows: Sequence[Row]) -> None:
        numbers, cells = np.empty((len(rows), len(self.names))), [cell for _, row in rows for cell in row]
        self.add([line for line, _ in rows], numbers, range(len(self.names)), cells)

    def add(self, lines: Sequence[int], numbers: Array, columns: Sequence[int], cells: list[str]) -> None:
        """`numbers` has a row for each line. Its `columns` are filled in from `cells`, row by row."""
        require_shape(self.name, len(self.lines) + len(lines), 0)
        codes = {}
        if columns:
            joined = _JOINT.join(cells)
            if self.decimal_comma is None and _HAS_MARK.search(joined):
                self.decimal_comma = self._choose_decimal_mark(lines, columns, cells)
            found = self._plain_numbers(joined)
            all_codes = np.full(len(cells), -1, np.int32)
            if len(others := np.flatnonzero(~np.isfinite(found))):
                meanings = [self._meaning(cells[index]) for index in others.tolist()]
                found[others], all_codes[others] = zip(*meanings, strict=True)
            for place in np.unique(others % len(columns)).tolist():
                codes[columns[place]] = all_codes[place :: len(columns)].copy()
            numbers[:, columns] = found.reshape(len(lines), -1)
        self.text_columns.update(codes)
        self._batches.append((np.ascontiguousarray(narrowest(numbers)[1].T), codes))
        self.lines += lines

    def has_seen(self, cell: str) -> bool:
        return cell in self._code_of_cell

    def numbers_of(self, index: int) -> NDArray[Any]:
        return np.concatenate([numbers[index] for numbers, _ in self._batches])

    def columns(self, progress: Progress) -> Iterator[Column]:
        for index, name in enumerate(self.names):
            progress(index / len(self.names))
            codes = None
            if index in self.text_columns:
                codes = np.concatenate(
                    [own.get(index, np.full(numbers.shape[1], -1)) for numbers, own in self._batches]
                )
            yield new_column(name, self.numbers_of(index), self._words, codes)

    def _plain_numbers(self, joined: str) -> Array:
        """Convert all cells quickly. The result is NaN or infinite where a cell needs a closer look."""
        # `float` must reject 1_000, and a point where the comma is the decimal mark, so "!" is put in.
        joined = joined.replace("_", "!")
        if self.decimal_comma:
            joined = joined.replace(".", "!").replace(",", ".")
        cells = joined.split(_JOINT)
        try:
            return np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            return np.fromiter(map(_float_or_nan, cells), np.float64, len(cells))

    def _meaning(self, cell: str) -> tuple[float, int]:
        if cell not in self._code_of_cell:
            if (number := parse_number(cell, bool(self.decimal_comma))) is not None:
                return number, -1
            self._code_of_cell[cell] = -1 if is_missing(cell) and folded(cell) != "na" else len(self._words)
            self._words.append(tidy(cell))
        return math.nan, self._code_of_cell[cell]

    def _choose_decimal_mark(
        self, lines: Sequence[int], columns: Sequence[int], cells: Sequence[str]
    ) -> bool | None:
        """Whether it is the comma, by a vote of the cells that allow only one mark. None if none has one."""
        votes: Counter[bool] = Counter()
        doubtful = []
        for index, cell in enumerate(cells):
            if not _HAS_MARK.search(cell):
                continue
            digits, unit = split_unit(cell)
            marks = [comma for comma in (False, True) if parse_number(digits, comma) is not None]
            if len(marks) == 1:
                votes[marks[0]] += 1
            elif marks and unit != "$":  # $1,200 is a thousand and two hundred.
                doubtful.append(index)
            if votes.total() > _ENOUGH_VOTES:
                break
        if votes:
            return votes[True] > votes[False]
        if doubtful and self._comma_in_doubt is not None:
            return self._comma_in_doubt
        for index in doubtful:
            if "," in cells[index] or self._point_may_group:
                raise TableRefusal(
                    "Line {line}, column “{column}”: the mark in “{cell}” may set off decimals or thousands. "
                    "Save the numbers without marks between thousands.",
                    line=lines[index // len(columns)],
                    column=self.names[columns[index % len(columns)]],
                    cell=tidy(cells[index]),
                ).helped_by("decimal_comma")
        return False if doubtful else None


def _float_or_nan(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan
