"""A laboratory's own angles, checked against those of its markers.

Laboratories differ in signs, in the order of the components, and by half turns. So each angle is the
component and sign that the conventional gait model has, unless another fits the markers far better.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from gftmocap.kinematics.definitions import PLANES
from gftmocap.motion import Array, Motion
from gftmocap.skeleton import SIDES

_CORE = ("hip_flexion", "knee_flexion")
_FARTHEST_DEG = 20.0  # RMS between two models of one movement


def stored_angles(
    motion: Motion, computed: Sequence[Mapping[str, Array]], parts: Iterable[str]
) -> tuple[dict[str, Array], list[str]]:
    """The file's angles of these parts that fit one of the sets of computed ones, and notes on the others.

    One that nothing computed can check is taken as stored. There are none unless hip and knee flexion fit.
    """
    angles: dict[str, Array] = {}
    changed, unfit = [], []
    for part in parts:
        signals = {side: s for side in SIDES if (s := motion.signals.get(f"{side}_{part}_angles"))}
        for plane, name in enumerate(PLANES[part]):
            if not (name and signals):
                continue
            keys = [f"{side}_{name}" for side in signals]
            stored = np.stack([signal.at(motion.times) for signal in signals.values()])
            # The markers' hip rotation is too unsure to judge by.
            sets = [] if name == "hip_rotation" else computed
            checks = [np.array([own.get(key, motion.times * np.nan) for key in keys]) for own in sets]
            checks = [check for check in checks if np.isfinite(check + stored[..., plane]).any()]
            values, how = _best_reading(stored, plane, checks) if checks else (stored[..., plane], "")
            if how is None:
                unfit.append(name)
            else:
                angles |= dict(zip(keys, values, strict=True))
                changed += [f"{name} ({how})"] * bool(how)
    if set(_CORE) & set(unfit):
        return {}, ["The file's own angles do not fit its markers, and were not used."]
    core = {f"{side}_{name}" for side in SIDES for name in _CORE} & computed[0].keys()
    if not core or not core <= angles.keys():
        return {}, []
    notes = [f"To fit its markers, the file's angles were changed: {', '.join(changed)}."] * bool(changed)
    return angles, notes + [f"The file's {', '.join(unfit)} cannot be fitted to its markers."] * bool(unfit)


class _Reading(NamedTuple):
    rms: float
    shape: float
    how: str
    values: Array


def _best_reading(stored: Array, plane: int, checks: list[Array]) -> tuple[Array, str | None]:
    """The angle (sides, frames), and how it differs from the usual reading; None if no reading fits."""
    readings = []
    for component, *signs in product(np.roll(range(3), -plane), *[(1, -1)] * len(stored)):
        how = [f"from component {component + 1}"] * int(component != plane)
        how += ["negated" + " on one side" * (1 in signs)] * (-1 in signs)
        signed = np.array(signs)[:, None] * stored[..., component]
        fits = []
        for check, half_turn in product(checks, (0, 180)):
            values = _wrapped(signed - half_turn)
            error = _wrapped(values - check)
            error = error[np.isfinite(error).any(axis=1)]
            rms, shape = np.sqrt(np.nanmean(error**2)), np.nanstd(error, axis=1).mean()
            fits.append(_Reading(rms, shape, ", ".join(how + ["less 180°"] * bool(half_turn)), values))
        readings.append(min(fits, key=lambda fit: fit.rms))
    usual = readings[0]
    better = [other for other in readings if other.rms < usual.rms / 2 and other.shape < usual.shape]
    chosen = min(better, key=lambda reading: reading.rms, default=usual)
    follows = chosen.shape < np.nanstd(chosen.values) / 2  # then it is only the zeros that differ
    return chosen.values, chosen.how if chosen.rms <= _FARTHEST_DEG * (1 + follows) else None


def _wrapped(degrees: Array) -> Array:
    return np.asarray(degrees - 360 * np.round(degrees / 360))
