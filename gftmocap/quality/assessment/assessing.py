"""`assess`: an attempt against a reference, from the checks to the result."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from functools import partial
from numbers import Integral

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.directions import TWINS
from gftmocap.features.performance import RATE, Performance
from gftmocap.features.repetitions import Split, splits
from gftmocap.matching.laps import Lap
from gftmocap.motion import Array, Motion, as_motion
from gftmocap.preprocess import sample_at
from gftmocap.preprocess.joints import usable_joints
from gftmocap.preprocess.standard_body import REST, SEGMENTS
from gftmocap.quality.assessment.comparison import Comparison
from gftmocap.quality.assessment.cuts import Cuts, cut_frames
from gftmocap.quality.assessment.findings import STRETCH
from gftmocap.quality.assessment.limbs import LIMB_OF, SHARES, named
from gftmocap.quality.assessment.reference import RECIPE, Reference, upright
from gftmocap.quality.assessment.result import Assessment
from gftmocap.quality.assessment.template import TOLERANCE_DEG, Template
from gftmocap.quality.movement.damage import MOST_MISSING, SHORTEST_S, check_view, is_distinct, judgeable
from gftmocap.quality.movement.likeness import (
    another_exercise,
    hardly_tried,
    likeness,
    signatures,
    usual_extents,
)
from gftmocap.skeleton import standard_subset
from gftmocap.vectors import Mask, dot

_INVOLVED = 0.1  # of the exercise's movement
_UNLIKE = 0.1  # a likeness under any that a patient's poor attempt has

_logger = logging.getLogger(__name__)


def assess(
    attempt: Motion,
    reference: Motion | Iterable[Motion] | Reference,
    *,
    either_side: bool = True,
    limbs: str | Iterable[str] | None = None,
    repetitions: int | None = None,
    cuts: Cuts | None = None,
) -> Assessment:
    """Say how far, where and when an attempt differs from one or several good performances.

    One looped alignment finds the attempt's repetitions, and the typical one is scored. Body size and
    proportions, the camera's place and the frame rate do not count. Tracking faults are repaired first.
    Nothing is reported from inside a gap, and a repetition that is mostly filled in is left out.

    Args:
        attempt: The recording to judge.
        reference: Several recordings give a band of normal variation. A `Reference` saves preparing them
            again for each attempt.
        either_side: Whether a one-sided exercise may be done on the other side; a note says when it was.
        limbs: The attempt's limbs to judge, such as "left_arm", "arms" or ["legs", "trunk"]. By default
            all, but for the legs in an exercise that does not move them.
        repetitions: The prescribed number; fewer are a finding. By default as many as most references do,
            and 0 prescribes none.
        cuts: Each repetition's start and end in seconds, in place of those that would be found: pairs, or a
            table or CSV file with the columns `start_s` and `end_s`, such as a corrected `repetitions.csv`.

    Raises:
        MotionError: The attempt shows another exercise, or is too damaged to judge.

    Examples:
        >>> reference = gm.synthetic.exercise("squat")
        >>> result = gm.assess(gm.perturb(reference, limbs="left_leg", less_range=0.25), reference)
        >>> print(result.count, result.per_limb.idxmax())
        1 left_leg
    """
    result = judge(
        as_motion(attempt),
        Reference.of(reference),
        either_side=either_side,
        chosen=checked_controls(limbs, repetitions),
        repetitions=repetitions,
        cuts=cuts,
    )
    for note in result.attempt_notes:
        _logger.warning(note)
    return result


def checked_controls(limbs: str | Iterable[str] | None, repetitions: int | None) -> Mask | None:
    """The limbs that are named, if any are, once both controls are known to make sense."""
    if repetitions is not None and not (isinstance(repetitions, Integral) and repetitions >= 0):
        raise MotionError(f"repetitions must be a whole number, or 0 to prescribe none, not {repetitions!r}.")
    return None if limbs is None else named(limbs)


def judge(
    attempt: Motion,
    reference: Reference,
    *,
    either_side: bool = True,
    chosen: Mask | None = None,
    repetitions: int | None = None,
    cuts: Cuts | None = None,
) -> Assessment:
    """`assess`, without logging the notes on the attempt."""
    # 1. What it is judged by. Among the references, it would widen the band to hold its own faults.
    reference, notes = _on_shared_joints(attempt, reference), []
    own = reference.rows_of(attempt)
    performance = (
        reference.performances[min(own)] if own else judgeable(attempt, reference.recipe, reference.joints)
    )
    check_view(performance, reference.performances[0])
    known = reference.ways[min(own)] if own and cuts is None else None
    if 0 < len(own) < len(reference.kept):
        reference = reference.without(own)
        notes.append(f"{attempt.name} is among the references, and is judged by the others alone.")

    # 2. Its repetitions, and their side.
    frames = None if cuts is None else cut_frames(cuts, performance)
    ways = known or splits(performance, reference.loop, frames, _trust(performance, reference.template))
    split = next(way for way in ways if either_side or way.other_side == reference.other_side)
    template = reference.mirrored_template if split.other_side else reference.template
    notes += _doubts(performance, split, reference)
    if ways[0].other_side != reference.other_side and reference.template.one_sided:
        notes.append(
            f"{attempt.name} is done on the other side than the reference"
            + (", and is compared with its mirror image." if either_side else ".")
        )
    notes += _unjudged_movement(performance, split, template.weights)

    # 3. Each of them, and the typical one, against the template.
    present = performance.seen.any(axis=0)
    watched = (SHARES @ present > 0) & (True if chosen is None else chosen)
    if not watched.any():
        raise MotionError(f"{attempt.name}: none of the limbs to judge is tracked in every recording.")
    judged = watched & (template.used if chosen is None else True)
    involved = (template.weights > _INVOLVED) & present & judged[LIMB_OF]
    filled = [_mostly_filled(performance, lap, involved) for lap in split.laps]
    if all(filled):
        raise MotionError(f"{attempt.name}: too damaged to judge: {filled[0]}. Record it again.")
    notes += [f"{attempt.name}: a repetition is left out, as {reason}." for reason in filter(None, filled)]
    comparisons = [
        Comparison(
            done if performance.body.levelled and template.levelled else upright(done, template.nodes),
            template,
            judged,
            watched,
            lap.by_node(sample_at(performance.times, lap.frames)),
            performance.view,
        )
        for lap, done, reason in zip(split.laps, split.repetitions, filled, strict=True)
        if not reason
    ]
    return Assessment(
        attempt.name,
        reference.joints,
        present & watched[LIMB_OF],
        attempt.times,
        tuple(comparisons),
        split.count,
        reference.fewest_repetitions if repetitions is None else repetitions,
        tuple(reference.notes),
        tuple(notes),
        performance.body.repaired,
        reference.recipe,
        partial(_usual_total, template, chosen),
        performance,
    )


def usual_total(reference: Reference, *, limbs: str | Iterable[str] | None = None) -> float:
    """The median total of the references as attempts, each fifth against the rest; NaN for a single one.

    Args:
        reference: The prepared references.
        limbs: The limbs to judge, as for `assess`.

    Returns:
        Degrees, on the scale of `Assessment.total`.

    Examples:
        >>> people = [gm.synthetic.exercise(style_deg=3, random_state=seed) for seed in range(5)]
        >>> reference = gm.quality.Reference(people)
        >>> shallow = gm.assess(gm.synthetic.exercise(amplitude=0.5), reference)
        >>> shallow.total > gm.quality.usual_total(reference)
        True
    """
    template = reference.mirrored_template if reference.other_side else reference.template
    return _usual_total(template, checked_controls(limbs, None))


def _usual_total(template: Template, chosen: Mask | None) -> float:
    count, totals = len(template.examples), []
    for fold in np.array_split(np.arange(count), min(count, 5)) if count > 1 else ():
        others = template.without(set(fold))
        limbs = (others.used, np.ones_like(others.used)) if chosen is None else (chosen, chosen)
        for row in fold:
            typical = template.examples[row].typical
            totals.append(Comparison(typical, others, *limbs, others.times).total)
    return float(np.median(totals)) if totals else np.nan


def _on_shared_joints(attempt: Motion, reference: Reference) -> Reference:
    joints = standard_subset(reference.joints, usable_joints(attempt, RECIPE))
    # A laboratory may leave the arms unmarked, but a limb that the tracker lost could hide the fault.
    lost = [joint for joint in reference.joints if joint not in joints and joint in attempt.joints]
    if lost and reference.share_within(joints) < 1 - _INVOLVED:
        raise MotionError(
            f"{attempt.name}: too damaged to judge: the exercise moves {', '.join(lost)}, missing in over "
            f"{MOST_MISSING:.0%} of the frames. Record it again."
        )
    return reference.restricted(joints, attempt.name)


def _trust(performance: Performance, template: Template) -> Array | None:
    """A limb that shakes would drag the alignment along, and put the sound ones in the wrong."""
    beyond = performance.shake.mean(axis=0) - np.maximum(template.shake, template.shake[TWINS])
    return (
        1 / (1 + (np.maximum(beyond / TOLERANCE_DEG - 1, 0)) ** 2) if beyond.max() > TOLERANCE_DEG else None
    )


def _doubts(performance: Performance, split: Split, reference: Reference) -> list[str]:
    """Refuse a clear movement that has nothing of the exercise. A poor attempt gets its poor score."""
    if not is_distinct(performance):
        return []
    # Legs that the exercise does not use, and that the tracker has lost, say nothing about which it is.
    lost = (SHARES @ performance.stretch.mean(axis=0) > STRETCH / 2).any(where=~reference.template.used)
    ignored = (lost & ~reference.template.used)[LIMB_OF, None]
    paths = np.concatenate([done.path for done in split.repetitions]), performance.directions
    shown = signatures(np.where(ignored, REST, path) for path in paths)
    found = likeness(shown, reference.signatures).mean(axis=1).max()
    bars = reference.bars
    if found < (least := min(bars.refused, _UNLIKE)) and not hardly_tried(
        shown[0], usual_extents(reference.signatures)
    ):
        raise MotionError(another_exercise(performance.name, found, least))
    doubt = (
        f"{performance.name} is far from the references (likeness {max(found, 0):.2f}): either done very "
        "badly, or another or a similar exercise."
    )
    return [doubt] if found < bars.doubted else []


def _mostly_filled(performance: Performance, lap: Lap, involved: Mask) -> str:
    """Why a repetition shows more of gaps or of the repair than of the person, or ""."""
    start, end = performance.times[lap.span][[0, -1]]
    for known, most, what in (
        (performance.seen, MOST_MISSING, "is missing in {:.0%} of the time"),
        (
            performance.measured,
            1 / 2,
            "rests mostly on filled data" + " or points at the camera" * bool(performance.view),
        ),
    ):
        lost = (1 - known[lap.span].mean(axis=0)) * involved
        if lost.max() > most:
            segment = SEGMENTS[lost.argmax()].name.replace("_", " ")
            return f"the {segment} {what.format(lost.max())} at {start:.1f}–{end:.1f} s"
    return ""


def _unjudged_movement(performance: Performance, split: Split, weights: Array) -> list[str]:
    offsets = performance.directions - split.repetitions[0].path[0]
    away, judged = np.sqrt(dot(offsets, offsets) @ weights), _within(split.laps, len(offsets))
    seconds = (away[~judged] > away[judged].max() / 2).sum() / RATE
    note = (
        f"{performance.name} has {seconds:.1f} s of movement outside whole repetitions, which is not judged."
    )
    return [note] if seconds > SHORTEST_S else []


def _within(laps: Sequence[Lap], frames: int) -> Mask:
    inside = np.zeros(frames, dtype=bool)
    for lap in laps:
        inside[lap.span] = True
    return inside
