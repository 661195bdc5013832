"""The plain name and unit of each of a trial's measures, and what a recording must show for it."""

from __future__ import annotations

from collections.abc import Mapping, Set
from typing import Any, NamedTuple, TypeVar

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


def _of_body(part: str, needs: str) -> dict[str, Measure]:
    name = part.replace("pelvis", "pelvic")
    return {
        f"{part}_tilt_deg": Measure(f"{name} tilt", "°", needs or "pelvis"),
        f"{part}_obliquity_deg": Measure(f"{name} obliquity", "°", f"{needs} depth"),
        f"{part}_rotation_deg": Measure(f"{name} rotation", "°", f"{needs} depth travel"),
    }


_BODY = _of_body("pelvis", "") | _of_body("trunk", "trunk")
_KINETICS = {
    f"{joint}_moment_nm_kg": Measure(f"{joint} {way} moment", "N·m/kg", "kinetics")
    for joint, way in (("hip", "extensor"), ("knee", "extensor"), ("ankle", "plantarflexor"))
} | {
    f"{joint}_power_w_kg": Measure(f"{joint} power", "W/kg", "kinetics") for joint in ("hip", "knee", "ankle")
}
_FORCES = {
    f"{way}_force_bw": Measure(f"{way} ground force", "body weights", "plates")
    for way in ("vertical", "forward")
}
CURVES = {
    "hip_flexion_deg": Measure("hip flexion", "°"),
    "knee_flexion_deg": Measure("knee flexion", "°"),
    "ankle_dorsiflexion_deg": Measure("ankle dorsiflexion", "°", "feet"),
    "hip_adduction_deg": Measure("hip adduction", "°", "depth"),
    "hip_rotation_deg": Measure("hip rotation", "°", "depth pelvis"),
    "foot_progression_deg": Measure("foot progression", "°", "depth feet travel"),
    **_BODY,
    **_KINETICS,
    **_FORCES,
}
"""Each curve of a side over its own cycle. The measure of the same name is its peak or its mean."""


def _named(form: str, curves: Mapping[str, Measure], *keys: str) -> dict[str, Measure]:
    return {key: curves[key]._replace(name=form.format(curves[key].name)) for key in keys or curves}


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
    "kinematics": {
        "knee_strike_deg": Measure("knee flexion at strike", "°"),
        "knee_extension_deg": Measure("peak knee extension", "°"),
        **_named("peak {}", CURVES, "ankle_dorsiflexion_deg", "hip_adduction_deg"),
        "ankle_plantarflexion_deg": Measure("peak ankle plantarflexion", "°", "feet"),
        "ankle_range_deg": Measure("ankle range", "°", "feet"),
        **_named("{} in stance", CURVES, "foot_progression_deg"),
        **_named("mean {}", CURVES, "hip_rotation_deg", *_BODY),
        **{  # a range is the same from any line of progression
            key.replace("_deg", "_range_deg"): m._replace(needs=m.needs.removesuffix(" travel"))
            for key, m in _named("range of {}", _BODY).items()
        },
    },
    "joint kinetics": _named("peak {}", _KINETICS),
    "forces": _named("peak {}", _FORCES),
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
OF_CURVES = tuple(
    key for family in ("angles", "kinematics", "joint kinetics", "forces") for key in _OF_CYCLES[family]
)
# Pelvis and trunk are the same for both sides, but for the sign of a lean or a turn.
PER_SIDE = (
    *SIDED,
    *(key for key in OF_CURVES if key not in SIDED and not key.startswith(("pelvis", "trunk"))),
    *(key for key in _BODY if "tilt" not in key),
)
OF_LEGS_IN_TURNS = ("stance_time_s", "stance_pct", "stride_length_m", "step_length_m")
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


def of_side(side: str, key: str) -> str:
    """The column of one side's measure. `left_hip_flexion_deg` is a curve, so its peak says so."""
    if key not in CURVES:
        return f"{side}_{key}"
    return f"{side}_{'peak' if _BASIC[key].name.startswith('peak') else 'mean'}_{key}"


def _percent(key: str, name: str, family: str) -> Measure:
    """A measure's spread or balance, which as a ratio needs no scale."""
    return Measure(f"{name} of {_BASIC[key].name}", "%", _BASIC[key].needs.replace("scale", ""), family)


_BASIC = {key: m._replace(family=family) for family, group in _OF_CYCLES.items() for key, m in group.items()}
# The two sides' means of these cancel, so only each side's is a trial's measure.
_CANCELLING = [key for key in _BODY if "tilt" not in key]
MEASURES = {
    "n_cycles": Measure("valid cycles", "", "", "trial"),
    "leg_length_m": Measure("leg length", "m", "scale", "trial"),
    **{key: measure for key, measure in _BASIC.items() if key not in _CANCELLING},
    "arm_leg_phase_cos": Measure("cosine of the phase of arms against legs", "", "arms", "phase"),
    "arm_leg_phase_sin": Measure("sine of the phase of arms against legs", "", "arms", "phase"),
    **{
        of_side(side, key): _BASIC[key]._replace(name=f"{side} {_BASIC[key].name}", family="side")
        for key in PER_SIDE
        for side in SIDES
    },
    **{f"{stem(key)}_si_pct": _percent(key, "symmetry index", "symmetry index") for key in SIDED},
    **{f"{stem(key)}_cv_pct": _percent(key, "variability", "variability") for key in VARYING},
    "step_width_sd_m": Measure("variability of step width", "m", _BASIC["step_width_m"].needs, "variability"),
    "waveform_variability_pct": Measure("variability of joint paths", "%", "depth", "variability"),
    "turn_angle_deg": Measure("angle of a turn", "°", "depth turns", "turn"),
    "turn_duration_s": Measure("duration of a turn", "s", "depth turns", "turn"),
    "turn_steps": Measure("steps in a turn", "", "depth turns", "turn"),
    **{
        f"{leg}_{key}": Measure(f"{leg} leg's {m.name} in a turn", m.unit, f"{m.needs} turns", "turn")
        for key, m in ((key, _BASIC[key]) for key in OF_LEGS_IN_TURNS)
        for leg in ("inner", "outer")
    },
    "repaired_pct": Measure("repaired positions", "%", "", "trial"),
}
OF_GRAPH = (
    *("asymmetry", "asymmetry_root", "postural_asymmetry_m", "postural_asymmetry_scaled"),
    *("amplitude_si_pct", "waveform_variability_pct"),
)
"""Measures that sum over the graph's joints, and so compare only between trials that have them all."""

_NEEDS = {key: measure.needs for key, measure in (_BASIC | MEASURES).items()} | _OF_TABLES


def is_shown(key: str, lacks: Set[str]) -> bool:
    """Whether a recording that lacks these things shows this measure or column."""
    return lacks.isdisjoint(_NEEDS.get(key, "").split())


def shown(values: Mapping[str, _Value], lacks: Set[str]) -> dict[str, _Value]:
    """The measures or columns, with NaN for each that needs what the recording lacks."""
    return {key: value if is_shown(key, lacks) else _blanked(value) for key, value in values.items()}


def _blanked(value: Any) -> Any:
    return value if np.isnan(value).all() else value * np.nan  # a blank curve takes no memory


def measure_table() -> pd.DataFrame:
    """DataFrame(measure, name, unit, family, needs) for all of `GaitAnalysis.summary`, and so for its cycles.

    The family "circular" must not be averaged as it is: average its cosine and sine, the family "phase".
    `needs` lists, between commas, what a recording must show besides both legs; see `Motion.lacks`.

    Examples:
        >>> gm.gait.measure_table().set_index("measure").loc["speed_m_s", "unit"]
        'm/s'
    """
    rows = [(key, m.name, m.unit, m.family, ", ".join(m.needs.split())) for key, m in MEASURES.items()]
    return pd.DataFrame(rows, columns=["measure", "name", "unit", "family", "needs"])
