"""`assess`: an attempt against a reference, from the checks to the result."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.directions import amount, mirrored
from gftmocap.features.performance import RATE, Performance
from gftmocap.motion import Array, Motion, as_motion
from gftmocap.preprocess import usable_joints
from gftmocap.preprocess.standard_body import SEGMENTS, segments_among
from gftmocap.quality.assessment.comparison import Comparison, compare
from gftmocap.quality.assessment.pairing import mismatch, paired, prefers_mirror
from gftmocap.quality.assessment.reference import RECIPE, Reference, Template, nodes_of
from gftmocap.quality.assessment.repetitions import distance_from, split
from gftmocap.quality.assessment.result import Assessment
from gftmocap.quality.movement.alignment import NODES, Course
from gftmocap.quality.movement.damage import MOST_MISSING, is_distinct, judgeable
from gftmocap.quality.movement.likeness import another_exercise, hardly_tried, likeness, signatures
from gftmocap.skeleton import standard_subset
from gftmocap.vectors import unit

_INVOLVED = 0.1  # of the exercise's movement

_logger = logging.getLogger(__name__)


def assess(
    attempt: Motion, reference: Motion | Iterable[Motion] | Reference, *, either_side: bool = True
) -> Assessment:
    """Say how far, where and when an attempt differs from one or several good performances.

    The attempt is split into repetitions, and each is aligned from end to end by the triplet matcher. Body
    size and proportions, the camera's place and the frame rate do not count. Tracking faults are repaired
    first. Nothing is reported from inside a gap, and a repetition that is mostly filled in is left out.

    Args:
        attempt: The recording to judge.
        reference: Several recordings give a band of normal variation. A `Reference` saves preparing them
            again for each attempt.
        either_side: Whether a one-sided exercise may be done on the other side; a note says when it was.

    Raises:
        MotionError: The attempt shows another exercise, or is too damaged to judge.
    """
    result = judge(as_motion(attempt), Reference.of(reference), either_side=either_side)
    for note in result.attempt_notes:
        _logger.warning(note)
    return result


def judge(attempt: Motion, reference: Reference, *, either_side: bool = True) -> Assessment:
    """`assess`, without logging the notes on the attempt."""
    reference, notes = _without(attempt, reference)
    reference = _on_shared_joints(attempt, reference)
    performance = judgeable(attempt, RECIPE, reference.joints)
    courses, templates = _repetitions(performance, reference), reference.templates
    parts = [course.performance for course in courses]
    notes += _doubts(performance, parts, reference)
    if prefers_mirror(nodes_of(courses), nodes_of(templates), reference.weights):
        templates = reference.mirrored_templates if either_side else templates
        notes.append(
            f"{attempt.name} is done on the other side than the reference"
            + (", and is compared with its mirror image." if either_side else ".")
        )
    weights = templates[0].weights * performance.seen.any(axis=0)
    for part in parts:
        _check_gaps(part, weights)
    notes += _unjudged_movement(performance, parts, reference.weights)
    comparisons, missed = _pair_off(courses, templates, reference.fewest_repetitions)
    filled = [_mostly_filled(part, weights) for part in parts]
    if all(filled):
        raise MotionError(f"{attempt.name}: too damaged to judge: {filled[0]}. Record it again.")
    notes += [f"{attempt.name}: a repetition is left out, as {reason}." for reason in filter(None, filled)]
    return Assessment(
        attempt.name,
        reference.joints,
        segments_among(reference.joints),
        attempt.times,
        tuple(compared for compared, reason in zip(comparisons, filled, strict=True) if not reason),
        missed,
        tuple(reference.notes),
        tuple(notes),
        performance.body.repaired,
        RECIPE,
        partial(usual_total, reference),
    )


def usual_total(reference: Reference) -> float:
    """The median total of the references as attempts, each fifth against the rest; NaN for a single one."""
    motions, totals = reference.kept, []
    for fold in np.array_split(np.arange(len(motions)), min(len(motions), 5)) if len(motions) > 1 else ():
        others = reference.among(motion for row, motion in enumerate(motions) if row not in fold)
        for row in fold:
            with suppress(MotionError):
                totals.append(judge(motions[row], others).total)
    return float(np.median(totals)) if totals else np.nan


def _repetitions(performance: Performance, reference: Reference) -> list[Course]:
    """Split where the attempt returns to the reference's starting pose, unless another way fits better."""
    wanted = nodes_of(reference.templates)
    wanted = np.r_[wanted, mirrored(wanted)]
    still = np.mean([NODES * amount(nodes) ** 2 for nodes in wanted])

    def misfits(courses: Sequence[Course]) -> Array:
        return np.asarray(mismatch(nodes_of(courses), wanted).min(axis=1))

    def cost(courses: Sequence[Course]) -> float:
        return float(np.r_[misfits(courses), [still] * (reference.fewest_repetitions - len(courses))].mean())

    best = reference.courses(split(performance, reference.weights, reference.home)[0])
    if len(reference.templates) > 1:  # a fault that is held throughout hides the starting pose
        offset = np.median(performance.directions, axis=0) - reference.centre
        other = reference.courses(split(performance, reference.weights, unit(reference.home + offset))[0])
    else:  # the reference may be a whole set that could not be split
        other = reference.courses([performance]) if len(best) > 1 else best
    if np.median(misfits(other)) < np.median(misfits(best)) / 2:
        best = other
    # Splitting has thresholds, and a stride near one may be found in the reference but not in the attempt.
    guided = reference.cut_alike(performance) if len(reference.templates) > 1 else []
    return guided if guided and cost(guided) < 0.75 * cost(best) else best


def _without(attempt: Motion, reference: Reference) -> tuple[Reference, list[str]]:
    """The references other than the attempt itself, which would widen the band to hold its own faults."""
    others = [
        motion
        for motion in reference.motions
        if not np.array_equal(motion.positions, attempt.positions, equal_nan=True)
    ]
    if len(others) in (0, len(reference.motions)):
        return reference, []
    note = f"{attempt.name} is among the references, and is judged by the others alone."
    return reference.among(others), [note]


def _on_shared_joints(attempt: Motion, reference: Reference) -> Reference:
    joints = standard_subset(reference.joints, usable_joints(attempt, RECIPE))
    # A laboratory may leave the arms unmarked, but a limb that the tracker lost could hide the fault.
    lost = [joint for joint in reference.joints if joint not in joints and joint in attempt.joints]
    if lost and reference.share_within(joints) < 0.9:
        raise MotionError(
            f"{attempt.name}: too damaged to judge: the exercise moves {', '.join(lost)}, missing in over "
            f"{MOST_MISSING:.0%} of the frames. Record it again."
        )
    return reference.restricted(joints, attempt.name)


def _doubts(performance: Performance, parts: Sequence[Performance], reference: Reference) -> list[str]:
    """Refuse a clear movement that is not the reference's. Too little movement gets its poor score."""
    if not is_distinct(performance):
        return []
    shown = signatures([np.concatenate([part.directions for part in parts]), performance.directions])
    found = likeness(shown, reference.signatures).mean(axis=1).max()
    if found < reference.bars.refused and not hardly_tried(shown[0], reference.signatures):
        raise MotionError(another_exercise(performance.name, found, reference.bars.refused))
    doubt = (
        f"{performance.name} is far from the references (likeness {found:.2f}): either done very badly, or a "
        "similar exercise."
    )
    return [doubt] if found < reference.bars.doubted else []


def _check_gaps(part: Performance, weights: Array) -> None:
    missing = (1 - part.seen.mean(axis=0)) * (weights > _INVOLVED)
    if missing.max() > MOST_MISSING:
        raise MotionError(
            f"{part.name}: too damaged to judge: the {SEGMENTS[missing.argmax()].name.replace('_', ' ')} is "
            f"missing in {missing.max():.0%} of the time at {part.times[0]:.1f}–{part.times[-1]:.1f} s. "
            "Crop the recording or record it again."
        )


def _mostly_filled(part: Performance, weights: Array) -> str:
    """Why a repetition shows more of the repair than of the person, or ""."""
    filled = (1 - part.measured.mean(axis=0)) * (weights > _INVOLVED)
    segment, times = SEGMENTS[filled.argmax()].name.replace("_", " "), part.times
    return f"the {segment} rests mostly on filled data at {times[0]:.1f}–{times[-1]:.1f} s" * bool(
        filled.max() > 0.5
    )


def _unjudged_movement(performance: Performance, parts: Sequence[Performance], weights: Array) -> list[str]:
    away = distance_from(parts[0].directions[0], performance.directions, weights)
    judged = np.isin(performance.times, np.concatenate([part.times for part in parts]))
    seconds = (away[~judged] > away[judged].max() / 2).sum() / RATE
    note = (
        f"{performance.name} has {seconds:.1f} s of movement outside whole repetitions, which is not judged."
    )
    return [note] if seconds > 0.2 else []


def _pair_off(
    courses: Sequence[Course], templates: Sequence[Template], required: int
) -> tuple[tuple[Comparison, ...], tuple[Comparison, ...]]:
    """Give each of the reference's repetitions one of the attempt's, or else a person who stays still."""
    chosen = paired(nodes_of(courses), nodes_of(templates))
    last = courses[-1].performance
    frozen = replace(last, directions=np.broadcast_to(last.directions[0], last.directions.shape))
    left_over = [template for index, template in enumerate(templates) if index not in chosen]
    return (
        tuple(compare(course, templates[index]) for course, index in zip(courses, chosen, strict=True)),
        tuple(compare(Course.of(frozen, t.weights), t) for t in left_over[: max(required - len(courses), 0)]),
    )
