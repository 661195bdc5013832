"""Many tables from one allocation, since a short pair takes little longer to match than to make room for."""

import ctypes
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

_LINE = 64  # bytes


class Form(NamedTuple):
    """A table to be made. Without a `fill`, its values are arbitrary."""

    shape: tuple[int, ...]
    fill: float | None = None
    dtype: DTypeLike = np.float32


class Plan:
    """Places tables so that each starts on a cache line, and no vector straddles two."""

    def __init__(self, *forms: Form) -> None:
        self.bytes, self._places = 0, []
        self._empty = [np.empty(shape if 0 in shape else 0, dtype) for shape, _, dtype in forms]
        for index, (shape, fill, kind) in enumerate(forms):
            if size := math.prod(shape) * (dtype := np.dtype(kind)).itemsize:
                self._places.append((index, shape, dtype, self.bytes, fill))
                self.bytes += round_up(size, _LINE)

    def allocate(self) -> list[NDArray[Any]]:
        memory, tables = np.empty(self.bytes + _LINE, np.uint8), self._empty.copy()
        first = -ctypes.addressof(ctypes.c_char.from_buffer(memory.data)) % _LINE
        for index, shape, dtype, offset, fill in self._places:
            tables[index] = np.ndarray(shape, dtype, memory, first + offset)
            if fill is not None:
                tables[index].fill(fill)
        return tables


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple
