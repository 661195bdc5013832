"""How a movement's energy is shared among the modes."""

from __future__ import annotations

import numpy as np
import pandas as pd

from gftmocap.motion import Array, Motion, as_motion
from gftmocap.preprocess import Body, Recipe
from gftmocap.spectral.bases.basis import Basis
from gftmocap.spectral.bases.resolve import GraphLike, resolve_basis
from gftmocap.spectral.moments import joint_moments, mode_energies, shares
from gftmocap.spectral.signals import signal_body


def energy_spectrum(
    motion: Motion,
    graph: GraphLike = "natural",
    *,
    signal: str = "velocity",
    relative: bool = True,
    cutoff_hz: float | None = 6.0,
) -> pd.DataFrame:
    """The energy of each mode: its squared coefficients, summed over axes and averaged over frames.

    For mode k with the vector uₖ, Eₖ = mean over frames of ‖Σⱼ uₖⱼ xⱼ‖², where xⱼ is joint j's signal (Kao
    2014). Frames with a gap in any of the graph's joints are left out. Kao's raw spectrum is `relative=False,
    cutoff_hz=None`.

    Args:
        motion: The recording.
        graph: A graph's name or file, a networkx graph or a Basis; see `resolve_basis`.
        signal: "velocity" (m/s), "acceleration" (m/s²), "position" (m), or "pose": position less the mean
            posture.
        relative: Subtract the pelvis's path first, so that treadmill and overground walking agree.
        cutoff_hz: First `repair`, leave out standing at the ends, and low-pass at this frequency, so that
            only the movement counts. None for none of these.

    Returns:
        DataFrame(mode, eigenvalue, parity, energy, share), with modes counted from 1. Energy is in the
        signal's unit squared. Shares are NaN where nothing moves. `attrs` holds the graph's name, the
        signal, `n_frames` used, the share of positions `repaired`, the `preparation` and any `notes`.

    Examples:
        >>> spectrum = gm.energy_spectrum(gm.synthetic.walk(), "natural")
        >>> spectrum.nlargest(3, "share").round(2)
           mode  eigenvalue  parity  energy  share
        3     4        0.13      -1    2.64   0.36
        2     3        0.13      -1    1.49   0.20
        7     8        1.00      -1    1.03   0.14
    """
    basis = resolve_basis(graph, as_motion(motion))
    body = signal_body(motion, basis.joints, cutoff_hz)
    moments, count = joint_moments(body, basis.joints, signal=signal, relative=relative, cutoff_hz=cutoff_hz)
    return described(_table(basis, mode_energies(moments, basis.vectors)), basis, signal, count, body)


def _table(basis: Basis, energy: Array) -> pd.DataFrame:
    modes = {"mode": np.arange(1, len(energy) + 1), "eigenvalue": basis.eigenvalues, "parity": basis.parity}
    return pd.DataFrame(modes | {"energy": energy, "share": shares(energy)})


def described(table: pd.DataFrame, basis: Basis, signal: str, n_frames: int, body: Body) -> pd.DataFrame:
    """The table, with what it was computed from in its `attrs`. Energy is blank where there is no scale."""
    if "scale" in body.rough.stated_lacks:
        table["energy"] = np.nan
    table.attrs = provenance(basis, signal, n_frames, body.repaired, body.recipe)
    return table


def provenance(
    basis: Basis, signal: str, n_frames: int, repaired: float, recipe: Recipe
) -> dict[str, object]:
    """The `attrs` of a table of energies."""
    about = {"graph": basis.name, "signal": signal, "n_frames": n_frames, "notes": basis.notes}
    return about | {"repaired": repaired, "preparation": recipe.describe()}
