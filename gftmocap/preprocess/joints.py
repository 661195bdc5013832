"""Which joints an analysis can use, in one recording and in many."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Motion, as_motion
from gftmocap.preprocess.kinds import other_kinds
from gftmocap.preprocess.recipe import Recipe
from gftmocap.skeleton import (
    LIMBS,
    LOWER_BODY_JOINTS,
    SIDES,
    bones,
    is_standard,
    limb_of,
    mirror_pairs,
    standard_subset,
)
from gftmocap.wording import listed

_ANY = Recipe()


def seen_joints(motion: Motion) -> tuple[str, ...]:
    """The joints that are not missing throughout."""
    if not math.isnan(motion.positions[0].sum()):
        return motion.joints
    return tuple(compress(motion.joints, (~np.isnan(motion.positions[..., 0])).sum(axis=0)))


def usable_joints(motion: Motion, recipe: Recipe = _ANY) -> tuple[str, ...]:
    """The joints that are seen in the recipe's share of as many frames as the better ones are.

    An analysis that does not bridge gaps uses only frames with all its joints. For it a standard joint
    counts only the frames that it shares with those seen more often.
    """
    joints = _well_seen(as_motion(motion), recipe)
    for name, (_, *beyond) in LIMBS.items():  # a suit poses the limbs on which it has no sensors
        if f"{name.partition('_')[2]}s" in motion.stated_lacks:
            joints = tuple(joint for joint in joints if joint not in beyond)
    if recipe.paired:
        joints = without_lone(joints)
    if not recipe.fewest_joints:
        return joints
    joints = standard_subset(joints)
    if len(joints) < recipe.fewest_joints:
        raise MotionError(
            f"{motion.name}: at least {recipe.fewest_joints} standard joints are needed in "
            f"{recipe.least_seen:.0%} of the frames, but {'only ' + ', '.join(joints) if joints else 'none'} "
            "are seen. Check the labels, or give a skeleton of your own its graph."
        )
    return joints


def _well_seen(motion: Motion, recipe: Recipe) -> tuple[str, ...]:
    sample = motion.positions[:: 1 + motion.n_frames // 256]  # no joint in all of these is rarely seen
    if not math.isnan(np.vdot(sample, sample)):
        return motion.joints
    seen = ~np.isnan(motion.positions[..., 0])
    counts, whole = seen.sum(axis=0), np.ones(motion.n_frames, dtype=bool)
    enough = recipe.least_seen * np.quantile(counts[counts > 0], 0.75) if counts.any() else 1
    ranked: dict[tuple[int, str], list[int]] = {}  # twins that tie go together, so that no side comes first
    for joint in () if recipe.bridge else standard_subset(motion.joints):
        column = motion.joints.index(joint)
        ranked.setdefault((-counts[column], joint.rpartition("_")[2]), []).append(column)
    for _, columns in sorted(ranked.items()):
        with_them = whole & seen[:, columns].all(axis=1)
        counts[columns] = with_them.sum()
        if with_them.sum() >= enough:
            whole = with_them
    return tuple(compress(motion.joints, (counts >= enough) & (counts > 0)))


def without_lone(joints: Sequence[str]) -> tuple[str, ...]:
    """The joints less those of one side whose twin is not among them."""
    paired = {joint for pair in mirror_pairs(joints) for joint in pair}
    return tuple(joint for joint in joints if joint in paired or joint.partition("_")[0] not in SIDES)


def attached_joints(motion: Motion, wanted: Sequence[str], recipe: Recipe) -> tuple[str, ...]:
    """The `usable_joints` among `wanted`, less the rest of any limb beyond a wanted joint that is not.

    A skeleton of the user's own has no known limbs, so all of it is needed.
    """
    if not is_standard(wanted):
        usable = _well_seen(motion, recipe)
        if absent := [joint for joint in wanted if joint not in usable]:
            raise MotionError(
                f"{motion.name}: needs {listed(absent)}, but shows {listed(usable) or 'nothing'}."
            )
        return tuple(wanted)
    joints = standard_subset(wanted, usable_joints(motion, recipe))
    for parent, child in bones(wanted) if len(joints) < len(wanted) else ():
        if parent not in joints and limb_of(parent) != "trunk":
            joints = tuple(joint for joint in joints if joint != child)
    if len(joints) < min(recipe.fewest_joints, len(wanted)):
        raise MotionError(
            f"{motion.name}: needs {', '.join(wanted)}, but has only {', '.join(joints)} of them."
        )
    return joints


class Shared(NamedTuple):
    """The standard joints of several recordings, and a note that names who lacks the others, or ""."""

    joints: tuple[str, ...]
    note: str


def shared_joints(motions: Iterable[Motion], recipe: Recipe = _ANY, *, quorum: float = 1.0) -> Shared:
    """The standard joints that are usable in all the motions, or in the share `quorum` of them.

    Under a quorum, a motion that has too few usable joints has no say.
    """
    holders: dict[tuple[str, ...], list[str]] = {}
    for motion in motions:
        try:
            holders.setdefault(standard_subset(usable_joints(motion, recipe)), []).append(motion.name)
        except MotionError:
            if quorum == 1:
                raise
    if len(holders) == 1:
        return Shared(next(iter(holders)), "")
    counts = Counter(joint for own, names in holders.items() for joint in own * len(names))
    voters = sum(map(len, holders.values()))
    shared = standard_subset(joint for joint, count in counts.items() if count >= quorum * voters)
    lost = [joint for joint in standard_subset(counts) if joint not in shared]
    lacking: dict[str, list[str]] = {}
    for own in sorted(holders, key=len):
        if absent := ", ".join(joint for joint in lost if joint not in own):
            lacking.setdefault(absent, []).extend(holders[own])
    note = " ".join(f"Not seen in {listed(names)}: {absent}." for absent, names in lacking.items())
    if holders and len(shared) < recipe.fewest_joints:
        raise MotionError(f"The recordings share only {', '.join(shared) or 'gaps'}. {note}")
    return Shared(shared, note)


def misfit_reasons(motions: Sequence[Motion], needed: Sequence[str] | None = None) -> dict[int, str]:
    """The motions that cannot be analysed with the rest, by index, each with the reason.

    They never show one of the `needed` joints, which some other does. By default they lack some of the lower
    body that most of the others have, so that one recording of one leg does not shrink an analysis of all.
    Or they are flat among 3D recordings, or the reverse.
    """
    present = map(usable_joints if needed is None else seen_joints, motions)
    lacks = ([joint for joint in needed or LOWER_BODY_JOINTS if joint not in seen] for seen in present)
    reasons = {i: f"{motions[i].name}: lacks {', '.join(lack)}." for i, lack in enumerate(lacks) if lack}
    few = len(reasons) < len(motions) / (2 if needed is None else 1)
    return dict(sorted((other_kinds(motions, "depth") | (reasons if few else {})).items()))
