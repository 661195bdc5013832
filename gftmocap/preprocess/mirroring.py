"""The other side: a motion, or any points on its joints, as seen in a mirror."""

from __future__ import annotations

from collections.abc import Sequence

from gftmocap.motion import Array, Motion
from gftmocap.skeleton import SIDES, mirror_indices


def mirrored(points: Array, joints: Sequence[str]) -> Array:
    """(…, joints, 3) with each joint in its twin's place and x negated. A joint without a twin stays."""
    return points[..., mirror_indices(joints), :] * [-1.0, 1.0, 1.0]


def mirror(motion: Motion) -> Motion:
    """The movement as seen in a mirror: sides swapped, events too, and x negated."""
    other = dict(zip(SIDES, SIDES[::-1], strict=True))
    joints = list(motion.joints)
    for column, joint in enumerate(joints):
        side, _, part = joint.partition("_")
        if side in other and f"{other[side]}_{part}" not in motion.joints:
            joints[column] = f"{other[side]}_{part}"
    return motion.replace(
        positions=mirrored(motion.positions, motion.joints),
        joints=joints,
        events=[(time, other[side], kind) for time, side, kind in motion.annotations],
        step="mirrored",
    )
