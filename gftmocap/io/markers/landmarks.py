"""The landmarks that a recording really has, each with its path."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from gftmocap.io.body.sizes import distance
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.markers.labels import CUSTOM, match_labels
from gftmocap.motion import Array
from gftmocap.skeleton import SIDES

LIMB_JOINTS = ("hip", "knee", "ankle", "shoulder", "elbow", "wrist")
ENOUGH = 0.8
"""A better source is passed over when it is seen in less than this share of the frames of a worse one."""

_SKIN_ONLY = ("asis", "psis", "waist_front", *(f"{part}_lateral" for part in LIMB_JOINTS))
_ON_THE_HEAD = ("head", "head_front", "left_head_front", "left_head_side", "nose")
_STAND_INS = {"hip": ("asis", "waist_front"), "toe": ("toe_lateral", "toe_medial")}


class Point(NamedTuple):
    """A path, the labels that it came from, and whether the user named any of them."""

    path: Array
    source: str
    custom: bool = False

    @property
    def coverage(self) -> float:
        """The share of frames in which it is seen."""
        return 1 - np.count_nonzero(np.isnan(self.path[:, 0])) / len(self.path)


Landmarks = dict[str, Point]


def derived(path: Array, how: str, *points: Point) -> Point:
    """A point made from others, with a source that says how."""
    labels = ", ".join(point.source.removeprefix("midpoint of ") for point in points)
    return Point(path, f"{how} {labels}", any(point.custom for point in points))


def midpoint(points: list[Point]) -> Point:
    """The mean of one or more points, missing wherever any of them is."""
    if len(points) == 1:
        return points[0]
    return derived(sum((p.path for p in points[1:]), points[0].path) / len(points), "midpoint of", *points)


def find_landmarks(capture: Capture, options: ReadOptions) -> Landmarks:
    """One path for every landmark that is seen, in the file's unit and axes."""
    rivals: dict[str, list[Point]] = defaultdict(list)
    skin = False
    for rank, column, landmark in match_labels(capture.labels, options):
        point = Point(capture.points[:, column], capture.labels[column], rank == CUSTOM)
        skin |= landmark.endswith(_SKIN_ONLY)
        if point.coverage:
            rivals[landmark].append(point)
    landmarks = {landmark: best_seen(points) for landmark, points in rivals.items()}
    for landmark, points in rivals.items():
        if len(named := list({p.source: p for p in reversed(points) if p.custom}.values())) > 1:
            del landmarks[landmark]
            landmarks[landmark + "_centre" * landmark.endswith(LIMB_JOINTS)] = midpoint(named[::-1])
    for side in SIDES:
        for part in ("knee", "ankle"):
            _add_medial(landmarks, rivals[f"{side}_{part}_lateral"], side, part)
    _settle_bare_names(landmarks, skin=skin or (not capture.keypoints and _wide_hips(landmarks)))
    return landmarks


def rough_body(landmarks: Landmarks) -> dict[str, Array]:
    """A landmark at or near each joint: enough to tell a body's size and which way it stands."""
    body = {}
    for side in SIDES:
        for part in (*LIMB_JOINTS, "heel", "toe"):
            names = (f"{part}_lateral", f"{part}_centre", part, *_STAND_INS.get(part, ()))
            if points := [landmarks[key] for name in names if (key := f"{side}_{name}") in landmarks]:
                body[f"{side}_{part}"] = best_seen(points).path
    heads = [landmarks[name] for name in _ON_THE_HEAD if name in landmarks]
    if heads and not any(joint.endswith(("hip", "knee")) for joint in body):
        body["head"] = best_seen(heads).path
    return body


def best_seen(points: list[Point]) -> Point:
    """The first of these rivals that is seen nearly as often as any."""
    if len(points) == 1 or points[0].custom:
        return points[0]
    most = max(point.coverage for point in points)
    return next(point for point in points if point.coverage >= ENOUGH * most)


def _add_medial(landmarks: Landmarks, laterals: list[Point], side: str, part: str) -> None:
    """Two markers that both claim to be lateral, a joint's width apart, are the two sides of the joint.

    Labels cut to four letters do this, and so do laboratories whose ANK is on the inside.
    """
    other = landmarks.get(f"{side}_{'ankle' if part == 'knee' else 'knee'}_lateral")
    if len(laterals) == 2 and other and not laterals[0].custom and f"{side}_{part}_medial" not in landmarks:
        first, second = laterals
        if 0.15 < distance(first.path, second.path) / (distance(first.path, other.path) + 1e-12) < 0.45:
            landmarks[f"{side}_{part}_lateral"], landmarks[f"{side}_{part}_medial"] = first, second


def _settle_bare_names(landmarks: Landmarks, *, skin: bool) -> None:
    """Decide whether "R.Knee" is a marker on the skin or a joint centre."""
    narrow_hips = _ratio(landmarks, "left_hip", "right_hip", "left_asis", "right_asis") < 0.9
    if skin:  # among markers these are on the skin, whereas the joints lie between hips and between shoulders
        for name in ("pelvis", "neck"):
            if name in landmarks and not landmarks[name].custom:
                del landmarks[name]
    for joint in (f"{side}_{part}" for side in SIDES for part in LIMB_JOINTS):
        if (point := landmarks.pop(joint, None)) is None:
            continue
        beside_marker = f"{joint}_lateral" in landmarks and not point.custom
        if not skin or (narrow_hips and joint.endswith("hip")):
            role = "centre"
        elif beside_marker:  # a model's or an estimator's guess, which real markers on both sides would beat
            role = "" if f"{joint}_medial" in landmarks else "centre"
        else:
            role = "lateral"
        if role and (point.custom or f"{joint}_{role}" not in landmarks):
            landmarks[f"{joint}_{role}"] = point


def _wide_hips(landmarks: Landmarks) -> bool:
    """Hip centres are half a thigh apart, and markers on the trochanters nearly a whole one.

    A depth camera can make thighs as short as that, so a set with a pelvis or a neck counts as keypoints.
    """
    if "pelvis" in landmarks or "neck" in landmarks:
        return False
    return _ratio(landmarks, "left_hip", "right_hip", "left_hip", "left_knee") > 0.72


def _ratio(landmarks: Landmarks, *names: str) -> float:
    if not all(name in landmarks for name in names):
        return float("nan")
    a, b, c, d = (landmarks[name].path for name in names)
    return distance(a, b) / (distance(c, d) + 1e-12)
