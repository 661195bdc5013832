"""Points that lie in a camera's picture, and not in the room: which they are, and their plane put upright."""

from __future__ import annotations

import math
import re
from dataclasses import replace

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.body.posture import Body, limbs, upper_body_rise
from gftmocap.io.body.sizes import leg_length
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.motion import Array
from gftmocap.vectors import length, quantile, unit

_BONES = (("hip", "knee"), ("knee", "ankle"), ("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "shoulder"))
_ASPECTS = {"16:9": 16 / 9, "4:3": 4 / 3, "1:1": 1.0, "3:4": 3 / 4, "9:16": 9 / 16}
_RATIO = re.compile(
    r"(\d+(?:[.,]\d+)?)(?: *[:x×/] *(\d+(?:[.,]\d+)?)(?::00)?)?"
)  # Excel makes a time of 16:9
_UPRIGHT = 0.7  # the cosine of 45°
_RIGID = 0.01  # the spread of a bone's length
_SAMPLE = 200


def as_picture(capture: Capture, body: Body, options: ReadOptions) -> Capture | None:
    """Flat points with x across, y up, z zero and square pixels. None if the points have a true depth."""
    depth, notes = _unused_axis(capture.points), []
    unitless = options.unit is None and capture.metres_per_unit is None
    if depth is None and (
        _has_fixed_depth(capture, body) or _has_guessed_depth(capture, body, options, unitless)
    ):
        depth = 2
        notes.append("x and y lie in a picture, and z is only the estimator's guess, so it was left out.")
    if depth is None:
        return None
    fractions = depth == 2 and options.metres_per_unit is None and _are_fractions(capture, body)
    fractions &= capture.metres_per_unit is None or _points_along(body, "-y")
    up = options.up or _up(body, depth, "-y" if unitless or fractions else "+y")
    vertical, sign = "xyz".index(up[1]), float(up[0] + "1")
    if vertical == depth:
        raise MotionError(
            f"{capture.name}: is flat and has no {up[1]}, so that axis cannot be up. Omit --up."
        )
    points = capture.points
    if fractions:
        aspect, note = _aspect(body, options.aspect, capture.name)
        points, notes = points * [aspect, 1, 1], [*notes, *note]
    flat = np.zeros(points.shape)
    flat[..., 0] = points[..., 3 - depth - vertical] * (sign if vertical == 0 else 1)
    flat[..., 1] = points[..., vertical] * sign
    flat[np.isnan(points[..., 0])] = np.nan
    pixels = options.metres_per_unit is None and (capture.metres_per_unit is None or fractions or up == "-y")
    return replace(
        capture,
        points=flat,
        up="+y",
        keypoints=True,
        lacks=capture.lacks | {"depth"} | ({"scale"} if pixels else set()),
        assumptions=(*capture.assumptions, *notes, f"The points are flat; {up} was taken to be up."),
    )


def _unused_axis(points: Array) -> int | None:
    """The one axis along which no point differs from any other."""
    for sample in (points[:: len(points) // 8 + 1], points):
        rows = sample.reshape(-1, 3)
        if not len(rows) or (varies := np.fmax.reduce(rows) > np.fmin.reduce(rows)).all():
            return None
    return int(varies.argmin()) if varies.sum() == 2 and (points.shape[1] > 2 or not varies[2]) else None


def _has_fixed_depth(capture: Capture, body: Body) -> bool:
    """Sports2D gives each point a z of its own that never changes. Unlike a planar body's, its bones do."""
    for sample in (capture.points[:: len(capture.points) // 8 + 1], capture.points):
        if (np.fmax.reduce(sample[..., 2]) > np.fmin.reduce(sample[..., 2])).any():
            return False
    return len(bones := _bones(body)) > 0 and _unsteadiness(bones, 1) > _RIGID


def _has_guessed_depth(capture: Capture, body: Body, options: ReadOptions, unitless: bool) -> bool:
    """MediaPipe places a body in the picture, y down, and measures z from between its hips."""
    if unitless and options.aspect is not None and _are_fractions(capture, body):
        return True
    if options.metres_per_unit or "+z" in (options.up, capture.up) or len(hips := limbs(body, "hip")) < 2:
        return False
    middle = np.abs(hips[0][0] + hips[1][0])[:: len(capture.points) // _SAMPLE + 1] / 2
    depth = quantile(middle[:, 2], 0.9)
    if not depth < 0.01 * quantile(middle[:, :2].min(axis=1)):
        return False
    leg = leg_length(body)
    if not (depth < 0.01 * leg and quantile(length(middle)) > 0.05 * leg):  # not merely centred on the hips
        return False
    return _points_along(body, "-y") or (unitless and _are_fractions(capture, body))


def _are_fractions(capture: Capture, body: Body) -> bool:
    """Whether x and y lie between 0 and 1, but for legs that are guessed below the picture's edge."""
    every = np.array(list(body.values()))[..., :2] if body else capture.points[..., :2]
    shoulders = np.array(limbs(body, "shoulder"))[..., :2]
    return quantile(every, 0.1) > 0 and quantile(shoulders if shoulders.size else every, 0.9) <= 1


def _points_along(body: Body, axis: str) -> bool:
    """Whether the trunk, or else the legs or the upper body, mostly point up this axis."""
    found = limbs(body, "hip", "shoulder") or limbs(body, "ankle", "hip")
    ways = np.concatenate([top - bottom for bottom, top in found]) if found else upper_body_rise(body)
    ways[:, 2] *= axis[1] == "z"  # a guessed depth may be far too large
    return quantile(unit(ways)[:, "xyz".index(axis[1])] * float(axis[0] + "1")) > _UPRIGHT


def _up(body: Body, depth: int, usual: str) -> str:
    """The usual axis, unless the person would hang from it. Across it, they may be lying."""
    rivals = ("+y", "-y") if depth == 2 else ("+z", "-z") if depth == 1 else ("+z", "-z", "+y", "-y")
    return next((axis for axis in rivals if _points_along(body, axis)), usual if depth == 2 else "+z")


def _aspect(body: Body, given: float | str | None, name: str) -> tuple[float, list[str]]:
    """The picture's width over its height: the user's, or a common one that alone keeps the bones steady."""
    if given is not None:
        match = _RATIO.fullmatch(str(given).strip().casefold())
        width, height = (float(n.replace(",", ".")) for n in match.groups("1")) if match else (0.0, 0.0)
        if not 0.1 * height < width < 10 * height:
            raise MotionError(
                f"{name}: an aspect is a width over a height, as in 16:9 or 1.78, not {given!r}."
            )
        return width / height, []
    bones = _bones(body)
    for text, aspect in _ASPECTS.items() if len(bones) else ():
        at, *near, narrow, wide = (
            _unsteadiness(bones, aspect * by) for by in (1, 1 / 1.1, 1.1, 0.75, 1 / 0.75)
        )
        if at < min(near) and 2 * at < min(narrow, wide):
            return aspect, [f"The points are fractions of a picture; the bones show its aspect, {text}."]
    raise MotionError(
        f"{name}: its points are fractions of a picture's width and height, which bends every angle. Give "
        "the video's shape with --aspect, as in 16:9, 9:16 or 1920x1080. If they are lengths, give --unit."
    )


def _bones(body: Body) -> Array:
    return np.array([a - b for parts in _BONES for a, b in limbs(body, *parts)])


def _unsteadiness(bones: Array, aspect: float) -> float:
    """The mean relative spread of the lengths of (bones, frames, 3). NaN with too few frames to tell."""
    sample = bones[:, :: bones.shape[1] // _SAMPLE + 1]
    lengths = np.hypot(sample[..., 0] * aspect, sample[..., 1])
    spreads = [np.log(seen).std() for row in lengths if len(seen := row[row > 0]) >= 20]
    return float(np.mean(spreads)) if len(spreads) > 2 else math.nan
