"""Which columns start as inputs, as the target or ignored, and whether as numbers, categories or times."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from playground.arrays import Array
from playground.data.tables import dates
from playground.data.tables.cells import folded, is_number, split_unit, stands_for_no_number
from playground.data.tables.layout import unnamed
from playground.data.tables.table import Column, Kind, Role, Table
from playground.messages import Refusal, mark
from playground.progress import Progress

EMPTY = mark("empty")
NEARLY_EMPTY = mark("nearly empty")
CONSTANT = mark("constant")
ROW_NUMBERS = mark("row numbers")
FREE_TEXT = mark("free text")
REMARKS = mark("remarks")
META = mark("marked in the file")
NOT_A_PIXEL = mark("not a pixel")
ASKED = mark("your choice")

# If a table has several of these names, the earliest in this list is the target.
_TARGET_NAMES = ("target", "label", "labels", "class", "类别", "标签", "目标", "outcome", "species")
_ROW_NUMBER_NAME = re.compile(
    r"(.*[\W_])?id|id[\W_].*|index|idx|#|obs|(s[lr]?|serial|case)?\W*no\.?|row[\W_]?(names?|num(ber)?|id)?"
    r"|unnamed: 0|序号|编号|学号"
)
_REMARKS_NAME = re.compile(r"(comment|remark|note)s?|备注|说明")
_NEARLY_EMPTY_SHARE = 0.05
# A column numbers the rows only if this share of its numbers is distinct.
_DISTINCT_NUMBERS_SHARE = 0.8
# A column of many words is free text if this share of its rows holds a word that no other row has.
_LONE_WORDS_SHARE = 0.4
_FEW_VALUES, _FEW_CLASSES = 10, 20
_SAMPLE_WORDS = 200
_LIKELY_TARGETS = 3


def with_default_roles(table: Table, progress: Progress) -> tuple[Table, tuple[int, ...]]:
    """Also returns the likeliest targets if nothing marks one. What the file itself declares is kept."""
    columns = []
    for index, column in enumerate(table.columns):
        progress(index / len(table.columns))
        column = replace(column, kind=_input_kind(column))
        if column.role == "input" and (reason := _reason_to_ignore(column, is_first=index == 0)):
            column = replace(column, role="ignored", reason=reason)
        columns.append(column)
    table = table.with_columns(columns)
    if table.with_role("target"):
        return table, ()
    usable = [index for index, column in enumerate(columns) if column.role == "input"]
    marked = _marked_target(columns, usable)
    likely = () if marked is not None else _likely_targets(columns, usable or [len(columns) - 1])
    table = with_targets(table, likely[:1] if marked is None else [marked])
    # With nothing else to learn from, 1, 2, 3, ... is the input itself.
    counters = [index for index, column in enumerate(table.columns) if column.reason == ROW_NUMBERS]
    if counters and not table.with_role("input"):
        table = with_role(table, counters[-1:], "input")
    return table, likely


def with_role(table: Table, indices: Sequence[int], role: Role) -> Table:
    columns = list(table.columns)
    for index in indices:
        column = columns[index]
        if column.role == role:
            continue
        if role == "target":
            column = replace(column, kind=suggested_kind(column.first_rows(table.own_rows)))
        elif column.role == "target" and not column.words:
            column = replace(column, kind="number")
        columns[index] = replace(column, role=role, reason=ASKED if role == "ignored" else "")
    return table.with_columns(columns)


def with_kind(table: Table, indices: Sequence[int], kind: Kind) -> Table:
    columns = (replace(each, kind=kind) if n in indices else each for n, each in enumerate(table.columns))
    return table.with_columns(columns)


def with_targets(table: Table, targets: Sequence[int], ignored: Sequence[int] = ()) -> Table:
    """Make exactly these columns the targets, and ignore those others. A former target becomes an input."""
    if both := set(targets) & set(ignored):
        raise Refusal(
            "Column “{column}” cannot be both a target and ignored.", column=table.columns[min(both)].name
        )
    former = [n for n, column in enumerate(table.columns) if column.role == "target" and n not in targets]
    table = with_role(with_role(with_role(table, former, "input"), targets, "target"), ignored, "ignored")
    # Targets must be of one kind, and a column of 0 and 1 serves as a number too.
    if any(table.columns[index].kind == "number" for index in targets):
        table = with_kind(table, [index for index in targets if not table.columns[index].words], "number")
    return table


def suggested_kind(column: Column) -> Kind:
    """The kind that suits a column when it is made a target."""
    if column.kind != "number" or not all(map(stands_for_no_number, column.words)):
        return column.kind
    numbers = column.numbers[column.has_number]
    distinct = np.unique(numbers)
    is_coded = 2 < len(distinct) <= min(_FEW_CLASSES, len(numbers) / 3) and _counts_up(distinct)
    return "category" if len(distinct) == 2 or is_coded else "number"


def _input_kind(column: Column) -> Kind:
    if column.kind != "number":
        return column.kind
    if not column.words:
        # A box that is ticked with 1, or else left blank.
        is_tick = not column.has_number.all() and np.unique(column.numbers[column.has_number]).tolist() == [1]
        return "category" if is_tick else "number"
    numbers = column.numbers[column.has_number]
    is_real = np.array([not stands_for_no_number(word) for word in column.words])
    counts, distinct = column.word_counts[is_real], len(np.unique(numbers))
    words = [word for word in _sample(column) if not stands_for_no_number(word)]
    if not len(counts):
        return "number" if distinct else "category"
    if len(numbers) < counts.sum() and sum(map(dates.is_time, words)) > 0.8 * len(words):
        return "time"
    # A column of 2, 3, 4 and "5more" is a category. A word that occurs once among numbers is a typo.
    if distinct <= _FEW_VALUES and counts.min() > 1 and not _has_mixed_units(column):
        return "category"
    is_numeric = len(numbers) >= counts.sum() or distinct > 5 * len(counts) or _has_mixed_units(column)
    return "number" if is_numeric else "category"


def _sample(column: Column) -> tuple[str, ...]:
    return column.words[:: len(column.words) // _SAMPLE_WORDS + 1]


def _has_mixed_units(column: Column) -> bool:
    """Measurements such as 12 kg and 300 g must be reported, and not become categories."""
    units = [unit for digits, unit in map(split_unit, _sample(column)) if unit and is_number(digits)]
    is_varied = len(column.words) > _FEW_CLASSES and len(set(units)) <= 3
    return is_varied and 2 * len(units) > len(_sample(column))


def _counts_up(numbers: Array) -> bool:
    return numbers[0] in (0, 1) and np.array_equal(numbers, numbers[0] + np.arange(len(numbers)))


def _reason_to_ignore(column: Column, is_first: bool) -> str | None:
    rows, filled = len(column.stored_numbers), int(np.count_nonzero(column.is_filled))
    if not filled:
        return EMPTY
    if filled < _NEARLY_EMPTY_SHARE * rows:
        return NEARLY_EMPTY
    if column.kind == "category":
        return _reason_to_ignore_category(column, rows, filled)
    if column.kind == "time":
        return CONSTANT if len(column.words) == 1 < rows else None
    if len(column.words) > _FEW_CLASSES and not _has_mixed_units(column):
        # Ticket numbers and the like have too many different words for those to be typing errors.
        return FREE_TEXT if len(column.words) > len(np.unique(column.numbers)) / 10 else None
    numbers = column.stored_numbers
    if rows > 1 and np.fmin.reduce(numbers) == np.fmax.reduce(numbers):
        return None if column.words and not all(map(stands_for_no_number, column.words)) else CONSTANT
    return ROW_NUMBERS if _numbers_the_rows(column, is_first) else None


def _reason_to_ignore_category(column: Column, rows: int, filled: int) -> str | None:
    codes = column.categories()[1]
    counts = np.bincount(codes[codes >= 0])
    if len(counts) == 1 and filled == rows > 1:
        return CONSTANT
    lone = np.count_nonzero(counts == 1)
    if lone == filled >= 5 or (len(counts) > _FEW_CLASSES and lone >= _LONE_WORDS_SHARE * filled):
        return FREE_TEXT
    are_sentences = 2 * sum(word.count(" ") >= 3 for word in column.words) > len(column.words)
    evidence = [2 * filled < rows, are_sentences, bool(_REMARKS_NAME.fullmatch(folded(column.name)))]
    return REMARKS if sum(evidence) >= 2 else None


def _numbers_the_rows(column: Column, is_first: bool) -> bool:
    """Row numbers need a name such as "id", or no name: a column "week" may count 1, 2, 3 as well."""
    has_no_name = is_first and column.name == unnamed(1)
    is_named_so = _ROW_NUMBER_NAME.fullmatch(folded(column.name)) or re.search("[a-z]I[Dd]$", column.name)
    if not (has_no_name or is_named_so) or len(numbers := column.numbers[column.has_number]) < 3:
        return False
    is_distinct = len(np.unique(numbers)) >= _DISTINCT_NUMBERS_SHARE * len(numbers)
    if is_named_so:
        return is_distinct and bool((numbers == numbers.round()).all())
    # R and pandas keep the numbers of rows that have been sorted, or of which some have been removed.
    whole = np.unique(numbers[numbers == numbers.round()])
    return len(whole) == len(numbers) and 0 <= whole[0] <= 1 and whole[-1] <= 1.5 * len(numbers)


def _marked_target(columns: Sequence[Column], usable: Sequence[int]) -> int | None:
    named = {folded(columns[index].name): index for index in usable}
    for name in _TARGET_NAMES:
        if name in named:
            return named[name]
    # Between other columns, y is more likely a coordinate.
    return named["y"] if "y" in named and named["y"] in (usable[0], usable[-1]) else None


def _likely_targets(columns: Sequence[Column], usable: Sequence[int]) -> tuple[int, ...]:
    """The last column, the first, and any with few classes. A first one of classes beats a numeric last."""

    def has_classes(index: int) -> bool:
        return suggested_kind(columns[index]) == "category" and len(columns[index].words) <= _FEW_CLASSES

    first, last = usable[0], usable[-1]
    is_first_likelier = bool(columns[first].words) and has_classes(first) and columns[last].kind == "number"
    ends = [first, last] if is_first_likelier else [last, *filter(has_classes, [first])]
    inner = filter(has_classes, usable[1:-1] if len(usable) <= 100 else [])
    likely = [index for index in dict.fromkeys([*ends, *inner, first]) if columns[index].kind != "time"]
    return tuple(likely[:_LIKELY_TARGETS] or [last])
