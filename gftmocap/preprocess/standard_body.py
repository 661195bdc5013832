"""The standard body: a round adult build whose trunk is 1 long, as bones and as twelve segments."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gftmocap.motion import Array, Motion
from gftmocap.skeleton import PARENTS, SIDES, STANDARD_JOINTS, bones, standard_subset
from gftmocap.vectors import Mask, dot, length


class Segment(NamedTuple):
    """A line from `start` to `end`, with its direction and its length when standing."""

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
        Segment(f"{side}_{name}", f"{side}_{limb}", f"{side}_{start}", f"{side}_{end}", _DOWN, size)
        for limb, parts in (
            ("arm", (("upper_arm", "shoulder", "elbow", 0.62), ("forearm", "elbow", "wrist", 0.52))),
            ("leg", (("thigh", "hip", "knee", 0.85), ("shank", "knee", "ankle", 0.85))),
        )
        for side in SIDES
        for name, start, end, size in parts
    ),
)
SPINE, HEAD, SHOULDER_LINE, HIP_LINE = range(4)
ARMS, THIGHS, SHANKS = [4, 5, 6, 7], [8, 10], [9, 11]
INDEX = {segment.name: index for index, segment in enumerate(SEGMENTS)}
REST = np.array([segment.rest for segment in SEGMENTS])
LENGTHS = np.array([segment.length for segment in SEGMENTS])

# Sources place pelvis and neck differently, so these pairs' midpoints stand for them where they can.
_MIDPOINTS = {"pelvis": ("left_hip", "right_hip"), "neck": ("left_shoulder", "right_shoulder")}


def _point(name: str, joints: tuple[str, ...], *, midpoints: bool = True) -> Array:
    """The weights on the joints that make a point; zeros if it is absent."""
    pair = _MIDPOINTS.get(name, (name,))
    parts: Collection[str] = pair if midpoints and set(pair) <= set(joints) else (name,)
    return np.array([(joint in parts) / len(parts) for joint in joints])


def _bone(child: str) -> Array:
    """The weights on the segments' directions that make the bone to a joint: a segment, or half a line."""
    shares = [
        ((s.end == child) - (s.start == child)) / 2 if s.rest == _LEFT else s.end == child for s in SEGMENTS
    ]
    return np.asarray(LENGTHS * shares)


def _chain(joint: str, ancestor: str = "pelvis") -> list[str]:
    """The standard joints from a joint up to an ancestor, without it."""
    above = [] if joint in (ancestor, "pelvis") else [joint, *_chain(PARENTS[joint], ancestor)]
    return [link for link in above if link in STANDARD_JOINTS]


FIGURE = np.array([sum(map(_bone, _chain(joint)), np.zeros(len(SEGMENTS))) for joint in STANDARD_JOINTS])
"""The matrix from the segments' directions to the standard joints, with the pelvis at the origin."""


@lru_cache(maxsize=64)
def segment_operator(joints: tuple[str, ...]) -> Array:
    """The matrix (segments, joints) that turns positions into segments; zeros where one is absent."""
    ends = [(_point(segment.start, joints), _point(segment.end, joints)) for segment in SEGMENTS]
    return np.array([(end - start) * (start.any() and end.any()) for start, end in ends])


def segments_among(joints: tuple[str, ...]) -> Mask:
    """Which segments these joints make."""
    return np.asarray(segment_operator(joints).any(axis=1))


def segment_vectors(positions: Array, joints: tuple[str, ...]) -> tuple[Array, Mask]:
    """Segments (…, 12, 3) of positions (…, joints, 3), and which of them are seen. The others are zero."""
    operator, missing = segment_operator(joints), np.isnan(positions)
    vectors = operator @ np.where(missing, 0.0, positions)
    seen = (missing[..., 0] @ np.abs(operator).T == 0) & (dot(vectors, vectors) > 0)
    return vectors * seen[..., None], seen


@lru_cache(maxsize=32)
def rig(joints: tuple[str, ...], midpoints: bool = True) -> tuple[Array, Array, Array]:
    """The matrix from standard joints to bones, the bones' standard lengths, and the matrix back."""
    points = {name: _point(name, joints, midpoints=midpoints) for name in (*joints, *_MIDPOINTS)}
    links = bones(name for name, weights in points.items() if weights.any())
    paths: dict[str, Array] = {}
    for (parent, child), bone in zip(links, np.eye(len(links)), strict=True):
        paths.setdefault(child, paths.setdefault(parent, 0 * bone) + bone)
    return (
        np.array([points[child] - points[parent] for parent, child in links]).reshape(-1, len(joints)),
        np.array([sum(abs(_bone(link).sum()) for link in _chain(child, parent)) for parent, child in links]),
        np.array([paths.get(joint, np.zeros(len(links))) for joint in joints]),
    )


def rescale_bones(motion: Motion, *, midpoints: bool = True) -> Motion:
    """The same directions of the standard joints' bones on one standard body, whose trunk is 1 long.

    The pelvis is the origin. Where a joint is missing, so is all that hangs from it. Other joints go.

    Args:
        motion: The recording.
        midpoints: Move pelvis and neck to mid-hip and mid-shoulder, since sensors place them differently.

    Examples:
        >>> short, tall = (gm.preprocess.rescale_bones(gm.synthetic.exercise(height_m=h)) for h in (1.5, 2))
        >>> np.allclose(short.positions, tall.positions)
        True
    """
    body = motion.select(standard_subset(motion.joints) or ("pelvis",))
    to_bones, lengths, to_joints = rig(body.joints, midpoints)
    missing = np.isnan(body.positions[..., :1])
    vectors = to_bones @ np.where(missing, 0.0, body.positions)
    positions = to_joints @ (vectors * (lengths / np.maximum(length(vectors), 1e-12))[..., None])
    if missing.any():
        positions[(np.abs(to_joints) @ np.abs(to_bones) @ missing)[..., 0] > 0] = np.nan
        positions[missing.all(axis=(1, 2))] = np.nan
    return body.replace(
        positions=positions, lacks=body.stated_lacks | {"scale"}, step="put on a standard body"
    )
