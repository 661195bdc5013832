"""Foot strike and foot off."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.gait.contact import MIN_RISE, Foot
from gftmocap.gait.cycles import N_POINTS
from gftmocap.gait.ground import Ground, find_ground, under_pinned_pelvis
from gftmocap.gait.swings import around, body_velocity, find_swings, step_frames
from gftmocap.motion import Array, Event, Fresh, Motion, event_table
from gftmocap.preprocess import Recipe, leg_length, lowpass_array, prepare, resample
from gftmocap.preprocess.facing import pointing
from gftmocap.skeleton import SIDES, STANDARD_JOINTS
from gftmocap.vectors import dot, length, quantile, unit

if TYPE_CHECKING:
    import pandas as pd

RECIPE = Recipe(least_seen=0.5, paired=True, repair=True, trim="settled", up="checked")

_ANKLES = tuple(f"{side}_ankle" for side in SIDES)
FEET = tuple(f"{side}_{part}" for part in ("ankle", "heel", "toe") for side in SIDES)

_PARTS = (slice(0, 2), slice(2, 4), slice(4, 6))
_TOES = _PARTS[2]
_STEP_CUTOFF_HZ = 4.0
_EVENT_CUTOFF = 4.0  # cycles a swing; swings themselves are found at that many a stride
_MAX_FOOT_STRAIN = 0.05  # markers on a foot keep their distance better; a depth camera's guesses do not
_WALKING_TOP = 5.5  # leg lengths a second: a runner's foot gains the rest of its speed in the air
_ADULT_LEG_M = 0.85


class Steps(NamedTuple):
    """What the feet show: the `events`, the `ground` in m/s, and the usual seconds of a swing."""

    events: list[Event]
    ground: Ground
    swing_s: float


def detect_events(motion: Motion) -> pd.DataFrame:
    """Foot strikes and offs from the movement alone.

    A foot strikes as its ankle stops moving over the ground and stops falling. It is off when its toe gains
    speed or, without toes, as its ankle gains speed and height. That holds at any pace, in any direction,
    through turns and on a treadmill, whose belt is read from the standing foot. Standing, jumping and
    kicking give no events, and neither does a gap.

    Args:
        motion: A recording with both ankles. Its own annotations are not used.

    Returns:
        A row for each event: its `time` in seconds, its `side`, and its `kind`, "strike" or "off".

    Examples:
        >>> events = gm.detect_events(gm.synthetic.walk(stride_time_s=1.0))
        >>> strikes = events.query("kind == 'strike' and side == 'left'")
        >>> print(strikes["time"].diff().median().round(2))
        1.0
    """
    motion.indices(_ANKLES)
    body = prepare(motion, RECIPE, [joint for joint in motion.joints if joint in (*STANDARD_JOINTS, *FEET)])
    return event_table(e._replace(time=e.time + body.start_s) for e in find_steps(body.rough).events)


def find_steps(motion: Motion) -> Steps:
    """The steps of a prepared motion, which has both ankles."""
    if motion.n_frames < 3:
        return Steps([], Ground(np.zeros((motion.n_frames, 2, 3))), math.nan)
    feet, leg = _feet(motion), _leg(motion)
    step = step_frames(_ankles(feet, _STEP_CUTOFF_HZ / motion.rate))
    # With about as many frames in a stride as a cycle has points, the recording's rate does not matter.
    finer = max(round(N_POINTS / (2 * step)), 1)
    feet, rate, step = (
        resample(Motion(Fresh(feet), FEET, 1), finer).positions,
        motion.rate * finer,
        step * finer,
    )
    on_toes = bool(np.isnan(feet[:, _TOES]).mean() < 0.5)  # a toe stands still, where an ankle may creep
    standing, cutoff = feet[:, _TOES if on_toes else _PARTS[0]], _EVENT_CUTOFF / 2 / step
    pinned = "travel" in motion.lacks
    ground = find_ground(standing, _velocity(standing, cutoff), step, pinned=pinned)
    if pinned and on_toes:  # in double support, neither ankle is planted
        ground = under_pinned_pelvis(ground, _velocity(feet, _EVENT_CUTOFF / step), step)
    in_seconds = Ground(ground.velocity[::finer] * rate, ground.steady or on_toes)
    ankles = _ankles(feet, cutoff)
    body = body_velocity(ankles - ground.velocity, step)
    swings = find_swings(ankles, ground.velocity, body, step, leg)
    # Slow walkers stand for longer more than they swing slower, so it is the swings that set the clock.
    whole = [swing for swing in swings if not swing.cut] or swings
    span = float(np.median([length(swing.way) / swing.speed for swing in whole] or 0))
    if span < 2 * finer:  # there are none, or they fall between the frames
        return Steps([], in_seconds, math.nan)
    ankles = _ankles(feet, _EVENT_CUTOFF / span) - ground.velocity
    toes = _velocity(feet[:, _TOES], _EVENT_CUTOFF / span) - ground.velocity
    both = [
        Foot([s for s in swings if s.side == side], ankles[:, side], toes[:, side], unit(body), span, leg)
        for side in range(2)
    ]
    # One rule times both feet, or the choice would pass for a limp.
    rolling = not all(foot.glides() for foot in both)
    backward = _forwards(motion, body[::finer], step / finer, both) < -MIN_RISE * leg
    events = [
        Event(float(frame / rate), side, kind)
        for side, foot in zip(SIDES, both, strict=True)
        for kind, frame in foot.events(
            [backward[swing.peak // finer] for swing in foot.swings],
            rolling=rolling,
            walking_top=_WALKING_TOP * leg / rate,
        )
        if 0 <= frame / rate <= motion.duration
    ]
    return Steps(sorted(events), in_seconds, span / rate)


def _feet(motion: Motion) -> Array:
    """The paths of `FEET`. Heels and toes that do not keep their distance from the ankles are left out."""
    feet = np.full((motion.n_frames, len(FEET), 3), np.nan)
    for joint in set(FEET).intersection(motion.joints):
        feet[:, FEET.index(joint)] = motion.joint(joint)
    parts = feet.reshape(-1, 3, 2, 3)
    for part in (1, 2):
        spans = length(parts[:, part] - parts[:, 0]).T
        strain = np.concatenate([np.abs(span / (quantile(span) or np.nan) - 1) for span in spans])
        if quantile(strain) > _MAX_FOOT_STRAIN:
            parts[:, part] = np.nan
    return feet


def _leg(motion: Motion) -> float:
    try:
        return leg_length(motion)
    except MotionError:
        return _ADULT_LEG_M


def _velocity(pair: Array, cycles_a_frame: float) -> Array:
    """Of a point on each foot, (frames, 2, 3), in lengths a frame."""
    return np.asarray(np.gradient(lowpass_array(pair, 1, cutoff_hz=cycles_a_frame), axis=0))


def _ankles(feet: Array, cycles_a_frame: float) -> Array:
    """The ankles' velocity; where one is hidden its heel's, or else its toe's."""
    velocity = _velocity(feet[:, _PARTS[0]], cycles_a_frame)
    for part in _PARTS[1:]:
        if (hidden := np.isnan(velocity)).any():
            velocity = np.where(hidden, _velocity(feet[:, part], cycles_a_frame), velocity)
    return velocity


def _forwards(motion: Motion, body: Array, step: float, feet: list[Foot]) -> Array:
    """For each frame, a length that is negative if the walker goes backwards.

    Without knees or toes to tell by, a heel rises before a forward swing and after a backward one.
    """
    if np.isnan(ahead := pointing(motion)).all():
        return np.full(motion.n_frames, np.nansum([foot.heel_rise() for foot in feet]))
    return dot(around(ahead, step), unit(body))
