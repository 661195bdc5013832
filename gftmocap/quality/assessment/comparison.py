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
from gftmocap.preprocess.resampling import bridged, sample_at
from gftmocap.preprocess.standard_body import SEGMENTS, SPINE
from gftmocap.quality.assessment import limbs
from gftmocap.quality.assessment.form import excess, form_squares, swings
from gftmocap.quality.assessment.template import SPREADS, TOLERANCE_DEG, Template, spread
from gftmocap.vectors import Mask, degrees_between, unit

WEIGHTS = {
    "path": 1.0,
    "lean": 6.0,
    "form": 0.5,
    "excess": 0.3,
    "flexion": 0.7,
    "range": 2.0,
    "side_range": 2.0,
    "turn": 1.5,
    "side_turn": 2.0,
    "tempo": 0.15,
}
"""Each term's weight in the square of the total."""

_TIMING = ("turn", "side_turn", "tempo")
_SPINE = np.arange(len(SEGMENTS)) == SPINE
_PATH_GAIN, _FORM_GAIN = 0.5, 5.0  # people's poses differ by ten times as much as their forms
_FORM_SHARES = np.where(_SPINE | (limbs.LIMB_OF != limbs.TRUNK), 1, 2) * limbs.SHARES  # no pose to mistake
_TREMOR_GAIN = 2.0  # about half of a trembling lies in the band that is measured
_TRACKERS = 5.0  # spreads of the references' tremor at which ours counts half: trackers' noise varies widely
_TEMPO_DEG = 10.0  # for a duration that is e times the reference's
_KNEE_DEG = 2 * TOLERANCE_DEG
_SWEEPS = 3.0  # a limb's typical speed, in ranges a repetition


class Check(NamedTuple):
    """For each limb: a measure less the references' median, their spread, and degrees per unit of both.

    A difference within the `resolution` of the measure does not count.
    """

    difference: Array
    spread: Array
    degrees: Array
    resolution: float

    @classmethod
    def of(cls, value: Array, references: Array, degrees: Array | float, resolution: float = 0.0) -> Check:
        """Set a value (limbs,) against the references' (references, limbs)."""
        difference = value - np.median(references, axis=0)
        return cls(difference, np.hypot(spread(references), resolution), degrees + 0 * value, resolution)

    @property
    def counted(self) -> Array:
        """The difference in degrees, shrunk where the references vary."""
        beyond = self.difference - np.clip(self.difference, -self.resolution, self.resolution)
        return np.asarray(beyond * self.degrees / np.hypot(1, self.spread * self.degrees / TOLERANCE_DEG))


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
    return np.asarray(_KNEE_DEG**2 * np.log1p(np.maximum(squares, 0) / _KNEE_DEG**2))


@dataclass(frozen=True, eq=False)
class Comparison:
    """What differs in one repetition, or in a recording's typical one.

    Attributes:
        repetition, template: What is compared.
        judged: (limbs,), those whose posture and timing count.
        watched: (limbs,), those whose shake counts.
        times: (nodes,), when the attempt reached each of the template's nodes.
        view: The `Performance`'s.
    """

    repetition: Repetition
    template: Template
    judged: Mask
    watched: Mask
    times: Array
    view: str = ""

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

    def _nearest(self) -> Array:
        """The `directions`, each moved towards the template's by up to a node's step along its path.

        The alignment is no more exact than that. Where either was not seen, their difference is bridged; but
        an attempt that stops on the way stays where it stopped.
        """
        nodes, weights = self.template.nodes, self.template.weights[:, None]
        offsets, steps = self.directions - nodes, np.gradient(nodes, axis=0)
        along, squares = ((steps * other * weights).sum(axis=(1, 2)) for other in (offsets, steps))
        offsets -= np.clip(along / (squares + 1e-12), -1, 1)[:, None, None] * steps
        stopped = ~self.repetition.shown[:, None] & (self.finished < 1)
        seen = np.pad((self.repetition.seen | stopped) & self.template.seen, ((1, 1), (0, 0)), "edge")
        sure = seen[:-2] & seen[1:-1] & seen[2:]  # smoothing spreads a gap
        for segment in np.flatnonzero(sure.any(axis=0) & ~sure.all(axis=0)):
            offsets[:, segment] = bridged(np.where(sure[:, [segment]], offsets[:, segment], np.nan))
        return unit(nodes + offsets)

    @cached_property
    def _terms(self) -> dict[str, Array]:
        """Each of the `WEIGHTS`' terms, (limbs,), in weighted square degrees."""
        template, (alone, paired) = self.template, self.template.shares
        directions = self._nearest()
        # One frame can set a range, so the score takes the extent in its place.
        ours = self.measures._replace(range_deg=limbs.extent(directions))
        against = checks(ours, template.measures._replace(range_deg=template.extents))
        # A limb is not short for its twin's overshoot: it can only have lost what people may have.
        lost = against["range"].difference - SPREADS * against["range"].spread
        sides = against["side_range"]
        against["side_range"] = sides._replace(difference=np.maximum(sides.difference, lost))
        counted = {name: check.counted for name, check in against.items()}
        own = alone * np.sqrt(1 - paired / 2)  # what both sides do wrong alike is shared by them
        degrees = {
            "flexion": Check.of(limbs.flexion(directions), template.flexion, 1.0).counted / template.leeway,
            "range": own * np.minimum(counted["range"], 0),
            "side_range": paired * np.minimum(counted["side_range"], 0),
            "turn": own * counted["turn"],
            "side_turn": paired * np.maximum(counted["side_turn"], 0),
            "tempo": alone * counted["tempo"],
        }
        terms = {name: _eased(value**2 - limbs.SHARES @ template.error) for name, value in degrees.items()}
        # The alignment follows the limb that moves most. If that one is late, the others are still on time.
        times = np.append(0, np.cumsum(self.repetition.steps_s + 1e-9))
        by_clock = np.interp(template.times / template.times[-1], times / times[-1], np.arange(len(times)))
        aligned, timed = self._along(directions), self._along(unit(sample_at(directions, by_clock)))
        on_time = sum(WEIGHTS[name] * (timed[name] - aligned[name]) for name in aligned) < 0
        terms |= {name: np.where(on_time, timed[name], aligned[name]) for name in aligned}
        return {name: WEIGHTS[name] * term * self.judged for name, term in terms.items()}

    def _along(self, directions: Array) -> dict[str, Array]:
        """The terms that compare each node with the template's."""
        template, unknown, swung = self.template, self.template.error, swings(directions)
        off = np.degrees(directions - template.nodes)
        path = np.einsum("nsi,nsij,nsj->s", off, template.discount, off) / len(off)
        path = _eased(_PATH_GAIN**2 * (path - unknown))
        form = form_squares(swung, template.swings, template.weights)
        return {
            "path": limbs.SHARES @ (path * ~_SPINE),
            "lean": limbs.SHARES @ (path * _SPINE),
            "form": _FORM_SHARES @ _eased(_FORM_GAIN**2 * (form - unknown)),
            "excess": limbs.SHARES
            @ excess(swung, template.reaches, template.weights, unknown)
            * _KNEE_DEG**2,
        }

    @cached_property
    def posture(self) -> Array:
        """(limbs,): path, form, excess, flexion, missing range and tremor together."""
        # The band excuses a little less range, but neither standing still nor stopping on the way.
        usual = np.median(self.template.measures.range_deg, axis=0)
        undone = 1 - self.finished * np.minimum(self.measures.range_deg / (usual + 1e-9), 1)
        squares = sum(term for name, term in self._terms.items() if name not in _TIMING)
        squares += (self.template.shares[0] * undone**3 * usual) ** 2 * self.judged
        usual, scatter = self.template.tremor
        beyond = np.maximum(self.repetition.tremor - usual, 0)
        tremor = (
            _TREMOR_GAIN
            * beyond**2
            / (beyond + _TRACKERS * scatter * self.template.leeway[limbs.LIMB_OF] + 1e-12)
        )
        return np.asarray(np.sqrt(squares) + np.sqrt(limbs.SHARES @ tremor**2) * self.watched)

    @cached_property
    def timing(self) -> Array:
        """(limbs,): the degrees by which rhythm, tempo or lagging behind the other side put a limb off."""
        return np.sqrt(sum(self._terms[name] for name in _TIMING))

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
