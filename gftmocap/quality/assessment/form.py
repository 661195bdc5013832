"""The form of a movement: what is left of it once its pose and its range are taken out."""

from __future__ import annotations

import numpy as np

from gftmocap.features.directions import on_steady_trunk
from gftmocap.features.repetitions import BLUR_FRAMES
from gftmocap.motion import Array
from gftmocap.preprocess.filters import blur
from gftmocap.vectors import dot

_LEAST_SIZE = 0.25  # enlarging a smaller movement would show little but the tracker's noise
_WOBBLE_NODES = 2.0  # anything briefer is the tracker's
_ALLOWED = 1.1


def swings(directions: Array) -> Array:
    """A repetition's (nodes, segments, 3) about their mean, smoothed, in degrees.

    Head and arms are not taken relative to the trunk of each moment, whose noise they would get.
    """
    path = blur(np.degrees(on_steady_trunk(directions)), BLUR_FRAMES)
    return np.asarray(path - path.mean(axis=0))


def form_squares(ours: Array, theirs: Array, weights: Array) -> Array:
    """(segments,): the mean square of our `swings` that no multiple of theirs explains, at their size.

    So a wobble weighs more in a small movement than in a large one. `weights` say what makes the size.
    """
    own, shared, usual = (dot(a, b).mean(axis=0) for a, b in ((ours, ours), (ours, theirs), (theirs, theirs)))
    left = blur(ours - theirs * ((shared + 1e-9) / (usual + 1e-9))[:, None], _WOBBLE_NODES)
    return np.asarray(dot(left, left).mean(axis=0) / _size(own, usual, weights) ** 2)


def excess(ours: Array, reaches: Array, weights: Array, unknown: Array) -> Array:
    """(segments,): the summed logarithms by which our `swings` go further along each axis than theirs.

    A sway that makes up for a small movement weighs more than in a whole one.

    Args:
        ours: The attempt's `swings`.
        reaches: (segments, 3), the root mean squares of the references'.
        weights: What makes the size.
        unknown: (segments,), the square of the least swing that means anything.
    """
    squares, floor = (ours**2).mean(axis=0), np.sqrt(1 + unknown)[:, None]
    size = min(_size(squares.sum(axis=1), dot(reaches, reaches), weights), 1)
    ratios = (np.sqrt(squares) + floor) / (reaches + floor) / size
    return np.asarray(np.maximum(np.log(ratios / _ALLOWED), 0).sum(axis=1))


def _size(ours: Array, theirs: Array, weights: Array) -> float:
    """Our movement's size over theirs, from the segments' mean squares."""
    return max(float(np.sqrt((ours @ weights + 1) / (theirs @ weights + 1))), _LEAST_SIZE)
