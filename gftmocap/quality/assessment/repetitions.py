"""Finding repetitions: each leaves the starting pose and comes back to it."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from gftmocap.features.directions import mirrored
from gftmocap.features.performance import RATE, Performance
from gftmocap.motion import Array
from gftmocap.preprocess import blur
from gftmocap.quality.movement.damage import SHAKY_DEG, SHORTEST_S
from gftmocap.quality.movement.likeness import likeness, signatures
from gftmocap.vectors import dot

_LEAST_EXCURSION = np.radians(3.0)
_ALIKE_WITHIN_A_SET = 0.75  # of the likeness that is usual in the set


def distance_from(pose: Array, directions: Array, weights: Array) -> Array:
    """How far each frame is from a pose, roughly in radians."""
    return np.sqrt(dot(directions - pose, directions - pose) @ weights)


def split(performance: Performance, weights: Array, home: Array) -> tuple[list[Performance], Array]:
    """The repetitions without the pauses around them, and the pose that they return to.

    A recording that holds no complete repetition is one.

    Args:
        performance: The recording.
        weights: Whose movement counts.
        home: The exercise's starting pose, on either side. The person's own nearest pose stands in for it.
    """
    directions = performance.directions
    if performance.shake.mean(axis=0) @ weights > SHAKY_DEG:
        return [performance], directions[0]
    away = np.minimum(*(distance_from(pose, directions, weights) for pose in (home, mirrored(home))))
    # Someone who first gets into position returns to that, and not to the pose of the first frame.
    edge = len(away) // 4
    nearest, inner = int(away.argmin()), edge + int(away[edge : len(away) - edge].argmin())
    bounds = _excursions(directions, nearest, weights)
    if inner != nearest and len(more := _excursions(directions, inner, weights)) >= max(len(bounds), 3):
        nearest, bounds = inner, more
    if len(bounds) < 2:  # in a cycle, such as a stride, the starting pose may never come again
        far = int(np.argsort(away)[int(0.9 * len(away))])
        if len(more := _excursions(directions, far, weights)) > 3:
            nearest, bounds = far, more
    parts = _without_lead_in([performance.part(*pair) for pair in bounds])
    return parts or [performance], directions[nearest]


def _without_lead_in(parts: list[Performance]) -> list[Performance]:
    """Drop excursions at either end, such as picking up a stick, that are unlike those in between."""
    if len(parts) < 4:
        return parts
    signed = signatures(part.directions for part in parts)
    table = likeness(signed, signed)
    np.fill_diagonal(table, np.nan)
    alike = np.nanquantile(table[:, 1:-1], 0.75, axis=1)
    kept = np.flatnonzero(alike >= _ALIKE_WITHIN_A_SET * max(np.median(alike), 0))
    return parts[kept[0] : kept[-1] + 1] if len(kept) else parts


def _peaks(away: Array, least: float) -> list[int]:
    """The lasting peaks that stand out by `least`, and by half their height.

    `scipy.signal.find_peaks` finds the same, but importing it takes longer than all the rest of `assess`.
    """
    inner, peaks = away[1:-1], []
    for peak in 1 + np.flatnonzero((inner > away[:-2]) & (inner >= away[2:]) & (inner >= least)):
        height, sides = away[peak], (away[peak::-1], away[peak:])
        # On each side, the lowest point before higher ground or the end.
        prominence = height - max(side[: np.argmax(side > height) or None].min() for side in sides)
        width = sum(np.argmax(side < height - prominence / 2) for side in sides) - 1
        if prominence >= max(least, height / 2) and width >= SHORTEST_S * RATE:
            peaks.append(int(peak))
    return peaks


def _excursions(directions: Array, home: int, weights: Array) -> list[tuple[int, int]]:
    away = blur(distance_from(directions[home], directions, weights), 2.0)
    peaks = _peaks(away, max(0.25 * np.quantile(away, 0.95), _LEAST_EXCURSION))
    valleys = [a + int(away[a : b + 1].argmin()) for a, b in pairwise([0, *peaks, len(away) - 1])]
    bounds = []
    for peak, (before, after) in zip(peaks, pairwise(valleys), strict=False):
        out = _back_home(away[before : peak + 1][::-1])
        bounds.append((max(peak - out, before), min(peak + _back_home(away[peak : after + 1]), after) + 1))
    return bounds


def _back_home(away: Array) -> int:
    """Frames from a peak until the way down ends, which is soon after nine tenths of it."""
    nearly = int(np.argmax(away <= 0.1 * away[0] + 0.9 * away[-1]))
    flank = nearly - int(np.argmax(away <= 0.9 * away[0] + 0.1 * away[-1]))
    way = away[: nearly + flank // 2 + 2]
    return int(np.argmax(way <= 0.01 * way[0] + 0.99 * way.min()))
