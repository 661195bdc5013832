"""One repetition against a template: every deviation, in degrees, less what is normal variation."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gftmocap.features.directions import stick_figure
from gftmocap.features.performance import RATE
from gftmocap.features.repetitions import Repetition
from gftmocap.matching.laps import NEARLY_ROUND
from gftmocap.motion import Array
from gftmocap.preprocess.standard_body import SPINE
from gftmocap.quality.assessment import limbs
from gftmocap.quality.assessment.template import TOLERANCE_DEG, Template, spread
from gftmocap.vectors import Mask, degrees_between

_WEIGHT = 2.0  # of movement, range, lean and lag behind the other side, against all else
_TEMPO_DEG = 10.0  # for a duration that is e times the reference's
_SWEEPS = 3.0  # a limb's typical speed, in ranges a repetition


class Check(NamedTuple):
    """For each limb: a measure less the references' median, their spread, and degrees per unit of both."""

    difference: Array
    spread: Array
    degrees: Array

    @classmethod
    def of(cls, value: Array, references: Array, degrees: Array | float, least: float = 0.0) -> Check:
        """Set a value (limbs,) against the references' (references, limbs), whose spread has a `least`."""
        return cls(
            value - np.median(references, axis=0),
            np.hypot(spread(references), least),
            degrees * np.ones_like(value),
        )

    @property
    def counted(self) -> Array:
        """The difference in degrees, shrunk where the references vary."""
        return self.difference * self.degrees / np.hypot(1, self.spread * self.degrees / TOLERANCE_DEG)


def checks(ours: limbs.LimbMeasures, theirs: limbs.LimbMeasures) -> dict[str, Check]:
    """A repetition's "range", "turn" and "tempo", and the first two against the other side's."""
    speed = _SWEEPS * np.median(theirs.range_deg, axis=0)

    frame = 1 / (2 * RATE * np.median(theirs.duration_s))  # no time is known better than to half a frame

    def sides(values: Array) -> Array:
        return values - values[..., limbs.OTHER_SIDE]

    return {
        "range": Check.of(ours.range_deg, theirs.range_deg, 1.0),
        "side_range": Check.of(sides(ours.range_deg), sides(theirs.range_deg), 1.0),
        "turn": Check.of(ours.turn, theirs.turn, speed, frame),
        "side_turn": Check.of(sides(ours.turn), sides(theirs.turn), speed, frame),
        "tempo": Check.of(np.log(ours.duration_s), np.log(theirs.duration_s), _TEMPO_DEG),
    }


def _eased(squares: Array | float) -> Array:
    """Squared degrees. Large ones count by their logarithm, so that no single term drowns the rest."""
    knee = (2 * TOLERANCE_DEG) ** 2
    return np.asarray(knee * np.log1p(squares / knee))


def _counted_squares(offsets: Array, discount: Array) -> Array:
    """(segments,): the mean over nodes of the squared offsets (nodes, segments, 3), in counted degrees."""
    degrees = np.degrees(offsets)
    return np.asarray(((discount @ degrees[..., None])[..., 0] * degrees).sum(axis=-1).mean(axis=0))


@dataclass(frozen=True, eq=False)
class Comparison:
    """What differs in one repetition, or in a recording's typical one.

    Attributes:
        repetition, template: What is compared.
        judged: (limbs,), those whose posture and timing count.
        watched: (limbs,), those whose shake counts.
        times: (nodes,), when the attempt reached each of the template's nodes.
        seen: (nodes, segments), False where a gap was filled or bridged, and beyond the recording's ends.
    """

    repetition: Repetition
    template: Template
    judged: Mask
    watched: Mask
    times: Array
    seen: Mask

    @property
    def directions(self) -> Array:
        """(nodes, segments, 3), the attempt at `times`."""
        return self.repetition.directions

    @property
    def span(self) -> tuple[float, float]:
        """The seconds at which it starts and ends."""
        start = float(self.times.min())
        return start, start + float(self.repetition.steps_s.sum())

    @property
    def poses(self) -> tuple[Array, Array]:
        """The attempt and the reference at each node, as (nodes, 15 joints, 3) of a standard body."""
        return stick_figure(self.directions), stick_figure(self.template.nodes)

    @cached_property
    def measures(self) -> limbs.LimbMeasures:
        """The attempt's range and timing."""
        return limbs.measure(self.repetition)

    @cached_property
    def _checks(self) -> dict[str, Check]:
        return checks(self.measures, self.template.measures)

    @cached_property
    def shake(self) -> Array:
        """(segments,), degrees of shake beyond the references'."""
        beyond = np.maximum(self.repetition.shake - self.template.shake, 0)
        return np.asarray(beyond * self.watched[limbs.LIMB_OF])

    @cached_property
    def deviation(self) -> Array:
        """(nodes, segments), the counted degrees off the path. Shake counts as that too."""
        off = counted_deviation(self.directions, self.template.nodes, self.template.discount)
        return np.asarray(np.maximum(off * self.judged[limbs.LIMB_OF], self.shake))

    @property
    def finished(self) -> float:
        """1 for a whole repetition, and less by the share of the movement that it stops short of that."""
        return float(
            min(self.measures.shown[0] / (NEARLY_ROUND * np.median(self.template.measures.shown)), 1)
        )

    def _offsets(self) -> Array:
        """The differences from the template's nodes, less what a node's step along its path would mend.

        The alignment is no more exact than that, and nor are the ends of a recording.
        """
        nodes, weights = self.template.nodes, self.template.weights[:, None]
        offsets, steps = self.directions - nodes, np.gradient(nodes, axis=0)
        along, squares = ((steps * other * weights).sum(axis=(1, 2)) for other in (offsets, steps))
        return np.asarray(offsets - np.clip(along / (squares + 1e-12), -1, 1)[:, None, None] * steps)

    def _by_both_yardsticks(
        self, against_reference: Array, against_other_side: Array, weight: float
    ) -> Array:
        """One fault, squared, from two measures of it. What both sides do wrong alike is shared by them."""
        alone, paired = self.template.shares
        shared = _eased(alone**2 * (1 - paired / 2) * np.maximum(against_reference, 0) ** 2)
        return weight**2 * shared + _WEIGHT**2 * _eased((paired * np.maximum(against_other_side, 0)) ** 2)

    @cached_property
    def posture(self) -> Array:
        """(limbs,): mean pose, movement about it, its shape, missing range and shake together."""
        template, alone = self.template, self.template.shares[0]
        offsets = self._offsets()
        held = offsets.mean(axis=0, keepdims=True)
        pose = _eased(_counted_squares(held, template.pose_discount))
        pose[SPINE] *= _WEIGHT**2
        path = _WEIGHT**2 * _eased(_counted_squares(offsets - held, template.path_discount))
        squares = np.bincount(limbs.LIMB_OF, template.shape_squares(template.nodes + offsets))
        shape = squares / (1 + template.usual_shape / TOLERANCE_DEG**2)
        less = self._by_both_yardsticks(
            -self._checks["range"].counted, -self._checks["side_range"].counted, _WEIGHT
        )
        # The band excuses a little less range, but neither standing still nor stopping on the way.
        usual = np.median(template.measures.range_deg, axis=0)
        undone = 1 - self.finished * np.minimum(self.measures.range_deg / (usual + 1e-9), 1)
        squares = (
            limbs.SHARES @ (pose + path) / template.leeway**2
            + _eased(shape.sum()) * shape / (shape.sum() + 1e-18)
            + less
            + (alone * undone**3 * usual) ** 2
        )
        return np.asarray(np.sqrt(squares * self.judged) + np.sqrt(limbs.SHARES @ self.shake**2))

    @cached_property
    def timing(self) -> Array:
        """(limbs,): the degrees by which rhythm, tempo or lagging behind the other side put a limb off."""
        late = self._by_both_yardsticks(
            np.abs(self._checks["turn"].counted), self._checks["side_turn"].counted, 1
        )
        tempo = _eased((self.template.shares[0] * self._checks["tempo"].counted) ** 2)
        return np.asarray(np.sqrt(late + tempo) * self.judged)

    @property
    def total(self) -> float:
        """The root sum of squares of `posture` and `timing`."""
        return float(np.linalg.norm([self.posture, self.timing]))


def counted_deviation(directions: Array, nodes: Array, discount: Array) -> Array:
    """The angle between directions (…, 3) in degrees, shrunk along the band of normal variation."""
    offset = directions - nodes
    shrunk = np.einsum("...i,...ij,...j->...", offset, discount, offset) / ((offset**2).sum(axis=-1) + 1e-30)
    counted: Array = degrees_between(directions, nodes) * np.sqrt(shrunk)
    return counted
