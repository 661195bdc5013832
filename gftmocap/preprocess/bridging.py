"""Straight lines across gaps, for methods that need every frame. `repair` is what recovers the movement."""

from __future__ import annotations

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Motion
from gftmocap.preprocess.resampling import bridged
from gftmocap.skeleton import bones


def bridge(motion: Motion) -> Motion:
    """A motion without gaps. Each joint is bridged relative to its parent, so it stays with the body."""
    missing = np.isnan(motion.positions[..., 0])
    if not missing.any():
        return motion
    if (never := missing.all(axis=0)).any():
        raise MotionError(f"{motion.name}: {motion.joints[never.argmax()]} is never seen.")
    positions = motion.positions.copy()
    steps = np.diff(positions, axis=0, prepend=positions[:1])
    carried = np.nansum(steps, axis=1) / np.maximum((~np.isnan(steps[..., :1])).sum(axis=1), 1)
    parents = {child: parent for parent, child in bones(motion.joints)}
    for joint in (*(joint for joint in motion.joints if joint not in parents), *parents):
        if missing[:, column := motion.joints.index(joint)].any():
            parent = positions[:, motion.joints.index(parents[joint])] if joint in parents else None
            anchor = np.cumsum(carried, axis=0) if parent is None else parent
            positions[:, column] = anchor + bridged(positions[:, column] - anchor)
    return motion.replace(positions=positions, step="gaps bridged")
