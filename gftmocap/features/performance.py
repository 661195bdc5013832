"""An exercise reduced to what is judged: smooth directions at one rate, whatever the body and the camera."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gftmocap.features import directions as segments
from gftmocap.motion import Array
from gftmocap.preprocess import Body
from gftmocap.preprocess.filters import blur
from gftmocap.preprocess.pace import paced_frames
from gftmocap.preprocess.standard_body import (
    HIP_LINE,
    LENGTHS,
    REST,
    SEGMENTS,
    SHOULDER_LINE,
    segment_operator,
    segment_vectors,
)
from gftmocap.skeleton import STANDARD_JOINTS
from gftmocap.vectors import Mask, dot, length, unit

RATE = 30.0

_END_ON = 1 / 3  # of its length: a bone that looks shorter points within 20° of the camera
_TREMOR_FRAMES = 1.5
_BONES = np.array([segment.limb != "trunk" for segment in SEGMENTS])
_ANKLES = np.char.endswith(STANDARD_JOINTS, "ankle")


@dataclass(frozen=True, eq=False)
class Performance:
    """Frames of the twelve segments at `RATE`.

    Attributes:
        body: What it was made from.
        times: (frames,), on the recording's clock.
        directions: (frames, segments, 3), with x to the left, y up and z ahead; head and arms are relative
            to the trunk. Gaps are bridged, and an absent segment keeps its standing direction.
        positions: (frames, 15 joints, 3) along the same axes, in body sizes from the ankles' mean place.
        shake: (frames, segments), what smoothing took away, in degrees on a lever of one body size.
        stretch: (frames, segments), how far a limb's bone is from its median length, as a share of that.
        seen: (frames, segments), False in a gap.
        measured: (frames, segments), False in a gap, where repair filled one, and where a flat recording
            shows it end on.
        view: "side" or "front" for a flat recording, else "". From the side, the lines of shoulders and
            hips are absent.
    """

    body: Body
    times: Array
    directions: Array
    positions: Array
    shake: Array
    stretch: Array
    seen: Mask
    measured: Mask
    view: str

    @classmethod
    def of(cls, body: Body) -> Performance:
        """From standard joints that were bridged, scaled and resampled to `RATE`."""
        motion = body.motion
        vectors, whole = segment_vectors(motion.positions, motion.joints)
        sizes, view = length(vectors), ""
        if "depth" in body.recipe.lacks:
            view = "side" if np.ptp(vectors[..., 0]) < np.ptp(vectors[..., 2]) else "front"
            whole[:, [SHOULDER_LINE, HIP_LINE]] &= view == "front"
        operator, present = segment_operator(motion.joints), whole.sum(axis=0)[:, None] > 0
        directions = segments.relative_to_trunk(np.where(present, unit(vectors), REST))

        points, held = (
            np.zeros((motion.n_frames, len(STANDARD_JOINTS), 3)),
            np.isin(STANDARD_JOINTS, motion.joints),
        )
        points[:, [STANDARD_JOINTS.index(joint) for joint in motion.joints]] = motion.positions
        feet = held & _ANKLES if (held & _ANKLES).any() else held
        seen, measured = (
            whole & ~(lost @ (operator != 0).T) for lost in (~body.seen, ~body.seen | body.filled)
        )
        return cls(
            body,
            body.start_s + motion.times,
            np.where(present, directions, REST),
            (points - points[:, feet].mean(axis=(0, 1))) * held[:, None],
            np.degrees(length(operator @ body.rough.positions - vectors)),
            np.abs(sizes / (np.median(sizes, axis=0) + 1e-12) - 1) * (_BONES & seen),
            seen,
            measured & ~(bool(view) & _BONES & (sizes < _END_ON * LENGTHS)),
            view,
        )

    @property
    def name(self) -> str:
        """The recording's name."""
        return self.body.rough.name

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the last."""
        return float(self.times[-1] - self.times[0])

    @cached_property
    def movement(self) -> Array:
        """How much each segment moves: the variance of its direction."""
        variance: Array = self.directions.var(axis=0).sum(axis=-1)
        return variance

    @cached_property
    def tremor(self) -> Array:
        """(frames, segments): as `shake`, but above about 4 Hz, so that a brisk movement has none."""
        quick = segment_operator(self.body.rough.joints) @ self.body.rough.positions
        for _ in range(2):
            quick = quick - blur(quick, _TREMOR_FRAMES)
        return np.degrees(length(quick))

    def paced(self, weights: Array, count: int) -> Array:
        """Fractional frames on a clock that is half time and half distance moved by the `weights`."""
        changes = np.diff(blur(self.directions, 2.0), axis=0)
        return paced_frames(np.sqrt(dot(changes, changes) @ weights), count, share=0.5)
