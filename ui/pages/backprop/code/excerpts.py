"""The part of an array that is shown: a table of places in it, which has room for gaps."""

import html
import math

import numpy as np

from playground.arrays import Array, Indices
from playground.files.listing.lines import Value
from playground.topics.grids import evenly

from ....base.text import tr
from ....base.theme import Theme
from ....figures.notation import number_text

# In a table of places, where there is no number: between two maps.
GAP = -1
_GAP_PIXELS = 2
_MOST_IN_A_TIP = 6


def has_maps(value: Value) -> bool:
    """Feature maps or kernels. The biases of a convolution have four axes too, but are only a column."""
    return value.numbers.ndim == 4 and math.prod(value.numbers.shape[1:3]) > 1


def table_shape(value: Value) -> tuple[int, int]:
    """The last axis gives the columns, and all the others the rows."""
    shape = value.numbers.shape or (1,)
    return math.prod(shape[:-1]), shape[-1]


def places_in(value: Value, rows: Indices, columns: Indices) -> Indices:
    return rows[:, None] * table_shape(value)[1] + columns


def tiled(value: Value, column: int, width: int, height: int, largest_cell: int) -> Indices:
    """One place for each pixel of a picture of at most this size.

    It shows the maps of one example side by side, or the kernels with a row for each map that they lead to.
    """
    first, second, third, fourth = value.numbers.shape
    if value.is_by_example:
        maps = np.arange(first * second * third).reshape(first, second, third) * fourth + column
    else:
        maps = np.arange(value.numbers.size).reshape(-1, third, fourth)
    is_matrix = not value.is_by_example and second > 1
    across = second if is_matrix else math.ceil(first / max(round(math.sqrt(first / 3)), 1))
    down = math.ceil(len(maps) / across)
    fitting = (
        (height // down - _GAP_PIXELS) // maps.shape[1],
        (width // across - _GAP_PIXELS) // maps.shape[2],
    )
    cell = max(min(*fitting, largest_cell), 1)
    margins = [(0, down * across - len(maps)), (0, _GAP_PIXELS), (0, _GAP_PIXELS)]
    tiles = np.pad(maps.repeat(cell, 1).repeat(cell, 2), margins, constant_values=GAP)
    picture = tiles.reshape(down, across, *tiles.shape[1:]).swapaxes(1, 2).reshape(down * tiles.shape[1], -1)
    picture = picture[:-_GAP_PIXELS, :-_GAP_PIXELS]
    return picture[np.ix_(*map(evenly, picture.shape, (height, width)))]


def numbers_at(value: Value, places: Indices) -> Array:
    return np.where(places == GAP, 0.0, value.numbers.flat[places])


def entry_name(value: Value, place: int) -> str:
    """As Python writes it, so counted from 0."""
    index = ", ".join(map(str, np.unravel_index(place, value.numbers.shape))) if value.numbers.ndim else ""
    return f"{value.name}[{index}]" if index else value.name


def shape_text(value: Value) -> str:
    return str(value.numbers.shape) if value.numbers.ndim else ""


def tip_for(value: Value, column: int, digits: int, theme: Theme) -> str:
    """A name, what it stands for, and its first rows and columns. Of maps, it shows the first."""
    if has_maps(value):
        shape, by_example = value.numbers.shape, value.is_by_example
        table = value.numbers[0, :, :, column] if by_example else value.numbers[0, 0]
        part = f"{value.name}[0, :, :, {column}]" if by_example else f"{value.name}[0, 0]"
        part = "" if math.prod(shape) == table.size else f"<br>{part}"
    else:
        table, part = value.numbers.reshape(table_shape(value)), ""
    rows = [
        [number_text(number, digits) for number in row[:_MOST_IN_A_TIP]] + ["⋯"] * (len(row) > _MOST_IN_A_TIP)
        for row in table[:_MOST_IN_A_TIP]
    ] + [["⋮"]] * (len(table) > _MOST_IN_A_TIP)
    cells = "".join(
        "<tr>" + "".join(f"<td align=right>{text}</td>" for text in row) + "</tr>" for row in rows
    )
    name = f"<b style='color:{theme.hex(value.flow or 'ink')}'>{value.name}</b>"
    heading = f"{name} {shape_text(value)} {html.escape(tr(value.note))}{part}"
    return f"<p style='white-space:pre'>{heading}</p><table cellspacing=0 cellpadding=3>{cells}</table>"
