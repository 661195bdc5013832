"""The axes that pelvis, trunk and foot are measured against: up, and the line of progression."""

from __future__ import annotations

import numpy as np

from gftmocap.motion import Array, Motion
from gftmocap.preprocess import pelvis_path, rotate
from gftmocap.preprocess.facing import pointing, smooth_heading
from gftmocap.preprocess.resampling import bridged
from gftmocap.preprocess.size import standard_size
from gftmocap.preprocess.up import find_up, levelled
from gftmocap.skeleton import SIDES
from gftmocap.vectors import UP, axes_of, cross, length

STRAIGHT_DEG = 20.0
"""The most that the heading of a straight walk changes."""


def room_axes(motion: Motion, *, level: bool = False) -> Array:
    """Rows left, up and ahead for each frame, (frames, 3, 3); NaN if nothing shows which way is ahead.

    Ahead is the line of the travel, or of a treadmill's belt, and one line serves a whole straight walk.
    Through a turn it follows the body. For someone who stays in place it is the way that they face. With
    `level`, up is checked against the body and the floor, as the sensor may be tilted.
    """
    up = find_up(motion, "checked") if level else None
    turn = np.eye(3) if up is None else levelled(np.eye(3), up)
    body = motion if up is None else motion.replace(positions=motion.positions @ turn, lacks=motion.lacks)
    heading = smooth_heading(body)
    if np.isnan(heading).all() and (way := np.nansum(pointing(body), axis=0)).any():  # one leg alone
        heading[:] = np.arctan2(way[0], way[2])
    if not np.ptp(heading) > np.radians(STRAIGHT_DEG):
        heading = np.full_like(heading, heading.mean())
    if np.isfinite(heading).all() and "depth" not in motion.lacks:
        heading += _drift(body, heading)
    return facing(heading) @ turn.T


def facing(heading: Array) -> Array:
    """Upright axes for headings in radians about y, from +z towards +x."""
    ahead = np.stack([np.sin(heading), np.zeros_like(heading), np.cos(heading)], axis=-1)
    up = np.broadcast_to(UP, ahead.shape)
    return axes_of(up, cross(up, ahead))


def _drift(motion: Motion, heading: Array) -> float:
    """The angle from the way that the body faces to the line along which it walks."""
    if not {"left_hip", "right_hip"} <= set(motion.joints):
        return 0.0

    def steps(path: Array) -> Array:
        return np.nan_to_num(rotate(np.diff(path, axis=0), -heading[1:])) * (1, 0, 1)

    seen = np.flatnonzero(np.isfinite((path := pelvis_path(motion))[:, 0]))
    if len(seen) < 3:
        return 0.0
    # These weights make the sum the slope of a fitted line, which the sway of the last step hardly moves.
    share = np.clip((np.arange(1, len(path)) - 0.5 - seen[0]) / (seen[-1] - seen[0]), 0, 1)
    travel = 6 * (share * (1 - share)) @ steps(bridged(path))
    enough = 2 * standard_size(motion)
    if not length(travel) > enough:  # on a belt, each standing foot goes back along it
        feet = [steps(motion.joint(name)) for s in SIDES if (name := f"{s}_ankle") in motion.joints]
        travel = sum((foot[foot[:, 2] < 0].sum(axis=0) for foot in feet), np.zeros(3))
    ahead = length(travel) > enough and abs(travel[2]) > abs(travel[0])
    return float(np.arctan(travel[0] / travel[2])) if ahead else 0.0
