"""The preparation for frames as they come: running means in place of filters that look ahead."""

from __future__ import annotations

import math

import numpy as np

from gftmocap.motion import Array
from gftmocap.preprocess.standard_body import HIP_LINE, REST, SHOULDER_LINE
from gftmocap.preprocess.up import plumb_lines
from gftmocap.vectors import UP, Mask, axes_of, unit

ROOM_S = 5.0
"""The time constant of the axes."""

_POSE_S = 0.06


def renewed(elapsed: float, time_constant: float) -> float:
    """The share of a running mean that is replaced after so many seconds."""
    return 1 - math.exp(-elapsed / time_constant)


class RunningBody:
    """Turns each frame's segments into smooth directions along the person's own left, up and ahead."""

    def __init__(self) -> None:
        self.vectors, self.left, self.up = REST.copy(), np.zeros(3), np.zeros(3)
        self.axes, self.oriented_s = np.eye(3), -math.inf

    def orient(self, vectors: Array, seen: Mask, time_s: float) -> None:
        """Update the estimate of the person's left and up."""
        kept, self.oriented_s = 1 - renewed(time_s - self.oriented_s, ROOM_S), time_s
        self.left = kept * self.left + vectors[HIP_LINE] + vectors[SHOULDER_LINE]
        if (plumb := plumb_lines(vectors[None], seen[None], rate=1)[0]).any():
            self.up = kept * self.up + plumb
        self.axes = axes_of(unit(self.up, shortest=1e-150) if self.up.any() else UP, self.left)

    def directions(self, vectors: Array, seen: Mask, elapsed: float) -> Array:
        """(segments, 3). One that is not seen keeps its direction."""
        self.vectors += (renewed(elapsed, _POSE_S) * seen)[:, None] * (vectors - self.vectors)
        return unit(self.vectors) @ self.axes.T
