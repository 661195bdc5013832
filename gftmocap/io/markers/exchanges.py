"""Two markers of one segment that carry each other's labels throughout a trial.

No jump shows that, so repair cannot. Anatomy does: of the ways to name a segment's markers, the right one
puts each near what it belongs near. Only distances count, so a mirrored or upturned file changes nothing.
"""

from __future__ import annotations

import math
from itertools import permutations

import numpy as np

from gftmocap.io.markers.landmarks import Landmarks
from gftmocap.motion import Array
from gftmocap.skeleton import SIDES
from gftmocap.vectors import length, quantile
from gftmocap.wording import listed

# As shares of the body's size, which is about 0.9 m here.
_CLEARLY = 0.015  # what each marker that is renamed must gain
_SEGMENT = 0.4  # a marker that is further from its supposed place is on another segment
_FRAMES = 25

_Term = tuple[str, str, float]
"""Two landmarks, and the weight of their distance: positive if they are near, negative if far apart."""

_THORAX: list[_Term] = [
    (marker, f"{side}_asis", weight / 2)
    for marker, weight in (("xiphoid", 1), ("t10", 1), ("sternal_notch", -1), ("c7", -1))
    for side in SIDES
]
_PELVIS: list[_Term] = [
    ("left_psis", "right_psis", 1),
    *((f"{s}_asis", f"{s}_{anchor}_lateral", 1) for s in SIDES for anchor in ("knee", "hip", "shoulder")),
]
_TOES = ("toe", "toe_medial", "toe_lateral")

_SEGMENTS: list[tuple[tuple[str, ...], list[_Term]]] = [
    (("left_asis", "right_asis", "left_psis", "right_psis"), _PELVIS),
    (("sternal_notch", "xiphoid"), _THORAX),
    (("c7", "t10"), _THORAX),
    *(
        (
            tuple(f"{side}_{part}" for part in ("ankle_lateral", "heel", *_TOES)),
            [
                (f"{side}_ankle_lateral", f"{side}_knee_lateral", 1),
                (f"{side}_ankle_lateral", f"{side}_heel", 1 / 2),
                *((f"{side}_heel", f"{side}_{toe}", -1 / 2) for toe in _TOES),
                *((f"{side}_ankle_lateral", f"{side}_{toe}", -1 / 2) for toe in _TOES),
            ],
        )
        for side in SIDES
    ),
]
_NAMES = tuple(dict.fromkeys(name for _, terms in _SEGMENTS for term in terms for name in term[:2]))


def exchanged_back(landmarks: Landmarks) -> tuple[Landmarks, list[str]]:
    """The landmarks with their own markers, in any unit, and a note on each segment that is renamed."""
    names = [name for name in _NAMES if name in landmarks]
    if len(names) < 3:
        return landmarks, []
    apart = _distances([landmarks[name].path for name in names])
    size, order, notes = quantile(apart, 0.75), np.arange(len(names)), []
    for segment, terms in _SEGMENTS:
        members = [names.index(name) for name in segment if name in names and not landmarks[name].custom]
        known = [(names.index(a), names.index(b), weight) for a, b, weight in terms if {a, b} <= set(names)]
        if len(members) < 2 or not known:
            continue
        ways = np.tile(order, (math.factorial(len(members)), 1))
        ways[:, members] = list(permutations(order[members]))
        first, second, weights = map(list, zip(*known, strict=True))
        costs = apart[ways[:, first], ways[:, second]] @ weights + _CLEARLY * size * (ways != order).sum(
            axis=1
        )
        better = (costs < costs[0]) & ~(apart[ways, order] > _SEGMENT * size).any(axis=1)
        if better.any():
            best = ways[np.argmin(np.where(better, costs, np.inf))]
            taken = (
                f"{landmarks[names[best[i]]].source} for {names[i]}" for i in np.flatnonzero(best != order)
            )
            notes.append(
                f"Markers lie in each other's places throughout, so these were taken: {listed(taken)}. "
                "If the labels are right, name them with --markers FILE."
            )
            order = best
    return landmarks | {name: landmarks[names[i]] for name, i in zip(names, order, strict=True)}, notes


def _distances(paths: list[Array]) -> Array:
    """(points, points): the mean distance in a few frames; NaN for two that are not seen together."""
    points = np.stack([path[:: 1 + len(path) // _FRAMES] for path in paths], axis=1)
    apart = length(points[:, :, None] - points[:, None])
    seen = (~np.isnan(apart)).sum(axis=0)
    return np.asarray(np.nansum(apart, axis=0) / np.where(seen, seen, np.nan))
