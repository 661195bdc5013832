"""Joint centres from landmarks in metres, by the recipes in landmarks.toml."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from gftmocap.io.body.sizes import distance
from gftmocap.io.markers.disputes import undisputed
from gftmocap.io.markers.labels import tables
from gftmocap.io.markers.landmarks import ENOUGH, Landmarks, Point, best_seen, derived, midpoint
from gftmocap.motion import Array
from gftmocap.skeleton import SIDES
from gftmocap.vectors import across, cross, length, quantile, unit
from gftmocap.wording import listed

Recipe: TypeAlias = str | list[str]
BySide: TypeAlias = dict[str, Point]

_LEFTWARD = {"left": 1.0, "right": -1.0}
_MARKER_RADIUS_M = 0.007
_WAISTBAND_HEIGHT = 0.15  # above the iliac spines, as a share of the pelvis's width
_PELVIS_BACKS = (
    ("left_psis", "right_psis"),
    ("left_waist_back", "right_waist_back"),
    ("sacrum",),
    ("left_psis",),
    ("right_psis",),
)
HINGES = {  # the limb's three joints, its sense of bending, and the offset as a share of its far segment
    "knee": ("hip", "knee", "ankle", 1.0, 0.14),
    "ankle": ("hip", "knee", "ankle", 1.0, 0.11),
    "elbow": ("shoulder", "elbow", "wrist", -1.0, 0.15),
}


class Centres(NamedTuple):
    """Joints, and notes on the landmarks that were passed over."""

    joints: Landmarks
    notes: list[str]


def joint_centres(landmarks: Landmarks) -> Centres:
    """Every joint that the landmarks support. One recipe serves a joint throughout, so it never jumps."""
    known, notes = undisputed(landmarks)
    joints: Landmarks = {name: landmarks[name] for name in ("pelvis", "neck") if name in landmarks}
    custom = any(point.custom for point in landmarks.values())
    for part, recipes in tables()["joints"].items():
        for side, point in _by_best_recipe(known, part, recipes, custom).items():
            known[_name(side, part)] = joints[_name(side, part)] = point
    for joint, part in (("pelvis", "hip"), ("neck", "shoulder")):
        if joint not in joints and (middle := _mean(joints, f"left_{part}", f"right_{part}")):
            joints[joint] = Point(middle.path, f"midpoint of the {part} centres")
    return Centres(joints, notes + _overruled(known, joints))


def _overruled(known: Landmarks, joints: Landmarks) -> list[str]:
    """A note on the file's own centres that estimates replace."""
    unused = {
        name: known[name].source
        for joint, made in joints.items()
        if known.get(name := f"{joint}_centre", made) is not made and not made.custom
    }
    if not unused:
        return []
    name, label = next(iter(unused.items()))
    return [
        f"Estimates replace the file's own centres {listed(unused.values(), len(unused))}, which are "
        f"missing too often or on one side. To keep one, name it with --markers FILE, as in "
        f'{name} = "{label}".'
    ]


def _by_best_recipe(known: Landmarks, part: str, recipes: list[Recipe], custom: bool) -> BySide:
    """The first recipe that works well on both sides, as two different ones would look like asymmetry."""
    sides = ("",) if part == "head" else SIDES
    results = []
    for recipe in recipes:
        made = (
            _METHODS[recipe](known, part) if isinstance(recipe, str) else _means(known, part, sides, recipe)
        )
        if not custom and len(made) == len(sides) and all(p.coverage > ENOUGH for p in made.values()):
            return made
        if made:
            results.append(made)
    good = {}
    for side in sides:
        found = {i: made[side] for i, made in enumerate(results) if side in made and made[side].coverage}
        if found := {i: point for i, point in found.items() if point.custom} or found:
            most = max(point.coverage for point in found.values())
            good[side] = [i for i, point in found.items() if point.coverage >= ENOUGH * most]
    shared = set(range(len(results))).intersection(*good.values())
    return {side: results[min(shared or good[side])][side] for side in good}


def _means(known: Landmarks, part: str, sides: tuple[str, ...], landmarks: list[str]) -> BySide:
    begun = [side for side in sides if _name(side, landmarks[0]) in known]
    made = {side: _mean(known, *[_name(side, landmark) for landmark in landmarks]) for side in begun}
    return {side: point for side, point in made.items() if point}


def _name(side: str, part: str) -> str:
    return f"{side}_{part}" if side else part


def _mean(known: Landmarks, *names: str) -> Point | None:
    return midpoint([known[name] for name in names]) if all(map(known.__contains__, names)) else None


def _first(known: Landmarks, *names: str) -> Point | None:
    return next(filter(None, map(known.get, names)), None)


def _near(known: Landmarks, side: str, part: str) -> Point | None:
    """A joint's centre if it is made already, or else a landmark at it."""
    joint = f"{side}_{part}"
    return _first(known, joint, f"{joint}_lateral", f"{joint}_centre")


def _laterals(known: Landmarks, part: str) -> BySide:
    return {side: known[name] for side in SIDES if (name := f"{side}_{part}_lateral") in known}


def _on_the_skin(markers: BySide) -> BySide:
    return {side: derived(marker.path, "the skin at", marker) for side, marker in markers.items()}


def _pelvic_regression(known: Landmarks, part: str) -> BySide:
    """Harrington and others (2007), from the width and depth of the pelvis."""
    left, right = (_first(known, f"{side}_asis", f"{side}_waist_front") for side in SIDES)
    backs = [point for names in _PELVIS_BACKS if (point := _mean(known, *names))]
    if not (left and right and backs):
        return {}
    back = best_seen(backs)
    return _harrington(known, left, right, back.path, "Harrington's regression on", back)


def _level_pelvis(known: Landmarks, part: str) -> BySide:
    """The same with no marker behind: the pelvis is taken to be level, and of the usual depth."""
    if not ((left := known.get("left_asis")) and (right := known.get("right_asis"))):
        return {}
    backward = cross(np.broadcast_to([0.0, 1.0, 0.0], left.path.shape), left.path - right.path)
    back = (left.path + right.path) / 2 + 0.7 * backward
    return _harrington(known, left, right, back, "Harrington's regression for a level pelvis on")


def _harrington(known: Landmarks, left: Point, right: Point, back: Array, how: str, *more: Point) -> BySide:
    front = (left.path + right.path) / 2
    leftward = unit(left.path - right.path)
    ahead = across(front - back, leftward)
    forward = unit(ahead)
    width = distance(left.path, right.path)
    deepest = 0.8 * width  # a sacral marker may be on a wand
    depth = min(quantile(length(ahead)) - 2 * _MARKER_RADIUS_M, deepest)
    drop = 0.30 * width + 0.0109 + ("left_asis" not in known) * _WAISTBAND_HEIGHT * width
    middle = front - (0.24 * depth + 0.0099 + _MARKER_RADIUS_M) * forward - drop * cross(forward, leftward)
    half = (0.33 * width + 0.0073) * leftward
    return {side: derived(middle + sign * half, how, left, right, *more) for side, sign in _LEFTWARD.items()}


def _between_trochanters(known: Landmarks, part: str) -> BySide:
    """A quarter of the way from each greater trochanter to the other."""
    markers = _laterals(known, part)
    if len(markers) < 2:
        return _on_the_skin(markers)
    return {
        side: derived(0.75 * near.path + 0.25 * far.path, "a quarter of the way along", near, far)
        for (side, near), far in zip(markers.items(), reversed(markers.values()), strict=True)
    }


def _inward_offset(known: Landmarks, part: str) -> BySide:
    """In from the lateral marker, along the axis that the limb bends about.

    A straight limb shows no axis, so there the line between the hips or the shoulders takes over.
    """
    *parts, sense, share = HINGES[part]
    markers = _laterals(known, part)
    made = _on_the_skin(markers)
    left, right = (_near(known, side, parts[0]) for side in SIDES)
    if not (markers and left and right):
        return made
    leftward = unit(left.path - right.path)
    for side, marker in markers.items():
        root, middle, end = (_near(known, side, name) for name in parts)
        if not (root and middle and end) or math.isnan(offset := share * distance(middle.path, end.path)):
            continue
        inward = -_LEFTWARD[side] * offset
        roughly = inward * leftward
        hinge = middle.path if part == "ankle" else middle.path + roughly
        upper, lower = unit(hinge - root.path), unit(end.path + roughly - hinge)
        bend = sense * cross(upper, lower)
        bend[np.isnan(bend)] = 0
        axis = unit(across(0.5 * leftward + bend, lower if part == "ankle" else upper), shortest=0.3)
        made[side] = derived(marker.path + inward * axis, f"{1000 * offset:.0f} mm inside", marker)
    return made


def _below_acromion(known: Landmarks, part: str) -> BySide:
    """Down the trunk by 17% of the distance between the acromia."""
    markers, hips = _laterals(known, part), _mean(known, "left_hip", "right_hip")
    if len(markers) < 2 or not hips:
        return _on_the_skin(markers)
    left, right = (marker.path for marker in markers.values())
    drop = 0.17 * distance(left, right)
    shift = drop * unit(hips.path - (left + right) / 2)
    return {side: derived(m.path + shift, f"{1000 * drop:.0f} mm below", m) for side, m in markers.items()}


_METHODS: dict[str, Callable[[Landmarks, str], BySide]] = {
    "pelvic regression": _pelvic_regression,
    "between trochanters": _between_trochanters,
    "level pelvis": _level_pelvis,
    "inward offset": _inward_offset,
    "below acromion": _below_acromion,
}
