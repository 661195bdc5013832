"""The way that a body faces. Facing forwards, x points to the person's left, y up and z ahead."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion
from gftmocap.preprocess.resampling import bridged
from gftmocap.preprocess.size import pelvis_path, standard_size
from gftmocap.preprocess.standard_body import (
    ARMS,
    HIP_LINE,
    LENGTHS,
    SHOULDER_LINE,
    SPINE,
    THIGHS,
    segment_vectors,
    segments_among,
)
from gftmocap.skeleton import SIDES, mirror_pairs
from gftmocap.vectors import UP, cross, length, unit

_HIPS = ("left_hip", "right_hip")
_SHOULDERS = ("left_shoulder", "right_shoulder")
_TORSO = ("neck", *_SHOULDERS, "pelvis", *_HIPS)
_TURN_CUTOFF_HZ = 0.3  # follows turns, but not the twist of each step
_ON_THE_SPOT = 3  # standard sizes, about 1.5 m: the most ground that an exercise covers


def _leftwards(motion: Motion) -> Array:
    pairs = [pair for pair in (_HIPS, _SHOULDERS) if set(pair) <= set(motion.joints)]
    if not (pairs := pairs or list(mirror_pairs(motion.joints))):
        raise MotionError(f"{motion.name}: has no joint on both sides, so the way it faces is unknown.")
    left = _summed([motion.joint(left) - motion.joint(right) for left, right in pairs])
    if not (motion.flat and _in_profile(motion)):
        return left
    if np.isnan(ahead := pointing(motion)).all():  # without legs, the person faces the travel
        ahead[:] = np.diff(bridged(pelvis_path(motion))[[0, -1]], axis=0)
    return cross(UP, ahead)


def _summed(vectors: list[Array]) -> Array:
    """The sum of those that are seen in each frame."""
    return reduce(lambda a, b: np.where(np.isnan(a), b, np.where(np.isnan(b), a, a + b)), vectors)


def _in_profile(motion: Motion) -> bool:
    """Whether a flat recording is from the side, where hips and shoulders only twist to and fro."""
    vectors, seen = segment_vectors(motion.positions, motion.joints)
    lines, others = [HIP_LINE, SHOULDER_LINE], [SPINE, *THIGHS, *ARMS]
    seen[:, lines] |= ~seen[:, lines].any(axis=0) & segments_among(motion.joints)[lines]  # seen end-on
    width = length(vectors[:, lines].sum(axis=(0, 1))) * (seen[:, others] @ LENGTHS[others]).sum()
    return bool(3 * width < length(vectors[:, others]).sum() * (seen[:, lines] @ LENGTHS[lines]).sum())


def pointing(motion: Motion) -> Array:
    """The level way that knees and toes point, (frames, 3), whatever the sides are called; else NaN."""
    paths = dict(zip(motion.joints, motion.positions.swapaxes(0, 1), strict=True))
    signs = [
        reduce(np.add, (weight * paths[f"{side}_{part}"] for part, weight in weights.items()))
        for weights in ({"toe": 1, "ankle": -1}, {"knee": 2, "hip": -1, "ankle": -1})
        for side in SIDES
        if all(f"{side}_{part}" in paths for part in weights)
    ]
    return _summed(signs or [np.full((motion.n_frames, 3), np.nan)]) * [1, 0, 1]


def heading(motion: Motion) -> Array:
    """The way that hips and shoulders face in each frame: radians about y, from +z towards +x.

    In a flat recording from the side it is the way that the feet point.
    """
    left = _leftwards(motion)
    return np.arctan2(-left[:, 2], left[:, 0])


def mean_heading(motion: Motion) -> float:
    """The mean of `heading` over the recording, as a direction. Lying on one side, it is the head's."""
    left = np.nansum(_leftwards(motion), axis=0)
    if abs(left[1]) > 2 * length(left[::2]):
        vectors = segment_vectors(motion.positions, motion.joints)[0].sum(axis=0)
        left = cross(UP, vectors[SPINE] - vectors[THIGHS].sum(axis=0))
    return float(np.arctan2(-left[2], left[0]))


def own_heading(poses: Array, joints: Sequence[str], *, each: bool) -> Array | float:
    """The `mean_heading`, or `each` frame's `heading`, of any skeleton's poses (frames, joints, 3).

    One without two sides faces from its first joints towards its last.
    """
    if mirror_pairs(joints):
        return (heading if each else mean_heading)(Motion(poses, joints, 1))
    ahead = np.linspace(-1, 1, len(joints)) @ (poses if each else poses.mean(axis=0))
    return np.asarray(np.arctan2(ahead[..., 0], ahead[..., 2]))


def smooth_heading(motion: Motion) -> Array:
    """`heading` without the twist of each step, and through gaps; NaN if no frame shows it."""
    angles = heading(motion) if mirror_pairs(motion.joints) else np.full(motion.n_frames, np.nan)
    known = ~np.isnan(angles)
    angles[known] = np.unwrap(angles[known])
    # Mirrored ends keep a step's twist in the first and last frame from becoming the heading there.
    there_and_back = bridged(np.concatenate([angles, angles[::-1]]))
    gains = 1 / (1 + (np.fft.rfftfreq(len(there_and_back), 1 / motion.rate) / _TURN_CUTOFF_HZ) ** 4)
    return np.fft.irfft(np.fft.rfft(there_and_back) * gains)[: len(angles)]


def rotate(vectors: Array, angle: ArrayLike) -> Array:
    """Turn (frames, …, 3) about y by one angle in radians or by one a frame; +z turns towards +x."""
    turn = np.asarray(angle, dtype=np.float64)
    turn = turn.reshape(turn.shape + (1,) * (vectors.ndim - 1 - turn.ndim))
    cos, sin = np.cos(turn), np.sin(turn)
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.stack([cos * x + sin * z, y, cos * z - sin * x], axis=-1)


def face_forward(motion: Motion) -> Motion:
    """Turn the whole recording about the vertical, so that on average the person faces +z.

    Args:
        motion: The recording.

    Examples:
        >>> walk = gm.synthetic.walk()
        >>> backwards = walk.replace(positions=walk.positions * [-1, 1, -1])
        >>> np.allclose(gm.preprocess.face_forward(backwards).positions, walk.positions, atol=0.01)
        True
    """
    positions = rotate(motion.positions, -mean_heading(motion))
    return motion.replace(positions=positions, step="turned to face forwards")


def follow_turns(motion: Motion) -> Motion:
    """Keep a walker who faces forwards on average facing so throughout. A turn on the spot stays."""
    origin = pelvis_path(motion)[:, None]
    ground = length(np.ptp(origin[:, 0, ::2], axis=0)) / standard_size(motion)
    if not (share := np.clip(ground - _ON_THE_SPOT, 0, 1)) > 0:
        return motion
    turn = smooth_heading(motion)
    turn -= 2 * np.pi * np.round(turn.mean() / (2 * np.pi))
    positions = origin + rotate(motion.positions - origin, -share * turn)
    return motion.replace(positions=positions, step="turned to follow the walk")


def torso_basis(motion: Motion) -> Array:
    """Each frame's axes (leftwards, up the spine, forwards) as the rows of (frames, 3, 3).

    Forwards is the last principal axis of neck, pelvis, shoulders and hips. The other two would swap in a
    broad torso, so anatomy places them. Without shoulders, the axes are the line of the hips and the
    vertical. A frame with a torso joint missing is NaN.
    """
    left = motion.joint("left_hip") - motion.joint("right_hip")
    if not set(_SHOULDERS) <= set(motion.joints):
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
