"""A study's measures: their names and units, and which of them are tested."""

from __future__ import annotations

import pandas as pd

from gftmocap.gait.measures import measure_table
from gftmocap.spectral import Basis
from gftmocap.study.trials import waveform_names

TESTED_GAIT = (
    *("speed_m_s", "cadence_steps_min", "stride_length_scaled", "step_width_m", "stance_pct"),
    *("hip_range_deg", "knee_range_deg", "asymmetry_legs_root", "asymmetry_arms_root"),
    *("postural_asymmetry_scaled", "amplitude_legs_si_pct", "step_time_si_pct", "step_length_si_pct"),
    *("stance_time_si_pct", "stride_time_cv_pct", "waveform_variability_pct", "arm_leg_phase_cos"),
)
"""One measure for each aspect of gait. Testing their rescaled twins too would only cost power."""

WAVEFORM_SHARE = 0.2
"""The waveforms' part of the 5% chance of a false finding. The tested measures share the rest equally."""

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


def mode_shares(basis: Basis) -> list[str]:
    """The columns that hold each mode's share of the energy."""
    return [f"mode{mode + 1}_share" for mode in range(len(basis.joints))]


def study_measures(basis: Basis) -> pd.DataFrame:
    """DataFrame(measure, name, unit, family) for every measure and waveform of a study."""
    modes = {f"mode{index + 1}": f"mode {index + 1} ({name})" for index, name in enumerate(basis.names)}
    rows = [(*row, "spectrum") for row in _SPECTRAL]
    rows += [(f"{key}_share", f"share of {name}", "", "modes") for key, name in modes.items()]
    rows.append(("deviation_index", "deviation index", "", "deviation"))
    for waveform in waveform_names(basis):
        first, _, rest = waveform.partition("_")
        if first in modes:
            rows.append((waveform, f"{modes[first]}, {rest}", "leg lengths", "waveform"))
        else:
            rows.append((waveform, waveform.removesuffix("_deg").replace("_", " "), "°", "waveform"))
    own = pd.DataFrame(rows, columns=["measure", "name", "unit", "family"])
    return pd.concat([measure_table(), own], ignore_index=True).fillna({"needs": ""})
