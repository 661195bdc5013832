"""What a recording cannot show. `Motion.lacks` holds these words, and a measure's needs are made of them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gftmocap.skeleton import SIDES

LACKS = {
    "arms": "an elbow or a wrist on each side",
    "legs": "both hips, knees and ankles",
    "trunk": "a neck or both shoulders",
    "depth": "a third dimension",
    "scale": "a unit of length",
    "travel": "the body's path through the room",
}
"""Each thing that a recording may lack, and what it stands for."""

_PINNED = 0.01  # of the widest range of any joint; on a treadmill the pelvis has about 0.07


def evident_lacks(positions: NDArray[np.float64], joints: Sequence[str]) -> set[str]:
    """Those of `LACKS` that the positions themselves show. A missing scale is not one: it must be stated."""
    ranges = dict(zip(joints, np.fmax.reduce(positions) - np.fmin.reduce(positions), strict=True))
    seen = {joint for joint, spans in ranges.items() if not np.isnan(spans[0])}

    def both(*parts: str) -> bool:
        return all(any(f"{side}_{part}" in seen for part in parts) for side in SIDES)

    origins = [ranges["pelvis"]] if "pelvis" in seen else []
    if both("hip"):
        middle = positions[:, [joints.index(f"{side}_hip") for side in SIDES]].mean(axis=1)
        origins.append(np.fmax.reduce(middle) - np.fmin.reduce(middle))
    widest = max((ranges[joint].max() for joint in seen), default=0.0)
    points = positions.reshape(-1, 3)
    shown = {
        "arms": both("elbow", "wrist"),
        "legs": both("hip") and both("knee") and both("ankle"),
        "trunk": "neck" in seen or both("shoulder"),
        "depth": bool((np.fmax.reduce(points) > np.fmin.reduce(points)).all()),
        "travel": not any(origin.max() < _PINNED * widest for origin in origins),
    }
    return {name for name, is_shown in shown.items() if not is_shown}
