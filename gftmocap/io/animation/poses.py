"""The orientation of a skeleton's pelvis, trunk, thighs, shanks and feet."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from gftmocap.io.animation.kinematics import Link, ancestors, link_positions
from gftmocap.motion import Array
from gftmocap.skeleton import SIDES
from gftmocap.vectors import axes_of, dot, unit

_ALIGNED = np.cos(np.radians(30))


def rest_axes(
    links: Sequence[Link], joints: Mapping[str, int], channels: Array
) -> dict[str, tuple[int, Array]]:
    """For each segment, the link that turns it, and its leftward, upward and forward axes at rest as columns.

    The rest pose, in which no link is turned, is the zero of every angle. So unless it is that of someone
    who stands straight, there are none.
    """
    legs = [f"{side}_{part}" for side in SIDES for part in ("hip", "knee", "ankle")]
    if not joints.keys() >= set(legs):
        return {}
    unturned = channels[:, :1].copy()
    unturned[[column for link in links for _, column in link.turns]] = 0
    rest = dict(zip(joints, link_positions(links, unturned, list(joints.values()))[0][0], strict=True))
    bones = unit(-np.diff(np.reshape([rest[joint] for joint in legs], (2, 3, 3)), axis=1))
    up, left = unit(bones.sum(axis=(0, 1))), unit(rest["left_hip"] - rest["right_hip"])
    spine = unit(rest["neck"] - rest["pelvis"]) if "neck" in rest else up
    if not min(dot(bones, up).min(), dot(spine, up), 1 - abs(dot(left, up))) > _ALIGNED:
        return {}

    def mover(joint: str) -> int:
        """The link that turns the bone which ends at a joint."""
        return joints[joint] if any(links[joints[joint]].reach) else links[joints[joint]].parent

    segments = {}
    for segment, part in ("pelvis", "hip"), ("trunk", "shoulder"):
        lines = [set(ancestors(links, joints[j])) for side in SIDES if (j := f"{side}_{part}") in joints]
        if len(lines) == 2 and (shared := lines[0] & lines[1]):
            segments[segment] = max(shared), axes_of(up, left).T
    for side, (thigh, shank) in zip(SIDES, bones, strict=True):
        for segment, end, bone in ("thigh", "knee", thigh), ("shank", "ankle", shank), ("foot", "toe", shank):
            if f"{side}_{end}" in joints:
                segments[f"{side}_{segment}"] = mover(f"{side}_{end}"), axes_of(bone, left).T
    return segments
