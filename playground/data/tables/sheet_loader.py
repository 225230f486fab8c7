"""A small program that loads one sheet of a workbook. `workbooks.py` runs it in a process of its own.

Calamine loads a sheet as one full rectangle, with a copy of the text in each cell, so a tiny file can ask for
any amount of memory. If that fails, Calamine ends the process, and with it any work that is not saved.

The program reads JSON with the workbook's path, the wanted sheet and the memory allowed. It writes a line of
JSON about the sheet, and one for each row. It imports nothing of ours, so it starts quickly.
"""

import json
import os
import re
import sys
import threading
import time
from typing import Any

import psutil
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

_OUT_OF_MEMORY = 3
_BYTES_OF_A_CELL = 32
# Calamine has some limits of its own, but no class for their errors.
_OVER_A_LIMIT = re.compile("limit exceeded|number overflow", re.IGNORECASE)


def main() -> None:
    path, wanted, allowed = json.load(sys.stdin.buffer)
    threading.Thread(target=_watch_memory, args=[_memory() + allowed], daemon=True).start()
    try:
        lines = _load(path, wanted, allowed)
    except PasswordError:
        lines = [_line({"fault": "password"})]
    except BaseException as error:  # A panic in Calamine's Rust code is no `Exception`.
        if isinstance(error, MemoryError) or _OVER_A_LIMIT.search(str(error)):
            sys.exit(_OUT_OF_MEMORY)
        lines = [_line({"fault": "damaged"})]
    sys.stdout.buffer.writelines(lines)


def _memory() -> int:
    return int(psutil.Process().memory_info().rss)


def _watch_memory(limit: int) -> None:
    while _memory() < limit:
        time.sleep(0.005)
    os._exit(_OUT_OF_MEMORY)


def _load(path: str, wanted: str | None, allowed: int) -> list[bytes]:
    workbook = CalamineWorkbook.from_path(path)
    names = workbook.sheet_names
    if wanted is not None and wanted not in names:
        return [_line({"fault": "missing", "names": names})]
    if (sheet := _sheet(workbook, wanted)) is None:
        return [_line({"fault": "empty"})]
    height = sheet.total_height + 1  # The empty rows above the table count.
    if height * sheet.width * _BYTES_OF_A_CELL > allowed:
        raise MemoryError
    return [_line({"name": sheet.name, "names": names}), *map(_line, sheet.iter_rows())]


def _sheet(workbook: CalamineWorkbook, wanted: str | None) -> CalamineSheet | None:
    visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    thin_sheets = []
    for sheet in map(workbook.get_sheet_by_name, visible if wanted is None else [wanted]):
        # A single row or column is more likely a page of notes, if another sheet has more.
        if min(sheet.height, sheet.width) > 1:
            return sheet
        if sheet.height:
            thin_sheets.append(sheet)
    return thin_sheets[0] if thin_sheets else None


# Dates and times are written as text.
_ENCODER = json.JSONEncoder(default=str, ensure_ascii=False, separators=(",", ":"))


def _line(value: Any) -> bytes:
    return _ENCODER.encode(value).encode() + b"\n"


if __name__ == "__main__":
    main()
