"""One repetition against one template: every deviation, in degrees, less what is normal variation."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gftmocap.features.directions import stick_figure
from gftmocap.motion import Array
from gftmocap.preprocess import sample_at
from gftmocap.preprocess.standard_body import SPINE
from gftmocap.preprocess.up import without_shared_tilt
from gftmocap.quality.assessment import limbs
from gftmocap.quality.assessment.reference import TOLERANCE_DEG, Template, spread
from gftmocap.quality.movement.alignment import Course, align
from gftmocap.quality.movement.damage import SHAKY_DEG
from gftmocap.vectors import Mask, degrees_between

_RANGE_WEIGHT, _LATE_WEIGHT, _LEAN_WEIGHT = 2.0, 1.5, 1.5
_OTHER_SIDE_SHARE = 0.75
_STOPPED = 0.5  # of `unfinished`: beyond it, the rest of the path is surely skipped
_TEMPO_DEG = 10.0  # for a duration that is e times the reference's
_SWEEPS = 3.0  # a limb's typical speed, in ranges a repetition


class Check(NamedTuple):
    """For each limb: a measure less the references' median, their spread, and degrees per unit of both."""

    difference: Array
    spread: Array
    degrees: Array

    @classmethod
    def of(cls, value: Array, references: Array, degrees: Array | float) -> Check:
        """Set a value (limbs,) against those of the references (references, limbs)."""
        return cls(value - np.median(references, axis=0), spread(references), degrees * np.ones_like(value))

    @property
    def counted(self) -> Array:
        """The difference in degrees, shrunk where the references vary."""
        return self.difference * self.degrees / np.hypot(1, self.spread * self.degrees / TOLERANCE_DEG)


@dataclass(frozen=True, eq=False)
class Comparison:
    """What differs in one repetition.

    Attributes:
        template: What it was compared with.
        times: (nodes,), when the attempt reached each of the template's nodes.
        directions: (nodes, segments, 3), the attempt at those times.
        seen: (nodes, segments), False where a gap was filled or bridged.
        deviation: (nodes, segments), the counted degrees, shake included.
        shake: (segments,), degrees of shake beyond the references'.
        measures: The attempt's range and timing.
        checks: Its "range", "turn" and "tempo", and the first two against the other side's.
    """

    template: Template
    times: Array
    directions: Array
    seen: Mask
    deviation: Array
    shake: Array
    measures: limbs.LimbMeasures
    checks: dict[str, Check]

    @property
    def poses(self) -> tuple[Array, Array]:
        """The attempt and the reference at each node, as (nodes, 15 joints, 3) of a standard body."""
        return stick_figure(self.directions), stick_figure(self.template.nodes)

    @property
    def limb_shake(self) -> Array:
        """(limbs,): `shake` by limb."""
        return np.asarray(np.sqrt(limbs.SHARES @ self.shake**2))

    @property
    def steadiness(self) -> float:
        """From 1 down to 0 as shake in the moving limbs makes their timing unknowable."""
        return float(1 / (1 + ((self.limb_shake * self.template.shares[0]).max() / SHAKY_DEG) ** 2))

    @property
    def unfinished(self) -> float:
        """0 if the body comes back as far as the references do, and 1 if it does not come back at all."""
        return float(max(self.measures.end_share[0] - np.median(self.template.measures.end_share), 0))

    def _left_out(self) -> Array:
        """(limbs,): the counted degrees of the reference's range that were not done, or not done to the end.

        The band excuses a little less range, but neither standing still nor stopping on the way.
        """
        theirs, check = self.template.measures, self.checks["range"]
        usual = np.median(theirs.range_deg, axis=0)
        less = np.maximum(-check.difference / usual, 0)
        excused = (1 - less**2) * np.maximum(-check.counted, 0) + less**3 * usual
        stopped = min(self.unfinished / _STOPPED, 1)
        skipped = max(1 - self.measures.distance[0] / np.median(theirs.distance), stopped / 4)
        return np.asarray(excused + stopped * np.maximum(skipped * usual - excused, 0))

    @property
    def shortfall(self) -> Array:
        """(limbs,): the counted degrees of missing range, against the reference and the other side."""
        less = self._by_both_yardsticks(self._left_out(), -self.checks["side_range"].counted)
        unsure = np.maximum(self.limb_shake, self.template.shares[1] * self.limb_shake[limbs.OTHER_SIDE])
        return np.asarray(_RANGE_WEIGHT * np.maximum(less - unsure, 0))

    def _by_both_yardsticks(self, against_reference: Array, against_other_side: Array) -> Array:
        """One fault from two measures of it. What both sides do wrong alike is shared between them."""
        alone, paired = self.template.shares
        fault: Array = np.hypot(
            alone * np.sqrt(1 - paired / 2) * np.maximum(against_reference, 0),
            paired * np.sqrt(_OTHER_SIDE_SHARE) * np.maximum(against_other_side, 0),
        )
        return fault

    @property
    def lean(self) -> float:
        """The counted degrees by which the trunk leans throughout, where people differ little."""
        ours, theirs, usual = (
            np.degrees(path[..., SPINE, :].mean(axis=-2))
            for path in (self.directions, self.template.members, self.template.nodes)
        )
        scatter = (theirs - usual).T @ (theirs - usual) / len(theirs) / TOLERANCE_DEG**2
        return float(np.sqrt((ours - usual) @ np.linalg.solve(np.eye(3) + scatter, ours - usual)))

    @cached_property
    def posture(self) -> Array:
        """(limbs,): the deviation along the path, the missing range and the trunk's lean together."""
        squares: Array = limbs.SHARES @ (self.deviation**2).mean(axis=0) + self.shortfall**2
        squares[limbs.TRUNK] += (_LEAN_WEIGHT * self.lean) ** 2
        return np.sqrt(squares)

    @cached_property
    def timing(self) -> Array:
        """(limbs,): the degrees by which rhythm, tempo or lagging behind the other side put a limb off."""
        late = self._by_both_yardsticks(np.abs(self.checks["turn"].counted), self.checks["side_turn"].counted)
        late *= _LATE_WEIGHT * (
            1 - self.unfinished
        )  # half a movement has no rhythm, and counts as `shortfall`
        tempo = self.template.shares[0] * self.checks["tempo"].counted
        return np.asarray(np.hypot(late, tempo) * self.steadiness)

    @property
    def total(self) -> float:
        """The root sum of squares of `posture` and `timing`."""
        return float(np.linalg.norm([self.posture, self.timing]))


def compare(course: Course, template: Template) -> Comparison:
    """Align a repetition with a template and measure it."""
    part = course.performance
    shake = np.maximum(part.shake.mean(axis=0) - 1.5 * template.shake - 1, 0)
    ours, theirs = limbs.measure(part, template.weights), template.measures
    speed = _SWEEPS * np.median(theirs.range_deg, axis=0)

    def sides(values: Array) -> Array:
        return values - values[..., limbs.OTHER_SIDE]

    checks = {
        "range": Check.of(ours.range_deg, theirs.range_deg, 1.0),
        "side_range": Check.of(sides(ours.range_deg), sides(theirs.range_deg), 1.0),
        "turn": Check.of(ours.turn, theirs.turn, speed),
        "side_turn": Check.of(sides(ours.turn), sides(theirs.turn), speed),
        "tempo": Check.of(np.log(ours.duration_s), np.log(theirs.duration_s), _TEMPO_DEG),
    }
    # A limb that lags or shakes would drag the alignment along, and put the sound ones in the wrong.
    lag = np.maximum(template.shares[1] * checks["side_turn"].counted, 0)[limbs.LIMB_OF]
    weights = template.weights / (1 + (np.hypot(lag, shake) / (2 * TOLERANCE_DEG)) ** 4)
    frames, directions = align(template.nodes, course, weights / weights.sum())
    if not (part.body.levelled and template.levelled):
        directions = without_shared_tilt(directions, template.nodes)
    # Smoothing leaves some of the shake in the path, and it must not count twice.
    deviation = np.maximum(counted_deviation(directions, template.nodes, template.discount), shake)
    seen = sample_at(part.measured.astype(float), frames) > 0.5
    return Comparison(
        template, sample_at(part.times, frames), directions, seen, deviation, shake, ours, checks
    )


def counted_deviation(directions: Array, nodes: Array, discount: Array) -> Array:
    """The angle between directions (…, 3) in degrees, shrunk along the band of normal variation."""
    offset = directions - nodes
    shrunk = np.einsum("...i,...ij,...j->...", offset, discount, offset) / ((offset**2).sum(axis=-1) + 1e-30)
    counted: Array = degrees_between(directions, nodes) * np.sqrt(shrunk)
    return counted
