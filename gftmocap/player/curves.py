"""A recording's curves over time: its joint angles, and in gait the laboratory's forces and moments."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gftmocap.features import directions
from gftmocap.gait.cycles import PHASE
from gftmocap.gait.measures import CURVES
from gftmocap.kinematics.sources import find_angles
from gftmocap.motion import Array, Motion
from gftmocap.player.scene import Curve, Panel, Series
from gftmocap.player.thinning import Thinning
from gftmocap.preprocess.standard_body import REST, SHOULDER_LINE, SPINE, segment_vectors
from gftmocap.skeleton import SIDES
from gftmocap.vectors import unit

if TYPE_CHECKING:
    from gftmocap.gait import GaitAnalysis

_OF_ARMS = {"upper_arm_elevation": "arm elevation", "elbow_flexion": "elbow flexion"}


def series(values: Array, unit: str) -> Series:
    """To a finer step than the page writes the unit with."""
    return Series(values, 0.05 if unit == "°" else 0.002)


def recording_panels(
    motion: Motion, gait: GaitAnalysis | None, thinning: Thinning
) -> tuple[list[Panel], list[str]]:
    """Each curve that a repaired motion shows, and notes. Unless it walks, the widest curves lead."""
    found: dict[tuple[str, str], dict[str, Array]] = {}
    angles = find_angles(motion, "auto", None) if "legs" not in motion.lacks else None
    for key, measure in CURVES.items():
        for side in SIDES:
            if key.endswith("_deg"):
                values = angles.values.get(f"{side}_{key.removesuffix('_deg')}") if angles else None
            else:
                values = _over_cycles(motion, gait, key, side) if gait and gait.n_cycles else None
            if values is not None and not np.isnan(values).all():
                found.setdefault((measure.name, measure.unit), {})[side] = values
    found |= _of_arms(motion)
    panels = [
        Panel(name, unit, [Curve(side, side, series(thinning.curve(v), unit)) for side, v in sides.items()])
        for (name, unit), sides in found.items()
    ]
    if not (gait and len(gait.cycles)):
        panels.sort(key=lambda panel: -max(np.nanstd(c.line.values) for c in panel.curves))
    notes = [f"The curves show {angles.definition.describe()}."] if angles and angles.values else []
    return panels, [*notes, *(angles.notes if angles else ())]


def _over_cycles(motion: Motion, gait: GaitAnalysis, key: str, side: str) -> Array | None:
    """One of `cycle_curves`, back on the recording's clock."""
    if key not in gait.cycle_curves or np.isnan(gait.cycle_curves[key]).all():
        return None
    times, values = motion.times, np.full(motion.n_frames, np.nan)
    valid = gait.cycles.loc[gait.cycles["valid"], ["side", "start_s", "end_s"]]
    for (own, start, end), curve in zip(valid.to_numpy(), gait.cycle_curves[key], strict=True):
        if own == side:
            frames = slice(*np.searchsorted(times, (start, end)))
            values[frames] = np.interp(times[frames], start + PHASE * (end - start), curve)
    return values


def _of_arms(motion: Motion) -> dict[tuple[str, str], dict[str, Array]]:
    if motion.lacks & {"arms", "trunk", "depth"}:
        return {}
    vectors, seen = segment_vectors(motion.positions, motion.joints)
    degrees = directions.joint_angles(
        directions.relative_to_trunk(np.where(seen[..., None], unit(vectors), REST))
    )
    known = {
        name: np.where(seen[:, [SPINE, SHOULDER_LINE, *needed]].all(axis=1), values, np.nan)
        for (name, needed), values in zip(directions.JOINT_ANGLES.items(), degrees.T, strict=True)
    }
    return {
        (name, "°"): sides
        for key, name in _OF_ARMS.items()
        if (sides := {s: known[f"{s}_{key}"] for s in SIDES if not np.isnan(known[f"{s}_{key}"]).all()})
    }
