"""Checking the structure of a version 5 .mat file, since the compiled readers crash on a damaged one.

The format is described in MathWorks' "MAT-File Format": each element is a tag (type, length) and its data.
"""

import math
import struct
import zlib
from collections.abc import Iterator

import numpy as np

from weighin.tables import limits

HEADER_BYTES = 128

_MATRIX, _COMPRESSED = 14, 15
_DATA_TYPES = frozenset({1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18})
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_INDEX_TYPES = {5, 6}
_COMPLEX_FLAG = 0x800
_DEEPEST = 100

Element = tuple[int, memoryview]


def check_tags(content: bytes) -> None:
    """Raises an `InputError` if the file unpacks to too much, and some other error if it is damaged."""
    order = "<" if content[126:HEADER_BYTES] == b"IM" else ">"
    variables = list(_elements(memoryview(content)[HEADER_BYTES:], order))
    sizes = [_unpacked_size(data, order) if kind == _COMPRESSED else len(data) for kind, data in variables]
    limits.check_unpacked_size(sum(sizes))
    for (kind, data), size in zip(variables, sizes, strict=True):
        if kind == _COMPRESSED:
            kind, data = next(_elements(memoryview(zlib.decompressobj().decompress(data, size)), order))
        _require(kind == _MATRIX)
        _check_matrix(data, order, 0)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("a malformed element")


def _unpacked_size(data: memoryview, order: str) -> int:
    return 8 + int(struct.unpack(order + "II", zlib.decompressobj().decompress(data[:4096], 8))[1])


def _elements(data: memoryview, order: str) -> Iterator[Element]:
    position = 0
    while position < len(data):
        kind, length = struct.unpack_from(order + "II", data, position)
        if kind >> 16:  # Up to four bytes share the tag.
            _require(kind >> 16 <= 4)
            yield kind & 0xFFFF, data[position + 4 : position + 4 + (kind >> 16)]
            position += 8
        else:
            _require(position + 8 + length <= len(data))
            yield kind, data[position + 8 : position + 8 + length]
            position += 8 + length + (0 if kind == _COMPRESSED else -length % 8)


def _check_matrix(data: memoryview, order: str, depth: int) -> None:
    """A matrix is its flags, shape and name, then the arrays or matrices that its class demands."""
    if not data:
        return
    elements = list(_elements(data, order))
    plain = [part for kind, part in elements if kind in _DATA_TYPES]
    inner = elements[len(plain) :]
    _require(depth < _DEEPEST and len(plain[0]) == 8 and all(kind == _MATRIX for kind, _ in inner))
    flags = struct.unpack_from(order + "I", plain[0])[0]
    matlab_class, is_complex = flags & 0xFF, bool(flags & _COMPLEX_FLAG)
    if matlab_class == _OPAQUE:
        _require((len(plain), len(inner)) == (4, 1))
    else:
        shape = struct.unpack(f"{order}{len(plain[1]) // 4}I", plain[1])
        _require(
            len(shape) > 1
            and (len(plain), len(inner)) == _counts(matlab_class, is_complex, shape, plain, order)
        )
        if matlab_class == _SPARSE:
            _check_sparse(elements[3], elements[4], shape, order)
        else:
            limits.check_unpacked_size(math.prod(shape))
    for _, part in inner:
        _check_matrix(part, order, depth + 1)


def _check_sparse(rows: Element, starts: Element, shape: tuple[int, ...], order: str) -> None:
    _require({rows[0], starts[0]} <= _INDEX_TYPES)
    offsets = np.frombuffer(starts[1], order + "u4").astype(np.int64)
    used = np.frombuffer(rows[1], order + "u4")[: offsets[-1]]
    _require(len(offsets) == shape[1] + 1 and len(used) == offsets[-1])
    _require(bool((np.diff(offsets) >= 0).all() and (used < shape[0]).all()))


def _counts(
    matlab_class: int, is_complex: bool, shape: tuple[int, ...], plain: list[memoryview], order: str
) -> tuple[int, int]:
    """How many arrays and how many matrices a matrix must hold."""
    if matlab_class in (_STRUCT, _OBJECT):
        fields = len(plain[-1]) // struct.unpack(order + "I", plain[-2])[0] if plain[-1] else 0
        return 5 + (matlab_class == _OBJECT), fields * math.prod(shape)
    fixed = {_CELL: (3, math.prod(shape)), _CHAR: (4, 0), _SPARSE: (6 + is_complex, 0), _FUNCTION: (3, 1)}
    _require(0 < matlab_class <= _FUNCTION)
    return fixed.get(matlab_class, (4 + is_complex, 0))
