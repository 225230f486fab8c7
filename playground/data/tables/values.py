"""A column's cells as its kind reads them, and the refusal of a cell that does not suit the kind."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.arrays import Mask
from playground.data.tables import dates
from playground.data.tables.cells import stands_for_no_number
from playground.data.tables.options import TableRefusal
from playground.data.tables.table import Column, Table
from playground.progress import checkpoint

# Squares and products of anything larger would leave the range of a float.
MAX_MAGNITUDE = 1e100
_LONGEST_QUOTE = 60


class Values(NamedTuple):
    column: Column
    # For each row: its number, its time in days, or its place in `names`. A gap is NaN, or the place -1.
    cells: NDArray[Any]
    names: Sequence[str] = ()

    @property
    def is_known(self) -> Mask:
        if self.column.kind == "category":
            return self.cells >= 0
        return ~np.isnan(self.cells) if self.cells.dtype.kind == "f" else np.ones(len(self.cells), bool)


def values_of(table: Table, column: Column) -> Values:
    checkpoint()
    if column.kind == "category":
        # Among class numbers, as among any numbers, a dash is a gap.
        if column.role == "target" and column.has_number.any() and not column.fixed_categories:
            column = column.with_words(
                [None if stands_for_no_number(word) else word for word in column.words]
            )
        names, codes = column.categories()
        return Values(column, codes, names)
    values = Values(column, _days(table, column) if column.kind == "time" else column.stored_numbers)
    if (column.words or column.kind == "time") and not table.words_as_missing:
        is_gap = np.array([*map(stands_for_no_number, column.words), False])[column.word_codes]
        if len(strays := np.flatnonzero(column.is_filled & ~values.is_known & ~is_gap)):
            raise _stray(table, column, int(strays[0]))
    if values.cells.dtype.kind == "f" and len(huge := np.flatnonzero(np.abs(column.numbers) > MAX_MAGNITUDE)):
        raise TableRefusal(
            "Line {line}, column “{column}”: {value:g} is too large to compute with.",
            line=int(table.lines[huge[0]]),
            column=column.name,
            value=column.numbers[huge[0]],
        )
    return values


def _days(table: Table, column: Column) -> NDArray[Any]:
    day_first = dates.order_shown_by(column.words) if table.day_first is None else table.day_first
    if day_first is None and (word := next(filter(dates.depends_on_order, column.words), None)):
        raise TableRefusal(
            "In column “{column}”, does “{word}” have the day or the month first? No date in it shows which.",
            column=column.name,
            word=word,
        ).helped_by("day_first")
    days = [dates.days_of(word, bool(day_first)) for word in column.words]
    return np.array([*days, None], float)[column.word_codes]


def _stray(table: Table, column: Column, row: int) -> TableRefusal:
    code, line = column.word_codes[row], int(table.lines[row])
    place = {
        "line": line,
        "column": column.name,
        "word": column.words[code][:_LONGEST_QUOTE] if code >= 0 else f"{column.numbers[row]:.15g}",
    }
    is_time = column.kind == "time"
    if row < table.own_rows:
        refusal = TableRefusal(
            "Line {line}, column “{column}”: “{word}” is not a date or a time."
            if is_time
            else "Line {line}, column “{column}”: “{word}” is not a number.",
            **place,
        )
    else:
        refusal = TableRefusal(
            "Line {line} of the test file, column “{column}”: “{word}” is not a date or a time."
            if is_time
            else "Line {line} of the test file, column “{column}”: “{word}” is not a number.",
            **place,
        )
    if is_time and dates.is_time(str(place["word"])):
        return refusal.helped_by("day_first")
    return refusal.helped_by("words_as_missing", "kind", "role")
