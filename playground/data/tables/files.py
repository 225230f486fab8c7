"""From a path to a file's format, its bytes and its text."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, cast

from playground.data.tables import limits
from playground.data.tables.options import TableRefusal
from playground.messages import Refusal
from playground.progress import checkpoint

Format = Literal["text", "workbook", "npy", "npz", "mat", "idx"]

# These two are recognized by their byte-order mark, whatever encoding is expected.
MARKED_ENCODINGS = ("utf-8-sig", "utf-16")
USUAL_ENCODINGS = ("utf-8", *MARKED_ENCODINGS, "utf-16-le", "utf-16-be", "gb18030", "cp1252")

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_HEAD_BYTES, _PIECE_BYTES = 4096, 2**20
_LONGEST_LINE_BYTES = 4 * 2**20
# The other methods of a ZIP archive unpack without a bound.
ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_BINARY = re.compile(r"[\x01-\x08]")
_SIGNATURES: dict[bytes, Format] = {
    rb"\xd0\xcf\x11\xe0": "workbook",
    rb"\x93NUMPY": "npy",
    rb"MATLAB \d\.\d MAT-file": "mat",
    rb"\0\0[\x08\x09\x0b-\x0e][\x01-\x04]\0": "idx",
}
# Files that people take for tables, and that chardet does not name.
_FOREIGN_SIGNATURES = {
    rb"\x08[\x03-\x20]\x12": "ONNX",
    rb"\x80[\x02-\x05]": "pickle",
    rb"\x89HDF": "HDF5",
    rb"\$FL[23]@": "SPSS",
    rb"<stata_dta>": "Stata",
    rb"RD[XA]\d\n|X\n\0\0\0": "RData",
    rb"(?i)\s*<(!doctype html|html)": "HTML",
    rb"\s*<(\?xml[^>]*>\s*<)?svg": "SVG",
    rb"\s*<\?xml": "XML",
    rb'\s*(\{\s*"|\[\s*[\[{])': "JSON",
}
_FOREIGN_SUFFIXES = {".onnx": "ONNX", ".py": "Python", ".pt": "PyTorch", ".pth": "PyTorch", ".dta": "Stata"}
# A ZIP archive is known by a member's name.
_FOREIGN_MEMBERS = {"project.json": ".nnp", "word/document.xml": "Word", "ppt/presentation.xml": "PowerPoint"}


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    """Open a file for reading, and unpack it on the way if it is gzipped."""
    try:
        if path.is_dir():
            raise Refusal("“{name}” is a folder. Choose a file in it.", name=path.name)
        limits.require_size(path.name, path.stat().st_size)
        with path.open("rb") as file:
            yield cast(BinaryIO, gzip.GzipFile(fileobj=file)) if file.peek(2).startswith(_GZIP) else file
    except FileNotFoundError:
        raise Refusal("There is no file “{path}”. Check its name and folder.", path=str(path)) from None
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError):
        raise damaged(path.name) from None
    except OSError as error:
        raise Refusal(
            "“{name}” cannot be opened: {reason}. Check that you may read it and no other program holds it.",
            name=path.name,
            reason=error.strerror or str(error),
        ) from None


def read_bytes(path: Path, *, is_text: bool = False) -> bytes:
    """Text that no table can be is refused on the way, before a small gzipped file fills the memory."""
    data, lines, unbroken = io.BytesIO(), 0, 0
    with _opened(path) as file:
        while piece := file.read(_PIECE_BYTES):
            checkpoint()
            limits.require_size(path.name, data.tell() + len(piece))
            data.write(piece)
            if is_text:
                ends = max(piece.count(b"\n"), piece.count(b"\r"))
                lines, unbroken = lines + ends, 0 if ends else unbroken + len(piece)
                limits.require_few_lines(path.name, lines)
                if unbroken > _LONGEST_LINE_BYTES:
                    raise limits.long_line(lines + 1)
    return data.getvalue()


def format_of(path: Path) -> Format:
    """Judge the format quickly by the first bytes. A refusal says what the file seems to be instead."""
    with _opened(path) as file:
        head = file.read(_HEAD_BYTES)
        if foreign := _FOREIGN_SUFFIXES.get(path.suffix.lower()):
            raise _foreign(path.name, foreign)
        if head.startswith(_ZIP):
            return _archive_format(path.name, zipfile.ZipFile(file).infolist())
    for signature, known in _SIGNATURES.items():
        if re.match(signature, head):
            return known
    for signature, foreign in _FOREIGN_SIGNATURES.items():
        if re.match(signature, head):
            raise _foreign(path.name, foreign)
    import chardet  # Not needed to open the window.

    found = chardet.detect(head)
    if found["encoding"] is None and (mime := found["mime_type"] or "") != "application/octet-stream":
        raise _foreign(path.name, re.split("[/.]|x-", mime)[-1].upper())
    if found["encoding"] is None and b"\0" in head:
        raise with_nulls(path.name, head.decode("latin-1"))
    return "text"


def _archive_format(name: str, members: Sequence[zipfile.ZipInfo]) -> Format:
    names = [member.filename for member in members]
    is_workbook = any(each.startswith("xl/") or each == "content.xml" for each in names)
    if not is_workbook and not all(each.endswith(".npy") for each in names):
        if foreign := next(filter(None, map(_FOREIGN_MEMBERS.get, names)), None):
            raise _foreign(name, foreign)
        raise Refusal("“{name}” seems to be a ZIP archive. Unpack it, and open the table in it.", name=name)
    if any(member.compress_type not in ZIP_METHODS for member in members):
        raise damaged(name)
    limits.require_size(name, sum(member.file_size for member in members))
    return "workbook" if is_workbook else "npz"


def decode(data: bytes, name: str, encodings: Sequence[str]) -> tuple[str, str]:
    """The text and its encoding. If none of the encodings fits, the refusal is about the first one."""
    import chardet

    try:
        found = chardet.detect(
            data,
            max_bytes=len(data) + 1,
            include_encodings=encodings,
            no_match_encoding=None,
            compat_names=False,
        )
        encoding = found["encoding"] or encodings[0]
        return data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        raise TableRefusal(
            "Line {line} of “{name}” is not in the encoding {encoding}. Save the file as CSV UTF-8.",
            line=data.count(b"\n", 0, error.start) + 1,
            name=name,
            encoding=error.encoding,
        ).helped_by("encoding") from None
    except ValueError:
        raise TableRefusal(
            "There is no encoding “{encoding}”. Common ones are utf-8, gbk and cp1252.", encoding=encodings[0]
        ).helped_by("encoding") from None


def damaged(name: str) -> Refusal:
    return Refusal("“{name}” is cut short or damaged; copy or download it again.", name=name)


def not_a_table(name: str) -> Refusal:
    return Refusal(
        "“{name}” seems to be binary data of an unknown format. Save the table as CSV or xlsx.", name=name
    )


def with_nulls(name: str, text: str) -> Refusal:
    """For a file that holds the character NUL. If it is text apart from that, the line is named."""
    if _BINARY.search(text) or text.count("\0") > 1 + len(text) // 100:
        return not_a_table(name)
    return Refusal(
        "Line {line} of “{name}” holds the invisible character NUL. Remove it, or save the table again.",
        line=text.count("\n", 0, text.index("\0")) + 1,
        name=name,
    )


def _foreign(name: str, format: str) -> Refusal:
    return Refusal(
        "“{name}” seems to be in the {format} format, which the app does not read as a table. "
        "Choose a table, such as a CSV or xlsx file.",
        name=name,
        format=format,
    )
