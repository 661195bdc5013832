"""A recording's ends: frames in which nobody is seen, and standing before and after the movement."""

from __future__ import annotations

import numpy as np

from gftmocap.motion import Array, Motion
from gftmocap.vectors import length

_IDLE_SHARE = 0.15  # of the speed at which the body typically moves when it does
_STEP_S = 1 / 30
_WINDOW = 7  # steps


def in_view(motion: Motion) -> slice:
    """The frames from the first in which any joint is seen to the last; all of them if none is."""
    if not np.isnan(motion.positions[[0, -1], 0, 0]).any():
        return slice(0, motion.n_frames)
    shown = np.flatnonzero(~np.isnan(motion.positions[..., 0]).all(axis=1))
    return slice(int(shown[0]), int(shown[-1]) + 1) if len(shown) else slice(0, motion.n_frames)


def active(motion: Motion) -> slice:
    """The frames `in_view` from the start of the first movement to the end of the last.

    Speed is judged against the recording's own, in which each moment counts by how far it moves. So neither
    the unit, the pace nor the amount of standing matters, and a recording that is all sway stays whole.
    """
    view = in_view(motion)
    positions, step = motion.positions[view], max(1, round(_STEP_S * motion.rate))
    speed = _speeds(positions[::step])
    if not speed.any():
        return view
    least = _IDLE_SHARE * (speed @ speed) / speed.sum()
    moving = (np.flatnonzero(speed > least)[[0, -1]] - _WINDOW) * step
    last = len(positions) - 1
    before, after = (
        _departure(frames, int(np.clip(start, 0, last)), _WINDOW * step, least)
        for frames, start in ((positions, moving[0]), (positions[::-1], last - moving[1]))
    )
    return slice(view.start + before, view.stop - after) if before + after < last else view


def settled(motion: Motion) -> slice:
    """The `active` frames and, where the movement dies away and does not stop dead, a second beyond them.

    A walk's first foot off and last strike are at the very edge of its movement, and need frames around them.
    """
    view, moving, lag = in_view(motion), active(motion), max(1, round(_STEP_S * motion.rate))
    positions = motion.positions[moving]
    if moving == view or len(positions) <= lag:
        return view
    speeds = length(np.nan_to_num(positions[lag:] - positions[:-lag])).sum(axis=1)
    before, after = (round(motion.rate) * bool(2 * speed < np.median(speeds)) for speed in speeds[[0, -1]])
    return slice(max(moving.start - before, view.start), min(moving.stop + after, view.stop))


def _speeds(positions: Array) -> Array:
    """The way between the mean poses of successive windows, by the step, from a window before the start.

    The end poses are taken as held, so that adding such standing changes nothing.
    """
    steps = np.nan_to_num(np.diff(positions, axis=0).reshape(len(positions) - 1, positions[0].size))
    for _ in range(2):  # two running sums are the difference of two means
        sums = np.cumsum(np.pad(steps, ((_WINDOW + 1, _WINDOW), (0, 0))), axis=0)
        steps = sums[_WINDOW:] - sums[:-_WINDOW]
    return length(steps)[1:] / _WINDOW**2


def _departure(positions: Array, start: int, window: int, least: float) -> int:
    """The last frame that still has the pose of frame `start`, in the window after it.

    A speed over a window rises before the movement begins. The pose has changed when it is further off than
    half a step at the `least` speed, beyond the jitter of the window before.
    """
    frames = np.clip(np.arange(start - window, start + window + 1), 0, len(positions) - 1)
    offsets = np.nan_to_num(positions[frames] - positions[start]).reshape(len(frames), -1)
    away = length(offsets)
    gone = np.append(away[window + 1 :] > np.hypot(least / 2, 1.2 * np.median(away[:window])), True)
    return int(frames[window + gone.argmax()])
