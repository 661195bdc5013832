"""The spectra of many recordings in one basis."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion, motion_list
from gftmocap.spectral.bases.basis import Basis
from gftmocap.spectral.bases.resolve import GraphLike, resolve_basis
from gftmocap.spectral.energy.spectrum import provenance
from gftmocap.spectral.energy.summaries import SUMMARY, summaries
from gftmocap.spectral.leaving_out import announced, each_motion, misfits
from gftmocap.spectral.moments import joint_moments, mode_energies, require_movement, shares
from gftmocap.spectral.signals import SignalOptions, signal_body, signal_recipe


@dataclass(frozen=True, eq=False, repr=False)
class Spectra:
    """What `energy_spectra` found.

    Attributes:
        basis: The basis that all recordings share.
        table: A row per recording and mode: the recording's columns, those of `energy_spectrum`, and `name`.
        summary: A row per recording: its columns, the `n_frames` used, those of `spectral_summary`, and
            the share of its positions that was `repaired`.
        kept: The index among the motions of each row of `summary`.
        left_out: Why each of the other recordings has no spectrum, in their order.
    """

    basis: Basis
    table: pd.DataFrame
    summary: pd.DataFrame
    kept: tuple[int, ...]
    left_out: tuple[str, ...]

    @property
    def mean(self) -> pd.DataFrame:
        """The columns of `energy_spectrum` and `name`, averaged over recordings."""
        by_mode = self.table.groupby(["mode", "eigenvalue", "parity"], as_index=False)
        return by_mode.agg({"energy": "mean", "share": "mean", "name": "first"})

    def __repr__(self) -> str:
        return f"<Spectra: {len(self.kept)} recordings in {self.basis!r}>"

    def _repr_html_(self) -> str:
        return str(self.summary.to_html(index=False, max_rows=20, float_format="{:.3g}".format))


def energy_spectra(
    motions: Sequence[Motion],
    graph: GraphLike = "natural",
    *,
    table: pd.DataFrame | None = None,
    laplacian: str | None = None,
    signal: str = "velocity",
    relative: bool = True,
    cutoff_hz: float | None = 6.0,
) -> Spectra:
    """`energy_spectrum` of every recording on the joints that they share, so that the modes compare.

    A recording that gives no spectrum is left out and named.

    Args:
        motions: The recordings.
        graph: A graph's name or file, a networkx graph or a `Basis`.
        table: A row for each motion, such as a manifest's, whose columns are carried along. By default it
            holds each motion's name as `path`. A column with the name of a result, such as `mode`, gets the
            prefix `recording_`.
        laplacian: As for `fourier_basis`.
        signal, relative, cutoff_hz: As for `energy_spectrum`.

    Examples:
        >>> walks, table = gm.synthetic.walking_cohort(n_subjects=2, n_trials=1)
        >>> spectra = gm.spectral.energy_spectra(walks, table=table)
        >>> spectra.summary.groupby("group")["odd_share"].mean().round(2).to_dict()
        {'control': 0.89, 'limp': 0.87}
    """
    motions = motion_list(motions)
    about = pd.DataFrame({"path": [motion.name for motion in motions]}) if table is None else table
    if len(about) != len(motions):
        raise MotionError(f"The table has {len(about)} rows for {len(motions)} motions.")
    unfit = misfits(motions, graph)
    basis = resolve_basis(graph, [m for i, m in enumerate(motions) if i not in unfit], laplacian=laplacian)
    options = SignalOptions(signal=signal, relative=relative, cutoff_hz=cutoff_hz)
    results, left_out = each_motion(_energies, motions, unfit, basis, options)
    energy, counts, repaired = map(np.array, zip(*results.values(), strict=True))
    about = about.iloc[list(results)].reset_index(drop=True)
    summary = pd.DataFrame(summaries(energy, basis), columns=SUMMARY)
    summary.insert(0, "n_frames", counts)
    summary["repaired"] = repaired
    unscaled = np.array(["scale" in motions[i].stated_lacks for i in results])
    summary.loc[unscaled, ["energy", "smoothness"]] = np.nan
    rows, modes = np.divmod(np.arange(energy.size), energy.shape[1])
    long = pd.DataFrame(
        {
            "mode": modes + 1,
            "eigenvalue": basis.eigenvalues[modes],
            "parity": basis.parity[modes],
            "energy": np.where(unscaled[rows], np.nan, energy.ravel()),
            "share": shares(energy).ravel(),
            "name": np.array(basis.names)[modes],
        }
    )
    repeated = about.iloc[rows].reset_index(drop=True)
    long = beside(repeated, long)
    long.attrs = provenance(
        basis, signal, int(counts.sum()), float(repaired.mean()), signal_recipe(cutoff_hz)
    )
    return Spectra(basis, long, beside(about, summary), tuple(results), announced(left_out))


def beside(about: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Both tables' columns. A user's column with the name of a result gets the prefix recording_."""
    return pd.concat([about.rename(columns={key: f"recording_{key}" for key in results}), results], axis=1)


def _energies(motion: Motion, basis: Basis, options: SignalOptions) -> tuple[Array, int, float]:
    body = signal_body(motion, basis.joints, options["cutoff_hz"])
    moments, count = joint_moments(body, basis.joints, **options)
    require_movement(moments, motion)
    return mode_energies(moments, basis.vectors), count, body.repaired
