"""A table of the user's own, as one immutable value that can be saved with the experiment."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, get_args

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from playground.arrays import Array, Indices, Mask

Role = Literal["input", "target", "ignored"]
Kind = Literal["number", "category", "time"]
# NumPy's names, from the narrowest type to the widest.
NumberType = Literal["u1", "i2", "f4", "f8"]


class Column(Struct, frozen=True, forbid_unknown_fields=True):
    """Every cell is a number, a word or missing, whatever the column's kind, so the kind can be changed."""

    name: str
    role: Role
    kind: Kind
    # One little-endian `number_type` per row; NaN where the cell is missing or holds a word.
    packed_numbers: bytes
    words: tuple[str, ...] = ()
    # Little-endian int32 per row, an index into `words` or -1; empty if there are no words.
    packed_word_codes: bytes = b""
    number_type: NumberType = "f8"
    # Why the column is ignored, if it is.
    reason: str = ""
    # What stood beside each of its numbers in the file, such as "kg".
    unit: str = ""
    # The categories that a saved network was trained with, where its table would give others today.
    fixed_categories: tuple[str, ...] = ()

    @property
    def stored_numbers(self) -> NDArray[Any]:
        """The numbers in the type in which they are stored, so that no copy is made."""
        return np.frombuffer(self.packed_numbers, "<" + self.number_type)

    @property
    def numbers(self) -> Array:
        return self.stored_numbers.astype(float, copy=False)

    @property
    def word_codes(self) -> Indices:
        if not self.words:
            return np.broadcast_to(np.intp(-1), len(self.stored_numbers))
        return np.frombuffer(self.packed_word_codes, "<i4").astype(np.intp)

    @property
    def word_counts(self) -> Indices:
        return np.bincount(self.word_codes + 1, minlength=len(self.words) + 1)[1:]

    @property
    def has_number(self) -> Mask:
        numbers = self.stored_numbers
        return ~np.isnan(numbers) if numbers.dtype.kind == "f" else np.ones(len(numbers), bool)

    @property
    def is_filled(self) -> Mask:
        return self.has_number | (self.word_codes >= 0) if self.words else self.has_number

    @property
    def is_empty(self) -> bool:
        return not self.is_filled.any()

    def categories(self) -> tuple[list[str], Indices]:
        """The distinct values, numbers first, and each row's index among them (-1 if it is missing)."""
        is_number, word_codes = self.has_number, self.word_codes
        distinct, number_codes = np.unique(self.numbers[is_number], return_inverse=True)
        codes = np.where(word_codes < 0, -1, word_codes + len(distinct))
        codes[is_number] = number_codes
        return [f"{number:.15g}" for number in distinct] + list(self.words), codes

    def with_cells(
        self, numbers: NDArray[Any], words: Sequence[str | None] = (), codes: NDArray[Any] | None = None
    ) -> "Column":
        """A copy with these cells. It keeps the words in use, sorted; a word of None is a missing cell."""
        codes = np.zeros(0, int) if codes is None else codes
        used = np.flatnonzero(np.bincount(codes[codes >= 0])).tolist()
        kept = {word for code in used if (word := words[code]) is not None}
        ordered = sorted(sorted(kept), key=str.casefold)
        place: dict[str | None, int] = {word: number for number, word in enumerate(ordered)}
        new_codes = np.full(len(words) + 1, -1, "<i4")
        new_codes[used] = [place.get(words[code], -1) for code in used]
        number_type, numbers = narrowest(numbers)
        return replace(
            self,
            packed_numbers=numbers.tobytes(),
            number_type=number_type,
            words=tuple(ordered),
            packed_word_codes=new_codes[codes].tobytes() if ordered else b"",
        )

    def with_words(self, words: Sequence[str | None]) -> "Column":
        """A copy in which `words[n]` replaces `self.words[n]`."""
        is_same = tuple(words) == self.words
        return self if is_same else self.with_cells(self.stored_numbers, words, self.word_codes)

    def first_rows(self, count: int) -> "Column":
        if count == len(self.stored_numbers):
            return self
        codes = self.word_codes[:count] if self.words else None
        return self.with_cells(self.stored_numbers[:count], self.words, codes)


def new_column(
    name: str, numbers: NDArray[Any], words: Sequence[str | None] = (), codes: NDArray[Any] | None = None
) -> Column:
    return Column(name, "input", "number", b"").with_cells(numbers, words, codes)


@np.errstate(all="ignore")
def narrowest(numbers: NDArray[Any]) -> tuple[NumberType, NDArray[Any]]:
    """The numbers in the narrowest type that holds them exactly, so a pixel takes one byte, not eight."""
    for number_type in get_args(NumberType):
        narrow = numbers.astype("<" + number_type, copy=False)
        if narrow is numbers or np.array_equal(narrow, numbers, equal_nan=narrow.dtype.kind == "f"):
            break
    return number_type, narrow


class Table(Struct, frozen=True, forbid_unknown_fields=True, tag="table"):
    name: str
    columns: tuple[Column, ...]
    # Little-endian int32 per row: its line in the file, for messages.
    packed_lines: bytes
    # Fill missing inputs from the training rows, instead of leaving their rows out.
    fill_missing: bool = True
    # This many rows at the end came from a separate test file.
    test_rows: int = 0
    # Rows and columns, if the input columns are the pixels of an image.
    image: tuple[int, int] | None = None
    # Ignored columns may be private, so a saved file holds only their names unless this is set.
    keep_ignored: bool = False
    # A stray word among numbers or times is a gap, and not an error.
    words_as_missing: bool = False
    # How the file was written, so that a test or prediction file is read alike. None or () means unknown.
    day_first: bool | None = None
    decimal_comma: bool | None = None
    encodings: tuple[str, ...] = ()

    @property
    def lines(self) -> Indices:
        return np.frombuffer(self.packed_lines, "<i4").astype(np.intp)

    @property
    def own_rows(self) -> int:
        """The number of rows that are not from a test file."""
        return len(self.packed_lines) // 4 - self.test_rows

    def with_columns(self, columns: Iterable[Column]) -> "Table":
        return replace(self, columns=tuple(columns))

    def with_role(self, role: Role) -> list[Column]:
        return [column for column in self.columns if column.role == role]

    @property
    def has_ignored_cells(self) -> bool:
        return not all(column.is_empty for column in self.with_role("ignored"))


def new_table(name: str, columns: Sequence[Column], lines: Sequence[int] | Indices) -> Table:
    return Table(name, tuple(columns), np.asarray(lines, "<i4").tobytes())


def without_fixed_categories(table: Table) -> Table:
    return table.with_columns(replace(column, fixed_categories=()) for column in table.columns)
