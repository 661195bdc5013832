"""Changing a motion's clock."""

from __future__ import annotations

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gftmocap.motion import Array, Motion
from gftmocap.preprocess.filters import lowpass_array
from gftmocap.preprocess.gaps import stretches

_SLACK = 1e-6  # frames


def resample(motion: Motion, rate: float) -> Motion:
    """The same movement at another rate, by cubic splines within each stretch between gaps.

    Going down, what the new rate cannot hold is filtered out first.

    Args:
        motion: The recording.
        rate: The new frames a second.

    Examples:
        >>> gm.preprocess.resample(gm.synthetic.walk(rate=100), 30)
        <Motion 'synthetic walk': 181 frames at 30 Hz (6.00 s), 19 joints>
    """
    if not 0 < rate < math.inf:
        raise ValueError(f"rate must be a positive number of frames a second, not {rate}.")
    if rate == motion.rate:
        return motion
    change = partial(_resampled, old=motion.rate, rate=rate)
    return motion.filtered(change, rate=rate, step=f"resampled to {rate:g} Hz")


def bridged(values: Array) -> Array:
    """An array whose rows with a NaN are interpolated from the whole ones. The ends are held."""
    frames = np.arange(len(values))
    known = frames[~np.isnan(values.reshape(len(values), -1)).any(axis=1)]
    if len(known) in (0, len(values)):
        return values
    return sample_at(values[known], np.interp(frames, known, np.arange(len(known))))


def _resampled(source: Array, old: float, rate: float) -> Array:
    from scipy.interpolate import make_interp_spline

    if rate < old:
        source = lowpass_array(source, old, cutoff_hz=0.4 * rate)
    wanted = np.arange(math.floor((len(source) - 1) / old * rate + _SLACK) + 1) * (old / rate)
    positions = np.full((len(wanted), *source.shape[1:]), np.nan)
    for frames, joints in stretches(source):
        inside = slice(*np.searchsorted(wanted, [frames.start - _SLACK, frames.stop - 1 + _SLACK]))
        known = np.arange(frames.start, frames.stop)
        spline = make_interp_spline(known, source[frames, joints], k=min(3, len(known) - 1))
        positions[inside, joints] = spline(wanted[inside])
    return positions


def sample_at(values: Array, frames: ArrayLike) -> Array:
    """An array's rows at fractional frame numbers, interpolated linearly.

    A sample that touches a gap is NaN. Frame numbers beyond either end take that end's row.
    """
    frames = np.asarray(frames, dtype=np.float64)
    before, after = bracket(frames, len(values))
    share = np.clip(frames, 0, len(values) - 1) - before
    first, samples = values.take(before, axis=0), values.take(after, axis=0).astype(np.float64, copy=False)
    samples -= first
    samples *= share.reshape(share.shape + (1,) * (values.ndim - 1))
    samples += first
    return np.asarray(samples)


def bracket(frames: Array, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The whole frames, of `count`, before and after each fractional one; twice the same for a whole one."""
    at = np.clip(frames, 0, count - 1)
    return np.floor(at + _SLACK).astype(np.intp), np.ceil(at - _SLACK).astype(np.intp)
