"""The examples: a table's cells, the split, and whatever else was drawn at random."""

from zipfile import ZipFile

import numpy as np
from msgspec import structs

from playground.arrays import Array
from playground.data.dataset import MAX_COPIED_CELLS, PARTS, Data, Dataset, Sample
from playground.data.generators import MAX_POINTS
from playground.data.model_ends import NoExamples
from playground.data.tables import limits
from playground.data.tables.table import Column, Table
from playground.experiment import Experiment
from playground.files.archive import read_member
from playground.files.saved.arrays import finite, packed, unpacked, whole
from playground.progress import checkpoint


def write_dataset(dataset: Dataset, data: Data, members: dict[str, bytes], folder: str = "") -> None:
    sample = dataset.sample
    members[folder + "parts"] = sample.parts.astype("u1").tobytes()
    if sample.inputs is not None and sample.targets is not None:
        members |= {folder + "inputs": packed(sample.inputs), folder + "targets": packed(sample.targets)}
    if sample.training_order is not None:
        members[folder + "training_order"] = sample.training_order.astype("<i4").tobytes()
    if data.copies.count:
        members[folder + "copies"] = packed(dataset.copies)


def read_dataset(archive: ZipFile, data: Data, folder: str = "") -> Dataset:
    return Dataset(data, _read_sample(archive, data, folder), _read_copies(archive, folder))


def _read_sample(archive: ZipFile, data: Data, folder: str) -> Sample:
    parts = np.frombuffer(read_member(archive, folder + "parts"), "u1").astype(np.intp)
    shares_fit = min(data.validation, data.test) >= 0 and data.validation + data.test < 1
    is_empty = isinstance(data.source, NoExamples)
    if is_empty == bool(len(parts)) or parts.max(initial=0) >= len(PARTS) or not shares_fit:
        raise ValueError("the split of the examples is not valid")
    order = None
    if folder + "training_order" in archive.namelist():
        order = np.frombuffer(whole(read_member(archive, folder + "training_order"), 4), "<i4").astype(
            np.intp
        )
        if not np.array_equal(np.sort(order), np.flatnonzero(parts == 0)):
            raise ValueError("the order of the training rows does not fit the split")
    if isinstance(data.source, Table | NoExamples):
        return Sample(parts, training_order=order)
    rows, most = len(parts), 8 * min(len(parts), MAX_POINTS) * limits.MAX_COLUMNS
    members = (read_member(archive, folder + name, most) for name in ("inputs", "targets"))
    inputs, targets = (finite(unpacked(member, rows, len(member) // (8 * rows))) for member in members)
    return Sample(parts, inputs, targets, order)


def _read_copies(archive: ZipFile, folder: str) -> Array | None:
    if folder + "copies" not in archive.namelist():
        return None
    member = read_member(archive, folder + "copies", 8 * MAX_COPIED_CELLS)
    return finite(unpacked(member, len(member) // 8))


def with_table(experiment: Experiment, table: Table) -> Experiment:
    return structs.replace(experiment, data=structs.replace(experiment.data, source=table))


def move_cells_out(table: Table, members: dict[str, bytes], folder: str = "") -> Table:
    """Put the cells into `members`, and return the table without them for the JSON document."""
    members[folder + "table/lines"] = table.packed_lines
    columns = []
    for number, column in enumerate(table.columns):
        if column.role == "ignored" and not table.keep_ignored:
            columns.append(Column(column.name, column.role, "number", b"", reason=column.reason))
            continue
        members[f"{folder}table/{number}.numbers"] = column.packed_numbers
        members[f"{folder}table/{number}.words"] = column.packed_word_codes
        columns.append(structs.replace(column, packed_numbers=b"", packed_word_codes=b""))
    # The name of a file, unlike JSON, need not be valid Unicode.
    name = table.name.encode(errors="replace").decode()
    return structs.replace(table, name=name, columns=tuple(columns), packed_lines=b"")


def read_cells(table: Table, archive: ZipFile, version: int, folder: str = "") -> Table:
    if version < 3:  # Formats 1 and 2 kept ignored columns too, and saving again must not lose them.
        table = structs.replace(table, keep_ignored=bool(table.with_role("ignored")))
    table = structs.replace(table, packed_lines=whole(read_member(archive, folder + "table/lines"), 4))
    rows, columns = len(table.lines), []
    if rows > 2 * limits.MAX_ROWS or len(table.columns) > limits.MAX_COLUMNS:
        raise ValueError("the table has more rows or columns than the limit")
    no_cells = np.full(rows, np.nan, "<f4").tobytes()
    for number, column in enumerate(table.columns):
        checkpoint()
        if column.role == "ignored" and not table.keep_ignored:
            empty = Column(column.name, column.role, column.kind, no_cells, (), b"", "f4", column.reason)
            columns.append(empty)
            continue
        column = structs.replace(
            column,
            packed_numbers=read_member(archive, f"{folder}table/{number}.numbers"),
            packed_word_codes=read_member(archive, f"{folder}table/{number}.words"),
        )
        try:
            numbers, codes, words = column.stored_numbers, column.word_codes, column.words
        except ValueError:
            raise ValueError("an array has the wrong length") from None
        is_in_range = not words or -1 <= codes.min(initial=0) <= codes.max(initial=0) < len(words)
        if len(numbers) != rows or len(codes) != rows or not is_in_range:
            raise ValueError("a column does not fit the table")
        columns.append(column)
    if not 0 <= table.test_rows < rows:
        raise ValueError("the test rows do not fit the table")
    table = table.with_columns(columns)
    return _with_categories_of_format_2(table) if version < 3 else table


def _with_categories_of_format_2(table: Table) -> Table:
    """Formats 1 and 2 had an indicator for each value in use, even in a test file, and none for gaps."""
    usable = np.ones(len(table.lines), bool)
    for column in table.with_role("target") + ([] if table.fill_missing else table.with_role("input")):
        usable &= column.is_filled

    def fixed(column: Column) -> Column:
        if column.kind != "category" or column.role == "ignored":
            return column
        names, codes = column.categories()
        in_use = tuple(names[code] for code in np.unique(codes[usable]) if code >= 0)
        return structs.replace(column, fixed_categories=in_use)

    return table.with_columns(map(fixed, table.columns))
