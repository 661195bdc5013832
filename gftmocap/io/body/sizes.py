"""Units of length, and how large a body is."""

from __future__ import annotations

import math
import re
from dataclasses import replace

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.body.posture import Body, limbs
from gftmocap.motion import Array, Motion
from gftmocap.vectors import length, quantile

UNITS = {
    "m": (1.0, "metre metres meter meters"),
    "cm": (0.01, "centimetre centimetres centimeter centimeters"),
    "mm": (0.001, "millimetre millimetres millimeter millimeters"),
    "in": (0.0254, "inch inches"),
}
_SPELLINGS = {name: size for symbol, (size, names) in UNITS.items() for name in (symbol, *names.split())}
CMU_UNIT_M = 0.0254 / 0.45
"""The CMU database's unit, which its many BVH conversions keep."""
NO_UNIT = ("px", "pixel", "pixels", "none")
TYPICAL_HEIGHT_M = 1.7
UNSCALED = "so there is no scale, and the body was given an ordinary size. --height supplies one."

_SAMPLE = 2000
_LEG_PER_ARM = 1.5
# Shares of stature between joint centres: the means of 18 adults of Schreiber and Moissenet (2019).
_SPANS = {
    ("ankle", "knee", "hip", "shoulder"): 0.74,
    ("ankle", "knee", "hip"): 0.467,
    ("shoulder", "elbow", "wrist"): 0.3,
}
_HEIGHT = re.compile(r"(\d+(?:[.,]\d+)?) *([a-z]*)")
_STATURES_M = (0.3, 2.6)


def metres_per(unit_name: str) -> float | None:
    """The length of a unit given by its symbol or name, or None if it is not one."""
    return _SPELLINGS.get(unit_name.strip().casefold())


def distance(a: Array, b: Array) -> float:
    """The median distance between two paths; NaN if they are never seen together."""
    step = len(a) // _SAMPLE + 1
    lengths = length(a[::step] - b[::step])
    return quantile(length(a - b) if step > 1 and np.isnan(lengths).mean() > 0.5 else lengths)


def leg_length(body: Body) -> float:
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


def extents(points: Array) -> Array:
    """For each frame of (frames, points, 3), the diagonal of the box around its points."""
    return length(np.fmax.reduce(points, axis=1) - np.fmin.reduce(points, axis=1))


def at_height(motion: Motion, height: float | str) -> Motion:
    """An unscaled motion in metres, given how tall the person is."""
    metres, body = (
        _metres(height, motion.name),
        dict(zip(motion.joints, motion.positions.swapaxes(0, 1), strict=True)),
    )
    share_of_frames = 0.8 if "depth" in motion.lacks else 0.5  # in a picture a bone looks short, never long
    for parts, share in _SPANS.items():
        chains = [length(np.diff(limb, axis=0)).sum(axis=0) for limb in limbs(body, *parts)]
        if (stature := quantile(np.ravel(chains), share_of_frames) / share) > 1e-9:
            break
    else:
        raise MotionError(f"{motion.name}: has no whole limb, so a height gives it no scale. Use --unit.")
    factor, markers = metres / stature, motion.markers
    note = f"The scale comes from a height of {metres:.2f} m and an adult's usual proportions."
    return motion.replace(
        positions=motion.positions * factor,
        markers=markers and replace(markers, positions=markers.positions * factor),
        lacks=motion.stated_lacks - {"scale"},
        assumptions=[*(old for old in motion.assumptions if not old.endswith(UNSCALED)), note],
    )


def _metres(height: float | str, name: str) -> float:
    """A height with its unit, or a bare one that can only be metres, centimetres or millimetres."""
    if match := _HEIGHT.fullmatch(str(height).strip().casefold()):
        number = float(match[1].replace(",", "."))
        bare = [1.0] if number < 90 else [0.01, 0.001]  # 68 may be inches or centimetres
        for size in [metres_per(match[2]) or 0.0] if match[2] else bare:
            if _STATURES_M[0] <= number * size <= _STATURES_M[1]:
                return number * size
    raise MotionError(f"{name}: a person's height is written as 1.72, 172 cm or 68 in, not as {height!r}.")
