"""Changes to a recording that must not matter. Each takes a motion and a random generator."""

import numpy as np
from scipy.spatial.transform import Rotation

import gftmocap as gm


def _padded(motion, before, after):
    events = [(time + len(before) / motion.rate, side, kind) for time, side, kind in motion.annotations]
    return motion.replace(positions=np.concatenate([before, motion.positions, after]), events=events)


def _inside(motion, seconds, rng):
    """So many seconds of frames, somewhere in the middle half."""
    count = max(1, round(seconds * motion.rate))
    start = round(rng.uniform(0.25, 0.75) * (motion.n_frames - count))
    return slice(start, start + count)


def _direction(rng):
    way = rng.normal(size=3)
    return way / np.linalg.norm(way)


def standing(motion, rng):
    """Three seconds of the first pose before it and of the last after it, with 1 mm of jitter."""
    shape = round(3 * motion.rate), *motion.positions.shape[1:]
    return _padded(motion, *(motion.positions[end] + rng.normal(0, 0.001, shape) for end in (0, -1)))


def empty_frames(motion, rng):
    nothing = np.full((round(motion.rate), *motion.positions.shape[1:]), np.nan)
    return _padded(motion, nothing, nothing)


def one_frame_cropped(motion, rng):
    return motion.crop(1 / motion.rate)


def turned(motion, rng):
    return motion.replace(positions=gm.preprocess.rotate(motion.positions, rng.uniform(0, 2 * np.pi)) + 2)


def tilted(motion, rng):
    """By 15° about any level axis."""
    axis = gm.preprocess.rotate(np.array([[1.0, 0, 0]]), rng.uniform(0, 2 * np.pi))[0]
    return motion.replace(
        positions=motion.positions @ Rotation.from_rotvec(15 * axis, degrees=True).as_matrix()
    )


def scaled(motion, rng):
    return motion.replace(positions=motion.positions * rng.choice([0.7, 1.3]))


def resampled(motion, rng):
    return gm.preprocess.resample(motion, 60 if motion.rate != 60 else 100)


def mirrored(motion, rng):
    return gm.preprocess.mirror(motion)


def stray_first_frame(motion, rng):
    """A pose from the middle of the recording, half a metre from where it begins."""
    pose = motion.positions[motion.n_frames // 2]
    pose = pose + np.nan_to_num(motion.positions[0] - pose).mean(axis=0) + 0.5 * _direction(rng)
    return _padded(motion, pose[None], motion.positions[:0])


def jump(motion, rng):
    """An elbow, wrist, knee or ankle is 0.3 m off for 0.2 s."""
    limbs = [
        i for i, joint in enumerate(motion.joints) if joint.endswith(("elbow", "wrist", "knee", "ankle"))
    ]
    positions = motion.positions.copy()
    positions[_inside(motion, 0.2, rng), rng.choice(limbs)] += 0.3 * _direction(rng)
    return motion.replace(positions=positions)


def swap(motion, rng):
    """The knees, or all from the knees down, change sides for 0.3 s."""
    parts = ("knee",) if rng.random() < 0.5 else ("knee", "ankle", "heel", "toe")
    columns = np.array([i for i, joint in enumerate(motion.joints) if joint.endswith(parts)])
    twins = np.array(gm.skeleton.mirror_indices(motion.joints))[columns]
    positions, frames = motion.positions.copy(), _inside(motion, 0.3, rng)
    positions[frames, columns] = motion.positions[frames, twins]
    return motion.replace(positions=positions)


CHANGES = {
    change.__name__: change
    for change in (
        standing,
        empty_frames,
        one_frame_cropped,
        turned,
        tilted,
        scaled,
        resampled,
        mirrored,
        stray_first_frame,
        jump,
        swap,
    )
}
