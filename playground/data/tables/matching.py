"""Finding a table's columns by name, and arranging a second file in the columns of the first."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from playground.data.tables.cells import folded
from playground.data.tables.layout import Expected, unnamed
from playground.data.tables.options import TableRefusal
from playground.data.tables.percentages import require_same_scale
from playground.data.tables.table import Column, Table
from playground.data.tables.words import cleaned_like
from playground.messages import Refusal
from playground.progress import Progress

_NAMES_LISTED = 30
_WORDS_EXPECTED = 200


def find_column(table: Table, key: str) -> int:
    """The index of the column with this name, or else with this number, counted from 1."""
    if (index := _index_of(table.columns, key)) is not None:
        return index
    if re.fullmatch(r"\d{1,9}", key.strip()) and 1 <= int(key) <= len(table.columns):
        return int(key) - 1
    raise TableRefusal(
        "There is no column “{column}”. Give a number from 1 to {count}, or one of these names: {names}.",
        column=key,
        count=len(table.columns),
        names=_listed(table.columns),
    ).helped_by("header", "separator", "encoding")


def with_test_rows(table: Table, test: Table) -> Table:
    """Append the rows of `test`, which has the same columns, in place of any earlier test rows."""
    kept, columns = table.own_rows, []
    for own, other in zip(table.columns, test.columns, strict=True):
        numbers, codes = np.concatenate([own.stored_numbers[:kept], other.stored_numbers]), None
        if own.words or other.words:
            other_codes = np.where(other.word_codes < 0, -1, other.word_codes + len(own.words))
            codes = np.concatenate([own.word_codes[:kept], other_codes])
        columns.append(own.with_cells(numbers, own.words + other.words, codes))
    return replace(
        table,
        columns=tuple(columns),
        packed_lines=table.packed_lines[: 4 * kept] + test.packed_lines,
        test_rows=len(test.lines),
        day_first=test.day_first,
    )


def expected_from(reference: Table, every_row: bool) -> Expected:
    categories = [column for column in reference.columns if column.kind == "category"]
    words = {folded(word) for column in categories for word in column.words[:_WORDS_EXPECTED]}
    names = {folded(column.name) for column in reference.columns}
    return Expected(names - words, words, every_row, reference.decimal_comma, reference.encodings)


def _is_named(table: Table) -> bool:
    return any(column.name != unnamed(number) for number, column in enumerate(table.columns, 1))


def places_by_name(names: Sequence[str], columns: Sequence[Column]) -> list[int] | None:
    """The place of each name among the columns, or None unless each has a column of its own."""
    exact = {column.name: place for place, column in enumerate(columns)}
    loose = {folded(name): place for name, place in reversed(exact.items())}
    places = [exact.get(name, loose.get(folded(name), -1)) for name in names]
    return places if -1 not in places and len(set(places)) == len(names) else None


def arrange_like(reference: Table, table: Table, need_targets: bool, progress: Progress) -> Table:
    """`table` in the columns of `reference`: by name, or by position if either has no names."""
    is_by_name = _is_named(table) and (
        _is_named(reference) or _index_of(reference.columns, table.columns[0].name) is not None
    )
    sources = (_by_name if is_by_name else _by_position)(reference, table, need_targets)
    absent = np.full(len(table.lines), np.nan)
    columns = []
    for index, own in enumerate(reference.columns):
        progress(index / len(reference.columns))
        if index not in sources:
            columns.append(own.with_cells(absent))
            continue
        other = written = table.columns[sources[index]]
        if written.words or own.unit:
            trained = own.first_rows(reference.own_rows) if reference.test_rows else own
            if written.words:
                other = cleaned_like(trained, written, bool(table.decimal_comma))
            is_used = own.role == "input" or (need_targets and own.role == "target")
            if is_used and own.kind == "number":
                require_same_scale(trained, written, other, table)
        columns.append(replace(other, name=own.name, role=own.role, kind=own.kind))
    return replace(table, columns=tuple(columns), fill_missing=reference.fill_missing, image=None)


def _by_name(reference: Table, table: Table, need_targets: bool) -> dict[int, int]:
    exact = {column.name: index for index, column in enumerate(table.columns)}
    # A column that has its exact match cannot also stand in for one whose name differs only by case.
    taken = {column.name for column in reference.columns}
    loose = {folded(name): index for name, index in reversed(exact.items()) if name not in taken}
    sources = {}
    for index, column in enumerate(reference.columns):
        source = exact[column.name] if column.name in exact else loose.pop(folded(column.name), None)
        if source is not None:
            sources[index] = source
        elif column.role == "input" or (need_targets and column.role == "target"):
            raise TableRefusal(
                "“{name}” has no column “{column}”. Add it, or rename one of its columns: {names}.",
                name=table.name,
                column=column.name,
                names=_listed(table.columns),
            ).helped_by("encoding", "header")
    return sources


def _by_position(reference: Table, table: Table, need_targets: bool) -> dict[int, int]:
    choices = [(), ("ignored",)] if need_targets else [(), ("target",), ("target", "ignored")]
    for left_out in choices:
        present = [index for index, column in enumerate(reference.columns) if column.role not in left_out]
        if len(present) == len(table.columns):
            return {index: source for source, index in enumerate(present)}
    raise Refusal(
        "The {count} columns of “{name}” cannot be matched by position. "
        "Give it a header with these names, or just these columns in this order: {names}.",
        count=len(table.columns),
        name=table.name,
        names=_listed([column for column in reference.columns if column.role not in choices[-1]]),
    )


def _index_of(columns: Sequence[Column], name: str) -> int | None:
    exact = (index for index, column in enumerate(columns) if column.name == name)
    loose = (index for index, column in enumerate(columns) if folded(column.name) == folded(name))
    return next(exact, next(loose, None))


def _listed(columns: Sequence[Column]) -> str:
    names = ", ".join(column.name for column in columns[:_NAMES_LISTED])
    return names + (", …" if len(columns) > _NAMES_LISTED else "")
