"""A file's unit, up axis and handedness, checked against the size and shape of the body in it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.body.posture import Body, is_mirrored, up_axis
from gftmocap.io.body.sizes import CMU_UNIT_M, TYPICAL_HEIGHT_M, UNITS, UNSCALED, extents, leg_length
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.motion import Array
from gftmocap.vectors import quantile

_CMU = "the CMU database's unit"
_HUMAN_LEG_M = (0.14, 1.25)  # hip to knee to ankle, from a newborn's
_ANIMATED_LEG_M = (0.45, 1.25)  # a skeleton's unit may be arbitrary, so a small body is the less likely cause
_CMU_LEG_M = (0.65, 1.1)  # its subjects were adults
_TODDLER_LEG_M, _TYPICAL_LEG_M = 0.22, 0.85
_SAMPLE = 100
_MIRRORED = (
    "The body is a mirror image of its labels, so the axes were taken to be left-handed. "
    "If instead the labels have left and right swapped, so have the results."
)


@dataclass(frozen=True)
class Placement:
    """How to turn a file's coordinates into metres, right-handed, y up, and what was assumed for it."""

    metres_per_unit: float = 1.0
    up: str = "+y"
    mirrored: bool = False
    notes: tuple[str, ...] = ()
    unscaled: bool = False

    def apply(self, points: Array) -> Array:
        """Points (..., 3) in metres, right-handed, y up."""
        axis, sign = "xyz".index(self.up[1]), int(self.up[0] + "1")
        factors = [self.metres_per_unit * way for way in (1, sign, -sign if self.mirrored else sign)]
        placed = np.empty_like(points)
        for new, factor in enumerate(factors):  # an axis at a time, as numpy is slow along one of length 3
            np.multiply(points[..., (axis + new - 1) % 3], factor, out=placed[..., new])
        return placed


def find_placement(capture: Capture, body: Body, options: ReadOptions) -> Placement:
    """What the file states, unless the body contradicts it; what the body shows, where the file is silent.

    The user's unit and up axis come before both.
    """
    if capture.certain and options.unit is None:
        return Placement(capture.metres_per_unit or 1.0, options.up or capture.up or "+y")
    frames = _telling_frames(body)
    body = {joint: path[frames] for joint, path in body.items()}
    scale, scale_note = _find_scale(capture, leg_length(body), options)
    up, up_note, mirrored = options.up or capture.up or "+y", "", False
    if "depth" in capture.lacks:  # `as_picture` has turned it, and a picture cannot show that it is mirrored
        up = "+y"
    elif not capture.certain:
        body = {joint: path * scale for joint, path in body.items()}
        up, up_note = (up, "") if options.up else _find_up(capture, body)
        mirrored = is_mirrored(body)
    notes = tuple(filter(None, (scale_note, up_note, mirrored * _MIRRORED)))
    return Placement(scale, up, mirrored, notes, unscaled=scale_note.endswith(UNSCALED))


def _telling_frames(body: Body) -> np.ndarray[tuple[int], np.dtype[np.intp]] | slice:
    """An even sample of the frames in which most of the body is seen."""
    if not body:
        return slice(0)
    missing = np.isnan([path[:, 0] for path in body.values()]).sum(axis=0)
    frames = np.flatnonzero(missing <= max(missing.min(), len(body) // 4))
    return frames[:: math.ceil(len(frames) / _SAMPLE)]


def _find_scale(capture: Capture, leg: float, options: ReadOptions) -> tuple[float, str]:
    stated, is_skeleton = capture.metres_per_unit, capture.joints is not None
    if given := options.metres_per_unit:
        if not (options.own_points or math.isnan(leg) or _HUMAN_LEG_M[0] <= leg * given <= _HUMAN_LEG_M[1]):
            raise MotionError(
                f"{capture.name}: with --unit {options.unit}, a leg is {leg * given:.3g} m long."
            )
        return given, ""
    if options.unit is not None or "scale" in capture.lacks:
        return _ordinary_size(capture, leg), f"The points are not in a unit of length, {UNSCALED}"
    if math.isnan(leg):
        if stated is not None:
            return stated, ""
        extent = quantile(np.abs(capture.points), 0.9)
        symbol = "mm" if extent > 50 else "m"
        return UNITS[symbol][0], f"The file states no unit and has no limb to measure; {symbol} was assumed."
    shortest, longest = _ANIMATED_LEG_M if is_skeleton else _HUMAN_LEG_M
    if stated is not None and (_TODDLER_LEG_M if is_skeleton else shortest) <= leg * stated <= longest:
        return stated, ""
    cause = (
        "The file states no unit" if stated is None else f"The file's unit makes a leg {leg * stated:.3g} m"
    )
    sizes = {symbol: size for symbol, (size, _) in UNITS.items()} | (
        {_CMU: CMU_UNIT_M} if is_skeleton else {}
    )
    fitting = [symbol for symbol, size in sizes.items() if shortest <= leg * size <= longest]
    if _CMU in fitting and _CMU_LEG_M[0] <= leg * CMU_UNIT_M <= _CMU_LEG_M[1]:
        fitting.sort(key=lambda symbol: symbol != _CMU)
    elif fitting == [_CMU]:
        fitting = []
    if fitting and "depth" not in capture.lacks:
        symbol, *others = fitting
        note = f"{cause}; {symbol} was assumed, which makes a leg {leg * sizes[symbol]:.2f} m long."
        for other in others:
            option = "cmu" if other == _CMU else other
            note += f" Two units fit: with --unit {option} it is {leg * sizes[other]:.2f} m."
        return sizes[symbol], note
    if not is_skeleton and "depth" not in capture.lacks and options.height is None:
        raise MotionError(
            f"{capture.name}: a leg is {leg:.3g} units long, which is not human in m, cm or mm. "
            "Check the file's unit and labels. If it has no unit, give --height or --unit none."
        )
    return _ordinary_size(capture, leg), f"{cause}, {UNSCALED}"


def _ordinary_size(capture: Capture, leg: float) -> float:
    """The scale that makes a usual leg or, of points with no limb, something as large as a person."""
    size = leg / _TYPICAL_LEG_M if leg > 0 else quantile(extents(capture.points)) / TYPICAL_HEIGHT_M
    return 1 / size if size > 1e-30 else 1.0


def _find_up(capture: Capture, body: Body) -> tuple[str, str]:
    # Skeleton formats fix their axes, whereas many writers of markers say y whatever the laboratory's are.
    up, lying = up_axis(
        body,
        capture.up,
        firmly=capture.joints is not None or capture.up != "+y",
        camera=capture.keypoints or capture.order is not None,
    )
    cause = f"The file suggests that {capture.up} is up" if capture.up else "The file states no up axis"
    if not body and not capture.up:
        return up, f"{cause}; {up} was assumed. Name another with --up."
    if lying:
        return up, f"{cause}; with {up} up, the person lies. If they stand, name the axis with --up."
    return up, "" if up == capture.up else f"{cause}; {up} was taken, from how the body stands."
