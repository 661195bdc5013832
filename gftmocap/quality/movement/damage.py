"""What is too damaged to judge, and what too shaky to recognise."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.bodies import EXERCISE_RECIPE
from gftmocap.features.directions import amount
from gftmocap.features.performance import Performance
from gftmocap.motion import Motion
from gftmocap.preprocess import Body, Recipe, prepare
from gftmocap.preprocess.joints import usable_joints
from gftmocap.preprocess.standard_body import HIP_LINE, SHOULDER_LINE, SPINE, segment_vectors, segments_among
from gftmocap.vectors import length

MOST_MISSING = 1 - EXERCISE_RECIPE.least_seen
"""The share of frames in which a joint may be missing and still be judged."""

SHORTEST_S = 0.3
SHAKY_DEG = 10.0
"""With more shake than this, a segment's path is mostly noise."""

_CLEAR_MOVEMENT = 0.15


def judgeable(given: Motion | Body, recipe: Recipe, joints: Sequence[str]) -> Performance:
    """The Performance of a motion's joints, or a MotionError that says why it is too damaged to judge."""
    refusal = f"{(given.rough if isinstance(given, Body) else given).name}: too damaged to judge:"
    usable = joints if isinstance(given, Body) else usable_joints(given, recipe)
    if lacking := ", ".join(joint for joint in joints if joint not in usable):
        raise MotionError(f"{refusal} {lacking} missing in over {MOST_MISSING:.0%} of it.")
    body = prepare(given, recipe, joints)
    motion = body.rough
    if motion.duration < SHORTEST_S:
        raise MotionError(
            f"{motion.name}: moves for {motion.duration:.2g} s, too short to judge: under {SHORTEST_S} s."
        )
    if not segments_among(motion.joints)[[HIP_LINE, SHOULDER_LINE]].any():
        raise MotionError(f"{refusal} neither both hips nor both shoulders are seen.")
    for lost, most, what in (
        (~body.seen, MOST_MISSING, "missing"),
        (~body.seen | body.filled, 0.5, "filled in"),
    ):
        if joints := ", ".join(np.array(motion.joints)[lost.mean(axis=0) > most]):
            raise MotionError(f"{refusal} {joints} {what} in over {most:.0%} of it. Record it again.")
    performance = Performance.of(body)
    if np.quantile(performance.shake[:, SPINE], 1 - MOST_MISSING) > 2 * SHAKY_DEG:
        raise MotionError(
            f"{refusal} the trunk jumps about from frame to frame, so the tracker did not follow a body. "
            "Record it again."
        )
    return performance


def check_view(performance: Performance, reference: Performance) -> None:
    """Refuse a flat recording that is filmed from another side than a reference."""
    if performance.view != reference.view:
        raise MotionError(
            f"{performance.name}: is filmed from the {performance.view}, and {reference.name} from the "
            f"{reference.view}. Flat recordings compare only from the same side, square to the movement."
        )


def check_in_plane(performances: Sequence[Performance]) -> None:
    """Refuse flat references whose bones mostly grow and shrink in the picture, rather than turn in it."""
    if not performances[0].view:
        return
    radial, whole = np.mean([_variances(performance) for performance in performances], axis=0)
    if radial > max(whole / 2, _CLEAR_MOVEMENT**2):
        raise MotionError(
            f"{performances[0].name}: moves mostly towards or away from the camera, which a flat recording "
            f"does not show. Film it from the {'side' if performances[0].view == 'front' else 'front'}."
        )


def _variances(performance: Performance) -> tuple[float, float]:
    """The summed variances of the segments' lengths and of their vectors."""
    motion = performance.body.motion
    vectors = segment_vectors(motion.positions, motion.joints)[0][:, performance.seen.any(axis=0)]
    return float(length(vectors).var(axis=0).sum()), float(vectors.var(axis=0).sum())


def is_distinct(performance: Performance) -> bool:
    """Whether it moves enough, and is tracked well enough, to tell which exercise it is."""
    return (
        amount(performance.directions) > _CLEAR_MOVEMENT and performance.shake.mean(axis=0).max() < SHAKY_DEG
    )
