"""From a table's columns to examples: indicators for categories, one-of-K targets, missing values."""

from collections.abc import Sequence

import numpy as np

from playground.arrays import Array, Indices, Mask
from playground.data.examples import MAX_CLASSES, Examples, Task, Variable, class_targets
from playground.data.reading import require_numbers
from playground.data.table import Column, Table
from playground.messages import Refusal

MAX_INPUTS = 2_000
MAX_INPUT_CELLS = 100_000_000
# Squares and products of anything larger would leave the range of a float.
MAX_MAGNITUDE = 1e100


def table_examples(table: Table) -> Examples:
    """Rows without a target are left out, and so are rows with a missing input unless those are filled."""
    inputs, targets = table.with_role("input"), table.with_role("target")
    if not targets:
        raise Refusal("Choose a target column: the one that the network should predict.")
    if not inputs:
        raise Refusal("Choose at least one input column.")
    require_numbers(table)
    usable = ~np.any(
        [is_missing(column) for column in targets + ([] if table.fill_missing else inputs)], axis=0
    )
    first_test_row = len(usable) - table.test_rows
    if not usable[:first_test_row].any():
        for column in targets + inputs:
            _variable(column, np.ones_like(usable))  # Names the column, if one is empty.
        raise Refusal("Every row has a missing value. Ignore the columns with gaps, or have them filled.")
    for column in inputs + targets:
        require_moderate(column, table.lines)
    variables = tuple(_variable(column, usable) for column in inputs)
    width = sum(len(variable.input_names) for variable in variables)
    if width > MAX_INPUTS or width * len(usable) > MAX_INPUT_CELLS:
        raise Refusal(
            "With an indicator for each category this table has {count:,} inputs, which is too many. "
            "Ignore “{column}”, which has the most.",
            count=width,
            column=max(variables, key=lambda variable: len(variable.categories)).name,
        )
    if table.image and not (
        min(table.image) > 1
        and table.image[0] * table.image[1] == len(inputs)
        and all(column.kind == "number" for column in inputs)
    ):
        raise Refusal(
            "An image of {height} × {width} needs {count:,} input columns, all numbers, "
            "and at least 2 a side; the table has {found:,} inputs.",
            height=table.image[0],
            width=table.image[1],
            count=table.image[0] * table.image[1],
            found=len(inputs),
        )
    task, target_values, class_names = _targets(targets, usable)
    return Examples(
        task,
        encode_inputs(inputs, variables, usable),
        target_values,
        variables,
        tuple(column.name for column in targets),
        class_names,
        dropped_rows=int((~usable).sum()),
        test_rows=int(usable[first_test_row:].sum()),
        label_values=tuple(_variable(each, usable).categories for each in targets if task == "multilabel"),
        image=table.image,
    )


def is_missing(column: Column) -> Mask:
    missing: Mask = np.isnan(column.numbers) & (column.word_codes < 0)
    return missing


def encode_inputs(columns: Sequence[Column], variables: Sequence[Variable], rows: Mask) -> Array:
    """One row per example, NaN where a value is missing or is a category that the variable lacks."""
    parts = []
    for column, variable in zip(columns, variables, strict=True):
        if not variable.categories:
            parts.append(column.numbers[rows, None])
            continue
        codes = category_codes(column, variable.categories)[rows, None]
        parts.append(np.where(codes < 0, np.nan, codes == np.arange(len(variable.categories))))
    return np.hstack(parts)


def category_codes(column: Column, categories: Sequence[str]) -> Indices:
    """Each row's place in `categories`, or -1."""
    names, codes = column.categories()
    place = {name: number for number, name in enumerate(categories)}
    return np.array([*(place.get(name, -1) for name in names), -1], np.intp)[codes]


def require_moderate(column: Column, lines: Indices) -> None:
    if column.kind == "number" and len(huge := np.flatnonzero(np.abs(column.numbers) > MAX_MAGNITUDE)):
        raise Refusal(
            "Line {line}, column “{column}”: {value:g} is too large to compute with.",
            line=int(lines[huge[0]]),
            column=column.name,
            value=column.numbers[huge[0]],
        )


def _variable(column: Column, rows: Mask) -> Variable:
    if is_missing(column)[rows].all():
        raise Refusal("Column “{column}” has no values. Ignore it.", column=column.name)
    if column.kind == "number":
        return Variable(column.name)
    names, codes = column.categories()
    return Variable(column.name, tuple(names[code] for code in np.unique(codes[rows]) if code >= 0))


def _targets(columns: Sequence[Column], rows: Mask) -> tuple[Task, Array, tuple[str, ...]]:
    if all(column.kind == "number" for column in columns):
        return "regression", np.column_stack([column.numbers[rows] for column in columns]), ()
    if any(column.kind == "number" for column in columns):
        raise Refusal("The targets mix numbers and categories. Make them all of one kind.")
    classes = [_variable(column, rows).categories for column in columns]
    codes = [category_codes(column, names)[rows] for column, names in zip(columns, classes, strict=True)]
    for column, names in zip(columns, classes, strict=True):
        if len(names) < 2:
            raise Refusal(
                "The target “{column}” has one class only: there is nothing to learn.", column=column.name
            )
        if len(columns) > 1 and len(names) > 2:
            raise Refusal(
                "Several category targets must be yes-or-no labels, but “{column}” has {count} values.",
                column=column.name,
                count=len(names),
            )
        if len(names) > MAX_CLASSES:
            raise Refusal(
                "The target “{column}” has {count:,} classes; the limit is {limit}.",
                column=column.name,
                count=len(names),
                limit=MAX_CLASSES,
            )
    if len(columns) > 1:
        return "multilabel", np.column_stack(codes).astype(float), tuple(names[1] for names in classes)
    count = len(classes[0])
    return "binary" if count == 2 else "multiclass", class_targets(codes[0], count), classes[0]
