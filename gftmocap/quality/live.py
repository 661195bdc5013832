"""Following an exercise as it happens, a frame at a time, in constant memory."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gftmocap.errors import MotionError
from gftmocap.features.directions import TWINS, mirrored, relative_to_trunk
from gftmocap.features.repetitions import is_held, loop_channels
from gftmocap.matching import Follower
from gftmocap.motion import Array, Motion
from gftmocap.preprocess.running import ROOM_S, RunningBody
from gftmocap.preprocess.standard_body import HIP_LINE, REST, SHOULDER_LINE, segment_vectors, segments_among
from gftmocap.quality.assessment.comparison import counted_deviation
from gftmocap.quality.assessment.limbs import NAMES, SHARES, named
from gftmocap.quality.assessment.reference import RECIPE, Reference
from gftmocap.skeleton import STANDARD_JOINTS, standard_subset
from gftmocap.vectors import unit

_AROUND = np.linspace(-3, 3, 25)  # nodes, among which a pose is compared with the nearest


class Reading(NamedTuple):
    """The state at one frame.

    Attributes:
        time_s: The frame's time.
        phase: How much of the reference's repetition is done, 0 to 1; 0 at rest.
        repetitions: How many are finished.
        deviation_deg: How far the pose is from the reference's at this phase; NaN while tracking is lost.
        limb: The limb that deviates most; empty while tracking is lost.
    """

    time_s: float
    phase: float
    repetitions: int
    deviation_deg: float
    limb: str


class LiveAssessor:
    """Phase, repetition count and deviation for frames as they come, from the looped alignment of `assess`.

    It follows the exercise on either side. A repetition counts when it goes about a third as far as the
    reference or further, and comes most of the way back.

    Args:
        reference: As for `assess`.
        joints: The names of each frame's rows.
        rate: Frames a second, for frames that are pushed without a time.
        limbs: The limbs whose deviation counts, as for `assess`.

    Examples:
        >>> live = gm.quality.LiveAssessor(gm.synthetic.exercise("squat"))
        >>> frames = gm.synthetic.exercise("squat", repetitions=3).positions
        >>> [live.push(frame) for frame in frames][-1].repetitions
        3
    """

    def __init__(
        self,
        reference: Motion | Iterable[Motion] | Reference,
        *,
        joints: Iterable[str] = STANDARD_JOINTS,
        rate: float = 30.0,
        limbs: str | Iterable[str] | None = None,
    ) -> None:
        if not 0 < rate < math.inf:
            raise MotionError(f"rate must be a positive number of frames a second, not {rate}.")
        self.joints, self.rate = tuple(joints), rate
        reference = Reference.of(reference)
        if reference.performances[0].view == "side":
            raise MotionError(
                "Live frames need depth or a view from the front, and the reference is a side view."
            )
        self._shared = standard_subset(reference.joints, self.joints)
        self._rows = [self.joints.index(joint) for joint in self._shared]
        reference = reference.restricted(self._shared, "the live frames")
        self._template, self._held = reference.template, is_held(reference.loop)
        self._present = segments_among(self._shared)
        self._weights = self._template.weights * self._present
        self._judged = self._template.used if limbs is None else named(limbs)
        self._loop, self._time, self._begun = reference.loop, -math.inf, False
        self._forget()

    def _forget(self) -> None:
        self._body, self._follower = (
            RunningBody(),
            Follower(self._loop, 2, alike=not self._template.one_sided),
        )
        self._seen_s, self._phase = -math.inf, 0.0

    def push(self, positions: ArrayLike, time_s: float | None = None) -> Reading:
        """Take the next frame, (joints, 3) with y up and NaN for a missing joint."""
        frame = np.asarray(positions, dtype=np.float64)
        if frame.shape != (len(self.joints), 3) or np.isinf(frame).any():
            raise MotionError(
                f"A frame must be ({len(self.joints)} joints, 3) and not infinite, not {frame.shape}."
            )
        if time_s is None:
            time_s = self._time + 1 / self.rate if self._time > -math.inf else 0.0
        if not self._time <= time_s < math.inf:
            raise MotionError(f"A frame at {time_s:g} s cannot follow one at {self._time:g} s.")
        self._time = time_s
        vectors, seen = segment_vectors(frame[self._rows], self._shared)
        follower = self._follower
        if (
            self._weights @ (seen[TWINS] if follower.version else seen) < RECIPE.least_seen
            or not seen[[HIP_LINE, SHOULDER_LINE]].any()
        ):
            return Reading(time_s, self._phase, follower.count, math.nan, "")
        elapsed, self._seen_s = time_s - self._seen_s, time_s
        # The axes drift slowly, so they are looked at between repetitions.
        if not self._phase or time_s - self._body.oriented_s > ROOM_S:
            self._body.orient(vectors, seen, time_s)
        present = self._present[:, None]
        directions = np.where(present, self._body.directions(vectors, seen, elapsed), REST)
        pose = np.where(present, relative_to_trunk(directions), REST)
        poses = np.array([pose, mirrored(pose)])
        if not self._held:
            follower.push(loop_channels(poses))
        deviation = self._deviation(poses[follower.version])
        squares = SHARES @ ((deviation[TWINS] if follower.version else deviation) * seen) ** 2 * self._judged
        reading = Reading(
            time_s, self._phase, follower.count, math.sqrt(squares.sum()), NAMES[squares.argmax()]
        )
        if not self._begun:  # a tracker's first frame is often a stray, and would set the axes and the start
            self._begun = True
            self._forget()
        return reading

    def _deviation(self, pose: Array) -> Array:
        """Set the phase by the template's pose that is nearest around the follower's node, and compare."""
        template, last = self._template, len(self._template.nodes) - 1
        around = (self._follower.node + _AROUND) % last
        before, share = around.astype(int), (around % 1)[:, None, None]
        poses = unit(template.nodes[before] * (1 - share) + template.nodes[before + 1] * share)
        nearest = int((((poses - pose) ** 2).sum(axis=-1) @ self._weights).argmin())
        at = around[nearest]
        resting = min(at, last - at) < 1 or self._held
        self._phase = (
            0.0 if resting else float(np.interp(at, range(last + 1), template.times) / template.times[-1])
        )
        return counted_deviation(pose, poses[nearest], template.discount[before[nearest]])
