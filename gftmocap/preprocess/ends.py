"""A recording's ends: frames in which nobody is seen, and standing before and after the movement."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gftmocap.motion import Array, Motion, runs
from gftmocap.vectors import dot, length

_IDLE_SHARE = 0.15  # of the speed at which the body typically moves when it does
_STEP_S = 1 / 30
_WINDOW = 7  # steps
_TWO_MEANS = np.convolve(*np.ones((2, _WINDOW))) / _WINDOW**2  # weights on the steps between their poses


def in_view(motion: Motion) -> slice:
    """The frames from the first in which any joint is seen to the last; all of them if none is."""
    if not np.isnan(motion.positions[[0, -1], 0, 0]).any():
        return slice(0, motion.n_frames)
    shown = np.flatnonzero(~np.isnan(motion.positions[..., 0]).all(axis=1))
    return slice(int(shown[0]), int(shown[-1]) + 1) if len(shown) else slice(0, motion.n_frames)


def active(motion: Motion) -> slice:
    """The frames `in_view` from the start of the first movement to the end of the last.

    Each joint counts by how much it moves, and each moment by how far. A movement is a burst above a share of
    that typical speed which also gets somewhere, as sway and jitter do not. So neither the unit, the pace nor
    the amount of standing matters.
    """
    view = in_view(motion)
    positions, step = motion.positions[view], max(1, round(_STEP_S * motion.rate))
    velocities = _velocities(positions[::step])
    if not (energy := dot(velocities, velocities).sum(axis=0)).any():
        return view
    weights = np.sqrt(energy / energy.sum())[:, None]
    velocities = (velocities * weights).reshape(len(velocities), -1)
    speed, path = length(velocities), np.cumsum(velocities, axis=0)
    least = _IDLE_SHARE * (speed @ speed) / speed.sum()
    bursts = np.array(runs(speed > least))
    reaches = np.array([length(path[start:stop] - path[start]).max() for start, stop in bursts])
    # After a long walk, a gesture is still a movement: what counts as far ends at the body's own extent.
    pose = positions[0][~np.isnan(positions[0, :, 0])]
    extent = np.sqrt(pose.var(axis=0).sum()) or np.inf
    bursts = bursts[reaches >= _IDLE_SHARE * min(reaches.max(), extent)]
    begins, ends = (bursts[0, 0] - _WINDOW) * step, (bursts[-1, 1] - 1 - _WINDOW) * step
    last = len(positions) - 1
    before, after = (
        _departure(frames, weights, int(np.clip(start, 0, last)), _WINDOW * step, least)
        for frames, start in ((positions, begins), (positions[::-1], last - ends))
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


def _velocities(positions: Array) -> Array:
    """The way between the mean poses of successive windows, by the step, from a window before the start.

    The end poses are taken as held, so that adding such standing changes nothing.
    """
    steps = np.zeros((len(positions) + 4 * _WINDOW - 2, positions[0].size))
    steps[2 * _WINDOW - 1 : -2 * _WINDOW] = np.diff(positions, axis=0).reshape(-1, steps.shape[1])
    steps[np.isnan(steps)] = 0
    windows = sliding_window_view(steps, len(_TWO_MEANS), axis=0)
    return np.asarray(windows @ _TWO_MEANS).reshape(-1, *positions.shape[1:])


def _departure(positions: Array, weights: Array, start: int, window: int, least: float) -> int:
    """The last frame that still has the pose of frame `start`, in the window after it.

    A speed over a window rises before the movement begins. The pose has changed when it is further off than
    half a step at the `least` speed, beyond the jitter of the window before.
    """
    frames = np.clip(np.arange(start - window, start + window + 1), 0, len(positions) - 1)
    offsets = (np.nan_to_num(positions[frames] - positions[start]) * weights).reshape(len(frames), -1)
    away = length(offsets)
    gone = np.append(away[window + 1 :] > np.hypot(least / 2, 1.2 * np.median(away[:window])), True)
    return int(frames[window + gone.argmax()])
