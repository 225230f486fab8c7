"""A table of the user's own, as one immutable value that can be saved with the experiment."""

from typing import Literal

import numpy as np
from msgspec import Struct

from playground.arrays import Array, Indices

Role = Literal["input", "target", "ignored"]
Kind = Literal["number", "category"]


class Column(Struct, frozen=True, forbid_unknown_fields=True):
    """Every cell is a number, a word or missing, whatever the column's kind, so the kind can be changed."""

    name: str
    role: Role
    kind: Kind
    # Little-endian float64 per row; NaN where the cell is missing or holds a word.
    packed_numbers: bytes
    words: tuple[str, ...] = ()
    # Little-endian int32 per row, an index into `words` or -1; empty if there are no words.
    packed_word_codes: bytes = b""

    @property
    def numbers(self) -> Array:
        return np.frombuffer(self.packed_numbers, "<f8")

    @property
    def word_codes(self) -> Indices:
        if not self.words:
            return np.full(len(self.numbers), -1)
        return np.frombuffer(self.packed_word_codes, "<i4").astype(np.intp)

    @property
    def is_empty(self) -> bool:
        return not self.words and bool(np.isnan(self.numbers).all())

    def categories(self) -> tuple[list[str], Indices]:
        """The distinct values, numbers first, and each row's index among them (-1 if it is missing)."""
        numbers, word_codes = self.numbers, self.word_codes
        is_number = ~np.isnan(numbers)
        distinct, number_codes = np.unique(numbers[is_number], return_inverse=True)
        codes = np.where(word_codes < 0, -1, word_codes + len(distinct))
        codes[is_number] = number_codes
        return [f"{number:.15g}" for number in distinct] + list(self.words), codes


class Table(Struct, frozen=True, forbid_unknown_fields=True, tag="table"):
    name: str
    columns: tuple[Column, ...]
    # Little-endian int32 per row: its line in the file, for messages.
    packed_lines: bytes
    # Fill missing inputs from the training rows, instead of leaving their rows out.
    fill_missing: bool = False
    # This many rows at the end came from a separate test file.
    test_rows: int = 0
    # Rows and columns, if the input columns are the pixels of an image.
    image: tuple[int, int] | None = None
    # Ignored columns may be private, so a saved file holds only their names unless this is set.
    keep_ignored: bool = False

    @property
    def lines(self) -> Indices:
        return np.frombuffer(self.packed_lines, "<i4").astype(np.intp)

    def with_role(self, role: Role) -> list[Column]:
        return [column for column in self.columns if column.role == role]

    @property
    def has_ignored_cells(self) -> bool:
        return not all(column.is_empty for column in self.with_role("ignored"))
