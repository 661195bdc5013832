"""Cycles: from a foot's strike to its next, sampled evenly in the walking frame, and flagged if unfit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from gftmocap.gait.annotations import times_of
from gftmocap.motion import Array, Event, Motion
from gftmocap.preprocess import heading, pelvis_path, sample_at
from gftmocap.skeleton import SIDES
from gftmocap.vectors import unit

N_POINTS = 101
PHASE = np.linspace(0, 1, N_POINTS)
LEG_JOINTS = tuple(f"{side}_{part}" for side in SIDES for part in ("hip", "knee", "ankle"))

_MAX_TURN_DEG = 20.0
_MAX_STRIDE_S = 5.0
_MAX_PAUSE_S = 1.5
_MIN_STRIDE_S = 0.3
_MAX_TIME_RATIO = 1.4
_MIN_STRIDE_M = 0.05
_MIN_STRIDE_RATIO = 0.7
_MAX_IRREGULAR = 5  # flagged cycles for each fit one
_MAX_TILT_DEG = 5.0
_MAX_LEAN_DEG = 8.0  # people who limp do lean by up to 7°
_UP = np.array([0.0, 1.0, 0.0])


@dataclass(frozen=True)
class Cycles:
    """A row per cycle in each array. Times are in seconds, and NaN where a cycle has no such single event.

    Attributes:
        side: 0 for a cycle of the left foot, 1 for the right.
        start, other_off, other_strike, off, end: The events.
        pose: (cycles, 101, joints, 3) relative to the pelvis, with x to the left, y up and z ahead.
        prints: (cycles, 3, 3): on the same axes, the ankles' places on the ground at the three strikes,
            measured from the first.
        turn_deg: The change of heading; positive to the left.
        reason: Why a cycle is left out, or "".
    """

    side: NDArray[np.int64]
    start: Array
    other_off: Array
    other_strike: Array
    off: Array
    end: Array
    pose: Array
    prints: Array
    turn_deg: Array
    reason: NDArray[np.str_]

    @property
    def backward(self) -> NDArray[np.bool_]:
        """Whether the stride goes against the way that the body faces."""
        return self.prints[:, 2, 2] < 0

    def valid(self) -> Cycles:
        """The cycles that are not flagged."""
        return Cycles(*(getattr(self, item.name)[self.reason == ""] for item in fields(self)))

    def flag_gaps(self, columns: Sequence[int]) -> Cycles:
        """The same cycles, with those flagged that have a gap in any of these joints."""
        gaps = np.isnan(self.pose[:, :, columns, 0]).any(axis=(1, 2))
        return replace(self, reason=np.where(gaps & (self.reason == ""), "gap", self.reason))


def no_cycles(n_joints: int) -> Cycles:
    """Cycles with no rows."""
    none, pose = np.empty(0), np.empty((0, N_POINTS, n_joints, 3))
    return Cycles(
        none.astype(int), none, none, none, none, none, pose, np.empty((0, 3, 3)), none, none.astype(str)
    )


def cut_cycles(motion: Motion, events: Sequence[Event], ground: Array) -> tuple[Cycles, bool]:
    """The cycles between a smooth motion's strikes, and whether a tilt was taken out of their axes.

    `ground` is the velocity of the ground in each frame. Only gaps in the pelvis and the legs are flagged.
    """
    side, times = _timings(events, motion.duration)
    start, other_off, other_strike, off, end = times.T
    frames = (start[:, None] + np.outer(end - start, PHASE)) * motion.rate
    pelvis = pelvis_path(motion)
    pose = sample_at(motion.positions - pelvis[:, None], frames)
    ankle_columns = motion.indices(f"{name}_ankle" for name in SIDES)
    carried = np.cumsum(ground, axis=0) / motion.rate
    on_ground = np.concatenate([motion.positions[:, ankle_columns], pelvis[:, None]], 1) - carried[:, None]
    strikes = np.column_stack([start, np.where(np.isnan(other_strike), start, other_strike), end])
    places = sample_at(on_ground, strikes * motion.rate)
    travel = places[:, 2] - places[:, 0]

    turn = _turn_deg(motion, start, end)
    way = unit(travel[:, 2] * [1, 0, 1])
    ahead = np.sum(way * unit(sample_at(_facing(motion), frames).mean(axis=1)), axis=1)
    advances = np.einsum("cpk,ck->cp", travel, way)  # of both feet and the pelvis: equal in steady gait
    swinging = np.einsum("cpsk,ck->scp", pose[:, :, ankle_columns], way)
    swinging -= swinging.mean(axis=2, keepdims=True)
    flags = {
        "gap": np.isnan(pose[:, :, motion.indices(LEG_JOINTS), 0]).any(axis=(1, 2)),
        "turn": np.abs(turn) > _MAX_TURN_DEG,
        "implausible timing": _mistimed(times),
        "no progress": advances[:, 2] < _MIN_STRIDE_M,
        "sideways": np.abs(ahead) < np.sqrt(0.5),
        "starting or stopping": advances.min(axis=1) < _MIN_STRIDE_RATIO * advances.max(axis=1),
        "legs not alternating": np.sum(swinging[0] * swinging[1], axis=1) > 1e-9,
    }
    reason = _flag_flukes(np.select(list(flags.values()), list(flags), default=""))
    reason = _one_direction(reason, backward=ahead < 0)

    forward = np.where((ahead < 0)[:, None], -travel[:, 2], travel[:, 2])
    legs = -pose[reason == ""][:, :-1, ankle_columns].mean(axis=(1, 2))
    up = _vertical(unit(forward[reason == ""]), unit(legs))
    left = unit(np.cross(up, forward))
    axes = np.stack([left, np.broadcast_to(up, left.shape), np.cross(left, up)], axis=-1)
    prints = places[np.arange(len(side))[:, None], [0, 1, 2], np.column_stack([side, 1 - side, side])]
    prints[np.isnan(other_strike), 1] = np.nan
    pose, prints = pose @ axes[:, None], (prints - prints[:, :1]) @ axes
    return Cycles(side, start, other_off, other_strike, off, end, pose, prints, turn, reason), bool(up[1] < 1)


def _timings(events: Sequence[Event], duration: float) -> tuple[NDArray[np.int64], Array]:
    """Each cycle's side, and its five events in the order of `Cycles`."""
    inside = [event for event in events if 0 <= event.time <= duration + 1e-9]
    strikes, offs = ([np.array(times_of(inside, s, kind)) for s in SIDES] for kind in ("strike", "off"))
    rows = []
    for side in range(2):
        start, end = strikes[side][:-1], strikes[side][1:]
        between = [_only(times, start, end) for times in (offs[1 - side], strikes[1 - side], offs[side])]
        rows.append(np.column_stack([np.full_like(start, side), start, *between, end]))
    table = np.concatenate(rows)
    table = table[table[:, -1] - table[:, 1] <= _MAX_STRIDE_S]
    table = table[np.argsort(table[:, 1], kind="stable")]
    return table[:, 0].astype(np.int64), table[:, 1:]


def _only(times: Array, start: Array, end: Array) -> Array:
    first, last = np.searchsorted(times, start), np.searchsorted(times, end)
    return np.where(last - first == 1, np.append(times, np.nan)[first], np.nan)


def _mistimed(times: Array) -> NDArray[np.bool_]:
    """An event is missing or doubled, a step is all but absent, there is a pause, or the pace is off."""
    start, other_off, other_strike, off, end = times.T
    duration = end - start
    broken = np.isnan(times).any(axis=1) | (duration < _MIN_STRIDE_S)
    broken |= np.abs((other_strike - start) / duration - 0.5) > 0.35
    broken |= (other_off < other_strike) & (np.maximum(other_off - start, off - other_strike) > _MAX_PAUSE_S)
    whole = duration[~broken]
    ratio = np.ones_like(duration)
    ratio[~broken] = whole / [np.median(whole[max(i - 6, 0) : i + 7]) for i in range(len(whole))]
    mistimed: NDArray[np.bool_] = broken | (np.abs(np.log(ratio)) > np.log(_MAX_TIME_RATIO))
    return mistimed


def _facing(motion: Motion) -> Array:
    angle = heading(motion)
    return np.column_stack([np.sin(angle), np.zeros_like(angle), np.cos(angle)])


def _turn_deg(motion: Motion, start: Array, end: Array) -> Array:
    """Heading is compared at equal phases around both strikes, so the trunk's own twisting cancels."""
    angle = heading(motion)
    shifts = np.linspace(-0.15, 0.15, 7) * (end - start)[:, None]
    shifts = np.clip(shifts, -start[:, None], motion.duration - end[:, None])
    frames = (np.stack([start, end])[..., None] + shifts) * motion.rate
    before, after = angle[np.rint(frames).astype(int)]
    turn: Array = np.degrees(np.angle(np.nansum(np.exp(1j * (after - before)), axis=1)))
    return turn


def _flag_flukes(reason: NDArray[np.str_]) -> NDArray[np.str_]:
    """Among many irregular steps, as in boxing, a cycle without a fit neighbour is fit by chance."""
    fit = np.pad(reason == "", 1)
    irregular = np.isin(reason, ("", "gap", "turn"), invert=True).sum() > _MAX_IRREGULAR * fit.sum()
    return np.where(irregular & fit[1:-1] & ~fit[:-2] & ~fit[2:], "alone among irregular steps", reason)


def _one_direction(reason: NDArray[np.str_], *, backward: NDArray[np.bool_]) -> NDArray[np.str_]:
    """Forward and backward cycles are never averaged. Forward ones win unless outnumbered two to one."""
    fit = reason == ""
    if np.sum(fit & backward) > 2 * np.sum(fit & ~backward):
        return np.where(fit & ~backward, "forwards among backward cycles", reason)
    return np.where(fit & backward, "backwards among forward cycles", reason)


def _vertical(forward: Array, legs: Array) -> Array:
    """Up, which is y unless the walkway slopes or the legs lean sideways too much."""
    if not len(forward):
        return _UP
    lean = np.abs(np.sum(unit(np.cross(_UP, forward)) * legs, axis=1)).mean()
    across = unit(np.cross(legs if lean > np.sin(np.radians(_MAX_LEAN_DEG)) else _UP, forward))
    up: Array = np.linalg.eigh(forward.T @ forward + across.T @ across)[1][:, 0]
    return up * np.sign(up[1]) if abs(up[1]) < np.cos(np.radians(_MAX_TILT_DEG)) else _UP
