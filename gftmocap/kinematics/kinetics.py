"""A laboratory's joint moments and powers, checked by the law that power is moment times angular velocity."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import product

import numpy as np

from gftmocap.kinematics.definitions import JOINTS, PLANES
from gftmocap.motion import Array, Motion
from gftmocap.preprocess.resampling import bridged
from gftmocap.skeleton import SIDES

_AGREES = 0.7  # the least correlation; the sagittal plane holds most of a joint's power, but not all
_MOST_NM_KG = 10.0
_LAG_S = 0.05  # a model may leave the frames blank between an annotated event and the plate's own


def stored_kinetics(motion: Motion, angles: Mapping[str, Array]) -> tuple[dict[str, Array], list[str]]:
    """Series such as "left_hip_moment_nm_kg" and "left_hip_power_w_kg" in each frame, and notes.

    A moment is the sagittal one in N·m/kg, positive where it extends the joint or plantarflexes the ankle.
    A power is in W/kg, positive where it is generated. The moment's component, sign and unit are those that
    give the stored power. Both are right only while the foot is in the air or on a force plate.
    """
    series: dict[str, Array] = {}
    unfit = []
    for side, joint in product(SIDES, JOINTS):
        name = f"{side}_{joint}"
        moments, powers = (motion.signals.get(f"{name}_{kind}") for kind in ("moments", "powers"))
        angle = angles.get(f"{side}_{PLANES[joint][0]}")
        if moments is None or angle is None or motion.n_frames < 2:
            continue
        power = np.full(motion.n_frames, np.nan) if powers is None else powers.at(motion.times).sum(axis=1)
        extending = -np.gradient(np.radians(angle)) * motion.rate
        if (moment := _sagittal(moments.at(motion.times), extending, power)) is None:
            unfit.append(f"{side} {joint}")
        else:
            series[f"{name}_moment_nm_kg"] = _closed(moment, motion.rate)
            series[f"{name}_power_w_kg"] = _closed(power, motion.rate)
    note = (
        f"The file's moments and powers of the {', '.join(unfit)} were not used: they do not fit each "
        "other and the movement, or are not per kilogram."
    )
    return series, [note] * bool(unfit)


def _closed(values: Array, rate: float) -> Array:
    """With straight lines across the brief gaps, and as far into the others."""
    from scipy.ndimage import maximum_filter1d

    near = maximum_filter1d(~np.isnan(values), 2 * math.ceil(_LAG_S / 2 * rate) + 1)
    return np.where(near, bridged(values), np.nan)


def _sagittal(moments: Array, velocity: Array, power: Array) -> Array | None:
    known = np.isfinite(moments.sum(axis=1) + velocity + power)
    made, stored = moments[known] * velocity[known, None], power[known]
    norms = np.sqrt((made**2).sum(axis=0) * (stored**2).sum())
    likeness = stored @ made / np.where(norms > 0, norms, np.inf)
    best = int(np.abs(likeness).argmax())
    if not abs(likeness[best]) > _AGREES:
        return None
    gain = stored @ made[:, best] / (made[:, best] ** 2).sum()
    factor = 1000.0 ** np.round(np.log10(abs(gain)) / 3)  # N·mm or N·m
    moment = np.sign(gain) * factor * moments[:, best]
    fits = 0.5 < abs(gain) / factor < 2 and np.nanquantile(np.abs(moment), 0.9) < _MOST_NM_KG
    return np.asarray(moment) if fits else None
