"""A signal's second moments. They hold all that a spectrum, or a fit of a basis, needs of a recording."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Body
from gftmocap.spectral.signals import (
    DERIVATIVES,
    SignalOptions,
    no_whole_sample,
    signal_body,
    signal_chunks,
    whole_signal,
    without_gaps,
)

STILL = 1e-16
"""Energy under this is rounding error: ten nanometres, or as much a second, over the whole body."""


def joint_moments(
    motion: Motion | Body, joints: Sequence[str], **options: Unpack[SignalOptions]
) -> tuple[Array, int]:
    """The mean over whole samples of Σ over axes x xᵀ, (joints, joints), and the number of those samples."""
    body = motion if isinstance(motion, Body) else signal_body(motion, joints, options["cutoff_hz"])
    width, count, signal = 3 * len(joints), 0, options["signal"]
    total = np.zeros((width, width))
    for chunk in signal_chunks(body.motion, joints, signal=signal, relative=options["relative"]):
        rows = chunk.reshape(len(chunk), width)
        if math.isnan(np.vdot(rows, rows)):
            rows = without_gaps(rows)
        total += rows.T @ rows
        count += len(rows)
    if not count:
        raise no_whole_sample(body.motion, joints, signal)
    return over_joints(total) * (body.motion.rate ** (2 * DERIVATIVES[signal]) / count), count


def pose_moments(motion: Motion, joints: Sequence[str], **options: Unpack[SignalOptions]) -> Array:
    """The second moments (3 joints, 3 joints) of `whole_signal`, with each sample flattened."""
    rows = whole_signal(motion, joints, **options).reshape(-1, 3 * len(joints))
    return rows.T @ rows / len(rows)


def over_joints(moments: Array) -> Array:
    """Moments (…, 3 joints, 3 joints) of flattened poses, summed over the axes: (…, joints, joints)."""
    return moments[..., ::3, ::3] + moments[..., 1::3, 1::3] + moments[..., 2::3, 2::3]


def pooled_moments(moments: Array, subjects: NDArray[np.intp]) -> Array:
    """The mean of recordings' moments, each scaled to unit energy, with every subject counting equally."""
    energy = np.trace(moments, axis1=1, axis2=2)
    if not (moves := energy > STILL).any():
        raise MotionError("Nothing moves in these recordings, so there is nothing to learn from.")
    counts = np.bincount(subjects[moves])
    weights = 1 / (counts[subjects[moves]] * np.count_nonzero(counts))
    return np.tensordot(weights / energy[moves], moments[moves], axes=1)


def require_movement(moments: Array, motion: Motion) -> None:
    """Refuse the motion if these, its moments, show no movement."""
    if moments.trace() <= STILL:
        raise MotionError(f"{motion.name}: nothing moves in it, so it has no spectrum.")


def mode_energies(moments: Array, vectors: Array) -> Array:
    """The energy (…, modes) along each column of `vectors`, from second moments (…, n, n)."""
    energy: Array = (vectors * (moments @ vectors)).sum(axis=-2)
    return np.maximum(energy, 0.0)


def shares(energy: Array) -> Array:
    """Each energy over the sum along the last axis; NaN where nothing moves."""
    total: Array = energy.sum(axis=-1, keepdims=True)
    total[total <= STILL] = np.nan
    return energy / total


def mode_order(energy: Array, ranking: str) -> NDArray[np.intp]:
    """The modes' indices by rising "frequency" or by falling "energy"."""
    if ranking not in ("frequency", "energy"):
        raise MotionError(f'The ranking must be "frequency" or "energy", not {ranking!r}.')
    if ranking == "frequency":
        return np.arange(len(energy))
    return np.argsort(-np.round(shares(energy), 12), kind="stable")
