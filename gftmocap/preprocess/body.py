"""The body's own size and axes. Facing forwards, x points to the person's left, y up and z ahead."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion
from gftmocap.skeleton import SIDES, mirror_pairs
from gftmocap.vectors import unit

_HIPS = ("left_hip", "right_hip")
_SHOULDERS = ("left_shoulder", "right_shoulder")
_TORSO = ("neck", *_SHOULDERS, "pelvis", *_HIPS)


def _has(motion: Motion, joints: tuple[str, ...]) -> bool:
    return all(joint in motion.joints for joint in joints)


def _midpoint(motion: Motion, pair: tuple[str, str]) -> Array:
    return (motion.joint(pair[0]) + motion.joint(pair[1])) / 2


def _median_length(vectors: Array) -> float:
    lengths = np.linalg.norm(vectors, axis=-1)
    lengths = lengths[~np.isnan(lengths)]
    return float(np.median(lengths)) if len(lengths) else np.nan


def leg_length(motion: Motion) -> float:
    """Thigh plus shank in metres: the median over frames, and the mean over the legs that are there."""
    legs = [tuple(f"{side}_{part}" for part in ("hip", "knee", "ankle")) for side in SIDES]
    paths = [[motion.joint(joint) for joint in leg] for leg in legs if _has(motion, leg)]
    lengths = [_median_length(hip - knee) + _median_length(knee - ankle) for hip, knee, ankle in paths]
    if not (usable := [length for length in lengths if length > 0]):
        raise MotionError(f"{motion.name}: no hip, knee and ankle of one leg are seen, so it has no size.")
    return float(np.mean(usable))


def body_size(motion: Motion) -> float:
    """The median distance from mid-hip to mid-shoulder in metres, or the leg length without shoulders.

    Sources place `neck` and `pelvis` differently, but agree on this. Select the same joints first when
    comparing a full body with a lower body.
    """
    if _has(motion, _HIPS + _SHOULDERS):
        size = _median_length(_midpoint(motion, _SHOULDERS) - _midpoint(motion, _HIPS))
        if size > 0:
            return size
    return leg_length(motion)


def pelvis_path(motion: Motion) -> Array:
    """The body's origin, (frames, 3): the pelvis, else mid-hip, else the centroid of all points."""
    if "pelvis" in motion.joints:
        return motion.joint("pelvis")
    return _midpoint(motion, _HIPS) if _has(motion, _HIPS) else motion.positions.mean(axis=1)


def centre(motion: Motion) -> Motion:
    """Put the pelvis at the origin in every frame. A frame without a pelvis becomes a gap."""
    positions = motion.positions - pelvis_path(motion)[:, None]
    return motion.replace(positions=positions, step="made relative to the pelvis")


def _leftwards(motion: Motion) -> Array:
    pairs = [pair for pair in (_HIPS, _SHOULDERS) if _has(motion, pair)] or list(mirror_pairs(motion.joints))
    if not pairs:
        raise MotionError(f"{motion.name}: has no joint on both sides, so the way it faces is unknown.")
    across = np.stack([motion.joint(left) - motion.joint(right) for left, right in pairs])
    return np.where(np.isnan(across).all(axis=0), np.nan, np.nansum(across, axis=0))


def heading(motion: Motion) -> Array:
    """The way that hips and shoulders face in each frame: radians about y, from +z towards +x."""
    left = _leftwards(motion)
    return np.arctan2(-left[:, 2], left[:, 0])


def mean_heading(motion: Motion) -> float:
    """The mean of `heading` over the recording, as a direction."""
    left = np.nansum(_leftwards(motion), axis=0)
    return float(np.arctan2(-left[2], left[0]))


def rotate(vectors: Array, angle: ArrayLike) -> Array:
    """Turn (frames, …, 3) about y by one angle in radians or by one a frame; +z turns towards +x."""
    turn = np.asarray(angle, dtype=np.float64)
    turn = turn.reshape(turn.shape + (1,) * (vectors.ndim - 1 - turn.ndim))
    cos, sin = np.cos(turn), np.sin(turn)
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.stack([cos * x + sin * z, y, cos * z - sin * x], axis=-1)


def face_forward(motion: Motion) -> Motion:
    """Turn the whole recording about the vertical, so that on average the person faces +z."""
    positions = rotate(motion.positions, -mean_heading(motion))
    return motion.replace(positions=positions, step="turned to face forwards")


def torso_basis(motion: Motion) -> Array:
    """Each frame's axes (leftwards, up the spine, forwards) as the rows of (frames, 3, 3).

    Forwards is the last principal axis of neck, pelvis, shoulders and hips. The other two would swap in a
    broad torso, so anatomy places them. Without shoulders, the axes are the line of the hips and the
    vertical. A frame with a torso joint missing is NaN.
    """
    left = motion.joint("left_hip") - motion.joint("right_hip")
    if not _has(motion, _SHOULDERS):
        forwards = unit(np.cross(left, [0.0, 1.0, 0.0]))
        return np.stack([unit(left), np.cross(forwards, unit(left)), forwards], axis=1)
    shoulders = motion.joint("left_shoulder"), motion.joint("right_shoulder")
    spine = shoulders[0] + shoulders[1] - motion.joint("left_hip") - motion.joint("right_hip")
    points = motion.positions[:, motion.indices(joint for joint in _TORSO if joint in motion.joints)]
    points = points - points.mean(axis=1, keepdims=True)
    scatter = points.transpose(0, 2, 1) @ points
    normal = np.linalg.eigh(np.nan_to_num(scatter))[1][..., 0] + 0 * scatter[:, 0]
    ahead = np.cross(left + shoulders[0] - shoulders[1], spine)
    forwards = np.where(np.einsum("fk,fk->f", normal, ahead)[:, None] < 0, -normal, normal)
    leftwards = unit(np.cross(spine, forwards))
    return np.stack([leftwards, np.cross(forwards, leftwards), forwards], axis=1)
