"""The ground under the feet, which on a treadmill moves."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gftmocap.gait.swings import NEAR_STEPS, body_velocity
from gftmocap.motion import Array
from gftmocap.preprocess import lowpass_array
from gftmocap.vectors import UP, across, cross, dot, length, quantile, unit

_MIN_BELT = 0.15  # of the speed at which the feet pass each other; a whole walk's is 0.5
_PLANTED_SHARE, _FLIGHT_SHARE = 0.15, 0.1  # of the frames
# The spread of a standing foot's speed, as a share of the belt's: beyond these it may creep, or has no belt.
_STEADY, _ON_BELT = 0.02, 0.05


class Ground(NamedTuple):
    """The ground's `velocity` under each foot, (frames, 2, 3), and whether both feet were `steady` on it."""

    velocity: Array
    steady: bool = True


def find_ground(points: Array, smooth: Array, step: float, *, pinned: bool) -> Ground:
    """The ground under a point on each foot, from its place and `smooth` velocity (frames, 2, 3).

    It is still unless the feet get less far than they should by passing each other, and both slide in
    stance. Then each belt is read from the standing foot, anew for every stride of `2 * step` frames.
    Under a `pinned` pelvis the standing foot sways, so only the line of the feet's passing shows the way.
    """
    still = Ground(np.zeros_like(points))
    seen = np.flatnonzero(~np.isnan(smooth[..., 0] + points[..., 0]).any(axis=1))
    passing = length(smooth[seen, 0] - smooth[seen, 1])
    # Travel and belt together make half the speed at which the feet pass each other, or more.
    if length(body_velocity(smooth, step))[seen].sum() >= (0.5 - _MIN_BELT) * passing.sum():
        return still
    velocity = np.gradient(points, axis=0)
    knots = np.linspace(seen[0], seen[-1], 2 + int((seen[-1] - seen[0]) / (2 * step)))
    belts, spreads = np.zeros((len(knots), 2, 3)), np.full((len(knots), 2), np.nan)
    for row, window in enumerate(
        np.searchsorted(seen, np.add.outer(knots, [-NEAR_STEPS * step, NEAR_STEPS * step]))
    ):
        if len(frames := seen[slice(*window)]) > step:
            belts[row], spreads[row] = _belts(points[frames], velocity[frames], smooth[frames], pinned)
    # Marching on the spot has no steady slide. A pinned pelvis adds its own surge to the spread.
    if not quantile(spreads.min(axis=1)) < _ON_BELT * (2 if pinned else 1):
        return still
    columns = [np.interp(np.arange(len(points)), knots, values) for values in belts.reshape(-1, 6).T]
    return Ground(np.transpose(columns).reshape(points.shape), quantile(spreads.max(axis=1)) < _STEADY)


def under_pinned_pelvis(ground: Ground, feet: Array, step: float) -> Ground:
    """The ground as a pinned pelvis sees it, from the smooth velocity of the feet (frames, points, 3).

    The pelvis surges, sways and bobs, so this ground does too, about its steady belt. In a walk some point of
    a foot is always planted, and it is the one that goes back fastest. A runner's flight shows no such point,
    so a run keeps the belt.
    """
    belt = ground.velocity.mean(axis=1)
    moving = belt.any(axis=1) & ~np.isnan(feet[..., 0]).all(axis=1)
    back = dot(feet[moving], belt[moving, None]) / dot(belt, belt)[moving, None]
    fastest = np.fmax.reduce(back, axis=1)
    if not quantile(fastest, _FLIGHT_SHARE) > 0.5:
        return ground
    weights = np.nan_to_num(np.exp((back - fastest[:, None]) / _STEADY))[..., None]
    belt[moving] = np.sum(weights * np.nan_to_num(feet[moving]), axis=1) / weights.sum(axis=1)
    planted = lowpass_array(belt[:, None], 1, cutoff_hz=2 / step)
    return Ground(planted.repeat(2, axis=1), ground.steady)


def _belts(points: Array, velocity: Array, smooth: Array, pinned: bool) -> tuple[Array, Array]:
    """The belts' velocities (2, 3) in a few strides, and each foot's spread as a share of its belt's speed.

    A foot that rolls only ever moves ahead of its belt, so it is planted while it goes backwards fastest.
    """
    ahead = _swing_direction(points, smooth)
    ranked = np.argsort(smooth @ ahead, axis=0)[: 1 + int(_PLANTED_SHARE * len(smooth))]
    axes = np.array([ahead, up := unit(across(UP, ahead)), cross(up, ahead)])
    belts = np.median(velocity[ranked, [0, 1]] @ axes.T, axis=0) * [1, 1, not pinned] @ axes
    speeds, planted = length(belts), smooth[ranked, [0, 1]] @ ahead
    spreads = np.median(np.abs(planted - np.median(planted, axis=0)), axis=0) + 1e-12
    # One foot that moves while the other stands, as in a kick, is not on a belt.
    if np.min(-belts @ ahead) <= _MIN_BELT * length(smooth[:, 0] - smooth[:, 1]).mean():
        return np.zeros((2, 3)), np.full(2, np.nan)
    jitter = np.median(length(velocity[ranked, [0, 1]] - belts), axis=0) + 1e-12
    shared = np.average(belts, axis=0, weights=jitter**-2)
    # Only steady feet can show a split belt. Otherwise there is one, which the steadier foot shows better.
    steady = np.max(spreads / speeds) < _ON_BELT
    return np.outer(speeds if steady else [length(shared)] * 2, unit(shared)), spreads / speeds


def _swing_direction(points: Array, smooth: Array) -> Array:
    """Along the line on which the feet pass, the way that they go when they are higher, and more briefly.

    Heights are from that line, so an incline cancels. Feet that show neither sign swing forwards.
    """
    passing = smooth[:, 0] - smooth[:, 1]
    line: Array = np.linalg.eigh(passing.T @ passing)[1][:, -1]
    along, height = (_standardised(values) for values in (smooth @ line, points @ across(UP, line)))
    forwards = np.sign(cross(np.mean(points[:, 0] - points[:, 1], axis=0), UP) @ line)
    return line if np.mean(along * height + along**3) + forwards / np.sqrt(len(along)) > 0 else -line


def _standardised(values: Array) -> Array:
    return np.asarray((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-6))
