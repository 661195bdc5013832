"""A body's size and origin."""

from __future__ import annotations

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion
from gftmocap.preprocess.standard_body import rig
from gftmocap.skeleton import SIDES, standard_subset
from gftmocap.vectors import dot, length


def midpoint(motion: Motion, part: str) -> Array | None:
    """The path of the point between the hips, shoulders or other twins; None unless the motion has both."""
    twins = [f"{side}_{part}" for side in SIDES]
    return (motion.joint(twins[0]) + motion.joint(twins[1])) / 2 if set(twins) <= set(motion.joints) else None


def _median_length(vectors: Array) -> float:
    lengths = length(vectors)
    lengths = lengths[~np.isnan(lengths)]
    return float(np.median(lengths)) if len(lengths) else np.nan


def leg_length(motion: Motion) -> float:
    """Thigh plus shank in metres: the median over frames, and the mean over the legs that are there.

    Args:
        motion: The recording.

    Examples:
        >>> round(gm.preprocess.leg_length(gm.synthetic.walk(height_m=1.75)), 2)
        0.86
    """
    legs = [tuple(f"{side}_{part}" for part in ("hip", "knee", "ankle")) for side in SIDES]
    paths = [[motion.joint(joint) for joint in leg] for leg in legs if set(leg) <= set(motion.joints)]
    lengths = [_median_length(hip - knee) + _median_length(knee - ankle) for hip, knee, ankle in paths]
    if not (usable := [value for value in lengths if value > 0]):
        raise MotionError(f"{motion.name}: no hip, knee and ankle of one leg are seen, so it has no size.")
    return float(np.mean(usable))


def body_size(motion: Motion) -> float:
    """The median distance from mid-hip to mid-shoulder in metres, or the leg length without shoulders.

    Sources place `neck` and `pelvis` differently, but agree on this. Select the same joints first when
    comparing a full body with a lower body.

    Args:
        motion: The recording.

    Examples:
        >>> round(gm.preprocess.body_size(gm.synthetic.walk(height_m=1.75)), 2)
        0.5
    """
    hips, shoulders = midpoint(motion, "hip"), midpoint(motion, "shoulder")
    if hips is not None and shoulders is not None and (size := _median_length(shoulders - hips)) > 0:
        return size
    return leg_length(motion)


def standard_size(motion: Motion) -> float:
    """The trunk, in metres, of the standard body that fits the median bone. It suits any standard joints.

    Where most points are the user's own, it is their RMS distance from their centroid, which in a person is
    about as long.
    """
    if 2 * len(standard_subset(motion.joints)) > len(motion.joints):
        to_bones, lengths, _ = rig(standard_subset(motion.joints))
        sizes = length(to_bones @ motion.select(standard_subset(motion.joints)).positions) / lengths
    else:
        offsets = motion.positions - motion.positions.mean(axis=1, keepdims=True)
        sizes = np.sqrt(np.mean(dot(offsets, offsets), axis=1, keepdims=True))
    sizes = sizes[~np.isnan(sizes.sum(axis=1))]
    if not (sizes.size and (size := float(np.median(sizes.mean(axis=0)))) > 0):
        raise MotionError(f"{motion.name}: its joints are missing or all in one place, so it has no size.")
    return size


def pelvis_path(motion: Motion) -> Array:
    """The body's origin, (frames, 3): the pelvis, else mid-hip, else the centroid of all points."""
    if "pelvis" in motion.joints:
        return motion.joint("pelvis")
    return motion.positions.mean(axis=1) if (hips := midpoint(motion, "hip")) is None else hips


def centre(motion: Motion) -> Motion:
    """Put the pelvis at the origin in every frame. A frame without a pelvis becomes a gap.

    Args:
        motion: The recording.

    Examples:
        >>> print(gm.preprocess.centre(gm.synthetic.walk()).joint("pelvis")[-1])
        [0. 0. 0.]
    """
    positions = motion.positions - pelvis_path(motion)[:, None]
    return motion.replace(positions=positions, step="made relative to the pelvis")


def normalise(motion: Motion) -> Motion:
    """Put the pelvis at the origin in every frame and divide by `body_size`.

    Args:
        motion: The recording.

    Examples:
        >>> round(gm.preprocess.body_size(gm.preprocess.normalise(gm.synthetic.walk())), 2)
        1.0
    """
    positions = (motion.positions - pelvis_path(motion)[:, None]) / body_size(motion)
    lacks = motion.stated_lacks | {"scale"}
    return motion.replace(
        positions=positions, lacks=lacks, step="made relative to the pelvis and to body size"
    )
