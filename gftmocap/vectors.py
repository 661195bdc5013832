"""Arithmetic on arrays of vectors, which lie along the last axis. NaN passes through without warnings."""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gftmocap.motion import Array

Mask: TypeAlias = NDArray[np.bool_]

UP = np.array([0.0, 1.0, 0.0])

_ONES = np.ones(3)
_NEXT, _LAST = np.array([[1, 2, 0], [2, 0, 1]])


def dot(a: Array, b: Array) -> Array:
    """Dot products."""
    if a.shape[-1] != 3 or a.ndim + b.ndim < 5:
        return np.asarray(np.vecdot(a, b))
    products = a * b  # one large matrix product is thrice as fast as many short sums
    return np.asarray(products.reshape(-1, 3).dot(_ONES).reshape(products.shape[:-1]))


def length(vectors: Array) -> Array:
    """Euclidean lengths."""
    return np.sqrt(dot(vectors, vectors))


def cross(a: Array, b: Array) -> Array:
    """Cross products, in a third of the time that `np.cross` takes on a short recording."""
    return np.asarray(a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1))


def unit(vectors: Array, *, shortest: float = 1e-12) -> Array:
    """Scaled to length 1. Vectors under `shortest` fade to zero instead of pointing anywhere."""
    return np.asarray(vectors / np.maximum(length(vectors), shortest)[..., None])


def across(vectors: Array, axis: Array) -> Array:
    """The part at right angles to a unit vector."""
    return vectors - dot(vectors, axis)[..., None] * axis


def degrees_between(a: Array, b: Array) -> Array:
    """The angle between unit vectors, exact also near 0."""
    return np.asarray(np.degrees(2 * np.arcsin(np.minimum(length(a - b) / 2, 1))))


def turned(vectors: Array, axis: Array, angle: Array | float) -> Array:
    """Rodrigues' rotation about a unit axis."""
    along = axis * dot(axis, vectors)[..., None]
    return np.asarray(along + (vectors - along) * np.cos(angle) + cross(axis, vectors) * np.sin(angle))


def axes_of(up: Array, leftwards: Array) -> Array:
    """Rows left, up and ahead, (…, 3, 3), for a unit vector `up` and a rough direction to the left."""
    ahead = unit(cross(leftwards, up))
    return np.concatenate([cross(up, ahead), up, ahead], axis=-1).reshape(*ahead.shape, 3)


def quantile(values: Array, share: float = 0.5) -> float:
    """The value that this share of those present lie below; NaN if none is."""
    present = values[~np.isnan(values)]
    if not present.size:
        return math.nan
    index = int(share * (present.size - 1))
    present.partition(index)
    return float(present[index])
