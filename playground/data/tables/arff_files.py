"""Weka's ARFF format, dense or sparse."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
from msgspec.structs import replace

from playground.data.tables.builder import ColumnBuilder
from playground.data.tables.cells import tidy
from playground.data.tables.layout import column_names
from playground.data.tables.limits import empty, require_shape
from playground.data.tables.table import Table, new_table
from playground.messages import Refusal
from playground.progress import Progress, portion

_START = re.compile(r"(?:\s|%[^\n]*+)*+@relation\b", re.IGNORECASE)
_BATCH_CELLS = 20_000
# The `arff` library reads no dates, truncates integers, and wants a one-word name for the relation.
_REWORDINGS = (
    (r"(?i)^@relation.*", "@relation table"),
    (r"(?i)^(@attribute .+) date( ['\"].*| \S+)?$", r"\1 string"),
    (r"(?i)^(@attribute .+) (integer|real|numeric) ?(\[.*\])?$", r"\1 numeric"),
)


def is_arff(text: str) -> bool:
    return bool(_START.match(text))


def read_arff(text: str, name: str, progress: Progress) -> Table:
    import arff  # Few tables need it.

    line_number = 0

    def lines() -> Iterator[str]:
        nonlocal line_number
        for match in re.finditer(r".*\n?", text):
            line, line_number = match[0], line_number + 1
            progress(0.9 * match.end() / len(text))
            if line.lstrip().startswith("@"):
                line = tidy(line)
                for old, new in _REWORDINGS:
                    line = re.sub(old, new, line)
            yield line.strip()

    try:
        content = arff.load(lines(), return_type=arff.DENSE_GEN)
        names, types = zip(*content["attributes"], strict=True)
        require_shape(name, 0, len(names))
        builder = ColumnBuilder(name, column_names(names), decimal_comma=False)
        worded = [index for index, each in enumerate(types) if each != "NUMERIC"]
        rows = ((line_number, values) for values in content["data"])
        while batch := list(islice(rows, _BATCH_CELLS // len(names) + 1)):
            require_shape(name, len(builder.lines) + len(batch), len(names))
            values = np.array([values for _, values in batch], object)
            cells = ["" if cell is None else str(cell) for cell in values[:, worded].flat]
            values[:, worded] = 0
            builder.add([line for line, _ in batch], values.astype(float), worded, cells)
    except Refusal:
        raise
    except (arff.ArffException, ValueError, LookupError, TypeError) as error:
        raise Refusal(
            "Line {line} of “{name}” does not follow the ARFF format, or the attributes declared in it.",
            line=line_number,
            name=name,
        ) from error
    if not builder.lines:
        raise empty(name)
    columns = [
        replace(column, kind="category") if isinstance(declared, list) else column
        for column, declared in zip(builder.columns(portion(progress, 0.9, 1)), types, strict=True)
    ]
    return new_table(name, columns, builder.lines)
