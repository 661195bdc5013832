"""Cycles: from a foot's strike to its next, sampled evenly in the walking frame, and flagged if unfit."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gftmocap.gait.annotations import times_of
from gftmocap.gait.poses import BLOCK, Poses
from gftmocap.gait.swings import MIN_STRIDE, NEAR_STEPS
from gftmocap.kinematics.room import STRAIGHT_DEG
from gftmocap.motion import Array, Event, Motion, runs
from gftmocap.preprocess import Body, heading, lowpass, pelvis_path, rotate, sample_at
from gftmocap.preprocess.resampling import bracket
from gftmocap.skeleton import LOWER_BODY_JOINTS, SIDES
from gftmocap.vectors import UP, Mask, across, axes_of, cross, dot, unit

N_POINTS = 101
PHASE = np.linspace(0, 1, N_POINTS)
LEG_JOINTS = tuple(f"{side}_{part}" for side in SIDES for part in ("hip", "knee", "ankle"))

_GUIDES = ("pelvis", *(f"{side}_{part}" for side in SIDES for part in ("shoulder", "hip", "ankle")))
_MIN_STEADINESS = 0.7  # the least ratio of a cycle's time to its neighbours', and of its feet's progress
_MIN_PHASE = 0.1  # of a cycle, for each of its steps and swings
_BY_CHANCE = 2  # cycles


@dataclass(frozen=True)
class Cycles:
    """A row per cycle in each array. Times are in seconds, and NaN where a cycle has no such single event.

    Attributes:
        joints: Those of `pose`.
        poses, columns, rows: Where `pose` comes from, and which of its joints and cycles these are.
        side: 0 for a cycle of the left foot, 1 for the right.
        start, other_off, other_strike, off, end: The events. In running `other_off` comes before the
            start; if that one is not seen, it is the next less a stride.
        path: (cycles, 101, 3): on the axes of `pose`, the pelvis's place over the ground.
        gaps: (cycles, joints): whether a joint is missing anywhere in the cycle.
        filled: (cycles, joints): whether most of a joint's path in the cycle was filled in by repair.
        prints: (cycles, 3, 3): on the same axes, the ankles' places on the ground at the three strikes,
            measured from the first.
        turn_deg: The change of heading; positive to the left.
        reason: Why a cycle is left out, or "".
        turn_reason: The same among turning cycles, whose `pose` and `path` have axes that follow the pelvis.
    """

    joints: tuple[str, ...]
    poses: Poses
    columns: Sequence[int]
    rows: NDArray[np.intp]
    side: NDArray[np.int64]
    start: Array
    other_off: Array
    other_strike: Array
    off: Array
    end: Array
    path: Array
    gaps: Mask
    filled: Mask
    prints: Array
    turn_deg: Array
    reason: NDArray[np.str_]
    turn_reason: NDArray[np.str_]

    @cached_property
    def pose(self) -> Array:
        """(cycles, 101, joints, 3) relative to the pelvis, with x to the left, y up and z ahead.

        A long recording's is large, so measures reach it through `each` and `weighted`.
        """
        return self.poses.at(self.rows, self.columns)

    def blocks(self) -> Iterator[Cycles]:
        """The cycles, a few at a time."""
        if len(self.side) <= BLOCK:
            return iter([self])
        return (self.chosen(slice(first, first + BLOCK)) for first in range(0, len(self.side), BLOCK))

    def each(self, measure: Callable[[Cycles], NDArray[Any]]) -> NDArray[Any]:
        """A measure that has a row for each cycle."""
        return np.concatenate([measure(block) for block in self.blocks()])

    def weighted(self, weights: NDArray[Any], measure: Callable[[Cycles], NDArray[Any]]) -> NDArray[Any]:
        """The sum of a measure's rows under `weights`, (…, cycles)."""
        parts = np.split(weights, range(BLOCK, len(self.side), BLOCK), axis=-1)
        return np.asarray(
            sum(
                np.tensordot(part, measure(block), 1)
                for part, block in zip(parts, self.blocks(), strict=True)
            )
        )

    @property
    def backward(self) -> NDArray[np.bool_]:
        """Whether the stride goes against the way that the body faces."""
        return self.prints[:, 2, 2] < 0

    @property
    def turns(self) -> Mask:
        """Whether the heading changes too much for a straight cycle."""
        return np.abs(self.turn_deg) > STRAIGHT_DEG

    def turning(self) -> Cycles:
        """The same cycles, with the straight ones flagged and not those that turn."""
        return replace(self, reason=self.turn_reason)

    def chosen(self, which: Mask | slice) -> Cycles:
        """Some of the cycles."""
        rows = (getattr(self, item.name)[which] for item in fields(self)[3:])
        return Cycles(self.joints, self.poses, self.columns, *rows)

    def valid(self) -> Cycles:
        """The cycles that are not flagged."""
        return self if (fit := self.reason == "").all() else self.chosen(fit)

    def of(self, joints: Sequence[str]) -> Cycles:
        """The same cycles with these joints only."""
        if tuple(joints) == self.joints:
            return self
        own = [self.joints.index(joint) for joint in joints]
        columns, gaps, filled = [self.columns[i] for i in own], self.gaps[:, own], self.filled[:, own]
        return replace(self, joints=tuple(joints), columns=columns, gaps=gaps, filled=filled)

    def flag_unseen(self, joints: Sequence[str]) -> Cycles:
        """The same cycles, with those flagged in which one of these joints has a gap or is mostly filled."""
        own = [self.joints.index(joint) for joint in joints]
        if not np.any(list((flags := _unseen(self.gaps[:, own], self.filled[:, own])).values())):
            return self
        found = np.select(list(flags.values()), list(flags), default="")
        return replace(self, reason=np.where(self.reason == "", found, self.reason))


def no_cycles(joints: tuple[str, ...]) -> Cycles:
    """Cycles with no rows."""
    none, frames, prints = np.empty(0), np.empty((0, N_POINTS)), np.empty((0, 3, 3))
    poses = Poses(np.empty((0, len(joints), 3)), None, none, frames, prints, frames)
    numbers, masks, words = none.astype(int), np.empty((0, len(joints)), dtype=bool), none.astype(str)
    rows = (
        numbers,
        numbers,
        *[none] * 5,
        np.empty((0, N_POINTS, 3)),
        masks,
        masks,
        prints,
        none,
        words,
        words,
    )
    return Cycles(joints, poses, range(len(joints)), *rows)


def blank(count: int) -> Array:
    """So many cycles of a curve that is not shown, read-only and in no memory."""
    return np.broadcast_to(np.nan, (count, N_POINTS))


def guide_of(body: Body) -> Motion:
    """The smoothed joints that show where a body goes and which way it faces. A flat one needs them all."""
    rough, cutoff_hz = body.rough, body.recipe.cutoff_hz
    guide = rough if rough.flat else rough.select(joint for joint in rough.joints if joint in _GUIDES)
    return lowpass(guide, cutoff_hz=cutoff_hz) if cutoff_hz else guide


def cut_cycles(body: Body, motion: Motion, events: Sequence[Event], ground: Array, leg: float) -> Cycles:
    """The cycles between a body's strikes. Only the pelvis and the legs count for gaps and filled data.

    `motion` is its `guide_of`, `ground` the ground's velocity in each frame, and `leg` the length of a leg.
    """
    rough, cutoff_hz = body.rough, body.recipe.cutoff_hz
    side, times = _timings(events, motion.duration)
    start, _, other_strike, _, end = times.T
    frames = (start[:, None] + np.outer(end - start, PHASE)) * motion.rate
    pelvis = pelvis_path(motion)
    gaps = _gaps(np.isnan(rough.positions[..., 0]) | np.isnan(pelvis[:, :1]), frames)
    filled = body.filled[np.rint(frames).astype(int)].mean(axis=1) > 0.5
    legs = rough.indices(joint for joint in LOWER_BODY_JOINTS if joint in rough.joints)
    ankle_columns = motion.indices(f"{name}_ankle" for name in SIDES)
    carried = np.cumsum(ground, axis=0) / motion.rate
    on_ground = np.concatenate([motion.positions[:, ankle_columns], pelvis[:, None]], 1) - carried[:, None]
    strikes = np.column_stack([start, np.where(np.isnan(other_strike), start, other_strike), end])
    places = sample_at(on_ground, strikes * motion.rate)
    travel = places[:, 2] - places[:, 0]

    way = unit(travel[:, 2] * [1, 0, 1])
    angle = heading(motion)
    turn = _turn_deg(angle, start * motion.rate, end * motion.rate)
    turns = np.abs(turn) > STRAIGHT_DEG
    facing = np.column_stack([np.sin(angle), np.zeros_like(angle), np.cos(angle)])
    ahead = dot(way, unit(sample_at(facing, frames).mean(axis=1)))
    advances = np.einsum("cpk,ck->cp", travel, way)  # of both feet and the pelvis: equal in steady gait
    ankles = sample_at(motion.positions[:, ankle_columns] - pelvis[:, None], frames)
    swinging = np.einsum("cpsk,ck->scp", ankles, way)
    swinging -= swinging.mean(axis=2, keepdims=True)
    unseen = _unseen(gaps[:, legs], filled[:, legs])
    irregular = {
        "implausible timing": _mistimed(times),
        "no progress": advances[:, 2] < MIN_STRIDE * leg / 2,
        "sideways": np.abs(ahead) < np.sqrt(0.5),
        "starting or stopping": advances.min(axis=1) < _MIN_STEADINESS * advances.max(axis=1),
        "legs not alternating": np.sum(swinging[0] * swinging[1], axis=1) > 1e-9,
    }
    flags = unseen | {"turn": turns} | irregular
    reason = np.select(list(flags.values()), list(flags), default="")
    reason = _flag_flukes(reason, np.any(list(irregular.values()), axis=0) & ~unseen["gap"])
    reason = _one_direction(reason, backward=ahead < 0)

    forward = np.where((ahead < 0)[:, None], -way, way)
    # A tilted sensor is taken to see a level floor, and on a treadmill only the belt shows that floor.
    up = unit(across(UP, unit(ground.sum(axis=0)))) if body.levelled else UP
    axes = axes_of(np.broadcast_to(up, forward.shape), cross(up, forward)).swapaxes(1, 2)
    prints = places[np.arange(len(side))[:, None], [0, 1, 2], np.column_stack([side, 1 - side, side])]
    prints[np.isnan(other_strike), 1] = np.nan
    path = sample_at(on_ground[:, 2], frames)
    own_path, prints = path @ axes, (prints - prints[:, :1]) @ axes

    # A turn has no one line of travel to measure along, or to judge a cycle by.
    headings = np.full(frames.shape, np.nan)
    for row in np.flatnonzero(turns):
        headings[row] = steady_heading(angle, frames[row], np.ptp(frames[row]))
        steps = np.diff(path[row], axis=0, prepend=path[row, :1])
        own_path[row] = np.cumsum(rotate(steps, -headings[row]), axis=0)
        strides = rotate(ankles[row], -headings[row])[..., 2].T
        swinging[:, row] = strides - strides.mean(axis=1, keepdims=True)
    unfit = {key: irregular[key] for key in ("implausible timing", "no progress")} | {
        "legs not alternating": np.sum(swinging[0] * swinging[1], axis=1) > 0,
        "not forwards": ~(ahead > np.sqrt(0.5)),
    }
    flags = {"straight": ~turns} | unseen | unfit
    turn_reason = np.select(list(flags.values()), list(flags), default="")
    amiss = turns & np.any(list(unfit.values()), axis=0) | ~turns & np.any(list(irregular.values()), axis=0)
    either = _flag_flukes(np.where(turns, turn_reason, reason), amiss & ~unseen["gap"])
    turn_reason = np.where(turns, either, turn_reason)
    poses = Poses(
        rough.positions, cutoff_hz and cutoff_hz / rough.rate, pelvis.copy(), frames, axes, headings
    )
    rows: list[Any] = [
        np.arange(len(side)),
        side,
        *times.T,
        own_path,
        gaps,
        filled,
        prints,
        turn,
        reason,
        turn_reason,
    ]
    return Cycles(rough.joints, poses, range(len(rough.joints)), *rows)


def steady_heading(angle: Array, frames: Array, stride: float) -> Array:
    """A heading at these frames, as its mean a quarter of a `stride` before and after: the twists cancel."""
    known = np.flatnonzero(~np.isnan(angle))
    reach = np.clip(np.minimum(frames - known[0], known[-1] - frames), 0, stride / 4)
    return np.asarray(
        np.interp([frames - reach, frames + reach], known, np.unwrap(angle[known])).mean(axis=0)
    )


def _gaps(missing: Mask, frames: Array) -> Mask:
    """(cycles, joints): what is `missing`, (frames, joints), in any frame of a cycle."""
    so_far = np.concatenate([missing[:1] * 0, np.cumsum(missing, axis=0, dtype=np.int32)], dtype=np.int32)
    first, last = bracket(frames[:, 0], len(missing))[0], bracket(frames[:, -1], len(missing))[1]
    return np.asarray(so_far[last + 1] > so_far[first])


def _unseen(gaps: Mask, filled: Mask) -> dict[str, Mask]:
    return {"gap": np.asarray(gaps.any(axis=1)), "mostly filled": np.asarray(filled.any(axis=1))}


def _timings(events: Sequence[Event], duration: float) -> tuple[NDArray[np.int64], Array]:
    """Each cycle's side, and its five events in the order of `Cycles`."""
    inside = [event for event in events if 0 <= event.time <= duration + 1e-9]
    strikes, offs = ([np.array(times_of(inside, s, kind)) for s in SIDES] for kind in ("strike", "off"))
    rows = []
    for side in range(2):
        start, end = strikes[side][:-1], strikes[side][1:]
        other_strike, off = _only(strikes[1 - side], start, end), _only(offs[side], start, end)
        other_off = _only(offs[1 - side], other_strike - (1 - _MIN_PHASE) * (end - start), other_strike)
        next_off = _only(offs[1 - side], other_strike, end)
        other_off = np.where(np.isnan(other_off), next_off - (end - start), other_off)
        rows.append(np.column_stack([np.full_like(start, side), start, other_off, other_strike, off, end]))
    table = np.concatenate(rows)
    table = table[np.lexsort((table[:, -1], table[:, 1]))]
    return table[:, 0].astype(np.int64), table[:, 1:]


def _only(times: Array, start: Array, end: Array) -> Array:
    first, last = np.searchsorted(times, start), np.searchsorted(times, end)
    return np.where(last - first == 1, np.append(times, np.nan)[first], np.nan)


def _mistimed(times: Array) -> Mask:
    """An event is missing or doubled, a step or swing is all but absent (a pause), or the pace is off."""
    start, other_off, other_strike, off, end = times.T
    duration = end - start
    phases = [other_strike - start, end - other_strike, end - off, other_strike - other_off]
    broken = ~(np.min(phases, axis=0) >= _MIN_PHASE * duration)
    whole = duration[~broken]
    ratio = np.ones_like(duration)
    usual = [np.median(whole[max(i - NEAR_STEPS, 0) : i + NEAR_STEPS + 1]) for i in range(len(whole))]
    ratio[~broken] = whole / usual
    return np.asarray(broken | (np.minimum(ratio, 1 / ratio) < _MIN_STEADINESS))


def _turn_deg(heading: Array, start: Array, end: Array) -> Array:
    """Heading is compared at equal phases in the steps around two frames, so the trunk's twisting cancels."""
    shifts = np.outer(end - start, (PHASE - 0.5) / 2)
    shifts = np.clip(shifts, -start[:, None], len(heading) - 1 - end[:, None])
    facing = np.exp(1j * np.nan_to_num(heading)) * ~np.isnan(heading)
    before, after = np.interp(np.stack([start, end])[..., None] + shifts, np.arange(len(facing)), facing)
    return np.asarray(np.degrees(np.angle(np.sum(after * before.conj(), axis=1))))


def _flag_flukes(reason: NDArray[np.str_], irregular: Mask) -> NDArray[np.str_]:
    """Among mostly irregular steps, as in boxing, a cycle or two are fit by chance."""
    fluke = np.zeros_like(irregular)
    if irregular.sum() > max(np.sum(reason == ""), _BY_CHANCE):
        for start, stop in runs(reason == ""):
            fluke[start:stop] = stop - start <= _BY_CHANCE
    return np.where(fluke, "alone among irregular steps", reason)


def _one_direction(reason: NDArray[np.str_], *, backward: NDArray[np.bool_]) -> NDArray[np.str_]:
    """Forward and backward cycles are never averaged. Forward ones win unless outnumbered two to one."""
    fit = reason == ""
    if np.sum(fit & backward) > 2 * np.sum(fit & ~backward):
        return np.where(fit & ~backward, "forwards among backward cycles", reason)
    return np.where(fit & backward, "backwards among forward cycles", reason)
