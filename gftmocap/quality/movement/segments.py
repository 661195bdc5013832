"""The body as twelve directions, which say nothing of its size, proportions or place."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gftmocap.motion import Array
from gftmocap.skeleton import SIDES, STANDARD_JOINTS
from gftmocap.vectors import unit as unit

Mask: TypeAlias = NDArray[np.bool_]


class Segment(NamedTuple):
    """A line from `start` to `end`, with its direction and its length in body sizes when standing."""

    name: str
    limb: str
    start: str
    end: str
    rest: tuple[float, float, float]
    length: float


_UP, _DOWN, _LEFT = (0.0, 1.0, 0.0), (0.0, -1.0, 0.0), (1.0, 0.0, 0.0)

SEGMENTS = (
    Segment("spine", "trunk", "pelvis", "neck", _UP, 1.0),
    Segment("head", "trunk", "neck", "head", _UP, 0.4),
    Segment("shoulder_line", "trunk", "right_shoulder", "left_shoulder", _LEFT, 0.72),
    Segment("hip_line", "trunk", "right_hip", "left_hip", _LEFT, 0.36),
    *(
        Segment(f"{side}_{name}", f"{side}_{limb}", f"{side}_{start}", f"{side}_{end}", _DOWN, length)
        for limb, parts in (
            ("arm", (("upper_arm", "shoulder", "elbow", 0.62), ("forearm", "elbow", "wrist", 0.52))),
            ("leg", (("thigh", "hip", "knee", 0.85), ("shank", "knee", "ankle", 0.85))),
        )
        for side in SIDES
        for name, start, end, length in parts
    ),
)
SPINE, HEAD, SHOULDER_LINE, HIP_LINE = range(4)
ARMS, THIGHS, SHANKS = [4, 5, 6, 7], [8, 10], [9, 11]
INDEX = {segment.name: index for index, segment in enumerate(SEGMENTS)}
REST = np.array([segment.rest for segment in SEGMENTS])
LENGTHS = np.array([segment.length for segment in SEGMENTS])
TWINS = [0, 1, 2, 3, 6, 7, 4, 5, 10, 11, 8, 9]

_CARRIED = np.array([HEAD, *ARMS])
_NEXT, _LAST = np.array([[1, 2, 0], [2, 0, 1]])
_MIRROR = np.where(REST[:, :1] == 0, [-1.0, 1.0, 1.0], [1.0, -1.0, -1.0])
_MIDPOINTS = {"pelvis": ("left_hip", "right_hip"), "neck": ("left_shoulder", "right_shoulder")}


@lru_cache(maxsize=64)
def segment_operator(joints: tuple[str, ...]) -> Array:
    """The matrix (segments, joints) that turns positions into segments; a row of zeros where one is absent.

    Sources place pelvis and neck differently, so mid-hip and mid-shoulder stand for them where they can.
    """

    def point(name: str) -> Array:
        pair = _MIDPOINTS.get(name, (name,))
        parts: Collection[str] = pair if set(pair) <= set(joints) else (name,)
        return np.array([(joint in parts) / len(parts) for joint in joints])

    ends = [(point(segment.start), point(segment.end)) for segment in SEGMENTS]
    return np.array([(end - start) * (start.any() and end.any()) for start, end in ends])


def segments_among(joints: tuple[str, ...]) -> Mask:
    """Which segments these joints make."""
    return np.asarray(segment_operator(joints).any(axis=1))


def dot(a: Array, b: Array) -> Array:
    """Dot products along the last axis."""
    return np.asarray(np.vecdot(a, b))


def cross(a: Array, b: Array) -> Array:
    """Cross products along the last axis, without `np.cross`'s cost on a single frame."""
    return np.asarray(a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1))


def degrees_between(a: Array, b: Array) -> Array:
    """The angle between unit vectors, exact also near 0."""
    chord = a - b
    return np.asarray(np.degrees(2 * np.arcsin(np.minimum(np.sqrt(dot(chord, chord)) / 2, 1))))


def turned(vectors: Array, axis: Array, angle: Array | float) -> Array:
    """Rodrigues' rotation about a unit axis."""
    cos, sin = np.cos(angle), np.sin(angle)
    result: Array = (
        vectors * cos + cross(axis, vectors) * sin + axis * dot(axis, vectors)[..., None] * (1 - cos)
    )
    return result


def axes_of(up: Array, leftwards: Array) -> Array:
    """Rows left, up and ahead, (…, 3, 3), for a unit vector `up` and a rough direction to the left."""
    ahead = unit(cross(leftwards, up))
    return np.concatenate([cross(up, ahead), up, ahead], axis=-1).reshape(*ahead.shape, 3)


def relative_to_trunk(directions: Array) -> Array:
    """Head and arms as the trunk sees them, so that a lean is the trunk's fault and not theirs too."""
    axes = axes_of(directions[..., SPINE, :], directions[..., SHOULDER_LINE, :])
    local = directions.copy()
    local[..., _CARRIED, :] = directions[..., _CARRIED, :] @ axes.swapaxes(-1, -2)
    return local


def relative_to_room(local: Array) -> Array:
    """The inverse of `relative_to_trunk`."""
    directions = local.copy()
    axes = axes_of(local[..., SPINE, :], local[..., SHOULDER_LINE, :])
    directions[..., _CARRIED, :] = local[..., _CARRIED, :] @ axes
    return directions


def mirrored(directions: Array) -> Array:
    """The same poses on the other side."""
    return directions[..., TWINS, :] * _MIRROR


def moves(directions: Array) -> Array:
    """Directions (…, frames, segments, 3) about their mean, long segments counting more."""
    return np.asarray((directions - directions.mean(axis=-3, keepdims=True)) * np.sqrt(LENGTHS)[:, None])


def amount(directions: Array) -> float:
    """The root mean square of the `moves` of a path."""
    return float(np.sqrt((moves(directions) ** 2).sum() / len(directions)))


def stick_figure(local: Array) -> Array:
    """The standard joints (…, 15, 3) of a body of standard proportions and size 1, pelvis at the origin."""
    vectors = relative_to_room(local) * LENGTHS[:, None]
    at = {"pelvis": np.zeros_like(vectors[..., 0, :])}
    for index, segment in enumerate(SEGMENTS):
        if index in (SHOULDER_LINE, HIP_LINE):
            middle = at["neck" if index == SHOULDER_LINE else "pelvis"]
            at[segment.start] = middle - vectors[..., index, :] / 2
        at[segment.end] = at[segment.start] + vectors[..., index, :]
    return np.stack([at[joint] for joint in STANDARD_JOINTS], axis=-2)
