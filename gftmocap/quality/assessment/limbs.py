"""How far and when each limb moves in one repetition. Nothing here needs an alignment."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gftmocap.features.performance import RATE, Performance
from gftmocap.motion import Array
from gftmocap.preprocess.standard_body import LENGTHS, SEGMENTS
from gftmocap.skeleton import LIMBS
from gftmocap.vectors import degrees_between, unit

NAMES = tuple(LIMBS)
OTHER_SIDE = [1, 0, 3, 2, 4]
TRUNK = NAMES.index("trunk")
LIMB_OF = np.array([NAMES.index(segment.limb) for segment in SEGMENTS])

# A tracker sees the head and the lines of shoulders and hips less well than the spine.
_TRUNK_SHARES = {"spine": 1.0, "head": 0.1, "shoulder_line": 0.2, "hip_line": 0.1}
SHARES = np.eye(len(NAMES))[LIMB_OF].T * [_TRUNK_SHARES.get(segment.name, 0.5) for segment in SEGMENTS]
"""(limbs, segments): each segment's weight in its limb's mean square."""


class LimbMeasures(NamedTuple):
    """A value for each limb. The last three are the whole body's, and so the same for all.

    Attributes:
        range_deg: The furthest that its segments turn from where they started.
        turn: When it is furthest out, as a share of `duration_s`.
        duration_s: The time in which the body does the middle 80% of its movement.
        distance: How far the body moves along its path.
        end_share: How far it ends from its start, as a share of the furthest that it got.
    """

    range_deg: Array
    turn: Array
    duration_s: Array
    distance: Array
    end_share: Array


def measure(repetition: Performance, weights: Array) -> LimbMeasures:
    """The measures of one repetition; `weights` say whose movement sets the clock."""
    directions, times = repetition.directions, repetition.times
    squares = degrees_between(directions, unit(directions[:3].sum(axis=0))) ** 2 + 1e-9
    away, body_away = squares @ SHARES.T, np.sqrt(squares @ weights)
    speed = repetition.steps(weights)
    moved = np.cumsum(np.r_[0, np.maximum(speed - 0.1 * speed.max(), 0) + 1e-7])  # swaying at rest is none
    start, end = np.interp([0.1 * moved[-1], 0.9 * moved[-1]], moved, times)
    during = away * (np.clip(np.minimum(times - start, end - times) * RATE + 1, 0, 1))[:, None]
    turn = (times @ during / during.sum(axis=0) - start) / (end - start)
    of_body = np.outer([end - start, moved[-1], body_away[-1] / body_away.max()], np.ones(len(NAMES)))
    return LimbMeasures(np.sqrt(away.max(axis=0)), turn, *of_body)


def involvement(movement: Array) -> Array:
    """0 to 1 for each limb; 1 if it moves at least half as much as the limb that moves most."""
    moved = SHARES @ (movement * LENGTHS)
    shares: Array = np.minimum(2 * moved / max(moved.max(), 1e-9), 1)
    return shares
