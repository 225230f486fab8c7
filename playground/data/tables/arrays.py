"""Arrays with one example per row, set side by side as a table."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from playground.data.tables.array_files import Arrays
from playground.data.tables.builder import ColumnBuilder
from playground.data.tables.layout import column_names
from playground.data.tables.limits import empty, no_such_sheet, require_shape
from playground.data.tables.options import Reading, ReadOptions
from playground.data.tables.table import Column, new_column, new_table
from playground.progress import Progress, unobserved

# Names such as x_train, Xtest and val_y sort the arrays into parts, which are chosen as sheets are.
TRAIN, TEST, VALIDATION = "train", "test", "validation"
_PARTS = {TRAIN: "train(ing)?", TEST: "test(ing)?", VALIDATION: "val(id(ation)?)?"}
_NUMBER_KINDS, _TEXT_KINDS = "biuf", "USM"


def _by_part(arrays: Arrays) -> dict[str, dict[str, str]]:
    """For each part, what its arrays are called without the part's name."""
    parts: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for key in arrays:
        for part, word in _PARTS.items():
            # The word must stand apart, or beside a single letter: "interval" is no validation set.
            if found := re.fullmatch(rf"(?i)(?:(?P<a>\w?|.+_){word}|{word}(?P<b>\w|_.+))", key):
                parts[part][key] = (found["a"] or found["b"] or "").strip("_")
                break
        else:
            parts[TRAIN][key] = key
    return {part: parts[part] for part in _PARTS if part in parts}


def read_part(arrays: Arrays, name: str, wanted: str | None, is_test: bool, progress: Progress) -> Reading:
    usable = {key: array for key, array in arrays.items() if _holds_cells(array)}
    if not (parts := _by_part(usable)):
        raise empty(name)
    part = wanted or (TEST if is_test and TEST in parts else next(iter(parts)))
    if part not in parts:
        raise no_such_sheet(name, part, tuple(parts))
    rows = _example_count([usable[key] for key in parts[part]])
    # The widest first, so that the labels come last.
    keys = sorted(
        (key for key in parts[part] if rows in _ends(usable[key])), key=lambda key: -usable[key].size
    )
    blocks = {key: _examples_first(usable[key], rows) for key in keys}
    require_shape(name, rows, sum(len(each.dtype.names or "") or each[0].size for each in blocks.values()))
    cells = [
        each for key in keys for each in _named_cells(parts[part][key] if len(keys) > 1 else "", blocks[key])
    ]
    headings, columns = [heading for heading, _ in cells], list[Column]()
    for column_name, (_, values) in zip(column_names(headings), cells, strict=True):
        progress(len(columns) / len(cells))
        columns.append(_column(column_name, values))
    sides = blocks[keys[0]].squeeze(
        tuple(n for n, side in enumerate(blocks[keys[0]].shape) if n and side == 1)
    )
    image = (sides.shape[1], sides.shape[2]) if sides.ndim == 3 else None
    has_parts = len(parts) > 1
    holds_test_rows = part == TRAIN and set(parts.get(TEST, {}).values()) >= {
        parts[part][key] for key in keys
    }
    read = {*keys, *(parts[TEST] if holds_test_rows else ())}
    return Reading(
        replace(new_table(name, columns, np.arange(1, rows + 1)), image=image),
        ReadOptions(sheet=part if has_parts else None),
        tuple(parts) if has_parts else (),
        unread=tuple(key for key in arrays if key not in read),
        holds_test_rows=holds_test_rows,
    )


def _holds_cells(array: NDArray[Any]) -> bool:
    types = [array.dtype[field] for field in array.dtype.names] if array.dtype.names else [array.dtype]
    is_plain = all(each.kind in _NUMBER_KINDS + _TEXT_KINDS for each in types)
    return is_plain and array.size > 0 and (array.ndim == 1 if array.dtype.names else array.ndim > 0)


def _ends(array: NDArray[Any]) -> tuple[int, int]:
    return array.shape[0], array.shape[-1]


def _example_count(arrays: list[NDArray[Any]]) -> int:
    """The largest array's rows, or its columns if the labels are that many, as is common in MATLAB."""
    largest = max(arrays, key=lambda array: array.size)
    others = {length for array in arrays if array is not largest for length in _ends(array)}
    rows, columns = _ends(largest)
    return columns if columns in others and columns > rows and rows not in others else rows


def _examples_first(array: NDArray[Any], rows: int) -> NDArray[Any]:
    return array if len(array) == rows else np.moveaxis(array, -1, 0)


def _named_cells(stem: str, array: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    if array.dtype.names:
        yield from ((field, array[field]) for field in array.dtype.names)
        return
    width = math.prod(array.shape[1:])
    for number, values in enumerate(array.reshape(len(array), width).T, 1):
        yield (f"{stem}{number}" if stem and width > 1 else stem), values


def _column(name: str, values: NDArray[Any]) -> Column:
    if values.dtype.kind in _NUMBER_KINDS:
        return new_column(name, np.ascontiguousarray(values))
    words = np.char.decode(values, errors="replace") if values.dtype.kind == "S" else values.astype(str)
    builder = ColumnBuilder(name, [name], decimal_comma=False)
    builder.add_rows([(0, [word.replace("\0", "")]) for word in words.tolist()])
    return next(builder.columns(unobserved))
