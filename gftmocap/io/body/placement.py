"""A file's unit, up axis and handedness, checked against the size and shape of the body in it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.body.posture import Body, is_mirrored, limbs, up_axis
from gftmocap.io.capture import Capture
from gftmocap.motion import Array
from gftmocap.vectors import distance, quantile

_UNITS = {
    "m": (1.0, "metre metres meter meters"),
    "cm": (0.01, "centimetre centimetres centimeter centimeters"),
    "mm": (0.001, "millimetre millimetres millimeter millimeters"),
    "in": (0.0254, "inch inches"),
}
_CMU_UNIT = {"the CMU database's unit": 0.0254 / 0.45}  # which its many BVH conversions keep
_HUMAN_LEG_M = (0.14, 1.25)  # hip to knee to ankle, from a newborn's
_ANIMATED_LEG_M = (0.45, 1.25)  # a skeleton's unit may be arbitrary, so a small body is the less likely cause
_TODDLER_LEG_M, _ADULT_LEG_M, _TYPICAL_LEG_M = 0.22, 0.65, 0.85
_LEG_PER_ARM = 1.5
_SAMPLE = 100
_MIRRORED = (
    "The body is a mirror image of its labels, so the axes were taken to be left-handed. "
    "If instead the labels have left and right swapped, so have the results."
)


def metres_per(unit_name: str) -> float | None:
    """The length of a unit given by its symbol or name, or None if it is not one."""
    text = unit_name.strip().casefold()
    return next((size for symbol, (size, names) in _UNITS.items() if text in (symbol, *names.split())), None)


@dataclass(frozen=True)
class Placement:
    """How to turn a file's coordinates into metres, right-handed, y up, and what was assumed for it."""

    metres_per_unit: float = 1.0
    up: str = "+y"
    mirrored: bool = False
    notes: tuple[str, ...] = ()

    def apply(self, points: Array) -> Array:
        """Points (..., 3) in metres, right-handed, y up."""
        axis, sign = "xyz".index(self.up[1]), int(self.up[0] + "1")
        factors = [self.metres_per_unit * way for way in (1, sign, -sign if self.mirrored else sign)]
        placed = np.empty(points.shape)
        for new, factor in enumerate(factors):  # an axis at a time, as numpy is slow along one of length 3
            np.multiply(points[..., (axis + new - 1) % 3], factor, out=placed[..., new])
        return placed


def find_placement(capture: Capture, body: Body, up: str | None = None) -> Placement:
    """What the file states, unless the body contradicts it; what the body shows, where the file is silent.

    `up` is the user's word, which comes before both.
    """
    if capture.certain:
        return Placement(capture.metres_per_unit or 1.0, up or capture.up or "+y")
    frames = _telling_frames(body)
    body = {joint: path[frames] for joint, path in body.items()}
    scale, scale_note = _find_scale(capture, body)
    body = {joint: path * scale for joint, path in body.items()}
    up, up_note = (up, "") if up else _find_up(capture, body)
    mirrored = is_mirrored(body)
    return Placement(scale, up, mirrored, tuple(filter(None, (scale_note, up_note, mirrored * _MIRRORED))))


def _telling_frames(body: Body) -> np.ndarray[tuple[int], np.dtype[np.intp]] | slice:
    """An even sample of the frames in which most of the body is seen."""
    if not body:
        return slice(0)
    missing = np.isnan([path[:, 0] for path in body.values()]).sum(axis=0)
    frames = np.flatnonzero(missing <= max(missing.min(), len(body) // 4))
    return frames[:: math.ceil(len(frames) / _SAMPLE)]


def _leg_length(body: Body) -> float:
    """Hip to knee to ankle, or as the other limbs suggest; NaN if the body has none."""
    for ratio, *parts in (
        (1.0, "hip", "knee", "ankle"),
        (_LEG_PER_ARM, "shoulder", "elbow", "wrist"),
        (2.0, "knee", "ankle"),
        (2.0, "hip", "knee"),
        (1.0, "hip", "heel"),
    ):
        lengths = [sum(map(distance, limb, limb[1:])) for limb in limbs(body, *parts)]
        if (found := quantile(np.array(lengths))) > 0:
            return ratio * found
    return math.nan


def _find_scale(capture: Capture, body: Body) -> tuple[float, str]:
    stated, leg = capture.metres_per_unit, _leg_length(body)
    if math.isnan(leg):
        if stated is not None:
            return stated, ""
        extent = quantile(np.abs(capture.points), 0.9)
        symbol = "mm" if extent > 50 else "m"
        return _UNITS[symbol][0], f"The file states no unit and has no limb to measure; {symbol} was assumed."
    shortest, longest = _HUMAN_LEG_M if capture.joints is None else _ANIMATED_LEG_M
    if (
        stated is not None
        and (shortest if capture.joints is None else _TODDLER_LEG_M) <= leg * stated <= longest
    ):
        return stated, ""
    cause = (
        "The file states no unit" if stated is None else f"The file's unit makes a leg {leg * stated:.3g} m"
    )
    sizes = {symbol: size for symbol, (size, _) in _UNITS.items()}
    for symbol, size in (sizes if capture.joints is None else sizes | _CMU_UNIT).items():
        if (shortest if symbol.endswith("m") else _ADULT_LEG_M) <= leg * size <= longest:
            return size, f"{cause}; {symbol} was assumed, which makes a leg {leg * size:.2f} m long."
    if capture.joints is None:
        raise MotionError(
            f"{capture.name}: a leg is {leg:.3g} units long, which is not human in m, cm or mm. "
            "Check the file's unit and labels."
        )
    return _TYPICAL_LEG_M / leg, f"{cause}; the body was scaled to a leg of {_TYPICAL_LEG_M} m."


def _find_up(capture: Capture, body: Body) -> tuple[str, str]:
    # Skeleton formats fix their axes, whereas many writers of markers say y whatever the laboratory's are.
    up, lying = up_axis(body, capture.up, firmly=capture.joints is not None or capture.up != "+y")
    cause = f"The file suggests that {capture.up} is up" if capture.up else "The file states no up axis"
    if lying:
        return up, f"{cause}; with {up} up, the person lies. If they stand, name the axis with --up."
    return up, "" if up == capture.up else f"{cause}; {up} was taken, from how the body stands."
