"""Segments' axes in the room, from markers, a file's poses or joint centres."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gftmocap.io.markers.landmarks import ENOUGH
from gftmocap.io.markers.skin import skin_points
from gftmocap.kinematics.definitions import JOINTS
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import lowpass_array
from gftmocap.skeleton import SIDES
from gftmocap.vectors import across, axes_of, cross, dot, length, quantile, turned, unit

Paths = Mapping[str, Array]

_THORAX = ("c7", "t10", "sternal_notch", "xiphoid")
_PLAY = np.radians(20)  # the most that a knee bends sideways; backwards, twice that


class Segments(NamedTuple):
    """Axes (frames, 3, 3) whose rows point left, up and ahead. Of a foot's, only ahead counts.

    Attributes:
        axes: For the pelvis, the trunk, and each side's thigh, shank and foot, where they are known.
        blank: The angles that these axes cannot show, as a part of them is only assumed.
        details: Those of a `Definition`.
    """

    axes: dict[str, Array]
    blank: frozenset[str] = frozenset()
    details: tuple[str, ...] = ()


def has_pelvis(motion: Motion) -> bool:
    """Whether its markers show the plane of the pelvis."""
    if motion.markers is None or "depth" in motion.lacks:
        return False
    seen = {name for name in motion.markers.landmarks if not np.isnan(motion.markers.landmark(name)).all()}
    return {"left_asis", "right_asis"} <= seen and ("sacrum" in seen or {"left_psis", "right_psis"} <= seen)


def has_centres(motion: Motion) -> bool:
    """Whether a model has put centres of the legs' joints among its markers."""
    names = motion.markers.landmarks if motion.markers else {}
    return any(all(f"{side}_{joint}_centre" in names for side in SIDES) for joint in JOINTS)


def has_poses(motion: Motion) -> bool:
    """Whether its file gave the orientation of the pelvis and thighs, on axes that fit the joints."""
    bones = {"pelvis": (0, "left_hip", "right_hip")} | {
        f"{s}_thigh": (1, f"{s}_hip", f"{s}_knee") for s in SIDES
    }
    for segment, (axis, *ends) in bones.items():
        if (pose := motion.signals.get(f"{segment}_pose")) is None or not set(ends) <= set(motion.joints):
            return False
        bone = unit(motion.joint(ends[0]) - motion.joint(ends[1]))
        if not quantile(dot(pose.at(motion.times)[..., axis], bone)) > np.sqrt(0.5):
            return False
    return True


def from_markers(motion: Motion, cutoff_hz: float | None, *, modelled: bool) -> Segments:
    """The frames of the conventional gait model, for a motion that `has_pelvis`."""
    assert motion.markers is not None
    skin = skin_points(motion.markers, modelled=modelled)
    paths = _smoothed(skin.paths, motion.rate, cutoff_hz)
    backs = [_middle(paths, "psis"), paths.get("sacrum")]
    counts = [0 if back is None else np.isfinite(back).sum() for back in backs]
    back = backs[int(counts[0] < ENOUGH * counts[1])]
    left = unit(paths["left_asis"] - paths["right_asis"])
    ahead = unit(across(paths["left_asis"] - np.asarray(back), left))
    axes = {"pelvis": np.stack([left, cross(ahead, left), ahead], axis=1), **_legs(paths, left)}

    details, blank = [], _off_centre_toes(motion)
    ways = {skin.axes.get(f"{side}_knee") for side in SIDES if f"{side}_thigh" in axes}
    if None in ways:
        blank.add("hip_rotation")
    way = "the bending" if None in ways else " and ".join(map(str, ways))
    details += [f"knee axes from {way}"] * bool(way)
    pitches = {side: p for side in SIDES if (p := motion.signals.get(f"{side}_standing_foot_pitch"))}
    for side, pitch in pitches.items():
        if (foot := axes.get(f"{side}_foot")) is not None:
            axes[f"{side}_foot"] = turned(foot, foot[:, :1], np.radians(pitch.values[0]))
    details.append("with a static trial" if pitches else "no static trial")
    if paths.keys() >= set(_THORAX):
        c7, t10, notch, xiphoid = (paths[name] for name in _THORAX)
        up = unit(c7 + notch - t10 - xiphoid)
        axes["trunk"] = axes_of(up, cross(up, notch + xiphoid - c7 - t10))
    elif trunk := _trunk(paths):
        axes |= trunk
        details.append("trunk from shoulders and hips")
    return Segments(axes, frozenset(blank), tuple(details))


def from_poses(motion: Motion, cutoff_hz: float | None) -> Segments:
    """The file's own orientations, for a motion that `has_poses`."""
    poses = {
        name.removesuffix("_pose"): signal.at(motion.times).swapaxes(1, 2)
        for name, signal in motion.signals.items()
        if signal.geometry == "pose"
    }
    if cutoff_hz:
        poses = {name: lowpass_array(pose, motion.rate, cutoff_hz=cutoff_hz) for name, pose in poses.items()}
    return Segments({name: axes_of(unit(pose[:, 1]), pose[:, 0]) for name, pose in poses.items()})


def from_centres(motion: Motion, cutoff_hz: float | None, room: Array, *, on_trunk: bool) -> Segments:
    """The pelvis is the line of the hips, and leans with the trunk or stays upright in the `room`'s axes."""
    joints = dict(zip(motion.joints, motion.positions.swapaxes(0, 1), strict=True))
    paths = _smoothed(joints, motion.rate, cutoff_hz)
    blank = {"pelvis_tilt", "hip_rotation"} | _off_centre_toes(motion)
    if "depth" in motion.lacks or not paths.keys() >= {"left_hip", "right_hip"}:
        left = room[:, 0]
        blank |= {"pelvis_obliquity", "pelvis_rotation", "hip_adduction", "foot_progression"}
        blank |= {"trunk_obliquity", "trunk_rotation"}
    else:
        left = unit(paths["left_hip"] - paths["right_hip"])
    axes = _trunk(paths, left if "depth" in motion.lacks else None)
    if "legs" not in motion.stated_lacks:  # else they are only posed
        axes |= _legs(paths, left)
    up = axes["trunk"][:, 1] if on_trunk else room[:, 1]
    axes["pelvis"] = axes_of(unit(across(up, left)), left)
    if _middle(paths, "shoulder") is None:
        blank.add("trunk_rotation")
    return Segments(axes, frozenset(blank))


def _off_centre_toes(motion: Motion) -> set[str]:
    """A single marker on the foot's edge gives its pitch, but not the way that it points."""
    names = motion.markers.landmarks if motion.markers else {}
    edges = [
        (f"{s}_toe_medial" in names) != (f"{s}_toe_lateral" in names)
        for s in SIDES
        if f"{s}_toe" not in names
    ]
    return {"foot_progression"} if any(edges) else set()


def _smoothed(paths: Paths, rate: float, cutoff_hz: float | None) -> dict[str, Array]:
    stacked = np.stack(list(paths.values()), axis=1)
    smooth = lowpass_array(stacked, rate, cutoff_hz=cutoff_hz) if cutoff_hz else stacked
    seen = np.isfinite(smooth[..., 0]).sum(axis=0) > 0
    return {name: smooth[:, i] for i, name in enumerate(paths) if seen[i]}


def _middle(paths: Paths, part: str) -> Array | None:
    left, right = (paths.get(f"{side}_{part}") for side in SIDES)
    return None if left is None or right is None else (left + right) / 2


def _trunk(paths: Paths, left: Array | None = None) -> dict[str, Array]:
    """From between the hips to between the shoulders, or else to the neck."""
    hips, top = _middle(paths, "hip"), _middle(paths, "shoulder")
    part = "hip" if top is None else "shoulder"
    if hips is None or (top := paths.get("neck") if top is None else top) is None:
        return {}
    left = paths[f"left_{part}"] - paths[f"right_{part}"] if left is None else left
    return {"trunk": axes_of(unit(top - hips), left)}


def _legs(paths: Paths, left: Array) -> dict[str, Array]:
    """A joint's axis runs through its lateral marker. Failing that it is the knee's `_hinge`."""
    axes = {}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        hip, knee, ankle, heel, toe = (
            paths.get(f"{side}_{part}") for part in ("hip", "knee", "ankle", "heel", "toe")
        )
        if hip is None or knee is None or ankle is None:
            continue
        thigh, shank = _direction(hip - knee), _direction(knee - ankle)
        hinge = _hinge(thigh, shank, left)
        for segment, up, part in ("thigh", thigh, "knee"), ("shank", shank, "ankle"):
            marker = paths.get(f"{side}_{part}_lateral")
            axis = hinge if marker is None else sign * (marker - paths[f"{side}_{part}"])
            swapped = quantile(dot(axis, hinge)) < 0  # the "lateral" marker is on the inside
            axes[f"{side}_{segment}"] = axes_of(up, -axis if swapped else axis)
        if heel is not None and toe is not None:
            ahead = _direction(toe - heel)
            # A gap in the shank must not hide the way that the foot points.
            axis = np.where(np.isnan(own := axes[f"{side}_shank"][:, 0]), left, own)
            axes[f"{side}_foot"] = axes_of(unit(cross(ahead, axis)), across(axis, ahead))
    return axes


def _hinge(thigh: Array, shank: Array, left: Array) -> Array:
    """The axis that a knee bends about. A nearly straight one shows none, so the pelvis's `left` takes over.

    A slight bend sideways or backwards is varus or hyperextension. A deep one is flexion of a turned leg.
    """
    bend = np.nan_to_num(cross(thigh, shank))
    forwards = dot(unit(bend), left)[:, None]
    angle = np.arctan2(length(bend), np.nan_to_num(dot(thigh, shank)))[:, None]
    deep = np.clip(angle / _PLAY - 1 + np.minimum(forwards, 0), 0, 1)
    return np.asarray((1 - deep) * (left / 2 + bend * forwards) + deep * unit(bend))


def _direction(vectors: Array) -> Array:
    return np.where(length(vectors)[:, None] > 0, unit(vectors), np.nan)
