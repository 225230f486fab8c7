"""CSV that a spreadsheet opens as the numbers and words that were written."""

import csv
import math
import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from types import SimpleNamespace

from playground.files.atomic import write_atomically

Cell = str | float | None
# (name, values) for each column. Names may repeat, since users choose them.
Columns = Sequence[tuple[str, Iterable[Cell]]]

_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


def as_written(cell: Cell) -> str:
    if isinstance(cell, str):
        # A leading apostrophe makes a spreadsheet take the rest as text.
        return f"'{cell}" if _FORMULA_START.match(cell) and not _NUMBER.fullmatch(cell) else cell
    return "" if cell is None or math.isnan(cell) else repr(float(cell)).removesuffix(".0")


def csv_text(columns: Columns) -> str:
    # CR LF is changed to LF afterward, since a writer set to LF would not quote a CR within a cell.
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append))
    writer.writerow(as_written(name) for name, _ in columns)
    writer.writerows(map(as_written, row) for row in zip_longest(*(values for _, values in columns)))
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)


def write_csv(path: Path, columns: Columns) -> None:
    """The file starts with a byte-order mark, without which Excel does not read UTF-8."""
    write_atomically(path, csv_text(columns).encode("utf-8-sig"))


def with_mixing_warning(columns: Columns, is_unmixed: bool) -> Columns:
    """A table travels without the words that stood beside it, so it carries this warning itself."""
    if not is_unmixed:
        return columns
    return [*columns, ("warning", ["the sampler has not mixed"] * len([*columns[0][1]]))]
