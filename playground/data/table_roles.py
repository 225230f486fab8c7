"""Which columns start as inputs, as the target or ignored, and whether as numbers or as categories."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from playground.arrays import Array
from playground.data.cells import folded
from playground.data.table import Column, Kind, Table
from playground.messages import Refusal, mark
from playground.progress import Progress

ROW_NUMBERS = mark("row numbers")
CONSTANT = mark("constant")
FREE_TEXT = mark("free text")
EMPTY = mark("empty")

# The earlier name wins: in "x, y, class", y is a coordinate.
_TARGET_NAMES = ("target", "label", "labels", "class", "类别", "标签", "目标", "species", "y")
_ROW_NUMBER_NAME = re.compile(r"(.*[ _.])?id|index|idx|no\.?|#|row ?(names?|number)?|unnamed: 0|序号|编号")
_QUANTITY_NAME = re.compile(r"x_?\d*|t|time")
# "12 kg", "$5", "40%", or a number with the other decimal mark.
_DRESSED_NUMBER = re.compile(r"[$€£¥<>~(]? ?[-+]?\d+([.,]\d{3})*([.,]\d+)?( ?[^\d\s]{1,5})?")
_FEW_CLASSES = 20
_MANY_WORDS = 200


def with_default_roles(columns: Sequence[Column], progress: Progress) -> tuple[list[Column], dict[int, str]]:
    """The columns with their roles and kinds, and why each ignored one is."""
    result, reasons = [], {}
    for index, column in enumerate(columns):
        progress(index / len(columns))
        result.append(replace(column, kind=_input_kind(column)))
        if reason := _reason_to_ignore(result[-1], is_first=index == 0):
            reasons[index] = reason
    target = _default_target(result, reasons)
    reasons.pop(target, None)
    if len(reasons) == len(columns) - 1:
        # With nothing else to learn from, 1, 2, 3, ... is the input itself.
        counters = [index for index, reason in reasons.items() if reason == ROW_NUMBERS]
        reasons = {index: reason for index, reason in reasons.items() if index not in counters[-1:]}
    for index in reasons:
        result[index] = replace(result[index], role="ignored")
    result[target] = replace(result[target], role="target", kind=suggested_kind(result[target]))
    return result, reasons


def suggested_kind(column: Column) -> Kind:
    """The kind that suits a column when it is made a target."""
    if column.words or column.kind == "category":
        return column.kind
    numbers = column.numbers[~np.isnan(column.numbers)]
    distinct = np.unique(numbers)
    is_coded = 2 < len(distinct) <= min(_FEW_CLASSES, len(numbers) / 3) and _counts_up(distinct)
    return "category" if len(distinct) == 2 or is_coded else "number"


def with_targets(table: Table, targets: Sequence[int], ignored: Sequence[int] = ()) -> Table:
    """Make exactly these columns the targets, and ignore those others. A former target becomes an input."""
    columns = list(table.columns)
    for index, column in enumerate(columns):
        if index in targets and index in ignored:
            raise Refusal("Column “{column}” cannot be both a target and ignored.", column=column.name)
        if index in targets and column.role != "target":
            columns[index] = replace(column, role="target", kind=suggested_kind(column))
        elif index not in targets and column.role == "target":
            columns[index] = replace(column, role="input", kind=column.kind if column.words else "number")
        if index in ignored:
            columns[index] = replace(columns[index], role="ignored")
    # Targets must be of one kind, and a column of 0 and 1 serves as a number too.
    if any(columns[index].kind == "number" for index in targets):
        for index in targets:
            if not columns[index].words:
                columns[index] = replace(columns[index], kind="number")
    return replace(table, columns=tuple(columns))


def _input_kind(column: Column) -> Kind:
    if not column.words:
        return "number"
    numbers = column.numbers[~np.isnan(column.numbers)]
    is_mostly_numbers = len(numbers) >= np.count_nonzero(column.word_codes >= 0)
    # One word, such as "unknown", may stand in for most of the measurements.
    has_varied_numbers = len(np.unique(numbers)) > 5 * len(column.words)
    return "number" if is_mostly_numbers or has_varied_numbers or _has_dressed_numbers(column) else "category"


def _has_dressed_numbers(column: Column) -> bool:
    """Whether the words are measurements, unlike "1st" and "2nd" or "36 months" and "60 months"."""
    words = column.words[:: len(column.words) // _MANY_WORDS + 1]
    dressed = [match for word in words if (match := _DRESSED_NUMBER.fullmatch(word))]
    return 2 * len(dressed) > len(words) and (len(words) > 10 or any(match[2] for match in dressed))


def _counts_up(numbers: Array) -> bool:
    return numbers[0] in (0, 1) and np.array_equal(numbers, numbers[0] + np.arange(len(numbers)))


def _reason_to_ignore(column: Column, is_first: bool) -> str | None:
    numbers = column.numbers[~np.isnan(column.numbers)]
    filled = len(numbers) + int(np.count_nonzero(column.word_codes >= 0))
    distinct = len(np.unique(numbers)) + len(column.words)
    if not filled:
        return EMPTY
    if distinct == 1 and len(column.numbers) > 1:
        return CONSTANT
    if column.kind == "category":
        is_varied = distinct == filled >= 5 or distinct > min(_MANY_WORDS, max(_FEW_CLASSES, filled / 2))
        return FREE_TEXT if is_varied else None
    if column.words:
        # Ticket numbers and the like: too many different words for slips of the hand.
        is_code = len(column.words) > max(_FEW_CLASSES, distinct / 10) and not _has_dressed_numbers(column)
        return FREE_TEXT if is_code else None
    name = folded(column.name)
    if distinct < max(3, filled):
        return None
    if _ROW_NUMBER_NAME.fullmatch(name) or column.name.endswith(("Id", "ID")):
        return ROW_NUMBERS if (numbers == numbers.round()).all() else None
    return ROW_NUMBERS if is_first and _counts_up(numbers) and not _QUANTITY_NAME.fullmatch(name) else None


def _default_target(columns: Sequence[Column], reasons: dict[int, str]) -> int:
    usable = [index for index in range(len(columns)) if index not in reasons]
    named = {folded(columns[index].name): index for index in usable}
    for name in _TARGET_NAMES:
        if name in named:
            return named[name]
    if not usable:
        return len(columns) - 1
    first, last = columns[usable[0]], columns[usable[-1]]
    if last.kind == "number" and first.kind == "category" and len(first.words) <= _FEW_CLASSES:
        return usable[0]
    return usable[-1]
