"""All that an estimator learns about one exercise."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from gftmocap.features.stored import checked_recipe
from gftmocap.learning.batches import batches
from gftmocap.learning.stored import checked
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Recipe
from gftmocap.quality.learning.examples import Examples, Stacked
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
    usual_extents,
)
from gftmocap.skeleton import STANDARD_JOINTS, standard_subset

_KINDRED = 0.65  # this like three examples, a recording is a rare way of doing the exercise
_PARTS: dict[str, Any] = {"ridge": KernelRidge, "novelty": Novelty, "machine": PaperMachine}


class Answers(NamedTuple):
    """For each motion: the learner's value, the novelty and the share repaired, or NaN and a refusal."""

    values: Array
    novelty: Array
    repaired: Array
    refusals: list[str]


@dataclass(frozen=True, eq=False)
class ExerciseModel:
    """One exercise.

    Attributes:
        recipe: How recordings are prepared.
        joints: The joints that it needs.
        modes: The `figure_modes` of its graph.
        examples: What it learned from, if it keeps that.
        signatures: (examples, 1, size), which tell it from other exercises. If no example moves clearly
            there are none, and nothing is refused as another exercise.
        least_likeness: A motion with a lower mean likeness to them, and close to none, is another exercise.
        least_effort: The least `effort` among the examples. A motion with under half of it gets no score.
        ridge, machine, novelty: Its learners; any may be None.
        scale: For scores, (2, levels): each level of the user's scale, and the learner's value for it.
        errors: For scores, the sorted errors of the learner's value on left-out subjects.
    """

    recipe: Recipe
    joints: tuple[str, ...]
    modes: Array
    examples: Examples | None
    signatures: Array | None
    least_likeness: float
    least_effort: float
    ridge: KernelRidge | None = None
    machine: PaperMachine | None = None
    novelty: Novelty | None = None
    scale: Array | None = None
    errors: Array | None = None

    @classmethod
    def of(cls, examples: Examples, stacked: Stacked, modes: Array, learned: dict[str, Any]) -> ExerciseModel:
        """The model of some examples and their summaries, with what was `learned` from them."""
        known = examples.recipe, examples.joints, modes, examples
        if not stacked.distinct.any():
            return cls(*known, None, 0.0, 0.0, **learned)
        clear, subjects = stacked.signatures[stacked.distinct], examples.subjects.people[stacked.distinct]
        least = float(effort(stacked.signatures, usual_extents(clear)).min())
        return cls(*known, clear[:, :1], Bars.of(clear, subjects).refused, least, **learned)

    def answer(self, motions: Sequence[Motion], *, either_side: bool) -> Answers:
        """Judge motions."""
        found = summaries(motions, self.joints, self.modes, self.recipe)
        refusals = [summary if isinstance(summary, str) else "" for summary in found]
        made = {row: summary for row, summary in enumerate(found) if isinstance(summary, Summary)}
        for rows in batches(np.array(list(made))):
            for row, refusal in zip(rows, self._refusals([made[row] for row in rows]), strict=True):
                refusals[row] = refusal
        kept = {row: summary for row, summary in made.items() if not refusals[row]}
        values, novelty = np.full((2, len(motions)), np.nan)
        repaired = np.array([s.body.repaired if isinstance(s, Summary) else np.nan for s in found])
        for rows in batches(np.array(list(kept))):
            views = np.array([kept[row].views[: 1 + either_side] for row in rows])
            if self.ridge:
                values[rows] = self.ridge.predict(views)
            if self.machine:
                values[rows] = self.machine.predict([motions[row] for row in rows])
            if self.novelty:
                novelty[rows] = self.novelty.predict(views)
        return Answers(values, novelty, repaired, refusals)

    def _refusals(self, found: list[Summary]) -> Iterator[str]:
        if self.signatures is None:
            yield from [""] * len(found)
            return
        signed, usual = np.array([summary.signatures for summary in found]), usual_extents(self.signatures)
        table = np.sort(likeness(signed, self.signatures), axis=1)
        for summary, alike, share in zip(found, table, effort(signed, usual), strict=True):
            name = summary.body.rough.name
            unlike = alike.mean() < self.least_likeness and alike[-3:].mean() < _KINDRED
            if unlike and summary.distinct and not hardly_tried(summary.signatures, usual):
                yield another_exercise(name, float(alike.mean()), self.least_likeness)
            # Far from all examples a kernel's answer drifts to their average, which is a good score.
            elif self.scale is not None and share < self.least_effort / 2:
                yield (
                    f"{name}: gets no score, as it moves far less than any example ({share:.0%} of their "
                    f"usual range, and their least is {self.least_effort:.0%}). Add such attempts to "
                    "training."
                )
            else:
                yield ""

    def to_state(self) -> dict[str, Any]:
        """All that was learned, as arrays and JSON."""
        parts = {key: (part := getattr(self, key)) and part.to_state() for key in (*_PARTS, "examples")}
        return vars(self) | parts | {"recipe": asdict(self.recipe)}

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
        recipe, modes = (
            checked_recipe(state["recipe"]),
            checked(state["modes"], "f", *[len(STANDARD_JOINTS)] * 2),
        )
        if (examples := state["examples"]) is not None:
            paper_recipe = parts["machine"].library.recipe if "machine" in parts else None
            examples = Examples.from_state(examples, recipe, paper_recipe, joints)
        return cls(recipe, joints, modes, examples, signatures, least_likeness, least_effort, **parts)
