"""A laboratory's own angles, checked against those of its markers.

Laboratories differ in signs, in the order of the components, and by half turns. So each angle is the
component and sign that the conventional gait model has, unless another fits the markers far better.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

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


def _best_reading(stored: Array, plane: int, checks: list[Array]) -> tuple[Array, str | None]:
    """The angle (sides, frames), and how it differs from the usual reading; None if no reading fits."""
    components = [(plane + shift) % 3 for shift in range(3)]
    readings = list(product(components, product((1, -1), repeat=len(stored)), (0, 180)))
    frames = np.flatnonzero(np.isfinite(stored[..., plane] + checks).any(axis=(0, 1)))
    frames = frames[:: 1 + len(frames) // 100]
    sample = stored[:, frames]
    values = np.array([np.array(signs)[:, None] * sample[..., c] - half for c, signs, half in readings])
    errors = _wrapped(values[:, None] - np.array(checks)[..., frames])  # readings, checks, sides, frames
    known = np.isfinite(errors)
    errors[~known] = 0
    counts = known.sum(axis=3, keepdims=True)
    offsets = errors.sum(axis=3, keepdims=True) / np.maximum(counts, 1)
    rms, shape = (
        np.sqrt((part**2).sum(axis=(2, 3)) / np.maximum(counts.sum(axis=(2, 3)), 1))
        for part in (errors, (errors - offsets) * known)
    )
    rms[~known.any(axis=(2, 3))] = np.inf
    rms, shape = rms.min(axis=1), np.take_along_axis(shape, rms.argmin(axis=1)[:, None], axis=1)[:, 0]
    usual = int(rms[:2].argmin())  # with or without the half turn
    better = (rms < rms[usual] / 2) & (shape < shape[usual])
    chosen = int(np.where(better, rms, np.inf).argmin()) if better.any() else usual

    component, signs, half = readings[chosen]
    angle = _wrapped(np.array(signs)[:, None] * stored[..., component] - half)
    follows = shape[chosen] < np.nanstd(angle) / 2  # then it is only the zeros that differ
    how = [f"from component {component + 1}"] * (component != plane)
    how += ["negated" + " on one side" * (1 in signs)] * (-1 in signs) + ["less 180°"] * bool(half)
    return angle, ", ".join(how) if rms[chosen] <= _FARTHEST_DEG * (1 + follows) else None


def _wrapped(degrees: Array) -> Array:
    return np.asarray(degrees - 360 * np.round(degrees / 360))
