"""Asymmetry: how far a cycle is from its own mirror image half a cycle later."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from gftmocap.gait.cycles import Cycles
from gftmocap.motion import Array
from gftmocap.preprocess.mirroring import mirrored
from gftmocap.skeleton import SIDES, limb_of

_MIN_MARGIN_PCT = 2.0  # about what a centimetre's error in one limb's length gives


def ratio(part: Array, whole: Array) -> Array:
    """`part / whole` for energies in m², and NaN where nothing moves."""
    return part / np.where(whole > 1e-12, whole, np.nan)


def movement_of(cycles: Cycles) -> Array:
    """(cycles, 100, joints, 3): each cycle's pose about its mean, at even phases."""
    return np.asarray(cycles.pose[:, :-1] - _posture(cycles)[:, None])


def _posture(cycles: Cycles) -> Array:
    return np.asarray(cycles.pose[:, :-1].mean(axis=1))


def asymmetric_part(movement: Array, joints: Sequence[str]) -> Array:
    """(x(φ) − M x(φ + ½)) / 2, for movement (cycles, phases, joints, 3)."""
    return (movement - np.roll(mirrored(movement, joints), movement.shape[1] // 2, axis=1)) / 2


def limb_mask(joints: Sequence[str], *limbs: str) -> NDArray[np.bool_]:
    """Which of the joints belong to these limbs."""
    return np.array([limb_of(joint) in limbs for joint in joints], dtype=bool)


def body_asymmetry(cycles: Cycles, leg_length_m: float) -> dict[str, Array]:
    """Each cycle's asymmetry over all its joints, the balance of its limbs, and its postural asymmetry."""
    posture = _posture(cycles)
    lopsided = np.sqrt(np.mean(np.sum((posture - mirrored(posture, cycles.joints)) ** 2, axis=2), axis=1)) / 2
    postural = {"postural_asymmetry_m": lopsided, "postural_asymmetry_scaled": lopsided / leg_length_m}
    return _asymmetry(cycles, {"": np.ones(len(cycles.joints), dtype=bool)}) | postural


def limb_asymmetry(cycles: Cycles) -> dict[str, Array]:
    """Each cycle's asymmetry and balance for the legs, and for the arms."""
    limbs = {
        f"_{limb}s": limb_mask(cycles.joints, f"left_{limb}", f"right_{limb}") for limb in ("leg", "arm")
    }
    return _asymmetry(cycles, limbs)


def _asymmetry(cycles: Cycles, parts: Mapping[str, NDArray[np.bool_]]) -> dict[str, Array]:
    """The measures of each part of the body, which is a mask on the joints, under that part's suffix."""
    movement = movement_of(cycles)
    energy, uneven = (
        np.einsum("cpjk,cpjk->cjk", part, part).sum(axis=2) / part.shape[1]
        for part in (movement, asymmetric_part(movement, cycles.joints))
    )
    sides = [limb_mask(cycles.joints, f"{side}_leg", f"{side}_arm") for side in SIDES]
    measures: dict[str, Array] = {}
    for suffix, part in parts.items():
        index = ratio(uneven[:, part].sum(axis=1), energy[:, part].sum(axis=1))
        left, right = (np.sqrt(energy[:, part & side].sum(axis=1)) for side in sides)
        measures |= {
            f"asymmetry{suffix}": index,
            f"asymmetry{suffix}_root": np.sqrt(index),
            f"amplitude{suffix}_si_pct": 100 * ratio(left - right, (left + right) / 2),
        }
    return measures


def weaker_side(si_pct: Array, of_cycles: Array, *, pooled: bool) -> NDArray[np.str_]:
    """For symmetry indices of amplitude, the side that clearly moves less, or "".

    An index must lie outside the 95% range of chance for one cycle or, if `pooled`, for the mean of the
    trial's cycles. That is judged from their spread. Left and right cycles overlap, so two count as one.
    """
    from scipy.special import stdtrit

    known = of_cycles[~np.isnan(of_cycles)]
    # The least margin stands in for one more cycle's deviation, so that few cycles do not pass for steady.
    squares = _MIN_MARGIN_PCT**2 + (len(known) * known.var() if len(known) else 0)
    count = max(len(known), 1)
    chance = stdtrit(count, 0.975) * np.sqrt(squares / count / (max(count / 2, 1) if pooled else 1))
    clear = np.abs(si_pct) > max(chance, _MIN_MARGIN_PCT)
    return np.where(clear, np.where(si_pct > 0, "right", "left"), "")
