"""The named arrays in NumPy, MATLAB and IDX files. Nothing is ever unpickled."""

import io
import math
import re
import struct
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.data.tables import files, limits
from playground.messages import Refusal

Arrays = dict[str, NDArray[Any]]

_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_MAT_HEADER_BYTES, _MAT_COMPRESSED = 128, 15


def read_arrays(path: Path, format: files.Format, need_labels: bool) -> Arrays:
    data = files.read_bytes(path)
    try:
        if format == "idx":
            return _idx_pair(path, _idx_array(data), need_labels)
        return _matlab_arrays(data, path.name) if format == "mat" else _numpy_arrays(data, path.name)
    except Refusal:
        raise
    except (ValueError, TypeError, LookupError, EOFError, OSError, MemoryError) as error:
        raise files.damaged(path.name) from error
    except (zipfile.BadZipFile, zlib.error, struct.error) as error:
        raise files.damaged(path.name) from error


def _numpy_arrays(data: bytes, name: str) -> Arrays:
    try:
        loaded = np.load(io.BytesIO(data), allow_pickle=False)
        return {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise Refusal(
            "“{name}” holds pickled Python objects. Reading those could run any code, so the app does not. "
            "Save plain arrays of numbers or text.",
            name=name,
        ) from None


def _matlab_arrays(data: bytes, name: str) -> Arrays:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    if data.startswith(b"MATLAB 7.3"):
        raise Refusal("“{name}” is in MATLAB’s format 7.3. Save it again with the option -v7.", name=name)
    limits.require_size(name, _unpacked_matlab_size(data))
    try:
        variables: Any = loadmat(io.BytesIO(data), simplify_cells=True)  # type: ignore[arg-type]
    except MatReadError as error:
        raise files.damaged(name) from error
    arrays = {}
    for key, value in variables.items():
        # The fields of a struct count as variables.
        for own_key, own in value.items() if isinstance(value, dict) else [(key, value)]:
            if hasattr(own, "toarray"):  # A sparse matrix.
                limits.require_shape(name, max(own.shape), min(own.shape))
                own = own.toarray()
            if isinstance(own, np.ndarray):
                is_text = own.dtype == object and all(isinstance(cell, str) for cell in own.flat)
                arrays[own_key] = own.astype(str) if is_text else own
    return arrays


def _unpacked_matlab_size(data: bytes) -> int:
    """Each variable starts with its type and its size. A compressed one starts so again when unpacked."""
    tag = struct.Struct("<II" if data[_MAT_HEADER_BYTES - 2 :].startswith(b"IM") else ">II")
    position, total = _MAT_HEADER_BYTES, 0
    while position + tag.size <= len(data):
        kind, size = tag.unpack_from(data, position)
        position += tag.size
        if kind == _MAT_COMPRESSED:
            total += tag.unpack(zlib.decompressobj().decompress(data[position : position + 4096], tag.size))[
                1
            ]
        position += size
    return total


def _idx_array(data: bytes) -> NDArray[Any]:
    """Two zeros, the type and the number of axes; then each axis's length; then the numbers."""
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
    try:
        partner = _idx_array(files.read_bytes(partners[0]))
    except (ValueError, struct.error) as error:
        raise (error if isinstance(error, Refusal) else files.damaged(partners[0].name)) from None
    if len(partner) != len(array):
        raise Refusal(
            "“{name}” and “{other}” do not have the same number of examples.",
            name=path.name,
            other=partners[0].name,
        )
    images, labels = (partner, array) if is_labels else (array, partner)
    return {"pixel": images, "label": labels}
