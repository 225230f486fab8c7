"""A workbook's sheets, as rows of text."""

import io
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from playground.data.tables.cells import Row
from playground.data.tables.limits import empty, no_such_sheet
from playground.data.tables.options import TableRefusal
from playground.messages import Refusal
from playground.progress import Progress

# Loading a sheet may take this many times the workbook's unpacked size, but within these bounds.
MOST_GROWTH = 40
MODEST_BYTES, MOST_BYTES = 256 * 2**20, 3 * 2**30


@dataclass(frozen=True)
class Sheet:
    name: str
    # The names of all sheets of the workbook.
    names: tuple[str, ...]
    # Each row as a list in JSON.
    lines: list[bytes]

    def rows(self, progress: Progress) -> Iterator[Row]:
        cells_since_report = 0
        for line, values in enumerate(map(json.loads, self.lines), 1):
            if (cells_since_report := cells_since_report + len(values)) >= 5_000:
                cells_since_report = 0
                progress(line / len(self.lines))
            cells = [_number_text(value) if isinstance(value, float) else str(value) for value in values]
            yield line, [cell.replace("\0", "") for cell in cells]


def load_sheet(data: bytes, name: str, wanted: str | None, progress: Progress) -> Sheet:
    """The wanted sheet, or else the first that looks like a table."""
    suffix, size = _kind_and_size(data)
    allowed = min(max(MODEST_BYTES, MOST_GROWTH * size), MOST_BYTES)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # Calamine says what is wrong with a workbook only if the file's name tells it the kind.
        (path := Path(folder, f"book.{suffix}")).write_bytes(data)
        answer = _run_loader(json.dumps([str(path), wanted, allowed]).encode(), progress)
    if answer is None:
        raise Refusal(
            "“{name}” is too large to load. One stray cell far from the table can cause this. "
            "Copy the table alone into a new workbook.",
            name=name,
        )
    first, *lines = answer.splitlines()
    found = json.loads(first)
    match found.get("fault"), wanted:
        case None, _:
            return Sheet(found["name"], tuple(found["names"]), lines)
        case "password", _:
            raise Refusal("“{name}” is protected by a password. Save a copy without one.", name=name)
        case "missing", str(sheet):
            raise no_such_sheet(name, sheet, tuple(found["names"]))
        case "empty", str(sheet):
            raise TableRefusal("The sheet “{sheet}” is empty.", sheet=sheet).helped_by("sheet")
        case "empty", None:
            raise empty(name)
    raise Refusal("“{name}” is damaged or is not a workbook. Save the table again as xlsx or CSV.", name=name)


def _kind_and_size(data: bytes) -> tuple[str, int]:
    """The suffix that fits the workbook's contents, and its unpacked size."""
    if not data.startswith(b"PK"):  # With a password, an xlsx file is wrapped like an xls file.
        return "xlsx" if "EncryptedPackage\0".encode("utf-16-le") in data else "xls", len(data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        suffix = "ods" if "content.xml" in names else "xlsb" if "xl/workbook.bin" in names else "xlsx"
        return suffix, sum(member.file_size for member in archive.infolist())


def _run_loader(request: bytes, progress: Progress) -> bytes | None:
    """What `sheet_loader.py` answers, or None if it has run out of memory."""
    # A frozen app has no Python beside it, so it runs the loader itself.
    script = ["-P", str(Path(__file__).with_name("sheet_loader.py"))]
    loader = subprocess.Popen(
        [sys.executable, *(["--load-sheet"] if getattr(sys, "frozen", False) else script)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    with ThreadPoolExecutor(1) as pool:
        try:
            talking, remaining = pool.submit(loader.communicate, request), 1.0
            while not wait([talking], timeout=0.02).done:
                remaining *= 0.99
                progress(1 - remaining)  # This raises if the user has cancelled.
        finally:
            loader.kill()
    answer, complaints = talking.result()
    if loader.returncode == 1:  # Python itself has failed, which is no fault of the file.
        raise RuntimeError(complaints.decode(errors="replace"))
    return answer if loader.returncode == 0 else None


def _number_text(number: float) -> str:
    """Write a number exactly but with no decimal mark, as text cells may use either: 1.25 is 125e-2."""
    digits, _, exponent = repr(number).removesuffix(".0").partition("e")
    whole, _, fraction = digits.partition(".")
    return f"{whole}{fraction}e{int(exponent or 0) - len(fraction)}" if fraction or exponent else whole


def sheet_heading(cell: str) -> str:
    """Undo `_number_text` for a number that names a column."""
    return repr(float(cell)) if re.fullmatch(r"-?\d+e-\d+", cell) else cell
