"""What a body's posture and movement say about which way is up, and about left and right.

A body here is a mapping from joint names to paths in the file's own axes. Markers near the joints will do.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

import numpy as np

from gftmocap.motion import Array
from gftmocap.skeleton import SIDES
from gftmocap.vectors import cross, dot, quantile, unit

Body = Mapping[str, Array]

_USUAL = ("+y", "+z")
AXES = (*_USUAL, "+x", "-x", "-y", "-z")
_FLOOR_M, _PLATFORM_M, _COUCH_M = 0.13, 0.45, 1.2  # how high a foot may stand, or a body lie
_MAT_M = 0.22  # how high the joints of someone who lies on the floor may be
_TRAVEL_M, _STIR_M = 0.6, 0.15


def limbs(body: Body, *parts: str) -> list[list[Array]]:
    """The paths of these parts, for each side that has them all."""
    names = ([f"{side}_{part}" for part in parts] for side in SIDES)
    return [[body[name] for name in limb] for limb in names if all(name in body for name in limb)]


def up_axis(body: Body, stated: str | None, *, firmly: bool, camera: bool = False) -> tuple[str, bool]:
    """The stated axis unless a body in metres disproves it; else the one that the person stands or lies on.

    Someone who lies along one axis looks much like someone who stands along it, so the more `firmly` the
    axis is stated, the more it takes to disprove it. The second result is whether the person lies.
    If the points may be a `camera`'s, someone who points along -y is near it, and not on a couch.
    """
    posture = _Posture(body)
    if not posture.parts:
        axes, rise = (*_USUAL, "-y") if camera else _USUAL, upper_body_rise(body)
        return stated or max(axes, key=lambda axis: np.nansum(_along(rise, axis))), False
    if stated and posture.stands(stated, _FLOOR_M):
        return stated, False
    up = posture.likeliest(
        lying=stated is None and not (camera and posture.pointing == "-y" and not posture.rests("+z"))
    )
    if stated and up != stated and not _disproves(posture, stated, up, firmly):
        up = stated
    return up, up != posture.pointing and not posture.stands(up, _PLATFORM_M, bent=True)


def upper_body_rise(body: Body) -> Array:
    """Roughly up, in each frame: from the shoulders to the head, or else up the arms, which mostly hang."""
    if "head" in body and len(shoulders := limbs(body, "shoulder")) == 2:
        return unit(body["head"] - (shoulders[0][0] + shoulders[1][0]) / 2)
    arms = _direction(body, "elbow", "shoulder")
    return np.empty((0, 3)) if arms is None else arms


def _disproves(posture: _Posture, stated: str, rival: str, firmly: bool) -> bool:
    if rival[1] == stated[1]:  # a camera's y points down; only a handstand rests on the floor that way up
        return not (firmly and abs(quantile(posture.lowest(stated))) < _FLOOR_M)
    lies, moves = posture.could_lie(stated, _COUCH_M), posture.moves_upright(rival)
    resting = lies and posture.rests(stated)
    if firmly or rival not in _USUAL:
        on_floor = posture.stands(rival, _FLOOR_M)
        if lies or posture.pointing == stated:
            return on_floor and (posture.travels(rival) or (moves and not resting))
        return on_floor or moves
    on_floor = posture.stands(rival, _FLOOR_M, bent=True)
    return not lies or (on_floor and not resting) or (moves and posture.stands(rival, _PLATFORM_M))


class _Posture:
    """Tests of an axis as the vertical. The floor is taken to be near zero."""

    def __init__(self, body: Body) -> None:
        self.body = body
        spans = (("ankle", "knee"), ("ankle", "hip"), ("heel", "hip"), ("knee", "hip"))
        leg = next((found for span in spans if (found := _direction(body, *span)) is not None), None)
        self.parts = [part for part in (leg, _direction(body, "hip", "shoulder")) if part is not None]
        if self.parts:
            self.points = np.array(list(body.values()))
            overall = np.nansum(self.parts[0] + 2 * self.parts[-1], axis=0)
            self.pointing = max(AXES, key=lambda axis: float(_along(overall, axis)))

    def likeliest(self, *, lying: bool = True) -> str:
        """The axis along which the person stands or sits, or else lies low, or else mostly points."""
        highest = _PLATFORM_M if self.pointing in _USUAL else _COUCH_M

        def low() -> list[str]:
            axes = (axis for axis in _USUAL if lying and axis[1] != self.pointing[1])
            return sorted((axis for axis in axes if self.could_lie(axis, highest)), key=self._thickness)

        def candidates() -> Iterator[str]:
            yield from (axis for axis in _USUAL if self.stands(axis, _FLOOR_M))
            yield from (axis for axis in low() if self.rests(axis) and not self.moves_upright(self.pointing))
            yield from (axis for axis in _USUAL if self.stands(axis, _PLATFORM_M))
            yield from (axis for axis in _USUAL if self.stands(axis, _FLOOR_M, bent=True))
            yield from low()

        return next(candidates(), self.pointing)

    def lowest(self, axis: str) -> Array:
        heights: Array = np.fmin.reduce(_along(self.points, axis))
        return heights

    def stands(self, axis: str, highest: float, *, bent: bool = False) -> bool:
        """Whether the shanks and, unless `bent`, the trunk are at times upright, with a foot near zero."""
        parts = self.parts[:1] if bent else self.parts
        upright = np.fmin.reduce([_along(part, axis) for part in parts]) > 0.75
        often = np.count_nonzero(upright) > 0.02 * len(upright)
        return bool(often and -highest / 2 < quantile(self.lowest(axis)[upright], 0.1) < highest)

    def could_lie(self, axis: str, highest: float) -> bool:
        """Whether the body is low but above the floor, and does not travel along the axis."""
        heights = _along(self.points, axis)
        above = quantile(heights, 0.02) > -0.03 and 0.03 < quantile(heights) < highest
        return above and self._reach(axis) < _TRAVEL_M

    def rests(self, axis: str) -> bool:
        """Whether the hips, the shoulders and an ankle are as low as those of someone on a mat."""

        def low(part: str) -> list[bool]:
            return [0.03 < quantile(_along(path, axis)) < _MAT_M for (path,) in limbs(self.body, part)]

        return all(low("hip") + low("shoulder")) and any(low("ankle"))

    def travels(self, up: str) -> bool:
        return any(self._reach(f"+{axis}") > _TRAVEL_M for axis in "xyz" if axis != up[1])

    def moves_upright(self, up: str) -> bool:
        """Whether the person travels, rises and sinks, or swings a leg both before and behind the hip."""
        swings = (
            min(quantile(_along(ankle - hip, way + axis), 0.95) for way in "+-") > _STIR_M
            for hip, ankle in limbs(self.body, "hip", "ankle")
            for axis in "xyz"
        )
        return self.travels(up) or _STIR_M < self._reach(up) < _TRAVEL_M or any(swings)

    def _thickness(self, axis: str) -> float:
        return quantile(_along(self.points, axis) - self.lowest(axis))

    def _reach(self, axis: str) -> float:
        path = _along((limbs(self.body, "hip") or limbs(self.body, "ankle"))[0][0], axis)
        return quantile(path, 0.95) - quantile(path, 0.05)


def _direction(body: Body, bottom: str, top: str) -> Array | None:
    spans = [upper - lower for lower, upper in limbs(body, bottom, top)]
    return unit(sum(spans[1:], spans[0])) if spans else None


def _along(points: Array, axis: str) -> Array:
    coordinate = points[..., "xyz".index(axis[1])]
    return coordinate if axis[0] == "+" else -coordinate


def is_mirrored(body: Body) -> bool:
    """Whether knees bend and feet point backwards, given which side is called left. Doubt means no."""
    if "left_hip" not in body or "right_hip" not in body:
        return False
    left = unit(body["left_hip"] - body["right_hip"])

    def bends(*parts: str) -> Array:
        """The sine of the angle at the middle part, on both sides. Knee flexion is positive."""
        sines = [dot(cross(unit(b - a), unit(c - b)), left) for a, b, c in limbs(body, *parts)]
        return np.concatenate(sines) if sines else np.empty(0)

    reach = -quantile(bends("knee", "ankle", "toe"))
    if reach >= -0.3:
        return False
    knees = bends("hip", "knee", "ankle")
    if math.isnan(reach):  # a depth camera often bends straight knees backwards, but not by 45°
        return quantile(knees, 0.05) < -0.7 and quantile(knees, 0.95) < 0.1
    return not quantile(knees) > 0.2
