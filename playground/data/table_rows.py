"""The rows below the header: all of one width, not too many, and without a last row of totals."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from playground.data.cells import ColumnBuilder, Row, folded
from playground.data.table_files import MAX_COLUMNS, MAX_ROWS, empty
from playground.data.table_header import Outline, filled_length, is_comment
from playground.messages import Refusal

_BATCH_CELLS = 10_000
_ROOM_FOR_TITLES = 100
_TOTALS = frozenset({"total", "totals", "grand total", "sum", "合计", "总计"})


def require_width(name: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise Refusal(
            "“{name}” has {count:,} columns; the limit is {limit:,}. Keep fewer columns.",
            name=name,
            count=count,
            limit=MAX_COLUMNS,
        )


def require_plausible_length(name: str, rows: Iterable[Row]) -> None:
    """Counting alone refuses a long table several times sooner than reading it would."""
    uncommented = (row for row in rows if filled_length(row[1]) and not is_comment(row[1]))
    if any(islice(uncommented, MAX_ROWS + _ROOM_FOR_TITLES, None)):
        raise _too_long(name)


def data_rows(rows: Iterable[Row], outline: Outline, names: Sequence[str], every_row: bool) -> Iterator[Row]:
    width, blank_lines = outline.width, list[int]()
    for line, cells in rows:
        if line < outline.first_data_line:
            continue
        if not filled_length(cells):
            if every_row and len(cells) >= min(width, 2):
                yield from ((each, [""] * width) for each in (*blank_lines, line))
                blank_lines.clear()
            elif every_row and width == 1:  # In a single column, a blank line above another row is a gap.
                blank_lines.append(line)
            continue
        yield from ((blank, [""]) for blank in blank_lines)
        blank_lines.clear()
        if is_comment(cells) and (
            (cells[0] == "#" and not every_row) or len(cells) != width or filled_length(cells) == 1 < width
        ):
            continue
        if len(cells) == width:
            yield line, cells
        elif len(cells) < outline.filled_width:
            raise Refusal(
                "Line {line} ends before column “{column}”: it has {count} of the {width} cells. "
                "Complete or remove the line (write NA for a missing value), or choose another separator.",
                line=line,
                column=names[len(cells)],
                count=len(cells),
                width=outline.filled_width,
            )
        elif filled_length(cells) > width:
            raise Refusal(
                "Line {line} goes on after the last column, “{column}”: it has {count} cells instead of "
                "{width}. Put quotes around a cell that holds the separator, or choose another separator.",
                line=line,
                column=names[outline.filled_width - 1],
                count=filled_length(cells),
                width=outline.filled_width,
            )
        else:
            yield line, (cells + [""] * width)[:width]


def add_rows(builder: ColumnBuilder, rows: Iterable[Row], name: str, every_row: bool) -> int | None:
    """Give the builder the rows, and return the line of a last row of totals if one was left out."""
    batch: list[Row] = []
    batch_size = max(10, _BATCH_CELLS // max(5, len(builder.names)))
    totals_lines = []
    for count, row in enumerate(rows, 1):
        if count > MAX_ROWS:
            raise _too_long(name)
        if len(batch) == batch_size:
            builder.add(batch)
            batch = []
            # NumPy's brief releases of the GIL can starve the window's thread; a real pause lets it in.
            time.sleep(1e-4)
        batch.append(row)
        if not every_row and folded(next(filter(None, row[1]))).rstrip(":") in _TOTALS:
            totals_lines.append(row[0])
    # Where "total" labels earlier rows too, it is one of the categories.
    totals_line = batch.pop()[0] if batch and totals_lines == [batch[-1][0]] else None
    if batch:
        builder.add(batch)
    if not builder.lines:
        raise empty(name)
    return totals_line


def _too_long(name: str) -> Refusal:
    return Refusal("“{name}” has more than {limit:,} rows. Keep fewer rows.", name=name, limit=MAX_ROWS)
