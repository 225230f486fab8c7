"""The header of Orange's .tab files: a row of names, one of types and one of flags."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from playground.data.tables.cells import Row
from playground.data.tables.roles import META
from playground.data.tables.table import Column

# A list of values, with spaces between them, also makes a category.
_CATEGORY = re.compile(r"d|discrete|s|string|text|.+ .+")
_OTHER_TYPE = re.compile(r"c|continuous|t|time|")
_TARGET_FLAGS, _META_FLAGS = {"c", "class"}, {"m", "meta", "i", "ignore", "w", "weight"}


def has_orange_header(rows: Sequence[Row]) -> bool:
    if len(rows) < 3:
        return False
    names, types, flags = ([cell.strip() for cell in cells] for _, cells in rows[:3])
    known = _TARGET_FLAGS | _META_FLAGS
    return (
        len(names) >= max(len(types), len(flags), 2)
        and any(types)
        and all(_CATEGORY.fullmatch(each) or _OTHER_TYPE.fullmatch(each) for each in types)
        and all(flag in known or "=" in flag for cell in flags for flag in cell.split()[:1])
        # A flag in every cell is really a row of data, and so are phrases above an empty line.
        and sum(map(bool, flags)) < len(names)
        and (any(flags) or any(" " not in each for each in filter(None, types)))
    )


def as_declared(columns: Sequence[Column], rows: Sequence[Row]) -> list[Column]:
    types, flags = (cells + [""] * len(columns) for _, cells in rows[1:3])
    declared = []
    for column, type_name, own_flags in zip(columns, types, map(str.split, flags), strict=False):
        if _CATEGORY.fullmatch(type_name.strip()):
            column = replace(column, kind="category")
        if _TARGET_FLAGS.intersection(own_flags):
            column = replace(column, role="target")
        elif _META_FLAGS.intersection(own_flags):
            column = replace(column, role="ignored", reason=META)
        declared.append(column)
    return declared
