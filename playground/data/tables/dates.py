"""Dates and times in their usual spellings, as days that have elapsed."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

from playground.data.tables.cells import folded

_EPOCH = date(1970, 1, 1)
_SECONDS_A_DAY = 86_400
_CLOCK = re.compile(
    r"(?:^|(?<=\d)t|,? )(?P<half>[上下]午)? ?(?P<hour>\d\d?):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r" ?(?P<m>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?$"
)
_YEAR_FIRST = re.compile(r"([12]\d{3}) ?[-/.年] ?(\d\d?)(?: ?[-/.月] ?(\d\d?)日?|月)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d\d|[12]\d{3})")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
# A year is required: "4-Mar" is more often a range such as 3-4 that a spreadsheet has spoiled.
_NAMED_MONTH = re.compile(
    rf"(?P<start>(?:[a-z]{{3,9}},? )?"
    rf"(?:{_DAY}[- /]?{_MONTH}|{_MONTH}[- ]{_DAY}(?!\d)|{_MONTH}(?=[- ]\d{{4}}$)))"
    r",?[- /]?(?P<year>\d\d|[12]\d{3})"
)


def days_of(word: str, day_first: bool) -> float | None:
    """Days since the start of 1970, in UTC if the word names a zone. A time alone falls on day 0."""
    text, seconds = folded(word), 0.0
    if clock := _CLOCK.search(text):
        text, hour = text[: clock.start()], int(clock["hour"])
        if half := clock["m"] or clock["half"]:
            hour = hour % 12 + 12 * (half in ("pm", "下午"))
        if hour > 24:
            return None
        zone = 60 * int(clock["zone_hours"] or 0) + int(clock["zone_minutes"] or 0)
        minutes = 60 * hour + int(clock["minute"]) + (zone if clock["sign"] == "-" else -zone)
        seconds = 60 * minutes + float(clock["second"] or 0)
    day = _EPOCH if clock and not text else _date(text, day_first)
    return None if day is None else (day - _EPOCH).days + seconds / _SECONDS_A_DAY


@lru_cache(maxsize=4096)
def _date(text: str, day_first: bool) -> date | None:
    with suppress(ValueError):  # There is no such day in the calendar.
        if parts := _YEAR_FIRST.fullmatch(text):
            return date(int(parts[1]), int(parts[2]), int(parts[3] or 1))
        if parts := _YEAR_LAST.fullmatch(text):
            day, month = (parts[1], parts[3]) if day_first else (parts[3], parts[1])
            return date(_year(parts[4]), int(month), int(day))
        if parts := _NAMED_MONTH.fullmatch(text):
            from dateutil.parser import parse  # Few tables need it.

            return parse(f"{parts['start']} {_year(parts['year'])}", default=datetime(1970, 1, 1)).date()
    return None


def _year(digits: str) -> int:
    """Two digits stand for 1950 to 2049."""
    return int(digits) if len(digits) == 4 else 1950 + (int(digits) - 50) % 100


def is_time(word: str) -> bool:
    return days_of(word, True) is not None or days_of(word, False) is not None


def depends_on_order(word: str) -> bool:
    """Whether it matters if the day or the month comes first."""
    return bool(_YEAR_LAST.match(folded(word))) and days_of(word, True) != days_of(word, False)


def order_shown_by(words: Iterable[str]) -> bool | None:
    """Whether the day comes first, by a vote of the dates that only one order can read."""
    votes = Counter(
        days_of(word, False) is None
        for word in filter(depends_on_order, words)
        if None in (days_of(word, True), days_of(word, False))
    )
    return votes[True] > votes[False] if votes else None


def time_text(days: float) -> str:
    """Written as 2021-03-04 08:00:00. A time alone gets no date, and midnight gets no time."""
    text = str(datetime(1970, 1, 1) + timedelta(seconds=round(days * _SECONDS_A_DAY)))
    return text.removeprefix(f"{_EPOCH} ") if 0 <= days < 1 else text.removesuffix(" 00:00:00")
