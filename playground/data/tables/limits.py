"""The limits on the size of a table, and refusals that several formats share."""

from collections.abc import Iterator
from contextlib import contextmanager

from playground.data.tables.options import TableRefusal
from playground.messages import Refusal

MAX_ROWS = 200_000
MAX_COLUMNS = 1_000
MAX_CELLS = 100_000_000
# These two count the network's inputs, of which one column can give several.
MAX_INPUTS = 2_000
MAX_INPUT_CELLS = 100_000_000
# Empty lines count, and so do line breaks within a cell.
MAX_LINES = 3_000_000
# This applies both to a file and to its unpacked contents.
MAX_BYTES = 500 * 2**20


def require_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(
            "“{name}” holds more than the limit of {limit} MB when unpacked. Keep fewer rows or columns.",
            name=name,
            limit=MAX_BYTES // 2**20,
        )


def require_shape(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise Refusal(
            "“{name}” has {count:,} columns; the limit is {limit:,}. Keep fewer columns.",
            name=name,
            count=columns,
            limit=MAX_COLUMNS,
        )
    if rows > MAX_ROWS:
        raise Refusal("“{name}” has more than {limit:,} rows. Keep fewer rows.", name=name, limit=MAX_ROWS)
    require_cells(name, rows * columns)


def require_cells(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise Refusal(
            "“{name}” has more than {limit:,} cells. Keep fewer rows or columns.", name=name, limit=MAX_CELLS
        )


def require_few_lines(name: str, lines: int) -> None:
    if lines > MAX_LINES:
        raise Refusal(
            "“{name}” has more than {lines:,} lines, and a table has at most {limit:,} rows. "
            "Keep fewer rows.",
            name=name,
            lines=MAX_LINES,
            limit=MAX_ROWS,
        )


def long_line(line: int) -> Refusal:
    return Refusal("Line {line} is too long for a table. Put each example on its own line.", line=line)


@contextmanager
def within_memory(name: str) -> Iterator[None]:
    """A file can keep to every limit, and still be too large for a small computer."""
    try:
        yield
    except MemoryError:
        raise Refusal("There is not enough free memory to open “{name}”.", name=name) from None


def empty(name: str) -> Refusal:
    return Refusal("“{name}” has no rows of data. Choose a table with one example in each row.", name=name)


def no_such_sheet(name: str, sheet: str, sheets: tuple[str, ...]) -> Refusal:
    return TableRefusal(
        "“{name}” has no sheet “{sheet}”. Its sheets are: {sheets}.",
        name=name,
        sheet=sheet,
        sheets=", ".join(sheets),
    ).helped_by("sheet")
