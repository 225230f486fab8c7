"""Working with the columns of a table that has been read: finding, checking and matching them."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from playground.data.cells import folded, is_word, paced, pack_column
from playground.data.table import Column, Table
from playground.data.table_header import Expected
from playground.messages import Refusal
from playground.progress import Progress

_NAMES_LISTED = 30
_LONGEST_QUOTE = 60
_WORDS_EXPECTED = 200


def find_column(table: Table, key: str) -> int:
    """The index of the column with this name, or else with this number, counted from 1."""
    if (index := _index_of(table.columns, key)) is not None:
        return index
    if re.fullmatch(r"\d{1,9}", key.strip()) and 1 <= int(key) <= len(table.columns):
        return int(key) - 1
    raise Refusal(
        "There is no column “{column}”. Give a number from 1 to {count}, or one of these names: {names}.",
        column=key,
        count=len(table.columns),
        names=_listed(table.columns),
    )


def require_numbers(table: Table) -> None:
    """Refuse a word in a column of numbers that is in use."""
    for column in table.columns:
        if column.role == "ignored" or column.kind != "number" or not column.words:
            continue
        codes = column.word_codes
        row = int(np.argmax(codes >= 0))
        line, word = int(table.lines[row]), column.words[codes[row]][:_LONGEST_QUOTE]
        if row >= len(codes) - table.test_rows:
            raise Refusal(
                "Line {line} of the test file, column “{column}”: “{word}” is not a number. "
                "Correct the cell, or treat such cells as missing.",
                line=line,
                column=column.name,
                word=word,
            )
        raise Refusal(
            "Line {line}, column “{column}”: “{word}” is not a number. "
            "Correct the cell, treat such cells as missing, or make the column a category.",
            line=line,
            column=column.name,
            word=word,
        )


def words_as_missing(column: Column) -> Column:
    return replace(column, words=(), packed_word_codes=b"")


def with_test_rows(table: Table, test: Table) -> Table:
    """Append the rows of `test`, which has the same columns, in place of any earlier test rows."""
    kept = len(table.lines) - table.test_rows
    columns = []
    for own, other in zip(table.columns, test.columns, strict=True):
        numbers = np.concatenate([own.numbers[:kept], other.numbers])
        other_codes = np.where(other.word_codes < 0, -1, other.word_codes + len(own.words))
        codes = np.concatenate([own.word_codes[:kept], other_codes])
        joined = pack_column(own.name, numbers, own.words + other.words, codes)
        columns.append(replace(joined, role=own.role, kind=own.kind))
    lines = np.concatenate([table.lines[:kept], test.lines]).astype("<i4").tobytes()
    return replace(table, columns=tuple(columns), packed_lines=lines, test_rows=len(test.lines))


def expected_from(model: Table) -> Expected:
    categories = [column for column in model.columns if column.kind == "category"]
    words = {folded(word) for column in categories for word in column.words[:_WORDS_EXPECTED]}
    return Expected({folded(column.name) for column in model.columns if is_word(column.name)} - words, words)


def arrange_like(
    model: Table, table: Table, has_header: bool, need_targets: bool, progress: Progress
) -> Table:
    """`table` in the columns of `model`."""
    model_is_named = any(column.name != f"column {n}" for n, column in enumerate(model.columns, 1))
    if has_header and (model_is_named or _index_of(model.columns, table.columns[0].name) is not None):
        sources = _by_name(model, table, need_targets)
    else:
        sources = _by_position(model, table, need_targets)
    absent = np.full(len(table.lines), np.nan, "<f8").tobytes()
    columns = []
    for index, own in enumerate(model.columns):
        progress(index / len(model.columns))
        if index in sources:
            columns.append(_spelled_like(own, table.columns[sources[index]], progress))
        else:
            columns.append(Column(own.name, own.role, own.kind, absent))
    return replace(table, columns=tuple(columns), fill_missing=model.fill_missing)


def _by_name(model: Table, table: Table, need_targets: bool) -> dict[int, int]:
    exact = {column.name: index for index, column in enumerate(table.columns)}
    # A column that has its exact match cannot also stand in for one whose name differs only by case.
    taken = {column.name for column in model.columns}
    loose = {folded(name): index for name, index in reversed(exact.items()) if name not in taken}
    sources = {}
    for index, column in enumerate(model.columns):
        source = exact[column.name] if column.name in exact else loose.pop(folded(column.name), None)
        if source is not None:
            sources[index] = source
        elif column.role == "input" or (need_targets and column.role == "target"):
            raise Refusal(
                "“{name}” has no column “{column}”. Add it, or rename one of its columns: {names}.",
                name=table.name,
                column=column.name,
                names=_listed(table.columns),
            )
    return sources


def _by_position(model: Table, table: Table, need_targets: bool) -> dict[int, int]:
    choices = [(), ("ignored",)] if need_targets else [(), ("target",), ("target", "ignored")]
    for left_out in choices:
        present = [index for index, column in enumerate(model.columns) if column.role not in left_out]
        if len(present) == len(table.columns):
            return {index: source for source, index in enumerate(present)}
    raise Refusal(
        "The {count} columns of “{name}” cannot be matched by position. "
        "Give it a header with these names, or just these columns in this order: {names}.",
        count=len(table.columns),
        name=table.name,
        names=_listed([column for column in model.columns if column.role not in choices[-1]]),
    )


def _spelled_like(own: Column, other: Column, progress: Progress) -> Column:
    spellings = {folded(word): word for word in paced(own.words, progress)} if other.words else {}
    words = [spellings.get(folded(word), word) for word in paced(other.words, progress)]
    column = pack_column(own.name, other.numbers, words, other.word_codes, progress)
    return replace(column, role=own.role, kind=own.kind)


def _index_of(columns: Sequence[Column], name: str) -> int | None:
    exact = (index for index, column in enumerate(columns) if column.name == name)
    loose = (index for index, column in enumerate(columns) if folded(column.name) == folded(name))
    return next(exact, next(loose, None))


def _listed(columns: Sequence[Column]) -> str:
    names = ", ".join(column.name for column in columns[:_NAMES_LISTED])
    return names + (", …" if len(columns) > _NAMES_LISTED else "")
