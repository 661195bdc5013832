"""Smoothing without lag: a low-pass filter, the vector median, and a blur that adapts to noise."""

from __future__ import annotations

import math
from functools import lru_cache, partial

import numpy as np

from gftmocap.motion import Array, Motion
from gftmocap.preprocess.gaps import stretches

_BLOCK = 24  # frames filtered by one matrix product
_STATE = 2  # numbers that a second-order filter remembers

_NOISE_BAND_HZ = (3.75, 7.5)  # above most movement, and within what a sensor at 15 Hz records
_USUAL_NOISE = 0.02  # standard sizes a frame at 30 Hz, as a median; such a joint is smoothed from the band up


def lowpass(motion: Motion, *, cutoff_hz: float = 6.0) -> Motion:
    """Smooth every joint with a second-order Butterworth filter, run forwards and backwards.

    The two passes together halve a movement at the cutoff. Each stretch between gaps is filtered by itself,
    so a gap neither spreads nor closes. A recording too slow to hold anything above the cutoff keeps its
    positions.

    Args:
        motion: The recording.
        cutoff_hz: The frequency whose amplitude is halved.

    Examples:
        >>> clean, noisy = gm.synthetic.walk(), gm.synthetic.walk(noise_m=0.01)
        >>> smooth = gm.preprocess.lowpass(noisy, cutoff_hz=6)
        >>> print(f"{1000 * np.std(smooth.positions - clean.positions):.0f} mm of 10 are left")
        3 mm of 10 are left
    """
    smooth = partial(lowpass_array, rate=motion.rate, cutoff_hz=cutoff_hz)
    return motion.filtered(smooth, step=f"low-passed at {cutoff_hz:g} Hz")


def lowpass_array(values: Array, rate: float, *, cutoff_hz: float = 6.0) -> Array:
    """`lowpass` for an array (frames, joints, axes) sampled at `rate`.

    The result is that of SciPy's `filtfilt(*butter(2, cutoff_hz, fs=rate), values, axis=0)` with long
    padding. SciPy filters one coordinate after another; matrix products do them all at once, several
    times as fast.
    """
    if not cutoff_hz > 0:
        raise ValueError(f"cutoff_hz must be positive, not {cutoff_hz}.")
    if cutoff_hz >= rate / 2:
        return values
    if not math.isnan(np.vdot(values, values)):  # the quickest way to learn that there is no gap
        return _both_ways(values, cutoff_hz / rate)
    smooth = np.full_like(values, np.nan)
    for frames, joints in stretches(values):
        smooth[frames, joints] = _both_ways(values[frames, joints], cutoff_hz / rate)
    return smooth


@lru_cache(maxsize=64)
def _design(cycles_per_frame: float) -> tuple[Array, Array, Array]:
    """Matrices from the rows (state, block) to (filtered block, state) and back, and the state at rest."""
    warped = math.tan(math.pi * cycles_per_frame)
    scale = 1 + math.sqrt(2) * warped + warped**2
    gain, a1, a2 = warped**2 / scale, 2 * (warped**2 - 1) / scale, 1 - 2 * math.sqrt(2) * warped / scale
    first, second, *inputs = np.eye(_STATE + _BLOCK)
    outputs = []
    for sample in inputs:
        outputs.append(gain * sample + first)
        first, second = second + 2 * gain * sample - a1 * outputs[-1], gain * sample - a2 * outputs[-1]
    forwards = np.array([*outputs, first, second])
    return forwards, forwards[::-1, ::-1].copy(), np.array([[1 - gain], [gain - a2]])


def _both_ways(values: Array, cycles_per_frame: float) -> Array:
    if len(values) < 3:
        return values
    forwards, backwards, at_rest = _design(cycles_per_frame)
    # Two periods of point-mirrored signal let the filter settle, however short the stretch is.
    pad = min(math.ceil(2 / cycles_per_frame), 10 * len(values) + 1000)
    starts = range(0, len(values) + 2 * pad, _BLOCK)
    rows = np.empty((_STATE + len(starts) * _BLOCK, values[0].size))
    inside = slice(_STATE + pad, _STATE + pad + len(values))
    rows[inside] = values.reshape(len(values), -1)
    _mirror_onwards(rows[inside.start :], len(values))
    _mirror_onwards(rows[: inside.stop][::-1], len(values))
    # In place: going forwards the state moves to the end and the signal two rows up; then both move back.
    blocks = [rows[start : start + _STATE + _BLOCK] for start in starts]
    rows[:_STATE] = at_rest * rows[_STATE]
    for block in blocks:
        block[...] = forwards.dot(block)
    rows[-_STATE:] = at_rest[::-1] * rows[-_STATE - 1]
    for block in reversed(blocks[pad // _BLOCK :]):
        block[...] = backwards.dot(block)
    return rows[inside].reshape(values.shape)


def _mirror_onwards(rows: Array, filled: int) -> None:
    """Fill the rows after the first `filled` with the signal's mirror image through its last point."""
    while filled < len(rows):
        count = min(filled - 1, len(rows) - filled)
        rows[filled : filled + count] = 2 * rows[filled - 1] - rows[filled - 1 - count : filled - 1][::-1]
        filled += count


def vector_median(motion: Motion, *, window_s: float = 0.15) -> Motion:
    """Replace each position by the one in its window that is nearest, in sum, to all the others.

    It removes spikes shorter than half the window and invents no position. The window runs from its first
    frame to its last, in whole frames on either side. Each stretch between gaps is filtered by itself, and
    keeps its two end positions.

    Args:
        motion: The recording.
        window_s: The window's length in seconds.

    Examples:
        >>> walk = gm.synthetic.walk()
        >>> positions = walk.positions.copy()
        >>> positions[100:105, walk.joints.index("left_knee")] += 0.3
        >>> filtered = gm.preprocess.vector_median(walk.replace(positions=positions))
        >>> error = (filtered.positions - walk.positions)[..., 1]
        >>> bool(np.abs(error).max() < 0.03)
        True
    """
    if not 0 <= window_s < np.inf:
        raise ValueError(f"window_s must be a number of seconds, not {window_s}.")
    reach = min(round(window_s * motion.rate / 2), motion.n_frames)
    positions = np.full_like(motion.positions, np.nan)
    for frames, joints in stretches(motion.positions):
        positions[frames, joints] = _vector_medians(motion.positions[frames, joints], reach)
    return motion.replace(
        positions=positions, signals=motion.signals, step=f"vector median over {window_s:g} s"
    )


def _vector_medians(paths: Array, reach: int) -> Array:
    count = len(paths)
    padded = paths[np.clip(np.arange(-3 * reach - 1, count + 3 * reach), 0, count - 1)]
    candidates = padded[2 * reach + 1 : count + 4 * reach + 1]

    def apart(lag: int) -> Array:
        step = padded[2 * reach + 1 + lag :][: len(candidates)] - candidates
        return np.asarray(np.sqrt(np.einsum("fjk,fjk->fj", step, step)))

    # A candidate's sum for one place in the window follows from its sum for the place before.
    sums = np.sum([apart(lag) for lag in range(2 * reach + 1)], axis=0)
    best, least = paths.copy(), np.full(paths.shape[:2], np.inf)
    for place in range(2 * reach + 1):
        better = sums[place : place + count] < least
        np.copyto(least, sums[place : place + count], where=better)
        np.copyto(best, candidates[place : place + count], where=better[..., None])
        sums += apart(-place - 1) - apart(2 * reach - place)
    return best


def blur(values: Array, frames: float) -> Array:
    """A Gaussian filter along the first axis, whose standard deviation is `frames`. The ends are held."""
    from scipy.ndimage import gaussian_filter1d

    return np.asarray(gaussian_filter1d(values, frames, axis=0, mode="nearest", truncate=3.0))


def denoise(positions: Array, rate: float, size: float) -> Array:
    """Smooth each joint, relative to the steadier ones, by as much as its own noise calls for.

    So one badly tracked limb does not drown the rest. `positions` have no gap, and `size` is the body's.
    """
    from scipy.fft import dct, idct

    waves = dct(positions, axis=0, norm="ortho")
    hertz = np.arange(len(waves)) * rate / (2 * len(waves))
    if len(band := waves[(hertz >= _NOISE_BAND_HZ[0]) & (hertz < _NOISE_BAND_HZ[1])]) < 2:
        return positions
    noise = np.median(np.sqrt(np.mean(band**2, axis=2)), axis=0)
    excess = noise / (size * _USUAL_NOISE * np.sqrt(rate / 30))
    trust = 1 / (1 + excess**2)
    centre = (trust / trust.sum() @ waves)[:, None]
    kept = 1 / (1 + excess**2.5 * (hertz[:, None] / _NOISE_BAND_HZ[0]) ** 4)
    return np.asarray(idct(centre + (waves - centre) * kept[..., None], axis=0, norm="ortho"))
