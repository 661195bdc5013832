"""A spectrum in fewer numbers: grouped, accumulated or summarised."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion, as_motion
from gftmocap.preprocess.facing import smooth_heading
from gftmocap.spectral.bases.basis import Basis
from gftmocap.spectral.bases.resolve import GraphLike, resolve_basis
from gftmocap.spectral.energy.spectrum import described
from gftmocap.spectral.moments import mode_order, shares
from gftmocap.spectral.signals import AXES, graph_signal, signal_body, without_gaps

BANDS = ("low", "middle", "high")
SUMMARY = ("energy", "smoothness", "centroid", "entropy", "odd_share", *(f"{band}_share" for band in BANDS))

_GROUPINGS = ("mode", "eigenspace", "band", "parity", "axis")


def energy_by(
    motion: Motion,
    graph: GraphLike = "natural",
    *,
    by: str | Sequence[str],
    signal: str = "velocity",
    relative: bool = True,
    cutoff_hz: float | None = 6.0,
) -> pd.DataFrame:
    """`energy_spectrum` by one or more of "mode", "eigenspace", "band", "parity" and "axis".

    The bands are the low, middle and high thirds of the graph's range of frequencies. The axes (lateral,
    vertical, forward) turn with the person; a recording without depth has blanks for them.

    Args:
        motion: The recording.
        graph: A graph's name or file, a networkx graph or a `Basis`.
        by: What to group by.
        signal, relative, cutoff_hz: As for `energy_spectrum`.

    Returns:
        A row for each group, with its `energy` and `share`.

    Examples:
        >>> gm.spectral.energy_by(gm.synthetic.walk(), by="axis").round(2)
               axis  energy  share
        0   lateral    0.02   0.00
        1  vertical    0.48   0.07
        2   forward    6.79   0.93
    """
    keys = [by] if isinstance(by, str) else list(by)
    if not keys or not set(keys) <= set(_GROUPINGS):
        raise MotionError(f"by must be some of {', '.join(_GROUPINGS)}, not {by!r}.")
    basis = resolve_basis(graph, as_motion(motion))
    body = signal_body(motion, basis.joints, cutoff_hz, axes="axis" in keys)
    if "axis" in keys and np.isnan(smooth_heading(body.motion)).all():
        raise MotionError(
            f"{motion.name}: no joint is seen on both sides, so its lateral and forward axes are unknown."
        )
    values = without_gaps(graph_signal(body, basis.joints, signal=signal, relative=relative, body_axes=True))
    energy = np.mean(basis.transform(values) ** 2, axis=0).ravel()
    modes = np.arange(1, len(basis.joints) + 1)
    of_mode = {"mode": modes, "eigenspace": basis.eigenspaces, "parity": basis.parity}
    if "band" in keys:  # PCA has none
        of_mode["band"] = np.array(BANDS)[mode_bands(basis)]
    cells = pd.DataFrame(
        {key: np.repeat(row, 3) for key, row in of_mode.items()} | {"axis": AXES * len(modes)}
    )
    table = cells.assign(energy=energy).groupby(keys, sort=False, as_index=False)[["energy"]].sum()
    if "axis" in keys and "depth" in motion.lacks:
        table["energy"] = np.nan
    return described(table.assign(share=shares(table["energy"].to_numpy())), basis, signal, len(values), body)


def mode_bands(basis: Basis) -> NDArray[np.intp]:
    """Each mode's index in `BANDS`."""
    frequencies = basis.frequencies
    return np.asarray(len(BANDS) * (frequencies / frequencies[-1] - 1e-9), dtype=np.intp)


def cumulative_energy(spectrum: pd.DataFrame, *, ranking: str = "frequency") -> pd.DataFrame:
    """One recording's `energy_spectrum` in order of "frequency" or "energy", with two more columns.

    `cumulative` is the share that the first `n_modes` hold together.

    Args:
        spectrum: An `energy_spectrum`.
        ranking: "frequency" for the lowest modes first, or "energy" for the strongest.

    Examples:
        >>> spectrum = gm.energy_spectrum(gm.synthetic.walk())
        >>> table = gm.spectral.cumulative_energy(spectrum, ranking="energy")
        >>> table[["n_modes", "mode", "cumulative"]].head(3).round(2)
           n_modes  mode  cumulative
        0        1     4        0.36
        1        2     3        0.57
        2        3     8        0.71
    """
    if spectrum["mode"].duplicated().any():
        raise MotionError("cumulative_energy takes the spectrum of one recording. Group the table first.")
    by_mode = spectrum.sort_values("mode")
    table = by_mode.iloc[mode_order(by_mode["energy"].to_numpy(), ranking)].reset_index(drop=True)
    return table.assign(n_modes=np.arange(1, len(table) + 1), cumulative=table["share"].cumsum())


def spectral_summary(energy: pd.DataFrame | Array, basis: Basis) -> pd.Series:
    """A spectrum as the numbers `SUMMARY`.

    With shares p and frequencies λ: `energy` is the total, `smoothness` the mean of xᵀ L x (small for a
    smooth signal), `centroid` Σ p λ, and `entropy` −Σ p log p / log(modes), from 0 for one mode to 1 for
    all alike. Then come the shares of the odd modes (NaN without mirror symmetry) and of the three bands.

    Args:
        energy: An `energy_spectrum`, or its column of energies.
        basis: The graph's basis that it was taken in.

    Examples:
        >>> basis = gm.fourier_basis(gm.skeleton_graph())
        >>> summary = gm.spectral.spectral_summary(gm.energy_spectrum(gm.synthetic.walk(), basis), basis)
        >>> summary[["centroid", "entropy", "odd_share"]].round(2).to_dict()
        {'centroid': 0.52, 'entropy': 0.71, 'odd_share': 0.87}
    """
    values = energy.sort_values("mode")["energy"] if isinstance(energy, pd.DataFrame) else energy
    return pd.Series(summaries(np.asarray(values, dtype=np.float64), basis), index=SUMMARY)


def summaries(energy: Array, basis: Basis) -> Array:
    """`spectral_summary` for many spectra: (…, modes) to (…, numbers)."""
    if energy.shape[-1] != len(basis.joints):
        raise MotionError(f"{basis!r} is not the basis of a spectrum of {energy.shape[-1]} modes.")
    share, bands = shares(energy), mode_bands(basis)
    entropy = -np.sum(share * np.log(np.where(share > 0, share, 1)), axis=-1) / np.log(len(bands))
    odd = share @ np.where(basis.parity == 0, np.nan, basis.parity < 0)
    in_bands = [share @ (bands == band) for band in range(len(BANDS))]
    totals = [energy.sum(axis=-1), energy @ basis.frequencies, share @ basis.frequencies]
    return np.stack([*totals, entropy, odd, *in_bands], axis=-1)
