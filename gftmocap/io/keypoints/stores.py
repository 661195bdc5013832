"""The named arrays in NumPy's and MATLAB's files. Nothing is unpickled."""

from __future__ import annotations

import io
import math
import struct
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gftmocap.errors import MotionError
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.keypoints.arrays import array_capture
from gftmocap.io.limits import MAX_DEPTH, MAX_FILE_BYTES, check_limit
from gftmocap.io.text import read_bytes

_MAT_HEADER = 128
_MATRIX, _COMPRESSED = 14, 15
_ITEM_BYTES = {1: 1, 2: 1, 3: 2, 4: 2, 5: 4, 6: 4, 7: 4, 9: 8, 12: 8, 13: 8, 16: 1, 17: 2, 18: 4}
_CELL, _STRUCT, _PLAIN = 1, 2, (4, *range(6, 16))
_COMPLEX = 0x800


def parse_arrays(path: Path, options: ReadOptions) -> Capture:
    """Read a `.npy` file, an `.npz` file that gftmocap did not write, or a MATLAB file."""
    name, data = str(path), read_bytes(path)
    kind, load = {b"PK": ("NumPy archive", _npz), b"MA": ("MATLAB file", _mat)}.get(
        data[:2], ("NumPy array", _npy)
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            variables = load(data, name)
    except (MotionError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib, NumPy and SciPy each have their own errors for damage
        raise MotionError(f"{name}: is a damaged or cut-off {kind} ({error}). Save it again.") from error
    return array_capture(variables, name, kind, options)


def _npy(data: bytes, name: str) -> dict[str, NDArray[Any]]:
    if (array := _plain_array(data)) is None:
        raise MotionError(
            f"{name}: holds pickled objects, which could run code. Save a plain array of numbers."
        )
    return {"": array}


def _npz(data: bytes, name: str) -> dict[str, NDArray[Any]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_limit(name, "bytes when unpacked", sum(m.file_size for m in archive.infolist()), MAX_FILE_BYTES)
        arrays = {
            key[:-4]: _plain_array(archive.read(key)) for key in archive.namelist() if key.endswith(".npy")
        }
    plain = {key: array for key, array in arrays.items() if array is not None}
    if len(plain) < len(arrays) and not any(array.ndim > 1 for array in plain.values()):
        raise MotionError(
            f"{name}: holds pickled objects, which could run code. Save plain arrays of numbers."
        )
    return plain


def _plain_array(data: bytes) -> NDArray[Any] | None:
    """None for objects. `np.load` would claim whatever memory a damaged header names."""
    stream, npy = io.BytesIO(data), np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, fortran, dtype = read_header(stream)
    if dtype.hasobject:
        return None
    array = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
    array = array.reshape(shape, order="F" if fortran else "C")
    return np.strings.decode(array, "utf-8", "replace") if dtype.kind == "S" else array


def _mat(data: bytes, name: str) -> dict[str, NDArray[Any]]:
    """SciPy trusts a file's types and sizes, and can crash on wrong ones, so it gets only sound variables."""
    from scipy.io import loadmat

    if data.startswith(b"MATLAB 7.3"):
        raise MotionError(f"{name}: is in MATLAB's format 7.3. Save it with the option '-v7'.")
    order = "<" if data[126:_MAT_HEADER] == b"IM" else ">"
    sound, room = [data[:_MAT_HEADER]], MAX_FILE_BYTES
    for kind, content in _elements(memoryview(data)[_MAT_HEADER:], order):
        if kind == _COMPRESSED:
            stream = zlib.decompressobj()
            tag = stream.decompress(content, 8)
            kind, size = struct.unpack(f"{order}II", tag)
            check_limit(name, "bytes when unpacked", MAX_FILE_BYTES - (room := room - size), MAX_FILE_BYTES)
            content = memoryview(stream.decompress(stream.unconsumed_tail, size + 1))
            if not stream.eof:
                raise ValueError("a variable is not whole")
        if kind == _MATRIX and len(content) and _is_sound(content, order, MAX_DEPTH):
            sound += [struct.pack(f"{order}II", _MATRIX, len(content)), bytes(content)]
    return dict(_arrays_in("", loadmat(io.BytesIO(b"".join(sound)), simplify_cells=True)))


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and content of each tagged element."""
    at = 0
    while at < len(data):
        kind, size = struct.unpack_from(f"{order}II", data, at)
        small = kind >> 16  # up to four bytes lie within the tag
        kind, start, size = (kind & 0xFFFF, at + 4, small) if small else (kind, at + 8, size)
        if start + size > len(data) or small > 4 or (small and kind == _MATRIX):
            raise ValueError("an element is longer than what holds it")
        yield kind, data[start : start + size]
        at += 8 if small else 8 + size + (-size % 8 if kind != _COMPRESSED else 0)


def _is_sound(matrix: memoryview, order: str, depth: int) -> bool:
    """Whether a variable holds only real arrays, text, cells and structures, each as large as it says."""
    if not len(matrix):
        return True
    (_, flags), (_, sizes), _, *rest = _elements(matrix, order)
    word, _ = struct.unpack(f"{order}II", flags)
    shape = struct.unpack(f"{order}{len(sizes) // 4}I", sizes)
    kind, count = word & 0xFF, math.prod(shape)
    if len(shape) < 2 or len(matrix) % 8 or math.prod(filter(None, shape)) > len(matrix):
        return False
    if kind in _PLAIN:
        ((stored, values),) = rest[:1]
        return len(rest) == 1 and not word & _COMPLEX and count * _ITEM_BYTES[stored] <= len(values)
    if kind == _STRUCT:
        (_, longest), (_, names), *rest = rest
        count *= len(names) // struct.unpack(f"{order}I", longest)[0]
    if kind not in (_CELL, _STRUCT) or len(rest) != count or not depth:
        return False
    return all(stored == _MATRIX and _is_sound(part, order, depth - 1) for stored, part in rest)


def _arrays_in(key: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    if isinstance(value, dict):
        for field, inner in value.items():
            if not field.startswith("__"):
                yield from _arrays_in(f"{key}.{field}".lstrip("."), inner)
    elif isinstance(value, int | float | np.ndarray):
        array = np.asarray(value)
        is_text = array.dtype.hasobject and all(isinstance(item, str) for item in array.flat)
        yield key, array.astype(str) if is_text else array
