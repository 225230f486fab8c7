"""The limits on the size of a table, and refusals that several formats share."""

from playground.data.tables.options import TableRefusal
from playground.messages import Refusal

MAX_ROWS = 200_000
MAX_COLUMNS = 1_000
MAX_CELLS = 100_000_000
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
    if rows * columns > MAX_CELLS:
        raise Refusal(
            "“{name}” has more than {limit:,} cells. Keep fewer rows or columns.", name=name, limit=MAX_CELLS
        )


def empty(name: str) -> Refusal:
    return Refusal("“{name}” has no rows of data. Choose a table with one example in each row.", name=name)


def no_such_sheet(name: str, sheet: str, sheets: tuple[str, ...]) -> Refusal:
    return TableRefusal(
        "“{name}” has no sheet “{sheet}”. Its sheets are: {sheets}.",
        name=name,
        sheet=sheet,
        sheets=", ".join(sheets),
    ).helped_by("sheet")
