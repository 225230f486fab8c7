"""A few columns of a table, found by their names and read as text, so that 007 and NA stay what they are."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from playground.data.tables import files, limits, workbooks
from playground.data.tables.cells import Row, filled_length, folded, tidy
from playground.data.tables.options import ReadOptions
from playground.data.tables.text import TextRows, choose_separator
from playground.messages import Refusal
from playground.progress import Progress, unobserved

# The header may stand below this many lines of titles.
_ROOM_FOR_TITLES = 30
# A tab comes first: with it, a lone column is left whole, whatever its cells hold.
_SEPARATORS = ("\t", ";", ",", "|")
_CHINESE_WORD = re.compile(rb"(?<![A-Za-z\x80-\xff])[\x80-\xff]{4}")
_ACCENT = re.compile(rb"[A-Za-z][\x80-\xff](?![\x80-\xff])|(?<![\x80-\xff])[\x80-\xff][a-z]{2}")


class Line(NamedTuple):
    number: int
    # One for each wanted column.
    cells: list[str]
    # Whether it goes on beyond the header, as it does if a cell holds the separator without quotes.
    is_too_long: bool


class NamedColumns(NamedTuple):
    # Those of the whole table, and of the wanted columns.
    headings: list[str]
    found: list[str]
    # Empty lines are left out.
    lines: list[Line]


class ColumnsMissing(Refusal):
    headings: Sequence[str] = ()


def _places(cells: Sequence[str], wanted: Sequence[Sequence[str]]) -> list[int] | None:
    headings = [folded(cell) for cell in cells]
    found = [[headings.index(name) for name in map(folded, names) if name in headings] for names in wanted]
    return [places[0] for places in found] if all(found) else None


def _encodings_of(data: bytes) -> Sequence[str]:
    """A few names are too little for statistics. But accents stand among Latin letters, and Chinese apart."""
    with suppress(UnicodeDecodeError):
        data.decode()
        return files.USUAL_ENCODINGS if b"\0" in data else ("utf-8",)
    if b"\0" not in data and not data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        chinese, latin = (len(each.findall(data)) for each in (_CHINESE_WORD, _ACCENT))
        encoding = "gb18030" if chinese > latin else "cp1252"
        with suppress(UnicodeDecodeError):
            data.decode(encoding)
            return (encoding,) if chinese != latin else files.USUAL_ENCODINGS
    return files.USUAL_ENCODINGS


def _readings(path: Path, options: ReadOptions, progress: Progress) -> Iterator[Iterator[Row]]:
    """The rows of each sheet, or those by each separator. The likeliest come first."""
    if (format := files.format_of(path)) not in ("text", "workbook"):
        raise files.not_a_table(path.name)
    data = files.read_bytes(path, is_text=format == "text")
    if format == "workbook":
        load = partial(workbooks.load_sheet, data, path.name, progress=unobserved)
        first = load(options.sheet)
        for name in dict.fromkeys([first.name, *(() if options.sheet else first.names)]):
            with suppress(Refusal):  # The sheet is empty.
                rows = (first if name == first.name else load(name)).rows(progress)
                yield ((line, list(map(workbooks.sheet_heading, cells))) for line, cells in rows)
        return
    encodings = (options.encoding, *files.MARKED_ENCODINGS) if options.encoding else _encodings_of(data)
    text = files.decode(data, path.name, encodings)[0].removeprefix("\ufeff")
    if "\0" in text:
        raise files.with_nulls(path.name, text)
    likeliest = choose_separator(text, None, frozenset(), unobserved)
    for separator in (*_SEPARATORS, *[likeliest] * (likeliest not in _SEPARATORS)):
        yield TextRows(text, separator, progress)


def _first_rows(rows: Iterator[Row]) -> Iterator[list[str]]:
    with suppress(Refusal):  # A wrong separator can leave a quotation open.
        yield from (cells for _, cells in islice(rows, _ROOM_FOR_TITLES))


def _lines(name: str, rows: Iterable[Row], header: list[str], places: list[int]) -> list[Line]:
    lines = list[Line]()
    for number, cells in rows:
        if length := filled_length(cells):
            chosen = [cells[place].strip() if place < length else "" for place in places]
            lines.append(Line(number, chosen, length > len(header)))
            limits.require_shape(name, len(lines), len(places))
    return lines


def read_named_columns(
    path: Path, wanted: Sequence[Sequence[str]], options: ReadOptions, progress: Progress
) -> NamedColumns:
    """`wanted` has, for each column, the names that it may have. Case and spaces do not matter in those."""
    with limits.within_memory(path.name):
        return _named_columns(path, wanted, options, progress)


def _named_columns(
    path: Path, wanted: Sequence[Sequence[str]], options: ReadOptions, progress: Progress
) -> NamedColumns:
    widest: list[str] = []
    for rows in _readings(path, options, progress):
        likeliest: list[str] = []
        for cells in _first_rows(rows):
            headings = [tidy(cell) for cell in cells if cell.strip()]
            if (places := _places(cells, wanted)) is not None:
                found = [tidy(cells[place]) for place in places]
                return NamedColumns(headings, found, _lines(path.name, rows, cells, places))
            likeliest = headings if len(headings) > len(likeliest) and len(likeliest) < 2 else likeliest
        widest = widest if len(widest) > 1 else max(widest, likeliest, key=len)
    refusal = ColumnsMissing(
        "“{name}” needs a row that names its columns, with these among them: {columns}.",
        name=path.name,
        columns=", ".join(names[0] for names in wanted),
    )
    refusal.headings = widest
    raise refusal
