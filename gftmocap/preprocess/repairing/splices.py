"""Breaks in much of the body at once: stray ends, and splices, where neither side is the wrong one."""

from __future__ import annotations

import numpy as np

from gftmocap.motion import Array
from gftmocap.preprocess.repairing.continuity import Mask, excess, steps_around
from gftmocap.preprocess.repairing.graph import LOOSE, TORN, Recording
from gftmocap.vectors import dot, length


def sound_span(recording: Recording) -> tuple[int, int]:
    """The first frame and the stop that leave out brief ends in which much of the body is elsewhere."""
    breaks, far = recording.breaks, TORN * recording.slack
    steps = np.flatnonzero((breaks > far).any(axis=1))
    if not len(steps):
        return _blurred_span(recording)
    clock, points = recording.clock, np.arange(breaks.shape[1])
    since, until = clock[steps + 1] - clock[0], clock[-1] - clock[steps]
    early = since - until + (2 * steps + 1) / len(breaks) < 1  # if both ends are held, the shorter one
    before, _, after = steps_around(recording.paths, steps[:, None], points, points)
    speed = length(np.where(early[:, None, None], after, before))
    torn = breaks[steps] > np.maximum(far, LOOSE * (speed + recording.noise))
    stray = 5 * torn.sum(axis=1) > (~np.isnan(breaks[steps])).sum(axis=1)  # a T-pose moves only the arms
    stray &= 2 * np.minimum(since, until) <= recording.brief + 1
    if not stray.any():
        return _blurred_span(recording)
    first, last = steps[stray & early].max(initial=-1), steps[stray & ~early].min(initial=len(breaks))
    return int(first) + 1, int(last) + 1


def _blurred_span(recording: Recording) -> tuple[int, int]:
    if (coarse := recording.coarse) is None:
        return 0, len(recording.paths)
    first, stop = sound_span(coarse)
    return first * recording.stride, (stop - 1) * recording.stride + 1 if stop < len(coarse.paths) else len(
        recording.paths
    )


def splices(recording: Recording) -> Mask:
    """(frames, points): both sides of each gross break that is left after repair.

    A gap there keeps a filter from smearing the break, and a velocity from being taken across it.
    """
    cut = np.zeros(recording.paths.shape[:2], dtype=bool)
    points, least = np.arange(cut.shape[1]), 2 * recording.slack
    for view, stride in ((recording, 1), (recording.coarse, recording.stride)):
        if view is None or not len(steps := np.flatnonzero(_typical(view.breaks) > least)):
            continue
        before, step, after = steps_around(recording.paths[::stride], steps[:, None], points, points)
        sizes = length(excess(before, step, after))
        speed = np.maximum(_typical(length(before)), _typical(length(after)))
        gross = _typical(sizes) > np.maximum(max(least, 2 * TORN * recording.noise.mean()), LOOSE * speed)
        for start, size in zip((steps[gross] * stride).tolist(), sizes[gross], strict=True):
            if not cut[start : start + stride + 1].any():
                cut[start : start + stride + 1] = size > recording.slack
    return cut


def _typical(sizes: Array) -> Array:
    """The root mean square over the points, to which the unseen add nothing."""
    sizes = np.fmax(sizes, 0.0)
    return np.asarray(np.sqrt(dot(sizes, sizes) / sizes.shape[1]))
