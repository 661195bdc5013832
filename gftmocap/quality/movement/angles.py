"""Differences between two poses as angles that a therapist would name."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from gftmocap.features.directions import trunk_angles
from gftmocap.motion import Array
from gftmocap.preprocess.standard_body import HEAD, HIP_LINE, INDEX, SHOULDER_LINE, SPINE
from gftmocap.skeleton import SIDES
from gftmocap.vectors import UP, cross, degrees_between, dot, turned, unit

_WAYS = ("further out", "further in", "higher", "lower", "further forwards", "further back")
# A shank that points out is mostly a knee that caves in, and "further out" alone reads as the opposite.
_SHANK_WAYS = ("further out (knee in, ankle out)", "further in (knee out, ankle in)", *_WAYS[2:])
_NEARLY_STRAIGHT_DEG = 20


class Angle(NamedTuple):
    """One named difference. It needs `segments`, and is worded by one of `ways`."""

    name: str
    part: str
    segments: tuple[int, ...]
    ways: tuple[str, ...]


_SAGITTAL = ("further forwards", "further back")
_LATERAL = ("further to the left", "further to the right")
_TURNS = ("turned further left", "turned further right")
_CHAINS = [
    (side, upper, joint, lower)
    for upper, joint, lower in (("upper_arm", "elbow", "forearm"), ("thigh", "knee", "shank"))
    for side in SIDES
]

ANGLES = (
    Angle("trunk_lean", "trunk leaning", (SPINE,), _SAGITTAL),
    Angle("trunk_side_lean", "trunk leaning", (SPINE,), _LATERAL),
    Angle("shoulder_turn", "shoulders", (SHOULDER_LINE,), _TURNS),
    Angle("hip_turn", "hips", (HIP_LINE,), _TURNS),
    Angle("hip_tilt", "hips", (HIP_LINE,), ("higher on the left", "higher on the right")),
    Angle("head_lean", "head", (HEAD,), _SAGITTAL),
    Angle("head_side_lean", "head", (HEAD,), _LATERAL),
    *(
        Angle(f"{side}_{part}_{kind}", f"{side} {part}".replace("_", " "), segments, ways)
        for side, upper, joint, lower in _CHAINS
        for first, second in [(INDEX[f"{side}_{upper}"], INDEX[f"{side}_{lower}"])]
        for part, kind, segments, ways in (
            (upper, "elevation", (first,), ("more raised", "less raised", *_WAYS[:2])),
            (upper, "direction", (first,), _WAYS),
            (
                joint,
                "flexion",
                (first, second),
                ("more bent", "less bent", "more bent inwards", "more bent outwards"),
            ),
            (lower, "direction", (first, second), _SHANK_WAYS if lower == "shank" else _WAYS),
        )
    ),
)
"""In the order of `differences`."""


def differences(attempt: Array, reference: Array) -> tuple[Array, Array]:
    """Degrees (…, angles) by which poses (…, segments, 3) differ, and the index of the wording of each."""
    reference = np.broadcast_to(reference, attempt.shape)
    trunk = (trunk_angles(attempt) - trunk_angles(reference) + 180) % 360 - 180
    columns = [(angle, angle < 0) for angle in np.moveaxis(trunk, -1, 0)]
    for side, upper, _, lower in _CHAINS:
        (a, a_end), (r, r_end) = (
            (pose[..., INDEX[f"{side}_{upper}"], :], pose[..., INDEX[f"{side}_{lower}"], :])
            for pose in (attempt, reference)
        )
        outwards = np.array([1.0 if side == "left" else -1.0, 1.0, 1.0])
        columns += _along_and_across(a, r, -UP, outwards, leg=upper == "thigh")
        # The lower segment as it would lie if the upper one were where the reference has it.
        carried = turned(a_end, unit(cross(a, r)), np.radians(degrees_between(a, r))[..., None])
        columns += _along_and_across(carried, r_end, r, outwards, leg=upper == "thigh")
    degrees, ways = (np.stack(values, axis=-1) for values in zip(*columns, strict=True))
    return degrees, ways.astype(int)


def _along_and_across(
    a: Array, r: Array, pole: Array, outwards: Array, *, leg: bool
) -> list[tuple[Array, Any]]:
    """Split a deviation into the change of angle from `pole`, and the swing around it that is left.

    Any deviation from a straight leg adds to that angle, so one that goes sideways is worded as such.
    """
    usual, moved = degrees_between(r, pole), (a - r) * outwards
    along = degrees_between(a, pole) - usual
    sideways = leg & (usual < _NEARLY_STRAIGHT_DEG) & (along > 0) & (np.abs(moved).argmax(axis=-1) == 0)
    level = turned(a, unit(cross(a, pole)), np.radians(along)[..., None])
    shift = (level - r) * outwards
    axis = np.abs(shift).argmax(axis=-1)
    negative = dot(shift, np.eye(3)[axis]) < 0
    across = np.sqrt(np.maximum(degrees_between(a, r) ** 2 - along**2, 0))
    sign = np.where(dot(shift * outwards, cross(pole, r)) < 0, -1, 1)
    return [
        (along, np.where(sideways, 2 + (moved[..., 0] < 0), along < 0)),
        (across * sign, 2 * axis + negative),
    ]
