"""Spectra with a second axis: time, or temporal frequency."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion, as_motion, runs
from gftmocap.spectral.bases.basis import Basis
from gftmocap.spectral.bases.resolve import GraphLike, resolve_basis
from gftmocap.spectral.energy.spectrum import described
from gftmocap.spectral.moments import shares
from gftmocap.spectral.signals import DERIVATIVES, graph_signal, is_whole, signal_body

_STEPS_PER_WINDOW = 8


def spectrogram(
    motion: Motion,
    graph: GraphLike = "natural",
    *,
    window_s: float = 0.5,
    signal: str = "velocity",
    relative: bool = True,
    cutoff_hz: float | None = 6.0,
) -> pd.DataFrame:
    """`energy_spectrum` in a sliding window, which advances by an eighth of its length.

    Args:
        motion: The recording.
        graph: A graph's name or file, a networkx graph or a `Basis`.
        window_s: The window's length in seconds.
        signal, relative, cutoff_hz: As for `energy_spectrum`.

    Returns:
        DataFrame(time, mode, eigenvalue, energy, share). `time` is the window's middle in seconds, and the
        shares of one window sum to 1. A window that is more than half gaps has NaN.

    Examples:
        >>> table = gm.spectral.spectrogram(gm.synthetic.exercise("squat"), window_s=0.5)
        >>> table.head(3).round(3)
           time  mode  eigenvalue  energy  share
        0  0.25     1       0.000   0.910  0.543
        1  0.25     2       0.076   0.088  0.053
        2  0.25     3       0.134   0.000  0.000
    """
    basis = resolve_basis(graph, as_motion(motion))
    body = signal_body(motion, basis.joints, cutoff_hz, trim=False)
    values = graph_signal(body, basis.joints, signal=signal, relative=relative)
    known, coefficients = is_whole(values), basis.transform(values)
    energy = np.where(known[:, None], np.vecdot(coefficients, coefficients), 0)
    width = min(_frames(window_s, motion), len(values))
    step = max(1, width // _STEPS_PER_WINDOW)
    sums, counts = (_window_sums(series, width, step) for series in (energy, known[:, None]))
    means = sums / np.where(2 * counts >= width, counts, np.nan)
    middles = (step * np.arange(len(means)) + (width - 1 + DERIVATIVES[signal]) / 2) / motion.rate
    return described(
        _long("time", middles, basis, means, shares(means)), basis, signal, int(known.sum()), body
    )


def joint_spectrum(
    motion: Motion,
    graph: GraphLike = "natural",
    *,
    window_s: float = 8.0,
    signal: str = "velocity",
    relative: bool = True,
    cutoff_hz: float | None = 6.0,
) -> pd.DataFrame:
    """Energy by graph frequency × temporal frequency, from Welch's method on each mode's coefficients.

    Hann windows, which overlap by half or more, cover each stretch between gaps from end to end. A stretch
    shorter than `window_s` is one window. Each stretch counts by its length.

    Args:
        motion: The recording.
        graph: A graph's name or file, a networkx graph or a `Basis`.
        window_s: The window's length in seconds. The frequencies lie 1 / `window_s` Hz apart.
        signal, relative, cutoff_hz: As for `energy_spectrum`.

    Returns:
        DataFrame(frequency_hz, mode, eigenvalue, energy, share). All shares sum to 1. For a steady movement
        a mode's energies sum to its energy in `energy_spectrum`.

    Examples:
        >>> table = gm.spectral.joint_spectrum(gm.synthetic.walk(stride_time_s=1.0), window_s=4)
        >>> print(table.groupby("frequency_hz")["share"].sum().idxmax())
        1.0
    """
    basis = resolve_basis(graph, as_motion(motion))
    body = signal_body(motion, basis.joints, cutoff_hz)
    values = graph_signal(body, basis.joints, signal=signal, relative=relative)
    lengths = {start: stop - start for start, stop in runs(is_whole(values))}
    width, count = min(_frames(window_s, motion), max(lengths.values())), sum(lengths.values())
    energy = np.zeros((width // 2 + 1, len(basis.joints)))
    for start, length in lengths.items():
        energy += length / count * _welch(values[start : start + length], basis, width)
    frequencies = np.fft.rfftfreq(width) * motion.rate
    return described(
        _long("frequency_hz", frequencies, basis, energy, shares(energy.ravel())), basis, signal, count, body
    )


def _welch(stretch: Array, basis: Basis, width: int) -> Array:
    """The mean energy (frequencies, modes) over a stretch's windows, each padded to `width` samples.

    SciPy's `welch` would drop the samples after its last whole step: up to a third of a short recording.
    """
    size = min(width, len(stretch))
    spare = len(stretch) - size
    starts = np.linspace(0, spare, math.ceil(2 * spare / size) + 1).round().astype(int)
    taper = np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2
    energy = np.zeros((width // 2 + 1, len(basis.joints)))
    for start in starts:
        waves = np.fft.rfft(
            basis.transform(stretch[start : start + size]) * taper[:, None, None], width, axis=0
        )
        energy += np.vecdot(waves, waves).real
    energy[1 : (width + 1) // 2] *= 2  # these stand for the negative frequencies too
    return energy / (len(starts) * width * float(taper @ taper))


def _frames(window_s: float, motion: Motion) -> int:
    if not window_s > 0:
        raise MotionError(f"window_s must be a positive number of seconds, not {window_s}.")
    return max(1, round(min(window_s * motion.rate, motion.n_frames)))


def _window_sums(series: np.ndarray, width: int, step: int) -> Array:
    windows = np.lib.stride_tricks.sliding_window_view(series, width, axis=0)[::step]
    return np.asarray(windows.sum(axis=-1, dtype=np.float64))


def _long(name: str, axis: Array, basis: Basis, energy: Array, share: Array) -> pd.DataFrame:
    rows, modes = np.divmod(np.arange(energy.size), energy.shape[1])
    columns = {name: axis[rows], "mode": modes + 1, "eigenvalue": basis.eigenvalues[modes]}
    return pd.DataFrame(columns | {"energy": energy.ravel(), "share": share.ravel()}, copy=False)
