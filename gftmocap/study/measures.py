"""A study's measures: their names and units, and which of them are tested."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from difflib import get_close_matches

import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.gait.measures import CURVES, measure_table
from gftmocap.spectral import Basis
from gftmocap.spectral.kinetic.basis import KineticBasis, kinetic_basis

TESTED_GAIT = (
    *("speed_m_s", "cadence_steps_min", "stride_length_scaled", "step_width_m", "stance_pct"),
    *("hip_range_deg", "knee_range_deg", "asymmetry_legs_root", "asymmetry_arms_root"),
    *("postural_asymmetry_scaled", "amplitude_legs_si_pct", "step_time_si_pct", "step_length_si_pct"),
    *("stance_time_si_pct", "stride_time_cv_pct", "waveform_variability_pct", "arm_leg_phase_cos"),
)
"""One measure for each aspect of gait. Testing their rescaled twins too would only cost power."""

INTERNAL = "internal_energy_j_kg"

_SPECTRAL = (
    ("energy", "energy of the velocity", "m²/s²"),
    ("smoothness", "graph variation xᵀLx of the velocity", "m²/s²"),
    ("centroid", "spectral centroid", ""),
    ("entropy", "spectral entropy", ""),
    ("odd_share", "share of the odd modes", ""),
    ("low_share", "share of the low band", ""),
    ("middle_share", "share of the middle band", ""),
    ("high_share", "share of the high band", ""),
)


def with_masses(basis: Basis) -> KineticBasis | None:
    """The graph's modes under the body's mass, if it is a graph of joints whose masses are known."""
    with suppress(MotionError):
        return kinetic_basis(basis)
    return None


def mode_shares(basis: Basis) -> list[str]:
    """The columns that hold each mode's share of `energy_spectrum`'s energy."""
    return [f"mode{mode + 1}_share" for mode in range(len(basis.joints))]


def kinetic_energies(basis: Basis) -> list[str]:
    """The columns that hold each kinetic mode's energy; none if the graph has no masses."""
    return [f"kinetic{mode + 1}_j_kg" for mode in range(len(basis.joints))] if with_masses(basis) else []


def kinetic_shares(basis: Basis) -> list[str]:
    """The columns that hold the shares of the internal energy, for the kinetic modes from the second on."""
    return [column.replace("j_kg", "share") for column in kinetic_energies(basis)[1:]]


def is_usual_curve(name: str) -> bool:
    """Whether a waveform is tested unasked. The right side's pelvis and trunk only repeat the left's."""
    return not name.startswith(("mode", "right_pelvis", "right_trunk"))


def tested_modes(basis: Basis, subjects: pd.DataFrame) -> list[str]:
    """The kinetic modes' energies; their shares if a group has no scale; plain shares without masses."""
    energies, shares = kinetic_energies(basis), kinetic_shares(basis)
    scaled, seen = (set(subjects["group"][subjects[own].notna().any(axis=1)]) for own in (energies, shares))
    return mode_shares(basis) if not seen else energies if scaled == seen else shares


def primary_names(
    asked: Sequence[str], basis: Basis, subjects: pd.DataFrame, waveforms: Sequence[str]
) -> list[str]:
    """The measures and waveforms that the user chose. A kinetic mode may be given by its key."""
    known = study_measures(basis, waveforms)
    modes = known[known["measure"].isin(tested_modes(basis, subjects))]
    chosen = [dict(zip(modes["key"], modes["measure"], strict=True)).get(name, name) for name in asked]
    testable = list(known["measure"][~known["family"].isin(["circular", "deviation"])])
    for name in chosen:
        if name not in testable:
            near = "".join(
                f" Did you mean {close}?" for close in get_close_matches(name, [*testable, *modes["key"]], 1)
            )
            raise MotionError(f"{name!r} is not a measure that can be tested; measures.csv names them.{near}")
        if name not in waveforms and (name not in subjects or subjects[name].isna().all()):
            raise MotionError(f"No recording shows the primary measure {name}, so it cannot be tested.")
    return list(dict.fromkeys(chosen))


def study_measures(basis: Basis, waveforms: Iterable[str]) -> pd.DataFrame:
    """DataFrame(measure, name, unit, family, needs, key) for every measure and these waveforms.

    A mode's key is the same on another marker set, where its number may not be.
    """
    modes = {
        f"mode{index + 1}": (f"mode {index + 1} ({name})", key)
        for index, (name, key) in enumerate(zip(basis.names, basis.keys, strict=True))
    }
    rows = [(*row, "spectrum", "") for row in _SPECTRAL]
    rows += [(f"{mode}_share", f"share of {name}", "", "modes", key) for mode, (name, key) in modes.items()]
    if kinetic := with_masses(basis):
        rows.append((INTERNAL, "internal kinetic energy", "J/kg", "spectrum", ""))
        for index, (column, key) in enumerate(zip(kinetic_energies(basis), kinetic.keys, strict=True)):
            name = f"kinetic mode {index + 1}" if index else "the centre of mass"
            rows.append((column, f"energy of {name}", "J/kg", "kinetic", key))
        for index, (column, key) in enumerate(zip(kinetic_shares(basis), kinetic.keys[1:], strict=True)):
            rows.append((column, f"share of kinetic mode {index + 2}", "", "kinetic shares", key))
    rows.append(("deviation_index", "deviation index", "", "deviation", ""))
    for waveform in waveforms:
        first, _, rest = waveform.partition("_")
        if first in modes:
            rows.append((waveform, f"{modes[first][0]}, {rest}", "leg lengths", "waveform", modes[first][1]))
        else:
            rows.append((waveform, f"{first} {CURVES[rest].name}", CURVES[rest].unit, "waveform", ""))
    own = pd.DataFrame(rows, columns=["measure", "name", "unit", "family", "key"])
    return pd.concat([measure_table(), own], ignore_index=True).fillna({"needs": "", "key": ""})
