"""Filling gaps from the point's own path on either side."""

from __future__ import annotations

import numpy as np

from gftmocap.motion import Array
from gftmocap.preprocess.repairing.continuity import Index, Mask
from gftmocap.vectors import dot, length

_HIDDEN = np.array([-5, -4, -3, -2, -1, 1, 2, 3, 4, 5])


def gaps_of(missing: Mask) -> tuple[Index, Index, Index]:
    """The start, stop and point of each run of True in (frames, points)."""
    padded = np.zeros((missing.shape[1], len(missing) + 1), dtype=bool)
    padded[:, :-1] = missing.T
    points, frames = np.divmod(np.flatnonzero(padded.ravel() != np.roll(padded, 1).ravel()), len(missing) + 1)
    return frames[::2], frames[1::2], points[::2]


def frames_of(starts: Index, stops: Index) -> tuple[Index, Index]:
    """Every frame of these gaps, and the gap that it belongs to."""
    counts = stops - starts
    gap = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(gap)) + (starts + counts - np.cumsum(counts))[gap], gap


def bridges(paths: Array, starts: Index, stops: Index, points: Index) -> tuple[Array, Array]:
    """The positions in all `frames_of` these gaps, and each gap's usual error; NaN for a gap at an end.

    A bridge is the cubic through two frames on each side, flattened towards a straight line as far as that
    does better on stretches of the same length that are hidden nearby. They also give the error.
    """
    shifts = ((stops - starts)[:, None] + 1) // 2 * _HIDDEN + (stops - starts + 3)[:, None] // 2 * np.sign(
        _HIDDEN
    )
    first, stop, point = starts[:, None] + shifts, stops[:, None] + shifts, points[:, None]
    middle = (first + stop - 1) // 2
    line, bulge = _cubic(paths, first, stop, point, middle)
    miss = _at(paths, middle, point) - line
    seen = ~np.isnan(miss[..., :1])
    miss, bulge = np.where(seen, miss, 0.0), np.where(seen, bulge, 0.0)
    power = dot(bulge, bulge).sum(axis=1)
    share = np.clip((dot(miss, bulge).sum(axis=1) + 1e-300) / (power + 1e-300), 0.0, 1.0)
    left = miss - share[:, None, None] * bulge
    line, bulge = _cubic(paths, starts, stops, points, (starts + stops - 1) // 2)
    # The gap's own bulge counts as one more trial, as the movement may be livelier there than around it.
    error = np.sqrt((dot(left, left).sum(axis=1) + dot(bulge, bulge)) / (seen.sum(axis=(1, 2)) + 1))
    error = np.where(seen.any(axis=(1, 2)), error, error + length(_at(paths, stops, points) - line))
    frames, gap = frames_of(starts, stops)
    filled, bulge = _cubic(paths, starts[gap], stops[gap], points[gap], frames)
    return filled + share[gap, None] * bulge, np.where(np.isnan(line[:, 0]), np.nan, error)


def _at(paths: Array, frames: Index, points: Index) -> Array:
    inside = (frames >= 0) & (frames < len(paths))
    return np.where(inside[..., None], paths[frames * inside, points], np.nan)


def _cubic(paths: Array, starts: Index, stops: Index, points: Index, frames: Index) -> tuple[Array, Array]:
    """At a frame of each gap: the straight line across it, and what the cubic adds to that."""
    before, first, last, after = _at(paths, np.array([starts - 2, starts - 1, stops, stops + 1]), points)
    span, done = (stops - starts + 1)[..., None], (frames - starts + 1)[..., None]
    chord = (last - first) / span
    # How much faster than the chord the point enters the gap, and how much slower it leaves.
    entry, leave = (np.where(np.isnan(v), 0.0, v) for v in (first - before - chord, chord - after + last))
    bend = (entry * (span - done + 1) + leave * (done + 1)) / (span + 2)
    return first + done * chord, done * (span - done) * bend / (span + 1)
