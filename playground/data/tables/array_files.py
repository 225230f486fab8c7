"""Tables from the arrays in NumPy, MATLAB and IDX files. Nothing is ever unpickled."""

import io
import math
import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from playground.data.tables import files, limits
from playground.data.tables.builder import ColumnBuilder
from playground.data.tables.layout import column_names
from playground.data.tables.matlab_check import check_matlab
from playground.data.tables.options import Reading, ReadOptions
from playground.data.tables.table import Column, new_column, new_table
from playground.messages import Refusal
from playground.progress import Progress, unobserved

Arrays = dict[str, NDArray[Any]]

_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
# Names such as x_train, Xtest and val_y sort the arrays into parts, which are chosen as sheets are.
TRAIN, TEST, VALIDATION = "train", "test", "validation"
_PARTS = {TRAIN: "train(ing)?", TEST: "test(ing)?", VALIDATION: "val(id(ation)?)?"}
_NUMBER_KINDS, _TEXT_KINDS = "biuf", "USM"


def read_arrays(path: Path, format: files.Format, need_labels: bool) -> Arrays:
    data = files.read_bytes(path)
    with _reading(path.name):
        if format != "idx":
            return {"npy": _npy, "npz": _npz, "mat": _matlab_arrays}[format](data, path.name)
        array = _idx_array(data)
    return _idx_pair(path, array, need_labels)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (Refusal, MemoryError):
        raise
    except Exception as error:  # On a damaged file, NumPy and SciPy raise errors of many classes.
        raise files.damaged(name) from error


def _npy(data: bytes, name: str) -> Arrays:
    return {"": _numpy_array(io.BytesIO(data), len(data), name)}


def _npz(data: bytes, name: str) -> Arrays:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {
            member.filename.removesuffix(".npy"): _numpy_array(archive.open(member), member.file_size, name)
            for member in archive.infolist()
        }


def _numpy_array(file: IO[bytes], size: int, name: str) -> NDArray[Any]:
    """NumPy sets aside all the memory that the header asks for, so the header is checked first."""
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise Refusal(
            "“{name}” holds pickled Python objects. Reading those could run any code, so the app does not. "
            "Save plain arrays of numbers or text.",
            name=name,
        )
    if min(shape, default=0) < 0 or math.prod(shape) * max(dtype.itemsize, 1) > size:
        raise ValueError("the array is larger than its file")
    file.seek(0)
    array: NDArray[Any] = npy.read_array(file, allow_pickle=False)
    for part in [array[field] for field in array.dtype.names] if array.dtype.names else [array]:
        if part.dtype.kind == "U":
            # NumPy takes any number for a character, and Python's text functions fail on a wrong one.
            part.tobytes().decode("utf-32-be" if part.dtype.str[0] == ">" else "utf-32-le")
    return array


def _matlab_arrays(data: bytes, name: str) -> Arrays:
    from scipy.io import loadmat

    if data.startswith(b"MATLAB 7.3"):
        raise Refusal("“{name}” is in MATLAB’s format 7.3. Save it again with the option -v7.", name=name)
    check_matlab(data, name)
    variables: Any = loadmat(io.BytesIO(data), simplify_cells=True)  # type: ignore[arg-type]
    # The fields of a struct count as variables.
    found = {
        own_key: own
        for key, value in variables.items()
        for own_key, own in (value.items() if isinstance(value, dict) else [(key, value)])
    }
    sparse = {key: own for key, own in found.items() if hasattr(own, "toarray")}
    for own in sparse.values():
        limits.require_shape(name, max(own.shape), min(own.shape))
        own.check_format(full_check=True)  # SciPy would write wherever a wrong index points.
        if (np.diff(own.indptr) < 0).any():
            raise ValueError("the columns of a sparse matrix are out of order")
    limits.require_cells(name, sum(math.prod(own.shape) for own in sparse.values()))
    arrays = {}
    for key, own in (found | {key: own.toarray() for key, own in sparse.items()}).items():
        if isinstance(own, np.ndarray):
            is_text = own.dtype == object and all(isinstance(cell, str) for cell in own.flat)
            if is_text:  # Every cell will be as long as the longest.
                limits.require_size(name, 4 * own.size * max(map(len, own.flat), default=0))
            arrays[key] = own.astype(str) if is_text else own
    return arrays


def _idx_array(data: bytes) -> NDArray[Any]:
    """An IDX file holds two zero bytes, the type, the number of axes, their lengths, and the numbers."""
    shape = struct.unpack_from(f">{data[3]}I", data, 4)
    return np.frombuffer(data, _IDX_TYPES[data[2]], math.prod(shape), 4 + 4 * len(shape)).reshape(shape)


def _idx_pair(path: Path, array: NDArray[Any], need_labels: bool) -> Arrays:
    """MNIST keeps its labels in a second file, whose name has labels-idx1 for images-idx3."""
    is_labels = array.ndim == 1
    own, other = ("labels", r"images\g<1>3") if is_labels else ("images", r"labels\g<1>1")
    name = re.sub(rf"{own}(\Widx)\d", other, path.name).removesuffix(".gz")
    partners = [each for each in map(path.with_name, (name, f"{name}.gz")) if each != path and each.is_file()]
    if not partners and not (need_labels or is_labels):
        return {"pixel": array}
    if not partners or files.format_of(partners[0]) != "idx":
        raise Refusal(
            "“{name}” is one of a pair of IDX files. Put both in one folder, "
            "with names such as train-images-idx3-ubyte and train-labels-idx1-ubyte.",
            name=path.name,
        )
    data = files.read_bytes(partners[0])
    with _reading(partners[0].name):
        partner = _idx_array(data)
    if len(partner) != len(array):
        raise Refusal(
            "“{name}” and “{other}” do not have the same number of examples.",
            name=path.name,
            other=partners[0].name,
        )
    images, labels = (partner, array) if is_labels else (array, partner)
    return {"pixel": images, "label": labels}


def _by_part(arrays: Arrays) -> dict[str, dict[str, str]]:
    """For each part, the keys of its arrays, each with its stem: "x_train" has the stem "x"."""
    parts: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for key in arrays:
        for part, word in _PARTS.items():
            # The word must stand apart, or beside a single letter: "interval" is no validation set.
            if found := re.fullmatch(rf"(?i)(?:(?P<a>\w?|.+_){word}|{word}(?P<b>\w|_.+))", key):
                parts[part][key] = (found["a"] or found["b"] or "").strip("_")
                break
        else:
            parts[TRAIN][key] = key
    return {part: parts[part] for part in _PARTS if part in parts}


def read_part(arrays: Arrays, name: str, wanted: str | None, is_test: bool, progress: Progress) -> Reading:
    usable = {key: array for key, array in arrays.items() if _holds_cells(array)}
    if not (parts := _by_part(usable)):
        raise limits.empty(name)
    part = wanted or (TEST if is_test and TEST in parts else next(iter(parts)))
    if part not in parts:
        raise limits.no_such_sheet(name, part, tuple(parts))
    stems = parts[part]
    rows = _example_count([usable[key] for key in stems])
    # The widest array comes first, so that the labels come last.
    keys = sorted((key for key in stems if rows in _ends(usable[key])), key=lambda key: -usable[key].size)
    blocks = [usable[key] if len(usable[key]) == rows else np.moveaxis(usable[key], -1, 0) for key in keys]
    limits.require_shape(name, rows, sum(len(block.dtype.names or "") or block[0].size for block in blocks))
    cells: list[tuple[str, NDArray[Any]]] = []
    for key, block in zip(keys, blocks, strict=True):
        cells += _named_cells(stems[key] if len(keys) > 1 else "", block)
    headings, columns = [heading for heading, _ in cells], list[Column]()
    for column_name, (_, values) in zip(column_names(headings), cells, strict=True):
        progress(len(columns) / len(cells))
        columns.append(_column(column_name, values))
    sides = [side for side in blocks[0].shape[1:] if side != 1]
    image = (sides[0], sides[1]) if len(sides) == 2 else None
    has_parts = len(parts) > 1
    holds_test_rows = part == TRAIN and set(parts.get(TEST, {}).values()) >= {stems[key] for key in keys}
    read = {*keys, *(parts[TEST] if holds_test_rows else ())}
    return Reading(
        replace(new_table(name, columns, np.arange(1, rows + 1)), image=image),
        ReadOptions(sheet=part if has_parts else None),
        tuple(parts) if has_parts else (),
        unread=tuple(key for key in arrays if key not in read),
        holds_test_rows=holds_test_rows,
    )


def _holds_cells(array: NDArray[Any]) -> bool:
    types = [array.dtype[field] for field in array.dtype.names] if array.dtype.names else [array.dtype]
    is_plain = all(each.kind in _NUMBER_KINDS + _TEXT_KINDS for each in types)
    return is_plain and array.size > 0 and (array.ndim == 1 if array.dtype.names else array.ndim > 0)


def _ends(array: NDArray[Any]) -> tuple[int, int]:
    return array.shape[0], array.shape[-1]


def _example_count(arrays: list[NDArray[Any]]) -> int:
    """The largest array's row count, or its column count if that matches the labels, as in MATLAB."""
    largest = max(arrays, key=lambda array: array.size)
    others = {length for array in arrays if array is not largest for length in _ends(array)}
    rows, columns = _ends(largest)
    return columns if columns in others and columns > rows and rows not in others else rows


def _named_cells(stem: str, array: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    if array.dtype.names:
        yield from ((field, array[field]) for field in array.dtype.names)
        return
    width = math.prod(array.shape[1:])
    for number, values in enumerate(array.reshape(len(array), width).T, 1):
        yield (f"{stem}{number}" if stem and width > 1 else stem), values


def _column(name: str, values: NDArray[Any]) -> Column:
    if values.dtype.kind in _NUMBER_KINDS:
        return new_column(name, np.ascontiguousarray(values))
    words = np.char.decode(values, errors="replace") if values.dtype.kind == "S" else values.astype(str)
    builder = ColumnBuilder(name, [name], decimal_comma=False)
    builder.add_rows([(0, [word.replace("\0", "")]) for word in words.tolist()])
    return next(builder.columns(unobserved))
