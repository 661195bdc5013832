"""The plain name and unit of each of a trial's measures, and what a recording must show for it."""

from __future__ import annotations

from collections.abc import Mapping, Set
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from gftmocap.motion import Array
from gftmocap.skeleton import SIDES

_Value = TypeVar("_Value", float, Array)


class Measure(NamedTuple):
    """A measure's words. `needs` are those of `gftmocap.lacks.LACKS`, with spaces between them."""

    name: str
    unit: str
    needs: str = ""
    family: str = ""


# Each measure of a cycle, by family.
_OF_CYCLES = {
    "spatiotemporal": {
        "speed_m_s": Measure("speed", "m/s", "scale travel"),
        "cadence_steps_min": Measure("cadence", "steps/min"),
        "stride_time_s": Measure("stride time", "s"),
        "step_time_s": Measure("step time", "s"),
        "stride_length_m": Measure("stride length", "m", "scale travel"),
        "step_length_m": Measure("step length", "m", "scale travel"),
        "step_width_m": Measure("step width", "m", "depth scale travel"),
        "stance_time_s": Measure("stance time", "s"),
        "swing_time_s": Measure("swing time", "s"),
        "stance_pct": Measure("stance", "% of cycle"),
        "swing_pct": Measure("swing", "% of cycle"),
        "double_support_pct": Measure("double support", "% of cycle"),
        "flight_pct": Measure("flight", "% of cycle"),
    },
    "scaled": {
        "speed_scaled": Measure("scaled speed", "√(g × leg length)", "scale travel"),
        "cadence_scaled": Measure("scaled cadence", "√(g / leg length)", "scale"),
        "stride_length_scaled": Measure("scaled stride length", "leg lengths", "travel"),
        "step_length_scaled": Measure("scaled step length", "leg lengths", "travel"),
        "step_width_scaled": Measure("scaled step width", "leg lengths", "depth travel"),
        "postural_asymmetry_scaled": Measure("scaled postural asymmetry", "leg lengths", "depth"),
    },
    "angles": {
        "hip_flexion_deg": Measure("peak hip flexion", "°"),
        "hip_extension_deg": Measure("peak hip extension", "°"),
        "hip_range_deg": Measure("hip range", "°"),
        "knee_flexion_deg": Measure("peak knee flexion", "°"),
        "knee_range_deg": Measure("knee range", "°"),
    },
    "asymmetry": {
        "asymmetry": Measure("asymmetry", "", "depth"),
        "asymmetry_root": Measure("root of asymmetry", "", "depth"),
        "asymmetry_legs": Measure("asymmetry of the legs", "", "depth"),
        "asymmetry_legs_root": Measure("root of the legs' asymmetry", "", "depth"),
        "asymmetry_arms": Measure("asymmetry of the arms", "", "arms depth"),
        "asymmetry_arms_root": Measure("root of the arms' asymmetry", "", "arms depth"),
        "postural_asymmetry_m": Measure("postural asymmetry", "m", "depth scale"),
    },
    "symmetry index": {
        "amplitude_si_pct": Measure("symmetry index of amplitude", "%", "depth"),
        "amplitude_legs_si_pct": Measure("symmetry index of leg amplitude", "%", "depth"),
        "amplitude_arms_si_pct": Measure("symmetry index of arm amplitude", "%", "arms depth"),
    },
    "circular": {"arm_leg_phase_deg": Measure("phase of arms against legs", "°", "arms")},
}
SIDED = ("step_time_s", "step_length_m", "stance_time_s", "swing_time_s", "hip_range_deg", "knee_range_deg")
VARYING = ("stride_time_s", "step_time_s", "swing_time_s", "stride_length_m", "step_length_m")

# What the columns of the other tables need.
_OF_TABLES = {
    "turn_deg": "depth",
    "ankle_speeds": "scale travel",
    "coefficient_m": "scale",
    "energy_m2": "scale",
    "lateral": "depth",
}


def stem(measure: str) -> str:
    """A measure's column without its last word, which is a unit or "root"."""
    return measure.rpartition("_")[0]


def _percent(key: str, name: str, family: str) -> Measure:
    """A measure's spread or balance, which as a ratio needs no scale."""
    return Measure(f"{name} of {_BASIC[key].name}", "%", _BASIC[key].needs.replace("scale", ""), family)


_BASIC = {key: m._replace(family=family) for family, group in _OF_CYCLES.items() for key, m in group.items()}
MEASURES = {
    "n_cycles": Measure("valid cycles", "", "", "trial"),
    "leg_length_m": Measure("leg length", "m", "scale", "trial"),
    **_BASIC,
    "arm_leg_phase_cos": Measure("cosine of the phase of arms against legs", "", "arms", "phase"),
    "arm_leg_phase_sin": Measure("sine of the phase of arms against legs", "", "arms", "phase"),
    **{
        f"{side}_{key}": _BASIC[key]._replace(name=f"{side} {_BASIC[key].name}", family="side")
        for key in SIDED
        for side in SIDES
    },
    **{f"{stem(key)}_si_pct": _percent(key, "symmetry index", "symmetry index") for key in SIDED},
    **{f"{stem(key)}_cv_pct": _percent(key, "variability", "variability") for key in VARYING},
    "step_width_sd_m": Measure("variability of step width", "m", _BASIC["step_width_m"].needs, "variability"),
    "waveform_variability_pct": Measure("variability of joint paths", "%", "depth", "variability"),
    "repaired_pct": Measure("repaired positions", "%", "", "trial"),
}
_NEEDS = {key: measure.needs for key, measure in MEASURES.items()} | _OF_TABLES


def is_shown(key: str, lacks: Set[str]) -> bool:
    """Whether a recording that lacks these things shows this measure or column."""
    return lacks.isdisjoint(_NEEDS.get(key, "").split())


def shown(values: Mapping[str, _Value], lacks: Set[str]) -> dict[str, _Value]:
    """The measures or columns, with NaN for each that needs what the recording lacks."""
    return {key: value if is_shown(key, lacks) else value * np.nan for key, value in values.items()}


def measure_table() -> pd.DataFrame:
    """DataFrame(measure, name, unit, family, needs) for all of `GaitAnalysis.summary`, and so for its cycles.

    The family "circular" must not be averaged as it is: average its cosine and sine, the family "phase".
    `needs` lists, between commas, what a recording must show besides both legs; see `Motion.lacks`.
    """
    rows = [(key, m.name, m.unit, m.family, ", ".join(m.needs.split())) for key, m in MEASURES.items()]
    return pd.DataFrame(rows, columns=["measure", "name", "unit", "family", "needs"])
