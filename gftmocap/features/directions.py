"""The body as twelve directions, which say nothing of its size, proportions or place."""

from __future__ import annotations

import numpy as np

from gftmocap.motion import Array
from gftmocap.preprocess import mirroring
from gftmocap.preprocess.standard_body import (
    ARMS,
    FIGURE,
    HEAD,
    HIP_LINE,
    INDEX,
    LENGTHS,
    REST,
    SHOULDER_LINE,
    SPINE,
)
from gftmocap.skeleton import SIDES, mirror_indices
from gftmocap.vectors import UP, axes_of, degrees_between, unit

_NAMES = tuple(INDEX)
TWINS = mirror_indices(_NAMES)
_CARRIED = np.array([HEAD, *ARMS])
_LEFT = REST[HIP_LINE]
_STILL_LEFTWARDS = np.where(
    REST[:, :1] == 0, 1.0, -1.0
)  # a mirror would point the trunk's lines to the right


def relative_to_trunk(directions: Array) -> Array:
    """Head and arms as the trunk sees them, so that a lean is the trunk's fault and not theirs too."""
    axes = axes_of(directions[..., SPINE, :], directions[..., SHOULDER_LINE, :])
    local = directions.copy()
    local[..., _CARRIED, :] = directions[..., _CARRIED, :] @ axes.swapaxes(-1, -2)
    return local


def _in_room(local: Array) -> Array:
    directions = local.copy()
    axes = axes_of(local[..., SPINE, :], local[..., SHOULDER_LINE, :])
    directions[..., _CARRIED, :] = local[..., _CARRIED, :] @ axes
    return directions


def on_steady_trunk(local: Array) -> Array:
    """A path (frames, segments, 3) with head and arms as the trunk's mean pose sees them."""
    directions, mean = _in_room(local), unit(local.mean(axis=0))
    directions[:, _CARRIED] = directions[:, _CARRIED] @ axes_of(mean[SPINE], mean[SHOULDER_LINE]).T
    return directions


def stick_figure(local: Array) -> Array:
    """The standard joints (…, 15, 3) of the standard body with these directions, pelvis at the origin."""
    return np.asarray(FIGURE @ _in_room(local))


def mirrored(directions: Array) -> Array:
    """The same poses on the other side."""
    return np.asarray(mirroring.mirrored(directions, _NAMES) * _STILL_LEFTWARDS)


def moves(directions: Array) -> Array:
    """Directions (…, frames, segments, 3) about their mean, long segments counting more."""
    return np.asarray((directions - directions.mean(axis=-3, keepdims=True)) * np.sqrt(LENGTHS)[:, None])


def amount(directions: Array) -> float:
    """The root mean square of the `moves` of a path."""
    return float(np.sqrt((moves(directions) ** 2).sum() / len(directions)))


def emphasis(movement: Array) -> Array:
    """Weights, adding up to 1, for the segments that make an exercise: the long ones that move."""
    weights = (movement + 1e-4) * LENGTHS
    return np.asarray(weights / float(weights.sum()))


def trunk_angles(pose: Array) -> Array:
    """Degrees (…, 7): the spine's leans, the shoulders' turn, the hips' turn and tilt, the head's leans."""

    def leans(up: Array) -> list[Array]:
        return [np.arctan2(up[..., 2], up[..., 1]), np.arcsin(np.clip(up[..., 0], -1, 1))]

    spine, hips = pose[..., SPINE, :], pose[..., HIP_LINE, :]
    shoulders = np.einsum("...ij,...j->...i", axes_of(spine, _LEFT), pose[..., SHOULDER_LINE, :])
    turns = [np.arctan2(-line[..., 2], line[..., 0]) for line in (shoulders, hips)]
    tilt = np.arcsin(np.clip(hips[..., 1], -1, 1))
    return np.degrees(np.stack([*leans(spine), *turns, tilt, *leans(pose[..., HEAD, :])], axis=-1))


JOINT_ANGLES = {
    "trunk_lean": [SPINE],
    "trunk_side_lean": [SPINE],
    "shoulder_turn": [SHOULDER_LINE],
    "hip_turn": [HIP_LINE],
    "hip_tilt": [HIP_LINE],
    "head_lean": [HEAD],
    "head_side_lean": [HEAD],
    **{
        f"{side}_{name}": [INDEX[f"{side}_{part}"] for part in parts]
        for upper, joint, lower in (("upper_arm", "elbow", "forearm"), ("thigh", "knee", "shank"))
        for side in SIDES
        for name, parts in ((f"{upper}_elevation", [upper]), (f"{joint}_flexion", [upper, lower]))
    },
}
"""The names of the `joint_angles`, each with the segments that it needs."""


def joint_angles(pose: Array) -> Array:
    """Degrees (…, 15): the `trunk_angles`, each limb's elevation from hanging, and its flexion."""
    upper, lower = pose[..., 4::2, :], pose[..., 5::2, :]
    of_limbs = np.stack([degrees_between(upper, -UP), degrees_between(upper, lower)], axis=-1)
    return np.concatenate([trunk_angles(pose), of_limbs.reshape(*pose.shape[:-2], -1)], axis=-1)
