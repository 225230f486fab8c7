"""A check of a MATLAB file's structure. Where that is wrong, SciPy crashes or fills the memory."""

import math
import struct
import zlib
from collections.abc import Iterator

from playground.data.tables import limits

_HEADER_BYTES, _MOST_DEPTH, _MOST_AXES = 128, 40, 32
# The types of elements: numbers and text, an array, and a compressed array.
_PLAIN, _ARRAY, _COMPRESSED = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}, 14, 15
# The classes of arrays. Those from 6 to 15 hold numbers.
_CELL, _STRUCT, _OBJECT, _LETTERS, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_IS_COMPLEX = 0x800


def check_matlab(data: bytes, name: str) -> None:
    """Raise a `Refusal` if it unpacks to too much, and another error if it is damaged."""
    order = {b"IM": "<", b"MI": ">"}[data[_HEADER_BYTES - 2 : _HEADER_BYTES]]
    tag, variables, position = struct.Struct(f"{order}II"), [], _HEADER_BYTES
    while position < len(data):
        kind, size = tag.unpack_from(data, position)
        content = memoryview(data)[position + tag.size : (position := position + tag.size + size)]
        if kind == _COMPRESSED:
            size = tag.unpack(zlib.decompressobj().decompress(content[:4096], tag.size))[1]
        variables.append((kind, size, content))
    limits.require_size(name, sum(size for _, size, _ in variables))
    for kind, size, content in variables:
        if kind == _COMPRESSED:
            content = memoryview(zlib.decompressobj().decompress(content, tag.size + size))[tag.size :]
        _check_array(content, order, 0)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """Each has a tag of its type and size, and is padded to eight bytes. A small one stands in its tag."""
    position = 0
    while position < len(data):
        kind, size = struct.unpack_from(f"{order}II", data, position)
        if kind >> 16:
            kind, size, start, position = kind & 0xFFFF, kind >> 16, position + 4, position + 8
        else:
            start, position = position + 8, position + 8 + size + -size % 8
        if start + size > min(position, len(data)):
            raise ValueError("an element is cut short")
        yield kind, data[start : start + size]


def _check_array(data: memoryview, order: str, depth: int) -> None:
    if not data:
        return
    elements = _elements(data, order)

    def plain() -> memoryview:
        kind, content = next(elements, (0, data))
        if kind not in _PLAIN:
            raise ValueError("an element is missing or of an unknown type")
        return content

    def numbers() -> tuple[int, ...]:
        content = plain()
        return struct.unpack(f"{order}{len(content) // 4}I", content)

    flags, _ = numbers()
    kind, parts = flags & 0xFF, 1 + bool(flags & _IS_COMPLEX)
    sides = (1,) if kind == _OPAQUE else numbers()
    if depth > _MOST_DEPTH or not 1 <= len(sides) <= _MOST_AXES:
        raise ValueError("an array lies too deep, or has an impossible shape")
    count, without_zeros = math.prod(sides), math.prod(filter(None, sides))
    if kind != _SPARSE and (count > len(data) or without_zeros > count + limits.MAX_ROWS):
        raise ValueError("an array is larger than its bytes")
    # After its name come these many elements of names or numbers, and then the arrays that it holds.
    others = {_CELL: 0, _STRUCT: 0, _OBJECT: 1, _LETTERS: 1, _SPARSE: 2 + parts, _FUNCTION: 0, _OPAQUE: 2}
    for _ in range(1 + others.get(kind, parts)):
        plain()
    inner = {_CELL: count, _FUNCTION: 1, _OPAQUE: 1}.get(kind, 0)
    if kind in (_STRUCT, _OBJECT):
        (name_length,) = numbers()
        inner = count * (len(plain()) // name_length)
    for kind, content in elements:
        inner -= 1
        if kind != _ARRAY:
            raise ValueError("an array has too many elements")
        _check_array(content, order, depth + 1)
    if inner:
        raise ValueError("an array holds another number of arrays than it declares")
