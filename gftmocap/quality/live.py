"""Following an exercise as it happens, a frame at a time, in constant memory."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gftmocap.errors import MotionError
from gftmocap.features.directions import TWINS, mirrored, relative_to_trunk
from gftmocap.matching import Chain, TripletMatcher
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import paced_frames, sample_at
from gftmocap.preprocess.running import ROOM_S, RunningBody, renewed
from gftmocap.preprocess.standard_body import HIP_LINE, REST, SHOULDER_LINE, segment_vectors, segments_among
from gftmocap.quality.assessment import limbs
from gftmocap.quality.assessment.comparison import counted_deviation
from gftmocap.quality.assessment.pairing import one_sided
from gftmocap.quality.assessment.reference import Reference, Template
from gftmocap.skeleton import STANDARD_JOINTS, standard_subset
from gftmocap.vectors import dot, unit

_MATCHER = TripletMatcher(window=4, time_weight=0.0, shape_weight=0.0, dummy_cost=0.6)
_NODES, _POSES_A_NODE = 21, 8
_HEADING_WEIGHT = 0.35  # of the direction of travel, against a pose difference of the exercise's whole reach
_START_COST = 0.3  # a short match has had few chances to go wrong
_NO_JOINTS = np.zeros((0, 3))
_SIDE_S = 0.3  # a time constant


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
    """Phase, repetition count and deviation for frames as they come, from the streaming triplet matcher.

    It follows the reference's middle repetition, on either side. A repetition counts when it goes at least
    a third as far as the reference and comes most of the way back.

    Args:
        reference: As for `assess`.
        joints: The names of each frame's rows.
        rate: Frames a second, for frames that are pushed without a time.
    """

    def __init__(
        self,
        reference: Motion | Iterable[Motion] | Reference,
        *,
        joints: Iterable[str] = STANDARD_JOINTS,
        rate: float = 30.0,
    ) -> None:
        if not 0 < rate < math.inf:
            raise MotionError(f"rate must be a positive number of frames a second, not {rate}.")
        self.joints, self.rate = tuple(joints), rate
        reference = Reference.of(reference)
        self._shared = standard_subset(reference.joints, self.joints)
        self._rows = [self.joints.index(joint) for joint in self._shared]
        reference = reference.restricted(self._shared, "the live frames")
        template = reference.templates[len(reference.templates) // 2]
        self._present = segments_among(self._shared)
        self._weights = template.weights * self._present
        self._path = _Path(template)
        self._body = RunningBody()
        self._counter = _Counter()
        self._one_sided, self._other_side = one_sided(template.nodes[None]), 0.0
        self._time = -math.inf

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
        elapsed, self._time = time_s - self._time, time_s
        vectors, seen = segment_vectors(frame[self._rows], self._shared)
        path, counter = self._path, self._counter
        swapped = self._other_side > 0
        if (
            self._weights @ (seen[TWINS] if swapped else seen) < 0.75
            or not seen[[HIP_LINE, SHOULDER_LINE]].any()
        ):
            return Reading(time_s, path.phase, counter.count, math.nan, "")
        # The axes drift slowly, so they are looked at between repetitions, when the matcher has no work.
        if not counter.under_way or time_s - self._body.oriented_s > ROOM_S:
            self._body.orient(vectors, seen, time_s)
        present = self._present[:, None]
        directions = np.where(present, self._body.directions(vectors, seen, elapsed), REST)
        pose = np.where(present, relative_to_trunk(directions), REST)
        if self._one_sided:
            other = mirrored(pose)
            gain = path.nearness(other) - path.nearness(pose)
            self._other_side += renewed(elapsed, _SIDE_S) * (gain - self._other_side)
            swapped = self._other_side > 0
            pose, seen = (other, seen[TWINS]) if swapped else (pose, seen)
        counter.update(path.progress(pose))
        squares = limbs.SHARES @ (path.follow(pose, counter.under_way) * seen) ** 2
        worst = int(squares.argmax())
        limb = limbs.NAMES[limbs.OTHER_SIDE[worst] if swapped else worst]
        return Reading(time_s, path.phase, counter.count, math.sqrt(squares.sum()), limb)


class _Path:
    """The reference by distance moved. Only frames that have moved are matched, so pauses cost nothing."""

    def __init__(self, template: Template) -> None:
        points = (template.nodes * np.sqrt(template.weights)[:, None]).reshape(len(template.nodes), -1)
        away = np.linalg.norm(points - points[0], axis=1)
        reach = max(float(away.max()), 0.05)
        self.scale = np.sqrt(template.weights)[:, None] / reach
        self.outwards = (points[away.argmax()] - points[0]) / reach
        steps = np.linalg.norm(np.diff(points, axis=0), axis=1) / reach
        at = paced_frames(steps, (_NODES - 1) * _POSES_A_NODE + 1, share=1)
        self.poses, self.discount = unit(sample_at(template.nodes, at)), sample_at(template.discount, at)
        self.phases = sample_at(template.times, at) / template.times[-1]
        self.points = (self.poses * self.scale).reshape(len(at), -1)
        either = (template.weights + template.weights[TWINS])[:, None]
        self.both_sides = (self.poses[::_POSES_A_NODE] * either).reshape(_NODES, -1)
        nodes = self.points[::_POSES_A_NODE]
        self.descriptors = descriptors = np.hstack(
            [nodes, _HEADING_WEIGHT * unit(np.gradient(nodes, axis=0))]
        )
        self.stream = _MATCHER.stream(Chain(descriptors, np.zeros((_NODES, 0, 3)), np.zeros(_NODES)))
        self.stream.push(descriptors[0], _NO_JOINTS, 0.0)  # loads the kernel before the first frame
        self.stride = max(steps.sum() / (_NODES - 1) / 2, 0.02)
        apart = np.abs(np.arange(len(at)) / _POSES_A_NODE - np.arange(_NODES)[:, None])
        self.around = [np.flatnonzero(row <= 2) for row in apart]
        self.ends = np.flatnonzero(apart[[0, -1]].min(axis=0) <= 3)
        self.last, self.phase = self.points[0], 0.0
        self.node: int | None = 0

    def nearness(self, pose: Array) -> float:
        """Higher the nearer a pose is to any of the reference's, with both sides counting."""
        return float((self.both_sides @ pose.ravel()).max())

    def progress(self, pose: Array) -> float:
        """How far a pose lies towards the reference's furthest, which is 1 beyond its first."""
        return float((pose * self.scale).ravel() @ self.outwards)

    def follow(self, pose: Array, under_way: bool) -> Array:
        """Move on to a pose, and give its segments' counted deviations."""
        point = (pose * self.scale).ravel()
        if not under_way:
            if self.node is not None:
                self.stream.reset()
            self.node, self.last = None, point
        elif (step := float(np.linalg.norm(point - self.last))) >= self.stride:
            descriptor = np.concatenate([point, _HEADING_WEIGHT * (point - self.last) / step])
            energies = self.stream.push(descriptor, _NO_JOINTS, 0.0).energies
            so_far = (energies + _START_COST) / np.arange(2, _NODES + 2)
            now = np.linalg.norm(self.descriptors - descriptor, axis=1)
            self.last, self.node = point, int((so_far + now).argmin())
        # Between repetitions the pose may be near either end; during one, near the matched node.
        near = self.ends if self.node is None else self.around[self.node]
        offsets = self.points[near] - point
        at = near[dot(offsets, offsets).argmin()]
        self.phase = 0.0 if self.node is None else float(self.phases[at])
        return counted_deviation(pose, self.poses[at], self.discount[at])


class _Counter:
    """Counts the rises and falls of a signal whose full rise is 1."""

    def __init__(self) -> None:
        self.count, self.low, self.high, self.under_way = 0, math.inf, -math.inf, False

    def update(self, value: float) -> None:
        self.low, self.high = min(self.low, value), max(self.high, value)
        rise = self.high - self.low
        if not self.under_way and value == self.low:
            self.high = value
        elif self.under_way and value < self.low + max(0.2 * rise, 0.02):
            self.count += rise >= 1 / 3
            self.low, self.high, self.under_way = value, value, False
        elif value > self.low + 0.06:
            self.under_way = True
