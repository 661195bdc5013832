"""A trial's scalar measures, from those of its cycles."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from gftmocap.gait.cycles import Cycles
from gftmocap.gait.measures import MEASURES, PER_SIDE, SIDED, VARYING, of_side, stem
from gftmocap.gait.spectra import side_weights, waveform_variability_pct
from gftmocap.motion import Array


def summarise(side: NDArray[np.int64], measures: Mapping[str, Array], whole: Cycles) -> dict[str, float]:
    """The measures of `measure_table` that come from the valid cycles; NaN where those are too few.

    `whole` are the valid cycles that show every joint of the graph.
    """
    summary = dict.fromkeys(MEASURES, np.nan) | {"n_cycles": len(side)}
    if not len(side):
        return summary
    weights = side_weights(side)

    def mean(values: Array) -> float:
        if (known := ~np.isnan(values)).all():
            return float(weights @ values)
        return float(side_weights(side[known]) @ values[known]) if known.any() else np.nan

    summary |= {key: mean(values) for key, values in measures.items() if key in MEASURES}
    summary |= {key: np.sqrt(summary[stem(key)]) for key in measures if key.endswith("_root")}
    phases = np.radians(measures["arm_leg_phase_deg"])
    phase = complex(mean(np.cos(phases)), mean(np.sin(phases)))
    summary |= {
        "arm_leg_phase_deg": np.degrees(np.angle(phase)),
        "arm_leg_phase_cos": phase.real,
        "arm_leg_phase_sin": phase.imag,
    }

    counts = np.bincount(side, minlength=2)
    keys = [*PER_SIDE, *VARYING, "step_width_m"]
    by_side = dict(
        zip(keys, side_means(side, np.column_stack([measures[key] for key in keys])).T, strict=True)
    )
    for key in PER_SIDE:
        summary[of_side("left", key)], summary[of_side("right", key)] = by_side[key]
    for key in SIDED:
        left, right = by_side[key]
        summary[f"{stem(key)}_si_pct"] = _percent(left - right, (abs(left) + abs(right)) / 2)

    # Spread is taken about each side's own mean, or a limp would pass for variability.
    if (freedom := counts.sum() - np.count_nonzero(counts)) >= 2:
        spread = {
            key: np.sqrt(np.sum((measures[key] - by_side[key][side]) ** 2) / freedom)
            for key in (*VARYING, "step_width_m")
        }
        summary |= {f"{stem(key)}_cv_pct": _percent(spread[key], summary[key]) for key in VARYING}
        summary["step_width_sd_m"] = spread["step_width_m"]
    return summary | {"waveform_variability_pct": waveform_variability_pct(whole)}


def side_means(side: NDArray[np.int64], values: Array) -> Array:
    """(2 sides, n): the mean of each side's cycles (cycles, n), without those that are NaN."""
    own = (side == np.arange(2)[:, None]).astype(float)
    counts = own @ (known := ~np.isnan(values))
    return np.asarray(own @ np.where(known, values, 0.0) / np.where(counts, counts, np.nan))


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole > 0 else np.nan
