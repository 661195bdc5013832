"""What a recording cannot show. `Motion.lacks` holds these words, and a measure's needs are made of them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gftmocap.skeleton import SIDES, bones

LACKS = {
    "arms": "an elbow or a wrist on each side",
    "legs": "both hips, knees and ankles",
    "trunk": "a neck or both shoulders",
    "depth": "a third dimension",
    "scale": "a unit of length",
    "travel": "the body's path through the room",
    "pelvis": "markers or poses that show the pelvis's tilt",
    "feet": "heels and toes, or the feet's poses",
    "kinetics": "a laboratory's joint moments and powers",
    "plates": "a clean contact on a force plate",
    "turns": "a turn",
}
"""Each thing that a recording may lack, and what it stands for. A gait analysis finds the last five."""

_PINNED = 0.01  # of the widest range of any joint; on a treadmill the pelvis has about 0.07


def evident_lacks(positions: NDArray[np.float64], joints: Sequence[str]) -> set[str]:
    """Those of `LACKS` that the positions themselves show. A missing scale is not one: it must be stated."""
    spans = np.fmax.reduce(positions) - np.fmin.reduce(positions)
    seen = [joint for joint, lost in zip(joints, np.isnan(spans[:, 0]).tolist(), strict=True) if not lost]
    origins = [spans[joints.index(joint)] for joint in ("pelvis", "neck") if joint in seen]
    if set(hips := [f"{side}_hip" for side in SIDES]) <= set(seen):
        middle = sum(positions[:, joints.index(hip)] for hip in hips) / 2
        origins.append(np.fmax.reduce(middle) - np.fmin.reduce(middle))
    widest = np.fmax.reduce(spans, axis=None, initial=0.0)
    lacks = {
        "depth": is_projected(positions, joints),
        "travel": any(origin[::2].max() < _PINNED * widest for origin in origins),
    }
    return lacking_parts(seen) | {name for name, is_lacking in lacks.items() if is_lacking}


def lacking_parts(joints: Sequence[str]) -> set[str]:
    """Which of arms, legs and trunk these joints do not make."""

    def both(*parts: str) -> bool:
        return all(any(f"{side}_{part}" in joints for part in parts) for side in SIDES)

    shown = {
        "arms": both("elbow", "wrist"),
        "legs": both("hip") and both("knee") and both("ankle"),
        "trunk": "neck" in joints or both("shoulder"),
    }
    return {name for name, is_shown in shown.items() if not is_shown}


def is_projected(positions: NDArray[np.float64], joints: Sequence[str]) -> bool:
    """Whether one coordinate never changes, unless steady bones show that the movement is planar."""
    if np.isnan(positions[0, 0, 0]) and np.isnan(positions).all():
        return False
    for points in positions[0], positions.reshape(-1, 3):  # the first frame nearly always settles it
        if (np.fmax.reduce(points) > np.fmin.reduce(points)).all():
            return False
    ends = np.array([[joints.index(joint) for joint in bone] for bone in bones(joints)], dtype=int).reshape(
        -1, 2
    )
    lengths = np.linalg.norm(positions[:, ends[:, 0]] - positions[:, ends[:, 1]], axis=2)
    return not (len(ends) and (np.fmin.reduce(lengths) > (1 - 1e-9) * np.fmax.reduce(lengths)).all())
