"""The rows below the header: all of one width, and without the lines that cannot be data."""

import re
import time
from collections.abc import Iterable, Iterator

import numpy as np

from playground.data.tables.builder import ColumnBuilder
from playground.data.tables.cells import Row, filled_length, folded, is_word, parse_number
from playground.data.tables.layout import COMMENT, Layout
from playground.data.tables.options import TableRefusal
from playground.data.tables.text import TextRows
from playground.messages import mark

HEADER, TOTALS, NOTE = mark("repeated header"), mark("totals"), mark("note")

_BATCH_CELLS = 10_000
_MOST_FOOTER_ROWS = 50
_TOTALS = re.compile(r"((grand )?totals?|sum|average|mean|合计|总计|平均值?):?")
# A total may have been rounded.
_ROUNDING = 0.005


class RowReader:
    """Gives a builder the rows of data, and keeps account of the other lines."""

    def __init__(self, layout: Layout, builder: ColumnBuilder) -> None:
        self._layout, self._shape, self._builder = layout, layout.shape, builder
        self._every_row = layout.shape.expected.every_row
        self.skipped = dict(layout.skipped)
        self._batch: list[Row] = []
        # These rows are held back. They are a footer if no data follow them.
        self._footer: list[Row] = []

    def read(self, sample: Iterable[Row], rest: Iterator[Row]) -> None:
        for row in sample:
            self._take(row)
        for row in rest:
            self._take(row)
            if isinstance(rest, TextRows) and not (self._batch or self._footer):
                while rest.add_block(self._builder):
                    _pause()
        self._end_section()

    def _end_section(self) -> None:
        """Totals and notes stand at the end of the file, or above a header that starts another section."""
        self._flush()
        while self._footer and not self._footer[-1][1]:
            self._footer.pop()
        for line, cells in self._footer:
            if reason := self._reason_to_skip(cells):
                self.skipped[line] = reason
            else:
                self._add((line, cells))
        self._footer.clear()
        self._flush()

    def _take(self, row: Row) -> None:
        line, cells = row
        if line < self._layout.first_data_line:
            return
        if not filled_length(cells):
            if not self._every_row or len(cells) < 2 <= self._shape.width:
                return
            if self._shape.width == 1 and not cells:  # In one column, a blank line above a row is a gap.
                self._footer.append(row)
                return
        elif self._shape.is_comment(cells):
            self.skipped[line] = COMMENT
            return
        elif cells == self._layout.headings and self._shape.words_for_numbers(cells):
            self._end_section()
            self.skipped[line] = HEADER
            return
        elif self._may_be_footer(cells) and len(self._footer) < _MOST_FOOTER_ROWS:
            self._footer.append(row)
            return
        for each in (*self._footer, row):
            self._add(each)
        self._footer.clear()

    def _may_be_footer(self, cells: list[str]) -> bool:
        filled = filter(str.strip, cells)
        first, is_alone = next(filled), next(filled, None) is None
        if self._every_row and self._shape.fits(cells):
            return False
        return bool(_TOTALS.fullmatch(folded(first))) or (
            is_alone and self._shape.width > 1 and is_word(first)
        )

    def _reason_to_skip(self, cells: list[str]) -> str | None:
        label, *others = filter(str.strip, cells) if filled_length(cells) else [""]
        can_be_data = self._shape.fits(cells) and not self._shape.words_for_numbers(cells)
        if not label or not self._builder.lines or (can_be_data and self._builder.has_seen(label)):
            return None
        if not others:
            return NOTE
        return TOTALS if not can_be_data or self._sums_up(cells) else None

    def _sums_up(self, cells: list[str]) -> bool:
        """Whether some number in it is the sum or the mean of its column."""
        for index, cell in enumerate(cells[: self._shape.width]):
            if number := parse_number(cell, bool(self._builder.decimal_comma)):
                above = self._builder.numbers_of(index).astype(float)
                above = above[~np.isnan(above)]
                results = [above.sum(), above.mean()] if len(above) > 1 and np.ptp(above) else []
                if np.isclose(number, results, rtol=_ROUNDING, atol=0).any():
                    return True
        return False

    def _add(self, row: Row) -> None:
        width = self._shape.width
        if len(row[1]) != width:
            self._require_width(*row)
            row = row[0], (row[1] + [""] * width)[:width]
        self._batch.append(row)
        if len(self._batch) >= max(10, _BATCH_CELLS // max(5, width)):
            self._flush()
            _pause()

    def _flush(self) -> None:
        if self._batch:
            self._builder.add_rows(self._batch)
        self._batch = []

    def _require_width(self, line: int, cells: list[str]) -> None:
        names, width = self._builder.names, self._layout.filled_width
        if filled_length(cells) and len(cells) < width:
            raise TableRefusal(
                "Line {line} ends before column “{column}”: it has {count} of the {width} cells. "
                "Complete or remove the line; write NA for a missing value.",
                line=line,
                column=names[len(cells)],
                count=len(cells),
                width=width,
            ).helped_by("separator")
        if filled_length(cells) > self._shape.width:
            raise TableRefusal(
                "Line {line} goes on after the last column, “{column}”: it has {count} cells instead of "
                "{width}. Put quotes around a cell that holds the separator.",
                line=line,
                column=names[width - 1],
                count=filled_length(cells),
                width=width,
            ).helped_by("separator")


def _pause() -> None:
    """Sleep briefly so that the window's thread can run. NumPy releases the GIL too briefly for that."""
    time.sleep(1e-4)
