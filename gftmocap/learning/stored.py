"""Checks on the arrays in a model file, so that nothing misshapen reaches a kernel."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from gftmocap.errors import MotionError

T = TypeVar("T")

_LARGEST = 1e12


def checked(value: object, kind: str, *shape: int | None) -> NDArray[Any]:
    """A non-empty, finite array of this dtype kind ("f", "i" or "b") and shape; None stands for any size."""
    array = np.asarray(value)
    sizes_fit = array.ndim == len(shape) and all(
        n in (m, None) for n, m in zip(shape, array.shape, strict=True)
    )
    if array.dtype.kind == kind and sizes_fit and array.size:
        with np.errstate(all="ignore"):
            array = array.astype({"f": np.float64, "i": np.intp, "b": np.bool_}[kind])
        if -_LARGEST < array.min() <= array.max() < _LARGEST:
            return array
    raise ValueError(f"expected finite values of kind {kind} and shape {shape}, not {array.shape}")


def checked_labels(value: object, count: int, n_classes: int) -> NDArray[np.intp]:
    """`count` class numbers, among which every class occurs."""
    labels = checked(value, "i", count)
    if not np.array_equal(np.unique(labels), np.arange(n_classes)):
        raise ValueError("the examples' labels are not those of the classes")
    return labels


def kept(examples: T | None) -> T:
    """A model's examples, which it needs to be fitted again."""
    if examples is None:
        raise MotionError(
            "The model was first saved without its examples. Train it again from the recordings."
        )
    return examples
