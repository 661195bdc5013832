"""Breaks in a point's path. Paths are (frames, points, 3), and step t leads from frame t to frame t + 1."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gftmocap.motion import Array
from gftmocap.vectors import dot, length

Index: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

_BLOCK = 1 << 14  # positions at a time, which fit the processor's cache


def quantiles(values: Array, share: float) -> Array:
    """Down each column, ignoring NaN, in a fraction of the time of `np.nanquantile`."""
    ranked = np.sort(values, axis=0)
    place = share * np.maximum(len(ranked) - np.isnan(ranked).sum(axis=0) - 1, 0)
    return np.asarray(ranked[place.astype(np.intp), np.arange(ranked.shape[1])])


def surprise(ratio: Array) -> Array:
    """The cost of an error of this many times the noise, which has heavy tails."""
    return np.log1p(ratio * ratio)


def blocks(count: int, width: int) -> Iterator[slice]:
    """Slices that cover `count` rows of `width` positions, so that a long recording needs little memory."""
    rows = max(_BLOCK // max(width, 1), 64)
    return (slice(start, min(start + rows, count)) for start in range(0, count, rows))


def excess(before: Array, step: Array, after: Array) -> Array:
    """The part of a step that no change of velocity from the step before to the step after explains.

    It is zero where a point starts, stops or bounces, however sharply, and the whole offset where it jumps.
    """
    change, off = after - before, step - before
    share = dot(off, change) / (dot(change, change) + 1e-300)
    return off - np.minimum(np.maximum(share, 0.0), 1.0)[..., None] * change


def break_sizes(paths: Array) -> Array:
    """(frames − 1, points): the length of each step's `excess`. What is unseen counts as still."""
    sizes = np.empty((len(paths) - 1, paths.shape[1]))
    for block in blocks(*sizes.shape):
        steps = np.diff(paths[np.clip(np.arange(block.start - 1, block.stop + 2), 0, len(sizes))], axis=0)
        beside = np.where(np.isnan(steps), 0.0, steps)
        sizes[block] = length(excess(beside[:-2], steps[1:-1], beside[2:]))
    return sizes


def steps_around(paths: Array, steps: Index, early: Index, late: Index) -> tuple[Array, Array, Array]:
    """The arguments of `excess` at these steps, for a path that is point `early` and then point `late`."""
    here, there = paths[steps, early], paths[steps + 1, late]
    before = here - paths[np.maximum(steps - 1, 0), early]
    after = paths[np.minimum(steps + 2, len(paths) - 1), late] - there
    return np.where(np.isnan(before), 0.0, before), there - here, np.where(np.isnan(after), 0.0, after)
