"""Clips: movements of any length, rate, build and heading as arrays of one shape.

A clip is (SAMPLES, 2, joints + 1, 3). Along its second axis lie positions on the standard body, in trunk
lengths, and their velocities per second. The extra last point is the body as a whole: its velocity is the
pelvis's travel, and its position is on the time axis, for which see `clip_times`.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gftmocap.features.bodies import CLIP_RECIPE
from gftmocap.features.hands import holding_hands, without_hands
from gftmocap.motion import Array, Motion
from gftmocap.parallel import parallel_map
from gftmocap.preprocess import Body, Recipe, pelvis_path, prepare, rescale_bones, rotate, sample_at
from gftmocap.preprocess.facing import own_heading
from gftmocap.preprocess.mirroring import mirrored
from gftmocap.preprocess.pace import paced_frames
from gftmocap.preprocess.size import midpoint
from gftmocap.skeleton import is_standard
from gftmocap.vectors import length

SAMPLES = 32

_PACE_SHARE = 0.3


def sample_clip(motion: Motion | Body, joints: Sequence[str], recipe: Recipe = CLIP_RECIPE) -> Array:
    """The clip of a motion's `joints`, or of a body that is prepared."""
    body = prepare(motion, recipe, joints)
    clip = cut_clip(frames_of(body), joints, body.rough.rate)
    clip_times(clip)[:] += body.start_s
    return clip


def sample_clips(
    motions: Sequence[Motion | Body], joints: Sequence[str], recipe: Recipe = CLIP_RECIPE
) -> Array:
    """The motions' clips, stacked."""
    return np.array(parallel_map(sample_clip, motions, joints, recipe, description="Describing"))


def frames_of(body: Body) -> Array:
    """Every frame of a body laid out as a clip's sample, but not yet turned to face forwards."""
    motion = body.motion
    origin = pelvis_path(motion) if (hips := midpoint(motion, "hip")) is None else hips
    # A bone in a flat recording is as short as it looks, and nobody knows the build of a user's own skeleton.
    if motion.flat or not is_standard(joints := without_hands(motion.joints)):
        poses = motion.positions - origin[:, None]
    else:
        poses = rescale_bones(motion).positions
        poses = poses if joints == motion.joints else holding_hands(poses, motion)
    points = np.concatenate([poses, origin[:, None]], axis=1)
    if motion.n_frames == 1:
        points = points.repeat(2, axis=0)
    return np.stack([points, np.gradient(points, axis=0) * motion.rate], axis=1)


def cut_clip(frames: Array, joints: Sequence[str], rate: float) -> Array:
    """The clip of two or more `frames_of` a body. Samples lie closer together where it moves fast."""
    speed = length(frames[:, 1].reshape(len(frames), -1))
    at = paced_frames(speed[1:] + speed[:-1], SAMPLES, share=_PACE_SHARE)
    clip = rotate(sample_at(frames, at), -own_heading(frames[:, 0, :-1], joints, each=False))
    clip[:, 0, -1] = np.outer(at / rate, [0, 1, 0])  # neither turning nor mirroring touches y
    return clip


def clip_times(clips: Array) -> Array:
    """Each sample's time in seconds from the start of its motion, (…, samples)."""
    return clips[..., 0, -1, 1]


def mirror_clips(clips: Array, joints: Sequence[str]) -> Array:
    """The clips as seen in a mirror."""
    return mirrored(clips, [*joints, "whole body"])
