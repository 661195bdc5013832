"""`joint_angles`: one definition of a recording's angles, the best that it supports."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gftmocap.kinematics.cardan import against_room, between_segments
from gftmocap.kinematics.definitions import ANGLES, DEFINITIONS, JOINTS, PLANES, Definition, check_source
from gftmocap.kinematics.room import STRAIGHT_DEG, facing, room_axes
from gftmocap.kinematics.segments import (
    Segments,
    from_centres,
    from_markers,
    from_poses,
    has_centres,
    has_pelvis,
    has_poses,
)
from gftmocap.kinematics.stored import stored_angles
from gftmocap.motion import Array, Motion, as_motion
from gftmocap.preprocess import repair
from gftmocap.skeleton import SIDES

if TYPE_CHECKING:
    import pandas as pd

_logger = logging.getLogger(__name__)


class Angles(NamedTuple):
    """Each angle that is shown, as "left_hip_flexion": degrees in each frame."""

    values: dict[str, Array]
    definition: Definition
    notes: tuple[str, ...]


def joint_angles(motion: Motion, source: str = "auto", *, cutoff_hz: float | None = None) -> pd.DataFrame:
    """The angles of pelvis, trunk, hips, knees, ankles and feet: DataFrame(time, left_pelvis_tilt_deg, …).

    Positive is: anterior tilt, this side up, this side forward, flexion, adduction, internal rotation,
    dorsiflexion, toes in. An angle that the recording cannot show is NaN. The recording is repaired first.
    The table's `attrs` hold the `definition`, its `description` in words, and `notes`.

    Args:
        motion: Any recording of a person.
        source: "file" for the laboratory's own angles, checked against the markers. "markers" to compute them
            from skin markers, else from segment poses, else from joint centres. "auto" for the first of the
            two that there is. "skin" is "markers" without the centres that a model has added to the file.
            "trunk" or "vertical" for joint centres alone, with the hip against that line.
        cutoff_hz: A low-pass for what they are computed from. The laboratory's own are never filtered.

    Examples:
        >>> angles = gm.joint_angles(gm.synthetic.walk())
        >>> angles.attrs["description"]
        'angles from joint centres, with the hip against the trunk'
        >>> bool(angles["left_pelvis_tilt_deg"].isna().all())
        True
    """
    import pandas as pd

    values, definition, notes = find_angles(repair(as_motion(motion)), source, cutoff_hz)
    for note in notes:
        _logger.warning("%s: %s", motion.name, note)
    keys = [f"{side}_{name}" for side in SIDES for name in ANGLES]
    table = pd.DataFrame({"time": motion.times} | {f"{key}_deg": values.get(key, np.nan) for key in keys})
    table.attrs = {"definition": definition.name, "description": definition.describe(), "notes": notes}
    return table


def find_angles(motion: Motion, source: str, cutoff_hz: float | None) -> Angles:
    """`joint_angles` of a motion that is repaired already, as arrays."""
    check_source(source)
    pelvis = has_pelvis(motion)
    supports = {
        "modelled": pelvis and has_centres(motion),
        "skin": pelvis,
        "poses": has_poses(motion),
        "trunk": motion.lacks.isdisjoint({"trunk", "legs"}),
        "vertical": True,
    }
    possible = tuple(name for name, supported in supports.items() if supported)
    asked = list(DEFINITIONS)[list(DEFINITIONS).index(source) if source in DEFINITIONS else 0 :]
    name = next(name for name in asked if name in possible)
    room = room_axes(motion, level=not (pelvis or supports["poses"]))  # those come from calibrated rooms
    if "depth" in motion.lacks and not _in_profile(motion, room):
        note = "The recording is flat and not seen from the side, so it shows no joint angle."
        return Angles({}, Definition(name, (), possible), (note,))
    segments = _segments(motion, name, room, cutoff_hz)
    of_room = against_room(segments, room)
    computed = of_room | between_segments(segments)
    own = Angles(computed, Definition(name, segments.details, possible), ())
    if source not in ("auto", "file"):
        return own

    # A laboratory measures pelvis, trunk and feet against a wall, which says little of a walk that turns from
    # it. They need no model, so the markers can give them.
    walls = facing(np.arange(4) * np.pi / 2)
    faced = room[:, 2] @ walls[:, 2].T
    along = faced.min(axis=0).max() > np.cos(np.radians(STRAIGHT_DEG / 2))
    ours = of_room if source == "auto" and pelvis else {}
    stored: dict[str, Array] = {}
    notes: list[str] = []
    if any(key.endswith("_angles") for key in motion.signals):
        fixed = [np.broadcast_to(wall, room.shape) for wall in walls[faced.max(axis=0) > 0.5]]
        checks = [computed, *(against_room(segments, wall) for wall in fixed)]
        stored, notes = stored_angles(motion, checks, PLANES if along or source == "file" else JOINTS)
    if not stored and source == "auto":
        return own._replace(notes=tuple(notes))
    if not stored:
        return Angles({}, Definition("file", (), possible), tuple(notes or ["The file stores no angles."]))
    parts = dict.fromkeys(key.split("_")[1] for key in ours if key not in stored)
    details = (f"{', '.join(parts)} from skin markers",) * bool(parts)
    return Angles(ours | stored, Definition("file", details, ("file", *possible)), tuple(notes))


def _segments(motion: Motion, name: str, room: Array, cutoff_hz: float | None) -> Segments:
    if name in ("modelled", "skin"):
        return from_markers(motion, cutoff_hz, modelled=name == "modelled")
    if name == "poses":
        return from_poses(motion, cutoff_hz)
    return from_centres(motion, cutoff_hz, room, on_trunk=name == "trunk")


def _in_profile(motion: Motion, room: Array) -> bool:
    """Whether a flat recording's missing axis runs from side to side."""
    points = motion.positions.reshape(-1, 3)
    missing = np.argmin(np.nan_to_num(np.fmax.reduce(points) - np.fmin.reduce(points)))
    return bool(np.mean(np.abs(room[:, 0, missing]) > np.abs(room[:, 2, missing])) > 0.5)
