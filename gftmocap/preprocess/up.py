"""Which way is up. A sensor may be tilted and a floor may slope, but someone who stands is upright."""

from __future__ import annotations

import numpy as np

from gftmocap.motion import Array, Motion
from gftmocap.preprocess.filters import blur
from gftmocap.preprocess.standard_body import HIP_LINE, SHANKS, SHOULDER_LINE, SPINE, THIGHS, segment_vectors
from gftmocap.vectors import UP, Mask, across, cross, length, turned, unit

_LEGS = THIGHS + SHANKS
_ANKLES = ("left_ankle", "right_ankle")
_UPRIGHT = np.cos(np.radians(40))  # no sensor is tilted further
_STRAIGHT = 0.9  # hip to ankle over the leg's length: knees bent by under 50°
_HELD = np.radians(10)  # a second
_SHARPNESS = 200
_LEAN = np.radians(4)  # how far from plumb a standing or walking body usually is
_SURPRISE = 4.0  # the cost of a tilted sensor, and that of a sloping floor, in squared standard deviations


def plumb_lines(vectors: Array, seen: Mask, rate: float) -> Array:
    """For each frame in which the person stands, the line from ankles to hips; zero in the others.

    It is by far the longest where the legs are straight and together. A wide stance counts only while it is
    held, as a runner's legs pass through one at a slant. A single frame is taken as held.
    """
    bones = vectors[:, _LEGS]
    legs, total = bones[:, :2] + bones[:, 2:], length(bones).sum(axis=1) + 1e-30
    plumb = -legs.sum(axis=1) / total[:, None]
    together = length(plumb)
    standing = (length(legs).sum(axis=1) > _STRAIGHT * total) & (plumb[:, 1] > _UPRIGHT * together)
    if len(plumb) > 1:
        turning = length(np.gradient(blur(unit(plumb), rate / 20), axis=0)) * rate
        standing &= (together > _STRAIGHT) | (turning < _HELD)
    weights = np.exp(_SHARPNESS * (together - 1)) * (standing & seen[:, _LEGS].all(axis=1))
    return np.asarray(plumb * weights[:, None])


def find_up(motion: Motion, way: str) -> Array | None:
    """Up by one of the ways of `Recipe.up`, as a unit vector; None where the recording's y stays."""
    step = max(1, int(motion.rate // 30))
    vectors, seen = segment_vectors(motion.positions[::step], motion.joints)
    plumb = plumb_lines(vectors, seen, motion.rate / step)
    standing = plumb.any(axis=1)
    if standing.mean() < 0.05:
        trunk = unit(vectors[:, SPINE].sum(axis=0))
        return trunk if way == "body" and trunk[1] > _UPRIGHT else None
    if way != "checked":
        return unit(plumb.sum(axis=0), shortest=1e-150)
    legs = -vectors[standing][:, _LEGS].mean(axis=0).sum(axis=0) / 2
    body = unit(legs + vectors[standing, SPINE].mean(axis=0))
    feet = motion.positions[::step, motion.indices(_ANKLES)][seen[:, _LEGS].all(axis=1)].mean(axis=1)
    # A runner's legs are straight only as they push off, so the fewer frames stand, the less they say.
    lean = _LEAN / np.sqrt(standing.sum() / len(feet))
    return _sensor_tilt(unit(legs), body, lean, _floor(feet, body, float(length(legs))))


def _sensor_tilt(legs: Array, body: Array, lean: float, floor: Array) -> Array | None:
    """The up that best fits the standing body and the floor, if that explains them better than y does.

    A level sensor may see a sloping floor, and a tilted one is taken to see a level floor. A stoop leans the
    body but not the legs, so either line may speak for y.
    """
    leans = [(np.eye(3) - np.outer(line, line)) / lean**2 for line in (legs, body)]
    costs, directions = np.linalg.eigh(leans[1] + floor)
    as_recorded = min(cost[1, 1] for cost in leans) + min(floor[1, 1], _SURPRISE)
    return directions[:, 0] * np.sign(directions[1, 0]) if costs[0] + _SURPRISE < as_recorded else None


def _floor(feet: Array, body: Array, leg: float) -> Array:
    """The quadratic cost of an up that is not square to the feet's way: high if that is long and even."""
    feet = feet - feet.mean(axis=0)
    way = np.linalg.eigh(feet.T @ feet)[1][:, -1]
    travel = np.var(feet @ way)
    if abs(way @ body) > 1 - _UPRIGHT**2 or 12 * travel < leg**2:  # a jump, or steps on the spot
        return np.zeros((3, 3))
    bobbing = np.var(feet @ unit(across(body, way))) + 1e-6 * travel
    return np.asarray(np.outer(way, way) * travel / bobbing)


def levelled(points: Array, up: Array) -> Array:
    """Points (…, 3) turned by the least rotation that takes `up` to y."""
    return points @ turned(np.eye(3), unit(cross(up, UP)), np.arccos(np.clip(up[1], -1, 1)))


def without_shared_tilt(directions: Array, reference: Array) -> Array:
    """Segments' directions (frames, 12, 3) without the turn from a reference's that trunk and legs agree on.

    It is the sensor's tilt in someone who sits or lies, and so shows no vertical of their own.
    """
    from scipy.spatial.transform import Rotation

    trunk, legs = [SPINE, SHOULDER_LINE], [HIP_LINE, *_LEGS]
    votes = [
        Rotation.from_matrix(_best_rotation(directions[:, part], reference[:, part])).as_rotvec()
        for part in (trunk, legs)
    ]
    agreed = Rotation.from_rotvec(np.median([np.zeros(3), *votes], axis=0)).as_matrix()
    upright = directions.copy()
    upright[:, trunk + legs] = directions[:, trunk + legs] @ agreed.T
    return upright


def _best_rotation(these: Array, those: Array) -> Array:
    u, _, vt = np.linalg.svd(those.reshape(-1, 3).T @ these.reshape(-1, 3))
    return np.asarray((u * [1, 1, np.linalg.det(u @ vt)]) @ vt)
