"""Reading a user's table from a file or from pasted text, as they saved it.

`progress` is called often with the share done, and may raise to cancel.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np

from playground.data import table_files
from playground.data.cells import ColumnBuilder, Row
from playground.data.table import Table
from playground.data.table_columns import (
    arrange_like,
    expected_from,
    find_column,
    require_numbers,
    with_test_rows,
    words_as_missing,
)
from playground.data.table_files import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from playground.data.table_header import (
    Expected,
    column_names,
    filled_length,
    find_outline,
    take_sample,
    with_every_row,
)
from playground.data.table_images import noticed_image, with_pixels_named_like
from playground.data.table_roles import suggested_kind, with_default_roles, with_targets
from playground.data.table_rows import add_rows, data_rows, require_plausible_length, require_width
from playground.data.table_text import SEPARATORS, choose_separator, text_rows
from playground.progress import Progress

__all__ = [
    "MAX_BYTES",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "SEPARATORS",
    "ReadOptions",
    "Reading",
    "find_column",
    "read_matching",
    "read_table",
    "read_text",
    "require_numbers",
    "suggested_kind",
    "with_targets",
    "with_test_rows",
    "words_as_missing",
]


@dataclass(frozen=True)
class ReadOptions:
    """None leaves the choice to the reader."""

    separator: str | None = None
    header: bool | None = None
    decimal_comma: bool | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Reading:
    table: Table
    # What was used. A workbook has no separator, and text has no sheet.
    options: ReadOptions
    sheets: tuple[str, ...] = ()
    # Titles, comments and empty lines above the table.
    skipped_lines: int = 0
    # Why a column starts ignored, by its index.
    reasons: dict[int, str] = field(default_factory=dict)
    # The line of a last row of totals, which was left out.
    totals_line: int | None = None


_AUTOMATIC = ReadOptions()


def read_table(
    path: Path,
    options: ReadOptions = _AUTOMATIC,
    progress: Progress | None = None,
    *,
    notice_image: bool = True,
) -> Reading:
    reading = _read_file(path, options, Expected(), _part(progress, 0, 0.9))
    return _with_roles(reading, _part(progress, 0.9, 1), notice_image)


def read_text(
    text: str, name: str, options: ReadOptions = _AUTOMATIC, progress: Progress | None = None
) -> Reading:
    reading = _read_text(text, name, options, Expected(), _part(progress, 0, 0.9))
    return _with_roles(reading, _part(progress, 0.9, 1))


def read_matching(
    model: Table,
    path: Path,
    *,
    need_targets: bool,
    options: ReadOptions = _AUTOMATIC,
    progress: Progress | None = None,
) -> Table:
    """Another file in the columns of `model`, matched by name, or by position if either has no header.

    Without `need_targets` its rows are to be answered one by one, so even empty rows and totals are kept.
    """
    expected = replace(expected_from(model), every_row=not need_targets)
    reading = _read_file(path, options, expected, _part(progress, 0, 0.9))
    finishing = _part(progress, 0.9, 1)
    has_header = bool(reading.options.header)
    table = with_pixels_named_like(model, reading.table) if model.image and has_header else reading.table
    table = arrange_like(model, table, has_header, need_targets, finishing)
    finishing(1)
    return table


def _part(progress: Progress | None, start: float, stop: float) -> Progress:
    """Report one stage as its part of the whole. It never moves back."""
    reached = 0.0

    def report(share: float) -> None:
        nonlocal reached
        reached = max(reached, min(share, 1))
        if progress is not None:
            progress(start + reached * (stop - start))

    return report


def _with_roles(reading: Reading, progress: Progress, notice_image: bool = True) -> Reading:
    columns, reasons = with_default_roles(reading.table.columns, progress)
    table = Table(reading.table.name, tuple(columns), reading.table.packed_lines)
    table = noticed_image(table) if notice_image else table
    progress(1)
    return replace(reading, table=table, reasons=reasons)


def _read_file(path: Path, options: ReadOptions, expected: Expected, progress: Progress) -> Reading:
    progress(0)
    data = table_files.read_bytes(path)
    progress(0)
    if not table_files.is_workbook(data):
        return _read_text(table_files.decode(data, path.name), path.name, options, expected, progress)
    sheet, sheets = table_files.load_sheet(data, path.name, options.sheet, _part(progress, 0, 0.4))
    progress = _part(progress, 0.4, 1)
    rows = table_files.sheet_rows(sheet, _part(progress, 0, 0.9))
    options = replace(options, separator=None, sheet=sheet.name)
    return replace(_read_rows(rows, path.name, options, expected, progress), sheets=sheets)


def _read_text(text: str, name: str, options: ReadOptions, expected: Expected, progress: Progress) -> Reading:
    table_files.require_size(name, len(text))
    if "\0" in text:
        raise table_files.not_a_table(name)
    text = text.removeprefix("\ufeff")
    separator = choose_separator(text, options.separator, expected.names, progress)
    if text.count("\n") > MAX_ROWS + 1:
        require_plausible_length(name, text_rows(text, separator, _part(progress, 0, 0)))
    rows = text_rows(text, separator, _part(progress, 0, 0.9))
    return _read_rows(rows, name, replace(options, separator=separator[0], sheet=None), expected, progress)


def _read_rows(
    rows: Iterator[Row], name: str, options: ReadOptions, expected: Expected, progress: Progress
) -> Reading:
    sample, every_row = take_sample(rows, progress), expected.every_row
    if not (filled := [row for row in sample if filled_length(row[1])]):
        raise table_files.empty(name)
    outline = find_outline(filled, options.header, options.separator == " ", expected)
    outline = with_every_row(outline, sample) if every_row else outline
    require_width(name, outline.filled_width)
    headings = outline.headings or [""] * outline.width
    if options.sheet is not None:
        headings = [table_files.sheet_heading(heading) for heading in headings]
    # Semicolons come from countries that write a thousand as 1.000.
    builder = ColumnBuilder(column_names(headings), options.decimal_comma, options.separator == ";")
    totals_line = add_rows(
        builder, data_rows(chain(sample, rows), outline, builder.names, every_row), name, every_row
    )
    columns = list(builder.columns(_part(progress, 0.9, 1)))
    # A trailing separator, or a margin in a spreadsheet, leaves columns with neither a name nor values.
    real = [n for n, column in enumerate(columns) if headings[n].strip() or not column.is_empty] or [0]
    columns = columns[real[0] if outline.headings else 0 : real[-1] + 1]
    require_width(name, len(columns))
    table = Table(name, tuple(columns), np.array(builder.lines, "<i4").tobytes())
    used = replace(options, header=outline.headings is not None, decimal_comma=bool(builder.decimal_comma))
    return Reading(table, used, skipped_lines=outline.first_line - 1, totals_line=totals_line)
