"""From one or several good performances to what attempts are judged by."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import compress
from statistics import mode

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.bodies import EXERCISE_RECIPE
from gftmocap.features.performance import Performance
from gftmocap.features.repetitions import Repetition, Split, exercise_loop, splits
from gftmocap.motion import Array, Motion, motion_list
from gftmocap.preprocess.joints import shared_joints
from gftmocap.preprocess.kinds import for_kind_of
from gftmocap.preprocess.standard_body import segments_among
from gftmocap.preprocess.up import without_shared_tilt
from gftmocap.quality.assessment import limbs
from gftmocap.quality.assessment.template import Example, Template
from gftmocap.quality.movement.damage import check_in_plane, check_view, judgeable
from gftmocap.quality.movement.likeness import LEAST_FOR_ONE, Bars, likeness, signatures
from gftmocap.skeleton import STANDARD_JOINTS, standard_subset
from gftmocap.vectors import Mask
from gftmocap.wording import number_of

RECIPE = replace(EXERCISE_RECIPE, trim="empty", up="legs")
"""Pauses are dropped as repetitions are found. A trunk's lean is a fault, so it never gives the vertical."""

_logger = logging.getLogger(__name__)


class Reference:
    """Good performances of one exercise, prepared once to judge many attempts.

    Several recordings, best of several people, give a band of normal variation. Each may hold one repetition
    or a whole set, on either side. One that shows another exercise than the rest is left out, with a note.

    Attributes:
        motions: The recordings that were given.
        kept: Those that show the exercise.
        joints: The standard joints that all of them track.
        recipe: How they and the attempts are prepared. It refuses a flat attempt against 3D references.
        loop: One repetition, by which those of any recording are found.
        performances, ways: For each of the `kept`, what was prepared, and its `splits`.
        template: Their typical repetitions, on the loop's side.
        other_side: Whether most of them are done on the other side than the loop.
        signatures: What tells the exercise from others.
        notes: What the user should know.

    Examples:
        >>> people = [gm.synthetic.exercise(style_deg=3, random_state=seed) for seed in range(5)]
        >>> reference = gm.quality.Reference(people)
        >>> gm.assess(gm.synthetic.exercise(repetitions=3), reference).count
        3
    """

    def __init__(
        self, motions: Motion | Iterable[Motion], *, joints: Iterable[str] = STANDARD_JOINTS
    ) -> None:
        self.motions = motion_list(motions)
        self.joints = standard_subset(joints, shared_joints(self.motions, RECIPE).joints)
        self.recipe = for_kind_of(self.motions, RECIPE, "depth")
        performances = [judgeable(motion, self.recipe, self.joints) for motion in self.motions]
        for performance in performances:
            check_view(performance, performances[0])
        check_in_plane(performances)
        signed = signatures(performance.directions for performance in performances)
        alike = _alike(table := likeness(signed, signed))
        self._likenesses = table[np.ix_(alike, alike)]
        self.kept, self.signatures = list(compress(self.motions, alike)), signed[alike]
        self.performances = list(compress(performances, alike))
        self.loop = exercise_loop(self.performances)
        self.ways = [splits(performance, self.loop) for performance in self.performances]
        found = [ways[0] for ways in self.ways]
        sides = [split.other_side for split in found]
        self.other_side = mode(sides)
        self.template = _template(found, self.performances)
        self._narrowed: dict[tuple[str, ...], Reference] = {}

        strays = compress(self.motions, ~alike)
        self.notes = [f"{m.name} is left out of the references: it shows another exercise." for m in strays]
        if absent := ", ".join(joint for joint in STANDARD_JOINTS if joint not in self.joints):
            self.notes.append(
                f"Not every recording tracks {absent}, so the rest of the body is judged alone."
            )
        for note in self.notes:
            _logger.warning(note)

    @classmethod
    def of(cls, given: Motion | Iterable[Motion] | Reference) -> Reference:
        """`given` itself if it is prepared already."""
        return given if isinstance(given, Reference) else cls(given)

    @property
    def _counts(self) -> list[int]:
        return [ways[0].count for ways in self.ways]

    @property
    def fewest_repetitions(self) -> int:
        """The lower quartile of the recordings' counts. Unless told otherwise, an attempt needs as many."""
        return sorted(self._counts)[(len(self._counts) - 1) // 4]

    @property
    def bars(self) -> Bars:
        """The likenesses under which an attempt may be another exercise."""
        return Bars.among(self._likenesses, np.arange(len(self.signatures)))

    @cached_property
    def mirrored_template(self) -> Template:
        """The template for the exercise done on the other side."""
        return Template(tuple(example.mirror() for example in self.template.examples))

    def rows_of(self, motion: Motion) -> set[int]:
        """Where a recording, or a copy of it, is among the `kept`."""
        return {
            row
            for row, kept in enumerate(self.kept)
            if kept.positions.shape == motion.positions.shape
            and np.array_equal(kept.positions[-1], motion.positions[-1], equal_nan=True)
            and np.array_equal(kept.positions, motion.positions, equal_nan=True)
        }

    def among(self, motions: Iterable[Motion]) -> Reference:
        """The reference of only some of its recordings, on the same joints."""
        return Reference(motions, joints=self.joints)

    def without(self, rows: set[int]) -> Reference:
        """This reference with some of the `kept` left out of its band. The loop stays as it is."""
        fewer, others = copy(self), [row not in rows for row in range(len(self.kept))]
        fewer.kept, fewer.performances = (
            list(compress(self.kept, others)),
            list(compress(self.performances, others)),
        )
        fewer.motions, fewer.ways = fewer.kept, list(compress(self.ways, others))
        fewer.signatures, fewer._narrowed = self.signatures[others], {}
        fewer.template, fewer.mirrored_template = (
            self.template.without(rows),
            self.mirrored_template.without(rows),
        )
        fewer._likenesses = self._likenesses[np.ix_(others, others)]
        return fewer

    def share_within(self, joints: tuple[str, ...]) -> float:
        """The share of the exercise's movement, on either side, that these joints show."""
        present = segments_among(joints)
        return float(min(template.weights @ present for template in (self.template, self.mirrored_template)))

    def restricted(self, joints: tuple[str, ...], holder: str) -> Reference:
        """This reference for a `holder` that has only some of its joints, if those show enough of it."""
        if joints == self.joints:
            return self
        if self.share_within(joints) < 1 / 3:
            lacking = ", ".join(joint for joint in self.joints if joint not in joints)
            raise MotionError(f"{holder}: cannot be judged without {lacking}, which the exercise moves.")
        if joints not in self._narrowed:
            self._narrowed[joints] = Reference(self.motions, joints=joints)
        return self._narrowed[joints]

    def __repr__(self) -> str:
        done = number_of(round(float(np.median(self._counts))), "repetition")
        return f"<Reference: {number_of(len(self.kept), 'recording')} of {done}, {len(self.joints)} joints>"


def upright(repetition: Repetition, nodes: Array) -> Repetition:
    """A repetition without the sensor's tilt against some nodes, for people who show no vertical."""
    return replace(repetition, directions=without_shared_tilt(repetition.directions, nodes))


def _alike(table: Array) -> Mask:
    """From their likenesses: which recordings are like the typical one, or like at least half of all."""
    medians = np.quantile(table, 1 / 2, axis=1, method="lower")
    typical = int(medians.argmax())
    alike: Mask = np.maximum(table[:, typical], medians) >= LEAST_FOR_ONE
    alike[typical] = True
    return alike


def _template(found: list[Split], performances: list[Performance]) -> Template:
    sets = [[r.mirror() if split.other_side else r for r in split.repetitions] for split in found]
    levelled = [performance.body.levelled for performance in performances]

    def template() -> Template:
        typical = [Repetition.typical(repetitions) for repetitions in sets]
        return Template(tuple(map(Example, typical, map(limbs.measure, typical), sets, levelled)))

    if len(sets) > 1 and not all(levelled):
        nodes = template().nodes
        sets = [
            own if stood else [upright(r, nodes) for r in own]
            for own, stood in zip(sets, levelled, strict=True)
        ]
    return template()
