"""The most that a reader accepts. Each limit is checked before the memory is claimed."""

from __future__ import annotations

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Array

MAX_FILE_BYTES = 4 * 2**30
MAX_MANIFEST_BYTES = 2**28
MAX_MANIFEST_CELLS = 20_000_000
MAX_FRAMES = 10_000_000
"""Over nine hours at 300 Hz."""
MAX_POINTS = 10_000
MAX_SAMPLES = 200_000_000
"""Frames times points: 4.8 GB of positions."""
MAX_DEPTH = 200
"""Bones from a skeleton's root to its farthest tip."""
MAX_NUMBER = 1e39
"""Larger numbers are cut down to this, so that nothing overflows. A position that far away becomes a gap."""
MIN_RATE_HZ, MAX_RATE_HZ = 1e-3, 1e6


def exceeds(values: Array, limit: float) -> bool:
    """Whether any value is farther than this from zero."""
    return bool(values.size) and max(np.fmax.reduce(values, None), -np.fmin.reduce(values, None)) > limit


def check_limit(name: str, what: str, count: float, limit: int) -> None:
    """Refuse a file that has more than `limit` of something."""
    if not count <= limit:
        raise MotionError(f"{name}: has {count:,.0f} {what}, and the limit is {limit:,}.")


def check_size(name: str, frames: float, points: int) -> None:
    """Refuse a recording that is too long or too wide."""
    check_limit(name, "frames", frames, MAX_FRAMES)
    check_limit(name, "points", points, MAX_POINTS)
    check_limit(name, "samples (frames times points)", frames * points, MAX_SAMPLES)
