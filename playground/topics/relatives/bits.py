"""Data as rows of 0 and 1, for the restricted Boltzmann machine. The targets are not used."""

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from playground.arrays import Array, Indices
from playground.data.dataset import Data, Dataset, cached_with_dataset
from playground.data.sources import Bundled
from playground.messages import Refusal
from playground.relatives.restricted import MOST_VISIBLE
from playground.topics.relatives.choices import Origin

MOST_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Bits:
    # The training rows, and then the validation rows if there are any.
    parts: tuple[Array, ...]
    names: tuple[str, ...]
    image: tuple[int, int] | None
    # A pixel above this value is 1. It is None for a table, where the larger of a column's two values is 1.
    threshold: float | None
    is_own: bool
    # Whether some rows were left out, to stay within `MOST_ROWS`.
    is_thinned: bool

    @property
    def training(self) -> Array:
        return self.parts[0]

    @cached_property
    def digest(self) -> str:
        shapes = str([part.shape for part in self.parts]).encode()
        return hashlib.sha256(shapes + np.packbits(np.vstack(self.parts) > 0).tobytes()).hexdigest()


def _spread(rows: Indices) -> Indices:
    """Evenly spaced rows, since a table may be sorted."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_ROWS)).astype(np.intp)]


def _column_thresholds(dataset: Dataset, values: Array) -> Array:
    """Halfway between each column's two values. A gap holds the mean, and so becomes the commoner one."""
    low, high = values.min(axis=0), values.max(axis=0)
    is_gap = (values == dataset.input_fill) & bool(dataset.examples.filled_cells)
    is_binary = ((values == low) | (values == high) | is_gap).all(axis=0)
    if not is_binary.all():
        raise Refusal(
            "The input “{name}” has more than two values, but a unit is only 0 or 1. "
            "Images suit, and so do tables of categories or of two-valued columns.",
            name=dataset.input_names[int(is_binary.argmin())],
        )
    return np.where(low < high, (low + high) / 2, 0.0)


def _bits_of(dataset: Dataset, is_own: bool) -> Bits:
    if not dataset.has_examples:
        raise Refusal("The imported model has no examples to learn from.")
    if not 2 <= len(dataset.input_names) <= MOST_VISIBLE:
        raise Refusal("A restricted machine takes from 2 to {most:,} inputs.", most=MOST_VISIBLE)
    rows = [dataset.rows[part] for part in ("training", "validation") if part in dataset.rows]
    examples = dataset.examples
    parts = [examples.inputs[_spread(each)] for each in rows]
    threshold = float(parts[0].min() + parts[0].max()) / 2 if examples.image else None
    limits = _column_thresholds(dataset, np.vstack(parts)) if threshold is None else threshold
    bits = tuple((part > limits).astype(float) for part in parts)
    return Bits(bits, dataset.input_names, examples.image, threshold, is_own, max(map(len, rows)) > MOST_ROWS)


@cache
def digits() -> Bits:
    return _bits_of(Dataset(Data(Bundled("digits"))), is_own=False)


@cached_with_dataset
def own_bits(dataset: Dataset) -> Bits:
    return _bits_of(dataset, is_own=True)


class Chosen(NamedTuple):
    bits: Bits
    # Why the digits stand in for the project's own data.
    objection: Refusal | None = None


def chosen(dataset: Dataset, origin: Origin) -> Chosen:
    try:
        return Chosen(digits() if origin == "digits" else own_bits(dataset))
    except Refusal as refusal:
        if origin == "own":
            raise
        return Chosen(digits(), refusal.to_keep())
