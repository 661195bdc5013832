"""From one or several good performances to a mean path with a band of normal variation."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.bodies import EXERCISE_RECIPE
from gftmocap.features.directions import TWINS, emphasis
from gftmocap.features.performance import RATE, Performance
from gftmocap.motion import Array, Motion, motion_list
from gftmocap.preprocess import blur, shared_joints
from gftmocap.preprocess.standard_body import segments_among
from gftmocap.quality.assessment import limbs
from gftmocap.quality.assessment.pairing import mismatch, prefers_mirror
from gftmocap.quality.assessment.repetitions import split
from gftmocap.quality.movement.alignment import Course, align, cut_like
from gftmocap.quality.movement.angles import differences
from gftmocap.quality.movement.damage import judgeable
from gftmocap.quality.movement.likeness import Bars, likeness, signatures
from gftmocap.skeleton import STANDARD_JOINTS, standard_subset
from gftmocap.vectors import Mask, unit

RECIPE = replace(EXERCISE_RECIPE, trim="empty", up="legs")
"""Pauses are dropped as repetitions are found. A trunk's lean is a fault, so it never gives the vertical."""

TOLERANCE_DEG = 3.0
"""A deviation counts in full while the references differ from each other by much less than this."""

_IDLE_LIMB = 0.2
_STRAY = 0.2  # a likeness

_logger = logging.getLogger(__name__)


def spread(values: Array) -> Array:
    """The standard deviation, along the first axis, to expect of one more example; 0 for a single one."""
    count = len(values)
    scatter: Array = np.sqrt(np.pi / 2) * np.abs(values - np.median(values, axis=0)).mean(axis=0)
    return np.asarray(scatter * _one_more(count) ** 0.5)


def _one_more(count: int) -> float:
    return (count + 1) / max(count - 1, 1)


@dataclass(frozen=True, eq=False)
class Template:
    """One repetition as every reference does it.

    Attributes:
        nodes: (nodes, segments, 3), the mean directions.
        times: (nodes,), mean seconds from the start.
        members: (references, nodes, segments, 3), each reference aligned with the mean.
        measures: Each reference's `LimbMeasures`, as arrays (references, limbs).
        shake: (segments,), the most that a reference shakes.
        levelled: Whether every reference stood.
        weights: Whose movement counts in the alignment.
    """

    nodes: Array
    times: Array
    members: Array
    measures: limbs.LimbMeasures
    shake: Array
    levelled: bool
    weights: Array

    @classmethod
    def of(cls, courses: Sequence[Course]) -> Template:
        """Align the same repetition of each reference with their mean."""
        nodes = unit(np.sum([course.nodes for course in courses], axis=0))
        weights = emphasis(nodes.var(axis=0).sum(axis=-1))
        frames, members = map(
            np.array, zip(*(align(nodes, course, weights) for course in courses), strict=True)
        )
        parts = [course.performance for course in courses]
        measures = np.array([limbs.measure(part, weights) for part in parts]).swapaxes(0, 1)
        return cls(
            unit(members.sum(axis=0)),
            frames.mean(axis=0) / RATE,
            members,
            limbs.LimbMeasures(*measures),
            np.max([part.shake.mean(axis=0) for part in parts], axis=0),
            all(part.body.levelled for part in parts),
            weights,
        )

    @cached_property
    def shares(self) -> tuple[Array, Array]:
        """For each limb, 0 to 1: how far the exercise moves it, and how far it moves it and its twin."""
        alone = limbs.involvement(self.nodes.var(axis=0).sum(axis=-1))
        return alone, np.minimum(alone, alone[limbs.OTHER_SIDE])

    @cached_property
    def leeway(self) -> Array:
        """The factor that widens each limb's band: what a resting arm or leg does is mostly style.

        A single reference has no band to widen.
        """
        wider = 1 / np.maximum(self.shares[0], _IDLE_LIMB) - 1
        wider[limbs.TRUNK] = 0
        return 1 + wider * (1 - 1 / len(self.members))

    @cached_property
    def discount(self) -> Array:
        """(nodes, segments, 3, 3): a metric that shrinks a deviation in the directions where people vary."""
        offsets = (self.members - self.nodes) / np.radians(TOLERANCE_DEG)
        scatter = np.einsum("knsi,knsj->nsij", offsets, offsets) / len(offsets) * _one_more(len(offsets))
        metric = np.linalg.inv(np.eye(3) + blur(scatter, 1.5))
        return np.asarray(metric / self.leeway[limbs.LIMB_OF, None, None] ** 2, dtype=np.float64)

    @cached_property
    def angle_spread(self) -> Array:
        """(nodes, angles): the references' standard deviation in each anatomical angle."""
        return blur(spread(differences(self.members, self.nodes)[0]), 1.5)


class Reference:
    """Good performances of one exercise, prepared once to judge many attempts.

    Several recordings, best of several people, give a band of normal variation. They may be done on either
    side. One that shows another exercise than the rest is left out, with a note.

    Attributes:
        motions: The recordings that were given.
        kept: Those that show the exercise.
        joints: The standard joints that all of them track.
        templates: One for each repetition in a typical recording.
        fewest_repetitions: The lower quartile of their numbers of repetitions; an attempt needs as many.
        signatures, bars: What tells the exercise from others.
        notes: What the user should know.
    """

    def __init__(
        self, motions: Motion | Iterable[Motion], *, joints: Iterable[str] = STANDARD_JOINTS
    ) -> None:
        self._prepare(motion_list(motions), joints)
        for note in self.notes:
            _logger.warning(note)

    def _prepare(self, motions: list[Motion], joints: Iterable[str]) -> None:
        self.motions = motions
        self.joints = standard_subset(joints, shared_joints(self.motions, RECIPE).joints)
        performances = [judgeable(motion, RECIPE, self.joints) for motion in self.motions]
        movement = np.median([p.movement + p.movement[TWINS] for p in performances], axis=0)
        self.weights = emphasis(movement)
        # Each is split from its own first pose, and then again from the pose that a typical one returns to.
        parts, homes = zip(*(split(p, self.weights, p.directions[0]) for p in performances), strict=True)
        recordings = [self.courses(repetitions) for repetitions in parts]
        typical = _typical(recordings)
        self.home, self.centre = homes[typical], np.median(performances[typical].directions, axis=0)
        recordings = [
            first
            if len(first) == 1 == len(parts[typical])
            else self.courses(split(p, self.weights, self.home)[0])
            for first, p in zip(recordings, performances, strict=True)
        ]
        self._leader, self._guide = recordings[typical], performances[typical]
        signed = signatures(performance.directions for performance in performances)
        alike = _alike(likeness(signed, signed), typical)
        strays = [p.name for p, kept in zip(performances, alike, strict=True) if not kept]
        self.kept, self.signatures = list(compress(motions, alike)), signed[alike]
        self.bars = Bars.of(self.signatures, np.arange(alike.sum()))
        self._recordings = [self._on_leaders_side(recording) for recording in compress(recordings, alike)]
        self.fewest_repetitions = sorted(map(len, self._recordings))[(len(self._recordings) - 1) // 4]
        self.templates = _templates(self._leader, self._recordings)
        self.notes = [f"{name} is left out of the references: it shows another exercise." for name in strays]
        if absent := ", ".join(joint for joint in STANDARD_JOINTS if joint not in self.joints):
            self.notes.append(
                f"Not every recording tracks {absent}, so the rest of the body is judged alone."
            )

    @classmethod
    def of(cls, given: Motion | Iterable[Motion] | Reference) -> Reference:
        """`given` itself if it is prepared already."""
        return given if isinstance(given, Reference) else cls(given)

    def among(self, motions: Iterable[Motion]) -> Reference:
        """The reference of only some of its recordings. Its notes are not logged again."""
        fewer = object.__new__(Reference)
        fewer._prepare(list(motions), self.joints)
        return fewer

    def _on_leaders_side(self, recording: list[Course]) -> list[Course]:
        swap = prefers_mirror(nodes_of(recording), nodes_of(self._leader), self.weights)
        return [course.mirror() for course in recording] if swap else recording

    def courses(self, repetitions: Iterable[Performance]) -> list[Course]:
        """Repetitions made ready for alignment with this exercise."""
        return [Course.of(repetition, self.weights) for repetition in repetitions]

    def cut_alike(self, performance: Performance) -> list[Course]:
        """The repetitions of a recording that follows the typical one from end to end; else none."""
        parts = [course.performance for course in self._leader]
        return self.courses(cut_like(performance, self._guide, parts, self.weights))

    @cached_property
    def mirrored_templates(self) -> list[Template]:
        """The templates for the exercise done on the other side."""
        mirrored = [[course.mirror() for course in recording] for recording in self._recordings]
        return _templates([course.mirror() for course in self._leader], mirrored)

    def share_within(self, joints: tuple[str, ...]) -> float:
        """The share of the exercise's movement that these joints show."""
        return float(self.weights @ segments_among(joints))

    def restricted(self, joints: tuple[str, ...], holder: str) -> Reference:
        """This reference for a `holder` that has only some of its joints, if those show enough of it."""
        if joints == self.joints:
            return self
        if self.share_within(joints) < 1 / 3:
            lacking = ", ".join(joint for joint in self.joints if joint not in joints)
            raise MotionError(f"{holder}: cannot be judged without {lacking}, which the exercise moves.")
        return Reference(self.motions, joints=joints)

    def __repr__(self) -> str:
        return (
            f"<Reference: {len(self._recordings)} recordings of {len(self.templates)} repetitions, "
            f"{len(self.joints)} joints>"
        )


def nodes_of(repetitions: Sequence[Course | Template]) -> Array:
    """Their nodes in one stack."""
    return np.array([repetition.nodes for repetition in repetitions])


def _typical(recordings: list[list[Course]]) -> int:
    """Among the recordings with the median number of repetitions, the one nearest to the others."""
    count = sorted(map(len, recordings))[(len(recordings) - 1) // 2]
    candidates = [index for index, recording in enumerate(recordings) if len(recording) == count]
    middles = nodes_of([recordings[index][count // 2] for index in candidates])
    return candidates[int(np.sqrt(mismatch(middles, middles)).sum(axis=1).argmin())]


def _alike(table: Array, typical: int) -> Mask:
    """From their likenesses: which recordings are like the typical one, or like at least half of all."""
    alike: Mask = np.maximum(table[:, typical], np.quantile(table, 0.5, axis=1, method="lower")) >= _STRAY
    alike[typical] = True
    return alike


def _templates(leader: list[Course], recordings: list[list[Course]]) -> list[Template]:
    nearest = [mismatch(nodes_of(leader), nodes_of(recording)).argmin(axis=1) for recording in recordings]
    return [
        Template.of([recording[choice[index]] for recording, choice in zip(recordings, nearest, strict=True)])
        for index in range(len(leader))
    ]
