"""Tables whose input columns are the pixels of an image: noticing one, and declaring one."""

import math
import re
from collections.abc import Sequence
from statistics import mode

import numpy as np
from msgspec.structs import replace

from playground.arrays import Array
from playground.data.tables.layout import unnamed
from playground.data.tables.roles import CONSTANT, NOT_A_PIXEL, suggested_kind, with_kind
from playground.data.tables.table import Column, Table

Size = tuple[int, int]

LEAST_SIDE = 2
# Fewer pixels than 8 × 8 are too easily something else, so only the user can call them an image.
_LEAST_NOTICED_SIDE = 8
_SAMPLE_ROWS = 300
# In an image of width w, column n correlates more with column n + w, the pixel below it, than with columns
# n + w ± 2. In a spectrum or a time series it does not. The difference must exceed chance by this much.
_LEAST_EVIDENCE = 0.04
# Enough classes for the ten digits and the letters in both cases.
_MOST_LABELS = 62


def noticed_image(table: Table) -> Table:
    """The table as an image if its columns plainly are a square one and a label; otherwise as it is."""
    numbers = sum(column.kind == "number" for column in table.columns)
    if numbers < _LEAST_NOTICED_SIDE**2:
        return table
    image = as_image(with_likeliest_label(table))
    pixels = image.with_role("input")
    side = math.isqrt(len(pixels))
    if side < _LEAST_NOTICED_SIDE or side**2 != len(pixels):
        return table
    deviations = _deviations(pixels)
    chance = 4 / math.sqrt(deviations.size)
    return image if _image_evidence(deviations, side) >= _LEAST_EVIDENCE + chance else table


def as_image(table: Table, size: Size | None = None) -> Table:
    """Declare the table an image. Constant columns become inputs, as blank pixels; words are ignored.

    Without a size, the likeliest is taken. If the size does not fit, `table_examples` refuses the table.
    """
    candidates = [n for n, column in enumerate(table.columns) if _could_be_pixel(table, column)]
    chosen = [n for n in candidates if table.columns[n].role == "input"]
    # A constant column may also be something else, such as the name of the series.
    fits_without = (
        len(chosen) == math.prod(size) if size else _is_square(chosen) and not _is_square(candidates)
    )
    pixels = set(chosen if fits_without else candidates)
    columns = list(table.columns)
    for number, column in enumerate(columns):
        if number in pixels:
            columns[number] = replace(column, role="input", kind="number", reason="")
        elif column.role == "input":
            columns[number] = replace(column, role="ignored", reason=NOT_A_PIXEL)
    image = table.with_columns(columns)
    return replace(image, image=size or _likeliest_size(image.with_role("input")))


def without_image(table: Table) -> Table:
    """Make it a plain table again, in which constant columns are ignored."""
    columns = (
        replace(column, role="ignored", reason=CONSTANT)
        if column.role == "input" and _is_constant(table, column)
        else column
        for column in table.columns
    )
    return replace(table, columns=tuple(columns), image=None)


def with_side(table: Table, axis: int, side: int) -> Table:
    """Set the height (axis 0) or the width. The other follows, if a whole number makes the pixels fit."""
    assert table.image
    other, rest = divmod(len(table.with_role("input")), side)
    if rest or other < LEAST_SIDE:
        other = table.image[1 - axis]
    return replace(table, image=(other, side) if axis else (side, other))


def with_likeliest_label(table: Table) -> Table:
    """Keep a target that is named unlike the pixels. Otherwise choose the first or last numeric column."""
    columns = table.columns
    run = [n for n, each in enumerate(columns) if each.role == "target" or _could_be_pixel(table, each)]
    targets = [n for n in run if columns[n].role == "target"]
    if len(targets) != 1 or len(run) <= LEAST_SIDE**2 or not _holds_numbers(columns[targets[0]]):
        return table
    block = [columns[n] for n in run]
    label = targets[0]
    if _stem(columns[label]) == _usual_stem(block):
        label = run[min((len(run) - 1, 0), key=lambda place: _likeness_to_pixel(block, place))]
    changed = list(columns)
    changed[targets[0]] = replace(columns[targets[0]], role="input", kind="number")
    changed[label] = replace(columns[label], role="target", kind=suggested_kind(columns[label]), reason="")
    return with_labels_as_classes(table.with_columns(changed))


def with_labels_as_classes(table: Table) -> Table:
    """Beside pixels, a target of a few whole numbers is a class, even if some are skipped."""
    target, *others = table.with_role("target")
    values = np.unique(target.numbers[~np.isnan(target.numbers)])
    # A stray word must be reported, and not become a class.
    if others or target.words or len(values) > _MOST_LABELS or not _are_whole(values):
        return table
    return with_kind(table, [n for n, each in enumerate(table.columns) if each.role == "target"], "category")


def with_pixels_named_like(reference: Table, table: Table) -> Table:
    """Programs name pixels differently, so numbered pixel columns take the names in `reference`."""
    names = [column.name for column in reference.with_role("input")]
    stem = _usual_stem(table.columns)
    if not reference.image or stem == unnamed(0):  # Without a header, the columns go by position.
        return table
    pixels = [n for n, column in enumerate(table.columns) if _stem(column) == stem]
    # The same names in another order are matched by name.
    if len(pixels) != len(names) or {table.columns[n].name for n in pixels} == set(names):
        return table
    if not _counts_forward([table.columns[n] for n in pixels]):
        return table
    renamed = dict(zip(pixels, names, strict=True))
    columns = (replace(column, name=renamed.get(n, column.name)) for n, column in enumerate(table.columns))
    return table.with_columns(columns)


def _counts_forward(columns: Sequence[Column]) -> bool:
    places = [[int(digits) for digits in re.findall(r"\d{1,9}", column.name)] for column in columns]
    return places == sorted(places)


def _stem(column: Column) -> str:
    return re.sub(r"\d+", "0", column.name)


def _usual_stem(columns: Sequence[Column]) -> str:
    return mode(map(_stem, columns))


def _is_square(columns: Sequence[object]) -> bool:
    return len(columns) >= LEAST_SIDE**2 and math.isqrt(len(columns)) ** 2 == len(columns)


def _are_whole(values: Array) -> bool:
    return bool((values == values.round()).all())


def _holds_numbers(column: Column) -> bool:
    return column.kind == "number" or not column.words


def _is_constant(table: Table, column: Column) -> bool:
    """Rows of a test file do not count, since they may have ink where the training rows have none."""
    numbers = column.stored_numbers[: table.own_rows]
    return not column.words and bool(np.fmin.reduce(numbers) == np.fmax.reduce(numbers))


def _could_be_pixel(table: Table, column: Column) -> bool:
    if column.role == "ignored":
        return _is_constant(table, column)
    return column.role == "input" and _holds_numbers(column)


def _sample(columns: Sequence[Column]) -> Array:
    """A sample of shape `(columns, rows)`, taken at even steps since the table may be sorted by class."""
    step = len(columns[0].stored_numbers) // _SAMPLE_ROWS + 1
    values = np.array([column.stored_numbers[::step] for column in columns], float)
    return np.clip(np.nan_to_num(values), -1e100, 1e100, out=values)


def _deviations(columns: Sequence[Column]) -> Array:
    """Centered and scaled so that the dot product of two rows is a correlation. A constant gives zeros."""
    values = _sample(columns)
    values = np.where(np.ptp(values, axis=1, keepdims=True) > 0, values - values.mean(axis=1)[:, None], 0)
    return values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), np.finfo(float).tiny)  # type: ignore[no-any-return]


def _image_evidence(deviations: Array, width: int) -> float:
    def correlation(lag: int) -> float:
        first, second = deviations[:-lag], deviations[lag:]
        pairs = np.count_nonzero(first.any(axis=1) & second.any(axis=1))
        return float((first * second).sum() / max(pairs, 1))

    return correlation(width) - max(correlation(max(width - 2, 1)), correlation(width + 2))


def _likeliest_size(pixels: Sequence[Column]) -> Size:
    count = len(pixels)
    side = max(math.isqrt(count), LEAST_SIDE)
    widths = [width for width in range(LEAST_SIDE, count // LEAST_SIDE + 1) if count % width == 0]
    if _is_square(pixels) or not widths:
        return side, side
    deviations = _deviations(pixels)
    width = max(widths, key=lambda w: (max(_image_evidence(deviations, w), _LEAST_EVIDENCE), -abs(w - side)))
    return count // width, width


def _likeness_to_pixel(block: Sequence[Column], place: int) -> tuple[bool, bool, bool, float]:
    """A pixel is named and written like the others, and is mostly blank or else follows its neighbors."""
    column, side = block[place], math.isqrt(len(block) - 1)
    neighbors = [block[place + step] for step in (-side, -1, 1, side) if 0 <= place + step < len(block)]
    own, *others = _deviations([column, *neighbors])
    values = _sample([column])
    counts = np.unique(values, return_counts=True)[1]
    return (
        _stem(column) == _usual_stem(block),
        len(counts) == 1,
        _are_whole(values) == _are_whole(_sample(block[1:-1])),
        max(counts.max() / counts.sum(), *(abs(own @ other) for other in others)),
    )
