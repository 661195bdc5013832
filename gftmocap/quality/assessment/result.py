"""The result of `assess`."""

from __future__ import annotations

import html
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gftmocap.motion import Array
from gftmocap.preprocess import Recipe
from gftmocap.preprocess.standard_body import SEGMENTS, SHOULDER_LINE
from gftmocap.quality.assessment import limbs
from gftmocap.quality.assessment.comparison import Comparison
from gftmocap.quality.assessment.feedback import Finding, findings
from gftmocap.quality.movement.angles import ANGLES, differences
from gftmocap.skeleton import STANDARD_JOINTS, mirror_pairs
from gftmocap.vectors import Mask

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

    With several references a deviation counts less the more they vary among themselves. `findings` and
    `angles` always hold the plain angles.

    Attributes:
        name: The attempt's name.
        joints: The joints that were judged.
        present: Which of the twelve segments those make.
        times: The attempt's frame times.
        comparisons: One for each repetition in the attempt.
        missed: One for each repetition that the reference has and the attempt lacks, as if standing still.
        reference_notes, attempt_notes: What the user should know of each, such as joints left out.
        repaired: The share of the attempt's positions that `repair` changed.
        recipe: How the recordings were prepared.
    """

    name: str
    joints: tuple[str, ...]
    present: Mask
    times: Array
    comparisons: tuple[Comparison, ...]
    missed: tuple[Comparison, ...]
    reference_notes: tuple[str, ...]
    attempt_notes: tuple[str, ...]
    repaired: float
    recipe: Recipe
    _usual_total: Callable[[], float]

    @property
    def notes(self) -> tuple[str, ...]:
        """All that the user should know."""
        return self.reference_notes + self.attempt_notes

    @cached_property
    def _by_limb(self) -> Array:
        """Posture and timing, (2, limbs), over all repetitions."""
        return _rms([(c.posture, c.timing) for c in self.comparisons + self.missed])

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
            "range_deg": np.mean([c.measures.range_deg for c in self.comparisons], axis=0),
            "reference_range_deg": np.mean(
                [np.median(c.template.measures.range_deg, axis=0) for c in self.comparisons], axis=0
            ),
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
        values, names = self._at_joints(np.concatenate([c.deviation for c in self.comparisons + self.missed]))
        return pd.Series(_rms(values), names, name="deviation_deg")

    def _on_frames(self, values: list[Array]) -> tuple[Array, pd.Index]:
        known = np.concatenate([c.times for c in self.comparisons])
        columns = [np.interp(self.times, known, column) for column in np.concatenate(values).T]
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
        offsets = [np.subtract(*c.poses) for c in self.comparisons + self.missed]
        energy = (basis.transform(np.concatenate(offsets)[:, columns]) ** 2).sum(axis=-1).mean(axis=0)
        return basis.modes.assign(energy=energy, share=energy / max(energy.sum(), 1e-20))

    @property
    def repetitions(self) -> pd.DataFrame:
        """DataFrame(repetition, start_s, end_s, total_deg, posture_deg, timing_deg, worst_limb)."""
        rows = [
            (number, c.times[0], c.times[-1], c.total, posture, timing, limbs.NAMES[worst])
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
                        c.seen[:, ANGLES[k].segments].all(axis=1), degrees[:, k], np.nan
                    )
                    for k in kept
                }
            )
            for number, c in enumerate(self.comparisons, 1)
            for degrees in [differences(c.directions, c.template.nodes)[0]]
        ]
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def findings(self) -> pd.DataFrame:
        """DataFrame(repetition, limb, measure, amount, unit, start_s, end_s, text), each worst limb first."""
        rows = [(number, *found) for number, c in enumerate(self.comparisons, 1) for found in findings(c)]
        return pd.DataFrame(rows, columns=["repetition", *Finding._fields])

    @property
    def feedback(self) -> list[str]:
        """The findings as sentences, worst limb first; empty if nothing lies outside the normal variation.

        A fault that recurs is given once, from the repetition where it is largest.
        """
        done, table = len(self.comparisons), self.findings
        count = f"{done} of the reference's {done + len(self.missed)} repetitions done"
        lines = [f"{count}; the rest count as standing still"] * bool(self.missed)
        # A limb that jitters in some repetitions is not to be trusted in the others.
        shaking = table["measure"] == "shake"
        table = table[shaking | ~table["limb"].isin(table["limb"][shaking])]
        table = table.iloc[np.argsort(-self.per_limb[table["limb"]].to_numpy(), kind="stable")]
        for _, rows in table.groupby(["limb", "measure", table["amount"] > 0], sort=False):
            worst = rows.iloc[rows["amount"].abs().argmax()]
            others = ", ".join(str(number) for number in rows["repetition"] if number != worst["repetition"])
            where = f" (repetition {worst['repetition']}{'; also ' * bool(others)}{others})"
            lines.append(worst["text"] + where * (done > 1))
        return lines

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
            "feedback": self.feedback,
            "repaired": self.repaired,
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        done = len(self.comparisons)
        return (
            f"<Assessment of {self.name!r}: total {self.total:.1f}° (posture {self.posture:.1f}°, "
            f"timing {self.timing:.1f}°), {done} repetition{'s' * (done > 1)}>"
        )

    def _repr_html_(self) -> str:
        lines = "".join(f"<li>{html.escape(line)}</li>" for line in self.feedback)
        table = self.limbs.to_html(index=False, float_format="{:.1f}".format)
        return f"<p>{html.escape(repr(self)[1:-1])}</p><ul>{lines}</ul>{table}"
