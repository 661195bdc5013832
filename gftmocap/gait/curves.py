"""Angles, moments, powers and forces over each cycle, and their peaks, means and ranges."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gftmocap.gait.cycles import PHASE, Cycles, blank
from gftmocap.gait.measures import CURVES
from gftmocap.gait.poses import BLOCK
from gftmocap.kinematics.definitions import Definition
from gftmocap.kinematics.kinetics import stored_kinetics
from gftmocap.kinematics.sources import find_angles
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import sample_at
from gftmocap.skeleton import SIDES

_MARGIN_S = 5.0  # around a block of cycles, in which the filters settle
_LOADED_NM_KG = 0.3  # at the ankle; the foot's own weight gives a tenth of it, and walking five times as much


class Curves(NamedTuple):
    """For each of `CURVES`, (cycles, 101) of the cycle's own side; NaN for a cycle with a gap in it."""

    values: dict[str, Array]
    definition: Definition
    notes: tuple[str, ...] = ()

    @property
    def lacks(self) -> set[str]:
        """The words of `LACKS` that only the curves can tell."""
        witnesses = {
            "pelvis": "pelvis_tilt_deg",
            "feet": "ankle_dorsiflexion_deg",
            "kinetics": "ankle_moment_nm_kg",
            "plates": "vertical_force_bw",
        }
        return {word for word, key in witnesses.items() if np.isnan(self.values[key]).all()}

    def with_forces(self, forces: Mapping[str, Array], *, on_plates: bool) -> Curves:
        """With these ground forces. If the recording is `on_plates`, only clean contacts have moments."""
        unclean = np.isnan(forces["vertical_force_bw"])
        kinetics = [key for key, measure in CURVES.items() if measure.needs == "kinetics" and on_plates]
        kept = {key: np.where(unclean, np.nan, self.values[key]) for key in kinetics}
        return self._replace(values={**self.values, **kept, **forces})


def no_curves() -> Curves:
    """Those of no cycles."""
    return Curves(dict.fromkeys(CURVES, blank(0)), Definition("vertical"))


def gait_curves(
    motion: Motion, cycles: Cycles, start_s: float, source: str, cutoff_hz: float | None
) -> Curves:
    """The curves of a repaired recording, on whose clock that of the cycles starts at `start_s`."""
    if not len(cycles.side):
        return no_curves()
    if len(cycles.side) <= BLOCK:
        return _curves(motion, cycles, start_s, source, cutoff_hz)
    parts = []
    for block in cycles.blocks():  # the segments' axes of a long recording would fill the memory
        first_s = max(np.floor((start_s + block.start[0] - _MARGIN_S) * motion.rate), 0) / motion.rate
        part = motion.crop(first_s, start_s + block.end.max() + _MARGIN_S)
        parts.append(_curves(part, block, start_s - first_s, source, cutoff_hz))
    definition = Counter(part.definition for part in parts).most_common(1)[0][0]
    alike = np.repeat([part.definition.name == definition.name for part in parts], BLOCK)[: len(cycles.side)]
    values = {}
    for key in CURVES:
        joined = np.concatenate([part.values.pop(key) for part in parts])
        joined[~alike] = np.nan
        values[key] = blank(len(joined)) if np.isnan(joined).all() else joined
    return Curves(values, definition, tuple(dict.fromkeys(note for part in parts for note in part.notes)))


def _curves(motion: Motion, cycles: Cycles, start_s: float, source: str, cutoff_hz: float | None) -> Curves:
    frames = (start_s + cycles.start[:, None] + np.outer(cycles.end - cycles.start, PHASE)) * motion.rate
    angles, definition, notes = find_angles(motion, source, cutoff_hz)
    kinetics, unfit = stored_kinetics(motion, angles)
    series = {f"{name}_deg": values for name, values in angles.items()} | kinetics
    curves = _cut(series, cycles, frames)
    if source == "auto" and definition.name == "file" and np.isnan(curves["knee_flexion_deg"]).all():
        ours = _curves(motion, cycles, start_s, "markers", cutoff_hz)
        return ours._replace(notes=("The file's own angles cover no whole cycle, and were not used.",))

    # A model goes on giving moments where no plate is under the foot, as if the foot were in the air.
    loaded = curves["ankle_moment_nm_kg"].max(axis=1) > _LOADED_NM_KG
    for key in {name.partition("_")[2] for name in kinetics}:
        curves[key] = np.where(loaded[:, None], curves[key], np.nan)
    return Curves(curves, definition, (*notes, *unfit))


def _cut(series: Mapping[str, Array], cycles: Cycles, frames: Array) -> dict[str, Array]:
    keys = [key for key in CURVES if any(f"{side}_{key}" in series for side in SIDES)]
    curves = {key: np.full(frames.shape, np.nan) for key in keys}
    for number, side in enumerate(SIDES):
        own = cycles.side == number
        if held := [key for key in keys if f"{side}_{key}" in series]:
            cut = sample_at(np.column_stack([series[f"{side}_{key}"] for key in held]), frames[own])
            cut += 0 * cut.sum(axis=1, keepdims=True)
            for column, key in enumerate(held):
                curves[key][own] = cut[..., column]
    return dict.fromkeys(CURVES, blank(len(frames))) | curves


def curve_measures(curves: Mapping[str, Array], cycles: Cycles) -> dict[str, Array]:
    """The families "angles", "kinematics", "joint kinetics" and "forces" of `measure_table`."""
    stance = ((cycles.off - cycles.start) / (cycles.end - cycles.start))[:, None] >= PHASE
    most = {key: values.max(axis=1) for key, values in curves.items()}
    least = {key: values.min(axis=1) for key, values in curves.items()}
    means = [key for key in curves if key.startswith(("pelvis", "trunk"))]
    ranges = {key.replace("_deg", "_range_deg"): key for key in means} | {
        "hip_range_deg": "hip_flexion_deg",
        "knee_range_deg": "knee_flexion_deg",
        "ankle_range_deg": "ankle_dorsiflexion_deg",
    }
    return (
        most
        | {key: curves[key][:, :-1].mean(axis=1) for key in (*means, "hip_rotation_deg")}
        | {name: most[key] - least[key] for name, key in ranges.items()}
        | {
            "hip_extension_deg": -least["hip_flexion_deg"],
            "knee_strike_deg": curves["knee_flexion_deg"][:, 0],
            "knee_extension_deg": -least["knee_flexion_deg"],
            "ankle_plantarflexion_deg": -least["ankle_dorsiflexion_deg"],
            "foot_progression_deg": (curves["foot_progression_deg"] * stance).sum(axis=1)
            / np.maximum(stance.sum(axis=1), 1),
        }
    )
