"""Which link of an animation skeleton is which joint, under the usual naming conventions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product

from gftmocap.errors import MotionError
from gftmocap.io.animation.kinematics import Link, ancestors, link_positions
from gftmocap.io.animation.poses import rest_axes
from gftmocap.io.capture import ReadOptions
from gftmocap.io.limits import check_size
from gftmocap.motion import Array
from gftmocap.skeleton import EXTRA_JOINTS, SIDES, STANDARD_JOINTS

# The names of the bone that starts at each joint, surest first, from the far end of a limb inwards. A joint
# must lie above the one before it, which settles whether "leg" is the thigh or the shank.
_LIMBS = (
    {
        "ankle": ("ankle", "foot", "talus"),
        "knee": ("knee", "lowerleg", "lowleg", "shin", "calf", "shank", "tibia", "leg"),
        "hip": ("upleg", "upperleg", "thigh", "femur", "hip", "leg"),
    },
    {
        "wrist": ("wrist", "hand"),
        "elbow": ("elbow", "forearm", "lowerarm", "lowarm", "radius", "ulna"),
        "shoulder": ("upperarm", "uparm", "humerus", "shldr", "arm", "shoulder"),
    },
)
_TOE = ("toebase", "toe", "toes", "ball", "toe0", "midfoot", "foot")
_HAND = ("fingers", "handmiddle1", "middle1", "middle01", "mid1", "handindex1")
_NECK = ("neck", "lowerneck", "necklower", "neck1", "neck01", "neck0")
_PELVIS = ("hips", "pelvis", "hip", "spinebase")
_JOINTS = (*STANDARD_JOINTS, *EXTRA_JOINTS)
_FILLER = {"joint", "jnt", "bone", "bend", "def"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def find_joints(links: Sequence[Link], *, named_by_far_end: bool) -> dict[str, int]:
    """The link whose point is each joint, for the joints that the skeleton has.

    Args:
        links: One person's skeleton, root first.
        named_by_far_end: Whether a link's point is the far end of the bone with its name, as in ASF, and
            not its start, as in BVH.
    """
    index: dict[str, int] = {}
    for number, key in enumerate(_keys([link.name for link in links])):
        index.setdefault(key, number)
    bones = {joint: i for side in SIDES for joint, i in _side_bones(links, index, side).items()}
    neck, head = _first(index, _NECK), _first(index, ("head",))
    if neck is not None or head is not None:
        bones["neck"] = _first(index, (*_NECK, "head")) or 0
    joints = {joint: max(links[i].parent, 0) if named_by_far_end else i for joint, i in bones.items()}
    joints["pelvis"] = 0 if named_by_far_end else _first(index, _PELVIS) or 0

    tips = {link.parent: i for i, link in enumerate(links) if not link.turns and any(link.offset)}
    if named_by_far_end:
        head = _first(index, ("head", "upperneck"))
    elif neck is None and head is not None:
        head = tips.get(head)
    if head is not None:
        joints["head"] = head
    for side in SIDES:
        foot = bones.get(f"{side}_ankle")
        if foot is not None and (named_by_far_end or foot in tips):
            joints.setdefault(f"{side}_toe", foot if named_by_far_end else tips[foot])
    return joints


def pose(
    links: Sequence[Link], joints: dict[str, int], channels: Array, name: str, options: ReadOptions
) -> tuple[Array, tuple[str, ...], dict[str, str], dict[str, Array]]:
    """A Capture's points, labels and joints, and segments' poses. Other links are not computed."""
    if options.markers is not None:
        joints = joints | _named_by_user(links, options)
    if not options.own_points and not any(joint.endswith(("knee", "elbow")) for joint in joints):
        found = ", ".join(link.name for link in links[:20]) + ", …" * (len(links) > 20)
        raise MotionError(
            f"{name}: no knee or elbow is known by its name (found {found}). Name them with --markers FILE."
        )
    wanted = range(len(links)) if options.own_points else sorted(set(joints.values()))
    check_size(name, channels.shape[1], len(wanted))
    labels = tuple(links[index].name for index in wanted)
    axes = rest_axes(links, joints, channels)
    points, turned = link_positions(links, channels, wanted, list(axes.values()))
    return points, labels, {j: links[i].name for j, i in joints.items()}, dict(zip(axes, turned, strict=True))


def _named_by_user(links: Sequence[Link], options: ReadOptions) -> dict[str, int]:
    """The user's pairs of a joint and a link, in either order, where this skeleton has the link."""
    from gftmocap.io.markers.custom import namings

    index = {link.name.casefold(): number for number, link in enumerate(links)}
    named = {}
    for first, second, _ in namings(options.markers):
        for joint, label in ((second, first), (first, second)):
            if (key := joint.lower().removesuffix("_centre")) in _JOINTS and label.casefold() in index:
                named[key] = index[label.casefold()]
    return named


def _keys(names: Sequence[str]) -> list[str]:
    """Names in lower case without separators, filler or a shared prefix such as "mixamorig:" or "Bip01"."""
    words = [[word.lower() for word in _WORD.findall(name.rpartition(":")[2])] for name in names]
    for _ in range(4):
        prefix, count = Counter(w[0] if w else "" for w in words).most_common(1)[0]
        if count < 0.75 * len(words) or prefix in ("", "l", "r", *SIDES):
            break
        words = [w[1:] if w[:1] == [prefix] else w for w in words]
    return ["".join(word for word in w if word not in _FILLER) for w in words]


def _first(index: dict[str, int], keys: Iterable[str]) -> int | None:
    return next((index[key] for key in keys if key in index), None)


def _side_bones(links: Sequence[Link], index: dict[str, int], side: str) -> dict[str, int]:
    def named(parts: Iterable[str]) -> list[int]:
        spellings = product(parts, (side, side[0]), ("{1}{0}", "{0}{1}", "{0}01{1}"))
        keys = (form.format(part, mark) for part, mark, form in spellings)
        return [index[key] for key in keys if key in index]

    bones: dict[str, int] = {}
    for limb in _LIMBS:
        allowed: Sequence[int] = range(len(links))
        for joint, parts in limb.items():
            if found := [i for i in named(parts) if i in allowed]:
                bones[joint], allowed = found[0], ancestors(links, found[0])
        end, middle, root = limb
        if end in bones and (middle in bones) != (root in bones):  # the one name may mean either bone
            bones = {joint: i for joint, i in bones.items() if joint not in (middle, root)}
    for joint, parent, parts in (("toe", "ankle", _TOE), ("hand", "wrist", _HAND)):
        if found := [i for i in named(parts) if bones.get(parent) in ancestors(links, i)]:
            bones[joint] = found[0]
    return {f"{side}_{joint}": i for joint, i in bones.items()}
