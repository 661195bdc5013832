"""What is learned from about one exercise. A model keeps it, so that it can be fitted again."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.bodies import EXERCISE_RECIPE, PAPER_RECIPE, prepare_all
from gftmocap.features.stored import bodies_from_state, bodies_to_state
from gftmocap.learning.stored import checked
from gftmocap.learning.subjects import Subjects
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Body, Recipe
from gftmocap.preprocess.joints import seen_joints, shared_joints
from gftmocap.preprocess.kinds import for_kind_of
from gftmocap.quality.learning.summaries import Summary, summaries
from gftmocap.vectors import Mask
from gftmocap.wording import listed

MOST_EXAMPLES = 2000
"""The most recordings of one exercise to learn from."""

_QUORUM = 0.8

_logger = logging.getLogger(__name__)


class Examples(NamedTuple):
    """The usable training recordings of one exercise.

    Attributes:
        bodies: Each as it was prepared.
        paper_bodies: For the preset, each as the paper prepares it too.
        values: Each one's score, or 1 for correct and −1 for wrong.
        subjects: Who did each.
    """

    bodies: list[Body]
    paper_bodies: list[Body] | None
    values: Array
    subjects: Subjects

    @classmethod
    def of(
        cls, motions: Sequence[Motion], values: Array, subjects: Subjects, modes: Array, *, paper: bool
    ) -> tuple[Examples, list[Summary]]:
        """The examples on the joints that nearly all track, with their summaries. Notes name the rest."""
        if len(motions) > MOST_EXAMPLES:
            raise MotionError(
                f"{len(motions)} recordings of one exercise are too many; the limit is {MOST_EXAMPLES}."
            )
        joints, note = shared_joints(motions, EXERCISE_RECIPE, quorum=_QUORUM)
        shown = [motion for motion in motions if seen_joints(motion)] or motions
        recipe, paper_recipe = (
            for_kind_of(shown, r, "depth", "travel") for r in (EXERCISE_RECIPE, PAPER_RECIPE)
        )
        rows, found = usable(summaries(motions, joints, modes, recipe))
        if note:
            _logger.warning("The model sees faults of %s alone. %s", ", ".join(joints), note)
        sensed = prepare_all([motions[row] for row in rows], paper_recipe, joints) if paper else None
        return cls([summary.body for summary in found], sensed, values[rows], subjects[rows]), found

    def summarised(self, modes: Array) -> tuple[Examples, list[Summary]]:
        """Those of the examples that are usable, with their summaries."""
        rows, found = usable(summaries(self.bodies, self.joints, modes, self.recipe))
        sensed = self.paper_bodies and [self.paper_bodies[row] for row in rows]
        return Examples([s.body for s in found], sensed, self.values[rows], self.subjects[rows]), found

    @property
    def joints(self) -> tuple[str, ...]:
        """The joints of every body."""
        return self.bodies[0].rough.joints

    @property
    def recipe(self) -> Recipe:
        """How they were prepared."""
        return self.bodies[0].recipe

    def one_take(self) -> str:
        """The start of a refusal."""
        return f"{listed((b.rough.name for b in self.bodies), 3)}: are all copies or parts of one recording"

    def to_state(self) -> dict[str, Any]:
        """As arrays and JSON."""
        return {
            "bodies": bodies_to_state(self.bodies),
            "paper_bodies": self.paper_bodies and bodies_to_state(self.paper_bodies),
            "values": self.values,
            "subjects": self.subjects.to_state(),
        }

    @classmethod
    def from_state(
        cls, state: dict[str, Any], recipe: Recipe, paper_recipe: Recipe | None, joints: tuple[str, ...]
    ) -> Examples:
        """Check and rebuild."""
        bodies = bodies_from_state(state["bodies"], recipe, joints)
        sensed = bodies_from_state(state["paper_bodies"], paper_recipe, joints) if paper_recipe else None
        if len(sensed or bodies) != len(bodies):
            raise ValueError("expected each example in both preparations")
        values, count = checked(state["values"], "f", len(bodies)), len(bodies)
        return cls(bodies, sensed, values, Subjects.from_state(state["subjects"], count))


def usable(found: Sequence[Summary | str]) -> tuple[list[int], list[Summary]]:
    """The rows that have a summary, and those. Too few are refused, and the others are named."""
    kept = {row: summary for row, summary in enumerate(found) if isinstance(summary, Summary)}
    reasons = [summary for summary in found if isinstance(summary, str)]
    if len(kept) < 3:
        few = f"Learning an exercise needs at least 3 usable recordings, not {len(kept)}."
        raise MotionError(" ".join([few, *reasons[:1]]))
    for reason in reasons:
        _logger.warning("Left out of training: %s", reason)
    return list(kept), list(kept.values())


class Stacked(NamedTuple):
    """Summaries as arrays. `views` is (examples, sides, features)."""

    views: Array
    signatures: Array
    distinct: Mask

    @classmethod
    def of(cls, found: Sequence[Summary], *, either_side: bool) -> Stacked:
        """With `either_side`, the mirror images' views too."""
        views = np.array([summary.views[: 1 + either_side] for summary in found])
        return cls(views, np.array([s.signatures for s in found]), np.array([s.distinct for s in found]))
