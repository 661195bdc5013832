"""Everything that a study measures on one trial."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gftmocap.files import checksum
from gftmocap.gait.analysis import measure_gait
from gftmocap.gait.cycles import LEG_JOINTS, N_POINTS
from gftmocap.gait.spatiotemporal import ANGLES
from gftmocap.gait.spectra import N_HARMONICS
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Recipe
from gftmocap.skeleton import SIDES
from gftmocap.spectral import Basis
from gftmocap.spectral.bases.resolve import named_basis
from gftmocap.spectral.signals import AXES

_WHOLE_BODY = (
    *("asymmetry", "asymmetry_root", "amplitude_si_pct", "waveform_variability_pct"),
    *("postural_asymmetry_m", "postural_asymmetry_scaled"),
)
"""Measures that sum over the basis's joints, and so compare only between trials that have them all."""


@dataclass(frozen=True)
class Trial:
    """One trial's gait, small enough to send between machines. Its arrays are NaN without a valid cycle.

    Attributes:
        facts: Its format, length, gaps, events, checksums, and the `reason` for having no valid cycle.
        waveforms: (waveforms, 101), named by `waveform_names`: degrees, or leg lengths about the mean.
        harmonics: (modes, harmonics, 2): each cell's share of the energy, and its asymmetry.
    """

    facts: dict[str, Any]
    summary: pd.Series
    cycles: pd.DataFrame
    features: pd.Series
    waveforms: Array
    harmonics: Array
    notes: tuple[str, ...]
    recipe: Recipe


def waveform_names(basis: Basis) -> list[str]:
    """The rows of `Trial.waveforms`."""
    angles = [f"{side}_{joint}_flexion_deg" for side in SIDES for joint in ANGLES]
    return angles + [f"mode{mode + 1}_{axis}" for mode in range(len(basis.joints)) for axis in AXES]


def measure_trial(
    source: tuple[Motion, str, bool], basis: Basis, events: str, cutoff_hz: float | None
) -> Trial:
    """Analyse one motion, given with the path that it was read from and whether it has the basis's joints."""
    motion, path, whole = source
    graph = basis if whole else named_basis("natural", LEG_JOINTS)
    gait = measure_gait(motion, graph=graph, events=events, cutoff_hz=cutoff_hz)
    waveforms = np.full((len(waveform_names(basis)), N_POINTS), np.nan)
    harmonics = np.full((len(basis.joints), N_HARMONICS, 2), np.nan)
    if gait.n_cycles:
        angles = gait.mean_angle_waveforms.swapaxes(1, 2).reshape(-1, N_POINTS)
        waveforms[: len(angles)] = angles
    if whole and gait.n_cycles and len(gait.spectrum):
        modes = gait.mean_mode_waveforms.reshape(N_POINTS, -1).T / gait.summary["leg_length_m"]
        waveforms[len(angles) :] = modes - modes[:, :-1].mean(axis=1, keepdims=True)
        cells = [gait.spectrum[column].to_numpy() for column in ("share", "asymmetry")]
        harmonics = np.stack(cells, axis=-1).reshape(-1, N_HARMONICS, len(AXES), 2).sum(axis=2)
    summary, cycles, features = gait.summary, gait.cycles, gait.features
    if not whole:
        summary, features = summary.mask(summary.index.isin(_WHOLE_BODY)), features[:0]
        cycles = cycles.assign(**{key: np.nan for key in _WHOLE_BODY if key in cycles}, asymmetry_side="")
    facts = {
        "format": motion.format,
        "rate_hz": motion.rate,
        "duration_s": motion.duration,
        "missing_pct": 100
        * np.isnan(motion.positions[:, motion.indices(basis.joints if whole else motion.joints), 0]).mean(),
        "events": " and ".join(sorted(set(gait.events["source"]))),
        "treadmill": gait.treadmill,
        "asymmetry_side": gait.side if whole else "",
        "reason": gait.reason,
        "file_sha256": checksum(path) if Path(path).is_file() else "",
        "joints_sha256": hashlib.sha256(motion.positions.round(9).tobytes()).hexdigest(),
    }
    # The graph's notes, and the share that was repaired, are given once for the whole study.
    own = (note for note in gait.notes if note not in graph.notes and "were repaired" not in note)
    notes = (*motion.assumptions, *own)
    return Trial(facts, summary, cycles, features, waveforms, harmonics, notes, gait.recipe)


def stacked(series: Sequence[pd.Series]) -> pd.DataFrame:
    """A row for each Series. They share one index, except for empty ones, which become NaN."""
    columns = max(series, key=len).index
    blank = np.full(len(columns), np.nan)
    return pd.DataFrame([row.to_numpy() if len(row) else blank for row in series], columns=columns)
