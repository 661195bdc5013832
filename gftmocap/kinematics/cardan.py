"""Angles between segments: sagittal first, then frontal, then transverse."""

from __future__ import annotations

import numpy as np

from gftmocap.kinematics.definitions import PLANES
from gftmocap.kinematics.segments import Segments
from gftmocap.motion import Array
from gftmocap.skeleton import SIDES
from gftmocap.vectors import dot


def against_room(segments: Segments, room: Array) -> dict[str, Array]:
    """The angles of pelvis, trunk and feet, as "left_pelvis_tilt" and so on."""
    angles: dict[str, Array] = {}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        for part in "pelvis", "trunk":
            if part in segments.axes:
                turns = _cardan(room, segments.axes[part]) * (1, sign, -sign)
                angles |= {f"{side}_{name}": turns[:, i] for i, name in enumerate(PLANES[part])}
        if (foot := segments.axes.get(f"{side}_foot")) is not None:
            # Unlike its shadow on the floor, this stays steady when the foot points down.
            sideways = np.clip(dot(foot[:, 2], room[:, 0]), -1, 1)
            angles[f"{side}_foot_progression"] = -sign * np.degrees(np.arcsin(sideways))
    return _shown(angles, segments)


def between_segments(segments: Segments) -> dict[str, Array]:
    """The angles of hips, knees and ankles."""
    angles: dict[str, Array] = {}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        thigh, shank, foot = (segments.axes.get(f"{side}_{part}") for part in ("thigh", "shank", "foot"))
        if thigh is not None:
            turns = _cardan(segments.axes["pelvis"], thigh) * (-1, -sign, -sign)
            angles |= {f"{side}_{name}": turns[:, i] for i, name in enumerate(PLANES["hip"])}
        if thigh is not None and shank is not None:
            angles[f"{side}_knee_flexion"] = _cardan(thigh, shank)[:, 0]
        if shank is not None and foot is not None:
            rise, reach = dot(foot[:, 2], shank[:, 1]), dot(foot[:, 2], shank[:, 2])
            angles[f"{side}_ankle_dorsiflexion"] = np.degrees(np.arctan2(rise, reach))
    return _shown(angles, segments)


def _shown(angles: dict[str, Array], segments: Segments) -> dict[str, Array]:
    return {key: values for key, values in angles.items() if key.partition("_")[2] not in segments.blank}


def _cardan(parent: Array, child: Array) -> Array:
    """(frames, 3): the turns in degrees about the leftward, forward and upward axis, in that order."""
    m = parent @ child.swapaxes(1, 2)
    turns = [
        np.arctan2(m[:, 2, 1], m[:, 1, 1]),
        np.arcsin(np.clip(-m[:, 0, 1], -1, 1)),
        np.arctan2(m[:, 0, 2], m[:, 0, 0]),
    ]
    return np.asarray(np.degrees(np.column_stack(turns)))
