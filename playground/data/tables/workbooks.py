"""A workbook's sheets, as rows of text."""

import io
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from playground.data.tables.cells import Row
from playground.data.tables.limits import empty, no_such_sheet
from playground.data.tables.options import TableRefusal
from playground.data.tables.sheet_extents import require_moderate_sheets
from playground.messages import Refusal
from playground.progress import Progress


def load_sheet(
    data: bytes, name: str, wanted: str | None, progress: Progress
) -> tuple[CalamineSheet, tuple[str, ...]]:
    """The sheet to read, and the names of all sheets."""
    # Calamine loads a sheet in one call. Waiting for it from outside lets the user cancel meanwhile.
    pool = ThreadPoolExecutor(1)
    loading = pool.submit(_load_sheet, data, name, wanted)
    pool.shutdown(wait=False)
    remaining = 1.0
    while not wait([loading], timeout=0.02).done:
        remaining *= 0.99
        progress(1 - remaining)
    error = loading.exception()
    if isinstance(error, PasswordError):
        raise Refusal("“{name}” is protected by a password. Save a copy without one.", name=name)
    if error is not None and not isinstance(error, Refusal):
        raise Refusal(
            "“{name}” is damaged or is not a workbook. Save the table again as xlsx or CSV.", name=name
        ) from error
    return loading.result()


def sheet_rows(sheet: CalamineSheet, progress: Progress) -> Iterator[Row]:
    last_line = sheet.total_height + 1
    for line, values in enumerate(sheet.iter_rows(), 1):
        if line % max(1, 5_000 // sheet.width) == 0:
            progress(line / last_line)
        cells = [_number_text(value) if isinstance(value, float) else str(value) for value in values]
        yield line, [cell.replace("\0", "") for cell in cells]


def _number_text(number: float) -> str:
    """Write a number exactly but with no decimal mark, as text cells may use either: 1.25 is 125e-2."""
    digits, _, exponent = repr(number).removesuffix(".0").partition("e")
    whole, _, fraction = digits.partition(".")
    return f"{whole}{fraction}e{int(exponent or 0) - len(fraction)}" if fraction or exponent else whole


def sheet_heading(cell: str) -> str:
    """Undo `_number_text` for a number that names a column."""
    return repr(float(cell)) if re.fullmatch(r"-?\d+e-\d+", cell) else cell


def _load_sheet(data: bytes, name: str, wanted: str | None) -> tuple[CalamineSheet, tuple[str, ...]]:
    require_moderate_sheets(data, name)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = tuple(workbook.sheet_names)
    if wanted is not None and wanted not in names:
        raise no_such_sheet(name, wanted, names)
    visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    thin_sheets = []
    for sheet in map(workbook.get_sheet_by_name, visible if wanted is None else [wanted]):
        # A single row or column is more likely a page of notes, if another sheet has more.
        if min(sheet.height, sheet.width) > 1:
            return sheet, names
        if sheet.height:
            thin_sheets.append(sheet)
    if thin_sheets:
        return thin_sheets[0], names
    if wanted is not None:
        raise TableRefusal("The sheet “{sheet}” is empty.", sheet=wanted).helped_by("sheet")
    raise empty(name)
