"""The pace clock, on which a pause is short and a quick movement long."""

from __future__ import annotations

import numpy as np

from gftmocap.motion import Array


def paced_frames(steps: Array, count: int, *, share: float) -> Array:
    """`count` fractional frames from the first to the last, evenly spaced on the pace clock.

    Args:
        steps: How far the body moves from each frame to the next.
        count: The number of frames wanted.
        share: The part of the clock that runs on distance moved; the rest runs on time.
    """
    moved = steps + 1e-9
    clock = np.append(0, np.cumsum(share * moved / moved.mean() + 1 - share))
    return np.interp(np.linspace(0, clock[-1], count), clock, np.arange(len(clock)))
