"""Everything that a study measures on one trial."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gftmocap.errors import MotionError
from gftmocap.files import checksum
from gftmocap.gait.analysis import measure_gait
from gftmocap.gait.cycles import LEG_JOINTS, N_POINTS
from gftmocap.gait.kinetic import kinetic_energy
from gftmocap.gait.measures import OF_GRAPH
from gftmocap.gait.result import GaitAnalysis
from gftmocap.gait.spectra import N_HARMONICS
from gftmocap.kinematics.definitions import Definition
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Recipe, mirror
from gftmocap.skeleton import SIDES
from gftmocap.spectral import Basis, KineticEnergy
from gftmocap.spectral.bases.resolve import named_basis
from gftmocap.spectral.signals import AXES
from gftmocap.study.measures import INTERNAL, kinetic_energies, kinetic_shares


@dataclass(frozen=True)
class Trial:
    """One trial's gait, small enough to send between machines. Its arrays are NaN without a valid cycle.

    Attributes:
        facts: Its format, length, gaps, events, checksums, and the `reason` for having no valid cycle.
        summary: The gait's scalar measures, and the kinetic spectrum's.
        cycles: The columns of `GaitAnalysis.cycles`.
        waveforms: Each side's `mean_curves`, and each mode along each axis in leg lengths about its mean.
        posture: (modes, 3): that mean.
        moments: (joints, joints): the velocities' second moments, which tell what carries a kinetic mode.
        joint_sources: How each joint was placed.
        harmonics: (modes, harmonics, 2): each cell's share of the energy, and its asymmetry.
    """

    facts: dict[str, Any]
    summary: dict[str, float]
    cycles: dict[str, NDArray[Any]]
    features: pd.Series
    waveforms: dict[str, Array]
    posture: Array
    moments: Array
    joint_sources: dict[str, str]
    harmonics: Array
    notes: tuple[str, ...]
    recipe: Recipe
    angles: Definition


class Source(NamedTuple):
    """A motion, and what a study needs to know to measure it.

    Attributes:
        mended: The same after `repair`, unless there is to be none.
        path: What it was read from.
        whole: Whether it has all of the basis's joints.
        cycles: Its "straight" ones, its "turning" ones, or those mirrored so that "left is inner".
    """

    motion: Motion
    mended: Motion
    path: str
    whole: bool
    cycles: Literal["straight", "turning", "left is inner"] = "straight"


def measure_trial(source: Source, basis: Basis, events: str, angles: str, cutoff_hz: float | None) -> Trial:
    """Analyse one motion."""
    motion, mended, path, whole, kind = source
    graph = basis if whole else named_basis("natural", LEG_JOINTS)
    analyse = partial(measure_gait, graph=graph, events=events, angles=angles, cutoff_hz=cutoff_hz)
    gait = analyse(motion, mended=mended)
    inner = list(gait.turns["inner_leg"]) if gait.turning else []
    if mirrored := kind == "left is inner" and inner.count("right") > inner.count("left"):
        gait = analyse(mirror(motion))
    turning = gait.turning if kind != "straight" else None
    gait = turning or gait
    curves = gait.mean_curves if gait.n_cycles else {}
    waveforms = {f"{side}_{key}": mean[i] for key, mean in curves.items() for i, side in enumerate(SIDES)}
    harmonics = np.full((len(basis.joints), N_HARMONICS, 2), np.nan)
    posture = np.full((len(basis.joints), len(AXES)), np.nan)
    if whole and gait.has_spectrum:
        modes = gait.mean_mode_waveforms.reshape(N_POINTS, -1).T / gait.summary["leg_length_m"]
        names = [f"mode{mode + 1}_{axis}" for mode in range(len(basis.joints)) for axis in AXES]
        posture, harmonics = modes[:, :-1].mean(axis=1).reshape(posture.shape), gait.harmonics
        waveforms |= dict(zip(names, modes - posture.reshape(-1, 1), strict=True))
    summary, cycles, features = gait.summary, dict(gait.cycle_columns), gait.features
    if not whole:
        summary, features = summary.mask(summary.index.isin(OF_GRAPH)), features[:0]
        cycles |= {key: cycles[key] * np.nan for key in OF_GRAPH if key in cycles}
        cycles["asymmetry_side"] = np.full(len(cycles["cycle"]), "")
    facts = {
        "format": motion.format,
        "rate_hz": motion.rate,
        "duration_s": motion.duration,
        "missing_pct": 100
        * np.isnan(motion.positions[:, motion.indices(basis.joints if whole else motion.joints), 0]).mean(),
        "events": " and ".join(sorted(set(gait.event_sources.values()))),
        "angles": gait.angle_definition.describe() if gait.n_cycles else "",
        "treadmill": gait.treadmill,
        "asymmetry_side": gait.side if whole else "",
        "n_turns": len(inner),
        "cycles": ""
        if not gait.n_cycles
        else "turning, mirrored"
        if mirrored
        else "turning"
        if turning
        else "straight",
        "reason": gait.reason if turning or kind == "straight" else "no turn, in a group that turns",
        "file_sha256": checksum(path) if Path(path).is_file() else "",
        "joints_sha256": hashlib.sha256(motion.positions.round(9).tobytes()).hexdigest(),
    }
    # The graph's notes, and the share that was repaired, are given once for the whole study.
    own = (note for note in gait.notes if note not in graph.notes and "were repaired" not in note)
    notes = (*motion.assumptions, *own)
    energies, moments = _kinetic(gait, mended if whole else None, basis, cutoff_hz)
    return Trial(
        facts,
        dict(zip(summary.index.tolist(), summary.tolist(), strict=True)) | energies,
        cycles,
        features,
        waveforms,
        posture,
        moments,
        dict(mended.joint_sources),
        harmonics,
        notes,
        gait.recipe,
        gait.angle_definition,
    )


def _kinetic(
    gait: GaitAnalysis, motion: Motion | None, basis: Basis, cutoff_hz: float | None
) -> tuple[dict[str, float], Array]:
    """The kinetic spectrum's measures and moments: over whole cycles in gait, and else over the recording."""
    energy: KineticEnergy | None = gait.kinetic if motion else None
    if motion and not gait.n_cycles:
        with suppress(MotionError):
            energy = kinetic_energy(motion, basis, cutoff_hz=cutoff_hz)
    names = [*kinetic_energies(basis), *kinetic_shares(basis), *[INTERNAL] * bool(kinetic_energies(basis))]
    if energy is None:
        return dict.fromkeys(names, np.nan), np.full((len(basis.joints),) * 2, np.nan)
    joules = energy.energy_j_kg
    return dict(zip(names, [*joules, *energy.internal_shares, joules[1:].sum()], strict=True)), energy.moments


def stacked(series: Sequence[pd.Series]) -> pd.DataFrame:
    """A row for each Series, with NaN for what it lacks."""
    columns = max(series, key=len).index
    if not all(row.index.equals(columns) for row in series if len(row)):
        return pd.DataFrame(series).reset_index(drop=True)
    blank = np.full(len(columns), np.nan)
    return pd.DataFrame([row.to_numpy() if len(row) else blank for row in series], columns=columns)


def joint_centres(trials: Sequence[Trial]) -> pd.DataFrame:
    """DataFrame(joint, source, n_recordings). Sources that differ only in a distance give its range."""
    rows = [(joint, source) for trial in trials for joint, source in trial.joint_sources.items()]
    table = pd.DataFrame(rows, columns=["joint", "source"], dtype=str)
    table["mm"] = table["source"].str.extract(r"(\d+) mm")[0].astype(float)
    table["source"] = table["source"].str.replace(r"\d+ mm", "? mm", n=1, regex=True)
    ways = table.groupby(["joint", "source"], sort=False)["mm"].agg(["size", "min", "max"]).reset_index()
    ways["source"] = [
        source.replace("? mm", "–".join(dict.fromkeys(f"{mm:.0f}" for mm in ends)) + " mm")
        for source, *ends in ways[["source", "min", "max"]].to_numpy()
    ]
    return ways[["joint", "source", "size"]].rename(columns={"size": "n_recordings"})
