"""How far a workbook's sheets reach, found without loading them.

Calamine loads a sheet as one full rectangle, with a copy of the text in each cell. If the memory does not
suffice for that, it ends the whole process.
"""

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from xml.parsers import expat

import numpy as np

from playground.messages import Refusal

MAX_SHEET_CELLS = 50_000_000
# A workbook may always take this much memory, and otherwise that many times its own unpacked size.
_MODEST_BYTES, _MOST_GROWTH = 2**28, 40
_BYTES_OF_A_CELL = 40
# An empty cell is written as <c …/>.
_FILLED = rb"""(?=["'][^<>/]*>)"""
_LETTERS = re.compile(rb""" r=["']([A-Z]{1,7})\d+""" + _FILLED)
_ROW = re.compile(rb""" r=["'][A-Z]{0,7}(\d{1,12})["'][^<>/]*><(?:\w+:)?(?:v|f|is|c>)""")
_WORD = re.compile(rb""" t=["']s["'][^<>/]*><(?:\w+:)?v>(\d{1,9})""")
# The records of an xls file: the start of a sheet, the kinds of filled cells, and the mark of a password.
_XLS_START, _XLS_CELLS = 0x809, {0x06, 0xBD, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E}
_XLS_PASSWORD = 0x2F


@dataclass
class _Extent:
    rows: int = 0
    columns: int = 0
    characters: int = 0


def require_moderate_sheets(data: bytes, name: str) -> None:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            extents = _of_ods(archive) if "content.xml" in archive.namelist() else list(_of_xlsx(archive))
    else:
        size, extents = len(data), _of_xls(data)
    allowed = max(_MODEST_BYTES, _MOST_GROWTH * size)
    for each in extents:
        if each.rows * each.columns > min(MAX_SHEET_CELLS, allowed // _BYTES_OF_A_CELL):
            raise Refusal(
                "A sheet of “{name}” reaches as far as cell {cell}, which is too large to load. "
                "Copy the table alone into a new workbook.",
                name=name,
                cell=f"{_letters_of(each.columns)}{each.rows}",
            )
    if sum(each.characters for each in extents) > allowed:
        raise Refusal(
            "“{name}” repeats long texts in so many cells that it is too large to load. Remove those cells.",
            name=name,
        )


def _pieces(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """A piece ends before a row's tag, where there is one."""
    with archive.open(part) as file:
        rest = b""
        while more := file.read(2**20):
            piece, tag, after = (rest + more).rpartition(b"<row")
            piece, rest = (piece, tag + after) if piece else (tag + after, b"")
            yield piece
        yield rest


def _of_xlsx(archive: zipfile.ZipFile) -> Iterator[_Extent]:
    """A sheet's own statement of its extent may be missing or wrong, so its cells are searched."""
    lengths = [0]
    for part in archive.namelist():
        for piece in _pieces(archive, part) if part.lower() == "xl/sharedstrings.xml" else ():
            first, *others = map(len, re.split(rb"</(?:\w+:)?si>", piece))
            lengths[-1] += first
            lengths += others
    for part in archive.namelist():
        extent = _Extent()
        for piece in _pieces(archive, part) if part.startswith("xl/worksheets/") else ():
            extent.rows = max([extent.rows, *map(int, set(_ROW.findall(piece)))])
            extent.columns = max([extent.columns, 1, *map(_number_of, set(_LETTERS.findall(piece)))])
            words = map(int, _WORD.findall(piece))
            extent.characters += sum(lengths[word] for word in words if word < len(lengths))
        yield extent


def _of_ods(archive: zipfile.ZipFile) -> list[_Extent]:
    """Here a row or a cell says how often it is repeated, and so does a space."""
    extents = [_Extent()]
    row = column = height = width = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, height, width
        if tag == "table:table":
            extents.append(_Extent())
            row = 0
        elif tag == "table:table-row":
            height = abs(int(attributes.get("table:number-rows-repeated", 1)))
            row, column = row + height, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            width = abs(int(attributes.get("table:number-columns-repeated", 1)))
            column += width
            if any(key.startswith("office:") for key in attributes):
                extents[-1].rows, extents[-1].columns = row, max(extents[-1].columns, column)
                add_text(len(attributes.get("office:string-value", "")))
        elif tag == "text:s":
            add_text(abs(int(attributes.get("text:c", 1))))

    def add_text(length: int) -> None:
        extents[-1].characters += length * height * width

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.CharacterDataHandler = lambda text: add_text(len(text.strip()))
    # With a password the content is no XML, which Calamine reports.
    if b"encryption-data" not in archive.read("META-INF/manifest.xml"):
        with archive.open("content.xml") as file:
            parser.ParseFile(file)
    return extents


def _of_xls(data: bytes) -> list[_Extent]:
    """Each record has a type and a length, and that of a cell begins with its row and its column."""
    stream, position, extents = _workbook_stream(data), 0, [_Extent()]
    while position + 8 <= len(stream):
        kind, length, row, column = struct.unpack_from("<4H", stream, position)
        position += 4 + length
        if kind == _XLS_PASSWORD:
            break
        if kind == _XLS_START:
            extents.append(_Extent())
        elif kind in _XLS_CELLS:
            last = extents[-1]
            last.rows, last.columns = max(last.rows, row + 1), max(last.columns, column + 1)
    return extents


def _workbook_stream(data: bytes) -> bytes:
    """An xls file is a small file system, in which a table gives the sector that follows each sector."""

    def chain(sectors: bytes, size: int, following: list[int], number: int) -> bytes:
        found: dict[int, bytes] = {}
        while 0 <= number < len(following):
            if number in found:
                raise ValueError("the sectors form a ring")
            found[number], number = sectors[number * size : (number + 1) * size], following[number]
        return b"".join(found.values())

    def numbers(part: bytes) -> list[int]:
        return list(np.frombuffer(part, "<i4", len(part) // 4).tolist())

    size = {9: 512, 12: 4096}[data[30]]
    directory, _, _, small_table, _, more, _, *places = numbers(data[48:512])
    sectors = data[size:]
    while more >= 0:
        if len(places) > len(data) // 4:
            raise ValueError("the sectors form a ring")
        *others, more = numbers(sectors[more * size : (more + 1) * size])
        places += others
    used = dict.fromkeys(place for place in places if place >= 0)
    table = numbers(b"".join(sectors[place * size : (place + 1) * size] for place in used))
    entries = list(struct.iter_unpack("<64s52xiI4x", chain(sectors, size, table, directory)))
    for name, first, length in entries:
        if name.decode("utf-16-le", "replace").partition("\0")[0].lower() in ("workbook", "book"):
            if length >= 4096:
                return chain(sectors, size, table, first)
            small = chain(sectors, size, table, entries[0][1])
            return chain(small, 64, numbers(chain(sectors, size, table, small_table)), first)
    return b""


def _number_of(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _letters_of(number: int) -> str:
    letters = ""
    while number and len(letters) < 20:
        number, letter = divmod(number - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return letters
