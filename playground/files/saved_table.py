"""A project file's table: its settings in the document, and its cells in members of their own."""

from zipfile import ZipFile

import numpy as np
from msgspec.structs import replace

from playground.data.tables.table import Column, Table
from playground.files.archive import read_member
from playground.progress import checkpoint


def move_cells_out(table: Table, members: dict[str, bytes]) -> Table:
    members["table/lines"] = table.packed_lines
    columns = []
    for number, column in enumerate(table.columns):
        if column.role == "ignored" and not table.keep_ignored:
            columns.append(Column(column.name, column.role, "number", b"", reason=column.reason))
            continue
        members[f"table/{number}.numbers"] = column.packed_numbers
        members[f"table/{number}.words"] = column.packed_word_codes
        columns.append(replace(column, packed_numbers=b"", packed_word_codes=b""))
    # The name of a file, unlike JSON, need not be valid Unicode.
    name = table.name.encode(errors="replace").decode()
    return replace(table, name=name, columns=tuple(columns), packed_lines=b"")


def read_cells(table: Table, archive: ZipFile, version: int) -> Table:
    """Raises `ValueError` with the cause."""
    if version < 3:  # These held every cell, and saving them again must lose none.
        table = replace(table, keep_ignored=bool(table.with_role("ignored")))
    table = replace(table, packed_lines=read_member(archive, "table/lines"))
    rows, columns = len(table.lines), []
    no_cells = np.full(rows, np.nan, "<f4").tobytes()
    for number, column in enumerate(table.columns):
        checkpoint()
        if column.role == "ignored" and not table.keep_ignored:
            columns.append(
                Column(column.name, column.role, column.kind, no_cells, (), b"", "f4", column.reason)
            )
            continue
        column = replace(
            column,
            packed_numbers=read_member(archive, f"table/{number}.numbers"),
            packed_word_codes=read_member(archive, f"table/{number}.words"),
        )
        codes = column.word_codes
        is_in_range = not column.words or -1 <= codes.min(initial=0) <= codes.max(initial=0) < len(
            column.words
        )
        if len(column.stored_numbers) != rows or len(codes) != rows or not is_in_range:
            raise ValueError("a column does not fit the table")
        columns.append(column)
    if not 0 <= table.test_rows < rows:
        raise ValueError("the test rows do not fit the table")
    table = replace(table, columns=tuple(columns))
    return _with_categories_of_format_2(table) if version < 3 else table


def _with_categories_of_format_2(table: Table) -> Table:
    """Formats 1 and 2 had an indicator for every value in use, a test file's too, and none for gaps."""
    usable = np.ones(len(table.lines), bool)
    for column in table.with_role("target") + ([] if table.fill_missing else table.with_role("input")):
        usable &= column.is_filled

    def fixed(column: Column) -> Column:
        if column.kind != "category" or column.role == "ignored":
            return column
        names, codes = column.categories()
        return replace(
            column, fixed_categories=tuple(names[code] for code in np.unique(codes[usable]) if code >= 0)
        )

    return replace(table, columns=tuple(map(fixed, table.columns)))
