"""What an estimator detects: coordinates with a confidence, for anyone in view."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gftmocap.io.body.sizes import TYPICAL_HEIGHT_M, extents
from gftmocap.io.kinect.people import MAX_BODIES, follow_one
from gftmocap.io.limits import check_size
from gftmocap.motion import Array
from gftmocap.vectors import quantile

LOWEST_CONFIDENCE = 0.3
"""A point that its estimator is less sure of is a gap."""

CONFIDENCE_WORDS = ("confidence", "conf", "likelihood", "visibility", "vis", "score", "prob", "c", "v")


def confident(points: Array, confidence: Array) -> Array:
    """The points (..., 3), with gaps where their confidence (...) is low. One that is never set is none."""
    if not (confidence > 0).any():
        return points
    return np.where((confidence < LOWEST_CONFIDENCE)[..., None], np.nan, points)


def in_three_axes(values: Array, axes: str = "xy") -> Array:
    """Coordinates (..., 2) along these axes as (..., 3), with zeros along the other."""
    points = np.zeros((*values.shape[:-1], 3))
    points[..., ["xyz".index(axis) for axis in axes]] = values
    return points


def one_of_several(
    bodies: Array, frames: Sequence[int], n_frames: int, person: str | None, name: str
) -> tuple[Array, tuple[str, ...]]:
    """`follow_one` for bodies in any unit, among crowds and stray limbs that were taken for people."""
    check_size(name, n_frames, bodies.shape[1])
    bodies = np.where(bodies.any(axis=2, keepdims=True), bodies, np.nan)
    seen = np.isfinite(bodies).all(axis=2).sum(axis=1)
    whole = 3 * seen > seen.max(initial=0)
    bodies, at = bodies[whole], np.asarray(frames, dtype=np.intp)[whole]
    sizes = extents(bodies)
    ranked = np.lexsort((-sizes, at))
    kept = ranked[np.arange(len(at)) - np.searchsorted(at[ranked], at[ranked]) < MAX_BODIES]
    size = quantile(sizes, 0.9)
    scale = 2.0 ** round(np.log2(TYPICAL_HEIGHT_M / size)) if size > 1e-9 else 1.0  # so as to change no digit
    points, notes = follow_one(bodies[kept] * scale, at[kept].tolist(), n_frames, person, name)
    return points / scale, notes
