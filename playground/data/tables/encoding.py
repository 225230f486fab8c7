"""From a table's columns to examples: indicators for categories, one-of-K targets, missing values."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.arrays import Array, Indices, Mask
from playground.data.examples import MAX_CLASSES, MISSING, POOLED, Examples, Task, Variable, class_targets
from playground.data.input_rows import TableRows
from playground.data.model_ends import ModelEnds
from playground.data.tables import dates
from playground.data.tables.cells import stands_for_no_number
from playground.data.tables.limits import MAX_INPUT_CELLS, MAX_INPUTS
from playground.data.tables.options import TableRefusal
from playground.data.tables.table import Column, Kind, Table
from playground.messages import Refusal
from playground.progress import checkpoint

# Squares and products of anything larger would leave the range of a float.
MAX_MAGNITUDE = 1e100
# A category with more values than this keeps only its commonest ones, and pools the rest.
MOST_VALUES, KEPT_VALUES = 200, 100
_CLASSES_LISTED = 10
_LONGEST_QUOTE = 60


class Values(NamedTuple):
    """A column's cells, read as numbers, times or categories according to its kind."""

    column: Column
    # For each row: its number, its time in days, or its place in `names`. A gap is NaN, or the place -1.
    cells: NDArray[Any]
    names: Sequence[str] = ()

    @property
    def is_known(self) -> Mask:
        if self.column.kind == "category":
            return self.cells >= 0
        return ~np.isnan(self.cells) if self.cells.dtype.kind == "f" else np.ones(len(self.cells), bool)


def _values_of(table: Table, column: Column) -> Values:
    checkpoint()
    if column.kind == "category":
        # Among class numbers, as among any numbers, a dash is a gap.
        if column.role == "target" and column.has_number.any() and not column.fixed_categories:
            words = [None if stands_for_no_number(word) else word for word in column.words]
            column = column.with_words(words)
        names, codes = column.categories()
        return Values(column, codes, names)
    values = Values(column, _days(table, column) if column.kind == "time" else column.stored_numbers)
    if (column.words or column.kind == "time") and not table.words_as_missing:
        is_gap = np.array([*map(stands_for_no_number, column.words), False])[column.word_codes]
        if len(strays := np.flatnonzero(column.is_filled & ~values.is_known & ~is_gap)):
            raise _unreadable_cell(table, column, int(strays[0]))
    if values.cells.dtype.kind == "f" and len(huge := np.flatnonzero(np.abs(column.numbers) > MAX_MAGNITUDE)):
        raise TableRefusal(
            "Line {line}, column “{column}”: {value:g} is too large to compute with.",
            line=int(table.lines[huge[0]]),
            column=column.name,
            value=column.numbers[huge[0]],
        )
    return values


def _days(table: Table, column: Column) -> NDArray[Any]:
    day_first = dates.order_shown_by(column.words) if table.day_first is None else table.day_first
    if day_first is None and (word := next(filter(dates.depends_on_order, column.words), None)):
        raise TableRefusal(
            "In column “{column}”, does “{word}” have the day or the month first? No date in it shows which.",
            column=column.name,
            word=word,
        ).helped_by("day_first")
    days = [dates.days_of(word, bool(day_first)) for word in column.words]
    return np.array([*days, None], float)[column.word_codes]


def _unreadable_cell(table: Table, column: Column, row: int) -> TableRefusal:
    code, line = column.word_codes[row], int(table.lines[row])
    place = {
        "line": line,
        "column": column.name,
        "word": column.words[code][:_LONGEST_QUOTE] if code >= 0 else f"{column.numbers[row]:.15g}",
    }
    is_time = column.kind == "time"
    if row < table.own_rows:
        refusal = TableRefusal(
            "Line {line}, column “{column}”: “{word}” is not a date or a time."
            if is_time
            else "Line {line}, column “{column}”: “{word}” is not a number.",
            **place,
        )
    else:
        refusal = TableRefusal(
            "Line {line} of the test file, column “{column}”: “{word}” is not a date or a time."
            if is_time
            else "Line {line} of the test file, column “{column}”: “{word}” is not a number.",
            **place,
        )
    if is_time and dates.is_time(str(place["word"])):
        return refusal.helped_by("day_first")
    return refusal.helped_by("words_as_missing", "kind", "role")


class Inputs(NamedTuple):
    """All rows of a table, as a network's inputs."""

    rows: TableRows
    # How many gaps each row has. A category that the network does not know counts as one.
    gaps: Indices
    # The categories that the network does not know, by the name of their column.
    unseen: dict[str, tuple[str, ...]]


def table_examples(table: Table, model: ModelEnds | None = None) -> Examples:
    """Rows without a target are left out, and so are rows with a missing input unless those are filled.

    Categories and classes are those of the table's own rows: a test file adds none.
    An imported `model` brings its own, and the table must have been arranged for it.
    """
    inputs = [_values_of(table, column) for column in table.with_role("input")]
    targets = [_values_of(table, column) for column in table.with_role("target")]
    if not targets:
        raise Refusal("Choose a target column: the one that the network should predict.")
    if not inputs:
        raise TableRefusal("Choose at least one input column.").helped_by("role")
    usable = np.ones(len(table.lines), bool)
    for values in targets + ([] if table.fill_missing else inputs):
        usable &= values.is_known
    own = usable & (np.arange(len(usable)) < table.own_rows)
    if not own.any():
        for values in targets + inputs:
            _require_values(values, np.arange(len(usable)) < table.own_rows)
        raise TableRefusal("Every row has a missing value.").helped_by("fill_missing", "role")
    variables = model.variables if model else tuple(_input_variable(values, own) for values in inputs)
    if [bool(each.categories) for each in variables] != [each.column.kind == "category" for each in inputs]:
        raise Refusal("The table’s columns do not fit the model.")
    _require_moderate_width(table, variables)
    encoded = _encoded(inputs, variables)
    if not table.fill_missing:
        usable &= encoded.gaps == 0
    task, target_values, classes = _targets(table, targets, usable, own)
    if model and (model.task, model.target_count, task) == ("multiclass", 2, "binary"):
        task, target_values = "multiclass", np.hstack([1 - target_values, target_values])
    if model and (model.task, model.target_count) != (task, target_values.shape[1]):
        raise Refusal("The table’s columns do not fit the model.")
    return Examples(
        task,
        TableRows(encoded.rows.sources, np.flatnonzero(usable)),
        target_values,
        variables,
        tuple(values.column.name for values in targets),
        tuple(names[1] for names in classes) if task == "multilabel" else next(iter(classes), ()),
        dropped_lines=tuple(table.lines[~usable].tolist()),
        test_rows=int((usable & ~own).sum()),
        label_values=tuple(classes) if task == "multilabel" else (),
        image=table.image,
        filled_cells=int(encoded.gaps[usable].sum()),
        filled_rows=int(np.count_nonzero(encoded.gaps[usable])),
        unseen=encoded.unseen,
    )


def kind_of(variable: Variable) -> Kind:
    """The kind of column that gives this input."""
    return "category" if variable.categories else "number" if variable.origin is None else "time"


def encode_inputs(table: Table, variables: Sequence[Variable]) -> Inputs:
    """Encode the inputs for a network that was trained on another table with the same columns."""
    return _encoded([_values_of(table, column) for column in table.with_role("input")], variables)


def _encoded(inputs: Sequence[Values], variables: Sequence[Variable]) -> Inputs:
    sources: list[tuple[NDArray[Any], int | None]] = []
    gaps, unseen = np.zeros(len(inputs[0].cells), np.intp), {}
    for values, variable in zip(inputs, variables, strict=True):
        if not variable.categories:
            numbers = values.cells if variable.origin is None else values.cells - variable.origin
            sources.append((numbers, None))
            gaps += ~values.is_known
            continue
        codes = _codes(values, variable.categories, variable.pooled)
        gaps += codes < 0
        if len(new := np.unique(values.cells[(codes < 0) & values.is_known])):
            unseen[variable.name] = tuple(values.names[code] for code in new)
        if MISSING in variable.categories:
            codes[codes < 0] = variable.categories.index(MISSING)
        sources += [(codes, code) for code in range(len(variable.categories))]
    return Inputs(TableRows(sources, np.arange(len(gaps))), gaps, unseen)


def _codes(values: Values, categories: Sequence[str], pooled: Sequence[str] = ()) -> NDArray[np.int32]:
    """Each row's place in `categories`, or -1."""
    place = {name: number for number, name in enumerate(categories)}
    place |= dict.fromkeys(pooled, place.get(POOLED, -1))
    return np.array([*(place.get(name, -1) for name in values.names), -1], np.int32)[values.cells]  # type: ignore[no-any-return]


def _require_values(values: Values, rows: Mask) -> None:
    if not (values.is_known & rows).any():
        raise TableRefusal("Column “{column}” has no values.", column=values.column.name).helped_by("role")


def _input_variable(values: Values, rows: Mask) -> Variable:
    _require_values(values, rows)
    column = values.column
    if column.kind != "category":
        origin = float(np.nanmin(values.cells[rows])) if column.kind == "time" else None
        return Variable(column.name, origin=origin)
    if column.fixed_categories:
        return Variable(column.name, column.fixed_categories)
    counts = np.bincount(values.cells[rows & values.is_known], minlength=len(values.names))
    is_kept = counts > 0
    if is_kept.sum() > MOST_VALUES:
        is_kept = counts > 1
        is_kept[np.argsort(-counts, kind="stable")[KEPT_VALUES:]] = False
    kept = list(compress(values.names, is_kept))
    pooled = list(compress(values.names, ~is_kept & (counts > 0)))
    extra = [POOLED] * bool(pooled) + [MISSING] * (not values.is_known[rows].all())
    return Variable(column.name, tuple(dict.fromkeys(kept + extra)), tuple(pooled))


def _require_moderate_width(table: Table, variables: Sequence[Variable]) -> None:
    width = sum(len(variable.input_names) for variable in variables)
    if width > MAX_INPUTS or width * len(table.lines) > MAX_INPUT_CELLS:
        raise TableRefusal(
            "With an indicator for each category this table has {count:,} inputs, which is too many. "
            "“{column}” has the most.",
            count=width,
            column=max(variables, key=lambda variable: len(variable.categories)).name,
        ).helped_by("role")
    if table.image and not (
        min(table.image) > 1
        and table.image[0] * table.image[1] == len(variables)
        and all(column.kind == "number" for column in table.with_role("input"))
    ):
        raise Refusal(
            "An image of {height} × {width} needs {count:,} input columns, all numbers, "
            "and at least 2 a side; the table has {found:,} inputs.",
            height=table.image[0],
            width=table.image[1],
            count=table.image[0] * table.image[1],
            found=len(variables),
        )


def _targets(
    table: Table, targets: Sequence[Values], rows: Mask, own: Mask
) -> tuple[Task, Array, list[tuple[str, ...]]]:
    """The task, the target values of `rows`, and the class names of each target column."""
    kinds = {values.column.kind for values in targets}
    if "time" in kinds:
        raise TableRefusal("A date or a time can be an input, but not a target.").helped_by("role", "kind")
    if kinds == {"number"}:
        return "regression", np.column_stack([values.cells[rows] for values in targets]).astype(float), []
    if "number" in kinds:
        raise TableRefusal("The targets mix numbers and categories. Make them all of one kind.").helped_by(
            "kind"
        )
    classes = [_classes(values, own, len(targets) > 1) for values in targets]
    codes = [_codes(values, names) for values, names in zip(targets, classes, strict=True)]
    for values, names, own_codes in zip(targets, classes, codes, strict=True):
        if len(unknown := np.flatnonzero(rows & (own_codes < 0))):
            raise Refusal(
                "Line {line} of the test file, column “{column}”: “{label}” is none of the classes that the "
                "network is trained on: {classes}. Correct the label, or remove the row.",
                line=int(table.lines[unknown[0]]),
                column=values.column.name,
                label=values.names[values.cells[unknown[0]]],
                classes=", ".join(names[:_CLASSES_LISTED]) + ", …" * (len(names) > _CLASSES_LISTED),
            )
    if len(targets) > 1:
        return "multilabel", np.column_stack(codes)[rows].astype(float), classes
    count = len(classes[0])
    return "binary" if count == 2 else "multiclass", class_targets(codes[0][rows], count), classes


def _classes(values: Values, rows: Mask, is_label: bool) -> tuple[str, ...]:
    name, fixed = values.column.name, values.column.fixed_categories
    classes = fixed or tuple(values.names[code] for code in np.unique(values.cells[rows]))
    if len(classes) < 2:
        raise Refusal("The target “{column}” has one class only: there is nothing to learn.", column=name)
    if is_label and len(classes) > 2:
        raise Refusal(
            "Several category targets must be yes-or-no labels, but “{column}” has {count} values.",
            column=name,
            count=len(classes),
        )
    if len(classes) > MAX_CLASSES:
        raise Refusal(
            "The target “{column}” has {count:,} classes; the limit is {limit}.",
            column=name,
            count=len(classes),
            limit=MAX_CLASSES,
        )
    return classes
