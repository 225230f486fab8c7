"""Reading a user's table from a file or from pasted text, as they saved it.

`progress` is called often with the share done, and may raise to cancel.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from playground.data.model_ends import ModelEnds
from playground.data.tables import dates, files, images, limits, orange, words, workbooks
from playground.data.tables.arff_files import is_arff, read_arff
from playground.data.tables.array_files import read_arrays, read_part
from playground.data.tables.builder import ColumnBuilder
from playground.data.tables.cells import Row, filled_length
from playground.data.tables.for_model import with_model_inputs
from playground.data.tables.layout import Expected, column_names, find_layout, take_sample
from playground.data.tables.libsvm_files import is_libsvm, read_libsvm
from playground.data.tables.matching import arrange_like, expected_from, with_test_rows
from playground.data.tables.options import Reading, ReadOptions, TableRefusal
from playground.data.tables.roles import with_default_roles
from playground.data.tables.rows import RowReader
from playground.data.tables.table import Column, Table, new_table
from playground.data.tables.text import TextRows, choose_separator, count_rows
from playground.progress import Progress

_AUTOMATIC = ReadOptions()
_ROOM_FOR_TITLES = 100
# A spreadsheet can end each line with this many empty cells, which do not count as columns.
_WIDEST_SHEET = 16_384


def read_table(
    path: Path,
    options: ReadOptions = _AUTOMATIC,
    progress: Progress | None = None,
    *,
    notice_image: bool = True,
) -> Reading:
    with limits.within_memory(path.name):
        cells = _read_file(path, options, Expected(), _stage(progress, 0, 0.9))
        reading = interpreted(cells, options, _stage(progress, 0.9, 1), notice_image)
    return with_test_file(reading, path) if reading.holds_test_rows else reading


def read_text(
    text: str, name: str, options: ReadOptions = _AUTOMATIC, progress: Progress | None = None
) -> Reading:
    limits.require_size(name, len(text))
    cells = _read_text(text, name, options, Expected(), _stage(progress, 0, 0.9))
    return interpreted(cells, options, _stage(progress, 0.9, 1), notice_image=True)


def read_matching(
    reference: Table,
    path: Path,
    *,
    need_targets: bool,
    options: ReadOptions = _AUTOMATIC,
    progress: Progress | None = None,
    model: ModelEnds | None = None,
) -> Reading:
    """Another file in the columns of `reference`, read as the training file was.

    Without `need_targets` its rows are to be answered one by one, so even empty rows and totals are kept.
    An imported `model` that never had a table takes its inputs by position, unless their names are there.
    """
    with limits.within_memory(path.name):
        expected = expected_from(reference, not need_targets)
        reading = _read_file(path, options, expected, _stage(progress, 0, 0.9))
        cells = with_model_inputs(model, reading.table) if model else reading.table
        table = matched(reference, cells, need_targets, options, _stage(progress, 0.9, 1))
    return replace(reading, table=table)


def matched(
    reference: Table, cells: Table, need_targets: bool, options: ReadOptions, progress: Progress
) -> Table:
    """Cells that have just been read, in the columns of `reference` and cleaned as those were."""
    table = arrange_like(reference, images.with_pixels_named_like(reference, cells), need_targets, progress)
    orders = (options.day_first, reference.day_first, _date_order(table))
    table = structs.replace(
        table,
        day_first=next((order for order in orders if order is not None), None),
        words_as_missing=reference.words_as_missing or options.words_as_missing,
    )
    progress(1)
    return table


def with_test_file(
    reading: Reading, path: Path, options: ReadOptions = _AUTOMATIC, progress: Progress | None = None
) -> Reading:
    """`options` are those that the user chose for the first file."""
    options = replace(options, sheet=None, day_first=None)
    test = read_matching(reading.table, path, need_targets=True, options=options, progress=progress)
    return replace(reading, table=with_test_rows(reading.table, test.table), test_skipped=test.skipped)


def _stage(progress: Progress | None, start: float, stop: float) -> Progress:
    """Report one stage as the part from `start` to `stop` of the whole. The share never decreases."""
    reached = 0.0

    def report(share: float) -> None:
        nonlocal reached
        reached = max(reached, min(share, 1))
        if progress is not None:
            progress(start + reached * (stop - start))

    return report


def interpreted(cells: Reading, options: ReadOptions, progress: Progress, notice_image: bool) -> Reading:
    """Clean the words of each column, and choose its kind and its role."""
    table, columns = cells.table, list[Column]()
    na_is_label = cells.options.na_is_label if options.na_is_label is None else options.na_is_label
    with_na = [index for index, column in enumerate(table.columns) if words.has_na_among_words(column)]
    for column in table.columns:
        progress(0.5 * len(columns) / len(table.columns))
        columns.append(words.cleaned(column, bool(table.decimal_comma), na_is_label))
    keeps_na = any(words.has_na_among_words(columns[index]) for index in with_na) if with_na else None
    table = structs.replace(table, columns=tuple(columns), image=None)
    table, likely = with_default_roles(table, _stage(progress, 0.5, 1))
    if notice_image and cells.table.image:
        table = images.with_labels_as_classes(images.as_image(table, cells.table.image))
    elif notice_image:
        table = images.noticed_image(table)
    day_first = _date_order(table) if options.day_first is None else options.day_first
    table = structs.replace(table, day_first=day_first, words_as_missing=options.words_as_missing)
    progress(1)
    used = replace(cells.options, na_is_label=keeps_na)
    return replace(cells, table=table, options=used, likely_targets=() if table.image else likely)


def _date_order(table: Table) -> bool | None:
    return dates.order_shown_by(word for each in table.columns if each.kind == "time" for word in each.words)


def _read_file(path: Path, options: ReadOptions, expected: Expected, progress: Progress) -> Reading:
    progress(0)
    format, name = files.format_of(path), path.name
    if format == "text":
        return _read_text_file(path, options, expected, progress)
    if format != "workbook":
        found = read_arrays(path, format, need_labels=not expected.every_row)
        return read_part(found, name, options.sheet, bool(expected.names), progress)
    sheet = workbooks.load_sheet(files.read_bytes(path), name, options.sheet, _stage(progress, 0, 0.4))
    progress = _stage(progress, 0.4, 1)
    rows = sheet.rows(_stage(progress, 0, 0.9))
    options = replace(options, separator=None, sheet=sheet.name)
    return replace(_read_rows(rows, name, options, expected, progress), sheets=sheet.names)


def _read_text_file(path: Path, options: ReadOptions, expected: Expected, progress: Progress) -> Reading:
    chosen = (options.encoding, *files.MARKED_ENCODINGS) if options.encoding else ()
    candidates = chosen or expected.encodings or files.USUAL_ENCODINGS
    text, encoding = files.decode(files.read_bytes(path, is_text=True), path.name, candidates)
    reading = _read_text(text, path.name, options, expected, progress)
    # A test or prediction file is expected in the same encoding as this file, or else in Unicode.
    later = chosen or (() if encoding.startswith("utf") else (encoding, "utf-8", *files.MARKED_ENCODINGS))
    return replace(
        reading,
        table=structs.replace(reading.table, encodings=later),
        options=replace(reading.options, encoding=None if text.isascii() and not chosen else encoding),
    )


def _read_text(text: str, name: str, options: ReadOptions, expected: Expected, progress: Progress) -> Reading:
    if "\0" in text:
        raise files.with_nulls(name, text)
    if options.sheet is not None:
        raise TableRefusal("“{name}” is text, and has no sheets.", name=name)
    text = text.removeprefix("\ufeff")
    if is_arff(text):
        return Reading(read_arff(text, name, progress), ReadOptions(na_is_label=True))
    if options.separator is None and is_libsvm(text):
        return Reading(read_libsvm(text, name, expected.names, progress))
    separator = choose_separator(text, options.separator, expected.names, progress)
    rows = TextRows(text, separator, _stage(progress, 0, 0.9))
    return _read_rows(rows, name, replace(options, separator=separator[0]), expected, progress, text)


def _read_rows(
    rows: Iterator[Row],
    name: str,
    options: ReadOptions,
    expected: Expected,
    progress: Progress,
    text: str = "",
) -> Reading:
    sample, header = take_sample(rows), options.header
    if not any(filled_length(cells) for _, cells in sample):
        raise limits.empty(name)
    declarations = sample[:3] if options.separator == "\t" and header is not False else []
    if is_orange := orange.has_orange_header(declarations):
        sample, header = [sample[0], *sample[3:]], True
    layout = find_layout(sample, header, options.separator == " ", expected)
    limits.require_shape(name, 0, width := layout.filled_width)
    if layout.shape.width > _WIDEST_SHEET:
        limits.require_shape(name, 0, layout.shape.width)
    if text.count("\n") > (most := min(limits.MAX_ROWS, limits.MAX_CELLS // width)):
        limits.require_shape(name, count_rows(text, most + _ROOM_FOR_TITLES) - _ROOM_FOR_TITLES, width)
    headings = layout.headings or [""] * layout.shape.width
    if options.sheet is not None:
        headings = [workbooks.sheet_heading(heading) for heading in headings]
    # Semicolons come from countries that write a thousand as 1.000.
    builder = ColumnBuilder(
        name, column_names(headings), options.decimal_comma, options.separator == ";", expected.decimal_comma
    )
    reader = RowReader(layout, builder)
    reader.read(sample, rows)
    if not builder.lines:
        raise limits.empty(name)
    columns = list(builder.columns(_stage(progress, 0.9, 1)))
    if all(column.is_empty for column in columns) and not expected.every_row:
        raise limits.empty(name)
    columns = orange.as_declared(columns, declarations) if is_orange else columns
    # A trailing separator, or a margin in a spreadsheet, leaves columns with neither a name nor values.
    real = [n for n, column in enumerate(columns) if headings[n].strip() or not column.is_empty] or [0]
    columns = columns[real[0] if layout.headings else 0 : real[-1] + 1]
    limits.require_shape(name, len(builder.lines), len(columns))
    table = structs.replace(new_table(name, columns, builder.lines), decimal_comma=builder.decimal_comma)
    has_header = layout.headings is not None
    used = ReadOptions(options.separator, has_header, bool(builder.decimal_comma), options.sheet)
    return Reading(table, used, skipped=dict(sorted(reader.skipped.items())))
