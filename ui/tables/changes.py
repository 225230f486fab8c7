"""What the preview's controls do to a table."""

from msgspec import structs

from playground.data import reading
from playground.data.table import Table


def with_column_changed(table: Table, number: int, field: str, value: str) -> Table:
    columns = list(table.columns)
    columns[number] = structs.replace(columns[number], **{field: value})
    if value == "target":
        columns[number] = structs.replace(columns[number], kind=reading.suggested_kind(columns[number]))
    return structs.replace(table, columns=tuple(columns))


def target_names(table: Table) -> list[str]:
    return [column.name for column in table.with_role("target")]


def without_stray_words(table: Table) -> Table:
    columns = (
        reading.words_as_missing(c) if c.kind == "number" and c.role != "ignored" else c
        for c in table.columns
    )
    return structs.replace(table, columns=tuple(columns))
