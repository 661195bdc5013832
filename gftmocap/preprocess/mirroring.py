"""The other side: a motion, or any points on its joints, as seen in a mirror."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gftmocap.markers import Markers
from gftmocap.motion import Array, Motion
from gftmocap.signals import Signal
from gftmocap.skeleton import SIDES, mirror_indices

_OTHER = dict(zip(SIDES, SIDES[::-1], strict=True))
_REFLECTION = (-1.0, 1.0, 1.0)


def mirrored(points: Array, joints: Sequence[str]) -> Array:
    """(…, joints, 3) with each joint in its twin's place and x negated. A joint without a twin stays."""
    signs = np.tile(_REFLECTION, (len(joints), 1))  # quicker than broadcasting along three numbers
    return np.asarray(points.take(mirror_indices(joints), axis=-2) * signs)


def mirror(motion: Motion) -> Motion:
    """The movement as seen in a mirror: x negated, and sides swapped in all that it carries.

    Args:
        motion: The recording.

    Examples:
        >>> walk = gm.synthetic.walk()
        >>> np.allclose(gm.preprocess.mirror(walk).joint("left_knee"), walk.joint("right_knee") * [-1, 1, 1])
        True
    """
    joints = [joint if _across(joint) in motion.joints else _across(joint) for joint in motion.joints]
    names = {
        old: joints[twin] for old, twin in zip(motion.joints, mirror_indices(motion.joints), strict=True)
    }
    markers = None
    if own := motion.markers:
        markers = Markers(
            own.positions * _REFLECTION,
            tuple(own.labels[twin] for twin in mirror_indices(own.labels)),
            {_across(name): columns for name, columns in own.landmarks.items()},
            frozenset(map(_across, own.custom)),
            not own.mirrored,
        )
        names = dict(zip(own.labels, markers.labels, strict=True)) | names
    return motion.replace(
        positions=mirrored(motion.positions, motion.joints),
        joints=joints,
        events=[(time, _OTHER[side], kind) for time, side, kind in motion.annotations],
        markers=markers,
        signals={_across(name): _reflected(signal) for name, signal in motion.signals.items()},
        repair_log=motion.repair_log.renamed(names),
        step="mirrored",
    )


def _reflected(signal: Signal) -> Signal:
    """In a mirror, what was a segment's leftward axis points to its right."""
    signal = signal.turned(np.diag(_REFLECTION))
    return replace(signal, values=signal.values * _REFLECTION) if signal.geometry == "pose" else signal


def _across(name: str) -> str:
    """The name of a joint, landmark or signal on the other side."""
    side, _, part = name.partition("_")
    return f"{_OTHER[side]}_{part}" if side in _OTHER else name
