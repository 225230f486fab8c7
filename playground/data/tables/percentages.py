"""Without its sign, 60% may be written as 0.6 or as 60. A second file must not mean the other one."""

import numpy as np

from playground.data.tables.table import Column, Table
from playground.messages import Refusal

# The two readings are 100 times apart. So beyond this factor, the other one fits the training file better.
_HALFWAY = 10


def require_same_scale(trained: Column, written: Column, read: Column, table: Table) -> None:
    """`written` is a column of `table` as the file has it, and `read` the same without its signs."""
    largest = _largest(trained)
    if trained.unit == "%" and largest:
        is_too_large = np.abs(written.numbers) > _HALFWAY * largest
        if largest <= 1:
            is_too_large |= np.abs(written.numbers) >= 2
        if is_too_large.any():
            row = int(is_too_large.argmax())
            raise Refusal(
                "Line {line} of “{name}”, column “{column}”: {number} would mean {percent}%, since the "
                "training file has percentages there. Write the % sign after each percentage.",
                line=int(table.lines[row]),
                name=table.name,
                column=trained.name,
                number=f"{written.numbers[row]:.10g}",
                percent=f"{100 * written.numbers[row]:.10g}",
            )
    elif read.unit == "%" and largest > 1 and 0 < _largest(read) < largest / _HALFWAY:
        raise Refusal(
            "In “{name}”, column “{column}” has percentages, and 50% counts as 0.5. The training file has "
            "plain numbers up to {largest} there. Write these in the same way, without the % sign.",
            name=table.name,
            column=trained.name,
            largest=f"{largest:.10g}",
        )


def _largest(column: Column) -> float:
    return float(np.abs(column.numbers[column.has_number]).max(initial=0))
