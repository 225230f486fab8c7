"""What the words of a column mean, which only the whole column can show."""

import re
from collections import Counter, defaultdict

import numpy as np
from msgspec.structs import replace

from playground.data.tables.cells import CURRENCIES, folded, parse_number, split_unit, stands_for_no_number
from playground.data.tables.table import Column

# With fewer values and no decimals, "4WD" and "2WD" are more likely names than measurements.
_MANY_MEASUREMENTS = 10
# A spelling that is this much rarer than another is a slip of the hand.
_SLIP = 0.2


def has_na_among_words(column: Column) -> bool:
    return len(column.words) > 1 and any(map(_is_na, column.words))


def na_seems_a_label(column: Column) -> bool:
    """Among codes of two letters that are written like it: EU, AS and NA, or Fe, Mg and Na."""
    shapes = Counter(_shape(word) for word in column.words if not _is_na(word))
    alike = max((shapes[_shape(word)] for word in column.words if _is_na(word)), default=0)
    return alike >= max(2, shapes.total() / 2)


def settled(column: Column, decimal_comma: bool, na_is_label: bool | None) -> Column:
    """With NA as a gap, numbers freed of their unit, and one spelling for each label."""
    if not column.words:
        return column
    if na_is_label is None:
        na_is_label = has_na_among_words(column) and na_seems_a_label(column)
    if not (na_is_label and has_na_among_words(column)):
        column = _without_na(column)
    if (unit := _shared_unit(column)) and _is_measured(column, unit):
        column = _without_unit(column, unit, decimal_comma)
    return _with_commonest_spellings(_with_brackets_as_minus(column, decimal_comma))


def settled_like(model: Column, column: Column, decimal_comma: bool) -> Column:
    """A column of another file, with the meanings and the spellings of the training file's."""
    if not any(map(_is_na, model.words)):
        column = _without_na(column)
    unit = _shared_unit(column)
    if unit and (unit == model.unit or (model.kind == "number" and not model.unit and _is_sign(unit))):
        column = _without_unit(column, unit, decimal_comma)
    if model.kind == "number":
        column = _with_brackets_as_minus(column, decimal_comma)
    if model.kind != "time" and column.words:
        known, by_key = set(model.words), defaultdict(list)
        for word in model.words:
            by_key[_loose(word)].append(word)
        column = column.with_words(
            [
                word if word in known or len(alike := by_key[_loose(word)]) != 1 else alike[0]
                for word in column.words
            ]
        )
    return column


def _loose(word: str) -> str:
    """A label is the same in quotation marks, or with a full stop after it."""
    return folded(word).strip("'").removesuffix(".")


def _is_na(word: str) -> bool:
    return len(word) == 2 and folded(word) == "na"


def _shape(word: str) -> str:
    return re.sub("[a-z]", "a", re.sub("[A-Z]", "A", word))


def _without_na(column: Column) -> Column:
    return column.with_words([None if _is_na(word) else word for word in column.words])


def _shared_unit(column: Column) -> str:
    """The one unit of all its values. Zero is the same in any unit, so it may stand alone."""
    units = (split_unit(word)[1] for word in column.words if not stands_for_no_number(word))
    first = next(units, "")
    is_shared = first and all(unit == first for unit in units) and not np.nan_to_num(column.numbers).any()
    return first if is_shared else ""


def _is_sign(unit: str) -> bool:
    return unit in ("%", *CURRENCIES)


def _is_measured(column: Column, unit: str) -> bool:
    has_decimals = any(re.search(r"\d[.,]\d", word) for word in column.words)
    return _is_sign(unit) or has_decimals or len(column.words) > _MANY_MEASUREMENTS


def _without_unit(column: Column, unit: str, decimal_comma: bool) -> Column:
    """45% becomes 0.45, as in a workbook."""
    values = [parse_number(split_unit(word)[0], decimal_comma) for word in column.words]
    if unit == "%":  # In decimal, since 12.3 / 100 is not quite 0.123.
        values = [value and float(f"{value / 100:.15g}") for value in values]
    codes = column.word_codes
    numbers = np.where(codes < 0, column.numbers, np.array(values, float)[codes])
    rest = [word if value is None else None for word, value in zip(column.words, values, strict=True)]
    return replace(column.with_cells(numbers, rest, codes), unit="" if _is_sign(unit) else unit)


def _with_brackets_as_minus(column: Column, decimal_comma: bool) -> Column:
    """Accountants write −1.5 as (1.5), and then use no minus sign."""
    words = [word for word in column.words if not stands_for_no_number(word)]
    are_amounts = words and all(re.fullmatch(r"\([\d.,]+\)", word) for word in words)
    if not are_amounts or not column.has_number.any() or (column.numbers < 0).any():
        return column
    return _without_unit(column, column.unit, decimal_comma)


def _with_commonest_spellings(column: Column) -> Column:
    """Letter case counts only in codes such as AA, Aa and aa, or the letters A and a."""
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for code, count in Counter(column.word_codes.tolist()).items():  # Of two as common, the earlier wins.
        if code >= 0:
            groups[_loose(column.words[code])][column.words[code]] = count
    ranked = [group.most_common() for group in groups.values() if len(group) > 1]
    are_codes = all(len(key) <= 2 and key.isascii() for key in groups)
    has_common_twins = any(second[1] >= _SLIP * first[1] for first, second, *_ in ranked)
    if (len(groups) == 1 and not column.has_number.any()) or (are_codes and has_common_twins):
        return column
    commonest = {word: group[0][0] for group in ranked for word, _ in group}
    return column.with_words([commonest.get(word, word) for word in column.words])
