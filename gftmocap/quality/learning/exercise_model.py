"""All that an estimator learns about one exercise."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.bodies import EXERCISE_RECIPE
from gftmocap.learning.batches import batches
from gftmocap.learning.stored import checked
from gftmocap.learning.subjects import Subjects
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import usable_joints
from gftmocap.quality.learning.learners import KernelRidge, Novelty
from gftmocap.quality.learning.paper_machine import PaperMachine
from gftmocap.quality.learning.summaries import Summary, summaries
from gftmocap.quality.movement.likeness import (
    SIGNATURE_SIZE,
    Bars,
    another_exercise,
    checked_signatures,
    effort,
    hardly_tried,
    likeness,
)
from gftmocap.skeleton import standard_subset
from gftmocap.vectors import Mask
from gftmocap.wording import listed

MOST_EXAMPLES = 2000
"""The most recordings of one exercise to learn from."""

_KINDRED = 0.65  # this like three examples, a recording is a rare way of doing the exercise
_PARTS: dict[str, Any] = {"ridge": KernelRidge, "novelty": Novelty, "machine": PaperMachine}


class Examples(NamedTuple):
    """The usable training examples of one exercise. `views` is (examples, sides, features)."""

    motions: list[Motion]
    joints: tuple[str, ...]
    views: Array
    signatures: Array
    distinct: Mask
    values: Array
    subjects: Subjects

    @classmethod
    def of(
        cls, motions: Sequence[Motion], values: Array, subjects: Subjects, *, either_side: bool
    ) -> Examples:
        """Summarise the motions on the joints that nearly all track. Notes name what is left out."""
        if len(motions) > MOST_EXAMPLES:
            raise MotionError(
                f"{len(motions)} recordings of one exercise are too many; the limit is {MOST_EXAMPLES}."
            )
        counts: Counter[str] = Counter()
        for motion in motions:
            with suppress(MotionError):
                counts.update(usable_joints(motion, EXERCISE_RECIPE))
        joints = standard_subset(joint for joint in counts if counts[joint] >= 0.8 * max(counts.values()))
        found = summaries(motions, joints)
        kept = {row: summary for row, summary in enumerate(found) if isinstance(summary, Summary)}
        reasons = [summary for summary in found if isinstance(summary, str)]
        if len(kept) < 3:
            few = f"Learning an exercise needs at least 3 usable recordings, not {len(kept)}."
            raise MotionError(" ".join([few, *reasons[:1]]))
        for reason in reasons:
            logging.getLogger(__name__).warning("Left out of training: %s", reason)
        if dropped := ", ".join(joint for joint in standard_subset(counts) if joint not in joints):
            logging.getLogger(__name__).warning(
                "The model cannot see faults of %s: over a fifth of the examples do not track them.", dropped
            )
        rows = list(kept)
        views = np.array([summary.views[: 1 + either_side] for summary in kept.values()])
        signatures = np.array([summary.signatures for summary in kept.values()])
        distinct = np.array([summary.distinct for summary in kept.values()])
        return cls(
            [motions[row] for row in rows], joints, views, signatures, distinct, values[rows], subjects[rows]
        )

    def one_take(self) -> str:
        """The start of a refusal."""
        return f"{listed((m.name for m in self.motions), 3)}: are all copies or parts of one recording"


class Answers(NamedTuple):
    """For each motion: the learner's value and the novelty, or NaN and the reason why it is refused."""

    values: Array
    novelty: Array
    refusals: list[str]


@dataclass(frozen=True, eq=False)
class ExerciseModel:
    """One exercise.

    Attributes:
        joints: The joints that it needs.
        signatures: (examples, 1, size), which tell it from other exercises. If no example moves clearly
            there are none, and nothing is refused as another exercise.
        least_likeness: A motion with a lower mean likeness to them, and close to none, is another exercise.
        least_effort: The least `effort` among the examples. A motion with under half of it gets no score.
        ridge, machine, novelty: Its learners; any may be None.
        scale: For scores, (2, levels): each level of the user's scale, and the learner's value for it.
        errors: For scores, the sorted errors of the learner's value on left-out subjects.
    """

    joints: tuple[str, ...]
    signatures: Array | None
    least_likeness: float
    least_effort: float
    ridge: KernelRidge | None = None
    machine: PaperMachine | None = None
    novelty: Novelty | None = None
    scale: Array | None = None
    errors: Array | None = None

    @classmethod
    def of(cls, examples: Examples, **learned: Any) -> ExerciseModel:
        """The model of some examples, with what was `learned` from them."""
        if not examples.distinct.any():
            return cls(examples.joints, None, 0.0, 0.0, **learned)
        clear, subjects = examples.signatures[examples.distinct], examples.subjects.people[examples.distinct]
        least = min(effort(signature, clear) for signature in examples.signatures)
        return cls(examples.joints, clear[:, :1], Bars.of(clear, subjects).refused, least, **learned)

    def answer(self, motions: Sequence[Motion], *, either_side: bool) -> Answers:
        """Judge motions."""
        found = summaries(motions, self.joints)
        refusals = [self._refusal(motion, summary) for motion, summary in zip(motions, found, strict=True)]
        kept = {row: s for row, s in enumerate(found) if isinstance(s, Summary) and not refusals[row]}
        values, novelty = np.full((2, len(motions)), np.nan)
        for rows in batches(np.array(list(kept))):
            views = np.array([kept[row].views[: 1 + either_side] for row in rows])
            if self.ridge:
                values[rows] = self.ridge.predict(views)
            if self.machine:
                values[rows] = self.machine.predict([motions[row] for row in rows])
            if self.novelty:
                novelty[rows] = self.novelty.predict(views)
        return Answers(values, novelty, refusals)

    def _refusal(self, motion: Motion, summary: Summary | str) -> str:
        if isinstance(summary, str):
            return summary
        if self.signatures is None:
            return ""
        if summary.distinct and not hardly_tried(summary.signatures, self.signatures):
            found = np.sort(likeness(summary.signatures[None], self.signatures)[0])
            if found.mean() < self.least_likeness and found[-3:].mean() < _KINDRED:
                return another_exercise(motion.name, float(found.mean()), self.least_likeness)
        # Far from all examples a kernel's answer drifts to their average, which is a good score.
        share = effort(summary.signatures, self.signatures)
        if self.scale is not None and share < self.least_effort / 2:
            return (
                f"{motion.name}: gets no score, as it moves far less than any example ({share:.0%} of their "
                f"usual range, and their least is {self.least_effort:.0%}). Add such attempts to training."
            )
        return ""

    def to_state(self) -> dict[str, Any]:
        """All that was learned, as arrays and JSON."""
        return vars(self) | {key: (part := getattr(self, key)) and part.to_state() for key in _PARTS}

    @classmethod
    def from_state(cls, state: dict[str, Any], *, scores: bool) -> ExerciseModel:
        """Check and rebuild the model of a scorer or a classifier."""
        joints = standard_subset(state["joints"])
        parts = {key: kind.from_state(state[key]) for key, kind in _PARTS.items() if state[key] is not None}
        if list(joints) != list(state["joints"]) or not parts.keys() - ({"novelty"} if scores else set()):
            raise ValueError("its joints are not standard ones, or it has learned nothing")
        if scores:
            parts |= {
                "scale": checked(state["scale"], "f", 2, None),
                "errors": checked(state["errors"], "f", None),
            }
        if (signatures := state["signatures"]) is not None:
            signatures = checked_signatures(checked(signatures, "f", None, 1, SIGNATURE_SIZE))
        least_likeness, least_effort = (
            float(checked(state[key], "f")) for key in ("least_likeness", "least_effort")
        )
        return cls(joints, signatures, least_likeness, least_effort, **parts)
