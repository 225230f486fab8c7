"""Layers whose units lie on feature maps, and the windows through which one such layer sees another."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from playground.arrays import Array, Indices
from playground.messages import Refusal

# In a table of unit numbers, this marks a place on the padding, where there is no unit.
OUTSIDE = -1
# The limit on one layer's net inputs for one example, and on the numbers in all its patches.
MAX_MAP_NUMBERS = 200_000
MAX_KERNEL = 11


class Shape(NamedTuple):
    """Units are numbered map by map, and row by row from the top left."""

    maps: int
    height: int
    width: int

    @property
    def positions(self) -> int:
        return self.height * self.width

    @property
    def size(self) -> int:
        return self.maps * self.positions

    def place(self, unit: int) -> tuple[int, int, int]:
        """The map, row and column of a unit."""
        number, position = divmod(unit, self.positions)
        return (number, *divmod(position, self.width))

    def unit(self, number: int, row: int, column: int) -> int:
        return (number * self.height + row) * self.width + column

    def units_of(self, number: int) -> range:
        return range(number * self.positions, (number + 1) * self.positions)


@dataclass(frozen=True)
class Windows:
    """One square window for each position of the result. Source pixels beyond the last window are unused."""

    source: Shape
    kernel: int
    stride: int
    padding: int

    def result(self, maps: int) -> Shape:
        reach = 2 * self.padding - self.kernel
        return Shape(maps, *((side + reach) // self.stride + 1 for side in self.source[1:]))

    @property
    def stops_short(self) -> bool:
        """Whether the last row or column of the source lies beyond the last window."""
        reach = 2 * self.padding - self.kernel
        return any((side + reach) % self.stride > self.padding for side in self.source[1:])

    @cached_property
    def patches(self) -> Indices:
        """The source's unit under each entry of the kernel, `[(map, row, column), position]`."""
        source, (_, height, width) = self.source, self.result(1)
        offsets = np.arange(self.kernel) - self.padding
        rows = offsets[:, None, None, None] + self.stride * np.arange(height)[:, None]
        columns = offsets[:, None, None] + self.stride * np.arange(width)
        is_inside = (rows >= 0) & (rows < source.height) & (columns >= 0) & (columns < source.width)
        starts = source.positions * np.arange(source.maps).reshape(-1, 1, 1, 1, 1)
        units = np.where(is_inside, starts + rows * source.width + columns, OUTSIDE)
        return units.reshape(-1, height * width)

    @cached_property
    def readers(self) -> Indices:
        """For each unit of the source, where it stands in the flattened `patches`: `[use, unit]`."""
        units = self.patches.ravel()
        places = np.flatnonzero(units != OUTSIDE)
        places = places[np.argsort(units[places], kind="stable")]
        uses = np.arange(len(places)) - np.searchsorted(units[places], units[places])
        readers = np.full((uses.max() + 1, self.source.size), OUTSIDE)
        readers[uses, units[places]] = places
        return readers

    def cut(self, rows: Array) -> Array:
        """The patches of `(..., units, examples)`, as `(..., entries, positions, examples)`."""
        return _pick(rows, self.patches, self.padding > 0)

    def paste(self, patches: Array, leading: tuple[int, ...]) -> Array:
        """The transpose of `cut`: each unit gets the sum over the patches that it lies in."""
        rows = patches.reshape((*leading, self.patches.size, -1))
        has_gaps = bool((self.readers[-1] == OUTSIDE).any())
        return _pick(rows, self.readers, has_gaps).sum(axis=-3)  # type: ignore[no-any-return]

    def entry(self, position: int, source_unit: int) -> int | None:
        """The entry of the kernel that lies on a unit of the source; None if the window misses it."""
        number, row, column = self.source.place(source_unit)
        top, left = (self.stride * at - self.padding for at in divmod(position, self.result(1).width))
        if 0 <= row - top < self.kernel and 0 <= column - left < self.kernel:
            return (number * self.kernel + row - top) * self.kernel + column - left
        return None

    def holding(self, unit: int, deltas: Array) -> tuple[Indices, Indices, Array]:
        """For one unit of the source: the kernel entries that can cover it, where they do, and the deltas.

        The entries are in reverse order, so that the positions ascend. `deltas` are `(pieces, units)`, and
        become `(pieces, maps, entries)`, with NaN for an entry that never covers the unit.
        """
        number, count = unit // self.source.positions, self.kernel**2
        entries = np.arange(number * count, (number + 1) * count)[::-1]
        lies_on = self.patches[entries] == unit
        positions = lies_on.argmax(axis=1)
        deltas = deltas.reshape(len(deltas), -1, lies_on.shape[1])[:, :, positions]
        return entries, positions, np.where(lies_on.any(axis=1), deltas, np.nan)

    def pool(self, unit: int) -> Indices:
        """The source units in the window of a subsampling unit. They all lie on one map."""
        number, position = divmod(unit, self.patches.shape[1])
        return self.patches[number * self.kernel**2 : (number + 1) * self.kernel**2, position]

    def check(self, layer: int, maps: int) -> None:
        _, height, width = self.source
        sizes = {"number": layer, "kernel": self.kernel, "height": height, "width": width}
        if min(self.result(1)) < 1:
            raise Refusal(
                "The {kernel} × {kernel} window of layer {number} does not fit on the "
                "{height} × {width} maps that reach it.",
                **sizes,
            )
        count = max(maps, self.source.maps * self.kernel**2) * self.result(1).positions
        if count > MAX_MAP_NUMBERS:
            raise Refusal(
                "Layer {number} would hold {count:,} numbers for each example; the limit is {limit:,}. "
                "Use fewer maps, a smaller window or a larger stride.",
                number=layer,
                count=count,
                limit=MAX_MAP_NUMBERS,
            )
        if (self.patches == OUTSIDE).all(axis=1).any():
            raise Refusal(
                "On {height} × {width} maps, part of the {kernel} × {kernel} kernel of layer {number} "
                "would only ever lie on the padding. Use a smaller kernel or stride.",
                **sizes,
            )


def _pick(rows: Array, table: Indices, has_gaps: bool) -> Array:
    """The rows named in `table`, `(..., *table.shape, examples)`. `OUTSIDE` (−1) picks appended zeros."""
    if has_gaps:
        rows = np.concatenate([rows, np.zeros((*rows.shape[:-2], 1, rows.shape[-1]))], axis=-2)
    return rows[..., table, :]


def require_maps(layer: int, source: Shape | None, kernel: int, stride: int) -> None:
    if not (1 <= kernel <= MAX_KERNEL and 1 <= stride <= MAX_KERNEL):
        raise Refusal("A window’s side and its stride are 1 to {limit}.", limit=MAX_KERNEL)
    if source is None and layer == 1:
        raise Refusal("Convolution and subsampling need an image, and these inputs are not one.")
    if source is None:
        raise Refusal(
            "Convolution and subsampling need feature maps, but layer {number} would follow a dense layer, "
            "which has none. Put the dense layers last.",
            number=layer,
        )


# Equal windows are one object, so that their index tables are computed only once.
windows_on = lru_cache(maxsize=64)(Windows)
