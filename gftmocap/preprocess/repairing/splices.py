"""Breaks in much of the body at once: stray ends, and splices, where neither side is the wrong one."""

from __future__ import annotations

import numpy as np

from gftmocap.preprocess.repairing.continuity import Mask, blocks, steps_around
from gftmocap.preprocess.repairing.graph import LOOSE, TORN, Recording
from gftmocap.vectors import dot, length

_NEAR = 3  # steps on each side
_QUICK_HZ = 20.0  # any slower, and a jab can last a single step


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
    """(frames, points): both sides of each leap of the body, of one or two steps, that is left after repair.

    A gap there keeps a filter from smearing the leap, and a velocity from being taken across it. A real
    movement, however quick, lasts longer.
    """
    cut: Mask = np.zeros(recording.paths.shape[:2], dtype=bool)
    if recording.rate < _QUICK_HZ:
        return cut
    least = recording.slack / 2 + TORN * recording.noise.mean()
    for stride in sorted({1, recording.stride}):
        paths = recording.paths[::stride]
        sizes = np.zeros(len(paths) + 2 * _NEAR)
        for block in blocks(len(paths) - 1, len(recording.names)):
            steps = np.diff(paths[block.start : block.stop + 1], axis=0)
            sizes[_NEAR:][block] = np.sqrt(np.fmax(dot(steps, steps), 0.0).mean(axis=1))
        large = np.flatnonzero(sizes[_NEAR:] > least)
        near = sizes[large[:, None] + np.arange(2 * _NEAR + 1)]
        third = np.sort(near, axis=1)[:, -3]
        leaps = (near[:, _NEAR] > third + np.maximum(third, least)) & (third > 0)
        for step, usual in zip(large[leaps].tolist(), third[leaps], strict=True):
            if stride == 1 or not cut[step * stride : (step + 1) * stride + 1].any():
                moved = length(paths[step + 1] - paths[step]) > usual + recording.slack
                cut[step * stride : (step + 1) * stride + 1] |= moved
    return cut
