"""The form of a movement: what is left of it once its pose and its range are taken out."""

from __future__ import annotations

import numpy as np

from gftmocap.features.directions import on_steady_trunk
from gftmocap.features.repetitions import BLUR_FRAMES
from gftmocap.motion import Array
from gftmocap.preprocess.filters import blur
from gftmocap.vectors import dot

_LEAST_SIZE = 0.25  # enlarging a smaller movement would show little but the tracker's noise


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
    left = ours - theirs * ((shared + 1e-9) / (usual + 1e-9))[:, None]
    size = (own @ weights + 1) / (usual @ weights + 1)
    return np.asarray(dot(left, left).mean(axis=0) / max(size, _LEAST_SIZE**2))
