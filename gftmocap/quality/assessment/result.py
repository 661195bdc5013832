"""The result of `assess`."""

from __future__ import annotations

import html
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gftmocap.features.performance import Performance
from gftmocap.features.repetitions import Repetition
from gftmocap.motion import Array
from gftmocap.preprocess import Recipe
from gftmocap.preprocess.standard_body import SEGMENTS, SHOULDER_LINE
from gftmocap.quality.assessment import limbs
from gftmocap.quality.assessment.comparison import Comparison
from gftmocap.quality.assessment.curves import curve_table, range_table
from gftmocap.quality.assessment.feedback import Fault, faults, told, too_few
from gftmocap.quality.assessment.findings import Finding
from gftmocap.quality.movement.angles import ANGLES, differences
from gftmocap.skeleton import STANDARD_JOINTS, mirror_pairs
from gftmocap.vectors import Mask, degrees_between
from gftmocap.wording import number_of

_ENDS = [
    {"neck"} if index == SHOULDER_LINE else {"pelvis"} if s.name == "hip_line" else {s.start, s.end}
    for index, s in enumerate(SEGMENTS)
]
_MEETS = np.array([[joint in ends for ends in _ENDS] for joint in STANDARD_JOINTS])


def _rms(values: Any) -> Array:
    root: Array = np.sqrt(np.mean(np.square(values), axis=0))
    return root


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """How an attempt differs from a reference. Every score is in degrees, and 0 is a perfect match.

    Scores are those of the typical repetition. With several references a deviation counts less the more they
    vary among themselves. `findings`, `angles`, `curves` and `ranges` always hold plain angles.

    Attributes:
        name: The attempt's name.
        joints: The joints that were judged.
        present: Which of the twelve segments those make, of the limbs that were asked for.
        times: The attempt's frame times.
        comparisons: One for each repetition that is judged or, without a whole one, for what was done.
        count: The number of repetitions done.
        prescribed: The number under which that is a finding.
        reference_notes, attempt_notes: What the user should know of each, such as joints left out.
        repaired: The share of the attempt's positions that `repair` changed.
        recipe: How the recordings were prepared.
        performance: The attempt as it was prepared, in every frame.
    """

    name: str
    joints: tuple[str, ...]
    present: Mask
    times: Array
    comparisons: tuple[Comparison, ...]
    count: int
    prescribed: int
    reference_notes: tuple[str, ...]
    attempt_notes: tuple[str, ...]
    repaired: float
    recipe: Recipe
    _usual_total: Callable[[], float]
    performance: Performance

    @property
    def notes(self) -> tuple[str, ...]:
        """All that the user should know."""
        return self.reference_notes + self.attempt_notes

    @cached_property
    def typical(self) -> Comparison:
        """That of the typical repetition, which has their median pose at each phase."""
        if len(self.comparisons) == 1:
            return self.comparisons[0]
        typical = Repetition.typical([comparison.repetition for comparison in self.comparisons])
        return replace(self.comparisons[0], repetition=typical)

    @property
    def _by_limb(self) -> Array:
        """Posture and timing, (2, limbs)."""
        return np.array([self.typical.posture, self.typical.timing])

    @property
    def _whole(self) -> list[Comparison]:
        return [comparison for comparison in self.comparisons if comparison.finished == 1]

    @property
    def consistency(self) -> float:
        """Plain degrees by which the moving segments differ from one repetition to the next; NaN for one.

        It is the standard deviation about the typical repetition, so 0 is perfectly consistent.
        """
        weights = self.typical.template.weights * self.typical.judged[limbs.LIMB_OF]
        off = [degrees_between(c.directions, self.typical.directions) ** 2 @ weights for c in self._whole]
        return float(np.sqrt(np.mean(off) / weights.sum() * len(off) / (len(off) - 1))) if off[1:] else np.nan

    @property
    def fatigue(self) -> float:
        """The percentage of its range that the movement loses over the set; NaN under three repetitions.

        It is the fall of a line through the moving limbs' ranges, as a share of that line's larger end.
        """
        if len(whole := self._whole) < 3:
            return np.nan
        moving = self.typical.template.shares[0] * self.typical.judged
        line = np.polyfit(np.linspace(0, 1, len(whole)), [c.measures.range_deg @ moving for c in whole], 1)
        first, last = np.polyval(line, [0, 1])
        return float(100 * (first - last) / max(first, last, 1e-9))

    @property
    def total(self) -> float:
        """The quality measure: the root sum of squares of `per_limb`, and of `posture` and `timing`."""
        return float(np.linalg.norm(self._by_limb))

    @property
    def posture(self) -> float:
        """The part of `total` from where the limbs went."""
        return float(np.linalg.norm(self._by_limb[0]))

    @property
    def timing(self) -> float:
        """The part of `total` from when they went there."""
        return float(np.linalg.norm(self._by_limb[1]))

    @property
    def n_references(self) -> int:
        """The number of recordings in the reference."""
        return len(self.comparisons[0].template.members)

    @cached_property
    def usual_total(self) -> float:
        """The median `total` of the references against each other, to read `total` by; NaN for one."""
        return self._usual_total()

    @property
    def limbs(self) -> pd.DataFrame:
        """DataFrame(limb, deviation_deg, posture_deg, timing_deg, range_deg, reference_range_deg)."""
        posture, timing = self._by_limb
        columns = {
            "limb": limbs.NAMES,
            "deviation_deg": np.hypot(posture, timing),
            "posture_deg": posture,
            "timing_deg": timing,
            "range_deg": self.typical.measures.range_deg,
            "reference_range_deg": np.median(self.typical.template.measures.range_deg, axis=0),
        }
        return pd.DataFrame(columns)[limbs.SHARES @ self.present > 0].reset_index(drop=True)

    @property
    def per_limb(self) -> pd.Series:
        """Each limb's deviation; the largest is the limb to look at first."""
        return self.limbs.set_index("limb")["deviation_deg"]

    def _at_joints(self, deviation: Array) -> tuple[Array, pd.Index]:
        """A joint's deviation is the mean of the segments that meet at it."""
        meets = _MEETS & self.present
        kept = meets.any(axis=1) & np.isin(STANDARD_JOINTS, self.joints)
        names = pd.Index(np.array(STANDARD_JOINTS)[kept], name="joint")
        return deviation @ meets[kept].T / meets[kept].sum(axis=1), names

    @property
    def per_joint(self) -> pd.Series:
        """Each joint's deviation along the aligned path."""
        values, names = self._at_joints(self.typical.deviation)
        return pd.Series(_rms(values), names, name="deviation_deg")

    def _on_frames(self, values: list[Array]) -> tuple[Array, pd.Index]:
        known = np.concatenate([c.times for c in self.comparisons])
        order = np.argsort(known, kind="stable")
        columns = [np.interp(self.times, known[order], column) for column in np.concatenate(values)[order].T]
        return np.transpose(columns), pd.Index(self.times, name="time_s")

    @property
    def per_frame(self) -> pd.Series:
        """The body's deviation at each of the attempt's frames. A pause has that of the poses around it."""
        shares = limbs.SHARES.sum(axis=0)[:, None]
        values, times = self._on_frames([np.sqrt(c.deviation**2 @ shares) for c in self.comparisons])
        return pd.Series(values[:, 0], times, name="deviation_deg")

    @property
    def joint_map(self) -> pd.DataFrame:
        """The deviation with a row for each of the attempt's frames and a column for each joint."""
        values, times = self._on_frames([c.deviation for c in self.comparisons])
        at_joints, names = self._at_joints(values)
        return pd.DataFrame(at_joints, times, names)

    @property
    def left_right(self) -> pd.DataFrame:
        """DataFrame(part, left_deg, right_deg, difference_deg) for limbs and joints; left less right."""
        both = pd.concat([self.per_limb, self.per_joint])
        rows = [
            (left.removeprefix("left_"), both[left], both[right]) for left, right in mirror_pairs(both.index)
        ]
        table = pd.DataFrame(rows, columns=["part", "left_deg", "right_deg"])
        return table.assign(difference_deg=table["left_deg"] - table["right_deg"])

    @property
    def per_mode(self) -> pd.DataFrame:
        """The modes of the natural graph, with the `energy` and `share` of the aligned difference in each.

        Energy is the mean square, in body sizes, on a body of standard proportions, before any band.
        """
        from gftmocap.spectral import resolve_basis

        basis = resolve_basis("natural", self.joints)
        columns = [STANDARD_JOINTS.index(joint) for joint in basis.joints]
        offsets = np.subtract(*self.typical.poses)
        energy = (basis.transform(offsets[:, columns]) ** 2).sum(axis=-1).mean(axis=0)
        return basis.modes.assign(energy=energy, share=energy / max(energy.sum(), 1e-20))

    @property
    def repetitions(self) -> pd.DataFrame:
        """DataFrame(repetition, start_s, end_s, total_deg, posture_deg, timing_deg, worst_limb)."""
        rows = [
            (number, *c.span, c.total, posture, timing, limbs.NAMES[worst])
            for number, c in enumerate(self.comparisons, 1)
            for posture, timing in [np.linalg.norm([c.posture, c.timing], axis=1)]
            for worst in [np.hypot(c.posture, c.timing).argmax()]
        ]
        names = "repetition", "start_s", "end_s", "total_deg", "posture_deg", "timing_deg", "worst_limb"
        return pd.DataFrame(rows, columns=names)

    @property
    def angles(self) -> pd.DataFrame:
        """The alignment, a row a node: repetition, time_s, reference_time_s, and each angle's difference."""
        kept = [column for column, angle in enumerate(ANGLES) if self.present[list(angle.segments)].all()]
        tables = [
            pd.DataFrame(
                {"repetition": number, "time_s": c.times, "reference_time_s": c.template.times}
                | {
                    f"{ANGLES[k].name}_deg": np.where(
                        c.repetition.seen[:, ANGLES[k].segments].all(axis=1), degrees[:, k], np.nan
                    )
                    for k in kept
                }
            )
            for number, c in enumerate(self.comparisons, 1)
            for degrees in [differences(c.directions, c.template.nodes)[0]]
        ]
        return pd.concat(tables, ignore_index=True)

    @property
    def curves(self) -> pd.DataFrame:
        """The plain joint angles of each repetition, a row a node, with the references' median and band.

        DataFrame(repetition, angle, percent, time_s, angle_deg, reference_deg, reference_low_deg,
        reference_high_deg). `percent` is of the movement's way, and an angle that was not measured is NaN.
        """
        return curve_table(self.comparisons, self.present)

    @property
    def ranges(self) -> pd.DataFrame:
        """Each repetition's ranges of motion, with the references' median and band.

        DataFrame(repetition, angle, least_deg, most_deg, range_deg, reference_range_deg, reference_low_deg,
        reference_high_deg).
        """
        return range_table(self.comparisons, self.present)

    @cached_property
    def _faults(self) -> list[Fault]:
        span = float(self.times[0]), float(self.times[-1])
        return too_few(self.count, self.prescribed, span) + faults(self.comparisons, np.hypot(*self._by_limb))

    @cached_property
    def findings(self) -> pd.DataFrame:
        """DataFrame(repetition, limb, measure, amount, unit, start_s, end_s, text, grade), the worst first.

        A fault has a row for each repetition that shows it, and one grade. Too few repetitions have none.
        """
        rows = [
            (number or None, *found[:-1], fault.grade)
            for fault in self._faults
            for number, found in fault.found.items()
        ]
        table = pd.DataFrame(rows, columns=["repetition", *Finding._fields[:-1], "grade"])
        return table.astype({"repetition": "Int64"})

    @property
    def feedback(self) -> list[str]:
        """At most three findings as graded sentences; empty if nothing lies outside the normal variation.

        A fault that recurs is given once, from the repetition where it is largest.
        """
        return [fault.sentence(numbered=len(self.comparisons) > 1) for fault in told(self._faults)]

    @property
    def grade(self) -> str:
        """The highest grade of any finding: "slight", "clear" or "marked", or "" without one."""
        return max(self._faults, key=lambda fault: fault.severity).grade if self._faults else ""

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by name, each without an index."""
        return {
            "findings": self.findings,
            "repetitions": self.repetitions,
            "limbs": self.limbs,
            "joints": self.per_joint.reset_index(),
            "left_right": self.left_right,
            "modes": self.per_mode,
            "frames": self.joint_map.add_suffix("_deg").assign(body_deg=self.per_frame).reset_index(),
            "angles": self.angles,
            "curves": self.curves,
            "ranges": self.ranges,
        }

    def summary(self) -> dict[str, Any]:
        """The main results as plain values."""
        return {
            "attempt": self.name,
            "total_deg": self.total,
            "posture_deg": self.posture,
            "timing_deg": self.timing,
            "usual_total_deg": self.usual_total,
            "per_limb": self.per_limb.to_dict(),
            "per_joint": self.per_joint.to_dict(),
            "repetitions": self.repetitions.to_dict(orient="records"),
            "count": self.count,
            "prescribed": self.prescribed,
            "consistency_deg": self.consistency,
            "fatigue_percent": self.fatigue,
            "grade": self.grade,
            "feedback": self.feedback,
            "repaired": self.repaired,
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return (
            f"<Assessment of {self.name!r}: total {self.total:.1f}° (posture {self.posture:.1f}°, "
            f"timing {self.timing:.1f}°), {number_of(self.count, 'repetition')}>"
        )

    def _repr_html_(self) -> str:
        lines = "".join(f"<li>{html.escape(line)}</li>" for line in self.feedback)
        table = self.limbs.to_html(index=False, float_format="{:.1f}".format)
        return f"<p>{html.escape(repr(self)[1:-1])}</p><ul>{lines}</ul>{table}"
