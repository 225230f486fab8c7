"""Cleaning the words of a column: NA, units and spellings, which only the whole column can explain."""

import re
from collections import Counter, defaultdict

import numpy as np
from msgspec.structs import replace

from playground.data.tables.cells import CURRENCIES, folded, parse_number, split_unit, stands_for_no_number
from playground.data.tables.table import Column

# With fewer values and no decimals, "4WD" and "2WD" are more likely names than measurements.
_MANY_MEASUREMENTS = 10
# A spelling with less than this share of the commonest one's count is taken for a typing error.
_TYPO_SHARE = 0.2


def has_na_among_words(column: Column) -> bool:
    return len(column.words) > 1 and any(map(_is_na, column.words))


def _na_seems_a_label(column: Column) -> bool:
    """NA is a label if it stands among two-letter codes written like it: EU, AS, NA or Fe, Mg, Na."""
    shapes = Counter(_letter_pattern(word) for word in column.words if not _is_na(word))
    alike = max((shapes[_letter_pattern(word)] for word in column.words if _is_na(word)), default=0)
    return alike >= max(2, shapes.total() / 2)


def cleaned(column: Column, decimal_comma: bool, na_is_label: bool | None) -> Column:
    """Turn NA into a gap, strip the unit from numbers, and give each label one spelling."""
    if not column.words:
        return column
    if na_is_label is None:
        na_is_label = has_na_among_words(column) and _na_seems_a_label(column)
    if not (na_is_label and has_na_among_words(column)):
        column = _without_na(column)
    if (unit := _shared_unit(column)) and _is_measured(column, unit):
        column = _without_unit(column, unit, decimal_comma)
    return _with_commonest_spellings(_with_brackets_as_minus(column, decimal_comma))


def cleaned_like(reference: Column, column: Column, decimal_comma: bool) -> Column:
    """Clean a column of another file in the way that `reference`, the training column, was cleaned."""
    if not any(map(_is_na, reference.words)):
        column = _without_na(column)
    if reference.unit and column.words:
        column = _without_unit(column, reference.unit, decimal_comma)
    elif reference.kind == "number" and _is_symbol(unit := _shared_unit(column)):
        column = _without_unit(column, unit, decimal_comma)
    if reference.kind == "number":
        column = _with_brackets_as_minus(column, decimal_comma)
    if reference.kind != "time" and column.words:
        spellings = defaultdict(list)
        for word in reference.words:
            spellings[_label_key(word)].append(word)
        # A word takes the training file's spelling, unless that file has several.
        only = {key: words[0] for key, words in spellings.items() if len(words) == 1}
        column = column.with_words([only.get(_label_key(word), word) for word in column.words])
    return column


def _label_key(word: str) -> str:
    """A label is the same in quotation marks, or with a full stop after it."""
    return folded(word).strip("'").removesuffix(".")


def _is_na(word: str) -> bool:
    return len(word) == 2 and folded(word) == "na"


def _letter_pattern(word: str) -> str:
    return re.sub("[a-z]", "a", re.sub("[A-Z]", "A", word))


def _without_na(column: Column) -> Column:
    return column.with_words([None if _is_na(word) else word for word in column.words])


def _shared_unit(column: Column) -> str:
    """The unit that all values share, or "". Zero is the same in any unit, so it needs none."""
    units = (split_unit(word)[1] for word in column.words if not stands_for_no_number(word))
    first = next(units, "")
    is_shared = first and all(unit == first for unit in units) and not np.nan_to_num(column.numbers).any()
    return first if is_shared else ""


def _is_symbol(unit: str) -> bool:
    return unit in ("%", *CURRENCIES)


def _is_measured(column: Column, unit: str) -> bool:
    has_decimals = any(re.search(r"\d[.,]\d", word) for word in column.words)
    return _is_symbol(unit) or has_decimals or len(column.words) > _MANY_MEASUREMENTS


def _without_unit(column: Column, unit: str, decimal_comma: bool) -> Column:
    """45% becomes 0.45, as in a workbook. A word with another unit stays a word."""
    parts = map(split_unit, column.words)
    values = [parse_number(digits, decimal_comma) if own == unit else None for digits, own in parts]
    if unit == "%":  # Round to 15 digits, since 12.3 / 100 is not quite 0.123.
        values = [value and float(f"{value / 100:.15g}") for value in values]
    codes = column.word_codes
    numbers = np.where(codes < 0, column.numbers, np.array(values, float)[codes])
    rest = [word if value is None else None for word, value in zip(column.words, values, strict=True)]
    is_kept = unit not in ("", *CURRENCIES)
    return replace(column.with_cells(numbers, rest, codes), unit=unit if is_kept else column.unit)


def _with_brackets_as_minus(column: Column, decimal_comma: bool) -> Column:
    """Accountants write −1.5 as (1.5), and then use no minus sign."""
    words = [word for word in column.words if not stands_for_no_number(word)]
    are_amounts = words and all(re.fullmatch(r"\([\d.,]+\)", word) for word in words)
    if not are_amounts or not column.has_number.any() or (column.numbers < 0).any():
        return column
    return _without_unit(column, "", decimal_comma)


def _with_commonest_spellings(column: Column) -> Column:
    """Give each label its commonest spelling. Case is kept only in codes such as AA, Aa and aa."""
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for code, count in Counter(column.word_codes.tolist()).items():  # In a tie the earlier word wins.
        if code >= 0:
            groups[_label_key(column.words[code])][column.words[code]] = count
    ranked = [group.most_common() for group in groups.values() if len(group) > 1]
    are_codes = all(len(key) <= 2 and key.isascii() for key in groups)
    has_two_common_spellings = any(second[1] >= _TYPO_SHARE * first[1] for first, second, *_ in ranked)
    if (len(groups) == 1 and not column.has_number.any()) or (are_codes and has_two_common_spellings):
        return column
    commonest = {word: group[0][0] for group in ranked for word, _ in group}
    return column.with_words([commonest.get(word, word) for word in column.words])
