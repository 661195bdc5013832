"""Joint names, bones, mirror pairs and limbs. Left is always the person's left."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations

SIDES = ("left", "right")


def _both(*parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for side in SIDES for part in parts)


STANDARD_JOINTS = (
    "head",
    "neck",
    "pelvis",
    *_both("shoulder", "elbow", "wrist"),
    *_both("hip", "knee", "ankle"),
)
"""The 15 joints of both papers, in the order that every result uses."""

EXTRA_JOINTS = (*_both("heel"), *_both("toe"), *_both("hand"))
"""Joints that a Motion holds after the standard ones, where its file has them."""

LOWER_BODY_JOINTS = ("pelvis", *_both("hip", "knee", "ankle"))

_KINECT_LIMBS = (*_both("shoulder", "elbow", "wrist", "hand"), *_both("hip", "knee", "ankle", "toe"))

KINECT_V1_JOINTS = ("pelvis", "spine", "neck", "head", *_KINECT_LIMBS)
"""Kinect v1's 20 joints in SDK order."""

KINECT_V2_JOINTS = (
    "pelvis",
    "spine",
    "upper_neck",
    "head",
    *_KINECT_LIMBS,
    "neck",
    *_both("fingertip", "thumb"),
)
"""Kinect v2's 25 joints in SDK order. Its SpineShoulder is ``neck`` here, and its Neck ``upper_neck``."""

_TRUNK_PARENTS = {"spine": "pelvis", "neck": "spine", "upper_neck": "neck", "head": "upper_neck"}
_ARM_PARENTS = {"elbow": "shoulder", "wrist": "elbow", "hand": "wrist", "fingertip": "hand", "thumb": "hand"}
_LEG_PARENTS = {"knee": "hip", "ankle": "knee", "heel": "ankle", "toe": "ankle"}

PARENTS: dict[str, str] = {
    **_TRUNK_PARENTS,
    **{f"{side}_shoulder": "neck" for side in SIDES},
    **{f"{side}_hip": "pelvis" for side in SIDES},
    **{
        f"{side}_{child}": f"{side}_{parent}"
        for side in SIDES
        for child, parent in (_ARM_PARENTS | _LEG_PARENTS).items()
    },
}
"""The next joint towards the pelvis, for every named joint but the pelvis."""

LIMBS: dict[str, tuple[str, ...]] = {
    **{f"{side}_arm": tuple(f"{side}_{part}" for part in ("shoulder", *_ARM_PARENTS)) for side in SIDES},
    **{f"{side}_leg": tuple(f"{side}_{part}" for part in ("hip", *_LEG_PARENTS)) for side in SIDES},
    "trunk": ("pelvis", *_TRUNK_PARENTS),
}

_LIMB_OF = {joint: limb for limb, joints in LIMBS.items() for joint in joints}
_SIDE_WORDS = {"left": "right", "Left": "Right", "LEFT": "RIGHT"}
_SIDE_LETTER = re.compile(r"(?:^|(?<=[:_. -]))[Ll]|(?<=[a-z0-9_. -])L$|(?<=[_. -])l$")


def limb_of(joint: str) -> str | None:
    """The limb of a named joint, or None for a file's own label."""
    return _LIMB_OF.get(joint)


def standard_order(joints: Iterable[str]) -> tuple[str, ...]:
    """Standard joints in their order, then all others alphabetically."""
    present = set(joints)
    return (*(j for j in STANDARD_JOINTS if j in present), *sorted(present - set(STANDARD_JOINTS)))


def standard_subset(*joint_lists: Iterable[str]) -> tuple[str, ...]:
    """The standard joints that all the lists share, in standard order."""
    shared = set(STANDARD_JOINTS).intersection(*joint_lists)
    return tuple(joint for joint in STANDARD_JOINTS if joint in shared)


def is_standard(joints: Iterable[str]) -> bool:
    """Whether all are standard joints. Any others make a skeleton of the user's own."""
    return set(joints) <= set(STANDARD_JOINTS)


def bones(joints: Iterable[str] = STANDARD_JOINTS) -> tuple[tuple[str, str], ...]:
    """The (parent, child) links among named joints, parents first.

    A joint whose parent is absent hangs from its nearest ancestor that is present. Without a pelvis, the
    joints that would hang from it are linked to each other. Labels that are not joint names get no bone.
    """
    present = [joint for joint in standard_order(joints) if joint in _LIMB_OF]
    ancestors = {joint: [a for a in _ancestors(joint) if a in present] for joint in present}
    roots = [joint for joint in present if not ancestors[joint]]
    children = sorted((joint for joint in present if ancestors[joint]), key=lambda j: len(ancestors[j]))
    return (*combinations(roots, 2), *((ancestors[joint][0], joint) for joint in children))


def _ancestors(joint: str) -> list[str]:
    return [PARENTS[joint], *_ancestors(PARENTS[joint])] if joint in PARENTS else []


def mirror_pairs(joints: Iterable[str]) -> tuple[tuple[str, str], ...]:
    """The (left, right) pairs among joints or own labels, such as LKNE and RKNE, or Knee_L and Knee_R."""
    return _mirror_pairs(tuple(joints))


@lru_cache(maxsize=64)
def _mirror_pairs(joints: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    names = standard_order(joints)
    free = set(names)
    pairs = []
    for name in names:
        twin = next((twin for twin in _right_twins(name) if twin in free), None)
        if twin is not None and name in free:
            free -= {name, twin}
            pairs.append((name, twin))
    return tuple(pairs)


def _right_twins(name: str) -> list[str]:
    by_word = [name.replace(left, right) for left, right in _SIDE_WORDS.items() if left in name]
    return by_word + [
        name[: hit.start()] + ("R" if hit[0] == "L" else "r") + name[hit.end() :]
        for hit in _SIDE_LETTER.finditer(name)
    ]


def mirror_indices(joints: Sequence[str]) -> list[int]:
    """For each joint, the index of its twin on the other side, or its own where it has none."""
    twins = {a: b for pair in mirror_pairs(joints) for a, b in (pair, pair[::-1])}
    index = {joint: i for i, joint in enumerate(joints)}
    return [index[twins.get(joint, joint)] for joint in joints]
