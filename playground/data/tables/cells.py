"""What a cell means: a number, a word or nothing."""

import math
import re
import unicodedata

# A line number, and the cells on that line.
Row = tuple[int, list[str]]

# The usual markers, a spreadsheet's errors such as #DIV/0!, and stray separators.
_MISSING = re.compile(r"na|#?n/a|<na>|-?nan|nat|\?|null|#[a-z][a-z/0_]*[!?]|#nv|err:\d{3}|[,; ]*")
# Among numbers these are gaps too. Among words, "none" or "-" may well be an answer.
_NO_NUMBER = re.compile(r"[-–—.*_/~]+|none|nil|missing|unknown|n\.a\.?|n\.d\.?|nd|无|缺失|未知")
_PLAIN = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d++)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d*)?")
_SWAP_MARKS = str.maketrans(",.", ".,")
CURRENCIES = "$€£¥￥₹"
_WITH_UNIT = re.compile(
    rf"(?P<sign>[-+−(]?)(?P<before>[{CURRENCIES}]?) ?(?P<digits>[-+−]?[\d.,'’ ]*\d)"
    r" ?(?P<after>[^\d\s()]{0,6})\)?"
)


def tidy(text: str) -> str:
    return " ".join(text.split())


def folded(text: str) -> str:
    """A key that is the same for spellings that differ only in spaces, case or full-width forms."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


def parse_number(cell: str, decimal_comma: bool) -> float | None:
    text = folded(cell).replace("−", "-")
    if decimal_comma:
        text = text.translate(_SWAP_MARKS)
    if _GROUPED.fullmatch(text):
        text = re.sub("[, '’]", "", text)
    if _PLAIN.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    return None


def split_unit(cell: str) -> tuple[str, str]:
    """The number and the unit of a cell such as 12 kg. Accountants write a negative amount as ($5)."""
    if not (parts := _WITH_UNIT.fullmatch(tidy(cell))) or (parts["sign"] == "(") != cell.endswith(")"):
        return cell, ""
    return parts["sign"].replace("(", "-") + parts["digits"], parts["before"] + parts["after"]


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either a decimal point or a decimal comma."""
    return parse_number(cell, False) is not None or parse_number(cell, True) is not None


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(folded(cell)))


def stands_for_no_number(word: str) -> bool:
    return bool(_NO_NUMBER.fullmatch(folded(word)))


def is_word(cell: str) -> bool:
    return not (is_missing(cell) or is_number(cell) or stands_for_no_number(cell))


def filled_length(cells: list[str]) -> int:
    length = len(cells)
    while length and not cells[length - 1].strip():
        length -= 1
    return length
